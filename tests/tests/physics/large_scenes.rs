//! Shapes and particles that are too large for one storage binding.

use crate::prelude::*;

fn small_device() -> Gpu {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 600_000, ..Default::default() };
    device_with(gpu().device().features(), limits)
}

/// Level, 12 m wide, and 1.8 MB on the device.
fn fine_floor() -> Mesh {
    let field = HeightField::new(121, &[0.0; 121 * 121], Vec2::splat(12.0)).unwrap();
    let (vertices, triangles) = catalogue::triangles_of(&field);
    Mesh::new(&vertices, &triangles).unwrap()
}

#[test]
fn shapes_that_pass_a_binding_collide_and_more_can_be_added() {
    let small = small_device();
    let hull_at = |x: f32, half: f32| body_at(vec3(x, 1.6, 0.3), Collider::new(box_hull(Vec3::splat(half))));
    let mut scene = Scene::new();
    scene
        .add_collider(Collider::new(HeightField::new(2, &[0.0; 4], Vec2::splat(2.0)).unwrap()).position(8.0 * Vec3::X));
    let on_field = scene.add_body(hull_at(8.0, 0.3));
    let on_mesh = scene.add_body(body_at(vec3(-5.0, 1.6, 5.0), Collider::ball(0.25)));
    for arrangement in key_arrangements() {
        let mut sim = arrangement.builder(&scene, 1).build(&small).unwrap();
        sim.step(2).unwrap();
        // The floor moves the shapes from a buffer to a texture, and the hulls follow it there.
        sim.add_body(.., Body::fixed().position(Vec3::Y).collider(Collider::new(fine_floor()))).unwrap();
        let added = [0.1, 0.2].map(|half| sim.add_body(.., hull_at(20.0 * half, half)).unwrap());
        sim.step(90).unwrap();
        let state = sim.read().unwrap();
        for (body, height) in [(on_field, 0.3), (on_mesh, 1.25), (added[0], 1.1), (added[1], 1.2)] {
            let found = state.body(0, body).unwrap().position.y;
            assert!((found - height).abs() < 5e-3, "{arrangement:?}: {found} is not {height}");
        }
    }
}

#[test]
fn a_soft_body_or_cloth_that_passes_a_binding_is_refused_before_it_is_packed() {
    let small = small_device();
    let mut empty = Scene::new();
    let system = empty.add_particle_system(ParticleSystem::with_spacing(0.1));
    let [mut soft, mut cloth] = [empty.clone(), empty];
    let set = soft.add_particle_set(ParticleSet::new(system, SoftBody::new(1e5).into()));
    soft.fill(set, cube(0.75)).unwrap();
    let set = cloth.add_particle_set(ParticleSet::new(system, Cloth::default().into()));
    cloth.add_sheet(set, Vec3::ZERO, [7.5 * Vec3::X, 7.5 * Vec3::Z]).unwrap();
    for (scene, count) in [(soft, 21 * 21 * 21), (cloth, 101 * 101)] {
        let Err(error) = Simulation::builder(&scene, 1).build(&small) else { panic!("it was built") };
        assert!(error.to_string().starts_with(&format!("an environment with {count} particles needs")), "{error}");
    }
}
