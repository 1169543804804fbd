// Sequential impulses for one cable. It is a single row, which acts on all the bodies of its ends and sheaves.
import package::variant;
import package::common::{math, settings};
import package::joints::{drive, ends, geometry, sheaves, solve, winch};
import package::state::{joint_graph, joint_state, node, spatial};
import package::state::manifold::reciprocal;

struct Placed {
    end: geometry::End,
    // From the centre of the cable's first body.
    wheel: sheaves::Wheel,
}

fn end_of(own: joint_graph::CablePoint, moment: u32, lags: bool) -> geometry::End {
    return geometry::end(own.body, joint_state::JointFrame(own.position, 0.0, math::NO_ROTATION), moment, lags);
}

// A tree moves its links only at the start of a substep, so a cable with a link is always seen as it was then.
fn place(slot: u32, number: u32, moment: u32, origin: vec3f) -> Placed {
    let own = joint_graph::cable_point(slot, number);
    let end = end_of(own, moment, moment == geometry::SUBSTEP_END && joint_graph::cable(slot).is_linked != 0u);
    let center = (end.center - origin) + end.residual + end.arm + select(end.travel.linear, vec3f(), moment == geometry::BETWEEN_STEPS);
    return Placed(end, sheaves::Wheel(center, math::rotate(end.frame, own.axis), own.radius));
}

// It compiles `place` once for the point and for the neighbours that a sheave swivels towards.
fn place_swivelled(slot: u32, number: u32, moment: u32, origin: vec3f) -> Placed {
    var own = Placed();
    var before = vec3f();
    for (var turn = 0u; turn == 0u || (turn < 3u && sheaves::swivels(own.wheel)); turn++) {
        let found = place(slot, number + u32(turn == 2u) - u32(turn == 1u), moment, origin);
        if turn == 0u {
            own = found;
        } else if turn == 2u {
            own.wheel = sheaves::swivelled(own.wheel, before, found.wheel.center);
        }
        before = found.wheel.center;
    }
    return own;
}

fn origin_of(slot: u32) -> vec3f {
    return end_of(joint_graph::cable_point(slot, 0u), geometry::BETWEEN_STEPS, false).center;
}

struct Traced {
    length: f32,
    rate: f32,
    // What the length gains in a substep beyond what its rate says, because paths curve and spans turn.
    drift: f32,
    // The inverse effective mass, if no two points were on one body.
    estimate: f32,
    holds: bool,
    lightened: bool,
}

// Measures the cable by the nodes' velocities in `field`. Within a step, it also stores the Jacobian.
fn trace(slot: u32, moment: u32, field: u32) -> Traced {
    let count = joint_graph::cable(slot).point_count;
    let origin = origin_of(slot);
    var sums = Traced(0.0, 0.0, 0.0, 0.0, joint_state::is_enabled(slot), false);
    var own = Placed();
    var velocity = node::Motion();
    var arriving = sheaves::Span();
    for (var number = 0u; number <= count; number++) {
        let next = place_swivelled(slot, min(number, count - 1u), moment, origin);
        var theirs = node::load(next.end.node, select(field, node::VELOCITY, ends::is_link(next.end)));
        if moment != geometry::BETWEEN_STEPS && ends::is_link(next.end) {
            theirs = ends::open(next.end).velocity;
        }
        var leaving = sheaves::Span();
        if number > 0u && number < count {
            leaving = sheaves::span(own.wheel, next.wheel);
            let parting = node::velocity_at(theirs, next.end.arm).linear - node::velocity_at(velocity, own.end.arm).linear;
            let across = settings::substep * (parting - leaving.direction * dot(parting, leaving.direction));
            sums.drift += dot(across, across) / max(2.0 * leaving.length + length(across), 1e-12);
        }
        if number > 0u {
            let row = spatial::impulse_about(sheaves::jacobian(arriving, leaving), own.end.arm);
            sums.length += leaving.length + own.wheel.radius * sheaves::wrap(own.wheel, arriving, leaving);
            sums.rate += spatial::inner(row, velocity);
            sums.holds &= own.end.enabled;
            sums.lightened |= own.end.lightened;
            if moment != geometry::BETWEEN_STEPS {
                sums.drift += dot(row.linear, solve::curve(own.end, velocity.angular, own.end.arm));
                sums.estimate += spatial::inner(row, node::change_from(node::mobility(own.end.node, f32(own.end.gives_way)), vec3f(), row));
                sheaves::store(slot, number - 1u, sheaves::JACOBIAN, row);
            }
        }
        own = next;
        velocity = theirs;
        arriving = leaving;
    }
    return sums;
}

// What `push` does with the impulses that the nodes carry. They lie along the cable as it was, so a substep starts by
// replacing them.
const ADDS = 0u;
const REPLACES = 1u;
const BEGINS = 2u;

// Applies an impulse along the cable, and returns the rate of its length after that.
fn push(slot: u32, impulse: f32, manner: u32) -> f32 {
    let count = joint_graph::cable(slot).point_count;
    var rate = 0.0;
    for (var turn = 0u; turn < 2u * count; turn++) {
        let number = turn % count;
        let end = end_of(joint_graph::cable_point(slot, number), geometry::STEP_START, false);
        let side = ends::open(end);
        let row = sheaves::load(slot, number, sheaves::JACOBIAN);
        if turn < count {
            let carried = spatial::either(sheaves::load(slot, number, sheaves::CARRIED), node::Motion(), manner == BEGINS);
            let change = node::subtract(spatial::scale(row, impulse), spatial::either(node::Motion(), carried, manner == REPLACES));
            ends::push(end, side, change.linear, change.angular);
            sheaves::store(slot, number, sheaves::CARRIED, node::add(carried, change));
        } else {
            rate += spatial::inner(row, side.velocity);
        }
    }
    return rate;
}

// Points may share bodies and trees in any way, so the inverse effective mass is measured by a test impulse, as a coupling's
// is. The phases share one loop body: renew the warm start, test, and solve.
fn visit(joint: joint_graph::Joint, warming: bool, biased: bool, first: bool) {
    let slot = joint.slot;
    let axis = joint_state::axis_id(slot, 0u);
    let moment = geometry::moment_of(warming, biased, first);
    let now = trace(slot, moment, select(node::VELOCITY, node::UNPUSHED, warming));
    var held = joint_state::motion(slot, joint_state::IMPULSES).linear.x;
    if warming {
        held = select(0.0, held, now.holds && !now.lightened);
        winch::begin_step(slot, now.length);
        drive::begin_step(axis, now.rate);
    } else if !biased {
        winch::advance(slot);
    }
    var compliance = joint_state::axis_work(axis).w;
    var rate = now.rate;
    var probe = 0.0;
    for (var phase = select(2u, 0u, biased || warming); phase < select(3u, 1u, warming); phase++) {
        var impulse = held;
        if phase == 1u {
            probe = max(abs(rate), 1.0) * reciprocal(now.estimate);
            impulse = probe;
        } else if phase == 2u {
            let hauled = winch::load(slot);
            let drift = select(0.0, now.drift, biased || joint_graph::cable(slot).is_linked != 0u);
            let asked = drive::Visit(axis, now.length, drift - hauled.rate * settings::substep, hauled.lag, false, true, biased, true);
            let next = select(0.0, drive::solve(asked, held, rate, compliance), now.holds);
            impulse = next - held - probe;
            held = next;
        }
        let after = push(slot, impulse, select(ADDS, select(REPLACES, BEGINS, warming), phase == 0u));
        if phase == 0u {
            rate = after;
        } else if phase == 1u {
            // Pulls that cancel each other leave only rounding.
            compliance = max((after - rate) * reciprocal(probe), 1e-4 * now.estimate);
        }
    }
    joint_state::set_motion(slot, joint_state::IMPULSES, node::Motion(vec3f(held, 0.0, 0.0), vec3f()));
    if !biased && !warming && joint_state::keeps_totals() {
        let on_child = sheaves::load(slot, joint_graph::cable(slot).point_count - 1u, sheaves::JACOBIAN).linear * held;
        joint_state::add_to_total(slot, node::Motion(on_child, vec3f()), first);
    }
}

// Its length and the rate of that, between steps.
fn reading(slot: u32) -> vec2f {
    let now = trace(slot, geometry::BETWEEN_STEPS, node::VELOCITY);
    return vec2f(now.length, now.rate);
}
