use super::{Collider2d, rotation_of};
use crate::{AddedMass, Body, BodyKind, Character, Damping, Merge, ParticleCoupling, SelectiveWake, Sleep};
use glam::{Mat3, Vec2, Vec3};

/// Builds a [`Body`] for a planar scene. Of an added mass, only X, Y and the turn about Z count.
///
/// ```
/// use tumble_scene::planar::{Body2d, Collider2d};
///
/// let wheel = Body2d::dynamic().angular_velocity(-10.).collider(Collider2d::ball(0.3));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Body2d(Body);

impl From<Body2d> for Body {
    fn from(body: Body2d) -> Self {
        body.0
    }
}

impl Body2d {
    /// A body of the given kind, at rest at the origin.
    pub fn new(kind: BodyKind) -> Self {
        Self(Body::new(kind))
    }

    /// A body moved by gravity and contacts.
    pub fn dynamic() -> Self {
        Self(Body::dynamic())
    }

    /// A body that keeps its velocity whatever it meets.
    pub fn kinematic() -> Self {
        Self(Body::kinematic())
    }

    /// A body that never moves.
    pub fn fixed() -> Self {
        Self(Body::fixed())
    }

    forward! {
        /// Names the body.
        name(name: impl Into<String>);
        /// Adds a collider, posed in the body's frame.
        collider(collider: Collider2d) => collider.into();
        /// Sets the starting angle.
        angle as rotation(angle: f32) => rotation_of(angle);
        /// Sets when the body sleeps.
        sleep(sleep: Sleep);
        /// Sets when the body merges.
        merge(merge: Merge);
    }

    body_properties!(planar_method);
}
