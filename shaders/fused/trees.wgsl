// The trees' part of a looped fused step.
import package::plan;
import package::articulation::{chains, stages, trees};
import package::fused::team;
import package::multibody::lanes;

fn begin_substep(first: bool) {
    if first {
        for (var number = trees::numbers().x; number < trees::count(); number += plan::LANES) {
            chains::yield_claims(trees::base(number).index);
        }
        stages::take_up();
    }
    stages::place(first, false);
    stages::factor();
}

// The shared chain, and then the trees' own. They have one call, so that the contact solver is compiled once.
fn each_contact(action: u32, kind: u32) {
    for (var stage = 0u; stage < 2u; stage++) {
        for (var number = trees::numbers().x; number < select(trees::count(), 1u, stage == 0u); number += plan::LANES) {
            chains::visit(select(trees::base(number).index, chains::SHARED, stage == 0u), action, kind);
        }
        team::sync();
    }
}

fn commit(sound: bool) {
    lanes::is_idle = !sound;
    stages::commit();
}
