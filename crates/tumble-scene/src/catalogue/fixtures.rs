//! The scenes and figures that only the benchmarks and the tests need.

use super::{faceted_ball, tank, terrain, terrain_height};
use crate::{Body, BodyState, Collider, Compound, HeightField, Mesh, Scene, SceneError, Shape};
use crate::{Cloth, ParticleMaterial, ParticleSet, ParticleSetHandle, ParticleSystem};
use glam::{Quat, Vec3, vec3};

/// The spacing of the particles of a dam.
const DAM_SPACING: f32 = 0.02;

fn churn_lattice(bodies: usize) -> usize {
    (bodies as f64).cbrt().ceil() as usize
}

/// Half the inner width of the drum of [`churn_of`].
pub fn churn_half_width(bodies: usize) -> f32 {
    0.45 * churn_lattice(bodies) as f32
}

/// [`super::churn`] with other colliders, which take turns.
pub fn churn_of(bodies: usize, colliders: &[Collider]) -> Scene {
    let (n, half) = (churn_lattice(bodies), churn_half_width(bodies));
    let mut drum = Body::kinematic().name("drum").angular_velocity(0.5 * Vec3::Z);
    for axis in [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z] {
        let size = Vec3::splat(half + 1.0) - axis.abs() * (half + 0.5);
        drum = drum.collider(Collider::cuboid(size.x, size.y, size.z).position(axis * (half + 0.5)));
    }
    let mut scene = Scene::new();
    scene.add_body(drum);
    for i in 0..bodies {
        let cell = vec3((i % n) as f32, (i / (n * n)) as f32, (i / n % n) as f32);
        let collider = colliders.iter().cycle().nth((i + i / n + i / (n * n)) % colliders.len().max(1));
        let body = Body::dynamic().position(0.75 * (cell - 0.5 * (n - 1) as f32));
        scene.add_body(collider.cloned().into_iter().fold(body, Body::collider));
    }
    scene
}

/// The linear and angular velocity that a body of the `topple` benchmark starts with: components uniform in ±3.
pub fn topple_kick(env: usize, body: usize) -> (Vec3, Vec3) {
    // Rapier's runner draws from the same generator, so that both engines topple the same pyramids.
    let mut state = (env as u32).wrapping_mul(2_654_435_761);
    let mut uniform = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        3.0 * ((state >> 8) as f32 / 8_388_608.0 - 1.0)
    };
    let mut vector = || vec3(uniform(), uniform(), uniform());
    (0..=body).fold(Default::default(), |_, _| (vector(), vector()))
}

/// The size of the tank of a [`wide_dam`].
pub fn dam_tank(side: usize, cubes: usize) -> Vec3 {
    (vec3(1.6, 1.0, 0.0) * (side as f32 + 1.0) / 33.0).with_z(DAM_SPACING * (side as f32 * cubes as f32 + 1.0))
}

/// So many cubes of a [`super::dam`] side by side, in a tank as much wider.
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
    let water = scene.add_particle_set(ParticleSet::fluid(system).name("water"));
    scene.fill(water, Collider::cuboid(half.x, half.y, half.z).position(half + 0.5 * DAM_SPACING))?;
    Ok((scene, water))
}

/// The radius of the ball under the [`towel`].
pub const TOWEL_BALL: f32 = 0.08;
/// The distance between its particles.
pub const TOWEL_EDGE: f32 = 0.01;

/// A towel of 32 x 32 particles, a little off centre above a ball on the floor.
pub fn towel() -> Result<Scene, SceneError> {
    let (mut scene, side) = (Scene::new(), 31.0 * TOWEL_EDGE);
    scene.add_collider(Collider::plane());
    scene.add_collider(Collider::ball(TOWEL_BALL).position(TOWEL_BALL * Vec3::Y).friction(1.0));
    let system = ParticleSystem::with_spacing(TOWEL_EDGE / 0.75).material(ParticleMaterial::default().friction(1.0));
    let system = scene.add_particle_system(system);
    let set =
        scene.add_particle_set(ParticleSet::new(system, Cloth::default().self_collision(false).into()).mass(0.03));
    scene.add_sheet(set, vec3(0.003 - 0.5 * side, 0.18, 0.002 - 0.5 * side), [side * Vec3::X, side * Vec3::Z])?;
    Ok(scene)
}

/// The vertices and triangles that a height field stands for.
pub fn triangles_of(field: &HeightField) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    (field.vertices(), field.triangles())
}

/// Fifteen balls, capsules, cubes, cylinders and hulls of 32 points, and a [`terrain`] as a mesh. Each environment
/// places them by [`rolling_start`].
pub fn rolling(cells: usize, cell_size: f32) -> Result<Scene, SceneError> {
    let (vertices, triangles) = triangles_of(&terrain(cells, cell_size)?);
    let mut scene = Scene::new();
    scene.add_collider(Collider::new(Mesh::new(&vertices, &triangles)?));
    let colliders = [
        Collider::ball(0.25),
        Collider::capsule(0.15, 0.15),
        Collider::cuboid(0.2, 0.2, 0.2),
        Collider::cylinder(0.2, 0.25),
        Collider::new(faceted_ball(32, 0.28)?),
    ];
    for collider in colliders.iter().cycle().take(15) {
        scene.add_body(Body::dynamic().collider(collider.clone()));
    }
    Ok(scene)
}

/// Where a body of [`rolling`] starts on a terrain of this width: in a block of 5 x 3, somewhere in the middle half.
pub fn rolling_start(env: usize, body: usize, width: f32) -> BodyState {
    let ((spot, _), (velocity, spin)) = (topple_kick(env, 15), topple_kick(env, body));
    let at = spot * width / 12.0 + vec3((body % 5) as f32 - 2.0, 0.0, (body / 5) as f32 - 1.0);
    let state = BodyState::default().position(at.with_y(terrain_height(at.x, at.z) + 0.5));
    state.linear_velocity(velocity.with_y(0.0)).angular_velocity(spin)
}

/// Adds bodies that are switched off, with every kind of shape, a bounce and CCD. Scenes that have them share their
/// pipelines, whatever else they hold.
pub fn every_shape(scene: &mut Scene) -> Result<(), SceneError> {
    let field = terrain(1, 1.0)?;
    let (vertices, triangles) = triangles_of(&field);
    let parts = [Collider::capsule(1.0, 1.0), Collider::cuboid(1.0, 2.0, 3.0), Collider::cone(1.0, 1.0)];
    let shapes = parts.map(|part| part.shape).into_iter().chain([Shape::from(faceted_ball(4, 1.0)?)]);
    let compound = Compound::new(shapes.map(|shape| (shape, Vec3::ZERO, Quat::IDENTITY)))?;
    scene.add_body(Body::dynamic().enabled(false).ccd(true).collider(Collider::new(compound).restitution(0.5)));
    let fixed = [Collider::new(Mesh::new(&vertices, &triangles)?), Collider::new(field), Collider::plane()];
    scene.add_body(fixed.into_iter().fold(Body::fixed().enabled(false), Body::collider));
    Ok(())
}
