//! The calls that change the water and the air.

use crate::api::write::{Field, Targets, range_of};
use crate::pack::features::calls;
use crate::runtime::group::Group;
use crate::runtime::job::Effect;
use crate::{Air, Envs, Error, Simulation, Value, Values, Water, Waves};
use glam::Vec3;
use std::mem::offset_of;
use tumble_shaders::Operation;
use tumble_shaders::contract::MediaParameters;

macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident($type:ty) => $medium:ident.$field:ident, $item:ident.$property:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(&mut self, envs: impl Into<Envs>, values: impl Into<Values<$type>>) -> Result<(), Error> {
            let field = Field {
                first_word: offset_of!(MediaParameters, $field) as u32 / 4,
                range: range_of!($item.$property),
                ..Field::new(stringify!($field), Operation::Media, Effect::Motion)
            };
            self.set_medium::<$type>(envs.into(), values.into(), field, stringify!($medium), |group| group.scene.settings.$medium.is_some())
        }
    )*};
}

/// # Water and air
///
/// Each of these takes one value for all the environments, or one for each, and outlasts resets like what is
/// [randomised](Simulation::set_mass). The scene must have that [`Water`] or [`Air`]. They wake every body.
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
    setters! {
        /// Sets the height of the water's surface at rest.
        set_water_level(f32) => water.water_level, Water.level;
        /// Sets the water's density.
        set_water_density(f32) => water.water_density, Water.density;
        /// Sets the velocity of the water's current.
        set_current(Vec3) => water.current, Water.current;
        /// Sets the water waves' height from the level to a crest. In a scene with no waves they are 10 m long, and run
        /// along X.
        set_wave_amplitude(f32) => water.wave_amplitude, Waves.amplitude;
        /// Sets the water waves' length, from crest to crest.
        set_wavelength(f32) => water.wavelength, Waves.wavelength;
        /// Sets which way the water waves run. If the direction has no horizontal part, the whole surface rises and
        /// falls.
        set_wave_direction(Vec3) => water.wave_direction, Waves.direction;
        /// Sets the air's density.
        set_air_density(f32) => air.air_density, Air.density;
        /// Sets the velocity of the scene's air.
        set_air_wind(Vec3) => air.wind, Air.wind;
    }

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
