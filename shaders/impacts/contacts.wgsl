// What a pass of `reflections.wgsl` does to one contact: it finds impacts, and solves them by Newton's law of
// restitution. These impulses are kept apart from the contact's usual ones, so that no warm start repeats them.
import package::variant;
import package::colouring::colours;
import package::common::{arena, math, settings};
import package::common::bindings::params;
import package::common::constants::{FAR, NONE};
import package::impacts::struck;
import package::solver::{sweep, totals};
import package::state::{body, contact, loads, manifold, node, strikes, turning};

// An impact has settled when the visits still to come would change it by less than this share of its speed.
const SETTLED_SHARE = 1e-3f;
// A light body passes on little of a heavy one's impact in a pass. Where each visit adds over SLOW_RATE of what the
// last did, the impulse leaps towards the sum of that series (Aitken's extrapolation), by at most MOST_LEAP visits.
const SLOW_RATE = 0.8f;
const MOST_LEAP = 64.0f;

// A gap that closes just as the substep ends counts too. Rounding could otherwise have the sweeps brake it, with no bounce.
const REACH = 1.001f;

// A contact's role in a reflection. One that WAITS is left out, and may bounce in a later reflection. One that BEARS is
// rigid, and passes the impact on at once.
const WAITS = 0u;
const BEARS = 1u;
const BOUNCES = 2u;
const ROLE_BITS = 3u;
// A flag beside the role: the contact has been solved in this reflection.
const HAS_IMPULSES = 4u;

// A contact's scratch quads, in order: its role, and the slide of its `turning::Turn` from the middle of the last
// substep to the impact; that turn's rotation; its points' velocity bias; the impact's speed, and the normal impulse
// that the last visit added; and four quads of impulses.
const ROLE = 0u;
const ROTATION = ROLE + 1u;
const REBOUNDS = ROLE + 2u;
const SPEED = ROLE + 3u;
const IMPULSES = ROLE + 4u;

struct Pass {
    // Counted from 1 in each substep.
    number: u32,
    // How many passes of its reflection have gone before it.
    age: u32,
    // Whether it begins a reflection, and only looks for impacts.
    detects: bool,
    in_first_substep: bool,
    // Whether enough passes are left to settle an extrapolation.
    has_time: bool,
}

// They are in the slot's stash after `contact::CREEP`, unless packed copies fill that.
fn quad(slot: u32, field: u32) -> u32 {
    let own = arena::start(variant::IMPACTS) + field * params.contact_capacity + contact::home(slot);
    return select(contact::stash_quad(slot, contact::CREEP + 1u + field), own, variant::PACKED);
}

fn load(slot: u32, field: u32) -> vec4f {
    return bitcast<vec4f>(arena::load_scratch(quad(slot, field)));
}

fn store(slot: u32, field: u32, value: vec4f) {
    arena::store_scratch(quad(slot, field), bitcast<vec4u>(value));
}

fn keep_role(slot: u32, role: u32, slide: vec3f) {
    arena::store_scratch(quad(slot, ROLE), vec4u(role, bitcast<vec3u>(slide)));
}

fn end_of(tagged: u32, segment: u32, context: sweep::Context) -> struck::End {
    return struck::End(tagged & contact::NODE_BITS, select(NONE, segment, context.is_linked), (tagged & contact::GIVES_WAY) != 0u);
}

// A side's acceleration in this substep. A free body's support is read from its warm start, up to its whole weight.
fn acceleration(side: sweep::Side, now: Pass) -> vec3f {
    if !side.gives_way {
        return vec3f();
    }
    let own = loads::acceleration(side.node, body::load(side.node));
    let before = node::load(side.node, node::DELTA).linear - node::load(side.node, node::UNPUSHED).linear;
    let borne = select(select(before, -before, now.in_first_substep) * settings::substep_rate, vec3f(), side.segment != NONE);
    return own + borne * min(1.0, length(own) * inverseSqrt(max(dot(borne, borne), 1e-30)));
}

fn turned(visit: sweep::Visit, turn: turning::Turn) -> sweep::Visit {
    var result = visit;
    result.geometry = turning::rigidly(visit.geometry, visit.head.w, turn);
    result.frame = math::axes_of(turn.rotation) * visit.frame;
    return result;
}

fn closing_speeds(visit: sweep::Visit) -> vec4f {
    return -manifold::at_points(visit.geometry, sweep::relative(visit, visit.a.velocity, visit.b.velocity).pressing);
}

// If some point would close its gap within the substep, fast enough to bounce, this sets the rebound speeds by Newton's
// law and returns the time of impact. Otherwise it returns 0. `earliest` is when a side was last struck.
//
// A free body is later moved as if its velocity had changed at that time. A tree cannot be, so it bounces as the
// substep begins, with the energy that it would have had at that place on its way back.
fn detect(slot: u32, opened: sweep::Visit, earliest: f32, now: Pass) -> f32 {
    let h = settings::substep;
    let gaps = contact::load(slot, contact::GAPS);
    let is_linked = (opened.a.segment != NONE && opened.a.gives_way) || (opened.b.segment != NONE && opened.b.gives_way);
    let pull = dot(acceleration(opened.a, now) - acceleration(opened.b, now), opened.geometry.normal);
    // A link has had this substep's forces already.
    let gain = select(pull * h, 0.0, is_linked);
    let turns = (opened.head.w & contact::TURNS) != 0u;
    var closing = closing_speeds(opened) + gain;
    // The sweeps will see the contact turned. If they found an impact that this missed, they would brake it with no bounce.
    if turns {
        closing = closing_speeds(turned(opened, turning::during(opened.geometry, opened.head.w, math::min4(gaps), opened.a.velocity, opened.b.velocity, h))) + gain;
    }
    let reaches = (closing * (REACH * h) > gaps) & (closing > vec4f());
    let first = math::min4(select(vec4f(h), gaps / max(closing, vec4f(1e-20)), reaches));
    let time = select(clamp(max(first, earliest), 0.0, h), 0.0, is_linked);

    var turn = turning::Turn(math::NO_ROTATION, vec3f());
    var speeds = closing;
    if turns {
        turn = turning::during(opened.geometry, opened.head.w, 0.5 * math::min4(gaps), opened.a.velocity, opened.b.velocity, max(first, 0.0) + 0.5 * h);
        speeds = closing_speeds(turned(opened, turn)) + gain;
    }
    // The integrator's velocity is that of the middle of the substep.
    let lag = pull * (time - 0.5 * h);
    speeds += lag;
    let left = 2.0 * pull * select(vec4f(), max(gaps, vec4f()), reaches & vec4<bool>(is_linked));
    let restitution = contact::restitution(slot);
    let squares = restitution * restitution * (speeds * speeds + left) - left;
    let hits = reaches & (speeds > vec4f(params.restitution_threshold)) & (squares > vec4f());
    if !any(hits) {
        return 0.0;
    }
    let rebounds = sqrt(max(squares, vec4f())) + lag + gain;
    store(slot, REBOUNDS, select(sweep::closing_goals(gaps).bias, -rebounds, hits));
    keep_role(slot, BOUNCES, turn.slide);
    store(slot, ROTATION, turn.rotation);
    let speed = -math::min4(-select(vec4f(), speeds, hits));
    store(slot, SPEED, vec4f(speed, vec3f()));
    strikes::raise(strikes::SPEED, bitcast<u32>(speed));
    return max(time, strikes::AT_ONCE);
}

// Returns whether any normal impulse changed.
fn solve(slot: u32, opened: sweep::Visit, role: vec4u, now: Pass) -> bool {
    let bounces = (role.x & ROLE_BITS) == BOUNCES;
    var visit = opened;
    if bounces && (visit.head.w & contact::TURNS) != 0u {
        visit = turned(opened, turning::Turn(load(slot, ROTATION), bitcast<vec3f>(role.yzw)));
    }
    visit.impulses = contact::Impulses();
    if (role.x & HAS_IMPULSES) != 0u {
        visit.impulses = contact::Impulses(load(slot, IMPULSES), load(slot, IMPULSES + 1u), load(slot, IMPULSES + 2u), load(slot, IMPULSES + 3u).xyz);
    }
    var goals = sweep::closing_goals(contact::load(slot, contact::GAPS));
    goals.bias = select(goals.bias, load(slot, REBOUNDS), bounces);
    var state = sweep::begin(slot, visit);
    let before = state.velocity.pressing;
    manifold::iterate(&state, sweep::compliance(visit), visit.geometry, goals);
    let speed = load(slot, SPEED).xy;
    var progress = math::sum4(state.impulses.loads - visit.impulses.loads);
    let rate = progress / select(speed.y, FAR, speed.y == 0.0);
    let to_come = select(1.0 / clamp(1.0 - rate, 1.0 / MOST_LEAP, 1.0), MOST_LEAP, speed.y == 0.0);
    if bounces && now.has_time && rate > SLOW_RATE && rate < 1.0 {
        state.impulses.loads = max(mix(visit.impulses.loads, state.impulses.loads, to_come), vec4f());
        progress = 0.0;
    }
    store(slot, SPEED, vec4f(speed.x, progress, 0.0, 0.0));
    let change = manifold::difference(state.impulses, visit.impulses);
    sweep::push(visit, change);
    if params.observes_contacts != 0u {
        totals::add(slot, totals::reframed(totals::of_impulses(visit.geometry, change), visit.frame, opened.frame, vec2f(1.0, 0.0)));
    }
    keep_role(slot, role.x | HAS_IMPULSES, bitcast<vec3f>(role.yzw));
    store(slot, IMPULSES, state.impulses.loads);
    store(slot, IMPULSES + 1u, state.impulses.first);
    store(slot, IMPULSES + 2u, state.impulses.second);
    store(slot, IMPULSES + 3u, state.impulses.rolling.xyzz);
    let changes = abs(manifold::at_points(visit.geometry, state.velocity.pressing - before));
    if bounces && any(changes * to_come > vec4f(SETTLED_SHARE * speed.x)) {
        strikes::raise(strikes::BUSY, now.number);
    }
    return any(change.loads != vec4f());
}

// The overflow's contacts are visited side by side. To avoid a race, they only write the nodes' times of impact in a
// pass that detects, and only read them in the others.
fn visit(slot: u32, context: sweep::Context, now: Pass) {
    var role = arena::load_scratch(quad(slot, ROLE));
    if now.number == 1u {
        role.x = select(BEARS, WAITS, contact::restitution(slot) > 0.0);
    } else if now.detects {
        role.x = select(WAITS, BEARS, (role.x & ROLE_BITS) == BEARS);
    }
    if now.detects {
        keep_role(slot, role.x, vec3f());
    }
    if now.detects != (role.x == WAITS) {
        return;
    }
    let head = contact::head(slot);
    let a = end_of(head.x, context.segments.x, context);
    let b = end_of(head.y, context.segments.y, context);
    let is_blind = now.detects && context.is_overflow;
    let is_late = now.detects && colours::is_late(head);
    // It waits for the second reflection, so that a face which hides its edge takes the impact alone.
    if is_late && now.number == 1u {
        strikes::raise(strikes::BUSY, now.number);
        return;
    }
    var time = select(struck::time(a, b), 0.0, is_blind);
    if time == 0.0 && now.number != 1u && !is_blind && !is_late {
        return;
    }
    let opened = sweep::open(slot, context);
    if now.detects {
        time = detect(slot, opened, time, now);
        if time != 0.0 {
            strikes::raise(strikes::BUSY, now.number);
        } else if now.number == 1u && !(a.gives_way && b.gives_way) && any(opened.impulses.loads > vec4f()) {
            // What rests on the ground stays there when it is struck.
            keep_role(slot, BEARS, vec3f());
        }
    } else if !solve(slot, opened, role, now) || context.is_overflow {
        time = 0.0;
    }
    if time != 0.0 {
        struck::note(a, b, time, now.number);
    }
}
