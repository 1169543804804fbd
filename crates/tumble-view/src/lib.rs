//! Pictures of a simulation, drawn on its own device with no display. Only the pixels come to the host.
//!
//! ```
//! use tumble::{Body, Collider, Gpu, Scene, Simulation, glam::Vec3};
//! use tumble_view::{Camera, Renderer};
//!
//! let mut scene = Scene::new();
//! scene.add_collider(Collider::plane());
//! scene.add_body(Body::dynamic().position(Vec3::Y).collider(Collider::ball(0.5)));
//! let mut sim = Simulation::new(&Gpu::new()?, &scene, 4)?;
//!
//! let pixels = Renderer::new().render(&mut sim, 3, &Camera::new(320, 240))?;
//! assert_eq!(pixels.len(), 320 * 240 * 3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![warn(missing_docs)]

mod camera;
mod canvas;
mod meshes;
mod pipelines;
mod renderer;
mod stage;

pub use camera::Camera;
pub use renderer::Renderer;

/// Why there is no picture.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The simulation or its device refused.
    #[error(transparent)]
    Simulation(#[from] tumble::Error),
    /// A field of the camera is out of its range.
    #[error("the camera: {field} is {value}; {reason}")]
    #[non_exhaustive]
    Camera {
        /// The field's name.
        field: &'static str,
        /// Its value, as text.
        value: String,
        /// What it must be.
        reason: String,
    },
}
