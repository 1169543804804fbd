//! Fingers whose motors are far stronger than the weight of what they press on.

use crate::prelude::*;

/// The most effort, a finger's mass, and the cube's half extent.
const GRIPS: [(f32, f32, f32); 4] = [(10.0, 0.02, 0.01), (100.0, 0.02, 0.01), (30.0, 0.01, 0.006), (200.0, 0.2, 0.02)];
const GAP: f32 = 0.002;

#[test]
fn fingers_stop_at_a_light_cube_and_at_a_fixed_one_and_press_with_all_their_effort() {
    let (mut scene, mut fingers) = (weightless(), Vec::new());
    for (row, &(effort, mass, half)) in GRIPS.iter().enumerate() {
        for (level, body) in [Body::dynamic(), Body::fixed()].into_iter().enumerate() {
            let at = vec3(0.0, 0.2 * level as f32, 0.2 * row as f32);
            scene.add_body(body.position(at + 2e-4 * Vec3::Y).collider(cube(half).friction(1.0)));
            for side in [Vec3::X, Vec3::NEG_X] {
                let pad = Collider::cuboid(0.005, 0.02, 0.008).friction(1.0);
                let finger = scene.add_body(body_at(at - side * (half + 0.005 + GAP), pad).mass(mass));
                let motor = Motor::velocity(0.05, 40.0 * effort).max_effort(effort);
                fingers.push((
                    scene.add_joint(Joint::prismatic(None, finger, side).motor(motor).articulated(true)),
                    effort,
                ));
            }
        }
    }
    for mut run in key_runs(&scene) {
        let mut deepest = vec![f32::MIN; fingers.len() / 2];
        for _ in 0..length(45, 180) {
            run.steps(1);
            for (depth, pair) in deepest.iter_mut().zip(run.axes(..).chunks(2)) {
                *depth = depth.max(0.5 * (pair[0].position + pair[1].position) - GAP);
            }
        }
        deepest.into_iter().enumerate().for_each(|(grip, depth)| assert_near(("depth", grip), depth, 0.0, 1e-3));
        for (finger, effort) in fingers.iter().copied() {
            assert_near("effort", run.axis(finger).effort / effort, 1.0, 0.01);
        }
    }
}

#[test]
fn fingers_that_are_slammed_shut_stop_at_the_cube() {
    let (mut scene, gap) = (weightless(), 0.004);
    let motors = [
        Motor::effort(2.0),
        Motor::effort(10.0),
        Motor::velocity(1.0, 800.0).max_effort(40.0),
        Motor::position(0.015, 1e4, 30.0).max_effort(100.0),
    ];
    for (row, motor) in motors.into_iter().enumerate() {
        let at = 0.5 * row as f32 * Vec3::Z;
        scene.add_body(body_at(at, cube(0.01).friction(1.0)));
        for side in [Vec3::X, Vec3::NEG_X] {
            let pad = Collider::cuboid(0.005, 0.02, 0.008).friction(1.0);
            let finger = scene.add_body(body_at(at - side * (0.015 + gap), pad).mass(0.02));
            scene.add_joint(Joint::prismatic(None, finger, side).motor(motor).articulated(true));
        }
    }
    for mut run in key_runs(&scene) {
        for _ in 0..20 {
            run.steps(1);
            for (grip, pair) in run.axes(..).chunks(2).enumerate() {
                assert_near(("depth", grip), 0.5 * (pair[0].position + pair[1].position), gap, 1e-3);
            }
        }
    }
}

#[test]
fn fingers_stop_at_a_speck() {
    let (mut scene, half) = (weightless(), 0.0015);
    scene.add_body(body_at(Vec3::ZERO, cube(half).friction(1.0)));
    for side in [Vec3::X, Vec3::NEG_X] {
        let pad = Collider::cuboid(0.005, 0.02, 0.008).friction(1.0);
        let finger = scene.add_body(body_at(-side * (half + 0.005 + GAP), pad).mass(0.02));
        let motor = Motor::velocity(0.05, 200.0).max_effort(10.0);
        scene.add_joint(Joint::prismatic(None, finger, side).motor(motor).articulated(true));
    }
    for mut run in key_runs(&scene) {
        let depths = (0..30).map(|_| {
            run.steps(1);
            0.5 * run.axes(..).iter().map(|axis| axis.position).sum::<f32>() - GAP
        });
        assert_near("depth", depths.fold(f32::MIN, f32::max), 0.0, 0.15 * half);
    }
}
