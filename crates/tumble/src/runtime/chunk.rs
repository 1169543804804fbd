//! A run of environments small enough for each of its arenas to fit one binding.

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
    uniform: wgpu::Buffer,
    params: Params,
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

/// Cuts a group into chunks and allocates them. A tile must fit a binding.
pub fn allocate(gpu: &Gpu, shared: &SharedBuffers, layout: &Layout, params: Params) -> Result<Vec<Chunk>, Error> {
    let tiles = (shared.env_count as u64).div_ceil(layout.tile);
    let bytes = tiles * Arena::ALL.map(|arena| layout.tile_bytes(arena)).iter().sum::<u64>();
    let what =
        format!("a group of {} environments with room for {} contacts each", shared.env_count, layout.room.contacts);
    gpu.check_memory(&what, bytes)?;
    let fitting = |(tile_bytes, overhead): (u64, u64)| (gpu.binding_limit() - overhead).checked_div(tile_bytes);
    let envs = (binding_demands(layout, shared.body_slots).filter_map(fitting).fold(MAX_WORKGROUPS, u64::min)
        * layout.tile) as usize;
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
        Ok(Self { envs, bind_groups, regions: regions.clone(), arenas, uniform, params })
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

    /// Changes the uniform block, from the next submit. Nothing is uploaded if nothing changes.
    pub fn change_params(&mut self, gpu: &Gpu, change: impl Fn(&mut Params)) -> Result<(), Error> {
        let mut params = self.params;
        change(&mut params);
        if params != self.params {
            gpu.queue().write_buffer(&self.uniform, 0, bytemuck::bytes_of(&params));
            self.params = params;
        }
        Ok(())
    }
}

/// The chunk that holds an environment, and the environment's index there. All chunks but the last are equally long.
fn locate(chunks: &[Chunk], env: usize) -> (&Chunk, u64) {
    let chunk = &chunks[env / chunks[0].envs.len()];
    (chunk, (env - chunk.envs.start) as u64)
}

/// Records copies of everything that lasts, from one layout of a group to a roomier one.
pub fn carry_over(encoder: &mut wgpu::CommandEncoder, old: (&[Chunk], &Layout), new: (&[Chunk], &Layout)) {
    let env_count = old.0.last().map_or(0, |chunk| chunk.envs.end);
    for chunk in new.0 {
        let [source, target] = [&old.0[0], chunk].map(|chunk| chunk.arena(Arena::Tables));
        encoder.copy_buffer_to_buffer(source, 0, target, 0, old.1.header_bytes(Arena::Tables));
    }
    for arena in Arena::ALL {
        let moves = old.1.moves_to(new.1, arena);
        for env in (0..env_count).step_by(old.1.tile as usize) {
            let [(source, from), (target, to)] = [old, new].map(|(chunks, layout)| {
                let (chunk, index) = locate(chunks, env);
                (chunk.arena(arena), layout.header_bytes(arena) + index / layout.tile * layout.tile_bytes(arena))
            });
            for (bytes, place) in &moves {
                encoder.copy_buffer_to_buffer(source, from + bytes.start, target, to + place, bytes.end - bytes.start);
            }
        }
    }
}
