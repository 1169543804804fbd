//! Jobs: what a call between steps does on the GPU, as `shaders/jobs/job.wgsl` reads it.

use crate::Error;
use crate::device::pool::Lease;
use crate::layout::constants::NONE;
use crate::runtime::buffers::Buffers;
use crate::runtime::chain;
use crate::runtime::data::{Data, DeviceData, Form};
use crate::runtime::noise::Keys;
use crate::runtime::selection::{Chosen, Selection};
use std::ops::Range;
use std::sync::Arc;
use tumble_shaders::contract::{JobHeader, emission};
use tumble_shaders::{Features, Kernel, Operation, WORKGROUP, kernels};

/// A call with more data than this becomes several jobs.
const WORDS_PER_JOB: usize = 1 << 22;
const INVOCATIONS_PER_JOB: usize = 1 << 26;

struct Pass {
    kernel: Kernel,
    /// Its invocations in each environment.
    count: u32,
    /// The environments are rounded up to a multiple of this.
    tile: u32,
}

/// The kernels and data of a call, before its environments have been chosen.
pub struct Task {
    pub header: JobHeader,
    /// The lists and records with which the job's buffer `io` starts.
    words: Vec<u32>,
    passes: Vec<Pass>,
    /// The words of results that each row has.
    pub result_words: usize,
    pub workspace_words: usize,
    /// The probes that a query reads, and their words for each row, or 0 if all rows share them.
    pub probes: Option<(Arc<Data>, usize)>,
    /// If it draws random numbers: their keys, and the index of the group's first environment.
    pub keys: Option<(Keys, usize)>,
    /// Whether a fixed collider's box may change.
    pub moves_boxes: bool,
    /// Whether it is a write or a reset, which is lost if the application drops its encoder. Any other job is part of an edit
    /// that the host's scene has taken up.
    pub is_write: bool,
    /// The joint slots, if the group has free-form joints, whose readings follow their bodies.
    measured_joints: u32,
    /// The segments and axes of the step in joint space.
    weighed: [u32; 2],
    has_starting_sleepers: bool,
}

/// The values that a task reads.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub source: Source<'a>,
    /// The words of each row, or 0 if every environment gets the same values.
    pub row_words: usize,
    /// The row that the source starts with.
    pub first_row: usize,
}

#[derive(Clone, Copy)]
pub enum Source<'a> {
    Host(&'a [u32]),
    Device(&'a DeviceData),
}

impl Data {
    pub fn source(&self) -> Source<'_> {
        match self {
            Self::Host(words) | Self::Noisy(words, _) => Source::Host(words),
            Self::Device(data) => Source::Device(data),
        }
    }
}

impl<'a> Input<'a> {
    pub const NONE: Self = Self::shared(&[]);

    pub const fn shared(words: &'a [u32]) -> Self {
        Self { source: Source::Host(words), row_words: 0, first_row: 0 }
    }
}

/// A task for some environments, with all that it takes to run it again.
pub struct Job {
    pub header: JobHeader,
    /// The words to upload. `io` holds these, then what comes from the GPU, then the results, and then the workspace.
    pub words: Vec<u32>,
    /// The user's buffers, whose contents are copied to `held` when the job is first recorded.
    pub captures: Vec<DeviceData>,
    pub held: Option<Lease>,
    /// Where the results lie in `io`, in bytes.
    pub results: Range<u64>,
    pub end: u64,
    pub is_write: bool,
    /// Pipelines, each with its invocations.
    pub passes: Vec<(wgpu::ComputePipeline, u32)>,
}

impl Job {
    /// Frees the copy of the job's inputs, once the job has been submitted and will not be replayed.
    pub fn retire(self) {
        self.held.into_iter().for_each(Lease::release);
    }
}

impl Task {
    /// A task whose lists start out as every body, collider, joint and tree, and no items.
    pub fn new(buffers: &Buffers) -> Self {
        let (body_count, collider_count) = (buffers.config.body_slots + 1, buffers.config.collider_slots);
        let (joint_count, tree_count) = (buffers.config.joint_slots, buffers.topology.joint_graph.tree_count);
        let header =
            JobHeader { body_count, collider_count, joint_count, tree_count, quaternion: NONE, ..JobHeader::default() };
        let measured_joints = if buffers.config.features.joints { joint_count } else { 0 };
        // Position 0 stands for "absent".
        Self {
            header,
            words: vec![0],
            passes: Vec::new(),
            result_words: 0,
            workspace_words: 0,
            probes: None,
            keys: None,
            moves_boxes: false,
            is_write: false,
            measured_joints,
            has_starting_sleepers: buffers.config.features.starts_asleep,
            weighed: [buffers.topology.model.segment_count, buffers.topology.model.axis_count],
        }
    }

    /// A task that changes nothing that a step reads.
    pub fn reading(buffers: &Buffers) -> Self {
        let mut task = Self::new(buffers);
        task.header.reads = 1;
        task
    }

    pub fn input(&self) -> Input<'_> {
        self.probes.as_ref().map_or(Input::NONE, |(data, row_words)| Input {
            source: data.source(),
            row_words: *row_words,
            first_row: 0,
        })
    }

    /// Adds words to the upload, and returns where they are in `io`.
    pub fn attach(&mut self, words: &[u32]) -> u32 {
        self.words.extend_from_slice(words);
        (self.words.len() - words.len()) as u32
    }

    pub fn set_items(&mut self, list: &[u32]) {
        (self.header.item_count, self.header.items) = (list.len() as u32, self.attach(list));
    }

    /// The bodies and colliders that [`Task::derive`] runs over.
    pub fn set_affected(&mut self, bodies: &[u32], colliders: &[u32]) {
        (self.header.body_count, self.header.bodies) = (bodies.len() as u32, self.attach(bodies));
        (self.header.collider_count, self.header.colliders) = (colliders.len() as u32, self.attach(colliders));
    }

    /// Tells the kernels how a value lies in words. Each item has a value of its own.
    pub fn set_form(&mut self, form: Form) {
        let header = &mut self.header;
        (header.width, header.item_stride, header.checked) = (form.width, form.width, form.checked);
        (header.zeros, header.whole, header.quaternion) =
            (form.zeros, form.whole.into(), form.quaternion.unwrap_or(NONE));
    }

    pub fn run(&mut self, kernel: Kernel, count: u32) {
        if count > 0 {
            self.passes.push(Pass { kernel, count, tile: 1 });
        }
    }

    /// Like `run`, for a kernel whose workgroups each take one item in many environments.
    pub fn run_in_teams(&mut self, kernel: Kernel, count: u32) {
        self.passes.extend((count > 0).then_some(Pass { kernel, count, tile: WORKGROUP }));
    }

    /// Has noise added to the values before anything else is done. `spreads` has two words for each word of a row.
    pub fn add_noise(&mut self, spreads: &[u32], keys: (Keys, usize)) {
        (self.header.spreads, self.keys) = (self.attach(spreads), Some(keys));
        let pass = Pass { kernel: kernels::jobs::noise::ADD_NOISE, count: spreads.len() as u32 / 2, tile: 1 };
        self.passes.splice(..0, (pass.count > 0).then_some(pass));
    }

    pub fn run_over_items(&mut self, kernel: Kernel) {
        self.run(kernel, self.header.item_count);
    }

    /// Adds the kernel that writes each item's value to its parameters, from `first_word` on.
    pub fn write_parameters(&mut self, operation: Operation, first_word: u32, features: Features) {
        let Some(table) = operation.table() else { return };
        let (before, axis_quads) = table.axis_quads.unwrap_or_default();
        let header = &mut self.header;
        (header.operation, header.first_word) = (operation as u32, 4 * before + first_word);
        (header.region, header.item_quads, header.axis_quads) =
            (table.region as u32, table.region.quads(features), axis_quads);
        self.run_over_items(kernels::jobs::parameters::WRITE_PARAMETERS);
    }

    /// Adds the kernels that bring the affected bodies and colliders up to date.
    pub fn derive(&mut self, effect: Effect) {
        let JobHeader { body_count, collider_count, .. } = self.header;
        if matches!(effect, Effect::Mass | Effect::Shape) {
            self.run(kernels::jobs::derive::DERIVE_MASSES, body_count);
            self.weigh();
        }
        if effect != Effect::Nothing {
            self.run(kernels::jobs::trees::FOLLOW_JOINTS, self.header.tree_count);
            self.run(kernels::jobs::derive::DERIVE_BODIES, body_count);
            self.measure_joints();
        }
        if effect.moves_boxes() {
            let kernel = if effect == Effect::Pose {
                kernels::jobs::derive::DERIVE_FIXED_BOXES
            } else {
                kernels::jobs::derive::DERIVE_BOXES
            };
            self.run(kernel, collider_count);
            self.moves_boxes = true;
        }
    }

    pub fn put_to_sleep(&mut self) {
        self.run_over_items(kernels::jobs::rest::PUT_TO_SLEEP);
        self.moves_boxes = true;
    }

    /// Puts those of the affected bodies to sleep that start so. It must follow [`Task::derive`].
    pub fn start_asleep(&mut self) {
        self.run(
            kernels::jobs::rest::START_ASLEEP,
            if self.has_starting_sleepers { self.header.body_count } else { 0 },
        );
    }

    /// Adds the kernels that derive the inverse weights of MuJoCo's contact model.
    pub fn weigh(&mut self) {
        let [segments, axes] = self.weighed;
        self.run(kernels::jobs::weights::FACTOR_TREES, segments);
        self.run(kernels::jobs::weights::WEIGH_BODIES, segments);
        self.run(kernels::jobs::weights::WEIGH_AXES, axes);
    }

    pub fn restart_particles(&mut self, ids: Range<u32>) {
        (self.header.first_item, self.header.particle_count) = (ids.start, ids.len() as u32);
        self.run(kernels::jobs::particles::RESTART_PARTICLES, self.header.particle_count);
    }

    /// Adds the kernels that give each item one of these particles that is off.
    pub fn emit_particles(&mut self, ids: Range<u32>) {
        use kernels::jobs::emission::*;
        (self.header.first_item, self.header.particle_count) = (ids.start, ids.len() as u32);
        let blocks = self.header.particle_count.div_ceil(emission::BLOCK);
        self.workspace_words = (blocks + 1 + self.header.item_count) as usize;
        self.run(COUNT_SPARES, blocks);
        self.run(SUM_SPARES, self.header.item_count.min(1));
        [CHOOSE_SPARES, PLACE_SPARES].into_iter().for_each(|kernel| self.run_over_items(kernel));
    }

    pub fn measure_joints(&mut self) {
        self.run(kernels::jobs::joints::MEASURE_JOINTS, self.measured_joints);
    }

    pub fn kernels(&self) -> impl Iterator<Item = Kernel> {
        self.passes.iter().map(|pass| pass.kernel)
    }

    /// The most rows that one job takes.
    pub fn rows_per_job(&self, buffers: &Buffers, input: Input) -> usize {
        let words = WORDS_PER_JOB.min(buffers.gpu.binding_limit() as usize / 8);
        let row_words = 5 + input.row_words + self.result_words + self.workspace_words;
        let invocations = self.passes.iter().map(|pass| pass.count as usize).max().unwrap_or(1);
        (words / row_words).min(INVOCATIONS_PER_JOB / invocations).max(1)
    }

    /// Makes the job that runs the task in some environments. `time` is the number of steps queued so far.
    pub fn job(&self, buffers: &Buffers, envs: &Selection, input: Input, time: u64) -> Result<Job, Error> {
        let (rows, first_row) = (envs.rows.len(), envs.rows.start);
        let mut header = JobHeader { env_count: envs.len() as u32, time: time as u32, ..self.header };
        let mut words = self.words.clone();
        match &envs.chosen {
            &Chosen::Run(first) => header.first_env = first as u32,
            Chosen::List(list) => {
                header.env_list = words.len() as u32;
                words.extend(list.iter().flat_map(|&(env, row)| [env as u32, (row - first_row) as u32]));
            }
        }
        if let Some((keys, first_env)) = &self.keys {
            header.keys = words.len() as u32;
            words.extend(keys.words(envs, *first_env));
        }
        (header.values, header.row_stride) = (words.len() as u32, input.row_words as u32);
        let mut captures = Vec::new();
        let wanted =
            (input.row_words > 0).then(|| ((first_row - input.first_row) * input.row_words, rows * input.row_words));
        match (input.source, wanted) {
            (Source::Host(all), None) => words.extend_from_slice(all),
            (Source::Host(all), Some((start, count))) => words.extend_from_slice(&all[start..][..count]),
            (Source::Device(all), None) => captures.push(all.clone()),
            (Source::Device(all), Some((start, count))) => captures.push(all.words(start, count)),
        }
        let mut end = words.len() + captures.first().map_or(0, |values| values.size as usize / 4);
        if let Some(mask) = &envs.mask {
            captures.push(mask.words(first_row, rows));
            (header.mask, end) = (end as u32, end + rows);
        }
        if self.result_words > 0 {
            (header.inputs, header.input_stride) = (header.values, header.row_stride);
            (header.values, header.row_stride) = (end as u32, self.result_words as u32);
        }
        let workspace = end + rows * self.result_words;
        header.workspace = workspace as u32;
        let compile = |&Pass { kernel, count, tile }: &Pass| {
            let pipeline = buffers.gpu.pipelines().get(&buffers.gpu, kernel, buffers.variant())?;
            Ok((pipeline, count * header.env_count.next_multiple_of(tile)))
        };
        header.chained = chain::bits(buffers, self.passes.iter().map(|pass| pass.kernel)).unwrap_or(0);
        let as_one = [Pass { kernel: kernels::jobs::chain::RUN_CHAIN, count: 1, tile: 1 }];
        Ok(Job {
            passes: if header.chained == 0 { &self.passes[..] } else { &as_one }
                .iter()
                .map(compile)
                .collect::<Result<_, Error>>()?,
            header,
            words,
            captures,
            held: None,
            is_write: self.is_write,
            results: 4 * end as u64..4 * workspace as u64,
            end: 4 * (workspace + rows * self.workspace_words) as u64,
        })
    }
}

/// What has to be derived anew after a write.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Nothing,
    /// The bodies' nodes, contacts, links and joints, which every later effect includes.
    Motion,
    Mass,
    /// The boxes of fixed bodies.
    Pose,
    /// All boxes.
    Presence,
    /// Masses and all boxes.
    Shape,
}

impl Effect {
    pub fn moves_boxes(self) -> bool {
        matches!(self, Self::Pose | Self::Presence | Self::Shape)
    }
}
