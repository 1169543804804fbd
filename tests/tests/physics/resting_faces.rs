//! Faces whose overlap has more corners than a manifold has points.

use crate::prelude::*;
use std::f32::consts::{PI, TAU};

fn prism(radius: f32, half_height: f32, corners: u32) -> Collider {
    let ring = (0..corners).map(|corner| radius * Vec2::from_angle(TAU * corner as f32 / corners as f32));
    let points = ring.flat_map(|at| [-half_height, half_height].map(|y| vec3(at.x, y, at.y)));
    Collider::new(Hull::new(&Vec::from_iter(points)).unwrap())
}

/// How far a regular polygon with a corner on the X axis reaches at an angle. With no corners it is a disc.
fn reach(corners: u32, angle: f32) -> f32 {
    let half = PI / corners as f32;
    if corners == 0 { 1.0 } else { half.cos() / (angle % (2.0 * half) - half).cos() }
}

#[test]
fn a_body_stays_on_a_post_until_its_centre_is_past_the_rim() {
    const SHARES: [f32; 4] = [0.8, 0.9, 0.94, 1.04];
    let (radius, mut scene, mut cases) = (0.05, Scene::new(), Vec::new());
    let tops = [
        (cube(radius), radius),
        (Collider::cuboid(2.0 * radius, 0.1 * radius, 3.0 * radius), 0.1 * radius),
        (Collider::cylinder(radius, radius), radius),
        (prism(radius, 0.3 * radius, 12), 0.3 * radius),
    ];
    for (corners, (top, half_height)) in [0, 7, 32].into_iter().flat_map(|own| tops.clone().map(|top| (own, top))) {
        let at = 10.0 * radius * cases.len() as f32 * Vec3::X;
        let post = if corners == 0 { Collider::cylinder(radius, radius) } else { prism(radius, radius, corners) };
        scene.add_collider(post.position(at - radius * Vec3::Y));
        cases.push((scene.add_body(body_at(at + half_height * Vec3::Y, top)), corners));
    }
    let (scene, envs) = (with_every_shape(&scene), length(16, 64));
    for arrangement in key_arrangements() {
        let mut rng = fastrand::Rng::with_seed(5);
        let mut run = arrangement.start_varied(&scene, envs, |env, body, state| {
            let Some(&(_, corners)) = cases.iter().find(|case| case.0 == body) else { return };
            let angle = TAU * rng.f32();
            state.position += SHARES[env % 4] * radius * reach(corners, angle) * vec3(angle.cos(), 0.0, angle.sin());
            state.rotation = Quat::from_rotation_y(TAU * rng.f32());
        });
        let (before, after) = (run.steps(0), run.seconds(2.0));
        for (env, &(body, corners)) in (0..envs).flat_map(|env| cases.iter().map(move |case| (env, case))) {
            let (share, moved) =
                (SHARES[env % 4], after.at(env, body).position.distance(before.at(env, body).position));
            assert_near(
                ("whether it fell", share, corners, body),
                f32::from(moved > 0.05 * radius),
                share.floor(),
                0.0,
            );
        }
    }
}

#[test]
fn a_pile_of_plates_that_lie_askew_comes_to_rest() {
    for radius in [0.0125, 0.1] {
        let (half, mut scene) = (0.2 * radius, Scene::new());
        scene.add_collider(Collider::plane());
        let square = Collider::cuboid(radius, half, radius);
        let plates = [square, prism(radius, half, 6), prism(radius, half, 32), Collider::cylinder(half, radius)];
        let mut bodies = Vec::new();
        for (place, level) in (0..plates.len()).flat_map(|place| (0..6).map(move |level| (place, level))) {
            let at = vec3(10.0 * radius * place as f32, half * (2 * level + 1) as f32, 0.0);
            bodies.push(scene.add_body(body_at(at, plates[place].clone())));
        }
        let (scene, envs) = (with_every_shape(&scene), length(8, 32));
        for arrangement in key_arrangements() {
            let mut rng = fastrand::Rng::with_seed(1);
            let mut run = arrangement.start_varied(&scene, envs, |_, _, state| {
                state.position += 0.4 * radius * vec3(rng.f32() - 0.5, 0.0, rng.f32() - 0.5);
                state.rotation = Quat::from_rotation_y(TAU * rng.f32());
            });
            let before = run.seconds(2.5);
            run.seconds(length(1.5, 10.0));
            let later = Vec::from_iter((0..10).map(|_| run.steps(2)));
            let each = || (0..envs).flat_map(|env| bodies.iter().map(move |&body| (env, body)));
            let spins = later.iter().flat_map(|state| each().map(|(env, body)| state.at(env, body).angular_velocity));
            assert_near(("the highest spin", radius), spins.map(Vec3::length).fold(0.0, f32::max), 0.0, 5e-3);
            let moves =
                each().map(|(env, body)| later[9].at(env, body).position.distance(before.at(env, body).position));
            assert_near(("creep", radius), moves.fold(0.0, f32::max) / radius, 0.0, 2e-3);
        }
    }
}
