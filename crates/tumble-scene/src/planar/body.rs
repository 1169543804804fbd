use super::{Collider2d, rotation_of};
use crate::{Body, BodyKind, Damping};
use glam::{Mat3, Vec2, Vec3};

/// Builds a [`Body`] for a planar scene. That type's fields explain the values.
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
        /// Sets whether the body takes part.
        enabled(enabled: bool);
        /// Sets the starting position.
        position(position: Vec2) => position.extend(0.0);
        /// Sets the starting angle.
        angle as rotation(angle: f32) => rotation_of(angle);
        /// Sets the starting velocity of the frame's origin.
        linear_velocity(velocity: Vec2) => velocity.extend(0.0);
        /// Sets the starting spin.
        angular_velocity(spin: f32) => Vec3::ZERO.with_z(spin);
        /// Gives the mass outright.
        mass(mass: f32);
        /// Gives the centre of mass outright.
        center_of_mass(center: Vec2) => center.extend(0.0);
        /// Gives the moment of inertia outright.
        inertia(moment: f32) => Mat3::from_diagonal(Vec3::splat(moment));
        /// Sets the added mass, of which X, Y and the turn about Z count.
        added_mass(added: crate::AddedMass);
        /// Sets the starting force.
        force(force: Vec2) => force.extend(0.0);
        /// Sets the linear damping.
        linear_damping(damping: Damping);
        /// Sets the angular damping.
        angular_damping(damping: Damping);
        /// Scales forces along each world axis.
        linear_factor(factor: Vec2) => factor.extend(1.0);
        /// Scales torques. 0 keeps the body from turning.
        angular_factor(factor: f32) => Vec3::ONE.with_z(factor);
        /// Scales gravity.
        gravity_scale(scale: f32);
        /// Sets the dominance.
        dominance(dominance: i8);
        /// Sets whether fast steps are swept.
        ccd(ccd: bool);
        /// Sets the radius of the swept disc.
        ccd_radius(radius: f32);
        /// Sets the distance a step above which the sweep runs.
        ccd_threshold(distance: f32);
        /// Sets how it and particles act on each other.
        particle_coupling(coupling: crate::ParticleCoupling);
        /// Sets when it sleeps.
        sleep(sleep: crate::Sleep);
        /// Sets when it merges.
        merge(merge: crate::Merge);
    }
}
