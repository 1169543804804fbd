// Jobs that apply forces and impulses to bodies, set their states, wake them and reset them. Those that change a public
// state are followed by `derive_bodies`.
import package::variant;
import package::common::{arena, math, settings, tables};
import package::common::bindings::{params, states, statuses, BodyState};
import package::common::constants::{FAR, NONE};
import package::jobs::values;
import package::jobs::job::{enter, enter_body, enter_item, job, move_to_item, Invocation};
import package::observe::accelerations;
import package::state::{body, character, joint_graph, loads, marks, node, progress, spatial};
import package::trees::{fields, work};

// The force or impulse in the job's value, and its moment about `center`. The value is a vector, and then the point in
// the world where it acts.
fn at_point(center: vec3f) -> node::Motion {
    return node::Motion(values::vector(0u), cross(values::vector(3u) - center, values::vector(0u)));
}

fn load_body(index: u32) {
    var load = node::Motion();
    if job.operation == variant::ADD_FORCE_AT_POINT {
        load = node::add(node::Motion(loads::force(index), loads::torque(index)), at_point(body::load(index).center));
    } else if job.operation != variant::CLEAR_FORCES {
        load = node::Motion(values::vector(0u), values::vector(0u));
    }
    if variant::RESTING && any((load.linear != vec3f()) | (load.angular != vec3f())) {
        marks::disturb(index, marks::RESTLESS);
    }
    if job.operation != variant::SET_TORQUE {
        loads::set_force(index, load.linear);
    }
    if job.operation != variant::SET_FORCE {
        loads::set_torque(index, load.angular);
    }
}

// Sets, adds to or clears forces and torques. Control loops call this at every step, so an invocation takes a run of
// `job.run_length` items.
@compute @workgroup_size(variant::WORKGROUP)
fn load_bodies(at: Invocation) {
    let run = enter(at, (job.item_count + job.run_length - 1u) / job.run_length);
    if run == NONE {
        return;
    }
    for (var place = run * job.run_length; place < min((run + 1u) * job.run_length, job.item_count); place++) {
        let index = move_to_item(place);
        if index != NONE && values::is_sound() {
            load_body(index);
        }
    }
}

// A body's velocity after the job's impulse. A link's impulse is only stored, for `push_trees` to apply.
fn pushed(index: u32, state: BodyState) -> node::Motion {
    let center = body::load(index).center;
    var impulse = node::Motion(values::vector(0u), vec3f());
    if job.operation == variant::APPLY_ANGULAR_IMPULSE {
        impulse = node::Motion(vec3f(), impulse.linear);
    } else if job.operation == variant::APPLY_IMPULSE_AT_POINT {
        impulse = at_point(center);
    }
    if joint_graph::segment_of(index) != NONE {
        work::store_motion(joint_graph::segment_of(index), fields::PUSH, impulse);
        impulse = node::Motion();
    }
    let arm = -math::rotate(state.rotation, tables::body(index).center_of_mass);
    let change = node::velocity_at(node::change_from(node::mobility(index, 1.0), vec3f(), impulse), arm);
    return node::add(node::Motion(state.linear_velocity, state.angular_velocity), change);
}

// The velocity that takes a body to a pose in `job.step_count` steps.
fn steered(index: u32, state: BodyState) -> node::Motion {
    let center = tables::body(index).center_of_mass;
    let rotation = values::quaternion();
    let arm = math::rotate(state.rotation, center);
    let rate = 1.0 / (f32(job.step_count) * settings::time_step);
    let shift = (values::vector(0u) - state.position) + (math::rotate(rotation, center) - arm);
    let turn = math::logarithm(math::compose(rotation, math::conjugate(state.rotation)));
    return node::velocity_at(node::Motion(shift * rate, turn * rate), -arm);
}

fn start_quad(index: u32) -> u32 {
    return arena::start(variant::STARTS) + index * variant::STARTS_QUADS;
}

// Starts a body slot afresh, with this state as the one that resets go back to.
fn begin_with(index: u32, state: BodyState) {
    arena::store_bits(start_quad(index), vec4u(bitcast<vec3u>(state.position), state.flags));
    arena::store(start_quad(index) + 1u, state.rotation);
    arena::store(start_quad(index) + 2u, vec4f(state.linear_velocity, 0.0));
    arena::store(start_quad(index) + 3u, vec4f(state.angular_velocity, 0.0));
    loads::restart(index);
    if variant::CHARACTERS {
        character::store(index, character::State());
    }
    if params.observes_accelerations != 0u {
        arena::store(accelerations::quad(index), vec4f());
        arena::store(accelerations::quad(index) + 1u, vec4f());
    }
}

fn drive_body(index: u32) {
    if !values::is_sound() {
        return;
    }
    var state = states[body::state_index(index)];
    var velocity = spatial::either(node::Motion(state.linear_velocity, state.angular_velocity), node::Motion(), loads::has_arrived(index));
    var is_steered = false;
    switch job.operation {
        case variant::APPLY_IMPULSE, variant::APPLY_ANGULAR_IMPULSE, variant::APPLY_IMPULSE_AT_POINT {
            if body::load(index).kind != body::DYNAMIC {
                return;
            }
            velocity = pushed(index, state);
        }
        case variant::SET_NEXT_POSE {
            if body::load(index).kind != body::KINEMATIC {
                return;
            }
            velocity = steered(index, state);
            loads::set_steps_left(index, job.step_count);
            is_steered = true;
        }
        case variant::SET_LINEAR_VELOCITY { velocity.linear = values::vector(0u); }
        case variant::SET_ANGULAR_VELOCITY { velocity.angular = values::vector(0u); }
        case variant::SET_STATE, variant::SET_START {
            state.position = values::vector(0u);
            state.flags = select(state.flags, values::bits(3u) & body::PUBLIC_FLAGS, job.operation == variant::SET_START);
            velocity = node::Motion(values::vector(8u), values::vector(12u));
        }
        case variant::SET_KIND, variant::SET_ENABLED, variant::SET_POSITION, variant::SET_POSE {
            switch job.operation {
                case variant::SET_KIND { state.flags = (state.flags & body::ENABLED) | values::bits(0u); }
                case variant::SET_ENABLED { state.flags = (state.flags & body::KIND_BITS) | select(0u, body::ENABLED, values::bits(0u) != 0u); }
                default { state.position = values::vector(0u); }
            }
            is_steered = (body::load(index).flags & body::STEERED) != 0u && (state.flags & body::KIND_BITS) == body::KINEMATIC;
        }
        default { values::refuse(); }
    }
    if job.quaternion != NONE && job.operation != variant::SET_NEXT_POSE {
        state.rotation = values::quaternion();
    }
    let moves = (state.flags & body::KIND_BITS) != body::FIXED;
    state.linear_velocity = select(vec3f(), velocity.linear, moves);
    state.angular_velocity = select(vec3f(), velocity.angular, moves);
    states[body::state_index(index)] = state;
    body::set_flag(index, body::STEERED, is_steered);
    if job.operation == variant::SET_START {
        begin_with(index, state);
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn drive_bodies(at: Invocation) {
    let index = enter_item(at);
    if index != NONE {
        drive_body(index);
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn wake_bodies(at: Invocation) {
    let index = enter_item(at);
    if index == NONE {
        return;
    }
    marks::disturb(index, marks::ROUSED | select(0u, marks::PUSHED, job.joint_changed != 0u));
    if body::load(index).asleep {
        body::set_flag(index, body::ASLEEP, false);
        states[body::state_index(index)].flags &= ~body::SHOWN_ASLEEP;
        node::set_motion_bound(index, FAR);
    }
}

// Resets the status, and puts each body in its starting state. `clear_regions` has zeroed the rest.
fn restart_body(index: u32) {
    if index == body::WORLD {
        let status = progress::status_index();
        statuses[status].steps = 0u;
        statuses[status].faults = 0u;
        statuses[status].contacts = 0u;
        statuses[status].notices = 0u;
        statuses[status].clock = job.time;
    } else {
        body::set_flag(index, body::PRIVATE_FLAGS, false);
        if variant::START_FORCES {
            loads::restart(index);
        }
        let quad = start_quad(index);
        let first = arena::load_bits(quad);
        states[body::state_index(index)] =
            BodyState(bitcast<vec3f>(first.xyz), first.w, arena::load(quad + 1u), arena::load(quad + 2u).xyz, arena::load(quad + 3u).xyz);
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn restart_bodies(at: Invocation) {
    let index = enter_body(at);
    if index != NONE {
        restart_body(index);
    }
}
