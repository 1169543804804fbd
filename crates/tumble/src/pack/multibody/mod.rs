//! The tables of `shaders/multibody`: the trees, and the step in joint space that serves MuJoCo's contact model.

pub mod model;
pub mod parameters;
mod segments;
pub mod table;
pub mod unrolling;

pub use parameters::pair_count;
pub use segments::is_attached;
