//! Domain randomisation: the calls that set parameters of bodies, colliders and settings in chosen environments.

use crate::api::write::{Field, Scope, Targets, Write, range_of};
use crate::layout::config::Config;
use crate::pack::features::calls::{self, Needs};
use crate::pack::features::{self, Sample};
use crate::pack::joints::joint_graph::Role;
use crate::pack::tables::{GIVEN_CENTER, GIVEN_INERTIA, GIVEN_MASS};
use crate::runtime::group::Group;
use crate::runtime::job::Effect;
use crate::{
    Body, BodyHandle, Collider, ColliderHandle, Envs, Error, Items, Settings, Shape, Simulation, Value, Values,
};
use glam::{Mat3, Vec3};
use std::mem::offset_of;
use tumble_scene::internal::Range;
use tumble_shaders::Operation;
use tumble_shaders::contract::{BodyParameters, ColliderParameters, SettingParameters, meaning};

/// The effects that the tables of properties name.
#[allow(non_upper_case_globals)]
pub(super) mod effect {
    use crate::runtime::job::Effect;
    pub use Effect::{Mass, Motion, Shape};

    pub const Force: Effect = Effect::Nothing;
}

const fn parameter(
    name: &'static str,
    operation: Operation,
    offset: usize,
    range: (f32, f32),
    effect: Effect,
) -> Field {
    Field { first_word: offset as u32 / 4, range, ..Field::new(name, operation, effect) }
}

const NOT_IN_TREES: Option<(Role, &str)> =
    Some((Role::Base, "a body in an articulation cannot have factors; hold it with joints instead"));

fn sweep(name: &'static str, word: usize, range: (f32, f32)) -> Field {
    let scope = Scope::Unless(|group, index| {
        (!group.body_at(index)?.ccd).then_some(("ccd", "false", "only a body with ccd is swept"))
    });
    let offset = offset_of!(BodyParameters, sweep) + 4 * word;
    Field { scope, ..parameter(name, Operation::BodyParameter, offset, range, Effect::Nothing) }
}

macro_rules! of_body {
    ($field:ident, $effect:ident) => {{
        let offset = offset_of!(BodyParameters, $field);
        parameter(stringify!($field), Operation::BodyParameter, offset, range_of!(Body.$field), effect::$effect)
    }};
}

macro_rules! of_collider {
    ($field:ident, $range:expr, $effect:ident) => {{
        let offset = offset_of!(ColliderParameters, $field);
        parameter(stringify!($field), Operation::ColliderParameter, offset, $range, effect::$effect)
    }};
}

macro_rules! of_environment {
    ($field:ident) => {{
        let offset = offset_of!(SettingParameters, $field);
        parameter(stringify!($field), Operation::Setting, offset, range_of!(Settings.$field), Effect::Motion)
    }};
}

macro_rules! setters {
    (
        $items:ident: $handle:ty as $targets:ident;
        $($(#[$doc:meta])* $name:ident($type:ty) => $field:expr, $needs:expr;)*
    ) => {$(
        $(#[$doc])*
        pub fn $name(
            &mut self,
            envs: impl Into<Envs>,
            $items: impl Into<Items<$handle>>,
            values: impl Into<Values<$type>>,
        ) -> Result<(), Error> {
            self.randomise::<$type>(envs.into(), Targets::$targets($items.into()), values.into(), $field, $needs)
        }
    )*};
}

/// The setter for a line of [`Body`]'s table.
macro_rules! body_setter {
    ($doc:tt $field:ident: $type:tt $form:tt []) => {};
    ([$($doc:tt)*] $field:ident: $type:tt $form:tt [$name:ident($value:ty, $effect:ident, $packed:ident)]) => {
        setters! { bodies: BodyHandle as Bodies;
            #[doc = concat!("Sets bodies' `", stringify!($field), "`.")]
            $($doc)*
            $name($value) => of_body!($field, $effect),
                |_, _, needed| features::note_body(needed, &Body::dynamic().$field(Sample::SAMPLE));
        }
    };
}

/// The setter for a line of [`Collider`]'s table.
macro_rules! collider_setter {
    ($doc:tt $field:ident: $type:tt $form:tt []) => {};
    ([$($doc:tt)*] $field:ident: $type:tt $form:tt [$name:ident($value:ty, $effect:ident, $packed:ident)]) => {
        setters! { colliders: ColliderHandle as Colliders;
            #[doc = concat!("Sets colliders' `", stringify!($field), "`.")]
            $($doc)*
            $name($value) => of_collider!($field, range_of!(Collider.$field), $effect), |scene, slot, needed| {
                features::note_collider(needed, &Collider::plane().$field(Sample::SAMPLE));
                if effect::$effect == Effect::Mass {
                    calls::collider_mass(scene, slot, needed);
                }
            };
        }
    };
}

/// # Randomising
///
/// These calls are made like those that [drive bodies](Simulation::set_force), and what they set outlasts resets. Each
/// acts as the same field of a [`crate::Scene`] would: what derives from it follows, and what was given outright stays.
///
/// The first of these calls gives every environment parameters of its own, and waits for that. A call also waits if it
/// needs shader code that the scene did not, such as the first restitution. Only a call that adds code can change the
/// rounding in other environments; [`crate::SimulationBuilder::every_feature`] rules that out.
///
/// ```
/// use tumble::{Body, Collider, Gpu, Query, Scene, Simulation};
///
/// let mut scene = Scene::new();
/// let body = scene.add_body(Body::dynamic());
/// let ball = scene.attach_collider(body, Collider::ball(1.))?;
/// let mut sim = Simulation::new(&Gpu::new()?, &scene, 2)?;
/// sim.set_radius(.., ball, [1., 2.])?;
/// let masses = sim.query(.., &Query::mass_properties(body))?;
/// assert_eq!(masses.env(1)?[0].mass, 8. * masses.env(0)?[0].mass);
/// # Ok::<(), tumble::Error>(())
/// ```
impl Simulation {
    tumble_scene::body_properties!(body_setter);
    tumble_scene::collider_properties!(collider_setter);

    setters! { bodies: BodyHandle as Bodies;
        /// Sets bodies' masses, in place of what their colliders give. The inertia is scaled to match, unless it has
        /// been given too.
        set_mass(f32) => Field { given: GIVEN_MASS, ..of_body!(mass, Mass) }, calls::nothing;
        /// Sets bodies' centres of mass, in each body's frame, in place of what their colliders give.
        set_center_of_mass(Vec3) => Field { given: GIVEN_CENTER, ..of_body!(center_of_mass, Mass) }, calls::nothing;
        /// Sets bodies' inertia tensors, in place of what their colliders give. Each is about the centre of mass, in
        /// the body's axes.
        set_inertia(Mat3) =>
            Field { given: GIVEN_INERTIA, ..parameter("inertia", Operation::Inertia, 0, (-1e24, 1e24), Effect::Mass) },
            calls::inertia;
        /// Sets what multiplies the forces and impulses on bodies along each world axis. 0 locks the axis against them, and
        /// the body keeps its velocity there. A body with factors does not merge. In 2D, give a `Vec2`.
        set_linear_factor(Vec3) => Field { refuses: NOT_IN_TREES, ..of_body!(linear_factor, Motion) }, calls::factors;
        /// The same for torques and angular impulses about each world axis. In 2D, X and Y must be 0.
        set_angular_factor(Vec3) => Field {
            refuses: NOT_IN_TREES,
            scope: Scope::Bodies("character", |body| body.character.map(|_| "a character does not turn")),
            meaning: meaning::ABOUT_AXES,
            ..of_body!(angular_factor, Motion)
        }, calls::factors;
        /// Sets the radius of the sphere that bodies with `ccd` sweep.
        set_ccd_radius(f32) => sweep("ccd_radius", 0, range_of!(Body.ccd_radius)), calls::nothing;
        /// Sets the distance a step above which bodies with `ccd` are swept.
        set_ccd_threshold(f32) => sweep("ccd_threshold", 1, range_of!(Body.ccd_threshold)), calls::nothing;
    }

    setters! { colliders: ColliderHandle as Colliders;
        /// Sets the radius of balls, capsules, cylinders and cones.
        set_radius(f32) => Field {
            scope: Scope::Shapes(
                |shape| matches!(shape, Shape::Ball { .. } | Shape::Capsule { .. } | Shape::Cylinder { .. } | Shape::Cone { .. }),
                "only a ball, a capsule, a cylinder or a cone has a radius",
            ),
            ..of_collider!(radius, Range::Positive.bounds(), Shape)
        }, calls::collider_size;
        /// Sets the half height of capsules, cylinders and cones.
        set_half_height(f32) => Field {
            name: "half_height",
            scope: Scope::Shapes(
                |shape| matches!(shape, Shape::Capsule { .. } | Shape::Cylinder { .. } | Shape::Cone { .. }),
                "only a capsule, a cylinder or a cone has a half height",
            ),
            first_word: offset_of!(ColliderParameters, size.y) as u32 / 4,
            ..of_collider!(size, Range::NotNegative.bounds(), Shape)
        }, calls::half_height;
        /// Sets the half extents of cuboids and rectangles, or the radii of ellipsoids. A rectangle takes a `Vec2`.
        set_half_extents(Vec3) => Field {
            name: "half_extents",
            scope: Scope::Shapes(
                |shape| matches!(shape, Shape::Cuboid { .. } | Shape::Rectangle { .. } | Shape::Ellipsoid { .. }),
                "only a cuboid, a rectangle or an ellipsoid has half extents",
            ),
            meaning: meaning::HALF_EXTENTS,
            ..of_collider!(size, Range::Positive.bounds(), Shape)
        }, calls::collider_size;
        /// Switches colliders on or off. One that is off neither collides nor weighs anything.
        set_collider_enabled(bool) => of_collider!(enabled, (0.0, f32::MAX), Shape), calls::collider_mass;
    }

    /// Sets gravity, with one value for all the environments or one for each.
    pub fn set_gravity(&mut self, envs: impl Into<Envs>, values: impl Into<Values<Vec3>>) -> Result<(), Error> {
        self.randomise(envs.into(), Targets::Environment, values.into(), of_environment!(gravity), calls::nothing)
    }

    /// Sets the time step in seconds, with one value for all the environments or one for each.
    pub fn set_time_step(&mut self, envs: impl Into<Envs>, values: impl Into<Values<f32>>) -> Result<(), Error> {
        self.randomise(envs.into(), Targets::Environment, values.into(), of_environment!(time_step), calls::nothing)
    }

    pub(crate) fn randomise<T: Value>(
        &mut self,
        envs: Envs,
        targets: Targets,
        values: Values<T>,
        field: Field,
        needs: Needs,
    ) -> Result<(), Error> {
        let needs = |group: &Group, items: &[u32], config: &mut Config| {
            config.varied |= !items.is_empty();
            items.iter().for_each(|&item| needs(group.slotted(), item, &mut config.features));
            Ok(())
        };
        self.write(envs, Write { targets, data: values.0, form: T::FORM, field, needs: &needs })
    }
}
