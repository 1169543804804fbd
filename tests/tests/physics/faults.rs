use crate::prelude::*;

#[test]
fn a_runaway_freezes_only_its_own_environment_at_its_last_good_step() {
    let mut scene = heap(14);
    // At 981,000 m/s², it passes the limit of 1e6 m/s in its 62nd step, or in its 4th from a flying start.
    let rocket = scene.add_body(Body::dynamic().gravity_scale(1e5));
    for arrangement in ARRANGEMENTS {
        let [clean, early, faulty] = [(false, 20), (true, 3), (true, 20)].map(|(boosted, steps)| {
            let boost = |env, body, state: &mut BodyState| {
                if boosted && env == 17 && body == rocket {
                    state.linear_velocity.y = -945_000.0;
                }
            };
            let mut sim = arrangement.builder(&scene, 24).starting_state(boost).build(gpu()).unwrap();
            sim.step(steps).unwrap();
            sim.read().unwrap()
        });
        assert_eq!(Vec::from_iter(faulty.faults()), [(17, Fault::Runaway)]);
        assert_eq!(faulty.status(17).unwrap().steps, 3);
        assert!(bits(&faulty, 17) == bits(&early, 17));
        assert!((0..24).all(|env| env == 17 || bits(&faulty, env) == bits(&clean, env)));
    }
}

#[test]
fn an_overflow_is_flagged_and_never_shown() {
    let mut scene = Scene::with_settings(Settings::default().gravity(Vec3::splat(1e9)).time_step(1e9));
    let body = scene.add_body(Body::dynamic().gravity_scale(1e9).linear_factor(Vec3::splat(1e9)).position(Vec3::ONE));
    for arrangement in ARRANGEMENTS {
        let mut sim = arrangement.builder(&scene, 1).build(gpu()).unwrap();
        sim.step(2).unwrap();
        let state = sim.read().unwrap();
        assert_eq!(state.status(0).unwrap().fault, Some(Fault::NotFinite));
        assert_eq!(state.body(0, body).unwrap().position, Vec3::ONE);
    }
}

/// Mesa 22 cuts loops short in an environment this crowded, if it has one lane. That must never pass for a result.
#[test]
fn a_crowd_is_simulated_or_flagged() {
    let mut scene = weightless();
    for index in 0..250 {
        scene.add_body(body_at(Vec3::X * 1e-3 * index as f32, Collider::ball(0.5)).linear_velocity(Vec3::Y));
    }
    let mut sim = ARRANGEMENTS[0].builder(&scene, 1).build(gpu()).unwrap();
    sim.step(2).unwrap();
    let state = sim.read().unwrap();
    let (status, bodies) = (state.status(0).unwrap(), state.bodies(0).unwrap());
    assert!(matches!((status.fault, status.steps), (None, 2) | (Some(Fault::LoopCutShort), 0 | 1)), "{status:?}");
    assert!(bodies.iter().all(|body| (body.position.y - status.steps as f32 / 60.0).abs() < 1e-3));
}

#[test]
fn a_bad_value_from_a_buffer_freezes_only_its_environment_until_a_reset() {
    let scene = catalogue::pyramid(2);
    let body = nth_body(&scene, 2);
    for arrangement in ARRANGEMENTS {
        let mut clean = arrangement.start(&scene);
        let [early, late, last] = [10, 90, 20].map(|steps| bits(&clean.steps(steps).0, 0));
        for (index, bad) in [f32::NAN, f32::INFINITY, 1e30].into_iter().enumerate() {
            let mut run = arrangement.start_batch(&scene, 64);
            run.sim.step(10).unwrap();
            let mut forces = [Vec3::ZERO; 64];
            forces[17][index] = bad;
            run.sim.set_force(.., body, &upload(&forces)).unwrap();
            run.sim.step(10).unwrap();
            let state = run.sim.read().unwrap();
            assert_eq!(Vec::from_iter(state.faults()), [(17, Fault::InvalidInput)]);
            assert!(bits(&state, 17) == early);
            run.sim.reset(17).unwrap();
            let state = run.steps(100).0;
            assert!((0..64).all(|env| bits(&state, env) == *if env == 17 { &late } else { &last }));
        }
    }
}

#[test]
fn every_kind_of_value_from_a_buffer_is_checked() {
    let scene = heap(14);
    let (body, mut run) = (nth_body(&scene, 0), ARRANGEMENTS[0].start_batch(&scene, 9));
    let sim = &mut run.sim;
    sim.set_mass(0, body, &upload(&[-1.0f32])).unwrap();
    sim.set_pose(1, body, &upload(&[0.0f32; 7])).unwrap();
    sim.set_inertia(2, body, &upload(&[1.0f32; 9])).unwrap();
    sim.set_kind(3, body, &upload(&[3u32])).unwrap();
    sim.set_time_step(4, &upload(&[0.0f32])).unwrap();
    sim.reset_to(5, body, &upload(&[f32::NAN; 16])).unwrap();
    sim.set_radius(6, scene.colliders_of(body).unwrap(), &upload(&[f32::NAN])).unwrap();
    sim.set_force(7, body, &upload(&[0.0, 1e10f32, 0.0])).unwrap();
    sim.step(30).unwrap();
    let expected = Vec::from_iter((0..7).map(|env| (env, Fault::InvalidInput)).chain([(7, Fault::Runaway)]));
    assert_eq!(Vec::from_iter(sim.read().unwrap().faults()), expected);
    sim.reset(..).unwrap();
    let state = run.steps(30).0;
    assert!((0..8).all(|env| bits(&state, env) == bits(&state, 8)));
}

#[test]
fn a_lost_device_is_an_error_and_a_snapshot_moves_to_another() {
    let (scene, body) = (heap(14), Body::dynamic());
    for lost in [Gpu::new().unwrap(), device_with(gpu().device().features(), Default::default())] {
        let mut sim = Simulation::new(&lost, &scene, 4).unwrap();
        sim.step(20).unwrap();
        let snapshot = sim.snapshot(..).unwrap();
        sim.step(20).unwrap();
        let expected = sim.read().unwrap();
        lost.device().destroy();
        for outcome in [
            sim.step(1).and_then(|()| sim.read()).map(drop),
            sim.reset(1),
            sim.set_mass(.., .., 1.0),
            sim.add_body(.., body.clone()).map(drop),
            sim.snapshot(..).map(drop),
            sim.restore(&snapshot),
            Simulation::new(&lost, &scene, 4).map(drop),
        ] {
            assert!(matches!(outcome, Err(Error::Device(_))), "{outcome:?}");
        }
        let mut sim = Simulation::from_snapshot(gpu(), &snapshot).unwrap();
        sim.step(20).unwrap();
        let state = sim.read().unwrap();
        assert!(scene.bodies().all(|(body, _)| state.body(3, body).unwrap() == expected.body(3, body).unwrap()));
    }
}
