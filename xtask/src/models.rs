//! Loads real MJCF models, and prints how far each is from MuJoCo.

use crate::adapter::{Driver, Profile};
use crate::shell::{self, cargo, python_environment, target_dir};
use anyhow::Result;
use std::fs::File;
use std::path::PathBuf;
use std::process::Command;

/// Only their files are used, so their own dependencies are left out.
const ROBOTS: [&str; 3] = ["gymnasium-robotics==1.4.2", "robosuite==1.5.2", "mjlab==1.6.1"];

/// An interpreter that has MuJoCo and Gymnasium.
pub fn mujoco() -> Result<PathBuf> {
    python_environment("mujoco", &["mujoco==4.2.0", "gymnasium"])
}

/// Where one of Gymnasium's models is.
pub fn gymnasium_model(file: &str) -> Result<PathBuf> {
    let script = "import gymnasium, json; print(json.dumps(gymnasium.__path__[0]))";
    let folder = shell::json_from(Command::new(mujoco()?).args(["-c", script]))?;
    Ok(PathBuf::from(folder.as_str().unwrap_or_default()).join("envs/mujoco/assets").join(file))
}

pub fn run(extra: &[PathBuf]) -> Result<()> {
    let (python, packages) = (mujoco()?, target_dir()?.join("python").join(ROBOTS.join("+")));
    if !packages.exists() {
        let install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps", "--target"];
        shell::run(Command::new(&python).args(install).arg(&packages).args(ROBOTS))?;
    }
    let figures = tempfile::NamedTempFile::new()?;
    let mut script = Command::new(&python);
    script.args(["benches/peers/mujoco_models.py", "--packages"]).args(extra).env("PYTHONPATH", packages);
    shell::run(script.stdout(figures.reopen()?))?;
    let mut table = Driver::find(Profile::Release)?.apply(cargo());
    table.args(["run", "--release", "--package", "tumble-tests", "--bin", "mujoco-models"]);
    shell::run(table.stdin(File::open(figures.path())?))
}
