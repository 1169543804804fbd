//! The step, and the output times.

use super::{amount, attribute, warn_of_others};
use crate::report::{Error, Place, Report};
use crate::xml::Element;
use tumble_scene::Settings;
use tumble_scene::internal::comma_advice;

/// They steer FhSim's own integrators, or its logs.
const WITHOUT_DYNAMICS: [&str; 9] = [
    "IntegratorMethod",
    "NumCores",
    "LogStates",
    "HMin",
    "AbsTol",
    "RelTol",
    "UseRSSNormInsteadOfInfNorm",
    "FileOutput",
    "OutputFile",
];
/// In seconds. FhSim may take longer steps, since its integrators are of higher order.
const LONGEST_STEP: f64 = 0.002;
const SHORTEST_STEP: f64 = 1e-9;
const MOST_OUTPUT_TIMES: usize = 10_000_000;
/// In radians of the fastest spring's swing. A substep's error is half of its own, as a share of the amplitude.
const FINE_SUBSTEP: f64 = 0.002;
const COARSE_SUBSTEP: f64 = 0.02;
/// After this many, the distance that a body has fallen is right to one part in as many.
const SUBSTEPS_TO_FIRST_OUTPUT: f64 = 2000.0;
/// With many more, what each adds to a velocity is rounded by over a thousandth.
const SUBSTEPS_IN_A_RUN: f64 = 60_000.0;
const MOST_SUBSTEPS: f64 = 256.0;

pub struct Integration {
    place: Place,
    step: f64,
    pub output_times: Vec<f64>,
}

impl Integration {
    pub fn read<'a>(
        root: Element,
        mut engines: impl Iterator<Item = Element<'a>>,
        report: &mut Report,
    ) -> Result<Self, Error> {
        let Some(engine) = engines.next() else {
            return Ok(Self { place: root.place(), step: LONGEST_STEP, output_times: Vec::new() });
        };
        engines.for_each(|other| report.warn(other.place(), "only the first entry of INTEGRATION is read"));
        warn_of_others(engine, &[&WITHOUT_DYNAMICS, &["HMax", "StepSize", "TOutput"]], report);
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
        Ok(Self { place: engine.place(), step, output_times: output_times.unwrap_or_default() })
    }

    /// `fastest_spring` is in rad/s.
    pub fn set_step(&self, settings: &mut Settings, fastest_spring: f64, report: &mut Report) {
        let swing = fastest_spring * self.step;
        let first_output = self.output_times.iter().find(|&&time| time > 0.0);
        let for_falling =
            first_output.zip(self.output_times.last()).map_or(settings.substeps.into(), |(first, last)| {
                self.step / (first / SUBSTEPS_TO_FIRST_OUTPUT).max(last / SUBSTEPS_IN_A_RUN)
            });
        let substeps = (for_falling.max(swing / FINE_SUBSTEP) - 1e-6).ceil().clamp(1.0, MOST_SUBSTEPS);
        if swing / substeps > COARSE_SUBSTEP {
            let enough = COARSE_SUBSTEP * MOST_SUBSTEPS / fastest_spring;
            let message = format!(
                "a spring swings at {fastest_spring:.0} rad/s, too fast to follow; set HMax below {enough:.1e}"
            );
            report.warn(self.place.clone(), message);
        }
        *settings = settings.clone().time_step(self.step as f32).substeps(substeps as u32);
    }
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
