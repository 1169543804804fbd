// The broadphase of large environments: two packed Hilbert R-trees, one for moving colliders and one for fixed.
//
// Leaves are the colliders' boxes in the order of a Hilbert curve, and each node joins four of the level below, so
// the shape of a BVH is implicit and a walk needs no stack. The order only affects speed, never which pairs are
// found, so it is renewed just now and then.
import package::variant;
import package::broadphase::{boxes, pairing, pairs};
import package::common::{arena, tables};
import package::common::bindings::params;
import package::common::constants::LONG_RUN;
import package::state::{body, contact, progress};

fn leaf_count(bvh: u32) -> u32 {
    return select(params.moving_colliders, params.collider_count - params.moving_colliders, bvh == FIXED);
}

// The level of the leaves. Level 0 would be the root, which is not stored.
fn depth(bvh: u32) -> u32 {
    return (firstLeadingBit(max(leaf_count(bvh), 2u) - 1u) + 2u) / 2u;
}

fn quad(bvh: u32, level: u32, index: u32) -> u32 {
    let above = 0x55555554u & ((1u << (2u * level)) - 1u);
    return select(arena::start(variant::MOVING_BVH), arena::start(variant::FIXED_BVH), bvh == FIXED) + 2u * (above + index);
}

// Where a BVH's colliders are in the host's list, and in the sorted order.
fn member(bvh: u32, index: u32) -> u32 {
    return select(0u, params.moving_colliders, bvh == FIXED) + index;
}

fn sorted_collider(bvh: u32, index: u32) -> u32 {
    return arena::load_word(arena::start(variant::BVH_ORDER) + member(bvh, index));
}

// The place of a cell along a Hilbert curve of side 1024, by Skilling's transform (2004).
fn hilbert(cell: vec3u) -> u32 {
    var p = cell;
    for (var bit = 512u; bit > 1u; bit >>= 1u) {
        let below = bit - 1u;
        p.x ^= select(0u, below, (p.x & bit) != 0u);
        let y_swap = (p.x ^ p.y) & below;
        p ^= select(vec3u(y_swap, y_swap, 0u), vec3u(below, 0u, 0u), (p.y & bit) != 0u);
        let z_swap = (p.x ^ p.z) & below;
        p ^= select(vec3u(z_swap, 0u, z_swap), vec3u(below, 0u, 0u), (p.z & bit) != 0u);
    }
    p.y ^= p.x;
    p.z ^= p.y;
    var flips = p.z >> 1u;
    flips ^= flips >> 1u;
    flips ^= flips >> 2u;
    flips ^= flips >> 4u;
    flips ^= flips >> 8u;
    p ^= vec3u(flips);
    p = (p | (p << vec3u(16u))) & vec3u(0x030000ffu);
    p = (p | (p << vec3u(8u))) & vec3u(0x0300f00fu);
    p = (p | (p << vec3u(4u))) & vec3u(0x030c30c3u);
    p = (p | (p << vec3u(2u))) & vec3u(0x09249249u);
    return (p.x << 2u) | (p.y << 1u) | p.z;
}

// The grid wraps round, so a body that falls for ever does not coarsen it for the rest. Large colliders sort apart,
// where they swell only each other's nodes.
fn sort_key(collider: u32) -> u32 {
    let box = boxes::load(collider);
    let cell = vec3i(floor(clamp(0.5 * (box.low + box.high) / params.cell_size, vec3f(-1e9), vec3f(1e9)))) + 512;
    let size = tables::collider(collider).extent / params.cell_size;
    let size_class = u32(size > 2.0) + u32(size > 8.0) + u32(size > 32.0);
    return (size_class << 30u) | hilbert(bitcast<vec3u>(cell) & vec3u(1023u));
}

fn node_count(bvh: u32, level: u32) -> u32 {
    return ((leaf_count(bvh) - 1u) >> (2u * (depth(bvh) - level))) + 1u;
}

// Levels are padded with empty boxes to a multiple of four.
fn store_node(bvh: u32, level: u32, index: u32, box: boxes::Box, leaf: vec2u) {
    if index <= ((node_count(bvh, level) - 1u) | 3u) {
        boxes::store_at(quad(bvh, level, index), box, leaf);
    }
}

fn build_node(bvh: u32, level: u32, index: u32) -> boxes::Box {
    let count = node_count(bvh, level);
    var box = boxes::EMPTY;
    var leaf = vec2u();
    if index < count && level == depth(bvh) {
        let collider = sorted_collider(bvh, index);
        box = boxes::load(collider);
        leaf = vec2u(collider, tables::collider(collider).rank);
    } else if index < count {
        let first = quad(bvh, level + 1u, 4u * index);
        let front = boxes::join(boxes::load_at(first), boxes::load_at(first + 2u));
        box = boxes::join(front, boxes::join(boxes::load_at(first + 4u), boxes::load_at(first + 6u)));
    }
    store_node(bvh, level, index, box, leaf);
    return box;
}

// The node that a traversal has reached. Level 0 means that the traversal is over.
struct Place {
    level: u32,
    index: u32,
}

// Goes down to the first child; or on to the next sibling, first going up past every last child.
fn after(place: Place, descends: bool) -> Place {
    let up = countTrailingZeros(place.index + 1u) / 2u;
    return Place(select(place.level - up, place.level + 1u, descends), select((place.index + 1u) >> (2u * up), 4u * place.index, descends));
}

fn unsorted_quad(slot: u32) -> u32 {
    return arena::start(variant::UNSORTED) + slot;
}

// Finds the pairs that a moving collider owns in one BVH: those with colliders of higher rank, which are the fixed and
// the larger ones, so that no run of slots is long. The last three arguments and the result are as for `pairing::list`.
fn walk(bvh: u32, owner: u32, first_slot: u32, first_quad: u32, room: u32) -> u32 {
    var slot = first_slot;
    if leaf_count(bvh) == 0u {
        return slot;
    }
    let box = boxes::load(owner);
    let own = tables::collider(owner);
    let kind = body::load(own.body).kind;
    let leaves = depth(bvh);
    var place = Place(1u, 0u);
    loop {
        let at = quad(bvh, place.level, place.index);
        let hit = boxes::overlap(box, boxes::load_at(at));
        if hit && place.level == leaves {
            let leaf = arena::load_bits(at + 1u).zw;
            let owned = select(owner < leaf.x, own.rank < leaf.y, own.rank != leaf.y);
            if owned && pairs::may_collide_as(kind, own, tables::collider(leaf.x)) {
                slot = pairing::list(owner, leaf.x, slot, first_quad, room);
            }
        }
        place = after(place, hit && place.level < leaves);
        continuing {
            break if place.level == 0u;
        }
    }
    if place.level != 0u {
        progress::raise(progress::CUT_SHORT);
    }
    return slot;
}

// Moves a pair from the place where a walk left it to its place in key order, so that the BVHs leave no trace. A long
// run is in order already (`sort/long_runs.wgsl`).
fn sort_and_link(place: u32) {
    let key = arena::load_scratch(unsorted_quad(place));
    let first = arena::load_word(pairs::start_word(key.x));
    let end = arena::load_word(pairs::start_word(key.x + 1u));
    let is_long = end - first > LONG_RUN;
    var slot = select(first, place, is_long);
    var other = select(first, end, is_long);
    while other < end {
        let run = arena::load_scratch(unsorted_quad(other));
        let count = run.w & ~contact::FLAT;
        slot += select(select(0u, count, run.y < key.y), place - other, run.y == key.y);
        other += clamp(count, 1u, LONG_RUN);
    }
    pairs::link(slot, key);
}
