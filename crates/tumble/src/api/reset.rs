//! Sends environments back to the start, to a keyframe or to a given state.

use crate::api::drive::{STATE, nothing};
use crate::api::joint_control::{AXIS_STATE, command_of};
use crate::api::particles;
use crate::api::values::Encode;
use crate::api::write::{Field, Targets, Write};
use crate::{ActuatorKind, BodyHandle, BodyState, Envs, Error, Items, Particles, Scene, Simulation, Value, Values};
use glam::Vec3;

const RESET: Field = Field { resets: true, ..STATE };

/// # Resetting
///
/// A reset makes an environment what a new one with its parameters would be, to the bit. Poses, velocities, kinds,
/// motor commands and what is enabled or broken go back to the start; forces, contacts, unread events, its step count
/// and any fault are cleared. What was [randomised](Simulation::set_mass) stays. The other environments are not
/// touched.
///
/// ```
/// use tumble::{Gpu, Simulation, catalogue};
///
/// let mut sim = Simulation::new(&Gpu::new()?, &catalogue::pyramid(3), 4)?;
/// sim.step(10)?;
/// sim.reset([false, true, false, false])?;
/// assert_eq!(sim.read()?.status(1)?.steps, 0);
/// # Ok::<(), tumble::Error>(())
/// ```
impl Simulation {
    /// Resets environments to their start.
    pub fn reset(&mut self, envs: impl Into<Envs>) -> Result<(), Error> {
        self.reset_to(envs, Vec::new(), Vec::<BodyState>::new())
    }

    /// Resets environments, and starts some of their bodies from other states this once.
    pub fn reset_to(
        &mut self,
        envs: impl Into<Envs>,
        bodies: impl Into<Items<BodyHandle>>,
        states: impl Into<Values<BodyState>>,
    ) -> Result<(), Error> {
        self.drive(envs.into(), bodies.into(), states.into(), RESET)
    }

    /// Resets environments to a [`crate::Keyframe`] of their scene.
    pub fn reset_to_keyframe(&mut self, envs: impl Into<Envs>, name: &str) -> Result<(), Error> {
        let mut writes = Vec::new();
        for (group, envs) in self.parts(&self.select(envs)?) {
            for write in keyframe_writes(self.groups[group].scene(), name)? {
                writes.push((write.check(&self.groups, group, envs.clone(), 1)?, write));
            }
        }
        writes.iter().try_for_each(|(checked, write)| write.queue(&mut self.groups, checked))
    }
}

fn keyframe_writes(scene: &Scene, name: &str) -> Result<Vec<Write<'static>>, Error> {
    let Some((_, keyframe)) = scene.keyframes().find(|(known, _)| *known == name) else {
        let known = Vec::from_iter(scene.keyframes().map(|(known, _)| known));
        let reason =
            if known.is_empty() { "the scene has no keyframes".into() } else { format!("it must be one of {known:?}") };
        return Err(Error::invalid("keyframe", "the name", format!("{name:?}"), reason));
    };
    let (bodies, states): (Vec<_>, Vec<_>) = keyframe.bodies().unzip();
    let (targets, data) = (Targets::Bodies(bodies.into()), Values::<BodyState>::from(states).0);
    let mut writes = vec![Write { targets, data, form: BodyState::FORM, field: RESET, needs: &nothing }];
    let (axes, states): (Vec<_>, Vec<(f32, f32)>) =
        keyframe.axes().map(|(axis, [position, velocity])| (axis, (position, velocity))).unzip();
    if !axes.is_empty() {
        let (targets, data) = (Targets::Axes(axes.into()), Values::<(f32, f32)>::from(states).0);
        writes.push(Write { targets, data, form: <(f32, f32)>::FORM, field: AXIS_STATE, needs: &nothing });
    }
    for kind in [ActuatorKind::Effort, ActuatorKind::Velocity, ActuatorKind::Position] {
        let commands = keyframe.commands().filter(|&(_, own, _)| own == kind);
        let (axes, values): (Vec<_>, Vec<f32>) = commands.map(|(axis, _, value)| (axis, value)).unzip();
        if !axes.is_empty() {
            let (targets, data) = (Targets::Axes(axes.into()), Values::<f32>::from(values).0);
            let field = Field { holds_commands: true, ..command_of(kind) };
            writes.push(Write { targets, data, form: f32::FORM, field, needs: &nothing });
        }
    }
    for (set, points, velocities) in keyframe.particle_sets() {
        let listed = Particles::from((set, 0..points.len()));
        let velocities = if velocities.is_empty() { &[Vec3::ZERO] } else { velocities };
        writes.push(to_particles(listed.clone(), points, particles::POSITION));
        writes.push(to_particles(listed, velocities, particles::VELOCITY));
        let own = scene.particle_set(set)?;
        if !own.kind.is_deformable() {
            let flags = Vec::from_iter((0..own.count()).map(|index| index < points.len()));
            writes.push(to_particles(set.into(), &flags, particles::ENABLED));
        }
    }
    Ok(writes)
}

fn to_particles<T: Value>(chosen: Particles, values: &[T], field: Field) -> Write<'static> {
    let (targets, data) = (Targets::Particles(chosen), Values::<T>::from(values).0);
    Write { targets, data, form: T::FORM, field: field.for_form(T::FORM), needs: &nothing }
}
