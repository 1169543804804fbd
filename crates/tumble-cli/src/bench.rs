//! `tumble bench`. docs/performance.md describes the scenes and the method.

use crate::options::SolverOptions;
use crate::robots::{self, Controls};
use crate::{adapters, control_loop, inspect, report_faults};
use anyhow::bail;
use serde_json::json;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;
use tumble::{Gpu, PassTime, Scene, Simulation, State, catalogue};

const PROFILED_STEPS: u32 = 16;
const ROBOT_WARM_UP: u64 = 100;
/// No adapter holds more in one environment, and building a scene far larger could exhaust the host's memory first.
const MOST_BODIES: usize = 4_000_000;

#[derive(clap::Args)]
pub struct Arguments {
    /// stacks, topple, control, pile, churn, ant, joint_grid, or a scene file
    scene: String,
    /// Environments; for pile and joint_grid their side, and for churn its bodies
    #[arg(long, value_name = "N")]
    size: NonZeroUsize,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    /// Also time each pass, over some further steps
    #[arg(long)]
    profile: bool,
    #[command(flatten)]
    solver: SolverOptions,
}

/// What must hold at the end for a time to count.
enum Expectation {
    Nothing,
    Top { height: f32, within: f32 },
    InsideDrum { half_width: f32 },
}

struct Benchmark {
    scene: Scene,
    envs: NonZeroUsize,
    kicked: bool,
    warm_up: u64,
    /// The best of this many runs of that many steps counts.
    runs: (u32, u64),
    expectation: Expectation,
}

impl Benchmark {
    fn named(name: &str, size: NonZeroUsize) -> anyhow::Result<Self> {
        let usual =
            |scene, envs, expectation| Self { scene, envs, kicked: false, warm_up: 60, runs: (3, 20), expectation };
        let (one, n) = (NonZeroUsize::MIN, size.get());
        Ok(match name {
            "stacks" => usual(catalogue::pyramid(5), size, Expectation::Top { height: 4.5, within: 0.02 }),
            "control" => Self { warm_up: 1, runs: (0, 0), ..Self::named("stacks", size)? },
            "topple" => Self {
                kicked: true,
                warm_up: 1,
                runs: (1, 60),
                ..usual(catalogue::pyramid(5), size, Expectation::Nothing)
            },
            "pile" if n.saturating_pow(2) <= MOST_BODIES / 10 => {
                usual(catalogue::pile(n), one, Expectation::Top { height: n.min(10) as f32 - 0.5, within: 0.05 })
            }
            "churn" if n <= MOST_BODIES => {
                let inside = Expectation::InsideDrum { half_width: catalogue::churn_half_width(n) };
                Self { warm_up: 180, ..usual(catalogue::churn(n), one, inside) }
            }
            "ant" => usual(catalogue::ant_on_ground(), size, Expectation::Nothing),
            "joint_grid" if n.saturating_pow(2) <= MOST_BODIES / 2 => {
                usual(catalogue::joint_grid(n), one, Expectation::Nothing)
            }
            "pile" | "churn" | "joint_grid" => {
                bail!("{name}: --size is {n}; an environment holds at most {MOST_BODIES} bodies")
            }
            path if Path::new(path).exists() => usual(Scene::load(path)?, size, Expectation::Nothing),
            other => {
                bail!("{other} is neither a file nor one of stacks, topple, control, pile, churn, ant and joint_grid")
            }
        })
    }
}

fn top(state: &State, env: usize) -> anyhow::Result<f32> {
    Ok(state.bodies(env)?.iter().map(|body| body.position.y).reduce(f32::max).unwrap_or(0.0))
}

impl Expectation {
    fn objection(&self, state: &State) -> anyhow::Result<Option<String>> {
        for &env in state.envs() {
            match *self {
                Self::Top { height, within } if (top(state, env)? - height).abs() > within => {
                    return Ok(Some(format!(
                        "environment {env}: top is {}, not {height} +- {within}",
                        top(state, env)?
                    )));
                }
                Self::InsideDrum { half_width } => {
                    let bodies = state.bodies(env)?;
                    let to_drum = bodies[0].rotation.inverse();
                    let out =
                        bodies.iter().filter(|body| (to_drum * body.position).abs().max_element() > half_width).count();
                    return Ok((out > 0).then(|| format!("{out} bodies have left the box")));
                }
                _ => {}
            }
        }
        Ok(None)
    }
}

pub fn run(arguments: Arguments, process_start: Instant, out: &mut impl Write) -> anyhow::Result<ExitCode> {
    let Benchmark { mut scene, envs, kicked, warm_up, runs: (runs, steps), expectation } =
        Benchmark::named(&arguments.scene, arguments.size)?;
    let gpu = Gpu::new()?;
    let mut builder = arguments.solver.builder(&mut scene, envs);
    if kicked {
        builder = builder.starting_state(|env, body, state| {
            (state.linear_velocity, state.angular_velocity) = catalogue::topple_kick(env, body.index());
        });
    }
    let mut sim = builder.build(&gpu)?;
    let mut controls = Controls::of(sim.groups()[0].scene());
    let warm_up = if controls.is_some() { ROBOT_WARM_UP } else { warm_up };
    let mut run_and_read = |sim: &mut Simulation, steps| {
        match &mut controls {
            Some(controls) => controls.run(sim, steps)?,
            None => sim.step(steps)?,
        }
        sim.read()
    };
    run_and_read(&mut sim, 1)?;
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
    let passes = if arguments.profile { sim.profile(PROFILED_STEPS)? } else { Vec::new() };
    let (bytes, dispatches, gape) = (sim.gpu_bytes(), sim.dispatches_per_step(), robots::gape(&scene, &state)?);
    let mut objection = expectation.objection(&state)?;
    if let Some(controls) = &mut controls {
        objection = controls.objection(&mut sim)?;
        state = sim.read()?;
    }
    let pass_time = |pass: &PassTime| pass.time.as_secs_f64() * 1e3;

    let (name, size, top) = (&arguments.scene, arguments.size, top(&state, 0)?);
    let group = &sim.groups()[0];
    let (adapter, friction) = (adapters::describe(gpu.adapter_info()), group.friction_model().name());
    let [schedule, plan] =
        [format!("{:?}", group.schedule()), format!("{:?}", group.plan())].map(|word| word.to_lowercase());
    if arguments.json {
        let rounded = |value: f64| (value * 1e3).round() / 1e3;
        let mut report = json!({
            "engine": "tumble", "scene": name, "size": size, "ms_per_step": rounded(milliseconds),
            "first_step_s": rounded(first_step), "top": inspect::number(top), "substeps": scene.settings.substeps,
            "gpu_bytes": bytes, "dispatches": dispatches, "adapter": adapter, "friction": friction,
            "schedule": schedule, "plan": plan, "bodies": scene.bodies().count(),
            "correct": objection.is_none() && state.faults().next().is_none(),
        });
        if let Some(control) = &control {
            report["bare_ms_per_step"] = rounded(control.bare).into();
            report["times_bare"] = rounded(control.controlled / control.bare).into();
            report["resources_created"] = control.created.into();
        }
        if name == "joint_grid" {
            report["gape"] = inspect::number(gape);
        }
        if arguments.profile {
            report["passes"] =
                passes.iter().map(|pass| json!({"pass": pass.label, "ms": rounded(pass_time(pass))})).collect();
        }
        writeln!(out, "{report}")?;
    } else {
        writeln!(out, "{name} {size}: {milliseconds:.3} ms a step, first step after {first_step:.2} s, top {top:.4}")?;
        if let Some(control_loop::Times { controlled, bare, created }) = control {
            let ratio = controlled / bare;
            writeln!(out, "{ratio:.3} times the bare step of {bare:.3} ms; {created} buffers and bind groups made")?;
        }
        if name == "joint_grid" {
            writeln!(out, "joints gape by at most {gape:.4} m")?;
        }
        writeln!(out, "{adapter}")?;
        let mebibytes = bytes as f64 / f64::from(1 << 20);
        writeln!(
            out,
            "{schedule} schedule, {plan} plan, {friction} friction, {dispatches} dispatches, {mebibytes:.1} MiB"
        )?;
        for pass in &passes {
            writeln!(out, "  {:14}{:9.3} ms", pass.label, pass_time(pass))?;
        }
    }
    match objection {
        Some(objection) if state.faults().next().is_none() => {
            bail!("the scene went wrong, so the time does not count: {objection}")
        }
        _ => Ok(report_faults(&state)),
    }
}
