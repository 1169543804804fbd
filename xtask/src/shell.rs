//! Running and installing other programs.

use anyhow::{Context, Result, bail, ensure};
use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub fn in_root(task: impl FnOnce() -> Result<()>) -> Result<()> {
    std::env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."))?;
    task()
}

pub fn target_dir() -> Result<PathBuf> {
    Ok(std::path::absolute(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))?)
}

pub fn cargo() -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    // These describe the xtask package. Build scripts that watch them would run again whenever they came and went.
    let inherited = |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(inherited)) {
        command.env_remove(name);
    }
    command
}

fn describe(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}

pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start `{}`", describe(command)))?;
    ensure!(status.success(), "`{}` failed ({status})", describe(command));
    Ok(())
}

/// Runs a command that ends its output with a line of JSON.
pub fn json_from(command: &mut Command) -> Result<serde_json::Value> {
    let output =
        command.stdin(Stdio::null()).output().with_context(|| format!("cannot start `{}`", describe(command)))?;
    ensure!(output.status.success(), "`{}` failed: {}", describe(command), String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_str(String::from_utf8_lossy(&output.stdout).lines().last().unwrap_or_default())?)
}

/// The first of these programs that is on the PATH.
pub fn which(names: &[&str]) -> Option<PathBuf> {
    let folders: Vec<PathBuf> = std::env::split_paths(&std::env::var_os("PATH")?).collect();
    let mut places =
        names.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(format!("{name}{EXE_SUFFIX}"))));
    places.find(|place| place.is_file())
}

pub fn is_root() -> bool {
    Command::new("id").arg("-u").output().is_ok_and(|output| output.stdout.trim_ascii() == b"0")
}

/// What one thing is called by each package manager.
pub struct Packages {
    pub what: &'static str,
    pub apt: &'static [&'static str],
    pub dnf: &'static [&'static str],
    pub pacman: &'static [&'static str],
}

/// Installs from the Linux distribution, saying so first, or explains what to install.
pub fn install(packages: &Packages) -> Result<()> {
    let managers = [
        ("apt-get", &["install", "--yes", "--no-install-recommends"][..], packages.apt),
        ("dnf", &["install", "--assumeyes"], packages.dnf),
        ("pacman", &["--sync", "--needed", "--noconfirm"], packages.pacman),
    ];
    let Some((manager, verb, names)) = managers.into_iter().find(|(manager, ..)| which(&[manager]).is_some()) else {
        bail!("install {} and try again; on Debian the packages are {}", packages.what, packages.apt.join(" "));
    };
    let line = [&[manager], verb, names].concat().join(" ");
    let advice = format!("install {} by running this as root, then try again: {line}", packages.what);
    ensure!(is_root() || which(&["sudo"]).is_some(), advice);
    eprintln!("Installing {} with `{line}`", packages.what);
    let elevated = || {
        let mut command = Command::new(if is_root() { "env" } else { "sudo" });
        command.args(["DEBIAN_FRONTEND=noninteractive", manager]);
        command
    };
    if manager == "apt-get" {
        run(elevated().arg("update")).context(advice.clone())?;
    }
    run(elevated().args(verb).args(names)).context(advice)
}

/// The interpreter of a virtual environment under `target` that has these packages.
pub fn python_environment(name: &str, requirements: &[&str]) -> Result<PathBuf> {
    python_environment_at(&target_dir()?.join("python").join(name), requirements)
}

pub fn python_environment_at(folder: &Path, requirements: &[&str]) -> Result<PathBuf> {
    let python = folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    let stamp = folder.join("installed");
    if python.exists() && std::fs::read_to_string(&stamp).is_ok_and(|installed| installed == requirements.join(" ")) {
        return Ok(python);
    }
    eprintln!("Installing {} into {}", requirements.join(", "), folder.display());
    let create = || {
        let system = which(&["python3", "python"]).context("Python is not installed")?;
        run(Command::new(system).args(["-m", "venv", "--clear"]).arg(folder))
    };
    if create().is_err() {
        install(&Packages {
            what: "Python",
            apt: &["python3", "python3-venv"],
            dnf: &["python3"],
            pacman: &["python"],
        })?;
        create()?;
    }
    run(Command::new(&python)
        .args(["-m", "pip", "install", "--quiet", "--no-compile", "--disable-pip-version-check"])
        .args(requirements))?;
    std::fs::write(stamp, requirements.join(" "))?;
    Ok(python)
}

/// Where programs that are too large for `target` are kept.
pub fn cache_dir() -> Result<PathBuf> {
    let chosen = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    Ok(chosen.or_else(|| Some(std::env::home_dir()?.join(".cache"))).context("there is no home folder")?.join("tumble"))
}

/// Installs from conda-forge, saying so first. Returns whether there is a tool to do that with.
pub fn conda_install(what: &str, prefix: &Path, packages: &[&str]) -> Result<bool> {
    let Some(tool) = which(&["micromamba", "mamba", "conda"]) else { return Ok(false) };
    eprintln!("Installing {what} from conda-forge into {}", prefix.display());
    let create = ["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"];
    run(Command::new(tool).args(create).arg(prefix).args(packages)).map(|()| true)
}

/// A program that is ended when this is dropped.
pub struct Running(pub std::process::Child);

impl Running {
    pub fn start(command: &mut Command) -> Result<Self> {
        command.spawn().map(Self).with_context(|| format!("cannot start `{}`", describe(command)))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        drop((self.0.kill(), self.0.wait()));
    }
}
