// Whether an environment takes part in a step or is frozen, stalled or dormant; and its counters and faults.
import package::variant;
import package::common::arena;
import package::common::bindings::{params, statuses, words};
import package::state::{marks, strikes, water};

// The counters. PAIRS_STALE is set when a collider has left its fat AABB, so that the pairs must be found again.
const PAIRS_STALE = 0u;
// A value of PAIRS_STALE that outlasts the step that sets it.
const NEXT_STEP_TOO = 2u;
// The contact slots that were in use before this step.
const OLD_CONTACTS = 1u;
const FAULTS = 2u;
// A box of the fixed BVH has changed.
const FIXED_BVH_STALE = 3u;

const NOT_FINITE = 1u;
const RUNAWAY = 2u;
const CUT_SHORT = 4u;
const INVALID_INPUT = 8u;
const OUT_OF_CAPACITY = 16u;
const JOINT_APART = 32u;

fn status_index() -> u32 {
    return params.first_status + arena::env;
}

fn counter(which: u32) -> u32 {
    return arena::load_word(arena::start(variant::COUNTERS) + which);
}

fn set_counter(which: u32, value: u32) {
    arena::store_word(arena::start(variant::COUNTERS) + which, value);
}

fn raise(fault: u32) {
    atomicOr(&words[arena::word(arena::start(variant::COUNTERS) + FAULTS)], fault);
}

// Whether the environment counts this step.
fn is_due() -> bool {
    if arena::env >= params.env_count {
        return false;
    }
    let status = statuses[status_index()];
    let caught_up = params.replaying != 0u && (status.resumed == 0u || status.clock == params.replay_until
        || is_later(status.clock, params.replay_until));
    return status.faults == 0u && status.stalled == 0u && !caught_up;
}

// Whether the environment counts this step, and is not dormant.
fn running() -> bool {
    return is_due() && !(variant::RESTING && marks::is_dormant());
}

// Clocks wrap round.
fn is_later(a: u32, b: u32) -> bool {
    return bitcast<i32>(a - b) > 0;
}

// Pairs are found in every step of a scene with parts, since other parts can come near while the colliders stay in
// their boxes. The step in joint space keeps no pairs, so it also always finds them.
fn pairs_are_stale() -> bool {
    return variant::PARTS || variant::MUJOCO || counter(PAIRS_STALE) != 0u;
}

fn finding_pairs() -> bool {
    return running() && pairs_are_stale();
}

// The number of steps since the last reset.
fn steps() -> u32 {
    return statuses[status_index()].steps;
}

fn contact_count() -> u32 {
    return statuses[status_index()].contacts;
}

// Called before a step, so that `has_stepped` can tell later passes whether it was taken. A stalled or frozen
// environment must sit those passes out too.
fn await_step(is_wanted: bool) {
    arena::store_word(arena::start(variant::AWAITED), statuses[status_index()].steps + select(2u, 1u, is_wanted));
}

fn has_stepped() -> bool {
    return arena::env < params.env_count && statuses[status_index()].steps == arena::load_word(arena::start(variant::AWAITED));
}

// If there is too little room, the environment stops running here, before anything that lasts has changed.
fn request_capacity(report: u32, needed: u32, room: u32) {
    if needed > room {
        statuses[status_index()].stalled = 1u;
    }
    if needed > atomicLoad(&words[report]) {
        atomicMax(&words[report], needed);
    }
}

fn report_awake() {
    if atomicLoad(&words[AWAKE_REPORT]) == 0u {
        atomicStore(&words[AWAKE_REPORT], 1u);
    }
}

fn clear_reports() {
    atomicStore(&words[CONTACT_REPORT], 0u);
    atomicStore(&words[EVENT_REPORT], 0u);
}

fn request_contacts(count: u32) {
    statuses[status_index()].contacts = count;
    request_capacity(CONTACT_REPORT, count, params.contact_capacity);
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

// A scene with water takes its steps one at a time.
fn count_steps(count: u32) {
    statuses[status_index()].steps += count;
    statuses[status_index()].clock += count;
    if variant::WATER {
        water::advance_waves();
    }
}

// One invocation calls this, after everything else in the step.
fn finish_step() {
    let at = status_index();
    let faults = counter(FAULTS);
    statuses[at].faults = faults;
    if faults == 0u {
        count_steps(1u);
    }
    if variant::RESTING {
        marks::end_step();
    }
    if variant::RESTITUTION && !variant::MUJOCO {
        strikes::clear(strikes::DUE);
    }
    set_counter(PAIRS_STALE, select(0u, counter(PAIRS_STALE) / NEXT_STEP_TOO, variant::BREAKABLE || variant::MERGING));
    set_counter(FIXED_BVH_STALE, 0u);
    set_counter(OLD_CONTACTS, statuses[at].contacts);
}
