//! Asks steps to record more than the state.

use crate::Observation;
use crate::device::gpu::IN_BROWSER;
use crate::layout::config::{Capacity, Config};
use crate::layout::observed::Observed;
use crate::pack::atlas::Atlas;
use crate::runtime::group::Group;
use crate::runtime::selection::Index;
use crate::{Envs, Error, Simulation};

impl Simulation {
    /// Makes every later step record an observation, such as contacts, for [`Simulation::query`]. Observing does not
    /// change the motion. Earlier steps have left no record, so a query that needs one is refused until the next step
    /// or a reset.
    pub fn observe(&mut self, observation: Observation) -> Result<(), Error> {
        self.groups.iter_mut().filter(|group| !group.observes(observation)).try_for_each(|group| {
            let mut config = group.buffers.config;
            config.observed.add(observation);
            group.reconfigure_observing(config, Capacity::default(), None)
        })
    }

    /// Whether the last steps of some environments have recorded something.
    #[doc(hidden)]
    pub fn has_readings(&self, envs: Envs, observation: Observation) -> Result<bool, Error> {
        let (_, selection) = Index::new(envs, self.env_count())?;
        let has =
            |group: &Group, envs| group.observes(observation) && group.first_unrecorded(envs, observation).is_none();
        Ok(self.parts(&selection).iter().all(|(index, envs)| has(&self.groups[*index], envs)))
    }
}

impl Group {
    /// Like `reconfigure`, for a configuration that may observe more.
    pub(super) fn reconfigure_observing(
        &mut self,
        config: Config,
        least: Capacity,
        atlas: Option<Atlas>,
    ) -> Result<(), Error> {
        let added = config.observed.without(self.buffers.config.observed);
        let have_stepped =
            if added == Observed::default() { vec![false; self.envs().len()] } else { self.have_stepped()? };
        match atlas {
            Some(atlas) => self.rebuild_with(atlas, config, least)?,
            None => self.reconfigure(config, least)?,
        }
        let lacking =
            |(env, has_stepped)| self.unrecorded(env).union(if has_stepped { added } else { Observed::default() });
        let lacking = Vec::from_iter(have_stepped.into_iter().enumerate().map(lacking));
        self.note_unrecorded(&self.everyone(), |env| lacking[env]);
        Ok(())
    }

    /// Whether each environment has taken a step since its last reset. A browser cannot wait to find out, so there all
    /// count as having stepped once the group has.
    fn have_stepped(&mut self) -> Result<Vec<bool>, Error> {
        if IN_BROWSER {
            return Ok(vec![self.run_state.steps > 0; self.envs().len()]);
        }
        let statuses = self.download_section("STATUS", &self.everyone())?;
        Ok(statuses.iter().step_by(4).map(|&steps| steps > 0).collect())
    }
}
