//! The numbers and poses in attributes.

use super::XACRO;
use super::notes::Notes;
use crate::report::Error;
use crate::xml::Element;
use glam::{DQuat, EulerRot};
use tumble_scene::internal::{Pose, comma_advice};

/// The largest value that a scene takes.
pub const LARGEST: f64 = 1e9;

pub fn read_pose(origin: Option<Element>, notes: &mut Notes) -> Result<Pose, Error> {
    let Some(origin) = origin else { return Ok(Pose::default()) };
    notes.expect(origin, &["xyz", "rpy", "quat_xyzw"]);
    let rotation = match (numbers(origin, "rpy")?, numbers(origin, "quat_xyzw")?) {
        (Some(_), Some(_)) => return Err(origin.error("it has both rpy and quat_xyzw; keep one")),
        (Some([roll, pitch, yaw]), None) => DQuat::from_euler(EulerRot::ZYX, yaw, pitch, roll),
        (None, Some(parts)) => {
            let unit = glam::DVec4::from(parts).try_normalize();
            DQuat::from_vec4(unit.ok_or_else(|| origin.error("quat_xyzw must not be zero"))?)
        }
        (None, None) => DQuat::IDENTITY,
    };
    Ok(Pose { position: numbers(origin, "xyz")?.unwrap_or_default().into(), rotation })
}

pub fn required<'a>(element: Element<'a>, name: &str) -> Result<&'a str, Error> {
    let value = element.attribute(name).ok_or_else(|| element.error(format!("it needs the attribute {name}")))?;
    if value.contains("${") || value.contains("$(") { Err(element.error(XACRO)) } else { Ok(value) }
}

/// Any count, of any size.
pub fn list(element: Element, name: &str) -> Result<Option<Vec<f64>>, Error> {
    element.attribute(name).map(|_| element.numbers_in(name, required(element, name)?)).transpose()
}

fn unbounded<const N: usize>(element: Element, name: &str) -> Result<Option<[f64; N]>, Error> {
    let miscounted = |all: Vec<f64>| {
        let advice = comma_advice(element.attribute(name).unwrap_or_default());
        element.error(format!("{name} has {} numbers; it must have {N}{advice}", all.len()))
    };
    list(element, name)?.map(|all| all.try_into().map_err(miscounted)).transpose()
}

pub fn numbers<const N: usize>(element: Element, name: &str) -> Result<Option<[f64; N]>, Error> {
    let all = unbounded::<N>(element, name)?;
    match all.iter().flatten().find(|number| number.abs() > LARGEST) {
        Some(number) => Err(element.error(format!("{name} has {number:e}; its size must be at most 1e9"))),
        None => Ok(all),
    }
}

pub fn number(element: Element, name: &str) -> Result<Option<f64>, Error> {
    Ok(numbers(element, name)?.map(|[only]| only))
}

pub fn not_negative(element: Element, name: &str) -> Result<Option<f64>, Error> {
    match number(element, name)? {
        Some(value) if value < 0.0 => Err(element.error(format!("{name} is {value}; it must not be negative"))),
        value => Ok(value),
    }
}

/// A mass or a moment, which may be far larger than a length.
pub fn finite(element: Element, name: &str) -> Result<Option<f64>, Error> {
    match unbounded(element, name)? {
        Some([value]) if value.abs() > 1e24 => Err(element.error(format!("{name} is {value:e}; it is too large"))),
        value => Ok(value.map(|[only]| only)),
    }
}

/// Files say "no bound" with a huge number.
pub fn bound(element: Element, name: &str) -> Result<Option<f32>, Error> {
    let widen = |[value]: [f64; 1]| if value.abs() > LARGEST { value * f64::INFINITY } else { value } as f32;
    Ok(unbounded(element, name)?.map(widen))
}
