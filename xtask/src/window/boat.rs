//! Builds a paddle boat from a glTF model in the viewer, by mouse and keyboard alone, and sails what is saved.

use super::{PATIENCE, user};
use crate::adapter::Driver;
use crate::shell::Running;
use anyhow::{Context, Result, ensure};
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

/// What is done, and its inputs: a place to click in a window of 1280 by 800, a key, or text and Enter.
const STEPS: [(&str, &[&str]); 9] = [
    ("open the model", &["key ctrl+o", "type paddle-boat.gltf"]),
    ("make a part of the hull", &["62 287", "985 182"]),
    ("add the funnel to it", &["70 335", "995 206", "968 233"]),
    ("fit the hull with a convex hull", &["110 407", "1110 182", "1090 377", "1110 206"]),
    ("lighten the part", &["62 383", "1084 566", "type 400"]),
    (
        "make a light part of the wheel, in pieces",
        &["70 311", "1110 158", "1110 377", "985 254", "1084 566", "type 400"],
    ),
    ("hinge it to the hull, with a motor", &["1093 110", "1093 161", "1084 542", "type 2000", "1082 590", "type -240"]),
    ("delete the hinge, and undo that", &["key Delete", "key ctrl+z"]),
    ("add water", &["55 383", "1070 206"]),
];

/// No event tells when a frame is done. But the viewer saves only between tasks, and after the input before.
fn settle(display: &str, saved: &Path) -> Result<()> {
    let started = Instant::now();
    for _ in 0..2 {
        std::fs::remove_file(saved).ok();
        while !saved.exists() {
            ensure!(started.elapsed() < PATIENCE, "the viewer does not save");
            user(display, "search --onlyvisible --name Tumble windowfocus key --window 0 ctrl+s sleep 0.3").ok();
        }
    }
    Ok(())
}

pub fn build(driver: &Driver, display: &str, folder: &Path) -> Result<()> {
    std::fs::copy("examples/models/paddle-boat.gltf", folder.join("paddle-boat.gltf"))?;
    let (saved, viewer) = (
        folder.join("machine.toml"),
        Running::start(driver.tumble().arg("view").current_dir(folder).env("DISPLAY", display))?,
    );
    settle(display, &saved)?;
    for (purpose, inputs) in STEPS {
        for input in inputs {
            match input.split(' ').next() {
                Some("key") => user(display, input),
                Some("type") => user(display, &input.replace(' ', " -- ")).and_then(|_| user(display, "key Return")),
                _ => user(display, &format!("mousemove {input} click 1")),
            }?;
            settle(display, &saved).with_context(|| format!("to {purpose}"))?;
        }
    }
    drop(viewer);

    let run = driver
        .tumble()
        .args(["run", "--seconds", "10", "--every", "600", "--out", "-"])
        .arg(&saved)
        .stderr(Stdio::inherit())
        .output()?;
    let table = String::from_utf8(run.stdout)?;
    let place = |part: &str| {
        let row = table.lines().map(|line| Vec::from_iter(line.split(','))).rfind(|row| row.get(2) == Some(&part));
        let numbers = row.into_iter().flatten().skip(3).filter_map(|own| own.parse().ok());
        <[f32; 2]>::try_from(Vec::from_iter(numbers.take(2)))
            .ok()
            .with_context(|| format!("no {part} was saved:\n{table}"))
    };
    let ([x, y], [wheel_x, _]) = (place("hull")?, place("wheel")?);
    // Its 710 kg need a draught of 0.23 m, and the hull's origin is 0.25 m above its bottom.
    ensure!((y - 0.02).abs() < 0.03 && x > 2.0 && (x - wheel_x - 2.0).abs() < 0.05, "the boat does not sail:\n{table}");
    Ok(())
}
