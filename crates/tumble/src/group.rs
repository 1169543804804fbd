//! The environments made from one scene: their buffers and their compiled step.

use crate::chunk::{self, Chunk, MAX_WORKGROUPS, SharedBuffers};
use crate::params::Params;
use crate::pipelines::Kernel;
use crate::program::{self, Dispatch, Pass};
use crate::registry::Layout;
use crate::state::{BodyState, RawStatus};
use crate::tables::{self, Topology};
use crate::{Error, Gpu, fused, wide};
use std::ops::Range;
use tumble_scene::{FrictionModel, Scene};
use tumble_shaders::{Features, Mapping, Module, Variant, WORKGROUP};
use wgpu::BufferUsages;

/// Contact slots at the start. A brick-laid pile needs 3.6 a body.
const SLOTS_PER_MOVING_COLLIDER: u64 = 4;
/// The most items of one environment that a dispatch can cover.
const MAX_ITEMS: u64 = MAX_WORKGROUPS * WORKGROUP as u64;
/// Bodies and contact slots times substeps in one submit: tens of milliseconds on a small GPU, far from any watchdog.
const WORK_PER_SUBMIT: u64 = 1 << 24;
const DISPATCHES_PER_SUBMIT: usize = 4096;

pub struct Group {
    pub topology: Topology,
    pub shared: SharedBuffers,
    pub chunks: Vec<Chunk>,
    variant: Variant,
    params: Params,
    pub layout: Layout,
    at_device_limit: bool,
    /// One for each friction model that has been used with this layout.
    programs: Vec<Program>,
}

struct Program {
    friction: FrictionModel,
    resort: Vec<Dispatch>,
    step: Vec<Dispatch>,
}

/// The layout for a number of contact slots, if it fits the device.
fn fitting_layout(gpu: &Gpu, topology: &Topology, variant: Variant, contacts: u64) -> Result<Layout, Error> {
    let what = format!("an environment of {} bodies and {contacts} contacts", topology.body_slots);
    let items = contacts.max(u64::from(topology.body_slots) + 1).max(topology.colliders.len() as u64 + 1);
    Error::check_limit(
        &what,
        items.div_ceil(WORKGROUP.into()),
        "max_compute_workgroups_per_dimension",
        MAX_WORKGROUPS,
    )?;
    let layout = Layout::new(topology, variant, contacts as u32);
    let (tile_bytes, overhead) = chunk::binding_demand(&layout, topology.body_slots.into());
    Error::check_limit(&what, tile_bytes + overhead, "max_storage_buffer_binding_size", gpu.binding_limit())?;
    Ok(layout)
}

/// Room for `wanted` contacts, or as near as fits, but no less than `needed`.
fn roomy_layout(gpu: &Gpu, topology: &Topology, variant: Variant, needed: u64, wanted: u64) -> Result<Layout, Error> {
    let mut contacts = wanted.min(topology.most_contacts).min(MAX_ITEMS).max(needed);
    loop {
        match fitting_layout(gpu, topology, variant, contacts) {
            Err(_) if contacts > needed => contacts = needed + (contacts - needed) / 2,
            outcome => return outcome,
        }
    }
}

impl Group {
    /// `start` fills in the starting state of every body slot in every environment.
    pub fn new(
        gpu: &Gpu,
        scene: &Scene,
        env_count: usize,
        mapping: Mapping,
        contact_capacity: Option<usize>,
        start: impl FnOnce() -> Result<Vec<BodyState>, Error>,
    ) -> Result<Self, Error> {
        let (topology, tables) = tables::pack(scene, matches!(mapping, Mapping::Fused { .. }))?;
        Error::check_limit("the scene", tables.len() as u64, "max_storage_buffer_binding_size", gpu.binding_limit())?;
        let variant = Variant { mapping, long_words: gpu.prefers_long_words(), features: topology.features };
        let layout = match contact_capacity {
            Some(contacts) => fitting_layout(gpu, &topology, variant, topology.most_contacts.min(contacts as u64))?,
            None => roomy_layout(
                gpu,
                &topology,
                variant,
                0,
                SLOTS_PER_MOVING_COLLIDER * u64::from(topology.moving_colliders),
            )?,
        };
        let body_slots = u64::from(topology.body_slots);
        let public = |what: &str, bytes_each: u64| {
            let (label, bytes) =
                (format!("the {what} of {env_count} environments"), bytes_each.saturating_mul(env_count as u64));
            gpu.buffer(&label, bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC)
        };
        let shared = SharedBuffers {
            tables: gpu.buffer_with("the scene", &tables, BufferUsages::STORAGE)?,
            states: public("state", body_slots * size_of::<BodyState>() as u64)?,
            statuses: public("status", size_of::<RawStatus>() as u64)?,
            env_count,
            body_slots,
        };
        let params = Params::new(&scene.settings, &topology);
        let chunks = chunk::allocate(gpu, &shared, &layout, params)?;
        let states = start()?;
        gpu.catching(|| gpu.queue().write_buffer(&shared.states, 0, bytemuck::cast_slice(&states)))?;
        let group =
            Self { topology, shared, chunks, variant, params, layout, at_device_limit: false, programs: Vec::new() };
        group.derive(gpu)?;
        Ok(group)
    }

    /// Works out all private data from the public state.
    fn derive(&self, gpu: &Gpu) -> Result<(), Error> {
        let pass = |entry, items| Pass::new("derive", Kernel(Module::BODIES, entry), items, [0; 3]);
        let mut passes =
            vec![pass("derive_bodies", self.topology.body_slots + 1), pass("derive_boxes", self.collider_count())];
        if self.variant.is_wide() {
            passes.extend(wide::setup(&self.topology, &self.layout));
        }
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        program::record(&mut encoder, &self.chunks, program::compile(gpu, self.variant, &passes)?.iter(), None);
        gpu.queue().submit([encoder.finish()]);
        Ok(())
    }

    pub fn collider_count(&self) -> u32 {
        self.topology.colliders.len() as u32
    }

    pub fn contact_capacity(&self) -> u32 {
        self.layout.contact_capacity
    }

    /// Leaves every collider's box in its chunk's scratch arena.
    pub fn compile_bounds_export(&self, gpu: &Gpu) -> Result<Vec<Dispatch>, Error> {
        let pass = Pass::new("bounds", Kernel(Module::BODIES, "export_bounds"), self.collider_count(), [0; 3]);
        program::compile(gpu, self.variant, &[pass])
    }

    fn program(&self, friction: FrictionModel) -> Option<&Program> {
        self.programs.iter().find(|program| program.friction == friction)
    }

    fn compile(&self, gpu: &Gpu, layout: &Layout, friction: FrictionModel) -> Result<Program, Error> {
        let (topology, substeps) = (&self.topology, self.params.substeps);
        let (resort, step) = match self.variant.mapping {
            Mapping::Fused { lanes } => {
                (Vec::new(), fused::step(lanes, topology.body_slots, layout.contact_capacity, substeps))
            }
            Mapping::Wide { .. } => (wide::resort(topology, layout), wide::step(topology, layout, substeps)),
        };
        let features = Features { simplified_friction: friction == FrictionModel::Simplified, ..self.variant.features };
        let variant = Variant { features, ..self.variant };
        Ok(Program {
            friction,
            resort: program::compile(gpu, variant, &resort)?,
            step: program::compile(gpu, variant, &step)?,
        })
    }

    /// Compiles the step for a friction model, unless that has been done.
    pub fn prepare(&mut self, gpu: &Gpu, friction: FrictionModel) -> Result<(), Error> {
        if self.program(friction).is_none() {
            self.programs.push(self.compile(gpu, &self.layout, friction)?);
        }
        Ok(())
    }

    /// The dispatches of some steps, for one chunk. The friction model must have been prepared.
    pub fn dispatches(&self, friction: FrictionModel, steps: Range<u64>) -> impl Iterator<Item = &Dispatch> + Clone {
        self.program(friction).into_iter().flat_map(move |program| {
            steps.clone().flat_map(|step| {
                let resort = if step % wide::SORT_INTERVAL == 0 { program.resort.as_slice() } else { &[] };
                resort.iter().chain(&program.step)
            })
        })
    }

    pub fn dispatches_per_step(&self, friction: FrictionModel) -> usize {
        self.program(friction).map_or(0, |program| program.step.len() * self.chunks.len())
    }

    pub fn steps_per_submit(&self, friction: FrictionModel) -> u64 {
        let items = self.shared.body_slots + u64::from(self.contact_capacity()) + 1;
        let work = items * self.shared.env_count as u64 * u64::from(self.params.substeps);
        (WORK_PER_SUBMIT / work)
            .min((DISPATCHES_PER_SUBMIT / self.dispatches_per_step(friction).max(1)) as u64)
            .clamp(1, 256)
    }

    /// Whether an environment that needs this many contact slots has run short, or soon may.
    pub fn is_tight(&self, needed: u32) -> bool {
        let capacity = self.contact_capacity();
        let can_grow = !self.at_device_limit && u64::from(capacity) < self.topology.most_contacts;
        needed > if can_grow { capacity - capacity / 8 } else { capacity }
    }

    /// Makes room for `needed` contacts and half as many again. If that fails, nothing has changed.
    pub fn grow(&mut self, gpu: &Gpu, needed: u32) -> Result<(), Error> {
        let least = u64::from(needed.max(self.contact_capacity()));
        let layout = roomy_layout(gpu, &self.topology, self.variant, least, u64::from(needed) * 3 / 2 + 8)?;
        if layout.contact_capacity == self.contact_capacity() {
            // The device allows no more, so being nearly full is no reason to try again.
            self.at_device_limit = true;
            return Ok(());
        }
        let programs =
            self.programs.iter().map(|old| self.compile(gpu, &layout, old.friction)).collect::<Result<_, _>>()?;
        let chunks = chunk::allocate(gpu, &self.shared, &layout, self.params)?;
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        chunk::carry_over(&mut encoder, (&self.chunks, &self.layout), (&chunks, &layout));
        gpu.queue().submit([encoder.finish()]);
        (self.layout, self.chunks, self.programs) = (layout, chunks, programs);
        Ok(())
    }

    pub fn bytes(&self) -> u64 {
        let shared = [&self.shared.tables, &self.shared.states, &self.shared.statuses].map(wgpu::Buffer::size);
        shared.into_iter().chain(self.chunks.iter().map(Chunk::bytes)).sum()
    }
}
