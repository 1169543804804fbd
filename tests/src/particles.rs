//! What the tests of particles share.

use crate::{Arrangement, Run, with_every_shape};
use tumble::glam::{Vec3, vec3};
use tumble::{Cloth, Collider, Particle, ParticleSet, ParticleSetHandle, ParticleSystem, ParticleSystemHandle};
use tumble::{Plan, Query, Scene, Schedule};

/// What a scene with particles gets on a software adapter.
pub const WIDE: Arrangement = Arrangement(Schedule::Wide, Plan::Cpu);

/// In kg/m², as a shirt is.
pub const LIGHT: f32 = 0.15;

/// The scene with every kind of shape and of particle in it, switched off, so that scenarios share their pipelines.
pub fn with_every_particle(scene: &Scene) -> Scene {
    let mut scene = with_every_shape(scene);
    let off = scene.add_particle_system(ParticleSystem::with_spacing(1.0).enabled(false).substeps(1));
    let points = [Vec3::ZERO, Vec3::X, Vec3::Z];
    scene.add_particle_set(ParticleSet::fluid(off).points(points));
    scene.add_particle_set(ParticleSet::granular(off).points(points));
    scene.add_particle_set(ParticleSet::new(off, Cloth::default().triangles(vec![[0, 1, 2]]).into()).points(points));
    scene
}

/// Adds a set that fills a box from its lowest corner.
pub fn block(scene: &mut Scene, set: ParticleSet, corner: Vec3, size: Vec3) -> ParticleSetHandle {
    let (set, half) = (scene.add_particle_set(set), 0.5 * size);
    scene.fill(set, Collider::cuboid(half.x, half.y, half.z).position(corner + half)).unwrap();
    set
}

/// Adds a set that is a sheet, and pins to the world the points that a test picks.
pub fn sheet(
    scene: &mut Scene,
    set: ParticleSet,
    corner: Vec3,
    sides: [Vec3; 2],
    pins: impl Fn(Vec3) -> bool,
) -> ParticleSetHandle {
    let set = scene.woven(set, corner, sides).unwrap();
    scene.add_particle_set(if set.points.iter().copied().any(&pins) { set.pin(None, pins) } else { set })
}

/// A cloth as light as a shirt, in a system of its own.
pub fn light_sheet(
    scene: &mut Scene,
    system: ParticleSystem,
    corner: Vec3,
    sides: [Vec3; 2],
    pins: impl Fn(Vec3) -> bool,
) -> ParticleSetHandle {
    let system = scene.add_particle_system(system);
    let set = ParticleSet::new(system, Cloth::default().into()).mass(LIGHT * sides[0].cross(sides[1]).length());
    sheet(scene, set, corner, sides, pins)
}

/// A tank that is full of water to the height of its size.
pub fn pool(system: ParticleSystem, size: Vec3) -> (Scene, ParticleSystemHandle, ParticleSetHandle) {
    let mut scene = Scene::new();
    for wall in tumble::catalogue::tank(size) {
        scene.add_collider(wall);
    }
    let system = scene.add_particle_system(system);
    let water = block(&mut scene, ParticleSet::fluid(system), Vec3::ZERO, size);
    (scene, system, water)
}

/// A closed or open surface of revolution about Y with 24 sides, from pairs of a radius and a height.
pub fn lathe(profile: &[(f32, f32)]) -> Collider {
    let (sides, count) = (24, profile.len() as u32);
    let turn = |side: u32| tumble::glam::Quat::from_rotation_y(side as f32 * std::f32::consts::TAU / sides as f32);
    let vertices =
        Vec::from_iter((0..sides).flat_map(|side| profile.iter().map(move |&(x, y)| turn(side) * vec3(x, y, 0.0))));
    let strip = |(side, at): (u32, u32)| {
        let [own, next] = [side, (side + 1) % sides].map(|side| count * side + at);
        [[own, next, next + 1], [own, next + 1, own + 1]]
    };
    let triangles = (0..sides).flat_map(|side| (0..count - 1).map(move |at| (side, at))).flat_map(strip);
    crate::mesh_of(&vertices, &Vec::from_iter(triangles))
}

pub fn mean(particles: &[Particle], of: impl Fn(&Particle) -> Vec3) -> Vec3 {
    (particles.iter().map(|particle| of(particle).as_dvec3()).sum::<tumble::glam::DVec3>() / particles.len() as f64)
        .as_vec3()
}

pub fn most(particles: &[Particle], of: impl Fn(&Particle) -> f32) -> f32 {
    particles.iter().map(of).fold(f32::MIN, f32::max)
}

pub fn rms_speed(particles: &[Particle]) -> f32 {
    mean(particles, |particle| particle.velocity * particle.velocity).element_sum().sqrt()
}

impl Run {
    pub fn particles_in(&mut self, env: usize, set: ParticleSetHandle) -> Vec<Particle> {
        self.sim.query(env, &Query::particles(set)).unwrap().values().to_vec()
    }

    /// In environment 0, after so many more seconds.
    pub fn particles_after(&mut self, seconds: f32, set: ParticleSetHandle) -> Vec<Particle> {
        self.seconds(seconds);
        self.particles_in(0, set)
    }
}
