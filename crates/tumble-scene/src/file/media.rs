//! The water, the air and added mass, in TOML.

use super::output::{Output, ToToml, changed_fields};
use super::table::{Fault, Field};
use crate::{AddedMass, Air, Water, Waves};
use glam::Vec3;

pub fn water(field: Field) -> Result<Water, Fault> {
    let mut table = field.table().ok_or_else(|| field.expected("a table, such as { level = 0 }"))?;
    let mut water = Water::new(0.0);
    table.set("level", &mut water.level, |field| field.number())?;
    table.set("density", &mut water.density, |field| field.number())?;
    table.set("current", &mut water.current, |field| field.vector())?;
    table.set("waves", &mut water.waves, waves)?;
    table.finish().map(|()| water)
}

fn waves(field: Field) -> Result<Waves, Fault> {
    let mut table =
        field.table().ok_or_else(|| field.expected("a table, such as { amplitude = 1, wavelength = 50 }"))?;
    let amplitude = table.require("amplitude", |field| field.number())?;
    let wavelength = table.require("wavelength", |field| field.number())?;
    let direction = table.get("direction", |field| field.vector())?.unwrap_or(Vec3::X);
    table.finish().map(|()| Waves::new(amplitude, wavelength, direction))
}

pub fn air(field: Field) -> Result<Air, Fault> {
    let mut table = field.table().ok_or_else(|| field.expected("a table, such as { density = 1.225 }"))?;
    let mut air = Air::new(table.require("density", |field| field.number())?);
    table.set("wind", &mut air.wind, |field| field.vector())?;
    table.set("by_inertia", &mut air.by_inertia, |field| field.boolean())?;
    table.set("viscosity", &mut air.viscosity, |field| field.number())?;
    table.finish().map(|()| air)
}

pub fn added_mass(field: Field) -> Result<AddedMass, Fault> {
    let full = || {
        let rows: Option<Vec<[f32; 6]>> = field.items()?.into_iter().map(Field::numbers).collect();
        Some(AddedMass::unchecked(rows?.try_into().ok()?))
    };
    let diagonal =
        field.numbers::<6>().map(|six| AddedMass::diagonal(Vec3::from_slice(&six), Vec3::from_slice(&six[3..])));
    diagonal.or_else(full).ok_or_else(|| field.expected("three masses and three moments, or six rows of six numbers"))
}

impl ToToml for Water {
    fn to_toml(&self) -> String {
        let (mut out, water) = (Output::default(), self);
        out.put("level", &water.level);
        changed_fields!(out, water, Water::new(0.0), Water { density, current, waves } except level);
        out.inline()
    }
}

impl ToToml for Waves {
    fn to_toml(&self) -> String {
        let Self { amplitude, wavelength, direction } = self;
        format!("{{ amplitude = {amplitude:?}, wavelength = {wavelength:?}, direction = {} }}", direction.to_toml())
    }
}

impl ToToml for Air {
    fn to_toml(&self) -> String {
        let (mut out, air) = (Output::default(), self);
        out.put("density", &air.density);
        changed_fields!(out, air, Air::new(0.0), Air { wind, by_inertia, viscosity } except density);
        out.inline()
    }
}

impl ToToml for AddedMass {
    fn to_toml(&self) -> String {
        format!("{:?}", self.rows())
    }
}
