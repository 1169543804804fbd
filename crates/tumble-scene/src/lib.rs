//! What a Tumble world is: plain data, builders, validation, mass properties and the scene file. No GPU.
//!
//! ```
//! use tumble_scene::{Body, Collider, Scene, glam::vec3};
//!
//! let mut scene = Scene::new();
//! scene.add_collider(Collider::plane());
//! let ball = scene.add_body(Body::dynamic().position(vec3(0., 3., 0.)).collider(Collider::ball(0.5)));
//! assert!(scene.mass_properties(ball)?.mass > 500.0);
//! assert_eq!(Scene::from_toml(&scene.to_toml()?)?, scene);
//! # Ok::<(), tumble_scene::SceneError>(())
//! ```
#![warn(missing_docs)]

// These come first, since later modules use their macros.
#[macro_use]
mod property;
#[macro_use]
mod axis;
#[macro_use]
mod body;
#[macro_use]
mod collider;
#[macro_use]
mod joint;

mod actuator;
mod added_mass;
mod adoption;
mod assembly;
mod attaching;
mod cable;
pub mod catalogue;
mod character;
mod contacts;
mod draft;
mod effector;
mod error;
mod exceptions;
mod file;
mod freedoms;
mod imu;
mod inputs;
#[doc(hidden)]
pub mod internal;
mod joining;
mod keyframe;
mod looks;
mod mass;
mod media;
mod model;
mod particles;
pub mod planar;
mod pose;
mod rest;
mod scaling;
mod scene;
mod sensor;
mod settings;
mod shape;
mod site;
mod slots;
mod soft;
mod state;
mod substeps;
mod text;
mod tree;
mod validate;
mod variant;
mod visual;

pub use actuator::{Actuator, ActuatorKind};
pub use added_mass::AddedMass;
pub use assembly::Assembly;
pub use axis::{JointAxis, Motor, MotorDynamics};
pub use body::{Body, BodyKind, Damping, ParticleCoupling};
pub use cable::Sheave;
pub use character::Character;
pub use collider::{Collider, CollisionGroups, CombineRule};
pub use contacts::{ContactReading, Contacts, Party};
pub use effector::{EffectorControl, EndEffector};
pub use error::SceneError;
pub use exceptions::{ContactPair, Exclusion};
pub use freedoms::Freedom;
pub use glam;
pub use imu::Imu;
pub use joint::{AxisHandle, Joint, JointHandle, JointKind};
pub use keyframe::Keyframe;
pub use looks::{CameraSensor, Drawn, Light, Material, Sky, Texture, Wrap};
pub use mass::MassProperties;
pub use media::{Air, Water, Waves};
pub use model::{Fit, Fitted, Model, ModelLook, ModelNode};
pub use particles::{
    Cloth, Drain, Emitter, FluidSurface, ParticleKind, ParticleMaterial, ParticleOffsets, ParticleSet,
    ParticleSetHandle, ParticleSystem, ParticleSystemHandle, Pin, SoftBody,
};
pub use rest::{Merge, SelectiveWake, Sleep};
pub use scene::{BodyHandle, ColliderHandle, Scene};
pub use sensor::{Sensor, SensorKind, Subject};
pub use settings::{FrictionModel, Settings};
pub use shape::{Compound, Decomposition, HeightField, Hull, Mesh, Polygon, Polyline, Shape};
pub use site::Site;
pub use soft::{ContactModel, FrictionCone, Integrator, Softness};
pub use state::BodyState;
pub use substeps::Substeps;
pub use text::TextWarning;
pub use variant::Variant;
pub use visual::Visual;
