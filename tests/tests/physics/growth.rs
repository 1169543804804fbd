use crate::prelude::*;

#[test]
fn a_heap_that_starts_cramped_ends_as_a_roomy_one_does() {
    let (scene, steps) = (heap(200), length(100, 300));
    for arrangement in key_arrangements() {
        let [cramped, roomy] = [16, 3000].map(|room| {
            let mut sim = arrangement.builder(&scene, 1).contact_capacity(room).build(gpu()).unwrap();
            assert_eq!(sim.groups()[0].contact_capacity(), room);
            sim.step(steps).unwrap();
            let state = sim.read().unwrap();
            assert_eq!(sim.groups()[0].contact_capacity() == room, room == 3000);
            assert_eq!((state.status(0).unwrap().steps, state.faults().next()), (steps as u32, None));
            state
        });
        assert!(roomy.status(0).unwrap().contact_slots > 300);
        assert!(roomy.bodies(0).unwrap().iter().all(|body| body.position.y > 0.05), "a body fell through");
        assert!(bits(&cramped, 0) == bits(&roomy, 0), "{arrangement:?}");
    }
}

/// Environments start at different heights, so they run short at different steps.
fn staggered(builder: SimulationBuilder, gpu: &Gpu) -> Simulation {
    builder.starting_state(|env, _, state| state.position *= 1.0 + 0.1 * (env % 11) as f32).build(gpu).unwrap()
}

#[test]
fn stalled_environments_replay_their_steps_with_the_settings_of_the_time() {
    let scene = heap(27);
    for arrangement in ARRANGEMENTS {
        let [cramped, roomy] = [0, 1000].map(|room| {
            let mut sim = staggered(arrangement.builder(&scene, 11).contact_capacity(room), gpu());
            for model in [FrictionModel::Simplified, FrictionModel::Coulomb].repeat(10) {
                sim.set_friction_model(model).unwrap();
                sim.step(3).unwrap();
            }
            pollster::block_on(sim.read_async()).unwrap()
        });
        for env in 0..11 {
            assert_eq!(cramped.status(env).unwrap().steps, 60);
            assert!(bits(&cramped, env) == bits(&roomy, env), "{arrangement:?}, environment {env}");
        }
    }
}

#[test]
fn stalled_environments_replay_every_call_that_they_missed() {
    let scene = heap(27);
    let body = nth_body(&scene, 4);
    for arrangement in ARRANGEMENTS {
        let [cramped, roomy] = [0, 1000].map(|room| {
            let mut sim = staggered(arrangement.builder(&scene, 11).contact_capacity(room), gpu());
            sim.set_mass(.., body, 9.0).unwrap();
            let (impulses, mask) = (upload(&[Vec3::ZERO; 11]), upload(&[0u32; 11]));
            for step in 0..70 {
                let of_env = |env| catalogue::topple_kick(env + 11 * step, 0).0;
                sim.set_force(.., .., Vec::from_iter((0..11 * 27).map(|index| 30.0 * of_env(index)))).unwrap();
                gpu().queue().write_buffer(&impulses, 0, bytemuck::cast_slice(&Vec::from_iter((0..11).map(of_env))));
                sim.apply_impulse(.., body, &impulses).unwrap();
                sim.set_mass(step % 11, body, 5.0 + step as f32).unwrap();
                gpu().queue().write_buffer(
                    &mask,
                    0,
                    bytemuck::cast_slice(&Vec::from_iter((0..11).map(|env| u32::from(7 * env == step)))),
                );
                sim.reset(&mask).unwrap();
                sim.step(1).unwrap();
            }
            assert_eq!(sim.groups()[0].contact_capacity() > room, room == 0);
            sim.read().unwrap()
        });
        for env in 0..11 {
            assert_eq!(cramped.status(env).unwrap(), roomy.status(env).unwrap());
            assert!(bits(&cramped, env) == bits(&roomy, env), "{arrangement:?}, environment {env}");
        }
    }
}

#[test]
fn large_batches_run_at_webgpus_default_limits() {
    let mut lone = catalogue::ground();
    lone.add_body(body_at(0.5 * Vec3::Y, cube(0.5)));
    for (scene, envs) in [(lone, 100_000), (catalogue::pyramid(5), 20_000)] {
        let top = scene.bodies().last().unwrap().0;
        let height = scene.body(top).unwrap().position.y;
        let mut sim = Simulation::builder(&scene, envs).observe(Observation::Contacts).build(gpu()).unwrap();
        let mass = |env: usize| 500.0 + (env % 1000) as f32;
        sim.set_mass(.., top, Vec::from_iter((0..envs).map(mass))).unwrap();
        sim.step(length(20, 60)).unwrap();
        let snapshot = sim.snapshot(envs / 2..envs).unwrap();
        sim.reset(..).and_then(|()| sim.restore_into(0..envs / 2, &snapshot)).unwrap();
        let (state, forces) = (sim.read().unwrap(), sim.query(.., &Query::contact_forces(top)).unwrap());
        for env in 0..envs {
            let weight = if env < envs / 2 { mass(env) * G } else { 0.0 };
            assert_near_vector(env, forces.env(env).unwrap()[0], weight * Vec3::Y, 0.02 * weight);
            assert!((state.body(env, top).unwrap().position.y - height).abs() < 0.02);
        }
    }
}

#[test]
fn a_small_binding_limit_splits_the_batch_and_is_named_when_nothing_helps() {
    let small = device_with(
        gpu().device().features(),
        wgpu::Limits { max_storage_buffer_binding_size: 600_000, ..Default::default() },
    );
    let scene = heap(27);
    for arrangement in other_arrangements() {
        let [split, whole] = [&small, gpu()].map(|gpu| {
            let mut sim = staggered(arrangement.builder(&scene, 70).contact_capacity(8), gpu);
            sim.step(10).unwrap();
            sim.set_gravity_scale(.., .., Vec::from_iter((0..70 * 27).map(|index| 1.0 + 1e-3 * index as f32))).unwrap();
            sim.copy_env(68, [1, 40]).unwrap();
            sim.add_body(.., body_at(3.0 * Vec3::Y, cube(0.2))).unwrap();
            sim.step(40).unwrap();
            (sim.read().unwrap(), sim.read_bounds(..).unwrap(), sim.dispatches_per_step())
        });
        assert!(split.2 > whole.2, "the batch was not split");
        for env in 0..70 {
            assert!(bits(&split.0, env) == bits(&whole.0, env), "{arrangement:?}, environment {env}");
            assert!(
                scene.bodies().all(|(body, _)| split.1.body(env, body).unwrap() == whole.1.body(env, body).unwrap())
            );
        }
    }

    // One environment collapses to a point, which needs far too many contacts, and another only crowds together.
    let (mut crowd, places) = (weightless(), Vec::from_iter((0..150).map(|index| 3.0 * index as f32 * Vec3::X)));
    for &place in &places {
        crowd.add_body(body_at(place, cube(0.5)));
    }
    let mut sim = Simulation::builder(&crowd, 3).contact_capacity(10).build(&small).unwrap();
    sim.set_position(1, .., Vec3::ZERO).unwrap();
    sim.set_position(2, .., Vec::from_iter(places.iter().map(|place| *place / 3.0))).unwrap();
    sim.step(2).unwrap();
    let message = sim.read().unwrap_err().to_string();
    assert!(message.contains("11175 contacts") && message.contains("binding_size is 600000"), "{message}");
    let progress = |sim: &mut Simulation| {
        let state = sim.read().unwrap();
        [0, 1, 2].map(|env| state.status(env).map(|status| (status.steps, status.fault)).unwrap())
    };
    assert_eq!(progress(&mut sim), [(2, None), (0, Some(Fault::NoRoom)), (2, None)]);
    sim.reset(1).and_then(|()| sim.step(1)).unwrap();
    assert_eq!(progress(&mut sim), [(3, None), (1, None), (3, None)]);
}

#[test]
fn events_that_are_never_read_freeze_their_environment_and_can_still_be_read() {
    let (mut scene, limits) =
        (weightless(), wgpu::Limits { max_storage_buffer_binding_size: 300_000, ..Default::default() });
    scene.add_collider(Collider::plane().sensor(true));
    let body = scene.add_body(body_at(Vec3::Y, cube(0.5)));
    let builder = ARRANGEMENTS[0].builder(&scene, 2).observe(Observation::Events).event_capacity(300);
    let mut sim = builder.build(&device_with(gpu().device().features(), limits)).unwrap();
    for step in 0..1000 {
        sim.set_position(1, body, (step % 2) as f32 * Vec3::Y).and_then(|()| sim.step(1)).unwrap();
    }
    assert_refused(sim.wait(), "events that have not been read");
    let (state, events) = (sim.read().unwrap(), sim.query(1, &Query::events()).unwrap());
    assert_eq!(Vec::from_iter(state.faults()), [(1, Fault::NoRoom)]);
    assert_eq!([0, 1].map(|env| state.status(env).unwrap().steps as usize), [1000, events.values().len()]);
    assert!(events.values().len() > 300);
}

#[test]
fn a_copy_to_more_environments_than_one_job_takes_is_whole() {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 100_000, ..Default::default() };
    let mut scene = Scene::new();
    let body = scene.add_body(Body::dynamic());
    let mut sim = Simulation::new(&device_with(gpu().device().features(), limits), &scene, 9000).unwrap();
    sim.set_linear_velocity(5, body, Vec3::X).and_then(|()| sim.copy_env(5, ..)).and_then(|()| sim.step(1)).unwrap();
    let state = sim.read().unwrap();
    assert!(state.body(5, body).unwrap().position.x > 0.0 && (0..9000).all(|env| bits(&state, env) == bits(&state, 5)));
}

#[test]
fn more_environments_than_a_dispatch_has_workgroups() {
    let mut scene = Scene::new();
    let body = scene.add_body(Body::dynamic());
    scene.settings.substeps = 1;
    for arrangement in ARRANGEMENTS {
        let after = arrangement.start_varied(&scene, 70_000, |env, _, state| state.position.x = env as f32).steps(1).0;
        for env in 0..70_000 {
            assert_near_vector(env, after.body(env, body).unwrap().position, vec3(env as f32, -G / 3600.0, 0.0), 1e-6);
        }
    }
}
