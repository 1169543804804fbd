//! Rigid-body physics whose whole pipeline is WGSL compute on wgpu, over thousands of environments at once.
//!
//! ```
//! use tumble::{Body, Collider, Gpu, Scene, Simulation, glam::vec3};
//!
//! let mut scene = Scene::new();
//! scene.add_collider(Collider::plane());
//! let ball = scene.add_body(Body::dynamic().position(vec3(0., 3., 0.)).collider(Collider::ball(0.5)));
//!
//! let gpu = Gpu::new()?;
//! let mut sim = Simulation::new(&gpu, &scene, 4096)?;
//! sim.step(60)?;
//! let height = sim.read()?.body(17, ball)?.position.y;
//! assert!((height - 0.5).abs() < 1e-3);
//! # Ok::<(), tumble::Error>(())
//! ```
#![warn(missing_docs)]

mod builder;
mod chunk;
mod error;
mod fused;
mod gpu;
mod group;
mod journal;
mod mapping;
#[cfg(test)]
mod oracles;
mod params;
mod pipelines;
mod plan;
mod profile;
mod program;
mod readback;
mod registry;
mod scan;
mod simulation;
mod sort;
mod state;
mod tables;
mod wide;

pub use builder::SimulationBuilder;
pub use error::Error;
pub use gpu::Gpu;
pub use plan::{Plan, Schedule};
pub use profile::PassTime;
pub use simulation::Simulation;
pub use state::{Aabb, BodyState, Bounds, Envs, Fault, State, Status};
pub use tumble_scene::*;
pub use wgpu;
