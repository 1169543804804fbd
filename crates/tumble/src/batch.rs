//! A group's buffers and its compiled step.

use crate::atlas::Atlas;
use crate::chunk::{self, Chunk, MAX_WORKGROUPS, SharedBuffers};
use crate::config::{Config, Room};
use crate::joints::linkage::Linkage;
use crate::multibody::{self, model::Model};
use crate::params::Params;
use crate::port::Port;
use crate::program::{self, Dispatch, Pass};
use crate::registry::Layout;
use crate::roster::Roster;
use crate::state::RawStatus;
use crate::topology::{Patch, Seated, Topology};
use crate::{BodyState, Error, Gpu, fused, observe, scenery, wide};
use std::ops::Range;
use tumble_scene::{FrictionModel, Scene};
use tumble_shaders::{Arena, Features, Mapping, Variant, WORKGROUP};
use wgpu::BufferUsages;

/// Contact slots at the start. A brick-laid pile needs 3.6 a body.
const SLOTS_PER_MOVING_COLLIDER: u64 = 4;
/// Unread events that each environment has room for at the start.
const FIRST_EVENT_ROOM: u32 = 128;
/// The most items of one environment that a dispatch can cover.
pub const MAX_ITEMS: u64 = MAX_WORKGROUPS * WORKGROUP as u64;
/// Bodies and constraints times substeps in one submit: tens of milliseconds on a small GPU, far from any watchdog.
const WORK_PER_SUBMIT: u64 = 1 << 24;
const DISPATCHES_PER_SUBMIT: usize = 4096;

pub struct Batch {
    pub gpu: Gpu,
    pub config: Config,
    pub topology: Topology,
    pub atlas: Atlas,
    pub shared: SharedBuffers,
    pub chunks: Vec<Chunk>,
    pub layout: Layout,
    pub port: Port,
    params: Params,
    at_device_limit: bool,
    /// One for each friction model that has been used with this layout.
    programs: Vec<Program>,
}

struct Program {
    friction: FrictionModel,
    refit: Vec<Dispatch>,
    resort: Vec<Dispatch>,
    step: Vec<Dispatch>,
    /// Each takes one more step than the last, if one dispatch can take several.
    runs: Vec<Dispatch>,
}

/// What the wide schedule's trees need before the next step.
#[derive(Clone, Copy, Default)]
pub struct Upkeep {
    pub refit: bool,
    pub resort: bool,
}

/// Some steps, with every input that they depend on.
#[derive(Clone)]
pub struct Steps {
    pub range: Range<u64>,
    pub friction: FrictionModel,
    pub upkeep: Upkeep,
}

/// The layout with this much room, if it fits the device.
fn fitting_layout(gpu: &Gpu, config: &Config, topology: &Topology, room: Room) -> Result<Layout, Error> {
    let mut what = format!("an environment of {} bodies and {} contacts", config.body_slots, room.contacts);
    if config.particles.count > 0 {
        what += &format!(", with {} particles", config.particles.count);
    }
    if config.observed.events {
        what += &format!(", with {} events that have not been read,", room.events);
    }
    let workgroups = room.contacts.max(config.body_slots + 1).max(config.collider_slots + 1).div_ceil(WORKGROUP);
    Error::check_limit(&what, workgroups.into(), "max_compute_workgroups_per_dimension", MAX_WORKGROUPS)?;
    let layout = Layout::new(config, topology, room);
    let demands = chunk::binding_demands(&layout, config.body_slots.into());
    let bytes = demands.map(|(tile_bytes, overhead)| tile_bytes + overhead).fold(0, u64::max);
    Error::check_limit(&what, bytes, "max_storage_buffer_binding_size", gpu.binding_limit())?;
    Ok(layout)
}

/// Room for `wanted` contacts, or as near as fits, but no less than `needed`.
fn roomy_layout(gpu: &Gpu, config: &Config, topology: &Topology, needed: Room, wanted: u64) -> Result<Layout, Error> {
    let mut room =
        needed.max(Room { contacts: wanted.min(topology.most_contacts(config)).min(MAX_ITEMS) as u32, events: 0 });
    loop {
        match fitting_layout(gpu, config, topology, room) {
            Err(_) if room != needed => room.contacts = needed.contacts + (room.contacts - needed.contacts) / 2,
            outcome => return outcome,
        }
    }
}

fn with_headroom(needed: u32) -> u64 {
    u64::from(needed) * 3 / 2 + 8
}

/// How much room a new batch gets.
#[derive(Clone, Copy)]
pub enum Sizing {
    ByScene,
    /// This many contact slots, or as many as the scene could use.
    UpTo(usize),
    Exactly(Room),
}

impl Batch {
    /// Allocates the buffers and uploads the topology. Jobs fill in the rest.
    pub fn new(gpu: &Gpu, seated: Seated, env_count: usize, sizing: Sizing) -> Result<Self, Error> {
        let config = *seated.config;
        multibody::features::check(seated.scene, config.features)?;
        let (topology, words) = seated.pack(gpu);
        let least = Room { contacts: 0, events: if config.observed.events { FIRST_EVENT_ROOM } else { 0 } };
        let layout = match sizing {
            Sizing::ByScene => {
                let each = SLOTS_PER_MOVING_COLLIDER * if config.features.has_parts() { 2 } else { 1 };
                let wanted =
                    each * u64::from(topology.colliding_movers) + 2 * u64::from(topology.model.attachment_count);
                roomy_layout(gpu, &config, &topology, least, wanted)?
            }
            Sizing::UpTo(contacts) => {
                let contacts = topology.most_contacts(&config).min(contacts as u64).min(u32::MAX.into()) as u32;
                fitting_layout(gpu, &config, &topology, Room { contacts, ..least })?
            }
            Sizing::Exactly(room) => fitting_layout(gpu, &config, &topology, room.max(least))?,
        };
        let body_slots = u64::from(config.body_slots);
        let public = |what: &str, bytes_each: u64| {
            let (label, bytes) =
                (format!("the {what} of {env_count} environments"), bytes_each.saturating_mul(env_count as u64));
            gpu.buffer(&label, bytes, BufferUsages::STORAGE | BufferUsages::VERTEX | BufferUsages::COPY_SRC)
        };
        let shared = SharedBuffers {
            states: public("state", body_slots * size_of::<BodyState>() as u64)?,
            statuses: public("status", size_of::<RawStatus>() as u64)?,
            atlas: seated.atlas.store.clone(),
            env_count,
            body_slots,
        };
        let params = Params::new(&seated.scene.settings, &config, &topology);
        let chunks = chunk::allocate(gpu, &shared, &layout, params)?;
        let (gpu, port, programs) = (gpu.clone(), Port::default(), Vec::new());
        let batch = Self {
            gpu,
            config,
            topology,
            atlas: seated.atlas.clone(),
            shared,
            chunks,
            layout,
            port,
            params,
            at_device_limit: false,
            programs,
        };
        batch.patch_topology([(0, words)])?;
        Ok(batch)
    }

    pub fn seated<'a>(&'a self, scene: &'a Scene, roster: &'a Roster) -> Seated<'a> {
        Seated { scene, roster, config: &self.config, atlas: &self.atlas }
    }

    /// Takes effect at the next submit, so nothing may be waiting for a replay.
    pub fn patch_topology(&self, patches: impl IntoIterator<Item = Patch>) -> Result<(), Error> {
        self.gpu.catching(|| {
            for (start, words) in patches {
                for tables in self.chunks.iter().map(|chunk| chunk.arena(Arena::Tables)) {
                    self.gpu.queue().write_buffer(tables, 4 * u64::from(start), bytemuck::cast_slice(&words));
                }
            }
        })
    }

    /// Takes up a scene with other joints and the same configuration, if there is room for it. Nothing may be waiting
    /// for a replay. Unless it returns true, nothing has changed.
    pub fn relink(&mut self, scene: &Scene, roster: &Roster) -> Result<bool, Error> {
        let (linkage, words) = Linkage::pack(&self.gpu, self.seated(scene, roster), self.topology.linkage_row);
        let Topology { linkage_row, rows, segment_room, .. } = self.topology;
        let fits = linkage_row + words.len() as u32 / 4 <= rows && linkage.segment_count <= segment_room;
        // The model in joint space has room only for its own joints.
        if !fits || self.config.features.mujoco {
            return Ok(false);
        }
        let topology = Topology { linkage, ..self.topology.clone() };
        let programs = self.recompile(&topology, &self.layout)?;
        self.patch_topology([(4 * linkage_row, words)])?;
        (self.topology, self.programs) = (topology, programs);
        self.list_candidates(scene, roster).map(|()| true)
    }

    /// Brings the fused schedule's list up to date, and the model in joint space.
    pub fn list_candidates(&mut self, scene: &Scene, roster: &Roster) -> Result<(), Error> {
        let model = Model::of(&self.gpu, self.seated(scene, roster));
        if model != self.topology.model {
            let topology = Topology { model, ..self.topology.clone() };
            self.programs = self.recompile(&topology, &self.layout)?;
            self.patch_topology([(4 * topology.model_row, topology.model.rows.as_flattened().to_vec())])?;
            self.topology = topology;
        }
        if !self.config.is_fused() {
            return Ok(());
        }
        let (list, pairs) = self.seated(scene, roster).candidates();
        self.topology.most_pairs = pairs;
        self.patch_topology([(self.topology.candidate_table, list)])
    }

    /// Moves into the public buffers of the batch that it replaces, if they are of the same size.
    pub fn take_over(&mut self, shared: &SharedBuffers) -> Result<(), Error> {
        if shared.body_slots != self.shared.body_slots {
            return Ok(());
        }
        let shared = &SharedBuffers { atlas: self.shared.atlas.clone(), ..shared.clone() };
        self.chunks.iter_mut().try_for_each(|chunk| chunk.rebind(&self.gpu, shared))?;
        let (own, mut encoder) = (std::mem::replace(&mut self.shared, shared.clone()), self.encoder());
        encoder.copy_buffer_to_buffer(&own.states, 0, &shared.states, 0, None);
        encoder.copy_buffer_to_buffer(&own.statuses, 0, &shared.statuses, 0, None);
        self.gpu.submit(encoder)
    }

    pub fn variant(&self) -> Variant {
        let (long_words, atlas_texture) = (self.gpu.prefers_long_words(), self.shared.atlas.is_texture());
        Variant { long_words, atlas_texture, ..Variant::new(self.config.mapping, self.config.features) }
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.gpu.device().create_command_encoder(&Default::default())
    }

    /// Runs once, when the boxes have been derived.
    pub fn sort_trees(&self) -> Result<(), Error> {
        if self.config.is_fused() {
            return Ok(());
        }
        let passes = wide::setup(&self.config, &self.topology, &self.layout);
        let mut encoder = self.encoder();
        let dispatches = program::compile(&self.gpu, self.variant(), &Default::default(), &passes)?;
        program::record(&mut encoder, &self.chunks, dispatches.iter(), None);
        self.gpu.submit(encoder)
    }

    fn program(&self, friction: FrictionModel) -> Option<&Program> {
        self.programs.iter().find(|program| program.friction == friction)
    }

    fn recompile(&self, topology: &Topology, layout: &Layout) -> Result<Vec<Program>, Error> {
        self.programs.iter().map(|old| self.compile(topology, layout, old.friction)).collect()
    }

    /// The passes of a program, in the order of its fields.
    fn passes(&self, topology: &Topology, layout: &Layout, friction: FrictionModel) -> (Variant, [Vec<Pass>; 4]) {
        let config = &self.config;
        let step = match config.mapping {
            _ if config.features.mujoco => multibody::passes::step(&self.gpu, config, topology, layout, &self.params),
            Mapping::Fused { lanes } => fused::step(lanes, config, topology, layout, &self.params),
            Mapping::Wide { .. } => wide::step(config, topology, layout, &self.params),
        };
        let (refit, resort) = match config.mapping {
            Mapping::Fused { .. } => Default::default(),
            Mapping::Wide { .. } => (wide::refit(config, topology), wide::resort(topology, layout)),
        };
        let runs = multibody::passes::runs(config, &topology.model, config.observed.needs_passes());
        let features = Features {
            simplified_friction: friction == FrictionModel::Simplified,
            reactions: config.features.mujoco && config.records_joint_forces(),
            ..config.features
        };
        let variant = Variant { features, unrolled: topology.unrolled(config).0, ..self.variant() };
        (variant, [refit, resort, [observe::around(config, layout.room, step), scenery::sweeps(config)].concat(), runs])
    }

    fn compile(&self, topology: &Topology, layout: &Layout, friction: FrictionModel) -> Result<Program, Error> {
        let (variant, passes) = self.passes(topology, layout, friction);
        let compile =
            |passes: Vec<Pass>| program::compile(&self.gpu, variant, topology.unrolled(&self.config).1, &passes);
        let [refit, resort, step, runs] = passes.map(compile);
        Ok(Program { friction, refit: refit?, resort: resort?, step: step?, runs: runs? })
    }

    /// Returns work for another thread, which fills the cache that [`Batch::prepare`] will use. That reports any error.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn precompiler(&self, friction: FrictionModel) -> impl FnOnce() + use<> {
        let ((variant, passes), gpu) = (self.passes(&self.topology, &self.layout, friction), self.gpu.clone());
        let known = self.topology.unrolled(&self.config).1.clone();
        move || {
            let mut needed = passes.iter().flatten().filter(|pass| !pass.is_empty());
            drop(needed.try_for_each(|pass| gpu.pipelines().get_for(&gpu, pass.kernel, variant, &known).map(drop)));
        }
    }

    /// Compiles the step for a friction model, unless that has been done.
    pub fn prepare(&mut self, friction: FrictionModel) -> Result<(), Error> {
        if self.program(friction).is_none() {
            self.programs.push(self.compile(&self.topology, &self.layout, friction)?);
        }
        Ok(())
    }

    /// The dispatches of some steps, for one chunk. The friction model must have been prepared.
    pub fn dispatches<'a>(&'a self, steps: &'a Steps) -> impl Iterator<Item = &'a Dispatch> + Clone {
        self.program(steps.friction).into_iter().flat_map(move |program| {
            // Runs take every step, or all but the one that is observed.
            let Range { start, end } = steps.range;
            let singles =
                if program.runs.is_empty() { start } else { end - u64::from(self.config.observed.needs_passes()) };
            let longest = program.runs.len().max(1);
            let run = move |first: u64| &program.runs[longest.min((singles - first) as usize) - 1];
            (start..singles).step_by(longest).map(run).chain((singles..end).flat_map(move |step| {
                let upkeep = if step == steps.range.start { steps.upkeep } else { Upkeep::default() };
                let refit = if upkeep.refit { program.refit.as_slice() } else { &[] };
                let resort =
                    if upkeep.resort || step % wide::SORT_INTERVAL == 0 { program.resort.as_slice() } else { &[] };
                refit.iter().chain(resort).chain(&program.step)
            }))
        })
    }

    pub fn dispatches_per_step(&self, friction: FrictionModel) -> usize {
        self.program(friction).map_or(0, |program| program.step.len() * self.chunks.len())
    }

    pub fn steps_per_submit(&self, friction: FrictionModel) -> u64 {
        let constraints = self.layout.room.contacts + self.config.joint_slots + 4 * self.topology.linkage.segment_count;
        let sizes = self.config.particles;
        let particles = u64::from(sizes.count) * u64::from(sizes.rounds * sizes.round_substeps);
        let items = self.shared.body_slots + u64::from(constraints) + particles + 1;
        let work = items * self.shared.env_count as u64 * u64::from(self.params.substeps);
        (WORK_PER_SUBMIT / work)
            .min((DISPATCHES_PER_SUBMIT / self.dispatches_per_step(friction).max(1)) as u64)
            .clamp(1, 256)
    }

    fn is_short_of_contacts(&self, needed: u32) -> bool {
        let capacity = self.layout.room.contacts;
        let can_grow = !self.at_device_limit && u64::from(capacity) < self.topology.most_contacts(&self.config);
        needed > if can_grow { capacity - capacity / 8 } else { capacity }
    }

    /// Whether an environment with these needs has run short, or soon may.
    pub fn is_tight(&self, needed: Room) -> bool {
        self.is_short_of_contacts(needed.contacts) || needed.events > self.layout.room.events
    }

    /// Makes room for so many contacts, and half as many again. If that fails, nothing has changed.
    pub fn grow_contacts(&mut self, needed: u32) -> Result<(), Error> {
        if !self.is_short_of_contacts(needed) {
            return Ok(());
        }
        let (room, least) = (self.layout.room, self.layout.room.max(Room { contacts: needed, events: 0 }));
        let layout = roomy_layout(&self.gpu, &self.config, &self.topology, least, with_headroom(needed));
        let outcome = layout.and_then(|layout| if layout.room == room { Ok(()) } else { self.move_to(layout) });
        if least == room {
            // If the device allows no more, being nearly full is no error, and no reason to try again.
            self.at_device_limit = self.layout.room == room;
            return Ok(());
        }
        outcome
    }

    /// The same for events.
    pub fn grow_events(&mut self, needed: u32) -> Result<(), Error> {
        if needed <= self.layout.room.events {
            return Ok(());
        }
        let room = Room { events: with_headroom(needed).min(u32::MAX.into()) as u32, ..self.layout.room };
        self.move_to(fitting_layout(&self.gpu, &self.config, &self.topology, room)?)
    }

    fn move_to(&mut self, layout: Layout) -> Result<(), Error> {
        let programs = self.recompile(&self.topology, &layout)?;
        let chunks = chunk::allocate(&self.gpu, &self.shared, &layout, self.params)?;
        let mut encoder = self.encoder();
        chunk::carry_over(&mut encoder, (&self.chunks, &self.layout), (&chunks, &layout));
        self.gpu.submit(encoder)?;
        (self.layout, self.chunks, self.programs) = (layout, chunks, programs);
        Ok(())
    }

    pub fn bytes(&self) -> u64 {
        let shared =
            [self.shared.states.size(), self.shared.statuses.size(), self.atlas.store.bytes(), self.port.bytes()];
        shared.into_iter().chain(self.chunks.iter().map(Chunk::bytes)).sum()
    }
}
