//! Builds, tests and lints the Python package.

use crate::PRODUCT;
use crate::adapter::{Driver, Profile};
use crate::shell::{cargo, python_environment, python_environment_at, run, target_dir};
use anyhow::{Context, Result};
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;

const SOURCE: &str = "crates/tumble-py/python";
const NATIVE: &str = if cfg!(windows) { "tumble/_native.pyd" } else { "tumble/_native.abi3.so" };
const BASICS: [&str; 5] = ["numpy==2.4.6", "gymnasium==1.4.0", "mujoco==4.2.0", "pytest==9.2.0", "imageio==2.39.0"];
/// These take gigabytes, most of them torch's.
const EXTRAS: [&str; 8] = [
    "rsl-rl-lib==6.1.0",
    "jax==0.10.2",
    "pygame-ce==2.5.9",
    "moviepy==2.2.1",
    "stable-baselines3==2.9.2",
    "ray==2.61.0",
    "ruff==0.17.8",
    "mypy==2.5.0",
];

fn environment(has_extras: bool) -> Result<PathBuf> {
    if has_extras {
        python_environment("extras", &[&BASICS[..], &EXTRAS].concat())
    } else {
        python_environment("basics", &BASICS)
    }
}

/// Puts the native module beside the sources, and gives an interpreter that imports them. Unlike a build by maturin,
/// this shares its compiled dependencies with the other tasks.
pub fn with_package(driver: &Driver, profile: Profile, has_extras: bool) -> Result<Command> {
    let folder = match profile {
        Profile::Test => run(cargo().args(["build", "--lib", "--tests"]).args(PRODUCT)).map(|()| "debug"),
        Profile::Release => {
            run(cargo().args(["build", "--release", "-p", "tumble-cli", "-p", "tumble-py"])).map(|()| "release")
        }
    }?;
    // A running program may have the old file mapped, so it is replaced and not written over.
    let copy = tempfile::NamedTempFile::new_in(SOURCE)?.into_temp_path();
    std::fs::copy(target_dir()?.join(folder).join(format!("{DLL_PREFIX}tumble_py{DLL_SUFFIX}")), &copy)?;
    copy.persist(Path::new(SOURCE).join(NATIVE))?;
    let mut python = driver.apply(Command::new(environment(has_extras)?));
    python.env("PYTHONPATH", std::path::absolute(SOURCE)?);
    Ok(python)
}

pub fn tests(driver: &Driver, has_extras: bool) -> Result<Command> {
    let mut python = with_package(driver, Profile::Test, has_extras)?;
    python.args(["-m", "pytest", "--quiet"]).args(if has_extras { &[][..] } else { &["-m", "not extras"] });
    Ok(python)
}

/// Writes the typed keywords anew, from the tables of properties.
pub fn keywords() -> Result<()> {
    let mut python = with_package(&Driver::find(Profile::Test)?, Profile::Test, false)?;
    // The package imports that file, so the native module is loaded without it.
    python.env("PYTHONPATH", std::path::absolute(SOURCE)?.join("tumble"));
    let script = "import _native, sys; open(sys.argv[1], 'w', newline='').write(_native.typed_keywords())";
    run(python.args(["-c", script]).arg(Path::new(SOURCE).join("tumble/_properties.py")))
}

pub fn lint() -> Result<()> {
    let python = environment(true)?;
    for tool in [
        &["ruff", "check", "."][..],
        &["ruff", "format", "--check", "--exclude", "*.md", "."],
        &["mypy", SOURCE, "examples/python", "benches/python", "benches/peers", "tests/usd"],
        &["mypy", "tests/mjcf"],
    ] {
        run(Command::new(&python).arg("-m").args(tool))?;
    }
    Ok(())
}

/// Builds the wheel, and then runs an example from it, and from a `pip install` of the last commit. Each has a new
/// environment outside the checkout.
pub fn wheel() -> Result<()> {
    let (driver, wheels) = (Driver::find(Profile::Test)?, tempfile::tempdir()?);
    let maturin = python_environment("maturin", &["maturin==1.17.1"])?;
    run(Command::new(maturin).args(["-m", "maturin", "build", "--release", "--out"]).arg(wheels.path()))?;
    let built = wheels.path().read_dir()?.next().context("maturin wrote no wheel")??;
    let wheel = target_dir()?.join(built.file_name());
    std::fs::copy(built.path(), &wheel)?;
    let root = std::env::current_dir()?;
    for source in [wheel.display().to_string(), format!("git+file://{}", root.display())] {
        let outside = tempfile::tempdir()?;
        let python = python_environment_at(&outside.path().join("environment"), &[&source])?;
        std::fs::copy("examples/python/hopper.py", outside.path().join("hopper.py"))?;
        run(driver.apply(Command::new(python)).env_remove("PYTHONPATH").current_dir(&outside).arg("hopper.py"))?;
    }
    println!("{}", wheel.display());
    Ok(())
}
