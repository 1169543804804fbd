//! Forces and torques that turn with their bodies, or keep to the world's axes.

use crate::prelude::*;

#[test]
fn thrust_turns_with_its_body_and_a_damped_one_reaches_its_speed() {
    let (mut scene, spin) = (weightless(), 2.0);
    let wheel = scene.add_body(lump(Vec3::ZERO, 2.0, 1.0).angular_velocity(spin * Vec3::Z));
    let [rotor, boat] = [5.0, 10.0].map(|y| scene.add_body(lump(y * Vec3::Y, 2.0, 0.5)));
    let jet = scene.add_joint(Joint::thruster(wheel, 3.0 * Vec3::X, Vec3::ZERO));
    let twist = scene.add_joint(Joint::thruster(rotor, Vec3::X, 0.5 * Vec3::Z).child_anchor(0.2 * Vec3::Y));
    let screw = scene.add_joint(Joint::thruster(boat, Vec3::X, Vec3::ZERO));
    assert_eq!(Scene::from_toml(&scene.to_toml().unwrap()).unwrap(), scene);
    for arrangement in key_arrangements() {
        let mut run = arrangement.start(&scene);
        run.sim.observe(Observation::JointForces).unwrap();
        run.sim.set_motor_effort(.., jet, 2.0).and(run.sim.set_motor_effort(.., twist, 1.0)).unwrap();
        run.sim.set_motor_damping(.., screw, 4.0).and(run.sim.set_target_velocity(.., screw, 3.0)).unwrap();
        let state = run.seconds(1.0);
        let expected = 3.0 / spin * vec3(spin.sin(), 1.0 - spin.cos(), 0.0);
        assert_near_vector("turning thrust", state.of(wheel).linear_velocity, expected, 0.015);
        assert_near_vector("torque", state.of(rotor).angular_velocity, (0.5 - 0.2) / 0.5 * Vec3::Z, 1e-3);
        let speed = 3.0 * (1.0 - (-2.0f32).exp());
        assert_near("speed", state.of(boat).linear_velocity.x, speed, 0.01);
        assert_near("its reading", run.axis(screw).velocity, speed, 0.01);
        assert_near("effort", run.axis(jet).effort, 2.0, 1e-3);
        let force = run.sim.query(0, &Query::joint_forces(jet)).unwrap().values()[0].force;
        assert_near_vector("force", force, 6.0 * (state.of(wheel).rotation * Vec3::X), 0.15);

        run.sim.set_joint_enabled(.., jet, false).unwrap();
        assert_near_vector("off", run.seconds(0.5).of(wheel).linear_velocity, state.of(wheel).linear_velocity, 1e-5);
    }
}

#[test]
fn thrust_in_the_worlds_axes_does_not_turn() {
    for mut scene in [weightless(), soft_scene(FrictionCone::Pyramidal)] {
        scene.settings.gravity = Some(Vec3::ZERO);
        let spinning =
            |y| lump(y * Vec3::Y, 2.0, 0.5).rotation(Quat::from_rotation_y(0.7)).angular_velocity(2.0 * Vec3::Z);
        let [pushed, twisted] = [0.0, 5.0].map(|y| scene.add_body(spinning(y)));
        let motor = Motor::effort(2.0);
        scene.add_joint(Joint::thruster(pushed, 3.0 * Vec3::X, Vec3::ZERO).world_force(true).motor(motor));
        scene.add_joint(Joint::thruster(twisted, Vec3::ZERO, 0.25 * Vec3::X).world_torque(true).motor(motor));
        assert_eq!(Scene::from_toml(&scene.to_toml().unwrap()).unwrap(), scene);
        for mut run in key_runs(&scene) {
            let state = run.seconds(1.0);
            assert_near_vector("force", state.of(pushed).linear_velocity, 3.0 * Vec3::X, 2e-3);
            assert_near_vector("torque", state.of(twisted).angular_velocity, vec3(1.0, 0.0, 2.0), 2e-3);
        }
    }
}
