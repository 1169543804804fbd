//! What the engine promises of every scene, on a robot in MuJoCo's contact model, which has a step of its own.

use crate::prelude::*;

const ENVS: usize = 11;

pub fn walker() -> Scene {
    tumble_import::load(format!("{}/tests/fixtures/mjcf/walker.xml", env!("CARGO_MANIFEST_DIR"))).unwrap().scene
}

/// Environment `env` acts as number `first + env` does in any other batch.
fn act(sim: &mut Simulation, first: usize, round: usize) {
    let actions = (8 * first..8 * (first + sim.env_count())).map(|index| ((index * 37 + round * 101) as f32).sin());
    sim.set_actions(.., Vec::from_iter(actions)).unwrap();
}

/// The bits of each environment after some rounds of actions, each with these runs of steps.
fn play(sim: &mut Simulation, first: usize, rounds: usize, runs: &[u64]) -> Vec<Vec<u32>> {
    for round in 0..rounds {
        act(sim, first, round);
        runs.iter().for_each(|&steps| sim.step(steps).unwrap());
    }
    let state = sim.read().unwrap();
    assert_eq!(state.faults().next(), None);
    Vec::from_iter((0..sim.env_count()).map(|env| bits(&state, env)))
}

#[test]
fn the_bits_depend_on_neither_the_calls_to_step_nor_the_other_environments_nor_the_room() {
    let scene = walker();
    for arrangement in key_arrangements() {
        let start = |envs, room| arrangement.builder(&scene, envs).contact_capacity(room).build(gpu()).unwrap();
        let usual = play(&mut start(ENVS, 40), 0, 6, &[21]);
        assert!(usual[0] != usual[1]);
        assert!(play(&mut start(ENVS, 40), 0, 6, &[1, 1, 17, 2]) == usual, "{arrangement:?}");
        assert!(play(&mut start(2, 40), 7, 6, &[21]) == usual[7..9], "{arrangement:?}");
        let mut cramped = start(ENVS, 0);
        assert!(play(&mut cramped, 0, 6, &[21]) == usual, "{arrangement:?}");
        assert!(cramped.groups()[0].contact_capacity() > 0);
    }
}

/// In a large batch, one lane of a software adapter steps several environments in turn.
#[test]
fn nothing_of_one_environment_reaches_another_in_a_large_batch() {
    let (envs, mut on_feet) = (300, walker());
    // With so few pairs, each point has a block of its own.
    let limbs = on_feet.colliders().filter(|(.., collider)| matches!(collider.shape, Shape::Capsule { .. }));
    for limb in Vec::from_iter(limbs.map(|(handle, ..)| handle)) {
        on_feet.collider_mut(limb).unwrap().collision_groups = tumble::CollisionGroups::NONE;
    }
    for mut scene in [walker(), on_feet] {
        let ball = scene.add_body(body_at(vec3(1.0, 0.0, 0.15), Collider::ball(0.1)));
        let torso = nth_body(&scene, 0);
        let played = |first: usize, count: usize| {
            let mut sim = ARRANGEMENTS[0].start_batch(&scene, count).sim;
            for (env, number) in (first..first + count).enumerate() {
                match number % 7 {
                    1 => sim.set_force(env, torso, vec3(number as f32, 0.0, 20.0) * 0.1).unwrap(),
                    2 => sim.set_kind(env, ball, BodyKind::Kinematic).unwrap(),
                    3 => sim.set_enabled(env, ball, false).unwrap(),
                    4 => sim.set_joint_velocity(env, .., 1e9).unwrap(),
                    _ => {}
                }
            }
            for round in 0..6 {
                act(&mut sim, first, round);
                sim.step(21).unwrap();
            }
            let state = sim.read().unwrap();
            assert_eq!(state.faults().count(), (first..first + count).filter(|number| number % 7 == 4).count());
            Vec::from_iter((0..count).map(|env| bits(&state, env)))
        };
        let all = played(0, envs);
        for first in (0..envs).step_by(100) {
            assert!(played(first, 100) == all[first..first + 100], "from {first}");
        }
    }
}

#[test]
fn a_snapshot_a_copy_and_a_reset_each_repeat_the_future() {
    let scene = walker();
    for arrangement in key_arrangements() {
        let mut sim = arrangement.start_batch(&scene, ENVS).sim;
        sim.set_solref(3, .., [0.03, 0.9]).unwrap();
        let early = play(&mut sim, 0, 8, &[10]);
        let saved = Snapshot::from_bytes(&sim.snapshot(..).unwrap().to_bytes().unwrap()).unwrap();
        let late = play(&mut sim, 0, 4, &[10]);
        assert!(play(&mut Simulation::from_snapshot(gpu(), &saved).unwrap(), 0, 4, &[10]) == late, "{arrangement:?}");
        sim.reset(..).unwrap();
        assert!(play(&mut sim, 0, 8, &[10]) == early, "{arrangement:?}");
        sim.copy_env(3, 9).and(sim.step(30)).unwrap();
        let state = sim.read().unwrap();
        assert!(bits(&state, 3) == bits(&state, 9), "{arrangement:?}");
    }
}

#[test]
fn a_standing_robot_reports_its_weight_and_its_feet_touching_down() {
    let scene = walker();
    let bodies = Vec::from_iter(scene.bodies().map(|(body, _)| body));
    let weight = G * bodies.iter().map(|&body| scene.mass_properties(body).unwrap().mass).sum::<f32>();
    for arrangement in key_arrangements() {
        let builder = arrangement.builder(&scene, 2).observe(Observation::Contacts).observe(Observation::Events);
        let mut sim = builder.build(gpu()).unwrap();
        sim.step(750).unwrap();
        let forces = sim.query(1, &Query::contact_forces(&bodies)).unwrap();
        assert_near_vector("the support", forces.values().iter().sum(), weight * Vec3::Z, 0.005 * weight);
        let events = sim.query(1, &Query::events()).unwrap();
        let net: i32 = events.values().iter().map(|event| if event.kind == EventKind::Begin { 1 } else { -1 }).sum();
        assert_eq!(net, 4);
    }
}

#[test]
fn a_body_that_is_added_lands_is_steered_and_goes_again() {
    let scene = walker();
    for arrangement in key_arrangements() {
        let mut run = arrangement.start_batch(&scene, 2);
        let standing = run.seconds(2.0).of(nth_body(&scene, 0)).position;
        let ball = run.sim.add_body(1, body_at(vec3(1.0, 0.0, 0.3), Collider::ball(0.1))).unwrap();
        let state = run.seconds(1.0);
        assert_near("its height", state.at(1, ball).position.z, 0.1, 0.002);
        assert!(!state.at(0, ball).is_enabled());
        run.sim.set_kind(1, ball, BodyKind::Kinematic).unwrap();
        let pose = (vec3(2.0, 0.5, 1.0), Quat::from_rotation_x(0.7));
        run.sim.set_next_pose(1, ball, pose, 20).unwrap();
        let steered = run.steps(30).at(1, ball);
        assert_near_vector("where it was sent", steered.position, pose.0, 1e-4);
        assert_near("its turn", steered.rotation.angle_between(pose.1), 0.0, 2e-3);
        run.sim.remove_body(ball).unwrap();
        assert_near_vector("the robot", run.seconds(0.5).at(1, nth_body(&scene, 0)).position, standing, 0.002);
    }
}

#[test]
fn a_runaway_freezes_its_own_environment_at_a_finite_state() {
    let scene = walker();
    for arrangement in key_arrangements() {
        let [mut calm, mut wild] = [(); 2].map(|()| arrangement.start_batch(&scene, 3).sim);
        wild.set_joint_velocity(1, .., 1e9).unwrap();
        calm.step(40).and(wild.step(40)).unwrap();
        let (calm, state) = (calm.read().unwrap(), wild.read().unwrap());
        assert_eq!(Vec::from_iter(state.faults().map(|(env, _)| env)), [1]);
        assert!(state.bodies(1).unwrap().iter().all(|body| body.position.is_finite()));
        assert!(bits(&state, 2) == bits(&calm, 2));
        wild.reset(1).and(wild.step(40)).unwrap();
        assert!(bits(&wild.read().unwrap(), 1) == bits(&calm, 1));
    }
}
