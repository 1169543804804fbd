//! Shapes as `shaders/common/tables.wgsl` knows them.

use crate::layout::constants::NONE;
use crate::{BodyHandle, BodyKind, Collider, Scene, Shape};
use glam::{Vec3, vec3};
use tumble_shaders::contract::numbers::ENDLESS;
pub use tumble_shaders::contract::shape::{COMPOUND, CUBOID, HEIGHT_FIELD, HULL, MESH, PLANE, ROUNDED};
use tumble_shaders::contract::shape::{CONE, CYLINDER, ELLIPSOID};

#[derive(Clone, Copy)]
pub struct Geometry {
    pub shape: u32,
    /// Half extents, or a plane's normal.
    pub size: Vec3,
    pub radius: f32,
    /// Where the GPU has the shape's origin, in its own frame.
    pub center: Vec3,
    /// The radius of the shape's bounding sphere about `center`.
    pub extent: f32,
    /// The first quad of the shape's record in the atlas, or [`NONE`].
    pub record: u32,
}

impl Geometry {
    pub fn of_record(shape: u32, center: Vec3, size: Vec3, extent: f32) -> Self {
        Self { shape, size, radius: 0.0, center, extent: extent.min(size.length()), record: NONE }
    }

    /// The geometry of a shape that has no record in the atlas. Any other shape gives a point.
    pub fn of_primitive(shape: &Shape) -> Self {
        let (shape, size, radius) = match *shape {
            Shape::Ball { radius } => (ROUNDED, Vec3::ZERO, radius),
            Shape::Capsule { half_height, radius } => (ROUNDED, Vec3::Y * half_height, radius),
            Shape::Cuboid { half_extents } => (CUBOID, half_extents, 0.0),
            Shape::Rectangle { half_extents } => (CUBOID, half_extents.extend(half_extents.length()), 0.0),
            Shape::Plane { normal } => (PLANE, normal.normalize(), 0.0),
            Shape::Cylinder { half_height, radius } => (CYLINDER, vec3(radius, half_height, radius), 0.0),
            Shape::Cone { half_height, radius } => (CONE, vec3(radius, half_height, radius), 0.0),
            Shape::Ellipsoid { radii } => (ELLIPSOID, radii, 0.0),
            _ => (ROUNDED, Vec3::ZERO, 0.0),
        };
        let extent = match shape {
            PLANE => ENDLESS,
            CYLINDER | CONE => size.truncate().length(),
            ELLIPSOID => size.max_element(),
            _ => size.length() + radius,
        };
        Self { shape, size, radius, center: Vec3::ZERO, extent, record: NONE }
    }

    /// The size and the radius as the collider table has them. It holds a radius only once, so that one word sets it.
    pub fn size_and_radius(self) -> (Vec3, f32) {
        if matches!(self.shape, CYLINDER | CONE) {
            (self.size * Vec3::Y, self.size.x)
        } else {
            (self.size, self.radius)
        }
    }
}

/// The kind that a scene gives a collider's body.
pub fn kind_of(scene: &Scene, parent: Option<BodyHandle>) -> Option<BodyKind> {
    Some(scene.body(parent?).ok()?.kind)
}

/// Whether the collider is a mesh that may meet planes and other surfaces, and so needs a convex decomposition.
pub fn is_decomposed(collider: &Collider, kind: Option<BodyKind>) -> bool {
    matches!(collider.shape, Shape::Mesh(_)) && (kind == Some(BodyKind::Dynamic) || collider.sensor)
}

/// Why a body that the scene gives this kind could not be made dynamic with this collider.
pub fn bars_dynamic(collider: &Collider, kind: BodyKind) -> Option<&'static str> {
    match collider.shape {
        Shape::Plane { .. } => Some("it has a plane, which is endless, so it must stay fixed or kinematic"),
        Shape::HeightField(_) | Shape::Polyline(_) => Some("it has terrain, so it must stay fixed or kinematic"),
        Shape::Mesh(_) if !is_decomposed(collider, Some(kind)) => {
            Some("it has a mesh, which is made ready to fall only on a body that the scene describes as dynamic")
        }
        _ => None,
    }
}
