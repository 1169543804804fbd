// How a joint reaches the nodes at its ends, each of which is a rigid body or a link.
import package::variant;
import package::common::constants::NONE;
import package::joints::geometry::{arm_a, End, Located};
import package::state::{ballast, node, spatial};
import package::trees::links;

// This share is added to an inverse effective mass, which rounding could make too small for a point mass on a long arm.
const ROUNDING_SHARE = 1e-6f;

struct Side {
    velocity: node::Motion,
    // The inverse mass. It is zero for a link, whose tree gives its response.
    mobility: node::Mobility,
}

fn is_link(end: End) -> bool {
    return variant::ARTICULATIONS && end.segment != NONE;
}

fn open_rigid(index: u32, scale: f32) -> Side {
    return Side(node::load(index, node::VELOCITY), node::mobility(index, scale * ballast::lightness(index)));
}

fn open(end: End) -> Side {
    @if(articulations) {
        if is_link(end) {
            return Side(links::read(end.segment).velocity, node::Mobility());
        }
    }
    return open_rigid(end.node, f32(end.gives_way || !variant::RESTING));
}

fn rigid_response(side: Side, arm: vec3f) -> node::Response {
    return spatial::response_at(node::response_of(side.mobility), arm);
}

// The inverse effective mass of the joint's six rows: J M^-1 J'.
fn response(at: Located, a: Side, b: Side) -> node::Response {
    var whole = spatial::sum(rigid_response(a, arm_a(at)), rigid_response(b, at.b.arm));
    @if(articulations) {
        if is_link(at.a) || is_link(at.b) {
            whole = spatial::sum(whole, links::response_between(at.a.segment, arm_a(at), at.b.segment, at.b.arm));
        }
    }
    return spatial::along(whole, at.linear_axes, at.angular_axes);
}

// What an impulse does to the two nodes: its linear part on the child, and each one's angular impulse about its centre.
struct Effect {
    linear: vec3f,
    on_a: vec3f,
    on_b: vec3f,
}

fn effect(at: Located, impulse: node::Motion) -> Effect {
    return Effect(impulse.linear, -spatial::impulse_about(impulse, arm_a(at)).angular, spatial::impulse_about(impulse, at.b.arm).angular);
}

fn plus(a: Effect, b: Effect, sign: f32) -> Effect {
    return Effect(a.linear + sign * b.linear, a.on_a + sign * b.on_a, a.on_b + sign * b.on_b);
}

// A side's velocity after an impulse. A link's is returned unchanged.
fn pushed(side: Side, linear: vec3f, angular: vec3f) -> node::Motion {
    return node::add(side.velocity, node::change_from(side.mobility, vec3f(), node::Motion(linear, angular)));
}

fn push(end: End, side: Side, linear: vec3f, angular: vec3f) {
    @if(articulations) {
        if is_link(end) {
            links::push(end.segment, node::Motion(linear, angular));
            return;
        }
    }
    if end.gives_way {
        node::store(end.node, node::VELOCITY, pushed(side, linear, angular));
    }
}

fn apply(at: Located, a: Side, b: Side, change: Effect) {
    push(at.a, a, -change.linear, change.on_a);
    push(at.b, b, change.linear, change.on_b);
}
