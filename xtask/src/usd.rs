//! Checks the USD reader and the written runs against usd-core.

use crate::adapter::{Driver, Profile};
use crate::shell::{self, python_environment, target_dir};
use anyhow::Result;
use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;
use std::process::Command;

const FIXTURES: &str = "crates/tumble-import/tests/fixtures/usd";

pub fn check(stages: &[PathBuf]) -> Result<()> {
    let driver = Driver::find(Profile::Test)?;
    let [cell, package, grains, rules] =
        ["cell.usda", "cell.usdz", "grains.usda", "rules.usda"].map(|name| format!("{FIXTURES}/{name}"));
    let mut script = driver.apply(Command::new(python_environment("usd", &["usd-core==26.11"])?));
    script.arg("tests/usd/check.py").arg(target_dir()?.join(format!("debug/tumble{EXE_SUFFIX}")));
    shell::run(script.args(["--run", &cell, "--run", &grains, &cell, &package, &grains, &rules]).args(stages))
}
