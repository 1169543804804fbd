//! Runs Tumble in headless Chromium, and has it compile every shader: it checks rules that naga does not.

use crate::shell::{Packages, Running, cargo, install, is_root, run, which};
use crate::web;
use anyhow::{Context, Result, bail, ensure};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

/// The page starts its console messages with this.
const MARK: &str = "tumble: ";
/// For each message.
const PATIENCE: Duration = Duration::from_secs(900);
const FLAGS: [&str; 14] = [
    "--headless",
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
    // Without these three, a canvas cannot show what WebGPU draws.
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--use-angle=swiftshader",
    "--enable-logging=stderr",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-proxy-server",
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

/// Adds a page of checks beside the demo's.
fn write_page(site: &Path) -> Result<()> {
    let exported = tempfile::tempdir()?;
    // With the features of the tests, whose dependencies it then shares.
    run(cargo().args(["build", "--quiet", "--examples"]).args(crate::PRODUCT))?;
    run(Command::new(crate::shell::target_dir()?.join("debug/examples/export")).arg(exported.path()))?;
    let mut shaders = serde_json::Map::new();
    for entry in exported.path().read_dir()? {
        let entry = entry?;
        shaders.insert(entry.file_name().to_string_lossy().into(), std::fs::read_to_string(entry.path())?.into());
    }
    ensure!(!shaders.is_empty(), "no shader was exported");
    let script = format!("const shaders = {};\n{}", serde_json::Value::from(shaders), include_str!("browser.js"));
    Ok(std::fs::write(site.join("checks.html"), format!("<!doctype html><script type=\"module\">{script}</script>"))?)
}

pub fn check() -> Result<()> {
    let (site, profile) = (web::build()?, tempfile::tempdir()?);
    write_page(&site)?;
    let mut command = Command::new(chromium()?);
    command.args(FLAGS).arg(format!("--user-data-dir={}", profile.path().display()));
    if is_root() {
        // Chromium refuses to start as root with its sandbox on.
        command.arg("--no-sandbox");
    }
    command.arg(web::serve(site)? + "checks.html").stdout(Stdio::null()).stderr(Stdio::piped());
    let mut browser = Running::start(&mut command)?;
    let log = BufReader::new(browser.0.stderr.take().context("Chromium has no log")?);
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || log.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    follow(&lines)
}

fn follow(lines: &mpsc::Receiver<String>) -> Result<()> {
    let (mut passed, mut failed, mut log) = (0, 0, String::new());
    loop {
        let line = lines.recv_timeout(PATIENCE).with_context(|| format!("Chromium did not finish. Its log:\n{log}"))?;
        match line.split_once(MARK).and_then(|(_, message)| message.split("\", source: ").next()?.split_once(' ')) {
            Some(("done", _)) => break,
            Some(("note", text)) => println!("{text}"),
            Some((verdict @ ("passed" | "failed"), text)) => {
                println!("{verdict} {text}");
                *if verdict == "passed" { &mut passed } else { &mut failed } += 1;
            }
            Some((_, reason)) => bail!("{reason}. Chromium's log:\n{log}"),
            None => log += &(line + "\n"),
        }
    }
    println!("in Chromium:\n{passed} passed, {failed} failed");
    ensure!(failed == 0, "some checks failed. Chromium's log:\n{log}");
    Ok(())
}
