// The contact solver: soft TGS (temporal Gauss-Seidel) with warm starting, as in Box2D v3. This is what each sweep does
// to one contact. *Gaps* are its points' separations, and *loads* their normal impulses. A *pinch* is a contact between
// a tree and another tree or a dynamic body.
import package::variant;
import package::colouring::overflow;
import package::common::{math, settings};
import package::common::bindings::params;
import package::common::constants::{FAR, NONE};
import package::solver::{preload, totals};
import package::state::{ballast, contact, manifold, node, spatial, turning};
import package::state::body::WORLD;
import package::trees::{links, stepped};

// A link may be unable to move along a contact's normal at all. So its inverse effective mass is at least this share of
// that in other directions, which bounds the impulse and does not change what the solver converges to.
const LEAST_LINK_RESPONSE = 1e-3f;
// In units of `preload::resting_depth`: the most that a link's contact sags, and how far a visit may move a settled pinch.
const MOST_LINK_SAG = 2.5f;
const SETTLED_MOVE = 0.1f;
// How far a visit may move any other settled contact, in slops.
const SETTLED_IMPACT = 0.8f;
// The most that a manifold in the overflow is as stiff as, in springs at its middle. From 3 on it is unstable.
const MOST_SPRINGS = 1.7f;

// Where a contact is solved: in the overflow, in a chain, or neither. A chain knows the two sides' segments and radii.
struct Context {
    is_overflow: bool,
    is_linked: bool,
    segments: vec2u,
    radii: vec2f,
    may_pinch: bool,
    // 0 for a sweep's first visit. Any later one to a pinch multiplies its change of the loads by this.
    relaxation: f32,
}

struct Side {
    node: u32,
    segment: u32,
    gives_way: bool,
    // The share of the node's mass that this contact sees. It is below 1 only in the overflow (mass splitting).
    share: f32,
    velocity: node::Motion,
    mobility: node::Mobility,
    link: links::Reading,
}

struct Visit {
    a: Side,
    b: Side,
    geometry: contact::Geometry,
    frame: mat3x3f,
    impulses: contact::Impulses,
    head: vec4u,
    is_overflow: bool,
}

fn open_side(tagged: u32, other: u32, is_overflow: bool) -> Side {
    let index = tagged & contact::NODE_BITS;
    let gives_way = (tagged & contact::GIVES_WAY) != 0u;
    var share = 1.0;
    if is_overflow && gives_way {
        share = overflow::share(tagged, other);
    }
    var side = Side(index, NONE, gives_way, share, node::Motion(), node::Mobility(), links::Reading());
    if index != WORLD {
        side.velocity = node::load(index, node::VELOCITY);
        side.mobility = node::mobility(index, select(0.0, ballast::lightness(index) / share, gives_way));
    }
    return side;
}

fn open_in_chain(tagged: u32, other: u32, segment: u32, is_overflow: bool) -> Side {
    if variant::FREE_BODIES && segment == NONE {
        return open_side(tagged, other, is_overflow);
    }
    var link = links::Reading();
    if segment != NONE {
        link = links::read(segment);
    }
    return Side(tagged & contact::NODE_BITS, segment, (tagged & contact::GIVES_WAY) != 0u, 1.0, link.velocity, node::Mobility(), link);
}

fn open(slot: u32, context: Context) -> Visit {
    let head = contact::head(slot);
    let geometry = contact::geometry(slot);
    let impulses = contact::impulses(slot, variant::SIMPLIFIED_FRICTION);
    let frame = math::frame_around(geometry.normal);
    @if(articulations) {
        if context.is_linked {
            let a = open_in_chain(head.x, head.y, context.segments.x, context.is_overflow);
            return Visit(a, open_in_chain(head.y, head.x, context.segments.y, context.is_overflow), geometry, frame, impulses, head, context.is_overflow);
        }
    }
    let a = open_side(head.x, head.y, context.is_overflow);
    return Visit(a, open_side(head.y, head.x, context.is_overflow), geometry, frame, impulses, head, context.is_overflow);
}

fn push_side(side: Side, arm: vec3f, impulse: node::Motion, is_overflow: bool) {
    if !side.gives_way {
        return;
    }
    @if(articulations) {
        if side.segment != NONE {
            links::push(side.segment, spatial::impulse_about(impulse, arm));
            return;
        }
    }
    if !variant::FREE_BODIES {
        return;
    }
    let change = node::change_from(side.mobility, arm, impulse);
    if is_overflow {
        overflow::contribute(side.node, node::Motion(change.linear * side.share, change.angular * side.share));
    } else {
        node::store(side.node, node::VELOCITY, node::add(side.velocity, change));
    }
}

fn push(visit: Visit, impulses: contact::Impulses) {
    let on_b = manifold::from_split(manifold::total(visit.geometry, impulses), visit.frame);
    push_side(visit.a, visit.geometry.arm_a, node::Motion(-on_b.linear, -on_b.angular), visit.is_overflow);
    push_side(visit.b, visit.geometry.arm_b, on_b, visit.is_overflow);
}

fn relative(visit: Visit, a: node::Motion, b: node::Motion) -> manifold::Split {
    let motion = node::subtract(node::velocity_at(b, visit.geometry.arm_b), node::velocity_at(a, visit.geometry.arm_a));
    return manifold::to_split(motion, visit.frame);
}

fn delta_of(side: Side) -> node::Motion {
    if !variant::FREE_BODIES || side.segment != NONE {
        return side.link.delta;
    }
    var delta = node::Motion();
    if side.node != WORLD {
        delta = node::load(side.node, node::DELTA);
    }
    return delta;
}

// Whether a contact that turns is stored, and then loaded again. Otherwise the visit carries on with the turned values.
// That is faster for such a contact, but slows every visit where one loop serves both sweeps.
fn reopens(context: Context) -> bool {
    return !variant::WIDE || context.is_linked;
}

fn nudged(side: Side, arm: vec3f, impulse: node::Motion, context: Context) -> node::Motion {
    if reopens(context) || context.is_overflow {
        push_side(side, arm, impulse, context.is_overflow);
    }
    return node::add(side.velocity, node::change_from(side.mobility, arm, impulse));
}

// Turns a contact from the last substep to this one. The sides' warm start has its impulses in their old directions, so
// this pushes the sides by the difference.
fn turn(slot: u32, old: Visit, context: Context) -> Visit {
    let gap = math::min4(contact::load(slot, contact::GAPS));
    let by = turning::during(old.geometry, old.head.w, gap, old.a.velocity, old.b.velocity, settings::substep);
    let turned = turning::rigidly(old.geometry, old.head.w, by);
    var visit = old;
    visit.frame = math::frame_around(turned.normal);
    let twist = turning::twist(old.frame, by, visit.frame);
    visit.geometry = turning::with_twisted_points(turned, twist);
    visit.impulses = turning::twisted_impulses(old.impulses, twist, variant::SIMPLIFIED_FRICTION);
    contact::store_geometry(slot, visit.geometry);
    if variant::SURFACE_VELOCITY {
        contact::store_half(slot, contact::SURFACES, 0u, bitcast<vec2u>(turning::twisted(contact::load(slot, contact::SURFACES).xy, twist)));
    }
    if params.observes_contacts != 0u {
        totals::store(slot, totals::reframed(totals::load(slot), old.frame, visit.frame, twist));
    }
    let held = manifold::from_split(manifold::total(old.geometry, old.impulses), old.frame);
    let linear = math::rotation_change(by.rotation, held.linear);
    let angular = math::rotation_change(by.rotation, held.angular);
    visit.a.velocity = nudged(old.a, turned.arm_a, node::Motion(-linear, cross(held.linear, turned.arm_a - old.geometry.arm_a) - angular), context);
    visit.b.velocity = nudged(old.b, turned.arm_b, node::Motion(linear, cross(turned.arm_b - old.geometry.arm_b, held.linear) + angular), context);
    if reopens(context) {
        contact::store_impulses(slot, visit.impulses, variant::SIMPLIFIED_FRICTION);
    }
    return visit;
}

// How much further a link's points move in this substep than their velocities say, since the end of a limb swings far
// within a step. What turns with the link is the core of its shape, `inward` of the points. The contact's own turning
// has already followed a part of that. Returns each point's move along the normal, and then the move of the contact's
// origin along the tangents.
fn bend(side: Side, visit: Visit, arm: vec3f, inward: f32) -> mat2x4f {
    let link = side.link;
    let normal = visit.geometry.normal;
    let spins = select(visit.b.velocity.angular, visit.a.velocity.angular, (visit.head.w & contact::TURNS_WITH_A) != 0u);
    let followed = select(vec3f(), spins * settings::substep, (visit.head.w & contact::TURNS) != 0u);
    let turn = link.velocity.angular * settings::substep;
    let turned = link.spun + 0.5 * turn;
    let scale = 1.0 / (1.0 + dot(turned, turned));
    let core = arm + inward * normal;
    let curve = (cross(turn, cross(turned, core)) - cross(turned, cross(followed, core))) * scale;
    let at_origin = (link.delta.linear + cross(link.delta.angular, core) + curve) * visit.frame;
    let slope = (cross(cross(normal, turn), turned) - cross(cross(normal, turned), followed)) * scale + cross(normal, link.delta.angular);
    let at_points = at_origin.z + visit.geometry.u * dot(slope, visit.frame[0]) + visit.geometry.v * dot(slope, visit.frame[1]);
    return mat2x4f(at_points, at_origin.xyxy);
}

fn begin(slot: u32, visit: Visit) -> manifold::Solve {
    var velocity = relative(visit, visit.a.velocity, visit.b.velocity);
    if variant::SURFACE_VELOCITY {
        velocity.sliding += vec3f(contact::load(slot, contact::SURFACES).xy, 0.0);
    }
    return manifold::Solve(velocity, visit.impulses);
}

fn own_response(side: Side, arm: vec3f) -> node::Response {
    if side.segment == NONE || !side.gives_way {
        return node::Response();
    }
    return spatial::response_at(side.link.response, side.link.arm + arm);
}

// The links' part of the response, in the contact's frame.
fn link_response(visit: Visit) -> node::Response {
    let arm_a = visit.geometry.arm_a;
    let arm_b = visit.geometry.arm_b;
    var response = spatial::sum(own_response(visit.a, arm_a), own_response(visit.b, arm_b));
    if variant::SELF_CONTACTS && visit.a.segment != NONE && visit.b.segment != NONE {
        if stepped::base_of(visit.a.segment) == stepped::base_of(visit.b.segment) {
            response = links::response_between(visit.a.segment, arm_a, visit.b.segment, arm_b);
        }
    }
    let least = LEAST_LINK_RESPONSE * spatial::sizes(response, select(arm_a, arm_b, visit.a.segment == NONE));
    response.linear += math::diagonal(vec3f(least.x));
    response.angular += math::diagonal(vec3f(least.y));
    return spatial::along(response, visit.frame, visit.frame);
}

fn compliance(visit: Visit) -> manifold::Compliance {
    var of_a = node::response_at(visit.a.mobility, visit.geometry.arm_a, visit.frame);
    @if(articulations) {
        if visit.a.segment != NONE || visit.b.segment != NONE {
            of_a = spatial::sum(of_a, link_response(visit));
        }
    }
    return manifold::compliance_of(of_a, node::response_at(visit.b.mobility, visit.geometry.arm_b, visit.frame));
}

// The speculative contact's bias: a gap may close within this substep but no further, so contacts act before they
// touch.
fn closing_goals(gaps: vec4f) -> manifold::Goals {
    return manifold::Goals(clamp(gaps, vec4f(), vec4f(1e12)) * settings::substep_rate, vec4f(1.0));
}

// In a relaxing sweep, a speculative point with no normal impulse is left to the next substep. Braking it now would rob
// its bounce, or deflect a body that is about to miss.
fn ignoring_unloaded_gaps(bias: vec4f, gaps: vec4f, loads: vec4f) -> vec4f {
    return select(bias, vec4f(1e12), (gaps > vec4f()) & (loads == vec4f()));
}

fn warm_start(slot: u32, context: Context) {
    let visit = open(slot, context);
    push(visit, visit.impulses);
}

// The shorter arm of the sides that give way.
fn least_arm(visit: Visit) -> f32 {
    let squares = vec2f(dot(visit.geometry.arm_a, visit.geometry.arm_a), dot(visit.geometry.arm_b, visit.geometry.arm_b));
    let arms = select(vec2f(FAR), squares, vec2(visit.a.gives_way, visit.b.gives_way));
    return sqrt(min(arms.x, arms.y));
}

// The mass scale for a link's contact. A motor's force has nothing to do with the masses that it presses on, so the
// contact stiffens with its load. `softness` is the bias rate and the usual mass scale.
fn stiffened(visit: Visit, state: manifold::Solve, k: manifold::Compliance, softness: vec2f) -> f32 {
    let unresisted = manifold::own_compliances(k, visit.geometry) * state.impulses.loads - manifold::at_points(visit.geometry, state.velocity.pressing);
    let give = MOST_LINK_SAG * preload::resting_depth(least_arm(visit)) * softness.x / max(-math::min4(-unresisted), 1e-12);
    return max(softness.y, 1.0 / (1.0 + give));
}

// The mass scale for a contact in the overflow. On a large, light hub, the points of a small part all see the same
// compliance. Their springs then add up, though a visit passes on no more than one point would, and the part would bounce
// ever higher.
fn relieved(geometry: contact::Geometry, k: manifold::Compliance, gaps: vec4f, mass_scale: f32) -> f32 {
    let springs = k.pressing[0].x * dot(vec4f(gaps < vec4f(0.5 * FAR)), 1.0 / max(manifold::own_compliances(k, geometry), vec4f(1e-30)));
    return select(mass_scale, 1.0 / (1.0 + (1.0 / mass_scale - 1.0) * springs / MOST_SPRINGS), springs > MOST_SPRINGS);
}

// Returns whether the contact has settled.
fn solve(slot: u32, context: Context, kind: u32) -> bool {
    let is_first = context.relaxation == 0.0;
    let turns = (contact::head(slot).w & contact::TURNS) != 0u;
    let is_turning = turns && kind == BIASED && is_first;
    if is_turning && reopens(context) {
        _ = turn(slot, open(slot, context), context);
    }
    var visit = open(slot, context);
    if is_turning && !reopens(context) {
        visit = turn(slot, visit, context);
    }
    var gaps = contact::load(slot, contact::GAPS);
    // What a link carries must follow its curve. A foot that pivots on the ground has none to follow.
    let follows_curve = context.is_linked && (turns || context.may_pinch);
    // A relaxing sweep follows each move of the nodes, and keeps the gaps current.
    if kind != BIASED && is_first {
        gaps += manifold::at_points(visit.geometry, relative(visit, delta_of(visit.a), delta_of(visit.b)).pressing);
    } else if context.is_linked && is_first {
        let bent = bend(visit.b, visit, visit.geometry.arm_b, context.radii.y) - bend(visit.a, visit, visit.geometry.arm_a, -context.radii.x);
        gaps += bent[0];
        if follows_curve {
            contact::stash(slot, contact::CURVE, bent[1] * settings::substep_rate);
        }
    }
    if kind != BIASED || context.is_linked {
        contact::store(slot, contact::GAPS, gaps);
    }
    var goals = closing_goals(gaps);
    let firm = !(visit.a.gives_way && visit.b.gives_way);
    let soft = gaps <= vec4f(select(-FAR, 0.0, kind == BIASED));
    var softness = select(settings::softness, settings::firm_softness, firm);
    let push_out = max(gaps * softness.x, vec4f(-params.max_push_speed));
    goals.bias = select(goals.bias, push_out, soft);
    if kind == LAST_RELAX || (variant::RESTITUTION && kind == RELAX && contact::restitution(slot) > 0.0) {
        goals.bias = ignoring_unloaded_gaps(goals.bias, gaps, visit.impulses.loads);
    }

    var state = begin(slot, visit);
    let k = compliance(visit);
    if follows_curve {
        state.velocity.sliding += vec3f(contact::stashed(slot, contact::CURVE).xy, 0.0);
    }
    if kind == BIASED && (visit.head.x & contact::RETURNING) != 0u {
        state.velocity.sliding += contact::stashed(slot, contact::CREEP).xyz;
    }
    if context.is_overflow && params.contact_frequency == 0.0 {
        softness.y = relieved(visit.geometry, k, gaps, softness.y);
    }
    var mass_scale = softness.y;
    // A contact that has been given a frequency is meant to be a spring.
    if context.is_linked && any(context.segments != vec2u(NONE)) && params.contact_frequency == 0.0 {
        mass_scale = stiffened(visit, state, k, softness);
    }
    goals.mass_scale = select(goals.mass_scale, vec4f(mass_scale), soft);
    let before = state.velocity;
    manifold::iterate(&state, k, visit.geometry, goals);
    if context.may_pinch && context.relaxation > 1.0 {
        state.impulses.loads = max(mix(visit.impulses.loads, state.impulses.loads, context.relaxation), vec4f());
    }
    contact::store_impulses(slot, state.impulses, variant::SIMPLIFIED_FRICTION);
    push(visit, manifold::difference(state.impulses, visit.impulses));

    if kind != BIASED && (visit.head.x & contact::ANCHORED) != 0u && manifold::slides(visit.geometry, state.impulses) {
        contact::store_half(slot, contact::HEAD, 0u, vec2u(visit.head.x & ~(contact::ANCHORED | contact::RETURNING), visit.head.y));
    }
    if kind == LAST_RELAX && is_first && params.contact_frequency == 0.0 {
        preload::adjust(slot, visit.geometry, k, gaps, state.impulses.loads, softness, least_arm(visit), context.is_overflow);
    }
    if params.observes_contacts != 0u && kind != BIASED {
        var unreported = state.impulses;
        if !is_first {
            unreported = manifold::difference(state.impulses, visit.impulses);
        }
        totals::add(slot, totals::of_impulses(visit.geometry, unreported));
    }
    let slid = select(0.0, length(state.velocity.sliding.xy - before.sliding.xy), context.may_pinch);
    let moves = (abs(manifold::at_points(visit.geometry, state.velocity.pressing - before.pressing)) + slid) * settings::substep;
    return all(moves <= vec4f(select(SETTLED_IMPACT * params.slop, SETTLED_MOVE * preload::resting_depth(least_arm(visit)), context.may_pinch)));
}
