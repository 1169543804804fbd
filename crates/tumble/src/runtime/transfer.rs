//! Moves whole environments on the GPU, section by section: into others, and into rebuilt buffers.

use crate::device::download::Wait;
use crate::layout::config::{Capacity, Config};
use crate::layout::registry::Section;
use crate::pack::atlas::Atlas;
use crate::runtime::describe::Blueprint;
use crate::runtime::group::Group;
use crate::runtime::growth::Sizing;
use crate::runtime::job::{Input, Source, Task};
use crate::runtime::selection::Selection;
use crate::runtime::staging::Staging;
use crate::runtime::{lent, renumbering};
use crate::{Error, Scene};
use std::sync::Arc;
use tumble_shaders::{Arena, Kernel, kernels};

impl Group {
    /// The sections in which environments can differ.
    pub(crate) fn own_sections(&self) -> Vec<Section> {
        let mut sections = self.buffers.layout.sections();
        sections.retain(|section| self.buffers.config.varied || section.space != Arena::Tables as u32);
        sections
    }

    pub(crate) fn transferring(mut task: Task, here: Section, there: Section, kernel: Kernel) -> Task {
        let header = &mut task.header;
        (header.space, header.region, header.item_quads) = (here.space, here.region, here.quads);
        (header.item_count, header.width, header.item_stride) =
            (here.items.min(there.items), there.quads, 4 * there.quads);
        task.run_over_items(kernel);
        task
    }

    pub(crate) fn exporting(&self, section: Section) -> Task {
        let mut task =
            Self::transferring(Task::reading(&self.buffers), section, section, kernels::jobs::transfer::EXPORT_SECTION);
        task.result_words = section.words();
        task
    }

    /// Waits for the queued steps, and returns one section of some environments.
    pub(crate) fn download_section(&mut self, name: &str, envs: &Selection) -> Result<Vec<u32>, Error> {
        pollster::block_on(self.catch_up(Wait::Blocking))?;
        let section = self.buffers.layout.sections().into_iter().find(|section| section.name == name);
        section.map_or(Ok(Vec::new()), |own| pollster::block_on(self.fetch(&self.exporting(own), envs, Wait::Blocking)))
    }

    /// Writes a section that has been exported, perhaps from another layout. [`Group::adopt`] must follow the last.
    pub(crate) fn import(&mut self, source: Section, envs: &Selection, input: Input) -> Result<(), Error> {
        self.import_at(0, source, envs, input)
    }

    fn import_at(&mut self, first_item: u32, source: Section, envs: &Selection, input: Input) -> Result<(), Error> {
        let Some(here) = self.own_sections().into_iter().find(|here| here.name == source.name) else { return Ok(()) };
        let mut task =
            Self::transferring(Task::new(&self.buffers), here, source, kernels::jobs::transfer::IMPORT_SECTION);
        task.header.first_item = first_item;
        self.run(&task, envs, input)
    }

    /// Adds the kernel that zeroes every cache. The task must run over all bodies.
    pub(crate) fn add_clearing(&self, task: &mut Task) {
        task.header.records = task.attach(&self.buffers.layout.cleared());
        task.run(kernels::jobs::transfer::CLEAR_REGIONS, task.header.body_count);
    }

    pub(crate) fn adopt(&mut self, envs: &Selection, from_other_features: bool) -> Result<(), Error> {
        let mut task = Task::new(&self.buffers);
        (task.header.from_other_features, task.moves_boxes) = (from_other_features.into(), true);
        task.run(kernels::jobs::derive::ADOPT_ENVIRONMENTS, task.header.body_count);
        if from_other_features {
            // The features decide which joints a step measures.
            task.measure_joints();
        }
        self.run_state.dirty.resort = true;
        self.run(&task, envs, Input::NONE)
    }

    /// Waits for the queued jobs, and gives up the buffers that a large one-off call has left.
    pub(crate) fn tidy(&mut self) -> Result<(), Error> {
        self.settle()?;
        self.buffers.staging = Staging::default();
        Ok(())
    }

    /// Moves the environments to buffers and pipelines for another configuration, with at least some room. If that
    /// fails, nothing has changed.
    pub(crate) fn reconfigure(&mut self, config: Config, least: Capacity) -> Result<(), Error> {
        let (old, has_room) = (self.buffers.config, self.buffers.layout.room.holds(least));
        if config == old && has_room {
            return Ok(());
        }
        if config == (Config { kinds: config.kinds, ..old }) && config.kinds > old.kinds && old.varied && has_room {
            self.begin_edit()?;
            if self.buffers.vary_kinds(config.kinds, &self.scene, &self.slot_map)? {
                return self.adopt(&self.everyone(), false);
            }
        }
        self.rebuild(self.scene.clone(), config, least)
    }

    /// Moves the environments to new buffers and pipelines, even if the configuration is the same. The scene's joints
    /// and particles may differ from the group's.
    pub(crate) fn rebuild(&mut self, scene: Arc<Scene>, config: Config, least: Capacity) -> Result<(), Error> {
        self.journal.check_not_recording(lent::advice(&self.buffers.config, &config))?;
        self.settle()?;
        let mut new = self.successor(scene, config, least)?;
        let everyone = self.everyone();
        let of_section = |whole| {
            let stretches = renumbering::stretches(whole, [&self.scene, &new.scene]).into_iter();
            stretches.map(move |stretch| (Section { items: stretch.count, ..whole }, stretch))
        };
        for (section, stretch) in Vec::from_iter(self.own_sections().into_iter().flat_map(of_section)) {
            let mut task = self.exporting(section);
            task.header.first_item = stretch.from;
            for piece in everyone.pieces(task.rows_per_job(&self.buffers, Input::NONE)) {
                let (encoder, results) = self.record(&task, &piece, Input::NONE)?;
                self.buffers.submit(encoder)?;
                let input =
                    Input { source: Source::Device(&results), row_words: section.words(), first_row: piece.rows.start };
                new.import_at(stretch.to, section, &piece, input)?;
            }
        }
        new.adopt(&everyone, config.features != self.buffers.config.features)?;
        new.tidy()?;
        self.give_way_to(new)
    }

    /// The same with another atlas, which must hold the scene's shapes.
    pub(crate) fn rebuild_with(&mut self, atlas: Atlas, config: Config, least: Capacity) -> Result<(), Error> {
        let old = std::mem::replace(&mut self.buffers.atlas, atlas);
        self.rebuild(self.scene.clone(), config, least).inspect_err(|_| self.buffers.atlas = old)
    }

    /// A new group with the same slots, and at least as much room. This one must have settled.
    pub(crate) fn successor(&self, scene: Arc<Scene>, config: Config, least: Capacity) -> Result<Self, Error> {
        let (slot_map, atlas, run_state) = (self.slot_map.clone(), Some(self.buffers.atlas.clone()), self.run_state);
        let sizing = Sizing::Exactly(self.buffers.layout.room.max(least));
        let (envs, stamps) = (self.envs(), self.buffers.stamps.clone());
        Self::new(&self.buffers.gpu, Blueprint { envs, scene, slot_map, config, atlas, sizing, run_state, stamps })
    }

    pub(crate) fn give_way_to(&mut self, mut successor: Self) -> Result<(), Error> {
        successor.buffers.take_over(&self.buffers.shared)?;
        successor.journal.holds = self.journal.holds;
        (successor.mirror, successor.survey) = (std::mem::take(&mut self.mirror), self.survey.take());
        *self = successor;
        Ok(())
    }
}
