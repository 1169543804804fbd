//! The tables of `shaders/particles`.

mod elements;
mod lattice;
pub mod sizes;
pub mod tables;
