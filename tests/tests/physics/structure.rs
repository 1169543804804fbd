use crate::prelude::*;

#[test]
fn several_scenes_step_as_they_would_alone() {
    let scenes = [heap(14), catalogue::pyramid(3), catalogue::pyramid(13)];
    let bodies = scenes.each_ref().map(|scene| nth_body(scene, 1));
    let mut sim = Simulation::builder(&scenes[0], 3).scene(&scenes[1], 9).scene(&scenes[2], 2).build(gpu()).unwrap();
    let layout = Vec::from_iter(sim.groups().iter().map(|group| (group.envs(), group.schedule())));
    assert_eq!(layout, [(0..3, Schedule::Fused), (3..12, Schedule::Fused), (12..14, Schedule::Wide)]);
    assert_refused(sim.apply_impulse(.., bodies[0], Vec3::X), "from another scene");
    assert_refused(sim.add_body(2..4, Body::dynamic()), "the number of their scenes is 2");
    assert_refused(sim.copy_env(0, 5), "it must be in 0..3");
    sim.step(9).unwrap();
    sim.reset(&upload(&[1u32; 14])).unwrap();
    let gravities = Vec::from_iter((0..14).map(|env| vec3(0.1 * env as f32, -G, 0.0)));
    let backwards = Vec::from_iter((0..14).rev());
    sim.set_gravity(&backwards, Vec::from_iter(backwards.iter().map(|&env| gravities[env]))).unwrap();
    sim.reset(..).unwrap();
    sim.step(30).unwrap();
    let state = sim.read_envs([2, 3, 11, 13]).unwrap();
    for (env, which) in [(2, 0), (3, 1), (11, 1), (13, 2)] {
        let mut scene = scenes[which].clone();
        scene.settings.gravity = Some(gravities[env]);
        let mut alone = Simulation::new(gpu(), &scene, 1).unwrap();
        alone.step(30).unwrap();
        assert!(bits(&state, env) == bits(&alone.read().unwrap(), 0), "environment {env}");
        assert_eq!(bodies.map(|body| state.body(env, body).is_ok()), [0, 1, 2].map(|other| other == which));
    }
}

#[test]
fn what_comes_and_goes_elsewhere_leaves_a_stack_as_it_was() {
    let scene = catalogue::pyramid(3);
    for arrangement in ARRANGEMENTS {
        let (mut run, mut plain) = (arrangement.start_batch(&scene, 2), arrangement.start(&scene));
        let mut added = Vec::new();
        for round in 0..12 {
            run.sim.step(4).unwrap();
            added.push(run.sim.add_body(1, body_at(vec3(2.0 * round as f32, 0.6, 9.0), cube(0.5))).unwrap());
            if round % 3 == 2 {
                let gone = added.remove(0);
                run.sim.remove_body(gone).unwrap();
                assert_refused(run.sim.set_force(.., gone, Vec3::X), "was removed");
                assert_refused(run.sim.remove_body(gone), "was removed");
                assert_refused(run.steps(0).0.body(1, gone), "was removed");
            }
        }
        let (after, expected) = (run.steps(40), bits(&plain.steps(88).0, 0));
        for env in 0..2 {
            assert!(bits(&after.0, env).starts_with(&expected), "the warm starts of environment {env} were lost");
        }
        for &body in &added {
            assert_near(body, after.at(1, body).position.y, 0.5, 2e-3);
            assert!(after.at(0, body).position.y == 0.6 && !after.at(0, body).is_enabled());
        }
        assert!(run.sim.groups()[0].body_slots() < 24, "slots are not used again");
        run.sim.reset(..).unwrap();
        let again = run.steps(0);
        assert_eq!([0, 1].map(|env| again.at(env, added[0]).is_enabled()), [false, true]);
        assert_eq!(again.at(1, added[0]).position.y, 0.6);
    }
}

#[test]
fn added_colliders_bear_load_and_removed_ones_drop_it() {
    let mut scene = catalogue::ground();
    let table = scene.add_collider(cube(0.5).position(0.5 * Vec3::Y));
    let body = scene.add_body(body_at(1.25 * Vec3::Y, cube(0.25)));
    for arrangement in ARRANGEMENTS {
        let mut run = arrangement.start_batch(&scene, 2);
        run.steps(10);
        run.sim.remove_collider(table).unwrap();
        assert_near("falling", run.steps(1).of(body).linear_velocity.y, -G / 60.0, 1e-3);
        // It takes the table's slot.
        let stool = run.sim.add_collider(0, cube(0.25).position(0.25 * Vec3::Y)).unwrap();
        let after = run.seconds(1.0);
        assert_near("on the stool", after.at(0, body).position.y, 0.75, 2e-3);
        assert_near("on the ground", after.at(1, body).position.y, 0.25, 2e-3);
        assert_refused(run.sim.set_friction(.., table, 0.1), "was removed");

        let hat = run.sim.attach_collider(1, body, cube(0.25).position(0.5 * Vec3::Y)).unwrap();
        let masses = |run: &mut Run| {
            Vec::from_iter(
                run.sim
                    .query(.., &Query::mass_properties(body))
                    .unwrap()
                    .values()
                    .iter()
                    .map(|found| (found.mass, found.center_of_mass.y)),
            )
        };
        assert_eq!(masses(&mut run), [(125.0, 0.0), (250.0, 0.25)]);
        let rider = run.sim.add_body(.., body_at(1.5 * Vec3::Y, cube(0.2))).unwrap();
        assert_near("on the hat", run.seconds(1.0).at(1, rider).position.y, 1.2, 3e-3);
        run.sim.remove_collider(hat).unwrap();
        run.sim.remove_collider(stool).unwrap();
        assert_eq!(masses(&mut run), [(125.0, 0.0); 2]);
        let after = run.seconds(1.0);
        (0..2).for_each(|env| assert_near("on the body", after.at(env, rider).position.y, 0.7, 3e-3));
    }
}

#[test]
fn an_empty_scene_grows_into_a_wide_one_with_new_shapes() {
    let mut sim = Simulation::new(gpu(), &Scene::new(), 2).unwrap();
    sim.add_collider(.., Collider::plane()).unwrap();
    let mut add = |index: usize| {
        let shape = if index < 50 { cube(0.25) } else { Collider::ball(0.25) };
        let at = vec3((index % 10) as f32, 0.5, (index / 10) as f32);
        sim.step(1).and_then(|()| sim.add_body(.., body_at(at, shape))).unwrap()
    };
    let bodies = Vec::from_iter((0..100).map(&mut add));
    sim.step(40).unwrap();
    let state = sim.read().unwrap();
    assert_eq!(sim.groups()[0].schedule(), Schedule::Wide);
    for (index, body) in bodies.into_iter().enumerate() {
        assert_near_vector(
            index,
            state.body(1, body).unwrap().position,
            vec3((index % 10) as f32, 0.25, (index / 10) as f32),
            3e-3,
        );
    }
}
