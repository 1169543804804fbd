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
fn a_lost_device_is_an_error() {
    let gpu = Gpu::new().unwrap();
    let mut sim = Simulation::new(&gpu, &heap(14), 4).unwrap();
    sim.step(2).unwrap();
    gpu.device().destroy();
    assert!(matches!(sim.step(1).and_then(|()| sim.read()), Err(Error::Device(_))));
    assert!(matches!(Simulation::new(&gpu, &heap(14), 4), Err(Error::Device(_))));
}
