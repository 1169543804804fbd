// The end of a step: check every body, and only if all are sound, move them and publish their state.
// Trees see to their own links.
import package::plan;
import package::bodies::{body, derive, loads};
import package::common::{arena, math, progress, settings, tables};
import package::common::bindings::{params, states, BodyState};
import package::common::constants::{NONE, RUNAWAY_DISTANCE, RUNAWAY_SPEED};
import package::joints::linkage;
import package::solver::{leftover, node};

fn check_sizes(speeds: vec3f, distances: vec3f, turns: vec3f) {
    if !math::is_finite(speeds + distances + turns) {
        progress::raise(progress::NOT_FINITE);
    } else if math::max3(speeds) > RUNAWAY_SPEED || math::max3(distances) > RUNAWAY_DISTANCE {
        progress::raise(progress::RUNAWAY);
    }
}

fn check(index: u32) {
    let before = body::load(index);
    if before.kind == body::FIXED || linkage::segment_of(index) != NONE {
        return;
    }
    leftover::absorb(index);
    let velocity = node::load(index, node::VELOCITY);
    let travel = node::load(index, node::TRAVEL);
    let speeds = abs(velocity.linear) / params.length_unit + abs(velocity.angular);
    let distances = abs(before.center + travel.linear) / params.length_unit;
    check_sizes(speeds, distances, abs(travel.angular));
}

// How much further a surface may move in the next step than in the last, because it has sped up.
fn surprise_of(velocity: node::Motion, travel: node::Motion, reach: f32) -> f32 {
    return length(velocity.linear * settings::time_step - travel.linear)
        + length(velocity.angular * settings::time_step - travel.angular) * reach;
}

fn publish(index: u32, kind: u32, center: vec3f, rotation: vec4f, velocity: node::Motion) {
    let arm = -math::rotate(rotation, tables::body(index).center_of_mass);
    let at_origin = node::velocity_at(velocity, arm);
    states[body::state_index(index)] = BodyState(center + arm, kind | body::ENABLED, rotation, at_origin.linear, velocity.angular);
}

fn commit(index: u32) {
    if linkage::segment_of(index) != NONE {
        return;
    }
    let before = body::load(index);
    if !plan::FREE_BODIES || before.kind == body::FIXED {
        // Its contacts have now seen whatever was changed before the step.
        if node::surprise(index) != 0.0 {
            node::set_surprise(index, 0.0);
        }
        return;
    }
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
    derive::prepare_node(index, before.kind, rotation, velocity, travel, surprise_of(velocity, travel, tables::body(index).reach));
    publish(index, before.kind, center, rotation, velocity);
}
