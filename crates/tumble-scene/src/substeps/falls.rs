//! How far particles can fall, which bounds the depth to which an emitter fills a vessel.

use super::boxes::{corners_of, moved, pose};
use crate::{BodyHandle, Collider, Emitter, Scene, Shape};
use glam::{Affine3A, Quat, Vec3};

/// A plane that is steeper than 60 degrees is a wall, and not a floor.
const LEAST_COSINE: f32 = 0.5;

/// The height at which material lies on a collider, or in it. The frame's Y is against gravity, and its origin is the nozzle.
fn floor_of(collider: &Collider, placed: Affine3A) -> Option<f32> {
    let lowest = |points: &[Vec3]| points.iter().map(|&point| placed.transform_point3(point).y).reduce(f32::min);
    match &collider.shape {
        Shape::Plane { normal } => {
            let normal = placed.transform_vector3(*normal).normalize();
            (normal.y > LEAST_COSINE).then(|| normal.dot(placed.translation.into()) / normal.y)
        }
        Shape::HeightField(field) => lowest(&field.vertices()),
        Shape::Polyline(line) => lowest(line.wall().vertices()),
        Shape::Mesh(mesh) => lowest(mesh.vertices()),
        shape @ Shape::Compound(_) => moved(corners_of(shape), placed).map(|[low, _]| low.y),
        convex => moved(corners_of(convex), placed).map(|[_, high]| high.y),
    }
}

/// The height of an emitter above the lowest floor of its scene, as that starts. It is 0 if there is none below it.
pub fn fall_height(scene: &Scene, emitter: &Emitter) -> f32 {
    let up = (-scene.settings.effective_gravity()).try_normalize().unwrap_or(Vec3::Y);
    let frame = |body: Option<BodyHandle>| {
        body.and_then(|body| scene.body(body).ok())
            .map_or(Affine3A::IDENTITY, |body| pose(body.position, body.rotation))
    };
    let nozzle = frame(emitter.body).transform_point3(emitter.position);
    let from_world = Affine3A::from_quat(Quat::from_rotation_arc(up, Vec3::Y)) * Affine3A::from_translation(-nozzle);
    let solid = scene.colliders().filter(|(.., collider)| !collider.sensor);
    let floors =
        solid.filter_map(|(_, body, own)| floor_of(own, from_world * frame(body) * pose(own.position, own.rotation)));
    -floors.fold(0.0, f32::min)
}
