//! FhSim scenarios. docs/importing.md is the manual.

mod accuracy;
mod integration;
mod looks;
mod objects;
mod wiring;

use crate::options::Format;
use crate::report::{Error, Report};
use crate::xml::Element;
use crate::{Imported, Importer};
use glam::Vec3;
use integration::Integration;
use objects::Objects;
use tumble_scene::{Scene, Settings};

/// FhSim's axes are north, east and down.
const GRAVITY: Vec3 = Vec3::new(0.0, 0.0, 9.81);
const SECTIONS: [&str; 4] = ["OBJECTS", "INTERCONNECTIONS", "INITIALIZATION", "INTEGRATION"];
/// It only says what is logged and drawn.
const OBSERVERS: &str = "OBSERVERS";

pub const FORMAT: Format = Format { name: "an FhSim file", takes: &[] };

pub fn read(root: Element, importer: &Importer, report: &mut Report) -> Result<Imported, Error> {
    for section in root.children().filter(|section| !is_among(section.tag(), &SECTIONS)) {
        if !is_among(section.tag(), &[OBSERVERS]) {
            report.warn(section.place(), "this section is not supported, and is ignored");
        }
    }
    let [objects, connections, conditions, engines] = SECTIONS.map(|name| {
        root.children().filter(move |section| is_among(section.tag(), &[name])).flat_map(Element::children)
    });
    let mut objects = Objects::read(objects, report)?;
    if objects.all.is_empty() {
        return Err(root.error("it has no OBJECTS"));
    }
    objects.connect(connections)?;
    objects.initialise(conditions)?;
    let integration = Integration::read(root, engines, report)?;
    let mut scene = Scene::with_settings(Settings::default().gravity(importer.gravity.unwrap_or(GRAVITY)));
    let motions = wiring::build(&objects, &mut scene, report)?;
    integration.set_step(&mut scene.settings, &motions, report);
    if importer.visuals {
        looks::add(&objects, &mut scene, report)?;
    }
    let Integration { output_times, output_file, .. } = integration;
    Ok(Imported { output_times, output_file, ..Imported::new(scene) })
}

/// FhSim's own examples spell one name in several cases, such as `stepsize` and `StepSize`.
fn is_among(name: &str, names: &[&str]) -> bool {
    names.iter().any(|each| each.eq_ignore_ascii_case(name))
}

fn attribute<'a>(element: Element<'a>, name: &str) -> Option<&'a str> {
    element.attributes().find(|(written, _)| written.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
}

/// One number, 0 or more.
fn amount(element: Element, name: &str) -> Result<Option<f64>, Error> {
    let Some(value) = attribute(element, name) else { return Ok(None) };
    match element.numbers_in(name, value)?[..] {
        [only] if (0.0..=1e18).contains(&only) => Ok(Some(only)),
        _ => Err(element.misread(name, value, "one number, from 0 to 1e18")),
    }
}

fn warn_of_others(element: Element, known: &[&[&str]], report: &mut Report) {
    for (name, _) in element.attributes().filter(|(name, _)| !known.iter().any(|names| is_among(name, names))) {
        report.warn(element.place(), format!("{name} is not supported, and is ignored"));
    }
}
