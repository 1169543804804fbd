//! What a step records beyond the state, and the passes that do it.

use crate::config::{Config, Observed, Room};
use crate::pipelines::Kernel;
use crate::program::Pass;
use crate::{Error, Simulation};
use tumble_shaders::Module;

/// Something that steps record only when asked to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Observation {
    /// Contact lists and contact forces.
    Contacts,
    /// Those, and the events of pairs that begin and end touching. Events are kept until they are read.
    Events,
    /// Each body's acceleration, which IMUs need too.
    Accelerations,
    /// The force and torque that each joint carries.
    JointForces,
}

impl Observed {
    pub fn add(&mut self, observation: Observation) {
        self.contacts |= matches!(observation, Observation::Contacts | Observation::Events);
        self.events |= observation == Observation::Events;
        self.accelerations |= observation == Observation::Accelerations;
        self.joint_forces |= observation == Observation::JointForces;
    }

    /// Whether [`around`] adds any.
    pub fn needs_passes(self) -> bool {
        self.contacts || self.accelerations
    }

    pub fn has(self, observation: Observation) -> bool {
        let mut with = self;
        with.add(observation);
        with == self
    }
}

impl Simulation {
    /// Makes every later step record something, for [`Simulation::query`]. It does not change the results.
    pub fn observe(&mut self, observation: Observation) -> Result<(), Error> {
        self.groups.iter_mut().try_for_each(|group| {
            let mut config = group.batch.config;
            config.observed.add(observation);
            group.reconfigure(config, Room::default())
        })
    }
}

/// A step's passes, with those that observe it.
pub fn around(config: &Config, room: Room, step: Vec<Pass>) -> Vec<Pass> {
    let observed = config.observed;
    let contacts = if observed.contacts { room.contacts.max(1) } else { 0 };
    let items = contacts.max(if observed.accelerations { config.body_slots + 1 } else { 0 });
    let pass = |entry, items| Pass::new("observe", Kernel(Module::OBSERVE, entry), items, [0; 3]);
    let events = pass("find_events", if observed.events { contacts } else { 0 });
    let before = pass("before_step", items.max(config.features.continuous.into()));
    [vec![before], step, vec![pass("after_step", items), events, pass("publish_touches", contacts)]].concat()
}
