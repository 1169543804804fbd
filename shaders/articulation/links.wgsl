// How constraints reach a link. An impulse changes only the segments between the link and its root, and only those
// decide the link's velocity; the rest of the tree catches up when the sweep is over.
import package::plan;
import package::articulation::{balance, segments, work};
import package::common::math;
import package::joints::state;
import package::solver::{node, spatial};

struct Reading {
    // Of the link's centre of mass.
    velocity: node::Motion,
    // Its rows of these names.
    stride: node::Motion,
    spun: vec3f,
    // At the segment's origin, from which `arm` leads to that centre.
    response: node::Response,
    arm: vec3f,
    // The axis's position, velocity and compliance.
    axis: vec3f,
}

// What a segment has gained: at its origin, and along its axis.
struct Gained {
    velocity: node::Motion,
    rate: f32,
}

fn gained(segment: segments::Segment, by_parent: node::Motion) -> Gained {
    let index = segment.index;
    if segments::is_root(segment) {
        return Gained(spatial::either(node::Motion(), work::motion(index, work::CHANGE), balance::floats(segment)), 0.0);
    }
    let carried = node::velocity_at(by_parent, work::vector(index, work::OFFSET));
    if !segments::has_axis(segment) {
        return Gained(carried, 0.0);
    }
    let rate = work::load(index, work::CHANGE).x - spatial::inner(work::motion(index, work::GAIN), carried);
    return Gained(segments::plus_along(segment, carried, work::vector(index, work::AXIS), rate), rate);
}

// What `read` gathers on its way. A resident forest visits every segment, and chooses without branching.
struct Descent {
    change: node::Motion,
    reading: Reading,
}

fn descend(segment: segments::Segment, link: u32, so_far: ptr<function, Descent>) {
    let index = segment.index;
    let own = gained(segment, (*so_far).change);
    (*so_far).change = spatial::either((*so_far).change, own.velocity, segments::leads_to(segment, link));
    if plan::RESIDENT || index == link {
        let old = (*so_far).reading;
        let here = index == link;
        let now = work::load(index, work::STATE);
        (*so_far).reading = Reading(
            spatial::either(old.velocity, work::motion(index, work::VELOCITY), here),
            spatial::either(old.stride, work::motion(index, work::STRIDE), here),
            select(old.spun, work::vector(index, work::SPUN), here),
            spatial::either_matrix(old.response, work::matrix(index), here),
            select(old.arm, work::vector(index, work::ARM), here),
            select(old.axis, vec3f(state::position(now), now.z + own.rate, work::load(index, work::AXIS).w), here),
        );
    }
}

fn read(link: u32) -> Reading {
    var descent = Descent();
    #each path_down link: descend(segment, link, &descent);
    var reading = descent.reading;
    reading.velocity = node::velocity_at(node::add(reading.velocity, descent.change), reading.arm);
    return reading;
}

// Gives a segment an impulse at its origin, and one along its axis. Returns what is left for its parent's origin.
fn absorb(segment: segments::Segment, impulse: node::Motion, along_axis: f32) -> node::Motion {
    let index = segment.index;
    if segments::is_root(segment) {
        if balance::floats(segment) {
            work::add_motion(index, work::CHANGE, spatial::apply(work::matrix(index), impulse));
        }
        return node::Motion();
    }
    let offset = work::load(index, work::OFFSET);
    var rest = impulse;
    if segments::has_axis(segment) {
        let driving = spatial::inner(segments::along(segment, work::vector(index, work::AXIS), 1.0), impulse) + along_axis;
        work::store(index, work::CHANGE, work::load(index, work::CHANGE) + vec4f(driving * offset.w, vec3f()));
        rest = spatial::plus_scaled(rest, work::motion(index, work::GAIN), -driving);
    }
    return spatial::impulse_about(rest, offset.xyz);
}

fn climb(segment: segments::Segment, link: u32, given: node::Motion, along_axis: f32, rest: ptr<function, node::Motion>) {
    let index = segment.index;
    if index == link {
        *rest = spatial::impulse_about(given, work::vector(index, work::ARM));
        if segments::has(segment, segments::HAS_BODY) {
            work::add_motion(index, work::PUSH, given);
        }
        if segments::has_axis(segment) {
            work::store(index, work::IMPULSES, work::load(index, work::IMPULSES) + vec4f(0.0, 0.0, along_axis, 0.0));
        }
    }
    *rest = absorb(segment, *rest, select(0.0, along_axis, index == link));
}

// An impulse on a link about its centre of mass, and one along its segment's axis.
fn push(link: u32, impulse: node::Motion, along_axis: f32) {
    var rest = node::Motion();
    #each path_up link: climb(segment, link, impulse, along_axis, &rest);
}

// Six unit impulses on their way up, as columns: what is left of the linear ones, and of the angular ones.
struct Units {
    linear_force: mat3x3f,
    linear_torque: mat3x3f,
    angular_force: mat3x3f,
    angular_torque: mat3x3f,
}

// The product of a motion with each of the six.
fn along_units(units: Units, motion: node::Motion) -> node::Motion {
    return node::Motion(
        motion.linear * units.linear_force + motion.angular * units.linear_torque,
        motion.linear * units.angular_force + motion.angular * units.angular_torque,
    );
}

// Returns what each unit impulse drives the axis with.
fn lift_units(segment: segments::Segment, link: u32, arm: vec3f, units: ptr<function, Units>) -> node::Motion {
    let index = segment.index;
    if !segments::leads_to(segment, link) {
        return node::Motion();
    }
    var u = *units;
    if index == link {
        u = Units(math::diagonal(vec3f(1.0)), math::skew(work::vector(index, work::ARM) + arm), mat3x3f(), math::diagonal(vec3f(1.0)));
    }
    var driving = node::Motion();
    if segments::has_axis(segment) {
        let gain = work::motion(index, work::GAIN);
        driving = along_units(u, segments::along(segment, work::vector(index, work::AXIS), 1.0));
        u.linear_force = spatial::plus_dyad(u.linear_force, -gain.linear, driving.linear);
        u.linear_torque = spatial::plus_dyad(u.linear_torque, -gain.angular, driving.linear);
        u.angular_force = spatial::plus_dyad(u.angular_force, -gain.linear, driving.angular);
        u.angular_torque = spatial::plus_dyad(u.angular_torque, -gain.angular, driving.angular);
    }
    if !segments::is_root(segment) {
        u.linear_torque = spatial::plus_crossed(u.linear_torque, work::vector(index, work::OFFSET), u.linear_force);
        u.angular_torque = spatial::plus_crossed(u.angular_torque, work::vector(index, work::OFFSET), u.angular_force);
    }
    *units = u;
    return driving;
}

struct Walk {
    a: u32,
    b: u32,
    arm_a: vec3f,
    arm_b: vec3f,
}

fn lift_both(segment: segments::Segment, walk: Walk, a: ptr<function, Units>, b: ptr<function, Units>, sum: ptr<function, node::Response>) {
    let driving = node::subtract(lift_units(segment, walk.b, walk.arm_b, b), lift_units(segment, walk.a, walk.arm_a, a));
    if segments::has_axis(segment) {
        *sum = spatial::plus_outer(*sum, driving, spatial::scale(driving, work::load(segment.index, work::OFFSET).w));
    } else if segments::is_root(segment) && balance::floats(segment) {
        let from_a = f32(segments::leads_to(segment, walk.a));
        let from_b = f32(segments::leads_to(segment, walk.b));
        let u = Units(
            (*b).linear_force * from_b - (*a).linear_force * from_a,
            (*b).linear_torque * from_b - (*a).linear_torque * from_a,
            (*b).angular_force * from_b - (*a).angular_force * from_a,
            (*b).angular_torque * from_b - (*a).angular_torque * from_a,
        );
        let m = work::matrix(segment.index);
        let moved = m.linear * u.linear_force + transpose(m.coupling) * u.linear_torque;
        let turned = m.coupling * u.linear_force + m.angular * u.linear_torque;
        *sum = spatial::sum(*sum, node::Response(
            transpose(u.linear_force) * moved + transpose(u.linear_torque) * turned,
            transpose(u.angular_force) * (m.linear * u.angular_force + transpose(m.coupling) * u.angular_torque)
                + transpose(u.angular_torque) * (m.coupling * u.angular_force + m.angular * u.angular_torque),
            transpose(u.angular_force) * moved + transpose(u.angular_torque) * turned,
        ));
    }
}

// How the relative velocity of two points answers opposite impulses there, also within one tree. Either link may be
// NONE. The arms lead from the centres of mass.
fn response_between(link_a: u32, arm_a: vec3f, link_b: u32, arm_b: vec3f) -> node::Response {
    let walk = Walk(link_a, link_b, arm_a, arm_b);
    var a = Units();
    var b = Units();
    var sum = node::Response();
    #each path_up link_a link_b: lift_both(segment, walk, &a, &b, &sum);
    return sum;
}
