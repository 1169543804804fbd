use super::rotation_of;
use crate::{Collider, CollisionGroups, CombineRule, Polygon, Polyline, SceneError, Shape};
use glam::Vec2;

/// Builds a [`Collider`] for a planar scene. That type's fields explain the values.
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
        /// Sets the mass per square unit of length. Unset, it is 1000 kg/m².
        density(density: f32);
        /// Sets the friction coefficient.
        friction(friction: f32);
        /// Sets the restitution.
        restitution(restitution: f32);
        /// Sets this collider's rule for friction.
        friction_combine(rule: CombineRule);
        /// Sets this collider's rule for restitution.
        restitution_combine(rule: CombineRule);
        /// Sets the rolling resistance.
        rolling_resistance(resistance: f32);
        /// Sets the priority.
        priority(priority: i8);
        /// Sets whether it is lubricated.
        lubricated(lubricated: bool);
        /// Sets whether it collides.
        collision(collision: bool);
        /// Sets whether it is buoyant.
        buoyancy(buoyancy: bool);
        /// Sets the drag coefficient.
        drag(coefficient: f32);
        /// Sets the lift coefficient.
        lift(coefficient: f32);
        /// Sets the coefficient of friction with the flow.
        skin_drag(coefficient: f32);
        /// Sets the collision groups.
        collision_groups(groups: CollisionGroups);
        /// Sets the solver groups.
        solver_groups(groups: CollisionGroups);
        /// Sets whether the collider is a sensor.
        sensor(sensor: bool);
        /// Sets the surface velocity.
        surface_velocity(velocity: Vec2) => velocity.extend(0.0);
        /// Sets the rest offset against particles.
        rest_offset(offset: f32);
        /// Sets the colour.
        color(color: [f32; 4]);
        /// Sets the contact offset against particles.
        contact_offset(offset: f32);
    }
}
