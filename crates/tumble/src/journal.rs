//! Growth without loss.
//!
//! An environment that finds too little room for its contacts stalls before it changes anything. Each submit stays in
//! the journal until the GPU has reported that none did. If one did, the buffers grow and the journal is submitted
//! again; environments that are already past an entry sit it out.

use crate::group::Group;
use crate::mapping::{Mapping, Wait};
use crate::{Error, Gpu, program};
use std::collections::VecDeque;
use std::ops::Range;
use tumble_scene::FrictionModel;
use tumble_shaders::Arena;

/// Submits in flight before `step` waits for the oldest.
const DEPTH: usize = 8;

/// Some steps, with every input that they depend on.
#[derive(Clone)]
pub struct Request {
    pub steps: Range<u64>,
    pub friction: FrictionModel,
}

struct Entry {
    request: Request,
    /// For each chunk, the most contact slots that any environment had needed when the steps were done.
    report: Mapping,
}

impl Entry {
    fn needed(&self) -> Result<u32, Error> {
        self.report.read(|bytes| bytes.chunks_exact(4).map(bytemuck::pod_read_unaligned).max().unwrap_or(0))
    }
}

#[derive(Default)]
pub struct Journal {
    entries: VecDeque<Entry>,
    spare_reports: Vec<wgpu::Buffer>,
}

impl Journal {
    /// Readies the journal for one more entry. It waits only if the journal is full or the buffers must grow.
    pub fn make_room(&mut self, gpu: &Gpu, group: &mut Group) -> Result<(), Error> {
        gpu.check()?;
        gpu.device().poll(wgpu::PollType::Poll).map_err(Error::device)?;
        while self.entries.len() >= DEPTH || self.entries.front().is_some_and(|oldest| oldest.report.is_done()) {
            pollster::block_on(self.retire_oldest(gpu, group, Wait::Blocking))?;
        }
        Ok(())
    }

    pub fn submit(&mut self, gpu: &Gpu, group: &mut Group, request: Request) -> Result<(), Error> {
        let encoder = record(gpu, group, &request);
        self.submit_recorded(gpu, group, request, encoder, false)
    }

    /// For a caller that has recorded the request's dispatches itself.
    pub fn submit_recorded(
        &mut self,
        gpu: &Gpu,
        group: &mut Group,
        request: Request,
        mut encoder: wgpu::CommandEncoder,
        replaying: bool,
    ) -> Result<(), Error> {
        let new_report = || gpu.buffer("contact report", 4 * group.chunks.len() as u64, wgpu::BufferUsages::MAP_READ);
        let buffer = self.spare_reports.pop().map_or_else(new_report, Ok)?;
        for (offset, chunk) in (0..).step_by(4).zip(&mut group.chunks) {
            encoder.copy_buffer_to_buffer(chunk.arena(Arena::Words), 0, &buffer, offset, 4);
            chunk.change_params(gpu, |params| {
                params.simplified_friction = (request.friction == FrictionModel::Simplified).into();
                params.replaying = replaying.into();
                params.replay_until = if replaying { request.steps.end as u32 } else { 0 };
            })?;
        }
        self.entries.push_back(Entry { request, report: Mapping::submit(gpu, encoder, buffer)? });
        Ok(())
    }

    /// Waits until every environment has taken every step, and returns whether any had to be replayed.
    pub async fn settle(&mut self, gpu: &Gpu, group: &mut Group, wait: Wait) -> Result<bool, Error> {
        let mut replayed = false;
        while !self.entries.is_empty() {
            replayed |= self.retire_oldest(gpu, group, wait).await?;
        }
        Ok(replayed)
    }

    /// Returns whether it replayed. Nothing changes before the last wait, so the future may be dropped at any point.
    async fn retire_oldest(&mut self, gpu: &Gpu, group: &mut Group, wait: Wait) -> Result<bool, Error> {
        let Some(oldest) = self.entries.front() else { return Ok(false) };
        oldest.report.wait(gpu, wait).await?;
        if !group.is_tight(oldest.needed()?) {
            self.spare_reports.extend(self.entries.pop_front().map(|entry| entry.report.into_buffer()));
            return Ok(false);
        }
        // A stalled environment resumes as soon as there is room, so growth waits until all stalls are known.
        let mut needs = Vec::new();
        for entry in &self.entries {
            entry.report.wait(gpu, wait).await?;
            needs.push(entry.needed()?);
        }
        let complete = needs.iter().take_while(|&&needed| needed <= group.contact_capacity()).count();
        group.grow(gpu, needs.into_iter().max().unwrap_or(0))?;
        self.spare_reports.clear();
        for Entry { request, .. } in std::mem::take(&mut self.entries).into_iter().skip(complete) {
            let encoder = record(gpu, group, &request);
            self.submit_recorded(gpu, group, request, encoder, true)?;
        }
        Ok(!self.entries.is_empty())
    }
}

fn record(gpu: &Gpu, group: &Group, request: &Request) -> wgpu::CommandEncoder {
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    program::record(&mut encoder, &group.chunks, group.dispatches(request.friction, request.steps.clone()), None);
    encoder
}
