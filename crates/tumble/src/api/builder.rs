//! Makes a simulation from scenes and choices.

use crate::api::drive::STATE;
use crate::api::needs::{self, Outlook};
use crate::api::preparation::Compilation;
use crate::api::values::Encode;
use crate::device::gpu::IN_BROWSER;
use crate::layout::config::{Capacity, Config, Kinds};
use crate::layout::constants::MAX_ITEMS;
use crate::layout::observed::Observed;
use crate::layout::plan::{self, Plan, Schedule};
use crate::pack::atlas::Atlas;
use crate::pack::features;
use crate::pack::joints::joint_graph::Role;
use crate::pack::particles::sizes;
use crate::pack::slot_map::{SlotMap, body_index};
use crate::runtime::describe::Blueprint;
use crate::runtime::group::{Group, RunState};
use crate::runtime::growth::Sizing;
use crate::{BodyHandle, BodyKind, BodyState, Error, Gpu, Needs, Observation, Progress, Scene, Simulation};
use glam::Vec3;
use std::ops::Range;
use std::sync::Arc;

type Variation<'a> = Box<dyn FnMut(usize, BodyHandle, &mut BodyState) + 'a>;

/// The choices that are fixed when a simulation is made.
///
/// ```
/// use tumble::{Body, Collider, Gpu, Scene, Simulation};
///
/// let mut scene = Scene::new();
/// let ball = scene.add_body(Body::dynamic().collider(Collider::ball(0.1)));
/// let mut sim = Simulation::builder(&scene, 16)
///     .starting_state(|env, _body, state| state.position.y = env as f32)
///     .build(&Gpu::new()?)?;
/// assert_eq!(sim.read()?.body(5, ball)?.position.y, 5.0);
/// # Ok::<(), tumble::Error>(())
/// ```
#[must_use]
pub struct SimulationBuilder<'a> {
    scenes: Vec<(&'a Scene, usize)>,
    schedule: Option<Schedule>,
    plan: Option<Plan>,
    contact_capacity: Option<usize>,
    event_capacity: usize,
    spare_slots: [usize; 2],
    every_feature: bool,
    observed: Observed,
    variation: Option<Variation<'a>>,
    needs: Option<&'a Needs>,
    report: Option<Box<dyn FnMut(Progress) + 'a>>,
}

impl<'a> SimulationBuilder<'a> {
    pub(crate) fn new(scene: &'a Scene, env_count: usize) -> Self {
        Self {
            scenes: vec![(scene, env_count)],
            schedule: None,
            plan: None,
            contact_capacity: None,
            event_capacity: 0,
            spare_slots: [0; 2],
            every_feature: false,
            observed: Observed::default(),
            variation: None,
            needs: None,
            report: None,
        }
    }

    /// Adds a [`Group`] of environments with another scene. They are numbered after the earlier ones.
    pub fn scene(mut self, scene: &'a Scene, env_count: usize) -> Self {
        self.scenes.push((scene, env_count));
        self
    }

    /// Overrides the schedule that the scene's size suggests.
    pub fn schedule(self, schedule: Schedule) -> Self {
        Self { schedule: Some(schedule), ..self }
    }

    /// Overrides the plan that the adapter suggests.
    pub fn plan(self, plan: Plan) -> Self {
        Self { plan: Some(plan), ..self }
    }

    /// The contact slots that each environment starts with, up to the most that the scene could use. They grow as
    /// needed and never affect results, so this only saves the pause for growing, or memory.
    pub fn contact_capacity(self, slots: usize) -> Self {
        Self { contact_capacity: Some(slots), ..self }
    }

    /// Sets how many unread events each environment has room for at first. It is at least 128.
    pub fn event_capacity(self, events: usize) -> Self {
        Self { event_capacity: events, ..self }
    }

    /// Makes room for so many more bodies and colliders in each scene, so that adding them never rebuilds the buffers.
    pub fn spare_slots(self, bodies: usize, colliders: usize) -> Self {
        Self { spare_slots: [bodies, colliders], ..self }
    }

    /// Compiles the code for every feature, used or not, and for balls, capsules, cuboids and planes. Steps are slower,
    /// but no later call then has to recompile them, which could change how they round; unless it adds or changes a
    /// joint, or brings the first of another kind of shape, or the first CCD, sleep, merging, added mass or starting force.
    pub fn every_feature(self) -> Self {
        Self { every_feature: true, ..self }
    }

    /// Like [`Simulation::observe`], from the first step.
    pub fn observe(mut self, observation: Observation) -> Self {
        self.observed.add(observation);
        self
    }

    /// Lets environments start differently. `vary` is given each environment's bodies in turn, in the state that
    /// the scene describes. Resets go back to what it leaves. Links follow their bases, and are left out.
    pub fn starting_state(self, vary: impl FnMut(usize, BodyHandle, &mut BodyState) + 'a) -> Self {
        Self { variation: Some(Box::new(vary)), ..self }
    }

    /// Declares what the application may do later, in each scene.
    pub fn needs(self, needs: &'a Needs) -> Self {
        Self { needs: Some(needs), ..self }
    }

    /// Has `report` called while the kernels compile, on the thread that builds.
    pub fn on_progress(self, report: impl FnMut(Progress) + 'a) -> Self {
        Self { report: Some(Box::new(report)), ..self }
    }

    /// Checks the scenes and uploads them. It returns when the driver has compiled the step and all that was declared, so
    /// the first frame is as cheap as any.
    pub fn build(self, gpu: &Gpu) -> Result<Simulation, Error> {
        let compiles_first = self.report.is_some() && !IN_BROWSER;
        pollster::block_on(self.make(gpu, compiles_first))
    }

    /// Like [`SimulationBuilder::build`], but another thread compiles, or in a browser the browser does.
    pub async fn build_async(self, gpu: &Gpu) -> Result<Simulation, Error> {
        let mut sim = self.make(gpu, true).await?;
        sim.wait_async().await.map(|()| sim)
    }

    async fn make(mut self, gpu: &Gpu, compiles_first: bool) -> Result<Simulation, Error> {
        gpu.check()?;
        let (mut blueprints, mut kernels, mut first) = (Vec::new(), Vec::new(), 0);
        for &(scene, env_count) in &self.scenes {
            let (own, prefabs) = self.blueprint(gpu, scene, first..env_count.saturating_add(first))?;
            if let Some(atlas) = &own.atlas {
                let outlook = Outlook { gpu, config: own.config, atlas, friction: own.run_state.friction };
                if compiles_first {
                    features::mujoco::check(scene, own.config.features)?;
                    kernels.extend(outlook.of_jobs(needs::STARTING).chain(outlook.of_step(scene, &own.slot_map)));
                }
                if self.needs.is_some() {
                    kernels.extend(outlook.of_jobs(needs::kernels_of_calls(gpu, &own.config, env_count)));
                    kernels.extend(outlook.of_prefabs(&prefabs));
                }
            }
            first = own.envs.end;
            blueprints.push(own);
        }
        let mut report = self.report.take().unwrap_or_else(|| Box::new(drop));
        if compiles_first {
            Compilation::start(gpu, kernels.clone(), false)?.finish(&mut report).await?;
        }
        let (known, mut groups) = (kernels.len(), Vec::new());
        for blueprint in blueprints {
            let mut group = Group::new(gpu, blueprint)?;
            let events = u32::try_from(self.event_capacity).unwrap_or(u32::MAX);
            let events = events.max(self.needs.map_or(0, |needs| needs.likely_events(&group.buffers.config)));
            group.reconfigure(group.buffers.config, Capacity { contacts: 0, events })?;
            if let Some(vary) = &mut self.variation {
                start_varied(&mut group, vary)?;
            }
            if self.needs.is_some() {
                group.begin_survey();
            }
            groups.push(group);
        }
        let of_queries = self.needs.unwrap_or(&Needs::new()).kernels_of_queries(&mut groups)?;
        for (group, of_queries) in groups.iter().zip(of_queries) {
            kernels.extend(group.as_it_is().of_jobs(of_queries));
            kernels.extend(group.buffers.kernels(group.run_state.friction));
        }
        if compiles_first {
            Compilation::start(gpu, kernels.split_off(known), false)?.finish(&mut drop).await?;
        } else {
            Compilation::complete(gpu, kernels)?;
        }
        groups.iter_mut().try_for_each(Group::tidy)?;
        Ok(Simulation { groups, rehearsing: false })
    }

    /// It comes with the prefabs.
    fn blueprint(&self, gpu: &Gpu, scene: &Scene, envs: Range<usize>) -> Result<(Blueprint, Vec<Scene>), Error> {
        crate::pack::particles::tables::check_size(gpu, scene)?;
        scene.validate()?;
        if envs.is_empty() {
            return Err(Error::invalid("simulation", "the number of environments", 0, "it must be at least 1"));
        }
        let slot_map = SlotMap::of(scene);
        let bodies = slot_map.bodies.len().saturating_add(self.spare_slots[0]);
        let colliders = slot_map.colliders.len().saturating_add(self.spare_slots[1]);
        let items = bodies.max(colliders);
        Error::check_limit("the scene", items as u64, "limit of bodies or colliders", MAX_ITEMS - 1)?;
        let plan = self.plan.unwrap_or(Plan::default_for(gpu));
        let features = features::of(scene)?;
        let joints = scene.joints().last().map_or(0, |(last, _)| last.index() + 1);
        Error::check_limit("the scene", joints as u64, "limit of joints", MAX_ITEMS)?;
        let has_balls = scene.joints().any(|(_, joint)| joint.kind.turns_freely());
        let schedule =
            if features.has_particles() { Some(plan::schedule_for_particles(self.schedule)?) } else { self.schedule };
        let substeps = scene.substeps().count;
        let tracks = crate::pack::tracks::sizes(scene);
        let config = Config {
            mapping: plan::mapping(plan::choose_schedule(schedule, items)?, plan, items),
            features: if self.every_feature {
                features::with_all_options(features, has_balls, &scene.settings)
            } else {
                features
            },
            body_slots: bodies as u32,
            collider_slots: colliders as u32,
            joint_slots: joints as u32,
            contact_pairs: crate::pack::multibody::pair_count(scene),
            tracks,
            listed: crate::layout::config::ListedCounts::of(scene),
            substeps,
            particles: sizes::of(scene, substeps),
            // That costs one environment nothing, and its setters and edits then never wait.
            varied: envs.len() == 1 || self.every_feature,
            kinds: Kinds::AsDescribed,
            observed: Observed { contacts: self.observed.contacts || tracks.count > 0, ..self.observed },
        };
        let prefabs = self.needs.map_or(Ok(Vec::new()), |needs| needs.prefabs_for(scene))?;
        let config = self.needs.map_or(Ok(config), |needs| needs.widen(config, scene, &prefabs, self.schedule))?;
        let spare = self.needs.filter(|_| !prefabs.is_empty()).map(|needs| needs.spare_quads(&prefabs));
        let atlas = Atlas::new(gpu, &Vec::from_iter([scene].into_iter().chain(&prefabs)), spare)?;
        let blueprint = Blueprint {
            stamps: None,
            envs,
            scene: Arc::new(scene.clone()),
            slot_map: Arc::new(slot_map),
            config,
            atlas: Some(atlas),
            sizing: self.contact_capacity.map_or(Sizing::ByScene, Sizing::UpTo),
            run_state: RunState::new(scene.settings.friction_model, self.schedule.is_some(), 0),
        };
        Ok((blueprint, prefabs))
    }
}

fn start_varied(group: &mut Group, vary: &mut Variation) -> Result<(), Error> {
    let Config { body_slots, collider_slots, .. } = group.buffers.config;
    let bodies = Vec::from_iter(1..=body_slots);
    let described = Vec::from_iter(bodies.iter().map(|&index| group.described_state(index)));
    let mut states = described.repeat(group.envs().len());
    for (env, row) in group.envs().zip(states.chunks_exact_mut(described.len().max(1))) {
        for (handle, body) in group.scene.bodies().filter(|&(body, _)| group.role(body_index(body)) != Role::Link) {
            let state = &mut row[handle.index()];
            vary(env, handle, state);
            // A state that was copied from another body brings that body's kind along.
            *state = described[handle.index()].moved_to(state);
            let item = || format!("environment {env}: {}", group.body_label(body_index(handle)));
            STATE.check(STATE.form_in(group, BodyState::FORM), bytemuck::cast_slice(&[*state]), item)?;
            let velocities = [state.linear_velocity, state.angular_velocity];
            if body.kind == BodyKind::Fixed && velocities != [Vec3::ZERO; 2] {
                let value = format!("{:?}", velocities.map(|velocity| velocity.to_array()));
                return Err(Error::invalid(
                    item(),
                    "the velocity",
                    value,
                    "a fixed body cannot move, so make it kinematic",
                ));
            }
        }
    }
    group.start(&group.everyone(), &bodies, &states)?;
    // Hinges count their turns from these states, as they will after a reset.
    group.start_joints()?;
    group.derive(&group.everyone(), &bodies, &Vec::from_iter(0..collider_slots))?;
    group.start_asleep(&bodies)
}
