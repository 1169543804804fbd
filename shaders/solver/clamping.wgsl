// Motion clamping: a cheap continuous collision, which keeps a body from tunnelling through what its contacts missed.
//
// Speculative contacts look ahead along the velocities at the start of a step, and follow turning only to first order.
// So a body that is struck within the step, or tumbles fast, has its *core*, a ball inside it, swept along its real
// path. The body stops at the first hit. It keeps its velocity, so the next step's contacts can slide or bounce.
import package::variant;
import package::broadphase::{boxes, nearby};
import package::common::{arena, math, settings, tables};
import package::common::bindings::states;
import package::common::constants::{FAR, NONE};
import package::query::{cores, probes};
import package::state::{body, joint_graph, node, spatial};

// In radians. Seen from a body that turns by more than this in a step, a path is too far from straight to sweep.
const MOST_TURN = 0.35f;
// A collider that is this many times as large as a body's counts as a wall.
const WALL_SIZE = 4.0f;
// The motion bound of a body that was stopped in the last step. Any bound above `FAR` has its contacts collided anew.
const STOPPED = 1.25 * FAR;
// A body is steady if its velocity changes in a step by less than this share of its speed.
const STEADY_SHARE = 2e-3f;

// How far a body has moved in this step. For a link, that is estimated from its velocity.
fn travel_of(owner: body::Body) -> node::Motion {
    if owner.kind == body::FIXED || owner.asleep {
        return node::Motion();
    }
    if joint_graph::segment_of(owner.node) != NONE {
        return spatial::scale(node::load(owner.node, node::VELOCITY), settings::time_step);
    }
    return node::velocity_at(node::load(owner.leader, node::TRAVEL), owner.center - body::load(owner.leader).center);
}

// Whether a fast free body has strayed from the path that its contacts foresaw, by more than a core may sink. A body
// that a heavy one drives through a wall barely strays. So one also counts if it moves further than its inner radius,
// and is neither falling freely nor steady.
fn has_strayed(owner: body::Body, travel: node::Motion, velocity: vec3f) -> bool {
    let first = tables::first_collider(owner.node);
    let is_swept = variant::CONTINUOUS && (tables::body(owner.node).given & tables::CONTINUOUS) != 0u;
    if first == NONE || owner.kind != body::DYNAMIC || owner.merged || is_swept || joint_graph::segment_of(owner.node) != NONE {
        return false;
    }
    let least = cores::SHARE * tables::thickness(tables::collider(first));
    let curve = dot(travel.angular, travel.angular) * node::reach(owner.node);
    // What was stopped in the last step has no room left to sink.
    if node::motion_bound(owner.node) == STOPPED {
        return true;
    }
    if length(travel.linear) + curve <= least {
        return false;
    }
    let start = states[body::state_index(owner.node)];
    let began = start.linear_velocity + cross(start.angular_velocity, owner.center - start.position);
    let change = min(distance(velocity, began), distance(velocity, began + settings::gravity * settings::time_step));
    let is_driven = change > STEADY_SHARE * length(began) && length(travel.linear) > least / cores::SHARE;
    return is_driven || distance(travel.linear, began * settings::time_step) + curve > least;
}

// How far a core must be moved back from the end of its path, for the first thing that it meets.
fn first_setback(owner: body::Body, core: cores::Core, path: vec3f, only_fixed: bool) -> vec3f {
    let start = owner.center + core.center;
    let radius = cores::SHARE * core.inner_radius;
    var search = nearby::begin(boxes::widen(boxes::Box(min(start, start + path), max(start, start + path)), radius));
    var first = vec2(1.0, f32(NONE));
    var back = vec3f();
    while core.collider != NONE && !nearby::is_over(search) {
        let slot = nearby::visit(&search);
        if slot == NONE {
            continue;
        }
        let collider = tables::collider(slot);
        let other = body::load(collider.body);
        let theirs = travel_of(other);
        let turn = select(theirs.angular, vec3f(), node::reach(other.node) == 0.0);
        if !cores::is_stopped_by(core, collider) || length(turn) > MOST_TURN || (only_fixed && other.kind != body::FIXED) {
            continue;
        }
        // Seen from the other body, which stays where it began.
        let began = (owner.center - other.center) + core.center;
        let end = math::rotate(math::exponential(-turn), began + path - theirs.linear);
        var placement = body::place(other, collider);
        placement.offset -= began;
        let share = probes::sweep(collider, placement, radius, end - began, 0.005 * core.inner_radius);
        // The order of the search must not decide a tie.
        if share < first.x || (share == first.x && f32(slot) < first.y) {
            first = vec2f(share, f32(slot));
            // Only a wall takes the body along, to where it has never been. A small body could push it through one.
            let is_wall = collider.extent > WALL_SIZE * tables::collider(core.collider).extent;
            back = (share - 1.0) * select(path, end - began, is_wall || other.kind != body::DYNAMIC);
        }
    }
    return back * vec3f(1.0, 1.0, f32(!variant::PLANAR));
}

// How far the body must be moved back from the end of its travel. A moving wall may take it along, so a second sweep
// keeps it from passing through fixed bodies.
fn setback(owner: body::Body, travel: node::Motion) -> vec3f {
    let core = cores::of_body(owner);
    let path = travel.linear + math::rotation_change(arena::load(node::quad(owner.node) + node::TURN), core.center);
    var back = vec3f();
    var is_second = false;
    loop {
        back += first_setback(owner, core, path + back, is_second);
        is_second = !is_second;
        continuing {
            break if !is_second || all(back == vec3f());
        }
    }
    return back;
}
