//! From joints, actuators, IMUs and keyframes to TOML: all that refers to other items.

use super::output::{Output, ToToml, changed_fields};
use crate::property::PlanarForm;
use crate::{Actuator, AxisHandle, BodyHandle, ColliderHandle, Imu, Joint, JointAxis, JointHandle, JointKind, Scene};
use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;

/// The words for the axes of a six-axis joint.
pub const FREE_NAMES: [&str; 6] = ["x", "y", "z", "about_x", "about_y", "about_z"];

/// How the file refers to each item: by its name, or by its place, which is its slot once the file has been read.
pub struct Names<'a> {
    scene: &'a Scene,
    /// Few scenes refer to colliders, and they may be many.
    colliders: OnceCell<HashMap<ColliderHandle, String>>,
    bodies: HashMap<BodyHandle, String>,
    joints: HashMap<JointHandle, String>,
}

impl<'s> Names<'s> {
    fn of(scene: &'s Scene) -> Self {
        fn spell<'a, H: Eq + Hash>(items: impl Iterator<Item = (H, &'a Option<String>)>) -> HashMap<H, String> {
            let word = |name: &Option<String>, place: usize| name.as_ref().map_or(place.to_string(), String::to_toml);
            items.enumerate().map(|(place, (handle, name))| (handle, word(name, place))).collect()
        }
        Self {
            scene,
            colliders: OnceCell::new(),
            bodies: spell(scene.bodies().map(|(handle, body)| (handle, &body.name))),
            joints: spell(scene.joints().map(|(handle, joint)| (handle, &joint.name))),
        }
    }

    pub fn body(&self, out: &mut Output, key: &str, body: BodyHandle) {
        out.entry(key, self.bodies.get(&body).map_or("", String::as_str));
    }

    fn list<H: Eq + Hash>(out: &mut Output, key: &str, words: &HashMap<H, String>, items: &[H]) {
        let words = Vec::from_iter(items.iter().map(|item| words.get(item).map_or("", String::as_str)));
        out.entry(key, &format!("[{}]", words.join(", ")));
    }

    pub fn bodies(&self, out: &mut Output, key: &str, bodies: &[BodyHandle]) {
        Self::list(out, key, &self.bodies, bodies);
    }

    pub fn joints(&self, out: &mut Output, key: &str, joints: &[JointHandle]) {
        Self::list(out, key, &self.joints, joints);
    }

    pub fn colliders(&self, out: &mut Output, key: &str, colliders: &[ColliderHandle]) {
        let spell = || {
            // Colliders may share a name, which then means the first.
            let mut taken = HashSet::new();
            HashMap::from_iter(self.scene.colliders().enumerate().map(|(place, (handle, _, collider))| {
                let name = collider.name.as_ref().filter(|&name| taken.insert(name));
                (handle, name.map_or(place.to_string(), String::to_toml))
            }))
        };
        Self::list(out, key, self.colliders.get_or_init(spell), colliders);
    }

    pub fn axis(&self, out: &mut Output, axis: AxisHandle) {
        out.entry("joint", self.joints.get(&axis.joint).map_or("", String::as_str));
        if axis.index != 0 {
            out.entry("axis", &axis.index.to_string());
        }
    }
}

/// It does not depend on handles, so it also tells whether two scenes agree in these items.
pub fn references(scene: &Scene) -> String {
    let (mut whole, names) = (Output { text: String::new(), planar: scene.settings.planar }, Names::of(scene));
    let out = &mut whole;
    scene.joints().for_each(|(_, each)| joint(out, each, &names));
    for actuator in &scene.actuators {
        out.table("actuator");
        actuator.driven_axis().into_iter().for_each(|axis| names.axis(out, axis));
        changed_fields!(out, actuator, Actuator::effort(actuator.axis), Actuator { name, kind } and properties);
    }
    for imu in &scene.imus {
        out.table("imu");
        names.body(out, "body", imu.body);
        changed_fields!(out, imu, Imu::on(imu.body), Imu { name, position, rotation } except body);
    }
    super::exceptions::write(out, scene, &names);
    super::sensors::write(out, scene, &names);
    super::looks::write_mounted(out, scene, &names);
    super::effectors::write(out, scene, &names);
    super::write_particles::particles(out, scene, &names);
    for (name, keyframe) in scene.keyframes() {
        out.table("keyframe");
        out.put("name", &name.to_string());
        for (body, state) in keyframe.bodies() {
            out.table("keyframe.state");
            names.body(out, "body", body);
            out.put("position", &state.position);
            out.put("rotation", &state.rotation);
            out.put("linear_velocity", &state.linear_velocity);
            out.put_as("angular_velocity", &state.angular_velocity, PlanarForm::Angular);
        }
        for (axis, [position, velocity]) in keyframe.axes() {
            out.table("keyframe.axis");
            names.axis(out, axis);
            out.put("position", &position);
            out.put("velocity", &velocity);
        }
        for (axis, kind, value) in keyframe.commands() {
            out.table("keyframe.command");
            names.axis(out, axis);
            out.put("kind", &kind);
            out.put("value", &value);
        }
        super::write_particles::of_keyframe(out, scene, keyframe);
    }
    whole.text
}

fn joint(out: &mut Output, joint: &Joint, names: &Names) {
    out.table("joint");
    out.put("kind", &joint.kind.name().to_string());
    for (key, body) in [("parent", joint.parent), ("child", joint.child)] {
        body.into_iter().for_each(|body| names.body(out, key, body));
    }
    if let JointKind::SixAxis { free } = joint.kind {
        let listed = FREE_NAMES.iter().zip(free).filter_map(|(name, is_free)| is_free.then_some(name));
        out.entry("free", &format!("{:?}", Vec::from_iter(listed)));
    }
    if let JointKind::Thruster { force, torque } = &joint.kind {
        out.put("force", force);
        out.put_as("torque", torque, PlanarForm::Angular);
    }
    if !joint.kind.sheaves().is_empty() {
        let sheave = |own: &crate::Sheave| {
            let mut lines = Output { text: String::new(), planar: out.planar };
            own.body.into_iter().for_each(|body| names.body(&mut lines, "body", body));
            lines.put("position", &own.position);
            lines.put("radius", &own.radius);
            own.axis.iter().for_each(|axis| lines.put_as("axis", axis, PlanarForm::Angular));
            lines.inline()
        };
        let listed = Vec::from_iter(joint.kind.sheaves().iter().map(sheave));
        out.entry("sheaves", &format!("[{}]", listed.join(", ")));
    }
    if let JointKind::Coupling { terms } = &joint.kind {
        let term = |&(axis, weight): &(AxisHandle, f32)| {
            let mut lines = Output::default();
            names.axis(&mut lines, axis);
            lines.put("weight", &weight);
            lines.inline()
        };
        out.entry("terms", &format!("[{}]", Vec::from_iter(terms.iter().map(term)).join(", ")));
    }
    changed_fields!(out, joint, super::default_joint(joint.kind.clone(), out.planar), Joint { name, rest_rotation } and properties);
    let alike = joint.axes.iter().all(|axis| *axis == joint.axes[0]);
    for axis in joint.axes.iter().take(if alike { 1 } else { usize::MAX }) {
        if !alike {
            out.table("joint.axis");
        }
        out.properties(axis, &JointAxis::default());
    }
}
