use crate::prelude::*;

#[test]
fn every_shape_comes_to_rest_on_every_other() {
    let lying = Quat::from_rotation_x(std::f32::consts::FRAC_PI_2);
    let across = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
    let mut scene = Scene::new();
    scene.add_collider(Collider::plane().position(-5.0 * Vec3::Y));
    let mut cases = Vec::new();
    let bases = [Some(Collider::ball(0.5)), Some(Collider::capsule(1.0, 0.5).rotation(across)), Some(cube(0.5)), None];
    for (x, base) in bases.into_iter().enumerate() {
        for (z, top) in
            [Collider::ball(0.2), Collider::capsule(0.4, 0.2).rotation(lying), cube(0.2)].into_iter().enumerate()
        {
            let at = vec3(4.0 * x as f32, 0.0, 4.0 * z as f32);
            let surface = base.clone().map_or(-5.0, |base| {
                scene.add_body(Body::fixed().position(at).collider(base));
                0.5
            });
            // Held upright over its base, since a ball on a ball is not stable.
            let body = body_at(at.with_y(surface + 2.2), top).linear_factor(Vec3::Y).angular_factor(Vec3::ZERO);
            cases.push((scene.add_body(body), surface + 0.2));
        }
    }
    for mut run in runs(&scene) {
        for _ in 0..60 {
            let now = run.steps(1);
            assert!(cases.iter().all(|&(body, height)| now.of(body).position.y > height - 0.003), "a 2 m drop sank in");
        }
        let after = run.steps(0);
        for &(body, height) in &cases {
            assert_near(body.index(), after.of(body).position.y, height, 1e-3);
        }
    }
}

#[test]
fn a_table_of_several_colliders_stands_on_its_legs_on_z_up_ground() {
    let mut scene = Scene::with_settings(Settings::default().gravity(-G * Vec3::Z));
    scene.add_collider(Collider::new(Shape::Plane { normal: 3.0 * Vec3::Z }).position(Vec3::Z));
    let mut table = Body::dynamic().position(2.0 * Vec3::Z).collider(Collider::cuboid(0.6, 0.4, 0.02));
    for corner in [vec3(0.5, 0.3, -0.35), vec3(-0.5, 0.3, -0.35), vec3(0.5, -0.3, -0.35), vec3(-0.5, -0.3, -0.35)] {
        table = table.collider(
            Collider::capsule(0.32, 0.03).position(corner).rotation(Quat::from_rotation_arc(Vec3::Y, Vec3::Z)),
        );
    }
    let table = scene.add_body(table.rotation(Quat::from_rotation_x(0.1)));
    let cup = scene.add_body(body_at(vec3(0.2, 0.1, 2.2), cube(0.04)));
    for mut run in runs(&scene) {
        let after = run.seconds(2.0);
        assert_near("table", after.of(table).position.z, 1.7, 1e-3);
        assert_near_vector("up", after.of(table).rotation * Vec3::Z, Vec3::Z, 1e-3);
        assert_near("cup", after.of(cup).position.z, 1.76, 2e-3);
    }
}

#[test]
fn collisions_keep_momentum_and_make_no_energy() {
    let mut scene = heap(18);
    scene.settings.gravity = Some(Vec3::ZERO);
    let ground = scene.colliders().next().unwrap().0;
    scene.remove_collider(ground).unwrap();
    for handle in Vec::from_iter(scene.bodies().map(|(handle, _)| handle)) {
        let body = scene.body_mut(handle).unwrap();
        body.position -= 0.65;
        (body.linear_velocity, body.angular_damping) = (0.3 * Vec3::X - body.position, Damping::Rate(0.0));
    }
    let totals = |reading: Moment| {
        scene.bodies().fold((Vec3::ZERO, Vec3::ZERO, 0.0), |(linear, angular, energy), (handle, _)| {
            let (state, properties) = (reading.of(handle), scene.mass_properties(handle).unwrap());
            let arm = state.rotation * properties.center_of_mass;
            let velocity = state.linear_velocity + state.angular_velocity.cross(arm);
            let own = state.rotation * (properties.inertia * (state.rotation.inverse() * state.angular_velocity));
            let momentum = properties.mass * velocity;
            let twice_energy = momentum.dot(velocity) + own.dot(state.angular_velocity);
            (linear + momentum, angular + own + (state.position + arm).cross(momentum), energy + 0.5 * twice_energy)
        })
    };
    for mut run in friction_runs(&scene) {
        let (before, after) = (totals(run.steps(0)), totals(run.seconds(1.5)));
        assert_near_vector("momentum", after.0, before.0, 1e-4 * before.0.length());
        assert_near_vector("angular momentum", after.1, before.1, 0.02 * before.1.length());
        assert!(after.2 < 0.6 * before.2, "the energy went from {} to {}", before.2, after.2);
    }
}

#[test]
fn groups_dominance_and_disabling_decide_who_is_pushed() {
    let mut scene = weightless();
    let (red, blind_to_red) = (CollisionGroups::new(1, u32::MAX), CollisionGroups::new(2, !1));
    let ball = |groups| Body::dynamic().collider(Collider::ball(0.5).collision_groups(groups));
    let cases = [
        (ball(red), ball(red), [0.5, 0.5]),
        (ball(red), ball(blind_to_red), [1.0, 0.0]),
        (ball(blind_to_red), ball(red), [1.0, 0.0]),
        (ball(red), ball(red).enabled(false), [1.0, 0.0]),
        (ball(red).dominance(1), ball(red), [1.0, 1.0]),
        (ball(red).dominance(-3), ball(red), [0.0, 0.0]),
        (ball(red).dominance(5), ball(red).dominance(5), [0.5, 0.5]),
        (ball(red).dominance(127), Body::fixed().collider(Collider::ball(0.5)), [0.0, 0.0]),
    ];
    let mut pairs = Vec::new();
    for (index, (mover, standing, speeds)) in cases.into_iter().enumerate() {
        let at = Vec3::Z * 3.0 * index as f32;
        let mover = scene.add_body(mover.position(at - 1.2 * Vec3::X).linear_velocity(Vec3::X));
        pairs.push(([mover, scene.add_body(standing.position(at))], speeds));
    }
    for mut run in runs(&scene) {
        let after = run.seconds(0.5);
        for (index, (bodies, speeds)) in pairs.iter().enumerate() {
            for (body, speed) in bodies.iter().zip(speeds) {
                assert_near(index, after.of(*body).linear_velocity.x, *speed, 1e-3);
            }
        }
    }
}

#[test]
fn a_near_miss_is_a_miss() {
    let mut scene = weightless();
    scene.add_collider(cube(0.5));
    let shapes = [(Collider::ball(0.1), 0.63), (cube(0.1), -0.63)];
    let bodies =
        shapes.map(|(shape, y)| scene.add_body(body_at(vec3(-2.0, y, 0.0), shape).linear_velocity(30.0 * Vec3::X)));
    for arrangement in ARRANGEMENTS {
        let after =
            arrangement.start_varied(&scene, 16, |env, _, state| state.position.x -= 0.03 * env as f32).seconds(0.2).0;
        for (env, body) in (0..16).flat_map(|env| bodies.map(|body| (env, body))) {
            assert_near_vector(env, after.body(env, body).unwrap().linear_velocity, 30.0 * Vec3::X, 1e-3);
        }
    }
}

#[test]
fn overlapping_bodies_part_no_faster_than_the_limit_and_then_stop() {
    let mut scene = weightless();
    scene.settings.max_push_speed = 0.5;
    scene.add_collider(Collider::plane());
    let body = scene.add_body(body_at(Vec3::ZERO, cube(0.5)));
    for mut run in runs(&scene) {
        assert_near("height on the way", run.seconds(0.5).of(body).position.y, 0.25, 0.01);
        let after = run.seconds(1.5).of(body);
        assert_near("height", after.position.y, 0.5, 0.005);
        assert_near("speed", after.linear_velocity.length(), 0.0, 0.005);
    }
}

#[test]
fn a_slow_box_falls_when_its_centre_passes_the_edge() {
    let mut scene = Scene::new();
    scene.add_collider(cube(1.0).position(vec3(-1.0, -1.0, 0.0)).friction(0.0));
    let body =
        scene.add_body(body_at(vec3(-0.05, 0.25, 0.0), cube(0.25).friction(0.0)).linear_velocity(0.05 * Vec3::X));
    for mut run in runs(&scene) {
        assert_near("height before", run.seconds(0.95).of(body).position.y, 0.25, 1e-3);
        assert!(run.seconds(2.0).of(body).position.y < -1.0);
    }
}
