//! A buffer on its way to the host.

use crate::{Error, Gpu};
use futures_intrusive::sync::ManualResetEvent;
use std::sync::Arc;

/// How a future gets the GPU's callbacks to run.
#[derive(Clone, Copy)]
pub enum Wait {
    /// It blocks the thread, so it is ready at its first poll.
    Blocking,
    InBackground,
}

pub struct Mapping {
    buffer: wgpu::Buffer,
    submission: wgpu::SubmissionIndex,
    done: Arc<ManualResetEvent>,
}

impl Mapping {
    /// Submits the commands that fill the buffer, and asks for it to be mapped after them.
    pub fn submit(gpu: &Gpu, encoder: wgpu::CommandEncoder, buffer: wgpu::Buffer) -> Result<Self, Error> {
        let done = Arc::new(ManualResetEvent::new(false));
        let signal = done.clone();
        let submission = gpu.catching(|| {
            let submission = gpu.queue().submit([encoder.finish()]);
            // A failure shows when the bytes are asked for.
            buffer.map_async(wgpu::MapMode::Read, .., move |_| signal.set());
            submission
        })?;
        gpu.check()?;
        Ok(Self { buffer, submission, done })
    }

    pub fn is_done(&self) -> bool {
        self.done.is_set()
    }

    pub async fn wait(&self, gpu: &Gpu, wait: Wait) -> Result<(), Error> {
        if !self.is_done() {
            match wait {
                Wait::Blocking => gpu.wait_for(self.submission.clone())?,
                Wait::InBackground => gpu.poll_in_background(self.submission.clone())?,
            }
            self.done.wait().await;
        }
        gpu.check()
    }

    /// The mapping must be done.
    pub fn read<T>(&self, convert: impl FnOnce(&[u8]) -> T) -> Result<T, Error> {
        let bytes =
            self.buffer.get_mapped_range(..).map_err(|cause| Error::device(format!("a readback failed: {cause}")))?;
        Ok(convert(&bytes))
    }

    /// Gives the buffer back, to be used again.
    pub fn into_buffer(self) -> wgpu::Buffer {
        self.buffer.unmap();
        self.buffer
    }
}
