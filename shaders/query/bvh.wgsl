// A BVH over the colliders as they are between steps, for queries and continuous collision. It is built when it is
// needed, in scratch memory, since the broadphase's boxes are state that the future depends on.
//
// Each node joins eight of the level below. The leaves are in the order of the broadphase's BVHs, if it has any.
import package::variant;
import package::broadphase::boxes;
import package::broadphase::boxes::Box;
import package::common::{arena, math, tables};
import package::common::bindings::params;
import package::common::constants::NONE;
import package::shapes::leaves;
import package::state::{body, node};

// Levels are added until one has at most this many nodes, up to level 4.
const MOST_ROOTS = 16u;

fn count(level: u32) -> u32 {
    return (params.collider_count + (1u << (3u * level)) - 1u) >> (3u * level);
}

fn top() -> u32 {
    return u32(count(0u) > MOST_ROOTS) + u32(count(1u) > MOST_ROOTS) + u32(count(2u) > MOST_ROOTS) + u32(count(3u) > MOST_ROOTS);
}

// The first of a node's two quads. A quad for each body slot comes before them all, for the caller's use. Particles
// need the BVH within a step, so in a scene with particles it has a region of its own.
fn quad(level: u32, index: u32) -> u32 {
    let below = select(vec4u(), vec4u(count(0u), count(1u), count(2u), count(3u)), vec4u(0u, 1u, 2u, 3u) < vec4u(level));
    return select(0u, arena::start(variant::SURROUNDINGS), variant::PARTICLES) + params.body_slots + 2u * (below.x + below.y + below.z + below.w + index);
}

fn load(at: u32) -> Box {
    let first = bitcast<vec4f>(arena::load_scratch(at));
    return Box(first.xyz, vec3f(first.w, bitcast<vec2f>(arena::load_scratch(at + 1u).xy)));
}

fn store(at: u32, box: Box, collider: u32) {
    arena::store_scratch(at, bitcast<vec4u>(vec4f(box.low, box.high.x)));
    arena::store_scratch(at + 1u, vec4u(bitcast<vec2u>(box.high.yz), collider, 0u));
}

fn collider_at(leaf: u32) -> u32 {
    if variant::TILE == 1u {
        return arena::load_word(arena::start(variant::BVH_ORDER) + leaf);
    }
    return leaf;
}

// If `swept`, the box holds the collider throughout the last step.
fn build_leaf(index: u32, swept: bool) {
    let slot = collider_at(index);
    let collider = tables::collider(slot);
    let owner = body::load(collider.body);
    let placement = body::place(owner, collider);
    var box = boxes::around(collider, owner.center, placement);
    if swept {
        let travel = node::load(owner.node, node::TRAVEL);
        box = boxes::widen(box, min(length(travel.angular), 2.0) * (length(placement.offset) + tables::core_extent(collider)));
        box = boxes::join(box, Box(box.low - travel.linear, box.high - travel.linear));
    }
    box = Box(box.low - 1e-6 * abs(box.low), box.high + 1e-6 * abs(box.high));
    if !owner.enabled || !collider.enabled {
        box = boxes::EMPTY;
    }
    store(quad(0u, index), box, slot);
}

fn build_node(level: u32, index: u32) {
    var box = boxes::EMPTY;
    for (var child = 8u * index; child < min(8u * index + 8u, count(level - 1u)); child++) {
        box = boxes::join(box, load(quad(level - 1u, child)));
    }
    store(quad(level, index), box, NONE);
}

// A stackless traversal that finds the colliders whose boxes a moving box meets.
struct Walk {
    level: u32,
    index: u32,
    box: Box,
    slowness: vec3f,
    // The share of the travel that matters. The caller may lower it on the way.
    limit: f32,
}

fn begin(box: Box, travel: vec3f, limit: f32) -> Walk {
    return Walk(top(), 0u, box, leaves::slowness_of(travel), limit);
}

fn is_over(walk: Walk) -> bool {
    return walk.level == top() && walk.index >= count(top());
}

// Visits one node. Returns its collider if it is a leaf that is met, or else NONE.
fn visit(walk: ptr<function, Walk>) -> u32 {
    let level = (*walk).level;
    let index = (*walk).index;
    let at = quad(level, index);
    let box = load(at);
    let first = clamp(box.low - (*walk).box.high, vec3f(-1e18), vec3f(1e18)) * (*walk).slowness;
    let second = clamp(box.high - (*walk).box.low, vec3f(-1e18), vec3f(1e18)) * (*walk).slowness;
    let leave = min(math::min3(max(first, second)), (*walk).limit);
    let is_met = index < count(level) && box.low.x <= box.high.x && max(math::max3(min(first, second)), 0.0) <= leave * 1.000001;
    let descends = is_met && level > 0u;
    let up = min(countTrailingZeros(index + 1u) / 3u, top() - level);
    (*walk).level = select(level + up, level - 1u, descends);
    (*walk).index = select((index + 1u) >> (3u * up), 8u * index, descends);
    return select(NONE, arena::load_scratch(at + 1u).z, is_met);
}
