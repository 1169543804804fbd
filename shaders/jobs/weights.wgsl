// Derives MuJoCo's inverse weights (`body_invweight0` and `dof_invweight0`) for `multibody/weights.wgsl`. The
// articulated-body algorithm factors the mass matrix for that, with every joint at position 0.
import package::variant;
import package::bodies::derive;
import package::common::{arena, math, tables};
import package::common::bindings::params;
import package::common::constants::NONE;
import package::jobs::job::{enter, Invocation};
import package::multibody::{axes, cables, exchange, weights};
import package::state::{body, joint_state, node, progress, spatial};
import package::trees::{dynamics, kinematics, model, work};

fn enter_item(at: Invocation, count: u32) -> u32 {
    let number = enter(at, count);
    return select(NONE, number, arena::owns_tables());
}

// Factors the mass matrix. One invocation takes each tree. A body counts as dynamic if it could be.
@compute @workgroup_size(variant::WORKGROUP)
fn factor_trees(at: Invocation) {
    let base = enter_item(at, model::segment_count());
    if base == NONE || !model::is_base(model::segment(base)) {
        return;
    }
    let end = model::segment(base).end;
    for (var index = base; index < end; index++) {
        let segment = model::segment(index);
        work::store(index, work::STATE, vec4f());
        work::store(index, work::ORIENTATION, math::NO_ROTATION);
        let is_dynamic = (derive::public_state(segment.body).flags & body::KIND_BITS) == body::DYNAMIC;
        exchange::take_up_mass(segment, is_dynamic || params.kinds_vary != 0u);
        kinematics::place(segment);
        dynamics::turn_inertia(index);
        if model::has_axis(segment) {
            work::store_vector(index, work::DRIVE, vec3f(0.0, joint_state::axis_parameters(model::axis(segment.axis).id).armature, 0.0));
        }
    }
    for (var left = end; left > base; left--) {
        dynamics::factor(model::segment(left - 1u), false);
    }
    progress::check_loops_ran();
}

// How a link's velocity answers an impulse at its origin, along that impulse.
fn response(link: model::Segment, impulse: node::Motion) -> f32 {
    var sum = 0.0;
    var remainder = impulse;
    for (var above = link; model::climbs(above); above = model::segment(above.parent)) {
        let handed = dynamics::hand_up(above, remainder, 0.0);
        sum += handed.whitened * handed.whitened;
        remainder = handed.remainder;
    }
    return sum;
}

@compute @workgroup_size(variant::WORKGROUP)
fn weigh_bodies(at: Invocation) {
    let index = enter_item(at, model::segment_count());
    if index == NONE {
        return;
    }
    let segment = model::segment(index);
    if model::has_axis(segment) || model::has(segment, model::IS_TERM) {
        axes::whiten(segment);
    }
    if model::has(segment, model::HAS_BODY) || segment.form == model::BASE {
        var sums = vec2f();
        for (var row = 0u; row < model::rolled(6u); row++) {
            sums += response(segment, spatial::impulse_about(spatial::unit(row), work::vector(index, work::ARM))) * vec2f(vec2((row < 3u), (row >= 3u)));
        }
        let own = select(sums / 3.0, vec2f(1.0 / tables::body(segment.body).mass, 0.0), model::has(segment, model::SLIDER));
        arena::store_table(weights::body_quad(segment.body), vec4f(own, 0.0, 0.0));
    }
}

// A freedom's inverse weight. The three freedoms of a ball joint share their mean, and so do a free body's three slides
// and its three spins.
fn of_freedom(index: u32) -> f32 {
    let segment = model::segment(index);
    var members = vec2u(index, 1u);
    if model::has(segment, model::FLOATS) {
        members = vec2u(index - (index - segment.base - 1u) % 3u, 3u);
    } else if model::kind(segment) >= model::BALL {
        members = vec2u(index - (model::kind(segment) - model::BALL), 3u);
    }
    var sum = 0.0;
    for (var own = members.x; own < members.x + members.y; own++) {
        sum += axes::response_between(model::segment(own), model::segment(own));
    }
    return select(sum / f32(members.y), 1.0 / tables::body(segment.body).mass, model::has(segment, model::SLIDER));
}

// Derives each axis's inverse weight. A coupling that is an equality between joints has the sum of their weights,
// whatever its ratio.
@compute @workgroup_size(variant::WORKGROUP)
fn weigh_axes(at: Invocation) {
    let number = enter_item(at, model::header().axis_count);
    if number == NONE || model::axis(number).kind == model::CONE {
        return;
    }
    let axis = model::axis(number);
    let limits = joint_state::axis_parameters(axis.id).limits;
    var sum = 0.0;
    if axes::is_cable(axis) {
        cables::trace_as_described(axis.id / 8u);
    }
    if (axis.kind == model::COUPLING && limits.x != limits.y) || axes::is_cable(axis) {
        sum = axes::response(axis);
    } else {
        for (var term = 0u; term < axis.term_count; term++) {
            sum += of_freedom(model::term(axis, term).segment);
        }
    }
    arena::store_table(joint_state::weight_quad(axis.id), vec4f(sum, vec3f()));
}
