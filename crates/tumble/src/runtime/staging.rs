//! The buffers through which jobs reach the GPU and results come back. All are used again and again.

use crate::device::download::Download;
use crate::device::pipelines::bind;
use crate::device::pool::{Pool, SMALLEST, rounded};
use crate::layout::constants::MAX_WORKGROUPS;
use crate::runtime::buffers::Buffers;
use crate::runtime::job::Job;
use crate::{Error, Gpu};
use tumble_shaders::WORKGROUP;
use tumble_shaders::contract::JobHeader;
use wgpu::BufferUsages;

const HEADER_BYTES: u64 = size_of::<JobHeader>() as u64;

#[derive(Default)]
pub struct Staging {
    bound: Option<Bound>,
    /// Buffers for uploads, which are mapped while they are free. `Queue::write_buffer` would allocate for every call.
    uploads: Pool,
    holds: Pool,
    /// Buffers that tickets are answered through.
    pub parcels: Pool,
    download: Option<wgpu::Buffer>,
}

#[derive(Clone)]
struct Bound {
    header: wgpu::Buffer,
    io: wgpu::Buffer,
    bind_group: wgpu::BindGroup,
}

impl Staging {
    pub fn bytes(&self) -> u64 {
        let single = self.bound.iter().flat_map(|bound| [&bound.header, &bound.io]).chain(&self.download);
        single.map(wgpu::Buffer::size).sum::<u64>() + self.uploads.bytes() + self.holds.bytes() + self.parcels.bytes()
    }

    /// Whether the upload of so many words takes one of the small buffers, of which there are always enough.
    pub fn has_stock_for(words: usize) -> bool {
        HEADER_BYTES + 4 * words as u64 <= SMALLEST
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

    /// A buffer that holds these words in turn. It is mapped again once the encoder's commands have run.
    pub fn upload(
        &mut self,
        gpu: &Gpu,
        encoder: &wgpu::CommandEncoder,
        parts: &[&[u32]],
    ) -> Result<wgpu::Buffer, Error> {
        let bytes = parts.iter().map(|part| 4 * part.len() as u64).sum::<u64>().max(4);
        let lease = self.uploads.take(bytes, |size| gpu.mapped_buffer("an upload", size))?;
        let buffer = lease.buffer.clone();
        let mut view = buffer
            .get_mapped_range_mut(..bytes)
            .map_err(|cause| Error::device(format!("an upload failed: {cause}")))?;
        let mut start = 0;
        for part in parts {
            view.slice(start..start + 4 * part.len()).copy_from_slice(bytemuck::cast_slice(part));
            start += 4 * part.len();
        }
        drop(view);
        gpu.catching(|| buffer.unmap())?;
        encoder
            .map_buffer_on_submit(&buffer, wgpu::MapMode::Write, .., |mapped| drop(mapped.map(|()| lease.release())));
        Ok(buffer)
    }

    /// Copies what the job takes from the user's buffers, which may have changed by the time of a replay.
    fn capture(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, job: &mut Job) -> Result<(), Error> {
        let bytes = job.captures.iter().map(|capture| capture.size).sum();
        let held = self.holds.take(bytes, |size| gpu.buffer("a copy of an input", size, BufferUsages::COPY_SRC))?;
        let mut offset = 0;
        for capture in &job.captures {
            encoder.copy_buffer_to_buffer(&capture.buffer, capture.offset, &held.buffer, offset, capture.size);
            offset += capture.size;
        }
        job.held = Some(held);
        Ok(())
    }

    /// Records the copies that put a job's header and inputs in place.
    fn fill(&mut self, gpu: &Gpu, job: &mut Job, encoder: &mut wgpu::CommandEncoder) -> Result<Bound, Error> {
        let Bound { header, io, bind_group } = self.bound(gpu, job.end)?;
        if !job.captures.is_empty() && job.held.is_none() {
            self.capture(gpu, encoder, job)?;
        }
        let (upload, uploaded) = (
            self.upload(gpu, encoder, &[bytemuck::cast_slice(&[job.header]), &job.words])?,
            4 * job.words.len() as u64,
        );
        encoder.copy_buffer_to_buffer(&upload, 0, &header, 0, HEADER_BYTES);
        encoder.copy_buffer_to_buffer(&upload, HEADER_BYTES, &io, 0, uploaded);
        if let Some(held) = &job.held {
            encoder.copy_buffer_to_buffer(&held.buffer, 0, &io, uploaded, job.results.start - uploaded);
        }
        if job.end > job.results.start {
            encoder.clear_buffer(&io, job.results.start, Some(job.end - job.results.start));
        }
        Ok(Bound { header, io, bind_group })
    }

    /// An unmapped buffer to read through, which the caller gives back with [`Staging::keep_download`].
    pub fn take_download(&mut self, gpu: &Gpu, bytes: u64) -> Result<wgpu::Buffer, Error> {
        let kept = self.download.take().filter(|buffer| Download::stamp_offset(buffer) >= bytes);
        kept.map_or_else(|| gpu.readback_buffer("the readback", bytes), Ok)
    }

    pub fn keep_download(&mut self, buffer: wgpu::Buffer) {
        self.download = Some(buffer);
    }
}

impl Buffers {
    /// Records a job for every chunk. Returns `io`, which then holds its results.
    pub fn record_job(&mut self, job: &mut Job, encoder: &mut wgpu::CommandEncoder) -> Result<wgpu::Buffer, Error> {
        let Bound { io, bind_group, .. } = self.staging.fill(&self.gpu, job, encoder)?;
        let mut pass = encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("tumble job"), timestamp_writes: None });
        pass.set_bind_group(1, &bind_group, &[]);
        for (pipeline, invocations) in &job.passes {
            pass.set_pipeline(pipeline);
            let workgroups = invocations.div_ceil(WORKGROUP);
            let lines = workgroups.div_ceil(MAX_WORKGROUPS as u32);
            for chunk in &self.chunks {
                pass.set_bind_group(0, &chunk.bind_groups[1], &[]);
                pass.dispatch_workgroups(workgroups.div_ceil(lines), lines, 1);
            }
        }
        self.end_pass(pass, &self.chunks[self.chunks.len() - 1]);
        Ok(io)
    }
}
