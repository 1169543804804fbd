//! The buffers through which jobs reach the GPU and results come back. All are used again and again.

use crate::chunk::{Chunk, MAX_WORKGROUPS};
use crate::job::{Header, Job};
use crate::pipelines::bind;
use crate::{Error, Gpu};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use tumble_shaders::WORKGROUP;
use wgpu::BufferUsages;

const HEADER_BYTES: u64 = size_of::<Header>() as u64;

#[derive(Default)]
pub struct Port {
    bound: Option<Bound>,
    /// Each with whether it is mapped, and so free. `Queue::write_buffer` would allocate for every call.
    uploads: Vec<(wgpu::Buffer, Arc<AtomicBool>)>,
    spare_holds: Vec<wgpu::Buffer>,
    download: Option<wgpu::Buffer>,
}

#[derive(Clone)]
struct Bound {
    header: wgpu::Buffer,
    io: wgpu::Buffer,
    bind_group: wgpu::BindGroup,
}

/// Sizes go up in steps, so that calls whose size wavers settle on one buffer.
fn rounded(bytes: u64) -> u64 {
    bytes.next_multiple_of((bytes.next_power_of_two() / 8).max(4096))
}

/// The free buffer that fits best. If none does, it is the largest, which the caller replaces.
fn best_fit<'a>(free: impl Iterator<Item = (usize, &'a wgpu::Buffer)>, bytes: u64) -> Option<usize> {
    free.min_by_key(|(_, buffer)| (buffer.size() < bytes, buffer.size().abs_diff(bytes))).map(|(index, _)| index)
}

impl Port {
    pub fn bytes(&self) -> u64 {
        let bound = self.bound.iter().flat_map(|bound| [&bound.header, &bound.io]);
        let uploads = self.uploads.iter().map(|(buffer, _)| buffer);
        bound.chain(uploads).chain(&self.spare_holds).chain(&self.download).map(wgpu::Buffer::size).sum()
    }

    fn bound(&mut self, gpu: &Gpu, bytes: u64) -> Result<Bound, Error> {
        if let Some(bound) = self.bound.as_ref().filter(|bound| bound.io.size() >= bytes) {
            return Ok(bound.clone());
        }
        Error::check_limit(
            "one environment's part of a call",
            bytes,
            "max_storage_buffer_binding_size",
            gpu.binding_limit(),
        )?;
        let size = rounded(bytes).min(gpu.binding_limit() / 4 * 4);
        let io = gpu.buffer("a job's data", size, BufferUsages::STORAGE | BufferUsages::COPY_SRC)?;
        let header = gpu.buffer("a job", HEADER_BYTES.next_multiple_of(16), BufferUsages::UNIFORM)?;
        let bind_group =
            bind(gpu, &gpu.pipelines().jobs.arguments, &[&header, &io].map(wgpu::Buffer::as_entire_buffer_binding))?;
        Ok(self.bound.insert(Bound { header, io, bind_group }).clone())
    }

    /// A buffer that holds the job's header and words. It is mapped again once the encoder's commands have run.
    fn upload(&mut self, gpu: &Gpu, encoder: &wgpu::CommandEncoder, job: &Job) -> Result<wgpu::Buffer, Error> {
        let bytes = HEADER_BYTES + 4 * job.words.len() as u64;
        let free = self.uploads.iter().enumerate().filter(|(_, (_, mapped))| mapped.load(Ordering::Acquire));
        let found = best_fit(free.map(|(index, (buffer, _))| (index, buffer)), bytes);
        let buffer = match found.map(|index| self.uploads.swap_remove(index).0) {
            Some(buffer) if buffer.size() >= bytes => buffer,
            _ => gpu.mapped_buffer("an upload", rounded(bytes))?,
        };
        let mut view = buffer
            .get_mapped_range_mut(..bytes)
            .map_err(|cause| Error::device(format!("an upload failed: {cause}")))?;
        view.slice(..HEADER_BYTES as usize).copy_from_slice(bytemuck::bytes_of(&job.header));
        view.slice(HEADER_BYTES as usize..).copy_from_slice(bytemuck::cast_slice(&job.words));
        drop(view);
        gpu.catching(|| buffer.unmap())?;
        let mapped = Arc::new(AtomicBool::new(false));
        self.uploads.push((buffer.clone(), mapped.clone()));
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Write, .., move |result| {
            mapped.store(result.is_ok(), Ordering::Release)
        });
        Ok(buffer)
    }

    /// Copies what the job takes from the user's buffers, which may have changed by the time of a replay.
    fn capture(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, job: &mut Job) -> Result<(), Error> {
        let bytes = job.captures.iter().map(|capture| capture.size).sum();
        let held = match best_fit(self.spare_holds.iter().enumerate(), bytes)
            .map(|index| self.spare_holds.swap_remove(index))
        {
            Some(buffer) if buffer.size() >= bytes => buffer,
            _ => gpu.buffer("a copy of an input", rounded(bytes), BufferUsages::COPY_SRC)?,
        };
        let mut offset = 0;
        for capture in job.captures.drain(..) {
            encoder.copy_buffer_to_buffer(&capture.buffer, capture.offset, &held, offset, capture.size);
            offset += capture.size;
        }
        job.held = Some(held);
        Ok(())
    }

    /// Records a job for every chunk. Returns `io`, which then holds its results.
    pub fn record(
        &mut self,
        gpu: &Gpu,
        chunks: &[Chunk],
        job: &mut Job,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<wgpu::Buffer, Error> {
        let Bound { header, io, bind_group } = self.bound(gpu, job.end)?;
        if !job.captures.is_empty() {
            self.capture(gpu, encoder, job)?;
        }
        let (upload, uploaded) = (self.upload(gpu, encoder, job)?, 4 * job.words.len() as u64);
        encoder.copy_buffer_to_buffer(&upload, 0, &header, 0, HEADER_BYTES);
        encoder.copy_buffer_to_buffer(&upload, HEADER_BYTES, &io, 0, uploaded);
        if let Some(held) = &job.held {
            encoder.copy_buffer_to_buffer(held, 0, &io, uploaded, job.results.start - uploaded);
        }
        if job.end > job.results.start {
            encoder.clear_buffer(&io, job.results.start, Some(job.end - job.results.start));
        }
        let mut pass = encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("tumble job"), timestamp_writes: None });
        pass.set_bind_group(1, &bind_group, &[]);
        for (pipeline, invocations) in &job.passes {
            pass.set_pipeline(pipeline);
            let workgroups = invocations.div_ceil(WORKGROUP);
            let lines = workgroups.div_ceil(MAX_WORKGROUPS as u32);
            for chunk in chunks {
                pass.set_bind_group(0, &chunk.bind_groups[1], &[]);
                pass.dispatch_workgroups(workgroups.div_ceil(lines), lines, 1);
            }
        }
        Ok(io)
    }

    /// For a job that has been submitted and will not be replayed.
    pub fn recycle(&mut self, job: Job) {
        self.spare_holds.extend(job.held);
    }

    /// An unmapped buffer to read through, which the caller gives back with [`Port::keep_download`].
    pub fn take_download(&mut self, gpu: &Gpu, bytes: u64) -> Result<wgpu::Buffer, Error> {
        let kept = self.download.take().filter(|buffer| buffer.size() >= bytes);
        kept.map_or_else(|| gpu.buffer("the readback", bytes, BufferUsages::MAP_READ), Ok)
    }

    pub fn keep_download(&mut self, buffer: wgpu::Buffer) {
        self.download = Some(buffer);
    }
}
