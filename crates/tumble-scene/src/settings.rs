use crate::{Air, CombineRule, ContactModel, FrictionCone, Integrator, Merge, SelectiveWake, Sleep, Water};
use glam::Vec3;
use std::collections::BTreeSet;

/// Where friction acts in a contact of several points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FrictionModel {
    /// At each point.
    #[default]
    Coulomb,
    /// Once, amid the points that bear load, with a torque against twisting. A little faster.
    Simplified,
}

impl FrictionModel {
    /// The word for this model in scene files and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Coulomb => "coulomb",
            Self::Simplified => "simplified",
        }
    }
}

/// What applies to a whole scene. Each field has a method of the same name that sets it.
///
/// The tolerances are in metres and metres a second whatever the scene's unit: the engine multiplies them by
/// `length_unit`.
///
/// A setting is *set* if it differs from its default, or was given by its method or by a scene file. The others may be
/// [adopted from an assembly](crate::Scene::add_assembly).
///
/// ```
/// use tumble_scene::{Scene, Settings};
///
/// let in_centimetres = Scene::with_settings(Settings::default().length_unit(100.).substeps(8));
/// assert_eq!(in_centimetres.settings.effective_gravity().y.round(), -981.);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Whether the scene is 2D: everything lies and moves in the XY plane.
    pub planar: bool,
    /// Seconds a step. Collisions are found once a step.
    pub time_step: f32,
    /// Solver passes a step. More make contacts stiffer.
    pub substeps: u32,
    /// In the scene's units. Unset, it is 9.81 m/s² along -Y.
    pub gravity: Option<Vec3>,
    /// How many of the scene's units make a metre: 100 for a scene in centimetres.
    pub length_unit: f32,
    /// How contacts, limits and constraints are turned into forces.
    pub contact_model: ContactModel,
    /// The friction cone of MuJoCo's model.
    pub cone: FrictionCone,
    /// The integrator of MuJoCo's model.
    pub integrator: Integrator,
    /// In MuJoCo's model, how many times harder a contact is along its surface than along its normal.
    pub impratio: f32,
    /// Where friction acts.
    pub friction_model: FrictionModel,
    /// The rule for colliders that have none of their own.
    pub friction_combine: CombineRule,
    /// The rule for colliders that have none of their own.
    pub restitution_combine: CombineRule,
    /// The natural frequency of a contact in Hz, doubled against bodies that it cannot push. Unset, it is an eighth
    /// of the substep rate, 30 Hz at the default step, and contacts slowly take up their sag. Set, they are plain springs.
    pub contact_frequency: Option<f32>,
    /// The damping ratio of a contact.
    pub contact_damping_ratio: f32,
    /// The fastest that overlapping bodies are pushed apart.
    pub max_push_speed: f32,
    /// Depths that differ by less than this count as equal when contact points are chosen.
    pub contact_slop: f32,
    /// Contacts begin at this gap, plus the distance that the pair closes in a step.
    pub contact_margin: f32,
    /// A pair keeps its contact points until it has moved this far. 0 finds them anew at every step.
    pub contact_recycling: f32,
    /// Impacts slower than this do not bounce.
    pub restitution_threshold: f32,
    /// For particles whose set and system give none; per cubic unit, or square unit in 2D. Unset, it is 1000 kg/m³.
    pub particle_density: Option<f32>,
    /// The rule for bodies that have none of their own. It is off by default.
    pub sleep: Sleep,
    /// Unset, all that touch or are joined sleep and wake together.
    pub selective_wake: Option<SelectiveWake>,
    /// The rule for bodies that have none of their own, and can merge. It is off by default.
    pub merge: Merge,
    /// The water that bodies float in.
    pub water: Option<Water>,
    /// The air that they fly through.
    pub air: Option<Air>,
    pub(crate) given: Given,
}

/// The keys that were given a value, which may be the default. It says nothing of the world, so all are equal.
#[derive(Clone, Debug, Default)]
pub(crate) struct Given(BTreeSet<&'static str>);

impl PartialEq for Given {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

// The contact constants are Box3D's (Erin Catto), apart from the recycling distance and the restitution threshold.
impl Default for Settings {
    fn default() -> Self {
        Self {
            planar: false,
            time_step: 1.0 / 60.0,
            substeps: 4,
            gravity: None,
            length_unit: 1.0,
            contact_model: ContactModel::Rigid,
            cone: FrictionCone::Pyramidal,
            integrator: Integrator::Euler,
            impratio: 1.0,
            friction_model: FrictionModel::Coulomb,
            friction_combine: CombineRule::Average,
            restitution_combine: CombineRule::Average,
            contact_frequency: None,
            contact_damping_ratio: 10.0,
            max_push_speed: 3.0,
            contact_slop: 0.005,
            contact_margin: 0.02,
            contact_recycling: 0.005,
            restitution_threshold: 0.25,
            particle_density: None,
            sleep: Sleep::off(),
            selective_wake: None,
            merge: Merge::off(),
            water: None,
            air: None,
            given: Given::default(),
        }
    }
}

impl Settings {
    /// The gravity that applies, in the scene's units.
    pub fn effective_gravity(&self) -> Vec3 {
        self.gravity.unwrap_or(Vec3::new(0.0, -9.81 * self.length_unit, 0.0))
    }

    /// 1000 kg/m³ in the scene's units, or 1000 kg/m² in a planar scene: the default of every density.
    pub fn default_density(&self) -> f64 {
        1000.0 / f64::from(self.length_unit).powi(if self.planar { 2 } else { 3 })
    }

    /// Makes a setting count as set, even at its default.
    pub(crate) fn mark_set(&mut self, key: &'static str) {
        if Self::DEFAULTED.contains(&key) {
            self.given.0.insert(key);
        }
    }
}

macro_rules! keys {
    (
        defaulted { $($(#[$doc:meta])* $field:ident: $type:ty,)* }
        optional { $($(#[$optional_doc:meta])* $optional:ident: $optional_type:ty,)* }
    ) => {
        impl Settings {
            const DEFAULTED: &[&str] = &[$(stringify!($field)),*];
            /// The names of all fields, which are their keys in a scene file.
            pub(crate) const KEYS: &[&str] = &[$(stringify!($field),)* $(stringify!($optional)),*];

            $(
                $(#[$doc])*
                #[must_use]
                pub fn $field(mut self, $field: $type) -> Self {
                    self.$field = $field;
                    self.mark_set(stringify!($field));
                    self
                }
            )*

            setters! { $($(#[$optional_doc])* $optional: $optional_type,)* }

            /// Whether a field differs from its default, or was given by its method or by a file.
            #[doc(hidden)]
            pub fn is_set(&self, key: &str) -> bool {
                self.given.0.contains(key) || !self.agrees_with(&Self::default(), key)
            }

            pub(crate) fn agrees_with(&self, other: &Self, key: &str) -> bool {
                match key {
                    $(stringify!($field) => self.$field == other.$field,)*
                    $(stringify!($optional) => self.$optional == other.$optional,)*
                    _ => true,
                }
            }

            /// Sets one field to another's value.
            pub(crate) fn take_from(&mut self, other: &Self, key: &'static str) {
                match key {
                    $(stringify!($field) => self.$field = other.$field,)*
                    $(stringify!($optional) => self.$optional = other.$optional,)*
                    _ => {}
                }
                self.mark_set(key);
            }
        }
    };
}

keys! {
    defaulted {
        /// Sets whether the scene is 2D.
        planar: bool,
        /// Sets the seconds a step.
        time_step: f32,
        /// Sets the substeps a step.
        substeps: u32,
        /// Sets the units in a metre.
        length_unit: f32,
        /// Sets the contact model.
        contact_model: ContactModel,
        /// Sets the friction cone of MuJoCo's model.
        cone: FrictionCone,
        /// Sets the integrator of MuJoCo's model.
        integrator: Integrator,
        /// Sets the ratio of frictional to normal impedance.
        impratio: f32,
        /// Sets the friction model.
        friction_model: FrictionModel,
        /// Sets the default rule for friction.
        friction_combine: CombineRule,
        /// Sets the default rule for restitution.
        restitution_combine: CombineRule,
        /// Sets the contact damping ratio.
        contact_damping_ratio: f32,
        /// Sets the fastest push-out.
        max_push_speed: f32,
        /// Sets the slop.
        contact_slop: f32,
        /// Sets the margin.
        contact_margin: f32,
        /// Sets the recycling distance.
        contact_recycling: f32,
        /// Sets the slowest impact that bounces.
        restitution_threshold: f32,
        /// Sets when bodies sleep.
        sleep: Sleep,
        /// Sets when bodies merge.
        merge: Merge,
    }
    optional {
        /// Sets gravity.
        gravity: Vec3,
        /// Sets the contact frequency.
        contact_frequency: f32,
        /// Sets the default density of particles.
        particle_density: f32,
        /// Limits what a wake reaches.
        selective_wake: SelectiveWake,
        /// Sets the water.
        water: Water,
        /// Sets the air.
        air: Air,
    }
}
