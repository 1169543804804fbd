//! Physics of rigid bodies, robots and particles, whose whole pipeline is WGSL compute on wgpu, over thousands of environments at once.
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

mod atlas;
mod batch;
mod builder;
mod chunk;
mod config;
mod describe;
mod drive;
mod error;
mod exceptions;
mod fixed_step;
mod fused;
mod geometry;
mod gpu;
mod group;
#[doc(hidden)]
pub mod internal;
mod job;
mod joints;
mod journal;
mod mapping;
mod mass;
mod media;
mod mirror;
mod multibody;
mod observe;
#[cfg(test)]
mod oracles;
mod params;
mod particles;
mod pipelines;
mod plan;
mod pool;
mod port;
mod probes;
mod profile;
mod program;
mod query;
mod randomise;
mod readback;
mod recording;
mod registry;
mod reset;
mod rest;
mod roster;
mod scan;
mod scenery;
mod selection;
mod sensors;
mod simulation;
mod snapshot;
mod sort;
mod state;
mod structure;
mod tables;
mod topology;
mod transfer;
mod values;
mod wide;
mod write;

pub use builder::SimulationBuilder;
pub use error::Error;
pub use fixed_step::FixedStep;
pub use gpu::Gpu;
pub use group::Group;
pub use observe::Observation;
pub use particles::control::Particles;
pub use plan::{Plan, Schedule};
pub use probes::{Probes, Ray, Volume};
pub use profile::PassTime;
pub use query::{
    Acceleration, Answer, Contact, Decode, Event, EventKind, ImuReading, JointForce, JointState, MergedGroup, Overlap,
    Particle, ParticleForce, Party, Query, RayHit,
};
pub use recording::Recording;
pub use selection::Envs;
pub use simulation::Simulation;
pub use snapshot::Snapshot;
pub use state::{Aabb, Bounds, Fault, State, Status};
pub use tumble_scene::*;
pub use values::{Items, Value, Values};
pub use wgpu;

/// WGSL to put before a shader of your own: the structs of Tumble's buffers, and a few functions for poses.
///
#[doc = concat!("```wgsl\n", include_str!("layouts.wgsl"), "```")]
pub const WGSL: &str = include_str!("layouts.wgsl");
