//! Moves whole environments on the GPU, section by section: into others, and into rebuilt buffers.

use crate::batch::Sizing;
use crate::config::{Config, Room};
use crate::describe::Blueprint;
use crate::group::Group;
use crate::job::{Input, Source, Task};
use crate::mapping::Wait;
use crate::port::Port;
use crate::registry::Section;
use crate::selection::Selection;
use crate::{Envs, Error, Scene, Simulation};
use std::sync::Arc;
use tumble_shaders::{Arena, Module};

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
            let task = Group::transferring(Task::new(&group.batch), section, section, "import_section");
            // Each job overwrites what was exported for it.
            for piece in targets.pieces(task.rows_per_job(&group.batch, Input::NONE)) {
                let (encoder, results) = group.record(&group.exporting(section), &source, Input::NONE)?;
                group.batch.gpu.submit(encoder)?;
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

impl Group {
    /// The sections in which environments can differ.
    fn own_sections(&self) -> Vec<Section> {
        let mut sections = self.batch.layout.sections();
        sections.retain(|section| self.batch.config.varied || section.space != Arena::Tables as u32);
        sections
    }

    fn transferring(mut task: Task, here: Section, there: Section, entry: &'static str) -> Task {
        let header = &mut task.header;
        (header.operation, header.argument, header.flags) = (here.space, here.region, here.rows);
        (header.item_count, header.width, header.item_stride) =
            (here.items.min(there.items), there.rows, 4 * there.rows);
        task.run_over_items(Module::TRANSFER, entry);
        task
    }

    pub(crate) fn exporting(&self, section: Section) -> Task {
        let mut task = Self::transferring(Task::reading(&self.batch), section, section, "export_section");
        task.result_words = section.words();
        task
    }

    /// Waits for the queued steps, and returns one section of some environments.
    pub(crate) fn download_section(&mut self, name: &str, envs: &Selection) -> Result<Vec<u32>, Error> {
        pollster::block_on(self.journal.settle(&mut self.batch, Wait::Blocking))?;
        let section = self.batch.layout.sections().into_iter().find(|section| section.name == name);
        section.map_or(Ok(Vec::new()), |own| pollster::block_on(self.fetch(&self.exporting(own), envs, Wait::Blocking)))
    }

    /// Writes a section that has been exported, perhaps from another layout. [`Group::adopt`] must follow the last.
    pub(crate) fn import(&mut self, source: Section, envs: &Selection, input: Input) -> Result<(), Error> {
        let Some(here) = self.own_sections().into_iter().find(|here| here.name == source.name) else { return Ok(()) };
        self.run(&Self::transferring(Task::new(&self.batch), here, source, "import_section"), envs, input)
    }

    /// Adds the kernel that zeroes every cache. The task must run over all bodies.
    pub(crate) fn add_clearing(&self, task: &mut Task) {
        task.header.flags = task.attach(&self.batch.layout.cleared());
        task.run(Module::TRANSFER, "clear_regions", task.header.body_count);
    }

    pub(crate) fn adopt(&mut self, envs: &Selection, from_other_features: bool) -> Result<(), Error> {
        let mut task = Task::new(&self.batch);
        (task.header.argument, task.moves_boxes) = (from_other_features.into(), true);
        task.run(Module::DERIVE, "adopt_environments", task.header.body_count);
        if from_other_features {
            // The features decide which joints a step measures.
            task.measure_joints();
        }
        self.course.upkeep.resort = true;
        self.run(&task, envs, Input::NONE)
    }

    /// Waits for the queued jobs, and gives up the buffers that a large one-off call has left.
    pub(crate) fn tidy(&mut self) -> Result<(), Error> {
        self.settle()?;
        self.batch.port = Port::default();
        Ok(())
    }

    /// Moves the environments to buffers and pipelines for another configuration, with at least some room. If that
    /// fails, nothing has changed.
    pub(crate) fn reconfigure(&mut self, config: Config, least: Room) -> Result<(), Error> {
        if config == self.batch.config && self.batch.layout.room.holds(least) {
            return Ok(());
        }
        self.rebuild(self.scene.clone(), config, least)
    }

    /// The same whatever the configuration, and with a scene whose joints may differ.
    pub(crate) fn rebuild(&mut self, scene: Arc<Scene>, config: Config, least: Room) -> Result<(), Error> {
        self.settle()?;
        let mut new = self.successor(scene, config, least)?;
        let everyone = self.everyone();
        for section in self.own_sections() {
            let task = self.exporting(section);
            for piece in everyone.pieces(task.rows_per_job(&self.batch, Input::NONE)) {
                let (encoder, results) = self.record(&task, &piece, Input::NONE)?;
                self.batch.gpu.submit(encoder)?;
                let input =
                    Input { source: Source::Device(&results), row_words: section.words(), first_row: piece.rows.start };
                new.import(section, &piece, input)?;
            }
        }
        new.adopt(&everyone, config.features != self.batch.config.features)?;
        new.tidy()?;
        self.give_way_to(new)
    }

    /// A new group with the same slots, and at least as much room. This one must have settled.
    pub(crate) fn successor(&self, scene: Arc<Scene>, config: Config, least: Room) -> Result<Self, Error> {
        let (roster, atlas, course) = (self.roster.clone(), Some(self.batch.atlas.clone()), self.course);
        let sizing = Sizing::Exactly(self.batch.layout.room.max(least));
        Self::new(&self.batch.gpu, Blueprint { envs: self.envs(), scene, roster, config, atlas, sizing, course })
    }

    pub(crate) fn give_way_to(&mut self, mut successor: Self) -> Result<(), Error> {
        successor.batch.take_over(&self.batch.shared)?;
        successor.mirror = std::mem::take(&mut self.mirror);
        *self = successor;
        Ok(())
    }
}
