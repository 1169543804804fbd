// How constraints read and push a link, by half solves of the articulated-body algorithm (`dynamics.wgsl`). An impulse
// changes only the whitened rates between the link and its base, and only those decide the link's velocity. The rest of
// the tree catches up when the sweep is over.
//
// The lanes of an unrolled kernel cannot follow different paths cheaply, so they pass over every segment.
import package::variant;
import package::common::math;
import package::common::constants::NONE;
import package::state::{joint_state, node, spatial};
import package::trees::{dynamics, fields, model, stepped, work};
import package::trees::model::unrolled;

struct Reading {
    // Of the link's centre of mass.
    velocity: node::Motion,
    // `fields::DELTA` and `fields::SPUN`.
    delta: node::Motion,
    spun: vec3f,
    // The inverse inertia at the segment's origin. `arm` leads from there to the centre of mass.
    response: node::Response,
    arm: vec3f,
}

fn gained(segment: model::Segment, by_parent: node::Motion) -> dynamics::Lowered {
    if model::is_base(segment) {
        return dynamics::Lowered(spatial::either(node::Motion(), work::motion(segment.index, fields::PENDING), stepped::floats(segment)), 0.0);
    }
    return dynamics::lowered(segment, by_parent);
}

// The velocity that impulses have added to a segment, and that has not been handed down the tree yet.
fn pending(link: u32) -> dynamics::Lowered {
    var so_far = dynamics::Lowered();
    var index = select(model::segment(link).base, 0u, variant::UNROLLED);
    while unrolled(index < select(link + 1u, model::segment_count(), variant::UNROLLED)) {
        let segment = model::segment(index);
        let is_on_path = model::leads_to(segment, link);
        if variant::UNROLLED || is_on_path {
            let own = gained(segment, so_far.velocity);
            so_far = dynamics::Lowered(spatial::either(so_far.velocity, own.velocity, is_on_path), select(so_far.rate, own.rate, is_on_path));
        }
        index = select(max(segment.end, index + 1u), index + 1u, variant::UNROLLED || is_on_path);
    }
    return so_far;
}

fn read(link: u32) -> Reading {
    let velocity = fields::at_center(link, node::add(work::motion(link, work::VELOCITY), pending(link).velocity));
    return Reading(velocity, work::motion(link, fields::DELTA), work::vector(link, fields::SPUN), fields::response(link), work::vector(link, work::ARM));
}

// The position, velocity and inverse effective mass of a segment's axis.
fn read_axis(index: u32) -> vec3f {
    let now = work::load(index, work::STATE);
    return vec3f(joint_state::position(now), now.z + pending(index).rate, work::load(index, fields::RECOIL).w);
}

// Gives a segment an impulse at its origin, and one along its axis. Returns what is left for its parent's origin.
fn absorb(segment: model::Segment, impulse: node::Motion, along_axis: f32, applies: bool) -> node::Motion {
    let index = segment.index;
    if model::is_base(segment) {
        if stepped::floats(segment) {
            work::add_motion(index, fields::PENDING, spatial::apply(fields::response(index), spatial::either(node::Motion(), impulse, applies)));
        }
        return impulse;
    }
    let handed = dynamics::hand_up(segment, impulse, along_axis);
    if model::has_freedom(segment) {
        work::store_whitened(index, work::whitened(index) + select(0.0, handed.whitened, applies));
    }
    return spatial::either(impulse, handed.remainder, applies);
}

fn climb(link: u32, impulse: node::Motion, along_axis: f32) {
    var remainder = impulse;
    var end = select(link + 1u, model::segment_count(), variant::UNROLLED);
    while unrolled(end > 0u) {
        let segment = model::segment(end - 1u);
        remainder = absorb(segment, remainder, select(0.0, along_axis, segment.index == link), !variant::UNROLLED || model::leads_to(segment, link));
        end = select(select(min(segment.parent + 1u, end - 1u), 0u, model::is_base(segment)), end - 1u, variant::UNROLLED);
    }
}

// An impulse on a link, about its centre of mass.
fn push(link: u32, impulse: node::Motion) {
    work::add_motion(link, fields::PUSH, impulse);
    climb(link, spatial::impulse_about(impulse, work::vector(link, work::ARM)), 0.0);
}

fn push_axis(index: u32, impulse: f32) {
    work::store(index, fields::IMPULSES, work::load(index, fields::IMPULSES) + vec4f(0.0, 0.0, impulse, 0.0));
    climb(index, node::Motion(), impulse);
}

// Three linear and three angular unit impulses on their way up the tree. Each column is what is left of one.
struct Units {
    linear_force: mat3x3f,
    linear_torque: mat3x3f,
    angular_force: mat3x3f,
    angular_torque: mat3x3f,
}

// The inner product of a motion with each of the six unit impulses.
fn along_units(units: Units, motion: node::Motion) -> node::Motion {
    return node::Motion(
        motion.linear * units.linear_force + motion.angular * units.linear_torque,
        motion.linear * units.angular_force + motion.angular * units.angular_torque,
    );
}

// Takes the unit impulses from a segment's origin to its parent's, and adds its axis's part of the response to `sum`.
fn hand_up_units(segment: model::Segment, units: ptr<function, Units>, sum: ptr<function, node::Response>) {
    let index = segment.index;
    let offset = work::vector(index, work::OFFSET);
    var u = *units;
    if model::has_freedom(segment) {
        let gain = work::motion(index, work::GAIN);
        let whitened = along_units(u, model::along(segment, work::vector(index, work::DIRECTION), work::load(index, work::GAIN).w));
        *sum = spatial::plus_outer(*sum, whitened, whitened);
        u.linear_force = spatial::plus_dyad(u.linear_force, -gain.linear, whitened.linear);
        u.linear_torque = spatial::plus_dyad(u.linear_torque, -gain.angular, whitened.linear);
        u.angular_force = spatial::plus_dyad(u.angular_force, -gain.linear, whitened.angular);
        u.angular_torque = spatial::plus_dyad(u.angular_torque, -gain.angular, whitened.angular);
    }
    u.linear_torque = spatial::plus_crossed(u.linear_torque, offset, u.linear_force);
    u.angular_torque = spatial::plus_crossed(u.angular_torque, offset, u.angular_force);
    *units = u;
}

// U' m U: the response to the unit impulses U, which are at the origin of a segment whose own response is `m`.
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

// The inverse effective mass between points of two links, which may be in one tree. One link may be NONE. The arms lead
// from the centres of mass. Both sides share one walk, so that it is compiled once.
fn response_between(link_a: u32, arm_a: vec3f, link_b: u32, arm_b: vec3f) -> node::Response {
    let share_a_tree = stepped::base_of(link_a) == stepped::base_of(link_b);
    var link = min(link_a, link_b);
    var other = max(link_a, link_b);
    var sum = node::Response();
    var waiting = Units();
    var is_last = other == NONE;
    var is_done = false;
    loop {
        let arm = work::vector(link, work::ARM) + select(arm_b, arm_a, (link == link_a) && (link_a != link_b || is_last));
        var units = Units(math::diagonal(vec3f(1.0)), math::skew(arm), mat3x3f(), math::diagonal(vec3f(1.0)));
        // The units stop where the way from the other link joins theirs, or else at the base.
        var top = model::segment(link);
        while model::climbs(top) && !model::leads_to(top, other) {
            hand_up_units(top, &units, &sum);
            top = model::segment(top.parent);
        }
        if is_last || !share_a_tree {
            let net = Units(
                units.linear_force - waiting.linear_force,
                units.linear_torque - waiting.linear_torque,
                units.angular_force - waiting.angular_force,
                units.angular_torque - waiting.angular_torque,
            );
            sum = spatial::sum(sum, answer(fields::response(top.index), net));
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
