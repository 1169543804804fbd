//! The environments made from one scene, and how steps and tasks reach them.

use crate::device::download::Wait;
use crate::device::gpu::IN_BROWSER;
use crate::pack::slot_map::SlotMap;
use crate::pack::topology::SlottedScene;
use crate::runtime::buffers::{Buffers, DirtyBvhs, Steps};
use crate::runtime::data::DeviceData;
use crate::runtime::growth::{Journal, Request};
use crate::runtime::job::{Input, Task};
use crate::runtime::lent;
use crate::runtime::mirror::Mirror;
use crate::runtime::selection::Selection;
use crate::{ColliderHandle, Error, FrictionModel, Plan, Scene, Schedule};
use std::ops::Range;
use std::sync::Arc;
use tumble_scene::internal::Survey;

/// The steps in one submit while every environment is dormant.
const MOST_DORMANT_STEPS: u64 = 256;

/// The environments of a simulation that were made from one scene.
///
/// ```no_run
/// use tumble::{Gpu, Simulation, catalogue};
///
/// let (small, large) = (catalogue::pyramid(2), catalogue::pyramid(4));
/// let sim = Simulation::builder(&small, 10).scene(&large, 5).build(&Gpu::new()?)?;
/// assert_eq!(sim.groups()[1].envs(), 10..15);
/// # Ok::<(), tumble::Error>(())
/// ```
pub struct Group {
    pub(crate) first_env: usize,
    pub(crate) scene: Arc<Scene>,
    pub(crate) slot_map: Arc<SlotMap>,
    pub(crate) buffers: Buffers,
    pub(crate) journal: Journal,
    pub(crate) run_state: RunState,
    pub(crate) mirror: Mirror,
    /// From the first edit on, unless the number of substeps is not for the rules to choose.
    pub(crate) survey: Option<Survey>,
}

/// What a group keeps when its buffers are rebuilt.
#[derive(Clone, Copy)]
pub struct RunState {
    pub friction: FrictionModel,
    /// Whether the user chose the schedule, so that it must not change as the scene grows.
    pub schedule_is_given: bool,
    pub steps: u64,
    pub dirty: DirtyBvhs,
}

impl RunState {
    pub fn new(friction: FrictionModel, schedule_is_given: bool, steps: u64) -> Self {
        Self { friction, schedule_is_given, steps, dirty: DirtyBvhs::default() }
    }
}

impl Group {
    /// The indices of the group's environments in the simulation.
    pub fn envs(&self) -> Range<usize> {
        self.first_env..self.first_env + self.buffers.shared.env_count
    }

    /// The scene, with what has been added and removed since. Values set for chosen environments are not in it.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// How the group's steps are cut into dispatches: fused or wide.
    pub fn schedule(&self) -> Schedule {
        if self.buffers.config.is_fused() { Schedule::Fused } else { Schedule::Wide }
    }

    /// The kind of processor that the group's work is arranged for: a CPU or a GPU.
    pub fn plan(&self) -> Plan {
        crate::layout::plan::of(self.buffers.config.mapping)
    }

    /// The friction model of the next step.
    pub fn friction_model(&self) -> FrictionModel {
        self.run_state.friction
    }

    /// Whether the group's steps record an observation.
    pub fn observes(&self, observation: crate::Observation) -> bool {
        self.buffers.config.observed.has(observation)
    }

    /// The body slots that each environment has at present, with the spare ones.
    pub fn body_slots(&self) -> usize {
        self.buffers.config.body_slots as usize
    }

    /// The contact slots that each environment has at present.
    pub fn contact_capacity(&self) -> usize {
        self.buffers.layout.room.contacts as usize
    }

    /// The number of substeps that the group's bodies take in each step. It starts as [`Scene::substeps`]. Unless the
    /// scene gave it, it rises when bodies or joints that need more are added to all the group's environments.
    pub fn substeps(&self) -> u32 {
        self.buffers.config.substeps
    }

    /// The number of substeps that the group's particles take in each step.
    pub fn particle_substeps(&self) -> u32 {
        self.substeps() * self.buffers.config.particles.rounds * self.buffers.config.particles.round_substeps
    }

    /// A [`crate::BodyState`] for each body slot, environment after environment, to be read but not written. It has the
    /// usages `STORAGE`, `VERTEX` and `COPY_SRC`, and is replaced only when the body slots grow.
    pub fn state_buffer(&self) -> &wgpu::Buffer {
        &self.buffers.shared.states
    }

    /// Eight `u32` for each environment, of which the first four are its steps, its fault bits, the contact slots that
    /// it needs, and whether it is stalled. In all else it is like [`Group::state_buffer`].
    pub fn status_buffer(&self) -> &wgpu::Buffer {
        &self.buffers.shared.statuses
    }

    /// The number by which contacts and events in a GPU buffer name a collider.
    pub fn collider_id(&self, collider: ColliderHandle) -> Result<u32, Error> {
        Ok(self.slot_map.collider_slot(collider)?)
    }

    /// The names of the shaders' features that the next step has.
    #[doc(hidden)]
    pub fn features(&self) -> impl Iterator<Item = &'static str> + use<> {
        let named = self.buffers.config.features_of_step(self.run_state.friction).named();
        named.into_iter().filter_map(|(name, is_on)| is_on.then_some(name))
    }

    pub(crate) fn slotted(&self) -> SlottedScene<'_> {
        self.buffers.slotted(&self.scene, &self.slot_map)
    }

    pub(crate) fn everyone(&self) -> Selection {
        Selection::run(0..self.buffers.shared.env_count)
    }

    /// The steps of the next submit: from the present count up to `end`, or as many as one submit takes.
    pub(crate) fn next_steps(&mut self, end: u64) -> Result<Steps, Error> {
        let RunState { friction, steps, dirty, .. } = self.run_state;
        let program = self.buffers.program(friction)?;
        let are_dormant = self.journal.are_dormant && !dirty.refit && !dirty.resort;
        let most = if are_dormant { MOST_DORMANT_STEPS } else { self.buffers.steps_per_submit(friction) };
        Ok(Steps { range: steps..end.min(steps.saturating_add(most)), program, dirty, are_dormant })
    }

    pub(crate) fn step_until(&mut self, end: u64) -> Result<(), Error> {
        self.recover()?;
        while self.run_state.steps < end {
            self.journal.reserve(&mut self.buffers)?;
            let steps = self.next_steps(end)?;
            let reached = steps.range.end;
            self.journal.submit(&mut self.buffers, Request::Steps(steps), false)?;
            (self.run_state.steps, self.run_state.dirty) = (reached, DirtyBvhs::default());
        }
        Ok(())
    }

    /// Waits until nothing is left that might have to be replayed.
    pub(crate) fn settle(&mut self) -> Result<(), Error> {
        self.recover()?;
        if IN_BROWSER && !self.journal.may_replay() {
            return self.journal.check_not_recording(lent::ADVICE);
        }
        pollster::block_on(self.catch_up(Wait::Blocking)).map(drop)
    }

    /// Waits for all that has been queued, and returns whether anything had to be replayed.
    pub(crate) async fn catch_up(&mut self, wait: Wait) -> Result<bool, Error> {
        self.recover()?;
        self.journal.settle(&mut self.buffers, wait).await
    }

    /// Makes sure that commands which are submitted now overtake none of the application's.
    pub(crate) async fn follow_recordings(&mut self, wait: Wait) -> Result<(), Error> {
        self.journal.check_not_recording(lent::ADVICE)?;
        self.recover()?;
        if self.journal.may_be_unsubmitted(&self.buffers) { self.catch_up(wait).await.map(drop) } else { Ok(()) }
    }

    /// Goes back to the last step that was submitted, if the application has dropped an encoder.
    pub(crate) fn recover(&mut self) -> Result<(), Error> {
        if let Some(checkpoint) = self.journal.recover(&mut self.buffers)? {
            (self.run_state.steps, self.mirror) = (checkpoint.steps, checkpoint.mirror.clone());
            self.run_state.dirty = DirtyBvhs { refit: true, resort: true };
        }
        Ok(())
    }

    /// The steps that have been queued and not dropped.
    pub(crate) fn steps(&self) -> u64 {
        self.journal.dropped().map_or(self.run_state.steps, |(_, checkpoint)| checkpoint.steps)
    }

    /// Surveys the scene, unless that has been done. It takes time in proportion to the scene.
    pub(crate) fn begin_survey(&mut self) {
        if self.survey.is_none() {
            self.survey = Survey::of(&self.scene).map(|(survey, _)| survey);
        }
    }

    /// Readies the group for a change of its scene. Where environments share their parameters, a replay could not
    /// have the old ones back, so this then waits.
    pub(crate) fn begin_edit(&mut self) -> Result<(), Error> {
        self.begin_survey();
        if self.buffers.config.varied { self.recover() } else { self.settle() }
    }

    /// Queues the changes that have been made to the topology. A job follows every such change.
    fn queue_patches(&mut self) -> Result<(), Error> {
        let Some(patching) = self.buffers.take_patching() else { return Ok(()) };
        self.journal.submit(&mut self.buffers, Request::Patching(Box::new(patching)), false)
    }

    /// Queues a task that changes environments.
    pub(crate) fn run(&mut self, task: &Task, envs: &Selection, input: Input) -> Result<(), Error> {
        self.recover()?;
        self.queue_patches()?;
        self.run_state.dirty.refit |= task.moves_boxes;
        for piece in envs.pieces(task.rows_per_job(&self.buffers, input)) {
            self.journal.reserve(&mut self.buffers)?;
            let job = task.job(&self.buffers, &piece, input, self.run_state.steps)?;
            self.journal.submit(&mut self.buffers, Request::Job(Box::new(job)), false)?;
        }
        Ok(())
    }

    /// Records a task that is never replayed, for as many rows as one job takes. Returns where its results will be.
    pub(crate) fn record(
        &mut self,
        task: &Task,
        piece: &Selection,
        input: Input,
    ) -> Result<(wgpu::CommandEncoder, DeviceData), Error> {
        let time = self.run_state.steps;
        self.buffers.resume(|buffers, encoder| buffers.record_task(encoder, task, piece, input, time))
    }

    /// Has commands recorded into the application's encoder, if it has lent one, and otherwise submits them.
    pub(crate) fn queue<T>(
        &mut self,
        record: impl FnOnce(&mut Self, &mut wgpu::CommandEncoder) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.recover()?;
        if let Some((lent, _)) = self.journal.lent.clone() {
            return record(self, &mut lent.encoder());
        }
        let mut encoder = self.buffers.encoder();
        let outcome = record(self, &mut encoder)?;
        self.buffers.submit(encoder).map(|()| outcome)
    }

    /// Queues a task that is never replayed, and copies each environment's results to its row of a buffer.
    pub(crate) fn deliver(&mut self, task: &Task, envs: &Selection, target: Option<&DeviceData>) -> Result<(), Error> {
        let bytes = |rows: usize| 4 * (rows * task.result_words) as u64;
        for piece in envs.pieces(task.rows_per_job(&self.buffers, task.input())) {
            self.queue(|group, encoder| {
                let results = group.buffers.record_task(encoder, task, &piece, task.input(), group.run_state.steps)?;
                for (target, (_, row, count)) in target.into_iter().cycle().zip(piece.runs()) {
                    let (from, to) = (results.offset + bytes(row - piece.rows.start), target.offset + bytes(row));
                    encoder.copy_buffer_to_buffer(&results.buffer, from, &target.buffer, to, bytes(count));
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Runs a task that is never replayed, and returns the results of each chosen environment in turn. They are
    /// stale if the group then has anything to replay.
    pub(crate) async fn fetch(&mut self, task: &Task, envs: &Selection, wait: Wait) -> Result<Vec<u32>, Error> {
        let (mut words, gpu) = (Vec::new(), self.buffers.gpu.clone());
        words.try_reserve_exact(envs.len() * task.result_words).map_err(Error::device)?;
        for piece in envs.pieces(task.rows_per_job(&self.buffers, task.input())).filter(|_| task.result_words > 0) {
            let staging =
                self.buffers.staging.take_download(&gpu, 4 * (piece.rows.len() * task.result_words) as u64)?;
            let (mut encoder, results) = self.record(task, &piece, task.input())?;
            encoder.copy_buffer_to_buffer(&results.buffer, results.offset, &staging, 0, results.size);
            let mapping = self.buffers.download(encoder, staging)?;
            mapping.wait(&gpu, wait).await?;
            gpu.count_readback(results.size);
            mapping.read(|bytes| {
                let rows: &[u32] = bytemuck::cast_slice(&bytes[..results.size as usize]);
                for (_, row, count) in piece.runs() {
                    let start = (row - piece.rows.start) * task.result_words;
                    words.extend_from_slice(&rows[start..][..count * task.result_words]);
                }
            })?;
            self.buffers.staging.keep_download(mapping.into_buffer());
        }
        Ok(words)
    }
}

impl Buffers {
    fn record_task(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        task: &Task,
        piece: &Selection,
        input: Input,
        time: u64,
    ) -> Result<DeviceData, Error> {
        self.gpu.check()?;
        // Polling frees the upload buffers of earlier jobs.
        self.gpu.device().poll(wgpu::PollType::Poll).map_err(Error::device)?;
        let mut job = task.job(self, piece, input, time)?;
        let buffer = self.record_job(&mut job, encoder)?;
        let results = DeviceData { buffer, offset: job.results.start, size: job.results.end - job.results.start };
        job.retire();
        Ok(results)
    }
}

impl std::fmt::Debug for Group {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Group")
            .field("envs", &self.envs())
            .field("schedule", &self.schedule())
            .field("plan", &self.plan())
            .finish_non_exhaustive()
    }
}
