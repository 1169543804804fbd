//! A joint's highest speed holds against motors and loads, and costs no momentum.

use crate::prelude::*;

fn with_each_model(make: impl Fn(Scene, bool) -> Scene) -> [Scene; 3] {
    [make(Scene::new(), true), make(Scene::new(), false), make(soft_scene(FrictionCone::Pyramidal), true)]
}

#[test]
fn motors_and_loads_bring_a_joint_to_its_highest_speed_and_no_further() {
    let scenes = with_each_model(|mut scene, articulated| {
        let mut add = |mass, moment| {
            let place = scene.bodies().count() as f32 * Vec3::X;
            scene.add_body(lump(place, mass, moment))
        };
        let (wheel, load, housing, rotor) = (add(0.01, 1e-5), add(500.0, 1.0), add(1.0, 0.3), add(1.0, 0.1));
        for joint in [
            Joint::revolute(None, wheel, Vec3::Z).motor(Motor::effort(-20.0)).max_speed(0.5),
            Joint::prismatic(None, load, Vec3::Y).limits(-3.0, 1.0).max_speed(2.0),
            Joint::revolute(housing, rotor, Vec3::X).motor(Motor::velocity(100.0, 5.0)).max_speed(4.0),
        ] {
            scene.add_joint(joint.articulated(articulated));
        }
        scene
    });
    for scene in &scenes {
        assert_eq!(&Scene::from_toml(&scene.to_toml().unwrap()).unwrap(), scene);
        let wheel = scene.axes().next().unwrap();
        for mut run in key_runs(scene) {
            let state = run.seconds(1.0);
            let axes = run.axes(..);
            assert_near("the wheel's speed", axes[0].velocity, -0.5, 1e-3);
            assert_near("its angle", axes[0].position, -0.5, 2e-3);
            assert_near("its motor's effort", axes[0].effort, -20.0, 0.01);
            assert_near("the load's speed", axes[1].velocity, -2.0, 1e-3);
            assert_near("its fall", axes[1].position, -2.0 + 2.0 / G, 0.01);
            assert_near("the housing's spin", state.of(nth_body(scene, 2)).angular_velocity.x, -1.0, 5e-3);
            assert_near("the rotor's spin", state.of(nth_body(scene, 3)).angular_velocity.x, 3.0, 5e-3);

            run.sim.set_max_speed(.., wheel, 7.0).unwrap();
            run.seconds(1.0);
            assert_near("a new limit", run.axis(wheel).velocity, -7.0, 1e-2);
            assert_near("the load at its stop", run.axes(..)[1].position, -3.0, 2e-3);
            assert_refused(run.sim.set_max_speed(.., wheel, 0.0), "max_speed");
        }
    }
}

/// The links' masses fall by a factor of 100 along the arm, and each servo could whip its link many times as fast.
#[test]
fn every_joint_of_an_arm_keeps_to_its_own_highest_speed() {
    let (speeds, targets) = ([1.0, 1.5, 2.0, 2.5, 3.0], [1.0, -1.5, 2.0, -2.5, 3.0]);
    for mut scene in [Scene::new(), soft_scene(FrictionCone::Pyramidal)] {
        scene.settings.integrator = Integrator::Implicit;
        let mut parent = None;
        for (index, mass) in [10.0, 5.0, 2.0, 0.5, 0.1].into_iter().enumerate() {
            let link = scene.add_body(lump((0.15 + 0.3 * index as f32) * Vec3::X, mass, 0.01 * mass));
            let direction = [Vec3::Y, Vec3::Z, Vec3::Z, vec3(1.0, 0.0, 1.0), Vec3::Z][index];
            let motor = Motor::position(targets[index], 2000.0 * mass, 100.0 * mass).max_effort(100.0 * mass);
            let joint = Joint::revolute(parent, link, direction).child_anchor(-0.15 * Vec3::X).motor(motor);
            scene.add_joint(joint.max_speed(speeds[index]).articulated(true));
            parent = Some(link);
        }
        for mut run in key_runs(&scene) {
            for tenth in 1..=8 {
                run.seconds(0.1);
                for (axis, (speed, target)) in run.axes(..).iter().zip(speeds.iter().zip(targets)) {
                    assert_near("speed", axis.velocity, speed.copysign(target), 0.01 * speed);
                    assert_near("angle", axis.position, 0.1 * tenth as f32 * target, 0.02 * speed);
                }
            }
            run.seconds(1.0);
            run.axes(..).iter().zip(targets).for_each(|(axis, target)| assert_near("end", axis.position, target, 0.01));
        }
    }
}

/// Soft servos and bare torques, which ask for a hundred times the highest speed and change their minds in every step.
#[test]
fn legs_whose_actions_flip_in_every_step_keep_to_their_highest_speed() {
    for is_servo in [true, false] {
        let mut scene = catalogue::ant_on_ground();
        for axis in Vec::from_iter(scene.axes()) {
            let own = &mut scene.joint_mut(axis.joint).unwrap().axes[0];
            (own.max_speed, own.armature, own.damping) = (1.0, 0.0, 0.0);
            own.motor = if is_servo { Motor::position(0.0, 500.0, 5.0) } else { Motor::default() };
        }
        let kind = if is_servo { ActuatorKind::Position } else { ActuatorKind::Effort };
        scene.actuators =
            scene.axes().map(|axis| Actuator::new(kind, axis).gain(if is_servo { 2.0 } else { 20.0 })).collect();
        for mut run in key_runs(&scene) {
            let mut before = run.axes(..);
            for step in 0..90 {
                let actions = (0..8).map(|axis| if (step + step / 7 * axis) % 2 == 0 { 1.0 } else { -1.0 });
                run.sim.set_actions(.., Vec::from_iter(actions)).unwrap();
                run.steps(1);
                let after = run.axes(..);
                for (old, new) in before.iter().zip(&after) {
                    assert_near("move", (new.position - old.position) / scene.settings.time_step, 0.0, 1.001);
                    assert_near("speed", new.velocity, 0.0, 1.03);
                }
                before = after;
            }
        }
    }
}
