//! The shared scenes that have hulls and terrain.

use crate::{HeightField, Hull, SceneError};
use glam::{Vec2, Vec3, vec3};

/// The hull of points that are spread evenly over a sphere.
pub fn faceted_ball(points: usize, radius: f32) -> Result<Hull, SceneError> {
    let golden_angle = std::f32::consts::PI * (3.0 - 5f32.sqrt());
    let point = |index: usize| {
        let (y, (sine, cosine)) =
            (1.0 - (2 * index + 1) as f32 / points as f32, (golden_angle * index as f32).sin_cos());
        radius * (vec3(cosine, 0.0, sine) * (1.0 - y * y).sqrt() + y * Vec3::Y)
    };
    Hull::new(&Vec::from_iter((0..points).map(point)))
}

/// Hills 2 m high and 25 m apart, with ripples of 10 cm.
pub fn terrain_height(x: f32, z: f32) -> f32 {
    (0.25 * x).sin() * (0.25 * z).cos() + 0.05 * (1.7 * x + 0.6 * z).sin() * (1.3 * z).cos()
}

/// [`terrain_height`] on a square of so many cells a side.
pub fn terrain(cells: usize, cell_size: f32) -> Result<HeightField, SceneError> {
    let (side, place) = (cells.min(1 << 12) + 1, |index: usize| cell_size * (index as f32 - 0.5 * cells as f32));
    let heights = Vec::from_iter((0..side * side).map(|at| terrain_height(place(at % side), place(at / side))));
    HeightField::new(side, &heights, Vec2::splat(cell_size * cells as f32))
}
