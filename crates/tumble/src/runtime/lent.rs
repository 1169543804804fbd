//! The application's command encoder, while calls go into it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub const ADVICE: &str = "it is in a recording; make it before Simulation::record, or after the submit";

/// The application's encoder, which every group can reach.
#[derive(Clone)]
pub struct Lent(Arc<Mutex<wgpu::CommandEncoder>>);

impl Lent {
    pub fn new(encoder: wgpu::CommandEncoder) -> Self {
        Self(Arc::new(Mutex::new(encoder)))
    }

    pub fn encoder(&self) -> MutexGuard<'_, wgpu::CommandEncoder> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
