// Brings one contact slot up to date for the step.
import package::plan;
import package::bodies::{body, loads};
import package::common::{arena, math, settings, tables};
import package::common::bindings::params;
import package::common::constants::{FAR, NONE, RECYCLING_SHARE, SLOP_SHARE, SWEEP_SHARE, TIE_SHARE};
import package::joints::linkage;
import package::narrowphase::{carry, collide, contact};
import package::narrowphase::geometry::{Manifold, Shape, Tolerances};
import package::solver::{manifold, node};

struct Party {
    collider: tables::Collider,
    body: body::Body,
    placement: body::Placement,
    velocity: node::Motion,
    acceleration: vec3f,
    reach: f32,
    // Bodies that cannot be pushed rank above every dominance.
    rank: i32,
}

fn party(index: u32) -> Party {
    let collider = tables::collider(index);
    let owner = body::load(collider.body);
    let parameters = tables::body(collider.body);
    let dynamic = owner.kind == body::DYNAMIC;
    return Party(
        collider,
        owner,
        body::place(owner, collider),
        node::load(owner.node, node::VELOCITY),
        loads::acceleration(collider.body, owner),
        parameters.reach,
        select(128, select(0, parameters.dominance, plan::DOMINANCE), dynamic),
    );
}

fn shape(of_party: Party, center: vec3f) -> Shape {
    return Shape(of_party.collider.shape, center, of_party.placement.axes, of_party.collider.size, of_party.collider.radius);
}

fn tagged_node(own: Party, other: Party) -> u32 {
    return own.body.node
        | select(0u, contact::DYNAMIC, own.body.kind == body::DYNAMIC)
        | select(0u, contact::GIVES_WAY, own.rank <= other.rank);
}

fn is_passive(a: tables::Collider, b: tables::Collider) -> bool {
    return plan::PASSIVE && (a.sensor || b.sensor || !tables::groups_meet(a.solver_groups, b.solver_groups));
}

// The rules in order of precedence: average, min, multiply, max.
fn combine(a: f32, b: f32, rule_a: u32, rule_b: u32) -> f32 {
    let rule = max(rule_a, rule_b);
    return select(select(0.5 * (a + b), min(a, b), rule == 1u), select(a * b, max(a, b), rule == 3u), rule >= 2u);
}

// Puts the points in the normal's frame. The origin is amid them, on each body at the level of the deepest.
// `arm_a` and `arm_b` lead from each centre of mass to the origin of the points.
fn lay_out(found: Manifold, used: vec4<bool>, a: tables::Collider, b: tables::Collider, arm_a: vec3f, arm_b: vec3f, closed: f32) -> contact::Geometry {
    let frame = math::frame_around(found.normal);
    let local = transpose(found.points) * frame;
    let weights = vec4f(used) / math::sum4(vec4f(used));
    let least = math::min4(found.gaps);
    let deepest = vec4f(found.gaps == vec4f(least));
    let origin = vec3f(dot(local[0], weights), dot(local[1], weights), dot(local[2], deepest) / math::sum4(deepest));
    let on_b = frame * origin;
    let radius = max(a.radius, b.radius);
    let rolling_radius = select(min(tables::thickness(a), tables::thickness(b)), radius, radius > 0.0);
    return contact::Geometry(
        found.normal,
        combine(a.friction, b.friction, a.combine_rules & 255u, b.combine_rules & 255u),
        arm_a + on_b - found.normal * (least - closed),
        arm_b + on_b,
        select(0.0, max(a.rolling_resistance, b.rolling_resistance) * rolling_radius, plan::ROLLING),
        select(0.0, combine(a.restitution, b.restitution, a.combine_rules >> 8u, b.combine_rules >> 8u), plan::RESTITUTION),
        select(vec4f(), local[0] - origin.x, used),
        select(vec4f(), local[1] - origin.y, used),
    );
}

// Notes how hard each point will hit, and returns whether any is fast enough to bounce.
fn note_impacts(slot: u32, geometry: contact::Geometry, gaps: vec4f, closing: vec4f, acceleration: f32) -> bool {
    let bounces = (closing > vec4f(params.restitution_threshold)) & (gaps < vec4f(FAR)) & vec4<bool>(geometry.restitution > 0.0);
    // The integrator's velocity is that of half a substep ago.
    let speeds = closing + 0.5 * acceleration * settings::substep;
    let impacts = speeds * speeds + 2.0 * acceleration * select(vec4f(), gaps, bounces);
    arena::store(contact::row(slot) + contact::IMPACTS, select(vec4f(), max(impacts, vec4f(1e-30)), bounces));
    let rolling = contact::row(slot) + contact::ROLLING;
    arena::store(rolling, vec4f(arena::load(rolling).xyz, acceleration));
    return any(bounces);
}

// Collides the slot's shapes, and returns its new head.
fn refresh(slot: u32, key: vec4u, old_head: vec4u) -> vec4u {
    // The other collider is the larger, and a large face makes the more precise reference.
    let swap = tables::collider(key.x).shape > tables::collider(key.y).shape;
    let a = party(select(key.y, key.x, swap));
    let b = party(select(key.x, key.y, swap));
    let dt = settings::time_step;
    let thickness = min(tables::thickness(a.collider), tables::thickness(b.collider));
    let slop = min(params.slop, SLOP_SHARE * thickness);
    let least_margin = min(tables::margin(a.collider), tables::margin(b.collider));
    let margin = least_margin + node::leeway(a.body.node) + node::leeway(b.body.node);
    let drift = a.velocity.linear - b.velocity.linear;
    let pull = a.acceleration - b.acceleration;
    let fastest = length(drift) + length(a.velocity.angular) * a.reach + length(b.velocity.angular) * b.reach;
    let tolerances = Tolerances(margin + dt * (fastest + dt * length(pull)), TIE_SHARE * slop);

    // From here on, the origin is the centre of B's collider.
    let center_a = (a.body.center - b.body.center) - b.placement.offset;
    let shape_a = shape(a, center_a + a.placement.offset);
    let swept = collide::swept(shape_a, shape(b, vec3f()), drift, tolerances, SWEEP_SHARE * thickness);
    let found = swept.manifold;
    let used = found.gaps < vec4f(FAR);

    var head = vec4u(tagged_node(a, b), tagged_node(b, a), found.ids, 0u);
    var slack = swept.distance - least_margin;
    if any(used) {
        let advance = drift * swept.time;
        let geometry = lay_out(found, used, a.collider, b.collider, -center_a - advance, b.placement.offset, dot(advance, found.normal));
        let approach = node::subtract(node::velocity_at(a.velocity, geometry.arm_a), node::velocity_at(b.velocity, geometry.arm_b));
        let closing = manifold::at_points(geometry, manifold::to_split(approach, math::frame_around(found.normal)).pressing);
        let acceleration = dot(pull, found.normal);
        let near = any(found.gaps <= margin + dt * (max(closing, vec4f()) + dt * max(acceleration, 0.0)));
        if near && is_passive(a.collider, b.collider) {
            contact::store_geometry(slot, geometry);
            arena::store(contact::row(slot) + contact::GAPS, found.gaps);
            head.w = contact::PASSIVE;
            slack = 0.0;
        } else if near {
            let simplified = params.simplified_friction != 0u;
            let inherited = select(old_head, vec4u(), ((a.body.flags | b.body.flags) & body::LIGHTENED) != 0u);
            contact::store_impulses(slot, carry::impulses(slot, inherited, geometry, found.gaps, found.ids, slop), simplified);
            contact::store_geometry(slot, geometry);
            arena::store(contact::row(slot) + contact::GAPS, found.gaps);
            if plan::BELTS {
                let running = b.placement.axes * b.collider.surface_velocity - a.placement.axes * a.collider.surface_velocity;
                arena::store(contact::row(slot) + contact::BELT, vec4f(running * math::frame_around(found.normal), 0.0));
            }
            let linked = linkage::segment_of(a.collider.body) != NONE || linkage::segment_of(b.collider.body) != NONE;
            // A body that has become dynamic may have the colour twice.
            let colour = select(0u, old_head.w >> contact::COLOUR_SHIFT, all(old_head.xy == head.xy));
            head.w = contact::TOUCHING | select(0u, contact::SIMPLIFIED, simplified) | select(colour << contact::COLOUR_SHIFT, contact::LINKED, linked);
            slack = select(min(min(params.recycling, RECYCLING_SHARE * thickness), 0.5 * least_margin), 0.0, swept.time > 0.0);
            if plan::RESTITUTION {
                // A manifold that is kept never bounces, so it may be kept only at speeds too low for that.
                let bounces = note_impacts(slot, geometry, found.gaps, closing, acceleration);
                let calm = select(params.restitution_threshold * dt, 0.0, bounces);
                slack = select(slack, min(slack, calm), geometry.restitution > 0.0);
            }
        }
    }
    arena::store_bits(contact::row(slot) + contact::HEAD, head);
    arena::store_bits(contact::row(slot) + contact::KEY, vec4u(key.xyz, bitcast<u32>(slack)));
    return head;
}

// A pair that has barely moved keeps its manifold, whose gaps the solver has kept current. This is contact recycling,
// from Erin Catto's Box3D. The same test lets a distant pair be skipped until it could have come near.
fn update(slot: u32) -> vec4u {
    let key = arena::load_bits(contact::row(slot) + contact::KEY);
    let head = contact::head(slot);
    let a = head.x & contact::NODE_BITS;
    let b = head.y & contact::NODE_BITS;
    let travel_a = node::load(a, node::TRAVEL);
    let travel_b = node::load(b, node::TRAVEL);
    let moved = distance(travel_a.linear, travel_b.linear)
        + length(travel_a.angular) * node::reach(a) + length(travel_b.angular) * node::reach(b);
    let slack = bitcast<f32>(key.w) - moved;
    let touching = (head.w & contact::TOUCHING) != 0u;
    let fall = length(settings::gravity) * settings::time_step * settings::time_step;
    let coming = moved + node::surprise(a) + node::surprise(b) + select(fall + node::leeway(a) + node::leeway(b), 0.0, touching);
    let other_model = touching && ((head.w & contact::SIMPLIFIED) != 0u) != (params.simplified_friction != 0u);
    if slack <= coming || other_model {
        return refresh(slot, key, head);
    }
    arena::store_bits(contact::row(slot) + contact::KEY, vec4u(key.xyz, bitcast<u32>(slack)));
    return head;
}
