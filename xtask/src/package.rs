//! Packages the published crates, installs the command from them and from a git URL, and runs it as a user would.

use crate::adapter::{Driver, Profile};
use crate::shell::{cargo, run, target_dir};
use anyhow::{Result, ensure};
use std::env::consts::EXE_SUFFIX;
use std::path::Path;
use std::process::Command;

const LIBRARIES: [&str; 6] =
    ["tumble-flatten", "tumble-shaders", "tumble-scene", "tumble", "tumble-import", "tumble-view"];
const COMMAND: &str = "tumble-cli";
const VERSION: &str = env!("CARGO_PKG_VERSION");
const BALL: &str = "version = 1
[[collider]]
shape = 'plane'
[[body]]
position = [0, 3, 0]
collider = { shape = 'ball', radius = 0.5 }
";

fn install(root: &Path) -> Result<Command> {
    let mut command = cargo();
    command.args(["install", "--locked", "--root"]).arg(root).arg("--target-dir").arg(target_dir()?);
    // The dependencies are those of any release build. Tumble's own crates only have to build.
    let unoptimised = |name| ["--config".into(), format!("profile.release.package.{name}.opt-level=0")];
    command.args(LIBRARIES.into_iter().chain([COMMAND]).flat_map(unoptimised));
    Ok(command)
}

/// Drops a ball in an empty folder.
fn try_command(driver: &Driver, root: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("ball.toml"), BALL)?;
    let mut command = driver.apply(Command::new(root.join(format!("bin/tumble{EXE_SUFFIX}"))));
    run(command.current_dir(&folder).args([
        "run",
        "ball.toml",
        "--envs",
        "64",
        "--every",
        "300",
        "--out",
        "ball.csv",
    ]))?;
    let table = std::fs::read_to_string(folder.path().join("ball.csv"))?;
    let height: f32 = table.lines().last().and_then(|line| line.split(',').nth(4)).unwrap_or_default().parse()?;
    ensure!((height - 0.5).abs() < 0.005, "the ball of {} ends at a height of {height}", root.display());
    Ok(())
}

pub fn check() -> Result<()> {
    let (driver, folder) = (Driver::find(Profile::Test)?, tempfile::tempdir()?);
    let names = || LIBRARIES.into_iter().chain([COMMAND]);
    // Installing builds every package, which is all that verifying would do.
    run(cargo().args(["package", "--no-verify"]).args(names().flat_map(|name| ["--package", name])))?;
    let unpacked = |name| folder.path().join(format!("{name}-{VERSION}"));
    for name in names() {
        let archive = target_dir()?.join(format!("package/{name}-{VERSION}.crate"));
        run(Command::new("tar").arg("-xzf").arg(archive).current_dir(&folder))?;
        for file in ["README.md", "LICENSE-MIT", "LICENSE-APACHE"] {
            ensure!(unpacked(name).join(file).is_file(), "the package {name} lacks {file}");
        }
    }
    let [from_packages, from_git] = ["packages", "git"].map(|name| folder.path().join(name));
    let patch = |name| ["--config".into(), format!("patch.crates-io.{name}.path='{}'", unpacked(name).display())];
    run(install(&from_packages)?.arg("--path").arg(unpacked(COMMAND)).args(LIBRARIES.into_iter().flat_map(patch)))?;
    try_command(&driver, &from_packages)?;
    let url = format!("file://{}", std::env::current_dir()?.display());
    run(install(&from_git)?.args(["--git", &url, COMMAND]))?;
    try_command(&driver, &from_git)?;
    println!("The command installs from its packages and from git, and runs.");
    Ok(())
}
