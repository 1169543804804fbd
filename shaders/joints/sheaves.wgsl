// The way of a cable over its sheaves, for both contact models: its length, and how that follows each sheave's motion. An
// end is a sheave of no radius.
import package::variant;
import package::common::{arena, math};
import package::state::joint_graph;
import package::state::node::Motion;

// Each finds the two ends of a span from the other's last.
const ITERATIONS = 3u;

// The quads of work that each point of a cable has. Two hold its part of the cable's Jacobian, and two the impulse that its
// node carries into the next substep.
const JACOBIAN = 0u;
const CARRIED = 2u;

// In world axes. The cable goes round the axis anticlockwise.
struct Wheel {
    center: vec3f,
    axis: vec3f,
    radius: f32,
}

// A sheave that has been given no axis swivels.
fn swivels(wheel: Wheel) -> bool {
    return wheel.radius > 0.0 && all(wheel.axis == vec3f());
}

// Turns such a sheave into the plane of its neighbours' centres. If they are in line with it, any plane will do.
fn swivelled(wheel: Wheel, before: vec3f, after: vec3f) -> Wheel {
    let arriving = wheel.center - before;
    let bend = cross(arriving, after - wheel.center);
    let square = dot(arriving, arriving);
    let other = select(vec3f(0.0, 0.0, square) - arriving * arriving.z, vec3f(square, 0.0, 0.0) - arriving * arriving.x, arriving.z * arriving.z > 0.5 * square);
    let axis = select(other, bend, dot(bend, bend) > 1e-10 * square * square);
    return Wheel(wheel.center, axis / max(length(axis), 1e-18), wheel.radius);
}

// From a wheel's centre to where a line from a point touches it. `sense` is 1 if the cable arrives there, and -1 if it leaves.
fn tangent(wheel: Wheel, point: vec3f, sense: f32) -> vec3f {
    let offset = point - wheel.center;
    let flat = offset - wheel.axis * dot(offset, wheel.axis);
    let distance = max(length(flat), 1e-15);
    let cosine = min(wheel.radius / distance, 1.0);
    return (cosine * flat + sense * sqrt(1.0 - cosine * cosine) * cross(wheel.axis, flat)) * (wheel.radius / distance);
}

// A straight piece between two wheels, with its ends from their centres.
struct Span {
    leaves: vec3f,
    meets: vec3f,
    direction: vec3f,
    length: f32,
}

fn span(first: Wheel, second: Wheel) -> Span {
    var own = Span();
    for (var iteration = 0u; iteration < ITERATIONS && first.radius + second.radius > 0.0; iteration++) {
        own.leaves = tangent(first, second.center + own.meets, -1.0);
        own.meets = tangent(second, first.center + own.leaves, 1.0);
    }
    let way = (second.center - first.center) + (own.meets - own.leaves);
    own.length = length(way);
    own.direction = way / max(own.length, 1e-15);
    return own;
}

// The angle by which the cable wraps a wheel. One that would lift off stays in the groove, with a negative angle.
fn wrap(wheel: Wheel, arriving: Span, leaving: Span) -> f32 {
    if wheel.radius == 0.0 {
        return 0.0;
    }
    let angle = math::angle_of(dot(cross(arriving.meets, leaving.leaves), wheel.axis), dot(arriving.meets, leaving.leaves));
    return select(angle, angle + math::TAU, angle < -0.5 * math::PI);
}

// What the length gains for each unit of the wheel's velocity and spin. An end has a `Span()` on its other side.
fn jacobian(arriving: Span, leaving: Span) -> Motion {
    return Motion(arriving.direction - leaving.direction, cross(arriving.meets, arriving.direction) - cross(leaving.leaves, leaving.direction));
}

fn quad(slot: u32, number: u32, field: u32) -> u32 {
    return arena::start(variant::CABLE_WORK) + (joint_graph::cable(slot).first_point + number) * variant::CABLE_WORK_QUADS + field;
}

fn load(slot: u32, number: u32, field: u32) -> Motion {
    let at = quad(slot, number, field);
    return Motion(bitcast<vec3f>(arena::load_scratch(at).xyz), bitcast<vec3f>(arena::load_scratch(at + 1u).xyz));
}

fn store(slot: u32, number: u32, field: u32, value: Motion) {
    arena::store_scratch(quad(slot, number, field), vec4u(bitcast<vec3u>(value.linear), 0u));
    arena::store_scratch(quad(slot, number, field) + 1u, vec4u(bitcast<vec3u>(value.angular), 0u));
}
