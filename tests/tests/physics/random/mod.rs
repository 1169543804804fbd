//! Random scenes under random calls, with every feature mixed, keep the promises of docs/architecture.md.
//! `TUMBLE_SEED` sets the first seed.

mod calls;
mod dice;
mod scenes;

use crate::prelude::*;
use calls::Cast;
use dice::Dice;

const CALLS: usize = 40;
/// The environment that is watched, in a batch whose others get calls of their own.
const CROWD: (usize, usize) = (9, 11);

/// All that users can read of an environment's motion. None of it may be other than finite.
fn outward(sim: &mut Simulation, env: usize) -> (Vec<u32>, Option<Fault>, u32) {
    let state = sim.read_envs(env).unwrap();
    let mut words = bits(&state, env);
    let sets = Vec::from_iter(sim.groups()[0].scene().particle_sets().map(|(set, _)| set).skip(3));
    for set in sets {
        let particles = sim.query(env, &Query::particles(set)).unwrap();
        words.extend(particles.values().iter().flat_map(|particle| particle.position.to_array().map(f32::to_bits)));
    }
    assert!(words.iter().all(|&word| f32::from_bits(word).is_finite()), "a state is not finite");
    let status = state.status(env).unwrap();
    (words, status.fault, status.steps)
}

/// A refusal must not be the device's.
fn is_accepted(outcome: &Result<(), Error>) -> bool {
    assert!(!matches!(outcome, Err(Error::Device(_))), "{outcome:?}");
    outcome.is_ok()
}

#[derive(Debug, Default)]
struct Tally {
    accepted: usize,
    refused: usize,
    sound: usize,
}

/// An environment that is alone and has room must match one that is in a crowd and has none.
fn check(seed: u64, arrangement: Arrangement, tally: &mut Tally) {
    let mut dice = Dice { rng: fastrand::Rng::with_seed(seed), wildness: 0.002 };
    let (scene, bodies) = scenes::scene(&mut dice, arrangement == WIDE);
    let [mut alone, mut crowd] = [(1, 2000), (CROWD.1, 0)].map(|(envs, room)| {
        let builder = arrangement.builder(&scene, envs).every_feature().contact_capacity(room);
        builder.observe(Observation::Events).build(gpu()).unwrap()
    });
    let mut cast = Cast::of(&scene, bodies);
    dice.wildness = 0.04;
    for number in 0..CALLS {
        let (mut same_dice, mut same_cast, before) = (dice.clone(), cast.clone(), alone.snapshot(..).unwrap());
        let call = |sim: &mut Simulation, env, cast: &mut Cast, dice: &mut Dice| match dice.rng.u8(..10) {
            0..3 => sim.step(dice.rng.u64(..6)),
            3 => cast.edit(sim, env, dice),
            _ => cast.drive(sim, env, dice),
        };
        let outcome = call(&mut alone, 0, &mut cast, &mut dice);
        let same_outcome = call(&mut crowd, CROWD.0, &mut same_cast, &mut same_dice);
        println!("seed {seed}, {arrangement:?}, call {number}: {outcome:?}");
        assert_eq!(is_accepted(&outcome), is_accepted(&same_outcome), "{same_outcome:?}");
        if outcome.is_ok() {
            tally.accepted += 1;
        } else {
            tally.refused += 1;
            assert!(
                alone.snapshot(..).unwrap().to_bytes().unwrap() == before.to_bytes().unwrap(),
                "a refused call changed something"
            );
        }
        is_accepted(&cast.drive(&mut crowd, dice.pick(&[0, 8, 10]), &mut dice));
        // A read ends any replay, so most calls go without.
        if dice.chance(0.2) {
            assert!(outward(&mut alone, 0) == outward(&mut crowd, CROWD.0), "the two differ");
        }
    }
    let saved = Snapshot::from_bytes(&crowd.snapshot(CROWD.0).unwrap().to_bytes().unwrap()).unwrap();
    let mut restored = Simulation::from_snapshot(gpu(), &saved).unwrap();
    let ends = [(&mut alone, 0), (&mut crowd, CROWD.0), (&mut restored, 0)].map(|(sim, env)| {
        sim.step(10).unwrap();
        outward(sim, env)
    });
    assert!(ends[0] == ends[1], "the two end differently");
    assert!(ends[1] == ends[2], "the snapshot has another future");
    tally.sound += usize::from(ends[0].1.is_none());
}

fn check_seeds(arrangement: Arrangement, count: u64) {
    let first = std::env::var("TUMBLE_SEED").map_or(0, |seed| seed.parse().unwrap());
    let mut tally = Tally::default();
    (first..first + count).for_each(|seed| check(seed, arrangement, &mut tally));
    println!("{tally:?}");
    assert!(tally.refused > 0 && tally.accepted > 2 * tally.refused && 2 * tally.sound >= count as usize, "{tally:?}");
}

#[test]
fn fused_batches_keep_their_promises() {
    check_seeds(ARRANGEMENTS[0], length(8, 60));
}

#[test]
fn wide_batches_with_particles_keep_their_promises() {
    check_seeds(WIDE, length(2, 12));
}
