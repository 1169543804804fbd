//! The tables of `shaders/particles`.

mod elements;
mod lattice;
pub mod sizes;
mod strands;
pub mod tables;
