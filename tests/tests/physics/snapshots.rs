use crate::prelude::*;
use std::process::Command;

/// The ball is in the middle of hitting the pyramid after 30 steps, in environments that all differ.
fn impact(arrangement: Arrangement) -> Run {
    let mut scene = heap(14);
    let ball =
        scene.add_body(body_at(vec3(-3.2, 1.5, 0.6), Collider::ball(0.3)).linear_velocity(6.0 * Vec3::X).name("ball"));
    let mut run = arrangement.start_batch(&scene, 9);
    run.sim.observe(Observation::Events).unwrap();
    run.sim.set_mass(.., ball, Vec::from_iter((1..10).map(|env| 20.0 * env as f32))).unwrap();
    run.sim.set_torque(.., ball, Vec3::Y).unwrap();
    run.sim.remove_body(nth_body(&scene, 12)).unwrap();
    run.steps(30);
    run
}

/// The state of each environment and the number of its events, some steps on.
fn future(sim: &mut Simulation) -> Vec<(Vec<u32>, usize)> {
    sim.step(length(60, 270)).unwrap();
    let (state, events) = (sim.read().unwrap(), sim.query(.., &Query::events()).unwrap());
    assert_eq!(state.faults().next(), None);
    state.envs().iter().map(|&env| (bits(&state, env), events.env(env).unwrap().len())).collect()
}

#[test]
fn the_future_after_a_restore_or_a_copy_is_the_same() {
    for arrangement in key_arrangements() {
        let sim = &mut impact(arrangement).sim;
        let (whole, two, one) = (sim.snapshot(..).unwrap(), sim.snapshot([7, 2]).unwrap(), sim.snapshot(4).unwrap());
        let expected = future(sim);
        assert!(expected[1..].iter().all(|other| *other != expected[0]));
        let picked = |envs: &[usize]| Vec::from_iter(envs.iter().map(|&env| expected[env].clone()));

        sim.set_gravity(.., Vec3::Z).unwrap();
        sim.set_surface_velocity(.., .., Vec3::X).unwrap();
        sim.set_friction_model(FrictionModel::Simplified).unwrap();
        sim.step(3).unwrap();
        sim.restore(&whole).unwrap();
        assert!(future(sim) == expected);

        sim.restore_into([0, 8], &two).unwrap();
        sim.restore_into(1..3, &one).unwrap();
        sim.restore_into(&upload(&[0u32, 0, 0, 1, 0, 0, 0, 0, 0]), &whole).unwrap();
        sim.copy_env(0, [0, 4, 5, 6]).unwrap();
        sim.copy_env(3, 7).unwrap();
        assert!(future(sim) == picked(&[7, 4, 4, 3, 7, 7, 7, 3, 2]));

        let reopened = Snapshot::from_bytes(&two.to_bytes().unwrap()).unwrap();
        assert!(future(&mut Simulation::from_snapshot(gpu(), &reopened).unwrap()) == picked(&[7, 2]));
    }
}

#[test]
fn a_file_gives_the_same_future_in_a_new_process() {
    if let Some(path) = std::env::var_os("TUMBLE_SNAPSHOT") {
        let mut sim = Simulation::from_snapshot(gpu(), &Snapshot::load(path).unwrap()).unwrap();
        return println!("future {:?}", future(&mut sim));
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("impact.snapshot");
    for arrangement in [ARRANGEMENTS[0], ARRANGEMENTS[3]] {
        let sim = &mut impact(arrangement).sim;
        sim.snapshot(..).unwrap().save(&path).unwrap();
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["a_file_gives_the_same_future_in_a_new_process", "--nocapture"]).env("TUMBLE_SNAPSHOT", &path);
        let printed = String::from_utf8(child.output().unwrap().stdout).unwrap();
        assert!(printed.contains(&format!("future {:?}\n", future(sim))));
    }
}

#[test]
fn a_truncated_or_foreign_file_is_refused_and_changes_nothing() {
    let mut run = ARRANGEMENTS[0].start_batch(&catalogue::pyramid(2), 2);
    let bytes = run.sim.snapshot(0).unwrap().to_bytes().unwrap();
    let before = run.steps(5).0;
    for length in 1..bytes.len() {
        assert_refused(Snapshot::from_bytes(&bytes[..length]), "cut short");
    }
    for (place, expected) in [(0, "not a Tumble snapshot"), (8, "its version is 3"), (bytes.len() / 2, "checksum")] {
        let mut damaged = bytes.clone();
        damaged[place] ^= 1;
        assert_refused(Snapshot::from_bytes(&damaged), expected);
    }
    assert_refused(Snapshot::load("no/such.snapshot"), "no/such.snapshot: ");
    let mut heavier = catalogue::pyramid(2);
    heavier.body_mut(nth_body(&heavier, 0)).unwrap().mass = Some(1.0);
    let foreign = ARRANGEMENTS[0].start(&heavier).sim.snapshot(..).unwrap();
    assert_refused(foreign.save("no/such.snapshot"), "no/such.snapshot: it cannot be written");
    assert_refused(run.sim.restore(&foreign), "it is of another scene than environment 0");
    let both = run.sim.snapshot(..).unwrap();
    assert_refused(run.sim.restore_into(1, &both), "their number is 1; it must be 2");
    assert_eq!(bits(&run.steps(0).0, 0), bits(&before, 0));
}

/// The fixture is environment 1 of a run with a box of 2 kg, randomised to 3 kg and pushed down with 10 N. After 60
/// steps a ball at (5, 9, 0) was added and thrown at 1 m/s along X, and the first body of the scene was removed.
#[test]
fn version_1_opens_whole() {
    let snapshot = Snapshot::from_bytes(include_bytes!("../fixtures/version-1.snapshot")).unwrap();
    assert_eq!(snapshot.envs(), [1]);
    let mut sim = Simulation::from_snapshot(gpu(), &snapshot).unwrap();
    let [block, ball] = ["box", "ball"].map(|name| sim.groups()[0].scene().find_body(name).unwrap());
    assert_eq!((block.index(), ball.index()), (1, 2));
    // The second reading is right only if the warm start has survived.
    for steps in [0, 1] {
        sim.step(steps).unwrap();
        let force = sim.query(0, &Query::contact_forces(block)).unwrap().values()[0];
        assert_near_vector("the force", force, (3.0 * G + 10.0) * Vec3::Y, 0.01);
    }
    let events = sim.query(0, &Query::events()).unwrap();
    assert!(matches!(events.values(), [only] if only.kind == EventKind::Begin && only.bodies.contains(&Some(block))));
    sim.step(29).unwrap();
    let state = sim.read().unwrap();
    assert_eq!(state.status(0).unwrap().steps, 90);
    assert_near_vector("the ball", state.body(0, ball).unwrap().position, vec3(5.5, 9.0 - G / 8.0, 0.0), 0.02);
    sim.reset_to_keyframe(0, "raised").unwrap();
    let state = sim.read().unwrap();
    assert_eq!([block, ball].map(|body| state.body(0, body).unwrap().position), [4.0 * Vec3::Y, vec3(5.0, 9.0, 0.0)]);
}

#[test]
fn a_restore_undoes_a_change_of_schedule() {
    let mut sim = Simulation::new(gpu(), &heap(14), 1).unwrap();
    let (saved, mut added) = (sim.step(30).and_then(|()| sim.snapshot(..)).unwrap(), Vec::new());
    let expected = sim.step(30).and_then(|()| sim.read()).unwrap();
    while sim.groups()[0].schedule() == Schedule::Fused {
        added.push(sim.add_body(.., Body::dynamic()).unwrap());
    }
    assert_refused(sim.restore(&saved), "added or removed since");
    added.into_iter().for_each(|body| sim.remove_body(body).unwrap());
    let found = sim.restore(&saved).and_then(|()| sim.step(30)).and_then(|()| sim.read()).unwrap();
    assert!(bits(&found, 0).starts_with(&bits(&expected, 0)));
}
