//! Bodies fall asleep when they are still, and only then; and whatever should wake them does.

use crate::prelude::*;

fn sleepy() -> Scene {
    let mut scene = Scene::with_settings(Settings::default().sleep(Sleep::on()));
    scene.add_collider(slab());
    scene
}

fn batches(scene: &Scene, envs: usize) -> impl Iterator<Item = Run> {
    let scene = with_rest(scene);
    key_arrangements().into_iter().map(move |arrangement| arrangement.start_batch(&scene, envs))
}

#[test]
fn a_body_sleeps_after_its_own_number_of_still_steps() {
    let mut scene = weightless();
    let rules = [Sleep::on().steps(1), Sleep::on().steps(5), Sleep::on(), Sleep::off()];
    let bodies = rules.map(|rule| scene.add_body(Body::dynamic().sleep(rule)));
    for mut run in rest_runs(&scene) {
        // A body that has been still for long enough sleeps through the next step.
        for (steps, expected) in [(1, "wwww"), (1, "swww"), (3, "swww"), (1, "ssww"), (24, "ssww"), (1, "sssw")] {
            assert_eq!(run.steps(steps).letters(0, &bodies), expected);
        }
    }
}

#[test]
fn each_threshold_keeps_a_body_awake() {
    let mut scene = Scene::new();
    let loose = Sleep::on().linear_speed(1.0).linear_acceleration(1.0).angular_speed(1.0).angular_acceleration(1.0);
    let slowing = Body::dynamic().gravity_scale(0.01).angular_velocity(0.5 * Vec3::Y).linear_velocity(0.5 * Vec3::X);
    let rules = [
        loose,
        loose.linear_speed(0.4),
        loose.linear_acceleration(0.09),
        loose.angular_speed(0.3),
        loose.angular_acceleration(0.03),
    ];
    let bodies = rules.map(|rule| scene.add_body(slowing.clone().angular_damping(Damping::Rate(0.1)).sleep(rule)));
    for mut run in rest_runs(&scene) {
        assert_eq!(run.steps(60).letters(0, &bodies), "swwww");
    }
}

#[test]
fn a_stack_falls_when_its_support_goes() {
    let mut scene = sleepy();
    let support = scene.add_body(Body::fixed().position(vec3(0.0, 1.5, 0.0)));
    let top = scene.attach_collider(support, cube(0.5)).unwrap();
    let stack = add_column(&mut scene, 2.0 * Vec3::Y, 3);
    let check = |run: &mut Run, envs: &[usize]| {
        let woken = run.steps(1);
        let fallen = run.steps(11);
        for &env in envs {
            assert_eq!(woken.letters(env, &stack), "www", "environment {env}");
            for &body in &stack {
                assert_near("speed", fallen.at(env, body).linear_velocity.y, -0.2 * G, 0.05);
            }
        }
        fallen
    };
    for mut run in batches(&scene, 5) {
        assert_eq!(run.steps(90).letters(0, &stack), "sss");
        run.sim.set_half_extents(1, top, Vec3::splat(0.1)).unwrap();
        run.sim.set_position(2, support, vec3(5.0, 1.5, 0.0)).unwrap();
        run.sim.set_enabled(3, support, false).unwrap();
        run.sim.set_collider_enabled(4, top, false).unwrap();
        assert_eq!(check(&mut run, &[1, 2, 3, 4]).letters(0, &stack), "sss");
        run.sim.remove_body(support).unwrap();
        check(&mut run, &[0]);
    }
}

#[test]
fn slow_motion_is_not_put_to_sleep() {
    let mut scene = Scene::with_settings(Settings::default().sleep(Sleep::on()));
    let drifter = scene.add_body(Body::dynamic().gravity_scale(0.0).linear_velocity(0.2 * Vec3::X));
    let deck = Collider::cuboid(2.0, 0.25, 2.0).position(-0.25 * Vec3::Y);
    scene.add_body(Body::kinematic().position(10.0 * Vec3::Z).linear_velocity(0.001 * Vec3::X).collider(deck));
    let rider = add_column(&mut scene, 10.0 * Vec3::Z, 1)[0];
    let slope = Quat::from_rotation_z(0.5f32.to_radians());
    scene.add_collider(Collider::cuboid(5.0, 0.5, 1.0).rotation(slope).position(slope * vec3(0.0, -0.75, 20.0)));
    let rolling = body_at(20.0 * Vec3::Z, Collider::ball(0.25)).linear_velocity(slope * (0.3 * Vec3::X));
    let ball = scene.add_body(rolling.angular_velocity(-1.2 * Vec3::Z));
    let wheel = scene.add_body(Body::dynamic().position(30.0 * Vec3::Z));
    let axle = scene.add_joint(Joint::revolute(None, wheel, Vec3::Z).motor(Motor::velocity(0.001, 100.0)));
    for mut run in rest_runs(&scene) {
        let back = run.seconds(9.8).of(ball);
        assert_near("seconds until the ball is back", 9.8 - back.position.x / back.linear_velocity.x, 9.81, 0.29);
        let end = run.seconds(10.2);
        assert_near("drifted", end.of(drifter).position.x, 4.0, 0.004);
        assert_near("carried", end.of(rider).position.x, 0.02, 0.001);
        assert_near("turned", run.axis(axle).position, 0.02, 0.001);
    }
}

#[test]
fn a_blow_wakes_a_row_in_time_to_push_it() {
    let mut scene = weightless();
    scene.settings.sleep = Sleep::on();
    let row = [0.0, 0.5, 1.0, 5.0].map(|x| scene.add_body(body_at(x * Vec3::X, cube(0.25))));
    let ram = scene.add_body(body_at(-2.5 * Vec3::X, cube(0.25)).linear_velocity(2.0 * Vec3::X));
    for mut run in rest_runs(&scene) {
        assert_eq!(run.steps(50).letters(0, &row), "ssss");
        let after = run.steps(30);
        assert_eq!(after.letters(0, &row), "wwws");
        let momentum = totals(&scene, &after, &[row[0], row[1], row[2], ram]).0;
        assert_near("momentum", momentum.x, 2.0 * 125.0, 0.025);
    }
}

#[test]
fn calls_wake_a_body_and_all_that_touches_or_is_joined_to_it() {
    let mut scene = sleepy();
    let mut bodies = add_column(&mut scene, Vec3::ZERO, 2);
    bodies.extend([2.0, 4.0].map(|x| add_column(&mut scene, x * Vec3::X, 1)[0]));
    let slider =
        scene.add_joint(Joint::prismatic(bodies[0], bodies[2], Vec3::X).motor(Motor::position(0.0, 100.0, 10.0)));
    let (top, all) = (bodies[1], "wwws");
    type Call<'a> = &'a dyn Fn(&mut Simulation, usize) -> Result<(), Error>;
    let calls: [(Call, &str); 12] = [
        (&|sim, env| sim.wake(env, top), all),
        (&|sim, env| sim.set_force(env, top, Vec3::X), all),
        (&|sim, env| sim.set_torque(env, top, Vec3::X), all),
        (&|sim, env| sim.apply_impulse(env, top, Vec3::X), all),
        (&|sim, env| sim.set_linear_velocity(env, top, Vec3::X), all),
        (&|sim, env| sim.set_mass(env, top, 100.0), all),
        (&|sim, env| sim.set_target_position(env, slider, 0.5), all),
        (&|sim, env| sim.set_joint_limits(env, slider, (-1.0, 1.0)), all),
        (&|sim, env| sim.set_joint_enabled(env, slider, false), all),
        (&|sim, env| sim.set_gravity(env, Vec3::Y), "wwww"),
        (&|sim, env| sim.set_target_position(env, slider, 0.0), "ssss"),
        (&|sim, env| sim.set_force(env, top, Vec3::ZERO), "ssss"),
    ];
    for mut run in batches(&scene, calls.len()) {
        assert_eq!(run.steps(90).letters(0, &bodies), "ssss");
        calls.iter().enumerate().for_each(|(env, (call, _))| call(&mut run.sim, env).unwrap());
        let after = run.steps(1);
        for (env, (_, expected)) in calls.iter().enumerate() {
            assert_eq!(after.letters(env, &bodies), *expected, "call {env}");
        }
        let later = run.steps(90);
        assert_eq!([0, 1].map(|env| later.letters(env, &bodies)), ["ssss", all], "only the force lasts");

        run.sim.remove_joint(slider).unwrap();
        assert_eq!(run.steps(1).letters(0, &bodies), all);
        run.steps(90);
        run.sim.add_joint(.., Joint::fixed(bodies[2], bodies[3])).unwrap();
        assert_eq!(run.steps(1).letters(0, &bodies), "ssww");
    }
}

fn selective_row(wake: SelectiveWake, is_joined: bool) -> (Scene, Vec<BodyHandle>) {
    let mut scene = sleepy();
    scene.settings.selective_wake = Some(wake);
    let spacing = if is_joined { 1.0 } else { 0.5 };
    let row = Vec::from_iter((0..5).map(|place| add_column(&mut scene, place as f32 * spacing * Vec3::X, 1)[0]));
    for pair in row.windows(2).filter(|_| is_joined) {
        scene.add_joint(Joint::prismatic(pair[0], pair[1], Vec3::Y));
    }
    (scene, row)
}

#[test]
fn a_selective_wake_spreads_to_its_depth() {
    for (depth, is_joined, expected) in
        [(0, false, "wssss"), (1, false, "wwsss"), (2, false, "wwwss"), (2, true, "wwwss")]
    {
        let (scene, row) = selective_row(SelectiveWake::new(depth), is_joined);
        for mut run in rest_runs(&scene) {
            assert_eq!(run.steps(90).letters(0, &row), "sssss");
            run.sim.wake(.., row[0]).unwrap();
            assert_eq!([1, 20].map(|steps| run.steps(steps).letters(0, &row)), [expected; 2]);
            assert_eq!(run.steps(60).letters(0, &row), "sssss");
        }
    }
}

#[test]
fn a_selective_wake_needs_a_hard_enough_touch() {
    let (mut scene, row) = selective_row(SelectiveWake::new(1).scale(30.0), false);
    let ram = body_at(vec3(-0.6, 0.26, 0.0), Collider::ball(0.2)).gravity_scale(0.0).sleep(Sleep::off());
    let ram = scene.add_body(ram);
    for mut run in batches(&scene, 2) {
        run.steps(90);
        run.sim.set_linear_velocity(.., ram, [0.01 * Vec3::X, Vec3::X]).unwrap();
        assert_eq!(run.steps(9).letters(1, &row), "wwsss");
        let later = run.seconds(16.0);
        assert_eq!(later.letters(0, &row), "sssss");
        assert_near("the sleeper stands firm", later.of(ram).position.x, -0.45, 0.002);
    }
}

#[test]
fn under_a_selective_wake_a_support_cannot_creep_away() {
    let mut scene = Scene::with_settings(Settings::default().sleep(Sleep::on()).selective_wake(SelectiveWake::new(0)));
    let lift = scene.add_body(body_at(-0.25 * Vec3::Y, cube(0.25)).sleep(Sleep::off()));
    scene.add_joint(Joint::prismatic(None, lift, Vec3::Y).motor(Motor::velocity(-0.008, 1e8)));
    let load = add_column(&mut scene, Vec3::ZERO, 1)[0];
    for mut run in rest_runs(&scene) {
        assert_near("height", run.seconds(10.0).of(load).position.y, 0.25 - 0.08, 0.01);
    }
}

#[test]
fn a_sleeping_contact_keeps_its_force() {
    let mut scene = sleepy();
    let stack = add_column(&mut scene, Vec3::ZERO, 2);
    for mut run in rest_runs(&scene) {
        run.sim.observe(Observation::Events).unwrap();
        assert_eq!(run.steps(120).letters(0, &stack), "ss");
        let force = run.sim.query(0, &Query::forces_between([(stack[1], stack[0])])).unwrap().values()[0];
        assert_near("force", force.y, 125.0 * G, 6.0);
        assert_eq!(run.sim.query(0, &Query::events()).unwrap().values().len(), 2, "two touches begin, and none ends");
    }
}

#[test]
fn sleep_and_merging_are_in_snapshots_and_resets() {
    let mut scene = catalogue::pyramid(3);
    scene.settings = Settings::default().sleep(Sleep::on().steps(20)).merge(Merge::on());
    let ball = scene.add_body(body_at(vec3(1.3, 22.0, 0.1), Collider::ball(0.4)));
    let cubes = Vec::from_iter((0..6).map(|index| nth_body(&scene, index)));
    for mut run in batches(&scene, 3) {
        let early = run.steps(70);
        assert_eq!(early.letters(0, &cubes), "zzzzzz");
        let saved = Snapshot::from_bytes(&run.sim.snapshot(0).unwrap().to_bytes().unwrap()).unwrap();
        let late = run.steps(70);
        assert!(late.of(ball).position.y < 4.0, "the ball has landed");
        assert!(late.letters(0, &cubes).contains('w'));
        run.sim.restore_into(1, &saved).unwrap();
        run.sim.reset(2).unwrap();
        assert_eq!(run.steps(0).letters(2, &cubes), "wwwwww");
        let again = run.steps(70);
        assert_eq!(bits(&again.0, 1), bits(&late.0, 0));
        assert_eq!(bits(&again.0, 2), bits(&early.0, 0));
        assert_eq!(again.0.status(1).unwrap().steps, 140);
    }
}

#[test]
fn a_robot_sleeps_whole_and_wakes_for_a_new_target() {
    let mut scene = Scene::with_settings(Settings::default().sleep(Sleep::on()));
    let arms = [0.0, 5.0].map(|z| {
        let mut parent = None;
        [0.5, 1.5].map(|x| {
            let link = scene.add_body(body_at(vec3(x, 0.0, z), Collider::cuboid(0.4, 0.05, 0.05)).mass(1.0));
            let hinge = Joint::revolute(parent.replace(link), link, Vec3::Z).child_anchor(-0.5 * Vec3::X);
            (link, scene.add_joint(hinge.motor(Motor::position(0.0, 2000.0, 200.0)).articulated(true)))
        })
    });
    let load = scene.add_body(body_at(vec3(1.5, 0.1, 0.0), cube(0.05)));
    let bodies = [arms[0][0].0, arms[0][1].0, load, arms[1][0].0, arms[1][1].0];
    for mut run in key_runs(&scene) {
        let asleep = run.steps(150);
        assert_eq!(asleep.letters(0, &bodies), "sssss");
        assert_near("sag", run.axis(arms[1][0].1).position, -2.0 * G / 2000.0, 3e-4);
        assert_eq!(run.axis(arms[1][0].1).velocity, 0.0);
        run.sim.set_target_position(.., arms[0][1].1, 0.1).unwrap();
        let moved = run.steps(20);
        assert_eq!(moved.letters(0, &bodies), "wwwss");
        assert_eq!(moved.of(bodies[4]), asleep.of(bodies[4]));
        assert_near("lifted", moved.of(load).position.y - asleep.of(load).position.y, 0.05, 0.01);
        assert_eq!(run.steps(150).letters(0, &bodies), "sssss");
    }
}

#[test]
fn rules_are_set_for_chosen_environments() {
    let mut scene = catalogue::ground();
    let stack = add_column(&mut scene, Vec3::ZERO, 2);
    for mut run in batches(&scene, 3) {
        run.sim.set_sleep([1, 2], &stack, Sleep::on()).unwrap();
        run.sim.set_sleep(2, stack[1], Sleep::off()).unwrap();
        let state = run.steps(90);
        assert_eq!([0, 1, 2].map(|env| state.letters(env, &stack)), ["ww", "ss", "ww"]);
        assert_refused(run.sim.set_sleep(0, stack[0], Sleep::on().steps(0)), "its steps must be 1 to 65535");
    }
}

#[test]
fn a_grain_wakes_and_parts_what_it_strikes() {
    let mut scene = Scene::with_settings(weightless().settings.sleep(Sleep::on().steps(5)).merge(Merge::on()));
    let pair = [0.0, 0.2].map(|x| scene.add_body(body_at(x * Vec3::X, cube(0.1))));
    let system = scene.add_particle_system(ParticleSystem::new());
    let grain = scene.add_particle_set(ParticleSet::granular(system).points([-Vec3::X]).mass(2.0));
    let mut run = WIDE.start(&scene);
    assert_eq!(run.steps(20).letters(0, &pair), "zz");
    run.sim.set_particle_velocities(.., grain, 3.0 * Vec3::X).unwrap();
    // It has 0.85 m to go. The sleepers stand firm in the step of its impact, so it takes a second push to move them.
    let awake_at = (1..30).find(|_| run.steps(1).letters(0, &pair) == "ww");
    assert!(matches!(awake_at, Some(17..=20)), "{awake_at:?}");
    let before = totals(&scene, &run.steps(0), &pair).0.x;
    run.sim.set_particle_velocities(.., grain, 3.0 * Vec3::X).unwrap();
    let after = run.seconds(0.3);
    assert!(pair.iter().all(|&body| !after.of(body).is_asleep() && after.of(body).linear_velocity.x > 0.2));
    let momentum = totals(&scene, &after, &pair).0.x + 2.0 * run.particles_in(0, grain)[0].velocity.x;
    assert_near("momentum", momentum, before + 6.0, 0.06);
}

/// It was saved after 2 s. Two cubes sleep merged on a ledge, two ride merged on a barge that moves at 0.5 m/s, and a
/// small buoy with added mass floats at the origin, on waves 0.1 m high and 10 m long.
#[test]
fn a_snapshot_of_version_1_opens_whole() {
    let snapshot = Snapshot::from_bytes(include_bytes!("../fixtures/version-1-water.snapshot")).unwrap();
    let mut sim = Simulation::from_snapshot(gpu(), &snapshot).unwrap();
    let scene = sim.groups()[0].scene().clone();
    let cubes = [0, 1, 2, 3].map(|index| nth_body(&scene, index));
    for steps in [0, 30] {
        sim.step(steps).unwrap();
        let (state, time) = (Moment(sim.read().unwrap()), 2.0 + steps as f32 / 60.0);
        assert_eq!(state.letters(0, &cubes), "zzmm");
        assert_near_vector("carried", state.of(cubes[3]).position, vec3(0.5 * time, 2.75, 5.0), 0.005);
        let (buoy, number) = (state.of(scene.find_body("buoy").unwrap()).position, std::f32::consts::TAU / 10.0);
        assert_near("afloat", buoy.y, 0.1 * (number * buoy.x - (G * number).sqrt() * time).cos(), 0.015);
    }
}

#[test]
fn each_body_has_its_own_selective_wake_and_the_scene_s_is_the_default() {
    let (deep, whole) = (Some(SelectiveWake::new(4)), Some(SelectiveWake::off()));
    let cases = [
        (Some(SelectiveWake::new(0)), [Some(SelectiveWake::new(2)), None, None, None, None], "wwwss"),
        (Some(SelectiveWake::new(1)), [None, deep, None, None, None], "wwsss"),
        (Some(SelectiveWake::new(0)), [deep, None, None, None, None], "wwwww"),
        (Some(SelectiveWake::new(0)), [None, whole, whole, None, None], "wwwss"),
        (None, [None, None, Some(SelectiveWake::new(3)), None, None], "wwsss"),
    ];
    for (of_scene, own, expected) in cases {
        let (mut scene, row) = selective_row(SelectiveWake::new(0), false);
        scene.settings.selective_wake = of_scene;
        row.iter().zip(own).for_each(|(&body, rule)| scene.body_mut(body).unwrap().selective_wake = rule);
        for mut run in batches(&scene, 1) {
            assert_eq!(run.steps(100).letters(0, &row), "sssss");
            run.sim.wake(.., row[0]).unwrap();
            assert_eq!(run.steps(5).letters(0, &row), expected, "{own:?}");
            assert_eq!(run.steps(100).letters(0, &row), "sssss");
        }
    }
}

/// A column on the ground, a cube in the air, and a level pendulum whose second link is marked.
fn sleepers(settings: Settings, asleep: bool) -> (Scene, Vec<BodyHandle>) {
    let mut scene = Scene::with_settings(settings);
    scene.add_collider(slab());
    let mut bodies = add_column(&mut scene, Vec3::ZERO, 3);
    bodies.extend([2.0, 4.0, 5.0].map(|x| scene.add_body(body_at(vec3(x, 3.0, 0.0), cube(0.2)))));
    for (parent, child) in [(None, bodies[4]), (Some(bodies[4]), bodies[5])] {
        scene.add_joint(Joint::revolute(parent, child, Vec3::Z).child_anchor(-0.5 * Vec3::X).articulated(true));
    }
    [0, 1, 2, 3, 5].into_iter().for_each(|own| scene.body_mut(bodies[own]).unwrap().asleep = asleep);
    (scene, bodies)
}

#[test]
fn bodies_start_asleep_where_they_are_until_they_are_struck_and_again_after_a_reset() {
    for settings in [Settings::default(), Settings::default().contact_model(ContactModel::Mujoco).time_step(0.004)] {
        let (scene, bodies) = sleepers(settings, true);
        for arrangement in key_arrangements() {
            let mut run = arrangement.start_batch(&scene, 2);
            for _ in 0..2 {
                assert_eq!([0, 1, 30].map(|steps| run.steps(steps).letters(0, &bodies)), ["ssssss"; 3]);
                assert_eq!(run.steps(0).of(bodies[3]).position.y, 3.0);
                run.sim.apply_impulse(0, [bodies[2], bodies[4]], -1e-3 * Vec3::Y).unwrap();
                assert_eq!(run.steps(1).letters(0, &bodies), "wwwsww");
                let after = run.seconds(0.3);
                assert!(after.letters(1, &bodies) == "ssssss" && after.of(bodies[5]).position.y < 2.7);
                assert_near("the top", after.of(bodies[2]).position.y, 1.25, 0.01);
                run.sim.reset(..).unwrap();
            }
            let thrown = BodyState::default().position(vec3(2.0, 3.0, 0.0)).linear_velocity(Vec3::X);
            run.sim.reset_to(0, bodies[3], thrown).unwrap();
            let added = run.sim.add_body(.., body_at(vec3(-3.0, 0.2, 0.0), cube(0.2)).asleep(true)).unwrap();
            assert_eq!(run.steps(2).letters(0, &[bodies[3], added]), "ws");
        }
    }
}

#[test]
fn a_call_puts_bodies_to_sleep_where_it_finds_them() {
    let (scene, bodies) = sleepers(Settings::default(), false);
    for arrangement in key_arrangements() {
        let mut run = arrangement.start_batch(&scene, 2);
        let before = run.steps(12);
        run.sim.put_to_sleep(0, [bodies[2], bodies[3], bodies[4]]).unwrap();
        let after = run.steps(20);
        assert_eq!([0, 1].map(|env| after.letters(env, &bodies)), ["wwwsss", "wwwwww"]);
        for &body in &bodies[3..] {
            assert_eq!(
                (after.of(body).position, after.of(body).linear_velocity),
                (before.of(body).position, Vec3::ZERO)
            );
        }
        assert!(run.axes(..).iter().take(2).all(|axis| axis.velocity == 0.0));
        // The top is laid down elsewhere, and the cube in the air wakes it by falling on it.
        run.sim.set_position(0, bodies[2], vec3(2.0, 0.25, 0.0)).unwrap();
        run.sim.put_to_sleep(0, &bodies[..3]).unwrap();
        run.sim.wake(0, bodies[3]).unwrap();
        assert_eq!(run.steps(5).letters(0, &bodies[1..4]), "wsw");
        let after = run.seconds(2.0);
        assert_eq!(after.letters(0, &bodies[2..4]), "ww");
        assert_near("the cube", after.of(bodies[3]).position.y, 0.7, 0.01);
    }
}

#[test]
fn a_selective_sleeper_stands_firm_against_a_slow_body_that_starts_beside_it() {
    let mut scene = weightless();
    let sleepers = [0.002, 0.015, 0.05].map(|gap| {
        let (ball, place) = (Collider::ball(0.5), 200.0 * gap * Vec3::Z);
        let slow = body_at(place - (1.0 + gap) * Vec3::X, ball.clone()).linear_velocity(0.1 * Vec3::X);
        scene.add_body(slow.selective_wake(SelectiveWake::new(2)));
        scene.add_body(body_at(place, ball).asleep(true).selective_wake(SelectiveWake::new(1).scale(1e4)))
    });
    assert_eq!(ARRANGEMENTS[0].start(&scene).seconds(1.0).letters(0, &sleepers), "sss");
}
