//! A joint's six constraint rows, and its parameters.

use crate::MotorDynamics;
use crate::pack::tables::pack_plain;
use crate::{AxisHandle, Joint, JointAxis, Scene, Softness};
use bytemuck::{Pod, Zeroable};
use glam::Quat;
use tumble_shaders::contract::MotorParameters;
pub use tumble_shaders::contract::numbers::FAR;
use tumble_shaders::contract::{AxisParameters, JointFrame, JointParameters};

pub fn axis_id(axis: AxisHandle) -> u32 {
    8 * axis.joint.index() as u32 + axis.index as u32
}

/// Which of a joint's six rows are free axes. The shaders want the free angles first, so the joint's frame is cycled
/// until they are.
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
pub struct JointQuads {
    pub own: JointParameters,
    /// A group stores only as many axes as its features say.
    pub axes: [AxisParameters; 6],
}

fn of_axis(axis: &JointAxis) -> AxisParameters {
    let motor = axis.motor;
    let mut packed = AxisParameters {
        limits: axis.limits.map(|limit| limit.clamp(-FAR, FAR)),
        start_position: axis.start_position,
        start_velocity: axis.start_velocity,
        target_position: motor.target_position,
        target_velocity: motor.target_velocity,
        effort: motor.effort,
        ..AxisParameters::default()
    };
    pack_plain!(axis_properties, axis => packed);
    pack_plain!(motor_properties, motor => packed);
    packed
}

pub fn of_dynamics(own: MotorDynamics) -> MotorParameters {
    let target_limits = own.target_limits.map(|limit| limit.clamp(-FAR, FAR));
    let mut packed = MotorParameters { target_limits, ..MotorParameters::default() };
    pack_plain!(motor_dynamics_properties, own => packed);
    packed
}

impl JointQuads {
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

/// Whether an axis has no limit, spring, friction, motor or other property that acts along it.
pub fn is_idle(axis: &JointAxis) -> bool {
    let bare = axis.start_position(0.0).start_velocity(0.0).reference(0.0);
    bare.limit_softness(Softness::default()).friction_softness(Softness::default()) == JointAxis::default()
}
