//! The tables of `shaders/joints` and `shaders/articulation`.

pub mod joint_graph;
mod colours;
pub mod rows;
pub mod segments;
