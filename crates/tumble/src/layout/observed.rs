//! What steps record beyond the state.

/// Something that steps record only when asked to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Observation {
    /// Contact lists and contact forces.
    Contacts,
    /// Contact lists and forces, and also an event whenever two colliders begin or end touching. Events are kept until
    /// they are read.
    Events,
    /// Each body's acceleration, which IMUs need too.
    Accelerations,
    /// The force and torque that each joint carries.
    JointForces,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Observed {
    pub contacts: bool,
    pub events: bool,
    pub accelerations: bool,
    pub joint_forces: bool,
}

impl Observed {
    pub fn add(&mut self, observation: Observation) {
        self.contacts |= matches!(observation, Observation::Contacts | Observation::Events);
        self.events |= observation == Observation::Events;
        self.accelerations |= observation == Observation::Accelerations;
        self.joint_forces |= observation == Observation::JointForces;
    }

    pub fn union(self, other: Self) -> Self {
        Self::from_bits(self.bits() | other.bits())
    }

    /// The observations that `other` lacks. Events are left out, since they only count from when they are observed.
    pub fn without(self, other: Self) -> Self {
        Self { events: false, ..Self::from_bits(self.bits() & !other.bits()) }
    }

    /// One bit for each observation. Snapshot files hold these bits, so they must not change.
    pub fn bits(self) -> u32 {
        let Self { contacts, events, accelerations, joint_forces } = self;
        u32::from(contacts) | u32::from(events) << 1 | u32::from(accelerations) << 2 | u32::from(joint_forces) << 3
    }

    pub fn from_bits(bits: u32) -> Self {
        let [contacts, events, accelerations, joint_forces] = [0, 1, 2, 3].map(|bit| bits >> bit & 1 == 1);
        Self { contacts, events, accelerations, joint_forces }
    }

    /// Whether a step needs more passes to record these.
    pub fn needs_passes(self) -> bool {
        self.contacts || self.accelerations
    }

    pub fn has(self, observation: Observation) -> bool {
        let mut with = self;
        with.add(observation);
        with == self
    }
}
