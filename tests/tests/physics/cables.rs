//! Cables over sheaves, against statics and closed forms.

use crate::prelude::*;
use std::f32::consts::{PI, TAU};

/// Both contact models, each in one arrangement or in all.
fn in_each_model(fill: impl Fn(&mut Scene), check: impl Fn(&mut Run, &Scene)) {
    for (mut scene, arrangements) in
        [(Scene::new(), key_arrangements()), (soft_scene(FrictionCone::Pyramidal), other_arrangements())]
    {
        fill(&mut scene);
        for arrangement in arrangements {
            let mut run = arrangement.start(&scene);
            run.sim.observe(Observation::JointForces).unwrap();
            check(&mut run, &scene);
        }
    }
}

fn tension(run: &mut Run, cable: JointHandle) -> f32 {
    run.sim.query(0, &Query::joint_forces(cable)).unwrap().values()[0].force.length()
}

fn weight(scene: &mut Scene, name: &str, position: Vec3, mass: f32) -> BodyHandle {
    scene.add_body(lump(position, mass, 0.1 * mass).name(name))
}

/// A block with so many sheaves hangs `drop` under the world's, in twice as many falls.
fn tackle(block: BodyHandle, sheaves: usize, radius: f32, drop: f32, z: f32) -> Joint {
    let (falls, edge) = (2.0 * sheaves as f32, (2 * sheaves - 1) as f32 * radius);
    let bare = Joint::cable(None, None, falls * drop + (falls - 1.0) * PI * radius);
    let wheel = |number: usize| {
        let x = 2.0 * radius * (number + 1) as f32 - radius - edge;
        let own = if number.is_multiple_of(2) {
            Sheave::on(block).position(x * Vec3::X)
        } else {
            Sheave::on(None).position(vec3(x, 0.0, z))
        };
        own.radius(radius)
    };
    (0..2 * sheaves - 1)
        .map(wheel)
        .fold(bare, Joint::over)
        .parent_anchor(vec3(-edge, 0.0, z))
        .child_anchor(vec3(edge, 0.0, z))
}

#[test]
fn the_falls_of_a_block_share_its_load_and_divide_the_winchs_travel() {
    const CASES: [(usize, f32, f32); 3] = [(1, 0.3, 2000.0), (2, 0.15, 35.0), (3, 0.02, 9000.0)];
    let fill = |scene: &mut Scene| {
        for (lane, (sheaves, radius, mass)) in CASES.into_iter().enumerate() {
            let block = weight(scene, &lane.to_string(), vec3(0.0, -6.0, lane as f32), mass);
            scene.add_joint(tackle(block, sheaves, radius, 6.0, lane as f32));
        }
    };
    in_each_model(fill, |run, scene| {
        let cables = Vec::from_iter(scene.joints().map(|(handle, own)| (handle, own.axes[0].limits[1])));
        let state = run.seconds(1.0);
        for (lane, (&(cable, length), (sheaves, _, mass))) in cables.iter().zip(CASES).enumerate() {
            let share = mass * G / (2 * sheaves) as f32;
            assert_near(("the tension", sheaves), tension(run, cable), share, 0.005 * share);
            assert_near("the length", run.axis(cable).position, length, 0.005);
            assert_near("the height", state.of(nth_body(scene, lane)).position.y, -6.0, 0.003);
        }
        for step in 1..=120 {
            let limits = Vec::from_iter(cables.iter().map(|own| (f32::NEG_INFINITY, own.1 - 0.01 * step as f32)));
            run.sim.set_joint_limits(.., Vec::from_iter(cables.iter().map(|own| own.0)), limits).unwrap();
            run.seconds(1.0 / 60.0);
        }
        let state = run.seconds(1.0);
        for (lane, (sheaves, ..)) in CASES.into_iter().enumerate() {
            assert_near("the lift", state.of(nth_body(scene, lane)).position.y + 6.0, 0.6 / sheaves as f32, 0.003);
        }
    });
}

#[test]
fn two_tonnes_swing_with_the_period_of_their_fall() {
    const ANGLE: f32 = 0.3;
    let fill = |scene: &mut Scene| {
        let load = weight(scene, "load", 8.0 * vec3(ANGLE.sin(), -ANGLE.cos(), 0.0), 2000.0);
        scene.add_joint(Joint::cable(None, load, 13.0).parent_anchor(vec3(-3.0, -4.0, 0.0)).over(Sheave::on(None)));
    };
    in_each_model(fill, |run, scene| {
        let period = TAU * (8.0 / G).sqrt() * (1.0 + ANGLE * ANGLE / 16.0 + 11.0 * ANGLE.powi(4) / 3072.0);
        let seconds = (3.25 * period / scene.settings.time_step).round() * scene.settings.time_step;
        let load = run.seconds(seconds).of(nth_body(scene, 0));
        assert_near("the period", (seconds - load.position.x / load.linear_velocity.x) / 3.25, period, 0.001 * period);
        let fastest = (2.0 * G * 8.0 * (1.0 - ANGLE.cos())).sqrt();
        assert_near("the speed at the bottom", -load.linear_velocity.x, fastest, 0.005 * fastest);
        let pull = 2000.0 * G * (3.0 - 2.0 * ANGLE.cos());
        assert_near("the tension there", tension(run, scene.joints().next().unwrap().0), pull, 0.005 * pull);
    });
}

#[test]
fn cables_share_accelerations_go_slack_and_stretch() {
    let fill = |scene: &mut Scene| {
        let [heavy, light] =
            [(-0.25, 7.0), (0.25, 3.0)].map(|(x, mass)| weight(scene, &x.to_string(), vec3(x, -4.0, 0.0), mass));
        scene.add_joint(
            Joint::cable(heavy, light, 8.0 + 0.25 * PI).over(Sheave::on(None).radius(0.25).axis(Vec3::NEG_Z)),
        );
        let over =
            |cable: Joint, z: f32| cable.parent_anchor(vec3(1.0, 0.0, z)).over(Sheave::on(None).position(z * Vec3::Z));
        let dropped = weight(scene, "dropped", vec3(0.0, -1.0, 2.0), 50.0);
        scene.add_joint(over(Joint::cable(None, dropped, 8.0), 2.0));
        let sprung = weight(scene, "sprung", vec3(0.0, -1.0, 4.0), 50.0);
        scene.add_joint(over(Joint::elastic_cable(None, sprung, 8.0, 1e4, 1400.0), 4.0));
    };
    in_each_model(fill, |run, scene| {
        let (cables, state) = (Vec::from_iter(scene.joints().map(|own| own.0)), run.seconds(0.9));
        assert_near("Atwood's machine", state.of(nth_body(scene, 1)).linear_velocity.y, 0.4 * G * 0.9, 0.02);
        assert_near("its tension", tension(run, cables[0]), 4.2 * G, 0.2);
        for (body, cable) in [(2, cables[1]), (3, cables[2])] {
            assert_near("a slack cable's load", state.of(nth_body(scene, body)).linear_velocity.y, -0.9 * G, 0.01);
            assert_near("its rate", run.axis(cable).velocity, 0.9 * G, 0.01);
            assert_eq!(tension(run, cable), 0.0);
        }
        run.sim.set_joint_enabled(.., cables[0], false).unwrap();
        let state = run.seconds(3.0);
        assert_near("a taut cable's load", state.of(nth_body(scene, 2)).position.y, -7.0, 0.002);
        assert_near("the stretch", -7.0 - state.of(nth_body(scene, 3)).position.y, 50.0 * G / 1e4, 5e-4);
    });
}

#[test]
fn a_cable_loads_the_link_that_carries_its_sheave() {
    let fill = |scene: &mut Scene| {
        let boom = scene.add_body(lump(Vec3::ZERO, 100.0, 400.0));
        scene.add_joint(Joint::revolute(None, boom, Vec3::Z).motor(Motor::position(0.0, 4e6, 2e5)).articulated(true));
        let load = weight(scene, "load", vec3(5.2, -3.0, 0.0), 500.0);
        let tip = Sheave::on(boom).position(5.0 * Vec3::X).radius(0.2);
        scene.add_joint(Joint::cable(boom, load, 7.0 + 0.1 * PI).parent_anchor(vec3(1.0, 0.2, 0.0)).over(tip));
    };
    in_each_model(fill, |run, scene| {
        run.seconds(3.0);
        let moment = 5.2 * 500.0 * G;
        assert_near("the boom's motor", run.axis(scene.joints().next().unwrap().0).effort, moment, 0.005 * moment);
    });
}

#[test]
fn a_light_hook_holds_two_tonnes_and_wakes_with_its_winch() {
    let mut scene = Scene::with_settings(Settings::default().sleep(Sleep::on()));
    let hook = scene.add_body(body_at(-6.0 * Vec3::Y, Collider::ball(0.2)).mass(20.0));
    let load = scene.add_body(body_at(-7.5 * Vec3::Y, cube(0.5)).mass(2000.0));
    let cable = scene.add_joint(tackle(hook, 1, 0.2, 6.0, 0.0));
    scene.add_joint(Joint::rope(hook, load, 1.5));
    assert_eq!(Scene::from_toml(&scene.to_toml().unwrap()).unwrap(), scene);
    for mut run in key_runs(&scene) {
        run.sim.observe(Observation::JointForces).unwrap();
        let state = run.seconds(4.0);
        assert!(state.of(load).is_asleep());
        assert_near("the sag", state.of(load).position.y, -7.5, 0.01);
        assert_near("the tension", tension(&mut run, cable), 1010.0 * G, 10.0 * G);
        run.sim.set_joint_limits(.., cable, (f32::NEG_INFINITY, 10.0 + 0.2 * PI)).unwrap();
        assert_near("the lift", run.seconds(3.0).of(load).position.y, -6.5, 0.01);
        run.sim.remove_body(hook).unwrap();
        assert_eq!(run.sim.groups()[0].scene().joints().count(), 0);
    }
}

#[test]
fn a_block_that_tumbles_gains_no_energy() {
    let fill = |scene: &mut Scene| {
        let block = scene.add_body(lump(-2.0 * Vec3::Y, 10.0, 0.2).angular_velocity(vec3(3.0, 0.5, 0.0)));
        scene.add_joint(tackle(block, 1, 0.2, 2.0, 0.0));
    };
    in_each_model(fill, |run, scene| {
        let block = run.seconds(3.0).of(nth_body(scene, 0));
        assert_near_vector("the spin", block.angular_velocity, vec3(3.0, 0.5, 0.0), 0.01);
        assert_near_vector("the place", block.position, -2.0 * Vec3::Y, 0.002);
    });
}
