//! URDF. docs/importing.md is the manual.

mod build;
mod choices;
mod control;
mod extensions;
mod filter;
mod geometry;
mod inertia;
mod joint;
mod link;
mod looks;
mod meshes;
mod notes;
mod search;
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
    // ROS skips a macro that was left in a finished file.
    let is_template = root.source.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xacro"))
        || !root.children().any(|child| child.tag() == "link");
    if let Some(macro_call) = root.descendants().find(|element| is_template && element.tag().starts_with("xacro:")) {
        return Err(macro_call.error(XACRO));
    }
    let (given, mut notes) = (Choices::new(&importer.options), Notes::new(report));
    let search = search::Search::new(root, &given.package_paths, &mut notes);
    tumble_scene::internal::note_inputs(|| {
        root.descendants().filter_map(|element| search.find(element.attribute("filename")?, "visual").ok())
    });
    let (mut choices, mut meshes) = (given.clone(), meshes::Meshes::new(search, &given.mesh_fit, report));
    meshes.count_copies(root, importer.visuals)?;
    let (mut links, mut joints) = (Vec::new(), Vec::new());
    for element in root.children() {
        match element.tag() {
            "link" => links.push(Link::read(element, &mut meshes, &mut notes)?),
            "joint" => joints.push(UrdfJoint::read(element, &mut notes)?),
            "gazebo" | "mujoco" => {}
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
    let on_world = joints.iter().map(|joint| joint.ends[0]).find(|parent| parent.attribute("link") == Some("world"));
    if let Some(parent) = on_world.filter(|_| links.iter().all(|link| link.name != "world")) {
        links.push(Link::world(parent));
    }
    let link_names = tree::Names::of("link", links.iter().map(|link| (link.name, link.element)))?;
    for element in root.children().filter(|element| element.tag() == "gazebo") {
        let link = element.attribute("reference").and_then(|name| link_names.get(name));
        extensions::gazebo(element, link.map(|index| &mut links[index]), &mut choices, &mut notes)?;
    }
    let tree = tree::Tree::grow(root, &links, &link_names, &joints, choices.base)?;
    let joint_names = tree::Names::of("joint", joints.iter().map(|joint| (joint.name, joint.element)))?;
    control::read(root, &mut joints, &joint_names, &mut notes)?;
    let mut scene = build::scene(&links, &joints, &joint_names, &tree, &choices, &mut notes)?;
    (scene.materials, scene.textures) = (meshes.palette.materials, meshes.palette.textures);
    if scene.actuators.is_empty() && importer.options.drive.is_some_and(|drive| drive != crate::Drive::None) {
        return Err(root.error("the drive has nothing to act on: no hinge or slider"));
    }
    Ok(Imported::new(scene))
}
