// Solver nodes, which other engines call solver bodies. A constraint reaches one only through `velocity_at`,
// `response_at` and `change_from`. A node has its body's index; `state/cluster.wgsl` says how merged bodies share one.
// A link's node holds its velocity only between steps: within one, constraints reach it through `trees/links.wgsl`.
import package::variant;
import package::common::{arena, math, team};
import package::common::bindings::params;

// A velocity, a small displacement, or an impulse with its angular impulse.
struct Motion {
    linear: vec3f,
    angular: vec3f,
}

// Inverse mass along each world axis, and inverse inertia in world axes.
struct Mobility {
    linear: vec3f,
    angular: mat3x3f,
    // With added mass: the xy, xz and yz of the inverse mass, and the spin for a linear impulse.
    products: vec3f,
    coupling: mat3x3f,
}

// The inverse effective mass at a point: how its velocity answers an impulse there, in the axes of some frame.
struct Response {
    linear: mat3x3f,
    angular: mat3x3f,
    // Spin for a linear impulse. Its transpose is the point's velocity for an angular one.
    coupling: mat3x3f,
}

// Six numbers of a motion and two spare ones fill each pair of quads.
// The velocity; then the inverse mass and the xx of the inverse inertia.
const VELOCITY = 0u;
// The displacement since the step began, or between steps that of the last step; then `motion_bound` and `reach`.
const TRAVEL = 2u;
// The velocity without this substep's constraint impulses; then a link's `swing_margin`, and the z of the `residual`.
const UNPUSHED = 4u;
// The displacement in the latest substep; then the x and y of the `residual`.
const DELTA = 6u;
// The rotation since the step began, as a quaternion.
const TURN = 8u;
// The rest of the mobility, in scenes that need it: xy, xz, yz, yy; then zz and the linear factors.
const FULL_MOBILITY = 9u;

// With added mass, three more quads. Each has a column of the coupling, and one of the inverse mass's products.
const COUPLING = 11u;

fn quad(index: u32) -> u32 {
    return arena::start(variant::NODES) + index * variant::NODES_QUADS;
}

fn load_from_arena(index: u32, field: u32) -> Motion {
    let first = arena::load(quad(index) + field);
    return Motion(first.xyz, vec3f(first.w, arena::load(quad(index) + field + 1u).xy));
}

fn store_in_arena(index: u32, field: u32, motion: Motion) {
    arena::store(quad(index) + field, vec4f(motion.linear, motion.angular.x));
    arena::store_front(quad(index) + field + 1u, motion.angular.yz);
}

// The fused solver's lanes pass the first SHARED_NODES velocities to each other through workgroup memory.
@if(shared_nodes) var<workgroup> shared_fronts: array<vec4f, variant::SHARED_NODES * variant::TEAMS>;
@if(shared_nodes) var<workgroup> shared_backs: array<vec2f, variant::SHARED_NODES * variant::TEAMS>;

fn is_shared(index: u32, field: u32) -> bool {
    return field == VELOCITY && index < variant::SHARED_NODES;
}

fn load(index: u32, field: u32) -> Motion {
    @if(shared_nodes) {
        if is_shared(index, field) {
            let front = shared_fronts[index * variant::TEAMS + team::number];
            return Motion(front.xyz, vec3f(front.w, shared_backs[index * variant::TEAMS + team::number]));
        }
    }
    return load_from_arena(index, field);
}

fn store(index: u32, field: u32, motion: Motion) {
    @if(shared_nodes) {
        if is_shared(index, field) {
            shared_fronts[index * variant::TEAMS + team::number] = vec4f(motion.linear, motion.angular.x);
            shared_backs[index * variant::TEAMS + team::number] = motion.angular.yz;
            return;
        }
    }
    store_in_arena(index, field, motion);
}

fn store_with_spare(index: u32, field: u32, motion: Motion, spare: vec2f) {
    arena::store(quad(index) + field, vec4f(motion.linear, motion.angular.x));
    arena::store(quad(index) + field + 1u, vec4f(motion.angular.yz, spare));
    @if(shared_nodes) {
        if is_shared(index, field) {
            store(index, field, motion);
        }
    }
}

fn spare(index: u32, field: u32) -> vec2f {
    return arena::load(quad(index) + field + 1u).zw;
}

// How much further any surface of the node may move in this step than it did in the last.
fn motion_bound(index: u32) -> f32 {
    return spare(index, TRAVEL).x;
}

fn set_motion_bound(index: u32, value: f32) {
    arena::store_back(quad(index) + TRAVEL + 1u, vec2f(value, reach(index)));
}

// How far a link may stray from its course in a step, because its joints can stop at any moment.
fn swing_margin(index: u32) -> f32 {
    return select(0.0, spare(index, UNPUSHED).x, variant::ARTICULATIONS);
}

fn set_swing_margin(index: u32, value: f32) {
    arena::store_back(quad(index) + UNPUSHED + 1u, vec2f(value, spare(index, UNPUSHED).y));
}

// What rounding has left out of the body's centre. Far from the origin, that is all of a slow body's motion in a step.
fn residual(index: u32) -> vec3f {
    return vec3f(spare(index, DELTA), spare(index, UNPUSHED).y);
}

fn set_residual(index: u32, value: vec3f) {
    arena::store_back(quad(index) + DELTA + 1u, value.xy);
    arena::store_back(quad(index) + UNPUSHED + 1u, vec2f(swing_margin(index), value.z));
}

// What rounding takes from `start` plus `step` (Kahan's summation).
fn residual_of(start: vec3f, step: vec3f) -> vec3f {
    // A compiler would simplify the difference to zero, if it could see that these bits are unchanged.
    let rounded = bitcast<vec3f>(bitcast<vec3u>(start + step) ^ vec3u(params.substeps >> 31u));
    return step - bitcast<vec3f>(bitcast<vec3u>(rounded - start) ^ vec3u(params.substeps >> 31u));
}

fn reach(index: u32) -> f32 {
    return spare(index, TRAVEL).y;
}

// The mobility, times `scale`.
fn mobility(index: u32, scale: f32) -> Mobility {
    let plain = spare(index, VELOCITY) * scale;
    if !variant::FULL_INERTIA {
        return Mobility(vec3f(plain.x), math::diagonal(vec3f(plain.y)), vec3f(), mat3x3f());
    }
    let third = arena::load(quad(index) + FULL_MOBILITY) * scale;
    let fourth = arena::load(quad(index) + FULL_MOBILITY + 1u);
    let linear = select(vec3f(plain.x), plain.x * fourth.yzw, variant::FACTORS || variant::ADDED_MASS);
    var result = Mobility(linear, math::symmetric(vec3f(plain.y, third.w, fourth.x * scale), third.xyz), vec3f(), mat3x3f());
    if variant::ADDED_MASS {
        let at = quad(index) + COUPLING;
        let rest = mat3x4f(arena::load(at), arena::load(at + 1u), arena::load(at + 2u)) * scale;
        result.products = vec3f(rest[0].w, rest[1].w, rest[2].w);
        result.coupling = mat3x3f(rest[0].xyz, rest[1].xyz, rest[2].xyz);
    }
    return result;
}

// At the centre of mass, in world axes.
fn response_of(of_node: Mobility) -> Response {
    return Response(math::symmetric(of_node.linear, of_node.products), of_node.angular, of_node.coupling);
}

fn store_mobility(index: u32, velocity: Motion, inverse_mass: f32, factor: vec3f, inverse_inertia: mat3x3f) {
    let m = inverse_inertia;
    store_with_spare(index, VELOCITY, velocity, vec2f(inverse_mass, m[0].x));
    if variant::FULL_INERTIA {
        arena::store(quad(index) + FULL_MOBILITY, vec4f(m[0].y, m[0].z, m[1].z, m[1].y));
        arena::store(quad(index) + FULL_MOBILITY + 1u, vec4f(m[2].z, factor));
    }
}

// In a scene with full inertia.
fn set_angular_mobility(index: u32, m: mat3x3f) {
    arena::store_back(quad(index) + VELOCITY + 1u, vec2f(spare(index, VELOCITY).x, m[0].x));
    arena::store(quad(index) + FULL_MOBILITY, vec4f(m[0].y, m[0].z, m[1].z, m[1].y));
    arena::store_front(quad(index) + FULL_MOBILITY + 1u, vec2f(m[2].z, arena::load(quad(index) + FULL_MOBILITY + 1u).y));
}

fn store_coupled_mobility(index: u32, velocity: Motion, inverse_mass: f32, response: Response) {
    let m = response.linear;
    store_mobility(index, velocity, inverse_mass, vec3f(m[0].x, m[1].y, m[2].z) / max(inverse_mass, 1e-30), response.angular);
    arena::store(quad(index) + COUPLING, vec4f(response.coupling[0], m[0].y));
    arena::store(quad(index) + COUPLING + 1u, vec4f(response.coupling[1], m[0].z));
    arena::store(quad(index) + COUPLING + 2u, vec4f(response.coupling[2], m[1].z));
}

fn is_finite(motion: Motion) -> bool {
    return math::is_finite(motion.linear) & math::is_finite(motion.angular);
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

// Turns a matrix into a frame. Its isotropic part is not turned, so a ball's response has no rounding, whatever else
// the scene has.
fn in_frame(m: mat3x3f, frame: mat3x3f) -> mat3x3f {
    let even = math::diagonal(vec3f(min(m[0].x, min(m[1].y, m[2].z))));
    return even + transpose(frame) * ((m - even) * frame);
}

fn response_at(of_node: Mobility, arm: vec3f, frame: mat3x3f) -> Response {
    var linear = math::symmetric(of_node.linear, of_node.products);
    var angular = of_node.angular;
    if variant::FACTORS || variant::ADDED_MASS {
        linear = in_frame(linear, frame);
    }
    if variant::FULL_INERTIA {
        angular = in_frame(angular, frame);
    }
    let lever = math::skew(arm * frame);
    let coupling = angular * lever;
    if variant::ADDED_MASS {
        let own = transpose(frame) * (of_node.coupling * frame);
        return Response(linear - lever * (coupling + own) + transpose(own) * lever, angular, coupling + own);
    }
    return Response(linear - lever * coupling, angular, coupling);
}

fn change_from(of_node: Mobility, arm: vec3f, impulse: Motion) -> Motion {
    let angular = impulse.angular + cross(arm, impulse.linear);
    if variant::ADDED_MASS {
        let linear = response_of(of_node).linear * impulse.linear + angular * of_node.coupling;
        return Motion(linear, of_node.angular * angular + of_node.coupling * impulse.linear);
    }
    return Motion(of_node.linear * impulse.linear, of_node.angular * angular);
}
