//! Runs the tests that `scenarios.txt` names at their full length, and makes a table of the figures that they print.

use crate::adapter::{Driver, Profile};
use crate::test;
use anyhow::{Context, Result, ensure};
use std::collections::{BTreeSet, HashMap};

const SCENARIOS: &str = include_str!("../scenarios.txt");
const MANUAL: &str = "docs/accuracy.md";
/// The manual's table lies between two of these.
const MARK: &str = "<!-- cargo xtask accuracy --write -->\n";

/// One comparison in a test. That of a vector has the length of its error for a value.
struct Check {
    label: String,
    is_vector: bool,
    value: f32,
    expected: f32,
    tolerance: f32,
}

impl Check {
    fn share_of_tolerance(&self) -> f32 {
        (self.value - if self.is_vector { 0.0 } else { self.expected }).abs() / self.tolerance
    }
}

#[derive(Default)]
struct Outcome {
    has_passed: bool,
    checks: Vec<Check>,
    /// The time steps and substeps of its runs.
    settings: BTreeSet<(String, u32)>,
}

/// By each test's name without its module.
fn outcomes(output: &str) -> Result<HashMap<String, Outcome>> {
    let short = |path: &str| path.rsplit("::").next().unwrap_or(path).to_string();
    let (mut found, mut current) = (HashMap::<String, Outcome>::new(), String::new());
    for line in output.lines() {
        if let Some((path, verdict)) = line.strip_prefix("test ").and_then(|rest| rest.split_once(" ... ")) {
            found.entry(short(path)).or_default().has_passed = verdict == "ok";
        } else if let Some(path) = line.strip_prefix("---- ").and_then(|rest| rest.strip_suffix(" stdout ----")) {
            current = short(path);
        }
        let Some(outcome) = found.get_mut(&current) else { continue };
        match Vec::from_iter(line.split('\t'))[..] {
            ["run", _, _, step, substeps] => _ = outcome.settings.insert((step.into(), substeps.parse()?)),
            [kind @ ("figure" | "error"), label, value, expected, tolerance] => outcome.checks.push(Check {
                label: label.trim_start_matches(['(', '"']).into(),
                is_vector: kind == "error",
                value: value.parse()?,
                expected: expected.parse()?,
                tolerance: tolerance.parse()?,
            }),
            _ => {}
        }
    }
    Ok(found)
}

fn shown(value: f32, digits: usize) -> String {
    let rounded: f32 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if rounded != 0.0 && rounded.abs() < 1e-4 { format!("{rounded:e}") } else { (rounded + 0.0).to_string() }
}

fn settings(outcome: &Outcome) -> Result<String> {
    let mut steps = BTreeSet::new();
    for (step, _) in &outcome.settings {
        steps.insert(shown(1e3 * step.parse::<f32>()?, 3));
    }
    let substeps = BTreeSet::from_iter(outcome.settings.iter().map(|run| run.1));
    let substeps = Vec::from_iter(substeps.iter().map(u32::to_string)).join(", ");
    let noun = if substeps == "1" { "substep" } else { "substeps" };
    let parts = [(Vec::from_iter(steps).join(", "), "16.7", "ms steps"), (substeps, "4", noun)];
    let unusual = parts.into_iter().filter(|(own, usual, _)| own != usual && !own.is_empty());
    let unusual = Vec::from_iter(unusual.map(|(own, _, noun)| format!("{own} {noun}")));
    Ok(if unusual.is_empty() { "defaults".into() } else { unusual.join("; ") })
}

/// The figure is the worst of all the checks with the label, in every case, schedule and plan.
fn row(what: &str, label: &str, outcome: &Outcome) -> Result<String> {
    let checks = outcome.checks.iter().filter(|check| label == "*" || check.label.starts_with(label));
    let worst = checks.max_by(|a, b| a.share_of_tolerance().total_cmp(&b.share_of_tolerance()));
    let [expected, value, within] = match worst.filter(|_| !label.is_empty()) {
        Some(worst) => {
            let value =
                if worst.is_vector { format!("off by {}", shown(worst.value, 2)) } else { shown(worst.value, 4) };
            [shown(worst.expected, 4), value, shown(worst.tolerance, 2)]
        }
        None if outcome.has_passed && label.is_empty() => ["yes", "yes", "exactly"].map(String::from),
        None if outcome.has_passed => anyhow::bail!("its test has no check that starts with {label:?}"),
        None => Default::default(),
    };
    let verdict = if outcome.has_passed { "" } else { ": **fails**" };
    Ok(format!("| {what} | {expected} | {value}{verdict} | {within} | {} |\n", settings(outcome)?))
}

fn fields(line: &str) -> Option<[&str; 3]> {
    Vec::from_iter(line.split('|').map(str::trim)).try_into().ok()
}

pub fn report(writes_manual: bool) -> Result<()> {
    let (driver, groups) =
        (Driver::find(Profile::Test)?.with_narrow_vectors()?, Vec::from_iter(SCENARIOS.split("\n# ").skip(1)));
    let commands = groups.iter().map(|group| {
        let mut command = test::command(&driver, &["--tests"], true);
        command.arg("--show-output").args(group.lines().filter_map(fields).map(|[_, test, _]| test));
        command
    });
    let outputs = test::side_by_side(commands.collect(), |command| Ok(command.output()?.stdout))?;
    let outcomes = outcomes(&String::from_utf8_lossy(&outputs.concat()))?;
    let mut table = "| Scenario | Expected | Tumble | Within | Settings |\n|---|---|---|---|---|\n".to_string();
    for group in groups {
        table += &format!("| **{}** | | | | |\n", group.lines().next().unwrap_or_default());
        for [what, test, label] in group.lines().filter_map(fields) {
            let outcome = outcomes.get(test).with_context(|| format!("the test {test} did not run"))?;
            table += &row(what, label, outcome).with_context(|| what.to_string())?;
        }
    }
    print!("{table}");
    if writes_manual {
        let manual = std::fs::read_to_string(MANUAL)?;
        let parts: [&str; 3] =
            Vec::from_iter(manual.split(MARK)).try_into().ok().context("the manual lacks its marks")?;
        std::fs::write(MANUAL, [parts[0], &format!("\n{table}\n"), parts[2]].join(MARK))?;
    }
    let failed = outcomes.values().filter(|outcome| !outcome.has_passed).count();
    ensure!(failed == 0, "{failed} of the scenarios fail");
    Ok(())
}
