use crate::AxisHandle;
use crate::property::Interval;

/// Which of a [`crate::Motor`]'s commands an actuator sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ActuatorKind {
    /// The constant effort.
    Effort,
    /// The target velocity. The motor needs a damping.
    Velocity,
    /// The target position. The motor needs a stiffness.
    Position,
    /// None: see [`Actuator::idle`].
    Idle,
}

impl ActuatorKind {
    /// Those that set a command.
    pub(crate) const ALL: [Self; 3] = [Self::Effort, Self::Velocity, Self::Position];

    /// The word for this kind in scene files and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Effort => "effort",
            Self::Velocity => "velocity",
            Self::Position => "position",
            Self::Idle => "idle",
        }
    }
}

properties! {
    /// Turns one number of an environment's actions into a command for an axis's motor; and its own builder.
    ///
    /// The action is clamped to `range`, and then `gain * action + offset` is what the actuator's own shaft is asked for.
    /// That shaft turns `gear` times as far as the axis: an effort is multiplied by the gear, and a target divided by it.
    /// Where an axis has several actuators of one kind, their commands add up.
    ///
    /// ```
    /// use tumble_scene::{Actuator, Body, Joint, Scene, glam::Vec3};
    ///
    /// let mut scene = Scene::new();
    /// let wheel = scene.add_body(Body::dynamic());
    /// let axle = scene.add_joint(Joint::revolute(None, wheel, Vec3::Z));
    /// scene.actuators.push(Actuator::effort(axle).gear(150.).range(-1., 1.));
    /// scene.validate()?;
    /// # Ok::<(), tumble_scene::SceneError>(())
    /// ```
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct Actuator {
        /// Unique among the scene's actuators.
        pub name: Option<String> = None,
        /// What it commands.
        pub kind: ActuatorKind = kind,
        /// Whose motor it commands. That of an idle actuator is in no scene.
        pub axis: AxisHandle = axis,
    }
    fn with_defaults(kind: ActuatorKind, axis: AxisHandle);
    table actuator_properties, prefix "" {
        /// How many times as far as the axis the actuator's shaft turns. It is 1 by default, and must not be zero.
        gear: f32 = 1.0, Any;
        /// Multiplies the action; 1 by default.
        gain: f32 = 1.0, Any;
        /// Added to the action after the gain; 0 by default.
        offset: f32 = 0.0, Any;
        /// The lowest and highest action; infinite by default.
        range: Interval = [f32::NEG_INFINITY, f32::INFINITY], Any;
    }
}

impl Actuator {
    /// An actuator of the given kind that passes its action on unchanged.
    pub fn new(kind: ActuatorKind, axis: impl Into<AxisHandle>) -> Self {
        Self::with_defaults(kind, axis.into())
    }

    /// An actuator whose action is a force or a torque.
    pub fn effort(axis: impl Into<AxisHandle>) -> Self {
        Self::new(ActuatorKind::Effort, axis)
    }

    /// An actuator whose action is a target velocity.
    pub fn velocity(axis: impl Into<AxisHandle>) -> Self {
        Self::new(ActuatorKind::Velocity, axis)
    }

    /// An actuator whose action is a target position.
    pub fn position(axis: impl Into<AxisHandle>) -> Self {
        Self::new(ActuatorKind::Position, axis)
    }

    /// It takes an action and does nothing, so that later actions keep their places. Importers put one in the place of
    /// an actuator that they cannot honour.
    pub fn idle() -> Self {
        Self::new(ActuatorKind::Idle, AxisHandle::NONE)
    }

    /// The actuator's axis, unless it is idle.
    pub fn driven_axis(&self) -> Option<AxisHandle> {
        (self.kind != ActuatorKind::Idle).then_some(self.axis)
    }

    /// What an action adds to its axis's command.
    pub fn command(&self, action: f32) -> f32 {
        let asked = self.gain * action.max(self.range[0]).min(self.range[1]) + self.offset;
        if self.kind == ActuatorKind::Effort { asked * self.gear } else { asked / self.gear }
    }

    /// Names the actuator.
    #[must_use]
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    actuator_properties!(builder_method);
}
