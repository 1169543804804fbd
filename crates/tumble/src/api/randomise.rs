//! Parameters for chosen environments.

use crate::api::write::{Field, LARGEST, Scope, Targets, Write};
use crate::layout::config::Config;
use crate::pack::tables::{FASTEST_DAMPING, GIVEN_CENTER, GIVEN_INERTIA, GIVEN_MASS};
use crate::runtime::group::Group;
use crate::runtime::job::Effect;
use crate::{BodyHandle, ColliderHandle, Envs, Error, Items, Shape, Simulation, Value, Values};
use glam::{Mat3, Vec3};
use std::mem::offset_of;
use tumble_shaders::contract::{BodyParameters, ColliderParameters, SettingParameters, meaning};
use tumble_shaders::{Features, Operation};

pub const POSITIVE: (f32, f32) = (1e-9, LARGEST);
pub const NOT_NEGATIVE: (f32, f32) = (0.0, LARGEST);
pub const ANY: (f32, f32) = (-LARGEST, LARGEST);

const fn parameter(
    name: &'static str,
    operation: Operation,
    offset: usize,
    range: (f32, f32),
    effect: Effect,
) -> Field {
    Field { first_word: offset as u32 / 4, range, ..Field::new(name, operation, effect) }
}

macro_rules! of_body {
    ($field:ident, $range:expr, $effect:ident) => {
        parameter(
            stringify!($field),
            Operation::BodyParameter,
            offset_of!(BodyParameters, $field),
            $range,
            Effect::$effect,
        )
    };
}

macro_rules! of_collider {
    ($field:ident, $range:expr, $effect:ident) => {
        parameter(
            stringify!($field),
            Operation::ColliderParameter,
            offset_of!(ColliderParameters, $field),
            $range,
            Effect::$effect,
        )
    };
}

macro_rules! of_environment {
    ($field:ident, $range:expr) => {
        parameter(stringify!($field), Operation::Setting, offset_of!(SettingParameters, $field), $range, Effect::Motion)
    };
}

/// Adds the features that a write to one item needs.
type Needs = fn(&Group, u32, &mut Features);

pub fn no_feature(_: &Group, _: u32, _: &mut Features) {}

fn has_siblings(group: &Group, slot: u32) -> bool {
    group.roster.seats[slot as usize].parent.is_some_and(|body| group.seated().slots_of(body).nth(1).is_some())
}

fn reweighed(group: &Group, slot: u32, features: &mut Features) {
    features.full_inertia |= has_siblings(group, slot);
}

/// Only a ball that is alone on its body is sure to keep its moments equal.
fn resized(group: &Group, slot: u32, features: &mut Features) {
    let is_ball = group.seated().collider(slot).is_some_and(|collider| matches!(collider.shape, Shape::Ball { .. }));
    features.full_inertia |= group.seated().parent(slot) != 0 && (!is_ball || has_siblings(group, slot));
}

fn lengthened(group: &Group, slot: u32, features: &mut Features) {
    resized(group, slot, features);
    features.capsules |= features.rounds;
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

/// # Randomising
///
/// These calls are made like those that [drive bodies](Simulation::set_force), and what they set outlasts resets. Each
/// acts as the same field of a [`crate::Scene`] would: what derives from it follows, and what was given outright stays.
///
/// The first such call gives every environment parameters of its own, and waits for that. So does one that needs code
/// which the scene did not, such as the first restitution. Only that second kind can change the rounding in other
/// environments; [`crate::SimulationBuilder::every_feature`] rules it out.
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
    setters! { bodies: BodyHandle as Bodies;
        /// Gives the mass outright. The inertia is scaled to match, unless it has been given too.
        set_mass(f32) => Field { given: GIVEN_MASS, ..of_body!(mass, (1e-24, 1e24), Mass) }, no_feature;
        /// Gives the centre of mass outright, in the body's frame.
        set_center_of_mass(Vec3) => Field { given: GIVEN_CENTER, ..of_body!(center_of_mass, ANY, Mass) }, no_feature;
        /// Gives the inertia outright: about the centre of mass, in the body's axes.
        set_inertia(Mat3) =>
            Field { given: GIVEN_INERTIA, ..parameter("inertia", Operation::Inertia, 0, (-1e24, 1e24), Effect::Mass) },
            |_, _, features| features.full_inertia = true;
        /// Sets the linear damping, as a [rate](crate::Damping::rate).
        set_linear_damping(f32) =>
            of_body!(linear_damping, (0.0, FASTEST_DAMPING), Nothing), |_, _, features| features.damping = true;
        /// Sets the angular damping, as a rate.
        set_angular_damping(f32) =>
            of_body!(angular_damping, (0.0, FASTEST_DAMPING), Nothing), |_, _, features| features.damping = true;
        /// Scales gravity.
        set_gravity_scale(f32) => of_body!(gravity_scale, ANY, Motion), no_feature;
    }

    setters! { colliders: ColliderHandle as Colliders;
        /// Sets the friction coefficient.
        set_friction(f32) => of_collider!(friction, NOT_NEGATIVE, Motion), no_feature;
        /// Sets the restitution.
        set_restitution(f32) =>
            of_collider!(restitution, (0.0, 1.0), Motion), |_, _, features| features.restitution = true;
        /// Sets the rolling resistance.
        set_rolling_resistance(f32) =>
            of_collider!(rolling_resistance, NOT_NEGATIVE, Motion), |_, _, features| features.rolling = true;
        /// Sets the surface velocity, in the collider's axes.
        set_surface_velocity(Vec3) =>
            of_collider!(surface_velocity, ANY, Motion), |_, _, features| features.belts = true;
        /// Sets the density.
        set_density(f32) => of_collider!(density, NOT_NEGATIVE, Mass), reweighed;
        /// Sets the radius of balls, capsules, cylinders and cones.
        set_radius(f32) => Field {
            scope: Scope::Shapes(
                |shape| matches!(shape, Shape::Ball { .. } | Shape::Capsule { .. } | Shape::Cylinder { .. } | Shape::Cone { .. }),
                "only a ball, a capsule, a cylinder or a cone has a radius",
            ),
            ..of_collider!(radius, POSITIVE, Shape)
        }, resized;
        /// Sets the half height of capsules, cylinders and cones.
        set_half_height(f32) => Field {
            name: "half_height",
            scope: Scope::Shapes(
                |shape| matches!(shape, Shape::Capsule { .. } | Shape::Cylinder { .. } | Shape::Cone { .. }),
                "only a capsule, a cylinder or a cone has a half height",
            ),
            first_word: offset_of!(ColliderParameters, size.y) as u32 / 4,
            ..of_collider!(size, NOT_NEGATIVE, Shape)
        }, lengthened;
        /// Sets the half extents of cuboids and rectangles, or the radii of ellipsoids. A rectangle takes a `Vec2`.
        set_half_extents(Vec3) => Field {
            name: "half_extents",
            scope: Scope::Shapes(
                |shape| matches!(shape, Shape::Cuboid { .. } | Shape::Rectangle { .. } | Shape::Ellipsoid { .. }),
                "only a cuboid, a rectangle or an ellipsoid has half extents",
            ),
            meaning: meaning::HALF_EXTENTS,
            ..of_collider!(size, POSITIVE, Shape)
        }, resized;
        /// Switches colliders on or off. One that is off neither collides nor weighs anything.
        set_collider_enabled(bool) => of_collider!(enabled, (0.0, f32::MAX), Shape), reweighed;
    }

    /// Sets gravity, with one value for all the environments or one for each.
    pub fn set_gravity(&mut self, envs: impl Into<Envs>, values: impl Into<Values<Vec3>>) -> Result<(), Error> {
        self.randomise(envs.into(), Targets::Environment, values.into(), of_environment!(gravity, ANY), no_feature)
    }

    /// Sets the seconds a step, with one value for all the environments or one for each.
    pub fn set_time_step(&mut self, envs: impl Into<Envs>, values: impl Into<Values<f32>>) -> Result<(), Error> {
        self.randomise(
            envs.into(),
            Targets::Environment,
            values.into(),
            of_environment!(time_step, POSITIVE),
            no_feature,
        )
    }

    pub(crate) fn randomise<T: Value>(
        &mut self,
        envs: Envs,
        targets: Targets,
        values: Values<T>,
        field: Field,
        features: Needs,
    ) -> Result<(), Error> {
        let needs = |group: &Group, items: &[u32], config: &mut Config| {
            config.varied |= !items.is_empty();
            items.iter().for_each(|&item| features(group, item, &mut config.features));
            Ok(())
        };
        self.write(envs, Write { targets, data: values.0, form: T::FORM, field, needs: &needs })
    }
}
