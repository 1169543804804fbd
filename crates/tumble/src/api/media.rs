//! The calls that change the water and the air.

use crate::api::randomise::effect;
use crate::api::write::{Field, Targets, range_of};
use crate::pack::features::calls;
use crate::runtime::group::Group;
use crate::{Air, Envs, Error, Simulation, Value, Values, Water, Waves};
use glam::Vec3;
use std::mem::offset_of;
use tumble_shaders::Operation;
use tumble_shaders::contract::MediaParameters;

/// The setter for a line of an item's table. The scene must have the medium.
macro_rules! setter {
    ($item:ident in $medium:ident, $doc:tt $field:ident: $type:tt $form:tt []) => {};
    (
        $item:ident in $medium:ident, [$($doc:tt)*] $field:ident: $type:tt $form:tt
        [$name:ident($value:ty, $effect:ident, $packed:ident)]
    ) => {
        #[doc = concat!("Sets `", stringify!($field), "` of the [`", stringify!($item), "`].")]
        $($doc)*
        pub fn $name(&mut self, envs: impl Into<Envs>, values: impl Into<Values<$value>>) -> Result<(), Error> {
            let field = Field {
                first_word: offset_of!(MediaParameters, $packed) as u32 / 4,
                range: range_of!($item.$field),
                ..Field::new(stringify!($packed), Operation::Media, effect::$effect)
            };
            let is_there = |group: &Group| group.scene.settings.$medium.is_some();
            self.set_medium::<$value>(envs.into(), values.into(), field, stringify!($medium), is_there)
        }
    };
}

macro_rules! of_water { ($($line:tt)*) => { setter! { Water in water, $($line)* } }; }
macro_rules! of_waves { ($($line:tt)*) => { setter! { Waves in water, $($line)* } }; }
macro_rules! of_air { ($($line:tt)*) => { setter! { Air in air, $($line)* } }; }

/// # Water and air
///
/// Each of these takes one value for all the environments, or one for each, and outlasts resets like what is
/// [randomised](Simulation::set_mass). The scene must have that [`Water`] or [`Air`]. They wake every body.
///
/// Water that the scene gave no [`Waves`] has ones of no height, which are 10 m long and run along X. If their direction
/// has no horizontal part, the whole surface rises and falls.
///
/// ```
/// use tumble::{Body, Collider, Gpu, Scene, Settings, Simulation, Water};
///
/// let mut scene = Scene::with_settings(Settings::default().water(Water::new(0.)));
/// let buoy = scene.add_body(Body::dynamic().collider(Collider::ball(0.2).density(500.)));
/// let mut sim = Simulation::new(&Gpu::new()?, &scene, 2)?;
/// sim.set_water_level(.., [0., 3.])?;
/// sim.step(600)?;
/// assert!((sim.read()?.body(1, buoy)?.position.y - 3.).abs() < 0.05);
/// # Ok::<(), tumble::Error>(())
/// ```
impl Simulation {
    tumble_scene::water_properties!(of_water);
    tumble_scene::waves_properties!(of_waves);
    tumble_scene::air_properties!(of_air);

    fn set_medium<T: Value>(
        &mut self,
        envs: Envs,
        values: Values<T>,
        field: Field,
        medium: &'static str,
        is_there: fn(&Group) -> bool,
    ) -> Result<(), Error> {
        if self.parts(&self.select(envs.clone())?).iter().any(|(group, _)| !is_there(&self.groups[*group])) {
            return Err(Error::invalid(
                "settings",
                medium,
                "unset",
                format!("the scene needs it for a {}", field.name),
            ));
        }
        self.randomise(envs, Targets::Environment, values, field, calls::nothing)
    }
}
