//! The shared scenes that have particles.

use crate::{Collider, ParticleSetHandle, Scene, SceneError, Shape};
use glam::Vec3;

/// The floor and the four endless walls of a tank that reaches from the origin to this X and Z.
pub fn tank(size: Vec3) -> [Collider; 5] {
    let wall = |normal: Vec3| Collider::new(Shape::Plane { normal }).position(-normal.min(Vec3::ZERO) * size);
    [Vec3::Y, Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].map(wall)
}

/// A cube of water, so many particles a side, in a corner of a closed tank. The first is a spacing from each wall.
pub fn dam(side: usize) -> Result<(Scene, ParticleSetHandle), SceneError> {
    super::fixtures::wide_dam(side, 1)
}
