// Loads a tree's state into its working memory as a rigid step begins, and stores it at the end. For the reason given
// in `multibody/exchange.wgsl`, these functions run in loops even in an unrolled kernel.
import package::variant;
import package::articulation::balance;
import package::common::{arena, math, settings, tables};
import package::common::constants::FAR;
import package::joints::drive;
import package::multibody::exchange;
import package::solver::commit as body_commit;
import package::state::{body, joint_state, node};
import package::trees::{fields, fluid_inertia, model, stepped, work};

// A tree's first joint holds the x and y of its `fields::LEDGER` between steps.
fn ledger_quad(base: model::Segment) -> u32 {
    return joint_state::quad(base.axis_id / 8u, joint_state::SWITCH);
}

// Undoes `balance::closing_scale`.
fn resuming_scale(base: model::Segment) -> f32 {
    return 1.0 / balance::shown_scale(arena::load(ledger_quad(base)).w);
}

fn take_up_base(base: model::Segment, owner: body::Body) {
    let index = base.index;
    work::store(index, work::STATE, vec4f(node::residual(base.body), 0.0));
    work::store(index, work::ORIENTATION, owner.rotation);
    work::store_vector(index, work::PIVOT, tables::body(base.body).center_of_mass);
    let velocity = node::load(base.body, node::VELOCITY);
    let scale = select(1.0, resuming_scale(base), stepped::floats(base));
    work::store_motion(index, work::VELOCITY, node::Motion(velocity.linear * select(1.0, scale, balance::swims(base)), velocity.angular * scale));
    work::store_vector(index, fields::START_CENTER, owner.center);
    work::store_vector(index, fields::SHIFT, vec3f());
    work::store(index, fields::LEDGER, vec4f(arena::load(ledger_quad(base)).zw, 0.0, 1.0));
}

fn take_up_axis(segment: model::Segment) {
    let index = segment.index;
    let reading = joint_state::reading(segment.axis_id);
    var parameters = drive::parameters(segment.axis_id);
    parameters.max_speed = select(FAR, parameters.max_speed, variant::SPEED_LIMITS);
    work::store(index, work::STATE, reading * vec4f(1.0, 1.0, resuming_scale(model::segment(segment.base)), 1.0));
    work::store(index, fields::IMPULSES, vec4f(vec2f(joint_state::commands(segment.axis_id).w, reading.w) * settings::substep, 0.0, 0.0));
    fields::store_axis_parameters(index, parameters);
    if variant::MIN_EFFORTS {
        work::store(index, fields::MIN_EFFORT, vec4f(joint_state::min_effort(segment.axis_id, parameters.max_effort)));
    }
}

fn take_up(segment: model::Segment) {
    let owner = body::load(segment.body);
    @if(added_to_links) fluid_inertia::take_up(segment);
    if model::is_base(segment) {
        take_up_base(segment, owner);
    } else if model::has_freedom(segment) {
        take_up_axis(segment);
    }
    if model::has(segment, model::HAS_BODY) {
        exchange::take_up_mass(segment, true);
        exchange::take_up_loads(segment, owner);
    }
    // Private memory starts as zeros.
    if !variant::UNROLLED {
        work::store_motion(segment.index, fields::PUSH, node::Motion());
        work::store_vector(segment.index, fields::SPUN, vec3f());
        @if(restitution) work::store_motion(segment.index, fields::IMPACT, node::Motion());
    }
}

// From the base's centre at the start of the step to where the link's has been placed.
fn place_of(segment: model::Segment) -> vec3f {
    return fields::center(segment.index) + work::vector(segment.base, fields::SHIFT);
}

// Tells joints and particles how far a link has come since the step began, and how its path bends in this substep. The
// bend goes in the node's UNPUSHED, for which a link has no other use.
fn show(segment: model::Segment) {
    let index = segment.index;
    let start = body::load(segment.body);
    if !model::has(segment, model::HAS_BODY) || start.asleep {
        return;
    }
    let travel = (work::vector(segment.base, fields::START_CENTER) - start.center) + place_of(segment) - node::residual(start.node);
    node::store(start.node, node::TRAVEL, node::Motion(travel, work::vector(index, fields::SPUN)));
    arena::store(node::quad(start.node) + node::TURN, math::compose(work::load(index, work::ROTATION), math::conjugate(start.rotation)));
    node::store(start.node, node::UNPUSHED, work::motion(index, fields::DELTA));
}

fn commit_link(segment: model::Segment, before: body::Body) {
    let index = segment.index;
    let link = segment.body;
    let center = body_commit::move_center(link, work::vector(segment.base, fields::START_CENTER), place_of(segment));
    let rotation = work::load(index, work::ROTATION);
    let velocity = fields::at_center(index, work::motion(index, work::VELOCITY));
    let travel = node::Motion(center - before.center, work::vector(index, fields::SPUN));
    let reach = tables::body(link).reach;
    body::store(link, center, rotation, before.flags & ~body::LIGHTENED);
    node::store(link, node::VELOCITY, velocity);
    node::store_with_spare(link, node::TRAVEL, travel, vec2f(body_commit::motion_bound_of(velocity, travel, reach), reach));
    node::set_swing_margin(link, settings::time_step * work::load(segment.base, fields::FASTEST).x);
    body_commit::publish(link, before.flags, center, rotation, velocity);
}

// Stores the state that lasts between steps.
fn commit(segment: model::Segment) {
    let index = segment.index;
    let before = body::load(segment.body);
    if !before.enabled || stepped::sleeps(segment.base) {
        return;
    }
    if model::has(segment, model::HAS_BODY) {
        commit_link(segment, before);
    }
    if model::is_base(segment) {
        arena::store_back(ledger_quad(segment), work::load(index, fields::LEDGER).xy);
    } else if model::has_freedom(segment) {
        let axis = segment.axis_id;
        let impulses = work::load(index, fields::IMPULSES);
        joint_state::set_reading(axis, vec4f(work::vector(index, work::STATE), impulses.w / settings::time_step));
        arena::store_back(joint_state::axis_quad(axis, joint_state::COMMANDS), vec2f(joint_state::commands(axis).z, impulses.x * settings::substep_rate));
    }
}
