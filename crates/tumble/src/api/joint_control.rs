//! Actions, motor commands, joint states, and joints' parameters for chosen environments.

use crate::api::drive::{STRONGEST, nothing};
use crate::api::values::Encode;
use crate::api::write::{Field, LARGEST, Scope, Targets, Write, range_of};
use crate::layout::config::Config;
use crate::layout::constants::NONE;
use crate::pack::features::{self, Sample};
use crate::pack::joints::rows::{FAR, axis_id};
use crate::pack::multibody;
use crate::runtime::data::Data;
use crate::runtime::group::Group;
use crate::runtime::job::{Effect, Task};
use crate::runtime::mirror::Gain;
use crate::{
    ActuatorKind, AxisHandle, Envs, Error, Items, JointAxis, JointHandle, JointKind, Motor, MotorDynamics, Simulation,
    Value, Values,
};
use std::collections::HashMap;
use std::mem::offset_of;
use tumble_shaders::contract::{ActuatorRecord, AxisParameters, MotorParameters};
use tumble_shaders::{Operation, kernels};

/// Where each command lies in an axis's quad of commands.
const TARGET_POSITION: u32 = 0;
const TARGET_VELOCITY: u32 = 1;
const EFFORT: u32 = 2;

const IN_A_TREE: Scope =
    Scope::Joints(|joint| joint.articulated, "such a joint is where its bodies are, so move those");
const FREE_FORM: Scope = Scope::Joints(|joint| !joint.articulated, "an articulated joint is always on");

const fn state(name: &'static str, operation: Operation) -> Field {
    Field { scope: IN_A_TREE, ..Field::new(name, operation, Effect::Motion) }
}

pub const AXIS_STATE: Field = state("the position and velocity", Operation::AxisState);

/// The motor command that an actuator, or a keyframe's command, of this kind sets.
pub const fn command_of(kind: ActuatorKind) -> Field {
    match kind {
        ActuatorKind::Position => command("target_position", TARGET_POSITION),
        ActuatorKind::Velocity => command("target_velocity", TARGET_VELOCITY),
        _ => Field { range: (-STRONGEST, STRONGEST), ..command("effort", EFFORT) },
    }
}

const fn command(name: &'static str, command: u32) -> Field {
    Field { command, ..Field::new(name, Operation::Command, Effect::Nothing) }
}

const fn acting_by(gain: Gain, field: Field) -> Field {
    let reason = match gain {
        Gain::Stiffness => "a rest position acts only through a spring, so set the joint's stiffness first",
        Gain::MotorStiffness => "a target position acts only through the motor's stiffness, so set that first",
        Gain::MotorDamping => "a target velocity acts only through the motor's damping, so set that first",
        Gain::Strength => "a no-load speed needs a stall_effort or a max_effort, so set one first",
    };
    Field { acts_by: Some((gain, reason)), ..field }
}

/// The effects that the table of properties names.
#[allow(non_snake_case)]
mod effect {
    use super::{Field, Gain, Scope, acting_by};

    pub fn Force(field: Field) -> Field {
        field
    }

    pub fn Spring(field: Field) -> Field {
        Field { scope: Scope::Positions, ..field }
    }

    pub fn SpringRest(field: Field) -> Field {
        acting_by(Gain::Stiffness, field)
    }

    pub fn Curve(field: Field) -> Field {
        acting_by(Gain::Strength, field)
    }

    pub fn Inertia(field: Field) -> Field {
        Field { weighs: true, ..field }
    }
}

macro_rules! parameter {
    ($field:ident, $range:expr) => {
        Field {
            first_word: offset_of!(AxisParameters, $field) as u32 / 4,
            range: $range,
            ..Field::new(stringify!($field), Operation::AxisParameter, Effect::Nothing)
        }
    };
}

/// Declares setters of axes. After `as` comes a sample axis, which needs the same shader features as the call.
macro_rules! axis_setters {
    ($($(#[$doc:meta])* $name:ident($type:ty) => $field:expr $(, as $sample:expr)?;)*) => {$(
        $(#[$doc])*
        pub fn $name(
            &mut self,
            envs: impl Into<Envs>,
            axes: impl Into<Items<AxisHandle>>,
            values: impl Into<Values<$type>>,
        ) -> Result<(), Error> {
            self.write_axes::<$type>(envs.into(), axes.into(), values.into(), $field, [$($sample,)? JointAxis::new()][0])
        }
    )*};
}

/// The setter for a line of [`JointAxis`]'s table.
macro_rules! axis_setter {
    ($doc:tt $field:ident: $type:tt $form:tt []) => {};
    ([$($doc:tt)*] $field:ident: $type:tt $form:tt [$name:ident($value:ty, $effect:ident, $packed:ident)]) => {
        axis_setters! {
            #[doc = concat!("Sets axes' `", stringify!($field), "`.")]
            $($doc)*
            $name($value) => effect::$effect(parameter!($field, range_of!(JointAxis.$field))),
                as JointAxis::new().$field(Sample::SAMPLE);
        }
    };
}

/// The setter for a line of [`Motor`]'s table.
macro_rules! motor_setter {
    ($doc:tt $field:ident: $type:tt $form:tt []) => {};
    ([$($doc:tt)*] $field:ident: $type:tt $form:tt [$name:ident($value:ty, $effect:ident, $packed:ident)]) => {
        axis_setters! {
            #[doc = concat!("Sets motors' `", stringify!($field), "`.")]
            $($doc)*
            $name($value) => effect::$effect(parameter!($packed, range_of!(Motor.$field))), as {
                let mut axis = JointAxis::new();
                axis.motor.$field = Sample::SAMPLE;
                axis
            };
        }
    };
}

/// The setter for a line of [`MotorDynamics`]'s table.
macro_rules! dynamics_setter {
    ($doc:tt $field:ident: $type:tt $form:tt []) => {};
    ([$($doc:tt)*] $field:ident: $type:tt $form:tt [$name:ident($value:ty, $effect:ident, $packed:ident)]) => {
        axis_setters! {
            #[doc = concat!("Sets the `", stringify!($field), "` of motors' dynamics.")]
            $($doc)*
            $name($value) => effect::$effect(Field {
                first_word: offset_of!(MotorParameters, $packed) as u32 / 4,
                range: range_of!(MotorDynamics.$field),
                holds_commands: true,
                ..Field::new(stringify!($field), Operation::MotorParameter, Effect::Nothing)
            }), as JointAxis::new().motor(Motor::default().dynamics(MotorDynamics::default().$field(Sample::SAMPLE)));
        }
    };
}

/// # Controlling joints
///
/// These calls are made like those that [drive bodies](Simulation::set_force), with a choice of [axes](Items). Commands
/// last until they are changed, and a reset puts back the scene's.
///
/// ```
/// use tumble::{Gpu, Query, Simulation, catalogue};
///
/// let mut sim = Simulation::new(&Gpu::new()?, &catalogue::ant_on_ground(), 64)?;
/// sim.set_actions(.., vec![0.5; 64 * 8])?;
/// sim.step(5)?;
/// let joints = sim.query(.., &Query::joint_states(..))?;
/// assert_eq!(joints.env(3)?[0].effort.round(), 75.);
/// # Ok::<(), tumble::Error>(())
/// ```
impl Simulation {
    /// Gives each of the scene's [actuators](crate::Scene::actuators) its action.
    pub fn set_actions(&mut self, envs: impl Into<Envs>, actions: impl Into<Values<f32>>) -> Result<(), Error> {
        let field =
            Field { range: (-STRONGEST, STRONGEST), ..Field::new("the action", Operation::Actions, Effect::Nothing) };
        let data = actions.into().0;
        self.write(envs.into(), Write { targets: Targets::Actuators, data, form: f32::FORM, field, needs: &nothing })
    }

    axis_setters! {
        /// Sets the positions of articulated joints. Their links follow at once.
        set_joint_position(f32) => state("the position", Operation::AxisPosition);
        /// Sets the velocities of articulated joints. Their links follow at once.
        set_joint_velocity(f32) => state("the velocity", Operation::AxisVelocity);
        /// Sets the positions and the velocities of articulated joints together.
        set_joint_state((f32, f32)) => AXIS_STATE;
        /// Sets motors' target positions. Each motor needs a stiffness, from the scene or from an earlier call.
        set_target_position(f32) => acting_by(Gain::MotorStiffness, command_of(ActuatorKind::Position));
        /// Sets motors' target velocities. Each motor needs a damping, from the scene or from an earlier call.
        set_target_velocity(f32) => acting_by(Gain::MotorDamping, command_of(ActuatorKind::Velocity));
        /// Sets the constant force or torque that motors add to what their gains give.
        set_motor_effort(f32) => command_of(ActuatorKind::Effort);
    }

    /// Switches free-form joints and couplings on or off, until the environment is reset. Switching on a broken joint
    /// mends it.
    pub fn set_joint_enabled(
        &mut self,
        envs: impl Into<Envs>,
        joints: impl Into<Items<JointHandle>>,
        enabled: impl Into<Values<bool>>,
    ) -> Result<(), Error> {
        let field = Field::new("enabled", Operation::JointEnabled, Effect::Nothing);
        let field = Field { range: (0.0, f32::MAX), scope: FREE_FORM, ..field };
        let (targets, data) = (Targets::Joints(joints.into()), enabled.into().0);
        self.write(envs.into(), Write { targets, data, form: bool::FORM, field, needs: &nothing })
    }
}

/// # Randomising joints
///
/// These are like the calls that [randomise bodies](Simulation::set_mass), and outlast resets. In a GPU buffer, 1e30
/// stands for an infinite limit.
impl Simulation {
    tumble_scene::axis_properties!(axis_setter);
    tumble_scene::motor_properties!(motor_setter);
    tumble_scene::motor_dynamics_properties!(dynamics_setter);

    axis_setters! {
        /// Sets the position limits of joint axes, each as `(lower, upper)`.
        set_joint_limits((f32, f32)) =>
            Field { operation: Operation::Limits, weighs: true, scope: Scope::Positions, ..parameter!(limits, (-FAR, FAR)) },
            as JointAxis::new().limits(0.0, 1.0);
        /// Sets the lowest force or torque of motors. A value above the motor's `max_effort` counts as `max_effort`.
        set_min_effort(f32) =>
            Field { range: range_of!(Motor.min_effort), ..Field::new("min_effort", Operation::MinEffort, Effect::Nothing) },
            as JointAxis::new().motor(Motor::default().min_effort(0.0));
    }

    /// Among those of the chosen environments that the host knows.
    fn shortest_step(&self, envs: Envs) -> Result<f32, Error> {
        let parts = self.parts(&self.select(envs)?);
        let steps = parts
            .iter()
            .flat_map(|(index, part)| part.pairs().map(|(env, _)| self.groups[*index].known_time_step(env)));
        Ok(steps.flatten().fold(LARGEST, f32::min))
    }

    fn write_axes<T: Value>(
        &mut self,
        envs: Envs,
        axes: Items<AxisHandle>,
        values: Values<T>,
        mut field: Field,
        sample: JointAxis,
    ) -> Result<(), Error> {
        if sample.motor.dynamics.delay > 0.0 {
            field.range.1 = MotorDynamics::longest_delay(self.shortest_step(envs.clone())?);
        }
        let mut data = values.0;
        if let (Data::Host(words), FAR) = (&mut data, field.range.1) {
            let numbers: &mut [f32] = bytemuck::cast_slice_mut(words);
            numbers.iter_mut().filter(|number| number.is_infinite()).for_each(|number| *number = FAR.copysign(*number));
        }
        let needs = |group: &Group, axes: &[u32], config: &mut Config| {
            if !axes.is_empty() && field.effect == Effect::Nothing {
                config.features.drives = true;
                config.varied |= field.operation != Operation::Command;
                features::joints::note_axis(&mut config.features, &sample, &group.scene.settings);
                features::mujoco::note_driven_axes(&mut config.features, &group.scene, axes);
            }
            if sample.max_speed.is_finite() {
                check_speed_limits(group, axes, config)?;
            }
            if sample.is_limited() { note_ball_limits(group, axes, config) } else { Ok(()) }
        };
        self.write(envs, Write { targets: Targets::Axes(axes), data, form: T::FORM, field, needs: &needs })
    }
}

fn check_speed_limits(group: &Group, axes: &[u32], config: &Config) -> Result<(), Error> {
    for (axis, joint) in axes.iter().filter_map(|&axis| group.axis_at(axis)) {
        let refusal = |reason| Err(Error::invalid(group.scene.axis_label(axis), "max_speed", "set", reason));
        if matches!(joint.kind, JointKind::Thruster { .. }) {
            return refusal("a thruster has no speed of its own");
        }
        if config.features.mujoco && multibody::is_attached(joint) {
            return refusal("in MuJoCo's contact model only articulated joints and couplings have one");
        }
    }
    Ok(())
}

fn note_ball_limits(group: &Group, axes: &[u32], config: &mut Config) -> Result<(), Error> {
    let scene = &group.scene;
    for (axis, joint) in axes.iter().filter_map(|&axis| group.axis_at(axis)) {
        if joint.kind.turns_freely() && axis.index + 3 >= joint.axes.len() {
            if config.features.mujoco && !multibody::is_attached(joint) {
                let reason =
                    "in MuJoCo's contact model an articulated joint that turns freely is limited only by its cone";
                return Err(Error::invalid(scene.axis_label(axis), "limits", "set", reason));
            }
            let on_link = || scene.joints().filter(|(_, other)| other.articulated && other.child == joint.child);
            if joint.articulated && on_link().nth(1).is_some() {
                let reason = "a joint that turns freely can have limits only if it is alone on its link";
                return Err(Error::invalid(scene.axis_label(axis), "limits", "set", reason));
            }
            (config.features.ball_limits, config.features.joints) = (true, true);
        }
    }
    Ok(())
}

impl Group {
    /// Each joint's slot. `..` is every joint, in the scene's order.
    pub(super) fn joint_slots(&self, joints: &Items<JointHandle>) -> Result<Vec<u32>, Error> {
        match &joints.0 {
            Some(list) => {
                list.iter().map(|&joint| Ok(self.scene.joint(joint).map(|_| joint.index() as u32)?)).collect()
            }
            None => Ok(self.scene.joints().map(|(joint, _)| joint.index() as u32).collect()),
        }
    }

    /// The id by which the shaders know each chosen axis.
    pub(super) fn axis_ids(&self, axes: &Items<AxisHandle>) -> Result<Vec<u32>, Error> {
        let Some(list) = &axes.0 else { return Ok(self.scene.axes().map(axis_id).collect()) };
        let mut ids = Vec::new();
        for axis in list {
            let count = self.scene.joint(axis.joint)?.axes.len();
            if axis.index != crate::api::values::EVERY_AXIS && axis.index >= count {
                let reason = format!("the joint has {count}, counted from 0");
                return Err(Error::invalid(self.scene.joint_label(axis.joint), "the axis", axis.index, reason));
            }
            let chosen = (0..count).filter(|&index| axis.index == index || axis.index >= count);
            ids.extend(chosen.map(|index| axis_id(axis.joint.axis(index))));
        }
        Ok(ids)
    }

    pub(super) fn axis_at(&self, id: u32) -> Option<(AxisHandle, &crate::Joint)> {
        self.scene.joint_in_slot(id as usize / 8).map(|(handle, joint)| (handle.axis(id as usize % 8), joint))
    }

    /// Adds the kernel that turns actions into commands, and what it needs to know.
    pub(super) fn add_actuators(&self, task: &mut Task) {
        let (mut table, mut firsts) = (Vec::new(), HashMap::new());
        let mut nexts = vec![NONE; self.scene.actuators.len()];
        for (number, actuator) in self.scene.actuators.iter().enumerate() {
            let (command, gear) = match actuator.kind {
                ActuatorKind::Idle => {
                    table.push(ActuatorRecord::default());
                    continue;
                }
                ActuatorKind::Position => (TARGET_POSITION, actuator.gear.recip()),
                ActuatorKind::Velocity => (TARGET_VELOCITY, actuator.gear.recip()),
                _ => (EFFORT, actuator.gear),
            };
            let range = actuator.range.map(|limit| limit.clamp(-FAR, FAR));
            let (factor, offset) = (gear * actuator.gain, gear * actuator.offset);
            table.push(ActuatorRecord { axis: axis_id(actuator.axis), command, range, factor, offset });
            nexts[number] = firsts.insert(actuator.axis, number as u32).unwrap_or(NONE);
        }
        if firsts.is_empty() {
            return;
        }
        let mut firsts = Vec::from_iter(firsts.into_values());
        firsts.sort_unstable();
        task.set_items(&firsts);
        (task.header.records, task.header.successors) =
            (task.attach(bytemuck::cast_slice(&table)), task.attach(&nexts));
        task.run_over_items(kernels::jobs::joints::APPLY_ACTIONS);
    }
}
