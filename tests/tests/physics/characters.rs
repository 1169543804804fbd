//! Characters, against the distances and heights that their parameters give.

use crate::prelude::*;

const RADIUS: f32 = 0.3;
const HALF: f32 = 0.9;
const ACCELERATION: f32 = 30.0;

fn person(feet: Vec3, character: Character) -> Body {
    body_at(feet + HALF * Vec3::Y, Collider::capsule(HALF - RADIUS, RADIUS)).mass(80.0).character(character)
}

fn block(low: Vec3, high: Vec3) -> Collider {
    let half = 0.5 * (high - low);
    Collider::cuboid(half.x, half.y, half.z).position(low + half)
}

/// The same as a mesh.
fn meshed(low: Vec3, high: Vec3) -> Collider {
    box_mesh(0.5 * (high - low)).position(0.5 * (low + high))
}

/// It rises along X from a point on the ground.
fn ramp(foot: Vec3, degrees: f32) -> Collider {
    let turn = Quat::from_rotation_z(degrees.to_radians());
    Collider::cuboid(10.0, 0.5, 1.0).rotation(turn).position(foot + turn * vec3(9.0, -0.5, 0.0))
}

/// All scenes here have the same features, and so share their pipelines.
fn yard() -> Scene {
    let mut scene = with_every_shape(&catalogue::ground());
    let spare = body_at(Vec3::splat(90.0), cube(0.1).surface_velocity(Vec3::X)).enabled(false);
    scene.add_body(spare);
    scene
}

fn ground_of(run: &mut Run, character: BodyHandle) -> Option<RayHit> {
    run.sim.query(0, &Query::grounds(character)).unwrap().values()[0]
}

/// How far it has come from rest.
fn walked(speed: f32, seconds: f32) -> f32 {
    speed * seconds - 0.5 * speed * speed / ACCELERATION
}

#[test]
fn a_character_walks_jumps_and_slides_along_a_wall() {
    let mut scene = yard();
    let wall = scene.add_collider(block(vec3(-9.0, 0.0, 11.0), vec3(20.0, 3.0, 12.0)).friction(2.0));
    let [free, brushing] = [0.0, 10.0].map(|z| scene.add_body(person(z * Vec3::Z, Character::new())));
    for mut run in key_runs(&scene) {
        run.sim.set_walk(.., [free, brushing], [vec3(3.0, 5.0, 0.0), vec3(2.0, 0.0, 2.0)]).unwrap();
        let state = run.seconds(2.0);
        assert_near_vector("the walk", state.of(free).position, vec3(walked(3.0, 2.0), HALF, 0.0), 0.03);
        assert_near_vector("along the wall", state.of(brushing).linear_velocity, 2.0 * Vec3::X, 0.02);
        assert_near("against the wall", state.of(brushing).position.z, 11.0 - RADIUS, 0.005);
        assert_eq!(state.of(brushing).rotation, Quat::IDENTITY);
        assert!(ground_of(&mut run, brushing).is_some_and(|own| own.collider != wall && own.normal.y > 0.999));

        run.sim.jump(.., free, 0.5 * G).unwrap();
        run.steps(10);
        assert_eq!(ground_of(&mut run, free), None);
        run.sim.jump(.., free, 9.0).unwrap();
        assert_near("the jump's height", run.steps(20).of(free).position.y - HALF, G / 8.0, 0.015);
        assert_near("its pace on landing", run.steps(35).of(free).linear_velocity.x, 3.0, 0.01);
        assert!(ground_of(&mut run, free).is_some());
        run.sim.apply_impulse(.., free, 80.0 * 2.0 * Vec3::Y).unwrap();
        assert_near("a throw's height", run.steps(12).of(free).position.y - HALF, 2.0 / G, 0.01);
    }
}

#[test]
fn a_character_climbs_steps_up_to_its_limit_and_keeps_to_them_going_down() {
    let (mut scene, mut lanes) = (yard(), Vec::new());
    for (limit, speed) in [(0.3, 1.0), (0.3, 6.0), (0.12, 0.3), (0.12, 4.0), (0.5, 2.0)] {
        for (share, shape) in
            [(0.97, block as fn(_, _) -> _), (0.6, meshed), (0.97, meshed), (1.1, block), (1.1, meshed)]
        {
            let (z, rise) = (3.0 * lanes.len() as f32, share * limit);
            for step in 0..3 {
                let x = 0.5 + 0.37 * step as f32;
                scene.add_collider(shape(
                    vec3(x, rise * step as f32, z - 1.4),
                    vec3(45.0, rise * (step + 1) as f32, z + 1.4),
                ));
            }
            let own = scene.add_body(person(z * Vec3::Z, Character::new().step_height(limit)));
            lanes.push((own, speed * vec3(1.0, 0.0, 0.02), if share < 1.0 { 3.0 * rise } else { 0.0 }));
        }
    }
    let all = Vec::from_iter(lanes.iter().map(|lane| lane.0));
    for mut run in [Plan::Cpu, Plan::Gpu]
        .map(|plan| Arrangement(Schedule::Wide, plan).start(&scene))
        .into_iter()
        .skip(length(1, 0))
    {
        run.sim.set_walk(.., &all, Vec::from_iter(lanes.iter().map(|lane| lane.1))).unwrap();
        let state = run.seconds(6.0);
        for &(own, walk, top) in &lanes {
            assert_near((walk, top), state.of(own).position.y - HALF, top, 0.005);
            assert!(top == 0.0 || state.of(own).position.x > 0.85 * 6.0 * walk.x, "{walk}, {top}: {:?}", state.of(own));
        }
        run.sim.set_walk(.., &all, Vec::from_iter(lanes.iter().map(|lane| -lane.1.clamp_length_max(2.0)))).unwrap();
        let slow = Vec::from_iter(lanes.iter().filter(|lane| lane.1.x <= 2.0).map(|lane| lane.0));
        for _ in 0..130 {
            run.steps(3);
            let grounds = run.sim.query(0, &Query::grounds(&slow)).unwrap();
            assert_eq!(grounds.values().iter().position(Option::is_none), None, "it has left the stairs");
        }
        let state = run.steps(0);
        slow.iter().for_each(|&own| assert_near("back down", state.of(own).position.y, HALF, 0.005));
    }
}

#[test]
fn a_character_holds_on_slopes_up_to_its_limit_and_refuses_steeper_ones() {
    let (mut scene, mut lanes) = (yard(), Vec::new());
    for (limit, degrees) in [(45.0, 10.0), (45.0, 43.0), (45.0, 48.0), (45.0, 75.0), (20.0, 18.0), (20.0, 23.0f32)] {
        let (z, own) = (3.0 * lanes.len() as f32, Character::new().max_slope(f32::to_radians(limit)));
        scene.add_collider(ramp(vec3(1.0, 0.0, z), degrees));
        let (sine, cosine) = degrees.to_radians().sin_cos();
        let aloft = vec3(1.0 + 8.0 * cosine, 8.0 * sine + RADIUS / cosine - RADIUS, z + 0.5);
        let pair = [vec3(0.0, 0.0, z - 0.5), aloft].map(|feet| scene.add_body(person(feet, own)));
        lanes.push((pair, degrees, degrees < limit));
    }
    for mut run in key_runs(&scene) {
        let (walkers, start) = (Vec::from_iter(lanes.iter().map(|lane| lane.0[0])), run.steps(0));
        run.sim.set_walk(.., &walkers, 2.0 * Vec3::X).unwrap();
        let (early, late) = (run.seconds(1.0), run.seconds(2.0));
        for &([walker, stander], degrees, is_walkable) in &lanes {
            let (slope, at) = (degrees.to_radians(), late.of(walker).position);
            let slid = |state: &Moment| state.of(stander).position.distance(start.of(stander).position);
            if is_walkable {
                assert_near(("standing", degrees), slid(&late), 0.0, 0.004);
                assert_near(("the pace", degrees), at.x, walked(2.0, 3.0), 0.08);
                assert_near(
                    ("the height", degrees),
                    at.y - HALF,
                    (at.x - 1.0) * slope.tan() + RADIUS / slope.cos() - RADIUS,
                    0.012,
                );
                assert_near(degrees, ground_of(&mut run, stander).unwrap().normal.y, slope.cos(), 1e-3);
            } else {
                assert!(slid(&early) > 0.4, "at {degrees} degrees it slides only {}", slid(&early));
                assert_near(("refused", degrees), at.y, HALF, 0.005);
                assert_near(("at its foot", degrees), at.x, 1.0 - RADIUS * (0.5 * slope).tan(), 0.04);
            }
        }
        run.sim.set_walk(.., walkers[1], -5.0 * Vec3::X).unwrap();
        for _ in 0..60 {
            run.steps(1);
            assert!(ground_of(&mut run, walkers[1]).is_some_and(|own| own.distance < 0.02), "it runs off the slope");
        }
    }
}

#[test]
fn a_character_falls_off_a_ledge_without_being_flung() {
    let mut scene = yard();
    scene.add_collider(block(vec3(-9.0, 0.0, -1.0), vec3(2.0, 20.0, 1.0)));
    let own = scene.add_body(person(20.0 * Vec3::Y, Character::new()));
    for mut run in key_runs(&scene) {
        run.sim.set_walk(.., own, 4.0 * Vec3::X).unwrap();
        let fall = run.seconds(1.5).of(own);
        assert_near("the pace", fall.linear_velocity.x, 4.0, 0.01);
        assert_near("the speed of its fall", -fall.linear_velocity.y, G * (fall.position.x - 2.0) / 4.0, 0.4);
    }
}

#[test]
fn a_character_rides_platforms_and_conveyors() {
    let mut scene = yard();
    let deck = |z: f32| Body::kinematic().position(vec3(0.0, 9.9, z)).collider(Collider::cuboid(4.0, 0.1, 4.0));
    let lift = scene.add_body(deck(0.0).linear_velocity(vec3(2.0, 1.0, 0.0)));
    scene.add_body(deck(20.0).angular_velocity(1.5 * Vec3::Y));
    scene.add_collider(block(vec3(-9.0, 9.0, 39.0), vec3(19.0, 10.0, 41.0)).surface_velocity(1.5 * Vec3::X));
    let riders = [vec3(0.0, 10.0, 0.0), vec3(3.0, 10.0, 20.0), vec3(0.0, 10.0, 40.0)];
    let [lifted, turned, carried] = riders.map(|feet| scene.add_body(person(feet, Character::new())));
    for mut run in key_runs(&scene) {
        let before = run.seconds(0.5);
        run.sim.set_linear_velocity(.., lift, vec3(-3.0, -2.0, 1.0)).unwrap();
        let after = run.seconds(4.0);
        let on_lift = |state: &Moment| state.of(lifted).position - state.of(lift).position;
        assert_near_vector("on a lift that turns back", on_lift(&after), on_lift(&before), 0.01);
        let arm = |state: &Moment| state.of(turned).position - 20.0 * Vec3::Z;
        assert_near_vector("on a turntable", arm(&after), Quat::from_rotation_y(6.0) * arm(&before), 0.01);
        assert_near("on a conveyor", after.of(carried).position.x - before.of(carried).position.x, 6.0, 0.01);
        assert_eq!(ground_of(&mut run, lifted).unwrap().body, Some(lift));
    }
}

#[test]
fn a_character_pushes_what_its_strength_can_move_and_weighs_on_its_ground() {
    let mut scene = yard();
    // It pushes with 2,400 N, and the boxes' friction is half their weight.
    let lanes = [(0.0, 10.0, 0.12), (3.0, 300.0, 0.6), (6.0, 700.0, 0.6)].map(|(z, mass, half)| {
        let pushed = scene.add_body(body_at(vec3(1.5, half, z), Collider::cuboid(0.6, half, 0.6)).mass(mass));
        (scene.add_body(person(z * Vec3::Z, Character::new())), pushed)
    });
    let pallet = scene.add_body(body_at(vec3(0.0, 0.1, 12.0), Collider::cuboid(0.6, 0.1, 0.6)).mass(20.0));
    let standing = scene.add_body(person(vec3(0.2, 0.2, 12.1), Character::new()));
    for mut run in key_runs(&scene) {
        run.sim.observe(Observation::Contacts).unwrap();
        run.sim.set_walk(.., lanes.map(|lane| lane.0), Vec3::X).unwrap();
        let (early, late) = (run.seconds(2.0), run.seconds(2.0));
        let moved = lanes.map(|(_, pushed)| late.of(pushed).position.x - early.of(pushed).position.x);
        assert!(moved[0] > 1.9 && moved[1] > 1.0 && moved[2].abs() < 0.005, "{moved:?}");
        assert_near("blocked", late.of(lanes[2].0).position.x, 0.9 - RADIUS, 0.03);
        assert_near_vector("on a pallet", late.of(standing).position, vec3(0.2, 0.2 + HALF, 12.1), 0.005);
        let force = run.sim.query(0, &Query::forces_between([(pallet, standing)])).unwrap().values()[0];
        assert_near_vector("its weight", force, -80.0 * G * Vec3::Y, 8.0);
    }
}

#[test]
fn characters_follow_terrain_with_z_up_and_repeat_though_their_steps_stall() {
    let (mut scene, upright) = (with_every_shape(&Scene::new()), Quat::from_rotation_x(std::f32::consts::FRAC_PI_2));
    scene.settings.gravity = Some(-G * Vec3::Z);
    scene.add_body(body_at(Vec3::splat(90.0), cube(0.1).surface_velocity(Vec3::X)).enabled(false));
    scene.add_collider(Collider::plane().rotation(upright).position(-9.0 * Vec3::Z));
    scene.add_collider(Collider::new(catalogue::terrain(120, 0.25).unwrap()).rotation(upright));
    let all = Vec::from_iter((0..12).map(|at| {
        let feet = vec3(-9.0, 1.2, 1.7 * at as f32 - 9.0);
        scene.add_body(
            person(Vec3::ZERO, Character::new()).position(upright * (feet + HALF * Vec3::Y)).rotation(upright),
        )
    }));
    for arrangement in key_arrangements() {
        let states = [1, 500].map(|slots| {
            let mut sim = arrangement.builder(&scene, 2).contact_capacity(slots).build(gpu()).unwrap();
            sim.step(60).and_then(|()| sim.set_walk(.., &all, 4.0 * Vec3::X)).and_then(|()| sim.step(240)).unwrap();
            assert!(sim.query(.., &Query::grounds(&all)).unwrap().values().iter().all(Option::is_some));
            sim.read().unwrap()
        });
        assert_eq!(bits(&states[0], 1), bits(&states[1], 0));
        for &own in &all {
            let at = upright.inverse() * states[0].body(0, own).unwrap().position;
            assert_near("the distance", at.x + 9.0, walked(4.0, 4.0), 0.25);
            assert_near("the height", at.y - HALF, catalogue::terrain_height(at.x, at.z), 0.04);
        }
    }
}

#[test]
fn what_is_no_character_is_refused() {
    let mut scene = yard();
    let plain = scene.add_body(body_at(Vec3::Y, cube(0.5)).name("box"));
    scene.add_body(person(5.0 * Vec3::X, Character::new()));
    let mut sim = ARRANGEMENTS[0].start(&scene).sim;
    assert_refused(sim.set_walk(.., plain, Vec3::X), "not a character");
    assert_refused(sim.query(.., &Query::grounds(plain)), "not a character");
    assert_refused(sim.add_body(.., body_at(Vec3::Y, cube(0.5)).character(Character::new())), "a ball or a capsule");
    assert_refused(sim.add_body(.., person(Vec3::Y, Character::new().max_slope(45.0))), "in radians");
    assert_eq!(Scene::from_toml(&scene.to_toml().unwrap()).unwrap(), scene);
}

#[test]
fn a_running_character_is_neither_launched_nor_sped_up_by_edges() {
    let mut scene = yard();
    scene.add_collider(block(vec3(4.0, 0.0, -1.0), vec3(90.0, 0.25, 1.0)));
    scene.add_collider(block(vec3(4.0, 0.0, 2.0), vec3(4.2, 0.15, 4.0)));
    for step in 0..8 {
        let (x, y) = (0.28 * step as f32, 0.18 * step as f32);
        scene.add_collider(block(vec3(4.0 + x, y, 5.0), vec3(12.0 - x, y + 0.18, 7.0)));
    }
    let runners = [0.0, 3.0, 6.0].map(|z| scene.add_body(person(z * Vec3::Z, Character::new())));
    let speeds = [4.0, 5.0, 6.0, 8.0, 10.0, 15.0].repeat(4);
    for arrangement in key_arrangements() {
        let mut run =
            arrangement.start_varied(&scene, speeds.len(), |env, _, state| state.position.x -= 0.011 * env as f32);
        let walks = Vec::from_iter(speeds.iter().flat_map(|&speed| [speed * Vec3::X; 3]));
        run.sim.set_walk(.., runners, walks).unwrap();
        for _ in 0..200 {
            let state = run.steps(1);
            for (env, (runner, top)) in
                (0..speeds.len()).flat_map(|env| runners.into_iter().zip([0.25, 0.15, 1.44]).map(move |own| (env, own)))
            {
                let (own, speed) = (state.at(env, runner), speeds[env]);
                // An edge may turn it upwards for the rest of one step.
                assert!(
                    own.position.y - HALF < top + 0.6 * speed / 60.0 && own.linear_velocity.x < 1.1 * speed,
                    "{speed}, {top}: {own:?}"
                );
            }
        }
    }
}

#[test]
fn a_character_that_stands_on_a_tilted_raft_does_not_drive_it() {
    let mut scene = Scene::with_settings(Settings::default().water(Water::new(0.0)));
    let raft = scene.add_body(body_at(Vec3::ZERO, Collider::cuboid(1.0, 0.15, 1.0).density(400.0)));
    scene.add_body(person(vec3(0.4, 0.15, 0.0), Character::new()));
    for mut run in key_runs(&scene) {
        let (early, late) = (run.seconds(10.0).of(raft), run.seconds(5.0).of(raft));
        assert!((late.rotation * Vec3::Y).x > 0.01, "it does not tilt");
        assert_near("the drift", late.position.x - early.position.x, 0.0, 0.1);
    }
}
