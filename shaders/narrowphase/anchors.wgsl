// Static friction's memory of where a contact stuck, like PhysX's friction anchors.
//
// The solver holds only velocities, and its residual errors add up to a creep. So a contact keeps its origin in both
// bodies' frames, and their relative rotation. Whenever it is collided anew, it gets a velocity that undoes their
// drift. The solver drops the anchors as soon as the contact slides.
import package::common::{arena, math, settings};
import package::state::{body, contact, node};

// These four are in slops: a creep that is left alone; one that is worth colliding the contact again in the next step;
// the fastest that a contact goes back, each second; and a drift that is too far to have been creep.
const LEFT_ALONE = 0.01f;
const PURSUED = 0.1f;
const RETURN_SPEED = 2.0f;
const TOO_FAR = 2.0f;
// The share of a creep that a step undoes.
const RETURN_SHARE = 0.25f;
// In radians. A contact whose bodies have tilted further is rolling.
const MOST_TILT = 0.03f;
// The most that a loose contact may move in a step and still stick, in slops and in radians.
const LOOSE_MOVES = vec2f(0.1, 2e-3);
// What rounding may add to an anchor's place, as a share of its arm's length.
const ROUNDING = 4e-7f;

// A contact that moves by its slop in a step does not stick. A *loose* one, a point or an edge between free bodies,
// must be much stiller, since in a heap those roll off before their anchors are of use.
fn may_stick(relative: node::Motion, is_loose: bool, slop: f32) -> bool {
    let moves = vec2f(length(relative.linear) / slop, length(relative.angular)) * settings::time_step;
    return select(moves.x < 1.0, all(moves < LOOSE_MOVES), is_loose);
}

fn relative_rotation(a: body::Body, b: body::Body) -> vec4f {
    return math::compose(math::conjugate(a.rotation), b.rotation);
}

// The quads hold A's anchor and B's, and each a half of the rotation, in 16 bits a number.
fn place(slot: u32, geometry: contact::Geometry, a: body::Body, b: body::Body) {
    let parts = vec4u(relative_rotation(a, b) * 32767.0 + 32768.5);
    let words = parts.xy | (parts.zw << vec2u(16u));
    let quad = contact::quad(slot) + contact::ANCHORS;
    arena::store_bits(quad, vec4u(bitcast<vec3u>(math::rotate(math::conjugate(a.rotation), geometry.arm_a)), words.x));
    arena::store_bits(quad + 1u, vec4u(bitcast<vec3u>(math::rotate(math::conjugate(b.rotation), geometry.arm_b)), words.y));
}

struct Renewal {
    // The bits that tag node A in the contact's head.
    flags: u32,
    is_pursued: bool,
}

// `a_to_b` leads from one centre of mass to the other.
fn renew(slot: u32, were_kept: bool, geometry: contact::Geometry, a: body::Body, b: body::Body, a_to_b: vec3f, slop: f32) -> Renewal {
    let first = arena::load_bits(contact::quad(slot) + contact::ANCHORS);
    let second = arena::load_bits(contact::quad(slot) + contact::ANCHORS + 1u);
    let arm_a = math::rotate(a.rotation, bitcast<vec3f>(first.xyz));
    let arm_b = math::rotate(b.rotation, bitcast<vec3f>(second.xyz));
    let words = vec2u(first.w, second.w);
    let then = (vec4f(vec4u(words & vec2u(0xffffu), words >> vec2u(16u))) - 32768.0) / 32767.0;
    let change = math::compose(relative_rotation(a, b), math::conjugate(then));
    let frame = math::frame_around(geometry.normal);
    let turn = math::rotate(a.rotation, change.xyz * (2.0 * math::side_of(change.w))) * frame;
    let slip = ((a_to_b + arm_b - arm_a) * frame).xy;
    let radius = sqrt(-math::min4(-(geometry.u * geometry.u + geometry.v * geometry.v)));
    let size = length(slip) + max(abs(turn.z) - 1e-4, 0.0) * radius;
    if !were_kept || size > TOO_FAR * slop || length(turn.xy) > MOST_TILT {
        place(slot, geometry, a, b);
        return Renewal(contact::ANCHORED, false);
    }
    if size <= LEFT_ALONE * slop + ROUNDING * (length(arm_a) + length(arm_b)) {
        return Renewal(contact::ANCHORED, false);
    }
    let rate = min(RETURN_SHARE / settings::time_step, RETURN_SPEED * slop / size);
    contact::stash(slot, contact::CREEP, vec4f(slip, turn.z, 0.0) * rate);
    return Renewal(contact::ANCHORED | contact::RETURNING, size > PURSUED * slop);
}
