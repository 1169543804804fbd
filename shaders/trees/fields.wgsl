// What the rigid model keeps for each segment, beside the fields of `trees/work.wgsl`.
//
// Origins are measured from where the base's centre of mass was as the step began, so that a tree far from the world's
// origin keeps its precision. A base's own origin is that centre.
import package::variant;
import package::common::settings;
import package::state::joint_state;
import package::state::node::{Motion, Response};
import package::trees::work;

// Once a tree has been factored, these quads hold each segment's response (inverse inertia) at its origin.
const RESPONSE = work::HANDED_INERTIA;
// The change of velocity that a walk hands down to a segment's children, and the impulse that they hand up.
const DOWNWARD = work::CHANGE;
const UPWARD = work::HANDED_IMPULSE;

// Added inertia: x on the axis, from its armature, spring and damper; y on the link's rotation, for its tension.
const ADDED = work::DRIVE;

// The impulse that constraints have given the link in this substep, about its centre of mass.
const PUSH = work::SHARED_FIELDS;
// The impulse of the link's velocity-dependent forces, about its centre of mass.
const BIAS = PUSH + 2u;
// How far the link's centre of mass moves in this substep; until that is known, how its path bends.
const DELTA = PUSH + 4u;
// The sum of the link's turns in this step.
const SPUN = PUSH + 6u;

// For `articulation/reactions.wgsl`: the linear impulse that a segment hands up.
const COUNTED = work::EARLIER;

// From here on, a segment with an axis and a base use the same quads for different fields. The axis's come first.
const EITHER = PUSH + 7u;

// Four quads: what `drive::parameters` gives.
const AXIS_PARAMETERS = EITHER;
// The impulses of friction and limits, of the motor, and of couplings; then the motor's in the whole step.
const IMPULSES = EITHER + 4u;
// The motor's linear law (xy, as in `drive::Drive`), its highest impulse, and friction's highest impulse.
const MOTOR = EITHER + 5u;
// The limits; whether the motor is in the inertia; and the change of impulse in the current tour.
const LIMITS = EITHER + 6u;
// Two quads: the velocity that the parent loses for a unit impulse along the axis. The first w is the axis's inverse
// effective mass.
const RECOIL = EITHER + 7u;

// The motor's lowest effort, if the scene has any such.
const MIN_EFFORT = EITHER + 9u;

// The fields of a base. This one is where its centre of mass was as the step began.
const START_CENTER = EITHER;
// Where the tree's centre of mass must be, and what that adds to every origin.
const DESTINATION = EITHER + 1u;
const SHIFT = EITHER + 2u;
// The tree's centre of mass as it has been placed, and its mass.
const WHOLE = EITHER + 3u;
// Two quads each, about that centre: the tree's momentum without this substep's PUSH, and the sum of that PUSH.
const MOMENTUM = EITHER + 4u;
const WHOLE_PUSH = EITHER + 6u;
// The tree's energy accounts. x: the energy that integration has added. y: 0 if x is not known, or else the scale of
// the velocities with which the step ended. z: the energy. w: the scale of the velocities in the next move.
const LEDGER = EITHER + 8u;
// Two quads: a rigid motion that every segment is to gain, at the place from which origins are measured.
const CORRECTION = EITHER + 9u;
// Two quads: velocity that impulses have added, and that has not been handed down yet. An axis has its whitened rate.
const PENDING = work::GAIN;
// Whether a motor of the tree must be taken out of the inertia (`motors::must_unfold`).
const OVERLOADED = work::EARLIER;
// At the end of a step: the highest speed that the joints give any link.
const FASTEST = work::SLOPES;

// Two more quads of any segment, if the scene bounces: the part of PUSH that impacts gave, which no warm start repeats.
const IMPACT = CORRECTION + 2u;

const_assert variant::SEGMENTS_QUADS == IMPACT + select(0u, 2u, variant::RESTITUTION) + select(0u, 13u, variant::ADDED_TO_LINKS);

fn response(index: u32) -> Response {
    return work::matrix(index, RESPONSE);
}

fn parameter_quad(index: u32, number: u32) -> vec4u {
    return bitcast<vec4u>(work::load(index, AXIS_PARAMETERS + number));
}

fn axis_parameters(index: u32) -> joint_state::AxisParameters {
    return joint_state::unpack_axis_parameters(array(parameter_quad(index, 0u), parameter_quad(index, 1u), parameter_quad(index, 2u), parameter_quad(index, 3u)));
}

fn store_axis_parameters(index: u32, own: joint_state::AxisParameters) {
    let quads = joint_state::pack_axis_parameters(own);
    work::store(index, AXIS_PARAMETERS, bitcast<vec4f>(quads[0]));
    work::store(index, AXIS_PARAMETERS + 1u, bitcast<vec4f>(quads[1]));
    work::store(index, AXIS_PARAMETERS + 2u, bitcast<vec4f>(quads[2]));
    work::store(index, AXIS_PARAMETERS + 3u, bitcast<vec4f>(quads[3]));
}

// The motor's lowest and highest impulse in this substep.
fn motor_range(index: u32) -> vec2f {
    let highest = work::load(index, MOTOR).z;
    return vec2f(select(-highest, work::load(index, MIN_EFFORT).x * settings::substep, variant::MIN_EFFORTS), highest);
}

fn max_speed(index: u32) -> f32 {
    return axis_parameters(index).max_speed;
}

fn center(index: u32) -> vec3f {
    return work::vector(index, work::ORIGIN) + work::vector(index, work::ARM);
}

// Moves a velocity from the segment's origin to its link's centre of mass.
fn at_center(index: u32, motion: Motion) -> Motion {
    return Motion(motion.linear + cross(motion.angular, work::vector(index, work::ARM)), motion.angular);
}
