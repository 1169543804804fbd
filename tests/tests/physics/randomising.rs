use crate::prelude::*;

#[test]
fn each_environment_slides_by_its_own_friction() {
    let mut scene = Scene::new();
    scene.add_collider(slab());
    let body =
        scene.add_body(body_at(0.05 * Vec3::Y, Collider::cuboid(0.05, 0.05, 0.05)).linear_velocity(3.0 * Vec3::X));
    let frictions = Vec::from_iter((1..=9).map(|tenths| 0.1 * tenths as f32));
    for scene in with_each_friction_model(&scene) {
        for arrangement in ARRANGEMENTS {
            let mut run = arrangement.start_batch(&scene, 9);
            run.sim.set_friction(.., .., Vec::from_iter(frictions.iter().flat_map(|&friction| [friction; 2]))).unwrap();
            let after = run.seconds(3.2);
            for (env, friction) in frictions.iter().enumerate() {
                let expected = 9.0 / (2.0 * friction * G);
                assert_near(friction, after.at(env, body).position.x, expected, 0.02 * expected);
            }
        }
    }
}

#[test]
fn every_parameter_acts_as_it_would_in_the_scene_and_only_in_its_environment() {
    type Edit = (fn(&mut Simulation, usize) -> Result<(), Error>, fn(&mut Scene));
    fn body(scene: &Scene) -> BodyHandle {
        nth_body(scene, 2)
    }
    fn collider(scene: &Scene, of_body: usize) -> ColliderHandle {
        scene.colliders_of(nth_body(scene, of_body)).unwrap()[0]
    }
    macro_rules! edit {
        ($method:ident($value:expr), body.$field:ident = $stored:expr) => {
            (
                |sim, env| sim.$method(env, body(sim.groups()[0].scene()), $value),
                |scene| scene.body_mut(body(scene)).unwrap().$field = $stored,
            )
        };
        ($method:ident($value:expr), $of:literal.$field:ident = $stored:expr) => {
            (
                |sim, env| sim.$method(env, collider(sim.groups()[0].scene(), $of), $value),
                |scene| scene.collider_mut(collider(scene, $of)).unwrap().$field = $stored,
            )
        };
    }
    const INERTIA: Mat3 = Mat3::from_cols_array(&[2.0, 0.5, 0.0, 0.5, 3.0, 0.1, 0.0, 0.1, 4.0]);
    const HALF: Vec3 = vec3(0.1, 0.2, 0.15);
    let edits: [Edit; 16] = [
        edit!(set_mass(7.0), body.mass = Some(7.0)),
        edit!(set_center_of_mass(0.5 * HALF), body.center_of_mass = Some(0.5 * HALF)),
        edit!(set_inertia(INERTIA), body.inertia = Some(INERTIA)),
        edit!(set_linear_damping(2.0), body.linear_damping = Damping::Rate(2.0)),
        edit!(set_angular_damping(3.0), body.angular_damping = Damping::Rate(3.0)),
        edit!(set_gravity_scale(0.5), body.gravity_scale = 0.5),
        edit!(set_friction(0.1), 2.friction = 0.1),
        edit!(set_restitution(0.9), 0.restitution = 0.9),
        edit!(set_rolling_resistance(0.3), 0.rolling_resistance = 0.3),
        edit!(set_density(9000.0), 3.density = Some(9000.0)),
        edit!(set_radius(0.24), 0.shape = Shape::Ball { radius: 0.24 }),
        edit!(set_half_height(0.125), 1.shape = Shape::Capsule { half_height: 0.125, radius: 0.14 }),
        edit!(set_half_extents(HALF), 2.shape = Shape::Cuboid { half_extents: HALF }),
        (
            |sim, env| sim.set_gravity(env, vec3(1.0, -4.0, 0.0)),
            |scene| scene.settings.gravity = Some(vec3(1.0, -4.0, 0.0)),
        ),
        (|sim, env| sim.set_time_step(env, 0.01), |scene| scene.settings.time_step = 0.01),
        (|_, _| Ok(()), |_| {}),
    ];
    // The bodies are far apart, since the order in which neighbours are solved follows the sizes in the scene.
    let mut scene = heap(4);
    for index in 0..4 {
        scene.body_mut(nth_body(&scene, index)).unwrap().position.z += 5.0 * index as f32;
    }
    for arrangement in ARRANGEMENTS {
        let mut run = arrangement.start_batch(&scene, edits.len());
        run.sim.step(7).unwrap();
        edits.iter().enumerate().for_each(|(env, (call, _))| call(&mut run.sim, env).unwrap());
        run.sim.reset(..).unwrap();
        let after = run.steps(60).0;
        for (env, (_, describe)) in edits.iter().enumerate() {
            let mut described = scene.clone();
            describe(&mut described);
            assert!(bits(&after, env) == bits(&arrangement.start(&described).steps(60).0, 0), "edit {env}");
            assert_eq!(bits(&after, env) == bits(&after, 15), env == 15, "edit {env}");
        }
    }
}

#[test]
fn mass_properties_on_the_gpu_agree_with_the_scenes() {
    let mut scene = heap(8);
    let askew = Quat::from_euler(glam::EulerRot::XYZ, 0.3, 0.7, 1.1);
    let parts = Body::dynamic()
        .collider(Collider::capsule(0.4, 0.1).rotation(askew).position(Vec3::X).density(300.0))
        .collider(Collider::cuboid(0.1, 0.2, 0.3).rotation(askew * askew))
        .collider(Collider::ball(2.0).sensor(true));
    for body in [
        parts.clone(),
        parts.mass(3.0).center_of_mass(Vec3::Y),
        Body::dynamic(),
        Body::dynamic().mass(5.0).collider(cube(0.002).density(0.0)),
        Body::dynamic().collider(cube(1.0).sensor(true)),
    ] {
        scene.add_body(body);
    }
    let answer = ARRANGEMENTS[0].start(&scene).sim.query(0, &Query::mass_properties(..)).unwrap();
    assert_eq!(answer.values().len(), 13);
    for ((body, _), found) in scene.bodies().zip(answer.values()) {
        let expected = scene.mass_properties(body).unwrap();
        assert_near(body, found.mass, expected.mass, 1e-5 * expected.mass);
        assert_near_vector(body, found.center_of_mass, expected.center_of_mass, 1e-6);
        assert!(
            found.inertia.abs_diff_eq(expected.inertia, 1e-5 * expected.inertia.x_axis.x),
            "{found:?} {expected:?}"
        );
    }
}

#[test]
fn resting_contacts_notice_a_change_at_once() {
    let mut scene = Scene::with_settings(Settings::default().gravity(vec3(2.0, -G, 0.0)));
    let ground = scene.add_collider(slab().friction_combine(CombineRule::Min));
    let plinth = scene.add_collider(cube(0.5).position(vec3(0.0, 0.5, 9.0)));
    let [lower, upper, statue] = [vec3(0.0, 0.5, 0.0), vec3(0.0, 1.5, 0.0), vec3(0.0, 1.5, 9.0)]
        .map(|at| scene.add_body(body_at(at, cube(0.5))));
    let support = scene.colliders_of(lower).unwrap()[0];
    for arrangement in ARRANGEMENTS {
        let mut run = arrangement.start_batch(&scene, 5);
        run.steps(60);
        run.sim.set_friction(0, ground, 0.0).unwrap();
        run.sim.set_half_extents(1, plinth, vec3(0.5, 0.25, 0.5)).unwrap();
        run.sim.set_collider_enabled(2, plinth, false).unwrap();
        run.sim.set_half_extents(3, support, vec3(0.5, 0.25, 0.5)).unwrap();
        let soon = run.steps(6);
        assert_near("sliding", soon.at(0, lower).linear_velocity.x, 0.2, 0.02);
        for (env, body) in [(1, statue), (2, statue), (3, upper)] {
            assert_near(env, soon.at(env, body).linear_velocity.y, -0.1 * G, 0.01);
        }
        assert!(soon.0.bodies(4).unwrap().iter().all(|body| body.linear_velocity.length() < 1e-3));
    }
}

#[test]
fn a_stack_at_rest_stays_so_when_its_masses_or_time_step_change() {
    let scene = catalogue::pyramid(5);
    for arrangement in ARRANGEMENTS {
        let mut run = arrangement.start_batch(&scene, 4);
        let before = run.steps(60);
        run.sim.set_mass(0..2, .., [[10.0; 15], [1e5; 15]].concat()).unwrap();
        run.sim.set_time_step(2..4, [1.0 / 240.0, 1.0 / 30.0]).unwrap();
        let mut highest = [0.0f32; 4];
        for _ in 0..40 {
            let after = run.steps(1);
            for (env, highest) in highest.iter_mut().enumerate() {
                *highest =
                    scene.bodies().map(|(body, _)| after.at(env, body).linear_velocity.y).fold(*highest, f32::max);
                assert!(
                    scene.bodies().all(|(body, _)| after
                        .at(env, body)
                        .position
                        .distance(before.at(env, body).position)
                        < 0.02),
                    "{env}"
                );
            }
        }
        highest.into_iter().enumerate().for_each(|(env, speed)| assert_near(env, speed, 0.0, 0.05));
    }
}
