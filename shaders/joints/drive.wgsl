// All that acts along one axis (spring, damper, armature, motor, friction and limits), solved together in closed form.
// Free-form joints, trees and couplings all use it.
import package::variant;
import package::common::settings;
import package::common::bindings::params;
import package::common::constants::{FAR, JOINT_BIAS, JOINT_FIRMNESS, LIMIT_PUSH_SPIN};
import package::state::{joint_graph, joint_state};
import package::state::manifold::reciprocal;

// A linear law (x, y) gives the impulse x - y * v in a substep that ends at the velocity v.
struct Drive {
    passive: vec2f,
    motor: vec2f,
    // The motor's lowest and highest impulse, and then friction's largest.
    range: vec2f,
    friction: f32,
    limits: vec2f,
}

// An axis's parameters, with the motor's present commands in place of the initial ones.
fn parameters(axis: u32) -> joint_state::AxisParameters {
    var own = joint_state::axis_parameters(axis);
    let commands = joint_state::applied_commands(axis);
    own.target_position = commands.x;
    own.target_velocity = commands.y;
    own.effort = commands.z;
    return own;
}

// Whether nothing acts along the axis.
fn is_idle(axis: u32) -> bool {
    let own = parameters(axis);
    let passive = vec4f(own.friction, own.armature, own.stiffness, own.damping);
    let motor = vec4f(own.motor_stiffness, own.motor_damping, own.effort, max(joint_state::min_effort(axis, own.max_effort), 0.0));
    return all((passive == vec4f()) & (motor == vec4f())) && min(min(-own.limits.x, own.limits.y), own.max_speed) >= FAR;
}

// The laws of an axis, for a substep that starts at this position and velocity.
fn in_substep(given: joint_state::AxisParameters, min_effort: f32, position: f32, velocity: f32) -> Drive {
    let h = settings::substep;
    // Inertia keeps a stiff spring stable without the damping that backward Euler would add. A servo wants that
    // damping.
    let inertia = given.armature + h * h * given.stiffness / 3.0;
    let effort = given.effort + given.motor_stiffness * (given.target_position - position) + given.motor_damping * given.target_velocity;
    return Drive(
        vec2f(inertia * velocity - h * given.stiffness * (position - given.rest_position), inertia + h * given.damping),
        h * vec2f(effort, given.motor_damping + h * given.motor_stiffness),
        h * vec2f(min_effort, given.max_effort),
        h * given.friction,
        given.limits,
    );
}

// `in_substep` for an axis that is not in a tree. A rope's motor cannot push.
fn of_free_axis(axis: u32, position: f32, velocity: f32) -> Drive {
    let given = parameters(axis);
    var drive = in_substep(given, joint_state::min_effort(axis, given.max_effort), position, velocity);
    drive.range = min(drive.range, vec2f(most_push(axis)));
    return drive;
}

fn most_push(axis: u32) -> f32 {
    return select(FAR, 0.0, variant::DISTANCES && joint_graph::record(axis / 8u).is_rope != 0u);
}

// The lowest and highest velocity that the limits allow. They are speculative: a gap may close within the substep but
// no further. Only a biased sweep pushes back what is beyond a limit, and gently unless the limits are equal.
fn speeds(limits: vec2f, position: f32, turns: bool, biased: bool) -> vec2f {
    let gaps = min(vec2f(position - limits.x, limits.y - position), vec2f(1e15)) * settings::substep_rate;
    let back = select(vec2f(), JOINT_BIAS * gaps, biased);
    let gentle = max(back, vec2f(-select(params.max_push_speed, LIMIT_PUSH_SPIN, turns)));
    return select(select(gaps, gentle, gaps < vec2f()), back, limits.x == limits.y) * vec2f(-1.0, 1.0);
}

// Narrows a range of velocities to the axis's speed limit.
fn within_speed(allowed: vec2f, max_speed: f32) -> vec2f {
    return select(allowed, clamp(allowed, vec2f(-max_speed), vec2f(max_speed)), variant::SPEED_LIMITS);
}

// Returns the whole impulse and the motor's part, given the velocity without them.
fn impulses(drive: Drive, allowed: vec2f, unpushed: f32, compliance: f32) -> vec2f {
    let give = 1.0 / (1.0 + drive.passive.y * compliance);
    let w = compliance * give;
    let coasting = (unpushed + compliance * drive.passive.x) * give;
    let friction = clamp(-coasting * reciprocal(w) - clamp(drive.motor.x, drive.range.x, drive.range.y), -drive.friction, drive.friction);
    let braked = coasting + w * friction;
    let motor = clamp((drive.motor.x - drive.motor.y * braked) / (1.0 + drive.motor.y * w), drive.range.x, drive.range.y);
    let driven = braked + w * motor;
    let velocity = min(max(driven, allowed.x), allowed.y);
    let stopped = clamp(drive.motor.x - drive.motor.y * velocity, drive.range.x, drive.range.y);
    return vec2f((velocity - unpushed) * reciprocal(compliance), select(stopped, motor, velocity == driven));
}

// The impulse of a pair of limits alone.
fn limit_impulse(allowed: vec2f, unpushed: f32, compliance: f32) -> f32 {
    return (min(max(unpushed, allowed.x), allowed.y) - unpushed) * reciprocal(compliance);
}

const NO_LIMITS = vec2f(-FAR, FAR);

// One visit to an axis that is not in a tree.
struct Visit {
    axis: u32,
    position: f32,
    // What the position gains in this substep beyond what its velocity says.
    drift: f32,
    // How far the limits are from where they have been set.
    lag: f32,
    turns: bool,
    limited: bool,
    biased: bool,
    // Whether its limits give a little, as locked rows do. Rigid ones in series would shake a light body between them apart.
    gives: bool,
}

// Clears an axis's work before the first substep.
fn begin_step(axis: u32, velocity: f32) {
    joint_state::set_axis_work(axis, vec4f(0.0, velocity, 0.0, 0.0));
}

// Returns the axis's new impulse, given its present one.
fn solve(visit: Visit, impulse: f32, velocity: f32, compliance: f32) -> f32 {
    var kept = joint_state::axis_work(visit.axis);
    kept.x = select(kept.x, visit.position, visit.biased);
    let drive = of_free_axis(visit.axis, kept.x, kept.y);
    let limits = select(NO_LIMITS, drive.limits, visit.limited);
    let allowed = speeds(limits, visit.position - visit.lag, visit.turns, visit.biased) - visit.drift * settings::substep_rate;
    let unpushed = velocity - compliance * impulse;
    let max_speed = joint_state::max_speed(visit.axis);
    var found = impulses(drive, within_speed(allowed, max_speed), unpushed, compliance);
    let position = visit.position - visit.lag;
    if visit.gives && visit.biased && (position <= limits.x || position >= limits.y) {
        // They give only to the load from outside, and not to the axis's own motor.
        let borne = found.x - impulses(drive, within_speed(NO_LIMITS, max_speed), unpushed, compliance).x;
        found.x -= (1.0 - JOINT_FIRMNESS) * clamp(limit_impulse(allowed, unpushed, compliance), min(borne, 0.0), max(borne, 0.0));
    }
    found.x = min(found.x, most_push(visit.axis));
    if !visit.biased {
        kept.y = velocity + compliance * (found.x - impulse);
        kept.z += found.y;
    }
    joint_state::set_axis_work(visit.axis, vec4f(kept.xyz, compliance));
    return found.x;
}
