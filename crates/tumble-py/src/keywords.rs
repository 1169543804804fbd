//! Writes `python/tumble/_properties.py`, the typed keywords that follow from the tables of properties.

use crate::writes;
use pyo3::prelude::*;
use tumble::internal::Property;
use tumble::{
    Actuator, Air, Body, Character, Collider, Joint, JointAxis, Merge, Motor, MotorDynamics, SelectiveWake, Settings,
    Sleep, Water, Waves,
};

const HEAD: &str = r#""""The keywords for the engine's tables of properties. `cargo xtask keywords` writes this file."""

from collections.abc import Mapping, Sequence
from typing import Annotated, SupportsFloat, SupportsIndex, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from ._draws import Draw

Numbers: TypeAlias = ArrayLike | Draw
"#;

/// An inner table may be any mapping too, since a type checker takes no plain `dict` variable for a `TypedDict`.
fn python_type(property: &Property) -> String {
    let inner_table = || format!("{}Properties | Mapping[str, object]", property.type_name);
    match property.type_name {
        "bool" => "bool".into(),
        "f32" => "SupportsFloat".into(),
        "i8" | "u8" | "u32" | "u64" => "SupportsIndex".into(),
        "CombineRule" | "ContactModel" | "FrictionCone" | "FrictionModel" | "Integrator" | "ParticleCoupling" => {
            "str".into()
        }
        "Air" | "Character" | "Motor" | "MotorDynamics" | "Water" | "Waves" => inner_table(),
        "Merge" | "SelectiveWake" | "Sleep" => format!("bool | {}", inner_table()),
        "Damping" => "SupportsFloat | Mapping[str, object]".into(),
        "AddedMass" | "Mat3" => "ArrayLike | Sequence[Sequence[float]]".into(),
        _ if property.name == "angular_velocity" => "ArrayLike | Mapping[str, object]".into(),
        _ => "ArrayLike".into(),
    }
}

/// The text of the file.
#[pyfunction]
pub fn typed_keywords() -> String {
    let mut text = String::from(HEAD);
    for (item, table) in [
        ("Air", Air::PROPERTIES),
        ("Waves", Waves::PROPERTIES),
        ("Water", Water::PROPERTIES),
        ("Sleep", Sleep::PROPERTIES),
        ("SelectiveWake", SelectiveWake::PROPERTIES),
        ("Merge", Merge::PROPERTIES),
        ("Character", Character::PROPERTIES),
        ("MotorDynamics", MotorDynamics::PROPERTIES),
        ("Motor", Motor::PROPERTIES),
        ("Settings", Settings::PROPERTIES),
        ("Body", Body::PROPERTIES),
        ("Collider", Collider::PROPERTIES),
        ("Joint", Joint::PROPERTIES),
        ("Axis", JointAxis::PROPERTIES),
        ("Actuator", Actuator::PROPERTIES),
    ] {
        text += &format!("\n\nclass {item}Properties(TypedDict, total=False):\n");
        for property in table {
            text.extend(property.keys.iter().map(|key| format!("    {key}: {} | None\n", python_type(property))));
        }
    }
    text += "\n\nclass PlainParameters(TypedDict, total=False):\n";
    for call in writes::plain_setters() {
        text += &format!("    {}: Annotated[Numbers, {call:?}]\n", call.trim_start_matches("set_"));
    }
    text
}
