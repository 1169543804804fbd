//! What the host and the shaders share, declared once.
//!
//! Each declaration is a Rust item, and names a WGSL module to which the composer adds it.

#[macro_use]
mod declare;

mod atlas_records;
mod buffers;
mod constants;
mod job_records;
mod looks;
mod parameters;
mod topology;

pub use atlas_records::*;
pub use buffers::*;
pub use constants::*;
pub use declare::Words;
pub use job_records::*;
pub use looks::*;
pub use parameters::*;
pub use topology::*;

/// The WGSL that belongs to a module such as `common::tables`.
pub(crate) fn declarations(module: &str) -> String {
    [
        atlas_records::wgsl_for,
        buffers::wgsl_for,
        constants::wgsl_for,
        job_records::wgsl_for,
        looks::wgsl_for,
        parameters::wgsl_for,
        topology::wgsl_for,
    ]
    .map(|of_file| of_file(module))
    .concat()
}
