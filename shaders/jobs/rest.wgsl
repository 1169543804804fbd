// Jobs that put bodies to sleep. They come after all that derives a body's state, since that wakes it.
import package::variant;
import package::broadphase::boxes;
import package::common::{arena, tables};
import package::common::bindings::{states, words};
import package::common::constants::{FAR, NONE};
import package::jobs::job::{enter_body, enter_item, Invocation};
import package::state::{body, joint_graph, joint_state, marks, node, rules};
import package::trees::model;

fn lay_down(index: u32, given: u32) {
    if body::load(index).kind != body::DYNAMIC {
        return;
    }
    body::set_flag(index, body::ASLEEP, true);
    states[body::state_index(index)].flags |= body::SHOWN_ASLEEP;
    rules::bring_to_rest(index);
    rules::remember(index, node::Motion(), 0u);
    node::set_motion_bound(index, max(node::motion_bound(index), FAR));
    marks::disturb(index, given);
    atomicAnd(&words[arena::word(marks::word(index))], ~marks::ROUSED);
    // A step renews only the boxes of bodies that are awake.
    for (var walk = tables::colliders_of(index); tables::has_more(walk); walk = tables::after(walk)) {
        boxes::reset(walk.slot);
    }
}

// The segments of a body's tree, from the first to the end. A body in no tree has one that stands for it, and ends at NONE.
fn segments_of(index: u32) -> vec2u {
    let own = joint_graph::segment_of(index);
    if own == NONE {
        return vec2u(NONE - 1u, NONE);
    }
    let base = model::segment(own).base;
    return vec2u(base, model::segment(base).end);
}

// The body of one of those, or the world.
fn member(index: u32, at: u32) -> u32 {
    if at == NONE - 1u {
        return index;
    }
    return select(body::WORLD, model::segment(at).body, model::has(model::segment(at), model::HAS_BODY));
}

// A tree sleeps as a whole. Several of its links may do this at once, since they write the same values.
fn lay_down_whole(index: u32, given: u32) {
    let span = segments_of(index);
    for (var at = span.x; at < span.y; at++) {
        lay_down(member(index, at), given);
        if span.y != NONE && model::has_freedom(model::segment(at)) {
            let axis = model::segment(at).axis_id;
            joint_state::set_reading(axis, joint_state::reading(axis) * vec4f(1.0, 1.0, 0.0, 1.0));
        }
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn put_to_sleep(at: Invocation) {
    let index = enter_item(at);
    if index != NONE {
        lay_down_whole(index, 0u);
    }
}

// A body that has been given a velocity for this start stays awake.
@compute @workgroup_size(variant::WORKGROUP)
fn start_asleep(at: Invocation) {
    let index = enter_body(at);
    if index == NONE || (tables::body(index).given & tables::STARTS_ASLEEP) == 0u {
        return;
    }
    var moves = false;
    let span = segments_of(index);
    for (var segment = span.x; segment < span.y; segment++) {
        let velocity = node::load(member(index, segment), node::VELOCITY);
        moves |= any((velocity.linear != vec3f()) | (velocity.angular != vec3f()));
    }
    if !moves {
        lay_down_whole(index, marks::DETACHED);
    }
}
