// What acts along an axis in MuJoCo's model: the spring, damper and motor as forces, and dry friction and limits as
// soft constraint rows.
//
// An axis is a weighted sum of freedoms, so its whitened row is the same sum of theirs.
import package::variant;
import package::common::{math, settings};
import package::common::constants::FAR;
import package::multibody::cables;
import package::state::{joint_graph, joint_state, node, softness, spatial};
import package::state::manifold::reciprocal;
import package::trees::{dynamics, kinematics, lanes, model, work};
import package::trees::model::unrolled;

fn is_cable(axis: model::Axis) -> bool {
    return variant::CABLES && axis.kind == model::CABLE;
}

fn weight(axis: model::Axis, number: u32) -> f32 {
    if is_cable(axis) {
        return cables::moment_arm(axis.id / 8u, model::segment(model::term(axis, number).segment));
    }
    var value = model::term(axis, number).weight;
    if variant::BALL_LIMITS && axis.kind == model::CONE {
        value = dot(work::of_axis(axis.number, work::RESPONSE).yzw, math::unit_axis(number));
    }
    return value;
}

// A thruster's force and torque for a unit effort, in world axes and about the link's origin.
fn thrust(axis: model::Axis) -> node::Motion {
    let axes = math::axes_of(work::load(model::term(axis, 0u).segment, work::ROTATION));
    let own = model::load_link_thrust(axis.terms + 1u);
    let force = select(axes * own.force, own.force, own.force_in_world != 0u);
    return node::Motion(force, select(axes * own.torque, own.torque, own.torque_in_world != 0u) + cross(axes * own.arm, force));
}

fn is_thruster(axis: model::Axis) -> bool {
    return variant::THRUSTERS && axis.kind == model::THRUSTER;
}

// The axis's position and rate.
fn motion(axis: model::Axis) -> vec2f {
    let first = model::term(axis, 0u).segment;
    if is_cable(axis) {
        return cables::trace(axis.id / 8u);
    }
    if is_thruster(axis) {
        return vec2f(0.0, spatial::inner(thrust(axis), work::motion(first, work::VELOCITY)));
    }
    if variant::BALL_LIMITS && axis.kind == model::CONE {
        let turn = kinematics::of_ball(first, work::STATE, 0u);
        work::store_axis(axis.number, work::RESPONSE, vec4f(0.0, turn / max(length(turn), 1e-20)));
    }
    var sum = vec2f();
    for (var number = 0u; unrolled(number < axis.term_count); number++) {
        let now = work::load(model::term(axis, number).segment, work::STATE);
        sum += weight(axis, number) * vec2f(joint_state::position(now), now.z);
    }
    return sum;
}

fn has_max_speed(number: u32) -> bool {
    return variant::SPEED_LIMITS && work::of_axis(number, work::SPEED).x < FAR;
}

fn set_rows(number: u32, now: vec2f) {
    let limits = work::axis_parameters(number).limits;
    let inverse_weight = work::of_axis(number, work::SOFTNESS + 1u).w;
    var impulses = work::of_axis(number, work::IMPULSES).xy * vec2f(f32(variant::DRY_FRICTION), 1.0);
    if variant::DRY_FRICTION {
        let own = work::of_axis(number, work::FRICTION_SOFTNESS);
        let most = work::axis_parameters(number).friction * settings::substep;
        work::store_axis(number, work::FRICTION_ROW, vec4f(-settings::substep * own.x * now.y, own.y * inverse_weight, -most, most));
        impulses.x = clamp(impulses.x, -most, most);
    }
    let spring = softness::Spring(work::of_axis(number, work::SOFTNESS), work::of_axis(number, work::SOFTNESS + 1u).xyz);
    let violation = now.x - clamp(now.x, limits.x, limits.y);
    let impedance = softness::impedance(spring, violation);
    // Equal limits are an equality.
    let bounds = select(vec2f(), vec2f(-FAR, FAR), vec2((violation > 0.0), (violation < 0.0)) | vec2(limits.x == limits.y));
    work::store_axis(number, work::LIMIT_ROW, vec4f(softness::goal(spring, impedance, violation, now.y), softness::give(impedance) * inverse_weight, bounds));
    if variant::SPEED_LIMITS {
        work::store_axis(number, work::SPEED, vec4f(work::of_axis(number, work::SPEED).x, now.y, 0.0, 0.0));
    }
    impulses.y = select(clamp(impulses.y, bounds.x, bounds.y), impulses.y, has_max_speed(number));
    work::store_axis(number, work::IMPULSES, impulses.xyxy);
}

// Applies an axis's forces, and sets its rows. Couplings and thrusters add to what SINGLE axes and links have stored,
// so one lane takes them afterwards.
fn drive(axis: model::Axis) {
    let now = motion(axis);
    let given = work::axis_parameters(axis.number);
    let wanted = work::of_axis(axis.number, work::COMMAND).x - given.motor_stiffness * now.x - given.motor_damping * now.y;
    let effort = clamp(wanted, select(-given.max_effort, work::of_axis(axis.number, work::COMMAND).y, variant::MIN_EFFORTS), given.max_effort);
    var impulse = settings::substep * (effort - given.stiffness * (now.x - given.rest_position) - given.damping * now.y);
    var damping = settings::substep * (given.damping + select(0.0, given.motor_damping, variant::IMPLICIT && effort == wanted));
    if is_cable(axis) && joint_graph::record(axis.id / 8u).is_rope != 0u && impulse > 0.0 {
        impulse = 0.0;
        damping = 0.0;
    }
    set_rows(axis.number, now);
    work::store_axis(axis.number, work::EFFORT, vec4f(effort, select(0.0, impulse, variant::CABLES), 0.0, 0.0));
    let first = model::term(axis, 0u).segment;
    if axis.kind == model::SINGLE {
        work::store_vector(first, work::DRIVE, vec3f(impulse, given.armature, damping));
    } else if is_thruster(axis) {
        work::add_motion(first, work::IMPULSE, spatial::scale(thrust(axis), impulse));
    } else if (variant::COUPLINGS && axis.kind == model::COUPLING) || is_cable(axis) {
        // A free body's freedoms have no drive, so a cable acts on the links instead.
        if is_cable(axis) {
            cables::load_links(axis.id / 8u, impulse);
            impulse = 0.0;
        }
        // Each freedom takes only its diagonal term of the inertia. A term between two freedoms would not fit the tree.
        for (var number = 0u; unrolled(number < axis.term_count); number++) {
            let term = model::term(axis, number);
            let arm = weight(axis, number);
            let added = arm * vec3f(impulse, arm * vec2f(given.armature, select(0.0, damping, variant::IMPLICIT)));
            work::store_vector(term.segment, work::DRIVE, work::vector(term.segment, work::DRIVE) + added);
        }
    }
}

fn has_row(number: u32) -> bool {
    let limit = work::of_axis(number, work::LIMIT_ROW);
    return limit.z < limit.w || has_max_speed(number) || (variant::DRY_FRICTION && work::of_axis(number, work::FRICTION_ROW).w > 0.0);
}

// Whitens a unit impulse along a segment's freedom.
fn whiten(segment: model::Segment) {
    var remainder = node::Motion();
    for (var above = segment; unrolled(!model::is_base(above)); above = model::segment(above.parent)) {
        let handed = dynamics::hand_up(above, remainder, f32(above.index == segment.index));
        remainder = handed.remainder;
        if model::has_freedom(above) {
            work::store_on_path(segment.path, above.depth - 1u, handed.whitened);
        }
    }
}

// How the rate of one freedom answers an impulse along another.
fn response_between(a: model::Segment, b: model::Segment) -> f32 {
    var sum = 0.0;
    for (var depth = 0u; unrolled(depth < a.depth && depth < b.depth); depth++) {
        if model::on_path(a.path, depth) == model::on_path(b.path, depth) {
            sum += work::on_path(a.path, depth) * work::on_path(b.path, depth);
        }
    }
    return sum;
}

// The axis's inverse effective mass. Its terms must have been whitened.
fn response(axis: model::Axis) -> f32 {
    var sum = 0.0;
    for (var a = 0u; unrolled(a < axis.term_count); a++) {
        for (var b = 0u; unrolled(b < axis.term_count); b++) {
            let between = response_between(model::segment(model::term(axis, a).segment), model::segment(model::term(axis, b).segment));
            sum += weight(axis, a) * weight(axis, b) * between;
        }
    }
    return sum;
}

// This lane's part of the change of the axis's rate.
fn project(axis: model::Axis) -> f32 {
    var sum = 0.0;
    for (var number = 0u; unrolled(number < axis.term_count); number++) {
        let segment = model::segment(model::term(axis, number).segment);
        var own = 0.0;
        for (var depth = lanes::first(); unrolled(depth < segment.depth); depth += variant::LANES) {
            own += work::on_path(segment.path, depth) * work::whitened(model::on_path(segment.path, depth));
        }
        sum += weight(axis, number) * own;
    }
    return sum;
}

fn push(axis: model::Axis, impulse: f32) {
    for (var number = 0u; unrolled(number < axis.term_count); number++) {
        let segment = model::segment(model::term(axis, number).segment);
        let own = weight(axis, number) * impulse;
        for (var depth = lanes::first(); unrolled(depth < segment.depth); depth += variant::LANES) {
            let index = model::on_path(segment.path, depth);
            work::store_whitened(index, work::whitened(index) + work::on_path(segment.path, depth) * own);
        }
    }
}

fn solve_row(row: vec4f, impulse: f32, gained: f32, own_response: f32) -> f32 {
    return clamp(impulse + (row.x - gained - row.y * impulse) * reciprocal(own_response + row.y), row.z, row.w);
}

// One visit of projected Gauss-Seidel, by all lanes. Idle lanes pass an axis with no terms. Returns the energies of the
// change of impulse and of the impulse.
fn visit(axis: model::Axis, warming: bool, momentum: f32) -> vec2f {
    let stored = work::of_axis(axis.number, work::IMPULSES) * vec2f(f32(variant::DRY_FRICTION), 1.0).xyxy;
    let old = stored.xy + momentum * (stored.xy - stored.zw);
    let own_response = work::of_axis(axis.number, work::RESPONSE).x;
    lanes::sync();
    var gained = lanes::sum(vec4f(project(axis))).x;
    var next = old;
    if variant::DRY_FRICTION {
        next.x = solve_row(work::of_axis(axis.number, work::FRICTION_ROW), old.x, gained, own_response);
        gained += own_response * (next.x - old.x);
    }
    next.y = solve_row(work::of_axis(axis.number, work::LIMIT_ROW), old.y, gained, own_response);
    if variant::SPEED_LIMITS {
        // The speed limit is hard, and shares the limits' impulse.
        let speed = work::of_axis(axis.number, work::SPEED);
        let rate = speed.y + gained + own_response * (next.y - old.y);
        next.y += (clamp(rate, -speed.x, speed.x) - rate) * reciprocal(own_response);
    }
    next = select(next, old, warming);
    let total = next.x + next.y;
    let change = total - select(old.x + old.y, 0.0, warming);
    push(axis, change);
    if lanes::leads() && axis.term_count != 0u {
        work::store_axis(axis.number, work::IMPULSES, vec4f(next, stored.xy));
    }
    return select(vec2f(), own_response * vec2f(change * change, total * total), axis.term_count != 0u);
}
