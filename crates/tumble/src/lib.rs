//! Physics of rigid bodies, robots and particles, whose whole pipeline is WGSL compute on wgpu, over thousands of
//! environments at once.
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
// What wgpu makes in a browser cannot leave its thread.
#![cfg_attr(target_arch = "wasm32", allow(clippy::arc_with_non_send_sync))]

// The layers, from the bottom up. Each imports only from those before it, which `tests/layers.rs` checks.
mod device;

mod layout;

mod pack;

mod step;

mod runtime;

mod api;

mod error;
#[doc(hidden)]
pub mod internal;
#[cfg(test)]
mod oracles;

pub use api::builder::SimulationBuilder;
pub use api::cameras::{Output, Shot};
pub use api::fixed_step::FixedStep;
pub use api::inverse_kinematics::{Ik, IkSolution};
pub use api::needs::Needs;
pub use api::particles::{Emission, Particles};
pub use api::preparation::{Preparation, Progress};
pub use api::probes::{Cast, Probes, Ray, Volume};
pub use api::profile::PassTime;
pub use api::query::{
    Acceleration, Answer, Contact, Decode, Event, EventKind, ImuReading, JointForce, JointState, MergedGroup, Overlap,
    Particle, ParticleForce, Query, RayHit, Ticket,
};
pub use api::readings::Reading;
pub use api::recording::Recording;
pub use api::simulation::Simulation;
pub use api::snapshot::Snapshot;
pub use api::state::{Aabb, Bounds, Fault, State, Status};
pub use api::values::{Items, Value, Values};
pub use device::gpu::Gpu;
pub use error::Error;
pub use layout::observed::Observation;
pub use layout::plan::{Plan, Schedule};
pub use runtime::group::Group;
pub use runtime::noise::{Keys, Noise};
pub use runtime::selection::Envs;
pub use tumble_scene::*;
pub use wgpu;

/// WGSL to put before a shader of your own: the structs of Tumble's buffers, and a few functions for poses.
///
#[doc = concat!("```wgsl\n", include_str!("layouts.wgsl"), "```")]
pub const WGSL: &str = include_str!("layouts.wgsl");
