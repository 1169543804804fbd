// Forward kinematics between steps: gives links the public states that follow from their base's and their joints'.
import package::articulation::exchange;
import package::common::{arena, math};
import package::common::bindings::{states, BodyState};
import package::kinematics::placing;
import package::state::{body, node};
import package::trees::{kinematics, model, work};

fn publish(link: model::Segment, of_base: BodyState) {
    let rotation = work::load(link.index, work::ROTATION);
    let arm = -math::rotate(rotation, link.anchor);
    let position = of_base.position + (work::vector(link.index, work::ORIGIN) + arm);
    let velocity = node::velocity_at(work::motion(link.index, work::VELOCITY), arm);
    states[body::state_index(link.body)] = BodyState(position, body::DYNAMIC | (of_base.flags & body::ENABLED), rotation, velocity.linear, velocity.angular);
}

fn publish_links(base: model::Segment) {
    let shown = placing::take_up(base);
    // The tree's record of added energy was for the old state, so it is cleared.
    arena::store_back(exchange::ledger_quad(base), vec2f());
    for (var index = base.index; index < base.end; index++) {
        let segment = model::segment(index);
        kinematics::place(segment);
        if model::has(segment, model::HAS_BODY) && index != base.index {
            publish(segment, shown);
        }
    }
}
