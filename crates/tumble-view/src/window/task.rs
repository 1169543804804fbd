//! Work on another thread, so that the window goes on drawing.

use crate::Error;
use eframe::egui::ProgressBar;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use tumble::Progress;

/// How often a window that waits for a task draws a frame.
pub const POLL: Duration = Duration::from_millis(100);

pub struct Task<T> {
    doing: &'static str,
    outcome: mpsc::Receiver<Result<T, Error>>,
    progress: Arc<Mutex<Option<Progress>>>,
}

impl<T: Send + 'static> Task<T> {
    pub fn start(
        doing: &'static str,
        work: impl FnOnce(&dyn Fn(Progress)) -> Result<T, Error> + Send + 'static,
    ) -> Result<Self, Error> {
        let ((sender, outcome), progress) = (mpsc::channel(), Arc::<Mutex<_>>::default());
        let told = progress.clone();
        let report = move |own| *told.lock().unwrap_or_else(PoisonError::into_inner) = Some(own);
        let started = std::thread::Builder::new().spawn(move || drop(sender.send(work(&report))));
        started.map(|_| Self { doing, outcome, progress }).map_err(|cause| Error::Window(cause.to_string()))
    }

    /// Waits at most so long for the task in a slot, and empties the slot if it has ended.
    pub fn finish(slot: &mut Option<Self>, patience: Duration) -> Result<Option<T>, Error> {
        let Some(task) = slot.take() else { return Ok(None) };
        match task.outcome.recv_timeout(patience) {
            Ok(outcome) => return outcome.map(Some),
            Err(RecvTimeoutError::Disconnected) => return Err(Error::Window(format!("{} stopped", task.doing))),
            Err(RecvTimeoutError::Timeout) => *slot = Some(task),
        }
        Ok(None)
    }

    pub fn bar(&self) -> ProgressBar {
        let progress = *self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        let text =
            progress.map_or(self.doing.into(), |own| format!("Compiling kernels: {} of {}", own.done, own.total));
        ProgressBar::new(progress.map_or(0.0, Progress::fraction)).text(text)
    }
}
