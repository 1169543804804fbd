//! The shared scenes that have particles.

use crate::{Collider, ParticleMaterial, ParticleSet, ParticleSetHandle, ParticleSystem, Scene, SceneError, Shape};
use glam::{Vec3, vec3};

/// The spacing of the particles of [`dam`].
const DAM_SPACING: f32 = 0.02;

/// The floor and the four endless walls of a tank that reaches from the origin to this X and Z.
pub fn tank(size: Vec3) -> [Collider; 5] {
    let wall = |normal: Vec3| Collider::new(Shape::Plane { normal }).position(-normal.min(Vec3::ZERO) * size);
    [Vec3::Y, Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].map(wall)
}

/// The size of the tank of a [`wide_dam`].
pub fn dam_tank(side: usize, cubes: usize) -> Vec3 {
    (vec3(1.6, 1.0, 0.0) * (side as f32 + 1.0) / 33.0).with_z(DAM_SPACING * (side as f32 * cubes as f32 + 1.0))
}

/// A cube of water, so many particles a side, in a corner of a closed tank. The first is a spacing from each wall.
pub fn dam(side: usize) -> Result<(Scene, ParticleSetHandle), SceneError> {
    wide_dam(side, 1)
}

/// So many such cubes side by side, in a tank as much wider.
pub fn wide_dam(side: usize, cubes: usize) -> Result<(Scene, ParticleSetHandle), SceneError> {
    let (mut scene, size) = (Scene::new(), dam_tank(side, cubes));
    let half = 0.5 * DAM_SPACING * side as f32 * vec3(1.0, 1.0, cubes as f32);
    let lid = Collider::new(Shape::Plane { normal: Vec3::NEG_Y }).position(size);
    for wall in tank(size).into_iter().chain([lid]) {
        scene.add_collider(wall);
    }
    let resolution = ParticleSystem::with_spacing(DAM_SPACING).offsets(1.0).particle_contact;
    let system = ParticleSystem::new().particle_contact_offset(resolution);
    let system = scene.add_particle_system(system.material(ParticleMaterial::default().friction(0.5)));
    let water = scene.add_particles(ParticleSet::fluid(system).name("water"));
    scene.fill(water, Collider::cuboid(half.x, half.y, half.z).position(half + 0.5 * DAM_SPACING))?;
    Ok((scene, water))
}
