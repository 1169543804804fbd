//! From a scene to TOML, leaving out what is at its default.

use super::VERSION;
use crate::{ActuatorKind, Body, BodyKind, Collider, CombineRule, Damping, FrictionModel, Scene, Settings, Shape};
use glam::{Mat3, Quat, Vec3};
use toml_writer::ToTomlValue;

pub trait ToToml {
    fn to_toml(&self) -> String;
}

macro_rules! to_toml {
    ($($type:ty => |$value:ident| $text:expr;)*) => {$(
        impl ToToml for $type {
            fn to_toml(&self) -> String {
                let $value = self;
                $text
            }
        }
    )*};
}

// `Debug` prints the shortest digits that read back as the same f32, in a form that TOML accepts.
to_toml! {
    f32 => |value| format!("{value:?}");
    u32 => |value| value.to_string();
    i8 => |value| value.to_string();
    bool => |value| value.to_string();
    String => |value| toml_writer::TomlStringBuilder::new(value).as_basic().to_toml_value();
    Vec3 => |value| format!("{:?}", value.to_array());
    Quat => |value| format!("{:?}", value.to_array());
    Mat3 => |value| format!("{:?}", value.transpose().to_cols_array_2d());
    [f32; 2] => |value| format!("{value:?}");
    ActuatorKind => |value| format!("{:?}", value.name());
    BodyKind => |value| format!("{:?}", value.name());
    CombineRule => |value| format!("{:?}", value.name());
    FrictionModel => |value| format!("{:?}", value.name());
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
}

pub fn entry(text: &mut String, key: &str, value: &str) {
    *text += &format!("{key} = {value}\n");
}

/// Writes each listed field that differs from the default. Those after `except` are the caller's to write; the
/// pattern has no `..`, so that a new field cannot be forgotten.
macro_rules! changed_fields {
    ($text:ident, $value:ident, $default:expr, $type:ident { $($field:ident),* } $(except $($other:ident),*)?) => {
        let default = $default;
        let $type { $($field,)* $($($other: _,)*)? } = $value;
        $(if *$field != default.$field {
            entry($text, stringify!($field), &$field.to_toml());
        })*
    };
}

pub(super) use changed_fields;

pub fn scene(scene: &Scene) -> String {
    let mut text = format!("version = {VERSION}\n");
    if scene.settings != Settings::default() {
        settings(&mut text, &scene.settings);
    }
    for (_, loose) in scene.loose() {
        collider(&mut text, "collider", loose);
    }
    for (handle, description) in scene.bodies() {
        body(&mut text, description);
        for (_, attached) in scene.attached(handle) {
            collider(&mut text, "body.collider", attached);
        }
    }
    text + &super::references(scene)
}

fn settings(text: &mut String, settings: &Settings) {
    *text += "\n[settings]\n";
    changed_fields!(
        text,
        settings,
        Settings::default(),
        Settings {
            time_step,
            substeps,
            gravity,
            length_unit,
            friction_model,
            friction_combine,
            restitution_combine,
            contact_frequency,
            contact_damping_ratio,
            max_push_speed,
            contact_slop,
            contact_margin,
            contact_recycling,
            restitution_threshold
        }
    );
}

fn body(text: &mut String, body: &Body) {
    *text += "\n[[body]]\n";
    changed_fields!(text, body, Body::dynamic(), Body {
        name, kind, enabled, position, rotation, linear_velocity, angular_velocity, mass, center_of_mass, inertia,
        linear_damping, angular_damping, linear_factor, angular_factor, gravity_scale, dominance
    } except colliders);
}

fn collider(text: &mut String, header: &str, collider: &Collider) {
    *text += &format!("\n[[{header}]]\nshape = {:?}\n", collider.shape.name());
    match collider.shape {
        Shape::Ball { radius } => entry(text, "radius", &radius.to_toml()),
        Shape::Cuboid { half_extents } => entry(text, "half_extents", &half_extents.to_toml()),
        Shape::Capsule { half_height, radius } => {
            entry(text, "half_height", &half_height.to_toml());
            entry(text, "radius", &radius.to_toml());
        }
        Shape::Plane { normal } => entry(text, "normal", &normal.to_toml()),
    }
    changed_fields!(text, collider, Collider::plane(), Collider {
        name, position, rotation, density, friction, restitution, friction_combine, restitution_combine,
        rolling_resistance, sensor, surface_velocity
    } except shape, collision_groups, solver_groups);
    for (key, mask) in [
        ("groups", collider.collision_groups.memberships),
        ("collides_with", collider.collision_groups.filter),
        ("solver_groups", collider.solver_groups.memberships),
        ("pushes", collider.solver_groups.filter),
    ] {
        if mask != u32::MAX {
            entry(text, key, &format!("{:?}", Vec::from_iter((0..32).filter(|bit| mask >> bit & 1 == 1))));
        }
    }
}
