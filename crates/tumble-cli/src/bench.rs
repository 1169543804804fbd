//! `tumble bench`. docs/performance.md describes the scenes and the method.

use crate::bench_scenes::{Benchmark, Expectation, Lidar, Start, top};
use crate::input::ImportOptions;
use crate::options::SolverOptions;
use crate::robots::{self, Controls};
use crate::terminal::{json_line, tell};
use crate::{adapters, baseline, control_loop, dam, inspect, report_faults, towels};
use anyhow::bail;
use serde_json::json;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;
use tumble::internal::catalogue;
use tumble::{Gpu, PassTime, Simulation};

const PROFILED_STEPS: u32 = 16;
const ROBOT_WARM_UP: u64 = 100;
const RAY_CASTS: u32 = 10;

#[derive(clap::Args)]
pub struct Arguments {
    /// stacks, topple, control, pile, churn, churn_hulls, churn_cylinders, ant, humanoid, joint_grid, terrain,
    /// terrain_small, terrain_coarse, rays, dam, dam_wide, dams, towels, stacks_asleep, pile_asleep, pile_stirred, platform, platform_merged,
    /// or a file
    scene: String,
    /// Environments; for a pile and joint_grid their side, for a churn its bodies, for dam its particles, and for dam_wide its cubes
    #[arg(long, value_name = "N")]
    size: NonZeroUsize,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    /// Also time each pass, over some further steps
    #[arg(long)]
    profile: bool,
    /// Stop after the first step, and do not ask whether the device has executed it
    #[arg(long, hide = true)]
    compile_only: bool,
    #[command(flatten)]
    baseline: baseline::Options,
    #[command(flatten)]
    solver: SolverOptions,
    #[command(flatten)]
    import: ImportOptions,
}

impl Arguments {
    fn benchmark(&self) -> anyhow::Result<Benchmark> {
        let path = Path::new(&self.scene);
        if path.extension().is_none() || !path.exists() {
            let mut benchmark = Benchmark::named(&self.scene, self.size)?;
            if let Some(flag) = self.import.flag_for_files() {
                bail!("{flag} is for files, and {} is a built-in scene; leave it out", self.scene);
            }
            let settings = &mut benchmark.scene.settings;
            settings.contact_model = self.import.contact_model.unwrap_or(settings.contact_model);
            return Ok(benchmark);
        }
        // A file is timed by the ant's method.
        Ok(Benchmark { scene: self.import.load(path, &[])?.scene, ..Benchmark::named("ant", self.size)? })
    }
}

pub fn run(arguments: Arguments, process_start: Instant, out: &mut impl Write) -> anyhow::Result<ExitCode> {
    arguments.baseline.check_files()?;
    let Benchmark { mut scene, envs, start, warm_up, runs: (runs, steps), expectation } = arguments.benchmark()?;
    let gpu = Gpu::new()?;
    if arguments.compile_only {
        gpu.trust_submits();
    }
    let builder = arguments.solver.builder(&mut scene, envs);
    let builder = match start {
        Start::AsBuilt => builder,
        Start::Kicked => builder.starting_state(|env, body, state| {
            (state.linear_velocity, state.angular_velocity) = catalogue::topple_kick(env, body.index());
        }),
        Start::OnTerrain { width } => {
            builder.starting_state(move |env, body, state| *state = catalogue::rolling_start(env, body.index(), width))
        }
    };
    let mut sim = builder.build(&gpu)?;
    let mut controls = Controls::of(sim.groups()[0].scene());
    let warm_up = if controls.is_some() { ROBOT_WARM_UP } else { warm_up };
    let mut run_and_read =
        |sim: &mut Simulation, steps| Controls::advance(&mut controls, sim, steps).and_then(|()| sim.read());
    run_and_read(&mut sim, 1)?;
    if arguments.compile_only {
        return Ok(ExitCode::SUCCESS);
    }
    let first_step = process_start.elapsed().as_secs_f64();
    let mut state = run_and_read(&mut sim, warm_up - 1)?;
    let mut milliseconds = f64::INFINITY;
    for _ in 0..runs {
        let started = Instant::now();
        state = run_and_read(&mut sim, steps)?;
        milliseconds = milliseconds.min(started.elapsed().as_secs_f64() * 1e3 / steps as f64);
    }
    let mut control = None;
    if arguments.scene == "control" {
        let mut bare = arguments.solver.builder(&mut scene, envs).build(&gpu)?;
        milliseconds = control.insert(control_loop::compare(&gpu, &mut sim, &mut bare)?).controlled;
        state = sim.read()?;
    }
    let mut objection = expectation.objection(&state)?;
    if arguments.scene == "rays" {
        let lidar = Lidar::on_first_body(&scene);
        objection = objection.or(lidar.objection(&mut sim)?);
        milliseconds = f64::INFINITY;
        for _ in 0..RAY_CASTS {
            let started = Instant::now();
            lidar.cast(&mut sim)?;
            milliseconds = milliseconds.min(started.elapsed().as_secs_f64() * 1e3);
        }
    }
    let mut flood = None;
    if let Expectation::InTank(tank) = expectation {
        let outcome = flood.insert(dam::run(&mut sim, tank)?);
        (milliseconds, objection, state) = (outcome.milliseconds, outcome.objection.take(), sim.read()?);
    }
    let mut stretch = None;
    if arguments.scene == "towels" {
        let outcome = towels::run(&gpu, &mut sim)?;
        (milliseconds, objection, stretch) = (outcome.milliseconds, outcome.objection, Some(100.0 * outcome.stretch));
        state = sim.read()?;
    }
    let passes = if arguments.profile { sim.profile(PROFILED_STEPS)? } else { Vec::new() };
    let (bytes, dispatches, gape) = (sim.gpu_bytes(), sim.dispatches_per_step(), robots::gape(&scene, &state)?);
    if let Some(controls) = &mut controls {
        objection = controls.objection(&mut sim)?;
        state = sim.read()?;
    }
    let pass_time = |pass: &PassTime| pass.time.as_secs_f64() * 1e3;

    let (name, size, top) = (&arguments.scene, arguments.size, top(&state, 0)?);
    let (group, is_correct) = (&sim.groups()[0], objection.is_none() && state.faults().next().is_none());
    let (adapter, friction) = (adapters::describe(gpu.adapter_info()), group.friction_model().name());
    let [schedule, plan] =
        [format!("{:?}", group.schedule()), format!("{:?}", group.plan())].map(|word| word.to_lowercase());
    let rounded = |value: f64| (value * 1e3).round() / 1e3;
    let mut report = json!({
        "engine": "tumble", "scene": name, "size": size, "ms_per_step": rounded(milliseconds),
        "first_step_s": rounded(first_step), "top": inspect::number(top), "substeps": group.substeps(),
        "gpu_bytes": bytes, "dispatches": dispatches, "adapter": adapter, "friction": friction,
        "schedule": schedule, "plan": plan, "bodies": scene.bodies().count(),
        "contact_model": scene.settings.contact_model.name(), "correct": is_correct,
    });
    if let Some(control) = &control {
        report["bare_ms_per_step"] = rounded(control.bare).into();
        report["times_bare"] = rounded(control.controlled / control.bare).into();
        report["resources_created"] = control.created.into();
    }
    if let Some(flood) = &flood {
        report["compression_percent"] = inspect::number(100.0 * flood.compression);
        report["mean_height"] = inspect::number(flood.mean_height);
    }
    if let Some(percent) = stretch {
        report["stretch_percent"] = inspect::number(percent);
    }
    if group.particle_substeps() > 0 {
        report["particle_substeps"] = group.particle_substeps().into();
    }
    if name == "joint_grid" {
        report["gape"] = inspect::number(gape);
    }
    if arguments.profile {
        report["passes"] =
            passes.iter().map(|pass| json!({"pass": pass.label, "ms": rounded(pass_time(pass))})).collect();
    }
    if is_correct {
        arguments.baseline.compare(&mut report)?;
    }
    if arguments.json {
        writeln!(out, "{}", json_line(&report))?;
    } else {
        let name = tumble::internal::printable(name);
        writeln!(out, "{name} {size}: {milliseconds:.3} ms a step, first step after {first_step:.2} s, top {top:.4}")?;
        if let Some(percent) = report["change_percent"].as_f64() {
            writeln!(out, "{percent:+.1}% against the baseline of {} ms", report["baseline_ms_per_step"])?;
        }
        if let Some(control_loop::Times { controlled, bare, created }) = control {
            let ratio = controlled / bare;
            writeln!(out, "{ratio:.3} times the bare step of {bare:.3} ms; {created} buffers and bind groups made")?;
        }
        if name == "joint_grid" {
            writeln!(out, "joints gape by at most {gape:.4} m")?;
        }
        if let Some(dam::Outcome { compression, mean_height, .. }) = flood {
            let (percent, substeps) = (100.0 * compression, group.particle_substeps());
            writeln!(out, "{percent:.2}% compression in {substeps} substeps; mean height {mean_height:.3} m")?;
        }
        if let Some(percent) = stretch {
            writeln!(out, "{percent:.2}% stretch in {} substeps", group.particle_substeps())?;
        }
        writeln!(out, "{adapter}")?;
        let mebibytes = bytes as f64 / f64::from(1 << 20);
        let contacts = inspect::contacts(&scene.settings);
        writeln!(out, "{schedule} schedule, {plan} plan, {contacts}, {dispatches} dispatches, {mebibytes:.1} MiB")?;
        for pass in &passes {
            writeln!(out, "  {:14}{:9.3} ms", pass.label, pass_time(pass))?;
        }
    }
    match objection {
        Some(objection) if state.faults().next().is_none() => {
            bail!("the scene went wrong, so the time does not count: {objection}")
        }
        _ if !is_correct => Ok(report_faults(&state)),
        _ if report["regressed"] == true => {
            tell("error", format!("{name} {size} is {}% slower than its baseline", report["change_percent"]));
            Ok(ExitCode::from(4))
        }
        _ => arguments.baseline.save(&report).map(|()| report_faults(&state)),
    }
}
