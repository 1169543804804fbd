// The working memory of the articulated-body algorithm, for each segment, axis and path. Vectors are in world axes, and
// about the segment's origin.
//
// It is in scratch memory, except in an unrolled kernel. There the flattener holds it in registers, and in memory too
// where a loop reaches it (`columns.rs` in `tumble-flatten`).
import package::variant;
import package::common::{arena, math};
import package::state::joint_state;
import package::state::node::{Motion, Response};
import package::trees::model;

// For a freedom: its position without whole turns, those turns, and its rate. The slides of a floating base have the
// base's `node::residual` for their positions. For a base: its position; then one more than the steps left until it
// reaches the pose that it is steered to, or 0 if it is not steered.
const STATE = 0u;
// A base's rotation.
const ORIENTATION = 1u;
// STATE and ORIENTATION as the substep began, for Runge-Kutta. The rigid model keeps its starting VELOCITY here.
const START = 2u;
// For a freedom: Runge-Kutta's weighted sums of its rates and of their changes, and how far it is from its start.
const SLOPES = 4u;

// In the link's own axes: from the origin to its centre of mass, then its mass; two quads of its inertia about that
// centre. The w of the first is 1 if forces move the segment, and otherwise 0.
const OWN_ARM = 5u;
const OWN_MOMENTS = 6u;
// Two quads: gravity and the users' loads, on the centre of mass. The w of each is the rate of damping.
const LOAD = 8u;

const ROTATION = 10u;
// The segment's origin, from the world's and from its parent's.
const ORIGIN = 11u;
const OFFSET = 12u;
const DIRECTION = 13u;
// For an articulation's base: its origin in its body's frame.
const PIVOT = DIRECTION;
// Two quads, like every motion.
const VELOCITY = 14u;
// The velocity-product acceleration: the segment's acceleration if no rate changed.
const COASTING = 16u;

// OWN_ARM and OWN_MOMENTS in world axes.
const ARM = 18u;
const MOMENTS = 19u;
// The impulse of all forces on the link in a substep, with those that its velocity causes.
const IMPULSE = 21u;
// For a freedom: the impulse along it, its armature, and the inertia that stands for its implicit damping.
const DRIVE = 23u;

// What a segment hands up, about its parent's origin: six quads of articulated-body inertia, and an impulse.
const HANDED_INERTIA = 24u;
const HANDED_IMPULSE = 30u;
// The momentum of one unit of whitened rate (Featherstone's U / sqrt(D)). The first w is 1 / sqrt(D).
const GAIN = 32u;
// The change of the whitened rate, in which the mass matrix is the identity.
const WHITENED = 34u;
// WHITENED before the latest sweep, without Nesterov's momentum and with it.
const EARLIER = 35u;
// After the sweeps: 1 if the link touches a free body; and 1 if it touches anything else that moves.
const TOUCHES = EARLIER;
// The change of velocity. The first w is that of the rate.
const CHANGE = 36u;
// The load of water and air, about the centre of mass; later, the impulse that the segment has had from its parent.
const FLUID = 38u;
const REACTION = 38u;

// The rigid model has more from here on (`trees/fields.wgsl`).
const SHARED_FIELDS = 40u;
const_assert variant::SEGMENT_WORK_QUADS == SHARED_FIELDS;

// Only in the unrolled step in joint space: the body's flags when its parameters were loaded.
const FLAGS = SHARED_FIELDS;
// STATE and ORIENTATION as the step began, and the six impulses that a block hands up.
const SAVED = FLAGS + 1u;
const HANDED_ROWS = SAVED + 2u;
const SEGMENT_FIELDS = select(variant::SEGMENTS_QUADS, HANDED_ROWS + 12u, variant::JOINT_SPACE);

// The fields of an axis start with the first three quads of its `joint_state::AxisParameters`.
const PARAMETERS = 0u;
// Two quads: the limits' `softness::Spring`. The last number is the axis's inverse weight.
const SOFTNESS = 3u;
// Friction's damping and regularisation.
const FRICTION_SOFTNESS = 5u;
// The impulses of friction and of the limits: after the last sweep, and after the one before.
const IMPULSES = 6u;
// Each has the change of rate that the row aims at, its regularisation, and its least and greatest impulse.
const FRICTION_ROW = 7u;
const LIMIT_ROW = 8u;
// The axis's inverse effective mass; then for a ball's cone, the direction of the ball's turn.
const RESPONSE = 9u;
// Entry n of the list of axes that have a constraint row is kept with axis n.
const LISTED = 10u;
const EFFORT = 11u;
// The axis's speed limit, and its rate as the evaluation began.
const SPEED = 12u;
// The motor's effort at position and rate 0, and its lowest effort.
const COMMAND = 13u;
// Only unrolled: IMPULSES and EFFORT as the step began.
const SAVED_IMPULSES = 14u;
const AXIS_FIELDS = 15u;
const_assert variant::AXIS_WORK_QUADS == SAVED_IMPULSES;

@if(unrolled) var<private> segments: array<array<vec4f, variant::UNROLLED_SEGMENTS>, SEGMENT_FIELDS>;
@if(unrolled) var<private> axes: array<array<vec4f, variant::UNROLLED_AXES>, AXIS_FIELDS>;
@if(unrolled) var<private> paths: array<f32, variant::UNROLLED_PATHS>;

// The first two quads hold what a looped step carries from one dispatch to the next.
fn load_quad(quad: u32) -> vec4f {
    return bitcast<vec4f>(arena::load_scratch(arena::start(variant::MULTIBODY_WORK) + quad));
}

fn store_quad(quad: u32, value: vec4f) {
    arena::store_scratch(arena::start(variant::MULTIBODY_WORK) + quad, bitcast<vec4u>(value));
}

fn segment_quad(index: u32, field: u32) -> u32 {
    let in_joint_space = arena::start(variant::MULTIBODY_WORK) + 2u + index * variant::SEGMENT_WORK_QUADS;
    return select(arena::start(variant::SEGMENTS) + index * variant::SEGMENTS_QUADS, in_joint_space, variant::JOINT_SPACE) + field;
}

fn load(index: u32, field: u32) -> vec4f {
    @if(unrolled) return segments[field][index];
    @if(!unrolled) return bitcast<vec4f>(arena::load_scratch(segment_quad(index, field)));
}

fn store(index: u32, field: u32, value: vec4f) {
    @if(unrolled) { segments[field][index] = value; }
    @if(!unrolled) arena::store_scratch(segment_quad(index, field), bitcast<vec4u>(value));
}

fn of_axis(number: u32, field: u32) -> vec4f {
    @if(unrolled) return axes[field][number];
    @if(!unrolled) return load_quad(model::header().axis_work + number * variant::AXIS_WORK_QUADS + field);
}

fn store_axis(number: u32, field: u32, value: vec4f) {
    @if(unrolled) { axes[field][number] = value; }
    @if(!unrolled) store_quad(model::header().axis_work + number * variant::AXIS_WORK_QUADS + field, value);
}

fn parameter_quad(number: u32, quad: u32) -> vec4u {
    return bitcast<vec4u>(of_axis(number, PARAMETERS + quad));
}

// Without the motor's commands and the highest speed.
fn axis_parameters(number: u32) -> joint_state::AxisParameters {
    return joint_state::unpack_axis_parameters(array(parameter_quad(number, 0u), parameter_quad(number, 1u), parameter_quad(number, 2u), vec4u()));
}

fn store_axis_parameters(number: u32, own: joint_state::AxisParameters) {
    let quads = joint_state::pack_axis_parameters(own);
    store_axis(number, PARAMETERS, bitcast<vec4f>(quads[0]));
    store_axis(number, PARAMETERS + 1u, bitcast<vec4f>(quads[1]));
    store_axis(number, PARAMETERS + 2u, bitcast<vec4f>(quads[2]));
}

// What a unit impulse along a segment's freedom gives each whitened rate on its path.
fn on_path(path: u32, depth: u32) -> f32 {
    @if(unrolled) return paths[path + depth];
    @if(!unrolled) return load_quad(model::header().path_work + path + depth).x;
}

fn store_on_path(path: u32, depth: u32, value: f32) {
    @if(unrolled) { paths[path + depth] = value; }
    @if(!unrolled) store_quad(model::header().path_work + path + depth, vec4f(value, vec3f()));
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
    store_with_spare(index, field, value, 0.0);
}

fn store_with_spare(index: u32, field: u32, value: Motion, spare: f32) {
    store(index, field, vec4f(value.linear, spare));
    store_vector(index, field + 1u, value.angular);
}

fn add_motion(index: u32, field: u32, value: Motion) {
    let old = motion(index, field);
    store_motion(index, field, Motion(old.linear + value.linear, old.angular + value.angular));
}

fn whitened(index: u32) -> f32 {
    return load(index, WHITENED).x;
}

fn store_whitened(index: u32, value: f32) {
    store(index, WHITENED, vec4f(value, vec3f()));
}

fn tensor(index: u32, field: u32) -> mat3x3f {
    return math::symmetric(vector(index, field), vector(index, field + 1u));
}

fn store_tensor(index: u32, field: u32, m: mat3x3f) {
    store_vector(index, field, vec3f(m[0].x, m[1].y, m[2].z));
    store_vector(index, field + 1u, vec3f(m[0].y, m[0].z, m[1].z));
}

// Six quads.
fn matrix(index: u32, field: u32) -> Response {
    let first = load(index, field + 4u);
    let second = load(index, field + 5u);
    let coupling = mat3x3f(first.xyz, second.xyz, vec3f(first.w, second.w, load(index, field).w));
    return Response(tensor(index, field), tensor(index, field + 2u), coupling);
}

fn store_matrix(index: u32, field: u32, m: Response) {
    store(index, field, vec4f(m.linear[0].x, m.linear[1].y, m.linear[2].z, m.coupling[2].z));
    store_vector(index, field + 1u, vec3f(m.linear[0].y, m.linear[0].z, m.linear[1].z));
    store_tensor(index, field + 2u, m.angular);
    store(index, field + 4u, vec4f(m.coupling[0], m.coupling[2].x));
    store(index, field + 5u, vec4f(m.coupling[1], m.coupling[2].y));
}
