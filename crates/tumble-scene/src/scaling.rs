//! A scene at another size, by Froude's similarity.

use crate::shape::Scaler;
use crate::validate::{Problem, Range, require};
use crate::{
    ActuatorKind, AddedMass, AxisHandle, Body, Joint, JointAxis, JointKind, Scene, SceneError, SensorKind, Site,
    Subject,
};
use std::cell::RefCell;

/// What each kind of quantity is multiplied by.
#[derive(Clone, Copy)]
struct Factors {
    length: f32,
    time: f32,
    mass: f32,
}

impl Factors {
    fn torque(self) -> f32 {
        self.mass * self.length
    }

    /// For an axis's position. A coupling's is kept, and so is a thruster's effort.
    fn position(self, kind: &JointKind, axis: usize) -> f32 {
        match kind {
            JointKind::Thruster { .. } => self.torque(),
            _ if kind.is_distance() || kind.is_cable() => self.length,
            _ if kind.free().is_some_and(|free| axis < free[..3].iter().filter(|&&slides| slides).count()) => {
                self.length
            }
            _ => 1.0,
        }
    }

    /// For a command or a reading of an axis whose position has this factor.
    fn command(self, position: f32, kind: ActuatorKind) -> f32 {
        match kind {
            ActuatorKind::Position => position,
            ActuatorKind::Velocity => position / self.time,
            _ => self.torque() / position,
        }
    }

    fn body(self, body: &mut Body) {
        let Self { length, time, mass } = self;
        body.position *= length;
        body.linear_velocity *= length / time;
        body.angular_velocity /= time;
        body.force *= mass;
        body.mass.iter_mut().for_each(|own| *own *= mass);
        body.center_of_mass.iter_mut().for_each(|own| *own *= length);
        body.inertia.iter_mut().for_each(|own| *own *= mass * length * length);
        body.ccd_radius.iter_mut().chain(&mut body.ccd_threshold).for_each(|own| *own *= length);
        if let Some(own) = &mut body.character {
            own.step_height.iter_mut().chain(&mut own.snap).for_each(|own| *own *= length);
        }
        if let Some(added) = &mut body.added_mass {
            let (rows, arm) = (added.rows(), |index: usize| if index < 3 { 1.0 } else { length });
            let row = |i: usize| std::array::from_fn(|j| rows[i][j] * (mass * (arm(i) * arm(j))));
            *added = AddedMass::unchecked(std::array::from_fn(row));
        }
    }

    fn axis(self, axis: &mut JointAxis, position: f32) {
        let (velocity, effort, motor) = (position / self.time, self.torque() / position, &mut axis.motor);
        let times = |values: &mut [&mut f32], by: f32| values.iter_mut().for_each(|own| **own *= by);
        axis.limits.iter_mut().chain(&mut motor.dynamics.target_limits).for_each(|own| *own *= position);
        times(
            &mut [&mut axis.rest_position, &mut axis.start_position, &mut axis.reference, &mut motor.target_position],
            position,
        );
        times(
            &mut [
                &mut axis.max_speed,
                &mut axis.start_velocity,
                &mut motor.target_velocity,
                &mut motor.dynamics.no_load_speed,
            ],
            velocity,
        );
        times(
            &mut [&mut axis.friction, &mut motor.effort, &mut motor.max_effort, &mut motor.dynamics.stall_effort],
            effort,
        );
        motor.min_effort.iter_mut().for_each(|own| *own *= effort);
        times(&mut [&mut axis.stiffness, &mut motor.stiffness], effort / position);
        times(&mut [&mut axis.damping, &mut motor.damping], effort / velocity);
        axis.armature *= effort / velocity * self.time;
    }

    fn joint(self, joint: &mut Joint, of_axis: impl Fn(AxisHandle) -> f32) {
        joint.parent_anchor.iter_mut().chain(&mut joint.child_anchor).for_each(|own| *own *= self.length);
        joint.break_force.iter_mut().for_each(|own| *own *= self.mass);
        joint.break_torque.iter_mut().for_each(|own| *own *= self.torque());
        for (index, axis) in joint.axes.iter_mut().enumerate() {
            self.axis(axis, self.position(&joint.kind, index));
        }
        match &mut joint.kind {
            JointKind::Coupling { terms } => terms.iter_mut().for_each(|(axis, weight)| *weight /= of_axis(*axis)),
            JointKind::Cable { sheaves } => {
                sheaves.iter_mut().for_each(|own| {
                    (own.position, own.radius) = (own.position * self.length, own.radius * self.length)
                });
            }
            JointKind::Thruster { force, torque } => (*force, *torque) = (*force * self.mass, *torque * self.torque()),
            _ => {}
        }
    }
}

impl Scene {
    /// A copy that is so many times as large, about its origin, for [`Scene::add_assembly`] or [`Scene::attach`].
    ///
    /// Densities and gravity stay, and motors, springs and dampers are sized so that the same actions give the same motion, in
    /// a time that goes with the factor's square root. Settings, delays, filters and softness stay too. A scene with particles
    /// is refused.
    ///
    /// ```
    /// let giant = tumble_scene::catalogue::ant().scaled(3.)?;
    /// # Ok::<(), tumble_scene::SceneError>(())
    /// ```
    pub fn scaled(&self, factor: f32) -> Result<Self, SceneError> {
        let of_scene = |problem: Problem| problem.of("the scaled scene".into());
        Range::Positive.number("scale", factor).map_err(of_scene)?;
        let has_particles = self.particle_systems().next().is_some();
        require(!has_particles, "scale", factor, "particles have their own spacing, so add them afterwards")
            .map_err(of_scene)?;
        self.validate()?;
        let (planar, mut scene) = (self.settings.planar, self.clone());
        let by = Factors { length: factor, time: factor.sqrt(), mass: factor.powi(if planar { 2 } else { 3 }) };
        scene.scale_shapes(by).map_err(of_scene)?;
        let of_axis =
            |axis: AxisHandle| self.joint(axis.joint).map_or(1.0, |joint| by.position(&joint.kind, axis.index));
        self.bodies().try_for_each(|(handle, _)| scene.body_mut(handle).map(|body| by.body(body)))?;
        self.joints().try_for_each(|(handle, _)| scene.joint_mut(handle).map(|joint| by.joint(joint, of_axis)))?;
        for own in scene.actuators.iter_mut().filter(|own| own.driven_axis().is_some()) {
            let command = by.command(of_axis(own.axis), own.kind);
            own.gear *= if own.kind == ActuatorKind::Effort { command } else { command.recip() };
        }
        for keyframe in scene.keyframes.values_mut() {
            for state in keyframe.states.values_mut() {
                let (linear, angular) = (state.linear_velocity * factor / by.time, state.angular_velocity / by.time);
                *state = state.position(state.position * factor).linear_velocity(linear).angular_velocity(angular);
            }
            for (&axis, [position, velocity]) in &mut keyframe.axes {
                (*position, *velocity) = (*position * of_axis(axis), *velocity * of_axis(axis) / by.time);
            }
            keyframe.commands.iter_mut().for_each(|(&(axis, kind), own)| *own *= by.command(of_axis(axis), kind));
        }
        for own in &mut scene.effectors {
            for stiffness in [&mut own.stiffness, &mut own.angular_stiffness, &mut own.posture_stiffness] {
                *stiffness /= by.time * by.time;
            }
        }
        scene.scale_frames(factor);
        scene.validate().map(|()| scene)
    }

    fn scale_shapes(&mut self, by: Factors) -> Result<(), Problem> {
        let scaler = RefCell::new((
            Scaler { factor: by.length, planar: self.settings.planar, known: Default::default() },
            Ok(()),
        ));
        let scale = |shape: &mut crate::Shape, position: &mut glam::Vec3| {
            let (scaler, outcome) = &mut *scaler.borrow_mut();
            *position *= by.length;
            match scaler.shape(shape) {
                Ok(scaled) => *shape = scaled,
                Err(problem) => *outcome = Err(problem),
            }
        };
        self.change_shapes(
            &mut |own| {
                scale(&mut own.shape, &mut own.position);
                let lengths = [&mut own.margin, &mut own.spinning_friction, &mut own.rolling_friction];
                lengths.into_iter().for_each(|own| *own *= by.length);
                own.surface_velocity *= by.length / by.time;
            },
            &mut |own| {
                scale(&mut own.shape, &mut own.position);
                own.mass.iter_mut().for_each(|mass| *mass *= by.mass);
            },
            &mut |own| {
                scale(&mut own.shape, &mut own.position);
                own.extent *= by.length;
            },
        );
        for pair in &mut self.contact_pairs {
            let lengths = [&mut pair.margin, &mut pair.spinning_friction, &mut pair.rolling_friction];
            lengths.into_iter().chain(&mut pair.second_rolling_friction).for_each(|own| *own *= by.length);
        }
        scaler.into_inner().1
    }

    fn scale_frames(&mut self, factor: f32) {
        let scale = |site: &mut Site| site.position *= factor;
        self.sites.iter_mut().chain(self.effectors.iter_mut().map(|own| &mut own.site)).for_each(scale);
        self.imus.iter_mut().for_each(|own| own.position *= factor);
        self.lights.iter_mut().flat_map(|own| &mut own.position).for_each(|own| *own *= factor);
        for own in &mut self.cameras {
            scale(&mut own.site);
            [&mut own.near, &mut own.far, &mut own.orthographic_height]
                .into_iter()
                .flatten()
                .for_each(|own| *own *= factor);
        }
        for own in &mut self.sensors {
            scale(&mut own.reference);
            if let Subject::Site(site) = &mut own.subject {
                scale(site);
            }
            if own.kind == SensorKind::Touch {
                (own.zone_half_extents, own.zone_radius) = (own.zone_half_extents * factor, own.zone_radius * factor);
            }
        }
    }
}
