//! Raises a group's default number of substeps when what is added to its scene needs more.

use crate::runtime::group::Group;
use crate::runtime::job::{Effect, Input, Task};
use crate::runtime::selection::Selection;
use crate::{BodyHandle, Error};
use tumble_shaders::{Operation, kernels};

impl Group {
    /// Must follow every change of a body or its colliders in the scene. Returns the substeps that the change needs.
    pub(super) fn survey_body(&mut self, body: Option<BodyHandle>) -> u32 {
        self.survey.as_mut().zip(body).map_or(0, |(survey, body)| survey.follow_body(&self.scene, body).count)
    }

    /// The same for the joints.
    pub(super) fn survey_joints(&mut self) -> u32 {
        self.survey.as_mut().map_or(0, |survey| survey.follow_joints(&self.scene).count)
    }

    /// Raises the substeps if they are too few for what some environments have gained. One environment must not change
    /// another, so those must be all.
    pub(super) fn raise_substeps(&mut self, envs: &Selection, needed: u32) -> Result<(), Error> {
        // Particles' substeps are fitted to those of the bodies when their memory is laid out.
        let is_fixed = self.buffers.config.features.has_particles() || !envs.covers(self.envs().len());
        if is_fixed || needed <= self.substeps() {
            return Ok(());
        }
        self.buffers.set_substeps(needed)?;
        self.derive_substep(&self.everyone())
    }

    /// Derives all that follows from the substep's length, for environments that last stepped with another number of
    /// substeps.
    pub(super) fn derive_substep(&mut self, envs: &Selection) -> Result<(), Error> {
        let mut task = Task::new(&self.buffers);
        task.header.operation = Operation::Setting as u32;
        task.run(kernels::jobs::derive::DERIVE_SETTINGS, 1);
        task.derive(Effect::Motion);
        self.run(&task, envs, Input::NONE)
    }
}
