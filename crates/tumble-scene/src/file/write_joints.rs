//! From joints, actuators, IMUs and keyframes to TOML: all that refers to other items.

use super::write::{ToToml, changed_fields, entry};
use crate::{Actuator, AxisHandle, BodyHandle, Imu, Joint, JointAxis, JointHandle, JointKind, Motor, Scene};
use std::collections::HashMap;
use std::hash::Hash;

/// The words for the axes of a six-axis joint.
pub const FREE_NAMES: [&str; 6] = ["x", "y", "z", "about_x", "about_y", "about_z"];

/// How the file refers to each item: by its name, or by its place, which is its slot once the file has been read.
struct Names {
    bodies: HashMap<BodyHandle, String>,
    joints: HashMap<JointHandle, String>,
}

impl Names {
    fn of(scene: &Scene) -> Self {
        fn spell<'a, H: Eq + Hash>(items: impl Iterator<Item = (H, &'a Option<String>)>) -> HashMap<H, String> {
            let word = |name: &Option<String>, place: usize| name.as_ref().map_or(place.to_string(), String::to_toml);
            items.enumerate().map(|(place, (handle, name))| (handle, word(name, place))).collect()
        }
        Self {
            bodies: spell(scene.bodies().map(|(handle, body)| (handle, &body.name))),
            joints: spell(scene.joints().map(|(handle, joint)| (handle, &joint.name))),
        }
    }

    fn body(&self, text: &mut String, key: &str, body: BodyHandle) {
        entry(text, key, self.bodies.get(&body).map_or("", String::as_str));
    }

    fn axis(&self, text: &mut String, axis: AxisHandle) {
        entry(text, "joint", self.joints.get(&axis.joint).map_or("", String::as_str));
        if axis.index != 0 {
            entry(text, "axis", &axis.index.to_string());
        }
    }
}

fn inline(lines: &str) -> String {
    format!("{{ {} }}", Vec::from_iter(lines.lines()).join(", "))
}

impl ToToml for Motor {
    fn to_toml(&self) -> String {
        let (text, motor) = (&mut String::new(), self);
        changed_fields!(
            text,
            motor,
            Motor::default(),
            Motor { stiffness, damping, target_position, target_velocity, effort, max_effort }
        );
        inline(text)
    }
}

/// It does not depend on handles, so it also tells whether two scenes agree in these items.
pub fn references(scene: &Scene) -> String {
    let (mut whole, names) = (String::new(), Names::of(scene));
    let text = &mut whole;
    scene.joints().for_each(|(_, each)| joint(text, each, &names));
    for actuator in &scene.actuators {
        *text += "\n[[actuator]]\n";
        names.axis(text, actuator.axis);
        changed_fields!(text, actuator, Actuator::effort(actuator.axis), Actuator {
            name, kind, gear, gain, offset, range
        } except axis);
    }
    for imu in &scene.imus {
        *text += "\n[[imu]]\n";
        names.body(text, "body", imu.body);
        changed_fields!(text, imu, Imu::on(imu.body), Imu { name, position, rotation } except body);
    }
    for (name, keyframe) in scene.keyframes() {
        *text += &format!("\n[[keyframe]]\nname = {}\n", name.to_string().to_toml());
        for (body, state) in keyframe.bodies() {
            *text += "\n[[keyframe.state]]\n";
            names.body(text, "body", body);
            entry(text, "position", &state.position.to_toml());
            entry(text, "rotation", &state.rotation.to_toml());
            entry(text, "linear_velocity", &state.linear_velocity.to_toml());
            entry(text, "angular_velocity", &state.angular_velocity.to_toml());
        }
        for (axis, [position, velocity]) in keyframe.axes() {
            *text += "\n[[keyframe.axis]]\n";
            names.axis(text, axis);
            entry(text, "position", &position.to_toml());
            entry(text, "velocity", &velocity.to_toml());
        }
    }
    whole
}

fn joint(text: &mut String, joint: &Joint, names: &Names) {
    *text += &format!("\n[[joint]]\nkind = {:?}\n", joint.kind.name());
    for (key, body) in [("parent", joint.parent), ("child", joint.child)] {
        body.into_iter().for_each(|body| names.body(text, key, body));
    }
    if let JointKind::SixAxis { free } = joint.kind {
        let listed = FREE_NAMES.iter().zip(free).filter_map(|(name, is_free)| is_free.then_some(name));
        entry(text, "free", &format!("{:?}", Vec::from_iter(listed)));
    }
    if let JointKind::Coupling { terms } = &joint.kind {
        let term = |&(axis, weight): &(AxisHandle, f32)| {
            let mut lines = String::new();
            names.axis(&mut lines, axis);
            entry(&mut lines, "weight", &weight.to_toml());
            inline(&lines)
        };
        entry(text, "terms", &format!("[{}]", Vec::from_iter(terms.iter().map(term)).join(", ")));
    }
    changed_fields!(text, joint, Joint::new(JointKind::Fixed, None, None), Joint {
        name, parent_anchor, child_anchor, direction, second_direction, rest_rotation, cone, articulated, contacts,
        enabled, break_force, break_torque
    } except kind, parent, child, axes);
    let alike = joint.axes.iter().all(|axis| *axis == joint.axes[0]);
    for axis in joint.axes.iter().take(if alike { 1 } else { usize::MAX }) {
        *text += if alike { "" } else { "\n[[joint.axis]]\n" };
        changed_fields!(
            text,
            axis,
            JointAxis::default(),
            JointAxis {
                limits,
                friction,
                damping,
                stiffness,
                rest_position,
                armature,
                motor,
                start_position,
                start_velocity
            }
        );
    }
}
