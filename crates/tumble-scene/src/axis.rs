use crate::Softness;

/// Drives one axis with `effort + stiffness * (target_position - position) + damping * (target_velocity - velocity)`,
/// up to `max_effort` either way. It is implicit, so any gain is stable. An effort is a force or a torque.
///
/// ```
/// use tumble_scene::Motor;
///
/// let servo = Motor::position(0.5, 100., 10.).max_effort(30.);
/// assert_eq!((servo.target_position, servo.stiffness, servo.damping), (0.5, 100., 10.));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Motor {
    /// Effort for each unit of position error.
    pub stiffness: f32,
    /// Effort for each unit of velocity error.
    pub damping: f32,
    /// Where the stiffness pulls.
    pub target_position: f32,
    /// The velocity at which the damping is idle.
    pub target_velocity: f32,
    /// A constant effort.
    pub effort: f32,
    /// The limit on the sum; infinite by default.
    pub max_effort: f32,
}

/// A motor that does nothing.
impl Default for Motor {
    fn default() -> Self {
        Self::effort(0.0)
    }
}

impl Motor {
    /// A constant force or torque.
    pub fn effort(effort: f32) -> Self {
        let max_effort = f32::INFINITY;
        Self { stiffness: 0.0, damping: 0.0, target_position: 0.0, target_velocity: 0.0, effort, max_effort }
    }

    /// Aims for a velocity.
    pub fn velocity(target: f32, damping: f32) -> Self {
        Self { target_velocity: target, damping, ..Self::default() }
    }

    /// Aims for a position.
    pub fn position(target: f32, stiffness: f32, damping: f32) -> Self {
        Self { target_position: target, stiffness, damping, ..Self::default() }
    }

    setters! {
        /// Sets the limit on the effort.
        max_effort: f32,
    }
}

/// One free coordinate of a [`crate::Joint`], in radians or in the scene's unit of length. Each field has a method of
/// the same name that sets it.
///
/// ```
/// use tumble_scene::{Body, Joint, JointAxis, Scene, glam::Vec3};
///
/// let piston = Scene::new().add_body(Body::dynamic());
/// let joint = Joint::cylindrical(None, piston, Vec3::Y).axis(0, JointAxis::new().limits(0., 0.2).damping(5.));
/// assert!(joint.axes[0].is_limited() && !joint.axes[1].is_limited());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointAxis {
    /// The lowest and highest position; either may be infinite. Equal limits hold the axis there.
    pub limits: [f32; 2],
    /// The highest speed either way; infinite by default. It holds against motors, loads and blows alike, as a brake
    /// between the joint's two bodies would.
    pub max_speed: f32,
    /// The effort that dry friction withstands.
    pub friction: f32,
    /// Effort against each unit of velocity.
    pub damping: f32,
    /// Effort for each unit of distance from `rest_position`.
    pub stiffness: f32,
    /// Where the spring is slack.
    pub rest_position: f32,
    /// Mass or inertia that only this axis moves, such as a geared rotor's.
    pub armature: f32,
    /// What drives the axis.
    pub motor: Motor,
    /// Where an articulated joint starts. Other joints start wherever their bodies do.
    pub start_position: f32,
    /// How fast an articulated joint starts.
    pub start_velocity: f32,
    /// What MuJoCo's `qpos` reads at position 0: a joint's `ref`. It only labels positions, and moves nothing.
    pub reference: f32,
    /// In MuJoCo's model, how the limits give way, equal ones too. A ball joint's limit takes that of its axis 0.
    pub limit_softness: Softness,
    /// In MuJoCo's model, how dry friction creeps.
    pub friction_softness: Softness,
}

impl Default for JointAxis {
    fn default() -> Self {
        Self {
            limits: [f32::NEG_INFINITY, f32::INFINITY],
            max_speed: f32::INFINITY,
            friction: 0.0,
            damping: 0.0,
            stiffness: 0.0,
            rest_position: 0.0,
            armature: 0.0,
            motor: Motor::default(),
            start_position: 0.0,
            start_velocity: 0.0,
            reference: 0.0,
            limit_softness: Softness::default(),
            friction_softness: Softness::default(),
        }
    }
}

impl JointAxis {
    /// An axis that moves freely.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the limits.
    #[must_use]
    pub fn limits(self, lower: f32, upper: f32) -> Self {
        Self { limits: [lower, upper], ..self }
    }

    setters! {
        /// Sets the highest speed.
        max_speed: f32,
        /// Sets the dry friction.
        friction: f32,
        /// Sets the damping.
        damping: f32,
        /// Sets the spring's stiffness.
        stiffness: f32,
        /// Sets where the spring is slack.
        rest_position: f32,
        /// Sets the armature.
        armature: f32,
        /// Sets the motor.
        motor: Motor,
        /// Sets the starting position.
        start_position: f32,
        /// Sets the starting velocity.
        start_velocity: f32,
        /// Sets the reference.
        reference: f32,
        /// Sets the softness of the limits.
        limit_softness: Softness,
        /// Sets the softness of dry friction.
        friction_softness: Softness,
    }

    /// Whether either limit is finite.
    pub fn is_limited(&self) -> bool {
        self.limits.iter().any(|limit| limit.is_finite())
    }
}
