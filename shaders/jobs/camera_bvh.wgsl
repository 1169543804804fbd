// Builds the BVH that a camera's rays walk, in each environment's workspace. Its leaves are the placed shapes but for planes,
// and then particles and faces. They are sorted along a Morton curve, and the tree over them is full.
//
// A node has its four children's boxes in 24 words: the four lowest x, and so on. A child that is not there has no width.
// A job's dispatches take no arguments, so each invocation counts its own passes.
import package::variant;
import package::common::math;
import package::common::constants::{FAR, NONE};
import package::jobs::drawn;
import package::jobs::job::{enter, job, put, quaternion, word, Invocation};
import package::particles::state;

const NODE_WORDS = 24u;
// A leaf of more cells than this goes with the others of its kind, and does not swell the boxes of small ones.
const LARGE = 8.0f;

struct Box {
    low: vec3f,
    high: vec3f,
}

fn bvh() -> CameraBvhRecord {
    return load_camera_bvh_record(job.records + drawn::STAGE_RECORD_WORDS);
}

fn is_shape(leaf: u32) -> bool {
    return !variant::PARTICLES || leaf < drawn::stage().shape_count - drawn::stage().plane_count;
}

fn swarm_of(leaf: u32) -> SwarmRecord {
    var at = bvh().swarms;
    for (var number = 1u; number < bvh().swarm_count; number++) {
        let own = bvh().swarms + number * SWARM_RECORD_WORDS;
        at = select(at, own, leaf >= load_swarm_record(own).first_leaf);
    }
    return load_swarm_record(at);
}

// A face's corners, or three times a ball's centre.
struct Corners {
    points: mat3x3f,
    is_on: bool,
}

fn corners(swarm: SwarmRecord, leaf: u32) -> Corners {
    let number = leaf - swarm.first_leaf;
    let at = swarm.faces + 3u * number;
    var ids = vec3u(number);
    if swarm.faces != 0u {
        ids = vec3u(word(at), word(at + 1u), word(at + 2u));
    }
    ids += swarm.first_particle;
    let first = state::kept(ids.x);
    return Corners(mat3x3f(first.position, state::kept(ids.y).position, state::kept(ids.z).position), (first.flags & state::OFF) == 0u);
}

fn leaf_box(leaf: u32) -> Box {
    var box = Box();
    var is_on = false;
    if is_shape(leaf) {
        let own = drawn::shape(drawn::stage().plane_count + leaf);
        let center = own.position + math::rotate(own.rotation, own.center);
        let half = math::absolute(math::axes_of(own.rotation)) * own.size + own.radius;
        box = Box(center - half, center + half);
        is_on = own.kind != NONE;
    } else {
        let swarm = swarm_of(leaf);
        let own = corners(swarm, leaf);
        let radius = select(swarm.radius, 0.0, swarm.faces != 0u);
        box = Box(min(min(own.points[0], own.points[1]), own.points[2]) - radius, max(max(own.points[0], own.points[1]), own.points[2]) + radius);
        is_on = own.is_on;
    }
    let spare = 1e-6 * math::max3(abs(box.low) + abs(box.high)) + 1e-20;
    is_on &= math::is_finite(box.low + box.high);
    return Box(select(vec3f(), box.low - spare, is_on), select(vec3f(), box.high + spare, is_on));
}

fn spread(ten_bits: vec3u) -> vec3u {
    var bits = (ten_bits | (ten_bits << vec3u(16u))) & vec3u(0x030000ffu);
    bits = (bits | (bits << vec3u(8u))) & vec3u(0x0300f00fu);
    bits = (bits | (bits << vec3u(4u))) & vec3u(0x030c30c3u);
    return (bits | (bits << vec3u(2u))) & vec3u(0x09249249u);
}

// A key, and then its leaf.
fn order_at(place: u32) -> u32 {
    return drawn::row_at() + bvh().order + 2u * place;
}

fn leaf_at(place: u32) -> u32 {
    return word(order_at(place) + 1u);
}

@compute @workgroup_size(variant::WORKGROUP)
fn key_leaves(at: Invocation) {
    let leaf = enter(at, bvh().padded);
    if leaf == NONE {
        return;
    }
    var key = NONE;
    if leaf < bvh().leaf_count {
        let box = leaf_box(leaf);
        // The offset keeps the origin, about which most scenes lie, away from the curve's long jumps.
        let bits = spread(bitcast<vec3u>(vec3i(clamp(0.5 * (box.low + box.high) / bvh().cell, vec3f(-1e9), vec3f(1e9))) + 341) & vec3u(1023u));
        let is_large = math::max3(box.high - box.low) > LARGE * bvh().cell;
        key = select(NONE - 1u, (u32(is_large) << 30u) | (bits.x << 2u) | (bits.y << 1u) | bits.z, box.high.x > box.low.x);
    }
    put(order_at(leaf), key);
    put(order_at(leaf) + 1u, leaf);
}

// The passes that an invocation has had. Sorting counts in the low half of its word, and boxing in the high.
fn count_pass(place: u32, shift: u32) -> u32 {
    let at = drawn::row_at() + bvh().passes + place;
    let counts = word(at);
    put(at, counts + (1u << shift));
    return (counts >> shift) & 0xffffu;
}

// One pass of a bitonic sort.
@compute @workgroup_size(variant::WORKGROUP)
fn sort_leaves(at: Invocation) {
    let pair = enter(at, bvh().padded / 2u);
    if pair == NONE {
        return;
    }
    let number = count_pass(pair, 0u);
    let stage = u32((sqrt(f32(8u * number + 3u)) - 1.0) * 0.5);
    let stride = 1u << (stage - (number - stage * (stage + 1u) / 2u));
    let first = 2u * pair - pair % stride;
    let a = vec2u(word(order_at(first)), leaf_at(first));
    let b = vec2u(word(order_at(first + stride)), leaf_at(first + stride));
    if (a.x > b.x || (a.x == b.x && a.y > b.y)) == ((first & (2u << stage)) == 0u) {
        put(order_at(first), b.x);
        put(order_at(first) + 1u, b.y);
        put(order_at(first + stride), a.x);
        put(order_at(first + stride) + 1u, a.y);
    }
}

fn node_at(level: u32, index: u32) -> u32 {
    let above = 0x55555555u & ((1u << (2u * (bvh().top - level))) - 1u);
    return drawn::row_at() + bvh().nodes + NODE_WORDS * (above + index);
}

fn around(node: u32) -> Box {
    let is_there = quaternion(node + 12u) > quaternion(node);
    let lows = mat3x4f(select(vec4f(FAR), quaternion(node), is_there), select(vec4f(FAR), quaternion(node + 4u), is_there), select(vec4f(FAR), quaternion(node + 8u), is_there));
    let highs = mat3x4f(select(vec4f(FAR), -quaternion(node + 12u), is_there), select(vec4f(FAR), -quaternion(node + 16u), is_there), select(vec4f(FAR), -quaternion(node + 20u), is_there));
    return Box(vec3f(math::min4(lows[0]), math::min4(lows[1]), math::min4(lows[2])), -vec3f(math::min4(highs[0]), math::min4(highs[1]), math::min4(highs[2])));
}

// Finds the boxes of one level, from the leaves up.
@compute @workgroup_size(variant::WORKGROUP)
fn box_level(at: Invocation) {
    let index = enter(at, bvh().leaf_count);
    if index == NONE {
        return;
    }
    let level = count_pass(index, 16u);
    if index > (bvh().leaf_count - 1u) >> (2u * level) {
        return;
    }
    var box = Box();
    if level == 0u {
        box = leaf_box(leaf_at(index));
    } else {
        box = around(node_at(level, index));
    }
    let first = node_at(level + 1u, index / 4u) + index % 4u;
    let low = bitcast<vec3u>(box.low);
    let high = bitcast<vec3u>(box.high);
    put(first, low.x);
    put(first + 4u, low.y);
    put(first + 8u, low.z);
    put(first + 12u, high.x);
    put(first + 16u, high.y);
    put(first + 20u, high.z);
}
