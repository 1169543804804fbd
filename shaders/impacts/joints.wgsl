// Passes an impact through a free-form joint: through its locked rows and its limits. Motors and springs have no time to act.
import package::variant;
import package::impacts::struck;
import package::joints::{ball, block, drive, ends, geometry, solve};
import package::state::{joint_graph, joint_state, node, spatial};

fn end_of(end: geometry::End) -> struck::End {
    return struck::End(end.node, end.segment, end.gives_way);
}

fn stop_at_limits(rows: ptr<function, block::Block>, joint: joint_graph::Joint, at: geometry::Located) {
    var rest = solve::driven_rows(joint) & select(63u, 7u, joint_graph::hinges(joint) == 3u);
    while rest != 0u {
        let row = countTrailingZeros(rest);
        rest &= rest - 1u;
        let position = joint_state::position(geometry::axis_position(joint, at, row).xyxy);
        let allowed = drive::speeds(joint_state::axis_parameters(joint_graph::axis(joint, row)).limits, position, row >= 3u, false);
        let compliance = spatial::component(spatial::column((*rows).response, row), row);
        block::push(rows, spatial::scale(spatial::unit(row), drive::limit_impulse(allowed, spatial::component((*rows).rates, row), compliance)));
    }
}

// `number` is the pass's.
fn visit(joint: joint_graph::Joint, number: u32, in_first_substep: bool) {
    if joint_graph::has(joint, joint_graph::COUPLING) || joint_graph::has(joint, joint_graph::THRUSTER) || geometry::sleeps(joint) {
        return;
    }
    let at = geometry::locate(joint, select(geometry::SUBSTEP_START, geometry::STEP_START, in_first_substep));
    let time = struck::time(end_of(at.a), end_of(at.b));
    if time == 0.0 || !geometry::holds(joint, at) {
        return;
    }
    let a = ends::open(at.a);
    let b = ends::open(at.b);
    var rows = block::Block(ends::response(at, a, b), geometry::rates(at, a.velocity, b.velocity), node::Motion());
    let pivots = solve::eliminate_locked(&rows, joint, at, node::Motion());
    if variant::DRIVES {
        stop_at_limits(&rows, joint, at);
    }
    if solve::has_ball_limits(joint) {
        _ = ball::solve(&rows, joint, ball::measure(at.relative), vec4f(), false);
    }
    block::substitute_all(&rows, pivots);
    let impulse = geometry::in_world(at, rows.impulses);
    ends::apply(at, a, b, ends::effect(at, impulse));
    if joint_state::keeps_totals() {
        joint_state::add_to_total(joint.slot, impulse, false);
    }
    struck::note(end_of(at.a), end_of(at.b), time, number);
}
