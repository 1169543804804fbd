//! How deep particles could stand among a scene's colliders, as those start.

use super::boxes::{corners_of, moved, pose};
use crate::{BodyHandle, Emitter, Scene, Shape};
use glam::{Affine3A, Quat, Vec3};

/// A plane that is steeper than 60 degrees is a wall, and not a floor.
const LEAST_COSINE: f32 = 0.5;
/// Planes face each other up to this cosine.
const FACING_COSINE: f32 = -0.99;
/// Looking at all pairs of more would take long.
const MOST_PLANES: usize = 64;

/// A scene's floors and walls, in a frame whose Y is against gravity.
pub struct Vessels<'a> {
    scene: &'a Scene,
    upright: Affine3A,
    /// Each level plane's normal and its distance from the origin.
    floor_planes: Vec<(Vec3, f32)>,
    wall_planes: Vec<(Vec3, f32)>,
    /// The lowest height at which material lies on any other collider, or in it.
    lowest: f32,
    /// The boxes of those colliders.
    boxes: Vec<[Vec3; 2]>,
}

fn frame(scene: &Scene, body: Option<BodyHandle>) -> Affine3A {
    body.and_then(|body| scene.body(body).ok()).map_or(Affine3A::IDENTITY, |body| pose(body.position, body.rotation))
}

impl<'a> Vessels<'a> {
    /// Leaves out sensors.
    pub fn of(scene: &'a Scene) -> Self {
        let up = (-scene.settings.effective_gravity()).try_normalize().unwrap_or(Vec3::Y);
        let upright = Affine3A::from_quat(Quat::from_rotation_arc(up, Vec3::Y));
        let mut own = Self {
            scene,
            upright,
            floor_planes: Vec::new(),
            wall_planes: Vec::new(),
            lowest: f32::MAX,
            boxes: Vec::new(),
        };
        for (_, body, collider) in scene.colliders().filter(|(.., collider)| !collider.sensor) {
            own.add(&collider.shape, upright * frame(scene, body) * pose(collider.position, collider.rotation));
        }
        own
    }

    fn add(&mut self, shape: &Shape, placed: Affine3A) {
        let around = |points: &[Vec3]| {
            let boxes = points.iter().map(|&point| [placed.transform_point3(point); 2]);
            boxes.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
        };
        let (corners, is_hollow) = match shape {
            Shape::Plane { normal } => {
                let normal = placed.transform_vector3(*normal).normalize();
                let plane = (normal, normal.dot(placed.translation.into()));
                return if normal.y > LEAST_COSINE {
                    self.floor_planes.push(plane)
                } else {
                    self.wall_planes.push(plane)
                };
            }
            Shape::HeightField(field) => (around(&field.vertices()), true),
            Shape::Polyline(line) => (around(line.wall().vertices()), true),
            Shape::Mesh(mesh) => (around(mesh.vertices()), true),
            other => (moved(corners_of(other), placed), matches!(other, Shape::Compound(_))),
        };
        if let Some([low, high]) = corners {
            self.lowest = self.lowest.min(if is_hollow { low.y } else { high.y });
            self.boxes.push([low, high]);
        }
    }

    /// The height of the lowest floor under a point of the upright frame.
    fn floor_under(&self, point: Vec3) -> f32 {
        let height = |&(normal, offset): &(Vec3, f32)| (offset - normal.dot(point.with_y(0.0))) / normal.y;
        self.floor_planes.iter().map(height).fold(self.lowest, f32::min)
    }

    /// The height of a point above the lowest floor, or 0 if there is none below it. Material from there stands no higher.
    pub fn fall_from(&self, point: Vec3) -> f32 {
        let point = self.upright.transform_point3(point);
        (point.y - self.floor_under(point)).max(0.0)
    }

    /// Where an emitter starts, in the world.
    pub fn nozzle(&self, emitter: &Emitter) -> Vec3 {
        frame(self.scene, emitter.body).transform_point3(emitter.position)
    }

    /// How high a volume could stand in any vessel that is at least so wide: up to the top of the tallest collider, or between
    /// the nearest planes that face each other.
    pub fn deepest(&self, volume: f32, least_width: f32) -> f32 {
        let column = |width: f32| volume / width.max(least_width).powi(if self.scene.settings.planar { 1 } else { 2 });
        let could_hold = |[low, high]: &&[Vec3; 2]| {
            self.scene.settings.planar || (high - low).with_y(0.0).max_element() >= least_width
        };
        let height = |&[low, high]: &[Vec3; 2]| high.y - low.y.max(self.floor_under(0.5 * (low + high)));
        let tallest = self.boxes.iter().filter(could_hold).map(height).fold(0.0, f32::max);
        let walls = &self.wall_planes[..self.wall_planes.len().min(MOST_PLANES)];
        let pairs = walls.iter().flat_map(|a| walls.iter().map(move |b| (a, b)));
        let widths = pairs.filter(|(a, b)| a.0.dot(b.0) < FACING_COSINE).map(|(a, b)| -(a.1 + b.1));
        widths.map(column).fold(tallest.min(column(0.0)), f32::max)
    }
}
