//! The passes of a step in joint space.

use super::model::Model;
use crate::config::{Config, Room};
use crate::pipelines::Kernel;
use crate::program::{Extent, Pass};
use crate::registry::Layout;
use crate::topology::Topology;
use crate::{Gpu, particles, wide};
use tumble_shaders::{MOST_SWEEPS, Module};

/// The most that one dispatch of an unrolled kernel takes. Each count has a bind group of its own.
const MOST_STEPS_IN_A_RUN: u32 = 16;

fn unrolled(steps: u32, following: u32) -> Pass {
    let kernel = Kernel(Module::MULTIBODY_UNROLLED, "steps");
    Pass { label: "steps", kernel, extent: Extent::Residents, arguments: [steps, following, 0] }
}

/// Passes that take 1, 2, 3 and more steps at once, if only the last step of a submit needs any other pass.
/// `is_observed` tells whether that one does.
pub fn runs(config: &Config, model: &Model, is_observed: bool) -> Vec<Pass> {
    let needs_each = config.observed.events || config.features.continuous || config.features.water;
    if model.unrolled.is_none() || needs_each {
        return Vec::new();
    }
    (1..=MOST_STEPS_IN_A_RUN).map(|steps| unrolled(steps, is_observed.into())).collect()
}

/// All state is in memory between sweeps, so how they are shared out does not affect the result.
fn sweeps_together(gpu: &Gpu, model: &Model, room: Room) -> u32 {
    let iterations = u64::from(room.contacts + model.axis_count) * u64::from(4 * model.depth + 8) + 2;
    gpu.loop_budget().map_or(MOST_SWEEPS + 1, |budget| (u64::from(budget) / iterations).max(1) as u32)
}

pub fn step(gpu: &Gpu, config: &Config, topology: &Topology, layout: &Layout, substeps: u32) -> Vec<Pass> {
    let model = &topology.model;
    if model.unrolled.is_some() {
        return vec![unrolled(1, 0)];
    }
    let mut passes = if config.is_fused() {
        let kernel = Kernel(Module::FUSED_COLLIDE, "list_pairs");
        vec![Pass { label: "pairs", kernel, extent: Extent::Tiles, arguments: [0; 3] }]
    } else {
        wide::find_pairs(config, topology, layout)
    };
    let pass = |entry, first, end| Pass {
        label: entry,
        kernel: Kernel(Module::MULTIBODY_LOOPED, entry),
        extent: Extent::Teams,
        arguments: [first, end, 0],
    };
    let together = sweeps_together(gpu, model, layout.room);
    let has_particles = config.features.has_particles();
    passes.extend(has_particles.then(|| pass("reserve", 0, 0)));
    let stages = model.evaluations / substeps;
    for evaluation in 0..model.evaluations {
        passes.push(pass("prepare", evaluation, 0));
        let sweeps = (0..=MOST_SWEEPS).step_by(together as usize);
        passes.extend(sweeps.map(|first| pass("sweep", first, (first + together).min(MOST_SWEEPS + 1))));
        passes.push(pass("advance", evaluation, 0));
        if (evaluation + 1) % stages == 0 {
            passes.extend(particles::passes::substep(config, layout, evaluation / stages, substeps));
        }
    }
    passes.push(pass("commit", 0, 0));
    if has_particles {
        passes.extend(particles::passes::commit(config, layout));
        passes.push(pass("finish_step", 0, 0));
    }
    passes
}
