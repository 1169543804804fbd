// Passes an impact through a free-form joint: through its locked rows and its limits. Motors and springs have no time
// to act.
import package::variant;
import package::impacts::struck;
import package::impacts::contacts::Pass;
import package::joints::{ball, block, drive, ends, geometry, solve};
import package::state::{joint_graph, joint_state, node, spatial, strikes};

// A joint has settled when its anchors part at less than this share of the impact's speed.
const SETTLED_SHARE = 1e-4f;
// A series of welds hands an impact back and forth for thousands of passes. So after PLAIN_PASSES of a reflection, each
// visit overshoots (successive over-relaxation): by half after RAMP_PASSES more, and by at most MOST_OVERSHOOT.
const PLAIN_PASSES = 6u;
const RAMP_PASSES = 4.0f;
const MOST_OVERSHOOT = 0.95f;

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

fn visit(joint: joint_graph::Joint, now: Pass) {
    if joint_graph::has(joint, joint_graph::COUPLING) || joint_graph::has(joint, joint_graph::THRUSTER) || geometry::sleeps(joint) {
        return;
    }
    let at = geometry::locate(joint, select(geometry::SUBSTEP_START, geometry::STEP_START, now.in_first_substep));
    let time = struck::time(end_of(at.a), end_of(at.b));
    if time == 0.0 || !geometry::holds(joint, at) {
        return;
    }
    let a = ends::open(at.a);
    let b = ends::open(at.b);
    var rows = block::Block(ends::response(at, a, b), geometry::rates(at, a.velocity, b.velocity), node::Motion());
    let locked = node::Motion(vec3f(geometry::locked_rows(joint, 0u)), vec3f(geometry::locked_rows(joint, 3u)));
    let parting = length(locked.linear * rows.rates.linear) + length(locked.angular * rows.rates.angular) * length(at.b.arm);
    if parting > SETTLED_SHARE * bitcast<f32>(strikes::load(strikes::SPEED)) {
        strikes::raise(strikes::BUSY, now.number);
    }
    let late = f32(max(now.age, PLAIN_PASSES) - PLAIN_PASSES);
    let overshoot = min(late / (late + RAMP_PASSES), MOST_OVERSHOOT);
    rows.rates = node::Motion(rows.rates.linear * (1.0 + overshoot * locked.linear), rows.rates.angular * (1.0 + overshoot * locked.angular));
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
    struck::note(end_of(at.a), end_of(at.b), time, now.number);
}
