use crate::prelude::*;

#[test]
fn forces_torques_and_impulses_follow_newton_and_euler() {
    // 2 kg and 0.5 kg m², with the centre of mass off the frame's origin.
    let center = vec3(0.0, 0.5, 0.0);
    let mut scene = weightless();
    let body = scene.add_body(Body::dynamic().mass(2.0).inertia(Mat3::IDENTITY * 0.5).center_of_mass(center));
    let (push, lever) = (vec3(1.0, 0.0, 0.0), center + Vec3::Z);
    for arrangement in ARRANGEMENTS {
        let mut run = arrangement.start_batch(&scene, 7);
        run.sim.set_force(0, body, vec3(2.0, 4.0, -6.0)).unwrap();
        run.sim.set_torque(1, body, 0.25 * Vec3::Y).unwrap();
        run.sim.add_force_at_point(2, body, (push, lever)).unwrap();
        run.sim.add_force_at_point(2, body, (push, lever)).unwrap();
        run.sim.apply_impulse(3, body, vec3(2.0, 4.0, -6.0)).unwrap();
        run.sim.apply_angular_impulse(4, body, Vec3::Z).unwrap();
        run.sim.apply_impulse_at_point(5, body, (push, lever)).unwrap();
        let at_once = run.steps(0);
        assert_near_vector("an impulse", at_once.at(3, body).linear_velocity, vec3(1.0, 2.0, -3.0), 1e-6);
        assert_near_vector("the origin's velocity", at_once.at(4, body).linear_velocity, Vec3::X, 1e-6);
        assert_eq!(at_once.at(0, body).linear_velocity, Vec3::ZERO);

        run.seconds(1.0);
        run.sim.clear_forces(.., ..).unwrap();
        let after = run.seconds(0.5);
        let expected = [
            (vec3(1.0, 2.0, -3.0), Vec3::ZERO),
            (Vec3::ZERO, 0.5 * Vec3::Y),
            (Vec3::X, 4.0 * Vec3::Y),
            (vec3(1.0, 2.0, -3.0), Vec3::ZERO),
            (Vec3::ZERO, 2.0 * Vec3::Z),
            (0.5 * Vec3::X, 2.0 * Vec3::Y),
            (Vec3::ZERO, Vec3::ZERO),
        ];
        for (env, (velocity, spin)) in expected.into_iter().enumerate() {
            let state = after.at(env, body);
            let of_center = state.linear_velocity + state.angular_velocity.cross(state.rotation * center);
            assert_near_vector((env, "velocity"), of_center, velocity, 1e-3);
            assert_near_vector((env, "spin"), state.angular_velocity, spin, 1e-3);
        }
    }
}

#[test]
fn factors_scale_applied_forces_and_impulses() {
    let mut scene = weightless();
    let body = scene.add_body(Body::dynamic().linear_factor(vec3(1.0, 0.0, 0.5)).angular_factor(Vec3::ZERO));
    let mut run = ARRANGEMENTS[0].start_batch(&scene, 2);
    run.sim.add_force_at_point(0, body, (Vec3::ONE, Vec3::X)).unwrap();
    run.sim.apply_impulse_at_point(1, body, (Vec3::ONE, Vec3::X)).unwrap();
    let after = run.seconds(1.0);
    for env in 0..2 {
        assert_near_vector(env, after.at(env, body).linear_velocity, vec3(1.0, 0.0, 0.5), 1e-4);
        assert_eq!(after.at(env, body).angular_velocity, Vec3::ZERO);
    }
}

#[test]
fn a_sudden_force_does_not_drive_a_body_into_a_wall() {
    let mut scene = weightless();
    scene.add_collider(slab());
    let body = scene.add_body(body_at(0.13 * Vec3::Y, cube(0.1)).mass(1.0));
    for mut run in runs(&scene) {
        run.steps(5);
        run.sim.set_force(.., body, -1000.0 * Vec3::Y).unwrap();
        assert_near("height", run.steps(1).of(body).position.y, 0.1, 0.02);
    }
}

#[test]
fn values_go_to_their_own_environment_and_body() {
    let scene = catalogue::pyramid(2);
    let [a, b, c] = [0, 1, 2].map(|index| nth_body(&scene, index));
    let mut run = ARRANGEMENTS[0].start_batch(&scene, 12);
    let numbered = |count| Vec::from_iter((1..=count).map(|number| number as f32 * Vec3::X));
    run.sim.set_linear_velocity([9, 2], [c, a], numbered(4)).unwrap();
    run.sim.set_linear_velocity(4..6, .., numbered(3)).unwrap();
    run.sim.set_linear_velocity(Vec::from_iter((0..12).map(|env| env == 7)), b, numbered(12)).unwrap();
    let turned = Quat::from_rotation_y(1.0);
    run.sim.set_pose(11, b, (Vec3::ONE, turned * 3.0)).unwrap();
    run.sim.set_angular_velocity(11, b, Vec3::Z).unwrap();
    run.sim.set_position(11, a, Vec3::NEG_ONE).unwrap();
    let state = run.steps(0);
    for env in 0..12 {
        let expected = match env {
            9 => [2.0, 0.0, 1.0],
            2 => [4.0, 0.0, 3.0],
            4 | 5 => [1.0, 2.0, 3.0],
            7 => [0.0, 8.0, 0.0],
            _ => [0.0; 3],
        };
        assert_eq!([a, b, c].map(|body| state.at(env, body).linear_velocity.x), expected, "environment {env}");
    }
    let moved = state.at(11, b);
    assert!(
        moved.position == Vec3::ONE && moved.rotation.abs_diff_eq(turned, 1e-6) && moved.angular_velocity == Vec3::Z
    );
    assert_eq!(state.at(11, a).position, Vec3::NEG_ONE);
    run.sim.set_state(0, .., state.0.bodies(11).unwrap()).unwrap();
    assert_eq!(bits(&run.steps(0).0, 0), bits(&state.0, 11));
}

#[test]
fn a_box_rides_on_a_platform_and_on_a_belt() {
    let mut scene = Scene::new();
    let deck = || Collider::cuboid(3.0, 0.1, 1.0).position(-0.1 * Vec3::Y);
    let [by_velocity, by_pose] =
        [0.0, 5.0].map(|z| scene.add_body(Body::kinematic().position(z * Vec3::Z).collider(deck())));
    // The belt is turned, so that its own Z is the world's X.
    let turned = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
    let belt = Collider::cuboid(1.0, 0.1, 3.0).position(vec3(0.0, -0.1, 10.0)).rotation(turned);
    let belt = scene.add_collider(belt.surface_velocity(0.5 * Vec3::Z));
    let riders = [0.0, 5.0, 10.0].map(|z| scene.add_body(body_at(vec3(0.0, 0.2, z), cube(0.2))));
    for mut run in friction_runs(&scene).step_by(length(3, 1)) {
        run.sim.set_linear_velocity(.., by_velocity, 0.5 * Vec3::X).unwrap();
        let [early, late] = [0, 1].map(|second| {
            for step in 60 * second..60 * second + 60 {
                run.sim
                    .set_next_pose(.., by_pose, (vec3((step + 1) as f32 / 120.0, 0.0, 5.0), Quat::IDENTITY), 1)
                    .unwrap();
                run.sim.step(1).unwrap();
            }
            run.steps(0)
        });
        for rider in riders {
            assert_near_vector(rider, late.of(rider).position - early.of(rider).position, 0.5 * Vec3::X, 0.005);
            assert_near_vector(rider, late.of(rider).linear_velocity, 0.5 * Vec3::X, 0.005);
        }
        run.sim.set_surface_velocity(.., belt, -0.5 * Vec3::Z).unwrap();
        assert_near_vector("reversed", run.seconds(0.5).of(riders[2]).linear_velocity, -0.5 * Vec3::X, 0.005);
    }
}

#[test]
fn a_steered_body_arrives_in_its_steps_and_stays() {
    let mut scene = Scene::new();
    let body = scene.add_body(Body::kinematic().center_of_mass(Vec3::Y).rotation(Quat::from_rotation_x(0.4)));
    let targets =
        [0.0, 1e-3, 2.0, 3.1].map(|angle| (vec3(1.0, 2.0, angle), Quat::from_axis_angle(Vec3::ONE.normalize(), angle)));
    for arrangement in ARRANGEMENTS {
        let mut run = arrangement.start_batch(&scene, 4);
        run.sim.set_next_pose(.., body, targets, 5).unwrap();
        assert!(run.steps(4).of(body).position.distance(targets[0].0) > 0.3);
        for after in [run.steps(1), run.steps(9)] {
            for (env, (position, rotation)) in targets.into_iter().enumerate() {
                assert_near_vector(env, after.at(env, body).position, position, 1e-5);
                assert_near_vector(env, (after.at(env, body).rotation * rotation.inverse()).xyz(), Vec3::ZERO, 1e-5);
            }
        }
    }
}

#[test]
fn a_support_that_changes_kind_moves_or_vanishes_acts_so() {
    let mut scene = Scene::new();
    scene.add_collider(slab());
    let shelf = scene.add_body(Body::fixed().position(2.0 * Vec3::Y).collider(Collider::cuboid(1.0, 0.25, 1.0)));
    let load = scene.add_body(body_at(2.5 * Vec3::Y, cube(0.25)));
    // Its moments are unequal, like the shelf's, so that no call recompiles the step and changes how it rounds.
    let balloon = scene.add_body(body_at(vec3(5.0, 9.0, 0.0), Collider::cuboid(0.3, 0.25, 0.2)));
    for arrangement in ARRANGEMENTS {
        let (mut run, mut plain) = (arrangement.start_batch(&scene, 7), arrangement.start(&scene));
        run.sim.set_enabled(6, balloon, false).unwrap();
        let before = run.steps(10);
        run.sim.set_kind(1, shelf, BodyKind::Dynamic).unwrap();
        run.sim.set_enabled(2, shelf, false).unwrap();
        run.sim.set_position(3, shelf, Vec3::Y).unwrap();
        run.sim.set_kind(4, shelf, BodyKind::Kinematic).unwrap();
        run.sim.set_linear_velocity(4, shelf, 0.5 * Vec3::Y).unwrap();
        run.sim.set_kind([5, 4], balloon, [BodyKind::Fixed, BodyKind::Kinematic]).unwrap();
        let after = run.seconds(2.0);
        for (env, height) in [2.5, 0.75, 0.25, 1.5, 3.5].into_iter().enumerate() {
            assert_near(env, after.at(env, load).position.y, height, 5e-3);
        }
        assert_eq!((after.at(1, shelf).kind(), after.at(2, shelf).is_enabled()), (BodyKind::Dynamic, false));
        assert_eq!(after.at(5, balloon).position, before.at(5, balloon).position);
        assert_eq!(after.at(5, balloon).linear_velocity, Vec3::ZERO);
        assert_near("kinematic", after.at(4, balloon).linear_velocity.y, -G / 6.0, 1e-4);
        assert_eq!(after.at(6, balloon).position.y, 9.0);
        assert!(bits(&after.0, 0) == bits(&plain.steps(130).0, 0), "the others changed environment 0");

        run.sim.set_enabled(6, balloon, true).unwrap();
        run.sim.reset(0..6).unwrap();
        let again = run.steps(130);
        assert!((0..6).all(|env| bits(&again.0, env) == bits(&after.0, 0)));
        assert_near("switched on", again.at(6, balloon).position.y, 0.25, 5e-3);
    }
}

#[test]
fn a_steered_body_reads_how_it_came_and_then_stays() {
    let mut scene = weightless();
    let hand = scene.add_body(Body::kinematic().collider(cube(0.1)));
    let shape = scene.colliders_of(hand).unwrap()[0];
    let mut soft = scene.clone();
    soft.settings.contact_model = ContactModel::Mujoco;
    for mut run in runs(&scene).chain(key_runs(&soft)) {
        for step in 1..=3 {
            run.sim
                .set_next_pose(.., hand, (0.01 * step as f32 * Vec3::X, Quat::from_rotation_y(0.02 * step as f32)), 1)
                .unwrap();
            let came = run.steps(1).of(hand);
            assert_near_vector("velocity", came.linear_velocity, 0.6 * Vec3::X, 1e-4);
            assert_near_vector("spin", came.angular_velocity, 1.2 * Vec3::Y, 1e-3);
        }
        // A call takes the state that is shown as the truth.
        run.sim.set_friction(.., shape, 0.3).unwrap();
        let after = run.steps(1).of(hand);
        assert_near_vector("where it stays", after.position, 0.03 * Vec3::X, 1e-6);
        assert_eq!(after.linear_velocity, Vec3::ZERO);
    }
}
