//! Packs a scene's parameters as `shaders/common/tables.wgsl` reads them. What follows from them is left for the GPU to
//! derive.

use crate::pack::atlas::Atlas;
use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Vec3};
use tumble_scene::{Body, Collider, ParticleCoupling, Scene, Settings};

/// Stands in for a damping rate that stops a body at once.
pub const FASTEST_DAMPING: f32 = 1e20;

pub const GIVEN_MASS: u32 = 1;
pub const GIVEN_CENTER: u32 = 2;
pub const GIVEN_INERTIA: u32 = 4;
const CONTINUOUS: u32 = 8;
const UNCOUPLED: u32 = 16;
const ONE_WAY: u32 = 32;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct SettingRow {
    pub gravity: Vec3,
    pub time_step: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct BodyRows {
    pub center_of_mass: Vec3,
    pub mass: f32,
    moments: Vec3,
    pub gravity_scale: f32,
    products: Vec3,
    reach: f32,
    linear_factor: Vec3,
    pub linear_damping: f32,
    angular_factor: Vec3,
    pub angular_damping: f32,
    dominance: i32,
    given: u32,
    sweep: [f32; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ColliderRows {
    pub size_x: f32,
    pub size_y: f32,
    size_z: f32,
    pub radius: f32,
    position: Vec3,
    pub enabled: f32,
    rotation: [f32; 4],
    pub friction: f32,
    pub restitution: f32,
    pub rolling_resistance: f32,
    pub density: f32,
    pub surface_velocity: Vec3,
    rest_offset: f32,
}

impl SettingRow {
    pub fn of(settings: &Settings) -> Self {
        Self { gravity: settings.effective_gravity(), time_step: settings.time_step }
    }
}

impl BodyRows {
    pub fn of(body: &Body, settings: &Settings) -> Self {
        let [sliding, turning] = if settings.planar { [Vec3::new(1.0, 1.0, 0.0), Vec3::Z] } else { [Vec3::ONE; 2] };
        let inertia = body.inertia.map_or(Mat3::ZERO, |given| given * 0.5 + given.transpose() * 0.5);
        let given = |is_given: bool, flag| if is_given { flag } else { 0 };
        Self {
            center_of_mass: body.center_of_mass.unwrap_or_default(),
            mass: body.mass.unwrap_or_default(),
            moments: inertia.diagonal(),
            gravity_scale: body.gravity_scale,
            products: Vec3::new(inertia.x_axis.y, inertia.x_axis.z, inertia.y_axis.z),
            linear_factor: body.linear_factor * sliding,
            linear_damping: body.linear_damping.rate().min(FASTEST_DAMPING),
            angular_factor: body.angular_factor * turning,
            angular_damping: body.angular_damping.rate().min(FASTEST_DAMPING),
            dominance: body.dominance.into(),
            given: given(body.mass.is_some(), GIVEN_MASS)
                | given(body.center_of_mass.is_some(), GIVEN_CENTER)
                | given(body.inertia.is_some(), GIVEN_INERTIA)
                | given(body.ccd, CONTINUOUS)
                | given(body.particle_coupling == ParticleCoupling::None, UNCOUPLED)
                | given(body.particle_coupling == ParticleCoupling::OneWay, ONE_WAY),
            sweep: [body.ccd_radius, body.ccd_threshold].map(|given| given.unwrap_or(-1.0)),
            ..Self::zeroed()
        }
    }
}

impl ColliderRows {
    pub fn of(collider: &Collider, settings: &Settings, atlas: &Atlas) -> Self {
        let geometry = atlas.geometry(&collider.shape);
        let (size, radius) = geometry.size_and_radius();
        let water = settings.default_density() as f32;
        Self {
            size_x: size.x,
            size_y: size.y,
            size_z: size.z,
            radius,
            position: collider.position + collider.rotation.normalize() * geometry.center,
            enabled: 1.0,
            rotation: collider.rotation.normalize().to_array(),
            friction: collider.friction,
            restitution: collider.restitution,
            rolling_resistance: collider.rolling_resistance,
            density: collider.density.unwrap_or(if collider.sensor { 0.0 } else { water }),
            surface_velocity: collider.surface_velocity,
            rest_offset: collider.rest_offset,
        }
    }
}

/// The width of a typical collider, or more if the sorting grid's 1,024 cells would not span the scene.
pub fn cell_size(scene: &Scene, atlas: &Atlas) -> f32 {
    let mut extents = Vec::from_iter(scene.colliders().map(|(.., collider)| atlas.geometry(&collider.shape).extent));
    extents.sort_by(f32::total_cmp);
    let places =
        scene.bodies().map(|(_, body)| body.position).chain(scene.colliders().map(|(.., collider)| collider.position));
    let span = places.map(|place| place.abs().max_element()).fold(0.0, f32::max);
    extents.get(extents.len() / 2).map_or(1.0, |typical| typical.max(span / 512.0))
}
