//! The passes of the fused schedule.

use super::Step;
use crate::layout::config::Config;
use crate::layout::registry::Layout;
use crate::pack::topology::Topology;
use crate::step::pass::{Extent, Pass, VISITS_A_SUBMIT};
use crate::step::rest;
use std::ops::Range;
use tumble_shaders::contract::impacts::ITERATIONS;
use tumble_shaders::{COLOURS, kernels};

/// Mesa 22 allows an invocation 65,535 loop iterations.
const LOOP_BUDGET: u32 = 60_000;
/// The warm start, and the commit with its motion clamping, counted in sweeps.
const SWEEPS_OUTSIDE_SUBSTEPS: u32 = 30;

/// What finding a pair and its contact takes.
const COLLIDE_VISITS: u32 = 16;

/// Whether water or air acts on bodies. Their forces may loop over any number of triangles.
fn has_fluid_forces(config: &Config) -> bool {
    config.features.water || config.features.air
}

/// How many substeps one dispatch can take within Mesa 22's loop budget. All state passes through memory between
/// substeps, so how they are shared out does not affect the result.
fn substeps_together(lanes: u32, config: &Config, topology: &Topology, layout: &Layout) -> u32 {
    let joint_graph = &topology.joint_graph;
    if joint_graph.tree_count > 0 || has_fluid_forces(config) {
        // A tree loops over its depth for each contact.
        return 1;
    }
    let lists = if lanes == 1 { 1 } else { COLOURS + 1 };
    let items = (config.body_slots + 1 + layout.room.contacts).div_ceil(lanes);
    let sweep_iterations = items + joint_graph.sweep_iterations + 3 * (lists + joint_graph.colours.len() as u32) + 4;
    let impacts = if config.features.restitution { ITERATIONS } else { 0 };
    (LOOP_BUDGET.saturating_sub(SWEEPS_OUTSIDE_SUBSTEPS * sweep_iterations) / (2 * sweep_iterations + impacts)).max(1)
}

pub fn rest(stages: Range<u32>) -> Pass {
    let kernel = kernels::fused::rest::REST;
    Pass::over("rest", kernel, Extent::Tiles, [stages.start, stages.end, 0])
}

fn collide(again: bool) -> Pass {
    let kernel = kernels::fused::collide::COLLIDE;
    Pass::over("collide", kernel, Extent::Tiles, [again.into(), 0, 0])
}

#[derive(Clone, Copy)]
pub struct Fused<'a> {
    pub step: Step<'a>,
    pub lanes: u32,
}

impl Fused<'_> {
    pub fn wake(self) -> Vec<Pass> {
        Vec::from_iter(self.step.config.features.sleeping.then(|| rest(rest::EARLY_STAGES)))
    }

    /// The broadphase, the narrowphase and the colouring.
    pub fn collide(self) -> Vec<Pass> {
        vec![collide(false).taking(COLLIDE_VISITS * self.step.layout.room.contacts.div_ceil(self.lanes))]
    }

    /// The stages of sleeping and merging. They end by colliding again, which renews the contacts of what has woken,
    /// merged or parted.
    pub fn sleep_and_merge(self) -> Vec<Pass> {
        let features = self.step.config.features;
        if features.has_rest() {
            vec![rest(rest::late_stages(features, self.step.params)), collide(true)]
        } else {
            Vec::new()
        }
    }

    /// Each dispatch takes a range of the substeps, and the last one also commits.
    pub fn solve_and_commit(self) -> Vec<Pass> {
        let (Step { config, topology, layout, .. }, substeps) = (self.step, self.step.params.substeps);
        let (kernel, extent, together) = match topology.joint_graph.unrolled {
            Some(_) => (kernels::fused::unrolled::SOLVE, Extent::Environments, substeps),
            None => {
                (kernels::fused::solve::SOLVE, Extent::Tiles, substeps_together(self.lanes, config, topology, layout))
            }
        };
        // Under a watchdog, a dispatch leaves time in its submit for many workgroups in turn.
        let items = (config.body_slots + layout.room.contacts + config.joint_slots).div_ceil(self.lanes);
        let visits = 2 * u64::from(items + COLOURS + 8 * topology.joint_graph.segment_count);
        let watched =
            self.step.gpu.watched_width(config.mapping).map(|_| (VISITS_A_SUBMIT / 16 / visits).max(1) as u32);
        let together = together.min(watched.unwrap_or(substeps));
        let solve = |first: u32| {
            let end = substeps.min(first + together);
            Pass::over("solve", kernel, extent, [first, end, 0]).taking(visits * u64::from(end - first))
        };
        (0..substeps).step_by(together as usize).map(solve).collect()
    }
}
