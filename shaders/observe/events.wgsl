// Each environment's queue of events, for contacts that begin and end and for joints that break. Within a step their order is
// that of the atomics, so the host sorts them.
//
// A step adds at most one event for each old slot, each new slot and each joint, and the region has that much beyond
// `event_capacity`.
import package::variant;
import package::common::{arena, pool, tables};
import package::common::bindings::{params, statuses};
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

// An event's first quad has the two colliders, or NONE and a joint; the environment's step; and the flags: TOUCHING if it
// begins, SENSOR and BREAK. The second has the point and the approach speed, and the third the normal and the impulse.
fn quad(index: u32) -> u32 {
    return arena::start(variant::EVENTS) + index * variant::EVENTS_QUADS;
}

// Makes room for some events, and returns the first one's index. Every invocation must call it.
fn reserve(lane: u32, events: u32) -> u32 {
    return pool::reserve(lane, count_word(HELD), events);
}

fn store(index: u32, parties: vec2u, flags: u32, point: vec4f, normal: vec4f) {
    arena::store_bits(quad(index), vec4u(parties, statuses[progress::status_index()].steps, flags));
    arena::store(quad(index) + 1u, point);
    arena::store(quad(index) + 2u, normal);
}

// The least approach speed at which a pair's contact has events. A collider that gives none has a negative one.
fn threshold(pair: vec2u) -> f32 {
    let own = bitcast<vec2f>(vec2u(tables::topology_word(params.event_thresholds + pair.x), tables::topology_word(params.event_thresholds + pair.y)));
    let least = select(min(own.x, own.y), max(own.x, own.y), min(own.x, own.y) < 0.0);
    return select(least, params.event_threshold, least < 0.0);
}

fn unread() -> u32 {
    return count(HELD) - min(count(TAKEN), count(HELD));
}

// A stalled environment's events wait for its replay, which may yet rename their colliders.
fn waiting() -> u32 {
    return select(unread(), 0u, statuses[progress::status_index()].stalled != 0u);
}

fn take(most: u32) {
    let rest = unread() - min(most, waiting());
    let held = select(count(HELD), 0u, rest == 0u);
    arena::store_word(count_word(HELD), held);
    arena::store_word(count_word(TAKEN), held - rest);
}
