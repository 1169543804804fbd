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
    let mut scene = catalogue::ground();
    let column = add_column(&mut scene, Vec3::ZERO, 3);
    scene.body_mut(column[2]).unwrap().mass = Some(6000.0);
    for mut run in runs(&scene) {
        assert_near("under the load", run.seconds(3.0).of(column[2]).position.y, 1.25, 0.005);
        run.sim.remove_body(column[2]).unwrap();
        let highest = (0..30).map(|_| run.steps(1).of(column[1]).position.y).fold(0.0, f32::max);
        assert_near("the highest after", highest, 0.75, 0.02);
        assert_near("at rest", run.seconds(0.5).of(column[1]).position.y, 0.75, 0.002);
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
    // Units in a metre, the side of a cube in metres, and the substeps that a cube of that size needs.
    for (unit, side, substeps) in [(100.0, 0.5, 4), (0.001, 2.0, 4), (1.0, 0.004, 24), (1.0, 100.0, 4)] {
        let size = unit * side;
        let mut scene = Scene::with_settings(Settings::default().length_unit(unit).substeps(substeps));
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
