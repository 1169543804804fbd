//! Bodies that walk.

use crate::validate::{Check, require};
use crate::{Body, BodyKind, Collider, Shape};
use std::f32::consts::FRAC_PI_2;

properties! {
    /// How a body walks; and its own builder. Each field has a method of the same name that sets it.
    ///
    /// A character is a dynamic body with one solid collider, a ball or a capsule. It never turns, sleeps or rubs on
    /// anything. In each step it speeds up towards the velocity that it has been given, relative to its ground, and follows
    /// that ground up and down. Up is against gravity. It pushes other bodies with at most its mass times its acceleration.
    ///
    /// ```
    /// use tumble_scene::{Body, Character, Collider};
    ///
    /// let player = Body::dynamic().mass(80.).collider(Collider::capsule(0.6, 0.3));
    /// let player = player.character(Character::new().step_height(0.25).max_slope(40f32.to_radians()));
    /// ```
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct Character {}
    fn with_defaults();
    table character_properties, prefix "character." {
        /// The steepest ground that it stands on and walks up, in radians. It slides down what is steeper.
        max_slope: f32 = 0.8, NotNegative;
        /// The highest step that it climbs. Unset, it is the collider's radius.
        step_height: Option<f32> = None, NotNegative;
        /// It stays on ground that falls away by this much in a step. Unset, it is a tenth more than the larger of the
        /// radius and the step height.
        snap: Option<f32> = None, NotNegative;
        /// How fast its velocity can change on the ground, in m/s² whatever the scene's unit.
        acceleration: f32 = 30.0, NotNegative;
        /// The same in the air.
        air_acceleration: f32 = 5.0, NotNegative;
    }
}

impl Default for Character {
    fn default() -> Self {
        Self::with_defaults()
    }
}

impl Character {
    /// One that walks up slopes of 45 degrees, and steps as high as its radius.
    pub fn new() -> Self {
        Self::default()
    }

    character_properties!(builder_method);
}

pub(crate) fn check(body: &Body, colliders: &[&Collider]) -> Check {
    let Some(own) = body.character else { return Ok(()) };
    let check = |holds, reason| require(holds, "character", format_args!("set"), reason);
    require(own.max_slope < FRAC_PI_2, "character.max_slope", own.max_slope, "it is in radians, and under pi / 2")?;
    check(body.kind == BodyKind::Dynamic, "a character must be dynamic")?;
    check(!body.asleep && body.sleep.is_none_or(|rule| !rule.enabled), "a character cannot sleep")?;
    check(body.added_mass.is_none(), "a character cannot have added mass")?;
    let is_round = |own: &Collider| matches!(own.shape, Shape::Ball { .. } | Shape::Capsule { .. });
    let solid = Vec::from_iter(colliders.iter().filter(|own| !own.sensor));
    let has_one = matches!(solid[..], [only] if is_round(only) && only.variants().is_empty());
    check(has_one, "a character must have one collider besides its sensors: a ball or a capsule, with no variants")
}
