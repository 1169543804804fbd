//! Short benchmarks, each at a size that fills the adapter.

use crate::bench_scenes::{Benchmark, Expectation};
use crate::options::PlanOption;
use crate::robots::Controls;
use anyhow::{Result, bail};
use std::num::NonZeroUsize;
use std::time::Instant;
use tumble::{ContactModel, Error, Gpu};

/// A size grows while a step takes less than this many milliseconds, and so would be mostly overhead on a GPU.
const FILLING_STEP: f64 = 12.0;
const ROBOT_STEPS: u64 = 100;

pub struct Subject {
    pub name: &'static str,
    /// What its speed counts.
    pub unit: &'static str,
    /// As `tumble bench` takes them. Each has about four times the work of the last.
    sizes: &'static [usize],
}

const BATCHES: &[usize] = &[64, 256, 1024, 4096, 16_384, 65_536, 262_144];

pub const SUBJECTS: [Subject; 5] = [
    Subject { name: "stacks", unit: "environment", sizes: BATCHES },
    Subject { name: "pile", unit: "body", sizes: &[20, 36, 68, 132, 260] },
    Subject { name: "ant", unit: "environment", sizes: BATCHES },
    Subject { name: "humanoid", unit: "environment", sizes: BATCHES },
    Subject { name: "dam", unit: "particle", sizes: &[1728, 8000, 32_768, 125_000, 512_000] },
];

pub struct Speed {
    pub size: usize,
    pub milliseconds: f64,
    /// Steps of its unit in a second.
    pub rate: f64,
    /// From the start of the first build to the end of its first step.
    pub compile_seconds: f64,
}

impl Subject {
    pub fn measure(&self, gpu: &Gpu, plan: PlanOption) -> Result<Speed> {
        let mut speed = self.at_size(self.sizes[0], gpu, plan)?;
        for &size in &self.sizes[1..] {
            if speed.milliseconds >= FILLING_STEP {
                break;
            }
            speed = match self.at_size(size, gpu, plan) {
                Err(error) if is_too_large(&error) && gpu.check().is_ok() => break,
                larger => Speed { compile_seconds: speed.compile_seconds, ..larger? },
            };
        }
        Ok(speed)
    }

    fn at_size(&self, size: usize, gpu: &Gpu, plan: PlanOption) -> Result<Speed> {
        let Benchmark { mut scene, envs, warm_up, runs: (runs, steps), expectation, .. } =
            Benchmark::named(self.name, NonZeroUsize::try_from(size)?)?;
        let mut controls = Controls::of(&scene);
        if controls.is_some() {
            // It is what a robot from an MJCF file gets.
            scene.settings.contact_model = ContactModel::Mujoco;
        }
        let started = Instant::now();
        let mut sim = plan.apply(tumble::Simulation::builder(&scene, envs.get())).build(gpu)?;
        Controls::advance(&mut controls, &mut sim, 1).and_then(|()| sim.wait())?;
        let compile_seconds = started.elapsed().as_secs_f64();
        let (milliseconds, objection) = if let Expectation::InTank(tank) = expectation {
            crate::dam::run(&mut sim, tank).map(|flood| (flood.milliseconds, flood.objection))?
        } else {
            let warm_up = if controls.is_some() { ROBOT_STEPS } else { warm_up };
            Controls::advance(&mut controls, &mut sim, warm_up - 1).and_then(|()| sim.wait())?;
            let (started, steps) = (Instant::now(), u64::from(runs) * steps);
            Controls::advance(&mut controls, &mut sim, steps).and_then(|()| sim.wait())?;
            (started.elapsed().as_secs_f64() * 1e3 / steps as f64, expectation.objection(&sim.read()?)?)
        };
        if let Some(cause) = sim.read()?.faults().next().map(|(_, fault)| fault.to_string()).or(objection) {
            bail!("at size {size} the scene went wrong: {cause}");
        }
        let items = match self.unit {
            "body" => scene.bodies().count(),
            "particle" => scene.particle_sets().map(|(_, set)| set.count()).sum(),
            _ => envs.get(),
        };
        Ok(Speed { size, milliseconds, rate: items as f64 * 1e3 / milliseconds, compile_seconds })
    }
}

fn is_too_large(error: &anyhow::Error) -> bool {
    match error.downcast_ref() {
        Some(Error::Limit { .. }) => true,
        Some(Error::Device(cause)) => cause.contains("Out of Memory"),
        _ => false,
    }
}
