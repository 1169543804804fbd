//! Bodies that rest against each other become one, which moves as they would; and each cause parts them again.

use crate::prelude::*;

fn merging(gravity: f32, rule: Merge) -> Scene {
    Scene::with_settings(Settings::default().gravity(-gravity * Vec3::Y).merge(rule))
}

fn batches(scene: &Scene, envs: usize) -> impl Iterator<Item = Run> {
    let scene = with_rest(scene);
    key_arrangements().into_iter().map(move |arrangement| arrangement.start_batch(&scene, envs))
}

fn add_platform(scene: &mut Scene) -> BodyHandle {
    scene.add_body(Body::kinematic().collider(Collider::cuboid(4.0, 0.25, 4.0).position(-0.25 * Vec3::Y)))
}

/// Three unlike boxes that touch in an L.
const ELL: [(Vec3, f32); 3] = [(Vec3::ZERO, 1000.0), (vec3(0.5, 0.1, 0.0), 300.0), (vec3(-0.05, 0.1, 0.5), 2500.0)];

fn add_ell(scene: &mut Scene) -> [BodyHandle; 3] {
    ELL.map(|(position, density)| scene.add_body(body_at(position, cube(0.25).density(density))))
}

#[test]
fn a_group_moves_like_one_body_with_all_its_colliders() {
    let mut scene = merging(0.0, Merge::on().unmerge(false));
    let members = add_ell(&mut scene);
    let aside = 20.0 * Vec3::X;
    let parts = ELL.map(|(position, density)| cube(0.25).density(density).position(position));
    let twin =
        scene.add_body(parts.into_iter().fold(Body::dynamic().position(aside).merge(Merge::off()), Body::collider));
    scene.add_collider(slab().position(-2.0 * Vec3::Y));
    let whole = scene.mass_properties(twin).unwrap();
    for mut run in rest_runs(&scene) {
        assert_eq!(run.steps(29).letters(0, &members), "www");
        assert_eq!(run.steps(2).letters(0, &members), "mmm");
        let groups = run.sim.query(0, &Query::merged_groups([members[1], members[2], twin])).unwrap().values().to_vec();
        assert_eq!((groups[0], groups[2]), (groups[1], None));
        assert_near("mass", groups[0].unwrap().mass, whole.mass, 1e-3);
        assert_near_vector("centre", groups[0].unwrap().center_of_mass, whole.center_of_mass, 1e-5);

        let (blow, point) = (vec3(30.0, 200.0, -80.0), vec3(0.7, 0.2, 0.1));
        run.sim.apply_impulse_at_point(.., [members[1], twin], [(blow, point), (blow, point + aside)]).unwrap();
        run.sim.set_torque(.., [members[2], twin], 10.0 * Vec3::Y).unwrap();
        let compare = |state: Moment, tolerance: f32| {
            for (member, (place, _)) in members.into_iter().zip(ELL) {
                let (own, rigid) = (state.of(member), state.of(twin));
                let arm = rigid.rotation * place;
                assert_near_vector("place", own.position + aside, rigid.position + arm, tolerance);
                assert_near_vector(
                    "speed",
                    own.linear_velocity,
                    rigid.linear_velocity + rigid.angular_velocity.cross(arm),
                    tolerance,
                );
                assert!(own.is_merged() && own.rotation.angle_between(rigid.rotation) < 2.0 * tolerance + 1e-3);
            }
        };
        compare(run.steps(60), 2e-4);
        run.sim.clear_forces(.., ..).unwrap();
        run.sim.set_gravity(.., -G * Vec3::Y).unwrap();
        compare(run.steps(240), 0.02);
    }
}

#[test]
fn merging_and_unmerging_keep_momentum() {
    let loose = Sleep::off().linear_speed(0.5).linear_acceleration(5.0).angular_speed(1.0).angular_acceleration(5.0);
    let mut scene = merging(0.0, Merge::on().linear_acceleration(50.0).angular_acceleration(50.0));
    scene.settings.sleep = loose.steps(2);
    let members = add_ell(&mut scene);
    let (drift, spin) = (vec3(0.3, -0.2, 0.1), vec3(0.3, 0.5, -0.4));
    for (number, &member) in members.iter().enumerate() {
        let body = scene.body_mut(member).unwrap();
        body.linear_velocity = drift + spin.cross(body.position) - 0.02 * body.position;
        body.angular_velocity = spin * (1.0 + 0.05 * number as f32);
    }
    for mut run in rest_runs(&scene) {
        let (linear, angular, ..) = totals(&scene, &run.steps(0), &members);
        let check = |state: Moment, expected: &str| {
            let now = totals(&scene, &state, &members);
            assert_eq!(state.letters(0, &members), expected);
            assert_near("momentum", now.0.distance(linear) / linear.length(), 0.0, 1e-4);
            assert_near("angular momentum", now.1.distance(angular) / angular.length(), 0.0, 1e-4);
        };
        check(run.steps(120), "mmm");
        for (leaver, expected) in [(1, "mwm"), (2, "www")] {
            run.sim.apply_impulse(.., members[leaver], Vec3::ZERO).unwrap();
            check(run.steps(1), expected);
        }
        check(run.steps(60), "mmm");
    }
}

#[test]
fn a_kinematic_body_carries_a_group() {
    let mut scene = merging(G, Merge::on());
    let platform = add_platform(&mut scene);
    let mut bodies = add_column(&mut scene, 2.0 * Vec3::X, 3);
    bodies.push(platform);
    for mut run in rest_runs(&scene) {
        run.sim.observe(Observation::Contacts).unwrap();
        let start = run.steps(50);
        assert_eq!(start.letters(0, &bodies), "mmmm");
        let pose =
            |step: u32| (Vec3::Z * 1e-4 * (step * step) as f32, Quat::from_rotation_y(2e-5 * (step * step) as f32));
        for step in 1..=100 {
            run.sim.set_next_pose(.., platform, pose(step), 1).unwrap();
            run.sim.step(1).unwrap();
        }
        let (end, (shift, turn)) = (run.steps(0), pose(100));
        assert_eq!(end.letters(0, &bodies), "mmmm");
        assert_near_vector("carried", end.of(bodies[2]).position, shift + turn * start.of(bodies[2]).position, 1e-4);
        let group = run.sim.query(0, &Query::merged_groups(bodies[0])).unwrap().values()[0].unwrap();
        assert_eq!((group.leader, group.mass), (platform, 375.0));
        assert_near_vector("centre", group.center_of_mass, end.of(bodies[1]).position, 1e-3);
        let contacts = run.sim.query(0, &Query::contacts()).unwrap().values().to_vec();
        let lowest = contacts.iter().find(|contact| contact.bodies.contains(&Some(platform))).unwrap();
        assert_near_vector("point", lowest.point, shift + turn * (2.0 * Vec3::X), 0.01);
        assert_near("force", lowest.force.length(), 375.0 * G, 40.0);

        let speed = end.of(bodies[0]).linear_velocity;
        let stopped = run.steps(1);
        assert_eq!(stopped.letters(0, &bodies), "wwww", "the platform has stopped dead");
        assert_near_vector("the top goes on", stopped.of(bodies[2]).linear_velocity, speed, 0.2);
    }
}

#[test]
fn each_cause_parts_a_body_from_its_group() {
    let mut scene = merging(G, Merge::on());
    let platform = add_platform(&mut scene);
    let bodies = [-2.0, 0.0, 2.0].map(|x| add_column(&mut scene, x * Vec3::X, 1)[0]);
    let slider = scene.add_joint(Joint::prismatic(None, bodies[0], Vec3::Y).motor(Motor::position(0.0, 1.0, 1.0)));
    let ball = scene.add_body(
        body_at(vec3(2.0, 0.3, 0.38), Collider::ball(0.1).density(1e4)).gravity_scale(0.0).merge(Merge::off()),
    );
    scene.body_mut(bodies[1]).unwrap().merge = Some(Merge::on().angular_acceleration(0.1));
    scene.body_mut(bodies[2]).unwrap().merge = Some(Merge::on().linear_acceleration(1.0));
    type Call<'a> = &'a dyn Fn(&mut Simulation, usize) -> Result<(), Error>;
    let calls: [(Call, &str); 11] = [
        (&|_, _| Ok(()), "mmm"),
        (&|sim, env| sim.set_force(env, bodies[1], Vec3::X), "mwm"),
        (&|sim, env| sim.set_torque(env, bodies[1], Vec3::X), "mwm"),
        (&|sim, env| sim.apply_impulse(env, bodies[1], Vec3::X), "mwm"),
        (&|sim, env| sim.set_position(env, bodies[1], Vec3::Y), "mwm"),
        (&|sim, env| sim.set_target_position(env, slider, 0.1), "wmm"),
        (&|sim, env| sim.set_linear_velocity(env, platform, 0.025 * Vec3::Y), "mmw"),
        (&|sim, env| sim.set_angular_velocity(env, platform, 0.002 * Vec3::X), "mwm"),
        (&|sim, env| sim.set_linear_velocity(env, ball, -2.0 * Vec3::Z), "mmw"),
        (&|sim, env| sim.set_mass(env, bodies[1], 1.0), "mmm"),
        (&|sim, env| sim.set_enabled(env, platform, false), "www"),
    ];
    for mut run in batches(&scene, calls.len()) {
        assert_eq!(run.steps(60).letters(0, &bodies), "mmm");
        calls.iter().enumerate().for_each(|(env, (call, _))| call(&mut run.sim, env).unwrap());
        let after = run.steps(2);
        for (env, (_, expected)) in calls.iter().enumerate() {
            assert_eq!(after.letters(env, &bodies), *expected, "call {env}");
        }
        assert!(after.at(8, bodies[2]).position.z < 0.0, "the ball has moved the box");

        run.sim.remove_joint(slider).unwrap();
        assert_eq!(run.steps(1).letters(0, &bodies), "wmm");
        assert_eq!(run.steps(60).letters(0, &bodies), "mmm");
        run.sim.add_joint(.., Joint::fixed(bodies[1], bodies[2])).unwrap();
        assert_eq!(run.steps(1).letters(0, &bodies), "mww");
    }
}

#[test]
fn a_gentle_touch_leaves_a_group_whole() {
    let mut scene = merging(0.0, Merge::on());
    let pair = [0.0, 0.5].map(|x| scene.add_body(body_at(x * Vec3::X, cube(0.25))));
    let ball = scene.add_body(body_at(-0.36 * Vec3::X, Collider::ball(0.1)).merge(Merge::off()));
    scene.body_mut(pair[0]).unwrap().merge = Some(Merge::on().contact_scale(200.0));
    for mut run in batches(&scene, 2) {
        run.steps(40);
        run.sim.set_linear_velocity(.., ball, [0.05 * Vec3::X, 2.5 * Vec3::X]).unwrap();
        assert_eq!(run.steps(1).letters(1, &pair), "ww");
        let after = run.steps(20);
        assert_eq!(after.letters(0, &pair), "mm");
        assert!(after.of(pair[1]).linear_velocity.x > 5e-4);
    }
}

#[test]
fn what_stood_on_a_body_leaves_with_it() {
    let mut scene = merging(G, Merge::on());
    add_platform(&mut scene);
    let column = add_column(&mut scene, Vec3::ZERO, 4);
    for mut run in rest_runs(&scene) {
        assert_eq!(run.steps(90).letters(0, &column), "mmmm");
        run.sim.remove_body(column[1]).unwrap();
        let rest = [column[0], column[2], column[3]];
        assert_near("speed", run.steps(6).of(column[3]).linear_velocity.y, -0.1 * G, 0.05);
        let landed = run.steps(150);
        assert_near("height", landed.of(column[3]).position.y, 1.25, 0.005);
        assert_eq!(landed.letters(0, &rest), "mmm");
    }
}

#[test]
fn a_group_sleeps_and_its_carrier_wakes_it() {
    let mut scene = merging(G, Merge::on());
    scene.settings.sleep = Sleep::on();
    let platform = add_platform(&mut scene);
    let column = add_column(&mut scene, Vec3::ZERO, 2);
    for mut run in rest_runs(&scene) {
        assert_eq!(run.steps(120).letters(0, &column), "zz");
        run.sim.set_linear_velocity(.., platform, 0.001 * Vec3::X).unwrap();
        let later = run.steps(120);
        assert_eq!(later.letters(0, &column), "mm");
        assert_near("carried", later.of(column[1]).position.x, 0.002, 1e-4);
    }
}

#[test]
fn a_lorry_carries_its_load_as_one_and_spills_it_when_it_brakes() {
    let (scene, wheels, load) = catalogue::lorry();
    for mut run in rest_runs(&scene) {
        let chassis = scene.find_body("chassis").unwrap();
        let ahead = |state: &Moment, body: BodyHandle| state.of(body).position.x - state.of(chassis).position.x;
        let parked = run.seconds(2.0);
        for step in 0..360 {
            run.sim.set_target_velocity(.., &wheels, -(step as f32) / 30.0).unwrap();
            run.sim.step(1).unwrap();
        }
        let driving = run.seconds(2.0);
        assert_near("speed", driving.of(chassis).linear_velocity.x, 6.0, 0.1);
        assert_eq!(driving.letters(0, &load), "m".repeat(load.len()));
        load.iter().for_each(|&each| assert_near("kept its place", ahead(&driving, each), ahead(&parked, each), 2e-3));
        run.sim.set_target_velocity(.., &wheels, 0.0).unwrap();
        let stopped = run.seconds(4.0);
        assert!(load.iter().any(|&each| stopped.of(each).position.y < 0.5), "some of it is on the ground");
    }
}

#[test]
fn a_large_heap_becomes_one_group() {
    let mut scene = catalogue::platform(length(250, 1000));
    scene.settings.merge = Merge::on();
    for arrangement in &ARRANGEMENTS[length(3, 2)..] {
        let mut run = arrangement.start(&with_rest(&scene));
        run.steps(120);
        let bodies = Vec::from_iter(scene.bodies().map(|(body, _)| body));
        let groups = run.sim.query(0, &Query::merged_groups(&bodies)).unwrap();
        assert!(groups.values().iter().all(|group| group.is_some_and(|group| group.leader == bodies[0])));
        assert_near("mass", groups.values()[0].unwrap().mass, 125.0 * (bodies.len() - 1) as f32, 0.1);
    }
}

#[test]
fn water_parts_a_group_or_else_floats_it_whole() {
    let mut scene = merging(G, Merge::on());
    scene.settings = scene.settings.water(Water::new(-5.0)).sleep(Sleep::on().steps(60));
    scene.add_collider(slab());
    let columns = [0.0, 5.0].map(|x| {
        let raft =
            scene.add_body(body_at(vec3(x, 0.1, 0.0), Collider::cuboid(1.0, 0.1, 1.0).density(300.0).drag(50.0)));
        [raft, add_column(&mut scene, vec3(x, 0.2, 0.0), 1)[0]]
    });
    columns[1].iter().for_each(|&body| scene.body_mut(body).unwrap().merge = Some(Merge::on().unmerge(false)));
    let bodies = columns.as_flattened();
    for mut run in key_runs(&scene) {
        assert_eq!(run.steps(150).letters(0, bodies), "zzzz");
        run.sim.set_water_level(.., 0.15).unwrap();
        assert_eq!(run.steps(2).letters(0, bodies), "wwmm");
        let afloat = run.seconds(12.0);
        for [raft, _] in columns {
            assert_near("draught", 0.15 - (afloat.of(raft).position.y - 0.1), (240.0 + 125.0) / 4000.0, 1e-3);
        }
    }
}

#[test]
fn rules_are_set_for_chosen_environments() {
    let mut scene = Scene::new();
    add_platform(&mut scene);
    let column = add_column(&mut scene, Vec3::ZERO, 3);
    let post = scene.add_body(Body::fixed().name("post"));
    for mut run in batches(&scene, 3) {
        run.sim.set_merge([1, 2], &column, Merge::on()).unwrap();
        let state = run.steps(90);
        assert_eq!([0, 1, 2].map(|env| state.letters(env, &column)), ["www", "mmm", "mmm"]);
        run.sim.set_merge(2, column[2], Merge::off()).unwrap();
        let state = run.steps(1);
        assert_eq!([1, 2].map(|env| state.letters(env, &column)), ["mmm", "mmw"]);
        assert_refused(run.sim.set_merge(0, post, Merge::on()), "a fixed body cannot merge");
    }
}
