// Fat AABBs: each collider's box, swept by its motion and then fattened. Pairs are found again only in a step in which
// some collider outgrows its box.
import package::variant;
import package::common::{arena, exceptions, math, settings, tables};
import package::common::constants::{FAR, HARMLESS_SHARE, NONE};
import package::state::{body, joint_graph, loads, node, progress, softness};
import package::trees::lunges;

const MOST_STEPS_AHEAD = 32f;

struct Box {
    low: vec3f,
    high: vec3f,
}

// The empty box overlaps nothing, not even an endless box.
const EMPTY = Box(vec3f(2.0 * FAR), vec3f(-2.0 * FAR));

fn quad(index: u32) -> u32 {
    return arena::start(variant::BOXES) + index * variant::BOXES_QUADS;
}

// Six numbers leave room in the second quad for two words of the caller's.
fn load_at(first_quad: u32) -> Box {
    let first = arena::load(first_quad);
    return Box(first.xyz, vec3f(first.w, arena::load(first_quad + 1u).xy));
}

fn store_at(first_quad: u32, box: Box, spare: vec2u) {
    arena::store(first_quad, vec4f(box.low, box.high.x));
    arena::store_bits(first_quad + 1u, vec4u(bitcast<vec2u>(box.high.yz), spare));
}

fn load(index: u32) -> Box {
    return load_at(quad(index));
}

fn overlap(a: Box, b: Box) -> bool {
    return all((a.low <= b.high) & (b.low <= a.high));
}

fn contains(outer: Box, inner: Box) -> bool {
    return all((outer.low <= inner.low) & (inner.high <= outer.high));
}

fn join(a: Box, b: Box) -> Box {
    return Box(min(a.low, b.low), max(a.high, b.high));
}

fn widen(box: Box, by: f32) -> Box {
    return Box(box.low - by, box.high + by);
}

// The collider's AABB, which is tight for balls, capsules, cuboids and cylinders. A plane's is endless, except on the
// side that it faces if its normal is along an axis.
fn around(collider: tables::Collider, center_of_mass: vec3f, placement: body::Placement) -> Box {
    let center = center_of_mass + placement.offset;
    if tables::is_plane(collider) {
        let normal = placement.axes * collider.size;
        let aligned = (normal.yzx == vec3f()) & (normal.zxy == vec3f());
        return Box(select(vec3f(-FAR), center, aligned & (normal < vec3f())), select(vec3f(FAR), center, aligned & (normal > vec3f())));
    }
    var half = math::absolute(placement.axes) * collider.size + collider.radius;
    if variant::CURVES && (collider.shape == tables::CYLINDER || collider.shape == tables::CONE) {
        let discs = sqrt(placement.axes[0] * placement.axes[0] + placement.axes[2] * placement.axes[2]);
        half = abs(placement.axes[1]) * collider.size.y + discs * collider.size.x;
    }
    if variant::CONVEX || variant::PARTS {
        half = min(half, vec3f(collider.extent));
    }
    return Box(center - half, center + half);
}

// A box that holds the collider throughout the coming step, with its half of a contact margin.
fn swept(collider: tables::Collider, owner: body::Body, acceleration: vec3f) -> Box {
    let placement = body::place(owner, collider);
    let velocity = node::load(owner.node, node::VELOCITY);
    let dt = settings::time_step;
    let arm = length(placement.offset) + tables::core_extent(collider);
    var turning = min(length(velocity.angular) * dt, 2.0) * arm + node::swing_margin(owner.node);
    if variant::MUJOCO {
        turning += softness::reach_of(collider.slot);
    }
    let box = widen(around(collider, owner.center, placement), 0.5 * tables::margin(collider) + turning);
    let travel = velocity.linear * dt;
    let fall = acceleration * (dt * dt);
    return Box(box.low + min(travel, vec3f()) + min(fall, vec3f()), box.high + max(travel, vec3f()) + max(fall, vec3f()));
}

fn replace(index: u32, box: Box) {
    store_at(quad(index), box, vec2u());
    progress::set_counter(progress::PAIRS_STALE, 1u);
}

fn reset(index: u32) {
    let collider = tables::collider(index);
    let owner = body::load(collider.body);
    var box = EMPTY;
    if owner.enabled && exceptions::may_touch(collider) {
        box = widen(swept(collider, owner, loads::acceleration(collider.body, owner)), tables::margin(collider));
    }
    replace(index, box);
    if collider.rank >= tables::FIXED_RANK {
        progress::set_counter(progress::FIXED_BVH_STALE, 1u);
    }
}

// The last step's motion says nothing of a new force or torque, so the body's motion bound is raised by what that could
// do in a step. All of a body's colliders may do this at once, since they write the same value.
fn warn_contacts(collider: tables::Collider, owner: body::Body, push: vec3f) {
    var acceleration = length(push);
    if (owner.flags & body::TORQUED) != 0u {
        acceleration += length(loads::twist(collider.body, owner)) * node::reach(owner.node);
    }
    let distance = acceleration * settings::time_step * settings::time_step;
    if distance > HARMLESS_SHARE * tables::margin(collider) {
        node::set_motion_bound(owner.node, max(node::motion_bound(owner.node), distance));
    }
}

// Raises a link's motion bound and swing margin by what a motor's new command could do in a step. It goes by the body's
// first collider, so that all of its colliders write the same values.
fn warn_of_lunge(index: u32) {
    let link = joint_graph::segment_of(index);
    if link == NONE {
        return;
    }
    let first = tables::collider(tables::first_collider(index));
    let distance = lunges::of_link(link, first);
    if distance > HARMLESS_SHARE * tables::margin(first) {
        node::set_swing_margin(index, max(node::swing_margin(index), distance));
        node::set_motion_bound(index, max(node::motion_bound(index), distance));
    }
}

// Renews a collider's fat AABB if it no longer fits. A second run changes nothing, so a step that stalls can be run
// again.
fn refresh(index: u32) {
    let collider = tables::collider(index);
    let owner = body::load(collider.body);
    if owner.kind == body::FIXED || owner.asleep || !exceptions::may_touch(collider) {
        return;
    }
    let push = loads::push(collider.body, owner);
    warn_contacts(collider, owner, push);
    if variant::ARTICULATIONS && variant::DRIVES && !variant::MUJOCO {
        warn_of_lunge(collider.body);
    }
    var needed = swept(collider, owner, loads::gravity(collider.body, owner) + push);
    let fat = load(index);
    let room = tables::margin(collider);
    var spare = 4.0 * room;
    // A cluster's boxes reach ahead to the same step, so that its many members outgrow them seldom, and all at once.
    if owner.merged {
        let travel = node::load(owner.node, node::VELOCITY).linear * settings::time_step;
        let period = 1u << firstLeadingBit(u32(clamp(collider.extent / max(length(travel), 1e-20), 1.0, MOST_STEPS_AHEAD)));
        let ahead = travel * f32(~progress::steps() & (period - 1u));
        needed = join(needed, Box(needed.low + ahead, needed.high + ahead));
        spare += length(travel) * f32(period);
    }
    // A body that has stopped also sheds the long box of its flight.
    if !contains(fat, needed) || !contains(widen(needed, spare), fat) {
        replace(index, widen(needed, room));
    }
}
