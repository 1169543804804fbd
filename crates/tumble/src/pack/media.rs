//! The parameters of the water and the air.

use crate::{Air, Collider, Settings, Water, Waves};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use tumble_shaders::Features;

/// The rows of `shaders/media/water.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct MediaRows {
    pub current: Vec3,
    pub water_density: f32,
    pub water_level: f32,
    pub wave_amplitude: f32,
    pub wavelength: [f32; 2],
    pub wave_direction: Vec3,
    padding: f32,
    pub wind: Vec3,
    pub air_density: f32,
    pub viscosity: [f32; 4],
}

impl MediaRows {
    pub fn of(settings: &Settings) -> Self {
        let (water, air) = (settings.water.unwrap_or(Water::new(0.0)), settings.air.unwrap_or(Air::new(0.0)));
        let waves = water.waves.unwrap_or(Waves::new(0.0, 10.0 * settings.length_unit, Vec3::X));
        Self {
            current: water.current,
            water_density: water.density.unwrap_or(settings.default_density() as f32),
            water_level: water.level,
            wave_amplitude: waves.amplitude,
            wavelength: [waves.wavelength, 0.0],
            wave_direction: waves.direction,
            padding: 0.0,
            wind: air.wind,
            air_density: air.density,
            viscosity: [air.viscosity, 0.0, 0.0, 0.0],
        }
    }
}

/// A collider's row in `shaders/media/forces.wgsl`.
pub fn roles(collider: &Collider) -> [f32; 4] {
    if collider.sensor {
        [0.0; 4]
    } else {
        [collider.buoyancy.into(), collider.drag, collider.lift, collider.skin_drag]
    }
}

pub fn note_features(features: &mut Features, settings: &Settings) {
    features.water |= settings.water.is_some();
    features.air |= settings.air.is_some_and(|air| !air.by_inertia);
    features.box_drag |= settings.air.is_some_and(|air| air.by_inertia);
}
