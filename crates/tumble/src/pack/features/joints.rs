//! The features that joints need.

use super::mujoco;
use crate::pack::exceptions;
use crate::pack::joints::rows::is_idle;
use crate::{Body, BodyHandle, BodyKind, JointAxis, JointKind, MotorDynamics, Scene, Settings};
use std::collections::HashSet;
use tumble_shaders::Features;

/// Adds what an axis's properties use.
pub fn note_axis(features: &mut Features, axis: &JointAxis, settings: &Settings) {
    features.drives |= !is_idle(axis);
    features.speed_limits |= axis.max_speed.is_finite();
    features.min_efforts |= axis.motor.min_effort.is_some();
    features.motor_dynamics |= axis.motor.dynamics != MotorDynamics::default();
    mujoco::note_axis(features, axis, settings);
}

/// The bodies of articulated joints.
pub fn links(scene: &Scene) -> HashSet<BodyHandle> {
    let articulated = scene.joints().filter(|(_, joint)| joint.articulated);
    articulated.flat_map(|(_, joint)| [joint.parent, joint.child]).flatten().collect()
}

/// Adds what a valid scene's joints use.
pub fn note(features: &mut Features, scene: &Scene) {
    features.drives |= scene.actuators.iter().any(|actuator| actuator.driven_axis().is_some());
    features.drives |= scene.keyframes().any(|(_, own)| own.commands().next().is_some());
    features.drives |= !scene.effectors.is_empty();
    features.motor_dynamics |= !scene.effectors.is_empty();
    for (_, joint) in scene.joints() {
        let is_coupling = matches!(joint.kind, JointKind::Coupling { .. } | JointKind::Cable { .. });
        let is_thruster = matches!(joint.kind, JointKind::Thruster { .. });
        features.joints |= !joint.articulated || joint.has_ball_limits();
        features.articulations |= joint.articulated;
        features.three_axes |= joint.axes.len() > 1;
        features.six_axes |= joint.axes.len() > 3;
        features.drives |= is_coupling || is_thruster;
        joint.axes.iter().for_each(|axis| note_axis(features, axis, &scene.settings));
        features.ball_limits |= joint.has_ball_limits();
        features.distances |= joint.kind.is_distance() || joint.kind.is_cable();
        features.cables |= joint.kind.is_cable();
        features.thrusters |= is_thruster;
        features.couplings |= is_coupling;
        features.breakable |= joint.break_force.or(joint.break_torque).is_some();
    }
    if features.articulations {
        let members = links(scene);
        let is_free = |(handle, body): (_, &Body)| match body.kind {
            BodyKind::Dynamic => !members.contains(&handle),
            kind => kind != BodyKind::Fixed,
        };
        for link in members.iter().filter_map(|&own| scene.body(own).ok()).filter(|own| own.kind == BodyKind::Dynamic) {
            features.continuous_links |= link.ccd;
            features.added_to_links |= link.added_mass.is_some();
        }
        features.mixed |= scene.bodies().any(is_free);
        features.self_contacts |= exceptions::allow_self_contacts(scene);
    }
}
