// Traverses the 4-wide BVH of a mesh, height field or compound, for the leaves that a moving box meets, in rising
// order. A ray is a box of no size.
//
// Each node of the BVH holds its four children's boxes, in a quad for each axis, as 16-bit shares of the record's
// bounds. Levels are full but for the last, so there are no links, and three bits a level serve as the stack.
import package::common::constants::NONE;
import package::shapes::atlas;

struct Walk {
    first_node: u32,
    top: u32,
    // The node to open next, or NONE. At height 0 its children are leaves.
    height: u32,
    index: u32,
    trail: u32,
    // A bit for each leaf from `first_leaf` that has yet to be returned.
    found: u32,
    first_leaf: u32,
    // Whether a child at height 0 is two leaves.
    paired: bool,
    // In units of the bounds: the box's corners, and one over its travel.
    low: vec3f,
    high: vec3f,
    slowness: vec3f,
    // The share of the travel that matters. The caller may lower it on the way.
    limit: f32,
}

fn slowness_of(travel: vec3f) -> vec3f {
    return 1.0 / select(travel, vec3f(1e-18), abs(travel) < vec3f(1e-18));
}

// Starts a traversal. The box and its travel are in the record's frame.
fn begin(record: u32, paired: bool, low: vec3f, high: vec3f, travel: vec3f, limit: f32) -> Walk {
    let top = atlas::bounds(record).height;
    let scale = 0.5 / atlas::bounds(record).half_extents;
    return Walk(record + atlas::HEADER, top, top, 0u, 0u, 0u, 0u, paired, low * scale + 0.5, high * scale + 0.5, slowness_of(travel * scale), limit);
}

// One axis of the slab test: narrows the times at which each child is met.
fn clip(times: mat2x4f, quad: vec4u, low: f32, high: f32, slowness: f32) -> mat2x4f {
    let first = (vec4f(quad & vec4u(0xffffu)) * (1.0 / 65535.0) - high) * slowness;
    let second = (vec4f(quad >> vec4u(16u)) * (1.0 / 65535.0) - low) * slowness;
    return mat2x4f(max(times[0], min(first, second)), min(times[1], max(first, second)));
}

fn children_met(walk: Walk) -> u32 {
    let above = 0x55555555u & ((1u << (2u * (walk.top - walk.height))) - 1u);
    let at = walk.first_node + 3u * (above + walk.index);
    let x = atlas::bits(at);
    var times = clip(mat2x4f(vec4f(), vec4f(walk.limit)), x, walk.low.x, walk.high.x, walk.slowness.x);
    times = clip(times, atlas::bits(at + 1u), walk.low.y, walk.high.y, walk.slowness.y);
    times = clip(times, atlas::bits(at + 2u), walk.low.z, walk.high.z, walk.slowness.z);
    // A child that does not exist is all zeros.
    let met = select(vec4u(), vec4u(1u, 2u, 4u, 8u), (times[0] <= times[1] * 1.000001) & (x != vec4u()));
    return met.x | met.y | met.z | met.w;
}

fn advance(walk: ptr<function, Walk>) {
    let met = children_met(*walk);
    let height = (*walk).height;
    let index = (*walk).index;
    if height == 0u {
        let spread = (met & 1u) | ((met & 2u) << 1u) | ((met & 4u) << 2u) | ((met & 8u) << 3u);
        (*walk).found = select(met, 3u * spread, (*walk).paired);
        (*walk).first_leaf = index * select(4u, 8u, (*walk).paired);
    }
    let trail = (*walk).trail;
    let bit = countTrailingZeros(trail);
    let above = (bit * 11u) >> 5u;
    let sibling = ((index >> (2u * (above - height))) & ~3u) | (bit - 3u * above + 1u);
    let descends = height > 0u && met != 0u;
    (*walk).height = select(select(above, NONE, trail == 0u), height - 1u, descends);
    (*walk).index = select(sibling, 4u * index + countTrailingZeros(met), descends);
    (*walk).trail = select(trail & (trail - 1u), trail | (((met & (met - 1u)) >> 1u) << (3u * (height - 1u))), descends);
}

// The next leaf that the box meets, or NONE.
fn next(walk: ptr<function, Walk>) -> u32 {
    if (*walk).found == 0u && (*walk).height != NONE {
        loop {
            advance(walk);
            continuing {
                break if (*walk).found != 0u || (*walk).height == NONE;
            }
        }
    }
    let found = (*walk).found;
    (*walk).found = found & (found - 1u);
    return select((*walk).first_leaf + countTrailingZeros(found), NONE, found == 0u);
}
