// Couples MuJoCo's model to particles. It tells each body's carrier, its proxy in the particles' substeps
// (`state/carriers.wgsl`), how the body moves in a substep, and its inverse inertia.
import package::common::{arena, math};
import package::state::{carriers, node, spatial};
import package::trees::{dynamics, model, work};
import package::trees::model::unrolled;

fn has_carrier(segment: model::Segment) -> bool {
    return model::has(segment, model::HAS_BODY) && !model::is_base(segment);
}

// A link's inverse inertia at the end of an arm from its origin. The tree must have been factored.
fn response_at(link: model::Segment, arm: vec3f) -> node::Response {
    var units = array<node::Motion, 6>();
    for (var row = 0u; unrolled(row < 6u); row++) {
        units[row] = spatial::impulse_about(spatial::unit(row), arm);
    }
    var response = node::Response();
    for (var above = link; !model::is_base(above); above = model::segment(above.parent)) {
        var gained = node::Motion();
        for (var row = 0u; unrolled(row < 6u); row++) {
            let handed = dynamics::hand_up(above, units[row], 0.0);
            units[row] = handed.remainder;
            gained = spatial::plus_scaled(gained, spatial::unit(row), handed.whitened);
        }
        response = spatial::plus_outer(response, gained, gained);
    }
    return response;
}

fn begin_substep(segment: model::Segment) {
    if has_carrier(segment) {
        let own = dynamics::posed(segment);
        carriers::store_vector(segment.body, carriers::CENTER, own.center);
        arena::store(carriers::quad(segment.body, carriers::ROTATION), own.rotation);
        carriers::store_response(segment.body, response_at(segment, own.center - work::vector(segment.index, work::ORIGIN)));
    }
}

// Leaves the body's move in this substep in `carriers::COURSE`. The segment must have been placed anew.
fn end_substep(segment: model::Segment) {
    if has_carrier(segment) {
        let now = dynamics::posed(segment);
        let before = carriers::posed(segment.body);
        let turn = math::logarithm(math::compose(now.rotation, math::conjugate(before.rotation)));
        carriers::store(segment.body, carriers::COURSE, node::Motion(now.center - before.center, turn));
    }
}
