//! Fills a group's joint slots from its scene.

use crate::pack::joints::rows::{FAR, JointQuads, axis_id, of_dynamics};
use crate::pack::multibody::parameters::SoftJointQuads;
use crate::runtime::group::Group;
use crate::runtime::job::{Input, Task};
use crate::runtime::selection::Selection;
use crate::{Error, Motor};
use bytemuck::{Pod, Zeroable};
use std::ops::Range;
use tumble_shaders::{Operation, Region, kernels};

pub const EVERYTHING: Range<usize> = 0..usize::MAX;

impl Group {
    pub(crate) fn write_joints(
        &mut self,
        envs: &Selection,
        slots: &[u32],
        words: Range<usize>,
        values: &[u32],
    ) -> Result<(), Error> {
        let mut task = self.writing(Operation::JointParameter, slots, 4 * words.len());
        task.header.first_word = words.start as u32;
        self.run(&task, envs, Input::shared(values))
    }

    /// Writes some words of these slots' parameters from the scene.
    pub(crate) fn describe_joints(&mut self, slots: &[u32], words: Range<usize>) -> Result<(), Error> {
        if words == EVERYTHING {
            self.describe_softness(slots)?;
        }
        let features = self.buffers.config.features;
        if features.min_efforts {
            self.describe_motors(Operation::MinEffort, slots, |motor| motor.min_effort.unwrap_or(FAR))?;
        }
        if features.motor_dynamics {
            self.describe_motors(Operation::MotorParameter, slots, |motor| of_dynamics(motor.dynamics))?;
        }
        let words = words.start..words.end.min(4 * Region::JointTable.quads(features) as usize);
        let mut values = Vec::new();
        for &slot in slots {
            let joint = self.scene.joint_in_slot(slot as usize);
            let quads = [joint.map_or(JointQuads::zeroed(), |(_, joint)| JointQuads::of(&self.scene, joint))];
            values.extend_from_slice(&bytemuck::cast_slice(&quads)[words.clone()]);
        }
        self.write_joints(&self.everyone(), slots, words, &values)
    }

    fn describe_motors<T: Pod>(
        &mut self,
        operation: Operation,
        slots: &[u32],
        of: fn(Motor) -> T,
    ) -> Result<(), Error> {
        let (mut axes, mut values) = (Vec::new(), Vec::new());
        for (handle, joint) in slots.iter().filter_map(|&slot| self.scene.joint_in_slot(slot as usize)) {
            axes.extend((0..joint.axes.len()).map(|index| axis_id(handle.axis(index))));
            values.extend(joint.axes.iter().map(|axis| of(axis.motor)));
        }
        if axes.is_empty() { Ok(()) } else { self.describe(operation, &axes, &values) }
    }

    fn describe_softness(&mut self, slots: &[u32]) -> Result<(), Error> {
        let features = self.buffers.config.features;
        if !features.mujoco {
            return Ok(());
        }
        let (words, mut values) = (4 * Region::SoftJoints.quads(features) as usize, Vec::new());
        for joint in slots.iter().map(|&slot| self.scene.joint_in_slot(slot as usize)) {
            let quads = [joint.map_or(SoftJointQuads::zeroed(), |(_, joint)| SoftJointQuads::of(joint))];
            values.extend_from_slice(&bytemuck::cast_slice(&quads)[..words]);
        }
        self.run(&self.writing(Operation::SoftJoint, slots, 4 * words), &self.everyone(), Input::shared(&values))
    }

    pub(crate) fn restart_joints(&mut self, slots: &[u32], unset: u32, stays: bool) -> Result<(), Error> {
        let mut task = Task::new(&self.buffers);
        (task.header.joint_count, task.header.joints) = (slots.len() as u32, task.attach(slots));
        (task.header.operation, task.header.unset_frames, task.header.keeps_motion) =
            (Operation::Start as u32, unset, stays.into());
        task.run(kernels::jobs::joints::CAPTURE_FRAMES, if unset == 0 { 0 } else { task.header.joint_count });
        task.run(kernels::jobs::joints::RESTART_JOINTS, task.header.joint_count);
        self.run(&task, &self.everyone(), Input::NONE)
    }

    /// Fills every joint slot of a new group. [`Group::derive`] must follow.
    pub(crate) fn start_joints(&mut self) -> Result<(), Error> {
        let slots = Vec::from_iter(0..self.buffers.config.joint_slots);
        // In pieces, so that a large scene's upload stays within one binding.
        slots.chunks(1 << 14).try_for_each(|slots| {
            self.describe_joints(slots, EVERYTHING)?;
            self.restart_joints(slots, 0, false)
        })
    }
}
