// Walks a full 4-wide BVH along a ray, nearest child first. The caller tests the boxes, so they may be of any form.
//
// Leaves are at level 0. For each level, one byte holds the siblings that are still to come: their number in its lowest two
// bits, and then each in turn.
import package::common::constants::NONE;

struct Walk {
    // Of the node or the leaf that is next. The level is NONE at the end.
    level: u32,
    index: u32,
    trail: vec3u,
}

fn begin(top: u32) -> Walk {
    return Walk(top, 0u, vec3u());
}

fn is_at_node(walk: Walk) -> bool {
    return walk.level - 1u < NONE - 1u;
}

// Its place among all nodes, from the root down.
fn node(walk: Walk, top: u32) -> u32 {
    return (0x55555555u & ((1u << (2u * (top - walk.level))) - 1u)) + walk.index;
}

fn at_level(level: u32, list: u32) -> vec3u {
    return select(vec3u(), vec3u(list << (8u * (level % 4u))), vec3u(level / 4u) == vec3u(0u, 1u, 2u));
}

// Goes on from a leaf, or from a node whose children the ray misses.
fn past(walk: Walk) -> Walk {
    let has = walk.trail != vec3u();
    let bits = select(select(walk.trail.z, walk.trail.y, has.y), walk.trail.x, has.x);
    let byte = (countTrailingZeros(bits) / 8u) & 3u;
    let level = select(select(8u, 4u, has.y), 0u, has.x) + byte;
    let list = (bits >> (8u * byte)) & 255u;
    let left = select(((list >> 2u) & 0x3cu) | ((list & 3u) - 1u), 0u, (list & 3u) <= 1u);
    let index = ((walk.index >> ((2u * (level - walk.level)) & 31u)) & ~3u) | ((list >> 2u) & 3u);
    return Walk(select(level, NONE, bits == 0u), index, walk.trail ^ at_level(level, list ^ left));
}

// Goes on from a node, given when the ray enters and leaves each child's box.
fn opened(walk: Walk, enters: vec4f, meets: vec4<bool>) -> Walk {
    let keys = select(vec4u(NONE), (bitcast<vec4u>(enters) & vec4u(0x7ffffffcu)) | vec4u(0u, 1u, 2u, 3u), meets);
    let lows = min(keys.xz, keys.yw);
    let highs = max(keys.xz, keys.yw);
    let middle = vec2u(max(lows.x, lows.y), min(highs.x, highs.y));
    let order = vec4u(min(lows.x, lows.y), min(middle.x, middle.y), max(middle.x, middle.y), max(highs.x, highs.y));
    let count = u32(meets.x) + u32(meets.y) + u32(meets.z) + u32(meets.w);
    let list = select((count - 1u) | ((order.y & 3u) << 2u) | ((order.z & 3u) << 4u) | ((order.w & 3u) << 6u), 0u, count <= 1u);
    let onward = past(walk);
    let descends = count > 0u;
    return Walk(
        select(onward.level, walk.level - 1u, descends),
        select(onward.index, 4u * walk.index + (order.x & 3u), descends),
        select(onward.trail, walk.trail | at_level(walk.level - 1u, list), descends),
    );
}

// When a ray is within four boxes, as far as the axes so far tell.
struct Times {
    enters: vec4f,
    leaves: vec4f,
}

// One axis of the slab test.
fn narrowed(times: Times, low: vec4f, high: vec4f, origin: f32, slowness: f32) -> Times {
    let first = (low - origin) * slowness;
    let second = (high - origin) * slowness;
    return Times(max(times.enters, min(first, second)), min(times.leaves, max(first, second)));
}

fn are_met(times: Times) -> vec4<bool> {
    return times.enters <= times.leaves * 1.000001;
}
