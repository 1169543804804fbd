// The articulations' part of a fused step that is not unrolled: factoring by the articulated-body algorithm, sweeps
// over the chains of links' contacts, and the commit.
import package::variant;
import package::articulation::{chains, stages};
import package::common::team;
import package::trees::{lanes, stepped};

fn begin_substep(first: bool) {
    if first {
        for (var number = stepped::numbers().x; number < stepped::count(); number += variant::LANES) {
            chains::yield_claims(stepped::base(number).index);
        }
        stages::take_up();
    }
    stages::place(first, false);
    stages::factor();
}

// A sweep has two stages: the chain of contacts that trees share, and then each tree's own. Both go through one call, so
// that the contact solver is compiled once.
fn chain_count(stage: u32) -> u32 {
    return select(stepped::count(), 1u, stage == 0u);
}

fn chain(stage: u32, number: u32) -> u32 {
    return select(stepped::base(number).index, chains::SHARED, stage == 0u);
}

fn warm_start() {
    for (var stage = 0u; stage < 2u; stage++) {
        for (var number = stepped::numbers().x; number < chain_count(stage); number += variant::LANES) {
            chains::warm_start(chain(stage, number));
        }
        team::sync();
    }
}

fn solve_contacts(kind: u32) {
    for (var stage = 0u; stage < 2u; stage++) {
        for (var number = stepped::numbers().x; number < chain_count(stage); number += variant::LANES) {
            chains::solve(chain(stage, number), kind);
        }
        team::sync();
    }
}

fn commit(sound: bool) {
    lanes::is_idle = !sound;
    stages::commit();
}
