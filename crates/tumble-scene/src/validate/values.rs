//! How each type of property is checked.

use super::{Check, Planar, Range, properties, require};
use crate::property::{Interval, PlanarForm, Property};
use crate::{
    AddedMass, Air, Character, CollisionGroups, CombineRule, ContactModel, Damping, FrictionCone, FrictionModel,
};
use crate::{
    Integrator, Merge, Motor, MotorDynamics, ParticleCoupling, ParticleMaterial, SelectiveWake, Sleep, Softness, Water,
    Waves,
};
use glam::{Mat3, Vec3};

pub(crate) trait Checked {
    fn check(&self, _property: &Property, _planar: Planar) -> Check {
        Ok(())
    }
}

macro_rules! always_valid {
    ($($type:ty),*) => { $(impl Checked for $type {})* };
}

always_valid!(
    bool,
    i8,
    u64,
    CollisionGroups,
    CombineRule,
    ContactModel,
    FrictionCone,
    FrictionModel,
    Integrator,
    ParticleCoupling
);

macro_rules! with_own_table {
    ($($type:ty),*) => {$(
        impl Checked for $type {
            fn check(&self, _: &Property, planar: Planar) -> Check {
                properties(self, planar)
            }
        }
    )*};
}

with_own_table!(Air, Character, Merge, Motor, MotorDynamics, ParticleMaterial, SelectiveWake, Sleep, Water, Waves);

impl<T: Checked> Checked for Option<T> {
    fn check(&self, property: &Property, planar: Planar) -> Check {
        self.iter().try_for_each(|value| value.check(property, planar))
    }
}

impl Checked for f32 {
    fn check(&self, property: &Property, _: Planar) -> Check {
        property.range.number(property.label, *self)
    }
}

impl Checked for u32 {
    fn check(&self, property: &Property, _: Planar) -> Check {
        property.range.whole(property.label, *self)
    }
}

impl Checked for u8 {
    fn check(&self, property: &Property, _: Planar) -> Check {
        property.range.whole(property.label, (*self).into())
    }
}

impl Checked for [f32; 4] {
    fn check(&self, property: &Property, planar: Planar) -> Check {
        self.iter().try_for_each(|part| part.check(property, planar))
    }
}

impl Checked for Vec3 {
    fn check(&self, property: &Property, planar: Planar) -> Check {
        property.range.vector(property.label, *self)?;
        match property.planar {
            PlanarForm::Linear => planar.vector(property.label, *self),
            PlanarForm::Angular => planar.spin(property.label, *self),
            PlanarForm::LinearFactor | PlanarForm::AngularFactor | PlanarForm::Absent => Ok(()),
        }
    }
}

impl Checked for Interval {
    fn check(&self, property: &Property, _: Planar) -> Check {
        let [lower, upper] = *self;
        for (limit, open) in [(lower, f32::NEG_INFINITY), (upper, f32::INFINITY)] {
            let reason = "each must be a number of at most 1e9, or infinite on its own side";
            require(limit == open || property.range.objection(limit).is_none(), property.label, self, reason)?;
        }
        require(lower <= upper, property.label, self, "the lower must not be above the upper")
    }
}

/// An inertia tensor.
impl Checked for Mat3 {
    fn check(&self, property: &Property, planar: Planar) -> Check {
        inertia(property.label, *self)?;
        let (is_upright, rows) = (self.z_axis.x == 0.0 && self.z_axis.y == 0.0, self.transpose().to_cols_array_2d());
        require(!planar.0 || is_upright, property.label, rows, "in a planar scene Z must be a principal axis")
    }
}

pub(crate) fn inertia(field: &'static str, inertia: Mat3) -> Check {
    let check = |holds, reason| require(holds, field, inertia.transpose().to_cols_array_2d(), reason);
    check(inertia.is_finite(), "it must be finite")?;
    let tensor = inertia.as_dmat3();
    check(
        tensor.abs_diff_eq(tensor.transpose(), 1e-5 * tensor.diagonal().abs().max_element()),
        "it must be symmetric",
    )?;
    let minor = tensor.x_axis.x * tensor.y_axis.y - tensor.x_axis.y * tensor.y_axis.x;
    check(tensor.x_axis.x > 0.0 && minor > 0.0 && tensor.determinant() > 0.0, "it must be positive definite")
}

impl Checked for AddedMass {
    fn check(&self, _: &Property, _: Planar) -> Check {
        AddedMass::check(self)
    }
}

impl Checked for Damping {
    fn check(&self, property: &Property, _: Planar) -> Check {
        match *self {
            Self::Rate(rate) => property.range.number(property.label, rate),
            Self::Fraction(fraction) => Range::Fraction.number(property.label, fraction),
        }
    }
}

/// It is checked in a rigid scene too, which may be switched to MuJoCo's model.
impl Checked for Softness {
    fn check(&self, property: &Property, _: Planar) -> Check {
        let (Self { solref, solimp }, keys) = (self, property.keys);
        require(solref.iter().all(|number| number.is_finite()), keys[0], solref, "it must be finite")?;
        let reason =
            "both must be positive (a time constant and a damping ratio), or neither (-stiffness and -damping)";
        require((solref[0] > 0.0) == (solref[1] > 0.0), keys[0], solref, reason)?;
        require(solimp.iter().all(|number| number.is_finite()), keys[1], solimp, "it must be finite")
    }
}
