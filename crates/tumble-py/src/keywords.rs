//! Writes `python/tumble/_properties.py`, the typed keywords that follow from the tables of properties.

use crate::writes;
use pyo3::prelude::*;
use tumble::internal::Property;
use tumble::{Actuator, Body, Collider, Joint, JointAxis, Settings};

const HEAD: &str = r#""""The keywords for the engine's tables of properties. `cargo xtask keywords` writes this file."""

from collections.abc import Mapping, Sequence
from typing import Annotated, SupportsFloat, SupportsIndex, TypedDict

from numpy.typing import ArrayLike
"#;

fn python_type(property: &Property) -> &'static str {
    match property.type_name {
        "bool" => "bool",
        "f32" => "SupportsFloat",
        "i8" | "u8" | "u32" => "SupportsIndex",
        "CombineRule" | "ContactModel" | "FrictionCone" | "FrictionModel" | "Integrator" | "ParticleCoupling" => "str",
        "Air" | "Motor" | "SelectiveWake" | "Water" => "Mapping[str, object]",
        "Merge" | "Sleep" => "bool | Mapping[str, object]",
        "Damping" => "SupportsFloat | Mapping[str, object]",
        "AddedMass" | "Mat3" => "ArrayLike | Sequence[Sequence[float]]",
        _ => "ArrayLike",
    }
}

/// The text of the file.
#[pyfunction]
pub fn typed_keywords() -> String {
    let mut text = String::from(HEAD);
    for (item, table) in [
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
        text += &format!("    {}: Annotated[ArrayLike, {call:?}]\n", call.trim_start_matches("set_"));
    }
    text
}
