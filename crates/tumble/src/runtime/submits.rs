//! Submits a group's commands, and proves that they have finished.
//!
//! A driver's watchdog kills commands that run too long, and Metal then reports them as finished. So on a GPU every
//! compute pass ends by adding one to a counter, its *stamp*, and so does a submit that has no pass. Whatever the host
//! reads comes with that count. If it falls short, the read is an error, and so is every later one.

use crate::device::download::Download;
use crate::device::pipelines::bind;
use crate::runtime::buffers::Buffers;
use crate::runtime::chunk::Chunk;
use crate::{Error, Gpu};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{MutexGuard, PoisonError};
use tumble_shaders::{Features, Mapping, Variant, kernels};
use wgpu::BufferUsages;

pub struct Stamps {
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
    counter: wgpu::Buffer,
    /// The stamps that have been submitted, and those in the encoder that is open. A group has one open at a time.
    submitted: AtomicU32,
    recorded: AtomicU32,
    #[cfg(test)]
    pub loss: std::sync::Mutex<Option<Loss>>,
}

/// What a test has the driver lose.
#[cfg(test)]
#[derive(Clone, Copy, Debug)]
pub enum Loss {
    /// The submit with this number, from now.
    Submit(u32),
    /// The next pass, while the copies around it run.
    Pass,
}

impl Stamps {
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        let variant = Variant::new(Mapping::Fused { lanes: 1 }, Features::default());
        let pipeline = gpu.pipelines().get(gpu, kernels::jobs::stamp::STAMP, variant)?;
        let counter = gpu.buffer("stamps", 4, BufferUsages::STORAGE | BufferUsages::COPY_SRC)?;
        let unused = gpu.buffer("a job", 0, BufferUsages::UNIFORM)?;
        let buffers = [&unused, &counter].map(wgpu::Buffer::as_entire_buffer_binding);
        Ok(Self {
            pipeline,
            bind_group: bind(gpu, &gpu.pipelines().jobs.arguments, &buffers)?,
            counter,
            submitted: 0.into(),
            recorded: 0.into(),
            #[cfg(test)]
            loss: None.into(),
        })
    }

    /// With the chunk's buffers bound, the stamp waits for every dispatch that has used them.
    fn record(&self, pass: &mut wgpu::ComputePass, chunk: &Chunk) {
        self.recorded.fetch_add(1, Relaxed);
        #[cfg(test)]
        if self.loss.lock().unwrap().take_if(|loss| matches!(loss, Loss::Pass)).is_some() {
            return;
        }
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &chunk.bind_groups[1], &[]);
        pass.set_bind_group(1, &self.bind_group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
    }

    fn expected(&self) -> u32 {
        self.submitted.load(Relaxed).wrapping_add(self.recorded.load(Relaxed))
    }
}

impl Buffers {
    /// Begins to record into another encoder. An earlier one that was never submitted is forgotten.
    pub fn open(&self) {
        self.stamps.iter().for_each(|stamps| stamps.recorded.store(0, Relaxed));
    }

    fn held(&self) -> MutexGuard<'_, Option<wgpu::CommandEncoder>> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps commands back, for the next submit to begin with.
    pub fn hold(&self, encoder: wgpu::CommandEncoder) {
        *self.held() = Some(encoder);
    }

    pub fn is_holding(&self) -> bool {
        self.held().is_some()
    }

    /// Submits the commands that are held, if any.
    pub fn flush(&self) -> Result<(), Error> {
        let held = self.held().take();
        held.map_or(Ok(()), |encoder| self.submit(encoder))
    }

    /// An empty encoder. If submitting the held commands fails, their reports say so.
    pub fn encoder(&self) -> wgpu::CommandEncoder {
        drop(self.flush());
        self.open();
        self.gpu.device().create_command_encoder(&Default::default())
    }

    /// The encoder that is held, or else an empty one. The caller must submit it, or hold it again.
    pub fn resume_encoder(&self) -> wgpu::CommandEncoder {
        let held = self.held().take();
        held.unwrap_or_else(|| self.encoder())
    }

    /// Records into the encoder that is held, or else into an empty one, and returns it. What was held outlasts a failure.
    pub fn resume<T>(
        &mut self,
        record: impl FnOnce(&mut Self, &mut wgpu::CommandEncoder) -> Result<T, Error>,
    ) -> Result<(wgpu::CommandEncoder, T), Error> {
        let (was_holding, mut encoder) = (self.is_holding(), self.resume_encoder());
        match record(self, &mut encoder) {
            Ok(outcome) => Ok((encoder, outcome)),
            Err(error) if was_holding => self.submit(encoder).and(Err(error)),
            Err(error) => Err(error),
        }
    }

    /// Ends a pass whose last dispatch was for this chunk.
    pub fn end_pass(&self, mut pass: wgpu::ComputePass, chunk: &Chunk) {
        self.stamps.iter().for_each(|stamps| stamps.record(&mut pass, chunk));
    }

    /// Counts what has been recorded as submitted. The application submits an encoder of its own by itself.
    pub fn hand_over(&self) {
        self.stamps.iter().for_each(|own| _ = own.submitted.fetch_add(own.recorded.swap(0, Relaxed), Relaxed));
    }

    pub fn stamps_submitted(&self) -> u32 {
        self.stamps.as_ref().map_or(0, |own| own.submitted.load(Relaxed))
    }

    pub fn has_unsubmitted_stamps(&self) -> bool {
        self.stamps.as_ref().is_some_and(|own| own.recorded.load(Relaxed) != 0)
    }

    /// Forgets the commands of an encoder that the application has dropped. `stamps` had been submitted before it.
    pub fn take_back(&mut self, stamps: u32) {
        self.stamps.iter().for_each(|own| own.submitted.store(stamps, Relaxed));
        self.chunks.iter_mut().for_each(|chunk| chunk.has_lost_params = true);
    }

    fn stamp_if_unstamped(&self, encoder: &mut wgpu::CommandEncoder) {
        if self.stamps.as_ref().is_some_and(|stamps| stamps.recorded.load(Relaxed) == 0) {
            self.end_pass(encoder.begin_compute_pass(&Default::default()), &self.chunks[0]);
        }
    }

    pub fn submit(&self, mut encoder: wgpu::CommandEncoder) -> Result<(), Error> {
        self.stamp_if_unstamped(&mut encoder);
        #[cfg(test)]
        self.lose(&mut encoder);
        self.gpu.submit(encoder).map(|_| self.hand_over())
    }

    /// Has a buffer of [`Gpu::readback_buffer`] mapped after the commands that fill it.
    pub fn download_after(&self, encoder: &mut wgpu::CommandEncoder, buffer: wgpu::Buffer) -> Download {
        self.stamp_if_unstamped(encoder);
        if let Some(stamps) = &self.stamps {
            encoder.copy_buffer_to_buffer(&stamps.counter, 0, &buffer, Download::stamp_offset(&buffer), 4);
        }
        #[cfg(test)]
        self.lose(encoder);
        Download::after(encoder, buffer, self.stamps.as_deref().map(Stamps::expected))
    }

    /// Like `download_after`, and submits the commands.
    pub fn download(&self, mut encoder: wgpu::CommandEncoder, buffer: wgpu::Buffer) -> Result<Download, Error> {
        let download = self.download_after(&mut encoder, buffer);
        download.submit(&self.gpu, encoder).inspect(|_| self.hand_over())
    }

    #[cfg(test)]
    fn lose(&self, encoder: &mut wgpu::CommandEncoder) {
        let Some(mut loss) = self.stamps.as_ref().map(|stamps| stamps.loss.lock().unwrap()) else { return };
        if let Some(Loss::Submit(number)) = *loss {
            *loss = number.checked_sub(1).map(Loss::Submit);
            if number == 0 {
                *encoder = self.gpu.device().create_command_encoder(&Default::default());
            }
        }
    }
}
