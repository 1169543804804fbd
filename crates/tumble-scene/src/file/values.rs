//! How each type of property stands in a scene file.

use super::output::{Output, ToToml};
use super::table::{Fault, Field, Table};
use crate::property::{Interval, Properties, Property};
use crate::validate::Range;
use crate::{
    AddedMass, Air, Body, Character, CollisionGroups, CombineRule, ContactModel, Damping, FrictionCone, FrictionModel,
};
use crate::{
    Integrator, Merge, Motor, MotorDynamics, ParticleCoupling, ParticleMaterial, SelectiveWake, Sleep, Softness, Water,
    Waves,
};
use glam::{Mat3, Vec3};

/// A value under any number of keys of its item's table.
pub(crate) trait Stored {
    /// What the table leaves out stays as it is.
    fn read(&mut self, table: &mut Table, property: &Property) -> Result<(), Fault>;

    fn write(&self, out: &mut Output, property: &Property);
}

/// A value under one key.
pub(crate) trait FromToml: Sized {
    fn from_toml(field: Field, property: &Property) -> Result<Self, Fault>;
}

impl<T: FromToml + ToToml> Stored for T {
    fn read(&mut self, table: &mut Table, property: &Property) -> Result<(), Fault> {
        table.set(property.name, self, |field| T::from_toml(field, property))
    }

    fn write(&self, out: &mut Output, property: &Property) {
        out.put_as(property.name, self, property.planar);
    }
}

impl<T: FromToml> FromToml for Option<T> {
    fn from_toml(field: Field, property: &Property) -> Result<Self, Fault> {
        T::from_toml(field, property).map(Some)
    }
}

macro_rules! from_toml {
    ($($type:ty => |$field:ident $(, $property:ident)?| $value:expr;)*) => {$(
        impl FromToml for $type {
            fn from_toml($field: Field, first!($($property)? _): &Property) -> Result<Self, Fault> {
                $value
            }
        }
    )*};
}

from_toml! {
    bool => |field| field.boolean();
    f32 => |field| field.number();
    i8 => |field| field.integer("from -128 to 127");
    u8 => |field, property| whole(field, property.range);
    u32 => |field, property| whole(field, property.range);
    u64 => |field| long(field);
    Vec3 => |field, property| vector(field, property);
    Interval => |field| field.numbers().ok_or_else(|| field.expected("two numbers, [lower, upper]"));
    [f32; 4] => |field| color(field);
    Mat3 => |field| inertia(field);
    AddedMass => |field| added_mass(field);
    Damping => |field| damping(field);
    CombineRule => |field| field.choice(&[Self::Average, Self::Min, Self::Multiply, Self::Max], Self::name);
    ContactModel => |field| field.choice(&Self::ALL, Self::name);
    FrictionCone => |field| field.choice(&Self::ALL, Self::name);
    FrictionModel => |field| field.choice(&[Self::Coulomb, Self::Simplified], Self::name);
    Integrator => |field| field.choice(&Self::ALL, Self::name);
    ParticleCoupling => |field| field.choice(&[Self::TwoWay, Self::OneWay, Self::None], Self::name);
    Sleep => |field| rule(field, Self::off(), Self::enabled);
    Merge => |field| rule(field, Self::off(), Self::enabled);
    MotorDynamics => |field| inline(field, Self::default(), &[], "delay = 0.01");
    Character => |field| inline(field, Self::new(), &[], "step_height = 0.3");
    Motor => |field| inline(field, Self::default(), &[], "stiffness = 100, damping = 10");
    SelectiveWake => |field| rule(field, Self::off(), Self::enabled);
    Water => |field| inline(field, Self::new(0.0), &[], "level = 0");
    Waves => |field| inline(field, Self::new(0.0, 0.0, Vec3::X), &["amplitude", "wavelength"], "amplitude = 1, wavelength = 50");
    Air => |field| inline(field, Self::new(0.0), &["density"], "density = 1.225");
}

macro_rules! to_inline_table {
    ($($type:ty: $base:expr,)*) => {$(
        impl ToToml for $type {
            fn to_toml(&self) -> String {
                let mut out = Output::default();
                out.properties(self, &$base);
                out.inline()
            }
        }
    )*};
}

// Nothing equals NaN, so those keys are always written.
to_inline_table! {
    Character: Character::new(),
    Motor: Motor::default(),
    MotorDynamics: MotorDynamics::default(),
    SelectiveWake: SelectiveWake::new(u32::MAX).scale(f32::NAN),
    Water: Water::new(f32::NAN),
    Waves: Waves::new(f32::NAN, f32::NAN, Vec3::NAN),
    Air: Air::new(f32::NAN),
}

impl ToToml for AddedMass {
    fn to_toml(&self) -> String {
        format!("{:?}", self.rows())
    }
}

impl ToToml for Sleep {
    fn to_toml(&self) -> String {
        spell_rule(self, self.enabled, Self::off(), Self::enabled)
    }
}

impl ToToml for Merge {
    fn to_toml(&self) -> String {
        spell_rule(self, self.enabled, Self::off(), Self::enabled)
    }
}

/// Its keys stand in its system's table.
impl Stored for ParticleMaterial {
    fn read(&mut self, table: &mut Table, _: &Property) -> Result<(), Fault> {
        table.properties(self)
    }

    fn write(&self, out: &mut Output, _: &Property) {
        out.properties(self, &Self::default());
    }
}

impl Stored for Softness {
    fn read(&mut self, table: &mut Table, property: &Property) -> Result<(), Fault> {
        table.set(property.keys[0], &mut self.solref, |field| {
            field.numbers::<2>().ok_or_else(|| field.expected("two numbers, [time constant, damping ratio]"))
        })?;
        table.set(property.keys[1], &mut self.solimp, |field| {
            field.numbers::<5>().ok_or_else(|| field.expected("five numbers, [start, end, width, midpoint, power]"))
        })
    }

    fn write(&self, out: &mut Output, property: &Property) {
        if self.solref != Self::default().solref {
            out.put(property.keys[0], &self.solref);
        }
        if self.solimp != Self::default().solimp {
            out.put(property.keys[1], &self.solimp);
        }
    }
}

impl Stored for CollisionGroups {
    fn read(&mut self, table: &mut Table, property: &Property) -> Result<(), Fault> {
        table.set(property.keys[0], &mut self.memberships, groups)?;
        table.set(property.keys[1], &mut self.filter, groups)
    }

    fn write(&self, out: &mut Output, property: &Property) {
        for (key, mask) in property.keys.iter().zip([self.memberships, self.filter]) {
            if mask != u32::MAX {
                out.entry(key, &format!("{:?}", Vec::from_iter((0..32).filter(|bit| mask >> bit & 1 == 1))));
            }
        }
    }
}

/// A spin may be given in degrees a second.
fn vector(field: Field, property: &Property) -> Result<Vec3, Fault> {
    let Some(mut table) = field.table().filter(|_| property.name == "angular_velocity") else {
        return field.vector_as(property.planar);
    };
    table.planar = field.planar;
    let degrees = table.require("degrees", |field| field.vector_as(property.planar))?;
    table.finish().map(|()| degrees.map(f32::to_radians))
}

/// TOML's integers end at 2^63, so a larger one is written as text.
fn long(field: Field) -> Result<u64, Fault> {
    let from_text = field.string().ok().and_then(|digits| digits.parse().ok());
    from_text.map_or_else(|| field.integer("from 0 to 2^64 - 1, in quotes from 2^63 on"), Ok)
}

fn whole<T: TryFrom<i64>>(field: Field, range: Range) -> Result<T, Fault> {
    let (least, most) = range.bounds();
    match range {
        Range::Condim => field.integer("").map_err(|_| field.expected("1, 3, 4 or 6")),
        _ => field.integer(&format!("from {least} to {most}")),
    }
}

/// A table of its own, which starts from `item` and must have the `required` keys.
fn inline<T: Properties>(field: Field, mut item: T, required: &[&'static str], example: &str) -> Result<T, Fault> {
    let mut table = field.table().ok_or_else(|| field.expected(&format!("a table, such as {{ {example} }}")))?;
    table.planar = field.planar;
    table.properties(&mut item)?;
    required.iter().try_for_each(|key| table.require(key, |_| Ok(())))?;
    table.finish().map(|()| item)
}

/// A rule for sleeping or merging is `true`, `false`, or a table, which switches it on unless it says otherwise. What
/// the file leaves out is as in `base`.
pub fn rule<T: Properties>(field: Field, base: T, switch: fn(T, bool) -> T) -> Result<T, Fault> {
    if field.table().is_some() {
        return inline(field, switch(base, true), &[], "");
    }
    field.boolean().map(|enabled| switch(base, enabled)).map_err(|_| field.expected("true, false or a table"))
}

pub fn spell_rule<T: Properties + Copy + PartialEq>(
    own: &T,
    enabled: bool,
    base: T,
    switch: fn(T, bool) -> T,
) -> String {
    if *own == switch(base, enabled) {
        return enabled.to_string();
    }
    let mut out = Output::default();
    out.properties(own, &switch(base, true));
    out.inline()
}

fn added_mass(field: Field) -> Result<AddedMass, Fault> {
    let full = || {
        let rows: Option<Vec<[f32; 6]>> = field.items()?.into_iter().map(Field::numbers).collect();
        Some(AddedMass::unchecked(rows?.try_into().ok()?))
    };
    let diagonal =
        field.numbers::<6>().map(|six| AddedMass::diagonal(Vec3::from_slice(&six), Vec3::from_slice(&six[3..])));
    diagonal.or_else(full).ok_or_else(|| field.expected("three masses and three moments, or six rows of six numbers"))
}

pub fn color(field: Field) -> Result<[f32; 4], Fault> {
    let opaque = || field.numbers().map(|[red, green, blue]| [red, green, blue, 1.0]);
    field.numbers().or_else(opaque).ok_or_else(|| field.expected("3 or 4 numbers: red, green, blue and opacity"))
}

pub fn inertia(field: Field) -> Result<Mat3, Fault> {
    let full = || {
        let rows: Option<Vec<[f32; 3]>> = field.items()?.into_iter().map(Field::numbers).collect();
        Some(Mat3::from_cols_array_2d(&rows?.try_into().ok()?).transpose())
    };
    let moment = field.number().ok().filter(|_| field.planar.0).map(Vec3::splat);
    let diagonal = moment.or(field.numbers().map(Vec3::from_array)).map(Mat3::from_diagonal);
    let what = if field.planar.0 { "a number" } else { "three principal moments, or three rows of three numbers" };
    diagonal.or_else(full).ok_or_else(|| field.expected(what))
}

fn damping(field: Field) -> Result<Damping, Fault> {
    let Some(mut table) = field.table() else {
        return field.number().map(Damping::Rate).map_err(|_| field.expected("a rate in 1/s, or { fraction = 0.5 }"));
    };
    let given = [table.get("rate", |field| field.number())?, table.get("fraction", |field| field.number())?];
    table.finish()?;
    match given {
        [Some(rate), None] => Ok(Damping::Rate(rate)),
        [None, Some(fraction)] => Ok(Damping::Fraction(fraction)),
        _ => Err(field.expected("a table with either a rate or a fraction")),
    }
}

/// A body's dampings, each with its key.
pub fn dampings(body: &mut Body) -> [(&'static str, &mut Damping); 2] {
    [("linear_damping", &mut body.linear_damping), ("angular_damping", &mut body.angular_damping)]
}

fn groups(field: Field) -> Result<u32, Fault> {
    let expected = || field.expected("a list of group numbers from 0 to 31");
    field.items().ok_or_else(expected)?.into_iter().try_fold(0, |mask, item| {
        let bit = item.integer("").ok().and_then(|group| 1u32.checked_shl(group));
        Ok(mask | bit.ok_or_else(expected)?)
    })
}
