//! The few facts about a group's environments that the host keeps track of, so that a call can use them without
//! waiting for the GPU.

use crate::layout::observed::Observed;
use crate::runtime::group::Group;
use crate::runtime::selection::Selection;
use crate::{AxisHandle, JointAxis, JointHandle, Observation};
use std::collections::BTreeSet;

/// A gain without which a target, a spring's rest position or a no-load speed has no effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gain {
    Stiffness,
    MotorStiffness,
    MotorDamping,
    /// A finite stall effort or highest effort.
    Strength,
}

impl Gain {
    pub const ALL: [Self; 4] = [Self::Stiffness, Self::MotorStiffness, Self::MotorDamping, Self::Strength];

    /// The name of its field in a write, and in a snapshot file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Stiffness => "stiffness",
            Self::MotorStiffness => "motor_stiffness",
            Self::MotorDamping => "motor_damping",
            Self::Strength => "max_effort",
        }
    }

    /// Its value where an axis has none.
    pub fn unset(self) -> f32 {
        if self == Self::Strength { f32::INFINITY } else { 0.0 }
    }

    pub fn of(self, axis: &JointAxis) -> f32 {
        match self {
            Self::Stiffness => axis.stiffness,
            Self::MotorStiffness => axis.motor.stiffness,
            // An integration follows a target velocity too.
            Self::MotorDamping => axis.motor.damping + axis.motor.dynamics.integration,
            Self::Strength => axis.motor.max_effort.min(axis.motor.dynamics.stall_effort),
        }
    }
}

/// The host's copy of a few facts that live on the GPU. It outlasts a rebuild of the group. A scene that no call has
/// changed leaves it empty.
#[derive(Clone, Default)]
pub struct Mirror {
    /// The gains that a call has set, in any environment.
    pub gains: BTreeSet<(AxisHandle, Gain)>,
    /// Each environment's time step, once any has its own. It is NaN where a GPU buffer has decided it.
    time_steps: Vec<f32>,
    /// For each environment, what is observed now but was not in its last step. It holds until the next step.
    unrecorded: Vec<Observed>,
    /// The group's step count for which `unrecorded` holds.
    unrecorded_at: u64,
}

impl Mirror {
    pub fn forget_gains(&mut self, joint: JointHandle) {
        self.gains.retain(|(axis, _)| axis.joint != joint);
    }
}

/// Environments count from the group's first.
impl Group {
    /// An environment's time step, unless only the GPU knows it.
    pub(crate) fn known_time_step(&self, env: usize) -> Option<f32> {
        let known = self.mirror.time_steps.get(env).copied().unwrap_or(self.scene.settings.time_step);
        (!known.is_nan()).then_some(known)
    }

    /// `of_row` gives the time step that each row has been given.
    pub(crate) fn note_time_steps(&mut self, envs: &Selection, of_row: impl Fn(usize) -> Option<f32>) {
        for (env, row) in envs.pairs() {
            let (old, new) = (self.known_time_step(env), of_row(row));
            if old != new {
                self.mirror.time_steps.resize(self.envs().len(), self.scene.settings.time_step);
                self.mirror.time_steps[env] = new.filter(|_| envs.mask.is_none()).unwrap_or(f32::NAN);
            }
        }
    }

    /// The observations of which an environment's last step has left no readings.
    pub(crate) fn unrecorded(&self, env: usize) -> Observed {
        let is_current = self.mirror.unrecorded_at == self.run_state.steps;
        self.mirror.unrecorded.get(env).copied().filter(|_| is_current).unwrap_or_default()
    }

    pub(crate) fn has_unrecorded(&self) -> bool {
        self.mirror.unrecorded_at == self.run_state.steps && !self.mirror.unrecorded.is_empty()
    }

    /// The first of some environments whose last step did not record something that is observed now.
    pub(crate) fn first_unrecorded(&self, envs: &Selection, observation: Observation) -> Option<usize> {
        let mut envs = self.has_unrecorded().then(|| envs.pairs())?;
        envs.find(|&(env, _)| self.unrecorded(env).has(observation)).map(|(env, _)| env)
    }

    /// `of_row` gives what each row lacks now. Where a mask on the GPU decides, the old gaps may remain as well.
    pub(crate) fn note_unrecorded(&mut self, envs: &Selection, of_row: impl Fn(usize) -> Observed) {
        for (env, row) in envs.pairs() {
            let old = self.unrecorded(env);
            let new = if envs.mask.is_some() { of_row(row).union(old) } else { of_row(row) };
            if old != new {
                if !self.has_unrecorded() {
                    self.mirror.unrecorded = vec![Observed::default(); self.envs().len()];
                    self.mirror.unrecorded_at = self.run_state.steps;
                }
                self.mirror.unrecorded[env] = new;
            }
        }
    }
}
