// Parallel greedy graph colouring, after Jones and Plassmann. No two contacts of a colour share a dynamic node.
//
// A contact keeps its colour while it touches. A new one bids for both of its nodes with a priority made from its slot,
// and if it holds both, takes the lowest colour that they have free. Atomics decide only the order within a colour,
// which cannot affect the result. Those still without a colour after the last attempt go to the overflow.
//
// With one lane an environment there are no colours: all but the overflow goes in the first list, in slot order.
import package::variant;
import package::colouring::overflow;
import package::common::arena;
import package::common::bindings::{params, words};
import package::common::constants::NONE;
import package::state::contact;

// Two more lists follow those of the colours.
const OVERFLOW = 1u + u32(variant::COLOURED) * (variant::COLOURS - 1u);
const PENDING = OVERFLOW + 1u;
const ALL_COLOURS = (1u << variant::COLOURS) - 1u;
const SETTLED = 0xffffffffu;

fn count_word(list: u32) -> u32 {
    return arena::start(variant::LIST_COUNTS) + list;
}

// Whether contacts only get a *ticket* that names their list, and are then sorted by `buckets.wgsl`. Otherwise they are
// appended at once.
fn are_sorted() -> bool {
    return variant::PACKED || (variant::WIDE && params.domain_count != 0u);
}

// The broadphase has finished with these quads.
fn ticket_quad(slot: u32) -> u32 {
    return arena::start(variant::UNSORTED) + slot;
}

// NONE if the contact is in no list.
fn list_of(slot: u32) -> u32 {
    return arena::load_scratch_half(ticket_quad(slot), 0u).x;
}

fn set_list(slot: u32, list: u32) {
    arena::store_scratch_half(ticket_quad(slot), 0u, vec2u(list, 0u));
}

// Where a list's packed copies start. Otherwise, in the wide schedule, it counts the contacts that turn with a body
// (`state/turning.wgsl`). Those are appended from the list's other end, so that lanes that run together take one branch.
fn second_word(list: u32) -> u32 {
    return count_word(PENDING + 1u + list);
}

fn count(list: u32) -> u32 {
    return arena::load_word(count_word(list)) + select(0u, arena::load_word(second_word(list)), variant::WIDE && !variant::PACKED);
}

// A colour has room for a contact for each body; the other lists for every contact. Without colours, the two lists
// share their room from either end.
fn entry_word(list: u32, index: u32) -> u32 {
    if !variant::COLOURED {
        return arena::start(variant::LISTS) + select(index, params.contact_capacity - 1u - index, variant::OVERFLOWS && list == OVERFLOW);
    }
    let before = min(list, OVERFLOW) * params.body_slots + select(0u, params.contact_capacity, list == PENDING);
    return arena::start(variant::LISTS) + before + index;
}

// A contact's slot, or the place of its packed copy.
fn entry(list: u32, index: u32) -> u32 {
    if variant::PACKED {
        return arena::load_word(second_word(list)) + index;
    }
    let front = arena::load_word(count_word(list));
    return arena::load_word(entry_word(list, select(index, params.body_slots - 1u - (index - front), variant::WIDE && index >= front)));
}

fn append(list: u32, slot: u32) {
    arena::store_word(entry_word(list, atomicAdd(&words[arena::word(count_word(list))], 1u)), slot);
}

// A node's words: the colours in use, then the best bid of even and of odd attempts.
fn node_word(tagged: u32, which: u32) -> u32 {
    return arena::word(arena::start(variant::NODE_COLOURS) + (tagged & contact::NODE_BITS) * variant::NODE_COLOURS_QUADS + which);
}

fn is_dynamic(tagged: u32) -> bool {
    return (tagged & contact::DYNAMIC) != 0u;
}

fn clear_node(index: u32) {
    if variant::COLOURED {
        atomicStore(&words[node_word(index, 0u)], 0u);
        atomicStore(&words[node_word(index, 1u)], 0u);
        atomicStore(&words[node_word(index, 2u)], 0u);
    }
    overflow::clear(index);
}

fn clear_list(list: u32) {
    arena::store_word(count_word(list), 0u);
    arena::store_word(second_word(list), 0u);
}

fn mark(tagged: u32, colour: u32) {
    if is_dynamic(tagged) {
        atomicOr(&words[node_word(tagged, 0u)], 1u << colour);
    }
}

fn occupy(slot: u32, head: vec4u, colour: u32) {
    mark(head.x, colour);
    mark(head.y, colour);
    if are_sorted() {
        set_list(slot, colour);
        return;
    }
    let turns = variant::WIDE && (head.w & contact::TURNS) != 0u;
    let place = atomicAdd(&words[arena::word(select(count_word(colour), second_word(colour), turns))], 1u);
    arena::store_word(entry_word(colour, select(place, params.body_slots - 1u - place, turns)), slot);
}

// Called for every slot after its update.
fn enlist(slot: u32, head: vec4u) {
    let held = (head.w & contact::COLOUR_BITS) >> contact::COLOUR_SHIFT;
    if is_on_hub(head) || is_late(head) {
        leave_over(slot);
    } else if held != 0u {
        occupy(slot, head, held - 1u);
    } else if (head.w & contact::TOUCHING) != 0u && variant::PACKED {
        set_list(slot, PENDING);
    } else if (head.w & contact::TOUCHING) != 0u {
        append(PENDING, slot);
    }
}

// It is random. No two slots of one attempt have the same, and a later attempt's beat an earlier one's.
// Within an attempt, a contact against something that does not give way goes first, since it tends to
// carry the rest.
fn priority(slot: u32, head: vec4u, attempt: u32) -> u32 {
    var mixed = ((slot + attempt * 0x3779b9u) * 0x2c1b3c6du) & 0x7ffffffu;
    mixed ^= mixed >> 13u;
    let firm = (head.x & head.y & contact::GIVES_WAY) == 0u;
    return ((attempt + 1u) << 28u) | (u32(firm) << 27u) | ((mixed * 0x297a2d39u) & 0x7ffffffu);
}

fn bid(tagged: u32, offer: u32, attempt: u32) {
    if is_dynamic(tagged) {
        atomicMax(&words[node_word(tagged, 1u + attempt % 2u)], offer);
    }
}

fn won(tagged: u32, offer: u32, attempt: u32) -> bool {
    return !is_dynamic(tagged) || atomicLoad(&words[node_word(tagged, 1u + attempt % 2u)]) == offer;
}

fn free_colours(head: vec4u) -> u32 {
    return ALL_COLOURS & ~(atomicLoad(&words[node_word(head.x, 0u)]) | atomicLoad(&words[node_word(head.y, 0u)]));
}

fn is_on_hub(head: vec4u) -> bool {
    return variant::OVERFLOWS && (head.w & contact::COLOUR_BITS) == contact::ON_HUB;
}

fn is_late(head: vec4u) -> bool {
    return (head.w & contact::COLOUR_BITS) == contact::LATE;
}

fn leave_over(slot: u32) {
    overflow::admit(slot);
    if are_sorted() {
        set_list(slot, OVERFLOW);
    } else {
        append(OVERFLOW, slot);
    }
}

// Settles the last attempt's bid of one pending contact, or bids again. Only winners read or write a node's colours in
// use, except in attempt 0, when nobody writes them. With packed copies there is no list of pending contacts, and
// `index` is any slot.
fn contend(index: u32, attempt: u32) {
    var slot = index;
    if !variant::PACKED {
        slot = entry(PENDING, index);
    }
    if slot == SETTLED || (variant::PACKED && list_of(slot) != PENDING) {
        return;
    }
    let head = contact::head(slot);
    let last = priority(slot, head, attempt - 1u);
    let winner = attempt > 0u && won(head.x, last, attempt - 1u) && won(head.y, last, attempt - 1u);
    let free = select(ALL_COLOURS, free_colours(head), winner || attempt == 0u);
    if winner && free != 0u {
        let colour = countTrailingZeros(free);
        occupy(slot, head, colour);
        arena::store_bits(contact::quad(slot) + contact::HEAD, vec4u(head.xyz, head.w | ((colour + 1u) << contact::COLOUR_SHIFT)));
    } else if free == 0u || attempt + 1u == variant::COLOUR_ATTEMPTS {
        leave_over(slot);
    } else {
        bid(head.x, priority(slot, head, attempt), attempt);
        bid(head.y, priority(slot, head, attempt), attempt);
        return;
    }
    if !variant::PACKED {
        arena::store_word(entry_word(PENDING, index), SETTLED);
    }
}
