// A tree's motors, integrated implicitly. One that is within its effort limit is *folded* into the inertia, as springs
// and dampers are. It is then exact at any gain, and every constraint feels it. One that is saturated is a constant
// impulse, and a constraint row.
//
// An impact can overload a folded motor. Its row then takes off the excess, unless the motor is stiff. In that case the
// impact's impulse was sized for a heavy link, and would fling the light one that is left. So a stiff motor is
// unfolded, and the relaxing sweep takes that impulse back.
import package::variant;
import package::common::settings;
import package::joints::drive;
import package::state::{joint_state, node, spatial};
import package::trees::{dynamics, fields, model, work};

// A motor is stiff if it is more than this share of the inertia that its axis moves.
const STIFF_SHARE = 0.5f;
// A motor that is within this share of its limit is at it, but for rounding.
const SATURATED_SHARE = 1e-3f;

fn within(range: vec2f, impulse: f32) -> f32 {
    return clamp(impulse, range.x, range.y);
}

fn is_folded(index: u32) -> bool {
    return work::load(index, fields::LIMITS).z != 0.0;
}

// Of the inertia that the axis moves, the share that is a folded motor.
fn share(index: u32) -> f32 {
    return select(0.0, work::load(index, fields::MOTOR).y * work::load(index, fields::RECOIL).w, is_folded(index));
}

// What the axis adds to the inertia.
fn inertia(index: u32) -> f32 {
    return work::load(index, fields::ADDED).x + select(0.0, work::load(index, fields::MOTOR).y, is_folded(index));
}

// Returns the impulse along the axis at its present velocity. `whole` is all that hangs from it.
fn begin_substep(segment: model::Segment, whole: dynamics::Articulated) -> f32 {
    let index = segment.index;
    let now = work::load(index, work::STATE);
    let parameters = fields::axis_parameters(index);
    let min_effort = select(-parameters.max_effort, work::load(index, fields::MIN_EFFORT).x, variant::MIN_EFFORTS);
    let law = drive::in_substep(parameters, min_effort, joint_state::position(now), 0.0);
    let last = work::load(index, fields::IMPULSES);
    let others = law.passive.x - settings::substep * parameters.damping * now.z + last.x + last.z;
    let motor = select(law.motor, vec2f(within(law.range, law.motor.x), 0.0), law.motor.y == 0.0);
    let wanted = motor.x - motor.y * now.z;
    // Predicts the motor's impulse as if the parent were held still.
    let direction = model::along(segment, work::vector(index, work::DIRECTION), 1.0);
    let moved = max(spatial::inner(direction, spatial::apply(whole.inertia, direction)), 0.0) + law.passive.y;
    let expected = wanted - motor.y * (wanted + others + spatial::inner(direction, whole.impulse)) / max(moved + motor.y, 1e-30);
    let bound = within(law.range, wanted);
    let stays_saturated = wanted != bound && (last.y - bound) * sign(wanted - bound) >= -SATURATED_SHARE * abs(bound);
    let folded = !stays_saturated && expected == within(law.range, expected);
    let saturated = select(within(law.range, select(expected, wanted, stays_saturated)), 0.0, folded);
    work::store(index, fields::IMPULSES, vec4f(last.x, saturated, last.zw));
    work::store(index, fields::MOTOR, vec4f(motor, law.range.y, law.friction));
    work::store(index, fields::LIMITS, vec4f(select(law.limits, drive::NO_LIMITS, model::kind(segment) >= model::BALL), f32(folded), 0.0));
    work::store(index, fields::ADDED, vec4f(law.passive.y, work::load(index, fields::ADDED).yzw));
    return others + select(saturated, wanted, folded);
}

// The impulse that brings a folded motor within its limit, at this velocity and with the last relief in place.
fn relief(index: u32, velocity: f32) -> f32 {
    let given = work::load(index, fields::MOTOR);
    let own = share(index);
    let unrelieved = given.x - given.y * velocity + work::load(index, fields::IMPULSES).y * own;
    return select(0.0, (within(fields::motor_range(index), unrelieved) - unrelieved) / (1.0 - own), is_folded(index) && own <= STIFF_SHARE);
}

// A folded motor's impulse without its effort limit. `rows::catch_up` must have updated the axis's rate.
fn unlimited(index: u32) -> f32 {
    let given = work::load(index, fields::MOTOR);
    return given.x - given.y * work::load(index, work::STATE).z;
}

// What the axis's inverse inertia would gain if it were stopped dead, since a folded motor resists only up to its limit.
fn give_when_stopped(index: u32) -> f32 {
    let speed = abs(work::load(index, work::STATE).z);
    let range = fields::motor_range(index);
    let headroom = max(min(range.y - unlimited(index), unlimited(index) - range.x), 0.0);
    let lost = share(index) * saturate(1.0 - headroom / max(speed * work::load(index, fields::MOTOR).y, 1e-30));
    return work::load(index, fields::RECOIL).w * lost / max(1.0 - lost, 1e-3);
}

// A link's response at its centre of mass, to something that stops it dead.
fn response_when_stopped(link: u32) -> node::Response {
    var response = spatial::response_at(fields::response(link), work::vector(link, work::ARM));
    for (var above = model::segment(link); variant::DRIVES && !model::is_base(above); above = model::segment(above.parent)) {
        if model::has_freedom(above) {
            let at_origin = model::along(above, work::vector(above.index, work::DIRECTION), 1.0);
            let motion = node::velocity_at(at_origin, fields::center(link) - work::vector(above.index, work::ORIGIN));
            response = spatial::plus_outer(response, motion, spatial::scale(motion, give_when_stopped(above.index)));
        }
    }
    return response;
}

fn must_unfold(index: u32) -> bool {
    return share(index) > STIFF_SHARE && unlimited(index) != within(fields::motor_range(index), unlimited(index));
}

// Marks a folded motor as saturated. Returns the impulse that takes back its excess.
fn unfold(index: u32) -> f32 {
    let saturated = within(fields::motor_range(index), unlimited(index));
    let impulses = work::load(index, fields::IMPULSES);
    work::store(index, fields::IMPULSES, vec4f(impulses.x, saturated, impulses.zw));
    work::store(index, fields::LIMITS, work::load(index, fields::LIMITS) * vec4f(1.0, 1.0, 0.0, 1.0));
    return saturated - unlimited(index);
}

fn end_substep(index: u32) {
    let old = work::load(index, fields::IMPULSES);
    let motor = within(fields::motor_range(index), old.y + select(0.0, unlimited(index), is_folded(index)));
    work::store(index, fields::IMPULSES, vec4f(old.x, motor, old.z, old.w + motor));
}
