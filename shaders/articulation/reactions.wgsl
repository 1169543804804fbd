// The impulse that each joint of a tree has carried in a substep. What a link has gained beyond its loads and its
// constraints, it got from its joints, and those add up from the leaves.
import package::articulation::fields;
import package::joints::{linkage, state};
import package::multibody::{dynamics, model, work};
import package::solver::{node, spatial};

fn add_to_totals(base: model::Segment, is_first: bool) {
    for (var index = base.end - 1u; index > base.index; index--) {
        let segment = model::segment(index);
        var impulse = node::Motion();
        if model::has(segment, model::HAS_BODY) {
            let gained = spatial::apply(dynamics::link_inertia(index), node::subtract(work::motion(index, work::VELOCITY), work::motion(index, work::START)));
            let pushed = spatial::impulse_about(work::motion(index, fields::PUSH), work::vector(index, work::ARM));
            impulse = node::subtract(gained, node::add(work::motion(index, work::IMPULSE), pushed));
        }
        for (var child = index + 1u; child < segment.end; child = model::segment(child).end) {
            impulse = node::add(impulse, spatial::impulse_about(work::motion(child, work::REACTION), work::vector(child, work::OFFSET)));
        }
        work::store_motion(index, work::REACTION, impulse);
        if model::has(segment, model::ENDS_JOINT) {
            let joint = linkage::joint(segment.axis_id / 8u);
            state::add_to_total(joint.slot, impulse, is_first && !linkage::has(joint, linkage::IN_ROUNDS));
        }
    }
}
