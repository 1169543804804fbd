//! TOML text, and how each type of value is spelt in it.

use crate::planar::{angle_of, rotation_of};
use crate::property::{PlanarForm, Properties};
use crate::{ActuatorKind, BodyKind, CombineRule, Damping, FrictionModel, ParticleCoupling};
use crate::{ContactModel, FrictionCone, Integrator};
use glam::{Mat3, Quat, Vec2, Vec3};
use std::fmt::{Debug, Write};
use toml_writer::ToTomlValue;

#[derive(Default)]
pub struct Output {
    pub text: String,
    pub planar: bool,
}

impl Output {
    /// Opens the next of an array of tables.
    pub fn table(&mut self, header: &str) {
        self.text += &format!("\n[[{header}]]\n");
    }

    /// Writes a value that is already TOML.
    pub fn entry(&mut self, key: &str, value: &str) {
        self.text += &format!("{key} = {value}\n");
    }

    pub fn put(&mut self, key: &str, value: &impl ToToml) {
        self.put_as(key, value, PlanarForm::Linear);
    }

    pub fn put_as(&mut self, key: &str, value: &impl ToToml, form: PlanarForm) {
        let flat = self.planar.then(|| value.to_planar(key, form)).flatten();
        let (key, value) = flat.unwrap_or_else(|| (key.into(), value.to_toml()));
        self.entry(&key, &value);
    }

    /// Writes each of an item's properties that differs from those which a reader starts from.
    pub fn properties<T: Properties>(&mut self, item: &T, base: &T) {
        for ((property, value), (_, default)) in item.values().zip(base.values()) {
            if !value.equals(default) {
                value.write(self, property);
            }
        }
    }

    /// Writes arrays of numbers, one a line.
    pub fn list(&mut self, key: &str, rows: impl IntoIterator<Item = impl Debug>) {
        self.entry(key, "[");
        for row in rows {
            // Writing to a string cannot fail.
            let _ = writeln!(self.text, "  {row:?},");
        }
        self.text += "]\n";
    }

    /// The entries as one inline table.
    pub fn inline(self) -> String {
        format!("{{ {} }}", Vec::from_iter(self.text.lines()).join(", "))
    }
}

pub trait ToToml {
    fn to_toml(&self) -> String;

    /// The key and the value in 2D form, if there is one that reads back exactly.
    fn to_planar(&self, _key: &str, _form: PlanarForm) -> Option<(String, String)> {
        None
    }
}

macro_rules! to_toml {
    ($($type:ty => |$value:ident| $text:expr $(, $planar:ident)?;)*) => {$(
        impl ToToml for $type {
            fn to_toml(&self) -> String {
                let $value = self;
                $text
            }

            $(fn to_planar(&self, key: &str, form: PlanarForm) -> Option<(String, String)> {
                $planar(key, *self, form)
            })?
        }
    )*};
}

// `Debug` prints the shortest digits that read back as the same f32, in a form that TOML accepts.
to_toml! {
    f32 => |value| format!("{value:?}");
    u32 => |value| value.to_string();
    u64 => |value| if i64::try_from(*value).is_ok() { value.to_string() } else { format!("\"{value}\"") };
    usize => |value| value.to_string();
    u8 => |value| value.to_string();
    i8 => |value| value.to_string();
    bool => |value| value.to_string();
    String => |value| toml_writer::TomlStringBuilder::new(value).as_basic().to_toml_value();
    Vec3 => |value| format!("{:?}", value.to_array()), planar_vector;
    Vec2 => |value| format!("{:?}", value.to_array());
    Quat => |value| format!("{:?}", value.to_array()), planar_rotation;
    Mat3 => |value| format!("{:?}", value.transpose().to_cols_array_2d()), planar_inertia;
    [f32; 2] => |value| format!("{value:?}");
    [f32; 4] => |value| format!("{value:?}");
    [f32; 5] => |value| format!("{value:?}");
    ActuatorKind => |value| format!("{:?}", value.name());
    BodyKind => |value| format!("{:?}", value.name());
    CombineRule => |value| format!("{:?}", value.name());
    ContactModel => |value| format!("{:?}", value.name());
    FrictionCone => |value| format!("{:?}", value.name());
    FrictionModel => |value| format!("{:?}", value.name());
    Integrator => |value| format!("{:?}", value.name());
    ParticleCoupling => |value| format!("{:?}", value.name());
    Damping => |value| match value {
        Damping::Rate(rate) => rate.to_toml(),
        Damping::Fraction(fraction) => format!("{{ fraction = {fraction:?} }}"),
    };
}

/// Optional fields all default to `None`, so only `Some` is ever written.
impl<T: ToToml> ToToml for Option<T> {
    fn to_toml(&self) -> String {
        self.as_ref().map(T::to_toml).unwrap_or_default()
    }

    fn to_planar(&self, key: &str, form: PlanarForm) -> Option<(String, String)> {
        self.as_ref()?.to_planar(key, form)
    }
}

fn planar_vector(key: &str, value: Vec3, form: PlanarForm) -> Option<(String, String)> {
    let rest = form.filler();
    let text = match form.is_angular() {
        true => (value.x == rest && value.y == rest).then(|| value.z.to_toml()),
        false => (value.z == rest).then(|| [value.x, value.y].to_toml()),
    };
    Some((key.into(), text?))
}

/// A product of rotations is seldom exactly that of any `f32` angle.
fn planar_rotation(key: &str, value: Quat, _: PlanarForm) -> Option<(String, String)> {
    let near = angle_of(value);
    let angles = [near, near.next_down(), near.next_up()].into_iter().filter(|&angle| rotation_of(angle) == value);
    Some((key.replace("rotation", "angle"), angles.map(|angle| angle.to_toml()).min_by_key(String::len)?))
}

fn planar_inertia(key: &str, value: Mat3, _: PlanarForm) -> Option<(String, String)> {
    let moment = value.z_axis.z;
    (value == Mat3::from_diagonal(Vec3::splat(moment))).then(|| (key.into(), moment.to_toml()))
}

/// Writes each listed field that differs from the default. Those after `except` are the caller's to write; the
/// pattern has no `..`, so that a new field cannot be forgotten.
///
/// For an item that has a table, `and properties` writes the lines of that too.
macro_rules! changed_fields {
    ($out:ident, $value:ident, $default:expr, $type:ident { $($field:ident),* } and properties) => {
        let default: $type = $default;
        $(if $value.$field != default.$field {
            $out.put(stringify!($field), &$value.$field);
        })*
        $out.properties($value, &default);
    };
    ($out:ident, $value:ident, $default:expr, $type:ident { $($field:ident),* } $(except $($other:ident),*)?) => {
        let default = $default;
        let $type { $($field,)* $($($other: _,)*)? } = $value;
        $(if *$field != default.$field {
            $out.put(stringify!($field), $field);
        })*
    };
}

pub(super) use changed_fields;
