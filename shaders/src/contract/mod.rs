//! What the host and the shaders share, declared once.
//!
//! Each declaration is a Rust item, and names a WGSL module to which the composer adds it.

#[macro_use]
mod declare;

mod buffers;
mod constants;
mod parameters;

pub use buffers::*;
pub use constants::*;
pub use declare::Words;
pub use parameters::*;

/// The WGSL that belongs to a module such as `common::tables`.
pub(crate) fn declarations(module: &str) -> String {
    [buffers::wgsl_for, constants::wgsl_for, parameters::wgsl_for].map(|of_file| of_file(module)).concat()
}
