// The backward pass of recursive Newton-Euler: the force and torque that each joint carries in MuJoCo's model. The
// momentum that a link has gained beyond its loads and its blocks came from its joints, and that adds up from the
// leaves. One lane works it out, from a step's last evaluation.
import package::common::settings;
import package::joints::geometry;
import package::multibody::{axes, blocks, cables, cone, dedicated, history, records};
import package::state::{joint_state, joint_graph, node, spatial};
import package::trees::{dynamics, kinematics, model, work};

// A sleeping joint keeps the force with which it fell asleep.
fn report(slot: u32, impulse: node::Motion) {
    if !geometry::sleeps(joint_graph::joint(slot)) {
        joint_state::set_motion(slot, joint_state::REACTION, spatial::scale(impulse, settings::substep_rate));
    }
}

fn impulses_of(block: u32) -> cone::Impulses {
    @if(dedicated) return history::impulses(history::OF_THIS_STEP, block);
    @if(!dedicated) {
        records::open_impulses(block);
        return records::impulses(block, records::LATEST);
    }
}

fn take_block(block: u32) {
    let rows = blocks::rows_of(block);
    let impulse = blocks::impulse_of(rows, impulses_of(block));
    for (var side = 0u; model::unrolled(side < 2u); side++) {
        let link = model::segment_of(rows.bodies[side]);
        let about_origin = spatial::impulse_about(impulse, rows.points[side] - work::vector(link, work::ORIGIN));
        work::add_motion(link, work::REACTION, spatial::scale(about_origin, select(1.0, -1.0, side == 1u)));
    }
    let key = records::load_bits(block, records::KEY);
    if blocks::is_attachment(key) {
        report(key.y, spatial::plus_scaled(impulse, joint_state::motion(key.y, joint_state::REACTION), settings::substep));
    }
}

fn report_axis(axis: model::Axis) {
    let impulses = work::of_axis(axis.number, work::IMPULSES);
    let along = impulses.x + impulses.y + settings::substep * work::of_axis(axis.number, work::EFFORT).x;
    if axes::is_thruster(axis) {
        let unit = axes::thrust(axis);
        let anchor = joint_state::parameters(axis.id / 8u).child.anchor;
        let link = model::term(axis, 0u).segment;
        let arm = kinematics::frame_on(link, anchor, vec4f()).position - work::vector(link, work::ORIGIN);
        report(axis.id / 8u, spatial::scale(spatial::impulse_about(unit, -arm), along));
    } else if axes::is_cable(axis) {
        report(axis.id / 8u, node::Motion(cables::on_child(axis.id / 8u, impulses.x + impulses.y + work::of_axis(axis.number, work::EFFORT).y), vec3f()));
    } else if axis.kind == model::COUPLING {
        report(axis.id / 8u, node::Motion(vec3f(along, 0.0, 0.0), vec3f()));
    }
}

fn find(block_count: u32) {
    let header = model::header();
    for (var index = 0u; index < model::rolled(header.segment_count); index++) {
        var gained = node::Motion();
        if dynamics::is_pushed(model::segment(index)) {
            gained = node::subtract(spatial::apply(dynamics::link_inertia(index), work::motion(index, work::CHANGE)), work::motion(index, work::IMPULSE));
        }
        work::store_motion(index, work::REACTION, gained);
    }
    for (var number = 0u; number < model::rolled(header.attachment_count); number++) {
        report(model::attachment(number).joint, node::Motion());
    }
    @if(dedicated) dedicated::list(history::OF_THIS_STEP);
    for (var block = 0u; block < block_count; block++) {
        take_block(block);
    }
    for (var left = model::rolled(header.segment_count); left > 0u; left--) {
        let segment = model::segment(left - 1u);
        let impulse = work::motion(segment.index, work::REACTION);
        if model::has(segment, model::ENDS_JOINT) {
            report(segment.axis_id / 8u, impulse);
        }
        if !model::is_base(segment) {
            work::add_motion(segment.parent, work::REACTION, spatial::impulse_about(impulse, work::vector(segment.index, work::OFFSET)));
        }
    }
    for (var number = header.single_count; number < model::rolled(header.axis_count); number++) {
        report_axis(model::axis(number));
    }
}
