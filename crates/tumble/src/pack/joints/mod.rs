//! The tables of `shaders/joints` and `shaders/articulation`.

mod colours;
pub mod joint_graph;
pub mod rows;
pub mod segments;
