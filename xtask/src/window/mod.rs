//! Uses the viewer, the embedding example and the game in real windows, on a virtual X display.

mod boat;

use crate::PRODUCT;
use crate::adapter::{Driver, Profile};
use crate::shell::{Packages, Running, cargo, install, json_from, run, target_dir, which};
use anyhow::{Context, Result, ensure};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const X11: Packages = Packages {
    what: "a virtual X display",
    apt: &["xvfb", "xdotool", "libxkbcommon-x11-0", "libxcursor1", "libxi6", "libx11-xcb1"],
    dnf: &["xorg-x11-server-Xvfb", "xdotool", "libxkbcommon-x11", "libXcursor", "libXi"],
    pacman: &["xorg-server-xvfb", "xdotool", "libxkbcommon-x11", "libxcursor", "libxi"],
};
const PATIENCE: Duration = Duration::from_secs(180);
/// It fills the middle of the picture.
const SCENE: &str = "version = 1\n[[body]]\ncollider = { shape = \"ball\", radius = 1 }\n";

pub fn check() -> Result<()> {
    if which(&["Xvfb"]).and(which(&["xdotool"])).is_none() {
        install(&X11)?;
    }
    let (driver, folder) = (Driver::find(Profile::Test)?, tempfile::tempdir()?);
    run(cargo().args(["build", "--examples"]).args(PRODUCT))?;
    // It picks a free display, and prints its number when it is ready.
    let arguments = ["-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset"];
    let mut server = Running::start(Command::new("Xvfb").args(arguments).stdout(Stdio::piped()))?;
    let number = BufReader::new(server.0.stdout.take().context("Xvfb has no output")?).lines().next();
    let display = format!(":{}", number.context("Xvfb did not start")??);

    let mut embed = driver.apply(Command::new(target_dir()?.join("debug/examples/embed")));
    let output = embed.arg("120").env("DISPLAY", &display).stderr(Stdio::inherit()).output()?;
    let summary = String::from_utf8(output.stdout)?;
    // Of 49. How many steps it has taken depends on the machine, and a ball may just have been knocked back.
    let circling = summary.split(' ').next().and_then(|count| count.parse::<u32>().ok());
    ensure!(output.status.success() && circling > Some(40), "the embedding example says: {summary}");
    drag_and_save(&driver, &display, folder.path())?;
    boat::build(&driver, &display, folder.path())?;
    play(&driver, &display)?;
    println!("in real windows:\n4 passed, 0 failed");
    Ok(())
}

fn user(display: &str, script: &str) -> Result<String> {
    let output = Command::new("xdotool").args(script.split(' ')).env("DISPLAY", display).output()?;
    ensure!(output.status.success(), "xdotool could not {script}");
    Ok(String::from_utf8(output.stdout)?)
}

/// Shoots at the crates, walks, hoists and drives, each until the window's title shows that it has had its effect.
fn play(driver: &Driver, display: &str) -> Result<()> {
    let mut game = driver.apply(Command::new(target_dir()?.join("debug/examples/yard")));
    let mut game = Running::start(game.env("DISPLAY", display))?;
    let moves = [
        ("sleep 0", "walked", -1.0),
        ("search --name Tumble windowfocus --sync key f", "hit", 0.0),
        ("keydown s", "walked", 2.0),
        ("keyup s keydown i", "lifted", 1.0),
        ("keyup i key c keydown w", "driven", 2.0),
    ];
    for (script, word, least) in moves {
        let (started, mut title) = (Instant::now(), user(display, script)?);
        let figure = |title: &str| title.split(' ').skip_while(|own| *own != word).nth(1)?.parse::<f32>().ok();
        while figure(&title) <= Some(least) {
            ensure!(game.0.try_wait()?.is_none(), "the game has ended");
            ensure!(started.elapsed() < 2 * PATIENCE, "after {script}, the game says: {title}");
            std::thread::sleep(Duration::from_millis(200));
            title = user(display, "search --name Tumble getwindowname").unwrap_or_default();
        }
    }
    user(display, "keyup w").map(drop)
}

/// Drags the paused ball upwards and saves, until the saved scene shows it. No event tells when a frame is done.
fn drag_and_save(driver: &Driver, display: &str, folder: &Path) -> Result<()> {
    let (scene, saved) = (folder.join("ball.toml"), folder.join("ball.edited.toml"));
    std::fs::write(&scene, SCENE)?;
    let mut viewer = Running::start(driver.tumble().args(["view", "--paused"]).arg(&scene).env("DISPLAY", display))?;
    let user = |script| user(display, script);
    let started = Instant::now();
    loop {
        ensure!(viewer.0.try_wait()?.is_none(), "the viewer has ended");
        ensure!(started.elapsed() < PATIENCE, "the viewer saved no moved ball");
        std::thread::sleep(Duration::from_secs(1));
        if user("search --onlyvisible --name Tumble windowfocus").is_err() {
            continue;
        }
        user(
            "mousemove 680 450 sleep 1 mousedown 1 sleep 1 mousemove 680 430 sleep 1 mousemove 680 390 sleep 1 mouseup 1",
        )?;
        user("sleep 1 key ctrl+s sleep 1")?;
        if saved.exists() {
            let report = json_from(driver.tumble().args(["inspect", "--json"]).arg(&saved))?;
            if report["bodies"][0]["position"][1].as_f64() > Some(0.1) {
                return Ok(());
            }
        }
    }
}
