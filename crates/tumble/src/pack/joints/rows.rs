//! A joint's six rows, its parameters as `shaders/state/joint_state.wgsl` reads them, and the features that they need.

use crate::pack::exceptions;
use crate::{AxisHandle, Body, BodyKind, Joint, JointAxis, JointKind, Scene, Softness};
use bytemuck::{Pod, Zeroable};
use glam::Quat;
use std::collections::HashSet;
use tumble_shaders::Features;
pub use tumble_shaders::contract::numbers::FAR;
use tumble_shaders::contract::{AxisParameters, JointFrame, JointParameters};

pub fn axis_id(axis: AxisHandle) -> u32 {
    8 * axis.joint.index() as u32 + axis.index as u32
}

/// The shaders want the free angles first, so a joint's axes are cycled until they are.
pub struct Rows {
    /// From the rows' axes to the child's.
    pub frame: Quat,
    /// Each row's axis, if it has one.
    pub axes: [Option<usize>; 6],
}

impl Rows {
    pub fn of(joint: &Joint) -> Self {
        let Some(free) = joint.kind.free() else {
            return Self { frame: Quat::IDENTITY, axes: [Some(0), None, None, None, None, None] };
        };
        let shift = (0..3).find(|&axis| free[3 + axis] && !free[3 + (axis + 2) % 3]).unwrap_or(0);
        let cycle = [Quat::IDENTITY, Quat::from_xyzw(0.5, 0.5, 0.5, 0.5), Quat::from_xyzw(-0.5, -0.5, -0.5, 0.5)];
        let axes = std::array::from_fn(|row| {
            let own = row / 3 * 3 + (row + shift) % 3;
            free[own].then(|| free[..own].iter().filter(|&&is_free| is_free).count())
        });
        Self { frame: joint.basis() * cycle[shift], axes }
    }

    pub fn hinges(&self) -> usize {
        self.axes[3..].iter().flatten().count()
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct JointRows {
    pub own: JointParameters,
    /// A group has room for only as many as its features say.
    pub axes: [AxisParameters; 6],
}

fn of_axis(axis: &JointAxis) -> AxisParameters {
    let JointAxis { friction, armature, stiffness, rest_position, damping, motor, .. } = *axis;
    AxisParameters {
        limits: axis.limits.map(|limit| limit.clamp(-FAR, FAR)),
        friction,
        armature,
        stiffness,
        rest_position,
        damping,
        max_effort: motor.max_effort.min(FAR),
        motor_stiffness: motor.stiffness,
        motor_damping: motor.damping,
        start_position: axis.start_position,
        start_velocity: axis.start_velocity,
        target_position: motor.target_position,
        target_velocity: motor.target_velocity,
        effort: motor.effort,
        max_speed: axis.max_speed.min(FAR),
    }
}

impl JointRows {
    pub fn of(scene: &Scene, joint: &Joint) -> Self {
        let (mounting, frame) = (scene.mounting(joint), Rows::of(joint).frame);
        let parent = JointFrame {
            anchor: mounting.parent_anchor,
            strength: joint.break_force.unwrap_or(FAR),
            rotation: (mounting.rest_rotation * frame).normalize().to_array(),
        };
        let strength = joint.break_torque.unwrap_or(FAR);
        let child = JointFrame { anchor: mounting.child_anchor, strength, rotation: frame.to_array() };
        let (cone, starts_enabled) = (joint.cone.unwrap_or(FAR), joint.enabled.into());
        Self {
            own: JointParameters { parent, child, cone, starts_enabled, padding: [0.0; 2] },
            axes: std::array::from_fn(|index| joint.axes.get(index).map_or(AxisParameters::zeroed(), of_axis)),
        }
    }
}

/// Whether nothing acts along it.
pub fn is_idle(axis: &JointAxis) -> bool {
    let bare = axis.start_position(0.0).start_velocity(0.0).reference(0.0);
    bare.limit_softness(Softness::default()).friction_softness(Softness::default()) == JointAxis::default()
}

/// Adds what a valid scene's joints use.
pub fn note_features(features: &mut Features, scene: &Scene) {
    features.drives |= scene.actuators.iter().any(|actuator| actuator.driven_axis().is_some());
    features.drives |= scene.keyframes().any(|(_, own)| own.commands().next().is_some());
    for (_, joint) in scene.joints() {
        let is_coupling = matches!(joint.kind, JointKind::Coupling { .. });
        let is_thruster = matches!(joint.kind, JointKind::Thruster { .. });
        features.joints |= !joint.articulated || joint.has_ball_limits();
        features.articulations |= joint.articulated;
        features.three_axes |= joint.axes.len() > 1;
        features.six_axes |= joint.axes.len() > 3;
        features.drives |= is_coupling || is_thruster || !joint.axes.iter().all(is_idle);
        features.speed_limits |= joint.axes.iter().any(|axis| axis.max_speed.is_finite());
        features.ball_limits |= joint.has_ball_limits();
        features.distances |= joint.kind.is_distance();
        features.thrusters |= is_thruster;
        features.couplings |= is_coupling;
        features.breakable |= joint.break_force.or(joint.break_torque).is_some();
    }
    if features.articulations {
        let articulated = scene.joints().filter(|(_, joint)| joint.articulated);
        let members = HashSet::<_>::from_iter(articulated.flat_map(|(_, joint)| [joint.parent, joint.child]).flatten());
        let is_free = |(handle, body): (_, &Body)| match body.kind {
            BodyKind::Dynamic => !members.contains(&handle),
            kind => kind != BodyKind::Fixed,
        };
        features.mixed |= scene.bodies().any(is_free);
        features.self_contacts |= exceptions::allow_self_contacts(scene);
    }
}
