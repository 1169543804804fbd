// From joint positions and velocities to links, at the start of each substep and at the end of the step.
import package::articulation::{balance, segments, work};
import package::common::{math, settings};
import package::common::bindings::params;
import package::joints::state;
import package::solver::{node, spatial};

// A number for each of a ball's segments, as a vector in the link's frame.
fn of_ball(first: u32, values: vec3f) -> vec3f {
    return mat3x3f(work::vector(first, work::DIRECTION), work::vector(first + 1u, work::DIRECTION), work::vector(first + 2u, work::DIRECTION)) * values;
}

// Users may give a ball a rotation vector of any length.
fn shortened(turn: vec3f) -> vec3f {
    let angle = length(turn);
    return select(turn, turn * (state::wound(angle, 0.0).x / angle), angle > math::PI);
}

fn ball_positions(first: u32) -> vec3f {
    return shortened(vec3f(work::load(first, work::STATE).x, work::load(first + 1u, work::STATE).x, work::load(first + 2u, work::STATE).x));
}

struct Placed {
    rotation: vec4f,
    offset: vec3f,
    axis: vec3f,
    velocity: node::Motion,
}

// Takes the segment's mount, the rotation vector of a hinge or a ball, and the axis's state.
fn below_parent(segment: segments::Segment, rest_offset: vec3f, rest_rotation: vec4f, direction: vec3f, turn: vec3f, now: vec4f) -> Placed {
    let above = work::load(segment.parent, work::ROTATION);
    var rotation = math::compose(above, rest_rotation);
    if segments::kind(segment) == segments::HINGE || segments::kind(segment) == segments::BALL {
        rotation = math::compose(rotation, math::exact_exponential(turn));
    }
    // It is nearly of unit length, so one step of Newton's method will do.
    rotation *= 1.5 - 0.5 * dot(rotation, rotation);
    let axis = math::rotate(rotation, direction);
    let offset = math::rotate(above, rest_offset) + segments::along(segment, axis, now.x).linear;
    let carried = node::velocity_at(work::motion(segment.parent, work::VELOCITY), offset);
    return Placed(rotation, offset, axis, segments::plus_along(segment, carried, axis, now.z));
}

fn place_axis(segment: segments::Segment) {
    let index = segment.index;
    let now = work::load(index, work::STATE);
    let direction = work::vector(index, work::DIRECTION);
    var turn = direction * now.x;
    if segments::kind(segment) == segments::BALL {
        turn = of_ball(index, ball_positions(index));
    }
    let placed = below_parent(segment, work::vector(index, work::REST_OFFSET), work::load(index, work::REST_ROTATION), direction, turn, now);
    work::store(index, work::ROTATION, placed.rotation);
    work::store_vector(index, work::ORIGIN, work::vector(segment.parent, work::ORIGIN) + placed.offset);
    work::store_vector(index, work::OFFSET, placed.offset);
    work::store_vector(index, work::AXIS, placed.axis);
    work::store_motion(index, work::VELOCITY, placed.velocity);
}

fn place(segment: segments::Segment) {
    let index = segment.index;
    var arm = vec4f();
    if segments::is_root(segment) {
        work::store_vector(index, work::ORIGIN, vec3f());
    } else {
        place_axis(segment);
    }
    if segments::has(segment, segments::HAS_BODY) {
        let axes = math::axes_of(work::load(index, work::ROTATION));
        let own = work::load(index, work::OWN_ARM);
        arm = vec4f(select(axes * own.xyz, vec3f(), segments::is_root(segment)), own.w);
        work::store_tensor(index, work::MOMENTS, axes * work::tensor(index, work::OWN_MOMENTS) * transpose(axes));
    }
    work::store(index, work::ARM, arm);
    balance::weigh(segment);
}

fn center_velocity(index: u32) -> node::Motion {
    return node::velocity_at(work::motion(index, work::VELOCITY), work::vector(index, work::ARM));
}

fn turn_ball(first: u32) {
    let states = mat3x4f(work::load(first, work::STATE), work::load(first + 1u, work::STATE), work::load(first + 2u, work::STATE));
    let rates = vec3f(states[0].z, states[1].z, states[2].z);
    let turned = math::compose(math::exact_exponential(ball_positions(first)), math::exponential(rates * settings::substep));
    let positions = math::logarithm(normalize(turned));
    work::store(first, work::STATE, vec4f(positions.x, states[0].yzw));
    work::store(first + 1u, work::STATE, vec4f(positions.y, states[1].yzw));
    work::store(first + 2u, work::STATE, vec4f(positions.z, states[2].yzw));
}

// Moves the joints through a substep. The links stay where they were placed until the next.
fn advance(segment: segments::Segment) {
    let index = segment.index;
    let h = settings::substep;
    let scale = work::load(segment.root, work::LEDGER).w;
    var velocity = spatial::scale(work::motion(index, work::VELOCITY), scale);
    var travel = velocity.linear;
    if balance::floats(segment) {
        travel = balance::center_velocity(segment.root);
        velocity.linear += (1.0 - scale) * travel;
    }
    work::store_motion(index, work::VELOCITY, velocity);
    if segments::is_root(segment) {
        work::store(index, work::ROTATION, normalize(math::compose(math::exponential(h * velocity.angular), work::load(index, work::ROTATION))));
        work::store_vector(index, work::DESTINATION, work::vector(index, work::DESTINATION) + h * travel);
    } else if segments::has_axis(segment) {
        let old = work::load(index, work::STATE);
        let rate = scale * old.z;
        let moved = select(vec2f(old.x + h * rate, 0.0), state::wound(old.x + h * rate, old.y), segments::kind(segment) == segments::HINGE);
        work::store(index, work::STATE, vec4f(select(moved, old.xy, segments::kind(segment) >= segments::BALL), rate, old.w));
        if segments::kind(segment) == segments::LAST_OF_BALL {
            turn_ball(index - 2u);
        }
    }
    if segments::has(segment, segments::HAS_BODY) {
        work::store_motion(index, work::STRIDE, spatial::scale(center_velocity(index), h));
        work::store_vector(index, work::SPUN, work::vector(index, work::SPUN) + h * velocity.angular);
    }
}

// Gives a segment its last velocity. Returns how fast it is and how far it has gone, or something that is not finite.
fn finish(segment: segments::Segment) -> vec2f {
    balance::take_nudge(segment);
    let velocity = work::motion(segment.index, work::VELOCITY);
    let place = work::vector(segment.index, work::ORIGIN) + work::vector(segment.index, work::ARM);
    let own = center_velocity(segment.index).linear - node::velocity_at(work::motion(segment.root, work::VELOCITY), place).linear;
    let fastest = select(work::load(segment.root, work::FASTEST).x, 0.0, segments::is_root(segment));
    work::store(segment.root, work::FASTEST, vec4f(max(fastest, length(own))));
    let speeds = abs(velocity.linear) / params.length_unit + abs(velocity.angular) + abs(work::load(segment.index, work::ROTATION).w);
    let distances = abs(work::vector(segment.index, work::ORIGIN) + work::vector(segment.root, work::TRAVEL)) / params.length_unit;
    return vec2f(speeds.x + speeds.y + speeds.z, distances.x + distances.y + distances.z);
}
