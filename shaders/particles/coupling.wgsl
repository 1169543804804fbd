// Two-way coupling of particles and bodies. Within the particles' substeps each body has a proxy, its carrier
// (`state/carriers.wgsl`). These kernels move the carriers, hand their impulses to the bodies, and put their colliders
// in a BVH.
import package::variant;
import package::articulation::motors;
import package::broadphase::boxes;
import package::common::{arena, exceptions, math, settings, tables};
import package::common::bindings::{arguments, params};
import package::common::constants::NONE;
import package::particles::{seepage, state};
import package::query::bvh;
import package::state::{ballast, body, carriers, cluster, joint_graph, loads, node, progress, spatial};
import package::trees::{fields, model, stepped, work};

// A tree cannot be moved at once, so a link makes up this share of its lag in each substep, by impulses.
const CATCH_UP = 0.15f;
// The share of its error by which a forecast is corrected in each substep. More makes a light cup on a table quiver.
const FORECAST_GAIN = 0.1f;
// That for a body that pinches particles. They stop it dead, and a motor would drive it through while the forecast grew.
const PINCHING_GAIN = 0.6f;

fn has_carrier(id: vec3u) -> bool {
    arena::enter(id.y);
    return id.x < params.body_slots && progress::running();
}

fn turned(rotation: vec4f, turn: vec3f) -> vec4f {
    return normalize(math::compose(math::exponential(turn), rotation));
}

// The minmod of two changes of velocity: in each component the smaller, or zero if their signs differ.
fn least_of(a: vec3f, b: vec3f) -> vec3f {
    return clamp(a, min(b, vec3f()), max(b, vec3f()));
}

// What gravity, loads and the forecast have added to a free body's velocity, as far as its contacts and joints let
// them.
fn ramp_of(index: u32, start: body::Body, response: node::Response) -> node::Motion {
    let forecast = carriers::motion(index, carriers::FORECAST);
    var forced = spatial::apply(response, forecast);
    forced.linear += loads::acceleration(index, start) * (settings::substep * ballast::lightness(index));
    let net = node::add(forced, node::subtract(node::load(index, node::VELOCITY), node::load(index, node::UNPUSHED)));
    let ramp = node::Motion(least_of(net.linear, forced.linear), least_of(net.angular, forced.angular));
    return spatial::scale(ramp, f32(any(forecast.linear != vec3f())));
}

// Starts each carrier from its body, after the bodies have moved. Arguments: whether this is the first substep.
@compute @workgroup_size(variant::WORKGROUP)
fn take_up_carriers(@builtin(global_invocation_id) id: vec3u) {
    if !has_carrier(id) {
        return;
    }
    let index = id.x;
    let start = body::load(index);
    let segment = joint_graph::segment_of(index);
    var center = start.center;
    var rotation = start.rotation;
    var delta = node::Motion();
    var response = node::Response();
    var ramp = node::Motion();
    if variant::MUJOCO && start.kind != body::FIXED {
        let posed = carriers::posed(index);
        center = posed.center;
        rotation = posed.rotation;
        delta = carriers::motion(index, carriers::COURSE);
        response = carriers::response(index);
    } else if start.kind != body::FIXED && !start.asleep {
        let posed = cluster::posed(start, true);
        center = posed.center;
        rotation = posed.rotation;
        if segment == NONE {
            // A free body's pose already includes this substep's move, so that is taken back. A link's does not.
            delta = cluster::motion(posed, node::DELTA);
            center -= delta.linear;
            rotation = turned(rotation, -delta.angular);
            response = node::response_of(node::mobility(index, ballast::lightness(index)));
            ramp = ramp_of(index, start, response);
        } else {
            @if(articulations) {
                delta = work::motion(segment, fields::DELTA);
                response = motors::response_when_stopped(segment);
            }
        }
    }
    if !carriers::gives_way(index) {
        response = node::Response();
    }
    let course = spatial::scale(delta, settings::substep_rate);
    let lag = spatial::apply(response, carriers::motion(index, carriers::LAG));
    carriers::store_response(index, response);
    carriers::store_vector(index, carriers::CENTER, center + lag.linear);
    arena::store(carriers::quad(index, carriers::ROTATION), turned(rotation, lag.angular));
    carriers::store(index, carriers::COURSE, course);
    carriers::store(index, carriers::RAMP, ramp);
    carriers::store(index, carriers::VELOCITY, node::add(node::subtract(course, ramp), spatial::apply(response, carriers::motion(index, carriers::OWED))));
    if arguments.x != 0u {
        carriers::store(index, carriers::TOTAL, node::Motion());
    }
}

// A free body takes its carrier's place and velocity, before the relax sweep brings its contacts up to date.
fn move_body(index: u32, kick: node::Motion, shift: node::Motion) {
    node::store(index, node::VELOCITY, node::add(node::load(index, node::VELOCITY), kick));
    node::store(index, node::UNPUSHED, node::add(node::load(index, node::UNPUSHED), kick));
    node::store(index, node::DELTA, node::add(node::load(index, node::DELTA), shift));
    node::store(index, node::TRAVEL, node::add(node::load(index, node::TRAVEL), shift));
    arena::store(node::quad(index) + node::TURN, turned(arena::load(node::quad(index) + node::TURN), shift.angular));
}

fn hand_over(index: u32, received: node::Motion, owed: node::Motion, lag: node::Motion) {
    let old = carriers::motion(index, carriers::FORECAST);
    let pinches = variant::SOLIDS && carriers::take_pinch(index);
    if pinches {
        ballast::rule_out(index);
    }
    let gain = select(FORECAST_GAIN, PINCHING_GAIN, pinches);
    var forecast = spatial::plus_scaled(old, node::subtract(received, old), select(1.0, gain, any(received.linear != vec3f())));
    var load = forecast;
    var left = node::Motion();
    if !carriers::gives_way(index) {
        forecast = node::Motion();
        load = forecast;
    } else if !variant::MUJOCO && joint_graph::segment_of(index) == NONE {
        let shift = spatial::plus_scaled(spatial::apply(carriers::response(index), lag), carriers::motion(index, carriers::RAMP), 0.5 * (state::substep() - settings::substep));
        move_body(index, spatial::apply(carriers::response(index), owed), shift);
    } else {
        left = lag;
        // A damped link has no momentum to take back, and paying both the debt and a raised forecast would open its grip.
        load = spatial::plus_scaled(spatial::plus_scaled(forecast, owed, select(1.0, 1.0 - gain, pinches)), lag, CATCH_UP * settings::substep_rate);
    }
    carriers::store(index, carriers::LOAD, load);
    carriers::store(index, carriers::FORECAST, forecast);
    carriers::store(index, carriers::OWED, spatial::scale(left, -CATCH_UP * settings::substep_rate));
    carriers::store(index, carriers::LAG, left);
    carriers::store(index, carriers::RECEIVED, node::Motion());
    carriers::store(index, carriers::TOTAL, node::add(carriers::motion(index, carriers::TOTAL), received));
}

// Moves the carriers after each substep of the particles. Its arguments are those of `substep.wgsl`.
@compute @workgroup_size(variant::WORKGROUP)
fn move_carriers(@builtin(global_invocation_id) id: vec3u) {
    if !has_carrier(id) || id.x == body::WORLD {
        return;
    }
    let index = id.x;
    let h = state::substep();
    let given = carriers::take_received(index);
    let received = node::add(carriers::motion(index, carriers::RECEIVED), given);
    let owed = spatial::plus_scaled(node::add(carriers::motion(index, carriers::OWED), given), carriers::motion(index, carriers::FORECAST), -h * settings::substep_rate);
    let lag = spatial::plus_scaled(carriers::motion(index, carriers::LAG), owed, h);
    let count = params.particle_rounds * params.round_substeps;
    let course = spatial::plus_scaled(carriers::motion(index, carriers::COURSE), carriers::motion(index, carriers::RAMP), f32(arguments.y % count + 1u) / f32(count) - 1.0);
    let velocity = node::add(course, spatial::apply(carriers::response(index), owed));
    var moved = spatial::plus_scaled(carriers::motion(index, carriers::MOVED), velocity, h);
    if (arguments.x & state::ENDS_ROUND) != 0u {
        let before = carriers::posed(index);
        carriers::store_vector(index, carriers::CENTER, before.center + moved.linear);
        arena::store(carriers::quad(index, carriers::ROTATION), turned(before.rotation, moved.angular));
        carriers::clear_crowd(index);
        moved = node::Motion();
    }
    carriers::store(index, carriers::MOVED, moved);
    carriers::store(index, carriers::VELOCITY, velocity);
    if (arguments.x & state::ENDS_SUBSTEP) != 0u {
        hand_over(index, received, owed, lag);
    } else {
        carriers::store(index, carriers::RECEIVED, received);
        carriers::store(index, carriers::OWED, owed);
        carriers::store(index, carriers::LAG, lag);
    }
}

// Runs after the particles have found their walls.
@compute @workgroup_size(variant::WORKGROUP)
fn review_seals(@builtin(global_invocation_id) id: vec3u) {
    if has_carrier(id) && id.x != body::WORLD {
        seepage::review(id.x);
    }
}

// Follows the step's last substep.
@compute @workgroup_size(variant::WORKGROUP)
fn renew_ballast(@builtin(global_invocation_id) id: vec3u) {
    if !has_carrier(id) {
        return;
    }
    let segment = joint_graph::segment_of(id.x);
    if !variant::MUJOCO && segment == NONE {
        ballast::renew_free(id.x);
        return;
    }
    // A floating tree of the rigid model has its momentum restored by its true masses.
    @if(articulations && !mujoco) {
        if stepped::floats(model::segment(model::segment(segment).base)) {
            return;
        }
    }
    ballast::renew_link(id.x);
}

// A box that holds the collider, with its contact offset, throughout the round.
fn box_of(collider: tables::Collider) -> boxes::Box {
    let owner = carriers::posed(collider.body);
    if !owner.enabled || !exceptions::may_touch(collider) || collider.sensor || (tables::body(collider.body).given & tables::UNCOUPLED) != 0u {
        return boxes::EMPTY;
    }
    let placement = body::place(owner, collider);
    let velocity = carriers::motion(collider.body, carriers::VELOCITY);
    let speed = length(velocity.linear) + length(velocity.angular) * (length(placement.offset) + tables::core_extent(collider));
    return boxes::widen(boxes::around(collider, owner.center, placement), collider.contact_offset + 1.5 * speed * state::round_time());
}

// Builds one level of the BVH in which particles look for colliders. Arguments: the level.
@compute @workgroup_size(variant::WORKGROUP)
fn build_surroundings(@builtin(global_invocation_id) id: vec3u) {
    arena::enter(id.y);
    if id.x >= bvh::count(arguments.x) || !progress::running() {
        return;
    }
    if arguments.x == 0u {
        let slot = bvh::collider_at(id.x);
        bvh::store(bvh::quad(0u, id.x), box_of(tables::collider(slot)), slot);
    } else {
        bvh::build_node(arguments.x, id.x);
    }
}
