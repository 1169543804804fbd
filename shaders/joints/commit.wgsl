// Reads the positions, velocities and forces of free-form joints after a step. A tree sees to the axes of its own.
import package::variant;
import package::common::{arena, settings};
import package::common::constants::FAR;
import package::joints::{geometry, point, thruster};
import package::state::{body, joint_state, joint_graph, marks, node, progress, spatial};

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
            let effort = select(joint_state::reading(axis).w, mean_effort(axis), stepped);
            joint_state::set_reading(axis, vec4f(geometry::axis_position(joint, at, row), spatial::component(rates, row), effort));
        }
    }
    return geometry::holds(joint, at);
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
    } else if variant::JOINTS && point::suits(joint) {
        // Nothing in a step needs its readings, so it is measured only when asked.
        holds = joint_state::keeps_totals() && joint_state::work(slot, point::ARM_A).w != FAR;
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
        arena::store_front(joint_state::row(slot, joint_state::SWITCH), vec2f());
        announce(slot);
        // Its bodies may now collide.
        progress::set_counter(progress::PAIRS_STALE, progress::NEXT_STEP_TOO);
    }
}
