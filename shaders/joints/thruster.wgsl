// Sequential impulses for one thruster: a joint to the world that locks nothing. Its one axis is a force and a torque.
import package::joints::{drive, ends, geometry, solve};
import package::state::{joint_state, joint_graph, node, spatial};

fn in_child_axes(quad: u32, at: geometry::Located) -> vec3f {
    let given = joint_graph::load_thrust(quad);
    return select(given.vector, given.vector * at.linear_axes, given.in_world != 0u);
}

// The force and torque of a unit effort, in the child's axes.
fn thrust(joint: joint_graph::Joint, at: geometry::Located) -> node::Motion {
    let first = joint_graph::record(joint.slot).terms.x;
    return node::Motion(in_child_axes(first, at), in_child_axes(first + 1u, at));
}

fn visit(joint: joint_graph::Joint, warming: bool, biased: bool, first: bool) {
    let moment = geometry::moment_of(warming, biased, first);
    let at = geometry::locate(joint, moment);
    let a = ends::open(at.a);
    let b = ends::open(at.b);
    let axis = joint_state::axis_id(joint.slot, 0u);
    let unit = thrust(joint, at);
    let held = joint_state::motion(joint.slot, joint_state::IMPULSES).linear.x;
    var impulse = 0.0;
    var carried = ends::Effect();
    if warming {
        drive::begin_step(axis, joint_state::reading(axis).z);
        impulse = select(0.0, held, geometry::holds(joint, at) && !at.b.lightened);
    } else if geometry::holds(joint, at) {
        carried = solve::carried(joint.slot);
        let compliance = spatial::inner(spatial::apply(ends::response(at, a, b), unit), unit);
        let rate = spatial::inner(geometry::rates(at, a.velocity, b.velocity), unit);
        impulse = drive::solve(drive::Visit(axis, 0.0, 0.0, 0.0, false, true, biased, false), held, rate, compliance);
    } else {
        return;
    }
    joint_state::set_motion(joint.slot, joint_state::IMPULSES, node::Motion(vec3f(impulse, 0.0, 0.0), vec3f()));
    // A relaxing sweep finds the child turned, and must not turn the thrust that has already moved it.
    let whole = geometry::in_world(at, spatial::scale(unit, impulse));
    var change = ends::plus(ends::effect(at, whole), carried, -1.0);
    if !biased && !warming {
        change = ends::effect(at, geometry::in_world(at, spatial::scale(unit, impulse - held)));
        if joint_state::keeps_totals() {
            joint_state::add_to_total(joint.slot, whole, first);
        }
    }
    ends::apply(at, a, b, change);
    solve::set_carried(joint.slot, ends::plus(carried, change, 1.0));
}
