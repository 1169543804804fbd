//! Added mass in free motion, in contacts and in joints; and changing mass properties while running.

use crate::prelude::*;
use std::f32::consts::{PI, TAU};

/// The impulse of a body and its fluid, about the origin, and their energy. The body's centre must be its own origin.
fn impulse(own: MassProperties, added: AddedMass, state: BodyState) -> (Vec3, Vec3, f32) {
    let [linear, angular] = [state.linear_velocity, state.angular_velocity].map(|each| state.rotation.inverse() * each);
    let fluid = added.rows().map(|row| Vec3::from_slice(&row).dot(linear) + Vec3::from_slice(&row[3..]).dot(angular));
    let (along, about) =
        (own.mass * linear + Vec3::from_slice(&fluid), own.inertia * angular + Vec3::from_slice(&fluid[3..]));
    let energy = 0.5 * (along.dot(linear) + about.dot(angular));
    (state.rotation * along, state.rotation * about + state.position.cross(state.rotation * along), energy)
}

fn lopsided() -> AddedMass {
    let mass = Mat3::from_cols_array(&[20.0, 3.0, -2.0, 3.0, 60.0, 5.0, -2.0, 5.0, 90.0]);
    let coupling = Mat3::from_cols_array(&[1.0, -4.0, 2.0, 6.0, 0.0, -3.0, -5.0, 8.0, 1.0]);
    AddedMass::from_blocks(mass, coupling, Mat3::from_diagonal(vec3(4.0, 9.0, 6.0))).unwrap()
}

#[test]
fn a_dense_ball_starts_to_sink_slowly_and_reaches_its_terminal_speed() {
    let mut scene = Scene::with_settings(Settings::default().water(Water::new(0.0)));
    let (radius, drag) = (0.1, 0.47);
    let displaced = 1000.0 * 4.0 / 3.0 * PI * radius * radius * radius;
    let ball = body_at(-Vec3::Y, Collider::ball(radius).density(2000.0).drag(drag));
    let ball = scene.add_body(ball.added_mass(AddedMass::diagonal(Vec3::splat(0.5 * displaced), Vec3::ZERO)));
    let terminal = (displaced * G / (0.5 * 1000.0 * drag * PI * radius * radius)).sqrt();
    for mut run in media_runs(&scene) {
        assert_near("acceleration", -60.0 * run.steps(1).of(ball).linear_velocity.y, 0.4 * G, 0.004 * G);
        assert_near("speed", -run.seconds(4.0).of(ball).linear_velocity.y, terminal, 0.02 * terminal);
    }
}

#[test]
fn a_long_body_turns_broadside_and_keeps_its_impulse() {
    let mut scene = weightless();
    let slender = AddedMass::diagonal(vec3(2.0, 30.0, 30.0), vec3(0.0, 3.0, 3.0));
    let torpedo = lump(Vec3::ZERO, 30.0, 4.0).linear_velocity(vec3(1.0, 0.1, 0.0)).added_mass(slender);
    let tumbling = lump(Vec3::ZERO, 30.0, 4.0).linear_velocity(Vec3::X).angular_velocity(vec3(1.0, -3.0, 2.0));
    let bodies = [(torpedo, slender), (tumbling.added_mass(lopsided()), lopsided())]
        .map(|(body, added)| (scene.add_body(body), added));
    for mut run in media_runs(&scene) {
        let totals = |state: &Moment| {
            bodies.map(|(body, added)| impulse(scene.mass_properties(body).unwrap(), added, state.of(body)))
        };
        let start = totals(&run.steps(0));
        assert_near("Munk moment", run.steps(1).of(bodies[0].0).angular_velocity.z * 60.0 * 7.0, -28.0 * 0.1, 0.056);
        let mut nearest = 1f32;
        for _ in 0..50 {
            let state = run.steps(6);
            nearest = nearest.min((state.of(bodies[0].0).rotation * Vec3::X).dot(start[0].0.normalize()).abs());
            for (now, start) in totals(&state).into_iter().zip(start) {
                assert_near_vector("impulse", now.0, start.0, 1e-3 * start.0.length());
                assert_near_vector("angular impulse", now.1, start.1, 2e-3 * start.0.length());
                assert!((now.2 / start.2 - 1.0).abs() < 2e-3, "the energy has gone from {} to {}", start.2, now.2);
            }
        }
        assert!(nearest < 0.1, "its axis never came square to its course");
    }
}

#[test]
fn a_collision_moves_the_added_mass_too() {
    let mut scene = weightless();
    let struck = body_at(Vec3::ZERO, cube(0.25)).rotation(Quat::from_rotation_y(0.4)).added_mass(lopsided());
    let struck = scene.add_body(struck);
    let ball =
        scene.add_body(body_at(vec3(-1.0, 0.1, 0.05), slippery(Collider::ball(0.25))).linear_velocity(2.0 * Vec3::X));
    let none = AddedMass::diagonal(Vec3::ZERO, Vec3::ZERO);
    for mut run in media_runs(&scene) {
        let total = |state: Moment| {
            let [a, b] = [(struck, lopsided()), (ball, none)]
                .map(|(body, added)| impulse(scene.mass_properties(body).unwrap(), added, state.of(body)));
            (a.0 + b.0, a.1 + b.1, a.0.length())
        };
        let (before, after) = (total(run.steps(0)), total(run.steps(30)));
        assert!(after.2 > 0.5 * before.0.length());
        assert_near_vector("impulse", after.0, before.0, 5e-3 * before.0.length());
        assert_near_vector("angular impulse", after.1, before.1, 2e-3 * before.0.length());
    }
}

#[test]
fn added_mass_slows_a_pendulum_and_weighs_nothing() {
    let mut scene = catalogue::ground();
    let bob = lump(vec3(0.05f32.sin(), 5.0 - 0.05f32.cos(), 0.0), 1.0, 1e-3);
    let bob = scene.add_body(bob.added_mass(AddedMass::diagonal(Vec3::splat(3.0), Vec3::ZERO)));
    scene.add_joint(Joint::revolute(None, bob, Vec3::Z).parent_anchor(5.0 * Vec3::Y));
    let resting = scene.add_body(body_at(vec3(3.0, 0.25, 0.0), cube(0.25)).added_mass(lopsided()));
    let quarter = 0.25 * TAU * (4.0 / G).sqrt();
    for mut run in media_runs(&scene) {
        run.sim.observe(Observation::Contacts).unwrap();
        let state = run.seconds(3.0).of(bob);
        assert_near("three quarters of a swing", 3.0 - state.position.x / state.linear_velocity.x, 3.0 * quarter, 0.02);
        assert_near("weight", run.sim.query(0, &Query::contact_forces(resting)).unwrap().values()[0].y, 125.0 * G, 3.0);
    }
}

#[test]
fn mass_properties_change_while_running() {
    let mut scene = weightless();
    let part = Collider::cuboid(0.5, 0.25, 0.1).position(Vec3::X);
    let body = scene.add_body(lump(Vec3::ZERO, 7.0, 2.0).center_of_mass(Vec3::Y).collider(part.clone()));
    let plain = scene.add_body(body_at(9.0 * Vec3::Z, part));
    let mut run = key_arrangements()[0].start_batch(&with_media(&scene), 4);
    run.sim.recompute_mass(1, body).unwrap();
    run.sim.reset_mass(2, body).unwrap();
    run.sim.set_added_mass(3, body, AddedMass::diagonal(vec3(-3.0, 0.0, 0.0), Vec3::ZERO)).unwrap();
    let too_much = AddedMass::diagonal(vec3(-3.0, 0.0, 0.0), Vec3::ZERO);
    assert_refused(run.sim.set_added_mass(.., body, too_much), "it must be positive definite");
    let masses = run.sim.query(.., &Query::mass_properties(body)).unwrap().values().to_vec();
    let expected = [body, plain].map(|body| scene.mass_properties(body).unwrap());
    for (found, expected) in masses.into_iter().zip([expected[0], expected[1], MassProperties::default()]) {
        assert_near("mass", found.mass, expected.mass, 1e-4);
        assert_near_vector("centre", found.center_of_mass, expected.center_of_mass, 1e-6);
        assert!(found.inertia.abs_diff_eq(expected.inertia, 1e-4));
    }
    run.sim.apply_impulse(.., body, 28.0 * Vec3::X).unwrap();
    let state = run.steps(1);
    for (env, speed) in [4.0, 0.28, 28.0, 7.0].into_iter().enumerate() {
        assert_near("speed", state.at(env, body).linear_velocity.x, speed, 1e-4);
    }
}

#[test]
fn a_point_mass_keeps_its_starting_force_through_a_reset() {
    let mut scene = Scene::new();
    let point = scene.add_body(Body::point_mass(2.0).force(vec3(4.0, 2.0 * G, 0.0)));
    let mut run = key_arrangements()[0].start(&scene);
    run.sim.clear_forces(.., ..).unwrap();
    assert_near_vector("cleared", run.seconds(1.0).of(point).linear_velocity, -G * Vec3::Y, 1e-3);
    run.sim.reset(..).unwrap();
    run.sim.set_torque(.., point, Vec3::Z).unwrap();
    let state = run.seconds(1.0).of(point);
    assert_near_vector("velocity", state.linear_velocity, 2.0 * Vec3::X, 1e-3);
    assert_eq!(state.angular_velocity, Vec3::ZERO);
}
