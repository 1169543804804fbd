// Forward kinematics: from positions and rates to each segment's pose, velocity and velocity-product acceleration.
import package::variant;
import package::common::math;
import package::state::{body, joint_state, node, spatial};
import package::trees::{model, work};

// Rounding lengthens a quaternion a little at each joint, so it is normalised once in this many joints.
const NORMALISED_EVERY = 16u;

// Wraps a ball joint's rotation vector to at most half a turn, since users may give one of any length.
fn shortened(turn: vec3f) -> vec3f {
    let angle = length(turn);
    return select(turn, turn * (joint_state::wound(angle, 0.0).x / angle), angle > math::PI);
}

fn of_ball(first: u32, field: u32, component: u32) -> vec3f {
    return vec3f(work::load(first, field)[component], work::load(first + 1u, field)[component], work::load(first + 2u, field)[component]);
}

// The directions of a ball joint's three segments, as columns in the link's frame.
fn ball_axes(first: u32) -> mat3x3f {
    return mat3x3f(model::segment(first).direction, model::segment(first + 1u).direction, model::segment(first + 2u).direction);
}

// The segment's parent must have been placed.
fn place(segment: model::Segment) {
    let index = segment.index;
    let now = work::load(index, work::STATE);
    let kind = model::kind(segment);
    if kind == model::BASE {
        // With the world's pose as constants, the compiler folds away all that is out of a planar robot's plane.
        let is_world = variant::UNROLLED && variant::JOINT_SPACE && segment.body == body::WORLD;
        work::store(index, work::ROTATION, select(work::load(index, work::ORIENTATION), math::NO_ROTATION, is_world));
        work::store_vector(index, work::ORIGIN, select(now.xyz, vec3f(), is_world));
        // An articulation's base has a velocity of its own.
        if variant::JOINT_SPACE {
            work::store_motion(index, work::VELOCITY, node::Motion());
        }
        work::store_motion(index, work::COASTING, node::Motion());
        return;
    }
    let above = work::load(segment.parent, work::ROTATION);
    let carrier = work::motion(segment.parent, work::VELOCITY);
    var rotation = math::compose(above, segment.rotation);
    if kind == model::HINGE || kind == model::BALL {
        var turn = segment.direction * now.x;
        if kind == model::BALL {
            turn = ball_axes(index) * shortened(of_ball(index, work::STATE, 0u));
        }
        rotation = math::compose(rotation, math::exact_exponential(turn));
        rotation = select(rotation, rotation * (1.5 - 0.5 * dot(rotation, rotation)), segment.depth % NORMALISED_EVERY == 0u);
    }
    let floats = variant::JOINT_SPACE && model::has(segment, model::FLOATS);
    let direction = select(math::axes_of(rotation) * segment.direction, segment.direction, floats);
    let own = model::along(segment, direction, now.z);
    var mount = segment.offset;
    if !variant::JOINT_SPACE && model::has(segment, model::ON_BASE) {
        mount -= work::vector(segment.parent, work::PIVOT);
    }
    let offset = select(math::axes_of(above) * mount + model::along(segment, direction, now.x).linear, vec3f(), floats);
    var coasting = node::Motion();
    if !floats {
        // A ball's three axes all turn with its link, so they do not carry each other.
        var spin = carrier.angular;
        if kind > model::BALL {
            spin = work::motion(model::segment(index - (kind - model::BALL)).parent, work::VELOCITY).angular;
        }
        coasting = node::velocity_at(work::motion(segment.parent, work::COASTING), offset);
        coasting.linear += cross(carrier.angular, cross(carrier.angular, offset) + 2.0 * own.linear);
        coasting.angular += cross(spin, own.angular);
    }
    work::store(index, work::ROTATION, rotation);
    work::store_vector(index, work::ORIGIN, work::vector(segment.parent, work::ORIGIN) + offset);
    work::store_vector(index, work::OFFSET, offset);
    work::store_vector(index, work::DIRECTION, direction);
    work::store_motion(index, work::VELOCITY, node::add(node::velocity_at(carrier, offset), own));
    work::store_motion(index, work::COASTING, coasting);
}

// A frame on a link, in the world.
struct Frame {
    position: vec3f,
    rotation: vec4f,
}

// `position` and `rotation` are in the link's own frame.
fn frame_on(link: u32, position: vec3f, rotation: vec4f) -> Frame {
    let turned = work::load(link, work::ROTATION);
    let arm = math::rotate(turned, position - model::segment(link).anchor);
    return Frame(work::vector(link, work::ORIGIN) + arm, math::compose(turned, rotation));
}

// How a point of a link accelerates if no rate changes.
fn coasting_at(link: u32, arm: vec3f) -> node::Motion {
    let spin = work::motion(link, work::VELOCITY).angular;
    var acceleration = node::velocity_at(work::motion(link, work::COASTING), arm);
    acceleration.linear = spatial::plus_cross(acceleration.linear, spin, cross(spin, arm));
    return acceleration;
}
