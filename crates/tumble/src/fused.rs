//! The passes of the fused schedule.

use crate::config::Config;
use crate::params::Params;
use crate::pipelines::Kernel;
use crate::program::{Extent, Pass};
use crate::registry::Layout;
use crate::rest;
use crate::topology::Topology;
use std::ops::Range;
use tumble_shaders::{COLOURS, Module};

/// Mesa 22 allows an invocation 65,535 loop iterations.
const LOOP_BUDGET: u32 = 60_000;
/// The warm start, the bounce with its inner loop and the commit, counted in sweeps.
const SWEEPS_OUTSIDE_SUBSTEPS: u32 = 10;

/// The water and the air may loop over any number of triangles.
fn soaks(config: &Config) -> bool {
    config.features.water || config.features.air
}

/// All state passes through memory between substeps, so how they are shared out does not affect the result.
fn substeps_together(lanes: u32, config: &Config, topology: &Topology, layout: &Layout) -> u32 {
    let linkage = &topology.linkage;
    if linkage.tree_count > 0 || soaks(config) {
        // A tree loops over its depth for each contact.
        return 1;
    }
    let lists = if lanes == 1 { 1 } else { COLOURS + 1 };
    let items = (config.body_slots + 1 + layout.room.contacts).div_ceil(lanes);
    let sweep_iterations = items + linkage.sweep_iterations + 3 * (lists + linkage.rounds.len() as u32) + 4;
    ((LOOP_BUDGET / sweep_iterations).saturating_sub(SWEEPS_OUTSIDE_SUBSTEPS) / 2).max(1)
}

pub fn rest(stages: Range<u32>) -> Pass {
    let kernel = Kernel(Module::FUSED_REST, "rest");
    Pass { label: "rest", kernel, extent: Extent::Tiles, arguments: [stages.start, stages.end, 0] }
}

pub fn step(lanes: u32, config: &Config, topology: &Topology, layout: &Layout, params: &Params) -> Vec<Pass> {
    let substeps = params.substeps;
    let pass =
        |module, entry, extent, arguments| Pass { label: entry, kernel: Kernel(module, entry), extent, arguments };
    let (module, extent, together) = match topology.linkage.unrolled {
        Some(_) => (Module::FUSED_UNROLLED, Extent::Environments, substeps),
        None => (Module::FUSED_SOLVE, Extent::Tiles, substeps_together(lanes, config, topology, layout)),
    };
    let solve = |first: u32| pass(module, "solve", extent, [first, substeps.min(first + together), 0]);
    let solves = (0..substeps).step_by(together as usize).map(solve);
    let collide = |again: bool| pass(Module::FUSED_COLLIDE, "collide", Extent::Tiles, [again.into(), 0, 0]);
    let mut passes = Vec::from_iter(config.features.sleeping.then(|| rest(rest::EARLY_STAGES)));
    passes.push(collide(false));
    if config.features.has_rest() {
        passes.extend([rest(rest::late_stages(config.features, params)), collide(true)]);
    }
    passes.extend(solves);
    passes
}
