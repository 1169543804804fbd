//! The simulation: its groups, and the calls that step it.

use crate::device::download::Wait;
use crate::runtime::selection::Selection;
use crate::{Envs, Error, FrictionModel, Gpu, Group, Scene, SimulationBuilder};

/// A batch of independent environments on the GPU.
///
/// ```no_run
/// use tumble::{Gpu, Simulation, catalogue};
///
/// let mut sim = Simulation::new(&Gpu::new()?, &catalogue::ant_on_ground(), 1024)?;
/// sim.set_actions(.., vec![0.5; 1024 * 8])?;
/// sim.step(5)?;
/// let frozen = Vec::from_iter(sim.read()?.faults().map(|(env, _)| env));
/// sim.reset(frozen)?;
/// # Ok::<(), tumble::Error>(())
/// ```
#[derive(Debug)]
pub struct Simulation {
    /// One group for each scene. There is always at least one.
    pub(crate) groups: Vec<Group>,
    /// Whether writes are only checked, and not applied. `rehearse` sets it.
    pub(crate) rehearsing: bool,
}

impl Simulation {
    /// Makes `env_count` environments that all start as the scene describes.
    pub fn new(gpu: &Gpu, scene: &Scene, env_count: usize) -> Result<Self, Error> {
        Self::builder(scene, env_count).build(gpu)
    }

    /// Begins to describe a simulation, for more choices than [`Simulation::new`] has: further scenes, starting states,
    /// capacities, and the schedule.
    pub fn builder(scene: &Scene, env_count: usize) -> SimulationBuilder<'_> {
        SimulationBuilder::new(scene, env_count)
    }

    /// Queues steps for every environment. It waits only when several submits are already in flight, or when
    /// buffers must grow.
    pub fn step(&mut self, steps: u64) -> Result<(), Error> {
        let end = self.steps().saturating_add(steps);
        self.groups.iter_mut().try_for_each(|group| group.step_until(end))
    }

    /// Waits until all that has been queued is done in every environment.
    pub fn wait(&mut self) -> Result<(), Error> {
        self.groups.iter_mut().try_for_each(Group::settle)
    }

    /// Like [`Simulation::wait`], without blocking.
    pub async fn wait_async(&mut self) -> Result<(), Error> {
        for group in &mut self.groups {
            group.catch_up(Wait::InBackground).await?;
        }
        Ok(())
    }

    /// Sets the friction model of every environment, from the next call to [`Simulation::step`]. Contacts keep their
    /// friction impulses. The first use of a model compiles its solver.
    pub fn set_friction_model(&mut self, model: FrictionModel) -> Result<(), Error> {
        self.groups.iter_mut().try_for_each(|group| group.buffers.program(model).map(drop))?;
        self.groups.iter_mut().for_each(|group| group.run_state.friction = model);
        Ok(())
    }

    /// One group for each scene that the simulation was made from, in order.
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// The device that the simulation runs on.
    pub fn gpu(&self) -> &Gpu {
        &self.groups[0].buffers.gpu
    }

    /// The number of environments.
    pub fn env_count(&self) -> usize {
        self.groups.last().map_or(0, |group| group.envs().end)
    }

    /// The number of steps that have been queued since the start.
    pub fn steps(&self) -> u64 {
        self.groups.iter().map(Group::steps).min().unwrap_or(0)
    }

    /// The bytes of GPU memory that the simulation has at present, with the buffers for uploads and readback.
    pub fn gpu_bytes(&self) -> u64 {
        self.groups.iter().map(|group| group.buffers.bytes()).sum()
    }

    /// The number of dispatches in a step, without the sort that the wide schedule adds now and then.
    pub fn dispatches_per_step(&self) -> usize {
        self.groups.iter().map(|group| group.buffers.dispatches_per_step(group.run_state.friction)).sum()
    }

    pub(crate) fn select(&self, envs: impl Into<Envs>) -> Result<Selection, Error> {
        Selection::new(envs.into(), self.env_count())
    }

    /// Each group that a selection reaches, with the part of the selection that lies in that group.
    pub(crate) fn parts(&self, selection: &Selection) -> Vec<(usize, Selection)> {
        self.groups
            .iter()
            .enumerate()
            .filter_map(|(index, group)| Some((index, selection.within(group.envs())?)))
            .collect()
    }

    /// The one group that holds all the chosen environments, and the selection within it.
    pub(crate) fn only_group(&self, envs: Envs) -> Result<(usize, Selection), Error> {
        let selection = self.select(envs)?;
        let mut parts = self.parts(&selection);
        match parts.pop() {
            Some(only) if parts.is_empty() => Ok(only),
            None if self.groups.len() == 1 => Ok((0, Selection::run(0..0))),
            last => {
                let count = parts.len() + usize::from(last.is_some());
                Err(Error::invalid("the environments", "the number of their scenes", count, "it must be 1"))
            }
        }
    }
}
