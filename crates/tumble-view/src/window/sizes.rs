//! The sizes of geometries, as fields and knobs change them.

use crate::framing::around;
use tumble::glam::{Quat, Vec2, Vec3, vec3};
use tumble::internal::{Triangles, box_corners, dimensions};
use tumble::{BodyHandle, Hull, Mesh, Scene, SceneError, Shape};

/// Those that can be added, each with about this reach.
pub fn primitives(half: f32, planar: bool) -> Vec<Shape> {
    let (ball, capsule) =
        (Shape::Ball { radius: half }, Shape::Capsule { half_height: 0.5 * half, radius: 0.5 * half });
    if planar {
        return vec![Shape::Rectangle { half_extents: Vec2::splat(half) }, ball, capsule];
    }
    vec![
        Shape::Cuboid { half_extents: Vec3::splat(half) },
        ball,
        capsule,
        Shape::Cylinder { half_height: half, radius: half },
        Shape::Cone { half_height: half, radius: half },
        Shape::Ellipsoid { radii: half * vec3(1.0, 0.5, 0.75) },
    ]
}

/// How far a shape reaches from its origin along each of its axes. A plane has no size.
pub fn reach(shape: &Shape) -> Option<Vec3> {
    let of = |points: &mut dyn Iterator<Item = Vec3>| points.map(Vec3::abs).reduce(Vec3::max);
    match (shape, dimensions(shape)) {
        (Shape::Plane { .. }, _) => None,
        (_, Some((size, radius))) => Some(size + radius),
        (Shape::Mesh(mesh), _) => of(&mut mesh.vertices().iter().copied()),
        _ => {
            let own = Triangles::of(shape, false).placed(shape, Vec3::ZERO, Quat::IDENTITY);
            of(&mut own.vertices.iter().map(|vertex| vertex.core))
        }
    }
}

/// The shape that reaches as far as is wanted. Where sizes are tied together, the one that has changed most leads.
pub fn resized(shape: &Shape, wanted: Vec3) -> Result<Shape, SceneError> {
    let now = reach(shape).unwrap_or(Vec3::ONE);
    let factors = Vec3::select(now.cmpgt(Vec3::ZERO), wanted / now, Vec3::ONE);
    let leading = |change: Vec3| change.abs().max_position();
    let (factor, across) = (factors[leading(factors - 1.0)], wanted[leading((factors - 1.0).with_y(0.0))]);
    let stretched = |points: &[Vec3]| Vec::from_iter(points.iter().map(|&point| point * factors));
    Ok(match shape {
        Shape::Cuboid { .. } => Shape::Cuboid { half_extents: wanted },
        Shape::Ellipsoid { .. } => Shape::Ellipsoid { radii: wanted },
        Shape::Rectangle { .. } => Shape::Rectangle { half_extents: wanted.truncate() },
        Shape::Ball { .. } => Shape::Ball { radius: wanted[leading(factors - 1.0)] },
        Shape::Capsule { half_height, .. } => {
            Shape::Capsule { half_height: (half_height + wanted.y - now.y).max(0.0), radius: across }
        }
        Shape::Cylinder { .. } => Shape::Cylinder { half_height: wanted.y, radius: across },
        Shape::Cone { .. } => Shape::Cone { half_height: wanted.y, radius: across },
        Shape::Hull(hull) => Hull::new(&stretched(hull.vertices()))?.into(),
        Shape::Mesh(mesh) => {
            let own = Mesh::textured(&stretched(mesh.vertices()), mesh.triangles(), mesh.texture_coordinates())?;
            own.two_sided(mesh.is_two_sided()).into()
        }
        other => other.scaled(factor)?,
    })
}

/// Those of a box about each of a part's geometries, in its frame.
pub fn corners_of(scene: &Scene, part: BodyHandle) -> impl Iterator<Item = Vec3> {
    let geometries = scene.colliders_of(part).unwrap_or_default().iter().filter_map(|&own| scene.collider(own).ok());
    let corners = geometries.filter_map(|own| {
        let half = reach(&own.shape)?;
        Some(box_corners(-half, half).map(|corner| own.position + own.rotation.normalize() * corner))
    });
    corners.flatten()
}

/// A box about all of those.
pub fn bounds_of(scene: &Scene, part: BodyHandle) -> [Vec3; 2] {
    around(corners_of(scene, part)).unwrap_or([-0.5, 0.5].map(|end| Vec3::splat(end * scene.settings.length_unit)))
}
