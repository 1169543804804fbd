// A concurrent union-find of bodies, and the words in which a set's root gathers what its members say. The root is the
// member with the highest key, so it does not depend on the order in which invocations join them.
import package::variant;
import package::common::arena;
import package::common::bindings::{params, words};
import package::state::marks;

// A body's words. ISLAND and CLUSTER hold the key of its parent in each kind of set, or 0 for a root.
const ISLAND = 0u;
const CLUSTER = 1u;
const VERDICT = 2u;
// The highest index of a kinematic body that this body is bonded to, or 0.
const CARRIER = 3u;
// For a leader: the float bits of the largest mass and the furthest reach among its members.
const HEAVIEST = 4u;
const FURTHEST = 5u;
const LEADER = 6u;

// The bits of VERDICT. An island's root is AWAKE if a member is not ready to sleep. A leader LEADS if it has members,
// and is REFORMED if they have changed.
const AWAKE = 1u;
const LEADS = 2u;
const REFORMED = 4u;

// Keys shuffle the indices, which keeps paths to a root short even for a long chain. The two factors undo each other.
const KEY_BITS = 0x3fffffu;
const SHUFFLE = 2592223u;
const UNSHUFFLE = 28191u;

fn word(index: u32, which: u32) -> u32 {
    return arena::start(variant::SETS) + index * variant::SETS_QUADS + which;
}

fn read(index: u32, which: u32) -> u32 {
    return arena::load_word(word(index, which));
}

// An atomic maximum. Returns the word's old value.
fn maximise(index: u32, which: u32, value: u32) -> u32 {
    return atomicMax(&words[arena::word(word(index, which))], value);
}

fn judge(index: u32, verdict: u32) {
    marks::set_bits(word(index, VERDICT), verdict);
}

fn is_judged(index: u32, verdict: u32) -> bool {
    return (read(index, VERDICT) & verdict) != 0u;
}

fn clear(index: u32) {
    arena::store_word(word(index, ISLAND), 0u);
    arena::store_word(word(index, VERDICT), 0u);
    if variant::MERGING {
        arena::store_word(word(index, CLUSTER), 0u);
        arena::store_word(word(index, CARRIER), 0u);
    }
}

fn key_of(index: u32) -> u32 {
    return (index * SHUFFLE) & KEY_BITS;
}

fn index_of(key: u32) -> u32 {
    return (key * UNSHUFFLE) & KEY_BITS;
}

// Only the world has the key 0, and it joins no set.
fn root(index: u32, which: u32) -> u32 {
    var found = index;
    // Keys rise towards the root.
    for (var parent = read(index, which); (parent & KEY_BITS) > key_of(found); parent = read(found, which)) {
        found = index_of(parent);
    }
    if found != index {
        maximise(index, which, key_of(found));
    }
    return found;
}

// If another invocation has given the lower root a parent meanwhile, that parent is joined in its place.
fn join(a: u32, b: u32, which: u32) {
    var pair = vec2u(a, b);
    for (var left = params.body_slots; left > 0u; left--) {
        let keys = vec2u(key_of(root(pair.x, which)), key_of(root(pair.y, which)));
        if keys.x == keys.y {
            break;
        }
        let high = max(keys.x, keys.y);
        let displaced = maximise(index_of(min(keys.x, keys.y)), which, high);
        pair = vec2u(index_of(high), index_of(select(displaced, high, displaced == 0u)));
    }
}
