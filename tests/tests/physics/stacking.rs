use crate::prelude::*;

fn check_heavy_on_light(masses: &[f32], settings: Settings) {
    let mut scene = Scene::with_settings(settings);
    scene.add_collider(slab());
    let mut stack = |mass: f32| {
        scene.add_body(body_at(vec3(mass, 0.25, 0.0), cube(0.25)).mass(1.0));
        scene.add_body(body_at(vec3(mass, 0.75, 0.0), cube(0.25)).mass(mass))
    };
    let tops: Vec<_> = masses.iter().map(|&mass| (stack(mass), mass)).collect();
    for mut run in friction_runs(&scene) {
        let after = run.seconds(length(3.0, 10.0));
        for &(top, mass) in &tops {
            assert_near(("height", mass), after.of(top).position.y, 0.75, 0.01);
            assert_near(("speed", mass), after.of(top).linear_velocity.length(), 0.0, 0.005);
        }
    }
}

#[test]
fn up_to_a_hundred_times_the_mass_rests_on_a_cube() {
    check_heavy_on_light(&[10.0, 60.0, 100.0], Settings::default());
}

#[test]
fn a_cube_that_is_relieved_of_a_heavy_load_stays_down() {
    for load in [6000.0, 12_500.0] {
        let mut scene = catalogue::ground();
        let column = add_column(&mut scene, Vec3::ZERO, 3);
        scene.body_mut(column[2]).unwrap().mass = Some(load);
        for mut run in runs(&scene) {
            assert_near("under the load", run.seconds(3.0).of(column[2]).position.y, 1.25, 0.005);
            run.sim.remove_body(column[2]).unwrap();
            let highest = (0..30).map(|_| run.steps(1).of(column[1]).position.y).fold(0.0, f32::max);
            assert_near("the highest after", highest, 0.75, 0.0025);
            assert_near("at rest", run.seconds(0.5).of(column[1]).position.y, 0.75, 0.002);
        }
    }
}

/// No body may end further aside than 2 cm, or sink by more than `sag`.
fn check_stands(scene: &Scene, mut run: Run, seconds: f32, sag: f32) {
    let after = run.seconds(seconds);
    let moves = || scene.bodies().map(|(handle, body)| after.of(handle).position - body.position);
    assert_near("aside", moves().map(|moved| moved.with_y(0.0).length()).fold(0.0, f32::max), 0.0, 0.02);
    assert_near("sag", moves().map(|moved| moved.y.abs()).fold(0.0, f32::max), 0.0, sag);
}

#[test]
fn a_pyramid_of_base_twenty_stands() {
    let scene = catalogue::pyramid(20);
    friction_runs(&scene).for_each(|run| check_stands(&scene, run, length(2.0, 60.0), 0.05));
}

#[test]
fn a_column_of_ten_stands() {
    let mut scene = catalogue::ground();
    for level in 0..10 {
        scene.add_body(body_at(Vec3::Y * (0.5 + level as f32), cube(0.5)));
    }
    friction_runs(&scene).for_each(|run| check_stands(&scene, run, length(4.0, 60.0), 0.05));
}

/// That many substeps take more loop iterations than Mesa 22 allows one invocation, unless they are split up.
#[test]
fn sixty_four_bodies_stand_at_many_substeps() {
    let mut scene = catalogue::ground();
    for index in 0..64 {
        let cell = vec3((index % 4) as f32, (index / 16) as f32, (index / 4 % 4) as f32);
        scene.add_body(body_at(cell * vec3(1.01, 1.0, 1.01) + 0.5 * Vec3::Y, cube(0.5)));
    }
    for (substeps, seconds) in [(64, length(0.2, 2.0)), (256, 0.05)] {
        scene.settings.substeps = substeps;
        runs(&scene).for_each(|run| check_stands(&scene, run, seconds, 1e-4));
    }
}

#[test]
fn a_block_of_flush_cubes_stands() {
    let mut scene = catalogue::ground();
    for index in 0..125 {
        scene.add_body(body_at(vec3((index % 5) as f32, (index / 25) as f32 + 0.5, (index / 5 % 5) as f32), cube(0.5)));
    }
    runs(&scene).for_each(|run| check_stands(&scene, run, 1.0, 0.01));
}

#[test]
fn a_stack_sags_as_its_contact_frequency_says() {
    let mut scene = Scene::with_settings(Settings::default().contact_frequency(5.0).contact_damping_ratio(1.0));
    scene.add_collider(Collider::plane());
    let ball = scene.add_body(body_at(0.5 * Vec3::Y, Collider::ball(0.5)));
    let sag = G / (std::f32::consts::TAU * 2.0 * 5.0).powi(2);
    for mut run in runs(&scene) {
        assert_near("sag", 0.5 - run.seconds(1.0).of(ball).position.y, sag, 0.02 * sag);
    }
}

#[test]
fn the_same_stack_stands_in_any_unit_and_at_any_size() {
    // Units in a metre, and the side of a cube in metres.
    for (unit, side) in [(100.0, 0.5), (0.001, 2.0), (1.0, 0.004), (1.0, 100.0)] {
        let size = unit * side;
        let mut scene = Scene::with_settings(Settings::default().length_unit(unit));
        scene.add_collider(Collider::plane());
        let cubes = [0.52, 1.54, 2.56].map(|height| scene.add_body(body_at(Vec3::Y * height * size, cube(0.5 * size))));
        for mut run in runs(&scene) {
            assert_near_vector((unit, side), run.seconds(1.5).of(cubes[2]).position / size, 2.5 * Vec3::Y, 0.025);
        }
    }
}

/// The tray touches far more parts than there are colours.
#[test]
fn a_tray_carries_many_parts() {
    for (side, arrangements) in [(8, &ARRANGEMENTS[..]), (length(20, 45), &ARRANGEMENTS[2..])] {
        let parts = (side * side) as f32;
        let mut scene = weightless();
        let half = 0.15 * side as f32;
        let tray = scene.add_body(
            body_at(-0.1 * Vec3::Y, Collider::cuboid(half, 0.1, half)).mass(parts).linear_velocity(2.0 * Vec3::Y),
        );
        for index in 0..side * side {
            let at =
                vec3((index % side) as f32, 0.0, (index / side) as f32) * 0.3 + vec3(0.15 - half, 0.1, 0.15 - half);
            scene.add_body(body_at(at, cube(0.1)).mass(1.0));
        }
        let mut resting = scene.clone();
        resting.settings.gravity = None;
        // The parts have used up the tray's colours by the time that it lands.
        resting.add_collider(Collider::plane().position(-0.25 * Vec3::Y));
        resting.body_mut(tray).unwrap().linear_velocity = Vec3::ZERO;
        for arrangement in arrangements {
            let after = arrangement.start(&scene).seconds(0.5);
            let momentum: f32 =
                scene.bodies().map(|(handle, body)| body.mass.unwrap() * after.of(handle).linear_velocity.y).sum();
            assert_near("momentum", momentum / parts, 2.0, 2e-4);
            let energy: f32 = scene
                .bodies()
                .map(|(handle, body)| 0.5 * body.mass.unwrap() * after.of(handle).linear_velocity.length_squared())
                .sum();
            // With no restitution half of the energy should go. The warm start throws the parts off a little.
            assert_near("share of the energy left", energy / (2.0 * parts), 0.5, 0.05);
            let landed = arrangement.start(&resting).seconds(1.5);
            for (handle, body) in resting.bodies() {
                assert_near("height", landed.of(handle).position.y, body.position.y - 0.05, 0.003);
            }
        }
    }
}

#[test]
fn a_light_tray_is_still_under_a_heavy_load_of_parts() {
    // The load in trays, the parts along a side, the height that they fall from, and whether an arm stands beside it.
    let loads =
        [(30.0, 2usize, 0.0, true), (100.0, 3, 0.0, false), (30.0, 5, 0.1, false), (100.0, length(4, 6), 0.0, false)];
    for (load, side, drop, has_arm) in loads.into_iter().chain([(length(400.0, 1000.0), 6, 0.0, false)]) {
        let mut scene = Scene::new();
        scene.add_collider(Collider::plane());
        let place = |index: usize| 0.09 * (index as f32 - 0.5 * (side - 1) as f32);
        let part = |index: usize| body_at(vec3(place(index % side), 0.06 + drop, place(index / side)), cube(0.04));
        let parts =
            Vec::from_iter((0..side * side).map(|at| scene.add_body(part(at).mass(load / (side * side) as f32))));
        scene.add_body(body_at(0.01 * Vec3::Y, Collider::cuboid(0.3, 0.01, 0.3)).mass(1.0));
        if has_arm {
            let link = scene.add_body(body_at(vec3(3.0, 2.0, 0.0), cube(0.1)));
            scene.add_joint(Joint::revolute(None, link, Vec3::Z).articulated(true));
        }
        for mut run in key_runs(&scene) {
            run.seconds(3.0);
            let states = Vec::from_iter((0..20).map(|_| run.steps(1)));
            let speeds =
                states.iter().flat_map(|state| parts.iter().map(|&part| state.of(part).linear_velocity.length()));
            assert_near(("the highest speed", load, side), speeds.fold(0.0, f32::max), 0.0, 2e-3);
            assert_near("a part's height", states[19].of(parts[0]).position.y, 0.06, 2e-3);
        }
    }
}

#[test]
fn columns_of_any_size_stand_though_they_are_a_little_crooked() {
    let mut rng = fastrand::Rng::with_seed(3);
    let cubes =
        [(0.05, 10), (0.01, 5), (0.002, 5), (0.05, length(14, 20))].map(|(half, count)| (Vec3::splat(half), count));
    let others = [(vec3(0.012, 0.001, 0.012), 12), (vec3(1.2, 1.3, 6.0), 9)];
    for (half, count) in cubes.into_iter().chain(others) {
        let mut scene = Scene::new();
        scene.add_collider(Collider::plane());
        let mut level = |level| {
            let at = half * vec3(0.12 * rng.f32() - 0.06, 2.0 * level as f32 + 1.0, 0.12 * rng.f32() - 0.06);
            (scene.add_body(body_at(at, Collider::cuboid(half.x, half.y, half.z))), at)
        };
        let (top, start) = (0..count).map(&mut level).last().unwrap();
        for mut run in key_runs(&scene) {
            let moved = (run.seconds(length(4.0, 20.0)).of(top).position - start) / (2.0 * half);
            assert_near_vector((half, count), moved, Vec3::ZERO, 0.1);
        }
    }
}

#[test]
fn ten_cubes_that_start_side_by_side_stand_when_they_are_stacked() {
    for side in [0.02, 0.1, 0.5] {
        let mut scene = Scene::new();
        scene.add_collider(Collider::plane());
        let place = |level: u32| side * vec3(3.0 * level as f32, 0.5, 0.0);
        let cubes = Vec::from_iter((0..10).map(|level| scene.add_body(body_at(place(level), cube(0.5 * side)))));
        for arrangement in key_arrangements() {
            let mut rng = fastrand::Rng::with_seed(2);
            let mut run = arrangement.start_varied(&scene, 1, |_, body, state| {
                state.position =
                    side * vec3(0.02 * rng.f32() - 0.01, body.index() as f32 + 0.5, 0.02 * rng.f32() - 0.01);
            });
            assert_near_vector(side, run.seconds(length(4.0, 20.0)).of(cubes[9]).position / side, 9.5 * Vec3::Y, 0.1);
        }
    }
}

#[test]
fn a_tower_of_toy_blocks_stands() {
    let mut scene = Scene::new();
    scene.add_collider(Collider::plane());
    for (layer, place) in (0..18).flat_map(|layer| [-1.0, 0.0, 1.0].map(|place| (layer, place))) {
        let turn = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2 * (layer % 2) as f32);
        let at = turn * vec3(0.0, 0.0075 + 0.015 * layer as f32, 0.0255 * place);
        scene.add_body(body_at(at, Collider::cuboid(0.0375, 0.0075, 0.0125).density(600.0)).rotation(turn));
    }
    for mut run in key_runs(&scene) {
        let after = run.seconds(length(2.0, 20.0));
        let moves = scene.bodies().map(|(handle, body)| after.of(handle).position.distance(body.position));
        assert_near("the furthest move", moves.fold(0.0, f32::max), 0.0, 3e-3);
    }
}

#[test]
fn substeps_rise_for_a_column_that_is_added_while_running_and_a_snapshot_keeps_them() {
    let mut scene = Scene::new();
    scene.add_collider(Collider::plane());
    let first = scene.add_body(body_at(vec3(3.0, 0.5, 0.0), cube(0.5)));
    let mut given = scene.clone();
    given.settings = given.settings.substeps(4);
    for arrangement in key_arrangements() {
        let [mut sim, mut kept] =
            [&scene, &given].map(|scene| arrangement.builder(scene, 1).spare_slots(10, 10).build(gpu()).unwrap());
        let tops = [&mut sim, &mut kept].map(|sim| {
            sim.step(10).unwrap();
            let place = |level: u32| vec3(1e-3 * (level % 3) as f32, 0.05 + 0.1 * level as f32, 0.0);
            (0..10).map(|level| sim.add_body(.., body_at(place(level), cube(0.05))).unwrap()).last().unwrap()
        });
        assert!(sim.groups()[0].substeps() >= 12 && kept.groups()[0].substeps() == 4);
        sim.remove_body(first).and_then(|()| sim.step(30)).unwrap();
        let file = sim.snapshot(..).unwrap().to_bytes().unwrap();
        let mut copy = Simulation::from_snapshot(gpu(), &Snapshot::from_bytes(&file).unwrap()).unwrap();
        let [state, copied] = [&mut sim, &mut copy].map(|sim| sim.step(200).and_then(|()| sim.read()).unwrap());
        assert_near("the top", state.body(0, tops[0]).unwrap().position.y, 0.95, 0.01);
        assert_eq!(bits(&state, 0), bits(&copied, 0));
    }
}

#[test]
fn a_column_of_twenty_that_is_put_together_in_a_large_level_stands() {
    let mut scene = Scene::new();
    scene.add_collider(Collider::plane());
    for at in 0..520 {
        scene.add_body(body_at(vec3(2.0 + 1.1 * (at % 26) as f32, 0.5, 1.1 * (at / 26) as f32), cube(0.5)));
    }
    let mut sim = Simulation::builder(&scene, 1).spare_slots(20, 20).build(gpu()).unwrap();
    let place = |level: u32| vec3(1e-3 * (level % 3) as f32, 0.1 + 0.2 * level as f32, 0.0);
    // From the top down, and the shapes last.
    let bodies =
        Vec::from_iter((0..20).rev().map(|level| sim.add_body(.., Body::dynamic().position(place(level))).unwrap()));
    assert_eq!(sim.groups()[0].substeps(), 4);
    bodies.iter().for_each(|&body| _ = sim.attach_collider(.., body, cube(0.1)).unwrap());
    assert_eq!(sim.groups()[0].substeps(), sim.groups()[0].scene().substeps().count);
    sim.step(length(120.0, 600.0) as u64).unwrap();
    assert_near("the top", sim.read().unwrap().body(0, bodies[0]).unwrap().position.distance(place(19)), 0.0, 0.04);
}
