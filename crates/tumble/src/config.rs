//! What a group's buffers and pipelines are made for. Changing any of it rebuilds them.

use tumble_shaders::{Features, Mapping};

/// Which bodies may have another kind than the scene gives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kinds {
    AsDescribed,
    MoversVary,
    AllVary,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Observed {
    pub contacts: bool,
    pub events: bool,
    pub accelerations: bool,
    pub joint_forces: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    pub mapping: Mapping,
    pub features: Features,
    /// Without the world's.
    pub body_slots: u32,
    pub collider_slots: u32,
    pub joint_slots: u32,
    /// In MuJoCo's contact model, as many as the scene has.
    pub contact_pairs: u32,
    pub particles: crate::particles::sizes::Sizes,
    /// Whether each environment has parameters of its own.
    pub varied: bool,
    pub kinds: Kinds,
    pub observed: Observed,
}

impl Config {
    /// Whether steps work out what joints carry. A sleeping joint keeps its last force, and it may be observed only later.
    pub fn records_joint_forces(&self) -> bool {
        self.observed.joint_forces || (self.features.sleeping && self.features.has_joints())
    }

    pub fn is_fused(&self) -> bool {
        matches!(self.mapping, Mapping::Fused { .. })
    }
}

/// What grows by itself in each environment: contact slots, and the events that may wait to be read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Room {
    pub contacts: u32,
    pub events: u32,
}

impl Room {
    pub fn max(self, other: Self) -> Self {
        Self { contacts: self.contacts.max(other.contacts), events: self.events.max(other.events) }
    }

    pub fn holds(self, needed: Self) -> bool {
        self.max(needed) == self
    }
}
