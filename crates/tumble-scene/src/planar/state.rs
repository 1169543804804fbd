use super::{angle_of, rotation_of};
use crate::BodyState;
use glam::{Vec2, Vec3};

/// The pose and velocity of a body's own frame in a planar scene. The default is at rest at the origin.
///
/// ```
/// use tumble_scene::{BodyState, glam::Vec2, planar::BodyState2d};
///
/// let thrown = BodyState::from(BodyState2d::default().linear_velocity(Vec2::X).angle(0.5));
/// assert_eq!(thrown.planar().linear_velocity, Vec2::X);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BodyState2d {
    /// Where the frame's origin is.
    pub position: Vec2,
    /// How far the frame is turned. It is read back from -π to π.
    pub angle: f32,
    /// The velocity of the frame's origin.
    pub linear_velocity: Vec2,
    /// The spin in rad/s.
    pub angular_velocity: f32,
}

impl BodyState2d {
    setters! {
        /// Sets the position.
        position: Vec2,
        /// Sets the angle.
        angle: f32,
        /// Sets the velocity of the frame's origin.
        linear_velocity: Vec2,
        /// Sets the spin.
        angular_velocity: f32,
    }
}

impl BodyState {
    /// The part of this state that lies in the XY plane.
    pub fn planar(&self) -> BodyState2d {
        BodyState2d {
            position: self.position.truncate(),
            angle: angle_of(if self.rotation.w.is_sign_negative() { -self.rotation } else { self.rotation }),
            linear_velocity: self.linear_velocity.truncate(),
            angular_velocity: self.angular_velocity.z,
        }
    }
}

impl From<BodyState2d> for BodyState {
    fn from(state: BodyState2d) -> Self {
        Self::default()
            .position(state.position.extend(0.0))
            .rotation(rotation_of(state.angle))
            .linear_velocity(state.linear_velocity.extend(0.0))
            .angular_velocity(Vec3::ZERO.with_z(state.angular_velocity))
    }
}
