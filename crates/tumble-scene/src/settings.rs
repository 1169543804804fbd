use crate::property::{Properties, Value};
use crate::{Air, CombineRule, ContactModel, FrictionCone, Integrator, Merge, SelectiveWake, Sleep, Water};
use glam::Vec3;
use std::collections::BTreeSet;

/// Where friction acts in a contact of several points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FrictionModel {
    /// Friction acts at each point.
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

properties! {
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
        pub(crate) given: Given = Given::default(),
    }
    fn with_defaults();
    // The contact constants are Box3D's (Erin Catto), apart from the recycling distance and the restitution threshold.
    table settings_properties, prefix "" {
        /// Whether the scene is 2D: everything lies and moves in the XY plane.
        planar: bool = false, Any;
        /// Seconds a step. Collisions are found once a step.
        time_step: f32 = 1.0 / 60.0, Positive;
        /// Solver passes a step. More make contacts and free-form joints stiffer. Unless it is set, a scene gets as many more
        /// as [it needs](crate::Scene::substeps).
        substeps: u32 = 4, Count(1, 1024);
        /// The acceleration of gravity, in the scene's units. Unset, it is 9.81 m/s² along -Y.
        gravity: Option<Vec3> = None, Any;
        /// How many of the scene's units make a metre: 100 for a scene in centimetres.
        length_unit: f32 = 1.0, Positive;
        /// How contacts, limits and constraints are turned into forces.
        contact_model: ContactModel = ContactModel::Rigid, Any;
        /// The friction cone of MuJoCo's model.
        cone: FrictionCone = FrictionCone::Pyramidal, Any;
        /// The integrator of MuJoCo's model.
        integrator: Integrator = Integrator::Euler, Any;
        /// In MuJoCo's model, how many times harder a contact is along its surface than along its normal.
        impratio: f32 = 1.0, Positive;
        /// Whether bodies outside articulations move by leapfrog, which is of second order: a constant force is followed
        /// exactly, and a spring closely. Impacts may sink in by half a substep's travel. Only in the rigid model.
        leapfrog: bool = false, Any;
        /// Bullet's habits. Frictions and restitutions multiply, unless their rules are set. A plain number for a body's
        /// damping, in a file or a call, is the fraction of its speed that it loses each second.
        like_bullet: bool = false, Any;
        /// Where friction acts.
        friction_model: FrictionModel = FrictionModel::Coulomb, Any;
        /// How frictions combine, for colliders that have no rule of their own.
        friction_combine: CombineRule = CombineRule::Average, Any;
        /// How restitutions combine, for colliders that have no rule of their own.
        restitution_combine: CombineRule = CombineRule::Average, Any;
        /// The natural frequency of a contact in Hz, doubled against bodies that it cannot push. Unset, it is an eighth
        /// of the substep rate, 30 Hz at the default step, and contacts slowly take up their sag. Set, they are plain springs.
        contact_frequency: Option<f32> = None, Positive;
        /// The damping ratio of a contact.
        contact_damping_ratio: f32 = 10.0, NotNegative;
        /// The fastest that overlapping bodies are pushed apart.
        max_push_speed: f32 = 3.0, NotNegative;
        /// Depths that differ by less than this count as equal when contact points are chosen.
        contact_slop: f32 = 0.005, Positive;
        /// Contacts begin at this gap, plus the distance that the pair closes in a step.
        contact_margin: f32 = 0.02, NotNegative;
        /// A pair keeps its contact points until it has moved this far. 0 finds them anew at every step.
        contact_recycling: f32 = 0.005, NotNegative;
        /// Impacts slower than this do not bounce.
        restitution_threshold: f32 = 0.25, NotNegative;
        /// Contacts have events only if they begin at this speed or more, unless a collider gives its own; infinite for none.
        event_threshold: f32 = 0.0, Bound;
        /// The density of particles whose set and system give none. Unset, it is 1000 kg/m³, or 1000 kg/m² in 2D.
        particle_density: Option<f32> = None, Positive;
        /// When bodies sleep, unless they have a rule of their own. It is off by default.
        sleep: Sleep = Sleep::off(), Any;
        /// Limits how far a wake spreads, for bodies that have no rule of their own. Unset, all bodies that touch or are joined sleep and wake together.
        selective_wake: Option<SelectiveWake> = None, Any;
        /// When bodies merge, unless they have a rule of their own or cannot merge. It is off by default.
        merge: Merge = Merge::off(), Any;
        /// The water that bodies float in.
        water: Option<Water> = None, Any;
        /// The air that bodies fly through.
        air: Option<Air> = None, Any;
    }
}

/// The keys that were given a value, which may be the default. It says nothing of the world, so all are equal.
#[derive(Clone, Debug, Default)]
pub(crate) struct Given(BTreeSet<&'static str>);

impl PartialEq for Given {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::with_defaults()
    }
}

/// Like `builder_method`, and the setting then counts as set.
macro_rules! setting_method {
    ([$($doc:tt)*] $field:ident: [$type:tt $($option:tt)?] $form:tt $setter:tt) => {
        #[doc = concat!("Sets `", stringify!($field), "`.")]
        $($doc)*
        #[must_use]
        pub fn $field(mut self, $field: $type) -> Self {
            self.$field = $field.into();
            self.mark_set(stringify!($field));
            self
        }
    };
}

impl Settings {
    settings_properties!(setting_method);

    /// The gravity that applies, in the scene's units.
    pub fn effective_gravity(&self) -> Vec3 {
        self.gravity.unwrap_or(Vec3::new(0.0, -9.81 * self.length_unit, 0.0))
    }

    /// How frictions combine, for colliders that have no rule of their own.
    pub fn effective_friction_combine(&self) -> CombineRule {
        self.combine("friction_combine", self.friction_combine)
    }

    /// The same for restitutions.
    pub fn effective_restitution_combine(&self) -> CombineRule {
        self.combine("restitution_combine", self.restitution_combine)
    }

    fn combine(&self, key: &str, rule: CombineRule) -> CombineRule {
        if self.like_bullet && !self.is_set(key) { CombineRule::Multiply } else { rule }
    }

    /// The world's axis that points most against gravity. It is Y in a planar scene, and where there is no gravity.
    pub fn up(&self) -> Vec3 {
        let against = -self.effective_gravity();
        let axis = Vec3::AXES[against.abs().max_position()];
        if self.planar || against == Vec3::ZERO { Vec3::Y } else { axis * axis.dot(against).signum() + Vec3::ZERO }
    }

    /// 1000 kg/m³ in the scene's units, or 1000 kg/m² in a planar scene: the default of every density.
    pub fn default_density(&self) -> f64 {
        1000.0 / f64::from(self.length_unit).powi(if self.planar { 2 } else { 3 })
    }

    /// Whether a field differs from its default, or was given by its method or by a file.
    #[doc(hidden)]
    pub fn is_set(&self, key: &str) -> bool {
        self.given.0.contains(key) || !self.agrees_with(&Self::default(), key)
    }

    /// Makes a setting count as set, even at its default. An optional one is set exactly when it has a value.
    pub(crate) fn mark_set(&mut self, key: &'static str) {
        if Self::PROPERTIES.iter().any(|property| property.name == key && !property.is_optional) {
            self.given.0.insert(key);
        }
    }

    fn value(&self, key: &str) -> Option<&dyn Value> {
        self.values().find_map(|(property, value)| (property.name == key).then_some(value))
    }

    pub(crate) fn agrees_with(&self, other: &Self, key: &str) -> bool {
        self.value(key).zip(other.value(key)).is_none_or(|(own, theirs)| own.equals(theirs))
    }

    /// Sets one field to another's value.
    pub(crate) fn take_from(&mut self, other: &Self, key: &'static str) {
        let own = self.values_mut().find(|(property, _)| property.name == key);
        if let Some(((_, own), theirs)) = own.zip(other.value(key)) {
            own.assign(theirs);
        }
        self.mark_set(key);
    }
}
