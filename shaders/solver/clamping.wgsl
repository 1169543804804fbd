// Motion clamping, which keeps a body from passing through what its contacts did not see.
//
// Contacts look ahead along the velocities at the start of a step, and follow a body's turning only to first order. So a body
// that is struck within the step, or tumbles fast, has its core swept along the path that it really took. If that meets
// something, the step ends there for it. It keeps its velocity, for the next step's contacts to slide or bounce.
import package::variant;
import package::broadphase::{boxes, nearby};
import package::common::{arena, math, settings, tables};
import package::common::bindings::states;
import package::common::constants::{FAR, NONE};
import package::query::{cores, probes};
import package::state::{body, joint_graph, node, spatial};

// In radians. Seen from what turns by more than this in a step, a path is too far from straight to sweep.
const MOST_TURN = 0.35f;
// What is this many times as large as a body is a wall to it.
const WALL_SIZE = 4.0f;
// The motion bound of a body that was stopped in the last step. Its contacts are collided anew, as for any above `FAR`.
const STOPPED = 1.25 * FAR;
// Of its speed: how much a steady body's velocity may change in a step.
const STEADY_SHARE = 2e-3f;

// In this step. A link's is as its velocity foretold.
fn travel_of(owner: body::Body) -> node::Motion {
    if owner.kind == body::FIXED || owner.asleep {
        return node::Motion();
    }
    if joint_graph::segment_of(owner.node) != NONE {
        return spatial::scale(node::load(owner.node, node::VELOCITY), settings::time_step);
    }
    return node::velocity_at(node::load(owner.leader, node::TRAVEL), owner.center - body::load(owner.leader).center);
}

// Whether a fast free body has strayed from what its contacts foresaw by more than a core may sink. One that a heavy body
// drives on through a wall barely strays, so any that goes further than its inner radius, and is neither falling nor steady, counts too.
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

// How far the body must be moved back from where its travel ends. What takes it along must not take it through what is fixed.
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
