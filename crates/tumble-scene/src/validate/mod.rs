//! The range of every value in a scene.

mod exceptions;
mod joints;
mod media;
mod particles;
mod plane;
mod rest;
mod sensors;
mod shapes;
mod soft;

pub(crate) use joints::{Culprit, axis_state, command, posable};
pub(crate) use particles::{particle_set, particle_system};
pub(crate) use plane::Planar;
pub(crate) use shapes::{each, points, shape};

use crate::{AddedMass, Body, BodyKind, BodyState, Collider, Damping, SceneError, Settings};
use glam::{Mat3, Quat, Vec3};
use std::collections::HashSet;
use std::fmt::Debug;

/// Squares and products of larger values overflow in the solver's 32-bit floats.
const LARGEST: f32 = 1e9;
/// The same for divisors.
const SMALLEST: f32 = 1e-9;
const MAX_SUBSTEPS: u32 = 1024;

/// A bad value, before it is known how to refer to the item that holds it.
pub(crate) struct Problem {
    pub field: &'static str,
    value: String,
    reason: String,
}

pub(crate) type Check = Result<(), Problem>;

impl Problem {
    pub fn new(field: &'static str, value: impl Debug, reason: &str) -> Self {
        Self { field, value: format!("{value:?}"), reason: reason.into() }
    }

    pub fn of(self, item: String) -> SceneError {
        SceneError::Invalid { item, field: self.field, value: self.value, reason: self.reason }
    }
}

/// What an error calls an item: by its name, or else by its number.
pub fn label(kind: &str, name: Option<&str>, index: usize) -> String {
    name.map_or_else(|| format!("{kind} {index}"), |name| format!("{kind} {name:?}"))
}

pub(crate) fn require(holds: bool, field: &'static str, value: impl Debug, reason: &str) -> Check {
    if holds { Ok(()) } else { Err(Problem::new(field, value, reason)) }
}

#[derive(Clone, Copy)]
pub(crate) enum Range {
    Any,
    NotNegative,
    Positive,
    Fraction,
    /// Heavy machines in millimetres meet torques far beyond the range of other values.
    Effort,
}

impl Range {
    pub fn objection(self, value: f32) -> Option<&'static str> {
        match self {
            _ if !value.is_finite() => Some("it must be finite"),
            Self::Fraction if !(0.0..=1.0).contains(&value) => Some("it must be from 0 to 1"),
            Self::NotNegative | Self::Effort if value < 0.0 => Some("it must not be negative"),
            Self::Effort => (value > 1e18).then_some("it must be at most 1e18"),
            Self::Positive if value <= 0.0 => Some("it must be positive"),
            Self::Positive if value < SMALLEST => Some("it must be at least 1e-9"),
            _ if value.abs() > LARGEST => Some("its size must be at most 1e9"),
            _ => None,
        }
    }

    pub fn number(self, field: &'static str, value: f32) -> Check {
        self.objection(value).map_or(Ok(()), |reason| require(false, field, value, reason))
    }

    pub fn numbers<const N: usize>(self, field: &'static str, value: [f32; N]) -> Check {
        let objection = value.into_iter().find_map(|component| self.objection(component));
        objection.map_or(Ok(()), |reason| require(false, field, value, reason))
    }

    fn vector(self, field: &'static str, value: Vec3) -> Check {
        self.numbers(field, value.to_array())
    }
}

pub(crate) fn settings(settings: &Settings) -> Check {
    Range::Positive.number("time_step", settings.time_step)?;
    require((1..=MAX_SUBSTEPS).contains(&settings.substeps), "substeps", settings.substeps, "it must be 1 to 1024")?;
    Range::Positive.number("length_unit", settings.length_unit)?;
    Range::Any.vector("gravity", settings.effective_gravity())?;
    Planar(settings.planar).vector("gravity", settings.effective_gravity())?;
    if let Some(frequency) = settings.contact_frequency {
        Range::Positive.number("contact_frequency", frequency)?;
    }
    Range::Positive.number("impratio", settings.impratio)?;
    Range::NotNegative.number("contact_damping_ratio", settings.contact_damping_ratio)?;
    Range::NotNegative.number("max_push_speed", settings.max_push_speed)?;
    Range::Positive.number("contact_slop", settings.contact_slop)?;
    Range::NotNegative.number("contact_margin", settings.contact_margin)?;
    Range::NotNegative.number("contact_recycling", settings.contact_recycling)?;
    settings.particle_density.map_or(Ok(()), |density| Range::Positive.number("particle_density", density))?;
    rest::sleep(&settings.sleep).and(rest::merge(&settings.merge))?;
    settings.selective_wake.iter().try_for_each(rest::selective_wake)?;
    settings.water.iter().try_for_each(|water| media::water(water, settings))?;
    settings.air.iter().try_for_each(|air| media::air(air, Planar(settings.planar)))?;
    Range::NotNegative.number("restitution_threshold", settings.restitution_threshold)
}

pub(crate) fn state(state: &BodyState, kind: BodyKind, planar: Planar) -> Check {
    planar.state(state)?;
    for (field, velocity) in [("linear_velocity", state.linear_velocity), ("angular_velocity", state.angular_velocity)]
    {
        Range::Any.vector(field, velocity)?;
        let allowed = kind != BodyKind::Fixed || velocity == Vec3::ZERO;
        require(allowed, field, velocity.to_array(), "a fixed body cannot move, so make it kinematic")?;
    }
    Ok(())
}

pub(crate) fn body(body: &Body, planar: Planar) -> Check {
    state(&BodyState::of(body), body.kind, planar)?;
    if let Some(mass) = body.mass {
        require(mass > 0.0 && mass.is_finite(), "mass", mass, "it must be positive and finite")?;
    }
    if let Some(center) = body.center_of_mass {
        Range::Any.vector("center_of_mass", center)?;
    }
    if let Some(tensor) = body.inertia {
        inertia(tensor)?;
    }
    planar.mass(body)?;
    body.added_mass.iter().try_for_each(AddedMass::check)?;
    Range::Effort.vector("force", body.force.abs()).and(planar.vector("force", body.force))?;
    let is_felt = body.kind == BodyKind::Dynamic || body.force == Vec3::ZERO;
    require(is_felt, "force", body.force.to_array(), "only a dynamic body can be pushed")?;
    body.sleep.iter().try_for_each(rest::sleep)?;
    body.merge.iter().try_for_each(rest::merge)?;
    if let Some(reason) = body.bars_merging().filter(|_| body.merge.is_some_and(|merge| merge.enabled)) {
        return Err(Problem::new("merge", true, reason));
    }
    for (field, damping) in [("linear_damping", body.linear_damping), ("angular_damping", body.angular_damping)] {
        match damping {
            Damping::Rate(rate) => Range::NotNegative.number(field, rate)?,
            Damping::Fraction(fraction) => Range::Fraction.number(field, fraction)?,
        }
    }
    Range::NotNegative.vector("linear_factor", body.linear_factor)?;
    Range::NotNegative.vector("angular_factor", body.angular_factor)?;
    Range::Any.number("gravity_scale", body.gravity_scale)?;
    require(!body.ccd || body.kind == BodyKind::Dynamic, "ccd", true, "only a dynamic body is swept")?;
    for (field, distance) in [("ccd_radius", body.ccd_radius), ("ccd_threshold", body.ccd_threshold)] {
        let Some(distance) = distance else { continue };
        Range::NotNegative.number(field, distance)?;
        require(body.ccd, field, distance, "it has no effect unless ccd is true")?;
    }
    body.visuals.iter().try_for_each(visual)?;
    let reason = "give colliders to a body that is already in a scene with Scene::attach_collider";
    require(body.colliders.is_empty(), "collider", format_args!("not attached"), reason)
}

pub(crate) fn unique_name(body: &Body, taken: &mut HashSet<String>) -> Check {
    new_name("body", &body.name, taken)
}

pub(crate) fn new_name(kind: &str, name: &Option<String>, taken: &mut HashSet<String>) -> Check {
    match name {
        Some(name) if !taken.insert(name.clone()) => {
            Err(Problem::new("name", name, &format!("another {kind} has that name")))
        }
        _ => Ok(()),
    }
}

pub(crate) fn collider(collider: &Collider, parent: Option<BodyKind>, planar: Planar) -> Check {
    planar.shape(collider.shape.name())?;
    shape(&collider.shape)?;
    if parent == Some(BodyKind::Dynamic) {
        shapes::movable(&collider.shape)?;
    }
    planar.collider(collider)?;
    if let Some(density) = collider.density {
        Range::NotNegative.number("density", density)?;
    }
    Range::NotNegative.number("rest_offset", collider.rest_offset)?;
    if let Some(offset) = collider.contact_offset {
        Range::NotNegative.number("contact_offset", offset)?;
        require(offset >= collider.rest_offset, "contact_offset", offset, "it must be at least the rest offset")?;
    }
    Range::Any.vector("surface_velocity", collider.surface_velocity)?;
    color(collider.color)?;
    for (field, coefficient) in [("drag", collider.drag), ("lift", collider.lift), ("skin_drag", collider.skin_drag)] {
        Range::NotNegative.number(field, coefficient)?;
    }
    soft::collider(collider)?;
    Range::NotNegative.number("friction", collider.friction)?;
    Range::Fraction.number("restitution", collider.restitution)?;
    Range::NotNegative.number("rolling_resistance", collider.rolling_resistance)
}

pub(crate) fn visual(visual: &crate::Visual) -> Check {
    shape(&visual.shape).and(pose(visual.position, visual.rotation)).and(color(visual.color))
}

fn color(color: Option<[f32; 4]>) -> Check {
    color.into_iter().flatten().try_for_each(|part| Range::Fraction.number("color", part))
}

pub(crate) fn pose(position: Vec3, rotation: Quat) -> Check {
    Range::Any.vector("position", position)?;
    quaternion("rotation", rotation)
}

fn quaternion(field: &'static str, value: Quat) -> Check {
    let usable = (SMALLEST..=LARGEST).contains(&value.length());
    require(usable, field, value.to_array(), "a quaternion must be finite and not zero")
}

fn direction(field: &'static str, value: Vec3) -> Check {
    Range::Any.vector(field, value)?;
    require(value.length() >= SMALLEST, field, value.to_array(), "it must not be zero")
}

fn inertia(tensor: Mat3) -> Check {
    let check = |holds, reason| require(holds, "inertia", tensor.transpose().to_cols_array_2d(), reason);
    check(tensor.is_finite(), "it must be finite")?;
    let tensor = tensor.as_dmat3();
    check(
        tensor.abs_diff_eq(tensor.transpose(), 1e-5 * tensor.diagonal().abs().max_element()),
        "it must be symmetric",
    )?;
    let minor = tensor.x_axis.x * tensor.y_axis.y - tensor.x_axis.y * tensor.y_axis.x;
    check(tensor.x_axis.x > 0.0 && minor > 0.0 && tensor.determinant() > 0.0, "it must be positive definite")
}
