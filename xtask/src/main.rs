//! Development tasks, run as `cargo xtask TASK`.

mod accuracy;
mod adapter;
mod browser;
mod compare;
mod kernels;
mod mjcf;
mod models;
mod package;
mod python;
mod shell;
mod targets;
mod test;
mod usd;
mod validate;
mod web;
mod window;

use adapter::{Driver, Profile};
use anyhow::Result;
use shell::{cargo, run};
use std::process::{Command, ExitCode};

const USAGE: &str = "usage: cargo xtask TASK

  demo                     run 1,024 environments, and print results and speed
  test [--full] [--extras] [--distribution-driver] [FILTER...]
                           run the tests, of which the filter `python` picks the Python package's; --full runs
                           long scenarios at their full length, --extras adds those that need torch or Ray, and
                           --distribution-driver uses the Linux distribution's lavapipe
  lint                     run rustfmt, clippy, ruff and mypy
  validate [PART...]       run `tumble check` on the shaders that a GPU gets, under Vulkan's validation layers and
                           spirv-val
  kernels [--all-robots] [--if-available]
                           compile the benchmarks with AMD's compiler, and check spills and compile times
  accuracy [--write]       run the scenarios with known answers, and print their figures; --write updates the manual
  soak                     run a million steps with resets, spawns and snapshots, and check that memory stays flat
  package                  package the crates, and try `cargo install` from those packages and from git
  keywords                 write Python's typed keywords anew, after a change to a table of properties
  wheel                    build the Python wheel, and try it and `pip install` in new environments
  mjcf [PATH...]           check the MJCF reader against MuJoCo, on any further files and folders too
  usd [FILE...]            check the USD reader, on any further stages too, and written runs against usd-core
  web                      build the browser's demo, and serve it
  browser                  run bodies, a robot, particles and that demo in headless Chromium, and compile every shader
  window                   use the viewer and the embedding example on a virtual X display
  bench [FILTER...]        run the criterion benchmarks
  compare [headline | robots | tasks | SCENE...]
                           run the benchmarks beside Rapier, Nexus, MuJoCo, MotrixSim and SPlisHSPlasH
  models [FILE...]         measure packaged MJCF models, and any others, against MuJoCo

Tasks use a real adapter if there is one, and otherwise install the software driver lavapipe.";

/// The tasks leave out this package, which is running and so cannot be rebuilt on every system.
const PRODUCT: [&str; 3] = ["--workspace", "--exclude", "xtask"];
const RAPIER_MANIFEST: &str = "benches/peers/rapier/Cargo.toml";

fn demo() -> Result<()> {
    let driver = Driver::find(Profile::Release)?;
    run(driver.tumble().args(["run", "examples/scenes/skittles.toml", "--envs", "1024", "--seconds", "5"]))
}

fn lint() -> Result<()> {
    for manifest in ["Cargo.toml", RAPIER_MANIFEST, web::BINDGEN_MANIFEST] {
        run(cargo().args(["fmt", "--all", "--check", "--manifest-path", manifest]))?;
        let clippy = ["clippy", "--workspace", "--all-targets", "--target-dir", "target", "--manifest-path", manifest];
        run(cargo().args(clippy).args(["--", "--deny", "warnings"]))?;
    }
    for package in ["tumble", "tumble-cli"] {
        run(cargo().args(["clippy", "--package", package, "--no-default-features", "--", "--deny", "warnings"]))?;
    }
    python::lint()
}

fn bench(filters: &[&str]) -> Result<()> {
    let driver = Driver::find(Profile::Release)?;
    run(driver.apply(cargo()).args(["bench", "--package", "tumble-benches", "--"]).args(filters))
}

fn soak() -> Result<()> {
    let driver = Driver::find(Profile::Test)?;
    run(&mut driver.apply(Command::new(shell::target_dir()?.join("debug/soak"))))
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let known = |word: &&str| !word.starts_with('-') || ["--full", "--extras", "--distribution-driver"].contains(word);
    let task = match arguments[..] {
        ["demo"] => shell::in_root(demo),
        ["test", ref rest @ ..] if rest.iter().all(known) => shell::in_root(|| test::all(rest)),
        ["lint"] => shell::in_root(lint),
        ["validate", ref parts @ ..] => shell::in_root(|| validate::check(parts)),
        ["kernels", ref flags @ ..] if flags.iter().all(|flag| ["--all-robots", "--if-available"].contains(flag)) => {
            shell::in_root(|| kernels::check(flags))
        }
        ["accuracy"] => shell::in_root(|| accuracy::report(false)),
        ["accuracy", "--write"] => shell::in_root(|| accuracy::report(true)),
        ["soak"] => shell::in_root(soak),
        ["package"] => shell::in_root(package::check),
        ["keywords"] => shell::in_root(python::keywords),
        ["wheel"] => shell::in_root(python::wheel),
        [format @ ("mjcf" | "usd"), ref files @ ..] => {
            let check = if format == "usd" { usd::check } else { mjcf::check };
            let files = files.iter().map(std::path::absolute).collect::<Result<Vec<_>, _>>();
            files.map_err(Into::into).and_then(|files| shell::in_root(|| check(&files)))
        }
        ["browser"] => shell::in_root(browser::check),
        ["web"] => shell::in_root(web::demo),
        ["window"] => shell::in_root(window::check),
        ["bench", ref rest @ ..] => shell::in_root(|| bench(rest)),
        ["compare", ref scenes @ ..] => shell::in_root(|| compare::run(scenes)),
        ["models", ref files @ ..] => {
            let files = files.iter().map(std::path::absolute).collect::<Result<Vec<_>, _>>();
            shell::in_root(|| models::run(&files?))
        }
        ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    task.inspect_err(|error| eprintln!("error: {error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
