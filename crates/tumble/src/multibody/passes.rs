//! The passes of a step in joint space.

use super::model::Model;
use crate::config::{Config, Room};
use crate::params::Params;
use crate::pipelines::Kernel;
use crate::program::{Extent, Pass};
use crate::registry::Layout;
use crate::topology::Topology;
use crate::{Gpu, fused, particles, rest, wide};
use tumble_shaders::{Features, MOST_SWEEPS, Module};

/// The most that one dispatch of an unrolled kernel takes. Each count has a bind group of its own.
const MOST_STEPS_IN_A_RUN: u32 = 16;

fn unrolled(steps: u32, following: u32) -> Pass {
    let kernel = Kernel(Module::MULTIBODY_UNROLLED, "steps");
    Pass { label: "steps", kernel, extent: Extent::Environments, arguments: [steps, following, 0] }
}

/// Passes that take 1, 2, 3 and more steps at once, if only the last step of a submit needs any other pass.
/// `is_observed` tells whether that one does.
pub fn runs(config: &Config, model: &Model, is_observed: bool) -> Vec<Pass> {
    let Features { continuous, water, sleeping, general_joints, .. } = config.features;
    // A free-form hinge counts its turns from one step to the next.
    let needs_each = config.observed.events || continuous || water || sleeping || general_joints;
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

fn looped(entry: &'static str, first: u32, end: u32) -> Pass {
    Pass {
        label: entry,
        kernel: Kernel(Module::MULTIBODY_LOOPED, entry),
        extent: Extent::Teams,
        arguments: [first, end, 0],
    }
}

/// The broadphase, and all that depends only on its pairs.
fn before_forces(config: &Config, topology: &Topology, layout: &Layout, params: &Params) -> Vec<Pass> {
    let features = config.features;
    let rest = |stages: std::ops::Range<u32>| match (features.sleeping, config.is_fused()) {
        (false, _) => Vec::new(),
        (true, true) => vec![fused::rest(stages)],
        (true, false) => Vec::from_iter(stages.map(|stage| wide::rest(config, layout, stage))),
    };
    let mut passes = rest(rest::EARLY_STAGES);
    if config.is_fused() {
        let kernel = Kernel(Module::FUSED_COLLIDE, "list_pairs");
        passes.push(Pass { label: "pairs", kernel, extent: Extent::Tiles, arguments: [0; 3] });
    } else {
        passes.extend(wide::find_pairs(config, topology, layout));
    }
    passes.extend((features.has_particles() || features.sleeping).then(|| looped("reserve", 0, 0)));
    passes.extend(rest(rest::late_stages(features, params)));
    passes
}

pub fn step(gpu: &Gpu, config: &Config, topology: &Topology, layout: &Layout, params: &Params) -> Vec<Pass> {
    let (model, substeps) = (&topology.model, params.substeps);
    // An unrolled step finds its own pairs, but islands need them first.
    let needs_pairs = model.unrolled.is_none() || config.features.sleeping;
    let mut passes = if needs_pairs { before_forces(config, topology, layout, params) } else { Vec::new() };
    if model.unrolled.is_some() {
        passes.push(unrolled(1, 0));
        return passes;
    }
    let together = sweeps_together(gpu, model, layout.room);
    let stages = model.evaluations / substeps;
    for evaluation in 0..model.evaluations {
        passes.push(looped("prepare", evaluation, 0));
        let sweeps = (0..=MOST_SWEEPS).step_by(together as usize);
        passes.extend(sweeps.map(|first| looped("sweep", first, (first + together).min(MOST_SWEEPS + 1))));
        passes.push(looped("advance", evaluation, 0));
        if (evaluation + 1) % stages == 0 {
            passes.extend(particles::passes::substep(config, layout, evaluation / stages, substeps));
        }
    }
    passes.push(looped("commit", 0, 0));
    if config.features.has_particles() {
        passes.extend(particles::passes::commit(config, layout));
        passes.push(looped("finish_step", 0, 0));
    }
    passes
}
