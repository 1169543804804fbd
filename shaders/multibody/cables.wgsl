// Cables in MuJoCo's model, where each is an axis like a coupling. The weights of its terms are its moment arms, which follow
// from the Jacobian that each evaluation stores.
import package::common::math;
import package::joints::sheaves;
import package::state::{body, joint_graph, node, spatial};
import package::trees::{dynamics, kinematics, model, work};

fn unswivelled(slot: u32, number: u32) -> sheaves::Wheel {
    let own = joint_graph::cable_point(slot, number);
    let frame = kinematics::frame_on(model::segment_of(own.body), own.position, math::NO_ROTATION);
    return sheaves::Wheel(frame.position, math::rotate(frame.rotation, own.axis), own.radius);
}

fn wheel_at(slot: u32, number: u32) -> sheaves::Wheel {
    let own = unswivelled(slot, number);
    if sheaves::swivels(own) {
        return sheaves::swivelled(own, unswivelled(slot, number - 1u).center, unswivelled(slot, number + 1u).center);
    }
    return own;
}

// Stores a point's part of the Jacobian about its link's origin, and returns it.
fn store_row(slot: u32, number: u32, center: vec3f, row: node::Motion) -> node::Motion {
    let link = model::segment_of(joint_graph::cable_point(slot, number).body);
    let about_origin = spatial::impulse_about(row, center - work::vector(link, work::ORIGIN));
    sheaves::store(slot, number, sheaves::JACOBIAN, about_origin);
    return about_origin;
}

// Stores the Jacobian, and returns the length and its rate.
fn trace(slot: u32) -> vec2f {
    let count = joint_graph::cable(slot).point_count;
    var holds = true;
    for (var number = 0u; number < count; number++) {
        holds &= body::load(joint_graph::cable_point(slot, number).body).enabled;
    }
    var sums = vec2f();
    var arriving = sheaves::Span();
    for (var number = 0u; number < count; number++) {
        let point = joint_graph::cable_point(slot, number);
        let own = wheel_at(slot, number);
        var leaving = sheaves::Span();
        if number + 1u < count {
            leaving = sheaves::span(own, wheel_at(slot, number + 1u));
        }
        let row = store_row(slot, number, own.center, spatial::scale(sheaves::jacobian(arriving, leaving), f32(holds)));
        sums += vec2f(leaving.length + own.radius * sheaves::wrap(own, arriving, leaving), spatial::inner(row, work::motion(model::segment_of(point.body), work::VELOCITY)));
        arriving = leaving;
    }
    return sums;
}

// Stores the Jacobian of the pose that the scene describes. Each tree may have been placed anywhere.
fn trace_as_described(slot: u32) {
    for (var number = 0u; number < joint_graph::cable(slot).point_count; number++) {
        let own = joint_graph::cable_point(slot, number);
        let frame = kinematics::frame_on(model::segment_of(own.body), own.position, math::NO_ROTATION);
        _ = store_row(slot, number, frame.position, node::Motion(math::rotate(frame.rotation, own.gradient), vec3f()));
    }
}

// What the length gains for each unit of a segment's freedom.
fn moment_arm(slot: u32, segment: model::Segment) -> f32 {
    let unit = model::along(segment, work::vector(segment.index, work::DIRECTION), 1.0);
    var sum = 0.0;
    for (var number = 0u; number < joint_graph::cable(slot).point_count && model::has_freedom(segment); number++) {
        let link = model::segment_of(joint_graph::cable_point(slot, number).body);
        if model::leads_to(segment, link) {
            let offset = work::vector(link, work::ORIGIN) - work::vector(segment.index, work::ORIGIN);
            sum += spatial::inner(sheaves::load(slot, number, sheaves::JACOBIAN), node::velocity_at(unit, offset));
        }
    }
    return sum;
}

// Adds an impulse along the cable to its links' loads.
fn load_links(slot: u32, impulse: f32) {
    for (var number = 0u; number < joint_graph::cable(slot).point_count; number++) {
        let link = model::segment_of(joint_graph::cable_point(slot, number).body);
        if dynamics::is_pushed(model::segment(link)) {
            work::add_motion(link, work::IMPULSE, spatial::scale(sheaves::load(slot, number, sheaves::JACOBIAN), impulse));
        }
    }
}

// The impulse on the child, for one along the cable.
fn on_child(slot: u32, impulse: f32) -> vec3f {
    return sheaves::load(slot, joint_graph::cable(slot).point_count - 1u, sheaves::JACOBIAN).linear * impulse;
}
