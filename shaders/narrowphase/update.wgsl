// The narrowphase of one contact slot. It makes speculative contacts, or recycles a manifold that has barely moved.
import package::variant;
import package::broadphase::{pairing, pairs};
import package::common::{arena, math, settings, tables};
import package::common::bindings::params;
import package::common::constants::{FAR, MARGIN_SHARE, NONE, PLACED, REARRANGED, RECYCLING_SHARE, SCATTER_SHARE, SWEEP_SHARE, TIE_SHARE};
import package::narrowphase::{anchors, bearing, carry, collide, material, reference, seams};
import package::narrowphase::geometry::{Approach, Manifold, REDUCED, Tolerances};
import package::rest::sides;
import package::shapes::{convex, parts, triangle};
import package::state::{body, cluster, contact, joint_graph, loads, manifold, marks, node, rules, strikes};

// Within this many slops of the origin, what rounding leaves out of a position is under a thousandth of the slop.
const PRECISE_RANGE = 1.6e4f;

// A hub is at least this many times as large as the other body, and a layer of such bodies on it would be this many
// times as heavy as the hub.
const HUB_SIZE = 1.25f;
const HUB_LOAD = 8.0f;

struct Party {
    collider: tables::Collider,
    body: body::Body,
    placement: body::Placement,
    // The part is placed like the collider, relative to the body's centre of mass.
    part: parts::Part,
    velocity: node::Motion,
    acceleration: vec3f,
    reach: f32,
    mass: f32,
    // Bodies that cannot be pushed rank above every dominance.
    rank: i32,
}

fn party(index: u32, part: u32, is_inner: bool, again: bool) -> Party {
    let collider = tables::collider(index);
    let owner = body::load(collider.body);
    let parameters = tables::body(collider.body);
    let placement = body::place(owner, collider);
    var velocity = node::load(owner.node, node::VELOCITY);
    if again && owner.merged {
        velocity = cluster::motion(owner, node::VELOCITY);
    }
    return Party(
        collider,
        owner,
        placement,
        parts::part(collider, placement, pairing::leaf_of(collider, is_inner, part), !is_inner),
        velocity,
        loads::acceleration(collider.body, owner),
        parameters.reach,
        parameters.mass,
        select(128, select(0, parameters.dominance, variant::DOMINANCE), body::is_pushed(owner)),
    );
}

fn kind_of(index: u32, part: u32, is_inner: bool) -> u32 {
    let collider = tables::collider(index);
    return parts::kind_of(collider, pairing::leaf_of(collider, is_inner, part), !is_inner);
}

// A slot that does not touch keeps its last axis in place of feature ids, so that the next search starts well.
fn packed_axis(axis: vec3f) -> u32 {
    let bits = vec3u(clamp(axis, vec3f(-1.0), vec3f(1.0)) * 511.0 + 512.5);
    return bits.x | (bits.y << 10u) | (bits.z << 20u);
}

// The slot's last separating axis or normal; or zero, if the slot is new or a body has been placed anew.
fn last_axis(slot: u32, head: vec4u) -> vec3f {
    var axis = vec3f((vec3u(head.z) >> vec3u(0u, 10u, 20u)) & vec3u(1023u)) - 512.0;
    if (head.w & contact::TOUCHING) != 0u {
        axis = arena::load(contact::quad(slot) + contact::NORMAL).xyz;
    }
    let motion_bound = node::motion_bound(head.x & contact::NODE_BITS) + node::motion_bound(head.y & contact::NODE_BITS);
    return select(axis, vec3f(), all((head.xy & vec2u(~contact::MARKS)) == vec2u()) || motion_bound >= FAR);
}

fn approach_of(slot: u32, old_head: vec4u, a: Party, b: Party, shape_a: convex::Shape, thickness: f32, tie: f32) -> Approach {
    var approach = Approach(a.velocity.linear - b.velocity.linear, a.acceleration - b.acceleration, SWEEP_SHARE * thickness, vec3f(), 0.0, false, false);
    if !variant::CONVEX {
        return approach;
    }
    var guess = -shape_a.center;
    if convex::is_triangle(shape_a) {
        let normal = triangle::normal_of(shape_a.axes);
        guess = normal * math::side_of(dot(guess, normal));
        approach.is_slow = length(approach.velocity) * settings::time_step <= thickness;
        let is_buried = tables::is_height_field(a.collider) && triangle::covers_origin(shape_a.center, shape_a.axes, a.placement.axes[1]);
        approach.is_plane = is_buried || (old_head.y & contact::FLAT) != 0u;
    }
    let last = last_axis(slot, old_head);
    let is_known = any(last != vec3f());
    guess = select(guess, last, is_known);
    approach.guess = select(vec3f(0.0, 1.0, 0.0), guess * inverseSqrt(max(dot(guess, guess), 1e-30)), dot(guess, guess) > 1e-30);
    approach.trusted_depth = select(tie, 0.25 * thickness, is_known);
    return approach;
}

fn tagged_node(own: Party, other: Party) -> u32 {
    let is_pushed = body::is_pushed(own.body) && !is_inside(own.body, other.body);
    return own.body.leader
        | select(0u, contact::DYNAMIC, is_pushed)
        | select(0u, contact::GIVES_WAY, own.rank <= other.rank && (is_pushed || !variant::RESTING));
}

fn is_inside(a: body::Body, b: body::Body) -> bool {
    return a.merged && a.leader == b.leader;
}

fn is_solved(head: vec4u) -> bool {
    return !variant::RESTING || ((head.x | head.y) & contact::GIVES_WAY) != 0u;
}

fn was_moved(a: Party, b: Party) -> bool {
    return max(node::motion_bound(a.body.node), node::motion_bound(b.body.node)) >= PLACED;
}

// From the centre of a body's node to its own.
fn node_shift(own: body::Body) -> vec3f {
    if variant::MERGING {
        return cluster::shift(own);
    }
    return vec3f();
}

// The solver's arms are from the centres of the nodes.
fn store_geometry(slot: u32, own: contact::Geometry, a: body::Body, b: body::Body) {
    var geometry = own;
    if is_inside(a, b) {
        geometry.u = b.rotation;
    } else if variant::MERGING {
        geometry.arm_a += cluster::shift(a);
        geometry.arm_b += cluster::shift(b);
    }
    contact::store_geometry(slot, geometry);
}

// The extra flags of a slot in a scene that sleeps or merges.
fn resting_flags(old_head: vec4u, a: body::Body, b: body::Body) -> u32 {
    let inside = is_inside(a, b);
    let idle = inside || (rules::stands_still(a) && rules::stands_still(b));
    // A contact that has come to be inside a cluster holds it together too, if it has been still at all.
    let bonds = inside && (old_head.w >> contact::STILL_SHIFT) != 0u;
    let lasting = (old_head.w & contact::LASTING) | select(0u, contact::BONDED, bonds);
    return lasting | select(0u, contact::IDLE, idle) | select(0u, contact::INSIDE, inside);
}

// Whether `own` has room for many bodies like `other`, which would then far outweigh it: a tray, a shelf or a light
// cart.
fn is_hub(own: Party, other: Party) -> bool {
    let room = own.collider.extent / other.collider.extent;
    return room > HUB_SIZE && room * room * other.mass > HUB_LOAD * own.mass;
}

fn roundness(of_party: Party) -> f32 {
    return parts::roundness(of_party.part.shape.kind, of_party.part.shape.size, of_party.part.shape.radius);
}

// Puts the points in the normal's frame. The origin is amid them, on each body at the level of the deepest.
// `arm_a` and `arm_b` lead from each centre of mass to the origin of the points.
fn lay_out(found: Manifold, used: vec4<bool>, of_a: Party, of_b: Party, arm_a: vec3f, arm_b: vec3f, closed: f32) -> contact::Geometry {
    let mixed = material::between(of_a.collider, of_b.collider);
    let frame = math::frame_around(found.normal);
    let local = transpose(found.points) * frame;
    let weights = vec4f(used) / math::sum4(vec4f(used));
    let least = math::min4(found.gaps);
    let deepest = vec4f(found.gaps == vec4f(least));
    let origin = vec3f(dot(local[0], weights), dot(local[1], weights), dot(local[2], deepest) / math::sum4(deepest));
    let on_b = frame * origin;
    let radius = max(roundness(of_a), roundness(of_b));
    let rolling_radius = select(min(of_a.part.thickness, of_b.part.thickness), radius, radius > 0.0);
    return contact::Geometry(
        found.normal,
        mixed.x,
        arm_a + on_b - found.normal * (least - closed),
        arm_b + on_b,
        select(0.0, mixed.z * rolling_radius, variant::ROLLING),
        0.0,
        select(vec4f(), local[0] - origin.x, used),
        select(vec4f(), local[1] - origin.y, used),
    );
}

// Returns whether some point may hit fast enough to bounce.
fn note_restitution(slot: u32, restitution: f32, gaps: vec4f, closing: vec4f, acceleration: f32) -> bool {
    arena::store_back(contact::quad(slot) + contact::SURFACES, vec2f(restitution, 0.0));
    let falling = 2.0 * max(acceleration, 0.0) * clamp(gaps, vec4f(), vec4f(1e12));
    let squares = select(vec4f(), closing * max(closing, vec4f()) + falling, gaps < vec4f(FAR));
    let bounces = restitution > 0.0 && any(squares > vec4f(params.restitution_threshold * params.restitution_threshold));
    if bounces {
        strikes::raise(strikes::DUE, 1u);
    }
    return bounces;
}

// Whether other shapes may lie flush with a side's, and move with it.
fn has_neighbours(own: Party) -> bool {
    return own.body.kind != body::DYNAMIC || tables::has_parts(own.collider) || own.collider.next != NONE
        || tables::first_collider(own.collider.body) != own.collider.slot;
}

// Whether a contact is on an edge that may lie flush with another shape's face. `b_is_larger` settles a tie.
fn may_be_seam(a: Party, b: Party, b_is_larger: bool, normal: vec3f) -> bool {
    let may = vec2(has_neighbours(a), has_neighbours(b));
    let on_b = may.y && (b_is_larger || !may.x);
    return any(may) && seams::is_off_face(convex::either(a.part.shape, b.part.shape, on_b), select(normal, -normal, on_b));
}

// Half the acceleration with which a side that swings closes a gap. `normal` leaves that side. A ball's surface does not
// move as it turns.
fn curve(own: Party, arm: vec3f, normal: vec3f, gap: f32) -> f32 {
    let spin = own.velocity.angular;
    let is_ball = own.part.shape.kind == tables::ROUNDED && own.part.shape.size.y == 0.0;
    let lever = select(arm + normal * max(gap, 0.0), own.part.shape.center, is_ball);
    return max(0.5 * dot(cross(spin, normal), cross(spin, lever)), 0.0);
}

// Spreads indices evenly over a unit cube, or in 2D a square.
fn scatter(index: u32) -> vec3f {
    return vec3f((index * vec3u(0xd1b54a33u, 0xabc98389u, select(0x8cb92ba7u, 0u, variant::PLANAR))) >> vec3u(16u)) / 65536.0;
}

// Collides the slot's shapes, and returns its new head.
fn refresh(slot: u32, key: vec4u, old_head: vec4u, again: bool) -> vec4u {
    // The other collider is the larger, and a large face makes the more precise reference.
    let owner_is_inner = pairing::owner_is_inner(tables::collider(key.x), tables::collider(key.y));
    let swap = collide::goes_first(kind_of(key.x, key.z, owner_is_inner), kind_of(key.y, key.z, !owner_is_inner));
    let a = party(select(key.y, key.x, swap), key.z, owner_is_inner == swap, again);
    let b = party(select(key.x, key.y, swap), key.z, owner_is_inner != swap, again);
    let dt = settings::time_step;
    let thickness = min(a.part.thickness, b.part.thickness);
    let slop = tables::slop(thickness);
    let least_margin = min(params.margin, MARGIN_SHARE * min(a.part.extent, b.part.extent));
    let margin = least_margin + node::swing_margin(a.body.node) + node::swing_margin(b.body.node);
    let drift = a.velocity.linear - b.velocity.linear;
    let pull = a.acceleration - b.acceleration;
    let fastest = length(drift) + length(a.velocity.angular) * a.reach + length(b.velocity.angular) * b.reach;
    let tolerances = Tolerances(margin + dt * (fastest + dt * length(pull)), TIE_SHARE * slop);

    // From here on, the origin is the centre of B's part.
    var b_to_a = a.body.center - b.body.center;
    if math::max3(abs(a.body.center) + abs(b.body.center)) > PRECISE_RANGE * slop {
        b_to_a += node::residual(a.body.node) - node::residual(b.body.node);
    }
    let center_a = b_to_a - b.part.shape.center;
    var shape_a = a.part.shape;
    var shape_b = b.part.shape;
    shape_a.center += center_a;
    shape_b.center = vec3f();
    // Bodies at one point would all part along one axis, in a line whose ends fly off.
    if all(shape_a.center == vec3f()) && a.rank == b.rank {
        shape_a.center = SCATTER_SHARE * thickness * (scatter(a.body.node) - scatter(b.body.node));
    }
    let approach = approach_of(slot, old_head, a, b, shape_a, thickness, tolerances.tie);
    let swept = collide::shapes(shape_a, shape_b, b.part.extent, approach, tolerances);
    var found = swept.manifold;
    let was_touching = (old_head.w & contact::TOUCHING) != 0u;
    let is_reduced = !variant::PLANAR && swept.time == 0.0 && ((found.ids | select(0u, old_head.z, was_touching)) & REDUCED) != 0u;
    var past = carry::Past();
    if is_reduced {
        let center_b = -b.part.shape.center;
        if was_touching {
            past = carry::past(slot, old_head, center_a - node_shift(a.body), center_b - node_shift(b.body));
            past.rests = past.rests && !was_moved(a, b);
        }
        if past.bearing == 0.0 {
            let a_is_borne = select(b.rank > a.rank, dot(found.normal, settings::gravity) > 0.0, a.rank == b.rank);
            past.pressed = bearing::under_weight(found, select(center_b, center_a, a_is_borne));
        }
        found = bearing::choose(found, shape_a, shape_b, approach.is_plane, past, slop);
    }
    let used = found.gaps < vec4f(FAR);

    var head = vec4u(tagged_node(a, b), tagged_node(b, a), select(found.ids, packed_axis(swept.axis), variant::CONVEX), 0u);
    let recycling = min(min(params.recycling, RECYCLING_SHARE * thickness), 0.5 * least_margin);
    // A triangle that leaves a near shape to its neighbours need not look again while their manifolds are recycled.
    var slack = max(swept.distance - least_margin, select(-FAR, recycling, convex::is_triangle(shape_a) && !approach.is_plane));
    // What is buried beside a triangle may soon be under it, however deep it is.
    if tables::is_height_field(a.collider) && dot(shape_a.center, triangle::normal_of(shape_a.axes)) > 0.0 && dot(swept.axis, a.placement.axes[1]) < 0.0 {
        slack = min(slack, recycling);
    }
    if any(used) {
        let advance = drift * swept.time;
        var geometry = lay_out(found, used, a, b, -center_a - advance, b.part.shape.center, dot(advance, found.normal));
        let relative = node::subtract(node::velocity_at(a.velocity, geometry.arm_a), node::velocity_at(b.velocity, geometry.arm_b));
        let closing = manifold::at_points(geometry, manifold::to_split(relative, math::frame_around(found.normal)).pressing);
        let acceleration = dot(pull, found.normal);
        let curving = max(curve(a, geometry.arm_a, found.normal, math::min4(found.gaps)), curve(b, geometry.arm_b, -found.normal, math::min4(found.gaps)));
        let near = any(found.gaps <= margin + dt * (max(closing, vec4f()) + dt * (max(acceleration, 0.0) + curving)));
        if near && pairs::is_passive(a.collider, b.collider) {
            store_geometry(slot, geometry, a.body, b.body);
            arena::store(contact::quad(slot) + contact::GAPS, found.gaps);
            head.w = contact::PASSIVE;
            slack = 0.0;
        } else if near {
            let simplified = params.simplified_friction != 0u;
            let center = ((past.pressed + b.part.shape.center - geometry.arm_b) * math::frame_around(found.normal)).xy;
            let has_surface_velocity = variant::SURFACE_VELOCITY && any((a.collider.surface_velocity != vec3f()) | (b.collider.surface_velocity != vec3f()));
            let linked = joint_graph::awake_segment_of(a.body) != NONE || joint_graph::awake_segment_of(b.body) != NONE;
            let are_free = !linked && a.body.kind == body::DYNAMIC && b.body.kind == body::DYNAMIC;
            let is_loose = are_free && math::sum4(vec4f(found.gaps < vec4f(slop))) <= 2.0;
            var anchoring = anchors::Renewal();
            if swept.time == 0.0 && !has_surface_velocity && math::min4(found.gaps) < slop && anchors::may_stick(relative, is_loose, slop) {
                anchoring = anchors::renew(slot, (old_head.x & contact::ANCHORED) != 0u && !was_moved(a, b), geometry, a.body, b.body, -b_to_a, slop);
            }
            let choice = reference::choose(a.part, b.part, geometry, a.velocity.angular, b.velocity.angular, are_free, slop);
            let turns = select(0u, choice.flags, choice.turns);
            if choice.turns {
                geometry = reference::first_geometry(geometry, turns, math::min4(found.gaps), advance, a.velocity, b.velocity);
            } else {
                let wait = math::min4(max(found.gaps, vec4f()) / max(closing, vec4f(1e-6)));
                geometry = reference::at_impact(geometry, choice.flags, drift * select(0.0, wait, wait < dt && swept.time == 0.0));
            }
            let inherited = select(old_head, vec4u(), ((a.body.flags | b.body.flags) & body::LIGHTENED) != 0u);
            contact::store_impulses(slot, carry::impulses(slot, inherited, geometry, found.gaps, found.ids, slop, past.bearing > 0.0, center), simplified);
            geometry.preload = carry::preload(slot, inherited, found.normal);
            store_geometry(slot, geometry, a.body, b.body);
            arena::store(contact::quad(slot) + contact::GAPS, found.gaps - geometry.preload);
            if variant::SURFACE_VELOCITY {
                let running = b.placement.axes * b.collider.surface_velocity - a.placement.axes * a.collider.surface_velocity;
                arena::store_front(contact::quad(slot) + contact::SURFACES, (running * math::frame_around(geometry.normal)).xy);
            }
            // The colour is kept only if the tagged nodes are the same: a body that has become dynamic may have it
            // twice.
            let old_colour = select(0u, old_head.w & contact::COLOUR_BITS, all((old_head.xy & vec2u(~contact::MARKS)) == head.xy));
            let is_on_hub = variant::OVERFLOWS && are_free && (is_hub(a, b) || is_hub(b, a));
            let is_struck = math::sum4(vec4f(used)) <= 2.0 && math::min4(found.gaps) > 0.0 && any(closing * dt > max(found.gaps, vec4f(slop)));
            let is_late = is_struck && !linked && may_be_seam(a, b, swap, found.normal);
            let colour = select(select(select(old_colour, 0u, old_colour >= contact::LATE), contact::LATE, is_late), contact::ON_HUB, is_on_hub);
            head.x |= anchoring.flags;
            head.z = found.ids;
            head.w = contact::TOUCHING | turns | select(0u, contact::SIMPLIFIED, simplified) | select(colour, contact::LINKED, linked);
            let seeks_load = is_reduced && past.bearing < 3.0;
            // Only the solver keeps gaps current, so a manifold that it does not solve gets no slack.
            slack = select(recycling, 0.0, swept.time > 0.0 || !is_solved(head) || anchoring.is_pursued || is_late || seeks_load);
            if variant::RESTITUTION {
                // A recycled manifold never bounces, so it may be recycled only at speeds too low for that.
                let restitution = material::between(a.collider, b.collider).y;
                let bounces = note_restitution(slot, restitution, found.gaps, closing, acceleration);
                let calm = select(params.restitution_threshold * dt, 0.0, bounces);
                slack = select(slack, min(slack, calm), restitution > 0.0);
            }
        }
    }
    head.y |= old_head.y & contact::FLAT;
    head.w |= select(0u, contact::OWNER_FIRST, swap);
    if variant::RESTING {
        head.w |= resting_flags(old_head, a.body, b.body);
    }
    arena::store_bits(contact::quad(slot) + contact::HEAD, head);
    arena::store_bits(contact::quad(slot) + contact::KEY, vec4u(key.xyz, bitcast<u32>(slack)));
    return head;
}

// Returns whether the slot must be collided anew. A pair that has barely moved keeps its manifold, whose gaps the
// solver has kept current. This is contact recycling, from Erin Catto's Box3D. The same test lets a distant pair be
// skipped until it could have come near.
fn use_up_slack(slot: u32, key: vec4u, head: vec4u) -> bool {
    let pair = sides::bodies(slot, head);
    let a = pair.x;
    let b = pair.y;
    let travel_a = node::load(a, node::TRAVEL);
    let travel_b = node::load(b, node::TRAVEL);
    let moved = distance(travel_a.linear, travel_b.linear)
        + length(travel_a.angular) * node::reach(a) + length(travel_b.angular) * node::reach(b);
    let slack = bitcast<f32>(key.w) - moved;
    let touching = (head.w & contact::TOUCHING) != 0u;
    let fall = length(settings::gravity) * settings::time_step * settings::time_step;
    let coming = moved + node::motion_bound(a) + node::motion_bound(b) + select(fall + node::swing_margin(a) + node::swing_margin(b), 0.0, touching);
    let other_model = touching && ((head.w & contact::SIMPLIFIED) != 0u) != (params.simplified_friction != 0u);
    if slack <= coming || other_model {
        return true;
    }
    arena::store_bits(contact::quad(slot) + contact::KEY, vec4u(key.xyz, bitcast<u32>(slack)));
    if (head.x & contact::RETURNING) != 0u {
        arena::store_half(contact::quad(slot) + contact::HEAD, 0u, vec2u(head.x & ~contact::RETURNING, head.y));
    }
    return false;
}

// Whether an idle slot must be collided anew, because a call has changed one of its bodies. In the second pass,
// `again`, whether any slot must be, because one of its bodies has just fallen asleep, woken or changed its cluster.
fn is_outdated(slot: u32, head: vec4u, again: bool) -> bool {
    if !marks::is_raised(select(marks::DISTURBED, marks::CHANGED, again)) {
        return false;
    }
    let pair = sides::bodies(slot, head);
    let stays_inside = (head.w & contact::INSIDE) != 0u && is_inside(body::load(pair.x), body::load(pair.y));
    return !stays_inside && max(node::motion_bound(pair.x), node::motion_bound(pair.y)) >= select(FAR, REARRANGED, again);
}

// Updates a slot and returns its head, with no flags unless it is to be solved. A scene that sleeps or merges calls
// this `again` once it has decided which bodies do.
fn update(slot: u32, again: bool) -> vec4u {
    let key = arena::load_bits(contact::quad(slot) + contact::KEY);
    var head = contact::head(slot);
    var is_stale = false;
    if variant::RESTING && (again || (head.w & contact::IDLE) != 0u) {
        is_stale = is_outdated(slot, head, again);
    } else {
        is_stale = use_up_slack(slot, key, head);
    }
    if is_stale {
        head = refresh(slot, key, head, again);
    }
    return vec4u(head.xyz, select(0u, head.w, is_solved(head)));
}
