//! What a scene must satisfy. Each table of properties has the ranges of its own values.

mod effectors;
mod exceptions;
mod joints;
mod looks;
mod particles;
mod plane;
mod range;
mod sensors;
mod shapes;
mod values;
mod variants;

pub(crate) use joints::{Culprit, axis_state, command, posable};
pub(crate) use looks::material;
pub(crate) use particles::{particle_set, particle_state, particle_system};
pub(crate) use plane::Planar;
pub use range::Range;
pub(crate) use shapes::{each, points, shape};
pub(crate) use values::{Checked, inertia};
pub(crate) use variants::varied_body;

use crate::property::Properties;
use crate::{Body, BodyKind, BodyState, Collider, SceneError, Settings, Waves};
use glam::{Quat, Vec3};
use std::collections::HashSet;
use std::fmt::Debug;

/// Squares and products of larger values overflow in the solver's 32-bit floats.
const LARGEST: f32 = 1e9;
/// The same for divisors.
const SMALLEST: f32 = 1e-9;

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

/// Checks every line of an item's table.
pub(crate) fn properties(item: &impl Properties, planar: Planar) -> Check {
    item.values().try_for_each(|(property, value)| value.check(property, planar))
}

pub(crate) fn settings(settings: &Settings) -> Check {
    properties(settings, Planar(settings.planar))?;
    Range::Any.vector("gravity", settings.effective_gravity())?;
    if let Some(Waves { direction, .. }) = settings.water.and_then(|water| water.waves) {
        let level = direction.reject_from(settings.effective_gravity().try_normalize().unwrap_or(Vec3::Y));
        let reason = "it must have a part square to gravity";
        require(level.length() >= SMALLEST, "water.waves.direction", direction.to_array(), reason)?;
    }
    let viscosity = settings.air.filter(|air| !air.by_inertia).map_or(0.0, |air| air.viscosity);
    require(viscosity == 0.0, "air.viscosity", viscosity, "it has no effect unless by_inertia is true")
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
    properties(body, planar)?;
    let is_felt = body.kind == BodyKind::Dynamic || body.force == Vec3::ZERO;
    require(is_felt, "force", body.force.to_array(), "only a dynamic body can be pushed")?;
    body.sleep.iter().try_for_each(|sleep| properties(sleep, planar))?;
    body.merge.iter().try_for_each(|merge| properties(merge, planar))?;
    if let Some(reason) = body.bars_merging().filter(|_| body.merge.is_some_and(|merge| merge.enabled)) {
        return Err(Problem::new("merge", true, reason));
    }
    require(!body.asleep || body.kind == BodyKind::Dynamic, "asleep", true, "only a dynamic body sleeps")?;
    let is_still = [body.linear_velocity, body.angular_velocity, body.force] == [Vec3::ZERO; 3];
    require(!body.asleep || is_still, "asleep", true, "a body that starts asleep has no velocity and no force")?;
    require(!body.ccd || body.kind == BodyKind::Dynamic, "ccd", true, "only a dynamic body is swept")?;
    for (field, distance) in [("ccd_radius", body.ccd_radius), ("ccd_threshold", body.ccd_threshold)] {
        let Some(distance) = distance else { continue };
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
    variants::check(collider, parent, planar)?;
    planar.shape(collider.shape.name())?;
    shape(&collider.shape)?;
    if parent == Some(BodyKind::Dynamic) {
        shapes::movable(&collider.shape)?;
    }
    planar.collider(collider)?;
    properties(collider, planar)?;
    let offset = collider.contact_offset.unwrap_or(collider.rest_offset);
    require(offset >= collider.rest_offset, "contact_offset", offset, "it must be at least the rest offset")
}

pub(crate) fn visual(visual: &crate::Visual) -> Check {
    shape(&visual.shape).and(pose(visual.position, visual.rotation))?;
    Range::NotNegative.numbers("extent", visual.extent.to_array())?;
    let is_bounded = visual.extent == glam::Vec2::ZERO || visual.shape == crate::Shape::Plane { normal: Vec3::Z };
    require(is_bounded, "extent", visual.extent.to_array(), "only a plane with the normal [0, 0, 1] has one")?;
    visual.color.into_iter().flatten().try_for_each(|part| Range::Fraction.number("color", part))
}

pub(crate) fn pose(position: Vec3, rotation: Quat) -> Check {
    Range::Any.vector("position", position)?;
    quaternion("rotation", rotation)
}

fn quaternion(field: &'static str, value: Quat) -> Check {
    let usable = (SMALLEST..=LARGEST).contains(&value.length());
    require(usable, field, value.to_array(), "a quaternion must be finite and not zero")
}
