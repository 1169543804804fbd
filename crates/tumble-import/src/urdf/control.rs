//! `<ros2_control>`: the state in which its simulators start each joint, and the joints that they couple.

use super::joint::{Mimic, UrdfJoint};
use super::notes::Notes;
use super::tree::Names;
use super::values::{LARGEST, required};
use crate::report::Error;
use crate::xml::Element;

fn named<'a>(element: Element<'a>, tag: &str, name: &str) -> Option<Element<'a>> {
    element.children().find(|child| child.tag() == tag && child.attribute("name") == Some(name))
}

fn number(param: Element) -> Result<f32, Error> {
    match param.numbers_in("its value", param.text())?[..] {
        [only] if only.abs() <= LARGEST => Ok(only as f32),
        _ => Err(param.misread("its value", param.text(), "one number, of size at most 1e9")),
    }
}

pub fn read<'a>(
    robot: Element<'a>,
    joints: &mut [UrdfJoint<'a>],
    names: &Names,
    notes: &mut Notes,
) -> Result<(), Error> {
    let systems = robot.children().filter(|child| child.tag() == "ros2_control");
    for entry in systems.flat_map(Element::children).filter(|child| child.tag() == "joint") {
        let [position, velocity] = ["position", "velocity"].map(|interface| {
            let own = named(entry, "state_interface", interface).and_then(|own| named(own, "param", "initial_value"));
            own.or_else(|| named(entry, "param", &format!("initial_{interface}"))).filter(|own| !own.text().is_empty())
        });
        let [position, velocity] = [position, velocity].map(|param| param.map(number).transpose());
        let (position, velocity, leader) = (position?, velocity?, named(entry, "param", "mimic"));
        if leader.is_none() && [position, velocity].iter().flatten().all(|&value| value == 0.0) {
            continue;
        }
        let joint = names.get(required(entry, "name")?).map(|index| &mut joints[index]);
        let Some(joint) = joint.filter(|joint| joint.kind.has_one_axis()) else {
            notes.warn(entry, "the robot has no hinge or slider of this name, so its parameters are ignored");
            continue;
        };
        let [lower, upper] = joint.axis.limits;
        if let Some(start) = position.filter(|start| !(lower..=upper).contains(start)) {
            notes.warn(entry, format!("it starts at {start}, which is outside its limits of {lower} to {upper}"));
        }
        joint.axis.start_position = position.unwrap_or(joint.axis.start_position);
        joint.axis.start_velocity = velocity.unwrap_or(joint.axis.start_velocity);
        if let Some(element) = leader.filter(|_| joint.mimic.is_none()) {
            let [multiplier, offset] = ["multiplier", "offset"].map(|name| named(entry, "param", name).map(number));
            let (multiplier, offset) = (multiplier.unwrap_or(Ok(1.0))?, offset.unwrap_or(Ok(0.0))?);
            joint.mimic = Some(Mimic { element, leader: element.text(), multiplier, offset });
        }
    }
    Ok(())
}
