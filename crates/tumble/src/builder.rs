use crate::group::Group;
use crate::plan::{self, Plan, Schedule};
use crate::{BodyState, Error, Gpu, Simulation, tables};
use std::sync::Arc;
use tumble_scene::{BodyHandle, BodyKind, Scene};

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
    scene: &'a Scene,
    env_count: usize,
    schedule: Option<Schedule>,
    plan: Option<Plan>,
    contact_capacity: Option<usize>,
    variation: Option<Variation<'a>>,
}

impl<'a> SimulationBuilder<'a> {
    pub(crate) fn new(scene: &'a Scene, env_count: usize) -> Self {
        Self { scene, env_count, schedule: None, plan: None, contact_capacity: None, variation: None }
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

    /// Lets environments start differently. `vary` is given each environment's bodies in turn, in the state that
    /// the scene describes.
    pub fn starting_state(self, vary: impl FnMut(usize, BodyHandle, &mut BodyState) + 'a) -> Self {
        Self { variation: Some(Box::new(vary)), ..self }
    }

    /// Checks the scene, compiles the pipelines that it needs and uploads it.
    pub fn build(self, gpu: &Gpu) -> Result<Simulation, Error> {
        let Self { scene, env_count, schedule, plan, contact_capacity, variation } = self;
        gpu.check()?;
        scene.validate()?;
        if env_count == 0 {
            return Err(Error::invalid("simulation", "the number of environments", 0, "it must be at least 1"));
        }
        let items = tables::body_slots(scene).max(scene.colliders().count());
        let schedule = plan::choose_schedule(schedule, items)?;
        let plan = plan.unwrap_or(if gpu.is_software() { Plan::Cpu } else { Plan::Gpu });
        let start = || starting_states(scene, env_count, variation);
        let mut group =
            Group::new(gpu, scene, env_count, plan::mapping(schedule, plan, items), contact_capacity, start)?;
        let friction = scene.settings.friction_model;
        group.prepare(gpu, friction)?;
        let (gpu, scene) = (gpu.clone(), Arc::new(scene.clone()));
        let (journal, readback) = Default::default();
        Ok(Simulation { gpu, scene, group, journal, readback, schedule, plan, friction, steps: 0 })
    }
}

fn starting_states(scene: &Scene, env_count: usize, variation: Option<Variation>) -> Result<Vec<BodyState>, Error> {
    let mut described = vec![BodyState::vacant(); tables::body_slots(scene)];
    for (handle, body) in scene.bodies() {
        described[handle.index()] = BodyState::at_start(body);
    }
    let mut states = described.repeat(env_count);
    let Some(mut vary) = variation else { return Ok(states) };
    for env in 0..env_count {
        for (handle, body) in scene.bodies() {
            let state = &mut states[env * described.len() + handle.index()];
            vary(env, handle, state);
            // A state that was copied from another body brings that body's kind along.
            state.flags = described[handle.index()].flags;
            check_state(state, body.kind).map_err(|(field, value, reason)| {
                let name = body.name.as_ref().map_or(handle.index().to_string(), |name| format!("{name:?}"));
                Error::invalid(format!("environment {env}: body {name}"), field, value, reason)
            })?;
            if state.rotation != described[handle.index()].rotation {
                state.rotation = state.rotation.normalize();
            }
        }
    }
    Ok(states)
}

/// An objection is a field, its value and the reason.
fn check_state(state: &BodyState, kind: BodyKind) -> Result<(), (&'static str, String, &'static str)> {
    if !state.rotation.length_squared().is_normal() {
        return Err(("rotation", state.rotation.to_string(), "a quaternion must be finite and not zero"));
    }
    let velocities = [("linear_velocity", state.linear_velocity), ("angular_velocity", state.angular_velocity)];
    for (field, value) in velocities.into_iter().chain([("position", state.position)]) {
        if !value.is_finite() || value.abs().max_element() > 1e9 {
            return Err((field, value.to_string(), "it must be finite, and its size at most 1e9"));
        }
    }
    match velocities.into_iter().find(|(_, value)| kind == BodyKind::Fixed && *value != glam::Vec3::ZERO) {
        Some((field, value)) => Err((field, value.to_string(), "a fixed body cannot move, so make it kinematic")),
        None => Ok(()),
    }
}
