// What each motor's dynamics keep from step to step, by `joint_state::axis_id`. A reset zeroes it.
import package::variant;
import package::common::arena;

// The commands that this step gets. If the motor is on its torque-speed curve, w is the curve's slope, and otherwise 0.
// Such a motor has no stiffness, and x is then the largest effort that it may have.
const APPLIED = 0u;
// The commands from before the dynamics began. If w is 0, they are the scene's.
const FIRST = 1u;
// In x: 0 until the dynamics begin, and then one more than the environment's step count at that time.
const BEGUN = 2u;
// The filtered commands, and the integral of the target velocity, at the start of an even step and of an odd one. A step
// that stalls is taken again, so it must not overwrite what it reads.
const LAGGED = 3u;
// The commands of step n are at ASKED + n % RING.
const ASKED = 5u;
// What an end effector asks in place of the commands: a target position; an effort; one of the constants that say how it
// steers; and the axis's posture, which is where it was when the effector got its target.
const STEERING = ASKED + RING;
const_assert STEERING + 1u == AXIS_QUADS;

fn quad(axis: u32, field: u32) -> u32 {
    return arena::start(variant::MOTOR_STATES) + axis / 8u * variant::MOTOR_STATES_QUADS + axis % 8u * AXIS_QUADS + field;
}

fn applied(axis: u32) -> vec4f {
    return arena::load(quad(axis, APPLIED));
}

fn begun(axis: u32) -> u32 {
    return arena::load_bits(quad(axis, BEGUN)).x;
}

fn steering(axis: u32) -> vec4f {
    return arena::load(quad(axis, STEERING));
}

fn steer(axis: u32, mode: u32, command: vec2f, posture: f32) {
    arena::store(quad(axis, STEERING), vec4f(command, f32(mode), posture));
}

fn parameters(axis: u32) -> MotorParameters {
    return load_motor_parameters(arena::start(variant::MOTOR_TABLE) + axis / 8u * variant::MOTOR_TABLE_QUADS + axis % 8u * MOTOR_PARAMETERS_QUADS);
}

fn restart(axis: u32) {
    arena::store(quad(axis, FIRST), vec4f());
    arena::store(quad(axis, BEGUN), vec4f());
}
