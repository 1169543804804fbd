// The end of a step: check every body, and only if all are sound, move them and publish their state.
import package::bodies::{body, derive, loads};
import package::common::{arena, math, progress, settings, tables};
import package::common::bindings::{params, states, BodyState};
import package::common::constants::{RUNAWAY_DISTANCE, RUNAWAY_SPEED};
import package::solver::{leftover, node};

fn check(index: u32) {
    let before = body::load(index);
    if before.kind == body::FIXED {
        return;
    }
    leftover::absorb(index);
    let velocity = node::load(index, node::VELOCITY);
    let travel = node::load(index, node::TRAVEL);
    let speeds = abs(velocity.linear) / params.length_unit + abs(velocity.angular);
    let distances = abs(before.center + travel.linear) / params.length_unit;
    if !math::is_finite(speeds + distances + abs(travel.angular)) {
        progress::raise(progress::NOT_FINITE);
    } else if math::max3(speeds) > RUNAWAY_SPEED || math::max3(distances) > RUNAWAY_DISTANCE {
        progress::raise(progress::RUNAWAY);
    }
}

fn commit(index: u32) {
    let before = body::load(index);
    if before.kind == body::FIXED {
        // Its contacts have now seen whatever was changed before the step.
        if node::surprise(index) != 0.0 {
            node::set_surprise(index, 0.0);
        }
        return;
    }
    let parameters = tables::body(index);
    var velocity = node::load(index, node::VELOCITY);
    let travel = node::load(index, node::TRAVEL);
    // The step's whole displacement is added at once, so that more substeps do not mean more rounding.
    let center = before.center + travel.linear;
    let rotation = normalize(math::compose(arena::load(node::row(index) + node::TURN), before.rotation));
    var flags = before.flags & ~body::LIGHTENED;
    if (flags & body::STEERED) != 0u {
        let left = loads::steps_left(index) - 1u;
        loads::set_steps_left(index, left);
        if left == 0u {
            flags ^= body::STEERED;
            velocity = node::Motion();
        }
    }
    body::store(index, center, rotation, flags, before.node);

    let surprise = length(velocity.linear * settings::time_step - travel.linear)
        + length(velocity.angular * settings::time_step - travel.angular) * parameters.reach;
    derive::prepare_node(index, before.kind, rotation, velocity, travel, surprise);

    let arm = -math::rotate(rotation, parameters.center_of_mass);
    let at_origin = node::velocity_at(velocity, arm);
    let shown = before.kind | body::ENABLED;
    states[body::state_index(index)] = BodyState(center + arm, shown, rotation, at_origin.linear, velocity.angular);
}
