use crate::prelude::*;
use std::f32::consts::FRAC_PI_2;

/// Shapes that are 0.4 m high, each at rest when it is unturned.
fn solids() -> Vec<Collider> {
    let lying = Quat::from_rotation_x(FRAC_PI_2);
    let prism = (0..14)
        .map(|at| Quat::from_rotation_y((at / 2) as f32 * 0.8976) * vec3(0.25, 0.4 * (at % 2) as f32 - 0.2, 0.0));
    let leg = |x| (Collider::cylinder(0.15, 0.1).shape, vec3(x, -0.05, 0.0), Quat::IDENTITY);
    let bench = [leg(-0.2), leg(0.2), (box_hull(vec3(0.3, 0.05, 0.1)).into(), 0.15 * Vec3::Y, Quat::IDENTITY)];
    vec![
        Collider::ball(0.2),
        Collider::capsule(0.2, 0.2).rotation(lying),
        cube(0.2),
        Collider::cylinder(0.2, 0.15),
        Collider::cylinder(0.15, 0.2).rotation(lying),
        Collider::cone(0.2, 0.25),
        Collider::ellipsoid(0.3, 0.2, 0.4),
        Collider::new(Hull::new(&Vec::from_iter(prism)).unwrap()),
        Collider::new(Compound::new(bench).unwrap()),
        Collider::new(cup()).position(-0.2 * Vec3::Y),
    ]
}

#[test]
fn every_shape_stands_still_on_every_flat_top() {
    let field = HeightField::new(7, &[0.5; 49], Vec2::splat(1.3)).unwrap();
    let two_halves = [-0.3, 0.3].map(|x| (Collider::cuboid(0.3, 0.5, 0.6).shape, x * Vec3::X, Quat::IDENTITY));
    let bases = [
        Collider::plane().position(0.5 * Vec3::Y),
        cube(0.5),
        Collider::cylinder(0.5, 0.7),
        Collider::cone(0.5, 0.7).rotation(Quat::from_rotation_x(2.0 * FRAC_PI_2)),
        Collider::new(box_hull(Vec3::splat(0.5))),
        Collider::new(Compound::new(two_halves).unwrap()),
        box_mesh(Vec3::splat(0.5)),
        Collider::new(field),
    ];
    let solids = solids();
    let scenes = Vec::from_iter(bases.iter().map(|base| {
        let mut scene = Scene::new();
        for (place, solid) in solids.iter().enumerate() {
            let at = 3.0 * place as f32 * Vec3::X;
            scene.add_body(body_at(at + vec3(0.03, 0.702, 0.02), solid.clone()).rotation(Quat::from_rotation_y(0.4)));
            if place == 0 || base.shape.name() != "plane" {
                scene.add_collider(base.clone().position(base.position + at));
            }
        }
        with_every_shape(&scene)
    }));
    for arrangement in key_arrangements() {
        let builder =
            scenes[1..].iter().fold(arrangement.builder(&scenes[0], 1), |builder, scene| builder.scene(scene, 1));
        let mut sim = builder.build(gpu()).unwrap();
        let [landed, later] = [20, length(30, 600)].map(|steps| sim.step(steps).and_then(|()| sim.read()).unwrap());
        assert_eq!(later.faults().next(), None);
        for (env, base) in bases.iter().enumerate() {
            for (place, solid) in solids.iter().enumerate() {
                let case = (arrangement, solid.shape.name(), place, base.shape.name());
                let [before, after] = [&landed, &later].map(|state| state.bodies(env).unwrap()[place]);
                assert_near_vector(case, after.position, vec3(3.0 * place as f32 + 0.03, 0.7, 0.02), 3e-3);
                assert_near_vector(case, after.position, before.position, 1e-3);
                assert_near_vector(case, after.rotation * Vec3::Y, Vec3::Y, 0.01);
            }
        }
    }
}

#[test]
fn a_round_lid_rests_on_both_sides_of_a_slot() {
    // The radius, and the share of it that lies on each side.
    for (radius, bearing) in [(0.04, 0.1), (0.195, 0.15), (0.3, 0.02), (1.0, 0.05)] {
        let (mut scene, half) = (Scene::new(), 0.2 * radius);
        for side in [-1.0, 1.0] {
            let center = radius * vec3(side * (3.0 - bearing), -1.0, 0.0);
            scene.add_collider(Collider::cuboid(2.0 * radius, radius, 6.0 * radius).position(center));
        }
        let rim = (0..96).map(|at| Quat::from_rotation_y((at / 2) as f32 * FRAC_PI_2 / 12.0) * Vec3::X * radius);
        let prism = Vec::from_iter(rim.zip([half, -half].into_iter().cycle()).map(|(point, y)| point.with_y(y)));
        let lids = [(Collider::cylinder(half, radius), -2.0), (Collider::new(Hull::new(&prism).unwrap()), 2.0)]
            .map(|(lid, along)| scene.add_body(body_at(vec3(0.0, 1.05 * half, along * radius), lid)));
        for arrangement in key_arrangements() {
            let mut run = arrangement.start_varied(&with_every_shape(&scene), 12, |env, body, state| {
                if lids.contains(&body) {
                    state.rotation = Quat::from_rotation_y(0.23 * env as f32) * Quat::from_rotation_x(0.002);
                    state.position.x = 0.04 * (env as f32 - 6.0) * bearing * radius;
                }
            });
            let state = run.seconds(2.0);
            for (env, lid) in (0..12).flat_map(|env| lids.map(|lid| (env, lid))) {
                assert_near((radius, env, lid), state.at(env, lid).position.y, half, 5e-4);
                assert_near((radius, env, lid), state.at(env, lid).angular_velocity.length(), 0.0, 0.01);
            }
        }
    }
}

#[test]
fn the_gpu_weighs_every_shape_as_the_scene_does() {
    let mut scene = weightless();
    let turn = Quat::from_scaled_axis(vec3(0.3, -0.8, 0.5));
    let bodies = Vec::from_iter(solids().into_iter().map(|solid| {
        let posed = solid.rotation(turn).position(vec3(0.2, 0.1, -0.3));
        scene.add_body(Body::dynamic().collider(posed).collider(Collider::ball(0.1)))
    }));
    let mut run = shape_runs(&scene).next().unwrap();
    let resized = scene.colliders_of(bodies[3]).unwrap()[0];
    run.sim.set_radius(.., resized, 0.3).and_then(|()| run.sim.set_half_height(.., resized, 0.05)).unwrap();
    scene.collider_mut(resized).unwrap().shape = Collider::cylinder(0.05, 0.3).shape;
    for (found, &body) in run.sim.query(0, &Query::mass_properties(&bodies)).unwrap().values().iter().zip(&bodies) {
        let expected = scene.mass_properties(body).unwrap();
        assert_near(body, found.mass, expected.mass, 1e-5 * expected.mass);
        assert_near_vector(body, found.center_of_mass, expected.center_of_mass, 1e-5);
        assert!(found.inertia.abs_diff_eq(expected.inertia, 1e-5 * expected.mass), "{found:?} is not {expected:?}");
    }
}

#[test]
fn a_cylinder_rolls_smoothly_and_as_its_inertia_says() {
    let slope = 0.2f32;
    let mut scene = Scene::with_settings(Settings::default().gravity(G * vec3(slope.sin(), -slope.cos(), 0.0)));
    let field = HeightField::new(61, &[0.0; 61 * 5], vec2(30.0, 2.0)).unwrap();
    let floors = [Collider::cuboid(200.0, 0.5, 1.0).position(-0.5 * Vec3::Y), Collider::new(field), Collider::plane()];
    let wheels = Vec::from_iter(floors.into_iter().enumerate().map(|(lane, floor)| {
        let at = vec3(0.0, -2.0 * lane as f32, 3.0 * lane as f32);
        scene.add_collider(floor.clone().position(floor.position + at));
        let wheel = body_at(at + vec3(0.0, 0.25, 0.1), Collider::cylinder(0.1, 0.25));
        (scene.add_body(wheel.rotation(Quat::from_rotation_x(FRAC_PI_2))), at + vec3(0.0, 0.25, 0.1))
    }));
    for mut run in shape_runs(&scene) {
        for reading in 1..=length(12, 24) {
            let (state, speed) = (run.steps(10), 2.0 / 3.0 * G * slope.sin() * reading as f32 / 6.0);
            for &(wheel, start) in &wheels {
                assert_near_vector(wheel, state.of(wheel).linear_velocity, speed * Vec3::X, 0.005 + 0.005 * speed);
                assert_near_vector(("line", wheel), state.of(wheel).position.with_x(0.0) - start, Vec3::ZERO, 2e-3);
            }
        }
    }
}

#[test]
fn a_ball_stays_in_a_moving_cup() {
    let mut scene = Scene::new();
    scene.add_collider(Collider::plane().friction(0.0).friction_combine(CombineRule::Min));
    let decomposed = Collider::new(cup().decompose(&Decomposition::default()).unwrap());
    let pairs = Vec::from_iter([decomposed, Collider::new(cup())].into_iter().zip([0.0, 3.0]).map(|(shape, z)| {
        let cup =
            scene.add_body(body_at(z * Vec3::Z, shape).linear_velocity(vec3(2.0, 0.0, 0.3)).angular_velocity(Vec3::Y));
        (cup, scene.add_body(body_at(vec3(0.05, 0.3, z), Collider::ball(0.08))))
    }));
    for mut run in shape_runs(&scene) {
        let after = run.seconds(length(1.5, 10.0));
        for &(cup, ball) in &pairs {
            let inside = after.of(ball).position - after.of(cup).position;
            assert!(after.of(cup).position.x > 2.5 && inside.with_y(0.0).length() < 0.172, "{inside}");
            assert_near("the ball's height in the hollow", inside.y, 0.13, 0.03);
        }
    }
}

#[test]
fn a_ball_rests_on_the_floor_of_a_thin_mug_that_weighs_as_its_mesh() {
    // The cup, remade with a radius of 40 mm, a height of 95 mm, and 4 mm of wall and floor.
    let thin = |vertex: &Vec3| {
        let radius = if vertex.with_y(0.0).length() > 0.275 { 0.04 } else { 0.036 };
        let height = if vertex.y > 0.2 { 0.095 } else { 0.08 * vertex.y };
        (vertex.with_y(0.0).normalize_or_zero() * radius).with_y(height)
    };
    let mesh = tumble::Mesh::new(&Vec::from_iter(cup().vertices().iter().map(thin)), cup().triangles()).unwrap();
    // A regular dodecagon has three times the square of its radius.
    let mass = 1000.0 * 3.0 * (0.04 * 0.04 * 0.095 - 0.036 * 0.036 * 0.091);
    let mut scene = catalogue::ground();
    let colliders = [Collider::new(mesh.decompose(&Decomposition::default()).unwrap()), Collider::new(mesh)];
    let pairs = Vec::from_iter(colliders.into_iter().zip([0.0, 1.0]).map(|(collider, z)| {
        let mug = scene.add_body(body_at(z * Vec3::Z, collider));
        (mug, scene.add_body(body_at(vec3(0.0, 0.13, z), Collider::ball(0.033))))
    }));
    let mugs = Vec::from_iter(pairs.iter().map(|&(mug, _)| mug));
    for mut run in shape_runs(&scene) {
        for found in run.sim.query(0, &Query::mass_properties(&mugs)).unwrap().values().iter() {
            assert_near("the mug's mass", found.mass, mass, 1e-4 * mass);
        }
        let after = run.seconds(1.0);
        for &(mug, ball) in &pairs {
            let inside = after.of(ball).position - after.of(mug).position;
            assert_near("the ball's height in the mug", inside.y, 0.004 + 0.033, 1e-3);
            assert!(inside.with_y(0.0).length() < 0.004, "{inside}");
        }
    }
}

#[test]
fn moving_concave_meshes_collide_with_each_other() {
    let mut scene = catalogue::ground();
    let small = Vec::from_iter(cup().vertices().iter().map(|vertex| 0.5 * *vertex));
    let outer = scene.add_body(body_at(Vec3::ZERO, Collider::new(cup())));
    let inner = scene.add_body(body_at(vec3(0.02, 0.5, 0.0), mesh_of(&small, cup().triangles())));
    for mut run in shape_runs(&scene) {
        let after = run.seconds(1.0);
        assert_near_vector("the large cup", after.of(outer).position, Vec3::ZERO, 2e-3);
        assert_near("the small cup, on its floor", after.of(inner).position.y, 0.05, 2e-3);
        assert!(after.of(inner).position.with_y(0.0).length() < 0.1);
    }
}

/// Every solid, falling on hills.
fn rockfall() -> Scene {
    let mut scene = Scene::new();
    scene.add_collider(Collider::new(catalogue::terrain(24, 0.5).unwrap()));
    for (index, solid) in solids().into_iter().enumerate() {
        let at = vec3(0.8 * (index % 2) as f32, 0.9 + 0.9 * (index / 4) as f32, 0.8 * (index / 2 % 2) as f32);
        scene.add_body(body_at(at, solid).angular_velocity(vec3(1.0, 0.3 * index as f32, -2.0)));
    }
    with_every_shape(&scene)
}

#[test]
fn parts_repeat_to_the_bit_whatever_the_room_the_index_and_a_snapshot() {
    let scene = rockfall();
    for arrangement in key_arrangements() {
        let mut roomy = arrangement.builder(&scene, 1).contact_capacity(4000).build(gpu()).unwrap();
        let mut tight = arrangement.builder(&scene, 3).contact_capacity(2).build(gpu()).unwrap();
        [&mut roomy, &mut tight].into_iter().for_each(|sim| sim.step(35).unwrap());
        let saved = Snapshot::from_bytes(&tight.snapshot(2).unwrap().to_bytes().unwrap()).unwrap();
        let mut restored = Simulation::from_snapshot(gpu(), &saved).unwrap();
        // A query between steps must leave no trace.
        tight.query(.., &Query::ray_hits(Probes::lidar(8, &[0.0], 9.0))).unwrap();
        let [roomy, tight, restored] =
            [&mut roomy, &mut tight, &mut restored].map(|sim| sim.step(25).and_then(|()| sim.read()).unwrap());
        assert!(roomy.status(0).unwrap().contact_slots > 20 && roomy.faults().next().is_none());
        assert!(bits(&roomy, 0) == bits(&tight, 2) && bits(&roomy, 0) == bits(&restored, 0), "{arrangement:?}");
        let above = |body: &BodyState| body.position.y > catalogue::terrain_height(body.position.x, body.position.z);
        assert!(roomy.bodies(0).unwrap()[..10].iter().all(above));
    }
}

#[test]
fn shapes_can_be_added_while_running_and_are_stored_once() {
    let mut scene = Scene::new();
    let floor = HeightField::new(101, &[0.0; 101 * 101], Vec2::splat(50.0)).unwrap();
    scene.add_collider(Collider::new(floor.clone()));
    let scene = with_every_shape(&scene);
    let mut sim = ARRANGEMENTS[0].builder(&scene, 2).spare_slots(8, 8).build(gpu()).unwrap();
    let tile = |size| Collider::new(box_hull(Vec3::splat(size)));
    let first = sim.add_body(.., body_at(0.3 * Vec3::Y, tile(0.2))).unwrap();
    sim.step(20).unwrap();
    let before = sim.gpu_bytes();
    sim.add_collider(.., Collider::new(floor).position(-5.0 * Vec3::Y)).unwrap();
    let second = sim.add_body(.., body_at(0.6 * Vec3::Y, tile(0.1))).unwrap();
    assert!(sim.gpu_bytes() < before + 101 * 101 * 4, "{} bytes after {before}", sim.gpu_bytes());
    sim.step(40).unwrap();
    let state = sim.read().unwrap();
    assert_near("the first", state.body(1, first).unwrap().position.y, 0.2, 1e-3);
    assert_near("the second", state.body(1, second).unwrap().position.y, 0.5, 2e-3);
    let holder = scene.bodies().last().unwrap().0;
    assert_refused(sim.set_kind(.., holder, BodyKind::Dynamic), "it has a mesh");
}
