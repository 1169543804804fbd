// Jobs that write to joints and axes, and those that bring them up to date.
import package::plan;
import package::bodies::body;
import package::common::{arena, math, progress, tables};
import package::common::bindings::params;
import package::common::constants::NONE;
import package::jobs::job::{enter, enter_item, enter_list, job, move_to_value, word, Invocation};
import package::jobs::values;
import package::joints::{commit, linkage, state};

// What `capture_frames` is to take from the bodies' present poses.
const PARENT_ANCHOR = 1u;
const CHILD_ANCHOR = 2u;
const REST_ROTATION = 4u;

fn with_component(row: vec4f, index: u32, value: f32) -> vec4f {
    return select(row, vec4f(value), vec4u(index) == vec4u(0u, 1u, 2u, 3u));
}

fn set_commands(axis: u32, commands: vec4f) {
    // A policy that repeats its action lets a robot sleep.
    if plan::RESTING && any(commands.xyz != state::commands(axis).xyz) {
        commit::announce(axis / 8u);
    }
    arena::store(state::axis_row(axis, state::COMMANDS), commands);
}

fn set_command(axis: u32, which: u32, value: f32) {
    set_commands(axis, with_component(state::commands(axis), which, value));
}

// Only a hinge counts turns.
fn set_position(axis: u32, position: f32) {
    let joint = linkage::joint(axis / 8u);
    let is_hinge = linkage::hinges(joint) != 3u && (linkage::axis(joint, 3u) == axis || linkage::axis(joint, 4u) == axis);
    state::set_reading(axis, vec4f(select(vec2f(position, 0.0), state::wound(position, 0.0), is_hinge), state::reading(axis).zw));
    set_command(axis, 3u, 0.0);
}

fn set_velocity(axis: u32, velocity: f32) {
    state::set_reading(axis, with_component(state::reading(axis), 2u, velocity));
}

// Items are axes. For a command, `job.argument` says which.
@compute @workgroup_size(plan::WORKGROUP)
fn write_axes(at: Invocation) {
    let axis = enter_item(at);
    if axis == NONE || !values::is_sound() {
        return;
    }
    if job.operation == plan::SET_COMMAND {
        set_command(axis, job.argument, values::number(0u));
    }
    if job.operation == plan::SET_AXIS_POSITION || job.operation == plan::SET_AXIS_STATE {
        set_position(axis, values::number(0u));
    }
    if job.operation == plan::SET_AXIS_VELOCITY || job.operation == plan::SET_AXIS_STATE {
        set_velocity(axis, values::number(job.width - 1u));
    }
}

// Items are actuators. `job.flags` leads to six words for each: its axis, which command it sets, the range of its
// action, and the factor and offset that make the command. An axis's actuators share a row, so one invocation adds
// them up: `job.argument` leads to each one's next, or NONE, and the first of each axis is listed.
@compute @workgroup_size(plan::WORKGROUP)
fn apply_actions(at: Invocation) {
    var number = enter_item(at);
    if number == NONE {
        return;
    }
    let axis = word(job.flags + 6u * number);
    var sums = vec3f();
    var is_set = vec3f();
    while number != NONE {
        let entry = job.flags + 6u * number;
        let given = bitcast<vec4f>(vec4u(word(entry + 2u), word(entry + 3u), word(entry + 4u), word(entry + 5u)));
        move_to_value(number);
        if values::is_sound() {
            let command = math::unit_axis(word(entry + 1u));
            sums += command * (clamp(values::number(0u), given.x, given.y) * given.z + given.w);
            is_set += command;
        }
        number = word(job.argument + number);
    }
    set_commands(axis, select(state::commands(axis), vec4f(sums, 0.0), vec4f(is_set, 0.0) > vec4f()));
}

fn switch_to(slot: u32, enabled: bool) {
    arena::store_front(state::row(slot, state::SWITCH), vec2f(f32(enabled), 0.0));
    // It decides whether its bodies collide.
    progress::set_counter(progress::PAIRS_STALE, 1u);
}

@compute @workgroup_size(plan::WORKGROUP)
fn switch_joints(at: Invocation) {
    let slot = enter_item(at);
    if slot != NONE {
        if state::is_enabled(slot) != (values::bits(0u) != 0u) {
            commit::announce(slot);
        }
        switch_to(slot, values::bits(0u) != 0u);
    }
}

// Makes the affected joints what their parameters say at the start. If `job.operation` is SET_COMMAND, it keeps where
// they are and how they move.
@compute @workgroup_size(plan::WORKGROUP)
fn restart_joints(at: Invocation) {
    let slot = enter_list(at, job.joint_count, job.joints);
    if slot == NONE {
        return;
    }
    if plan::RESTING && linkage::has(linkage::joint(slot), linkage::PRESENT) {
        commit::announce(slot);
    }
    for (var row = 0u; row < state::AXIS_STATES; row++) {
        arena::store(state::row(slot, row), vec4f());
    }
    switch_to(slot, state::parameter(slot, state::CONE).y != 0.0);
    for (var number = 0u; number < linkage::details(slot).z; number++) {
        let axis = state::axis_id(slot, number);
        arena::store(state::axis_row(axis, state::COMMANDS), vec4f(state::axis_parameter(axis, state::START_COMMANDS).xyz, 0.0));
        if job.operation != plan::SET_COMMAND {
            let start = state::axis_parameter(axis, state::GAINS).zw;
            state::set_reading(axis, vec4f(0.0, 0.0, start.y, 0.0));
            set_position(axis, start.x);
        }
    }
}

@compute @workgroup_size(plan::WORKGROUP)
fn measure_joints(at: Invocation) {
    let slot = enter(at, params.joint_slots);
    if slot != NONE {
        let joint = linkage::joint(slot);
        if (joint.form & (linkage::PRESENT | linkage::COUPLING | linkage::ARTICULATED)) == linkage::PRESENT {
            commit::measure(joint, false);
        }
    }
}

// A point of one body, in the frame of another.
fn transferred(point: vec3f, source: u32, receiver: u32) -> vec3f {
    let a = body::load(source);
    let b = body::load(receiver);
    let offset = (a.center - b.center) + math::rotate(a.rotation, point - tables::body(source).center_of_mass);
    return math::rotate(math::conjugate(b.rotation), offset) + tables::body(receiver).center_of_mass;
}

// For a joint that is added to bodies which have moved. `job.argument` says what its description left unset.
@compute @workgroup_size(plan::WORKGROUP)
fn capture_frames(at: Invocation) {
    let slot = enter_list(at, job.joint_count, job.joints);
    if slot == NONE {
        return;
    }
    let joint = linkage::joint(slot);
    let on_parent = state::parameter(slot, state::PARENT_FRAME);
    let on_child = state::parameter(slot, state::CHILD_FRAME);
    if (job.argument & PARENT_ANCHOR) != 0u {
        arena::store_table(state::table_row(slot, state::PARENT_FRAME), vec4f(transferred(on_child.xyz, joint.child, joint.parent), on_parent.w));
    }
    if (job.argument & CHILD_ANCHOR) != 0u {
        arena::store_table(state::table_row(slot, state::CHILD_FRAME), vec4f(transferred(on_parent.xyz, joint.parent, joint.child), on_child.w));
    }
    if (job.argument & REST_ROTATION) != 0u {
        let rest = math::compose(math::conjugate(body::load(joint.parent).rotation), body::load(joint.child).rotation);
        arena::store_table(state::table_row(slot, state::PARENT_FRAME + 1u), normalize(math::compose(rest, state::parameter(slot, state::CHILD_FRAME + 1u))));
    }
}
