//! Robots in batches: actions, joint states, IMUs, resets and snapshots.

use crate::prelude::*;

fn random_actions(rng: &mut fastrand::Rng, envs: usize) -> Vec<f32> {
    (0..8 * envs).map(|_| 2.0 * rng.f32() - 1.0).collect()
}

#[test]
fn ants_under_full_strength_random_actions_raise_no_flag() {
    let scene = catalogue::ant_on_ground();
    let (mut rng, limits) =
        (fastrand::Rng::with_seed(2), Vec::from_iter(scene.joints().map(|(_, joint)| joint.axes[0].limits)));
    for (arrangement, envs, steps) in [(0, length(64, 1024), length(500, 10_000)), (3, 8, length(100, 1000))] {
        let mut run = ARRANGEMENTS[arrangement].start_batch(&scene, envs);
        for turn in 0..steps / 5 {
            run.sim
                .set_actions(.., Vec::from_iter(random_actions(&mut rng, envs).into_iter().map(f32::signum)))
                .unwrap();
            run.sim.step(5).unwrap();
            if turn % 10 == 9 {
                let (state, axes) = (run.steps(0), run.sim.query(.., &Query::joint_states(..)).unwrap());
                for (axis, [lower, upper]) in axes.values().iter().zip(limits.iter().cycle()) {
                    assert!(
                        (lower - 0.05..upper + 0.05).contains(&axis.position) && axis.effort.abs().round() == 150.0
                    );
                }
                let heights = (0..envs).map(|env| state.at(env, nth_body(&scene, 0)).position.y);
                assert!(heights.into_iter().all(|height| (0.2..6.0).contains(&height)));
            }
        }
    }
}

#[test]
fn an_ant_that_starts_beyond_its_limits_recovers_gently_and_its_imu_feels_gravity() {
    let mut scene = catalogue::ant_on_ground();
    let torso = nth_body(&scene, 0);
    scene.imus.push(Imu::on(torso).rotation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2)));
    for mut run in key_runs(&scene) {
        run.sim.observe(Observation::Accelerations).unwrap();
        run.sim.set_joint_position(.., .., 0.0).unwrap();
        let imu = |run: &mut Run| run.sim.query(0, &Query::imus(&scene.imus)).unwrap().values()[0];
        let highest = (0..20).map(|_| run.seconds(0.1).of(torso).position.y).fold(0.0, f32::max);
        assert!(highest < 0.8, "{highest}");
        let ankle = run.axes(..)[1].position;
        assert!((0.52..1.23).contains(&ankle), "{ankle}");
        assert_near("torso", run.steps(0).of(torso).position.y, 0.08 + 0.32f32.sqrt() * ankle.sin(), 2e-3);
        assert_near_vector("at rest", imu(&mut run).acceleration, G * Vec3::X, 0.1);
        run.sim.set_position(.., torso, 9.0 * Vec3::Y).unwrap();
        run.steps(2);
        assert_near_vector("falling", imu(&mut run).acceleration, Vec3::ZERO, 0.1);
    }
}

#[test]
fn an_imu_off_the_axis_feels_the_turn() {
    let mut scene = Scene::new();
    let table = scene.add_body(Body::kinematic().angular_velocity(3.0 * Vec3::Y));
    let mut sim = Simulation::builder(&scene, 1).observe(Observation::Accelerations).build(gpu()).unwrap();
    sim.step(20).unwrap();
    let reading = sim.query(0, &Query::imus([Imu::on(table).position(2.0 * Vec3::X)])).unwrap().values()[0];
    assert_near_vector("acceleration", reading.acceleration, vec3(-18.0, G, 0.0), 0.01);
    assert_near_vector("spin", reading.angular_velocity, 3.0 * Vec3::Y, 1e-5);
    assert!(reading.rotation.abs_diff_eq(Quat::from_rotation_y(1.0), 1e-5));
}

#[test]
fn actions_pass_through_range_gain_offset_and_gear() {
    let mut scene = weightless();
    let hinges = [Motor::default(), Motor::velocity(0.0, 1e3), Motor::position(0.0, 1e4, 200.0)].map(|motor| {
        let wheel = scene.add_body(lump(Vec3::ZERO, 1.0, 1.0));
        scene.add_joint(Joint::revolute(None, wheel, Vec3::Z).motor(motor).articulated(true))
    });
    let actuators = [Actuator::position(hinges[2]), Actuator::effort(hinges[0]), Actuator::velocity(hinges[1])];
    scene.actuators = actuators.map(|actuator| actuator.gear(4.0).gain(2.0).offset(1.0).range(-1.0, 3.0)).to_vec();
    scene.actuators.push(Actuator::effort(hinges[2]));
    let mut run = ARRANGEMENTS[3].start_batch(&scene, 3);
    run.sim
        .set_actions(.., &upload(&[[0.5, 0.5, 0.5, 0.0], [9.0, -9.0, 9.0, 1e3], [0.0, f32::NAN, 0.0, 0.0]]))
        .unwrap();
    run.sim.step(60).unwrap();
    assert_eq!(Vec::from_iter(run.sim.read().unwrap().faults()), [(2, Fault::InvalidInput)]);
    let axes = run.sim.query(.., &Query::joint_states(..)).unwrap();
    for (env, expected) in [[8.0, 0.5, 0.5], [-4.0, 1.75, 1.85]].into_iter().enumerate() {
        let axes = axes.env(env).unwrap();
        let found = [axes[0].velocity, axes[1].velocity, axes[2].position];
        assert_near_vector(env, found.into(), expected.into(), 2e-3);
    }
    assert_refused(run.sim.set_actions(.., [0.0, f32::NAN, 0.0, 0.0]), "actuator 1: the action is NaN");
    assert_refused(run.sim.set_actions(.., [0.0; 5]), "the number of values is 5");
}

#[test]
fn links_follow_their_joints_and_their_base_at_once() {
    let mut scene = catalogue::ant_on_ground();
    let [torso, shin] = ["torso", "shin_1"].map(|name| scene.find_body(name).unwrap());
    let leg = ["hip_1", "ankle_1"].map(|name| scene.find_joint(name).unwrap());
    let raised = BodyState::default().position(3.0 * Vec3::Y);
    scene.set_keyframe("raised", Keyframe::new().body(torso, raised).axis(leg[0], 0.5, 2.0));
    for arrangement in key_arrangements() {
        let mut run = arrangement.start_batch(&scene, 3);
        let start = run.steps(0).of(shin);
        run.sim.set_joint_position(1, leg, [0.5, 0.0]).unwrap();
        run.sim.set_joint_velocity(1, leg[0], 2.0).unwrap();
        run.sim.set_position(1, torso, 3.0 * Vec3::Y).unwrap();
        run.sim.reset_to_keyframe(2, "raised").unwrap();
        let (state, out) = (run.steps(0), vec3(0.2, 0.0, -0.2));
        let thigh = Quat::from_rotation_y(0.5) * out;
        for env in [1, 2] {
            assert_near_vector(env, state.at(env, shin).position, 3.0 * Vec3::Y + out + thigh, 1e-6);
            assert_near_vector(env, state.at(env, shin).linear_velocity, (2.0 * Vec3::Y).cross(thigh), 1e-6);
        }
        assert!(state.at(1, shin).rotation.abs_diff_eq(Quat::from_rotation_y(0.5), 1e-6) && state.of(shin) == start);

        run.sim.set_enabled(0, torso, false).unwrap();
        let resting = run.steps(20).of(shin);
        assert!(!resting.is_enabled() && resting.position == start.position);
        run.sim.set_enabled(0, torso, true).unwrap();
        assert!((0.4..0.7).contains(&run.seconds(0.6).of(torso).position.y));

        assert_refused(run.sim.set_position(.., shin, Vec3::ZERO), "body \"shin_1\": its role is a link");
        assert_refused(run.sim.set_kind(.., torso, BodyKind::Fixed), "keep their kinds");
        assert_refused(run.sim.set_joint_enabled(.., leg, false), "always on");
        assert_refused(run.sim.set_joint_limits(.., leg, (1.0, -1.0)), "joint \"hip_1\": limits is [1.0, -1.0]");
        assert_refused(run.sim.set_armature(.., leg[1].axis(1), 0.0), "the joint has 1");
        assert_refused(run.sim.query(.., &Query::joint_forces(..)), "Observation::JointForces");
    }
}

/// Every bit of each environment's bodies and joints, after the same actions in all.
fn future(sim: &mut Simulation) -> Vec<(Vec<u32>, Vec<JointState>)> {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..8 {
        sim.step(5).unwrap();
        sim.set_actions(.., random_actions(&mut rng, 1)).unwrap();
    }
    let (state, axes) = (sim.read().unwrap(), sim.query(.., &Query::joint_states(..)).unwrap());
    assert_eq!(state.faults().next(), None);
    state.envs().iter().map(|&env| (bits(&state, env), axes.env(env).unwrap().to_vec())).collect()
}

#[test]
fn a_robot_repeats_after_a_reset_a_restore_or_growth_and_at_any_index() {
    let scene = catalogue::ant_on_ground();
    for arrangement in [0, 1, 3].map(|index| ARRANGEMENTS[index]) {
        let fresh = future(&mut arrangement.start(&scene).sim).remove(0);
        let sim = &mut arrangement.builder(&scene, 35).contact_capacity(0).build(gpu()).unwrap();
        sim.set_armature(20, .., 0.3).unwrap();
        sim.set_joint_velocity(7, .., 1e9).unwrap();
        sim.step(1).unwrap();
        assert_eq!(Vec::from_iter(sim.read().unwrap().faults().map(|(env, _)| env)), [7]);
        sim.reset(..).unwrap();
        assert!(future(sim).iter().enumerate().all(|(env, found)| (*found == fresh) == (env != 20)));

        let saved = Snapshot::from_bytes(&sim.snapshot([20, 33]).unwrap().to_bytes().unwrap()).unwrap();
        let later = future(sim);
        assert!(
            future(&mut Simulation::from_snapshot(gpu(), &saved).unwrap()) == [later[20].clone(), later[33].clone()]
        );
        sim.restore_into([0, 1], &saved).unwrap();
        sim.copy_env(0, 2).unwrap();
        sim.reset(3).unwrap();
        assert!(future(sim)[..4] == [later[20].clone(), later[33].clone(), later[20].clone(), fresh]);
    }
}

/// It is the scene `crane.toml` after one second, with the jib still on its way to its target of 1.5 rad.
#[test]
fn a_version_1_snapshot_with_joints_goes_on() {
    let saved = Snapshot::from_bytes(include_bytes!("../fixtures/version-1-joints.snapshot")).unwrap();
    let mut sim = Simulation::from_snapshot(gpu(), &saved).unwrap();
    let joints = ["far/slew", "far/rope"].map(|name| sim.groups()[0].scene().find_joint(name).unwrap());
    let [before, next, settled] = [0, 1, 600].map(|steps| {
        sim.step(steps).unwrap();
        sim.query(0, &Query::joint_states(joints)).unwrap().values().to_vec()
    });
    assert!(before[0].velocity > 0.5, "{before:?}");
    assert_near("turn", next[0].position - before[0].position, before[0].velocity / 60.0, 5e-4);
    assert_near("jib", settled[0].position, 1.5, 0.1);
    assert_near("rope", settled[1].position, 1.9, 1e-3);
}
