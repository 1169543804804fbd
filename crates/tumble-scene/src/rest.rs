//! When bodies fall asleep, and when they merge.

use crate::{Body, BodyKind, Settings};
use glam::Vec3;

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
pub struct Sleep {
    /// Whether the body may sleep.
    pub enabled: bool,
    /// Of the centre of mass, in m/s.
    pub linear_speed: f32,
    /// In m/s².
    pub linear_acceleration: f32,
    /// In rad/s.
    pub angular_speed: f32,
    /// In rad/s².
    pub angular_acceleration: f32,
    /// For how many steps in a row all four must hold: 1 to 65,535.
    pub steps: u32,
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
        // A ball that turns round on a slope of half a degree accelerates by 0.06 m/s², and must stay awake.
        let (linear_speed, linear_acceleration) = (0.01, 0.03);
        Self {
            enabled: false,
            linear_speed,
            linear_acceleration,
            angular_speed: 0.03,
            angular_acceleration: 0.2,
            steps: 30,
        }
    }

    setters! {
        /// Sets whether the body may sleep.
        enabled: bool,
        /// Sets the threshold of speed.
        linear_speed: f32,
        /// Sets the threshold of acceleration.
        linear_acceleration: f32,
        /// Sets the threshold of spin.
        angular_speed: f32,
        /// Sets the threshold of angular acceleration.
        angular_acceleration: f32,
        /// Sets the steps in a row.
        steps: u32,
    }
}

/// Lets a part of a heap sleep on while the rest moves. A body that sleeps stands firm, like a fixed one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SelectiveWake {
    /// A contact or a joint wakes a body only if the other body passes the sleeper's thresholds times this.
    pub scale: f32,
    /// Through how many contacts and joints a wake spreads: 0 to 23. With 1 it reaches the direct neighbours.
    pub depth: u32,
}

impl SelectiveWake {
    /// One with this depth, and a scale of 10.
    pub fn new(depth: u32) -> Self {
        Self { scale: 10.0, depth }
    }

    setters! {
        /// Sets the scale.
        scale: f32,
    }
}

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
pub struct Merge {
    /// Whether the body may merge.
    pub enabled: bool,
    /// Whether it leaves its group when it is pushed, a joint on it changes, or one of the limits below is passed.
    pub unmerge: bool,
    /// Of its centre of mass, in m/s² whatever the scene's unit.
    pub linear_acceleration: f32,
    /// In rad/s².
    pub angular_acceleration: f32,
    /// The relative motion at a contact with another body may be this many times the sleep thresholds.
    pub contact_scale: f32,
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
        Self { enabled: false, unmerge: true, linear_acceleration: 2.0, angular_acceleration: 5.0, contact_scale: 10.0 }
    }

    setters! {
        /// Sets whether the body may merge.
        enabled: bool,
        /// Sets whether it leaves by itself.
        unmerge: bool,
        /// Sets the acceleration at which it leaves.
        linear_acceleration: f32,
        /// Sets the angular acceleration at which it leaves.
        angular_acceleration: f32,
        /// Sets the scale for contacts.
        contact_scale: f32,
    }
}

impl Body {
    /// Its own rule, or else the scene's.
    pub fn effective_sleep(&self, settings: &Settings) -> Sleep {
        self.sleep.unwrap_or(settings.sleep)
    }

    /// Its own rule, or else the scene's, which is off for a body that cannot merge. Links never merge either.
    pub fn effective_merge(&self, settings: &Settings) -> Merge {
        self.merge.unwrap_or(settings.merge.enabled(settings.merge.enabled && self.bars_merging().is_none()))
    }

    /// Why it cannot be part of a larger rigid body.
    #[doc(hidden)]
    pub fn bars_merging(&self) -> Option<&'static str> {
        let has_factors = self.linear_factor != Vec3::ONE || self.angular_factor != Vec3::ONE;
        let is_special = has_factors || self.dominance != 0 || self.ccd || self.added_mass.is_some();
        let fixed = (self.kind == BodyKind::Fixed).then_some("a fixed body cannot merge, so make it kinematic");
        fixed.or(is_special.then_some("a body with factors, dominance, ccd or added mass cannot merge"))
    }
}
