//! A group's buffers and its compiled step.

use crate::device::pipelines::Wanted;
use crate::layout::config::Config;
use crate::layout::registry::Layout;
use crate::pack::atlas::Atlas;
use crate::pack::features;
use crate::pack::params::Params;
use crate::pack::slot_map::SlotMap;
use crate::pack::topology::{SlottedScene, Topology};
use crate::runtime::chunk::{self, Chunk, SharedBuffers};
use crate::runtime::growth::Sizing;
use crate::runtime::patches::Patches;
use crate::runtime::program::{self, Compiler, Dispatch, Program, Recipe};
use crate::runtime::staging::Staging;
use crate::runtime::submits::Stamps;
use crate::step;
use crate::step::pass::{Pass, VISITS_A_SUBMIT};
use crate::{BodyState, Error, Gpu};
use std::ops::Range;
use std::sync::{Arc, Mutex};
use tumble_scene::{FrictionModel, Scene};
use tumble_shaders::contract::Status as RawStatus;
use tumble_shaders::{Arena, FUSED_TILE, Variant};
use wgpu::BufferUsages;

/// Bodies and constraints times substeps in one entry of the journal: tens of milliseconds on a small GPU.
const WORK_PER_SUBMIT: u64 = 1 << 24;
const DISPATCHES_PER_SUBMIT: usize = 4096;
/// The largest device of a kind runs about this many times the invocations of the least. Chunks are kept large enough to
/// fill it.
const SPREAD_OF_WIDTHS: u64 = 32;

pub struct Buffers {
    pub gpu: Gpu,
    pub config: Config,
    pub topology: Topology,
    pub atlas: Atlas,
    pub shared: SharedBuffers,
    pub chunks: Vec<Chunk>,
    pub layout: Layout,
    pub staging: Staging,
    /// Where a watchdog may kill a submit. A group that replaces another shares them.
    pub stamps: Option<Arc<Stamps>>,
    /// Commands that wait to share a later submit.
    pub(super) held: Mutex<Option<wgpu::CommandEncoder>>,
    pub(super) params: Params,
    /// Whether the contact slots have stopped growing ahead of need, since the device allows no more.
    pub(super) at_device_limit: bool,
    /// One for each friction model that has been used with this layout.
    pub(super) programs: Vec<Arc<Program>>,
    pub(super) patches: Patches,
}

/// What the wide schedule's BVHs need before the next step.
#[derive(Clone, Copy, Default)]
pub struct DirtyBvhs {
    pub refit: bool,
    pub resort: bool,
}

/// Some steps, with every input that they depend on.
#[derive(Clone)]
pub struct Steps {
    pub range: Range<u64>,
    pub program: Arc<Program>,
    pub dirty: DirtyBvhs,
    /// Whether every environment is known to be dormant.
    pub are_dormant: bool,
}

impl Steps {
    /// The dispatches for one chunk.
    pub fn dispatches(&self) -> impl Iterator<Item = &Dispatch> + Clone {
        // Dispatches of several steps, if there are any, take every step but a last one that needs other passes.
        let (Range { start, end }, program) = (self.range.clone(), &self.program.dispatches);
        let last_is_apart = self.program.recipe.config.observed.needs_passes() && program.after_runs.is_empty();
        let singles = if program.runs.is_empty() { start } else { end - u64::from(last_is_apart) };
        let longest = program.runs.len().max(1);
        let run = move |first: u64| &program.runs[longest.min((singles - first) as usize) - 1];
        (start..singles).step_by(longest).map(run).chain(&program.after_runs).chain((singles..end).flat_map(
            move |step| {
                if self.are_dormant {
                    return [].iter().chain(&[]).chain(&program.dormant);
                }
                let dirty = if step == start { self.dirty } else { DirtyBvhs::default() };
                let refit = if dirty.refit { program.refit.as_slice() } else { &[] };
                let resort =
                    if dirty.resort || step % step::SORT_INTERVAL == 0 { program.resort.as_slice() } else { &[] };
                refit.iter().chain(resort).chain(&program.step)
            },
        ))
    }
}

impl Buffers {
    /// Allocates the buffers and uploads the topology. Jobs fill in the rest.
    pub fn new(
        gpu: &Gpu,
        slotted: SlottedScene,
        env_count: usize,
        sizing: Sizing,
        stamps: Option<Arc<Stamps>>,
    ) -> Result<Self, Error> {
        let config = *slotted.config;
        features::mujoco::check(slotted.scene, config.features)?;
        let (topology, words) = slotted.pack(gpu);
        let layout = sizing.layout(gpu, &config, &topology)?;
        let body_slots = u64::from(config.body_slots);
        let public = |what: &str, bytes_each: u64| {
            let (label, bytes) =
                (format!("the {what} of {env_count} environments"), bytes_each.saturating_mul(env_count as u64));
            gpu.buffer(&label, bytes, BufferUsages::STORAGE | BufferUsages::VERTEX | BufferUsages::COPY_SRC)
        };
        let shared = SharedBuffers {
            states: public("state", body_slots * size_of::<BodyState>() as u64)?,
            statuses: public("status", size_of::<RawStatus>() as u64)?,
            atlas: slotted.atlas.store.clone(),
            env_count,
            body_slots,
        };
        let params = crate::pack::params::of_scene(&slotted.scene.settings, &config, &topology);
        let new_stamps = |_| stamps.map_or_else(|| Stamps::new(gpu).map(Arc::new), Ok);
        let stamps = gpu.watched_width(config.mapping).filter(|_| !gpu.trusts_submits()).map(new_stamps).transpose()?;
        let (gpu, staging, programs) = (gpu.clone(), Staging::default(), Vec::new());
        let mut buffers = Self {
            gpu,
            config,
            topology,
            atlas: slotted.atlas.clone(),
            shared,
            chunks: Vec::new(),
            layout,
            staging,
            stamps,
            held: Mutex::default(),
            params,
            at_device_limit: false,
            programs,
            patches: Patches::default(),
        };
        buffers.chunks = buffers.allocate(&buffers.layout, 0)?;
        for tables in buffers.chunks.iter().map(|chunk| chunk.arena(Arena::Tables)) {
            buffers.gpu.catching(|| buffers.gpu.queue().write_buffer(tables, 0, bytemuck::cast_slice(&words)))?;
        }
        buffers.patches = Patches::of(words, params);
        Ok(buffers)
    }

    pub fn watched_width(&self) -> Option<u64> {
        self.gpu.watched_width(self.config.mapping)
    }

    /// New chunks, beside `held` bytes of older ones. Under a watchdog, they are short enough for each dispatch to fit a
    /// submit.
    pub(super) fn allocate(&self, layout: &Layout, held: u64) -> Result<Vec<Chunk>, Error> {
        let length = self.watched_width().and_then(|width| {
            let (variant, passes) = self.recipe(&self.topology, FrictionModel::Coulomb).passes(&self.gpu, layout);
            let tiles = |pass: &Pass| {
                let invocations = width * (VISITS_A_SUBMIT / pass.visits).max(SPREAD_OF_WIDTHS);
                (invocations / pass.invocations(variant, FUSED_TILE)).max(1)
            };
            passes
                .step
                .iter()
                .filter(|pass| !pass.is_empty())
                .map(tiles)
                .min()
                .map(|tiles| tiles * u64::from(FUSED_TILE))
        });
        chunk::allocate(&self.gpu, &self.shared, layout, self.params, length.unwrap_or(u64::MAX), held)
    }

    pub fn slotted<'a>(&'a self, scene: &'a Scene, slot_map: &'a SlotMap) -> SlottedScene<'a> {
        SlottedScene { scene, slot_map, config: &self.config, atlas: &self.atlas }
    }

    /// Takes over the public buffers of the group that this one replaces, if they are of the same size.
    pub fn take_over(&mut self, shared: &SharedBuffers) -> Result<(), Error> {
        if shared.body_slots != self.shared.body_slots {
            return Ok(());
        }
        let shared = &SharedBuffers { atlas: self.shared.atlas.clone(), ..shared.clone() };
        self.chunks.iter_mut().try_for_each(|chunk| chunk.rebind(&self.gpu, shared))?;
        let (own, mut encoder) = (std::mem::replace(&mut self.shared, shared.clone()), self.encoder());
        encoder.copy_buffer_to_buffer(&own.states, 0, &shared.states, 0, None);
        encoder.copy_buffer_to_buffer(&own.statuses, 0, &shared.statuses, 0, None);
        self.submit(encoder)
    }

    pub fn variant(&self) -> Variant {
        program::variant(&self.gpu, &self.config, self.shared.atlas.is_texture())
    }

    /// Sorts the wide schedule's BVHs. It runs once, when a new group's boxes have been derived.
    pub fn sort_bvhs(&self) -> Result<(), Error> {
        if self.config.is_fused() {
            return Ok(());
        }
        let passes = step::setup(&self.config, &self.topology, &self.layout);
        let mut encoder = self.encoder();
        let dispatches = Compiler::new(&self.gpu, self.variant(), Default::default()).compile(&passes)?;
        self.record_in_submits(&mut encoder, &self.parts(dispatches.iter()))?;
        self.submit(encoder)
    }

    fn recipe(&self, topology: &Topology, friction: FrictionModel) -> Recipe {
        let (config, params, atlas_texture) = (self.config, self.params, self.shared.atlas.is_texture());
        Recipe { config, topology: topology.clone(), params, atlas_texture, friction }
    }

    pub(super) fn recompile(&self, topology: &Topology, layout: &Layout) -> Result<Vec<Arc<Program>>, Error> {
        self.programs
            .iter()
            .map(|old| self.recipe(topology, old.recipe.friction).compile(&self.gpu, layout, Some(old)))
            .collect()
    }

    pub fn kernels(&self, friction: FrictionModel) -> Vec<Wanted> {
        self.recipe(&self.topology, friction).kernels(&self.gpu, &self.layout)
    }

    fn compiled(&self, friction: FrictionModel) -> Option<&Arc<Program>> {
        self.programs.iter().find(|program| program.recipe.friction == friction)
    }

    /// The step for a friction model, which is compiled at its first use.
    pub fn program(&mut self, friction: FrictionModel) -> Result<Arc<Program>, Error> {
        if let Some(program) = self.compiled(friction) {
            return Ok(program.clone());
        }
        let program = self.recipe(&self.topology, friction).compile(&self.gpu, &self.layout, None)?;
        self.programs.push(program.clone());
        Ok(program)
    }

    pub fn dispatches_per_step(&self, friction: FrictionModel) -> usize {
        self.compiled(friction).map_or(0, |program| program.dispatches.step.len() * self.chunks.len())
    }

    pub fn steps_per_submit(&self, friction: FrictionModel) -> u64 {
        let constraints =
            self.layout.room.contacts + self.config.joint_slots + 4 * self.topology.joint_graph.segment_count;
        let sizes = self.config.particles;
        let particles = u64::from(sizes.count) * u64::from(sizes.rounds * sizes.round_substeps);
        let items = self.shared.body_slots + u64::from(constraints) + particles + 1;
        let work = items * self.shared.env_count as u64 * u64::from(self.params.substeps);
        (WORK_PER_SUBMIT / work)
            .min((DISPATCHES_PER_SUBMIT / self.dispatches_per_step(friction).max(1)) as u64)
            .clamp(1, 256)
    }

    pub fn bytes(&self) -> u64 {
        let shared =
            [self.shared.states.size(), self.shared.statuses.size(), self.atlas.store.bytes(), self.staging.bytes()];
        shared.into_iter().chain(self.chunks.iter().map(Chunk::bytes)).sum()
    }
}
