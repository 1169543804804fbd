//! Pictures of a simulation, drawn straight from its buffers; and with the feature `window`, an interactive viewer.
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
//! let pixels = Renderer::new().render(&mut sim, 0..4, &Camera::new(320, 240))?;
//! assert_eq!(pixels.len(), 320 * 240 * 3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![warn(missing_docs)]

mod camera;
mod canvas;
mod framing;
#[cfg(not(target_arch = "wasm32"))]
mod picture;
mod pipelines;
mod renderer;
mod sea;
mod stage;
mod swarms;
#[cfg(feature = "window")]
mod window;

pub use camera::Camera;
pub use renderer::Renderer;
#[cfg(feature = "window")]
pub use window::Viewer;

/// Why there is no picture, or no window.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The simulation or its device refused.
    #[error(transparent)]
    Simulation(#[from] tumble::Error),
    /// The system has no display to open a window on.
    #[error("there is no display to open a window on")]
    NoDisplay,
    /// The window could not be opened, or failed.
    #[error("the window failed: {0}")]
    Window(String),
    /// A field of the camera, or the choice of environments, is out of its range.
    #[error("the picture: {field} is {value}; {reason}")]
    #[non_exhaustive]
    Invalid {
        /// The field's name.
        field: &'static str,
        /// Its value, as text.
        value: String,
        /// What it must be.
        reason: String,
    },
}

impl Error {
    fn invalid(field: &'static str, value: impl std::fmt::Debug, reason: impl Into<String>) -> Self {
        Self::Invalid { field, value: format!("{value:?}"), reason: reason.into() }
    }
}

impl From<tumble::SceneError> for Error {
    fn from(cause: tumble::SceneError) -> Self {
        Self::Simulation(cause.into())
    }
}
