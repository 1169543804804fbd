// Touches: the contact records that users read. Each says what one contact slot did in the last step, in a form that
// nothing between steps disturbs.
import package::variant;
import package::broadphase::pairs;
import package::common::{arena, math, settings, tables};
import package::common::bindings::params;
import package::common::constants::NONE;
import package::rest::sides;
import package::solver::totals;
import package::state::{body, contact, manifold, node, progress};

// The quads of a touch. The slot's key and flags; then the point and the gap; the normal from the
// key's first collider to its second, and the number of points; the force on the second, and 1 if the pair
// began too gently to have events.
const KEY = 0u;
const POINT = 1u;
const NORMAL = 2u;
const FORCE = 3u;

struct Touch {
    key: vec4u,
    point: vec4f,
    normal: vec3f,
    points: f32,
    force: vec3f,
}

fn quad(slot: u32) -> u32 {
    return arena::start(variant::TOUCHES) + slot * variant::TOUCHES_QUADS;
}

fn count() -> u32 {
    return min(arena::load_word(arena::start(variant::TOUCH_COUNT)), params.contact_capacity);
}

fn is_touching(key: vec4u) -> bool {
    return (key.w & TOUCHING) != 0u;
}

fn was_touching(key: vec3u, guess: u32) -> bool {
    let slot = pairs::find(quad(0u), variant::TOUCHES_QUADS, count(), key, guess);
    return slot != NONE && is_touching(arena::load_bits(quad(slot)));
}

// Makes a slot's touch. A pair begins to touch when its gap closes. A solid pair stops only beyond the slop, and that
// hysteresis keeps a resting contact from flickering.
fn measure(slot: u32, touched_before: bool) -> Touch {
    let key = arena::load_bits(contact::quad(slot) + contact::KEY).xyz;
    let first = tables::collider(key.x);
    let second = tables::collider(key.y);
    let head = contact::head(slot);
    var touch = Touch(vec4u(key, select(0u, SENSOR, first.sensor || second.sensor)), vec4f(), vec3f(), 0.0, vec3f());
    if (head.w & (contact::TOUCHING | contact::PASSIVE)) == 0u {
        return touch;
    }
    let pair = sides::bodies(slot, head);
    let a = pair.x;
    let b = pair.y;
    var geometry = sides::geometry(slot, head, body::load(a), body::load(b));
    var frame = math::frame_around(geometry.normal);
    if variant::MERGING && (head.w & contact::INSIDE) != 0u {
        let turn = math::compose(body::load(b).rotation, math::conjugate(geometry.u));
        frame = math::axes_of(turn) * frame;
        geometry.arm_b = math::rotate(turn, geometry.arm_b);
        geometry.u = vec4f();
        geometry.v = vec4f();
    }
    var gaps = contact::gaps(slot);
    var slop = tables::slop(min(tables::thickness(first), tables::thickness(second)));
    var total = totals::load(slot);
    let is_idle = variant::RESTING && (head.w & contact::IDLE) != 0u;
    if (head.w & contact::PASSIVE) != 0u {
        // A passive slot is not solved, so its gaps are still those of the step's start. Advancing them by the bodies'
        // travel also catches what passed right through.
        let travel_a = node::velocity_at(node::load(a, node::TRAVEL), geometry.arm_a);
        let travel_b = node::velocity_at(node::load(b, node::TRAVEL), geometry.arm_b);
        gaps += manifold::at_points(geometry, manifold::to_split(node::subtract(travel_b, travel_a), frame).pressing) * f32(!is_idle);
        slop = 0.0;
    } else if is_idle {
        total = totals::held(slot, geometry, (head.w & contact::SIMPLIFIED) != 0u);
    }
    let gap = math::min4(gaps);
    let pressed = total.pressing.x > 0.0 || any(total.sliding.xy != vec2f());
    if !pressed && gap > select(0.0, slop, touched_before) {
        return touch;
    }
    let of_pressure = vec2f(-total.pressing.z, total.pressing.y) * manifold::reciprocal(total.pressing.x);
    // A pair that has bounced apart has its point on the side that did not give way, or else between the two.
    let gives = vec2f((head.xy & vec2u(contact::GIVES_WAY)) != vec2u());
    let apart = dot(body::load(b).center + geometry.arm_b - body::load(a).center - geometry.arm_a, frame[2]);
    let back = select(0.0, apart * gives.y / max(gives.x + gives.y, 1.0), gap > slop);
    let point = body::load(b).center + geometry.arm_b + frame * vec3f(of_pressure, -back);
    let side = select(-1.0, 1.0, second.body == b);
    touch.key.w |= TOUCHING;
    touch.point = vec4f(point, gap);
    touch.normal = frame[2] * side;
    touch.points = max(dot(vec4f(gaps <= vec4f(slop)), vec4f(1.0)), 1.0);
    touch.force = manifold::from_split(total, frame).linear * (side / settings::time_step);
    return touch;
}

fn store(slot: u32, touch: Touch) {
    arena::store_bits(quad(slot) + KEY, touch.key);
    arena::store(quad(slot) + POINT, touch.point);
    arena::store(quad(slot) + NORMAL, vec4f(touch.normal, touch.points));
    arena::store(quad(slot) + FORCE, vec4f(touch.force, 0.0));
}

// New touches wait in scratch until the old ones have been compared with them.
fn stage(slot: u32, touch: Touch) {
    arena::store_scratch(contact::stash_quad(slot, KEY), touch.key);
    arena::store_scratch(contact::stash_quad(slot, POINT), bitcast<vec4u>(touch.point));
    arena::store_scratch(contact::stash_quad(slot, NORMAL), bitcast<vec4u>(vec4f(touch.normal, touch.points)));
    arena::store_scratch(contact::stash_quad(slot, FORCE), bitcast<vec4u>(vec4f(touch.force, 0.0)));
}

// Which touches to read: this step's, which wait in scratch, or the last step's.
const STAGED = true;
const PUBLISHED = false;

fn key_at(slot: u32, staged: bool) -> vec4u {
    if staged {
        return arena::load_scratch(contact::stash_quad(slot, KEY));
    }
    return arena::load_bits(quad(slot) + KEY);
}

fn load_staged(slot: u32, part: u32) -> vec4f {
    return bitcast<vec4f>(arena::load_scratch(contact::stash_quad(slot, part)));
}

fn is_silent(slot: u32) -> bool {
    return arena::load(quad(slot) + FORCE).w != 0.0;
}

fn stage_as_silent(slot: u32) {
    arena::store_scratch_half(contact::stash_quad(slot, FORCE), 1u, bitcast<vec2u>(vec2f(load_staged(slot, FORCE).z, 1.0)));
}

// Whether the slot is the first of its pair that touches.
fn leads_pair(slot: u32, staged: bool) -> bool {
    let key = key_at(slot, staged);
    var leads = is_touching(key);
    for (var before = slot; variant::PARTS && leads && before > 0u && all(key_at(before - 1u, staged).xy == key.xy); before--) {
        leads = !is_touching(key_at(before - 1u, staged));
    }
    return leads;
}

// The first slot of a pair that touches, or NONE.
fn leader(pair: vec2u, guess: u32, staged: bool) -> u32 {
    let end = select(count(), progress::contact_count(), staged);
    if guess < end && all(key_at(guess, staged).xy == pair) && leads_pair(guess, staged) {
        return guess;
    }
    var low = 0u;
    var high = end;
    while low < high {
        let middle = (low + high) / 2u;
        let is_before = pairs::precedes(key_at(middle, staged).xyz, vec3u(pair, 0u));
        low = select(low, middle + 1u, is_before);
        high = select(middle, high, is_before);
    }
    var touches = false;
    for (; !touches && low < end && all(key_at(low, staged).xy == pair); low++) {
        touches = is_touching(key_at(low, staged));
    }
    return select(NONE, low - 1u, touches);
}

fn publish(slot: u32) {
    for (var part = 0u; part < variant::TOUCHES_QUADS; part++) {
        arena::store_bits(quad(slot) + part, arena::load_scratch(contact::stash_quad(slot, part)));
    }
}
