//! What a step records beyond the state, and the passes that do it.

use crate::config::{Config, Observed, Room};
use crate::gpu::IN_BROWSER;
use crate::group::Group;
use crate::pipelines::Kernel;
use crate::program::Pass;
use crate::selection::Index;
use crate::{Envs, Error, Simulation};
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

    pub fn union(self, other: Self) -> Self {
        Self::from_bits(self.bits() | other.bits())
    }

    /// Those of which the other has no readings. Events are left out, since they only count from when they are observed.
    pub fn without(self, other: Self) -> Self {
        Self { events: false, ..Self::from_bits(self.bits() & !other.bits()) }
    }

    /// Snapshot files hold these.
    pub fn bits(self) -> u32 {
        let Self { contacts, events, accelerations, joint_forces } = self;
        u32::from(contacts) | u32::from(events) << 1 | u32::from(accelerations) << 2 | u32::from(joint_forces) << 3
    }

    pub fn from_bits(bits: u32) -> Self {
        let [contacts, events, accelerations, joint_forces] = [0, 1, 2, 3].map(|bit| bits >> bit & 1 == 1);
        Self { contacts, events, accelerations, joint_forces }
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
    /// Makes every later step record something, for [`Simulation::query`]. It does not change the results. Steps that
    /// have been taken have left no record, so such a query is refused until the next step or a reset.
    pub fn observe(&mut self, observation: Observation) -> Result<(), Error> {
        self.groups.iter_mut().filter(|group| !group.observes(observation)).try_for_each(|group| {
            let mut config = group.batch.config;
            config.observed.add(observation);
            let added = config.observed.without(group.batch.config.observed);
            let have_stepped = group.have_stepped()?;
            group.reconfigure(config, Room::default())?;
            let lacking =
                |(env, has_stepped)| if has_stepped { group.unrecorded(env).union(added) } else { Observed::default() };
            let lacking = Vec::from_iter(have_stepped.into_iter().enumerate().map(lacking));
            group.note_unrecorded(&group.everyone(), |env| lacking[env]);
            Ok(())
        })
    }

    /// Whether the last steps of some environments have recorded something.
    pub(crate) fn has_readings(&self, envs: Envs, observation: Observation) -> Result<bool, Error> {
        let (_, selection) = Index::new(envs, self.env_count())?;
        let has =
            |group: &Group, envs| group.observes(observation) && group.first_unrecorded(envs, observation).is_none();
        Ok(self.parts(&selection).iter().all(|(index, envs)| has(&self.groups[*index], envs)))
    }
}

impl Group {
    /// Whether each environment has taken a step since its last reset. A browser cannot wait to find out, so there all
    /// count as having stepped once the group has.
    fn have_stepped(&mut self) -> Result<Vec<bool>, Error> {
        if IN_BROWSER {
            return Ok(vec![self.course.steps > 0; self.envs().len()]);
        }
        let statuses = self.download_section("STATUS", &self.everyone())?;
        Ok(statuses.iter().step_by(4).map(|&steps| steps > 0).collect())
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
