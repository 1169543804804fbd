//! A scene that is being edited, and its running simulation.

use super::carry::carry_over;
use super::edit::Edit;
use super::history::{History, Way};
use super::structure::{Change, Made};
use super::task::Task;
use std::path::Path;
use std::time::{Duration, Instant};
use tumble::glam::{Mat3, Quat, Vec3};
use tumble::{Assembly, BodyHandle, BodyState, Error, FixedStep, MassProperties, Observation, PassTime};
use tumble::{Query, Scene, Simulation, Status};

/// The seconds in which a held point would reach the pointer, at the speed that it is given.
const GRIP_TIME: f32 = 0.1;

/// Why a simulation is built anew. Only after an edit does the run go on.
enum Purpose {
    /// With the assembly that it moves, if any.
    Edit((Assembly, Vec3, Quat)),
    Change,
    History(Way),
    Reset,
}

pub struct Rebuilt {
    scene: Scene,
    sim: Simulation,
    purpose: Purpose,
    made: Made,
}

pub struct Session {
    /// With every edit.
    pub scene: Scene,
    pub sim: Simulation,
    /// The one that is inspected.
    pub env: usize,
    pub paused: bool,
    /// Simulated seconds in a real one.
    pub pace: f32,
    pub keyframe: Option<String>,
    /// Of that environment, as last read.
    pub bodies: Vec<BodyState>,
    pub status: Option<Status>,
    pub history: History,
    /// What the last change made, and the fits of them all.
    pub made: Made,
    /// Nothing may be edited while there is one.
    pub rebuild: Option<Task<Rebuilt>>,
    /// How long a frame waits for a task that it has started. A quick one then does not interrupt a drag.
    pub patience: Duration,
    /// The most that one frame spends on physics. A scene that needs more runs slower than real time.
    pub longest_work: Duration,
    /// Whether the simulation would reset to something other than the scene.
    is_stale: bool,
    clock: FixedStep,
    /// The seconds before the last rebuild, which starts the count of steps anew.
    earlier: f64,
}

impl Session {
    pub fn new(sim: Simulation, scene: Scene, keyframe: Option<String>) -> Result<Self, crate::Error> {
        let mut session = Self {
            sim,
            scene,
            env: 0,
            paused: false,
            pace: 1.0,
            keyframe,
            bodies: Vec::new(),
            status: None,
            history: History::default(),
            made: Made::default(),
            rebuild: None,
            patience: Duration::from_millis(400),
            longest_work: Duration::from_millis(250),
            is_stale: false,
            clock: FixedStep::new(),
            earlier: 0.0,
        };
        session.reset()?;
        Ok(session)
    }

    /// Simulated, since the last reset.
    pub fn seconds(&self) -> f64 {
        self.earlier + self.status.map_or(0.0, |own| f64::from(own.steps) * f64::from(self.scene.settings.time_step))
    }

    pub fn state(&self, body: Option<BodyHandle>) -> BodyState {
        body.and_then(|body| self.bodies.get(body.index())).copied().unwrap_or_default()
    }

    pub fn mass(&mut self, body: BodyHandle) -> Result<MassProperties, Error> {
        let own = self.sim.query(self.env, &Query::mass_properties(body))?.values().first().copied();
        Ok(own.unwrap_or_default())
    }

    pub fn read(&mut self) -> Result<(), Error> {
        let state = self.sim.read_envs(self.env)?;
        (self.bodies, self.status) = (state.bodies(self.env)?.into(), Some(state.status(self.env)?));
        Ok(())
    }

    /// Takes the steps that the time holds, unless it is paused.
    pub fn advance(&mut self, elapsed: Duration) -> Result<(), Error> {
        let started = Instant::now();
        let steps =
            if self.paused { 0 } else { self.clock.advance(&mut self.sim, elapsed.mul_f64(self.pace.into()))? };
        self.read()?;
        if steps > 0 {
            self.clock.max_steps =
                ((steps as f64 * self.longest_work.div_duration_f64(started.elapsed())) as u64).max(1);
        }
        Ok(())
    }

    pub fn step(&mut self) -> Result<(), Error> {
        self.paused = true;
        self.sim.step(1)?;
        self.read()
    }

    /// Times one step, which is taken out of the next frames' share.
    pub fn profile(&mut self, elapsed: &mut Duration) -> Result<Option<Vec<PassTime>>, Error> {
        let Some(rest) = elapsed.checked_sub(Duration::from_secs_f32(self.scene.settings.time_step / self.pace)) else {
            return Ok(None);
        };
        *elapsed = rest;
        self.sim.profile(1).map(Some)
    }

    pub fn reset(&mut self) -> Result<(), crate::Error> {
        if self.is_stale {
            return self.start_rebuild(self.scene.clone(), Purpose::Reset, None);
        }
        match &self.keyframe {
            Some(name) => self.sim.reset_to_keyframe(.., name)?,
            None => self.sim.reset(..)?,
        }
        self.earlier = 0.0;
        Ok(self.read()?)
    }

    /// Edits that are refused change nothing.
    pub fn apply(&mut self, edits: &[Edit]) -> Result<(), crate::Error> {
        let (mut scene, mut moved) = (self.scene.clone(), Default::default());
        for edit in edits {
            edit.describe(&mut scene)?;
            let keyframe = scene.keyframes().find(|(name, _)| Some(*name) == self.keyframe.as_deref());
            if let Some((name, keyframe)) = keyframe.map(|(name, own)| (name.to_owned(), edit.amend(own.clone()))) {
                scene.set_keyframe(name, keyframe);
            }
            if let Edit::Assembly(name, shift, turn) = edit {
                moved = (scene.assembly(name)?, *shift, *turn);
            }
        }
        scene.validate()?;
        for edit in edits {
            let Some(outcome) = edit.make(&mut self.sim, &self.scene) else {
                return self.start_rebuild(scene, Purpose::Edit(moved), None);
            };
            outcome?;
        }
        if scene != self.scene {
            self.history.record(std::mem::replace(&mut self.scene, scene));
        }
        self.is_stale = true;
        Ok(self.keep_asleep()?)
    }

    /// One that is refused changes nothing.
    pub fn change(&mut self, change: Change) -> Result<(), crate::Error> {
        self.start_rebuild(self.scene.clone(), Purpose::Change, Some(change))
    }

    /// Undoes or redoes, if there is anything to.
    pub fn go(&mut self, way: Way) -> Result<(), crate::Error> {
        let nearest = self.history.nearest(way).cloned();
        nearest.map_or(Ok(()), |scene| self.start_rebuild(scene, Purpose::History(way), None))
    }

    fn start_rebuild(
        &mut self,
        mut scene: Scene,
        purpose: Purpose,
        change: Option<Change>,
    ) -> Result<(), crate::Error> {
        let (gpu, envs, keyframe) = (self.sim.gpu().clone(), self.sim.env_count(), self.keyframe.clone());
        let observes = self.sim.groups()[0].observes(Observation::Contacts);
        self.rebuild = Some(Task::start("Building", move |report| {
            let made = change.map(|own| own.make(&mut scene)).transpose()?.unwrap_or_default();
            let builder = Simulation::builder(&scene, envs).on_progress(report);
            let mut sim = if observes { builder.observe(Observation::Contacts) } else { builder }.build(&gpu)?;
            keyframe.iter().try_for_each(|name| sim.reset_to_keyframe(.., name))?;
            Ok(Rebuilt { scene, sim, purpose, made })
        })?);
        self.finish_rebuild(self.patience)
    }

    pub fn finish_rebuild(&mut self, patience: Duration) -> Result<(), crate::Error> {
        let Some(Rebuilt { scene, mut sim, purpose, made }) = Task::finish(&mut self.rebuild, patience)? else {
            return Ok(());
        };
        self.earlier = match &purpose {
            Purpose::Edit(moved) => carry_over(&mut self.sim, &mut sim, &scene, moved).map(|()| self.seconds())?,
            _ => 0.0,
        };
        let before = std::mem::replace(&mut self.scene, scene);
        (self.sim, self.is_stale, self.made.item) = (sim, false, made.item);
        self.made.fits.extend(made.fits);
        match purpose {
            Purpose::Edit(_) | Purpose::Change => self.history.record(before),
            Purpose::History(way) => self.history.go(way, before),
            Purpose::Reset => {}
        }
        Ok(if matches!(purpose, Purpose::Edit(_)) { self.keep_asleep() } else { self.read() }?)
    }

    /// An edit wakes what it touches. Before the first step, that would belie what is saved.
    fn keep_asleep(&mut self) -> Result<(), Error> {
        let sleepers = Vec::from_iter(self.scene.bodies().filter(|(_, own)| own.asleep).map(|(handle, _)| handle));
        self.read()?;
        if sleepers.is_empty() || self.seconds() > 0.0 {
            return Ok(());
        }
        self.sim.put_to_sleep(.., sleepers)?;
        self.read()
    }

    /// The file appears whole or not at all.
    pub fn save(&mut self, path: &Path) -> Result<(), String> {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            return Err(format!("cannot write {}: its name must end in .toml", path.display()));
        }
        self.scene.save(path).map_err(|cause| format!("cannot write {cause}"))?;
        self.history.mark_saved();
        Ok(())
    }

    /// Draws a point of a body, in its own frame, towards a point of the world. `frame` is the seconds between calls.
    pub fn pull(&mut self, body: BodyHandle, held: Vec3, goal: Vec3, frame: f32) -> Result<(), Error> {
        let (state, own, frame) = (self.state(Some(body)), self.mass(body)?, frame * self.pace);
        let (point, turn) = (state.position + state.rotation * held, Mat3::from_quat(state.rotation));
        let (arm, inertia) = (state.rotation * (held - own.center_of_mass), turn * own.inertia * turn.transpose());
        let yielding = |push: Vec3| push / own.mass + (inertia.inverse() * arm.cross(push)).cross(arm);
        let response = Mat3::from_cols(yielding(Vec3::X), yielding(Vec3::Y), yielding(Vec3::Z));
        // With long frames it must also make up for the fall until the next.
        let wanted =
            (goal - point) / GRIP_TIME.max(2.0 * frame) - 0.5 * frame * self.scene.settings.effective_gravity();
        let velocity = state.linear_velocity + state.angular_velocity.cross(point - state.position);
        let (mut impulse, mut brake) =
            (response.inverse() * (wanted - velocity), -0.1 * inertia * state.angular_velocity);
        if self.scene.settings.planar {
            (impulse.z, brake.x, brake.y) = (0.0, 0.0, 0.0);
        }
        self.sim.apply_impulse_at_point(self.env, body, (impulse, point))?;
        self.sim.apply_angular_impulse(self.env, body, brake)
    }
}
