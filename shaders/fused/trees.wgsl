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

// Sweeps the chain of contacts that trees share, and then each tree's own. Both go through one call, so that the
// contact solver is compiled once.
fn each_contact(action: u32, kind: u32) {
    for (var stage = 0u; stage < 2u; stage++) {
        for (var number = stepped::numbers().x; number < select(stepped::count(), 1u, stage == 0u); number += variant::LANES) {
            chains::visit(select(stepped::base(number).index, chains::SHARED, stage == 0u), action, kind);
        }
        team::sync();
    }
}

fn commit(sound: bool) {
    lanes::is_idle = !sound;
    stages::commit();
}
