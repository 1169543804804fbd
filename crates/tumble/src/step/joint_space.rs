//! The passes of a step in joint space.

use super::pass::{Extent, Pass, VISITS_A_SUBMIT};
use super::wide::Wide;
use super::{Step, fused, observe, rest};
use std::ops::Range;
use tumble_shaders::{Features, Kernel, MOST_SWEEPS, SWEEPS_FOR_FEW, kernels};

/// The most steps that one dispatch of an unrolled kernel takes. Each count has a bind group of its own.
const MOST_STEPS_IN_A_RUN: u32 = 16;

/// A pass that takes several whole steps. `following` is 1 if the step that is observed comes next.
fn unrolled(steps: u32, following: u32) -> Pass {
    let kernel = kernels::multibody::unrolled::STEPS;
    Pass::over("steps", kernel, Extent::Turns, [steps, following, 0])
}

fn looped(kernel: Kernel, first: u32, end: u32) -> Pass {
    Pass::over(kernel.entry, kernel, Extent::Teams, [first, end, 0])
}

#[derive(Clone, Copy)]
pub struct JointSpace<'a>(pub Step<'a>);

impl JointSpace<'_> {
    fn is_unrolled(self) -> bool {
        self.0.topology.model.unrolled.is_some()
    }

    /// An unrolled step finds its own pairs, but islands need them first.
    fn needs_pairs(self) -> bool {
        !self.is_unrolled() || self.0.config.features.sleeping
    }

    fn rest(self, stages: Range<u32>) -> Vec<Pass> {
        match (self.0.config.features.sleeping, self.0.config.is_fused()) {
            (false, _) => Vec::new(),
            (true, true) => vec![fused::rest(stages)],
            (true, false) => stages.map(|stage| Wide(self.0).rest(stage)).collect(),
        }
    }

    pub fn wake(self) -> Vec<Pass> {
        self.rest(rest::EARLY_STAGES)
    }

    pub fn broadphase(self) -> Vec<Pass> {
        let kernel = kernels::fused::collide::LIST_PAIRS;
        match (self.needs_pairs(), self.0.config.is_fused()) {
            (false, _) => Vec::new(),
            (true, true) => vec![Pass::over("pairs", kernel, Extent::Tiles, [0; 3])],
            (true, false) => Wide(self.0).broadphase(),
        }
    }

    /// A step with particles or sleep cannot be taken again, so it asks first for the most room that its pairs could
    /// need.
    pub fn reserve_contacts(self) -> Vec<Pass> {
        let features = self.0.config.features;
        let is_needed = self.needs_pairs() && (features.has_particles() || features.sleeping);
        Vec::from_iter(is_needed.then(|| looped(kernels::multibody::looped::RESERVE, 0, 0)))
    }

    pub fn sleep(self) -> Vec<Pass> {
        self.rest(rest::late_stages(self.0.config.features, self.0.params))
    }

    /// All the remaining stages as one dispatch, if the step is written out for its scene.
    pub fn unrolled(self) -> Option<Vec<Pass>> {
        self.is_unrolled().then(|| vec![unrolled(1, 0)])
    }

    /// A substep finds the forces once, or four times with Runge-Kutta.
    pub fn evaluations(self, substep: u32) -> Range<u32> {
        let each = self.0.topology.model.evaluations / self.0.params.substeps;
        each * substep..each * (substep + 1)
    }

    pub fn collide_and_factor(self, evaluation: u32) -> Vec<Pass> {
        vec![
            looped(kernels::multibody::looped::PREPARE, evaluation, 0)
                .taking(2 * self.0.layout.room.contacts + self.0.topology.model.segment_count),
        ]
    }

    /// The projected Gauss-Seidel sweeps. All state is in memory between sweeps, so how dispatches share them out does
    /// not affect the result.
    pub fn solve(self) -> Vec<Pass> {
        let model = &self.0.topology.model;
        let iterations = u64::from(self.0.layout.room.contacts + model.axis_count) * u64::from(4 * model.depth + 8) + 2;
        let end = 1 + self.0.layout.room.contacts.clamp(SWEEPS_FOR_FEW, MOST_SWEEPS);
        let together = self.0.gpu.loop_budget().map_or(end, |budget| (u64::from(budget) / iterations).max(1) as u32);
        // Few of the blocks that have room exist, and the lanes share the freedoms of each.
        let visits = u64::from(self.0.layout.room.contacts + model.axis_count).div_ceil(4).max(1);
        let watched =
            self.0.gpu.watched_width(self.0.config.mapping).map(|_| (VISITS_A_SUBMIT / 4 / visits).max(1) as u32);
        let together = together.min(watched.unwrap_or(end));
        (0..end)
            .step_by(together as usize)
            .map(|first| {
                looped(kernels::multibody::looped::SWEEP, first, (first + together).min(end))
                    .taking(visits * u64::from(together.min(end - first)))
            })
            .collect()
    }

    pub fn integrate(self, evaluation: u32) -> Vec<Pass> {
        vec![looped(kernels::multibody::looped::ADVANCE, evaluation, 0)]
    }

    pub fn commit(self) -> Vec<Pass> {
        vec![looped(kernels::multibody::looped::COMMIT, 0, 0)]
    }

    /// Without particles, the commit has finished the step.
    pub fn finish(self) -> Vec<Pass> {
        Vec::from_iter(
            self.0.config.features.has_particles().then(|| looped(kernels::multibody::looped::FINISH_STEP, 0, 0)),
        )
    }

    /// Passes that take 1, 2, 3 and more steps at once, if only the last step of a submit needs any other pass.
    pub fn runs(self) -> Vec<Pass> {
        let config = self.0.config;
        let Features { continuous, water, sleeping, general_joints, motor_dynamics, .. } = config.features;
        // A free-form hinge counts its turns from one step to the next.
        let is_followed = config.observed.events || config.tracks.count > 0;
        let needs_each = is_followed || continuous || water || sleeping || general_joints || motor_dynamics;
        if !self.is_unrolled() || needs_each {
            return Vec::new();
        }
        let last_is_apart = config.observed.needs_passes() && !observe::follows_runs(config);
        (1..=MOST_STEPS_IN_A_RUN).map(|steps| unrolled(steps, last_is_apart.into())).collect()
    }
}
