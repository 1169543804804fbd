// Contacts with links take no colours. Each tree has a chain of its own, which one invocation solves in slot order
// while other trees solve theirs. Contacts between trees, and those with a body that another tree has claimed, are in
// one more chain, which is solved apart. With a resident forest there is just one, and it has every contact.
import package::plan;
import package::articulation::segments;
import package::common::{arena, tables};
import package::common::bindings::words;
import package::common::constants::NONE;
import package::joints::linkage;
import package::narrowphase::contact;
import package::rest::sides as contact_sides;
import package::shapes::parts;
import package::solver::{lists, sweep};

const SHARED = NONE;

// Holds the first slot, or NONE. A tree's chain goes by its root.
fn head_word(chain: u32) -> u32 {
    return arena::start(plan::CHAINS) + (chain + 1u);
}

// The highest root that touches the body, plus one.
fn claim_word(tagged: u32) -> u32 {
    return arena::start(plan::CLAIMS) + (tagged & contact::NODE_BITS);
}

// The next slot, and the segments of the two sides; then a row with the radii of their shapes.
fn row(slot: u32) -> u32 {
    return arena::start(plan::CHAIN_LINKS) + slot * plan::CHAIN_LINKS_ROWS;
}

fn next(slot: u32) -> u32 {
    return arena::load_scratch(row(slot)).x;
}

fn set_next(slot: u32, following: u32) {
    arena::store_scratch(row(slot), vec4u(following, arena::load_scratch(row(slot)).yzw));
}

// For each body slot, before any contact is enlisted. There are more of those than chains.
fn clear(index: u32) {
    if index <= segments::crew_count() {
        segments::join_crew(max(index, 1u) - 1u);
        arena::store_word(head_word(select(segments::crew, SHARED, index == 0u)), NONE);
    }
    if !plan::RESIDENT {
        arena::store_word(claim_word(index), 0u);
    }
}

fn insert(chain: u32, slot: u32, sides: vec2u) {
    arena::store_scratch(row(slot), vec4u(atomicExchange(&words[arena::word(head_word(chain))], slot), sides, 0u));
}

// The side that is no link, as the head has it; or the world.
fn partner(head: vec4u, sides: vec2u) -> u32 {
    return select(select(0u, head.y, sides.y == NONE), head.x, sides.x == NONE);
}

fn takes(head: vec4u) -> bool {
    return plan::ARTICULATIONS && (head.w & select(contact::LINKED, contact::TOUCHING, plan::RESIDENT)) != 0u;
}

fn roundness(index: u32) -> f32 {
    let collider = tables::collider(index);
    return parts::roundness(collider.shape, collider.size, collider.radius);
}

// A link that sleeps is not tagged as dynamic.
fn segment_of(tagged: u32) -> u32 {
    return select(linkage::segment_of(tagged & contact::NODE_BITS), NONE, plan::SLEEPING && (tagged & contact::DYNAMIC) == 0u);
}

fn enlist(slot: u32, head: vec4u) {
    let sides = vec2u(segment_of(head.x), segment_of(head.y));
    let key = arena::load_bits(contact::row(slot) + contact::KEY);
    let radii = vec2f(roundness(key.x), roundness(key.y));
    let in_order = tables::collider(key.x).body == contact_sides::bodies(slot, head).x;
    arena::store_scratch(row(slot) + 1u, bitcast<vec4u>(select(radii.yxyx, radii.xyxy, in_order)));
    var chain = 0u;
    if !plan::RESIDENT {
        let roots = vec2u(segments::root_of(sides.x), segments::root_of(sides.y));
        chain = select(SHARED, min(roots.x, roots.y), roots.x == roots.y || any(roots == vec2u(NONE)));
        if (partner(head, sides) & contact::DYNAMIC) != 0u {
            atomicMax(&words[arena::word(claim_word(partner(head, sides)))], chain + 1u);
        }
    }
    insert(chain, slot, sides);
}

// Once all are enlisted, each tree gives up the contacts whose bodies it has not won.
fn yield_claims() {
    var slot = atomicExchange(&words[arena::word(head_word(segments::crew))], NONE);
    while slot != NONE {
        let link = arena::load_scratch(row(slot));
        let other = partner(contact::head(slot), link.yz);
        let lost = (other & contact::DYNAMIC) != 0u && arena::load_word(claim_word(other)) != segments::crew + 1u;
        insert(select(segments::crew, SHARED, lost), slot, link.yz);
        slot = link.x;
    }
}

// Merges neighbouring runs of `run` slots. Returns the new first slot, and how many merges there were.
fn merge_runs(first: u32, run: u32) -> vec2u {
    var merged = vec2u(NONE, 0u);
    var tail = NONE;
    var left = first;
    while left != NONE {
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

// Atomics have decided the order so far, unless one lane made the whole chain.
fn sort(chain: u32) {
    var sorted = vec2u(arena::load_word(head_word(chain)), 2u);
    if plan::COLOURED && sorted.x != NONE {
        for (var run = 1u; sorted.y > 1u; run *= 2u) {
            sorted = merge_runs(sorted.x, run);
        }
        arena::store_word(head_word(chain), sorted.x);
    }
}

// `action` and `kind` are as for a list.
fn visit(chain: u32, action: u32, kind: u32) {
    if action == lists::WARM_START && !plan::RESIDENT {
        sort(chain);
    }
    var slot = arena::load_word(head_word(chain));
    if slot == NONE {
        return;
    }
    loop {
        let link = arena::load_scratch(row(slot));
        let radii = bitcast<vec2f>(arena::load_scratch(row(slot) + 1u).xy);
        lists::act(slot, sweep::Seat(false, true, link.yz, radii), action, kind);
        slot = link.x;
        continuing {
            break if slot == NONE;
        }
    }
}
