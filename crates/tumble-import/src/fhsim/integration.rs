//! The step, and when and where results are written.

use super::accuracy::{Motions, Tolerances};
use super::{amount, attribute, is_among, warn_of_others};
use crate::report::{Error, Place, Report};
use crate::xml::Element;
use std::path::PathBuf;
use tumble_scene::Settings;
use tumble_scene::internal::comma_advice;

/// They steer FhSim's own integrators, or its logs.
const WITHOUT_EFFECT: [&str; 5] = ["IntegratorMethod", "NumCores", "LogStates", "HMin", "UseRSSNormInsteadOfInfNorm"];
const HONOURED: [&str; 7] = ["HMax", "StepSize", "TOutput", "AbsTol", "RelTol", "FileOutput", "OutputFile"];
/// FhSim's own name for its results.
const USUAL_OUTPUT: &str = "modeloutput.csv";
/// The seconds that a file with no output times is taken to run for.
const USUAL_LENGTH: f64 = 10.0;
/// In seconds. FhSim may take longer steps, since its integrators are of higher order.
const LONGEST_STEP: f64 = 0.002;
const SHORTEST_STEP: f64 = 1e-9;
const MOST_OUTPUT_TIMES: usize = 10_000_000;

pub struct Integration {
    place: Place,
    step: f64,
    tolerances: Tolerances,
    pub output_times: Vec<f64>,
    pub output_file: Option<PathBuf>,
}

impl Integration {
    pub fn read<'a>(
        root: Element,
        mut engines: impl Iterator<Item = Element<'a>>,
        report: &mut Report,
    ) -> Result<Self, Error> {
        let Some(engine) = engines.next() else {
            let (tolerances, place) = (Tolerances { absolute: None, relative: None }, root.place());
            return Ok(Self { place, step: LONGEST_STEP, tolerances, output_times: Vec::new(), output_file: None });
        };
        engines.for_each(|other| report.warn(other.place(), "only the first entry of INTEGRATION is read"));
        warn_of_others(engine, &[&WITHOUT_EFFECT, &HONOURED], report);
        let mut step = LONGEST_STEP;
        for name in ["HMax", "StepSize"] {
            match amount(engine, name)? {
                // Zero leaves the step open.
                None | Some(0.0) => {}
                Some(..SHORTEST_STEP) => return Err(engine.error(format!("{name} must be at least 1e-9"))),
                Some(bound) => step = step.min(bound),
            }
        }
        let written = attribute(engine, "TOutput").map(|all| Vec::from_iter(all.split(':').map(str::trim)).join(":"));
        written.iter().try_for_each(|written| engine.refuse_decimal_commas("TOutput", written))?;
        let output_times = written.as_deref().map(output_times).transpose();
        let output_times = output_times.map_err(|cause| engine.error(format!("TOutput {cause}")))?;
        Ok(Self {
            place: engine.place(),
            step,
            tolerances: Tolerances { absolute: amount(engine, "AbsTol")?, relative: amount(engine, "RelTol")? },
            output_times: output_times.unwrap_or_default(),
            output_file: output_file(engine, report),
        })
    }

    pub fn set_step(&self, settings: &mut Settings, motions: &Motions, report: &Report) {
        let seconds = self.output_times.last().copied().unwrap_or(USUAL_LENGTH);
        let substeps = self.tolerances.substeps(motions, self.step, seconds, &self.place, report);
        *settings = settings.clone().time_step(self.step as f32).substeps(substeps).leapfrog(true);
    }
}

/// A scenario must not choose which other file to overwrite, so this is only ever a plain name for a table.
fn output_file(engine: Element, report: &Report) -> Option<PathBuf> {
    let is_table = |name: &&str| name.rsplit_once('.').is_some_and(|(_, ending)| is_among(ending, &["csv", "npz"]));
    let given = |name| attribute(engine, name).filter(|own| !is_among(own, &["", "0", "none", "objects:none"]));
    let (chosen, named) = (given("FileOutput"), given("OutputFile"));
    if chosen.is_none() && attribute(engine, "FileOutput").is_some() {
        return None;
    }
    if let Some(chosen) = chosen.filter(|own| !is_table(own) && !is_among(own, &["1", "all", "objects:all"])) {
        report.warn(engine.place(), format!("FileOutput is {chosen:?}; the states of all the bodies are written"));
    }
    let Some(named) = named.or(chosen.filter(is_table)) else { return chosen.map(|_| USUAL_OUTPUT.into()) };
    let own = named.rsplit(['/', '\\', ':']).next().filter(is_table).unwrap_or(USUAL_OUTPUT);
    if own != named {
        report.warn(engine.place(), format!("the results go to {own:?} in the working folder, and not to {named:?}"));
    }
    Some(own.into())
}

/// Single times and ranges, which are `start:end` or `start:step:end`, as one rising list.
fn output_times(written: &str) -> Result<Vec<f64>, String> {
    // Commas part the times too, so only an order that nobody would write gives a decimal one away.
    let advice = comma_advice(&written.replace(':', " "));
    let has_spaces = written.contains(char::is_whitespace);
    let mut times = Vec::new();
    for entry in written.split(|letter: char| letter == ',' || letter.is_whitespace()).filter(|entry| !entry.is_empty())
    {
        let time = |word: &str| word.parse().ok().filter(|time| (0.0..=1e9).contains(time));
        let (start, step, end): (f64, f64, f64) =
            match entry.split(':').map(time).collect::<Option<Vec<_>>>().as_deref() {
                Some(&[only]) => (only, 1.0, only),
                Some(&[start, end]) if start <= end => (start, 1.0, end),
                Some(&[start, step, end]) if start <= end && step > 0.0 => (start, step, end),
                _ => return Err(format!("has {entry:?}; it must be a time from 0 to 1e9, or a rising start:step:end")),
            };
        let is_falling = has_spaces && times.last().is_some_and(|&last| start < last);
        if !advice.is_empty() && (is_falling || (start == end && entry.contains(':'))) {
            return Err(format!("is {written:?}{advice}"));
        }
        // 0.3 / 0.1 is a hair under 3.
        let count = ((end - start) / step + 1e-6).floor() + 1.0;
        if times.len() as f64 + count > MOST_OUTPUT_TIMES as f64 {
            return Err(format!("gives more than {MOST_OUTPUT_TIMES} times"));
        }
        times.extend((0..count as u32).map(|index| (start + f64::from(index) * step).min(end)));
    }
    times.sort_by(f64::total_cmp);
    times.dedup_by(|later, earlier| *later - *earlier < SHORTEST_STEP.max(1e-12 * *later));
    if times.is_empty() { Err("is empty".into()) } else { Ok(times) }
}
