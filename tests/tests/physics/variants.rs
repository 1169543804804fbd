//! A shape and a scale for each environment.

use tumble::glam::{Quat, Vec3, vec3};
use tumble::{Body, Collider, FrictionCone, Output, Query, Ray, Scene, Shape, Shot, Variant};
use tumble::{CameraSensor, Probes, Site};
use tumble_tests::*;

/// Each with its half height.
fn shapes() -> [(Shape, f32); 5] {
    let ring = |at: u32| Quat::from_rotation_y((at / 2) as f32 * 0.9) * vec3(0.3, 0.2 * (at % 2) as f32 - 0.1, 0.0);
    let feet = [-0.18, 0.18].map(|side| (box_hull(vec3(0.1, 0.12, 0.3)).into(), side * Vec3::X, Quat::IDENTITY));
    [
        (Collider::cuboid(0.3, 0.15, 0.2).shape, 0.15),
        (Collider::cylinder(0.1, 0.25).shape, 0.1),
        (box_hull(vec3(0.2, 0.08, 0.3)).into(), 0.08),
        (tumble::Hull::new(&Vec::from_iter((0..14).map(ring))).unwrap().into(), 0.1),
        (tumble::Compound::new(feet).unwrap().into(), 0.12),
    ]
}

fn object(height: f32) -> Body {
    body_at(vec3(0.01, height, 0.02), Collider::of_variants(shapes().map(|own| Variant::new(own.0))))
}

#[test]
fn every_pair_of_scaled_variants_stands_one_on_the_other() {
    for mut scene in [Scene::new(), soft_scene(FrictionCone::Pyramidal)] {
        scene.add_collider(box_mesh(vec3(3.0, 0.5, 3.0)).position(-0.5 * Vec3::Y));
        let bodies = [scene.add_body(object(1.0)), scene.add_body(object(2.0))];
        let chosen = |env: usize| [(env / 5, 1.0 + 0.03 * env as f32), (env % 5, 1.2 - 0.02 * env as f32)];
        let heights = |env: usize| {
            let [low, high] = chosen(env).map(|(place, scale)| shapes()[place].1 * scale);
            [low, 2.0 * low + high]
        };
        for arrangement in key_arrangements() {
            let mut run = arrangement.start_batch(&scene, 25);
            run.sim.set_variant(.., bodies, Vec::from_iter((0..25).flat_map(chosen).map(|own| own.0 as u32))).unwrap();
            run.sim.set_scale(.., bodies, Vec::from_iter((0..25).flat_map(chosen).map(|own| own.1))).unwrap();
            let starts = (0..25).flat_map(heights).map(|height| vec3(0.02 * height, 1.05 * height, 0.0));
            run.sim.set_position(.., bodies, Vec::from_iter(starts)).unwrap();
            let state = run.seconds(1.5);
            for (env, level) in (0..25).flat_map(|env| [(env, 0), (env, 1)]) {
                let own = state.at(env, bodies[level]);
                assert_near((env, level), own.position.y, heights(env)[level], 0.004);
                assert_near((env, level), own.angular_velocity.length(), 0.0, 0.02);
            }
        }
    }
}

#[test]
fn rays_and_cameras_meet_each_environments_own_shape() {
    let mut scene = weightless();
    let body = scene.add_body(object(0.0));
    let above = Site::default().position(vec3(0.22, 2.0, 0.02)).rotation(Quat::from_rotation_arc(Vec3::Z, Vec3::Y));
    scene.cameras.push(CameraSensor::new(&above).field_of_view(1.5));
    for arrangement in ARRANGEMENTS {
        let mut sim = arrangement.start_batch(&scene, 5).sim;
        sim.set_variant(.., body, [0, 1, 2, 3, 4]).unwrap();
        sim.set_scale(.., body, 1.7).unwrap();
        let hits = sim.query(.., &Query::ray_hits(Probes::new([Ray::new(above.position, Vec3::NEG_Y, 9.0)]))).unwrap();
        let buffer = upload(&[0u32; 5 * 18]);
        let shot = Shot::new(0, [3, 3]).outputs([Output::Segmentation, Output::Depth]);
        sim.query_into(.., &Query::images(shot), buffer.slice(..)).unwrap();
        sim.wait().unwrap();
        for (env, (images, (_, half))) in download::<u32>(&buffer).chunks(18).zip(shapes()).enumerate() {
            assert_eq!([images[4], images[0]], [0, u32::MAX], "{env}");
            assert_near(env, f32::from_bits(images[13]), 2.0 - 1.7 * half, 1e-4);
            assert_near(env, hits.values()[env].unwrap().distance, 2.0 - 1.7 * half, 1e-4);
        }
    }
}
