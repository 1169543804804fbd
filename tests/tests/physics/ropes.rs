//! Ropes, chains, and the range of a motor's effort.

use crate::prelude::*;

fn chain(settings: Settings) -> (Scene, BodyHandle) {
    let (mut scene, turn) = (Scene::with_settings(settings), Quat::from_rotation_z(std::f32::consts::FRAC_PI_4));
    let mut last = None;
    for link in 0..=20 {
        let (shape, mass, half) =
            if link < 20 { (Collider::capsule(0.04, 0.01), 0.1, 0.05) } else { (Collider::ball(0.1), 50.0, 0.1) };
        let body =
            scene.add_body(body_at(turn * vec3(0.0, -0.1 * link as f32 - half, 0.0), shape).rotation(turn).mass(mass));
        scene.add_joint(Joint::spherical(last.replace(body), body).child_anchor(half * Vec3::Y));
    }
    (scene, last.unwrap())
}

#[test]
fn a_chain_swings_five_hundred_times_the_mass_of_a_link() {
    let (scene, load) = chain(Settings::default());
    for mut run in key_runs(&scene) {
        let places = Vec::from_iter((0..length(50, 260)).map(|_| run.steps(2).of(load).position));
        assert_near("length", places.iter().map(|place| place.length()).fold(0.0, f32::max), 2.1, 0.021);
        let swing = places[places.len() - 45..].iter().map(|place| place.x.abs()).fold(0.0, f32::max);
        assert_near("swing", swing, 2.1 * 0.5f32.sqrt(), 0.03);
    }
}

#[test]
fn a_joint_that_comes_apart_is_a_fault_and_one_that_is_placed_apart_closes() {
    let (scene, load) = chain(Settings::default().substeps(4));
    for arrangement in key_arrangements() {
        let mut run = arrangement.start_batch(&scene, 2);
        run.sim.set_mass(1, load, 0.1).and_then(|()| run.sim.set_position(1, load, vec3(2.0, -2.0, 0.0))).unwrap();
        run.sim.step(180).unwrap();
        assert_eq!(Vec::from_iter(run.sim.read().unwrap().faults()), [(0, Fault::JointApart)]);
        run.sim.reset(0).unwrap();
        run.steps(5);
    }
}

#[test]
fn a_small_ball_swings_from_the_level_on_a_long_arm() {
    let mut scene = Scene::new();
    let cases = [0.05, 0.02, 0.01, 0.003].into_iter().flat_map(|radius| [(radius, false), (radius, true)]);
    let balls = Vec::from_iter(cases.enumerate().map(|(lane, (radius, is_hinge))| {
        let pivot = lane as f32 * Vec3::Z;
        let ball = scene.add_body(body_at(pivot + Vec3::X, Collider::ball(radius)));
        let joint = if is_hinge { Joint::revolute(None, ball, Vec3::Z) } else { Joint::spherical(None, ball) };
        scene.add_joint(joint.parent_anchor(pivot));
        (ball, pivot)
    }));
    for mut run in key_runs(&scene) {
        run.seconds(2.5);
        let states = Vec::from_iter((0..80).map(|_| run.steps(1)));
        for &(ball, pivot) in &balls {
            let places = || states.iter().map(|state| state.of(ball).position - pivot);
            assert_near(("the highest", ball), places().map(|place| place.y).fold(-1.0, f32::max), 0.0, 0.02);
            assert_near(("the longest", ball), places().map(Vec3::length).fold(0.0, f32::max), 1.0, 1e-3);
        }
    }
}

fn hung(scene: &mut Scene, height: f32, motor: Motor) -> (BodyHandle, JointHandle) {
    let x = 3.0 * scene.bodies().count() as f32;
    let load = scene.add_body(body_at(vec3(x, height, 0.0), cube(0.5)).mass(1000.0));
    (load, scene.add_joint(Joint::rope(None, load, 10.0 - height).parent_anchor(vec3(x, 10.0, 0.0)).motor(motor)))
}

#[test]
fn a_load_on_a_winch_reads_its_speed_and_is_not_tossed() {
    let mut scene = catalogue::ground();
    let [hauled, lowered, jerked] = [(); 3].map(|()| hung(&mut scene, 5.0, Motor::default()));
    for mut run in key_runs(&scene) {
        run.steps(5);
        run.sim.set_joint_limits(.., jerked.1, (f32::NEG_INFINITY, 4.8)).unwrap();
        for step in 1..=60 {
            let lengths = [-0.8, 0.4].map(|speed| (f32::NEG_INFINITY, 5.0 + speed * step as f32 / 60.0));
            run.sim.set_joint_limits(.., [hauled.1, lowered.1], lengths.to_vec()).unwrap();
            let state = run.steps(1);
            assert!(state.of(jerked.0).position.y < 5.205, "{:?}", state.of(jerked.0));
            for (load, speed) in [(hauled.0, 0.8), (lowered.0, -0.4)].into_iter().filter(|_| step > 25) {
                assert_near("speed", state.of(load).linear_velocity.y, speed, 0.01);
                assert_near("height", state.of(load).position.y, 5.0 + speed * step as f32 / 60.0, 2e-3);
            }
        }
        assert_near("after one change", run.steps(0).of(jerked.0).position.y, 5.2, 1e-3);
    }
}

#[test]
fn a_rope_that_is_paid_out_does_not_press_its_load_down() {
    for settings in [Settings::default(), soft_scene(FrictionCone::Pyramidal).settings] {
        let mut scene = Scene::with_settings(settings);
        scene.add_collider(slab());
        let (load, rope) = hung(&mut scene, 0.5, Motor::velocity(0.5, 1e5));
        scene.joint_mut(rope).unwrap().axes[0].limits[1] = 20.0;
        for mut run in key_runs(&scene) {
            run.sim.observe(Observation::Contacts).unwrap();
            run.seconds(0.5);
            let force = run.sim.query(0, &Query::contact_forces(load)).unwrap().values()[0];
            assert_near("the ground's force", force.y, 1000.0 * G, 100.0);
            assert_near("the motor's effort", run.axis(rope).effort, 0.0, 1.0);
        }
    }
}

#[test]
fn a_motor_keeps_between_its_lowest_and_highest_effort() {
    for settings in [Settings::default(), soft_scene(FrictionCone::Pyramidal).settings] {
        let mut scene = Scene::with_settings(settings.gravity(Vec3::ZERO));
        // The target velocity, the lowest effort, and the effort that follows.
        let cases = [
            (100.0, Some(-2.0), 6.0),
            (-100.0, Some(-2.0), -2.0),
            (-100.0, None, -6.0),
            (-100.0, Some(-9.0), -9.0),
            (-100.0, Some(1.0), 1.0),
        ];
        let sliders = Vec::from_iter([false, true].into_iter().flat_map(|own| cases.map(|case| (own, case))).map(
            |(articulated, (target, least, effort))| {
                let slider = scene.add_body(lump(Vec3::ZERO, 2.0, 1.0));
                let mut motor = Motor::velocity(target, 50.0).max_effort(6.0);
                motor.min_effort = least;
                (scene.add_joint(Joint::prismatic(None, slider, Vec3::X).motor(motor).articulated(articulated)), effort)
            },
        ));
        for arrangement in key_arrangements() {
            let mut run = arrangement.start(&scene);
            run.seconds(0.5);
            for &(joint, effort) in &sliders {
                assert_near(("velocity", joint), run.axis(joint).velocity, 0.25 * effort, 0.01);
                assert_near(("effort", joint), run.axis(joint).effort, effort, 0.01);
            }
            let unset = [sliders[2].0, sliders[7].0];
            run.sim.set_min_effort(.., unset, -0.5).unwrap();
            run.steps(1);
            unset.into_iter().for_each(|joint| assert_near(("once set", joint), run.axis(joint).effort, -0.5, 0.01));
        }
    }
}

#[test]
fn a_light_body_between_two_limits_holds_a_heavy_load_still() {
    type Link = fn(Option<BodyHandle>, BodyHandle, f32) -> Joint;
    let links: [Link; 3] = [
        |above, own, length| Joint::rope(above, own, length),
        |above, own, length| Joint::distance(above, own, length),
        |above, own, _| Joint::prismatic(above, own, Vec3::Y).limits(0.0, 1.0),
    ];
    let (mut scene, mut loads) = (Scene::new(), Vec::new());
    for (link, mass) in links.into_iter().flat_map(|link| [500.0, 10_000.0].map(|mass| (link, mass))) {
        let top = 3.0 * loads.len() as f32 * Vec3::X;
        let hook = scene.add_body(body_at(top - 6.0 * Vec3::Y, Collider::ball(0.2)).mass(20.0));
        let (load, post) = (
            scene.add_body(body_at(top - 7.5 * Vec3::Y, cube(0.5)).mass(mass)),
            scene.add_body(Body::fixed().position(top)),
        );
        scene.add_joint(link(Some(post), hook, 6.0));
        scene.add_joint(link(Some(hook), load, 1.5));
        loads.push(load);
    }
    for mut run in key_runs(&scene) {
        let state = run.seconds(3.0);
        for &load in &loads {
            assert_near("the height", state.of(load).position.y, -7.5, 0.01);
            assert_near("the speed", state.of(load).linear_velocity.length(), 0.0, 1e-3);
        }
    }
}
