//! The tables of `shaders/joints` and `shaders/articulation`.

pub mod linkage;
mod rounds;
pub mod rows;
pub mod segments;
