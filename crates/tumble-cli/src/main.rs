//! The `tumble` command.

mod adapters;
mod baseline;
mod bench;
mod bench_scenes;
mod check;
mod control_loop;
mod convert;
mod dam;
mod fit;
mod humanoid;
mod input;
mod inspect;
mod options;
mod output;
mod render;
mod robots;
mod run;
mod terminal;
mod timetable;
mod towels;
#[cfg(feature = "window")]
mod view;

use clap::Parser;
use std::io::Write;
use std::process::ExitCode;
use std::time::Instant;
use terminal::{Pipe, tell};

/// Batched rigid-body physics on any GPU.
#[derive(Parser)]
#[command(name = "tumble", version, after_help = EXIT_CODES)]
enum Command {
    /// Simulate a scene file, and print a summary or write the trajectories
    Run(run::Arguments),
    /// List a scene file's bodies with their mass properties, and its joints; needs no GPU
    Inspect(inspect::Arguments),
    /// Write an MJCF, URDF, USD or FhSim file as a Tumble scene; needs no GPU
    Convert(convert::Arguments),
    /// Fit a collider to a 3D model, and print the choice and its error; needs no GPU
    Fit(fit::Arguments),
    /// Draw a scene file to a PNG, or a run of it to a GIF; needs no display
    Render(render::Arguments),
    /// Open a window in which a scene file runs, and can be inspected and edited
    #[cfg(feature = "window")]
    View(view::Arguments),
    /// Time a built-in scene or a scene file
    Bench(bench::Arguments),
    /// Find out whether Tumble is right on this adapter, and how fast; needs no files
    Check(check::Arguments),
    /// List the adapters that can run Tumble; the first is used
    Adapters(adapters::Arguments),
}

const EXIT_CODES: &str = "Exit codes: 0 done; 1 bad input file, failed run or failed check; 2 bad usage; 3 finished, but some environment was \
     flagged; 4 a benchmark has regressed.";

/// Arguments that cannot be right, though each one parses.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct BadUsage(String);

/// Prints a warning for the frozen environments, and returns the exit code that goes with them.
fn report_faults(state: &tumble::State) -> ExitCode {
    const NAMED: usize = 5;
    for (env, fault) in state.faults().take(NAMED) {
        let steps = state.status(env).map_or(0, |status| status.steps);
        tell("warning", format!("environment {env} is frozen after {steps} steps: {fault}"));
    }
    if let Some(env) =
        state.envs().iter().find(|&&env| state.status(env).is_ok_and(|status| status.neighborhood_capped))
    {
        tell("note", format!("particles in environment {env} have more neighbours than max_neighborhood"));
    }
    match state.faults().count() {
        0 => return ExitCode::SUCCESS,
        1..=NAMED => {}
        count => tell("warning", format!("and so are {} more", count - NAMED)),
    }
    ExitCode::from(3)
}

fn main() -> ExitCode {
    let started = Instant::now();
    let out = &mut Pipe::new(std::io::stdout().lock());
    let outcome = match Command::parse() {
        Command::Run(arguments) => run::run(arguments, out),
        Command::Inspect(arguments) => inspect::run(arguments, out),
        Command::Convert(arguments) => convert::run(arguments),
        Command::Fit(arguments) => fit::run(arguments, out),
        Command::Render(arguments) => render::run(arguments),
        #[cfg(feature = "window")]
        Command::View(arguments) => view::run(arguments),
        Command::Bench(arguments) => bench::run(arguments, started, out),
        Command::Check(arguments) => check::run(arguments, out),
        Command::Adapters(arguments) => adapters::run(arguments, out),
    };
    match outcome.and_then(|code| Ok(out.flush().map(|()| code)?)) {
        Ok(code) => code,
        Err(error) => {
            tell("error", format!("{error:#}"));
            if error.is::<BadUsage>() { ExitCode::from(2) } else { ExitCode::FAILURE }
        }
    }
}
