//! Copies state and bounds to the host.

use crate::api::state::{GroupBounds, GroupState};
use crate::device::download::Wait;
use crate::pack::slot_map::SlotMap;
use crate::runtime::group::Group;
use crate::runtime::job::Task;
use crate::runtime::selection::{Index, Selection};
use crate::{Aabb, BodyState, Bounds, Envs, Error, Simulation, State};
use glam::Vec3;
use std::sync::Arc;
use tumble_shaders::contract::Status as RawStatus;
use tumble_shaders::kernels;

/// The shaders use a value at least this large for infinity.
const ENDLESS: f32 = 1e29;
const BOX_WORDS: usize = 6;

impl GroupState {
    /// From what [`Group::copy_state`] has copied for so many environments.
    pub(super) fn from_bytes(slot_map: Arc<SlotMap>, envs: usize, bytes: &[u8]) -> Self {
        let (bodies, statuses) = bytes.split_at(envs * slot_map.bodies.len() * size_of::<BodyState>());
        Self { slot_map, bodies: to_vec(bodies), statuses: to_vec(&statuses[..envs * size_of::<RawStatus>()]) }
    }
}

impl Group {
    pub(super) fn state_bytes(&self, envs: &Selection) -> u64 {
        (envs.len() * (self.body_slots() * size_of::<BodyState>() + size_of::<RawStatus>())) as u64
    }

    /// Copies each environment's bodies, and then their statuses.
    pub(super) fn copy_state(&self, envs: &Selection, encoder: &mut wgpu::CommandEncoder, target: &wgpu::Buffer) {
        let bytes_each = self.body_slots() * size_of::<BodyState>();
        copy_rows(self.state_buffer(), bytes_each, envs, encoder, (target, 0));
        self.copy_statuses(envs, encoder, (target, (envs.len() * bytes_each) as u64));
    }

    pub(super) fn copy_statuses(&self, envs: &Selection, encoder: &mut wgpu::CommandEncoder, to: (&wgpu::Buffer, u64)) {
        copy_rows(self.status_buffer(), size_of::<RawStatus>(), envs, encoder, to);
    }

    /// The copy is queued straight behind the steps, and made again in the rare case that some had to be replayed.
    async fn download_state(&mut self, envs: &Selection, wait: Wait) -> Result<GroupState, Error> {
        self.follow_recordings(wait).await?;
        let (gpu, bytes) = (self.buffers.gpu.clone(), self.state_bytes(envs));
        let mut staging = self.buffers.staging.take_download(&gpu, bytes)?;
        loop {
            let mut encoder = self.buffers.resume_encoder();
            self.copy_state(envs, &mut encoder, &staging);
            let mapping = self.buffers.download(encoder, staging)?;
            mapping.wait(&gpu, wait).await?;
            gpu.count_readback(bytes);
            if !self.catch_up(wait).await? {
                let state = mapping.read(|bytes| GroupState::from_bytes(self.slot_map.clone(), envs.len(), bytes))?;
                self.buffers.staging.keep_download(mapping.into_buffer());
                return Ok(state);
            }
            staging = mapping.into_buffer();
        }
    }

    async fn download_bounds(&mut self, envs: &Selection, wait: Wait) -> Result<GroupBounds, Error> {
        self.catch_up(wait).await?;
        let mut task = Task::reading(&self.buffers);
        (task.header.item_count, task.header.item_stride) = (task.header.collider_count, BOX_WORDS as u32);
        task.result_words = self.slot_map.colliders.len() * BOX_WORDS;
        task.run_over_items(kernels::jobs::queries::EXPORT_BOUNDS);
        let corner = |words: &[u32]| {
            Vec3::from_slice(bytemuck::cast_slice(words)).map(|x| if x.abs() > ENDLESS { x * f32::INFINITY } else { x })
        };
        let words = self.fetch(&task, envs, wait).await?;
        let boxes = words.chunks_exact(BOX_WORDS).map(|both| Aabb { min: corner(both), max: corner(&both[3..]) });
        Ok(GroupBounds { scene: self.scene.clone(), slot_map: self.slot_map.clone(), boxes: boxes.collect() })
    }
}

fn copy_rows(
    source: &wgpu::Buffer,
    bytes_each: usize,
    envs: &Selection,
    encoder: &mut wgpu::CommandEncoder,
    (target, mut filled): (&wgpu::Buffer, u64),
) {
    for (env, _, count) in envs.runs().into_iter().filter(|_| bytes_each > 0) {
        let bytes = (count * bytes_each) as u64;
        encoder.copy_buffer_to_buffer(source, (env * bytes_each) as u64, target, filled, bytes);
        filled += bytes;
    }
}

/// Copies bytes to a vector, in one pass if the mapping is aligned.
fn to_vec<T: bytemuck::Pod>(bytes: &[u8]) -> Vec<T> {
    bytemuck::try_cast_slice(bytes).map_or_else(|_| bytemuck::pod_collect_to_vec(bytes), <[T]>::to_vec)
}

/// # Reading back
impl Simulation {
    /// Waits for the queued steps, and copies every environment's state to the host.
    pub fn read(&mut self) -> Result<State, Error> {
        self.read_envs(..)
    }

    /// Like [`Simulation::read`], for chosen environments: `17`, `0..8` or `[3, 5]`.
    pub fn read_envs(&mut self, envs: impl Into<Envs>) -> Result<State, Error> {
        pollster::block_on(self.download_state(envs.into(), Wait::Blocking))
    }

    /// Like [`Simulation::read`], without blocking. It works under any executor, and may be dropped unfinished.
    pub async fn read_async(&mut self) -> Result<State, Error> {
        self.read_envs_async(..).await
    }

    /// Like [`Simulation::read_envs`], without blocking.
    pub async fn read_envs_async(&mut self, envs: impl Into<Envs>) -> Result<State, Error> {
        self.download_state(envs.into(), Wait::InBackground).await
    }

    /// Waits for the queued steps, and copies the bounding boxes of chosen environments to the host; `..` for all.
    pub fn read_bounds(&mut self, envs: impl Into<Envs>) -> Result<Bounds, Error> {
        pollster::block_on(self.download_bounds(envs.into(), Wait::Blocking))
    }

    /// Like [`Simulation::read_bounds`], without blocking.
    pub async fn read_bounds_async(&mut self, envs: impl Into<Envs>) -> Result<Bounds, Error> {
        self.download_bounds(envs.into(), Wait::InBackground).await
    }

    async fn download_state(&mut self, envs: Envs, wait: Wait) -> Result<State, Error> {
        let (index, selection) = Index::new(envs, self.env_count())?;
        let mut parts = Vec::new();
        for (group, envs) in self.parts(&selection) {
            parts.push((envs.rows.start, self.groups[group].download_state(&envs, wait).await?));
        }
        Ok(State { index, parts })
    }

    async fn download_bounds(&mut self, envs: Envs, wait: Wait) -> Result<Bounds, Error> {
        let (index, selection) = Index::new(envs, self.env_count())?;
        let mut parts = Vec::new();
        for (group, envs) in self.parts(&selection) {
            parts.push((envs.rows.start, self.groups[group].download_bounds(&envs, wait).await?));
        }
        Ok(Bounds { index, parts })
    }
}
