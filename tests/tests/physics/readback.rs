use crate::prelude::*;
use std::task::{Context, Waker};

fn numbered(arrangement: Arrangement, scene: &Scene) -> Run {
    arrangement.start_varied(scene, 20, |env, _, state| state.position.x += 10.0 * env as f32)
}

#[test]
fn chosen_environments_and_async_reads_agree_with_a_whole_read() {
    let mut run = numbered(ARRANGEMENTS[0], &heap(14));
    run.sim.step(20).unwrap();
    let waited = pollster::block_on(run.sim.read_async()).unwrap();
    let whole = run.sim.read().unwrap();
    let parts = [
        (waited, Vec::from_iter(0..20)),
        (run.sim.read_envs([19, 3, 4, 3, 0]).unwrap(), vec![19, 3, 4, 3, 0]),
        (run.sim.read_envs(17).unwrap(), vec![17]),
        (run.sim.read_envs(0..0).unwrap(), vec![]),
        (pollster::block_on(run.sim.read_envs_async(6..10)).unwrap(), vec![6, 7, 8, 9]),
    ];
    for (part, envs) in parts {
        assert_eq!(part.envs(), envs);
        for env in 0..20 {
            assert_eq!(part.bodies(env).ok(), envs.contains(&env).then(|| whole.bodies(env).unwrap()));
            assert_eq!(part.status(env).ok().map(|status| status.steps), envs.contains(&env).then_some(20));
        }
    }
}

#[test]
fn an_abandoned_async_read_loses_nothing() {
    fn sendable<T: Send>(value: T) -> T {
        value
    }
    let scene = heap(14);
    let mut sim = ARRANGEMENTS[0].builder(&scene, 64).contact_capacity(1).build(gpu()).unwrap();
    for _ in 0..10 {
        sim.step(5).unwrap();
        let _ = std::pin::pin!(sendable(sim.read_async())).poll(&mut Context::from_waker(Waker::noop()));
    }
    assert_eq!(bits(&sim.read().unwrap(), 63), bits(&ARRANGEMENTS[0].start(&scene).steps(50).0, 0));
}

#[test]
fn bounds_are_tight_and_current() {
    let mut scene = weightless();
    let ground = scene.add_collider(Collider::plane().position(-9.0 * Vec3::Y));
    let bare = scene.add_body(Body::dynamic());
    let turning = Body::kinematic().linear_velocity(Vec3::Z).angular_velocity(std::f32::consts::FRAC_PI_4 * Vec3::Z);
    let body = scene.add_body(turning.collider(cube(1.0)));
    let capsule = scene.attach_collider(body, Collider::capsule(1.0, 0.5).position(3.0 * Vec3::X)).unwrap();
    let root = 0.5f32.sqrt();
    for arrangement in ARRANGEMENTS {
        let mut sim = numbered(arrangement, &scene).sim;
        sim.step(60).unwrap();
        let (whole, part) = (sim.read_bounds(..).unwrap(), pollster::block_on(sim.read_bounds_async([2, 13])).unwrap());
        for (bounds, env) in [(&whole, 0), (&whole, 19), (&part, 2), (&part, 13)] {
            let at = vec3(10.0 * env as f32, 0.0, 1.0);
            let (own, joined) = (bounds.collider(env, capsule).unwrap(), bounds.body(env, body).unwrap().unwrap());
            assert_near_vector("capsule", own.min, at + vec3(2.0 * root, 2.0 * root, 0.0) - 0.5, 1e-4);
            assert_near_vector("body, low", joined.min, at - vec3(2.0 * root, 2.0 * root, 1.0), 1e-4);
            assert_near_vector("body, high", joined.max, at + vec3(4.0 * root + 0.5, 4.0 * root + 0.5, 1.0), 1e-4);
            let half_space = Aabb { min: Vec3::NEG_INFINITY, max: Vec3::INFINITY.with_y(-9.0) };
            assert_eq!((bounds.collider(env, ground).unwrap(), bounds.body(env, bare).unwrap()), (half_space, None));
        }
        assert!(part.body(3, bare).is_err());
    }
}

#[test]
fn an_empty_scene_steps_and_reads() {
    for mut run in runs(&Scene::new()) {
        let state = run.steps(3).0;
        assert_eq!((state.status(0).unwrap().steps, state.bodies(0).unwrap().len()), (3, 0));
        run.sim.read_bounds(..).unwrap();
    }
}
