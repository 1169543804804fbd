//! Waiting for the GPU without going deaf to Ctrl-C.

use crate::error::Result;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

/// Taking the GIL can cost a whole switch interval, so signals are looked for only this often.
const PATIENCE: Duration = Duration::from_millis(50);
/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Runs Python's signal handlers now and then, in a call that has released the GIL.
pub struct Signals(Instant);

impl Signals {
    pub fn new() -> Self {
        Self(Instant::now())
    }

    pub fn check(&mut self) -> Result<()> {
        if self.0.elapsed() >= PATIENCE {
            Python::try_attach(|py| py.check_signals()).transpose()?;
            self.0 = Instant::now();
        }
        Ok(())
    }
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

/// A signal drops the future, which Tumble's reads allow at any point.
pub fn wait_for<T>(future: impl Future<Output = std::result::Result<T, tumble::Error>>) -> Result<T> {
    let (waker, mut signals) = (Waker::from(Arc::new(Unpark(thread::current()))), Signals::new());
    let mut future = std::pin::pin!(future);
    loop {
        if let Poll::Ready(outcome) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
            return Ok(outcome?);
        }
        thread::park_timeout(PATIENCE);
        signals.check()?;
    }
}

/// Does long work that cannot be cut short on another thread, which a signal leaves to finish alone.
pub fn aside<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let ((sender, receiver), mut signals) = (mpsc::channel(), Signals::new());
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || drop(sender.send(work())));
    worker.map_err(PyErr::from)?;
    loop {
        match receiver.recv_timeout(PATIENCE) {
            Ok(outcome) => return outcome,
            Err(RecvTimeoutError::Timeout) => signals.check()?,
            Err(RecvTimeoutError::Disconnected) => return Err(PyRuntimeError::new_err("the call failed midway").into()),
        }
    }
}
