//! What the parts of the check share: a way to start and read a scene, and the figures that they find.

use crate::options::PlanOption;
use anyhow::{Context, Result};
use std::collections::BTreeSet;
use tumble::{BodyHandle, BodyState, Decode, Gpu, JointHandle, JointState, Observation, Particle, Query, Scene};
use tumble::{Schedule, Simulation, SimulationBuilder, State};

pub const G: f32 = 9.81;

/// A measured value beside the right one.
pub struct Figure {
    pub what: &'static str,
    pub value: f32,
    pub expected: f32,
    pub tolerance: f32,
}

impl Figure {
    /// NaN is not.
    pub fn is_right(&self) -> bool {
        (self.value - self.expected).abs() <= self.tolerance
    }
}

/// One part of the check in one schedule.
pub struct Trial<'a> {
    pub gpu: &'a Gpu,
    pub schedule: Schedule,
    pub plan: PlanOption,
    pub figures: Vec<Figure>,
    /// The features of the shaders that it has compiled.
    pub features: BTreeSet<&'static str>,
}

impl Trial<'_> {
    pub fn builder<'s>(&self, scene: &'s Scene, envs: usize) -> SimulationBuilder<'s> {
        self.plan.apply(Simulation::builder(scene, envs).schedule(self.schedule))
    }

    /// The steps are taken by two environments, of which the last is read.
    pub fn start(&self, scene: &Scene, observations: &[Observation]) -> Result<Run> {
        let builder = observations.iter().fold(self.builder(scene, Run::ENVS), |builder, &each| builder.observe(each));
        Run::of(builder.build(self.gpu)?)
    }

    pub fn near(&mut self, what: &'static str, value: f32, expected: f32, tolerance: f32) {
        self.figures.push(Figure { what, value, expected, tolerance });
    }

    pub fn count(&mut self, what: &'static str, value: usize, expected: usize) {
        self.near(what, value as f32, expected as f32, 0.0);
    }

    /// Notes what the run has used.
    pub fn finish(&mut self, run: &Run) -> Result<()> {
        self.features.extend(run.sim.groups()[0].features());
        Ok(())
    }
}

pub struct Run {
    pub sim: Simulation,
    state: State,
}

impl Run {
    pub const ENVS: usize = 2;

    fn env(&self) -> usize {
        self.sim.env_count() - 1
    }

    pub fn of(mut sim: Simulation) -> Result<Self> {
        Ok(Self { state: sim.read()?, sim })
    }

    pub fn scene(&self) -> &Scene {
        self.sim.groups()[0].scene()
    }

    pub fn seconds(&mut self, seconds: f32) -> Result<()> {
        self.sim.step((seconds / self.scene().settings.time_step).round() as u64)?;
        self.state = self.sim.read()?;
        self.state
            .faults()
            .next()
            .map_or(Ok(()), |(env, fault)| Err(anyhow::anyhow!("environment {env} is frozen: {fault}")))
    }

    pub fn handle(&self, body: &str) -> Result<BodyHandle> {
        self.scene().find_body(body).with_context(|| format!("there is no body {body}"))
    }

    pub fn joint(&self, joint: &str) -> Result<JointHandle> {
        self.scene().find_joint(joint).with_context(|| format!("there is no joint {joint}"))
    }

    pub fn set(&self, set: &str) -> Result<tumble::ParticleSetHandle> {
        let found = self.scene().particle_sets().find(|(_, own)| own.name.as_deref() == Some(set));
        found.map(|(handle, _)| handle).with_context(|| format!("there is no set {set}"))
    }

    pub fn body(&self, body: &str) -> Result<BodyState> {
        Ok(self.state.body(self.env(), self.handle(body)?)?)
    }

    pub fn all<T: Decode + Clone>(&mut self, query: Query<T>) -> Result<Vec<T>> {
        Ok(self.sim.query(self.env(), &query)?.values().to_vec())
    }

    pub fn first<T: Decode + Clone>(&mut self, query: Query<T>) -> Result<T> {
        self.all(query)?.into_iter().next().context("a query has no answer")
    }

    pub fn axis(&mut self, joint: &str) -> Result<JointState> {
        self.first(Query::joint_states(self.joint(joint)?))
    }

    /// Those that are switched on.
    pub fn particles(&mut self, set: &str) -> Result<Vec<Particle>> {
        Ok(self.all(Query::particles(self.set(set)?))?.into_iter().filter(|particle| particle.enabled).collect())
    }
}
