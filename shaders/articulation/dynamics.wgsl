// Featherstone's articulated-body algorithm in impulses: the forces of a substep, the inertia factored along the tree,
// and each segment's response. Armature, springs, dampers and motors that are within their limits are in that inertia,
// so they are exact at any gain, and every constraint feels them.
import package::plan;
import package::articulation::{balance, kinematics, segments, work};
import package::common::{math, settings};
import package::joints::{drive, state};
import package::solver::{node, spatial};

// Where hinges on one link line up, an axis moves no inertia. It gets at least this share of what hangs from it.
const LEAST_INERTIA_SHARE = 1e-7f;

// The acceleration of the segment's origin if no joint accelerated.
fn coasting(segment: segments::Segment) -> node::Motion {
    if segments::is_root(segment) {
        return node::Motion();
    }
    let index = segment.index;
    let offset = work::vector(index, work::OFFSET);
    let spin = work::motion(segment.parent, work::VELOCITY).angular;
    var acceleration = node::velocity_at(work::motion(segment.parent, work::DOWNWARD), offset);
    acceleration.linear = spatial::plus_cross(acceleration.linear, spin, cross(spin, offset));
    if segments::has_axis(segment) {
        let own = segments::along(segment, work::vector(index, work::AXIS), work::load(index, work::STATE).z);
        // A ball's axes all turn with its link.
        let last = index + segments::LAST_OF_BALL - segments::kind(segment);
        var carrier = spin;
        if segments::kind(segment) >= segments::BALL {
            carrier = work::motion(last, work::VELOCITY).angular;
            if balance::floats(segment) && last != index {
                carrier += work::motion(segment.root, work::CORRECTION).angular;
            }
        }
        acceleration = node::add(acceleration, node::Motion(2.0 * cross(spin, own.linear), cross(carrier, own.angular)));
    }
    return acceleration;
}

// The impulse of gravity, the users' loads, damping, the water and the air.
fn applied(index: u32, momentum: node::Motion) -> node::Motion {
    let force = work::load(index, work::LOAD);
    let torque = work::load(index, work::LOAD + 1u);
    let damping = select(vec2f(), vec2f(force.w, torque.w), plan::DAMPING);
    let own = node::Motion(force.xyz + damping.x * momentum.linear, torque.xyz + damping.y * momentum.angular);
    @if(media) return node::add(own, work::motion(index, work::FLUID));
    @if(!media) return own;
}

fn momentum_of(index: u32) -> node::Motion {
    let velocity = kinematics::center_velocity(index);
    return node::Motion(work::load(index, work::ARM).w * velocity.linear, work::tensor(index, work::MOMENTS) * velocity.angular);
}

// Starts UPWARD and MATRIX off with the link's own impulse and inertia. The last substep's constraints push again.
fn gather_loads(segment: segments::Segment) {
    let index = segment.index;
    balance::take_nudge(segment);
    let acceleration = coasting(segment);
    work::store_motion(index, work::DOWNWARD, acceleration);
    if !segments::has(segment, segments::HAS_BODY) {
        work::store_motion(index, work::UPWARD, node::Motion());
        work::store_matrix(index, node::Response());
        return;
    }
    let h = settings::substep;
    let arm = work::load(index, work::ARM);
    let inertia = work::tensor(index, work::MOMENTS);
    let spin = work::motion(index, work::VELOCITY).angular;
    let momentum = momentum_of(index);
    let of_center = spatial::plus_cross(node::velocity_at(acceleration, arm.xyz).linear, spin, cross(spin, arm.xyz));
    let bias = node::Motion(-h * arm.w * of_center, -h * spatial::plus_cross(inertia * acceleration.angular, spin, momentum.angular));
    let impulse = node::add(bias, applied(index, momentum));
    work::store_motion(index, work::BIAS, bias);
    work::store_motion(index, work::FREE_MOMENTUM, impulse);
    work::store_motion(index, work::UPWARD, spatial::impulse_about(node::add(impulse, work::motion(index, work::PUSH)), arm.xyz));
    let about_origin = spatial::plus_point(inertia, arm.w, arm.xyz);
    work::store_matrix(index, node::Response(math::diagonal(vec3f(arm.w)), about_origin, math::skew(arm.w * arm.xyz)));
    let place = work::vector(index, work::ORIGIN) + arm.xyz;
    balance::totals.bias = node::add(balance::totals.bias, spatial::impulse_about(bias, place));
    work::store_motion(index, work::STRIDE, spatial::scale(node::Motion(of_center, acceleration.angular), 0.5 * h * h));
}

// Returns the impulse along the axis at its present velocity, and the inertia that the drive adds.
fn begin_drive(segment: segments::Segment) -> vec2f {
    let index = segment.index;
    let now = work::load(index, work::STATE);
    let parameters = drive::Parameters(
        work::load(index, work::AXIS_PARAMETERS),
        work::load(index, work::AXIS_PARAMETERS + 1u),
        work::load(index, work::AXIS_PARAMETERS + 2u),
        work::load(index, work::AXIS_PARAMETERS + 3u),
    );
    let law = drive::in_substep(parameters, state::position(now), 0.0);
    var impulses = work::load(index, work::IMPULSES);
    // A motor that would exceed its limit becomes a row, and starts from its last impulse.
    var motor = select(law.motor, vec2f(clamp(law.motor.x, -law.most, law.most), 0.0), law.motor.y == 0.0);
    let wanted = motor.x - motor.y * now.z;
    let folded = abs(wanted) <= law.most;
    impulses.y = select(clamp(impulses.y, -law.most, law.most), 0.0, folded);
    work::store(index, work::IMPULSES, impulses);
    work::store(index, work::DRIVE, vec4f(motor, law.most, law.friction));
    work::store(index, work::LIMITS, vec4f(select(law.limits, drive::NO_LIMITS, segments::kind(segment) >= segments::BALL), f32(folded), 0.0));
    let damping = settings::substep * parameters.spring.z;
    let impulse = law.passive.x - damping * now.z + select(0.0, wanted, folded) + impulses.x + impulses.y + impulses.z;
    return vec2f(impulse, law.passive.y + select(0.0, motor.y, folded));
}

fn factor(segment: segments::Segment) {
    let index = segment.index;
    balance::take_nudge(segment);
    balance::note_work(segment);
    if segments::has(segment, segments::HAS_BODY) {
        work::add_motion(index, work::FREE_MOMENTUM, momentum_of(index));
    }
    var inertia = work::matrix(index);
    var impulse = work::motion(index, work::UPWARD);
    if segments::is_root(segment) {
        var response = node::Response();
        if balance::floats(segment) {
            response = spatial::inverse(inertia);
        }
        work::store_matrix(index, response);
        work::store_motion(index, work::CHANGE, spatial::apply(response, impulse));
        return;
    }
    let offset = work::vector(index, work::OFFSET);
    if segments::has_axis(segment) {
        let own = begin_drive(segment);
        let direction = segments::along(segment, work::vector(index, work::AXIS), 1.0);
        let momentum = spatial::apply(inertia, direction);
        let size = select(math::trace(inertia.angular), math::trace(inertia.linear), segments::kind(segment) == segments::SLIDE);
        let mobility = 1.0 / (max(spatial::inner(direction, momentum), LEAST_INERTIA_SHARE * size) + own.y);
        let gain = spatial::scale(momentum, mobility);
        let driving = spatial::inner(direction, impulse) + own.x;
        work::store(index, work::OFFSET, vec4f(offset, mobility));
        work::store_motion(index, work::GAIN, gain);
        work::store(index, work::CHANGE, vec4f(driving * mobility, vec3f()));
        impulse = spatial::plus_scaled(impulse, gain, -driving);
        inertia = spatial::plus_outer(inertia, momentum, spatial::scale(gain, -1.0));
    }
    work::add_motion(segment.parent, work::UPWARD, spatial::impulse_about(impulse, offset));
    work::store_matrix(segment.parent, spatial::sum(work::matrix(segment.parent), spatial::inertia_about(inertia, offset)));
}

fn find_response(segment: segments::Segment) {
    if segments::is_root(segment) {
        return;
    }
    let index = segment.index;
    let offset = work::load(index, work::OFFSET);
    var response = spatial::response_at(work::matrix(segment.parent), offset.xyz);
    if segments::has_axis(segment) {
        let axis = work::vector(index, work::AXIS);
        let gain = work::motion(index, work::GAIN);
        let recoil = spatial::apply(response, gain);
        let compliance = offset.w + max(spatial::inner(gain, recoil), 0.0);
        let direction = segments::along(segment, axis, 1.0);
        response = spatial::plus_outer(response, direction, node::subtract(spatial::scale(direction, compliance), recoil));
        response = spatial::plus_outer(response, recoil, spatial::scale(direction, -1.0));
        work::store(index, work::AXIS, vec4f(axis, compliance));
        work::store_motion(index, work::RECOIL, recoil);
    }
    work::store_matrix(index, response);
}

// What a link has gained beyond its loads and constraints, it got from its joints. They add up from the leaves.
fn begin_reaction(segment: segments::Segment) {
    let index = segment.index;
    var impulse = node::Motion();
    if segments::has(segment, segments::HAS_BODY) {
        impulse = node::subtract(node::subtract(momentum_of(index), work::motion(index, work::FREE_MOMENTUM)), work::motion(index, work::PUSH));
    }
    work::store_motion(index, work::UPWARD, spatial::impulse_about(impulse, work::vector(index, work::ARM)));
}

fn hand_up_reaction(segment: segments::Segment) {
    if !segments::is_root(segment) {
        let impulse = work::motion(segment.index, work::UPWARD);
        work::add_motion(segment.parent, work::UPWARD, spatial::impulse_about(impulse, work::vector(segment.index, work::OFFSET)));
    }
}
