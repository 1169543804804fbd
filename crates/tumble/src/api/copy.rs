//! Copies one environment over others, on the GPU.

use crate::runtime::group::Group;
use crate::runtime::job::{Input, Source, Task};
use crate::{Envs, Error, Simulation};
use tumble_shaders::kernels;

impl Simulation {
    /// Makes other environments of the same group exact copies of one: its state, its caches, its parameters and what
    /// it resets to. It waits for the queued steps.
    pub fn copy_env(&mut self, from: usize, to: impl Into<Envs>) -> Result<(), Error> {
        let (index, source) = self.only_group(from.into())?;
        let targets = self.select(to)?;
        let group = &mut self.groups[index];
        if let Some((env, _)) = targets.pairs().find(|(env, _)| !group.envs().contains(env)) {
            let reason = format!("it must be in {:?}, which have the same scene as environment {from}", group.envs());
            return Err(Error::invalid("environment", "the index", env, reason));
        }
        let Some(targets) = targets.within(group.envs()) else { return Ok(()) };
        group.settle()?;
        for section in group.own_sections() {
            let task = Group::transferring(
                Task::new(&group.buffers),
                section,
                section,
                kernels::jobs::transfer::IMPORT_SECTION,
            );
            // The source is exported again for each piece, since the importing job overwrites the exported words.
            for piece in targets.pieces(task.rows_per_job(&group.buffers, Input::NONE)) {
                let (encoder, results) = group.record(&group.exporting(section), &source, Input::NONE)?;
                group.buffers.submit(encoder)?;
                group.run(&task, &piece, Input { source: Source::Device(&results), row_words: 0, first_row: 0 })?;
            }
        }
        let from = from - group.first_env;
        let (time_step, unrecorded) = (group.known_time_step(from), group.unrecorded(from));
        group.note_time_steps(&targets, |_| time_step);
        group.note_unrecorded(&targets, |_| unrecorded);
        group.adopt(&targets, false)
    }
}
