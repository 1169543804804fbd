// Filters pairs, and gives contact slots to the sorted list of those that overlap. A pair that was there before keeps
// its manifold, which moves through scratch if its slot has changed. No slot changes unless the new list fits.
import package::variant;
import package::common::{arena, exceptions, tables};
import package::common::constants::NONE;
import package::state::{body, contact, joint_graph, progress};

// A key's part has the outer collider's piece in its high bits, and the inner one's leaf below (`pairing.wgsl`).
const LEAF_BITS = 23u;
// Stands for the old slot of a pair that had none.
const NEW = contact::NODE_BITS;
// How many slots to either side of its guess a search looks first.
const NEAR = 128u;

fn may_collide(a: tables::Collider, b: tables::Collider) -> bool {
    return may_collide_as(body::load(a.body).kind, a, b);
}

// The collision filter. `kind` is that of A's body. One of the two bodies must be dynamic, or for a sensor at least not
// fixed.
fn may_collide_as(kind: u32, a: tables::Collider, b: tables::Collider) -> bool {
    let least = select(body::DYNAMIC, body::KINEMATIC, a.sensor || b.sensor);
    let is_paired = exceptions::pair_of(a.slot, b.slot) != NONE;
    return (is_paired || tables::groups_meet(a.collision_groups, b.collision_groups)) && a.body != b.body
        && (kind >= least || body::load(b.body).kind >= least)
        && !(tables::is_plane(a) && tables::is_plane(b)) && !joint_graph::keeps_apart(a.body, b.body, is_paired)
        && (is_paired || !exceptions::excludes(a.body, b.body));
}

fn is_passive(a: tables::Collider, b: tables::Collider) -> bool {
    return variant::PASSIVE && (a.sensor || b.sensor || !tables::groups_meet(a.solver_groups, b.solver_groups));
}

// Where each collider's run of slots starts. The entry after the last is the total.
fn start_word(collider: u32) -> u32 {
    return arena::start(variant::PAIR_STARTS) + collider;
}

// A quad of the new list: the key, then the slot that it had before or NEW, and `contact::FLAT`.
fn found_quad(slot: u32) -> u32 {
    return arena::start(variant::FOUND) + slot;
}

fn precedes(a: vec3u, b: vec3u) -> bool {
    return select(select(a.z < b.z, a.y < b.y, a.y != b.y), a.x < b.x, a.x != b.x);
}

// Without parts, half of the quad holds all of the key.
fn key_at(quad: u32) -> vec3u {
    return select(vec3u(arena::load_half(quad, 0u), 0u), arena::load_bits(quad).xyz, variant::PARTS || variant::MUJOCO);
}

// A binary search among `count` sorted items of `quads` quads, which each start with their key. Returns the last item
// whose key is not after `key`, or else the first. `count` must not be 0.
fn search(first_quad: u32, quads: u32, count: u32, key: vec3u, guess: u32) -> u32 {
    var low = min(guess, count - 1u);
    let guessed = key_at(first_quad + low * quads);
    if any(guessed != key) {
        // The item has seldom moved far from the guess, so one more key usually brackets it.
        let is_before = precedes(key, guessed);
        let near = select(min(low + NEAR, count - 1u), low - min(low, NEAR), is_before);
        let brackets = precedes(key, key_at(first_quad + near * quads)) != is_before;
        var size = select(count, max(low, near) - min(low, near), brackets);
        low = select(0u, min(low, near), brackets);
        for (; size > 1u; size -= size / 2u) {
            let middle = low + size / 2u;
            low = select(middle, low, precedes(key, key_at(first_quad + middle * quads)));
        }
    }
    return low;
}

// The item with exactly this key, or NONE.
fn find(first_quad: u32, quads: u32, count: u32, key: vec3u, guess: u32) -> u32 {
    if count == 0u {
        return NONE;
    }
    let near = search(first_quad, quads, count, key, guess);
    return select(NONE, near, all(key_at(first_quad + near * quads) == key));
}

// The slot that a pair had in the last whole step.
fn old_slot(key: vec3u, guess: u32) -> u32 {
    return find(contact::quad(0u), variant::CONTACTS_QUADS, progress::counter(progress::OLD_CONTACTS), key, guess);
}

fn copy_quad(slot: u32, stashed: u32, quad: u32, restoring: bool) {
    if quad >= variant::CONTACTS_QUADS {
        return;
    }
    if restoring {
        arena::store_bits(contact::quad(slot) + quad, arena::load_scratch(contact::stash_quad(stashed, quad)));
    } else {
        arena::store_scratch(contact::stash_quad(stashed, quad), arena::load_bits(contact::quad(slot) + quad));
    }
}

// Not a loop, which would use up the iterations that Mesa 22 allows.
fn copy_four_quads(slot: u32, stashed: u32, first: u32, restoring: bool) {
    copy_quad(slot, stashed, first, restoring);
    copy_quad(slot, stashed, first + 1u, restoring);
    copy_quad(slot, stashed, first + 2u, restoring);
    copy_quad(slot, stashed, first + 3u, restoring);
}

const_assert variant::CONTACTS_QUADS <= contact::NORMAL + 13u;

fn copy(slot: u32, stashed: u32, restoring: bool) {
    copy_quad(slot, stashed, contact::KEY, restoring);
    copy_quad(slot, stashed, contact::HEAD, restoring);
    // A sensor's contact is found anew in every step, unless its bodies sleep.
    let lasting = contact::TOUCHING | select(0u, contact::PASSIVE, variant::PASSIVE && variant::RESTING);
    if (contact::head(slot).w & lasting) != 0u {
        copy_four_quads(slot, stashed, contact::NORMAL, restoring);
        copy_four_quads(slot, stashed, contact::NORMAL + 4u, restoring);
        copy_four_quads(slot, stashed, contact::NORMAL + 8u, restoring);
        copy_quad(slot, stashed, contact::NORMAL + 12u, restoring);
    }
}

// The slot that a flat region had, whichever of its triangles stood for it then.
fn old_flat_slot(key: vec3u) -> u32 {
    let count = progress::counter(progress::OLD_CONTACTS);
    if count == 0u {
        return NONE;
    }
    let any_leaf = vec3u(0u, 0u, (1u << LEAF_BITS) - 1u);
    let near = search(contact::quad(0u), variant::CONTACTS_QUADS, count, key | any_leaf, 0u);
    let is_same = all((arena::load_bits(contact::quad(near) + contact::KEY).xyz | any_leaf) == (key | any_leaf));
    return select(NONE, near, is_same && (contact::head(near).y & contact::FLAT) != 0u);
}

// Finds a pair's old slot, and stashes its contents if they must move. `listed` is a quad that `pairing::list` wrote.
fn link(slot: u32, listed: vec4u) {
    let flat = select(0u, listed.w & contact::FLAT, variant::SURFACES);
    var source = NONE;
    // The step in joint space matches its own points.
    if !variant::MUJOCO {
        source = old_slot(listed.xyz, slot);
    }
    if flat != 0u && source == NONE {
        source = old_flat_slot(listed.xyz);
    }
    arena::store_scratch(found_quad(slot), vec4u(listed.xyz, min(source, NEW) | flat));
    if source != slot && source != NONE {
        copy(source, slot, false);
    }
}

// Writes a pair into its new slot, once every `link` is done. A new pair has no slack, so it is collided at once.
fn adopt(slot: u32) {
    let found = arena::load_scratch(found_quad(slot));
    let flat = found.w & contact::FLAT;
    let source = found.w & contact::NODE_BITS;
    if source == NEW {
        arena::store_bits(contact::quad(slot) + contact::KEY, vec4u(found.xyz, 0u));
        arena::store_bits(contact::quad(slot) + contact::HEAD, vec4u(0u, flat, 0u, 0u));
        return;
    }
    if source != slot {
        copy(slot, slot, true);
    }
    if variant::SURFACES {
        let head = contact::head(slot);
        if (head.y & contact::FLAT) != flat || arena::load_bits(contact::quad(slot) + contact::KEY).z != found.z {
            arena::store_bits(contact::quad(slot) + contact::KEY, vec4u(found.xyz, 0u));
            arena::store_bits(contact::quad(slot) + contact::HEAD, vec4u(head.x, (head.y & ~contact::FLAT) | flat, head.zw));
        }
    }
}
