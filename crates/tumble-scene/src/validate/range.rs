//! The ranges of numbers.

use super::{Check, LARGEST, SMALLEST, require};
use glam::Vec3;

/// Heavy machines in millimetres meet torques far beyond the range of other values.
const STRONGEST: f32 = 1e18;

/// What a number may be. Unless it says otherwise, its size is at most 1e9.
#[derive(Clone, Copy)]
pub enum Range {
    /// Of either sign.
    Any,
    /// From 0.
    NotNegative,
    /// From 1e-9.
    Positive,
    /// From 0 to 1.
    Fraction,
    /// From 0, or infinity.
    Bound,
    /// Poisson's ratio: from 0 to 0.49.
    Poisson,
    /// A vector that is not zero.
    Direction,
    /// A force, a torque or a gain: from 0 to 1e18.
    Effort,
    /// The same of either sign.
    SignedEffort,
    /// An effort, or infinity.
    EffortLimit,
    /// A positive speed, or infinity.
    SpeedLimit,
    /// Positive and finite. The mass properties as a whole have a tighter check.
    Mass,
    /// A rate of damping. A running simulation takes up to 1e20, which stops a body at once.
    Rate,
    /// A whole number from the first to the second.
    Count(u32, u32),
    /// MuJoCo's dimension of a contact: 1, 3, 4 or 6.
    Condim,
}

impl Range {
    /// The lowest and the highest number that a running simulation takes.
    pub const fn bounds(self) -> (f32, f32) {
        match self {
            Self::Any | Self::Direction => (-LARGEST, LARGEST),
            Self::NotNegative => (0.0, LARGEST),
            Self::Positive => (SMALLEST, LARGEST),
            Self::Fraction => (0.0, 1.0),
            Self::Poisson => (0.0, 0.49),
            Self::Effort => (0.0, STRONGEST),
            Self::SignedEffort => (-STRONGEST, STRONGEST),
            Self::Bound | Self::EffortLimit => (0.0, f32::INFINITY),
            Self::SpeedLimit => (SMALLEST, f32::INFINITY),
            Self::Mass => (1e-24, 1e24),
            Self::Rate => (0.0, 1e20),
            Self::Count(least, most) => (least as f32, most as f32),
            Self::Condim => (1.0, 6.0),
        }
    }

    pub(crate) fn objection(self, value: f32) -> Option<&'static str> {
        match self {
            Self::Bound | Self::EffortLimit | Self::SpeedLimit if value == f32::INFINITY => None,
            Self::SpeedLimit => (!(value > 0.0 && value <= LARGEST))
                .then_some("it must be positive, and either at most 1e9 or infinite"),
            Self::Mass => (!(value > 0.0 && value.is_finite())).then_some("it must be positive and finite"),
            Self::Poisson => (!(0.0..=0.49).contains(&value)).then_some("it must be from 0 to 0.49"),
            _ if !value.is_finite() => Some("it must be finite"),
            Self::Fraction if !(0.0..=1.0).contains(&value) => Some("it must be from 0 to 1"),
            Self::Condim if ![1.0, 3.0, 4.0, 6.0].contains(&value) => Some("it must be 1, 3, 4 or 6"),
            Self::NotNegative | Self::Bound | Self::Rate | Self::Effort | Self::EffortLimit if value < 0.0 => {
                Some("it must not be negative")
            }
            Self::Effort | Self::EffortLimit => (value > STRONGEST).then_some("it must be at most 1e18"),
            Self::SignedEffort => (value.abs() > STRONGEST).then_some("its size must be at most 1e18"),
            Self::Positive if value <= 0.0 => Some("it must be positive"),
            Self::Positive if value < SMALLEST => Some("it must be at least 1e-9"),
            _ if value.abs() > LARGEST => Some("its size must be at most 1e9"),
            _ => None,
        }
    }

    pub(crate) fn number(self, field: &'static str, value: f32) -> Check {
        self.objection(value).map_or(Ok(()), |reason| require(false, field, value, reason))
    }

    pub(crate) fn whole(self, field: &'static str, value: u32) -> Check {
        match self {
            Self::Count(least, most) if !(least..=most).contains(&value) => {
                require(false, field, value, &format!("it must be {least} to {most}"))
            }
            _ => self.objection(value as f32).map_or(Ok(()), |reason| require(false, field, value, reason)),
        }
    }

    pub(crate) fn numbers<const N: usize>(self, field: &'static str, value: [f32; N]) -> Check {
        let objection = value.into_iter().find_map(|component| self.objection(component));
        objection.map_or(Ok(()), |reason| require(false, field, value, reason))
    }

    pub(crate) fn vector(self, field: &'static str, value: Vec3) -> Check {
        self.numbers(field, value.to_array())?;
        let is_lacking = matches!(self, Self::Direction) && value.length() < SMALLEST;
        require(!is_lacking, field, value.to_array(), "it must not be zero")
    }
}
