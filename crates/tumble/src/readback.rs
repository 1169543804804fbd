//! Copies state and bounds to the host, through one staging buffer that is used again and again.

use crate::group::Group;
use crate::mapping::{Mapping, Wait};
use crate::program::{self, Dispatch};
use crate::state::{Aabb, BodyState, Bounds, RawStatus, Selection, State};
use crate::{Error, Simulation, chunk};
use glam::Vec3;
use std::collections::HashMap;
use std::sync::Arc;
use tumble_scene::ColliderHandle;
use tumble_shaders::Arena;

/// The shaders stand a value at least this large in for infinity.
const ENDLESS: f32 = 1e29;

#[derive(Default)]
pub struct Readback {
    staging: Option<wgpu::Buffer>,
    /// Made at the first call for bounds.
    export: Option<Arc<BoundsExport>>,
}

struct BoundsExport {
    dispatches: Vec<Dispatch>,
    columns: Arc<HashMap<ColliderHandle, usize>>,
}

impl Readback {
    pub fn bytes(&self) -> u64 {
        self.staging.as_ref().map_or(0, wgpu::Buffer::size)
    }
}

/// Appends each chosen environment's bytes to a staging buffer, with one copy for each run of neighbours.
struct Gather<'a> {
    encoder: wgpu::CommandEncoder,
    staging: &'a wgpu::Buffer,
    filled: u64,
}

impl Gather<'_> {
    /// `locate` gives the buffer that holds an environment, and its index there.
    fn copy<'b>(&mut self, envs: &[usize], bytes_each: u64, locate: impl Fn(usize) -> (&'b wgpu::Buffer, u64)) {
        for run in envs.chunk_by(|&a, &b| a + 1 == b && locate(b).1 != 0).filter(|_| bytes_each > 0) {
            let ((source, index), bytes) = (locate(run[0]), run.len() as u64 * bytes_each);
            self.encoder.copy_buffer_to_buffer(source, index * bytes_each, self.staging, self.filled, bytes);
            self.filled += bytes;
        }
    }
}

impl Simulation {
    /// The copy is queued straight behind the steps, and made again in the rare case that some had to be replayed.
    async fn download<T>(
        &mut self,
        bytes: u64,
        wait: Wait,
        record: impl Fn(&Group, &mut Gather),
        convert: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, Error> {
        self.gpu.check()?;
        let mut staging = match self.readback.staging.take().filter(|buffer| buffer.size() >= bytes) {
            Some(buffer) => buffer,
            None => self.gpu.buffer("the readback", bytes, wgpu::BufferUsages::MAP_READ)?,
        };
        loop {
            let encoder = self.gpu.device().create_command_encoder(&Default::default());
            let mut gather = Gather { encoder, staging: &staging, filled: 0 };
            record(&self.group, &mut gather);
            let mapping = Mapping::submit(&self.gpu, gather.encoder, staging)?;
            mapping.wait(&self.gpu, wait).await?;
            if !self.journal.settle(&self.gpu, &mut self.group, wait).await? {
                let value = mapping.read(|mapped| convert(&mapped[..bytes as usize]))?;
                self.readback.staging = Some(mapping.into_buffer());
                return Ok(value);
            }
            staging = mapping.into_buffer();
            self.journal.settle(&self.gpu, &mut self.group, wait).await?;
        }
    }

    pub(crate) async fn download_state(&mut self, selection: Selection, wait: Wait) -> Result<State, Error> {
        let envs = &selection.envs;
        let body_bytes = self.group.shared.body_slots * size_of::<BodyState>() as u64;
        let status_bytes = size_of::<RawStatus>() as u64;
        let record = |group: &Group, gather: &mut Gather| {
            gather.copy(envs, body_bytes, |env| (&group.shared.states, env as u64));
            gather.copy(envs, status_bytes, |env| (&group.shared.statuses, env as u64));
        };
        let convert = |bytes: &[u8]| {
            let (bodies, statuses) = bytes.split_at(envs.len() * body_bytes as usize);
            (bytemuck::pod_collect_to_vec(bodies), bytemuck::pod_collect_to_vec(statuses))
        };
        let (bodies, statuses) =
            self.download(envs.len() as u64 * (body_bytes + status_bytes), wait, record, convert).await?;
        Ok(State { scene: self.scene.clone(), selection, bodies, statuses })
    }

    fn bounds_export(&mut self) -> Result<Arc<BoundsExport>, Error> {
        if let Some(export) = &self.readback.export {
            return Ok(export.clone());
        }
        let columns = Arc::new(self.group.topology.colliders.iter().copied().zip(0..).collect());
        let export = BoundsExport { dispatches: self.group.compile_bounds_export(&self.gpu)?, columns };
        Ok(self.readback.export.insert(Arc::new(export)).clone())
    }

    pub(crate) async fn download_bounds(&mut self, selection: Selection, wait: Wait) -> Result<Bounds, Error> {
        type Corners = [[f32; 4]; 2];
        let export = self.bounds_export()?;
        let bytes_each = (export.columns.len() * size_of::<Corners>()) as u64;
        let record = |group: &Group, gather: &mut Gather| {
            program::record(&mut gather.encoder, &group.chunks, export.dispatches.iter(), None);
            gather.copy(&selection.envs, bytes_each, |env| {
                let (chunk, index) = chunk::locate(&group.chunks, env);
                (chunk.arena(Arena::Scratch), index)
            });
        };
        let corner =
            |row: [f32; 4]| Vec3::from_slice(&row).map(|x| if x.abs() > ENDLESS { x * f32::INFINITY } else { x });
        let convert = |bytes: &[u8]| {
            let pairs = bytes.chunks_exact(size_of::<Corners>()).map(bytemuck::pod_read_unaligned::<Corners>);
            pairs.map(|[min, max]| Aabb { min: corner(min), max: corner(max) }).collect()
        };
        let boxes = self.download(selection.envs.len() as u64 * bytes_each, wait, record, convert).await?;
        Ok(Bounds { scene: self.scene.clone(), selection, columns: export.columns.clone(), boxes })
    }
}
