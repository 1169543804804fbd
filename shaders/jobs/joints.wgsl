// Jobs that set joints' states, motor commands and actions, switch and restart joints, and measure their positions.
import package::variant;
import package::common::{arena, math, tables};
import package::common::bindings::params;
import package::common::constants::NONE;
import package::jobs::values;
import package::jobs::job::{enter, enter_item, enter_list, job, move_to_value, word, Invocation};
import package::joints::commit;
import package::state::{body, joint_state, joint_graph, motor_state, progress};

fn with_component(quad: vec4f, index: u32, value: f32) -> vec4f {
    return select(quad, vec4f(value), vec4u(index) == vec4u(0u, 1u, 2u, 3u));
}

fn set_commands(axis: u32, commands: vec4f) {
    // Only a changed command wakes the bodies, so that a policy that repeats its action lets a robot sleep.
    if variant::RESTING && any(commands.xyz != joint_state::commands(axis).xyz) {
        commit::announce(axis / 8u);
    }
    arena::store(joint_state::axis_quad(axis, joint_state::COMMANDS), commands);
}

fn set_command(axis: u32, which: u32, value: f32) {
    set_commands(axis, with_component(joint_state::commands(axis), which, value));
}

// Sets an axis's position. Only a hinge keeps its whole turns apart from its angle.
fn set_position(axis: u32, position: f32) {
    let joint = joint_graph::joint(axis / 8u);
    let is_hinge = joint_graph::hinges(joint) != 3u && (joint_graph::axis(joint, 3u) == axis || joint_graph::axis(joint, 4u) == axis);
    joint_state::set_reading(axis, vec4f(select(vec2f(position, 0.0), joint_state::wound(position, 0.0), is_hinge), joint_state::reading(axis).zw));
    set_command(axis, 3u, 0.0);
}

fn set_velocity(axis: u32, velocity: f32) {
    joint_state::set_reading(axis, with_component(joint_state::reading(axis), 2u, velocity));
}

// Sets a command, a position or a velocity. The job's items are axes.
fn write_axis(axis: u32) {
    if !values::is_sound() {
        return;
    }
    if job.operation == variant::SET_COMMAND {
        set_command(axis, job.command, values::number(0u));
    }
    if job.operation == variant::SET_AXIS_POSITION || job.operation == variant::SET_AXIS_STATE {
        set_position(axis, values::number(0u));
    }
    if job.operation == variant::SET_AXIS_VELOCITY || job.operation == variant::SET_AXIS_STATE {
        set_velocity(axis, values::number(u32(job.operation == variant::SET_AXIS_STATE)));
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn write_axes(at: Invocation) {
    let axis = enter_item(at);
    if axis != NONE {
        write_axis(axis);
    }
}

// Has motors whose dynamics have yet to begin start from their present commands. The job's items are axes.
@compute @workgroup_size(variant::WORKGROUP)
fn hold_commands(at: Invocation) {
    let axis = enter_item(at);
    if axis != NONE && motor_state::begun(axis) == 0u {
        arena::store(motor_state::quad(axis, motor_state::FIRST), vec4f(joint_state::commands(axis).xyz, 1.0));
    }
}

// Turns actions into motor commands. Items are actuators, whose records start at `job.records`. An axis's actuators
// share a quad, so one invocation adds them up. Only the first of each axis is an item, and the list at
// `job.successors` has each one's next, or NONE.
@compute @workgroup_size(variant::WORKGROUP)
fn apply_actions(at: Invocation) {
    var number = enter_item(at);
    if number == NONE {
        return;
    }
    let axis = load_actuator_record(job.records + ACTUATOR_RECORD_WORDS * number).axis;
    var sums = vec3f();
    var is_set = vec3f();
    // Each actuator's successor comes before it.
    var last = NONE;
    while number < last {
        let own = load_actuator_record(job.records + ACTUATOR_RECORD_WORDS * number);
        move_to_value(number);
        if values::is_sound() {
            let command = math::unit_axis(own.command);
            sums += command * (clamp(values::number(0u), own.range.x, own.range.y) * own.factor + own.offset);
            is_set += command;
        }
        last = number;
        number = word(job.successors + number);
    }
    set_commands(axis, select(joint_state::commands(axis), vec4f(sums, 0.0), vec4f(is_set, 0.0) > vec4f()));
}

fn switch_to(slot: u32, enabled: bool) {
    arena::store_front(joint_state::quad(slot, joint_state::SWITCH), vec2f(f32(enabled), 0.0));
    // Whether a joint is on decides whether its bodies collide, so the pairs must be found again.
    progress::set_counter(progress::PAIRS_STALE, 1u);
}

@compute @workgroup_size(variant::WORKGROUP)
fn switch_joints(at: Invocation) {
    let slot = enter_item(at);
    if slot != NONE {
        if joint_state::is_enabled(slot) != (values::bits(0u) != 0u) {
            commit::announce(slot);
        }
        switch_to(slot, values::bits(0u) != 0u);
    }
}

// Makes the affected joints what their parameters say at the start.
fn restart_joint(slot: u32) {
    if variant::RESTING && joint_graph::has(joint_graph::joint(slot), joint_graph::PRESENT) {
        commit::announce(slot);
    }
    for (var quad = 0u; quad < joint_state::AXIS_STATES; quad++) {
        arena::store(joint_state::quad(slot, quad), vec4f());
    }
    switch_to(slot, joint_state::parameters(slot).starts_enabled != 0.0);
    for (var number = 0u; number < joint_graph::record(slot).axis_count; number++) {
        let axis = joint_state::axis_id(slot, number);
        let own = joint_state::axis_parameters(axis);
        arena::store(joint_state::axis_quad(axis, joint_state::COMMANDS), vec4f(own.target_position, own.target_velocity, own.effort, 0.0));
        if variant::MOTOR_DYNAMICS {
            motor_state::restart(axis);
        }
        if job.keeps_motion == 0u {
            joint_state::set_reading(axis, vec4f(0.0, 0.0, own.start_velocity, 0.0));
            set_position(axis, own.start_position);
        }
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn restart_joints(at: Invocation) {
    let slot = enter_list(at, job.joint_count, job.joints);
    if slot != NONE {
        restart_joint(slot);
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn measure_joints(at: Invocation) {
    let slot = enter(at, params.joint_slots);
    if slot != NONE {
        let joint = joint_graph::joint(slot);
        if (joint.form & (joint_graph::PRESENT | joint_graph::COUPLING | joint_graph::ARTICULATED)) == joint_graph::PRESENT {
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

// Fills in the anchor and the rest rotation that a new joint leaves unset, from its bodies' present poses.
@compute @workgroup_size(variant::WORKGROUP)
fn capture_frames(at: Invocation) {
    let slot = enter_list(at, job.joint_count, job.joints);
    if slot == NONE {
        return;
    }
    let joint = joint_graph::joint(slot);
    let before = joint_state::parameters(slot);
    var own = before;
    if (job.unset_frames & PARENT_ANCHOR) != 0u {
        own.parent.anchor = transferred(before.child.anchor, joint.child, joint.parent);
    }
    if (job.unset_frames & CHILD_ANCHOR) != 0u {
        own.child.anchor = transferred(before.parent.anchor, joint.parent, joint.child);
    }
    if (job.unset_frames & REST_ROTATION) != 0u {
        let rest = math::compose(math::conjugate(body::load(joint.parent).rotation), body::load(joint.child).rotation);
        own.parent.rotation = normalize(math::compose(rest, before.child.rotation));
    }
    joint_state::store_joint_parameters(joint_state::table_quad(slot), own);
}
