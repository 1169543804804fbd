// Loads an environment's state and parameters into the working memory of the step in joint space, and stores the
// results.
//
// These functions run in loops even in an unrolled kernel. A software driver turns each load and store into dozens of
// branches, and with hundreds of those in straight-line code it compiles for minutes.
import package::variant;
import package::bodies::derive;
import package::common::{arena, math, settings, tables};
import package::common::bindings::{states, BodyState};
import package::common::constants::FAR;
import package::joints::drive;
import package::solver::integrate;
import package::state::{body, joint_state, loads, node, softness, spatial};
import package::trees::{kinematics, model, work};

// The last impulses of an axis's friction and limits. A ball's cone has the quad after those of its joint's axes.
fn impulse_quad(axis: model::Axis) -> u32 {
    let first = arena::start(variant::AXIS_IMPULSES) + axis.id / 8u * variant::AXIS_IMPULSES_QUADS;
    return first + select(axis.id % 8u, variant::AXIS_IMPULSES_QUADS - 1u, axis.kind == model::CONE);
}

fn take_up_mass(segment: model::Segment, is_dynamic: bool) {
    let parameters = tables::body(segment.body);
    work::store(segment.index, work::OWN_MOMENTS, vec4f(parameters.moments, f32(is_dynamic)));
    if model::has(segment, model::HAS_BODY) {
        let arm = select(parameters.center_of_mass - segment.anchor, vec3f(), model::is_base(segment));
        work::store(segment.index, work::OWN_ARM, vec4f(arm, parameters.mass));
        work::store_vector(segment.index, work::OWN_MOMENTS + 1u, parameters.products);
    }
}

fn take_up_loads(segment: model::Segment, owner: body::Body) {
    let parameters = tables::body(segment.body);
    var load = node::Motion(parameters.mass * tables::gravity_on(parameters), vec3f());
    if (owner.flags & (body::FORCED | body::TORQUED)) != 0u {
        load = node::add(load, node::Motion(loads::force(segment.body), loads::torque(segment.body)));
    }
    var rates = vec2f();
    if variant::DAMPING {
        rates = 1.0 - vec2f(integrate::kept_by_damping(parameters.linear_damping), integrate::kept_by_damping(parameters.angular_damping));
    }
    work::store(segment.index, work::LOAD, vec4f(load.linear, rates.x * settings::substep_rate));
    work::store(segment.index, work::LOAD + 1u, vec4f(load.angular, rates.y * settings::substep_rate));
}

// `follows` is as for `stages::take_up`. Returns whether the segment's parameters were loaded already.
fn take_up_segment(segment: model::Segment, follows: bool) -> bool {
    let index = segment.index;
    let owner = body::load(segment.body);
    var now = vec4f();
    if model::is_base(segment) || model::has(segment, model::FLOATS) {
        let shown = derive::public_state(segment.body);
        now.z = select(spatial::component(node::Motion(shown.linear_velocity, shown.angular_velocity), index - segment.base - 1u), 0.0, owner.kind == body::FIXED);
        if model::is_base(segment) {
            now = vec4f(shown.position, select(0.0, f32(loads::steps_left(segment.body)) + 1.0, (owner.flags & body::STEERED) != 0u));
            work::store(index, work::ORIENTATION, select(math::NO_ROTATION, shown.rotation, any(shown.rotation != vec4f())));
        } else if index - segment.base <= 3u {
            now.x = dot(node::residual(segment.body), math::unit_axis(index - segment.base - 1u));
        }
    } else if model::has_freedom(segment) {
        now = joint_state::reading(model::axis(segment.axis).id) * vec4f(1.0, 1.0, f32(owner.enabled && !owner.asleep), 0.0);
    }
    work::store(index, work::STATE, now);
    var is_alike = false;
    @if(unrolled) {
        let flags = f32(owner.flags & (body::PUBLIC_FLAGS | body::FORCED | body::TORQUED | body::ASLEEP));
        is_alike = follows && work::load(index, work::FLAGS).x == flags;
        if !is_alike {
            work::store(index, work::FLAGS, vec4f(flags));
        }
    }
    if !model::is_base(segment) && !is_alike {
        take_up_mass(segment, body::is_pushed(owner));
    }
    if !model::is_base(segment) && model::has(segment, model::HAS_BODY) && (!is_alike || (owner.flags & (body::FORCED | body::TORQUED)) != 0u) {
        take_up_loads(segment, owner);
    }
    return is_alike;
}

fn take_up_axis_parameters(axis: model::Axis, is_off: bool, is_cone: bool) {
    var given = joint_state::axis_parameters(axis.id);
    // A torque-speed curve can be far too steep to take explicitly. Its damping times the substep is an inertia.
    if !variant::IMPLICIT && joint_state::is_on_curve(axis.id) {
        given.armature += settings::substep * given.motor_damping;
    }
    // The cone stands for the limits of a ball's own axes.
    let is_of_ball = variant::THREE_AXES && axis.kind == model::SINGLE && model::kind(model::segment(model::term(axis, 0u).segment)) >= model::BALL;
    if is_off || is_cone {
        given = joint_state::AxisParameters();
    }
    given.limits = select(given.limits, drive::NO_LIMITS, is_off || is_of_ball);
    if is_cone {
        given.limits = vec2f(-FAR, joint_state::parameters(axis.id / 8u).cone);
    }
    let number = axis.number;
    work::store_axis_parameters(number, given);
    let spring = softness::spring(softness::of_axis(axis.id).limits);
    work::store_axis(number, work::SOFTNESS, spring.gains);
    work::store_axis(number, work::SOFTNESS + 1u, vec4f(spring.spline, arena::load_table(joint_state::weight_quad(axis.id)).x));
    if variant::SPEED_LIMITS {
        work::store_axis(number, work::SPEED, vec4f(select(joint_state::max_speed(axis.id), FAR, is_off || is_cone), vec3f()));
    }
    if variant::DRY_FRICTION {
        let own = softness::spring(softness::of_axis(axis.id).friction);
        work::store_axis(number, work::FRICTION_SOFTNESS, vec4f(own.gains.y, softness::give(own.gains.z), 0.0, 0.0));
    }
}

fn take_up_axis(axis: model::Axis, has_parameters: bool) {
    let is_off = variant::JOINTS && !joint_state::is_enabled(axis.id / 8u);
    let is_cone = variant::BALL_LIMITS && axis.kind == model::CONE;
    if !has_parameters {
        take_up_axis_parameters(axis, is_off, is_cone);
    }
    let commands = joint_state::applied_commands(axis.id);
    let given = work::axis_parameters(axis.number);
    let at_rest = commands.z + dot(vec2f(given.motor_stiffness, given.motor_damping), commands.xy);
    work::store_axis(axis.number, work::COMMAND, select(vec4f(at_rest, joint_state::min_effort(axis.id, given.max_effort), 0.0, 0.0), vec4f(), is_off || is_cone));
    work::store_axis(axis.number, work::IMPULSES, vec4f(arena::load(impulse_quad(axis)).xy * vec2f(f32(variant::DRY_FRICTION), 1.0), 0.0, 0.0));
}

// The segment must have been placed.
fn commit_segment(segment: model::Segment) {
    let index = segment.index;
    if model::is_base(segment) || !model::has(segment, model::HAS_BODY) {
        return;
    }
    let before = body::load(segment.body);
    if before.kind == body::FIXED || before.asleep {
        return;
    }
    let parameters = tables::body(segment.body);
    let rotation = work::load(index, work::ROTATION);
    let back = -math::rotate(rotation, segment.anchor);
    let position = work::vector(index, work::ORIGIN) + back;
    let velocity = node::velocity_at(work::motion(index, work::VELOCITY), back);
    let arm = math::rotate(rotation, parameters.center_of_mass);
    var flags = before.flags & ~body::LIGHTENED;
    var stops = false;
    if model::has(segment, model::STEERABLE) && (flags & body::STEERED) != 0u {
        let count = u32(work::load(segment.base, work::STATE).w);
        loads::set_steps_left(segment.body, max(count, 1u) - 1u);
        flags ^= select(0u, body::STEERED, count == 0u);
        stops = count == 1u;
    }
    if model::has(segment, model::FLOATS) {
        node::set_residual(segment.body, kinematics::of_ball(segment.base + 1u, work::STATE, 0u));
    }
    states[body::state_index(segment.body)] = BodyState(position, body::shown(flags), rotation, velocity.linear, velocity.angular);
    body::store(segment.body, position + arm, rotation, flags);
    let at_center = spatial::either(node::velocity_at(velocity, arm), node::Motion(), stops);
    node::store(segment.body, node::VELOCITY, at_center);
    if model::has(segment, model::LONE) {
        // Impulses between steps need the body's inverse mass, and continuous collision needs its travel.
        derive::store_mobility(segment.body, before.kind, rotation, at_center);
        node::store(segment.body, node::TRAVEL, node::Motion(position + arm - before.center, velocity.angular * settings::time_step));
    }
}

fn commit_axis(axis: model::Axis) {
    let impulses = work::of_axis(axis.number, work::IMPULSES);
    let effort = work::of_axis(axis.number, work::EFFORT).x;
    let segment = model::segment(model::term(axis, 0u).segment);
    if !body::load(segment.body).enabled {
        return;
    }
    arena::store_front(impulse_quad(axis), impulses.xy);
    if axis.kind == model::SINGLE && !model::has(segment, model::FLOATS) {
        joint_state::set_reading(axis.id, vec4f(work::vector(segment.index, work::STATE), effort));
    } else if axis.kind != model::CONE {
        joint_state::set_reading(axis.id, vec4f(joint_state::reading(axis.id).xyz, effort));
    }
}
