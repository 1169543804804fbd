// Featherstone's articulated-body algorithm in impulses, as a factorisation M = L' D L of the mass matrix.
//
// Half a solve, D^-1/2 L^-T, takes an impulse up the tree to *whitened* rates, in which the mass matrix is the
// identity. It changes only those on the path from the link to its base. The other half takes them down to velocities.
import package::variant;
import package::common::{math, settings, tables};
import package::media::forces;
import package::state::{ballast, body, carriers, node, spatial};
import package::trees::{fluid_inertia, kinematics, model, work};
import package::trees::model::unrolled;

// Where hinges on one link line up (gimbal lock), a freedom moves no inertia. So it gets at least this share of its
// subtree's.
const LEAST_INERTIA_SHARE = 1e-7f;

fn is_pushed(segment: model::Segment) -> bool {
    return model::has(segment, model::HAS_BODY) && !model::has(segment, model::DRIVEN);
}

// The link as the rest of the engine describes a body, where it has been placed.
fn posed(segment: model::Segment) -> body::Body {
    var own = body::load(segment.body);
    own.rotation = work::load(segment.index, work::ROTATION);
    own.center = work::vector(segment.index, work::ORIGIN) + math::rotate(own.rotation, work::vector(segment.index, work::OWN_ARM));
    return own;
}

// `origin` is the point in the world from which the segments' origins are measured.
fn add_fluid_forces(segment: model::Segment, origin: vec3f) {
    var own = posed(segment);
    var load = node::Motion();
    if is_pushed(segment) && own.kind == body::DYNAMIC {
        let velocity = node::velocity_at(work::motion(segment.index, work::VELOCITY), own.center - work::vector(segment.index, work::ORIGIN));
        own.center += origin;
        load = forces::on_body(own, velocity, tables::body(segment.body));
    }
    work::store_motion(segment.index, work::FLUID, load);
}

// Turns the link's mass properties into world axes.
fn turn_inertia(index: u32) {
    let axes = math::axes_of(work::load(index, work::ROTATION));
    let own = work::load(index, work::OWN_ARM);
    work::store(index, work::ARM, vec4f(axes * own.xyz, own.w));
    work::store_tensor(index, work::MOMENTS, axes * work::tensor(index, work::OWN_MOMENTS) * transpose(axes));
    @if(added_to_links) fluid_inertia::turn(index);
}

// At a link's centre of mass: the velocity-product acceleration, and the bias force from that and from the link's spin.
struct Inertial {
    coasting: node::Motion,
    bias: node::Motion,
}

// Stores the impulse of all forces on a link in one substep. The link must be one that `is_pushed`.
fn gather_loads(segment: model::Segment) -> Inertial {
    let index = segment.index;
    turn_inertia(index);
    let arm = work::load(index, work::ARM);
    let inertia = work::tensor(index, work::MOMENTS);
    let velocity = node::velocity_at(work::motion(index, work::VELOCITY), arm.xyz);
    let coasting = kinematics::coasting_at(index, arm.xyz);
    let momentum = inertia * velocity.angular;
    var bias = node::Motion(-arm.w * coasting.linear, -(inertia * coasting.angular + cross(velocity.angular, momentum)));
    @if(added_to_links) { bias = node::add(bias, fluid_inertia::load(index, velocity, coasting)); }
    var load = node::add(work::motion(index, work::LOAD), bias);
    if variant::DAMPING {
        load.linear -= work::load(index, work::LOAD).w * arm.w * velocity.linear;
        load.angular -= work::load(index, work::LOAD + 1u).w * momentum;
    }
    if variant::MEDIA && !variant::IN_JOB {
        load = node::add(load, work::motion(index, work::FLUID));
    }
    if variant::PARTICLES && !variant::IN_JOB {
        load = spatial::plus_scaled(load, carriers::motion(segment.body, carriers::LOAD), settings::substep_rate);
    }
    work::store_motion(index, work::IMPULSE, spatial::scale(spatial::impulse_about(load, arm.xyz), settings::substep));
    return Inertial(coasting, bias);
}

fn link_inertia(index: u32) -> node::Response {
    let arm = work::load(index, work::ARM);
    let about_origin = spatial::plus_point(work::tensor(index, work::MOMENTS), arm.w, arm.xyz);
    let own = node::Response(math::diagonal(vec3f(arm.w)), about_origin, math::skew(arm.w * arm.xyz));
    @if(added_to_links) return spatial::sum(own, spatial::inertia_about(fluid_inertia::turned(index), arm.xyz));
    @if(!added_to_links) return own;
}

fn with_ballast(segment: model::Segment, inertia: node::Response) -> node::Response {
    if !variant::PARTICLES || variant::IN_JOB {
        return inertia;
    }
    let factor = 1.0 + ballast::amount(segment.body);
    return node::Response(inertia.linear * factor, inertia.angular * factor, inertia.coupling * factor);
}

struct Handed {
    whitened: f32,
    // The impulse that is left for the parent, about the parent's origin.
    remainder: node::Motion,
}

// One step of the upward half solve, for an impulse at the segment's origin and one along its freedom.
fn hand_up(segment: model::Segment, impulse: node::Motion, along: f32) -> Handed {
    let index = segment.index;
    var handed = Handed(0.0, impulse);
    if model::has_freedom(segment) {
        let direction = model::along(segment, work::vector(index, work::DIRECTION), 1.0);
        handed.whitened = work::load(index, work::GAIN).w * (spatial::inner(direction, impulse) + along);
        handed.remainder = spatial::plus_scaled(impulse, work::motion(index, work::GAIN), -handed.whitened);
    }
    handed.remainder = spatial::impulse_about(handed.remainder, work::vector(index, work::OFFSET));
    return handed;
}

// The articulated-body inertia and impulse of a segment's subtree, about the segment's origin.
struct Articulated {
    inertia: node::Response,
    impulse: node::Motion,
}

// The segment's children must have been eliminated.
fn articulated(segment: model::Segment, has_loads: bool) -> Articulated {
    let index = segment.index;
    var whole = Articulated();
    if is_pushed(segment) {
        whole = Articulated(with_ballast(segment, link_inertia(index)), spatial::either(node::Motion(), work::motion(index, work::IMPULSE), has_loads));
    }
    for (var child = index + 1u; unrolled(child < segment.end); child = model::segment(child).end) {
        whole.inertia = spatial::sum(whole.inertia, work::matrix(child, work::HANDED_INERTIA));
        whole.impulse = node::add(whole.impulse, work::motion(child, work::HANDED_IMPULSE));
    }
    return whole;
}

// Finds the gain of the segment's freedom, and hands up what that freedom does not take. `along` and `added` are an
// impulse and an inertia of the freedom's own, and `mobile` is 0 if forces do not move it.
fn eliminate(segment: model::Segment, whole: Articulated, along: f32, added: f32, mobile: f32) {
    let index = segment.index;
    var inertia = whole.inertia;
    if model::has_freedom(segment) {
        let direction = model::along(segment, work::vector(index, work::DIRECTION), 1.0);
        let momentum = spatial::apply(inertia, direction);
        let size = select(math::trace(inertia.angular), inertia.linear[0].x + inertia.linear[1].y, model::kind(segment) == model::SLIDE);
        let rate = mobile * inverseSqrt(max(spatial::inner(direction, momentum), LEAST_INERTIA_SHARE * size + 1e-30) + added);
        let gain = spatial::scale(momentum, rate);
        work::store_with_spare(index, work::GAIN, gain, rate);
        inertia = spatial::plus_outer(inertia, gain, spatial::scale(gain, -1.0));
    }
    let handed = hand_up(segment, whole.impulse, along);
    work::store_whitened(index, handed.whitened);
    work::store_motion(index, work::HANDED_IMPULSE, handed.remainder);
    work::store_matrix(index, work::HANDED_INERTIA, spatial::inertia_about(inertia, work::vector(index, work::OFFSET)));
}

// Factors one segment for the step in joint space. With `damped`, the inertia includes the implicit damping, and the
// only impulse is that damping's answer to the change of rate that was found without it.
fn factor(segment: model::Segment, damped: bool) {
    let index = segment.index;
    if model::is_base(segment) {
        return;
    }
    var drive = vec3f();
    if model::has_axis(segment) {
        drive = work::vector(index, work::DRIVE);
    }
    let along = select(drive.x, -drive.z * work::load(index, work::CHANGE).w, damped);
    let mobile = select(work::load(index, work::OWN_MOMENTS).w, 0.0, model::has(segment, model::DRIVEN));
    eliminate(segment, articulated(segment, !damped), along, drive.y + select(0.0, drive.z, damped), mobile);
}

// A change of velocity at a segment's origin, and of the rate of its freedom.
struct Lowered {
    velocity: node::Motion,
    rate: f32,
}

// One step of the downward half solve, given the parent's change of velocity.
fn lowered(segment: model::Segment, of_parent: node::Motion) -> Lowered {
    let index = segment.index;
    var own = Lowered(node::velocity_at(of_parent, work::vector(index, work::OFFSET)), 0.0);
    if model::has_freedom(segment) {
        own.rate = work::load(index, work::GAIN).w * (work::whitened(index) - spatial::inner(work::motion(index, work::GAIN), own.velocity));
        own.velocity = node::add(own.velocity, model::along(segment, work::vector(index, work::DIRECTION), own.rate));
    }
    return own;
}

// The downward half solve of the step in joint space. With `damped`, it adds to the change of rate found before.
fn lower(segment: model::Segment, damped: bool) {
    let index = segment.index;
    var own = Lowered();
    if !model::is_base(segment) {
        own = lowered(segment, work::motion(segment.parent, work::CHANGE));
    }
    work::store_with_spare(index, work::CHANGE, own.velocity, own.rate + select(0.0, work::load(index, work::CHANGE).w, damped && model::has_freedom(segment)));
}

// Makes the gyroscopic torque on a free body implicit, as MuJoCo's implicit integrators do.
fn steady_spin(segment: model::Segment) {
    let index = segment.index;
    if !model::has(segment, model::LONE) || !is_pushed(segment) || work::load(index, work::OWN_MOMENTS).w == 0.0 {
        return;
    }
    let inertia = work::tensor(index, work::MOMENTS);
    let spin = work::motion(index, work::VELOCITY).angular;
    let change = kinematics::of_ball(index - 2u, work::CHANGE, 3u);
    let slope = inertia + (math::skew(spin) * inertia - math::skew(inertia * spin)) * settings::substep;
    let correction = math::inverse(slope) * (inertia * change) - change;
    let arm = work::vector(index, work::ARM);
    let turn = (change + correction) * settings::substep;
    let at_origin = node::Motion(cross(arm, correction) - cross(turn, cross(spin, arm)) - cross(spin, cross(turn, arm)), correction);
    for (var freedom = 0u; unrolled(freedom < model::FLOATING_FREEDOMS); freedom++) {
        let own = index + 1u + freedom - model::FLOATING_FREEDOMS;
        work::store(own, work::CHANGE, work::load(own, work::CHANGE) + vec4f(vec3f(), spatial::component(at_origin, freedom)));
    }
}
