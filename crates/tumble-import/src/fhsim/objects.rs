//! The objects, and what is connected to their ports.

use super::{amount, attribute, is_among, warn_of_others};
use crate::report::{Error, Report};
use crate::xml::Element;
use glam::{DVec3, Vec3};
use std::collections::HashMap;

const IDENTITY: [&str; 3] = ["LibName", "SimObject", "Name"];
const VISUAL: [&str; 3] = ["Material", "Mesh", "Scale"];

#[derive(Clone, Copy)]
pub enum Kind {
    Mass { mass: f32, has_weight: bool },
    Spring { stiffness: f32, relaxed_length: f32 },
}

impl Kind {
    fn inputs(self) -> &'static [&'static str] {
        if let Self::Mass { .. } = self { &["Force"] } else { &["PosA", "PosB"] }
    }

    fn outputs(self) -> &'static [&'static str] {
        if let Self::Mass { .. } = self { &["Pos", "Vel"] } else { &["ForceA", "ForceB"] }
    }

    fn states(self) -> &'static [&'static str] {
        if let Self::Mass { .. } = self { &["Pos", "Vel"] } else { &[] }
    }
}

/// What an input is given. A port is counted among its object's outputs.
#[derive(Clone, Copy, PartialEq)]
pub enum Signal {
    Constant(Vec3),
    Output { object: usize, port: usize },
}

pub struct Object<'a> {
    pub element: Element<'a>,
    pub name: &'a str,
    pub kind: Kind,
    /// Each with the element that connects it.
    pub inputs: [Option<(Signal, Element<'a>)>; 2],
    /// The starting position and velocity.
    pub states: [Option<Vec3>; 2],
}

pub struct Objects<'a> {
    pub all: Vec<Object<'a>>,
    by_name: HashMap<&'a str, usize>,
}

impl<'a> Objects<'a> {
    pub fn read(elements: impl Iterator<Item = Element<'a>>, report: &mut Report) -> Result<Self, Error> {
        let mut objects = Self { all: Vec::new(), by_name: HashMap::new() };
        for element in elements {
            let kind = read_kind(element, report)?;
            let name = attribute(element, "Name").ok_or_else(|| element.error("it needs a Name"))?;
            if objects.by_name.insert(name, objects.all.len()).is_some() {
                return Err(element.error("another object has that name"));
            }
            objects.all.push(Object { element, name, kind, inputs: [None; 2], states: [None; 2] });
        }
        Ok(objects)
    }

    pub fn connect(&mut self, elements: impl Iterator<Item = Element<'a>>) -> Result<(), Error> {
        for element in elements {
            for (input, value) in element.attributes() {
                let (object, port) = self.port(element, input, "inputs", Kind::inputs)?;
                let is_port = element.numbers_in(input, value).is_err() && !value.contains(',');
                let signal = if is_port {
                    let (object, port) = self.port(element, value.trim(), "outputs", Kind::outputs)?;
                    Signal::Output { object, port }
                } else {
                    Signal::Constant(vector(element, input, value)?)
                };
                if self.all[object].inputs[port].replace((signal, element)).is_some() {
                    return Err(element.error(format!("{input} is connected twice")));
                }
            }
        }
        Ok(())
    }

    pub fn initialise(&mut self, elements: impl Iterator<Item = Element<'a>>) -> Result<(), Error> {
        for element in elements {
            for (state, value) in element.attributes() {
                let (object, port) = self.port(element, state, "initial conditions", Kind::states)?;
                if self.all[object].states[port].replace(vector(element, state, value)?).is_some() {
                    return Err(element.error(format!("{state} is given twice")));
                }
            }
        }
        Ok(())
    }

    /// The object and the port of `Object.Port`.
    fn port(
        &self,
        element: Element,
        written: &str,
        noun: &str,
        ports: fn(Kind) -> &'static [&'static str],
    ) -> Result<(usize, usize), Error> {
        let refuse = |cause: String| element.error(format!("{written}: {cause}"));
        let (name, port) = written.rsplit_once('.').ok_or_else(|| refuse("a port is written Object.Port".into()))?;
        let object = *self.by_name.get(name).ok_or_else(|| refuse(format!("there is no object named {name:?}")))?;
        let ports = ports(self.all[object].kind);
        let index = ports.iter().position(|each| each.eq_ignore_ascii_case(port));
        let listed = if ports.is_empty() { "none".into() } else { ports.join(" and ") };
        Ok((object, index.ok_or_else(|| refuse(format!("the {noun} of {name:?} are {listed}")))?))
    }
}

fn vector(element: Element, name: &str, value: &str) -> Result<Vec3, Error> {
    match element.numbers_in(name, value)?[..] {
        [x, y, z] if DVec3::new(x, y, z).abs().max_element() <= 1e9 => Ok(DVec3::new(x, y, z).as_vec3()),
        _ => Err(element.misread(name, value, "three numbers, each at most 1e9 in size")),
    }
}

fn read_kind(element: Element, report: &mut Report) -> Result<Kind, Error> {
    let class = attribute(element, "SimObject").ok_or_else(|| element.error("it needs a SimObject"))?;
    let is_spring = is_among(class, &["Cable/LinearSpring"]);
    let has_weight = is_among(class, &["Body/3DBody", "Ball/3DBody"]);
    if !(is_spring || has_weight || is_among(class, &["Body/Mass"])) {
        let known = "Body/3DBody, Ball/3DBody, Body/Mass and Cable/LinearSpring";
        return Err(element.error(format!("the SimObject {class:?} is not supported; only {known} are")));
    }
    if let Some(library) = attribute(element, "LibName").filter(|name| !is_among(name, &["base", "fhsim_base"])) {
        report.warn(element.place(), format!("LibName is {library:?}; it is taken as the base library's {class}"));
    }
    if is_spring {
        warn_of_others(element, &[&IDENTITY, &VISUAL, &["Stiffness", "RelaxedLength"]], report);
        let required = |name| amount(element, name)?.ok_or_else(|| element.error(format!("it needs a {name}")));
        let (stiffness, relaxed_length) = (required("Stiffness")? as f32, required("RelaxedLength")? as f32);
        return Ok(Kind::Spring { stiffness, relaxed_length });
    }
    warn_of_others(element, &[&IDENTITY, &VISUAL, &["Mass"]], report);
    let mass = amount(element, "Mass")?.unwrap_or_else(|| {
        report.warn(element.place(), "it has no Mass, so it is given 1 kg");
        1.0
    });
    if mass < 1e-18 {
        return Err(element.error(format!("Mass is {mass} kg; it must be positive")));
    }
    Ok(Kind::Mass { mass: mass as f32, has_weight })
}
