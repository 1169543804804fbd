//! The ranges of the water and the air.

use super::{Check, Planar, Range, SMALLEST, require};
use crate::{Air, Settings, Water};
use glam::Vec3;

pub(crate) fn water(water: &Water, settings: &Settings) -> Check {
    let planar = Planar(settings.planar);
    Range::Any.number("water.level", water.level)?;
    water.density.map_or(Ok(()), |density| Range::NotNegative.number("water.density", density))?;
    Range::Any.vector("water.current", water.current).and(planar.vector("water.current", water.current))?;
    let Some(waves) = water.waves else { return Ok(()) };
    Range::NotNegative.number("water.waves.amplitude", waves.amplitude)?;
    Range::Positive.number("water.waves.wavelength", waves.wavelength)?;
    let (field, direction) = ("water.waves.direction", waves.direction);
    Range::Any.vector(field, direction).and(planar.vector(field, direction))?;
    let level = direction.reject_from(settings.effective_gravity().try_normalize().unwrap_or(Vec3::Y));
    require(level.length() >= SMALLEST, field, direction.to_array(), "it must have a part square to gravity")
}

pub(crate) fn air(air: &Air, planar: Planar) -> Check {
    Range::NotNegative.number("air.density", air.density)?;
    Range::Any.vector("air.wind", air.wind).and(planar.vector("air.wind", air.wind))?;
    Range::NotNegative.number("air.viscosity", air.viscosity)?;
    let is_used = air.by_inertia || air.viscosity == 0.0;
    require(is_used, "air.viscosity", air.viscosity, "it has no effect unless by_inertia is true")
}
