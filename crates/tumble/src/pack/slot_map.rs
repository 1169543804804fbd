//! Which body and which collider is in each slot of a group.

use crate::layout::config::Kinds;
use crate::pack::departed::{Departed, Tenant};
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, LazyLock};
use tumble_scene::{BodyHandle, BodyKind, Collider, ColliderHandle, JointHandle, Scene, SceneError};

/// Stands in for the last collider of a slot that never had one.
static NOBODY: LazyLock<ColliderHandle> = LazyLock::new(|| Scene::new().add_collider(Collider::plane()));

/// A body's index on the GPU, where 0 is the world.
pub fn body_index(body: BodyHandle) -> u32 {
    body.index() as u32 + 1
}

/// What a collider is on. A vacant slot keeps its class, since it may be in the fixed BVH.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Moving,
    FixedBody,
    World,
}

impl Class {
    pub fn on(kind: Option<BodyKind>) -> Self {
        match kind {
            None => Self::World,
            Some(BodyKind::Fixed) => Self::FixedBody,
            Some(_) => Self::Moving,
        }
    }

    pub fn may_move(self, kinds: Kinds) -> bool {
        self == Self::Moving || (self == Self::FixedBody && kinds == Kinds::AllVary)
    }
}

/// A collider slot. It remembers its last collider, which contacts and events may still name.
#[derive(Clone, Copy, Debug)]
pub struct ColliderSlot {
    pub collider: ColliderHandle,
    pub parent: Option<BodyHandle>,
    pub class: Class,
    pub taken: bool,
    /// Those of the collider and of its body.
    pub user_data: [u64; 2],
}

impl ColliderSlot {
    pub fn of(scene: &Scene, collider: ColliderHandle, parent: Option<BodyHandle>) -> Self {
        let body = parent.and_then(|body| scene.body(body).ok());
        let user_data = [scene.collider(collider).map_or(0, |own| own.user_data), body.map_or(0, |own| own.user_data)];
        Self { collider, parent, class: Class::on(body.map(|own| own.kind)), taken: true, user_data }
    }

    pub fn vacant(class: Class) -> Self {
        Self { collider: *NOBODY, parent: None, class, taken: false, user_data: [0; 2] }
    }

    pub fn has_been_used(&self) -> bool {
        self.collider != *NOBODY || self.user_data != [0; 2]
    }
}

/// What the event of a joint's breaking says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JointSlot {
    pub joint: JointHandle,
    pub bodies: [Option<BodyHandle>; 2],
    pub user_data: [u64; 2],
}

/// Each joint slot's joint, if it may break.
pub fn breakable_joints(scene: &Scene) -> HashMap<u32, JointSlot> {
    let breakable = scene.joints().filter(|(_, own)| own.break_force.or(own.break_torque).is_some());
    let user_data = |body: Option<BodyHandle>| body.and_then(|own| scene.body(own).ok()).map_or(0, |own| own.user_data);
    let slots = breakable.map(|(joint, own)| (joint, [own.parent, own.child]));
    slots
        .map(|(joint, bodies)| (joint.index() as u32, JointSlot { joint, bodies, user_data: bodies.map(user_data) }))
        .collect()
}

#[derive(Clone, Debug, Default)]
pub struct SlotMap {
    pub bodies: Vec<Option<BodyHandle>>,
    pub body_count: usize,
    pub colliders: Vec<ColliderSlot>,
    pub breakable_joints: HashMap<u32, JointSlot>,
    /// Clones share it.
    pub departed: Arc<Departed>,
    slots: HashMap<ColliderHandle, u32>,
    free: BTreeSet<(Class, u32)>,
    /// Vacated slots that the environments may still refer to, each with the step at which it was vacated.
    quarantined: BTreeSet<(u64, u32)>,
}

impl SlotMap {
    /// Whether no body slot or collider slot is vacant.
    pub fn is_full(&self) -> bool {
        self.bodies.iter().all(Option::is_some) && self.colliders.iter().all(|entry| entry.taken)
    }

    /// Places the colliders in the order of [`Scene::colliders`], which a scene file keeps.
    pub fn of(scene: &Scene) -> Self {
        let count = scene.colliders().count();
        Self::slotted(scene, &vec![Class::Moving; count], 0..count as u32)
    }

    /// `slots` gives each collider's slot; they must differ, and each must have a class.
    pub fn slotted(scene: &Scene, classes: &[Class], slots: impl Iterator<Item = u32>) -> Self {
        let (colliders, breakable_joints) =
            (classes.iter().copied().map(ColliderSlot::vacant).collect(), breakable_joints(scene));
        let mut slot_map =
            Self { colliders, breakable_joints, free: classes.iter().copied().zip(0..).collect(), ..Self::default() };
        for (body, _) in scene.bodies() {
            slot_map.add_body(body);
        }
        for ((collider, parent, _), slot) in scene.colliders().zip(slots) {
            slot_map.fill(slot, ColliderSlot::of(scene, collider, parent));
        }
        slot_map
    }

    pub fn grow(&mut self, body_slots: u32, collider_slots: u32) {
        self.bodies.resize(self.bodies.len().max(body_slots as usize), None);
        for slot in self.colliders.len() as u32..collider_slots {
            self.colliders.push(ColliderSlot::vacant(Class::Moving));
            self.free.insert((Class::Moving, slot));
        }
    }

    /// Like [`body_index`], for a handle that may be stale.
    pub fn body_index(&self, body: BodyHandle) -> Result<u32, SceneError> {
        (self.bodies.get(body.index()) == Some(&Some(body))).then(|| body_index(body)).ok_or(body.unknown())
    }

    pub fn collider_slot(&self, collider: ColliderHandle) -> Result<u32, SceneError> {
        self.slots.get(&collider).copied().ok_or(collider.unknown())
    }

    pub fn add_body(&mut self, body: BodyHandle) {
        self.grow(body_index(body), 0);
        self.bodies[body.index()] = Some(body);
        self.body_count += 1;
    }

    pub fn remove_body(&mut self, body: BodyHandle) {
        self.bodies[body.index()] = None;
        self.body_count -= 1;
    }

    /// The free slots, best first for a collider of this class. Of another class's, the highest are least likely to be in the
    /// fixed BVH.
    pub fn free_slots(&self, class: Class) -> impl Iterator<Item = u32> {
        let of = move |class| self.free.range((class, 0)..=(class, u32::MAX)).map(|&(_, slot)| slot);
        let others = [Class::FixedBody, Class::World].into_iter().filter(move |&other| other != class);
        // They are sorted only if they are reached, which is seldom.
        let last_resort =
            std::iter::once(others).flat_map(move |others| BTreeSet::from_iter(others.flat_map(of)).into_iter().rev());
        of(class).filter(move |_| class != Class::Moving).chain(of(Class::Moving)).chain(last_resort)
    }

    pub fn fill(&mut self, slot: u32, entry: ColliderSlot) {
        self.free.remove(&(self.colliders[slot as usize].class, slot));
        self.slots.insert(entry.collider, slot);
        self.colliders[slot as usize] = entry;
    }

    pub fn vacate(&mut self, slot: u32, step: u64) {
        let entry = &mut self.colliders[slot as usize];
        entry.taken = false;
        self.slots.remove(&entry.collider);
        self.free.remove(&(entry.class, slot));
        self.quarantined.insert((step, slot));
    }

    /// The user data of colliders that are gone, each with the number by which unread events name it.
    pub fn former_data(&self) -> Vec<(u32, [u64; 2])> {
        let vacated = (0..).zip(self.colliders.iter().copied()).filter(|(_, own)| !own.taken);
        let departed = self.departed.all().into_iter().filter_map(|(number, tenant)| match tenant {
            Tenant::Collider(own) => Some((number, own)),
            Tenant::Joint(_) => None,
        });
        vacated.chain(departed).map(|(number, own)| (number, own.user_data)).filter(|own| own.1 != [0; 2]).collect()
    }

    /// Takes up one of those.
    pub fn remember(&mut self, number: u32, user_data: [u64; 2]) {
        match self.colliders.get_mut(number as usize) {
            Some(entry) if entry.taken => {}
            Some(entry) => entry.user_data = user_data,
            None => self
                .departed
                .restore(number, Tenant::Collider(ColliderSlot { user_data, ..ColliderSlot::vacant(Class::Moving) })),
        }
    }

    pub fn quarantined(&self) -> impl Iterator<Item = u32> {
        self.quarantined.iter().map(|&(_, slot)| slot)
    }

    /// Holds a vacant slot back from reuse as if it had been vacated at `step`, whatever its state was before.
    pub fn quarantine(&mut self, slot: u32, step: u64) {
        self.quarantined.retain(|&(_, other)| other != slot);
        self.vacate(slot, step);
    }

    /// Frees the slots that were vacated before a step.
    pub fn release(&mut self, step: u64) {
        let later = self.quarantined.split_off(&(step, 0));
        for (_, slot) in std::mem::replace(&mut self.quarantined, later) {
            self.free.insert((self.colliders[slot as usize].class, slot));
        }
    }
}
