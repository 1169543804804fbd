// Each joint slot's parameters, its state, and what the step keeps for it between sweeps. Each of the three regions
// has some quads for each axis. An axis is named by its joint's slot times 8, plus its number.
import package::variant;
import package::common::{arena, math};
import package::common::bindings::params;
import package::common::constants::FAR;
import package::state::motor_state;
import package::state::node::Motion;

// The quads of a joint's state. SWITCH has whether the joint is enabled, and for how long it has been apart. The first
// joint of a tree also holds that tree's excess energy there, and whether it has any.
const SWITCH = 0u;
// Two quads: an impulse along each row in the latest substep.
const IMPULSES = 1u;
// The impulses of a ball joint's limits: twist, two swings and cone. A distance joint has the state of
// `joints/winch.wgsl` there instead.
const BALL_IMPULSES = 3u;
const WINCH = BALL_IMPULSES;
// Two quads: the mean force and torque on the child in the last step.
const REACTION = 4u;
const AXIS_STATES = 6u;
// Each axis has two quads. READING is the position without whole turns, those turns, the velocity, and the motor's mean
// effort.
const READING = 0u;
// Target position, target velocity and effort; then, in a tree, the effort of its friction and limits.
const COMMANDS = 1u;

// The quads of a joint's scratch memory. CARRIED is three: the joint's impulses that the nodes carry into the next
// substep.
const CARRIED = 0u;
// A quad for each axis: its position and velocity at the start of the substep, its motor's impulse so far, and its
// compliance.
const AXIS_WORK = 3u;
// The last two quads: the impulse on the child so far in this step.
const TOTAL = variant::JOINT_WORK_QUADS - 2u;

fn axis_id(slot: u32, number: u32) -> u32 {
    return 8u * slot + number;
}

fn table_quad(slot: u32) -> u32 {
    return arena::start(variant::JOINT_TABLE) + slot * variant::JOINT_TABLE_QUADS;
}

fn quad(slot: u32, field: u32) -> u32 {
    return arena::start(variant::JOINT_STATES) + slot * variant::JOINT_STATES_QUADS + field;
}

fn axis_quad(axis: u32, field: u32) -> u32 {
    return quad(axis / 8u, AXIS_STATES + 2u * (axis % 8u) + field);
}

// In MuJoCo's model: the quad of parameters whose x is an axis's inverse weight (`multibody/weights.wgsl`).
fn weight_quad(axis: u32) -> u32 {
    return arena::start(variant::AXIS_WEIGHTS) + axis / 8u * variant::AXIS_WEIGHTS_QUADS + axis % 8u;
}

fn parameters(slot: u32) -> JointParameters {
    return load_joint_parameters(table_quad(slot));
}

fn given_parameters(axis: u32) -> AxisParameters {
    return load_axis_parameters(table_quad(axis / 8u) + JOINT_PARAMETERS_QUADS + AXIS_PARAMETERS_QUADS * (axis % 8u));
}

fn is_on_curve(axis: u32) -> bool {
    return variant::MOTOR_DYNAMICS && !variant::IN_JOB && motor_state::applied(axis).w > 0.0;
}

// With the gains that this step gets, which are others while a motor is on its torque-speed curve.
fn axis_parameters(axis: u32) -> AxisParameters {
    var own = given_parameters(axis);
    if is_on_curve(axis) {
        own.max_effort = min(own.max_effort, motor_state::applied(axis).x);
        own.motor_stiffness = 0.0;
        own.motor_damping = motor_state::applied(axis).w;
    }
    return own;
}

fn max_speed(axis: u32) -> f32 {
    return given_parameters(axis).max_speed;
}

// The lowest effort of an axis's motor, given its highest. The table has FAR where none is set.
fn lowest_effort(axis: u32, highest: f32) -> f32 {
    if !variant::MIN_EFFORTS {
        return -highest;
    }
    let given = arena::load_table(arena::start(variant::MIN_EFFORTS_TABLE) + axis / 8u * variant::MIN_EFFORTS_TABLE_QUADS + axis % 8u).x;
    return select(min(given, highest), -highest, given >= FAR);
}

// The same in this step, where `highest` is that of `axis_parameters`.
fn min_effort(axis: u32, highest: f32) -> f32 {
    if variant::MIN_EFFORTS && is_on_curve(axis) {
        return max(lowest_effort(axis, given_parameters(axis).max_effort), -motor_state::applied(axis).x);
    }
    return lowest_effort(axis, highest);
}

// Until its event has been made, a joint that has broken has been apart for a negative time.
fn break_apart(slot: u32) {
    arena::store_front(quad(slot, SWITCH), vec2f(0.0, -f32(params.observes_events)));
}

fn take_break(slot: u32) -> bool {
    let has_broken = arena::load(quad(slot, SWITCH)).y < 0.0;
    if has_broken {
        arena::store_front(quad(slot, SWITCH), vec2f());
    }
    return has_broken;
}

fn is_enabled(slot: u32) -> bool {
    return arena::load(quad(slot, SWITCH)).x != 0.0;
}

fn motion(slot: u32, field: u32) -> Motion {
    let first = arena::load(quad(slot, field));
    return Motion(first.xyz, vec3f(first.w, arena::load(quad(slot, field) + 1u).xy));
}

fn set_motion(slot: u32, field: u32, value: Motion) {
    arena::store(quad(slot, field), vec4f(value.linear, value.angular.x));
    arena::store_front(quad(slot, field) + 1u, value.angular.yz);
}

fn reading(axis: u32) -> vec4f {
    return arena::load(axis_quad(axis, READING));
}

fn set_reading(axis: u32, value: vec4f) {
    arena::store(axis_quad(axis, READING), value);
}

fn commands(axis: u32) -> vec4f {
    return arena::load(axis_quad(axis, COMMANDS));
}

// The target position, the target velocity and the effort that this step gets.
fn applied_commands(axis: u32) -> vec3f {
    if variant::MOTOR_DYNAMICS && !variant::IN_JOB {
        return motor_state::applied(axis).xyz;
    }
    return commands(axis).xyz;
}

// Whole turns are kept apart, so that a wheel turns as smoothly after an hour as at the start.
fn position(of_reading: vec4f) -> f32 {
    return of_reading.x + math::TAU * of_reading.y;
}

fn wound(angle: f32, turns: f32) -> vec2f {
    let more = round(angle / math::TAU);
    return vec2f(angle - math::TAU * more, turns + more);
}

fn work(slot: u32, field: u32) -> vec4f {
    return bitcast<vec4f>(arena::load_scratch(arena::start(variant::JOINT_WORK) + slot * variant::JOINT_WORK_QUADS + field));
}

fn set_work(slot: u32, field: u32, value: vec4f) {
    arena::store_scratch(arena::start(variant::JOINT_WORK) + slot * variant::JOINT_WORK_QUADS + field, bitcast<vec4u>(value));
}

fn axis_work(axis: u32) -> vec4f {
    return work(axis / 8u, AXIS_WORK + axis % 8u);
}

fn set_axis_work(axis: u32, value: vec4f) {
    set_work(axis / 8u, AXIS_WORK + axis % 8u, value);
}

fn keeps_totals() -> bool {
    return variant::BREAKABLE || params.observes_joint_forces != 0u;
}

fn total(slot: u32) -> Motion {
    return Motion(work(slot, TOTAL).xyz, work(slot, TOTAL + 1u).xyz);
}

fn clear_total(slot: u32) {
    if keeps_totals() {
        add_to_total(slot, Motion(), true);
    }
}

fn add_to_total(slot: u32, impulse: Motion, is_first: bool) {
    let old = total(slot);
    set_work(slot, TOTAL, vec4f(impulse.linear + select(old.linear, vec3f(), is_first), 0.0));
    set_work(slot, TOTAL + 1u, vec4f(impulse.angular + select(old.angular, vec3f(), is_first), 0.0));
}
