// The pass before a step that turns each motor's commands into those that the step gets: delayed, filtered, integrated,
// and held to the torque-speed curve.
import package::variant;
import package::common::{arena, math, settings, tables};
import package::common::bindings::params;
import package::common::constants::FAR;
import package::joints::{commit, encoder};
import package::state::{joint_graph, joint_state, motor_state, progress};

// A delay this near to a whole number of steps is that number.
const ROUNDING = 1e-4f;

// The commands of so many steps ago. `age` is the steps since the dynamics began.
fn asked(axis: u32, ago: u32, age: u32) -> vec3f {
    if ago > age {
        return first_commands(axis);
    }
    return arena::load(motor_state::quad(axis, motor_state::ASKED + (progress::steps() - ago) % motor_state::RING)).xyz;
}

fn first_commands(axis: u32) -> vec3f {
    let given = arena::load(motor_state::quad(axis, motor_state::FIRST));
    let own = joint_state::given_parameters(axis);
    return select(vec3f(own.target_position, own.target_velocity, own.effort), given.xyz, given.w != 0.0);
}

fn delayed(axis: u32, delay: f32, age: u32) -> vec3f {
    let steps = delay / settings::time_step;
    let whole = floor(steps + ROUNDING);
    // A call may have shortened the time step.
    if whole >= f32(motor_state::RING - 1u) {
        progress::raise(progress::INVALID_INPUT);
    }
    let later = asked(axis, u32(whole), age);
    return later + (asked(axis, u32(whole) + 1u, age) - later) * select(steps - whole, 0.0, steps - whole < ROUNDING);
}

// The inverse inertia along an axis. The rigid model has only an upper bound, from the joint's two bodies.
fn lightness(axis: u32, armature: f32) -> f32 {
    let joint = joint_graph::joint(axis / 8u);
    if variant::MUJOCO && (joint.form & (joint_graph::ARTICULATED | joint_graph::COUPLING)) != 0u {
        return max(arena::load_table(joint_state::weight_quad(axis)).x, 1e-24);
    }
    let ends = joint_graph::bodies(joint);
    let turns = any(vec3u(joint_graph::axis(joint, 3u), joint_graph::axis(joint, 4u), joint_graph::axis(joint, 5u)) == vec3u(axis));
    let parent = tables::body(ends.x);
    let child = tables::body(ends.y);
    let inertias = select(vec2f(parent.mass, child.mass), vec2f(math::min3(parent.moments), math::min3(child.moments)), turns);
    let inverses = select(vec2f(), 1.0 / max(inertias, vec2f(1e-24)), inertias > vec2f());
    let own = select(1.0 / max(inverses.x + inverses.y, 1e-24), 0.0, joint_graph::has(joint, joint_graph::COUPLING));
    return 1.0 / max(own + armature, 1e-24);
}

// Where the commands ask for more than the curve gives, the curve itself is the step's law: an effort and a damping.
// That damping is implicit. A motor that could reach the curve within the step gets that law too, but with no more
// effort than it asks for now.
fn on_curve(axis: u32, own: motor_state::MotorParameters, commands: vec3f, has_gains: bool) -> vec4f {
    var law = joint_state::given_parameters(axis);
    law.motor_stiffness *= f32(has_gains);
    law.motor_damping *= f32(has_gains);
    let stall = select(own.stall_effort, law.max_effort, own.stall_effort >= FAR);
    if stall >= FAR {
        return vec4f(commands, 0.0);
    }
    let now = encoder::read(axis);
    let slope = select(stall / own.no_load_speed, 0.0, own.no_load_speed >= FAR);
    let unlimited = commands.z + law.motor_stiffness * (commands.x - now.x) + law.motor_damping * (commands.y - now.y);
    let wanted = clamp(unlimited, joint_state::lowest_effort(axis, law.max_effort), law.max_effort);
    let at_rest = wanted + slope * now.y;
    if abs(at_rest) > stall {
        return vec4f(FAR, 0.0, sign(at_rest) * stall, max(slope, 1e-30));
    }
    // The speed that a unit of effort adds in a step; and the mean effort of the step, without the curve and on it.
    let gain = lightness(axis, law.armature) * settings::time_step;
    let is_servo_implicit = !variant::MUJOCO || variant::IMPLICIT;
    let easing = select(0.0, law.motor_damping + select(settings::time_step, 0.0, variant::MUJOCO) * law.motor_stiffness, is_servo_implicit);
    let free = min(abs(wanted), abs(unlimited) / (1.0 + gain * easing));
    let bound = (stall - sign(wanted) * slope * now.y) / (1.0 + gain * slope);
    if free <= bound || bound <= 0.0 {
        return vec4f(commands, 0.0);
    }
    if variant::MUJOCO {
        // There an effort at its limit is explicit. So the law is the line from the effort now to that end on the curve.
        let chord = max((abs(wanted) - bound) / (gain * bound), 1e-30);
        return vec4f(FAR, 0.0, wanted + chord * now.y, chord);
    }
    return vec4f(abs(wanted), 0.0, sign(wanted) * stall, slope);
}

// A motor that is to have no gains gets the law of a curve with no slope.
fn apply(axis: u32, law: vec4f, has_gains: bool, announces: bool) {
    let applied = select(vec4f(FAR, 0.0, law.z, 1e-30), law, has_gains || law.w > 0.0);
    if announces && any(applied != motor_state::applied(axis)) {
        commit::announce(axis / 8u);
    }
    arena::store(motor_state::quad(axis, motor_state::APPLIED), applied);
}

fn respond(axis: u32) {
    let own = motor_state::parameters(axis);
    var commands = joint_state::commands(axis).xyz;
    var mode = motor_state::UNSTEERED;
    if params.effector_count > 0u {
        let steering = motor_state::steering(axis);
        mode = u32(steering.z);
        commands = select(vec3f(steering.x, 0.0, steering.y), commands, mode == motor_state::UNSTEERED);
    }
    let has_gains = mode != motor_state::BY_EFFORT;
    if own.delay + own.filter_time + own.integration == 0.0 && min(own.stall_effort, own.no_load_speed) >= FAR {
        apply(axis, vec4f(commands, 0.0), has_gains, mode != motor_state::UNSTEERED);
        motor_state::restart(axis);
        return;
    }
    let steps = progress::steps();
    if motor_state::begun(axis) == 0u {
        arena::store_bits(motor_state::quad(axis, motor_state::BEGUN), vec4u(steps + 1u, 0u, 0u, 0u));
    }
    let age = steps + 1u - motor_state::begun(axis);
    arena::store(motor_state::quad(axis, motor_state::ASKED + steps % motor_state::RING), vec4f(commands, 0.0));
    commands = delayed(axis, own.delay, age);

    let lagged = select(arena::load(motor_state::quad(axis, motor_state::LAGGED + steps % 2u)), vec4f(first_commands(axis), 0.0), age == 0u);
    var next = vec4f(commands, 0.0);
    if own.filter_time > 0.0 {
        next = vec4f(commands + (lagged.xyz - commands) * exp(-settings::time_step / own.filter_time), 0.0);
        commands = lagged.xyz;
    }
    if own.integration > 0.0 {
        let position = clamp(commands.x + lagged.w, own.target_limits.x, own.target_limits.y);
        next.w = clamp(position + own.integration * commands.y * settings::time_step, own.target_limits.x, own.target_limits.y) - commands.x;
        commands = vec3f(position, 0.0, commands.z);
    }
    arena::store(motor_state::quad(axis, motor_state::LAGGED + (steps + 1u) % 2u), next);

    apply(axis, on_curve(axis, own, commands, has_gains), has_gains, true);
}

@compute @workgroup_size(variant::WORKGROUP)
fn apply_dynamics(@builtin(global_invocation_id) id: vec3u) {
    let slot = arena::enter_item(id);
    if slot < params.joint_slots && progress::is_due() {
        for (var number = 0u; number < joint_graph::record(slot).axis_count; number++) {
            respond(joint_state::axis_id(slot, number));
        }
    }
}
