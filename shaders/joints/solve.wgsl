// Sequential impulses with soft constraints: what each sweep does to one free-form joint.
//
// The nodes (solver bodies) carry a substep's impulses into the next as its warm start. A joint has turned meanwhile,
// so it remembers what they carry, and each biased sweep first makes up the difference.
import package::variant;
import package::common::{arena, math, settings};
import package::common::constants::{JOINT_BIAS, JOINT_FIRMNESS};
import package::joints::{ball, block, drive, ends, geometry, point, winch};
import package::state::{joint_state, joint_graph, node, spatial};

// A row is redundant if elimination leaves it less than this share of the linear or angular rows' response.
const REDUNDANT_SHARE = 1e-5f;
// In radians, or as a share of the links' length: a joint on a tree that is no further open than this is exact.
const CLOSED_GAP = 1e-3f;

fn carried(slot: u32) -> ends::Effect {
    return ends::Effect(joint_state::work(slot, joint_state::CARRIED).xyz, joint_state::work(slot, joint_state::CARRIED + 1u).xyz, joint_state::work(slot, joint_state::CARRIED + 2u).xyz);
}

fn set_carried(slot: u32, effect: ends::Effect) {
    joint_state::set_work(slot, joint_state::CARRIED, vec4f(effect.linear, point::PASSED_OVER));
    joint_state::set_work(slot, joint_state::CARRIED + 1u, vec4f(effect.on_a, 0.0));
    joint_state::set_work(slot, joint_state::CARRIED + 2u, vec4f(effect.on_b, 0.0));
}

fn is_distance(joint: joint_graph::Joint) -> bool {
    return variant::DISTANCES && joint_graph::has(joint, joint_graph::DISTANCE);
}

fn has_ball_limits(joint: joint_graph::Joint) -> bool {
    return variant::BALL_LIMITS && joint_graph::hinges(joint) == 3u;
}

// A bit for each row that has an axis of the joint's own to solve.
fn driven_rows(joint: joint_graph::Joint) -> u32 {
    var rows = 0u;
    for (var row = 0u; row < 6u; row++) {
        rows |= u32(joint_graph::has_axis(joint, row) && !joint_graph::has(joint, joint_graph::ARTICULATED)) << row;
    }
    return rows;
}

fn warm_start(joint: joint_graph::Joint) {
    let at = geometry::locate(joint, geometry::STEP_START);
    let a = ends::open(at.a);
    let b = ends::open(at.b);
    if at.a.lightened || at.b.lightened || !geometry::holds(joint, at) {
        joint_state::set_motion(joint.slot, joint_state::IMPULSES, node::Motion());
        arena::store(joint_state::quad(joint.slot, joint_state::BALL_IMPULSES), vec4f());
    }
    joint_state::clear_total(joint.slot);
    if is_distance(joint) {
        winch::begin_step(joint.slot, at.position.linear.x);
    }
    var impulses = joint_state::motion(joint.slot, joint_state::IMPULSES);
    if has_ball_limits(joint) {
        impulses.angular += ball::measure(at.relative).directions * arena::load(joint_state::quad(joint.slot, joint_state::BALL_IMPULSES));
    }
    let effect = ends::effect(at, geometry::in_world(at, impulses));
    set_carried(joint.slot, effect);
    ends::apply(at, a, b, effect);
    if variant::DRIVES {
        for (var number = 0u; number < joint_graph::record(joint.slot).axis_count; number++) {
            let axis = joint_state::axis_id(joint.slot, number);
            drive::begin_step(axis, joint_state::reading(axis).z);
        }
    }
}

fn curve(end: geometry::End, spin: vec3f, arm: vec3f) -> vec3f {
    var bend = geometry::curve(spin, arm);
    if ends::is_link(end) {
        bend += node::velocity_at(node::load(end.node, node::UNPUSHED), arm).linear;
    }
    return bend;
}

// What the linear rows gain in a substep beyond what their rates say. Aiming off by this keeps a fast joint closed, and
// a swinging one from losing energy.
fn drift(joint: joint_graph::Joint, at: geometry::Located, a: node::Motion, b: node::Motion, rates: vec3f) -> vec3f {
    let sliding = settings::substep * select(rates, vec3f(), geometry::locked_rows(joint, 0u));
    if is_distance(joint) {
        let across = sliding.yz + settings::substep * (cross(a.angular, at.slide) * at.linear_axes).yz;
        let along = (curve(at.b, b.angular, at.b.arm) - curve(at.a, a.angular, at.a.arm)) * at.linear_axes;
        return vec3f(along.x + dot(across, across) / max(2.0 * at.position.linear.x + length(across), 1e-12), 0.0, 0.0);
    }
    let coriolis = cross(a.angular * settings::substep, at.linear_axes * sliding);
    return (curve(at.b, b.angular, at.b.arm) - curve(at.a, a.angular, geometry::arm_a(at)) - coriolis) * at.linear_axes;
}

// A tree may be unable to close the joint, as when an arm is drawn out of its reach. Its response then all but vanishes
// in one direction, and an exact solve would fling it. So the rows give in proportion to the gap, which keeps the pull
// within what a substep can follow.
fn give_way(rows: ptr<function, block::Block>, joint: joint_graph::Joint, at: geometry::Located, held: node::Motion, sizes: vec2f) {
    let slides = vec3f(geometry::locked_rows(joint, 0u));
    let turns = vec3f(geometry::locked_rows(joint, 3u));
    let per_length = sqrt(sizes.y) / sqrt(max(sizes.x, 1e-30));
    let gap = length(slides * at.position.linear) * per_length + length(turns * at.position.angular);
    let give = sizes * clamp(gap - CLOSED_GAP, 0.0, 1.0);
    (*rows).response.linear += math::diagonal(give.x * slides);
    (*rows).response.angular += math::diagonal(give.y * turns);
    (*rows).rates = node::add((*rows).rates, node::Motion(give.x * slides * held.linear, give.y * turns * held.angular));
}

fn eliminate_locked(rows: ptr<function, block::Block>, joint: joint_graph::Joint, at: geometry::Located, held: node::Motion) -> block::Pivots {
    let linked = ends::is_link(at.a) || ends::is_link(at.b);
    let sizes = spatial::sizes((*rows).response, select(vec3f(), abs(geometry::arm_a(at)) + abs(at.b.arm), linked));
    let least = max(sizes * select(0.0, REDUNDANT_SHARE, linked || geometry::has_factors(joint)), vec2f(1e-30));
    (*rows).response.linear += math::diagonal(vec3f(ends::ROUNDING_SHARE * sizes.x));
    if linked {
        give_way(rows, joint, at, held, max(sizes, vec2f()));
    }
    return block::eliminate_all(rows, joint.form, least, held);
}

// The impulses that would stop the locked rows. `drift` uses the spins that they leave, since the warm start alone
// gives a small body on a long arm a wild spin.
fn closing(given: block::Block, joint: joint_graph::Joint, at: geometry::Located) -> ends::Effect {
    var rows = given;
    let pivots = eliminate_locked(&rows, joint, at, node::Motion());
    block::substitute_all(&rows, pivots);
    return ends::effect(at, geometry::in_world(at, rows.impulses));
}

fn solve_axes(rows: ptr<function, block::Block>, joint: joint_graph::Joint, at: geometry::Located, held: node::Motion, drifts: vec3f, biased: bool) {
    var hauled = winch::Winch();
    if is_distance(joint) {
        if !biased {
            winch::advance(joint.slot);
        }
        hauled = winch::load(joint.slot);
    }
    var rest = driven_rows(joint);
    while rest != 0u {
        let row = countTrailingZeros(rest);
        rest &= rest - 1u;
        let position = joint_state::position(geometry::axis_position(joint, at, row).xyxy);
        let aim = select(0.0, drifts.x - hauled.rate * settings::substep, is_distance(joint));
        let visit = drive::Visit(joint_graph::axis(joint, row), position, aim, hauled.lag, row >= 3u, row < 3u || joint_graph::hinges(joint) != 3u, biased, !ends::is_link(at.a) && !ends::is_link(at.b));
        let compliance = spatial::component(spatial::column((*rows).response, row), row);
        let old = spatial::component(held, row);
        let next = drive::solve(visit, old, spatial::component((*rows).rates, row), compliance);
        block::push(rows, spatial::scale(spatial::unit(row), next - old));
    }
}

fn solve(joint: joint_graph::Joint, biased: bool, first: bool) {
    let moment = geometry::moment_of(false, biased, first);
    let at = geometry::locate(joint, moment);
    if !geometry::holds(joint, at) {
        return;
    }
    let linked = ends::is_link(at.a) || ends::is_link(at.b);
    let a = ends::open(at.a);
    let b = ends::open(at.b);
    let held = joint_state::motion(joint.slot, joint_state::IMPULSES);
    var whole = held;
    var limits = ball::Limits();
    var limit_impulses = vec4f();
    if has_ball_limits(joint) {
        limits = ball::measure(at.relative);
        limit_impulses = arena::load(joint_state::quad(joint.slot, joint_state::BALL_IMPULSES));
        whole.angular += limits.directions * limit_impulses;
    }
    let old = carried(joint.slot);
    var owed = ends::Effect();
    if biased {
        owed = ends::plus(ends::effect(at, geometry::in_world(at, whole)), old, -1.0);
    }
    let velocity_a = ends::pushed(a, -owed.linear, owed.on_a);
    let velocity_b = ends::pushed(b, owed.linear, owed.on_b);

    var rows = block::Block(ends::response(at, a, b), geometry::rates(at, velocity_a, velocity_b), node::Motion());
    var closed = owed;
    if biased && !linked {
        closed = ends::plus(owed, closing(rows, joint, at), 1.0);
    }
    let aimed = drift(joint, at, ends::pushed(a, -closed.linear, closed.on_a), ends::pushed(b, closed.linear, closed.on_b), rows.rates.linear);
    let drifts = select(vec3f(), aimed, biased || linked);
    var error = node::Motion(drifts, vec3f());
    if biased {
        error = node::add(error, spatial::scale(at.position, JOINT_BIAS));
    }
    // A little softness settles what the warm start overshoots. A tree's response is exact, and needs none.
    let firmness = select(1.0, JOINT_FIRMNESS, biased && !linked);
    let excess = node::add(
        spatial::scale(node::add(rows.rates, spatial::scale(error, settings::substep_rate)), firmness),
        spatial::scale(spatial::apply(rows.response, whole), 1.0 - firmness),
    );
    rows.rates.linear = select(rows.rates.linear, excess.linear, geometry::locked_rows(joint, 0u));
    rows.rates.angular = select(rows.rates.angular, excess.angular, geometry::locked_rows(joint, 3u));
    let pivots = eliminate_locked(&rows, joint, at, held);
    if variant::DRIVES {
        solve_axes(&rows, joint, at, held, drifts, biased);
    }
    var limited = vec3f();
    if has_ball_limits(joint) {
        let next = ball::solve(&rows, joint, limits, limit_impulses, biased);
        limited = limits.directions * (next - limit_impulses);
        arena::store(joint_state::quad(joint.slot, joint_state::BALL_IMPULSES), next);
    }
    block::substitute_all(&rows, pivots);

    let change = ends::plus(owed, ends::effect(at, geometry::in_world(at, rows.impulses)), 1.0);
    ends::apply(at, a, b, change);
    set_carried(joint.slot, ends::plus(old, change, 1.0));
    joint_state::set_motion(joint.slot, joint_state::IMPULSES, node::add(held, node::subtract(rows.impulses, node::Motion(vec3f(), limited))));
    if !biased && joint_state::keeps_totals() {
        joint_state::add_to_total(joint.slot, geometry::in_world(at, node::add(whole, rows.impulses)), false);
    }
}
