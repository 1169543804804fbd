//! The application's command encoder, while calls go into it.

use crate::runtime::mirror::Mirror;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub const ADVICE: &str = "it is in a recording; make it before Simulation::record or after the submit, or declare \
    what it needs with tumble::Needs";

/// What a group goes back to if the application drops the encoder of a recording.
pub struct Checkpoint {
    pub steps: u64,
    pub stamps: u32,
    pub mirror: Mirror,
}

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
