//! The host's side of the step in joint space (`shaders/multibody`), which serves MuJoCo's contact model.

mod control;
pub mod features;
pub mod model;
pub mod parameters;
pub mod passes;
mod segments;
mod unrolling;
