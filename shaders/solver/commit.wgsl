// The end of a step: check every body, and only if all are sound, move them and publish their state. Trees commit their
// own links.
import package::variant;
import package::bodies::derive;
import package::colouring::overflow;
import package::common::{arena, math, settings, tables};
import package::common::bindings::{params, states, BodyState};
import package::common::constants::{NONE, RUNAWAY_DISTANCE, RUNAWAY_SPEED};
import package::solver::clamping;
import package::state::{body, cluster, joint_graph, loads, node, progress, rules, spatial};

// A node's motion bound has this value from its clamping to its commit. Its DELTA is then how far to move it back.
const CLAMPED = -1.0f;

fn check_sizes(is_finite: bool, speeds: vec3f, distances: vec3f) {
    if !is_finite {
        progress::raise(progress::NOT_FINITE);
    } else if math::max3(speeds) > RUNAWAY_SPEED || math::max3(distances) > RUNAWAY_DISTANCE {
        progress::raise(progress::RUNAWAY);
    }
}

// Returns whether the body may need its motion clamped.
fn check(index: u32) -> bool {
    let before = body::load(index);
    if !body::is_stepped(before) || joint_graph::segment_of(index) != NONE {
        return false;
    }
    overflow::absorb(index);
    let velocity = node::load(index, node::VELOCITY);
    let travel = node::load(index, node::TRAVEL);
    let speeds = abs(velocity.linear) / params.length_unit + abs(velocity.angular);
    let distances = abs(before.center + travel.linear) / params.length_unit;
    check_sizes(node::is_finite(velocity) & node::is_finite(travel) & math::is_finite(before.center), speeds, distances);
    return variant::FREE_BODIES && math::max3(speeds) <= RUNAWAY_SPEED && clamping::has_strayed(before, travel, velocity.linear);
}

fn clamp_motion(index: u32) {
    let before = body::load(index);
    let travel = node::load(index, node::TRAVEL);
    if variant::FREE_BODIES && body::is_stepped(before) && clamping::has_strayed(before, travel, node::load(index, node::VELOCITY).linear) {
        let back = clamping::setback(before, travel);
        if any(back != vec3f()) {
            node::store(index, node::DELTA, node::Motion(back, vec3f()));
            node::set_motion_bound(index, CLAMPED);
        }
    }
}

// Checks every LANES-th body from `first`. Clamping has a loop of its own, or lavapipe would run it for every body.
fn check_each(first: u32, end: u32) {
    var strayed = end;
    for (var index = first; index < end; index += variant::LANES) {
        strayed = min(strayed, select(end, index, check(index)));
    }
    for (var index = strayed; index < end; index += variant::LANES) {
        clamp_motion(index);
    }
}

// How much further a surface may move in the next step than in the last, because it has sped up.
fn motion_bound_of(velocity: node::Motion, travel: node::Motion, reach: f32) -> f32 {
    return length(velocity.linear * settings::time_step - travel.linear)
        + length(velocity.angular * settings::time_step - travel.angular) * reach;
}

fn publish(index: u32, flags: u32, center: vec3f, rotation: vec4f, velocity: node::Motion) {
    let arm = -math::rotate(rotation, tables::body(index).center_of_mass);
    let at_origin = node::velocity_at(velocity, arm);
    states[body::state_index(index)] = BodyState(center + arm, body::shown(flags), rotation, at_origin.linear, velocity.angular);
}

// Returns `start` plus `step`, and keeps what rounding takes from that as the node's residual.
fn move_center(index: u32, start: vec3f, step: vec3f) -> vec3f {
    node::set_residual(index, node::residual_of(start, step));
    return start + step;
}

fn commit(index: u32) {
    let before = body::load(index);
    if joint_graph::awake_segment_of(before) != NONE {
        return;
    }
    if !variant::FREE_BODIES || !body::is_stepped(before) {
        // The body's contacts have now seen whatever was changed before the step.
        if node::motion_bound(index) != 0.0 {
            node::set_motion_bound(index, 0.0);
        }
        return;
    }
    var velocity = node::load(index, node::VELOCITY);
    var travel = node::load(index, node::TRAVEL);
    let turn = arena::load(node::quad(index) + node::TURN);
    if cluster::is_whole(before) {
        let shift = cluster::shift(before);
        travel.linear += math::rotation_change(turn, shift);
        velocity = node::velocity_at(velocity, math::rotate(turn, shift));
    }
    let is_clamped = node::motion_bound(index) == CLAMPED;
    if is_clamped {
        travel.linear += node::load(index, node::DELTA).linear;
    }
    // The step's whole displacement is added at once, so that more substeps do not mean more rounding.
    let center = move_center(index, before.center, travel.linear + node::residual(index));
    let rotation = normalize(math::compose(turn, before.rotation));
    var flags = before.flags & ~body::LIGHTENED;
    var stops = false;
    if (flags & body::STEERED) != 0u {
        let left = loads::steps_left(index);
        loads::set_steps_left(index, max(left, 1u) - 1u);
        flags ^= select(0u, body::STEERED, left == 0u);
        stops = left == 1u;
    }
    arrive(before, center, rotation, flags, velocity, travel, stops);
    if is_clamped {
        node::set_motion_bound(index, clamping::STOPPED);
    }
}

// A body that `stops` shows the velocity with which it came, but goes no further.
fn arrive(before: body::Body, center: vec3f, rotation: vec4f, flags: u32, velocity: node::Motion, travel: node::Motion, stops: bool) {
    let index = before.node;
    body::store(index, center, rotation, flags);
    let next = spatial::either(velocity, node::Motion(), stops);
    derive::prepare_node(before, rotation, next, travel, motion_bound_of(next, travel, tables::body(index).reach));
    publish(index, flags, center, rotation, velocity);
}

// Moves a member of a cluster with its leader. The leaders must have been committed.
fn follow(index: u32) {
    let before = body::load(index);
    if before.leader == index || before.asleep {
        return;
    }
    let leader = body::load(before.leader);
    let rotation = normalize(math::compose(leader.rotation, arena::load(cluster::quad(index, cluster::ROTATION))));
    let offset = math::rotate(rotation, cluster::arm(before)) - cluster::shift(leader);
    let moved = node::load(before.leader, node::TRAVEL);
    var velocity = node::load(before.leader, node::VELOCITY);
    // A steered leader stops at its pose. What it carries keeps moving, until the next step shows that it must stop.
    if body::is_carried(before) && !rules::is_driven(leader) {
        velocity = node::Motion(moved.linear / settings::time_step, moved.angular / settings::time_step);
    }
    let travel = node::Motion(moved.linear - math::rotation_change(math::exponential(-moved.angular), offset), moved.angular);
    let center = move_center(index, leader.center, offset + node::residual(before.leader));
    arrive(before, center, rotation, before.flags & ~body::LIGHTENED, node::velocity_at(velocity, offset), travel, false);
}
