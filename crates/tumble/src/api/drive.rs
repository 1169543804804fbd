//! Forces, impulses, poses, velocities and kinds.

use crate::api::values::Encode;
use crate::api::write::{Field, Scope, Targets, Write};
use crate::layout::config::{Config, Kinds};
use crate::pack::joints::joint_graph::Role;
use crate::pack::slot_map::body_index;
use crate::pack::{features, geometry};
use crate::runtime::data::Data;
use crate::runtime::group::Group;
use crate::runtime::job::Effect;
use crate::{BodyHandle, BodyKind, BodyState, Envs, Error, Items, Simulation, Value, Values};
use glam::{Quat, Vec3};
use tumble_shaders::Operation;

/// The largest force, impulse or effort. Heavy machines in millimetres meet forces far beyond the range of other
/// values.
pub const STRONGEST: f32 = 1e18;
const DYNAMIC: Scope = Scope::Kinds(&[BodyKind::Dynamic], "only a dynamic body can be pushed");
const MOVING: Scope =
    Scope::Kinds(&[BodyKind::Dynamic, BodyKind::Kinematic], "a fixed body cannot move, so make it kinematic");

const fn push(name: &'static str, operation: Operation, effect: Effect) -> Field {
    Field { range: (-STRONGEST, STRONGEST), scope: DYNAMIC, ..Field::new(name, operation, effect) }
}

const fn velocity(name: &'static str, operation: Operation) -> Field {
    Field { scope: MOVING, ..own(name, operation, Effect::Motion) }
}

/// A field that only a free body or a base can be given, since a link's follows from its joints.
const fn own(name: &'static str, operation: Operation, effect: Effect) -> Field {
    let reason = "it follows its joints and its articulation's base, so set those";
    Field { refuses: Some((Role::Link, reason)), ..Field::new(name, operation, effect) }
}

pub const STATE: Field = own("the state", Operation::State, Effect::Pose);

pub fn nothing(_: &Group, _: &[u32], _: &mut Config) -> Result<(), Error> {
    Ok(())
}

macro_rules! drive {
    ($($(#[$doc:meta])* $name:ident($values:ident: $type:ty) => $field:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name(
            &mut self,
            envs: impl Into<Envs>,
            bodies: impl Into<Items<BodyHandle>>,
            $values: impl Into<Values<$type>>,
        ) -> Result<(), Error> {
            self.drive::<$type>(envs.into(), bodies.into(), $values.into(), $field)
        }
    )*};
}

/// # Driving bodies
///
/// Each of these calls takes [environments](Envs), [bodies](Items) and [values](Values), and is queued like a step.
/// Vectors and points are in world axes. A bad value from the host is refused, and nothing changes. One from a GPU
/// buffer is skipped, and freezes its environment with [`crate::Fault::InvalidInput`].
///
/// Forces and impulses on a link act through its articulation. Its pose, its velocity and whether it is enabled follow
/// the articulation's base and [joints](Simulation::set_joint_position), and cannot be set.
///
/// ```
/// use tumble::{Body, Gpu, Scene, Simulation, glam::Vec3};
///
/// let mut scene = Scene::new();
/// let rocket = scene.add_body(Body::dynamic().mass(2.));
/// let mut sim = Simulation::new(&Gpu::new()?, &scene, 3)?;
/// sim.set_force(.., rocket, [0., 19.62, 39.24].map(|thrust| thrust * Vec3::Y))?;
/// sim.step(60)?;
/// assert!(sim.read()?.body(1, rocket)?.position.y.abs() < 1e-4);
/// # Ok::<(), tumble::Error>(())
/// ```
impl Simulation {
    drive! {
        /// Sets the force on bodies' centres of mass, in world axes. It acts until it is changed or the environment is
        /// reset.
        set_force(forces: Vec3) => push("the force", Operation::Force, Effect::Nothing);
        /// Sets the torque on bodies, in world axes. It acts until it is changed or the environment is reset.
        set_torque(torques: Vec3) => push("the torque", Operation::Torque, Effect::Nothing);
        /// Adds to bodies' force and torque those of a force at a point, given as `(force, point)` in the world. The
        /// torque is about where the centre of mass is now. Both last until they are changed or reset.
        add_force_at_point(forces: (Vec3, Vec3)) =>
            push("the force and point", Operation::ForceAtPoint, Effect::Nothing);
        /// Applies an impulse to bodies' centres of mass at once, in world axes.
        apply_impulse(impulses: Vec3) => push("the impulse", Operation::Impulse, Effect::Motion);
        /// Applies an angular impulse to bodies at once, in world axes.
        apply_angular_impulse(impulses: Vec3) => push("the angular impulse", Operation::AngularImpulse, Effect::Motion);
        /// Applies an impulse to bodies at a point at once, given as `(impulse, point)` in the world.
        apply_impulse_at_point(impulses: (Vec3, Vec3)) =>
            push("the impulse and point", Operation::ImpulseAtPoint, Effect::Motion);
        /// Teleports bodies: puts each one's origin at a position, without touching what lies between.
        set_position(positions: Vec3) => own("the position", Operation::Position, Effect::Pose);
        /// Teleports bodies to poses, given as `(position, rotation)`, like [`Simulation::set_position`].
        set_pose(poses: (Vec3, Quat)) => own("the pose", Operation::Pose, Effect::Pose);
        /// Sets the velocity of bodies' origins, in world axes. A kinematic body keeps it, and carries what rests on
        /// it.
        set_linear_velocity(velocities: Vec3) => velocity("the linear velocity", Operation::LinearVelocity);
        /// Sets bodies' angular velocities, in rad/s and world axes. The velocity of each body's origin stays.
        set_angular_velocity(velocities: Vec3) => velocity("the angular velocity", Operation::AngularVelocity);
        /// Sets bodies' poses and velocities together. A fixed body takes only the pose.
        set_state(states: BodyState) => STATE;
        /// Switches bodies on or off. One that is off keeps its state, but neither moves nor collides.
        set_enabled(enabled: bool) =>
            Field { range: (0.0, f32::MAX), ..own("enabled", Operation::Enabled, Effect::Presence) };
    }

    /// Sets the force and the torque that have been applied to bodies back to zero.
    pub fn clear_forces(&mut self, envs: impl Into<Envs>, bodies: impl Into<Items<BodyHandle>>) -> Result<(), Error> {
        let field = Field::new("the force", Operation::ClearForces, Effect::Nothing);
        self.drive::<f32>(envs.into(), bodies.into(), 0.0.into(), field)
    }

    /// Gives kinematic bodies the velocity that brings them to a `(position, rotation)` in `steps` steps, after which
    /// they stop. They carry and push what they touch on the way. The velocity is not corrected if the pose or the time
    /// step is set meanwhile, and setting a velocity cancels the stop.
    pub fn set_next_pose(
        &mut self,
        envs: impl Into<Envs>,
        bodies: impl Into<Items<BodyHandle>>,
        poses: impl Into<Values<(Vec3, Quat)>>,
        steps: u32,
    ) -> Result<(), Error> {
        if steps == 0 {
            return Err(Error::invalid("the next pose", "steps", 0, "it must be at least 1"));
        }
        let scope = Scope::Kinds(&[BodyKind::Kinematic], "only a kinematic body can be given a next pose");
        let field =
            Field { step_count: steps, scope, ..Field::new("the next pose", Operation::NextPose, Effect::Motion) };
        self.drive(envs.into(), bodies.into(), poses.into(), field)
    }

    /// Makes bodies fixed, kinematic or dynamic, until the environment is reset. They keep their velocity, unless they
    /// become fixed. From then on, a call that does not suit a body's present kind has no effect on it, instead of
    /// being refused.
    pub fn set_kind(
        &mut self,
        envs: impl Into<Envs>,
        bodies: impl Into<Items<BodyHandle>>,
        kinds: impl Into<Values<BodyKind>>,
    ) -> Result<(), Error> {
        let data = kinds.into().0;
        let may_be_dynamic = !matches!(&data, Data::Host(words) if !words.contains(&(BodyKind::Dynamic as u32)));
        let needs = |group: &Group, bodies: &[u32], config: &mut Config| {
            for handle in bodies.iter().filter_map(|&index| group.slot_map.bodies[index as usize - 1]) {
                let is_fixed = group.scene.body(handle)?.kind == BodyKind::Fixed;
                config.kinds = config.kinds.max(if is_fixed { Kinds::AllVary } else { Kinds::MoversVary });
                config.varied = true;
                config.features.mixed |= config.features.articulations;
                if may_be_dynamic {
                    check_may_be_dynamic(group, handle)?;
                    config.features.hubs |= !config.features.mujoco;
                    features::note_dynamic_body(&mut config.features, &group.scene, handle)?;
                }
            }
            Ok(())
        };
        let refuses = Some((Role::Base, "the bodies of an articulation keep their kinds"));
        let field = Field { range: (0.0, 2.0), refuses, ..Field::new("the kind", Operation::Kind, Effect::Shape) };
        self.write(
            envs.into(),
            Write { targets: Targets::Bodies(bodies.into()), data, form: BodyKind::FORM, field, needs: &needs },
        )
    }

    pub(crate) fn drive<T: Value>(
        &mut self,
        envs: Envs,
        bodies: Items<BodyHandle>,
        values: Values<T>,
        field: Field,
    ) -> Result<(), Error> {
        self.write(
            envs,
            Write { targets: Targets::Bodies(bodies), data: values.0, form: T::FORM, field, needs: &nothing },
        )
    }
}

fn check_may_be_dynamic(group: &Group, body: BodyHandle) -> Result<(), Error> {
    let (slotted, kind) = (group.slotted(), group.scene.body(body)?.kind);
    let mut colliders = slotted.slots_of(body).filter_map(|slot| slotted.collider(slot));
    let refusal = |reason| Err(Error::invalid(group.body_label(body_index(body)), "the kind", "dynamic", reason));
    colliders.find_map(|collider| geometry::bars_dynamic(collider, kind)).map_or(Ok(()), refusal)
}
