//! The parameters of MuJoCo's contact model, for chosen environments.

use crate::api::write::{Field, Scope, Targets, Write, range_of};
use crate::layout::config::Config;
use crate::runtime::group::Group;
use crate::runtime::job::Effect;
use crate::{
    AxisHandle, Collider, ColliderHandle, ContactPair, Envs, Error, Items, JointHandle, Simulation, Value, Values,
};
use std::mem::offset_of;
use tumble_scene::internal::Range;
use tumble_shaders::Operation::{self, SoftAxis, SoftCollider, SoftJoint, SoftPair};
use tumble_shaders::contract::{
    SoftAxisParameters, SoftColliderParameters, SoftPairParameters, SoftnessParameters, meaning,
};

const fn field(name: &'static str, operation: Operation, offset: usize, range: (f32, f32)) -> Field {
    // A joint's fields need no effect, since the job that writes them wakes the joint's bodies.
    let effect = if matches!(operation, SoftCollider | SoftPair) { Effect::Motion } else { Effect::Nothing };
    let scope = match operation {
        SoftJoint => Scope::Joints(|joint| !joint.articulated, "an articulated joint does not give way"),
        _ => Scope::Any,
    };
    Field { first_word: offset as u32 / 4, range, scope, ..Field::new(name, operation, effect) }
}

/// A `solref` field. `offset` is where the item's [`SoftnessParameters`] start.
const fn solref(name: &'static str, operation: Operation, offset: usize) -> Field {
    fn objects(pair: &[f32]) -> Option<&'static str> {
        let reason =
            "both must be positive (a time constant and a damping ratio), or neither (-stiffness and -damping)";
        ((pair[0] > 0.0) != (pair[1] > 0.0)).then_some(reason)
    }
    Field {
        objects: Some(objects),
        meaning: meaning::SOLREF,
        ..field(name, operation, offset + offset_of!(SoftnessParameters, solref), Range::Any.bounds())
    }
}

const fn solimp(name: &'static str, operation: Operation, offset: usize) -> Field {
    field(name, operation, offset + offset_of!(SoftnessParameters, impedances), Range::Any.bounds())
}

macro_rules! of_collider {
    ($name:ident) => {
        field(stringify!($name), SoftCollider, offset_of!(SoftColliderParameters, $name), range_of!(Collider.$name))
    };
}

macro_rules! setters {
    ($($items:ident: $handle:ty as $targets:ident { $($(#[$doc:meta])* $name:ident($type:ty) => $field:expr;)* })*) => {$($(
        $(#[$doc])*
        pub fn $name(
            &mut self,
            envs: impl Into<Envs>,
            $items: impl Into<Items<$handle>>,
            values: impl Into<Values<$type>>,
        ) -> Result<(), Error> {
            self.write_softly::<$type>(envs.into(), Targets::$targets($items.into()), values.into(), $field)
        }
    )*)*};
}

/// # Randomising MuJoCo's contact model
///
/// These are like the calls that [randomise bodies](Simulation::set_mass), and outlast resets. A group whose scene has
/// the rigid model refuses them. A [contact pair](crate::ContactPair) has parameters of its own, and is named by its
/// two colliders in either order.
impl Simulation {
    setters! {
        colliders: ColliderHandle as Colliders {
            /// Sets colliders' `solref`: the [spring and damper](crate::Softness::solref) of their contacts in MuJoCo's
            /// model.
            set_solref([f32; 2]) => solref("solref", SoftCollider, 0);
            /// Sets colliders' `solimp`: the [impedance curve](crate::Softness::solimp) of their contacts in MuJoCo's
            /// model.
            set_solimp([f32; 5]) => solimp("solimp", SoftCollider, 0);
            /// Sets the weight of colliders' `solref` and `solimp` in a contact's mean.
            set_solmix(f32) => field("solmix", SoftCollider, offset_of!(SoftnessParameters, own), range_of!(Collider.solmix));
            /// Sets how far beyond colliders' surfaces their contacts begin, in MuJoCo's model.
            set_margin(f32) => Field { effect: Effect::Presence, ..of_collider!(margin) };
            /// Sets colliders' torsional friction, about the contact normal. In MuJoCo's model it acts where `condim`
            /// is 4 or 6.
            set_spinning_friction(f32) => of_collider!(spinning_friction);
            /// Sets colliders' rolling friction, about the contact tangents. In MuJoCo's model it acts where `condim`
            /// is 6.
            set_rolling_friction(f32) => of_collider!(rolling_friction);
        }
        pairs: (ColliderHandle, ColliderHandle) as Pairs {
            /// Sets contact pairs' frictions, in MuJoCo's order: along both tangents, about the normal, and about both
            /// tangents.
            set_pair_friction([f32; 5]) => field("pair_friction", SoftPair, offset_of!(SoftPairParameters, sliding), range_of!(ContactPair.friction));
            /// Sets the spring and damper (MuJoCo's `solref`) of contact pairs.
            set_pair_solref([f32; 2]) => solref("pair_solref", SoftPair, 0);
            /// Sets the impedance curve (MuJoCo's `solimp`) of contact pairs.
            set_pair_solimp([f32; 5]) => solimp("pair_solimp", SoftPair, 0);
            /// Sets the gap at which contact pairs begin to push.
            set_pair_margin(f32) => Field { effect: Effect::Presence, ..field("pair_margin", SoftPair, offset_of!(SoftnessParameters, own), range_of!(ContactPair.margin)) };
        }
        joints: JointHandle as Joints {
            /// Sets the spring and damper (MuJoCo's `solref`) of free-form joints.
            set_joint_solref([f32; 2]) => solref("joint_solref", SoftJoint, 0);
            /// Sets the impedance curve (MuJoCo's `solimp`) of free-form joints.
            set_joint_solimp([f32; 5]) => solimp("joint_solimp", SoftJoint, 0);
        }
        axes: AxisHandle as Axes {
            /// Sets the spring and damper (MuJoCo's `solref`) of joint limits, and of couplings that are held at one
            /// position.
            set_limit_solref([f32; 2]) => solref("limit_solref", SoftAxis, offset_of!(SoftAxisParameters, limits));
            /// Sets the impedance curve (MuJoCo's `solimp`) of joint limits, and of couplings that are held at one
            /// position.
            set_limit_solimp([f32; 5]) => solimp("limit_solimp", SoftAxis, offset_of!(SoftAxisParameters, limits));
            /// Sets the damper (MuJoCo's `solref`) of joint axes' dry friction.
            set_friction_solref([f32; 2]) => solref("friction_solref", SoftAxis, offset_of!(SoftAxisParameters, friction));
            /// Sets the impedance (MuJoCo's `solimp`) of joint axes' dry friction.
            set_friction_solimp([f32; 5]) => solimp("friction_solimp", SoftAxis, offset_of!(SoftAxisParameters, friction));
        }
    }

    fn write_softly<T: Value>(
        &mut self,
        envs: Envs,
        targets: Targets,
        values: Values<T>,
        field: Field,
    ) -> Result<(), Error> {
        let needs = |group: &Group, items: &[u32], config: &mut Config| {
            if !config.features.mujoco {
                let reason = format!("only \"mujoco\" has {}", field.name);
                return Err(Error::invalid("the scene", "contact_model", "rigid", reason));
            }
            // A contact has the larger `condim` of its two colliders, so any collider in the scene may supply it.
            let least_condim = match field.name {
                "spinning_friction" => 4,
                "rolling_friction" => 6,
                _ => 0,
            };
            let condim = group.scene.colliders().map(|(.., collider)| collider.condim).max();
            if let Some(condim) = condim.filter(|&condim| condim < least_condim) {
                let reason = format!("{} acts only where it is at least {least_condim}", field.name);
                return Err(Error::invalid("the scene", "its colliders' largest condim", condim, reason));
            }
            config.varied |= !items.is_empty();
            config.features.impedance_powers |= !items.is_empty() && field.name.ends_with("solimp");
            Ok(())
        };
        self.write(envs, Write { targets, data: values.0, form: T::FORM, field, needs: &needs })
    }
}
