//! The WGSL of the Tumble physics engine, and the composer that specialises it to a scene.
//!
//! This crate is a part of `tumble` and changes with it. It makes no promise of stability to other users.

mod compose;
pub mod contract;
mod module;
mod multibody;
mod operation;
mod region;
mod variant;

pub use compose::{ComposeError, Composer};
pub use module::{Kernel, Module};
pub use multibody::{
    AXIS_WORK_QUADS, BlockLayout, GPU_LANES, MOST_SWEEPS, SEGMENT_WORK_QUADS, SWEEPS_FOR_FEW, Unrolled,
};
pub use operation::Operation;
pub use region::{Arena, Region};
pub use variant::{Features, Mapping, Variant};

/// Every entry point, by its file: `fn resume` of `jobs/derive.wgsl` is `kernels::jobs::derive::RESUME`.
pub mod kernels {
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}

/// The WGSL that cameras shade with, for pictures to use too. It needs a function `word(first_quad, index)` that reads
/// textures.
pub fn shading() -> String {
    let lines = include_str!("../looks/shading.wgsl").lines().filter(|line| !line.starts_with("import "));
    String::from_iter(lines.flat_map(|line| [line, "\n"])) + &contract::declarations("looks::shading")
}

/// Environments that share a workgroup in the fused schedule: one SIMD vector on a CPU, one cache line of quads on a GPU.
pub const FUSED_TILE: u32 = 8;
/// Environments that share a workgroup of an unrolled kernel.
pub const UNROLLED_WORKGROUP: u32 = 32;
/// Invocations in a workgroup of every other kernel.
pub const WORKGROUP: u32 = 64;
/// Each colour costs a sweep a barrier. A brick-laid pile needs about ten.
pub const COLOURS: u32 = 12;
/// Attempts at bidding for colours in a step. Every attempt but the first colours up to one new contact on each body.
pub const COLOUR_ATTEMPTS: u32 = 8;
/// Words that one workgroup of the scan covers.
pub const SCAN_BLOCK: u32 = 1024;
/// Items that one invocation of the sort covers.
pub const SORT_RUN: u32 = 64;
/// Words at the start of the word arena that belong to no environment.
pub const WORD_HEADER: u32 = 32;
