//! The baseline files of `tumble bench`: saved times, and the check of a new one against them.

use crate::output::write_whole;
use crate::terminal::tell;
use anyhow::{Context, bail, ensure};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use tumble::internal::{decode, read_file};

const VERSION: u64 = 1;
/// Two runs are of the same benchmark if they agree in these.
const IDENTITY: [&str; 3] = ["scene", "size", "friction"];
const KEPT: [&str; 5] = ["contact_model", "adapter", "schedule", "plan", "ms_per_step"];

#[derive(clap::Args)]
pub struct Options {
    /// Keep the time in this JSON file, beside any of other benchmarks
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Compare the time with the one saved in this file, and exit with 4 if it has regressed
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// How much slower than the baseline a step may be
    #[arg(long, value_name = "PERCENT", default_value = "20", requires = "baseline", value_parser = percentage)]
    threshold: f64,
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value| (0.0..1e9).contains(value)).ok_or("it must be a number that is not negative")
}

fn read(path: &Path) -> anyhow::Result<Vec<Value>> {
    let read = || {
        let mut warnings = Vec::new();
        let text = decode(path, &read_file(path)?, &mut warnings);
        warnings.iter().for_each(|warning| tell("warning", warning));
        let mut file: Value = serde_json::from_str(&text)?;
        ensure!(file["version"] == VERSION, "its version is {}; it must be {VERSION}", file["version"]);
        let Value::Array(mut runs) = file["runs"].take() else { bail!("it has no list of runs") };
        if let Some(index) = runs.iter().position(|run| !run["ms_per_step"].as_f64().is_some_and(|time| time > 0.0)) {
            bail!("run {index} has no positive ms_per_step");
        }
        // Release 0.1 saved no contact model, since it had only one.
        for run in runs.iter_mut().filter(|run| run["contact_model"].is_null()) {
            run["contact_model"] = "rigid".into();
        }
        Ok(runs)
    };
    read().with_context(|| format!("{}: it cannot be read as a baseline", path.display()))
}

/// A file that does not exist yet has none.
fn runs_to_keep(path: &Path) -> anyhow::Result<Vec<Value>> {
    if path.exists() { read(path) } else { Ok(Vec::new()) }
}

fn is_same(a: &Value, b: &Value) -> bool {
    IDENTITY.iter().all(|&key| a[key] == b[key])
}

impl Options {
    /// Finds a bad file before the benchmark has taken its time.
    pub fn check_files(&self) -> anyhow::Result<()> {
        self.baseline.as_deref().map(read).transpose()?;
        self.save.as_deref().map(runs_to_keep).transpose().map(drop)
    }

    /// Adds the comparison to a report, if one was asked for.
    pub fn compare(&self, report: &mut Value) -> anyhow::Result<()> {
        let Some(path) = &self.baseline else { return Ok(()) };
        let runs = read(path)?;
        let Some(old) = runs.iter().find(|old| is_same(old, report)) else {
            let [scene, size, friction] = IDENTITY.map(|key| &report[key]);
            bail!("{}: it has no run of {scene} at size {size} with {friction} friction", path.display());
        };
        for key in KEPT.into_iter().filter(|&key| key != "ms_per_step" && old[key] != report[key]) {
            tell("warning", format!("the baseline's {key} is {}, and this run's {}", old[key], report[key]));
        }
        let [before, now] = [old, report].map(|run| run["ms_per_step"].as_f64().unwrap_or(f64::NAN));
        let percent = 100.0 * (now / before - 1.0);
        report["baseline_ms_per_step"] = before.into();
        report["change_percent"] = ((10.0 * percent).round() / 10.0).into();
        report["regressed"] = (percent > self.threshold).into();
        Ok(())
    }

    pub fn save(&self, report: &Value) -> anyhow::Result<()> {
        let Some(path) = &self.save else { return Ok(()) };
        let mut runs = runs_to_keep(path)?;
        runs.retain(|old| !is_same(old, report));
        runs.push(IDENTITY.iter().chain(&KEPT).map(|&key| (key, report[key].clone())).collect());
        write_whole(path, &format!("{:#}\n", json!({"version": VERSION, "runs": runs})))
    }
}
