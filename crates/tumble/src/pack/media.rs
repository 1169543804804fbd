//! The parameters of the water and the air.

use crate::{Air, Collider, Settings, Water, Waves};
use glam::Vec3;
use tumble_shaders::contract::MediaParameters;

pub fn of_settings(settings: &Settings) -> MediaParameters {
    let (water, air) = (settings.water.unwrap_or(Water::new(0.0)), settings.air.unwrap_or(Air::new(0.0)));
    let waves = water.waves.unwrap_or(Waves::new(0.0, 10.0 * settings.length_unit, Vec3::X));
    MediaParameters {
        current: water.current,
        water_density: water.density.unwrap_or(settings.default_density() as f32),
        water_level: water.level,
        wave_amplitude: waves.amplitude,
        wavelength: waves.wavelength,
        wave_direction: waves.direction,
        wind: air.wind,
        air_density: air.density,
        viscosity: air.viscosity,
        ..MediaParameters::default()
    }
}

/// A collider's buoyancy, drag, lift and skin drag, as `shaders/media/forces.wgsl` reads them.
pub fn roles(collider: &Collider) -> [f32; 4] {
    if collider.sensor {
        [0.0; 4]
    } else {
        [collider.buoyancy.into(), collider.drag, collider.lift, collider.skin_drag]
    }
}
