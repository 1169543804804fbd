use crate::Softness;
use crate::property::Interval;

properties! {
    /// Drives one axis with `effort + stiffness * (target_position - position) + damping * (target_velocity - velocity)`,
    /// from `min_effort` to `max_effort`. It is implicit, so any gain is stable. An effort is a force or a torque.
    ///
    /// ```
    /// use tumble_scene::Motor;
    ///
    /// let servo = Motor::position(0.5, 100., 10.).max_effort(30.);
    /// assert_eq!((servo.target_position, servo.stiffness, servo.damping), (0.5, 100., 10.));
    /// ```
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct Motor {}
    fn with_defaults();
    table motor_properties, prefix "motor." {
        /// Effort for each unit of position error.
        stiffness: f32 = 0.0, Effort => set_motor_stiffness(f32, Spring, motor_stiffness);
        /// Effort for each unit of velocity error.
        damping: f32 = 0.0, Effort => set_motor_damping(f32, Force, motor_damping);
        /// Where the stiffness pulls.
        target_position: f32 = 0.0, Any;
        /// The velocity at which the damping is idle.
        target_velocity: f32 = 0.0, Any;
        /// A constant effort.
        effort: f32 = 0.0, SignedEffort;
        /// The highest that the motor's whole effort can be; infinite by default. With no `min_effort`, its negative is
        /// the lowest.
        max_effort: f32 = f32::INFINITY, EffortLimit => set_max_effort(f32, Force);
        /// The lowest that it can be. Unset, it is the opposite of `max_effort`.
        min_effort: Option<f32> = None, SignedEffort;
        /// How a real motor falls short of that law. By default it does not.
        dynamics: MotorDynamics = MotorDynamics::default(), Any;
    }
}

properties! {
    /// What lies between a [`Motor`]'s commands and its effort; and its own builder. In every step the commands are delayed,
    /// then filtered, then integrated. An episode starts as if its first commands, the scene's or a keyframe's, had always
    /// held.
    ///
    /// ```
    /// use tumble_scene::{Motor, MotorDynamics};
    ///
    /// let real = MotorDynamics::default().delay(0.01).stall_effort(40.).no_load_speed(30.);
    /// assert_eq!(Motor::position(0., 35., 0.5).dynamics(real).dynamics.delay, 0.01);
    /// ```
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct MotorDynamics {}
    fn with_defaults();
    table motor_dynamics_properties, prefix "motor.dynamics." {
        /// The seconds that a command takes to arrive: at most [`MotorDynamics::LONGEST_DELAY`] steps. A step in which it
        /// arrives gets the mean of the old and the new.
        delay: f32 = 0.0, NotNegative => set_motor_delay(f32, Force);
        /// The time constant, in seconds, of a first-order lag in the commands. A step gets what the lag has reached at its
        /// start.
        filter_time: f32 = 0.0, NotNegative => set_motor_filter_time(f32, Force);
        /// Above 0, the target velocity times this is integrated into the target position, and the damping aims at rest.
        integration: f32 = 0.0, NotNegative => set_motor_integration(f32, Force);
        /// Where that integration stops: the lowest and the highest target position.
        target_limits: Interval = [f32::NEG_INFINITY, f32::INFINITY], Any;
        /// The most effort that the motor has at rest. That falls in proportion to its speed, to nothing at `no_load_speed`.
        /// If it is infinite, as by default, `max_effort` stands for it.
        stall_effort: f32 = f32::INFINITY, EffortLimit => set_stall_effort(f32, Force);
        /// The speed at which the motor has no effort left; infinite by default.
        no_load_speed: f32 = f32::INFINITY, SpeedLimit => set_no_load_speed(f32, Curve);
    }
}

impl Default for MotorDynamics {
    fn default() -> Self {
        Self::with_defaults()
    }
}

impl MotorDynamics {
    /// In steps.
    pub const LONGEST_DELAY: u32 = 30;

    motor_dynamics_properties!(builder_method);

    /// The longest delay in seconds, with room for rounding.
    #[doc(hidden)]
    pub fn longest_delay(time_step: f32) -> f32 {
        1.0001 * Self::LONGEST_DELAY as f32 * time_step
    }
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
        Self { effort, ..Self::with_defaults() }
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
        /// Sets the highest effort, and the lowest unless that is set.
        max_effort: f32,
        /// Sets the lowest effort.
        min_effort: f32,
        /// Sets the delay, the filter, the integration and the torque-speed curve.
        dynamics: MotorDynamics,
    }
}

properties! {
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
    pub struct JointAxis {}
    fn with_defaults();
    table axis_properties, prefix "" {
        /// The lowest and highest position; either may be infinite. Equal limits hold the axis there.
        limits: Interval = [f32::NEG_INFINITY, f32::INFINITY], Any;
        /// The highest speed either way; infinite by default. It holds against motors, loads and blows alike, as a brake
        /// between the joint's two bodies would.
        max_speed: f32 = f32::INFINITY, SpeedLimit => set_max_speed(f32, Force);
        /// The effort that dry friction withstands.
        friction: f32 = 0.0, Effort => set_joint_friction(f32, Force);
        /// Passive damping: the effort against each unit of velocity.
        damping: f32 = 0.0, Effort => set_joint_damping(f32, Force);
        /// A passive spring: the effort for each unit of distance from `rest_position`.
        stiffness: f32 = 0.0, Effort => set_joint_stiffness(f32, Spring);
        /// Where the axis's spring is slack. While running, it can be set only once the axis has a stiffness.
        rest_position: f32 = 0.0, Any => set_rest_position(f32, SpringRest);
        /// Mass or inertia that only this axis moves, such as a geared rotor's.
        armature: f32 = 0.0, Effort => set_armature(f32, Inertia);
        /// What drives the axis.
        motor: Motor = Motor::default(), Any;
        /// Where an articulated joint starts. Other joints start wherever their bodies do.
        start_position: f32 = 0.0, Any;
        /// How fast an articulated joint starts.
        start_velocity: f32 = 0.0, Any;
        /// What MuJoCo's `qpos` reads at position 0: a joint's `ref`. It only labels positions, and moves nothing.
        reference: f32 = 0.0, Any, planar Absent;
        /// In MuJoCo's model, how the limits give way, equal ones too. A ball joint's limit takes that of its axis 0.
        limit_softness: Softness = Softness::default(), Any, planar Absent, keys ["limit_solref", "limit_solimp"];
        /// In MuJoCo's model, how dry friction creeps.
        friction_softness: Softness = Softness::default(), Any, planar Absent, keys ["friction_solref", "friction_solimp"];
    }
}

impl Default for JointAxis {
    fn default() -> Self {
        Self::with_defaults()
    }
}

impl JointAxis {
    /// An axis that moves freely.
    pub fn new() -> Self {
        Self::default()
    }

    axis_properties!(builder_method);

    /// Whether either limit is finite.
    pub fn is_limited(&self) -> bool {
        self.limits.iter().any(|limit| limit.is_finite())
    }
}
