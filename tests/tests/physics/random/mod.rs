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

/// The bits of an environment's motion, its fault and its steps.
type Outward = (Vec<u32>, Option<Fault>, u32);

#[track_caller]
fn assert_same(a: &Outward, b: &Outward, when: &str) {
    assert_eq!((a.1, a.2), (b.1, b.2), "{when}");
    let first = (0..).zip(a.0.iter().zip(&b.0)).find(|(_, (a, b))| a != b);
    assert_eq!(first.map(|(word, (&a, &b))| (word, f32::from_bits(a), f32::from_bits(b))), None, "{when}");
}

/// No number may be other than finite.
fn outward(sim: &mut Simulation, env: usize) -> Outward {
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
    // What is added to one has a handle of its own.
    let [mut cast, mut same_cast] = [(); 2].map(|()| Cast::of(&scene, bodies.clone()));
    dice.wildness = 0.04;
    for number in 0..CALLS {
        alone.query(.., &Query::events()).unwrap();
        let (mut same_dice, before) = (dice.clone(), alone.snapshot(..).unwrap());
        let call = |sim: &mut Simulation, env, cast: &mut Cast, dice: &mut Dice| match dice.rng.u8(..10) {
            0..3 => sim.step(dice.rng.u64(..6)),
            // Unread events anywhere keep a vacated slot from being reused, and slots decide the solver's order.
            3 => sim.query(.., &Query::events()).and_then(|_| cast.edit(sim, env, dice)),
            _ => cast.drive(sim, env, true, dice),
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
        is_accepted(&same_cast.drive(&mut crowd, dice.pick(&[0, 8, 10]), false, &mut dice));
        // A read ends any replay, so most calls go without.
        if dice.chance(0.2) {
            assert_same(&outward(&mut alone, 0), &outward(&mut crowd, CROWD.0), "in a crowd");
        }
    }
    let saved = Snapshot::from_bytes(&crowd.snapshot(CROWD.0).unwrap().to_bytes().unwrap()).unwrap();
    let mut restored = Simulation::from_snapshot(gpu(), &saved).unwrap();
    let ends = [(&mut alone, 0), (&mut crowd, CROWD.0), (&mut restored, 0)].map(|(sim, env)| {
        sim.step(10).unwrap();
        outward(sim, env)
    });
    assert_same(&ends[0], &ends[1], "in a crowd");
    assert_same(&ends[1], &ends[2], "after a snapshot");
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
