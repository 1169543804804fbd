//! A buffer on its way to the host.

use crate::{Error, Gpu};
use futures_intrusive::sync::ManualResetEvent;
use std::sync::Arc;

/// How a future gets the GPU's callbacks to run.
#[derive(Clone, Copy)]
pub enum Wait {
    /// The future blocks the thread, and so is ready at its first poll.
    Blocking,
    InBackground,
}

pub struct Download {
    buffer: wgpu::Buffer,
    /// Unknown if the application submits the commands.
    submission: Option<wgpu::SubmissionIndex>,
    done: Arc<ManualResetEvent>,
}

/// Sets its event when it is dropped, so that a callback that never runs leaves nobody waiting.
struct Signal(Arc<ManualResetEvent>);

impl Drop for Signal {
    fn drop(&mut self) {
        self.0.set();
    }
}

const UNSUBMITTED: &str = "the encoder that Simulation::record was given has not been submitted";

impl Download {
    /// Submits the commands that fill the buffer, and asks for it to be mapped after them.
    pub fn submit(gpu: &Gpu, encoder: wgpu::CommandEncoder, buffer: wgpu::Buffer) -> Result<Self, Error> {
        let mapping = Self::after(&encoder, buffer);
        let submission = gpu.catching(|| gpu.queue().submit([encoder.finish()]))?;
        gpu.check()?;
        Ok(Self { submission: Some(submission), ..mapping })
    }

    /// Asks for the buffer to be mapped after commands that someone else will submit.
    pub fn after(encoder: &wgpu::CommandEncoder, buffer: wgpu::Buffer) -> Self {
        let done = Arc::new(ManualResetEvent::new(false));
        let signal = Signal(done.clone());
        // A failure shows when the bytes are asked for.
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |_| drop(signal));
        Self { buffer, submission: None, done }
    }

    pub fn is_done(&self) -> bool {
        self.done.is_set()
    }

    pub async fn wait(&self, gpu: &Gpu, wait: Wait) -> Result<(), Error> {
        if !self.is_done() {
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

    /// Converts the buffer's bytes. The mapping must be done.
    pub fn read<T>(&self, convert: impl FnOnce(&[u8]) -> T) -> Result<T, Error> {
        let bytes = self.buffer.get_mapped_range(..).map_err(|cause| match self.submission {
            Some(_) => Error::device(format!("a readback failed: {cause}")),
            None => Error::WouldWait(UNSUBMITTED),
        })?;
        Ok(convert(&bytes))
    }

    /// Gives the buffer back, to be used again.
    pub fn into_buffer(self) -> wgpu::Buffer {
        self.buffer.unmap();
        self.buffer
    }
}
