// A counting sort of the wide schedule's contacts into *buckets*: one for each list and domain (`domains.wgsl`). Each
// list stays in one piece. In the GPU plan the contacts themselves are copied to their places, field by field.
//
// Atomics decide the order of a list's buckets, and the order within one. Neither can affect the result.
import package::variant;
import package::colouring::{colours, domains};
import package::common::{arena, pool};
import package::common::bindings::params;
import package::common::constants::NONE;
import package::state::contact;

const LISTS = colours::OVERFLOW + 1u;
// A bucket's words. The first two count the contacts that do not turn with a body, and those that do, and later say where
// each kind starts in the list. Lanes that run together then all take the same branch.
const END = 2u;

fn total() -> u32 {
    return LISTS * (1u + domains::GRIDS * params.domain_count);
}

fn word(bucket: u32) -> u32 {
    return arena::start(variant::BUCKETS) + bucket * variant::BUCKETS_QUADS;
}

fn clear(bucket: u32) {
    arena::store_word(word(bucket), 0u);
    arena::store_word(word(bucket) + 1u, 0u);
}

// Adds the word that counts a contact, and its rank there, to its ticket. Every invocation must call it.
fn count(lane: u32, slot: u32, exists: bool) {
    var list = NONE;
    var counter = 0u;
    if exists {
        list = colours::list_of(slot);
    }
    if list != NONE {
        let head = contact::head(slot);
        var domain = 0u;
        if list != colours::OVERFLOW {
            domain = domains::of_contact(head);
        }
        counter = word(domain * LISTS + list) + u32((head.w & contact::TURNS) != 0u);
    }
    let rank = pool::reserve(lane, counter, u32(list != NONE));
    if list != NONE {
        arena::store_scratch(colours::ticket_quad(slot), vec4u(list, counter, rank, 0u));
    }
}

// Gives a bucket its part of its list. Every invocation must call it.
fn allocate(lane: u32, bucket: u32, exists: bool) {
    var counts = vec2u();
    if exists {
        counts = vec2u(arena::load_word(word(bucket)), arena::load_word(word(bucket) + 1u));
    }
    let first = pool::reserve(lane, colours::count_word(bucket % LISTS), counts.x + counts.y);
    if exists {
        arena::store_word(word(bucket), first);
        arena::store_word(word(bucket) + 1u, first + counts.x);
        arena::store_word(word(bucket) + END, first + counts.x + counts.y);
    }
}

fn items_before(list: u32) -> u32 {
    var sum = 0u;
    for (var earlier = 0u; earlier < list; earlier++) {
        sum += colours::count(earlier);
    }
    return sum;
}

fn fill(slot: u32) {
    let ticket = arena::load_scratch(colours::ticket_quad(slot));
    if ticket.x != NONE {
        let index = arena::load_word(ticket.y) + ticket.z;
        if variant::PACKED {
            contact::pack(slot, items_before(ticket.x) + index);
        } else {
            arena::store_word(colours::entry_word(ticket.x, index), slot);
        }
    }
}

// Where a domain's contacts start and end in a list.
fn span(domain: u32, list: u32) -> vec2u {
    if !colours::are_sorted() {
        return vec2u(0u, colours::count(list));
    }
    let at = word(domain * LISTS + list);
    return vec2u(arena::load_word(at), arena::load_word(at + END));
}
