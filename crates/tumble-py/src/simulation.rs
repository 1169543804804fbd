//! A batch. Every call releases the GIL.

use crate::columns::Column;
use crate::error::{Result, choose};
use crate::items::{self, Choice};
use crate::readouts::{GivenKeys, Part, Readout};
use crate::scene::Scene;
use crate::snapshot::Snapshot;
use crate::waiting::{Signals, aside, wait_for};
use crate::writes::{self, Address, Numbers};
use crate::{device, kinematics, pictures, probes, queries, structure, tables};
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyDict};
use std::sync::{Mutex, PoisonError, TryLockError};
use tumble::glam::{Quat, Vec3};
use tumble::{BodyState, FrictionModel, Observation, Plan, Schedule};
use tumble_view::Renderer;

/// Ctrl-C is noticed between runs of this many steps.
const STEPS_A_TURN: u64 = 8;

const SCHEDULES: [(&str, Schedule); 2] = [("fused", Schedule::Fused), ("wide", Schedule::Wide)];
const PLANS: [(&str, Plan); 2] = [("cpu", Plan::Cpu), ("gpu", Plan::Gpu)];
pub const OBSERVATIONS: [(&str, Observation); 4] = [
    ("contacts", Observation::Contacts),
    ("events", Observation::Events),
    ("accelerations", Observation::Accelerations),
    ("joint_forces", Observation::JointForces),
];

/// A setter's name, where it writes, its values, and their noise.
type Call = (String, Address, PyBuffer<f32>, Option<(Vec<f32>, Vec<f32>, GivenKeys)>);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Choices {
    adapter: usize,
    observe: Vec<String>,
    schedule: Option<String>,
    plan: Option<String>,
    contact_capacity: Option<usize>,
    event_capacity: usize,
    spare_bodies: usize,
    spare_colliders: usize,
    every_feature: bool,
    progress: Option<Py<PyAny>>,
}

#[derive(IntoPyObject)]
struct GroupReport {
    start: usize,
    stop: usize,
    schedule: String,
    plan: String,
    friction_model: &'static str,
    contact_capacity: usize,
    substeps: u32,
    particle_substeps: u32,
}

impl<'py> FromPyObject<'_, 'py> for Address {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        object.extract().map(|(envs, group, items)| Self { envs, group, items })
    }
}

/// `states` is empty, or has one for each environment and body of the only scene.
fn build(scenes: &[(Py<Scene>, usize)], choices: &Choices, states: &[BodyState]) -> Result<tumble::Simulation> {
    let (first, count) = items::at(&Vec::from_iter(scenes.iter().map(|(scene, count)| (scene.get(), *count))), 0)?;
    let mut builder = tumble::Simulation::builder(&first.0, count)
        .event_capacity(choices.event_capacity)
        .spare_slots(choices.spare_bodies, choices.spare_colliders);
    for (scene, count) in &scenes[1..] {
        builder = builder.scene(&scene.get().0, *count);
    }
    for subject in &choices.observe {
        builder = builder.observe(choose("observe", subject, &OBSERVATIONS)?);
    }
    if let Some(schedule) = &choices.schedule {
        builder = builder.schedule(choose("schedule", schedule, &SCHEDULES)?);
    }
    if let Some(plan) = &choices.plan {
        builder = builder.plan(choose("plan", plan, &PLANS)?);
    }
    if let Some(slots) = choices.contact_capacity {
        builder = builder.contact_capacity(slots);
    }
    if choices.every_feature {
        builder = builder.every_feature();
    }
    if let Some(report) = &choices.progress {
        builder = builder.on_progress(|progress| {
            Python::try_attach(|py| {
                report
                    .call1(py, (progress.done, progress.total))
                    .map_err(|error| error.write_unraisable(py, None))
                    .ok();
            });
        });
    }
    if !states.is_empty() {
        let (bodies, places) = (first.0.bodies().count(), items::Places::of(&first.0));
        builder = builder.starting_state(move |env, body, state| {
            *state = states.get(env * bodies + places.get(body) as usize).copied().unwrap_or(*state);
        });
    }
    Ok(builder.build(&device::open(choices.adapter)?)?)
}

#[pyclass(frozen, module = "tumble._native")]
pub struct Simulation(Mutex<tumble::Simulation>, Mutex<Renderer>);

impl Simulation {
    /// Waiting for the lock would hang a signal handler that interrupts a call on the same simulation.
    fn with<T: Send>(&self, py: Python, call: impl FnOnce(&mut tumble::Simulation) -> Result<T> + Send) -> Result<T> {
        device::check_process()?;
        py.detach(|| match self.0.try_lock() {
            Ok(mut sim) => call(&mut sim),
            Err(TryLockError::WouldBlock) => Err(PyRuntimeError::new_err("the simulation is in another call").into()),
            Err(TryLockError::Poisoned(_)) => Err(PyRuntimeError::new_err("an earlier call failed midway").into()),
        })
    }
}

#[pymethods]
impl Simulation {
    #[new]
    fn new(
        py: Python,
        scenes: Vec<(Py<Scene>, usize)>,
        choices: Choices,
        starts: Option<PyBuffer<f32>>,
    ) -> Result<Self> {
        let numbers = starts.map(|buffer| buffer.to_vec(py)).transpose()?;
        let states = writes::parse(&numbers.unwrap_or_default())?;
        Ok(Self(Mutex::new(py.detach(|| aside(move || build(&scenes, &choices, &states)))?), Mutex::default()))
    }

    #[staticmethod]
    fn from_snapshot(py: Python, snapshot: Py<Snapshot>, adapter: usize) -> Result<Self> {
        let revive = move || Ok(tumble::Simulation::from_snapshot(&device::open(adapter)?, &snapshot.get().0)?);
        Ok(Self(Mutex::new(py.detach(|| aside(revive))?), Mutex::default()))
    }

    fn groups(&self, py: Python) -> Result<Vec<GroupReport>> {
        let report = |group: &tumble::Group| GroupReport {
            start: group.envs().start,
            stop: group.envs().end,
            schedule: format!("{:?}", group.schedule()).to_lowercase(),
            plan: format!("{:?}", group.plan()).to_lowercase(),
            friction_model: group.friction_model().name(),
            contact_capacity: group.contact_capacity(),
            substeps: group.substeps(),
            particle_substeps: group.particle_substeps(),
        };
        self.with(py, |sim| Ok(sim.groups().iter().map(report).collect()))
    }

    fn scenes(&self, py: Python) -> Result<Vec<Scene>> {
        self.with(py, |sim| Ok(sim.groups().iter().map(|group| Scene(group.scene().clone())).collect()))
    }

    fn counters(&self, py: Python) -> Result<(u64, u64, usize)> {
        self.with(py, |sim| Ok((sim.steps(), sim.gpu_bytes(), sim.dispatches_per_step())))
    }

    fn step(&self, py: Python, mut steps: u64) -> Result<()> {
        self.with(py, |sim| {
            let mut signals = Signals::new();
            while steps > 0 {
                signals.check()?;
                sim.step(steps.min(STEPS_A_TURN))?;
                steps = steps.saturating_sub(STEPS_A_TURN);
            }
            Ok(())
        })
    }

    fn wait(&self, py: Python) -> Result<()> {
        self.with(py, |sim| wait_for(sim.wait_async()))
    }

    fn profile(&self, py: Python, steps: u32) -> Result<Vec<(&'static str, f64)>> {
        self.with(py, |sim| Ok(sim.profile(steps)?.iter().map(|pass| (pass.label, pass.time.as_secs_f64())).collect()))
    }

    fn observe(&self, py: Python, subjects: Vec<String>) -> Result<()> {
        let chosen = subjects.iter().map(|subject| choose("observe", subject, &OBSERVATIONS));
        let chosen = chosen.collect::<Result<Vec<_>>>()?;
        self.with(py, |sim| Ok(chosen.into_iter().try_for_each(|observation| sim.observe(observation))?))
    }

    fn set_friction_model(&self, py: Python, model: &str) -> Result<()> {
        let models = [FrictionModel::Coulomb, FrictionModel::Simplified].map(|model| (model.name(), model));
        self.with(py, |sim| Ok(sim.set_friction_model(choose("the friction model", model, &models)?)?))
    }

    /// All of the calls, or none.
    fn write(&self, py: Python, calls: Vec<Call>) -> Result<()> {
        let copied = calls
            .into_iter()
            .map(|(call, at, values, noise)| Ok((call, at, Numbers { centers: values.to_vec(py)?, noise })));
        let calls = copied.collect::<Result<Vec<_>>>()?;
        let make = |sim: &mut tumble::Simulation| {
            calls.iter().try_for_each(|(call, at, numbers)| writes::write(sim, call, at, numbers))
        };
        self.with(py, |sim| {
            // A single call checks itself before anything has changed.
            if calls.len() > 1 {
                sim.rehearse(make)?;
            }
            make(sim)
        })
    }

    fn set_next_pose(&self, py: Python, at: Address, poses: PyBuffer<f32>, steps: u32) -> Result<()> {
        let numbers = Numbers { centers: poses.to_vec(py)?, noise: None };
        self.with(py, |sim| {
            Ok(sim.set_next_pose(at.envs(), at.bodies(sim)?, at.for_bodies::<(Vec3, Quat)>(sim, &numbers)?, steps)?)
        })
    }

    /// The address has the set's place.
    fn emit_particles(&self, py: Python, at: Address, count: usize, emissions: PyBuffer<f32>) -> Result<()> {
        let emissions = writes::parse::<tumble::Emission>(&emissions.to_vec(py)?)?;
        self.with(py, |sim| {
            let sets = items::listed(at.group(sim)?.scene(), &at.items)?;
            Ok(sim.emit_particles(at.envs(), items::at(&sets, 0)?, count, emissions)?)
        })
    }

    fn pin_particles(&self, py: Python, at: Address, holder: Option<usize>, flags: PyBuffer<f32>) -> Result<()> {
        let flags = writes::parse::<bool>(&flags.to_vec(py)?)?;
        self.with(py, |sim| {
            let scene = at.group(sim)?.scene();
            let holder = holder.map(|place| items::one::<tumble::BodyHandle>(scene, place)).transpose()?;
            Ok(sim.set_particles_pinned(at.envs(), items::particles(scene, &at.items)?, holder, flags)?)
        })
    }

    fn release_particles(&self, py: Python, at: Address) -> Result<()> {
        self.with(py, |sim| Ok(sim.release_particles(at.envs(), items::particles(at.group(sim)?.scene(), &at.items)?)?))
    }

    fn release_effectors(&self, py: Python, at: Address) -> Result<()> {
        self.with(py, |sim| Ok(sim.release_effectors(at.envs(), items::places(&at.items))?))
    }

    fn solve_ik<'py>(
        &self,
        py: Python<'py>,
        at: Address,
        problem: kinematics::Problem,
        targets: PyBuffer<f32>,
    ) -> Result<(Vec<i64>, Bound<'py, PyByteArray>)> {
        let targets = targets.to_vec(py)?;
        let (axes, rows) = self.with(py, |sim| kinematics::solve(sim, &at, &problem, &targets))?;
        Ok((axes, PyByteArray::new(py, bytemuck::cast_slice(&rows))))
    }

    fn wake(&self, py: Python, at: Address) -> Result<()> {
        self.with(py, |sim| Ok(sim.wake(at.envs(), at.bodies(sim)?)?))
    }

    fn put_to_sleep(&self, py: Python, at: Address) -> Result<()> {
        self.with(py, |sim| Ok(sim.put_to_sleep(at.envs(), at.bodies(sim)?)?))
    }

    fn recompute_mass(&self, py: Python, at: Address) -> Result<()> {
        self.with(py, |sim| Ok(sim.recompute_mass(at.envs(), at.bodies(sim)?)?))
    }

    fn reset(&self, py: Python, envs: Choice, keyframe: Option<&str>) -> Result<()> {
        self.with(py, |sim| match keyframe {
            Some(name) => Ok(sim.reset_to_keyframe(items::envs(envs), name)?),
            None => Ok(sim.reset(items::envs(envs))?),
        })
    }

    fn read(&self, py: Python, at: Address, contact_forces: bool) -> Result<queries::Reading> {
        self.with(py, |sim| queries::read(sim, &at, contact_forces))
    }

    fn query(&self, py: Python, name: &str, at: Address) -> Result<Vec<Column>> {
        self.with(py, |sim| queries::query(sim, name, &at))
    }

    fn readout(&self, py: Python, of: Address, parts: Vec<Part>) -> Result<Readout> {
        self.with(py, |sim| Readout::new(of.group(sim)?, parts))
    }

    /// The numbers of each environment in turn.
    fn gather<'py>(
        &self,
        py: Python<'py>,
        readout: &Readout,
        at: Address,
        keys: GivenKeys,
    ) -> Result<Bound<'py, PyByteArray>> {
        let answer = self.with(py, |sim| queries::ask(sim, &at, &readout.query.clone().keys(keys.keys())))?;
        Ok(PyByteArray::new(py, bytemuck::cast_slice(answer.values())))
    }

    fn hold_submits(&self, py: Python, holds: bool) -> Result<()> {
        self.with(py, |sim| Ok(sim.hold_submits(holds)?))
    }

    fn traffic(&self, py: Python) -> Result<[u64; 3]> {
        self.with(py, |sim| Ok(sim.gpu().traffic()))
    }

    fn forces_between(&self, py: Python, at: Address, colliders: [bool; 2]) -> Result<Vec<Column>> {
        self.with(py, |sim| queries::forces_between(sim, &at, colliders))
    }

    fn probe(
        &self,
        py: Python,
        kind: &str,
        at: Address,
        values: PyBuffer<f32>,
        choices: probes::Choices,
        more: (Bound<PyDict>, f32),
    ) -> Result<Vec<Column>> {
        let (numbers, more) = (values.to_vec(py)?, (tables::table(&more.0)?, more.1));
        self.with(py, |sim| probes::probe(sim, kind, &at, &numbers, choices, &more))
    }

    fn render<'py>(&self, py: Python<'py>, at: Address, camera: pictures::Camera) -> Result<Bound<'py, PyByteArray>> {
        let renderer = || self.1.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(PyByteArray::new(py, &self.with(py, |sim| pictures::render(&mut renderer(), sim, &at, &camera))?))
    }

    fn images<'py>(
        &self,
        py: Python<'py>,
        at: Address,
        wanted: pictures::Wanted,
    ) -> Result<Vec<Bound<'py, PyByteArray>>> {
        let answer = self.with(py, |sim| pictures::images(sim, &at, &wanted))?;
        wanted.arrays(py, answer.values())
    }

    fn add(&self, py: Python, kind: &str, to: Address, item: &Bound<PyDict>) -> Result<usize> {
        let table = &tables::table(item)?;
        self.with(py, |sim| structure::add(sim, kind, &to, table))
    }

    fn replace_joint(&self, py: Python, of: Address, place: usize, item: &Bound<PyDict>) -> Result<()> {
        let table = &tables::table(item)?;
        self.with(py, |sim| structure::replace_joint(sim, &of, place, table))
    }

    fn remove(&self, py: Python, kind: &str, of: Address, place: usize) -> Result<()> {
        self.with(py, |sim| structure::remove(sim, kind, &of, place))
    }

    fn snapshot(&self, py: Python, envs: Choice) -> Result<Snapshot> {
        self.with(py, |sim| Ok(Snapshot(sim.snapshot(items::envs(envs))?)))
    }

    /// With no environments, they go back to their own.
    fn restore(&self, py: Python, snapshot: &Snapshot, envs: Choice) -> Result<()> {
        self.with(py, |sim| match envs {
            Some(envs) => Ok(sim.restore_into(envs, &snapshot.0)?),
            None => Ok(sim.restore(&snapshot.0)?),
        })
    }

    fn copy_env(&self, py: Python, source: usize, envs: Choice) -> Result<()> {
        self.with(py, |sim| Ok(sim.copy_env(source, items::envs(envs))?))
    }
}
