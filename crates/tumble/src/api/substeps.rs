//! Raises a group's default number of substeps when what is added to its scene needs more.

use crate::Error;
use crate::runtime::group::Group;
use crate::runtime::job::{Effect, Input, Task};
use crate::runtime::selection::Selection;
use tumble_shaders::{Operation, kernels};

/// Up to this many bodies and joints, every addition is looked at. A larger scene is looked at whenever it has grown by
/// about a sixteenth, so that the cost of an addition does not grow with the scene.
const ALWAYS_REVIEWED: usize = 128;

impl Group {
    /// Raises the substeps if they are too few, after a body or a joint has been added to all the environments. `slot`
    /// is the new item's index.
    pub(super) fn review_substeps(&mut self, slot: usize) -> Result<(), Error> {
        let size = self.slot_map.body_count.max(slot + 1);
        let is_due = size <= ALWAYS_REVIEWED || (slot + 1).is_multiple_of(size.next_power_of_two() / 16);
        // Particles' substeps are fitted to those of the bodies when their memory is laid out.
        if !is_due || self.buffers.config.features.has_particles() {
            return Ok(());
        }
        let needed = self.scene.substeps().count;
        if needed <= self.substeps() {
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
