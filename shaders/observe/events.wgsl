// Each environment's queue of events, for contacts that begin and end. Within a step their order is that of the
// atomics, so the host sorts them.
//
// A step adds at most one event for each old and each new slot, and the region has that much beyond `event_capacity`.
import package::variant;
import package::common::{arena, pool};
import package::common::bindings::statuses;
import package::observe::touches;
import package::state::progress;

// Counts: the events in the queue, and how many of those users have taken.
const HELD = 0u;
const TAKEN = 1u;

fn count_word(which: u32) -> u32 {
    return arena::start(variant::EVENT_COUNTS) + which;
}

fn count(which: u32) -> u32 {
    return arena::load_word(count_word(which));
}

// An event's quad: the two colliders, the environment's step, and flags like a touch's: TOUCHING if it begins, and
// SENSOR.
fn quad(index: u32) -> u32 {
    return arena::start(variant::EVENTS) + index;
}

// Makes room for some events, and returns the first one's index. Every invocation must call it.
fn reserve(lane: u32, events: u32) -> u32 {
    return pool::reserve(lane, count_word(HELD), events);
}

fn store(index: u32, key: vec4u, begins: bool) {
    let flags = (key.w & touches::SENSOR) | select(0u, touches::TOUCHING, begins);
    arena::store_bits(quad(index), vec4u(key.xy, statuses[progress::status_index()].steps, flags));
}

fn waiting() -> u32 {
    return count(HELD) - min(count(TAKEN), count(HELD));
}

fn take(most: u32) {
    let rest = waiting() - min(most, waiting());
    let held = select(count(HELD), 0u, rest == 0u);
    arena::store_word(count_word(HELD), held);
    arena::store_word(count_word(TAKEN), held - rest);
}
