//! The shared scenes that have hulls and terrain.

use super::topple_kick;
use crate::{Body, BodyState, Collider, Compound, HeightField, Hull, Mesh, Scene, SceneError, Shape};
use glam::{Quat, Vec2, Vec3, vec3};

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

/// The vertices and triangles that a height field stands for.
pub fn triangles_of(field: &HeightField) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let (columns, rows) = (field.columns() as u32, field.rows() as u32);
    let cell = field.size() / Vec2::new((columns - 1) as f32, (rows - 1) as f32);
    let vertex = |(at, &height): (u32, _)| {
        let place = Vec2::new((at % columns) as f32, (at / columns) as f32) * cell - 0.5 * field.size();
        vec3(place.x, height, place.y)
    };
    let cells = (0..columns * (rows - 1)).filter(|at| at % columns != columns - 1);
    let halves = |at: u32| [[at, at + columns, at + 1], [at + columns + 1, at + 1, at + columns]];
    ((0..).zip(field.heights()).map(vertex).collect(), cells.flat_map(halves).collect())
}

/// Fifteen balls, capsules, cubes, cylinders and hulls of 32 points, and a [`terrain`] as a mesh. Each environment
/// places them by [`rolling_start`].
pub fn rolling(cells: usize, cell_size: f32) -> Result<Scene, SceneError> {
    let (vertices, triangles) = triangles_of(&terrain(cells, cell_size)?);
    let mut scene = Scene::new();
    scene.add_collider(Collider::new(Mesh::new(&vertices, &triangles)?));
    let colliders = [
        Collider::ball(0.25),
        Collider::capsule(0.15, 0.15),
        Collider::cuboid(0.2, 0.2, 0.2),
        Collider::cylinder(0.2, 0.25),
        Collider::new(faceted_ball(32, 0.28)?),
    ];
    for collider in colliders.iter().cycle().take(15) {
        scene.add_body(Body::dynamic().collider(collider.clone()));
    }
    Ok(scene)
}

/// Where a body of [`rolling`] starts on a terrain of this width: in a block of 5 x 3, somewhere in the middle half.
pub fn rolling_start(env: usize, body: usize, width: f32) -> BodyState {
    let ((spot, _), (velocity, spin)) = (topple_kick(env, 15), topple_kick(env, body));
    let at = spot * width / 12.0 + vec3((body % 5) as f32 - 2.0, 0.0, (body / 5) as f32 - 1.0);
    let state = BodyState::default().position(at.with_y(terrain_height(at.x, at.z) + 0.5));
    state.linear_velocity(velocity.with_y(0.0)).angular_velocity(spin)
}

/// Adds bodies that are switched off, with every kind of shape, a bounce and CCD. Scenes that have them share their
/// pipelines, whatever else they hold.
#[doc(hidden)]
pub fn every_shape(scene: &mut Scene) -> Result<(), SceneError> {
    let field = terrain(1, 1.0)?;
    let (vertices, triangles) = triangles_of(&field);
    let parts = [Collider::capsule(1.0, 1.0), Collider::cuboid(1.0, 2.0, 3.0), Collider::cone(1.0, 1.0)];
    let shapes = parts.map(|part| part.shape).into_iter().chain([Shape::from(faceted_ball(4, 1.0)?)]);
    let compound = Compound::new(shapes.map(|shape| (shape, Vec3::ZERO, Quat::IDENTITY)))?;
    scene.add_body(Body::dynamic().enabled(false).ccd(true).collider(Collider::new(compound).restitution(0.5)));
    let fixed = [Collider::new(Mesh::new(&vertices, &triangles)?), Collider::new(field), Collider::plane()];
    scene.add_body(fixed.into_iter().fold(Body::fixed().enabled(false), Body::collider));
    Ok(())
}
