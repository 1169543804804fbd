//! Checks the MJCF reader against the models that MuJoCo compiles.

use crate::PRODUCT;
use crate::shell::{cargo, python_environment, run, target_dir};
use anyhow::Result;
use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;
use std::process::Command;

pub fn check(files: &[PathBuf]) -> Result<()> {
    run(cargo().args(["build", "--bin", "tumble"]).args(PRODUCT))?;
    let mut script = Command::new(python_environment("mjcf", &["mujoco==4.2.0"])?);
    script.arg("tests/mjcf/check.py").arg(target_dir()?.join(format!("debug/tumble{EXE_SUFFIX}")));
    run(script.arg("tests/tests/fixtures/mjcf").args(files))
}
