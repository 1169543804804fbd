// Solver nodes: what constraints act on. A constraint reaches one only through `velocity_at`, `response_at` and
// `change_from`. A node has its body's index. A link's node holds its velocity only between steps: within one,
// constraints reach it through `articulation/links.wgsl`.
import package::plan;
import package::common::{arena, math};

// A velocity, a small displacement, or an impulse with its angular impulse.
struct Motion {
    linear: vec3f,
    angular: vec3f,
}

// Inverse mass along each world axis, and inverse inertia in world axes as at the start of the step.
struct Mobility {
    linear: vec3f,
    angular: mat3x3f,
}

// How the velocity at a point answers an impulse there, in the axes of some frame.
struct Response {
    linear: mat3x3f,
    angular: mat3x3f,
    // Spin for a linear impulse. Its transpose is the point's velocity for an angular one.
    coupling: mat3x3f,
}

// Six numbers of a motion and two spare ones fill each pair of rows.
// The velocity; then the inverse mass and the xx of the inverse inertia.
const VELOCITY = 0u;
// The displacement since the step began. Between steps: the last step's; then `surprise` and `reach`.
const TRAVEL = 2u;
// The velocity without this substep's constraint impulses; then a link's `leeway`.
const UNPUSHED = 4u;
// The displacement in the latest substep.
const STRIDE = 6u;
// The rotation since the step began, as a quaternion.
const TURN = 8u;
// The rest of the mobility, in scenes that need it: xy, xz, yz, yy; then zz and the linear factors.
const FULL_MOBILITY = 9u;

fn row(index: u32) -> u32 {
    return arena::start(plan::NODES) + index * plan::NODES_ROWS;
}

fn load(index: u32, field: u32) -> Motion {
    let first = arena::load(row(index) + field);
    return Motion(first.xyz, vec3f(first.w, arena::load(row(index) + field + 1u).xy));
}

fn store(index: u32, field: u32, motion: Motion) {
    arena::store(row(index) + field, vec4f(motion.linear, motion.angular.x));
    arena::store_front(row(index) + field + 1u, motion.angular.yz);
}

fn store_with_spare(index: u32, field: u32, motion: Motion, spare: vec2f) {
    arena::store(row(index) + field, vec4f(motion.linear, motion.angular.x));
    arena::store(row(index) + field + 1u, vec4f(motion.angular.yz, spare));
}

fn spare(index: u32, field: u32) -> vec2f {
    return arena::load(row(index) + field + 1u).zw;
}

// How much further any surface of the node may move in this step than it did in the last.
fn surprise(index: u32) -> f32 {
    return spare(index, TRAVEL).x;
}

fn set_surprise(index: u32, value: f32) {
    arena::store_back(row(index) + TRAVEL + 1u, vec2f(value, reach(index)));
}

// How far a link may stray from its course in a step, because its joints can stop at any moment.
fn leeway(index: u32) -> f32 {
    return select(0.0, spare(index, UNPUSHED).x, plan::ARTICULATIONS);
}

fn set_leeway(index: u32, value: f32) {
    arena::store_back(row(index) + UNPUSHED + 1u, vec2f(value, 0.0));
}

fn reach(index: u32) -> f32 {
    return spare(index, TRAVEL).y;
}

// The mobility, times `scale`.
fn mobility(index: u32, scale: f32) -> Mobility {
    let plain = spare(index, VELOCITY) * scale;
    if !plan::FULL_INERTIA {
        return Mobility(vec3f(plain.x), math::diagonal(vec3f(plain.y)));
    }
    let third = arena::load(row(index) + FULL_MOBILITY) * scale;
    let fourth = arena::load(row(index) + FULL_MOBILITY + 1u);
    let linear = select(vec3f(plain.x), plain.x * fourth.yzw, plan::FACTORS);
    return Mobility(linear, math::symmetric(vec3f(plain.y, third.w, fourth.x * scale), third.xyz));
}

fn store_mobility(index: u32, velocity: Motion, inverse_mass: f32, factor: vec3f, inverse_inertia: mat3x3f) {
    let m = inverse_inertia;
    store_with_spare(index, VELOCITY, velocity, vec2f(inverse_mass, m[0].x));
    if plan::FULL_INERTIA {
        arena::store(row(index) + FULL_MOBILITY, vec4f(m[0].y, m[0].z, m[1].z, m[1].y));
        arena::store(row(index) + FULL_MOBILITY + 1u, vec4f(m[2].z, factor));
    }
}

fn add(a: Motion, b: Motion) -> Motion {
    return Motion(a.linear + b.linear, a.angular + b.angular);
}

fn subtract(a: Motion, b: Motion) -> Motion {
    return Motion(a.linear - b.linear, a.angular - b.angular);
}

// `arm` leads from the centre of mass to the point.
fn velocity_at(motion: Motion, arm: vec3f) -> Motion {
    return Motion(motion.linear + cross(motion.angular, arm), motion.angular);
}

fn response_at(of_node: Mobility, arm: vec3f, frame: mat3x3f) -> Response {
    var linear = math::diagonal(of_node.linear);
    var angular = of_node.angular;
    if plan::FACTORS {
        linear = transpose(frame) * linear * frame;
    }
    if plan::FULL_INERTIA {
        angular = transpose(frame) * (angular * frame);
    }
    let lever = math::skew(arm * frame);
    let coupling = angular * lever;
    return Response(linear - lever * coupling, angular, coupling);
}

fn change_from(of_node: Mobility, arm: vec3f, impulse: Motion) -> Motion {
    return Motion(of_node.linear * impulse.linear, of_node.angular * (impulse.angular + cross(arm, impulse.linear)));
}
