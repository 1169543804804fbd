//! What Tumble's other crates and its tests need beyond the public API. None of it is covered by the promise of
//! stability: it may change in any release.
#![allow(missing_docs)]

pub use crate::api::query::{Placement, placements};
pub use tumble_scene::internal::*;

use crate::{Envs, Error, Gpu, Observation, Simulation};
use wgpu::{Buffer, BufferUsages};

/// Reaches the `pub(crate)` methods of the same names.
pub trait GpuExt {
    fn is(&self, other: &Gpu) -> bool;
    fn catching<T>(&self, create: impl FnOnce() -> T) -> Result<T, Error>;
    fn buffer(&self, label: &str, size: u64, usage: BufferUsages) -> Result<Buffer, Error>;
    fn buffer_with(&self, label: &str, bytes: &[u8], usage: BufferUsages) -> Result<Buffer, Error>;
}

impl GpuExt for Gpu {
    fn is(&self, other: &Gpu) -> bool {
        Gpu::is(self, other)
    }

    fn catching<T>(&self, create: impl FnOnce() -> T) -> Result<T, Error> {
        Gpu::catching(self, create)
    }

    fn buffer(&self, label: &str, size: u64, usage: BufferUsages) -> Result<Buffer, Error> {
        Gpu::buffer(self, label, size, usage)
    }

    fn buffer_with(&self, label: &str, bytes: &[u8], usage: BufferUsages) -> Result<Buffer, Error> {
        Gpu::buffer_with(self, label, bytes, usage)
    }
}

/// Reaches the `pub(crate)` methods of the same names.
pub trait SimulationExt {
    fn check_not_recording(&self) -> Result<(), Error>;
    fn has_readings(&self, envs: Envs, observation: Observation) -> Result<bool, Error>;
    fn rehearse<T>(&mut self, calls: impl FnOnce(&mut Simulation) -> T) -> T;
}

impl SimulationExt for Simulation {
    fn check_not_recording(&self) -> Result<(), Error> {
        Simulation::check_not_recording(self)
    }

    fn has_readings(&self, envs: Envs, observation: Observation) -> Result<bool, Error> {
        Simulation::has_readings(self, envs, observation)
    }

    fn rehearse<T>(&mut self, calls: impl FnOnce(&mut Simulation) -> T) -> T {
        Simulation::rehearse(self, calls)
    }
}
