// Gauss-Seidel over the contacts with links, which take no colours. Each tree has a *chain*, a linked list of its
// contacts, which one invocation solves in slot order while other trees solve theirs. Contacts between trees, and those
// with a body that several trees touch, are in a shared chain, which is solved apart. An unrolled kernel has one chain
// with every contact but the overflow, which is in the shared chain.
import package::variant;
import package::colouring::colours;
import package::common::{arena, tables};
import package::common::bindings::{params, words};
import package::common::constants::NONE;
import package::rest::sides as contact_sides;
import package::shapes::parts;
import package::solver::sweep;
import package::state::{contact, joint_graph};
import package::trees::stepped;

const SHARED = NONE;
// In a claim: several trees touch the body.
const CONTESTED = NONE;

// A light body between two fingers passes little of their force on in one pass, and so does a limb that is wedged. So a
// sweep goes over links' contacts again until each has settled. The passes in between over-relax.
const MOST_PASSES = 64u;
const MOST_REPEATED_VISITS = 512u;
const OVER_RELAXATION = 1.8f;
// Flags of an entry. MAY_PINCH: the contact is between two trees, or between a tree and a dynamic body. SETTLED: it
// needs no more visits in this sweep. IN_OVERFLOW: it is on a hub.
const MAY_PINCH = 1u;
const SETTLED = 2u;
const IN_OVERFLOW = 4u;

// The word with a chain's first slot, or NONE. A tree's chain is numbered by its base segment.
fn head_word(chain: u32) -> u32 {
    return arena::start(variant::CHAINS) + (chain + 1u);
}

// The word with a body's claim: the base of the tree that touches it plus one, or 0 if none does.
fn claim_word(tagged: u32) -> u32 {
    return arena::start(variant::CLAIMS) + (tagged & contact::NODE_BITS);
}

// A contact's entry: the next slot, the two sides' segments, and the flags; then a quad with their shapes' radii.
fn quad(slot: u32) -> u32 {
    return arena::start(variant::CHAIN_LINKS) + slot * variant::CHAIN_LINKS_QUADS;
}

fn first(chain: u32) -> u32 {
    return arena::load_word(head_word(chain));
}

fn context_of(slot: u32, relaxation: f32) -> sweep::Context {
    let link = arena::load_scratch(quad(slot));
    let is_overflow = variant::UNROLLED && variant::OVERFLOWS && (link.w & IN_OVERFLOW) != 0u;
    return sweep::Context(is_overflow, true, link.yz, bitcast<vec2f>(arena::load_scratch(quad(slot) + 1u).xy), (link.w & MAY_PINCH) != 0u, relaxation);
}

fn next(slot: u32) -> u32 {
    return arena::load_scratch(quad(slot)).x;
}

fn set_next(slot: u32, following: u32) {
    arena::store_scratch(quad(slot), vec4u(following, arena::load_scratch(quad(slot)).yzw));
}

// Called for each body slot, before any contact is enlisted. There are more body slots than chains.
fn clear(index: u32) {
    if index <= stepped::count() {
        arena::store_word(head_word(select(stepped::base(max(index, 1u) - 1u).index, SHARED, index == 0u)), NONE);
    }
    if !variant::UNROLLED {
        arena::store_word(claim_word(index), 0u);
    }
}

fn insert(chain: u32, slot: u32, entry: vec3u) {
    arena::store_scratch(quad(slot), vec4u(atomicExchange(&words[arena::word(head_word(chain))], slot), entry));
}

// The tagged node of the side that is not a link, or the world if both are links.
fn partner(head: vec4u, sides: vec2u) -> u32 {
    return select(select(0u, head.y, sides.y == NONE), head.x, sides.x == NONE);
}

fn takes(head: vec4u) -> bool {
    return variant::ARTICULATIONS && (head.w & select(contact::LINKED, contact::TOUCHING, variant::UNROLLED)) != 0u;
}

fn roundness(index: u32) -> f32 {
    let collider = tables::collider(index);
    return parts::roundness(collider.shape, collider.size, collider.radius);
}

// A link that sleeps is not tagged as dynamic.
fn segment_of(tagged: u32) -> u32 {
    return select(joint_graph::segment_of(tagged & contact::NODE_BITS), NONE, variant::SLEEPING && (tagged & contact::DYNAMIC) == 0u);
}

// The result does not depend on the order of the claims.
fn claim(tagged: u32, chain: u32) {
    let before = atomicMax(&words[arena::word(claim_word(tagged))], chain + 1u);
    if before != 0u && before != chain + 1u {
        atomicMax(&words[arena::word(claim_word(tagged))], CONTESTED);
    }
}

fn enlist(slot: u32, head: vec4u) {
    let sides = vec2u(segment_of(head.x), segment_of(head.y));
    let key = arena::load_bits(contact::quad(slot) + contact::KEY);
    let radii = vec2f(roundness(key.x), roundness(key.y));
    let in_order = tables::collider(key.x).body == contact_sides::bodies(slot, head).x;
    arena::store_scratch(quad(slot) + 1u, bitcast<vec4u>(select(radii.yxyx, radii.xyxy, in_order)));
    let bases = vec2u(stepped::base_of(sides.x), stepped::base_of(sides.y));
    var chain = select(0u, SHARED, colours::is_on_hub(head));
    if !variant::UNROLLED {
        chain = select(SHARED, min(bases.x, bases.y), bases.x == bases.y || any(bases == vec2u(NONE)));
        if (partner(head, sides) & contact::DYNAMIC) != 0u {
            claim(partner(head, sides), chain);
        }
    }
    let may_pinch = bases.x != bases.y && (head.x & head.y & contact::GIVES_WAY) != 0u;
    insert(chain, slot, vec3u(sides, select(0u, MAY_PINCH, may_pinch) | select(0u, IN_OVERFLOW, colours::is_on_hub(head))));
}

// Once all are enlisted, each tree gives up the contacts with bodies that it does not have to itself.
fn yield_claims(chain: u32) {
    var slot = atomicExchange(&words[arena::word(head_word(chain))], NONE);
    for (var left = params.contact_capacity; slot != NONE && left > 0u; left--) {
        let link = arena::load_scratch(quad(slot));
        let other = partner(contact::head(slot), link.yz);
        let lost = (other & contact::DYNAMIC) != 0u && arena::load_word(claim_word(other)) == CONTESTED;
        insert(select(chain, SHARED, lost), slot, link.yzw);
        slot = link.x;
    }
}

// Merges neighbouring runs of `run` slots. Returns the new first slot, and how many merges there were.
fn merge_runs(start: u32, run: u32) -> vec2u {
    var merged = vec2u(NONE, 0u);
    var tail = NONE;
    var left = start;
    while left != NONE && merged.y < params.contact_capacity {
        var right = left;
        var counts = vec2u(0u, run);
        for (; counts.x < run && right != NONE; counts.x++) {
            right = next(right);
        }
        while counts.x > 0u || (counts.y > 0u && right != NONE) {
            let takes_left = counts.x > 0u && (counts.y == 0u || left < right);
            let taken = select(right, left, takes_left);
            let after = next(taken);
            left = select(left, after, takes_left);
            right = select(after, right, takes_left);
            counts -= vec2u(u32(takes_left), u32(!takes_left));
            if tail == NONE {
                merged.x = taken;
            } else {
                set_next(tail, taken);
            }
            tail = taken;
        }
        left = right;
        merged.y++;
    }
    set_next(tail, NONE);
    return merged;
}

// A bottom-up merge sort by slot, for repeatability: atomics decided the order, unless one lane made the whole chain.
fn sort(chain: u32) {
    var sorted = vec2u(arena::load_word(head_word(chain)), 2u);
    if variant::COLOURED && sorted.x != NONE {
        for (var run = 1u; sorted.y > 1u && run < params.contact_capacity; run *= 2u) {
            sorted = merge_runs(sorted.x, run);
        }
        arena::store_word(head_word(chain), sorted.x);
    }
}

// Counts the passes of one sweep over a chain.
struct Repeats {
    number: u32,
    // As a `sweep::Context` has it.
    relaxation: f32,
    visits: u32,
    // In this pass: the links' contacts, and those of them that have not settled.
    contacts: u32,
    unsettled: u32,
}

// The second pass does not over-relax, since it settles most contacts. Nor does the last, which would leave a shake.
fn next_pass(last: Repeats) -> Repeats {
    let visits = last.visits + last.unsettled;
    let is_plain = last.number == 0u || last.number + 2u == MOST_PASSES || visits + last.unsettled > MOST_REPEATED_VISITS;
    return Repeats(last.number + 1u, select(OVER_RELAXATION, 1.0, is_plain), visits, 0u, 0u);
}

// The first sweep of a step, which also puts the chain in order.
fn warm_start(chain: u32) {
    sort(chain);
    var slot = first(chain);
    for (var left = params.contact_capacity; slot != NONE && left > 0u; left--) {
        sweep::warm_start(slot, context_of(slot, 0.0));
        slot = next(slot);
    }
}

// One sweep over a chain. `kind` is as for `sweep::solve`.
fn solve(chain: u32, kind: u32) {
    let start = first(chain);
    var slot = start;
    var repeats = Repeats();
    for (var left = MOST_PASSES * params.contact_capacity; slot != NONE && left > 0u; left--) {
        let link = arena::load_scratch(quad(slot));
        let has_link = any(link.yz != vec2u(NONE));
        if repeats.number == 0u || (has_link && (link.w & SETTLED) == 0u) {
            let has_settled = sweep::solve(slot, context_of(slot, repeats.relaxation), kind);
            if has_link {
                // A contact that has settled early may yet be disturbed by the other finger.
                arena::store_scratch(quad(slot), vec4u(link.xyz, (link.w & MAY_PINCH) | select(0u, SETTLED, has_settled && repeats.number != 0u)));
                repeats.contacts++;
                repeats.unsettled += u32(!has_settled);
            }
        }
        slot = link.x;
        if slot == NONE && repeats.contacts > 1u && repeats.unsettled != 0u {
            repeats = next_pass(repeats);
            slot = select(NONE, start, repeats.number < MOST_PASSES && repeats.visits <= MOST_REPEATED_VISITS);
        }
    }
}
