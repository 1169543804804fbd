//! A rigid frame in double precision.
#![allow(missing_docs, reason = "it is reached only through `internal`")]

use glam::{DAffine3, DQuat, DVec3, Quat, Vec3};
use std::ops::Mul;

#[derive(Clone, Copy, Default)]
pub struct Pose {
    pub position: DVec3,
    pub rotation: DQuat,
}

impl Pose {
    pub fn widened(position: Vec3, rotation: Quat) -> Self {
        Self { position: position.as_dvec3(), rotation: rotation.as_dquat().normalize() }
    }

    pub fn point(self, local: DVec3) -> DVec3 {
        self.position + self.rotation * local
    }

    pub fn inverse(self) -> Self {
        Self::default().seen_from(self)
    }

    /// This pose in the frame of another.
    pub fn seen_from(self, frame: Self) -> Self {
        let back = frame.rotation.inverse();
        Self { position: back * (self.position - frame.position), rotation: back * self.rotation }
    }

    pub fn affine(self) -> DAffine3 {
        DAffine3::from_rotation_translation(self.rotation, self.position)
    }
}

impl Mul for Pose {
    type Output = Self;

    /// Places a pose that is given in this one's frame.
    fn mul(self, inner: Self) -> Self {
        Self { position: self.point(inner.position), rotation: (self.rotation * inner.rotation).normalize() }
    }
}
