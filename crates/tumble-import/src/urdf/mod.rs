//! URDF. docs/importing.md is the manual.

mod build;
mod choices;
mod extensions;
mod filter;
mod geometry;
mod inertia;
mod joint;
mod link;
mod looks;
mod meshes;
mod notes;
mod tree;
mod values;

use crate::options::{Base, Choice, Drive, Format};
use crate::report::{Error, Report};
use crate::xml::Element;
use crate::{Imported, Importer};
use choices::Choices;
use joint::UrdfJoint;
use link::Link;
use notes::Notes;

pub const FORMAT: Format = Format {
    name: "a URDF file",
    takes: &[
        Choice::Base,
        Choice::Drive,
        Choice::KeepFixedLinks,
        Choice::SelfCollision,
        Choice::MeshFit,
        Choice::PackagePath,
    ],
};

const XACRO: &str = "this is a xacro template; expand it first, as in `xacro robot.xacro > robot.urdf`";
/// For drawing, for controllers and for sensors.
const WITHOUT_DYNAMICS: [&str; 4] = ["material", "transmission", "ros2_control", "sensor"];

pub fn read(root: Element, importer: &Importer, report: &mut Report) -> Result<Imported, Error> {
    if let Some(macro_call) = root.descendants().find(|element| element.tag().starts_with("xacro:")) {
        return Err(macro_call.error(XACRO));
    }
    let (given, mut notes) = (Choices::new(&importer.options), Notes::new(report));
    let (mut choices, mut meshes) = (given.clone(), meshes::Meshes::new(root.source.folder(), &given, report));
    let (mut links, mut joints) = (Vec::new(), Vec::new());
    for element in root.children() {
        match element.tag() {
            "link" => links.push(Link::read(element, &mut meshes, &mut notes)?),
            "joint" => joints.push(UrdfJoint::read(element, &mut notes)?),
            "gazebo" => {}
            tag if WITHOUT_DYNAMICS.contains(&tag) => {
                let rotors = element.descendants().filter(|inner| inner.tag().ends_with("rotor_inertia"));
                rotors.for_each(|rotor| notes.ignore(rotor));
            }
            _ => notes.ignore(element),
        }
    }
    if importer.visuals {
        looks::add(root, &mut links, &mut meshes, &mut notes);
    }
    let link_names = tree::Names::of("link", links.iter().map(|link| (link.name, link.element)))?;
    for element in root.children().filter(|element| element.tag() == "gazebo") {
        let link = element.attribute("reference").and_then(|name| link_names.get(name));
        extensions::gazebo(element, link.map(|index| &mut links[index]), &mut choices, &mut notes)?;
    }
    let tree = tree::Tree::grow(root, &links, &link_names, &joints, choices.base)?;
    let scene = build::scene(&links, &joints, &tree, &choices, &mut notes)?;
    Ok(Imported::new(scene))
}
