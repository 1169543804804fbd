//! What keeps a planar scene in its plane, and 2D shapes out of other scenes.

use super::{Check, require};
use crate::{BodyState, Collider, Joint, JointKind, Shape};
use glam::{Quat, Vec3};

/// How far a joint's derived axes may lean through rounding, as a sine.
const LEAN: f32 = 1e-5;

/// The checks of a scene that is planar, or is not.
#[derive(Clone, Copy)]
pub(crate) struct Planar(pub bool);

impl Planar {
    pub fn vector(self, field: &'static str, value: Vec3) -> Check {
        require(!self.0 || value.z == 0.0, field, value.to_array(), "in a planar scene its z must be 0")
    }

    fn turn(self, field: &'static str, value: Quat) -> Check {
        let is_about_z = value.x == 0.0 && value.y == 0.0;
        require(!self.0 || is_about_z, field, value.to_array(), "in a planar scene it must be about Z")
    }

    pub fn pose(self, position: Vec3, rotation: Quat) -> Check {
        super::pose(position, rotation)?;
        self.vector("position", position).and(self.turn("rotation", rotation))
    }

    pub(super) fn state(self, state: &BodyState) -> Check {
        self.pose(state.position, state.rotation)?;
        self.vector("linear_velocity", state.linear_velocity)?;
        self.spin("angular_velocity", state.angular_velocity)
    }

    pub(crate) fn spin(self, field: &'static str, spin: Vec3) -> Check {
        let is_about_z = spin.x == 0.0 && spin.y == 0.0;
        require(!self.0 || is_about_z, field, spin.to_array(), "in a planar scene it must be about Z")
    }

    /// By [`Shape::name`], so that a file's shape is refused before its keys are read.
    pub fn shape(self, name: &str) -> Check {
        let (is_flat, serves_both) =
            (["rectangle", "polygon", "polyline"].contains(&name), ["ball", "capsule", "plane"].contains(&name));
        let reason = match self.0 {
            true => "a planar scene takes a ball, capsule, rectangle, polygon, polyline or plane",
            false => "it is 2D, so the scene's settings must have planar = true",
        };
        require(serves_both || is_flat == self.0, "shape", name, reason)
    }

    pub(super) fn collider(self, collider: &Collider) -> Check {
        if let Shape::Plane { normal } = collider.shape {
            self.vector("normal", normal)?;
        }
        self.pose(collider.position, collider.rotation)
    }

    /// The joint's directions must be valid.
    pub(super) fn joint(self, joint: &Joint) -> Check {
        self.turn("rest_rotation", joint.rest_rotation.unwrap_or_default())?;
        let Some(free) = joint.kind.free().filter(|_| self.0) else { return Ok(()) };
        let stays = |axis: usize| {
            let along = joint.basis() * Vec3::AXES[axis % 3];
            LEAN >= if axis < 3 { along.z.abs() } else { along.truncate().length() }
        };
        let all_stay = (0..6).all(|axis| !free[axis] || stays(axis));
        match joint.kind {
            JointKind::Revolute => {
                require(all_stay, "direction", joint.direction.to_array(), "in a planar scene it must be along Z")
            }
            JointKind::Prismatic => self.vector("direction", joint.direction),
            JointKind::SixAxis { .. } => {
                require(all_stay, "free", free, "in a planar scene a joint can only slide in XY and turn about Z")
            }
            _ => require(all_stay, "kind", joint.kind.name(), "in a planar scene use a revolute or prismatic joint"),
        }
    }
}
