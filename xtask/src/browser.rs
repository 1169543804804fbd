//! Compiles every shader in headless Chromium, whose compiler checks rules that naga does not.

use crate::shell::{Packages, cargo, install, is_root, run, which};
use anyhow::{Context, Result, bail, ensure};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

/// The page starts its console messages with this.
const MARK: &str = "tumble: ";
/// For each message.
const PATIENCE: Duration = Duration::from_secs(300);
const FLAGS: [&str; 10] = [
    "--headless",
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
    "--enable-logging=stderr",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu-watchdog",
];

fn chromium() -> Result<PathBuf> {
    let find = || {
        std::env::var_os("CHROMIUM")
            .map(PathBuf::from)
            .or_else(|| which(&["chromium", "chromium-browser", "google-chrome"]))
    };
    if find().is_none() {
        install(&Packages { what: "Chromium", apt: &["chromium"], dnf: &["chromium"], pacman: &["chromium"] })?;
    }
    find().context("Chromium is not on the PATH; set CHROMIUM to its path")
}

/// Returns the page, and the number of shaders in it.
fn write_page(folder: &Path) -> Result<(PathBuf, usize)> {
    let exported = folder.join("shaders");
    run(cargo().args(["run", "--quiet", "--package", "tumble-shaders", "--example", "export"]).arg(&exported))?;
    let mut shaders = serde_json::Map::new();
    for entry in std::fs::read_dir(exported)? {
        let entry = entry?;
        shaders.insert(entry.file_name().to_string_lossy().into(), std::fs::read_to_string(entry.path())?.into());
    }
    ensure!(!shaders.is_empty(), "no shader was exported");
    let (page, count) = (folder.join("page.html"), shaders.len());
    let script = format!("const shaders = {};\n{}", serde_json::Value::from(shaders), include_str!("browser.js"));
    std::fs::write(&page, format!("<!doctype html><script type=\"module\">{script}</script>"))?;
    Ok((page, count))
}

pub fn check() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (page, expected) = write_page(folder.path())?;
    let mut command = Command::new(chromium()?);
    command.args(FLAGS).arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
    if is_root() {
        // Chromium refuses to start as root with its sandbox on.
        command.arg("--no-sandbox");
    }
    let mut browser =
        command.arg(page).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().context("cannot start Chromium")?;
    let log = BufReader::new(browser.stderr.take().context("Chromium has no log")?);
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || log.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let outcome = follow(&lines, expected);
    browser.kill()?;
    browser.wait()?;
    outcome
}

fn follow(lines: &mpsc::Receiver<String>, expected: usize) -> Result<()> {
    let (mut passed, mut failed, mut log) = (0, 0, String::new());
    while passed + failed < expected {
        let line = lines.recv_timeout(PATIENCE).with_context(|| format!("Chromium did not finish. Its log:\n{log}"))?;
        match line.split_once(MARK).and_then(|(_, message)| message.split("\", source: ").next()?.split_once(' ')) {
            Some(("passed", _)) => passed += 1,
            Some(("failed", reason)) => {
                failed += 1;
                eprintln!("{reason}");
            }
            Some((_, reason)) => bail!("{reason}"),
            None => log += &(line + "\n"),
        }
    }
    println!("shaders in Chromium:\n{passed} passed, {failed} failed");
    ensure!(failed == 0, "Chromium rejects some shaders");
    Ok(())
}
