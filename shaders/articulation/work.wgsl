// What the step keeps for each segment, in world axes and about the segment's origin unless it says otherwise.
//
// A resident forest keeps it in private variables, which its constant indices turn into registers. Any other keeps it
// in scratch.
import package::plan;
import package::articulation::segments;
import package::common::{arena, math};
import package::common::constants::NONE;
import package::solver::node::{Motion, Response};

// The first ten rows outlast a substep.
const ROTATION = 0u;
// Two rows, like every motion. It lacks what CHANGE holds.
const VELOCITY = 1u;
// What constraints have given the link in this substep, about its centre of mass.
const PUSH = 3u;
// The sum of the link's turns in this step.
const SPUN = 5u;
// An axis's: position without whole turns, those turns, and velocity.
const STATE = 6u;
// An axis's impulses: from friction and limits, from the motor, from couplings, and the motor's in the whole step.
const IMPULSES = 7u;
// A root's: where the tree's centre of mass, or a base that is not dynamic, has got to from the root's start.
const DESTINATION = 6u;
// A root's: the tree's momentum, about its centre of mass.
const MOMENTUM = 7u;
// A root's: the energy that integration has added, whether that is known, the energy, and the scale of the velocities.
const LEDGER = 9u;

// From the root's origin.
const ORIGIN = 10u;
// From the origin to the link's centre of mass; then its mass.
const ARM = 11u;
// Two rows: its inertia about that centre.
const MOMENTS = 12u;
// The impulse of the link's velocity-dependent forces, about its centre of mass.
const BIAS = 14u;
// What the link's momentum would come to without its joints and constraints, likewise.
const FREE_MOMENTUM = 16u;
// What a walk hands down to a segment's children, and what they hand up to it.
const DOWNWARD = 18u;
const UPWARD = 20u;
// Six rows: the inertia of all that hangs from the segment, and later the segment's response to an impulse.
const MATRIX = 22u;
// Velocity that impulses have added and that has not been handed down yet. For a root it is a motion. For an axis it
// is the rate that it would gain if its parent gained none; then the impulse of its own rows in the current tour.
const CHANGE = 28u;

// From the parent's origin; then one over the inertia that the axis moves with its parent held.
const OFFSET = 30u;
// The direction; then the axis's compliance with its parent free.
const AXIS = 31u;
// The rate that the axis loses for each unit of velocity that its parent gains.
const GAIN = 32u;
// The velocity that its parent loses for a unit of impulse along the axis.
const RECOIL = 34u;
// The motor's law, its largest impulse, and friction's; then the limits, and whether the motor is in the inertia.
const DRIVE = 36u;
const LIMITS = 37u;

// A root's: how far it has moved; the tree's centre of mass and mass; two rows of
// the tree's inverse inertia; and a rigid motion that every segment is to gain.
const TRAVEL = 31u;
const WHOLE = 32u;
const WHOLE_MOBILITY = 33u;
const CORRECTION = 35u;
// A root's, at the end of a step: the highest speed that the joints give any link.
const FASTEST = 37u;

// How far the link's centre of mass moves in this substep; until that is known, how its path bends.
const STRIDE = 38u;

// Parameters. These three are the mount's, with the offset from the parent's origin even if that is a root.
const REST_OFFSET = 40u;
const REST_ROTATION = 41u;
const DIRECTION = 42u;
// ARM and MOMENTS in the link's own axes.
const OWN_ARM = 43u;
const OWN_MOMENTS = 44u;
// The impulse of gravity and the users' loads in a substep. The w of each row is the share of momentum that damping adds.
const LOAD = 46u;
// Four rows: the axis's `drive::Parameters`.
const AXIS_PARAMETERS = 48u;
// With water or air: their impulse in this substep. It has no potential, so it is kept out of LOAD.
const FLUID = 52u;

const_assert plan::SEGMENTS_ROWS == FLUID + select(0u, 2u, plan::MEDIA);

@if(resident) var<private> rows: array<vec4f, plan::RESIDENT_SEGMENTS * plan::SEGMENTS_ROWS>;

fn scratch_row(index: u32, field: u32) -> u32 {
    return arena::start(plan::SEGMENTS) + index * plan::SEGMENTS_ROWS + field;
}

fn load(index: u32, field: u32) -> vec4f {
    @if(resident) return rows[index * plan::SEGMENTS_ROWS + field];
    @if(!resident) return bitcast<vec4f>(arena::load_scratch(scratch_row(index, field)));
}

fn store(index: u32, field: u32, value: vec4f) {
    @if(resident) { rows[index * plan::SEGMENTS_ROWS + field] = value; }
    @if(!resident) arena::store_scratch(scratch_row(index, field), bitcast<vec4u>(value));
}

fn vector(index: u32, field: u32) -> vec3f {
    return load(index, field).xyz;
}

fn store_vector(index: u32, field: u32, value: vec3f) {
    store(index, field, vec4f(value, 0.0));
}

fn motion(index: u32, field: u32) -> Motion {
    return Motion(vector(index, field), vector(index, field + 1u));
}

fn store_motion(index: u32, field: u32, value: Motion) {
    store_vector(index, field, value.linear);
    store_vector(index, field + 1u, value.angular);
}

fn add_motion(index: u32, field: u32, value: Motion) {
    let old = motion(index, field);
    store_motion(index, field, Motion(old.linear + value.linear, old.angular + value.angular));
}

fn tensor(index: u32, field: u32) -> mat3x3f {
    return math::symmetric(vector(index, field), vector(index, field + 1u));
}

fn store_tensor(index: u32, field: u32, m: mat3x3f) {
    store_vector(index, field, vec3f(m[0].x, m[1].y, m[2].z));
    store_vector(index, field + 1u, vec3f(m[0].y, m[0].z, m[1].z));
}

fn unpack_matrix(a: vec4f, b: vec4f, c: vec4f, d: vec4f, e: vec4f, f: vec4f) -> Response {
    let coupling = mat3x3f(vec3f(a.w, b.w, c.w), e.xyz, vec3f(d.w, e.w, f.x));
    return Response(math::symmetric(a.xyz, b.xyz), math::symmetric(c.xyz, d.xyz), coupling);
}

fn matrix(index: u32) -> Response {
    return unpack_matrix(
        load(index, MATRIX), load(index, MATRIX + 1u), load(index, MATRIX + 2u),
        load(index, MATRIX + 3u), load(index, MATRIX + 4u), load(index, MATRIX + 5u),
    );
}

fn store_matrix(index: u32, m: Response) {
    store(index, MATRIX, vec4f(m.linear[0].x, m.linear[1].y, m.linear[2].z, m.coupling[0].x));
    store(index, MATRIX + 1u, vec4f(m.linear[0].y, m.linear[0].z, m.linear[1].z, m.coupling[0].y));
    store(index, MATRIX + 2u, vec4f(m.angular[0].x, m.angular[1].y, m.angular[2].z, m.coupling[0].z));
    store(index, MATRIX + 3u, vec4f(m.angular[0].y, m.angular[0].z, m.angular[1].z, m.coupling[2].x));
    store(index, MATRIX + 4u, vec4f(m.coupling[1], m.coupling[2].y));
    store(index, MATRIX + 5u, vec4f(m.coupling[2].z, vec3f()));
}

// These take an index that is not a constant. The segment's form must have the bits `wanted` of `mask`, which spares a
// resident forest the choice among all the others.
struct Among {
    mask: u32,
    wanted: u32,
}

const ALL = Among(0u, 0u);
const ROOTS = Among(segments::KIND_BITS, segments::ROOT);
const LINKS = Among(segments::HAS_BODY, segments::HAS_BODY);

fn is_chosen(segment: segments::Segment, among: Among, index: u32) -> bool {
    return (segment.form & among.mask) == among.wanted && segment.index == index;
}

fn pick(among: Among, index: u32, field: u32) -> vec4f {
    @if(!resident) return load(index, field);
    @if(resident) {
        var value = vec4f();
        #each down: value = select(value, load(segment.index, field), is_chosen(segment, among, index));
        return value;
    }
}

// It does nothing for NONE. A branch round it would cost a software driver a second choice for each register.
fn put(among: Among, index: u32, field: u32, value: vec4f) {
    @if(!resident) {
        if index != NONE {
            store(index, field, value);
        }
    }
    @if(resident) {
        #each down: store(segment.index, field, select(load(segment.index, field), value, segments::is_in_group(segment) && is_chosen(segment, among, index)));
    }
}

fn pick_motion(among: Among, index: u32, field: u32) -> Motion {
    return Motion(pick(among, index, field).xyz, pick(among, index, field + 1u).xyz);
}

fn pick_matrix(index: u32) -> Response {
    return unpack_matrix(
        pick(ALL, index, MATRIX), pick(ALL, index, MATRIX + 1u), pick(ALL, index, MATRIX + 2u),
        pick(ALL, index, MATRIX + 3u), pick(ALL, index, MATRIX + 4u), pick(ALL, index, MATRIX + 5u),
    );
}
