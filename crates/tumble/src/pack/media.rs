//! The parameters of the water and the air.

use crate::pack::tables::pack_plain;
use crate::{Air, Collider, Settings, Water, Waves};
use glam::Vec3;
use tumble_shaders::contract::MediaParameters;

pub fn of_settings(settings: &Settings) -> MediaParameters {
    let (water, air) = (settings.water.unwrap_or(Water::new(0.0)), settings.air.unwrap_or(Air::new(0.0)));
    let waves = water.waves.unwrap_or(Waves::new(0.0, 10.0 * settings.length_unit, Vec3::X));
    let water = water.density(water.density.unwrap_or(settings.default_density() as f32));
    let mut packed = MediaParameters { viscosity: air.viscosity, ..MediaParameters::default() };
    pack_plain!(water_properties, water => packed);
    pack_plain!(waves_properties, waves => packed);
    pack_plain!(air_properties, air => packed);
    packed
}

/// A collider's buoyancy, drag, lift and skin drag, as `shaders/media/forces.wgsl` reads them.
pub fn roles(collider: &Collider) -> [f32; 4] {
    if collider.sensor {
        [0.0; 4]
    } else {
        [collider.buoyancy.into(), collider.drag, collider.lift, collider.skin_drag]
    }
}
