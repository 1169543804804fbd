// Whether an environment takes part in a step, and its counters.
import package::plan;
import package::common::arena;
import package::common::bindings::{params, statuses, words};

// Counters. A box has left its fattened bounds, so the pairs must be found again.
const PAIRS_STALE = 0u;
// The contact slots that were in use before this step.
const OLD_CONTACTS = 1u;
const FAULTS = 2u;

const NOT_FINITE = 1u;
const RUNAWAY = 2u;
const CUT_SHORT = 4u;

fn counter(which: u32) -> u32 {
    return arena::load_word(arena::start(plan::COUNTERS) + which);
}

fn set_counter(which: u32, value: u32) {
    arena::store_word(arena::start(plan::COUNTERS) + which, value);
}

fn raise(fault: u32) {
    atomicOr(&words[arena::word(arena::start(plan::COUNTERS) + FAULTS)], fault);
}

fn running() -> bool {
    if arena::env >= params.env_count {
        return false;
    }
    let status = statuses[params.first_status + arena::env];
    let caught_up = params.replaying != 0u && bitcast<i32>(status.steps - params.replay_until) >= 0;
    return status.faults == 0u && status.contacts <= params.contact_capacity && !caught_up;
}

fn finding_pairs() -> bool {
    return running() && counter(PAIRS_STALE) != 0u;
}

fn contact_count() -> u32 {
    return statuses[params.first_status + arena::env].contacts;
}

// If they do not fit, the environment stops running here, before anything that lasts has changed. The first word of
// the arena tells the host the greatest need.
fn request_contacts(count: u32) {
    statuses[params.first_status + arena::env].contacts = count;
    if count > atomicLoad(&words[0]) {
        atomicMax(&words[0], count);
    }
}

// Mesa 22 gives an invocation 65,535 loop iterations, and after that ends every loop at its first pass without a
// word. A long kernel calls this last: a loop that must run twice shows whether that has happened.
fn check_loops_ran() {
    var passes = 0u;
    for (var rest = 1u + min(params.substeps, 1u); rest != 0u; rest >>= 1u) {
        passes += rest;
    }
    if passes != 3u {
        raise(CUT_SHORT);
    }
}

// One invocation calls this, after everything else in the step.
fn finish_step() {
    let at = params.first_status + arena::env;
    let faults = counter(FAULTS);
    statuses[at].faults = faults;
    if faults == 0u {
        statuses[at].steps += 1u;
    }
    set_counter(PAIRS_STALE, 0u);
    set_counter(OLD_CONTACTS, statuses[at].contacts);
}
