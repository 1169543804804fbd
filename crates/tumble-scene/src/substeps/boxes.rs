//! Bounding boxes of shapes, by which the rules judge a scene's sizes.

use crate::Shape;
use glam::{Affine3A, Mat3, Quat, Vec3};

/// The corners of a box, or `None` around nothing.
pub type Corners = Option<[Vec3; 2]>;

pub fn join(a: Corners, b: Corners) -> Corners {
    a.zip(b).map(|(a, b)| [a[0].min(b[0]), a[1].max(b[1])]).or(a).or(b)
}

pub fn moved(corners: Corners, pose: Affine3A) -> Corners {
    let [low, high] = corners?;
    let (center, half) =
        (pose.transform_point3(0.5 * (low + high)), Mat3::from(pose.matrix3).abs() * (0.5 * (high - low)));
    Some([center - half, center + half])
}

pub fn pose(position: Vec3, rotation: Quat) -> Affine3A {
    Affine3A::from_rotation_translation(rotation.normalize(), position)
}

pub fn corners_of(shape: &Shape) -> Corners {
    let around = |points: &[Vec3]| points.iter().map(|&point| Some([point; 2])).fold(None, join);
    let half = match *shape {
        Shape::Ball { radius } => Vec3::splat(radius),
        Shape::Cuboid { half_extents } => half_extents,
        Shape::Rectangle { half_extents } => half_extents.extend(half_extents.max_element()),
        Shape::Capsule { half_height, radius } => Vec3::new(radius, half_height + radius, radius),
        Shape::Cylinder { half_height, radius } | Shape::Cone { half_height, radius } => {
            Vec3::new(radius, half_height, radius)
        }
        Shape::Ellipsoid { radii } => radii,
        Shape::Hull(ref hull) => return around(hull.vertices()),
        Shape::Polygon(ref polygon) => return around(polygon.prism().vertices()),
        Shape::Mesh(ref mesh) => return around(mesh.vertices()),
        Shape::Compound(ref compound) => {
            let of_part =
                |(part, position, rotation): &(Shape, Vec3, Quat)| moved(corners_of(part), pose(*position, *rotation));
            return compound.parts().iter().map(of_part).fold(None, join);
        }
        Shape::Plane { .. } | Shape::HeightField(_) | Shape::Polyline(_) => return None,
    };
    Some([-half, half])
}
