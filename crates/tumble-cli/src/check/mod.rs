//! `tumble check`: whether Tumble is right on an adapter, and how fast.

mod answers;
mod promises;
mod speed;
mod trial;

use crate::options::PlanOption;
use crate::terminal::json_line;
use crate::{BadUsage, adapters, inspect};
use anyhow::Result;
use serde_json::{Value, json};
use speed::{SUBJECTS, Subject};
use std::collections::BTreeSet;
use std::io::Write;
use std::process::ExitCode;
use std::time::Instant;
use trial::{Figure, Trial};
use tumble::internal::printable;
use tumble::{Gpu, Schedule};

#[derive(clap::Args)]
pub struct Arguments {
    /// The parts and benchmarks to run, by their names in the report [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Leave out the benchmarks
    #[arg(long)]
    quick: bool,
    /// Print one line of JSON, with every figure
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    plan: PlanOption,
}

struct Part {
    name: &'static str,
    schedules: &'static [Schedule],
    run: fn(&mut Trial) -> Result<()>,
}

const BOTH: &[Schedule] = &[Schedule::Fused, Schedule::Wide];
const WIDE: &[Schedule] = &[Schedule::Wide];

const PARTS: [Part; 14] = [
    Part { name: "bodies", schedules: BOTH, run: answers::bodies },
    Part { name: "repeats", schedules: BOTH, run: promises::repeats },
    Part { name: "shapes", schedules: BOTH, run: answers::shapes },
    Part { name: "joints", schedules: BOTH, run: answers::joints },
    Part { name: "trees", schedules: BOTH, run: answers::trees },
    Part { name: "media", schedules: BOTH, run: answers::media },
    Part { name: "rest", schedules: BOTH, run: answers::rest },
    Part { name: "machines", schedules: BOTH, run: answers::machines },
    Part { name: "planar", schedules: BOTH, run: answers::planar },
    Part { name: "picking", schedules: &[Schedule::Fused], run: answers::picking },
    Part { name: "pyramidal", schedules: &[Schedule::Fused], run: answers::pyramidal },
    Part { name: "elliptic", schedules: WIDE, run: answers::elliptic },
    Part { name: "particles", schedules: WIDE, run: answers::particles },
    Part { name: "domains", schedules: WIDE, run: answers::pile },
];

/// The table is printed as it grows, so that a driver that crashes leaves the rows before that.
struct Report<'a, W> {
    out: &'a mut W,
    is_table: bool,
    parts: Vec<Value>,
    benchmarks: Vec<Value>,
    failures: usize,
    features: BTreeSet<&'static str>,
}

fn rounded(value: f64) -> f64 {
    (value * 1e3).round() / 1e3
}

impl<W: Write> Report<'_, W> {
    fn line(&mut self, text: &str) -> Result<()> {
        if self.is_table {
            writeln!(self.out, "{}", printable(text.trim_end())).and_then(|()| self.out.flush())?;
        }
        Ok(())
    }

    fn error(&mut self, error: &Option<String>) -> Result<()> {
        error.iter().flat_map(|error| error.lines()).try_for_each(|line| self.line(&format!("    {line}")))
    }

    fn check(&mut self, part: &Part, mut trial: Trial) -> Result<()> {
        let started = Instant::now();
        let error = (part.run)(&mut trial).err().map(|error| format!("{error:#}"));
        let (seconds, schedule) = (started.elapsed().as_secs_f64(), format!("{:?}", trial.schedule).to_lowercase());
        let wrong = Vec::from_iter(trial.figures.iter().filter(|figure| !figure.is_right()));
        let (is_right, count) = (wrong.is_empty() && error.is_none(), trial.figures.len());
        let verdict = if is_right { "ok" } else { "WRONG" };
        self.line(&format!(
            "{:11}{schedule:10}{:>2} of {count:<6}{seconds:7.1}  {verdict}",
            part.name,
            count - wrong.len()
        ))?;
        for Figure { what, value, expected, tolerance } in wrong {
            self.line(&format!("    {what}: {value}, not {expected} +- {tolerance}"))?;
        }
        self.error(&error)?;
        let figures = Vec::from_iter(trial.figures.iter().map(|figure| {
            let [value, expected, tolerance] = [figure.value, figure.expected, figure.tolerance].map(inspect::number);
            json!({"what": figure.what, "value": value, "expected": expected, "tolerance": tolerance, "correct": figure.is_right()})
        }));
        self.parts.push(json!({
            "part": part.name, "schedule": schedule, "correct": is_right, "seconds": rounded(seconds), "error": error, "figures": figures,
        }));
        self.failures += usize::from(!is_right);
        self.features.append(&mut trial.features);
        Ok(())
    }

    fn time(&mut self, subject: &Subject, gpu: &Gpu, plan: PlanOption) -> Result<()> {
        let Subject { name, unit, .. } = subject;
        match subject.measure(gpu, plan) {
            Ok(speed::Speed { size, milliseconds, rate, compile_seconds }) => {
                self.benchmarks.push(json!({
                    "scene": name, "correct": true, "size": size, "ms_per_step": rounded(milliseconds), "unit": unit,
                    "steps_per_s": rate.round(), "compile_s": rounded(compile_seconds),
                }));
                self.line(&format!(
                    "{name:11}{size:7}{milliseconds:11.2}{compile_seconds:11.1}{rate:14.0} {unit} steps"
                ))
            }
            Err(error) => {
                let error = Some(format!("{error:#}"));
                self.benchmarks.push(json!({"scene": name, "correct": false, "error": error}));
                self.failures += 1;
                self.line(&format!("{name:11}WRONG")).and_then(|()| self.error(&error))
            }
        }
    }
}

pub fn run(arguments: Arguments, out: &mut impl Write) -> Result<ExitCode> {
    let Arguments { names, quick, json, plan } = arguments;
    let subjects = &SUBJECTS[..if quick { 0 } else { SUBJECTS.len() }];
    let known = Vec::from_iter(PARTS.iter().map(|part| part.name).chain(subjects.iter().map(|subject| subject.name)));
    if let Some(name) = names.iter().find(|name| !known.contains(&name.as_str())) {
        let hint = if quick { "; --quick leaves out the benchmarks" } else { "" };
        return Err(BadUsage(format!("{name:?} is not one of {}{hint}", known.join(", "))).into());
    }
    let is_chosen = |name| names.is_empty() || names.iter().any(|own| own == name);
    let (started, gpu) = (Instant::now(), &Gpu::new()?);
    let (adapter, version) = (adapters::describe(gpu.adapter_info()), env!("CARGO_PKG_VERSION"));
    let system = format!("{} {}", std::env::consts::OS, std::env::consts::ARCH);
    let (plan_name, shaders) = (format!("{:?}", plan.on(gpu)).to_lowercase(), plan.on(gpu).shaders_on(gpu));
    let (parts, benchmarks, features) = Default::default();
    let mut report = Report { out, is_table: !json, parts, benchmarks, failures: 0, features };
    report.line(&format!("Tumble {version} on {system}, {plan_name} plan, {shaders} shaders"))?;
    report.line(&adapter)?;
    for (number, part) in PARTS.iter().filter(|part| is_chosen(part.name)).enumerate() {
        if number == 0 {
            report.line("").and_then(|()| report.line("part       schedule  right       seconds"))?;
        }
        for &schedule in part.schedules {
            report.check(part, Trial { gpu, schedule, plan, figures: Vec::new(), features: BTreeSet::new() })?;
        }
    }
    for (number, subject) in subjects.iter().filter(|subject| is_chosen(subject.name)).enumerate() {
        if number == 0 {
            report.line("").and_then(|()| report.line("benchmark     size  ms a step  compile s      a second"))?;
        }
        report.time(subject, gpu, plan)?;
    }
    let (seconds, failures) = (started.elapsed().as_secs_f64(), report.failures);
    let verdict = if failures == 0 { "All is right".into() } else { format!("WRONG: {failures} of the rows above") };
    report.line("").and_then(|()| report.line(&format!("{verdict}, after {seconds:.0} s.")))?;
    if json {
        let unused = Vec::from_iter(tumble::internal::features().filter(|name| !report.features.contains(name)));
        let whole = json!({
            "version": version, "system": system, "adapter": adapter, "plan": plan_name, "shaders": shaders,
            "correct": failures == 0,
            "seconds": rounded(seconds), "parts": report.parts, "benchmarks": report.benchmarks, "unused_features": unused,
        });
        writeln!(report.out, "{}", json_line(&whole))?;
    }
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
