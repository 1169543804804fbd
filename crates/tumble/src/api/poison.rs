//! Lets a test show that a step reads no scratch memory that it has not written. wgpu zeroes new buffers, which would
//! hide that.

use crate::runtime::job::{Input, Task};
use crate::{Error, Simulation};
use tumble_shaders::kernels;

impl Simulation {
    /// Fills every region that does not outlast a step with garbage.
    #[doc(hidden)]
    pub fn poison_scratch(&mut self) -> Result<(), Error> {
        self.wait()?;
        for (index, envs) in self.parts(&self.select(..)?) {
            let group = &mut self.groups[index];
            let mut task = Task::new(&group.buffers);
            task.header.records = task.attach(&group.buffers.layout.poisoned());
            task.run(kernels::jobs::transfer::CLEAR_REGIONS, task.header.body_count);
            group.run(&task, &envs, Input::NONE)?;
        }
        Ok(())
    }
}
