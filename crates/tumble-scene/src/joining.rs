//! A scene's joints, and the frames that they have on their bodies.

use crate::{AxisHandle, BodyHandle, Joint, JointHandle, Scene, SceneError, Subject};
use glam::{Quat, Vec3};
use std::collections::HashSet;

/// Where a joint is on its bodies, with nothing left unset.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mounting {
    /// In the parent's frame.
    pub parent_anchor: Vec3,
    /// In the child's frame.
    pub child_anchor: Vec3,
    /// The child's in the parent's frame, at position 0.
    pub rest_rotation: Quat,
}

impl Scene {
    /// Adds a joint.
    pub fn add_joint(&mut self, joint: impl Into<Joint>) -> JointHandle {
        JointHandle(self.joints.insert(joint.into()))
    }

    /// Removes a joint, with the couplings, actuators, end effectors and sensors that use it. Other handles stay valid.
    pub fn remove_joint(&mut self, joint: JointHandle) -> Result<(), SceneError> {
        self.joint(joint)?;
        self.remove_joints(|handle, _| handle == joint);
        Ok(())
    }

    pub(crate) fn remove_joints(&mut self, chosen: impl Fn(JointHandle, &Joint) -> bool) {
        let direct = self.joints().filter(|&(handle, joint)| chosen(handle, joint));
        let mut gone = HashSet::<JointHandle>::from_iter(direct.map(|(handle, _)| handle));
        let uses_one = |joint: &Joint| joint.kind.terms().iter().any(|(axis, _)| gone.contains(&axis.joint));
        let couplings = Vec::from_iter(self.joints().filter(|(_, joint)| uses_one(joint)).map(|(handle, _)| handle));
        gone.extend(couplings);
        let mut effectors = std::mem::take(&mut self.effectors);
        effectors.retain(|own| self.axes_moving(&own.site, &own.joints).iter().all(|axis| !gone.contains(&axis.joint)));
        for joint in &gone {
            self.joints.remove(joint.0);
        }
        self.effectors = effectors;
        self.actuators.retain(|actuator| !gone.contains(&actuator.axis.joint));
        self.sensors.retain(|sensor| !matches!(sensor.subject, Subject::Axis(axis) if gone.contains(&axis.joint)));
        for keyframe in self.keyframes.values_mut() {
            keyframe.axes.retain(|axis, _| !gone.contains(&axis.joint));
            keyframe.commands.retain(|(axis, _), _| !gone.contains(&axis.joint));
        }
    }

    /// The joint behind a handle.
    pub fn joint(&self, joint: JointHandle) -> Result<&Joint, SceneError> {
        self.joints.get(joint.0).ok_or(joint.unknown())
    }

    /// The joint behind a handle, to change its fields.
    pub fn joint_mut(&mut self, joint: JointHandle) -> Result<&mut Joint, SceneError> {
        self.joints.get_mut(joint.0).ok_or(joint.unknown())
    }

    #[doc(hidden)]
    pub fn joint_in_slot(&self, slot: usize) -> Option<(JointHandle, &Joint)> {
        self.joints.at(slot).map(|(key, joint)| (JointHandle(key), joint))
    }

    /// The joint with this name.
    pub fn find_joint(&self, name: &str) -> Option<JointHandle> {
        self.joints().find(|(_, joint)| joint.name.as_deref() == Some(name)).map(|(handle, _)| handle)
    }

    /// Every joint, in slot order.
    pub fn joints(&self) -> impl Iterator<Item = (JointHandle, &Joint)> {
        self.joints.iter().map(|(key, joint)| (JointHandle(key), joint))
    }

    /// Every axis, joint by joint.
    pub fn axes(&self) -> impl Iterator<Item = AxisHandle> {
        self.joints().flat_map(|(handle, joint)| (0..joint.axes.len()).map(move |index| handle.axis(index)))
    }

    /// Where a body starts. The world is at the origin.
    pub(crate) fn pose_of(&self, body: Option<BodyHandle>) -> (Vec3, Quat) {
        let body = body.and_then(|body| self.body(body).ok());
        body.map_or((Vec3::ZERO, Quat::IDENTITY), |body| (body.position, body.rotation.normalize()))
    }

    #[doc(hidden)]
    pub fn mounting(&self, joint: &Joint) -> Mounting {
        let [(parent, parent_turn), (child, child_turn)] = [joint.parent, joint.child].map(|body| self.pose_of(body));
        let (offset, turn) = (parent_turn.inverse() * (child - parent), parent_turn.inverse() * child_turn);
        let (parent_anchor, child_anchor) = match (joint.parent_anchor, joint.child_anchor) {
            (Some(given), None) if joint.kind.free().is_some() => (given, turn.inverse() * (given - offset)),
            (None, given) if joint.kind.free().is_some() => {
                (offset + turn * given.unwrap_or_default(), given.unwrap_or_default())
            }
            (on_parent, on_child) => (on_parent.unwrap_or_default(), on_child.unwrap_or_default()),
        };
        Mounting { parent_anchor, child_anchor, rest_rotation: joint.rest_rotation.unwrap_or(turn).normalize() }
    }
}
