//! The host's side of `shaders/multibody`: the table of trees, and the step in joint space that serves MuJoCo's contact
//! model.

mod control;
pub mod features;
pub mod model;
mod pairs;
pub mod parameters;
pub mod passes;
mod segments;
pub mod table;
pub mod unrolling;

pub use pairs::pair_count;
pub use segments::is_attached;
