// Factors a tree for one substep of the rigid model by the articulated-body algorithm, and finds each segment's
// response: its inverse inertia in operational space.
import package::articulation::{balance, motors};
import package::common::{math, settings};
import package::state::{node, spatial};
import package::trees::{dynamics, fields, model, stepped, work};

// The inertia for tension, as a share of the geometric stiffness times the substep squared. A quarter is just stable.
const TENSION_SHARE = 0.5f;

fn gather_loads(segment: model::Segment) {
    if model::has(segment, model::HAS_BODY) {
        let found = dynamics::gather_loads(segment);
        work::store_motion(segment.index, fields::BIAS, spatial::scale(found.bias, settings::substep));
        work::store_motion(segment.index, fields::DELTA, spatial::scale(found.coasting, 0.5 * settings::substep * settings::substep));
    }
}

// A link that is pulled taut springs back into line, by its geometric stiffness. Under a heavy load that is faster than
// a substep can follow, so the link gets the rotational inertia that keeps it stable. Slow motion hardly feels that.
fn inertia_for_tension(segment: model::Segment) -> f32 {
    var pull = 0.0;
    for (var child = segment.index + 1u; model::unrolled(child < segment.end); child = model::segment(child).end) {
        if model::has_freedom(model::segment(child)) {
            pull += dot(work::vector(child, work::HANDED_IMPULSE), work::vector(child, work::OFFSET));
        }
    }
    var own = 0.0;
    if model::has(segment, model::HAS_BODY) {
        own = math::trace(work::tensor(segment.index, work::MOMENTS)) / 3.0;
    }
    return max(TENSION_SHARE * settings::substep * pull - own, 0.0);
}

fn eliminate(segment: model::Segment, whole: dynamics::Articulated, along: f32) {
    let index = segment.index;
    if model::is_base(segment) {
        var response = node::Response();
        if stepped::floats(segment) {
            response = spatial::inverse(whole.inertia);
            work::store_motion(index, fields::PENDING, spatial::apply(response, whole.impulse));
        }
        work::store_matrix(index, fields::RESPONSE, response);
    } else {
        dynamics::eliminate(segment, whole, along, select(0.0, motors::inertia(index), model::has_freedom(segment)), 1.0);
    }
}

// The segment's children must have been factored. The last substep's constraint impulses are the warm start.
fn factor(segment: model::Segment) {
    let index = segment.index;
    balance::take_correction(segment);
    var whole = dynamics::articulated(segment, true);
    if model::has(segment, model::HAS_BODY) {
        @if(restitution) {
            work::store_motion(index, fields::PUSH, node::subtract(work::motion(index, fields::PUSH), work::motion(index, fields::IMPACT)));
            work::store_motion(index, fields::IMPACT, node::Motion());
        }
        work::store_motion(index, work::START, work::motion(index, work::VELOCITY));
        whole.impulse = node::add(whole.impulse, spatial::impulse_about(work::motion(index, fields::PUSH), work::vector(index, work::ARM)));
    }
    let for_tension = select(0.0, inertia_for_tension(segment), segment.end > index + 1u);
    work::store_vector(index, fields::ADDED, vec3f(0.0, for_tension, 0.0));
    whole.inertia.angular += math::diagonal(vec3f(for_tension));
    var along = 0.0;
    if model::has_freedom(segment) {
        along = motors::begin_substep(segment, whole);
    }
    eliminate(segment, whole, along);
}

// The response of the segment's parent must have been found.
fn find_response(segment: model::Segment) {
    if model::is_base(segment) {
        return;
    }
    let index = segment.index;
    var response = spatial::response_at(fields::response(segment.parent), work::vector(index, work::OFFSET));
    if model::has_freedom(segment) {
        let rate = work::load(index, work::GAIN).w;
        let gain = spatial::scale(work::motion(index, work::GAIN), rate);
        let recoil = spatial::apply(response, gain);
        let compliance = rate * rate + max(spatial::inner(gain, recoil), 0.0);
        let direction = model::along(segment, work::vector(index, work::DIRECTION), 1.0);
        response = spatial::plus_outer(response, direction, node::subtract(spatial::scale(direction, compliance), recoil));
        response = spatial::plus_outer(response, recoil, spatial::scale(direction, -1.0));
        work::store_with_spare(index, fields::RECOIL, recoil, compliance);
    }
    work::store_matrix(index, fields::RESPONSE, response);
}

// Factors a tree anew, with its overloaded stiff motors taken out of the inertia. `rows::catch_up` must have run.
fn unfold_motors(base: model::Segment) {
    for (var end = base.end; end > base.index; end--) {
        let segment = model::segment(end - 1u);
        var whole = dynamics::articulated(segment, false);
        whole.inertia.angular += math::diagonal(vec3f(work::load(segment.index, fields::ADDED).y));
        var along = 0.0;
        if model::has_freedom(segment) && motors::must_unfold(segment.index) {
            along = motors::unfold(segment.index);
        }
        eliminate(segment, whole, along);
    }
    for (var index = base.index + 1u; index < base.end; index++) {
        find_response(model::segment(index));
    }
}
