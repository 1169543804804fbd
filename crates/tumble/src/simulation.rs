use crate::group::Group;
use crate::journal::{Journal, Request};
use crate::mapping::Wait;
use crate::readback::Readback;
use crate::state::Selection;
use crate::{Bounds, Envs, Error, Gpu, Plan, Schedule, SimulationBuilder, State};
use std::sync::Arc;
use tumble_scene::{FrictionModel, Scene};

/// A batch of independent environments, each a copy of one scene, on the GPU. The crate's front page has an example.
pub struct Simulation {
    pub(crate) gpu: Gpu,
    pub(crate) scene: Arc<Scene>,
    pub(crate) group: Group,
    pub(crate) journal: Journal,
    pub(crate) readback: Readback,
    pub(crate) schedule: Schedule,
    pub(crate) plan: Plan,
    pub(crate) friction: FrictionModel,
    pub(crate) steps: u64,
}

impl Simulation {
    /// Makes `env_count` environments that all start as the scene describes.
    pub fn new(gpu: &Gpu, scene: &Scene, env_count: usize) -> Result<Self, Error> {
        Self::builder(scene, env_count).build(gpu)
    }

    /// The same, with more choices.
    pub fn builder(scene: &Scene, env_count: usize) -> SimulationBuilder<'_> {
        SimulationBuilder::new(scene, env_count)
    }

    /// Queues steps for every environment. It waits only when several submits are already in flight, or when the
    /// contact buffers must grow.
    pub fn step(&mut self, steps: u64) -> Result<(), Error> {
        let end = self.steps.saturating_add(steps);
        while self.steps < end {
            self.journal.make_room(&self.gpu, &mut self.group)?;
            let until = end.min(self.steps + self.group.steps_per_submit(self.friction));
            let request = Request { steps: self.steps..until, friction: self.friction };
            self.journal.submit(&self.gpu, &mut self.group, request)?;
            self.steps = until;
        }
        Ok(())
    }

    /// Waits for the queued steps, and copies every environment's state to the host.
    pub fn read(&mut self) -> Result<State, Error> {
        self.read_envs(..)
    }

    /// Like [`Simulation::read`], for chosen environments: `17`, `0..8` or `[3, 5]`.
    pub fn read_envs(&mut self, envs: impl Into<Envs>) -> Result<State, Error> {
        pollster::block_on(self.download_state(self.select(envs)?, Wait::Blocking))
    }

    /// Like [`Simulation::read`], without blocking. It works under any executor, and may be dropped unfinished.
    pub async fn read_async(&mut self) -> Result<State, Error> {
        self.read_envs_async(..).await
    }

    /// Like [`Simulation::read_envs`], without blocking.
    pub async fn read_envs_async(&mut self, envs: impl Into<Envs>) -> Result<State, Error> {
        self.download_state(self.select(envs)?, Wait::InBackground).await
    }

    /// Waits for the queued steps, and copies the bounding boxes of chosen environments to the host; `..` for all.
    pub fn read_bounds(&mut self, envs: impl Into<Envs>) -> Result<Bounds, Error> {
        pollster::block_on(self.download_bounds(self.select(envs)?, Wait::Blocking))
    }

    /// Like [`Simulation::read_bounds`], without blocking.
    pub async fn read_bounds_async(&mut self, envs: impl Into<Envs>) -> Result<Bounds, Error> {
        self.download_bounds(self.select(envs)?, Wait::InBackground).await
    }

    fn select(&self, envs: impl Into<Envs>) -> Result<Selection, Error> {
        Selection::new(envs.into(), self.env_count())
    }

    /// Applies from the next call to [`Simulation::step`]. Contacts keep their friction impulses. The first use of a
    /// model compiles its solver.
    pub fn set_friction_model(&mut self, model: FrictionModel) -> Result<(), Error> {
        self.group.prepare(&self.gpu, model)?;
        self.friction = model;
        Ok(())
    }

    /// The friction model of the next step.
    pub fn friction_model(&self) -> FrictionModel {
        self.friction
    }

    /// The number of environments.
    pub fn env_count(&self) -> usize {
        self.group.shared.env_count
    }

    /// The steps that have been queued since the start.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The schedule in use.
    pub fn schedule(&self) -> Schedule {
        self.schedule
    }

    /// The plan in use.
    pub fn plan(&self) -> Plan {
        self.plan
    }

    /// The contact slots that each environment has at present.
    pub fn contact_capacity(&self) -> usize {
        self.group.contact_capacity() as usize
    }

    /// The size of the simulation's buffers at present, with the one that readback goes through.
    pub fn gpu_bytes(&self) -> u64 {
        self.group.bytes() + self.readback.bytes()
    }

    /// The dispatches of a step, without the sort that the wide schedule adds now and then.
    pub fn dispatches_per_step(&self) -> usize {
        self.group.dispatches_per_step(self.friction)
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Simulation")
            .field("env_count", &self.env_count())
            .field("steps", &self.steps)
            .field("schedule", &self.schedule)
            .field("plan", &self.plan)
            .finish_non_exhaustive()
    }
}
