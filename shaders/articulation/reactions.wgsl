// The backward pass of recursive Newton-Euler: the impulse that each joint of a tree has carried in a step.
// What a link has gained beyond its loads and its constraints, it got from its joints, and those add up from the
// leaves.
//
// Moments are found in each substep, with the velocity-dependent forces. Forces need no arms, so they take each link's
// change of momentum over the whole step, which is exact however fast it spins.
import package::state::{body, joint_state, joint_graph, node, spatial};
import package::trees::{dynamics, fields, fluid_inertia, model, work};

// What a link has had from its joints: the impulse about its origin, and a term of the step's linear impulse.
struct Share {
    impulse: node::Motion,
    counted: vec3f,
}

fn of_substep(index: u32) -> Share {
    let gained = spatial::apply(dynamics::link_inertia(index), node::subtract(work::motion(index, work::VELOCITY), work::motion(index, work::START)));
    let push = work::motion(index, fields::PUSH);
    let given = node::add(work::motion(index, work::IMPULSE), spatial::impulse_about(push, work::vector(index, work::ARM)));
    return Share(node::subtract(gained, given), work::vector(index, fields::BIAS) - given.linear);
}

fn of_step(link: model::Segment) -> Share {
    let index = link.index;
    let before = node::load(link.body, node::VELOCITY);
    let after = fields::at_center(index, work::motion(index, work::VELOCITY));
    var gained = work::load(index, work::ARM).w * (after.linear - before.linear);
    @if(added_to_links) {
        let at_start = spatial::apply(fluid_inertia::turned_by(index, body::load(link.body).rotation), fluid_inertia::through_water(before));
        gained += spatial::apply(fluid_inertia::turned(index), fluid_inertia::through_water(after)).linear - at_start.linear;
    }
    return Share(node::Motion(), gained);
}

// Called after each substep, and again once the tree has its last velocities.
fn add_to_totals(base: model::Segment, is_first: bool, ends_step: bool) {
    for (var index = base.end - 1u; index > base.index; index--) {
        let segment = model::segment(index);
        var own = Share();
        if model::has(segment, model::HAS_BODY) && ends_step {
            own = of_step(segment);
        } else if model::has(segment, model::HAS_BODY) {
            own = of_substep(index);
        }
        for (var child = index + 1u; child < segment.end; child = model::segment(child).end) {
            own.impulse = node::add(own.impulse, spatial::impulse_about(work::motion(child, work::REACTION), work::vector(child, work::OFFSET)));
            own.counted += work::vector(child, fields::COUNTED);
        }
        work::store_motion(index, work::REACTION, own.impulse);
        work::store_vector(index, fields::COUNTED, own.counted);
        if model::has(segment, model::ENDS_JOINT) {
            let joint = joint_graph::joint(segment.axis_id / 8u);
            joint_state::add_to_total(joint.slot, node::Motion(own.counted, own.impulse.angular), is_first && !joint_graph::has(joint, joint_graph::IS_COLOURED));
        }
    }
}
