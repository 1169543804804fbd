// How a joint reaches the nodes at its ends, each of which is a rigid body or a link.
import package::variant;
import package::common::math;
import package::common::constants::NONE;
import package::joints::geometry::{arm_a, End, Located};
import package::state::{node, spatial};
import package::trees::links;

// Rounding must not make a compliance smaller than it is, as it could for a point mass on a long arm.
const ROUNDING_SHARE = 1e-6f;

struct Side {
    velocity: node::Motion,
    // A link's is zero.
    mobility: node::Mobility,
}

fn is_link(end: End) -> bool {
    return variant::ARTICULATIONS && end.segment != NONE;
}

// Unlike a contact's, a joint's arms turn within the step, so the inertia turns with them.
fn open_rigid(index: u32, turn: vec4f, scale: f32) -> Side {
    var side = Side(node::load(index, node::VELOCITY), node::mobility(index, scale));
    if variant::FULL_INERTIA && !variant::FACTORS && !variant::ADDED_MASS {
        let axes = math::axes_of(turn);
        side.mobility.angular = axes * side.mobility.angular * transpose(axes);
    }
    return side;
}

fn open(end: End) -> Side {
    @if(articulations) {
        if is_link(end) {
            return Side(links::read(end.segment).velocity, node::Mobility());
        }
    }
    return open_rigid(end.node, end.turn, f32(end.gives_way || !variant::RESTING));
}

fn rigid_response(side: Side, arm: vec3f) -> node::Response {
    return spatial::response_at(node::response_of(side.mobility), arm);
}

// How the rows' rates answer their impulses.
fn response(at: Located, a: Side, b: Side) -> node::Response {
    var whole = spatial::sum(rigid_response(a, arm_a(at)), rigid_response(b, at.b.arm));
    @if(articulations) {
        if is_link(at.a) || is_link(at.b) {
            whole = spatial::sum(whole, links::response_between(at.a.segment, arm_a(at), at.b.segment, at.b.arm));
        }
    }
    return spatial::along(whole, at.linear_axes, at.angular_axes);
}

// What an impulse does to the two nodes: its linear part on the child, and for each node its change of spin, or for a
// link, and in a scene with added mass, its angular impulse.
struct Effect {
    linear: vec3f,
    on_a: vec3f,
    on_b: vec3f,
}

fn effect(at: Located, a: Side, b: Side, impulse: node::Motion) -> Effect {
    let on_a = -spatial::impulse_about(impulse, arm_a(at)).angular;
    let on_b = spatial::impulse_about(impulse, at.b.arm).angular;
    return Effect(
        impulse.linear,
        select(a.mobility.angular * on_a, on_a, variant::ADDED_MASS || is_link(at.a)),
        select(b.mobility.angular * on_b, on_b, variant::ADDED_MASS || is_link(at.b)),
    );
}

fn plus(a: Effect, b: Effect, sign: f32) -> Effect {
    return Effect(a.linear + sign * b.linear, a.on_a + sign * b.on_a, a.on_b + sign * b.on_b);
}

// A link's velocity comes back as it is.
fn pushed(end: End, side: Side, linear: vec3f, angular: vec3f) -> node::Motion {
    if variant::ADDED_MASS {
        return node::add(side.velocity, node::change_from(side.mobility, vec3f(), node::Motion(linear, angular)));
    }
    return node::add(side.velocity, node::Motion(side.mobility.linear * linear, select(angular, vec3f(), is_link(end))));
}

fn push(end: End, side: Side, linear: vec3f, angular: vec3f) {
    @if(articulations) {
        if is_link(end) {
            links::push(end.segment, node::Motion(linear, angular));
            return;
        }
    }
    if end.gives_way {
        node::store(end.node, node::VELOCITY, pushed(end, side, linear, angular));
    }
}

fn apply(at: Located, a: Side, b: Side, change: Effect) {
    push(at.a, a, -change.linear, change.on_a);
    push(at.b, b, change.linear, change.on_b);
}
