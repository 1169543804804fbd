// Reads the positions, velocities and forces of free-form joints after a step, breaks those that are overloaded, and
// raises a fault for one that has come apart. A tree commits its own axes.
import package::variant;
import package::common::{arena, settings, tables};
import package::common::bindings::params;
import package::common::constants::FAR;
import package::joints::{geometry, point, thruster, winch};
import package::state::{body, joint_state, joint_graph, marks, node, progress, spatial};

// A joint that stays open by more than its bodies' size for this many seconds is a fault. One whose bodies were only
// placed apart has closed by then.
const MOST_TIME_APART = 0.5f;
// In metres: the size of a body that has no shape.
const POINT_SIZE = 0.05f;

// A body's size, from its centre of mass to its furthest surface. It is 0 unless the body is dynamic.
fn size_of(index: u32) -> f32 {
    var size = 0.0;
    for (var walk = tables::colliders_of(index); tables::has_more(walk); walk = tables::after(walk)) {
        let collider = tables::collider(walk.slot);
        size = max(size, distance(collider.position, tables::body(index).center_of_mass) + collider.extent);
    }
    return select(0.0, select(size, POINT_SIZE * params.length_unit, size == 0.0), body::load(index).kind == body::DYNAMIC);
}

// Raises a fault if the joint stays apart. One on a link is exempt, since it opens when its tree cannot reach.
fn check_gap(joint: joint_graph::Joint, gap: f32) {
    var is_apart = false;
    if gap > params.slop && !geometry::is_linked(joint) {
        let size = size_of(joint.parent) + size_of(joint.child);
        is_apart = gap > size && size > 0.0;
    }
    let quad = joint_state::quad(joint.slot, joint_state::SWITCH);
    let before = arena::load(quad).xy;
    if is_apart || before.y > 0.0 {
        // A joint that flails passes through its place now and then, so the time runs down no faster than up.
        let time = max(before.y + select(-settings::time_step, settings::time_step, is_apart), 0.0);
        arena::store_front(quad, vec2f(before.x, time));
        if time > MOST_TIME_APART {
            progress::raise(progress::JOINT_APART);
        }
    }
}

// How far the locked rows are open, or a distance is beyond its limits.
fn gap_of(joint: joint_graph::Joint, at: geometry::Located) -> f32 {
    if variant::DISTANCES && joint_graph::has(joint, joint_graph::DISTANCE) {
        let limits = joint_state::axis_parameters(joint_graph::axis(joint, 0u)).limits;
        // A rope that starts too short hauls its load in at its own pace.
        let is_closing = dot(at.b.travel.linear - at.a.travel.linear, at.linear_axes[0]) < 0.0;
        return select(at.position.linear.x - limits.y - winch::load(joint.slot).lag, 0.0, is_closing);
    }
    return length(select(vec3f(), at.position.linear, geometry::locked_rows(joint, 0u)));
}

// Returns whether the joint holds. If not `stepped`, the efforts stay as they are.
fn measure(joint: joint_graph::Joint, stepped: bool) -> bool {
    var at = geometry::locate(joint, geometry::BETWEEN_STEPS);
    if !stepped {
        at.a.travel = node::Motion();
        at.b.travel = node::Motion();
    }
    var rates = geometry::rates(at, node::load(at.a.node, node::VELOCITY), node::load(at.b.node, node::VELOCITY));
    if variant::THRUSTERS && joint_graph::has(joint, joint_graph::THRUSTER) {
        rates.linear.x = spatial::inner(rates, thruster::thrust(joint, at));
    }
    for (var row = 0u; row < 6u; row++) {
        if joint_graph::has_axis(joint, row) && !joint_graph::has(joint, joint_graph::ARTICULATED) {
            let axis = joint_graph::axis(joint, row);
            let effort = select(joint_state::reading(axis).w, select(mean_effort(axis), 0.0, point::is_chosen(joint)), stepped);
            joint_state::set_reading(axis, vec4f(geometry::axis_position(joint, at, row), spatial::component(rates, row), effort));
        }
    }
    let holds = geometry::holds(joint, at);
    if stepped && !variant::MUJOCO {
        check_gap(joint, select(0.0, gap_of(joint, at), holds));
    }
    return holds;
}

fn mean_effort(axis: u32) -> f32 {
    return select(0.0, joint_state::axis_work(axis).z / settings::time_step, variant::DRIVES);
}

fn is_needed() -> bool {
    return variant::JOINTS || variant::SLEEPING || joint_state::keeps_totals();
}

// Wakes the bodies of a joint that has changed, and has them leave their clusters.
fn announce(slot: u32) {
    if variant::RESTING {
        let ends = joint_graph::bodies(joint_graph::joint(slot));
        marks::disturb(ends.x, marks::ROUSED | marks::PUSHED);
        marks::disturb(ends.y, marks::ROUSED | marks::PUSHED);
        for (var number = 1u; number < joint_graph::point_count(joint_graph::joint(slot)); number++) {
            marks::disturb(joint_graph::cable_point(slot, number).body, marks::ROUSED | marks::PUSHED);
        }
    }
}

fn commit(slot: u32) {
    let joint = joint_graph::joint(slot);
    if !joint_graph::has(joint, joint_graph::PRESENT) {
        return;
    }
    if geometry::sleeps(joint) {
        for (var number = 0u; number < joint_graph::record(slot).axis_count; number++) {
            let axis = joint_state::axis_id(slot, number);
            joint_state::set_reading(axis, joint_state::reading(axis) * vec4f(1.0, 1.0, 0.0, 1.0));
        }
        return;
    }
    var holds = true;
    if variant::COUPLINGS && joint_graph::has(joint, joint_graph::COUPLING) {
        let axis = joint_state::axis_id(slot, 0u);
        holds = joint_state::is_enabled(slot);
        joint_state::set_reading(axis, vec4f(vec3f(), select(0.0, mean_effort(axis), holds)));
    } else if variant::JOINTS && point::is_read_on_demand(joint) && point::is_chosen(joint) {
        let gap = point::gap_of(slot);
        holds = gap.x != FAR;
        check_gap(joint, select(0.0, length(gap), holds));
    } else if variant::JOINTS && !joint_graph::has(joint, joint_graph::ARTICULATED) {
        holds = measure(joint, true);
    } else {
        holds = body::load(joint.child).enabled;
    }
    if !joint_state::keeps_totals() {
        return;
    }
    let reaction = spatial::either(node::Motion(), spatial::scale(joint_state::total(slot), 1.0 / settings::time_step), holds);
    joint_state::set_motion(slot, joint_state::REACTION, reaction);
    let strength = vec2f(joint_state::parameters(slot).parent.strength, joint_state::parameters(slot).child.strength);
    if variant::BREAKABLE && any(vec2f(length(reaction.linear), length(reaction.angular)) > strength) {
        joint_state::break_apart(slot);
        announce(slot);
        // Its bodies may now collide.
        progress::set_counter(progress::PAIRS_STALE, progress::NEXT_STEP_TOO);
    }
}
