//! Particles: what their kernels in `shaders/particles` need, and the calls for them.

pub mod control;
mod elements;
mod lattice;
pub mod passes;
pub mod sizes;
pub mod tables;
