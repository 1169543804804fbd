use crate::prelude::*;

#[test]
fn a_heap_that_starts_cramped_ends_as_a_roomy_one_does() {
    let (scene, steps) = (heap(200), length(100, 300));
    for arrangement in ARRANGEMENTS {
        let [cramped, roomy] = [16, 3000].map(|room| {
            let mut sim = arrangement.builder(&scene, 1).contact_capacity(room).build(gpu()).unwrap();
            assert_eq!(sim.contact_capacity(), room);
            sim.step(steps).unwrap();
            let state = sim.read().unwrap();
            assert_eq!(sim.contact_capacity() == room, room == 3000);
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
fn a_small_binding_limit_splits_the_batch_and_is_named_when_nothing_helps() {
    let small = device_with(
        gpu().device().features(),
        wgpu::Limits { max_storage_buffer_binding_size: 600_000, ..Default::default() },
    );
    let scene = heap(27);
    for arrangement in ARRANGEMENTS {
        let [split, whole] = [&small, gpu()].map(|gpu| {
            let mut sim = staggered(arrangement.builder(&scene, 70).contact_capacity(8), gpu);
            sim.step(50).unwrap();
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

    let mut crowd = Scene::new();
    for _ in 0..150 {
        crowd.add_body(body_at(Vec3::ZERO, cube(0.5)));
    }
    let mut sim = Simulation::new(&small, &crowd, 1).unwrap();
    sim.step(1).unwrap();
    for _ in 0..2 {
        let message = sim.read().unwrap_err().to_string();
        assert!(
            message.contains("11175 contacts") && message.contains("max_storage_buffer_binding_size is 600000"),
            "{message}"
        );
    }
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
