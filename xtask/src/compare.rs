//! Runs Tumble and its peers on the same scenes in one go, and prints each figure beside its target.

use crate::adapter::{Driver, Profile};
use crate::shell::{self, cargo, json_from, python_environment, target_dir};
use crate::targets::Engine::{self, *};
use crate::targets::{Figure, Run, Summary, Target, headline_targets, other_targets, robot_targets, task_targets};
use crate::{RAPIER_MANIFEST, models, python};
use anyhow::{Context, Result, ensure};
use std::collections::HashMap;
use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

struct Runners {
    driver: Driver,
    peers: HashMap<Engine, PathBuf>,
}

/// Rapier's `parallel` feature hangs when worlds are also stepped in parallel, so there are two builds.
fn build_rapier(features: &str) -> Result<PathBuf> {
    let folder = target_dir()?.join("peers");
    let build = ["build", "--release", "--manifest-path", RAPIER_MANIFEST, "--features", features, "--target-dir"];
    shell::run(cargo().args(build).arg(&folder).env("RUSTFLAGS", "-C target-cpu=native"))?;
    let binary = folder.join(format!("{features}rapier{EXE_SUFFIX}"));
    std::fs::copy(folder.join(format!("release/peer-rapier{EXE_SUFFIX}")), &binary)?;
    Ok(binary)
}

impl Runners {
    /// Every run starts with an empty shader cache. Tumble checks its own scenes, and fails if one went wrong.
    fn measure(&self, (engine, scene, size): Run) -> Result<serde_json::Value> {
        let subject = models::locate(scene)?;
        let tumble = |option: [&str; 2]| {
            let mut command = self.driver.tumble();
            command.args(["bench", "--json"]).args(option).arg(&subject).arg("--size");
            command
        };
        let peer = |script: &[&str]| {
            let mut command = self.driver.apply(Command::new(&self.peers[&engine]));
            command.args(script).arg(&subject);
            command
        };
        let environment = |name| {
            let mut command = python::with_package(&self.driver, Profile::Release, false)?;
            command.args(["benches/python/task_step.py", name]).arg(&subject);
            anyhow::Ok(command)
        };
        let mut command = match engine {
            Coulomb => tumble(["--friction", "coulomb"]),
            Simplified => tumble(["--friction", "simplified"]),
            GpuPlan => tumble(["--plan", "gpu"]),
            Python => environment("tumble")?,
            Gymnasium => environment("gymnasium")?,
            Rapier | ParallelRapier => peer(&[]),
            Nexus => peer(&["benches/peers/nexus.py"]),
            Mujoco => peer(&["benches/peers/mujoco_batch.py"]),
            Motrixsim => peer(&["benches/peers/motrixsim_batch.py"]),
            MujocoFlex => peer(&["benches/peers/mujoco_flex.py"]),
            Pbf => peer(&["benches/peers/splishsplash.py", "pbf"]),
            Dfsph => peer(&["benches/peers/splishsplash.py", "dfsph"]),
        };
        let cache = tempfile::tempdir()?;
        command.envs(["MESA_SHADER_CACHE_DIR", "__GL_SHADER_DISK_CACHE_PATH"].map(|name| (name, cache.path())));
        let mut report = json_from(command.arg(size.to_string()))?;
        if let Some(bytes) = report["gpu_bytes"].as_u64() {
            report["copy_ms"] = copy_time(bytes as usize).into();
        }
        if let Some(reason) = report["refused"].as_str() {
            eprintln!("{scene} {size}, {engine:?}: it cannot load the file: {reason}");
        } else {
            let top = report["top"].as_f64().map_or(String::new(), |top| format!(", top {top:.4}"));
            eprintln!("{scene} {size}, {engine:?}: {:.2} ms a step{top}", number(&report, "ms_per_step")?);
        }
        Ok(report)
    }
}

/// The milliseconds that all cores take to read and write so many bytes once: a floor for a step that touches them all.
fn copy_time(bytes: usize) -> f64 {
    let (source, mut target) = (vec![1u8; bytes], vec![2u8; bytes]);
    let share = bytes.div_ceil(std::thread::available_parallelism().map_or(1, usize::from));
    let once = |_| {
        let started = Instant::now();
        std::thread::scope(|scope| {
            for (from, to) in source.chunks(share).zip(target.chunks_mut(share)) {
                scope.spawn(|| std::hint::black_box(to).copy_from_slice(from));
            }
        });
        started.elapsed().as_secs_f64() * 1e3
    };
    (0..9).map(once).fold(f64::INFINITY, f64::min)
}

fn number(report: &serde_json::Value, key: &str) -> Result<f64> {
    report[key].as_f64().with_context(|| format!("{report} has no {key}"))
}

/// Runs the targets of some scenes, or the headline ones, or the robots', or the tasks', or all.
pub fn run(scenes: &[&str]) -> Result<()> {
    let mut targets = match scenes {
        ["robots"] => robot_targets(),
        ["tasks"] => task_targets(),
        _ => headline_targets(),
    };
    if !matches!(scenes, ["headline" | "robots" | "tasks"]) {
        let is_chosen = |figure: &Figure| matches!(figure, Figure::Of((_, scene, _), _) if scenes.contains(scene));
        targets.extend(other_targets().into_iter().chain(task_targets()));
        targets.retain(|target| scenes.is_empty() || target.figures.iter().any(is_chosen));
    }
    ensure!(!targets.is_empty(), "no target has any of the scenes {scenes:?}");
    let uses = |wanted| {
        let mut figures = targets.iter().flat_map(|target| target.figures);
        figures.any(|figure| matches!(figure, Figure::Of((engine, ..), _) if engine == wanted))
    };
    let splishsplash = || python_environment("splishsplash", &["numpy", "pysplishsplash==2.19.0"]);
    let programs: [(Engine, &dyn Fn() -> Result<PathBuf>); 8] = [
        (Rapier, &|| build_rapier("")),
        (ParallelRapier, &|| build_rapier("parallel")),
        (Nexus, &|| python_environment("nexus", &["numpy", "dimforge-nexus3d==0.3.0"])),
        (Mujoco, &models::mujoco),
        (Motrixsim, &|| python_environment("motrixsim", &["numpy", "motrixsim==0.10.1"])),
        (MujocoFlex, &models::mujoco),
        (Pbf, &splishsplash),
        (Dfsph, &splishsplash),
    ];
    let needed = programs.into_iter().filter(|&(engine, _)| uses(engine));
    let peers = needed.map(|(engine, install)| Ok((engine, install()?))).collect::<Result<_>>()?;
    let runners = Runners { driver: Driver::find(Profile::Release)?, peers };
    let mut reports: HashMap<Run, Vec<serde_json::Value>> = HashMap::new();
    // The engines take turns, so that a busy spell of the machine hits all of them.
    for round in 0..targets.iter().map(|target| target.summary.rounds()).max().unwrap_or(0) {
        let unfinished = targets.iter().filter(|target| round < target.summary.rounds());
        for figure in unfinished.flat_map(|target| target.figures) {
            let Figure::Of(run, _) = figure else { continue };
            let done = reports.entry(run).or_default();
            if done.len() == round {
                done.push(runners.measure(run)?);
            }
        }
    }

    let summarised = |figure: Figure, summary: Summary| match figure {
        Figure::Of(run, key) => {
            let values = reports[&run][..summary.rounds()].iter().map(|report| number(report, key));
            anyhow::Ok(summary.of(values.collect::<Result<_>>()?))
        }
        Figure::Fixed(value) => Ok(value),
    };
    let is_refused = |figure: Figure| matches!(figure, Figure::Of(run, _) if reports[&run][0]["refused"].is_string());
    let shown = |value: f64| format!("{value:.*}", if value.fract() == 0.0 || value > 1e3 { 0 } else { 2 });
    println!(
        "\n{:40}{:>12}{:>12}{:>9}{:>9}",
        "figure, and what it is divided by", "Tumble", "divisor", "ratio", "at most"
    );
    let mut missed = 0;
    for Target { what, figures, limit, summary } in targets {
        let ours = summarised(figures[0], summary)?;
        if is_refused(figures[1]) {
            println!("{what:40}{:>12}  the peer cannot load the file", shown(ours));
            continue;
        }
        let divisor = summarised(figures[1], summary)?;
        let met = ours / divisor <= limit;
        missed += usize::from(!met);
        let [ours, divisor, ratio, limit] = [ours, divisor, ours / divisor, limit].map(shown);
        println!(
            "{what:40}{ours:>12}{divisor:>12}{ratio:>9}{:>9}{}",
            limit.replace("inf", "-"),
            if met { "" } else { "  missed" }
        );
    }
    ensure!(missed == 0, "{missed} of the targets were missed");
    Ok(())
}
