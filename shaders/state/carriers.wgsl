// Two-way coupling of particles and bodies. A *carrier* is a body's proxy in the particles' substeps.
//
// A carrier follows the course that the bodies' solver gave its body, and strays from it as particles push. The solver
// has already applied a forecast of their impulse, so only the difference makes the carrier stray. That keeps a light
// body stable in water, and lets a floor or a joint bear a steady load.
import package::variant;
import package::common::{arena, math, pool, sums, tables};
import package::common::bindings::{params, words};
import package::state::{body, node, spatial};

// Each field up to RAMP is a `Motion` in two quads. LOAD is the impulse for the solver's next substep, and FORECAST is
// the part of it that is predicted.
const LOAD = 0u;
const FORECAST = 2u;
// The impulse that particles have given in this substep of the bodies, and in this step.
const RECEIVED = 4u;
const TOTAL = 6u;
// The impulse that the body has yet to get, and its integral over time.
const OWED = 8u;
const LAG = 10u;
// The body's velocity, the carrier's velocity, and how far the carrier has moved in this round.
const COURSE = 12u;
const VELOCITY = 14u;
const MOVED = 16u;
// The part of the course that forces added at once, and that the carrier gains over the substep instead.
const RAMP = 18u;
// The pose at the start of the round, in a quad each.
const CENTER = 20u;
const ROTATION = 21u;
// Nine quads: the inverse mass matrix, as a `Response`.
const RESPONSE = 22u;
// One quad: the floor that it lies on under water (`particles/seepage.wgsl`).
const SEAL = 31u;
// A quad each, for `ballast.wgsl`. The first has the amount, whether it is ruled out in this step, and a link's last speed
// downward. The second has the body's velocity over its last few steps.
const BALLAST = 32u;
const DRIFT = 33u;

fn quad(index: u32, field: u32) -> u32 {
    return arena::start(variant::CARRIERS) + index * variant::CARRIERS_QUADS + field;
}

fn vector(index: u32, field: u32) -> vec3f {
    return arena::load(quad(index, field)).xyz;
}

fn store_vector(index: u32, field: u32, value: vec3f) {
    arena::store(quad(index, field), vec4f(value, 0.0));
}

fn motion(index: u32, field: u32) -> node::Motion {
    let first = arena::load(quad(index, field));
    return node::Motion(first.xyz, vec3f(first.w, arena::load(quad(index, field + 1u)).xy));
}

fn store(index: u32, field: u32, value: node::Motion) {
    arena::store(quad(index, field), vec4f(value.linear, value.angular.x));
    arena::store_front(quad(index, field + 1u), value.angular.yz);
}

fn matrix(index: u32, field: u32) -> mat3x3f {
    return mat3x3f(vector(index, field), vector(index, field + 1u), vector(index, field + 2u));
}

fn store_matrix(index: u32, field: u32, value: mat3x3f) {
    store_vector(index, field, value[0]);
    store_vector(index, field + 1u, value[1]);
    store_vector(index, field + 2u, value[2]);
}

fn response(index: u32) -> node::Response {
    return node::Response(matrix(index, RESPONSE), matrix(index, RESPONSE + 3u), matrix(index, RESPONSE + 6u));
}

fn store_response(index: u32, value: node::Response) {
    store_matrix(index, RESPONSE, value.linear);
    store_matrix(index, RESPONSE + 3u, value.angular);
    store_matrix(index, RESPONSE + 6u, value.coupling);
}

// The body, posed as its carrier.
fn posed(index: u32) -> body::Body {
    var owner = body::load(index);
    owner.center = vector(index, CENTER);
    owner.rotation = arena::load(quad(index, ROTATION));
    return owner;
}

// Whether particles move the body.
fn gives_way(index: u32) -> bool {
    let owner = body::load(index);
    return body::is_pushed(owner) && !owner.merged && feels(index);
}

// Whether particles would move the body if it were awake and not merged.
fn feels(index: u32) -> bool {
    return body::load(index).kind == body::DYNAMIC && (tables::body(index).given & (tables::UNCOUPLED | tables::ONE_WAY)) == 0u;
}

// Whether the particles' impulses are summed even if the body does not move: to be observed, or to wake it.
fn listens(index: u32) -> bool {
    return params.observes_contacts != 0u || (variant::RESTING && feels(index));
}

// A carrier's words: six for its *crowd*, the particles that touch it, then fixed-point sums of their impulses,
// whether it pinches any, and three for its rim (`particles/seepage.wgsl`).
fn first_word(index: u32) -> u32 {
    return arena::start(variant::CARRIER_SUMS) + index * variant::CARRIER_SUMS_QUADS;
}

// A crowd is a symmetric matrix of integers that counts the particles pushing along each direction. This is one
// particle.
const WHOLE_PARTICLE = 256.0f;

fn add_to_crowd(crowd: pool::Place, first: u32, terms: vec3f) {
    let whole = bitcast<vec3u>(vec3i(round(terms * WHOLE_PARTICLE)));
    _ = pool::add(crowd, first, whole.x);
    _ = pool::add(crowd, first + 1u, whole.y);
    _ = pool::add(crowd, first + 2u, whole.z);
}

fn of_crowd(at: u32) -> vec3f {
    return vec3f(bitcast<vec3i>(vec3u(arena::load_word(at), arena::load_word(at + 1u), arena::load_word(at + 2u)))) / WHOLE_PARTICLE;
}

fn clear_crowd(index: u32) {
    for (var at = first_word(index); at < first_word(index) + 6u; at++) {
        arena::store_word(at, 0u);
    }
}

// Adds a share of a particle to the crowd for the round, along a normal, or in every direction if the normal is zero.
// Returns the body's inverse mass at that point: along the normal, or the mean over all directions if that is more.
fn join(index: u32, arm: vec3f, normal: vec3f, share: f32) -> f32 {
    if !gives_way(index) {
        return 0.0;
    }
    if share > 0.0 {
        let crowd = pool::place(first_word(index));
        add_to_crowd(crowd, 0u, select(normal * normal, vec3f(1.0), all(normal == vec3f())) * share);
        add_to_crowd(crowd, 3u, normal.xxy * normal.yzz * share);
    }
    let linear = spatial::response_at(response(index), arm).linear;
    return max(max(dot(normal, linear * normal), math::trace(linear) / 3.0), 1e-30);
}

// The factor for mass splitting. Particles that push the same way do so at once, so each scales the body's inverse mass
// by their number. Friction pushes in other directions, so the factor is at least a tenth of the whole crowd.
fn sharers(index: u32, normal: vec3f) -> f32 {
    let crowd = math::symmetric(of_crowd(first_word(index)), of_crowd(first_word(index) + 3u));
    return max(select(dot(normal, crowd * normal), math::trace(crowd), all(normal == vec3f())), max(0.1 * math::trace(crowd), 1.0));
}

// The pool must be open, here and for `join`.
fn receive(index: u32, arm: vec3f, impulse: vec3f) {
    let scaled = impulse * params.per_particle_impulse;
    pool::add_vector(first_word(index) + 6u, scaled);
    pool::add_vector(first_word(index) + 12u, cross(arm, scaled) / params.length_unit);
}

fn take_received(index: u32) -> node::Motion {
    let linear = sums::take(first_word(index) + 6u);
    return spatial::scale(node::Motion(linear, sums::take(first_word(index) + 12u) * params.length_unit), 1.0 / params.per_particle_impulse);
}

fn note_pinch(index: u32) {
    arena::store_word(first_word(index) + 18u, 1u);
}

fn take_pinch(index: u32) -> bool {
    return atomicExchange(&words[arena::word(first_word(index) + 18u)], 0u) != 0u;
}

fn rim_word(index: u32) -> u32 {
    return first_word(index) + 19u;
}
