//! The wgpu device, its pipelines and its buffers. It knows no physics.

pub mod download;
pub mod gpu;
pub mod pipelines;
pub mod pool;
pub mod shader_files;
pub mod warming;
