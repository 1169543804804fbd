//! The order of a step, as lists of passes. Each of the three orders below reads top to bottom in named stages, and the
//! file of its name has the passes of each stage.

mod ccd;
mod characters;
mod fused;
mod joint_space;
mod motors;
mod observe;
mod particles;
pub mod pass;
mod rest;
pub mod scan;
pub mod sort;
mod wide;

pub use wide::{SORT_INTERVAL, setup};

use crate::Gpu;
use crate::layout::config::Config;
use crate::layout::registry::Layout;
use crate::pack::params::Params;
use crate::pack::topology::Topology;
use fused::Fused;
use joint_space::JointSpace;
use pass::Pass;
use tumble_shaders::Mapping;
use wide::{Sweep, Wide};

/// All that a step's passes depend on.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub gpu: &'a Gpu,
    pub config: &'a Config,
    pub topology: &'a Topology,
    pub layout: &'a Layout,
    pub params: &'a Params,
}

/// What a group submits, as passes or as their compiled dispatches.
pub struct Passes<T> {
    /// Before a step, if a fixed collider's box may have changed since the last.
    pub refit: Vec<T>,
    /// Before every [`SORT_INTERVAL`]th step, and after colliders have been added.
    pub resort: Vec<T>,
    pub step: Vec<T>,
    /// If one dispatch can take several steps: those that take 1, 2, 3 and more.
    pub runs: Vec<T>,
    /// After the last of those. If there are none, a last step that is observed is taken by itself.
    pub after_runs: Vec<T>,
    /// In place of all those, for a step in which every environment is known to be dormant.
    pub dormant: Vec<T>,
}

impl<T> Passes<T> {
    pub fn lists(&self) -> [&[T]; 6] {
        [&self.refit, &self.resort, &self.step, &self.runs, &self.after_runs, &self.dormant]
    }
}

/// Whether the host learns when every environment is dormant. A fused step has too few dispatches to gain from that, and a
/// delayed command may wake an environment by itself.
pub fn may_be_dormant(config: &Config) -> bool {
    !config.is_fused()
        && config.features.has_rest()
        && !config.features.has_particles()
        && !config.features.motor_dynamics
}

impl Step<'_> {
    pub fn passes(self) -> Passes<Pass> {
        let Self { config, topology, layout, .. } = self;
        let motion = match config.mapping {
            _ if config.features.mujoco => in_joint_space(JointSpace(self)),
            Mapping::Fused { lanes } => fused(Fused { step: self, lanes }),
            Mapping::Wide { .. } => wide(Wide(self)),
        };
        let runs = JointSpace(self).runs();
        let after_runs = if runs.is_empty() { Vec::new() } else { observe::after_runs(config) };
        let step = if after_runs.is_empty() {
            let commands = [characters::before(config), motors::passes(self)].concat();
            [
                commands,
                ccd::before(self),
                observe::before(self),
                motion,
                characters::after(config),
                observe::after(self),
                ccd::after(self),
            ]
            .concat()
        } else {
            [motion, after_runs.clone()].concat()
        };
        let (refit, resort) = match config.mapping {
            Mapping::Fused { .. } => Default::default(),
            Mapping::Wide { .. } => (wide::refit(config, topology), wide::resort(topology, layout)),
        };
        let dormant = may_be_dormant(config)
            .then(|| [observe::before(self), Wide(self).count_step(), observe::after(self)].concat());
        Passes { refit, resort, step, runs, after_runs, dormant: dormant.unwrap_or_default() }
    }
}

/// The rigid model, with a dispatch for each stage.
fn wide(step: Wide) -> Vec<Pass> {
    let mut stages = vec![step.wake(), step.broadphase(), step.narrowphase(), step.sleep_and_merge(), step.colouring()];
    for substep in 0..step.0.params.substeps {
        stages.extend([
            step.factor_articulations(substep),
            step.warm_start(substep),
            step.resolve_impacts(substep),
            step.integrate_velocities(substep),
            step.solve(Sweep::Biased, substep),
            step.integrate_positions(substep),
            particles::substep(step.0, substep),
            step.solve(Sweep::Relax, substep),
        ]);
    }
    stages.extend([particles::renew_ballast(step.0), step.commit(), particles::commit(step.0), step.finish()]);
    stages.concat()
}

/// The same stages in a few dispatches. `shaders/fused` has their order within each.
fn fused(step: Fused) -> Vec<Pass> {
    [step.wake(), step.collide(), step.sleep_and_merge(), step.solve_and_commit()].concat()
}

/// MuJoCo's contact model, in either schedule.
fn in_joint_space(step: JointSpace) -> Vec<Pass> {
    let mut stages = vec![step.wake(), step.broadphase(), step.reserve_contacts(), step.sleep()];
    if let Some(whole) = step.unrolled() {
        stages.push(whole);
        return stages.concat();
    }
    for substep in 0..step.0.params.substeps {
        for evaluation in step.evaluations(substep) {
            stages.extend([step.collide_and_factor(evaluation), step.solve(), step.integrate(evaluation)]);
        }
        stages.push(particles::substep(step.0, substep));
    }
    stages.extend([particles::renew_ballast(step.0), step.commit(), particles::commit(step.0), step.finish()]);
    stages.concat()
}
