//! Rebuilds the raw quads of a snapshot's part that has lost its caches, from its named columns.

use super::columns::{ByName, Column, by_name};
use super::fields::{self, DISTURBED, ROUSED};
use super::{Contents, Part, Quads, export};
use crate::device::download::Wait;
use crate::runtime::job::{Effect, Input, Task};
use crate::{Error, Gpu};
use std::borrow::Cow;
use tumble_shaders::{Arena, kernels};

impl Part {
    /// The part's quads, which are derived on the GPU if it has only columns.
    pub(super) fn quads(&self, gpu: &Gpu) -> Result<Cow<'_, Quads>, Error> {
        match &self.contents {
            Contents::Quads(quads) => Ok(Cow::Borrowed(quads)),
            Contents::Columns(columns) => pollster::block_on(self.derive(gpu, columns, Wait::Blocking)).map(Cow::Owned),
        }
    }

    /// Derives the quads in a new group, so that whatever has no column is as the scene describes it.
    pub(super) async fn derive(&self, gpu: &Gpu, columns: &[Column], wait: Wait) -> Result<Quads, Error> {
        let mut columns = by_name(columns);
        let roused = roused_where_disturbed(&columns);
        columns.extend(roused.iter().map(|column| (ROUSED, column)));
        let mut group = self.new_group(gpu, 0..self.env_count, 0)?;
        let everyone = group.everyone();
        let overlaid = |mut quads: Quads, with_parameters: bool| {
            for (section, words) in &mut quads {
                if with_parameters || section.space != Arena::Tables as u32 {
                    fields::array_of(*section, self.config.features).overlay(&columns, self.env_count, words);
                }
            }
            quads
        };
        let quads = overlaid(export(&mut group, &everyone, wait).await?, true);
        self.put(&quads, &mut group, &everyone, &|row| row)?;
        drop(quads);
        let mut task = Task::new(&group.buffers);
        task.run(kernels::jobs::derive::DERIVE_SETTINGS, 1);
        task.derive(Effect::Shape);
        group.run(&task, &everyone, Input::NONE)?;
        // Deriving wakes every body and rounds the states of links and joints, so the saved state goes on top again.
        Ok(overlaid(export(&mut group, &everyone, wait).await?, false))
    }
}

/// A call may have moved what a sleeping body rests on, and only the lost contacts could tell which body that is. So
/// all bodies wake in an environment that a call has changed since its last step.
fn roused_where_disturbed(columns: &ByName) -> Option<Column> {
    let (disturbed, mut roused) = (columns.get(DISTURBED)?, Column::clone(columns.get(ROUSED)?));
    for (marks, _) in roused.words.chunks_mut(roused.items as usize).zip(&disturbed.words).filter(|(_, is)| **is != 0) {
        marks.fill(1);
    }
    Some(roused)
}
