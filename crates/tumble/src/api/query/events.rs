//! Events, and what keeps them true while the slots that they name change hands.

use super::decode::{FromWords, vector};
use crate::pack::departed::Tenant;
use crate::pack::slot_map::{self, Class, ColliderSlot, SlotMap};
use crate::runtime::group::Group;
use crate::runtime::job::{Input, Task};
use crate::runtime::selection::Selection;
use crate::{BodyHandle, ColliderHandle, Error, JointHandle};
use glam::Vec3;
use std::sync::Arc;
use tumble_shaders::contract::event::BREAK;
use tumble_shaders::contract::touch::{SENSOR, TOUCHING};
use tumble_shaders::{WORKGROUP, kernels};

/// The words of a `TumbleEvent`.
pub const BRIEF_WIDTH: usize = 4;

/// What has happened in an [`Event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EventKind {
    /// The two colliders have begun to touch.
    Begin,
    /// The two colliders have parted, or one was switched off or removed.
    End,
    /// A joint has broken under its load.
    Break,
}

/// A change in which colliders touch, or a joint's breaking.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// What has happened.
    pub kind: EventKind,
    /// The two colliders, in the order of their [`crate::Contact`]. The handle of one that has been removed is stale, and
    /// so are both for a joint.
    pub colliders: [ColliderHandle; 2],
    /// The bodies of the two colliders, or a joint's parent and child.
    pub bodies: [Option<BodyHandle>; 2],
    /// The joint that has broken.
    pub joint: Option<JointHandle>,
    /// The [`crate::Collider::user_data`] of the two colliders, even if they have been removed.
    pub collider_data: [u64; 2],
    /// The same for the two bodies.
    pub body_data: [u64; 2],
    /// The environment's [step count](crate::Status::steps) at the end of the step in which the event happened.
    pub step: u32,
    /// Whether either collider is a sensor.
    pub is_sensor: bool,
    /// Where they met, or at an end where their last contact was, in the world. For a joint, its anchor on the child.
    pub point: Vec3,
    /// From the first collider to the second. For a joint, the direction of its force on the child.
    pub normal: Vec3,
    /// The impulse along the normal in the event's step. It is 0 at an end.
    pub impulse: f32,
    /// How fast the two approached along the normal when the step began. It is 0 unless they begin to touch.
    pub speed: f32,
}

// An environment whose numbers are not finite freezes before it makes an event.
impl Eq for Event {}

impl FromWords for Event {
    const WIDTH: usize = 12;

    fn decode(entries: &[u32], slot_map: &SlotMap, into: &mut Vec<Self>) {
        let (nobody, departed) = (ColliderSlot::vacant(Class::Moving), |number| slot_map.departed.get(number));
        let collider = |number: u32| match slot_map
            .colliders
            .get(number as usize)
            .copied()
            .map(Tenant::Collider)
            .or_else(|| departed(number))
        {
            Some(Tenant::Collider(own)) => own,
            _ => nobody,
        };
        let joint = |number: u32| match slot_map
            .breakable_joints
            .get(&number)
            .copied()
            .map(Tenant::Joint)
            .or_else(|| departed(number))
        {
            Some(Tenant::Joint(own)) => Some(own),
            _ => None,
        };
        // The steps come in order, but within each the order is that of the GPU's threads.
        let mut entries = Vec::from_iter(entries.chunks_exact(Self::WIDTH));
        entries.chunk_by_mut(|a, b| a[2] == b[2]).for_each(<[_]>::sort_unstable);
        into.extend(entries.into_iter().map(|words| {
            let (kind, pair, broken) = match words[3] & (BREAK | TOUCHING) {
                BREAK => (EventKind::Break, [nobody; 2], joint(words[1])),
                0 => (EventKind::End, [words[0], words[1]].map(collider), None),
                _ => (EventKind::Begin, [words[0], words[1]].map(collider), None),
            };
            Self {
                kind,
                colliders: pair.map(|own| own.collider),
                bodies: broken.map_or(pair.map(|own| own.parent), |own| own.bodies),
                joint: broken.map(|own| own.joint),
                collider_data: pair.map(|own| own.user_data[0]),
                body_data: broken.map_or(pair.map(|own| own.user_data[1]), |own| own.user_data),
                step: words[2],
                is_sensor: words[3] & SENSOR != 0,
                point: vector(&words[4..]),
                speed: f32::from_bits(words[7]),
                normal: vector(&words[8..]),
                impulse: f32::from_bits(words[11]),
            }
        }));
    }
}

impl Group {
    pub(in crate::api) fn take_events(&mut self, envs: &Selection, room: u32) -> Result<(), Error> {
        let mut task = Task::reading(&self.buffers);
        task.header.item_count = room;
        task.run(kernels::jobs::queries::TAKE_EVENTS, 1);
        self.deliver(&task, envs, None)
    }

    /// Call this before the slots go to other colliders.
    pub(in crate::api) fn retire_colliders(&mut self, slots: &[u32]) -> Result<(), Error> {
        let last = slots.iter().map(|&slot| (slot, self.slot_map.colliders[slot as usize]));
        self.retire(
            last.filter(|(_, own)| own.has_been_used()).map(|(slot, own)| (slot, Tenant::Collider(own))).collect(),
        )
    }

    /// Call this when the scene's joints have changed.
    pub(in crate::api) fn renew_joint_slots(&mut self) -> Result<(), Error> {
        let (old, new) = (&self.slot_map.breakable_joints, slot_map::breakable_joints(&self.scene));
        if *old == new {
            return Ok(());
        }
        let gone = old.iter().filter(|&(slot, own)| new.get(slot) != Some(own));
        self.retire(gone.map(|(&slot, &own)| (slot, Tenant::Joint(own))).collect())?;
        Arc::make_mut(&mut self.slot_map).breakable_joints = new;
        Ok(())
    }

    fn retire(&mut self, tenants: Vec<(u32, Tenant)>) -> Result<(), Error> {
        if !self.buffers.config.observed.events || tenants.is_empty() {
            return Ok(());
        }
        let record = |&(slot, own)| [matches!(own, Tenant::Joint(_)).into(), slot, self.slot_map.departed.add(own)];
        let mut task = Task::new(&self.buffers);
        task.header.records = task.attach(Vec::from_iter(tenants.iter().map(record)).as_flattened());
        (task.header.key_count, task.header.item_count) = (tenants.len() as u32, WORKGROUP);
        task.run_over_items(kernels::jobs::queries::RENAME_IN_EVENTS);
        self.run(&task, &self.everyone(), Input::NONE)
    }
}
