//! The passes of the fused schedule.

use crate::pipelines::Kernel;
use crate::program::{Extent, Pass};
use tumble_shaders::{COLOURS, Module};

/// Mesa 22 allows an invocation 65,535 loop iterations.
const LOOP_BUDGET: u32 = 60_000;
/// The warm start, the bounce with its inner loop and the commit, counted in sweeps.
const SWEEPS_OUTSIDE_SUBSTEPS: u32 = 10;

/// All state passes through memory between substeps anyway, so how they are shared out does not affect the result.
pub fn step(lanes: u32, body_slots: u32, contact_capacity: u32, substeps: u32) -> Vec<Pass> {
    let lists = if lanes == 1 { 1 } else { COLOURS + 1 };
    let sweep_iterations = (body_slots + contact_capacity).div_ceil(lanes) + 3 * lists + 4;
    let together = ((LOOP_BUDGET / sweep_iterations).saturating_sub(SWEEPS_OUTSIDE_SUBSTEPS) / 2).max(1);
    let pass = |module, entry, arguments| Pass {
        label: entry,
        kernel: Kernel(module, entry),
        extent: Extent::Tiles,
        arguments,
    };
    let solve = |first: u32| pass(Module::FUSED_SOLVE, "solve", [first, substeps.min(first + together), 0]);
    let solves = (0..substeps).step_by(together as usize).map(solve);
    [pass(Module::FUSED_COLLIDE, "collide", [0; 3])].into_iter().chain(solves).collect()
}
