// Shares an environment's trees out among its lanes.
import package::plan;
import package::articulation::{chains, segments, stages};
import package::fused::team;

fn count(running: bool) -> u32 {
    return select(0u, segments::crew_count(), running);
}

// Returns whether the tree is awake.
fn join(number: u32) -> bool {
    segments::join_crew(number);
    return !segments::sleeps(segments::crew);
}

fn begin_substep(running: bool, first: bool) {
    for (var number = team::lane; number < count(running); number += plan::LANES) {
        if !join(number) {
            continue;
        }
        if first {
            stages::take_up(true);
            chains::yield_claims();
        }
        stages::place(first);
        stages::load();
    }
    team::sync();
}

// The shared chain, and then the trees' own. They have one call, so that the contact solver is compiled once.
fn each_contact(running: bool, action: u32, kind: u32) {
    for (var stage = 0u; stage < 2u; stage++) {
        for (var number = team::lane; number < select(count(running), u32(running), stage == 0u); number += plan::LANES) {
            segments::join_crew(number);
            chains::visit(select(segments::crew, chains::SHARED, stage == 0u), action, kind);
        }
        team::sync();
    }
}

fn end_sweep(running: bool, biased: bool, first: bool) {
    for (var number = team::lane; number < count(running); number += plan::LANES) {
        if join(number) {
            stages::solve_rows(biased);
            stages::end_sweep(biased, !biased, first);
        }
    }
}

fn end_step(running: bool) {
    for (var number = team::lane; number < count(running); number += plan::LANES) {
        if join(number) {
            stages::end_step();
        }
    }
    team::sync();
}

fn commit(sound: bool) {
    for (var number = team::lane; number < count(sound); number += plan::LANES) {
        segments::join_crew(number);
        stages::commit();
    }
}
