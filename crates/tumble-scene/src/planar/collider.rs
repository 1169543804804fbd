use super::rotation_of;
use crate::{Collider, CollisionGroups, CombineRule, Polygon, Polyline, SceneError, Shape};
use glam::Vec2;

/// Builds a [`Collider`] for a planar scene.
///
/// ```
/// use tumble_scene::{glam::vec2, planar::Collider2d};
///
/// let icy_ramp = Collider2d::polygon(&[vec2(0., 0.), vec2(4., 0.), vec2(0., 1.)])?.friction(0.05);
/// # Ok::<(), tumble_scene::SceneError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Collider2d(Collider);

impl From<Collider2d> for Collider {
    fn from(collider: Collider2d) -> Self {
        collider.0
    }
}

impl Collider2d {
    /// A collider of the given shape with friction 0.5 and no restitution.
    pub fn new(shape: impl Into<Shape>) -> Self {
        Self(Collider::new(shape))
    }

    /// A disc.
    pub fn ball(radius: f32) -> Self {
        Self(Collider::ball(radius))
    }

    /// A rectangle with these half extents.
    pub fn rectangle(half_x: f32, half_y: f32) -> Self {
        Self::new(Shape::Rectangle { half_extents: Vec2::new(half_x, half_y) })
    }

    /// A capsule along Y. `half_height` leaves out the caps.
    pub fn capsule(half_height: f32, radius: f32) -> Self {
        Self(Collider::capsule(half_height, radius))
    }

    /// The convex hull of the points: see [`Polygon::new`].
    pub fn polygon(points: &[Vec2]) -> Result<Self, SceneError> {
        Polygon::new(points).map(Self::new)
    }

    /// A chain of segments: see [`Polyline::new`].
    pub fn polyline(points: &[Vec2]) -> Result<Self, SceneError> {
        Polyline::new(points).map(Self::new)
    }

    /// An endless line along X, solid below. For a slope or a wall, give it an angle.
    pub fn ground() -> Self {
        Self(Collider::plane())
    }

    forward! {
        /// Names the collider.
        name(name: impl Into<String>);
        /// Sets the local position.
        position(position: Vec2) => position.extend(0.0);
        /// Sets the local angle.
        angle as rotation(angle: f32) => rotation_of(angle);
    }

    collider_properties!(planar_method);
}
