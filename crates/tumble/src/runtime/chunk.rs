//! A run of environments small enough for each of its arenas to fit one binding, and each dispatch one submit.

use crate::device::pipelines::bind_with;
use crate::layout::constants::MAX_WORKGROUPS;
use crate::layout::registry::Layout;
use crate::pack::atlas::Store;
use crate::pack::params::Params;
use crate::{BodyState, Error, Gpu};
use std::ops::Range;
use tumble_shaders::Arena;
use tumble_shaders::contract::Status as RawStatus;
use wgpu::BufferUsages;

/// The strictest alignment of a binding's offset that WebGPU allows a device.
const OFFSET_ALIGNMENT: u64 = 256;

/// The buffers of a whole group. They stay where they are when contacts grow.
#[derive(Clone)]
pub struct SharedBuffers {
    pub states: wgpu::Buffer,
    pub statuses: wgpu::Buffer,
    pub atlas: Store,
    pub env_count: usize,
    pub body_slots: u64,
}

pub struct Chunk {
    pub envs: Range<usize>,
    /// The chunk's buffers as steps bind them, and as jobs do.
    pub bind_groups: [wgpu::BindGroup; 2],
    regions: wgpu::Buffer,
    arenas: Vec<wgpu::Buffer>,
    pub(super) uniform: wgpu::Buffer,
    pub(super) params: Params,
    /// Whether `params` was to be written by an encoder that has been dropped.
    pub(super) has_lost_params: bool,
}

/// The part of a public buffer that holds some items, and the index of the first within that part.
fn window(buffer: &wgpu::Buffer, items: Range<u64>, item_bytes: u64) -> (wgpu::BufferBinding<'_>, u32) {
    // Any multiple of the alignment in items is aligned in bytes as well.
    let first = items.start - items.start % OFFSET_ALIGNMENT;
    let size = wgpu::BufferSize::new((items.end - first).max(1) * item_bytes);
    (wgpu::BufferBinding { buffer, offset: first * item_bytes, size }, (items.start - first) as u32)
}

impl SharedBuffers {
    fn windows(&self, envs: &Range<usize>) -> [(wgpu::BufferBinding<'_>, u32); 2] {
        let (first, end) = (envs.start as u64, envs.end as u64);
        [
            window(&self.states, first * self.body_slots..end * self.body_slots, size_of::<BodyState>() as u64),
            window(&self.statuses, first..end, size_of::<RawStatus>() as u64),
        ]
    }
}

fn bind_groups(
    gpu: &Gpu,
    shared: &SharedBuffers,
    envs: &Range<usize>,
    uniforms: [&wgpu::Buffer; 2],
    arenas: &[wgpu::Buffer],
) -> Result<[wgpu::BindGroup; 2], Error> {
    let whole = wgpu::Buffer::as_entire_buffer_binding;
    let [(states, _), (statuses, _)] = shared.windows(envs);
    let mut buffers = vec![whole(uniforms[0]), whole(uniforms[1]), whole(&arenas[0]), states, statuses];
    buffers.extend(arenas[1..].iter().chain([&shared.atlas.buffer]).map(whole));
    let pipelines = gpu.pipelines();
    let bind = |layout| bind_with(gpu, layout, &buffers, &[&shared.atlas.texture]);
    Ok([bind(&pipelines.steps.buffers)?, bind(&pipelines.jobs.buffers)?])
}

/// For each binding, the bytes that a tile puts in it, and those that it needs beside its tiles.
pub fn binding_demands(layout: &Layout, body_slots: u64) -> impl Iterator<Item = (u64, u64)> {
    let state_bytes = size_of::<BodyState>() as u64;
    let arenas = Arena::ALL.map(|arena| (layout.tile_bytes(arena), layout.header_bytes(arena)));
    arenas.into_iter().chain([(layout.tile * body_slots * state_bytes, OFFSET_ALIGNMENT * state_bytes)])
}

/// The most environments that fit the bindings and the dispatches of one chunk. A tile must fit.
pub fn most_envs(layout: &Layout, body_slots: u64, binding_limit: u64) -> u64 {
    let fitting = |(tile_bytes, overhead): (u64, u64)| (binding_limit - overhead).checked_div(tile_bytes);
    binding_demands(layout, body_slots).filter_map(fitting).fold(MAX_WORKGROUPS, u64::min) * layout.tile
}

/// Cuts a group into chunks of at most `length` environments, and allocates them beside `held` bytes of older ones.
pub fn allocate(
    gpu: &Gpu,
    shared: &SharedBuffers,
    layout: &Layout,
    params: Params,
    length: u64,
    held: u64,
) -> Result<Vec<Chunk>, Error> {
    let tiles = (shared.env_count as u64).div_ceil(layout.tile);
    let bytes = tiles * Arena::ALL.map(|arena| layout.tile_bytes(arena)).iter().sum::<u64>();
    let what =
        format!("a group of {} environments with room for {} contacts each", shared.env_count, layout.room.contacts);
    gpu.check_memory(&what, bytes, held)?;
    let envs =
        most_envs(layout, shared.body_slots, gpu.binding_limit()).min(length / layout.tile * layout.tile) as usize;
    let regions = gpu.buffer_with("regions", bytemuck::cast_slice(&layout.starts()), BufferUsages::UNIFORM)?;
    let runs = (0..shared.env_count).step_by(envs).map(|first| first..shared.env_count.min(first + envs));
    runs.map(|run| Chunk::new(gpu, shared, layout, &regions, run, params)).collect()
}

impl Chunk {
    fn new(
        gpu: &Gpu,
        shared: &SharedBuffers,
        layout: &Layout,
        regions: &wgpu::Buffer,
        envs: Range<usize>,
        mut params: Params,
    ) -> Result<Self, Error> {
        let tiles = (envs.len() as u64).div_ceil(layout.tile);
        let arena = |arena| {
            let bytes = layout.header_bytes(arena) + tiles * layout.tile_bytes(arena);
            gpu.buffer("an arena", bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC)
        };
        let arenas = Arena::ALL.into_iter().map(arena).collect::<Result<Vec<_>, _>>()?;
        let [(_, first_state), (_, first_status)] = shared.windows(&envs);
        (params.env_count, params.first_env) = (envs.len() as u32, envs.start as u32);
        (params.first_state, params.first_status) = (first_state, first_status);
        (params.contact_capacity, params.event_capacity) = (layout.room.contacts, layout.room.events);
        [params.table_stride, params.kept_stride, params.scratch_stride, params.word_stride] =
            Arena::ALL.map(|arena| layout.stride(arena) as u32);
        let uniform = gpu.buffer_with("params", bytemuck::bytes_of(&params), BufferUsages::UNIFORM)?;
        let bind_groups = bind_groups(gpu, shared, &envs, [&uniform, regions], &arenas)?;
        Ok(Self { envs, bind_groups, regions: regions.clone(), arenas, uniform, params, has_lost_params: false })
    }

    /// Points the chunk at other public buffers of the same size.
    pub fn rebind(&mut self, gpu: &Gpu, shared: &SharedBuffers) -> Result<(), Error> {
        self.bind_groups = bind_groups(gpu, shared, &self.envs, [&self.uniform, &self.regions], &self.arenas)?;
        Ok(())
    }

    pub fn arena(&self, arena: Arena) -> &wgpu::Buffer {
        &self.arenas[arena as usize]
    }

    pub fn bytes(&self) -> u64 {
        self.arenas.iter().chain([&self.uniform]).map(wgpu::Buffer::size).sum()
    }

    /// Gives up the arenas' memory now, though bind groups still name them.
    pub fn free(&self) {
        self.arenas.iter().for_each(wgpu::Buffer::destroy);
    }
}
