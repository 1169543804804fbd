// How constraints reach a link. An impulse changes only the segments between the link and its root, and only those
// decide the link's velocity; the rest of the tree catches up when the sweep is over.
import package::plan;
import package::articulation::{balance, segments, work};
import package::common::constants::NONE;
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

// Takes the units from a segment's origin to its parent's, and adds what its own axis gives.
fn lift_units(segment: segments::Segment, units: ptr<function, Units>, sum: ptr<function, node::Response>) {
    let index = segment.index;
    let offset = work::load(index, work::OFFSET);
    var u = *units;
    if segments::has_axis(segment) {
        let gain = work::motion(index, work::GAIN);
        let driving = along_units(u, segments::along(segment, work::vector(index, work::AXIS), 1.0));
        *sum = spatial::plus_outer(*sum, driving, spatial::scale(driving, offset.w));
        u.linear_force = spatial::plus_dyad(u.linear_force, -gain.linear, driving.linear);
        u.linear_torque = spatial::plus_dyad(u.linear_torque, -gain.angular, driving.linear);
        u.angular_force = spatial::plus_dyad(u.angular_force, -gain.linear, driving.angular);
        u.angular_torque = spatial::plus_dyad(u.angular_torque, -gain.angular, driving.angular);
    }
    u.linear_torque = spatial::plus_crossed(u.linear_torque, offset.xyz, u.linear_force);
    u.angular_torque = spatial::plus_crossed(u.angular_torque, offset.xyz, u.angular_force);
    *units = u;
}

// The units stop at `top`: where the way from the other link joins theirs, or else at the root.
fn lift_to_top(segment: segments::Segment, other: u32, top: ptr<function, u32>, units: ptr<function, Units>, sum: ptr<function, node::Response>) {
    if segments::is_root(segment) || segments::leads_to(segment, other) {
        *top = max(*top, segment.index);
    } else {
        lift_units(segment, units, sum);
    }
}

// How a segment with the response `m` answers units at its origin.
fn answer(m: node::Response, u: Units) -> node::Response {
    let moved = m.linear * u.linear_force + transpose(m.coupling) * u.linear_torque;
    let turned = m.coupling * u.linear_force + m.angular * u.linear_torque;
    return node::Response(
        transpose(u.linear_force) * moved + transpose(u.linear_torque) * turned,
        transpose(u.angular_force) * (m.linear * u.angular_force + transpose(m.coupling) * u.angular_torque)
            + transpose(u.angular_torque) * (m.coupling * u.angular_force + m.angular * u.angular_torque),
        transpose(u.angular_force) * moved + transpose(u.angular_torque) * turned,
    );
}

// How the relative velocity of two points answers opposite impulses there, also within one tree. One link may be
// NONE. The arms lead from the centres of mass. Both sides share one walk, so that it is compiled once.
fn response_between(link_a: u32, arm_a: vec3f, link_b: u32, arm_b: vec3f) -> node::Response {
    let share_a_tree = segments::root_of(link_a) == segments::root_of(link_b);
    var link = min(link_a, link_b);
    var other = max(link_a, link_b);
    var sum = node::Response();
    var waiting = Units();
    var is_last = other == NONE;
    var is_done = false;
    loop {
        let arm = work::pick(work::ALL, link, work::ARM).xyz + select(arm_b, arm_a, (link == link_a) && (link_a != link_b || is_last));
        var units = Units(math::diagonal(vec3f(1.0)), math::skew(arm), mat3x3f(), math::diagonal(vec3f(1.0)));
        var top = 0u;
        #each path_up link: lift_to_top(segment, other, &top, &units, &sum);
        if is_last || !share_a_tree {
            let net = Units(
                units.linear_force - waiting.linear_force,
                units.linear_torque - waiting.linear_torque,
                units.angular_force - waiting.angular_force,
                units.angular_torque - waiting.angular_torque,
            );
            sum = spatial::sum(sum, answer(work::pick_matrix(top), net));
        } else {
            waiting = units;
        }
        is_done = is_last;
        is_last = true;
        let next = other;
        other = link;
        link = next;
        continuing {
            break if is_done;
        }
    }
    return sum;
}
