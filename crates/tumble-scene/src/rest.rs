//! When bodies fall asleep, and when they merge.

use crate::{Body, BodyKind, Settings};
use glam::Vec3;

/// A contact counts its still steps in 16 bits.
const MOST_STEPS: u32 = 65_535;
/// Each step of a wake takes a bit of one word, and a pass.
pub const DEEPEST_WAKE: u32 = 23;

properties! {
    /// When a body counts as still, and whether it then sleeps. Each field has a method of the same name that sets it.
    ///
    /// Like the scene's tolerances, the thresholds are in metres whatever its unit. [`Merge`] uses them too.
    ///
    /// ```
    /// use tumble_scene::{Body, Scene, Settings, Sleep};
    ///
    /// let mut scene = Scene::with_settings(Settings::default().sleep(Sleep::on()));
    /// scene.add_body(Body::dynamic().sleep(Sleep::on().steps(120)));
    /// ```
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct Sleep {}
    fn with_defaults();
    table sleep_properties, prefix "sleep." {
        /// Whether the body may sleep.
        enabled: bool = false, Any;
        /// The threshold on the speed of the centre of mass, in m/s.
        linear_speed: f32 = 0.01, NotNegative;
        /// The threshold on its acceleration, in m/s². A ball that turns round on a slope of half a degree has 0.06, and
        /// must stay awake.
        linear_acceleration: f32 = 0.03, NotNegative;
        /// The threshold on the spin, in rad/s.
        angular_speed: f32 = 0.03, NotNegative;
        /// The threshold on the angular acceleration, in rad/s².
        angular_acceleration: f32 = 0.2, NotNegative;
        /// For how many steps in a row the body must stay under all four thresholds: 1 to 65,535.
        steps: u32 = 30, Count(1, MOST_STEPS);
    }
}

impl Default for Sleep {
    fn default() -> Self {
        Self::off()
    }
}

impl Sleep {
    /// The default thresholds, for a body that may sleep.
    pub fn on() -> Self {
        Self::off().enabled(true)
    }

    /// The default thresholds, for a body that never sleeps.
    pub fn off() -> Self {
        Self::with_defaults()
    }

    sleep_properties!(builder_method);
}

properties! {
    /// Lets a part of a heap sleep on while the rest moves. A body that sleeps stands firm, like a fixed one.
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct SelectiveWake {}
    fn with_defaults();
    table selective_wake_properties, prefix "selective_wake." {
        /// Off, the body sleeps and wakes with all that it touches, even if the scene's rule is selective.
        enabled: bool = true, Any;
        /// A contact or a joint wakes a body only if the other body passes the sleeper's thresholds times this.
        scale: f32 = 10.0, Positive;
        /// Through how many contacts and joints the body's wake spreads: 0 to 23. With 1 it reaches the direct neighbours.
        depth: u32 = 1, Count(0, DEEPEST_WAKE);
    }
}

impl SelectiveWake {
    /// A selective wake with this depth, and a scale of 10.
    pub fn new(depth: u32) -> Self {
        Self::with_defaults().depth(depth)
    }

    /// The rule of a body that does not wake selectively.
    pub fn off() -> Self {
        Self::with_defaults().enabled(false)
    }

    selective_wake_properties!(builder_method);
}

properties! {
    /// Whether a body becomes one with those that it rests against, and when it leaves them again. Each field has a method
    /// of the same name that sets it.
    ///
    /// Two bodies that both allow it merge once they have touched, and their relative motion has stayed under both of their
    /// [`Sleep`] thresholds, for that many steps. They wait up to as long again for their neighbours, so that a heap
    /// merges at once. A kinematic body carries its group.
    ///
    /// ```
    /// use tumble_scene::{Body, Merge};
    ///
    /// let strapped_down = Body::dynamic().merge(Merge::on().linear_acceleration(8.));
    /// ```
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct Merge {}
    fn with_defaults();
    table merge_properties, prefix "merge." {
        /// Whether the body may merge.
        enabled: bool = false, Any;
        /// Whether the body leaves its group when it is pushed, a joint on it changes, or one of the limits is passed.
        unmerge: bool = true, Any;
        /// The limit on the acceleration of the centre of mass, in m/s² whatever the scene's unit.
        linear_acceleration: f32 = 2.0, NotNegative;
        /// The limit on the angular acceleration, in rad/s².
        angular_acceleration: f32 = 5.0, NotNegative;
        /// The relative motion at a contact with another body may be this many times the sleep thresholds.
        contact_scale: f32 = 10.0, NotNegative;
    }
}

impl Default for Merge {
    fn default() -> Self {
        Self::off()
    }
}

impl Merge {
    /// A body that merges, and leaves again at the default limits.
    pub fn on() -> Self {
        Self::off().enabled(true)
    }

    /// A body that never merges.
    pub fn off() -> Self {
        Self::with_defaults()
    }

    merge_properties!(builder_method);
}

impl Body {
    /// The body's own rule for sleeping, or else the scene's. It is off for a character.
    pub fn effective_sleep(&self, settings: &Settings) -> Sleep {
        self.sleep.unwrap_or(settings.sleep.enabled(settings.sleep.enabled && self.character.is_none()))
    }

    /// The body's own rule for selective waking, or else the scene's, if that is on.
    pub fn effective_wake(&self, settings: &Settings) -> Option<SelectiveWake> {
        self.selective_wake.or(settings.selective_wake).filter(|own| own.enabled)
    }

    /// The body's own rule for merging, or else the scene's. It is off for a body that cannot merge. Links never do.
    pub fn effective_merge(&self, settings: &Settings) -> Merge {
        self.merge.unwrap_or(settings.merge.enabled(settings.merge.enabled && self.bars_merging().is_none()))
    }

    /// Why it cannot be part of a larger rigid body.
    #[doc(hidden)]
    pub fn bars_merging(&self) -> Option<&'static str> {
        let has_factors = self.linear_factor != Vec3::ONE || self.angular_factor != Vec3::ONE;
        let is_special = has_factors || self.dominance != 0 || self.ccd || self.added_mass.is_some();
        let fixed = (self.kind == BodyKind::Fixed).then_some("a fixed body cannot merge, so make it kinematic");
        fixed
            .or(self.character.map(|_| "a character cannot merge"))
            .or(is_special.then_some("a body with factors, dominance, ccd or added mass cannot merge"))
    }
}
