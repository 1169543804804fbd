//! The second half of `cargo xtask models`: prints how far each model is from MuJoCo's figures for it.

use serde_json::Value;
use std::process::ExitCode;
use std::time::Instant;
use tumble::FrictionCone;
use tumble_tests::mujoco::Comparison;

const LOAD_SECONDS: f32 = 2.0;
const MASS_AND_POSE: f32 = 1e-4;
const FLIGHT: f32 = 0.01;
const STEP: f32 = 0.02;
/// In metres.
const HEIGHT: f32 = 0.005;

/// Each cell with whether it meets its bar.
fn measure(path: &str, figures: &Value) -> Result<Vec<(String, bool)>, tumble_import::Error> {
    let started = Instant::now();
    let imported = &tumble_import::load(path)?;
    let (seconds, comparison) = (started.elapsed().as_secs_f32(), Comparison { imported, figures, arrangement: None });
    let exact = |error: f32| (format!("{error:.0e}"), error <= MASS_AND_POSE);
    let height = |trial| match comparison.heights(trial) {
        Some([own, theirs]) => (format!("{own:.3}/{theirs:.3}"), (own - theirs).abs() <= HEIGHT),
        None => ("-".into(), true),
    };
    let spread = |trial| (comparison.spread(trial).map_or("-".into(), |spread| format!("{spread:.3}")), true);
    let step = |cone| match comparison.step_error(cone) {
        Some(error) => (format!("{:.2}", 100.0 * error), error <= STEP),
        None => ("-".into(), true),
    };
    let (flight, _) = comparison.fly();
    Ok(vec![
        (format!("{seconds:.2}"), seconds <= LOAD_SECONDS),
        (imported.warnings.len().to_string(), true),
        exact(comparison.mass_error()),
        exact(comparison.pose_error()),
        (format!("{:.2}", 100.0 * flight), flight <= FLIGHT),
        (format!("{:.2}", 100.0 * figures["own_error"].as_f64().unwrap_or(f64::NAN)), true),
        step(FrictionCone::Pyramidal),
        step(FrictionCone::Elliptic),
        height("early"),
        spread("early"),
        height("rest"),
        spread("rest"),
        height("lift"),
    ])
}

fn main() -> ExitCode {
    let figures: Value = serde_json::from_reader(std::io::stdin()).expect("MuJoCo's figures on standard input");
    let heads = [
        "load, s",
        "warnings",
        "mass",
        "pose",
        "flight, %",
        "MuJoCo's, %",
        "pyramidal, %",
        "elliptic, %",
        "at 2 s, m",
        "spread, m",
        "rest, m",
        "spread, m",
        "lift, m",
    ];
    println!("{:40}{}", "model", heads.map(|head| format!("{head:>13} ")).concat());
    let mut missed = 0;
    for figures in figures["models"].as_array().expect("a list of models") {
        let path = figures["path"].as_str().expect("a path");
        let name = &path[path.rmatch_indices('/').nth(1).map_or(0, |(at, _)| at + 1)..];
        let cells = measure(path, figures).unwrap_or_else(|error| vec![(error.to_string(), false)]);
        missed += cells.iter().filter(|(_, is_met)| !is_met).count();
        let cells = cells.iter().map(|(text, is_met)| format!("{text:>13}{}", if *is_met { ' ' } else { '!' }));
        println!("{name:40}{}", String::from_iter(cells));
    }
    println!("MuJoCo's own error in flight is its distance from a run with a tenth of the step.");
    println!("A cone's figure is the median error of one step's change of velocity, from random states in contact.");
    println!("A spread is how far MuJoCo's own height moves when the file's start is nudged by 1e-6.");
    println!("Heights are Tumble's, then MuJoCo's. A ! marks each of the {missed} figures that miss their bars.");
    if missed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
