//! What a compound weighs as, in place of the sum of its parts.

use super::Solid;
use crate::validate::{self, Check, Range, require};
use glam::{Mat3, Vec3};

/// A [`Solid`] in the precision of a scene file, so that it reads back equal.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Weight {
    pub volume: f32,
    pub center: Vec3,
    /// About the centre. The inertia itself goes with the fifth power of size, and could overflow.
    pub inertia_per_mass: Mat3,
}

impl Weight {
    /// `None` if it is out of range.
    pub(super) fn of(Solid { mass, center, inertia }: Solid) -> Option<Self> {
        let inertia_per_mass = ((inertia + inertia.transpose()) / (2.0 * mass)).as_mat3();
        Some(Self { volume: mass as f32, center: center.as_vec3(), inertia_per_mass }).filter(|own| own.check().is_ok())
    }

    pub fn check(&self) -> Check {
        require(self.volume.is_normal() && self.volume > 0.0, "volume", self.volume, "it must be positive and finite")?;
        self.center.to_array().into_iter().try_for_each(|coordinate| Range::Any.number("center", coordinate))?;
        validate::inertia("inertia_per_mass", self.inertia_per_mass)
    }

    pub(super) fn solid(self) -> Solid {
        Solid { mass: 1.0, center: self.center.as_dvec3(), inertia: self.inertia_per_mass.as_dmat3() }
            .times(self.volume.into())
    }
}
