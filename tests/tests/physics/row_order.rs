//! Whatever takes a list of environments has them in the list's order.

use crate::prelude::*;

/// Two groups of three. Each environment's bodies weigh its index plus 1, and have its index as their Z.
fn numbered() -> Simulation {
    let scenes = [2, 3].map(catalogue::pyramid);
    let builder = ARRANGEMENTS[0].builder(&scenes[0], 3).scene(&scenes[1], 3);
    let mut sim = builder.starting_state(|env, _, state| state.position.z = env as f32).build(gpu()).unwrap();
    for env in 0..6 {
        sim.set_mass(env, .., 1.0 + env as f32).unwrap();
    }
    sim
}

/// The environment that each one started as.
fn origins(sim: &mut Simulation) -> Vec<usize> {
    let (state, masses) = (sim.read().unwrap(), sim.query(.., &Query::mass_properties(..)).unwrap());
    let origin = |&env: &usize| {
        let place = state.bodies(env).unwrap()[0].position.z;
        assert_eq!(masses.env(env).unwrap()[0].mass, 1.0 + place);
        place as usize
    };
    state.envs().iter().map(origin).collect()
}

#[test]
fn snapshots_follow_their_list() {
    let cases: [(&[usize], &[usize], [usize; 6]); 5] = [
        (&[2, 0], &[2, 0], [0, 1, 2, 3, 4, 5]),
        (&[2, 0], &[0, 2], [2, 1, 0, 3, 4, 5]),
        (&[2, 2, 0], &[0, 1, 2], [2, 2, 0, 3, 4, 5]),
        (&[5, 1, 3, 0], &[3, 2, 4, 1], [0, 0, 1, 5, 3, 5]),
        (&[4, 4], &[5, 3], [0, 1, 2, 4, 4, 4]),
    ];
    for (from, to, expected) in cases {
        let mut sim = numbered();
        let saved = Snapshot::from_bytes(&sim.snapshot(from).unwrap().to_bytes().unwrap()).unwrap();
        assert_eq!(saved.envs(), from);
        assert_eq!(origins(&mut Simulation::from_snapshot(gpu(), &saved).unwrap()), from);
        sim.restore_into(to, &saved).unwrap();
        assert_eq!(origins(&mut sim), expected, "from {from:?} to {to:?}");
        sim.restore(&saved).unwrap();
        let found = origins(&mut sim);
        assert!(from.iter().all(|&env| found[env] == env), "{found:?}");
    }
    let mut sim = numbered();
    let saved = sim.snapshot([1, 2, 0, 5, 3, 4]).unwrap();
    sim.restore_into(&upload(&[1u32, 0, 1, 1, 1, 0]), &saved).unwrap();
    assert_eq!(origins(&mut sim), [1, 1, 0, 5, 3, 5]);
    assert_refused(sim.restore_into([0, 0, 1, 3, 4, 5], &saved), "it must be listed only once");
}

#[test]
fn answers_and_probes_follow_their_list() {
    let (mut sim, list) = (numbered(), [4, 0, 5, 0, 2]);
    let masses = sim.query(list, &Query::mass_properties(..)).unwrap();
    assert_eq!(masses.envs(), list);
    let expected = list.into_iter().flat_map(|env| vec![1.0 + env as f32; if env < 3 { 3 } else { 6 }]);
    assert_eq!(Vec::from_iter(masses.values().iter().map(|own| own.mass)), Vec::from_iter(expected));

    // Each row's ray starts at its own height above the ground.
    let rays = |rows| {
        let ray = |row| Ray::new(vec3(9.0, 1.0 + row as f32, 0.0), -Vec3::Y, 99.0);
        Query::ray_hits(Probes::per_env(1, Vec::from_iter((0..rows).map(ray))))
    };
    let heights =
        |hits: Answer<Option<RayHit>>| Vec::from_iter(hits.values().iter().map(|hit| hit.unwrap().distance.round()));
    let hits = sim.query([4, 0, 5, 2], &rays(4)).unwrap();
    assert_eq!(hits.env(5).unwrap()[0].unwrap().distance.round(), 3.0);
    assert_eq!(heights(hits), [1.0, 2.0, 3.0, 4.0]);
    assert_eq!(heights(sim.query([false, true, false, true, false, true], &rays(6)).unwrap()), [2.0, 4.0, 6.0]);
}
