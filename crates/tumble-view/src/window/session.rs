//! A scene that is being edited, and its running simulation.

use super::edit::Edit;
use std::path::Path;
use std::time::{Duration, Instant};
use tumble::glam::{Mat3, Quat, Vec3};
use tumble::{Assembly, BodyHandle, BodyKind, BodyState, Error, FixedStep, MassProperties, Observation, PassTime};
use tumble::{Query, Scene, Simulation, Status};

/// The seconds in which a held point would reach the pointer, at the speed that it is given.
const GRIP_TIME: f32 = 0.1;

pub struct Session {
    /// With every edit.
    pub scene: Scene,
    pub sim: Simulation,
    /// The one that is inspected.
    pub env: usize,
    pub paused: bool,
    pub keyframe: Option<String>,
    /// Of that environment, as last read.
    pub bodies: Vec<BodyState>,
    pub status: Option<Status>,
    pub has_unsaved_edits: bool,
    /// The most that one frame spends on physics. A scene that needs more runs slower than real time.
    pub longest_work: Duration,
    /// Whether the simulation would reset to something other than the scene.
    is_stale: bool,
    clock: FixedStep,
    /// The steps before the last rebuild, which starts their count anew.
    earlier_steps: u64,
}

impl Session {
    pub fn new(sim: Simulation, scene: Scene, keyframe: Option<String>) -> Result<Self, Error> {
        let mut session = Self {
            sim,
            scene,
            env: 0,
            paused: false,
            keyframe,
            bodies: Vec::new(),
            status: None,
            has_unsaved_edits: false,
            longest_work: Duration::from_millis(250),
            is_stale: false,
            clock: FixedStep::new(),
            earlier_steps: 0,
        };
        session.reset()?;
        Ok(session)
    }

    /// Simulated, since the last reset.
    pub fn seconds(&self) -> f64 {
        let steps = self.earlier_steps + self.status.map_or(0, |status| status.steps.into());
        steps as f64 * f64::from(self.scene.settings.time_step)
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
        let steps = if self.paused { 0 } else { self.clock.advance(&mut self.sim, elapsed)? };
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
        let Some(rest) = elapsed.checked_sub(Duration::from_secs_f32(self.scene.settings.time_step)) else {
            return Ok(None);
        };
        *elapsed = rest;
        self.sim.profile(1).map(Some)
    }

    pub fn reset(&mut self) -> Result<(), Error> {
        if self.is_stale {
            (self.sim, self.is_stale) = (self.build(&self.scene)?, false);
        }
        match &self.keyframe {
            Some(name) => self.sim.reset_to_keyframe(.., name)?,
            None => self.sim.reset(..)?,
        }
        self.earlier_steps = 0;
        self.read()
    }

    /// An edit that is refused changes nothing.
    pub fn apply(&mut self, edit: &Edit) -> Result<(), Error> {
        let mut scene = self.scene.clone();
        edit.describe(&mut scene)?;
        let keyframe = scene.keyframes().find(|(name, _)| Some(*name) == self.keyframe.as_deref());
        if let Some((name, keyframe)) = keyframe.map(|(name, own)| (name.to_owned(), edit.amend(own.clone()))) {
            scene.set_keyframe(name, keyframe);
        }
        scene.validate()?;
        match edit.make(&mut self.sim, &self.scene) {
            Some(outcome) => outcome?,
            None => {
                let moved = match edit {
                    Edit::Assembly(name, shift, turn) => (scene.assembly(name)?, *shift, *turn),
                    _ => Default::default(),
                };
                let mut sim = self.build(&scene)?;
                // For its motors' commands.
                self.keyframe.iter().try_for_each(|name| sim.reset_to_keyframe(.., name))?;
                carry_over(&mut self.sim, &mut sim, &scene, moved)?;
                self.earlier_steps += self.status.map_or(0, |status| status.steps.into());
                self.sim = sim;
            }
        }
        (self.scene, self.is_stale, self.has_unsaved_edits) = (scene, true, true);
        self.read()
    }

    /// The file appears whole or not at all.
    pub fn save(&mut self, path: &Path) -> Result<(), String> {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            return Err(format!("cannot write {}: its name must end in .toml", path.display()));
        }
        self.scene.save(path).map_err(|cause| format!("cannot write {cause}"))?;
        self.has_unsaved_edits = false;
        Ok(())
    }

    /// Draws a point of a body, in its own frame, towards a point of the world. `frame` is the seconds between calls.
    pub fn pull(&mut self, body: BodyHandle, held: Vec3, goal: Vec3, frame: f32) -> Result<(), Error> {
        let (state, own) = (self.state(Some(body)), self.mass(body)?);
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

    fn build(&self, scene: &Scene) -> Result<Simulation, Error> {
        let builder = Simulation::builder(scene, self.sim.env_count());
        let observes = self.sim.groups()[0].observes(Observation::Contacts);
        if observes { builder.observe(Observation::Contacts) } else { builder }.build(self.sim.gpu())
    }
}

/// Gives a new simulation the bodies, joints and particles of an old one, with those of an assembly moved.
fn carry_over(
    old: &mut Simulation,
    new: &mut Simulation,
    scene: &Scene,
    (assembly, shift, turn): (Assembly, Vec3, Quat),
) -> Result<(), Error> {
    let links = scene.links();
    let free = Vec::from_iter(scene.bodies().filter(|(body, _)| !links.contains(body)));
    let (state, mut states) = (old.read()?, Vec::new());
    for env in 0..old.env_count() {
        for &(handle, body) in &free {
            let mut own = state.body(env, handle)?;
            if assembly.bodies.binary_search(&handle).is_ok() {
                (own.position, own.rotation) = (shift + turn * own.position, turn * own.rotation);
                (own.linear_velocity, own.angular_velocity) = (turn * own.linear_velocity, turn * own.angular_velocity);
            }
            let is_fixed = body.kind == BodyKind::Fixed;
            states.push(if is_fixed { own.linear_velocity(Vec3::ZERO).angular_velocity(Vec3::ZERO) } else { own });
        }
    }
    if !free.is_empty() {
        new.set_state(.., Vec::from_iter(free.iter().map(|(handle, _)| *handle)), states)?;
    }
    let axes = Vec::from_iter(scene.axes().filter(|axis| scene.joint(axis.joint).is_ok_and(|joint| joint.articulated)));
    if !axes.is_empty() {
        let joints = old.query(.., &Query::joint_states(&axes))?;
        new.set_joint_position(.., &axes, Vec::from_iter(joints.values().iter().map(|axis| axis.position)))?;
        new.set_joint_velocity(.., &axes, Vec::from_iter(joints.values().iter().map(|axis| axis.velocity)))?;
    }
    let breakable = scene.joints().filter(|(_, own)| own.break_force.or(own.break_torque).is_some());
    let breakable = Vec::from_iter(breakable.map(|(handle, _)| handle));
    if !breakable.is_empty() {
        new.set_joint_enabled(.., &breakable, old.query(.., &Query::joints_enabled(&breakable))?.values())?;
    }
    for (set, _) in scene.particle_sets().filter(|(_, set)| set.count() > 0) {
        let (shift, turn) = if assembly.particle_sets.contains(&set) { (shift, turn) } else { Default::default() };
        let answer = old.query(.., &Query::particles(set))?;
        let all = answer.values().iter();
        if !scene.particle_set(set)?.kind.is_deformable() {
            new.set_particles_enabled(.., set, Vec::from_iter(all.clone().map(|own| own.enabled)))?;
        }
        new.set_particle_positions(.., set, Vec::from_iter(all.clone().map(|own| shift + turn * own.position)))?;
        new.set_particle_velocities(.., set, Vec::from_iter(all.map(|own| turn * own.velocity)))?;
    }
    Ok(())
}
