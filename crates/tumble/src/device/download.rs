//! A buffer on its way to the host.

use crate::{Error, Gpu};
use futures_intrusive::sync::ManualResetEvent;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// How a future gets the GPU's callbacks to run.
#[derive(Clone, Copy)]
pub enum Wait {
    /// The future blocks the thread, and so is ready at its first poll.
    Blocking,
    InBackground,
}

/// A buffer that is read back ends with a word for its stamp.
pub const STAMP_BYTES: u64 = 4;

pub struct Download {
    buffer: wgpu::Buffer,
    /// Unknown if the application submits the commands.
    submission: Option<wgpu::SubmissionIndex>,
    done: Arc<ManualResetEvent>,
    was_submitted: Arc<AtomicBool>,
    /// What the last word is if all earlier commands have finished, where they are counted.
    stamp: Option<u32>,
}

/// Sets its event when it is dropped, so that a callback that never runs leaves nobody waiting.
struct Signal(Arc<ManualResetEvent>);

impl Drop for Signal {
    fn drop(&mut self) {
        self.0.set();
    }
}

const UNSUBMITTED: &str = "the encoder that Simulation::record was given has not been submitted";
const UNFINISHED: &str = "a submit did not finish, most likely because the driver's watchdog ended it. The simulation's \
    state is lost; build a new one, and restore a snapshot if there is one";

impl Download {
    pub fn stamp_offset(buffer: &wgpu::Buffer) -> u64 {
        buffer.size() - STAMP_BYTES
    }

    /// Asks for a buffer of [`Gpu::readback_buffer`] to be mapped after the commands that fill it.
    pub fn after(encoder: &wgpu::CommandEncoder, buffer: wgpu::Buffer, stamp: Option<u32>) -> Self {
        let done = Arc::new(ManualResetEvent::new(false));
        let (signal, was_submitted) = (Signal(done.clone()), Arc::new(AtomicBool::new(false)));
        let flag = was_submitted.clone();
        // A failure shows when the bytes are asked for.
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |_| {
            flag.store(true, Ordering::Release);
            drop(signal);
        });
        Self { buffer, submission: None, done, was_submitted, stamp }
    }

    /// Submits those commands, unless the application does.
    pub fn submit(self, gpu: &Gpu, encoder: wgpu::CommandEncoder) -> Result<Self, Error> {
        let submission = gpu.submit(encoder)?;
        gpu.check()?;
        Ok(Self { submission: Some(submission), ..self })
    }

    pub fn is_done(&self) -> bool {
        self.done.is_set()
    }

    /// Whether the application has dropped its encoder without submitting it.
    pub fn is_dropped(&self) -> bool {
        self.submission.is_none() && self.is_done() && !self.was_submitted.load(Ordering::Acquire)
    }

    /// Whether the application may have yet to submit its commands.
    pub fn may_be_unsubmitted(&self) -> bool {
        self.submission.is_none() && !self.is_done()
    }

    pub async fn wait(&self, gpu: &Gpu, wait: Wait) -> Result<(), Error> {
        if !self.is_done() {
            gpu.count_wait();
            let submission = self.submission.clone().unwrap_or_else(|| gpu.queue().submit([]));
            match wait {
                Wait::Blocking => gpu.wait_for(submission)?,
                Wait::InBackground => gpu.poll_in_background(submission)?,
            }
            if matches!(wait, Wait::Blocking) && self.submission.is_none() {
                self.read(|_| ())?;
            }
            self.done.wait().await;
        }
        gpu.check()
    }

    /// The buffer's bytes, with the stamp's at their end. The mapping must be done.
    pub fn view(&self) -> Result<wgpu::BufferView, Error> {
        let view = self.buffer.get_mapped_range(..).map_err(|cause| match self.submission {
            Some(_) => Error::device(format!("a readback failed: {cause}")),
            None if self.is_dropped() => Error::EncoderDropped,
            None => Error::WouldWait(UNSUBMITTED),
        })?;
        let stamp = &view[Self::stamp_offset(&self.buffer) as usize..];
        // Counts wrap round. One is higher than expected if the application held its encoder back past a later submit.
        let shortfall = self.stamp.map_or(0, |expected| expected.wrapping_sub(bytemuck::pod_read_unaligned(stamp)));
        if shortfall.cast_signed() > 0 { Err(Error::device(UNFINISHED)) } else { Ok(view) }
    }

    /// Converts the bytes before the stamp.
    pub fn read<T>(&self, convert: impl FnOnce(&[u8]) -> T) -> Result<T, Error> {
        Ok(convert(&self.view()?[..Self::stamp_offset(&self.buffer) as usize]))
    }

    /// Gives the buffer back, to be used again.
    pub fn into_buffer(self) -> wgpu::Buffer {
        self.buffer.unmap();
        self.buffer
    }
}
