//! `tumble run`

use crate::input::ImportOptions;
use crate::options::{SolverOptions, columns, contents, counted, named_bodies, printed};
use crate::output::{Destination, OutputFile, Recorder, Surface, Table, refuse_clashes};
use crate::timetable::{Leg, Timetable, as_meant};
use crate::{adapters, report_faults};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::Write;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use tumble::internal::printable;
use tumble::{Gpu, Scene, Simulation, State};
use tumble_import::Imported;

const DEFAULT_SECONDS: f64 = 5.0;
const SHOWN_BODIES: usize = 8;
/// A run shorter than this shows no progress bar; a longer one updates it about this often.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(400);

type Tabulate = fn(&Scene) -> Table;

#[derive(clap::Args)]
pub struct Arguments {
    /// A Tumble scene (.toml), or an MJCF, URDF, USD or FhSim file
    file: PathBuf,
    /// Copies of the scene to simulate side by side
    #[arg(long, default_value = "1", value_name = "N")]
    envs: NonZeroUsize,
    /// Simulated time, rounded to whole steps [default: 5, or an FhSim file's]
    #[arg(long, value_name = "S", value_parser = seconds, allow_negative_numbers = true)]
    seconds: Option<f64>,
    /// Steps to take, instead of --seconds
    #[arg(long, value_name = "N", conflicts_with = "seconds")]
    steps: Option<u64>,
    /// Seconds a step [default: the file's]
    #[arg(long, value_name = "S", value_parser = time_step, allow_negative_numbers = true)]
    dt: Option<f32>,
    /// Substeps a step [default: the file's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1024))]
    substeps: Option<u32>,
    /// Start from this keyframe of the file
    #[arg(long, value_name = "NAME")]
    keyframe: Option<String>,
    /// Write every Nth step, besides time 0 and the last step [default: 1, or an FhSim file's output times]
    #[arg(long, value_name = "N")]
    every: Option<NonZeroU64>,
    /// Write poses and velocities to a .csv or .npz file, or - for CSV on standard output; or the whole run to a .usda file
    #[arg(long, value_name = "FILE", value_parser = Destination::parse_with_usd)]
    out: Option<Destination>,
    /// Write joint positions and velocities, in the same ways
    #[arg(long, value_name = "FILE", value_parser = Destination::parse)]
    joints: Option<Destination>,
    /// Write particles' positions and velocities, in the same ways
    #[arg(long, value_name = "FILE", value_parser = Destination::parse)]
    particles: Option<Destination>,
    /// Write the surface of environment 0's fluid at the end, as an OBJ file
    #[arg(long, value_name = "FILE")]
    surface: Option<PathBuf>,
    #[command(flatten)]
    solver: SolverOptions,
    #[command(flatten)]
    import: ImportOptions,
}

pub fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value: &f64| value.is_finite() && *value >= 0.0).ok_or("it must be a number, 0 or more")
}

fn time_step(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|value| (1e-9..=1e9).contains(value))
        .ok_or("it must be a positive number, from 1e-9 to 1e9")
}

impl Arguments {
    fn timetable(&self, time_step: f64, output_times: Vec<f64>, is_recorded: bool) -> Timetable {
        if !output_times.is_empty() && self.seconds.is_none() && self.steps.is_none() && self.every.is_none() {
            return Timetable::listed(time_step, output_times);
        }
        let seconds = self.seconds.or(output_times.last().copied()).unwrap_or(DEFAULT_SECONDS);
        let every = if is_recorded { self.every.unwrap_or(NonZeroU64::MIN) } else { NonZeroU64::MAX };
        Timetable::regular(time_step, self.steps.unwrap_or((seconds / time_step).round() as u64), every)
    }
}

pub fn run(arguments: Arguments, out: &mut impl Write) -> anyhow::Result<ExitCode> {
    let outputs: [(_, _, Tabulate); 3] = [
        ("--out", &arguments.out, Table::of_bodies),
        ("--joints", &arguments.joints, Table::of_axes),
        ("--particles", &arguments.particles, Table::of_particles),
    ];
    let mut outputs =
        Vec::from_iter(outputs.into_iter().filter_map(|(flag, own, table)| Some((flag, own.as_ref()?, table))));
    let paths = outputs.iter().map(|&(flag, destination, _)| (flag, destination.path()));
    let paths = Vec::from_iter(paths.chain(arguments.surface.as_deref().map(|path| ("--surface", Some(path)))));
    let Imported { mut scene, output_times, output_file, .. } = arguments.import.load(&arguments.file, &paths)?;
    let asked = output_file.filter(|_| arguments.out.is_none()).and_then(|own| Destination::parse(own.to_str()?).ok());
    let is_summed_up = outputs.is_empty();
    if let Some(asked) = &asked {
        refuse_clashes(&[&paths[..], &[("FileOutput", asked.path())]].concat(), &[arguments.file.clone()].into())?;
        outputs.push(("FileOutput", asked, Table::of_bodies));
    }
    let surface = arguments.surface.as_deref().map(|path| Surface::open(path, &scene)).transpose()?;
    let settings = &mut scene.settings;
    settings.time_step = arguments.dt.unwrap_or(settings.time_step);
    *settings = arguments.substeps.into_iter().fold(settings.clone(), tumble::Settings::substeps);
    let time_step = as_meant(settings.time_step);
    let timetable = arguments.timetable(time_step, output_times, !outputs.is_empty());
    let (steps, seconds) = timetable.length();
    let gpu = Gpu::new()?;
    let mut sim = arguments.solver.builder(&mut scene, arguments.envs).build(&gpu)?;
    if let Some(name) = &arguments.keyframe {
        sim.reset_to_keyframe(.., name)?;
    }

    let describe = |sim: &Simulation, out: &mut dyn Write| {
        let envs = counted(sim.env_count(), "environment", "environments");
        writeln!(out, "scene    {}: {}, in {envs}", printable(&arguments.file.to_string_lossy()), contents(&scene))?;
        writeln!(out, "adapter  {}", adapters::describe(gpu.adapter_info()))?;
        writeln!(
            out,
            "ran      {} of {time_step:.5} s, {seconds:.3} s in all",
            counted(steps as usize, "step", "steps")
        )
    };
    let is_printed = outputs.iter().any(|&(_, destination, _)| *destination == Destination::StandardOutput);
    let open =
        |(_, destination, table): (_, _, Tabulate)| Recorder::open(destination, table(&scene), &scene, sim.env_count());
    let mut recorders = outputs.into_iter().map(open).collect::<Result<Vec<_>, _>>()?;
    if !recorders.is_empty() {
        let mut progress = Progress::new(steps, time_step as f32, !is_printed);
        let mut state = record(&mut recorders, 0.0, &mut sim)?;
        for leg in timetable.legs() {
            if surface.is_none() && recorders.iter().all(Recorder::is_unread) {
                break;
            }
            progress.take(&mut sim, leg)?;
            state = record(&mut recorders, leg.end, &mut sim)?;
        }
        let surface = surface.map(|surface| surface.finish(&mut sim)).transpose()?;
        let files = recorders.into_iter().map(Recorder::finish).collect::<Result<Vec<_>, _>>()?;
        OutputFile::commit_all(files.into_iter().flatten().chain(surface))?;
        drop(progress);
        if let Some(path) = asked.as_ref().and_then(Destination::path).filter(|_| is_summed_up) {
            describe(&sim, out)?;
            writeln!(out, "wrote    {}", printable(&path.to_string_lossy()))?;
            final_state(&scene, &state, out)?;
        }
        return Ok(report_faults(&state));
    }

    let (mut progress, mut started) = (Progress::new(steps, time_step as f32, true), Instant::now());
    for mut leg in timetable.legs() {
        // A software driver finishes compiling in the first step, which would blur the speed of the rest.
        if sim.steps() == 0 {
            progress.take(&mut sim, Leg { steps: 1, ..leg })?;
            sim.read()?;
            (leg.steps, started) = (leg.steps - 1, Instant::now());
        }
        progress.take(&mut sim, leg)?;
    }
    let state = sim.read()?;
    drop(progress);
    let elapsed = started.elapsed().as_secs_f64();
    describe(&sim, out)?;
    if steps > 1 {
        let rate = (steps - 1) as f64 / elapsed;
        let total = rate * sim.env_count() as f64;
        writeln!(
            out,
            "speed    {rate:.1} steps a second ({:.3} ms a step), {total:.0} environment steps a second",
            1e3 / rate
        )?;
    }
    final_state(&scene, &state, out)?;
    OutputFile::commit_all(surface.map(|surface| surface.finish(&mut sim)).transpose()?)?;
    Ok(report_faults(&state))
}

fn record(recorders: &mut [Recorder], time: f64, sim: &mut Simulation) -> anyhow::Result<State> {
    let state = sim.read()?;
    recorders.iter_mut().try_for_each(|recorder| recorder.record(time as f32, sim, &state))?;
    Ok(state)
}

fn final_state(scene: &Scene, state: &State, out: &mut impl Write) -> anyhow::Result<()> {
    let bodies = printed(named_bodies(scene));
    if bodies.is_empty() {
        return Ok(());
    }
    let shown = &bodies[..bodies.len().min(SHOWN_BODIES)];
    let width = shown.iter().map(|(.., name)| name.chars().count()).fold(13, usize::max);
    writeln!(out, "\n{:width$} {:>27} {:>27}", "environment 0", "position", "velocity")?;
    for (handle, _, name) in shown {
        let body = state.body(0, *handle)?;
        writeln!(out, "{name:width$} {} {}", columns(body.position), columns(body.linear_velocity))?;
    }
    if bodies.len() > shown.len() {
        writeln!(out, "and {} more; --out writes them all", bodies.len() - shown.len())?;
    }
    Ok(())
}

/// A bar on standard error, if that is a terminal and the run is long.
struct Progress {
    bar: ProgressBar,
    /// Steps between updates.
    stride: u64,
    /// The one that the simulation has.
    time_step: f32,
}

impl Progress {
    fn new(steps: u64, time_step: f32, wanted: bool) -> Self {
        use std::io::IsTerminal;
        // CSV that scrolls by on the same terminal would tear the bar apart.
        let bar =
            if wanted || !std::io::stdout().is_terminal() { ProgressBar::new(steps) } else { ProgressBar::hidden() };
        if let Ok(style) = ProgressStyle::with_template("{bar:40} {pos}/{len} steps, {eta} left") {
            bar.set_style(style);
        }
        Self { bar, stride: 1, time_step }
    }

    fn take(&mut self, sim: &mut Simulation, leg: Leg) -> anyhow::Result<()> {
        if std::mem::replace(&mut self.time_step, leg.time_step) != leg.time_step {
            sim.set_time_step(.., leg.time_step)?;
        }
        let end = sim.steps() + leg.steps;
        if self.bar.is_hidden() {
            return Ok(sim.step(leg.steps)?);
        }
        while sim.steps() < end {
            let (started, steps) = (Instant::now(), self.stride.min(end - sim.steps()));
            sim.step(steps)?;
            // The bar shows steps done, and not steps queued.
            sim.wait()?;
            if steps == self.stride && started.elapsed() < PROGRESS_INTERVAL / 2 {
                self.stride *= 2;
            }
            if self.bar.elapsed() > PROGRESS_INTERVAL {
                self.bar.set_position(sim.steps());
            }
        }
        Ok(())
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
