// What each sweep over the contacts does to one of them.
import package::plan;
import package::common::{arena, math, settings};
import package::common::bindings::params;
import package::common::constants::{BOUNCE_ITERATIONS, FAR};
import package::narrowphase::contact;
import package::observe::totals;
import package::solver::{leftover, manifold, node};

// Kinds of solving sweep. The biased one pushes overlaps apart; a relax then takes that speed out again.
const BIASED = 0u;
const RELAX = 1u;
const LAST_RELAX = 2u;

struct Side {
    node: u32,
    gives_way: bool,
    // Of the node's mass.
    share: f32,
    velocity: node::Motion,
    mobility: node::Mobility,
}

struct Visit {
    a: Side,
    b: Side,
    geometry: contact::Geometry,
    frame: mat3x3f,
    impulses: contact::Impulses,
    is_leftover: bool,
}

fn open_side(tagged: u32, other: u32, is_leftover: bool) -> Side {
    let index = tagged & contact::NODE_BITS;
    let gives_way = (tagged & contact::GIVES_WAY) != 0u;
    var share = 1.0;
    if is_leftover && gives_way {
        share = leftover::share(tagged, other);
    }
    let mobility = node::mobility(index, select(0.0, 1.0 / share, gives_way));
    return Side(index, gives_way, share, node::load(index, node::VELOCITY), mobility);
}

fn open(slot: u32, is_leftover: bool) -> Visit {
    let head = contact::head(slot);
    let geometry = contact::geometry(slot);
    let impulses = contact::impulses(slot, plan::SIMPLIFIED_FRICTION);
    let frame = math::frame_around(geometry.normal);
    let a = open_side(head.x, head.y, is_leftover);
    return Visit(a, open_side(head.y, head.x, is_leftover), geometry, frame, impulses, is_leftover);
}

fn push_side(side: Side, arm: vec3f, impulse: node::Motion, is_leftover: bool) {
    if !side.gives_way {
        return;
    }
    let change = node::change_from(side.mobility, arm, impulse);
    if is_leftover {
        leftover::contribute(side.node, node::Motion(change.linear * side.share, change.angular * side.share));
    } else {
        node::store(side.node, node::VELOCITY, node::add(side.velocity, change));
    }
}

fn push(visit: Visit, impulses: contact::Impulses) {
    let on_b = manifold::from_split(manifold::total(visit.geometry, impulses), visit.frame);
    push_side(visit.a, visit.geometry.arm_a, node::Motion(-on_b.linear, -on_b.angular), visit.is_leftover);
    push_side(visit.b, visit.geometry.arm_b, on_b, visit.is_leftover);
}

fn relative(visit: Visit, a: node::Motion, b: node::Motion) -> manifold::Split {
    let motion = node::subtract(node::velocity_at(b, visit.geometry.arm_b), node::velocity_at(a, visit.geometry.arm_a));
    return manifold::to_split(motion, visit.frame);
}

fn begin(slot: u32, visit: Visit) -> manifold::Solve {
    var velocity = relative(visit, visit.a.velocity, visit.b.velocity);
    if plan::BELTS {
        velocity.sliding += vec3f(arena::load(contact::row(slot) + contact::BELT).xy, 0.0);
    }
    return manifold::Solve(velocity, visit.impulses);
}

fn compliance(visit: Visit) -> manifold::Compliance {
    return manifold::compliance_of(
        node::response_at(visit.a.mobility, visit.geometry.arm_a, visit.frame),
        node::response_at(visit.b.mobility, visit.geometry.arm_b, visit.frame),
    );
}

// A gap may close within this substep but no further, so contacts act before they touch.
fn closing_goals(gaps: vec4f) -> manifold::Goals {
    return manifold::Goals(clamp(gaps, vec4f(), vec4f(1e12)) * settings::substep_rate, vec4f(1.0));
}

// At the end of a step, a point that has yet to hit is left to the next. Braking it now would rob its bounce, or
// deflect a body that is about to miss.
fn ignoring_unloaded_gaps(bias: vec4f, gaps: vec4f, loads: vec4f) -> vec4f {
    return select(bias, vec4f(1e12), (gaps > vec4f()) & (loads == vec4f()));
}

fn warm_start(slot: u32, is_leftover: bool) {
    let visit = open(slot, is_leftover);
    push(visit, visit.impulses);
}

fn solve(slot: u32, is_leftover: bool, kind: u32) {
    let visit = open(slot, is_leftover);
    let row = contact::row(slot);
    var gaps = arena::load(row + contact::GAPS);
    // A relax follows each move of the nodes, and keeps the gaps current. They follow to first order, with arms that
    // do not turn: a rolling ball's would lift its contact.
    if kind != BIASED {
        let stride = relative(visit, node::load(visit.a.node, node::STRIDE), node::load(visit.b.node, node::STRIDE));
        gaps += manifold::at_points(visit.geometry, stride.pressing);
        arena::store(row + contact::GAPS, gaps);
    }
    var goals = closing_goals(gaps);
    let firm = !(visit.a.gives_way && visit.b.gives_way);
    let soft = gaps <= vec4f(select(-FAR, 0.0, kind == BIASED));
    let softness = select(settings::softness, settings::firm_softness, firm);
    let push_out = max(gaps * softness.x, vec4f(-params.max_push_speed));
    goals.bias = select(goals.bias, push_out, soft);
    goals.mass_scale = select(goals.mass_scale, vec4f(softness.y), soft);
    if kind == LAST_RELAX {
        goals.bias = ignoring_unloaded_gaps(goals.bias, gaps, visit.impulses.loads);
    }

    var state = begin(slot, visit);
    manifold::iterate(&state, compliance(visit), visit.geometry, goals);
    contact::store_impulses(slot, state.impulses, plan::SIMPLIFIED_FRICTION);
    push(visit, manifold::difference(state.impulses, visit.impulses));

    if params.observes_contacts != 0u && kind != BIASED {
        totals::add(slot, visit.geometry, state.impulses);
    }
    if plan::RESTITUTION {
        let impacts = arena::load(row + contact::IMPACTS);
        if any(impacts > vec4f()) {
            arena::store(row + contact::IMPACTS, select(impacts, -abs(impacts), state.impulses.loads > vec4f()));
        }
    }
}

// Sends each point that hit back with the energy that it would have had where it now is.
fn bounce(slot: u32, is_leftover: bool) {
    let row = contact::row(slot);
    let impacts = arena::load(row + contact::IMPACTS);
    let hit = impacts < vec4f();
    if !any(hit) {
        return;
    }
    let visit = open(slot, is_leftover);
    let gaps = arena::load(row + contact::GAPS);
    let acceleration = arena::load(row + contact::ROLLING).w;
    let speeds = sqrt(max(-impacts - 2.0 * acceleration * select(vec4f(), gaps, hit), vec4f()));
    // The integrator's velocity is that of half a substep ago.
    let rebounds = visit.geometry.restitution * speeds + 0.5 * acceleration * settings::substep;
    var goals = closing_goals(gaps);
    goals.bias = select(ignoring_unloaded_gaps(goals.bias, gaps, visit.impulses.loads), -rebounds, hit);

    let k = compliance(visit);
    var state = begin(slot, visit);
    for (var i = 0u; i < BOUNCE_ITERATIONS; i++) {
        manifold::iterate(&state, k, visit.geometry, goals);
    }
    push(visit, manifold::difference(state.impulses, visit.impulses));
    if params.observes_contacts != 0u {
        totals::add(slot, visit.geometry, manifold::difference(state.impulses, visit.impulses));
    }
    // An impact is no guide to the next step's impulses.
    contact::store_impulses(slot, contact::Impulses(), plan::SIMPLIFIED_FRICTION);
}
