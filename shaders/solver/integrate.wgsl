// The two stages of a substep that run over nodes. Trees move their own links.
import package::plan;
import package::bodies::{body, loads};
import package::common::{arena, math, settings, tables};
import package::common::constants::NONE;
import package::joints::linkage;
import package::particles::carriers;
import package::solver::{gyroscopic, leftover, node};

fn kept_by_damping(rate: f32) -> f32 {
    return select(1.0, exp(-min(rate * settings::substep, 200.0)), rate > 0.0);
}

// Applies forces, then the warm start.
//
// Arms and masses are constant through a step, so applying every contact's impulse again would change the velocity
// by just what the last substep's contacts did. That is the difference from the unpushed velocity, so only the first
// substep needs a warm-start sweep.
fn velocities(index: u32, first: bool) {
    if linkage::segment_of(index) != NONE {
        return;
    }
    let start = body::load(index);
    if start.kind != body::DYNAMIC {
        return;
    }
    leftover::absorb(index);
    var velocity = node::load(index, node::VELOCITY);
    let unpushed = node::load(index, node::UNPUSHED);
    let push = node::subtract(velocity, unpushed);
    if first {
        velocity = unpushed;
    }
    let parameters = tables::body(index);
    velocity.linear += loads::acceleration(index, start) * settings::substep;
    if (start.flags & body::TORQUED) != 0u {
        velocity.angular += loads::twist(index, start) * settings::substep;
    }
    if plan::PARTICLES {
        velocity = node::add(velocity, node::change_from(node::mobility(index, 1.0), vec3f(), carriers::motion(index, carriers::LOAD)));
    }
    if plan::DAMPING {
        velocity.linear *= kept_by_damping(parameters.linear_damping);
        velocity.angular *= kept_by_damping(parameters.angular_damping);
    }
    node::store(index, node::UNPUSHED, velocity);
    node::store(index, node::VELOCITY, node::add(velocity, push));
}

fn positions(index: u32, first: bool) {
    if linkage::segment_of(index) != NONE {
        return;
    }
    let start = body::load(index);
    if start.kind == body::FIXED {
        return;
    }
    leftover::absorb(index);
    let velocity = node::load(index, node::VELOCITY);
    var travel = node::Motion();
    var turn = math::NO_ROTATION;
    if !first {
        travel = node::load(index, node::TRAVEL);
        turn = arena::load(node::row(index) + node::TURN);
    }
    var mean_spin = velocity.angular;
    if plan::FULL_INERTIA && start.kind == body::DYNAMIC {
        let parameters = tables::body(index);
        if gyroscopic::applies_to(parameters) {
            let spin = gyroscopic::advance(index, parameters, math::compose(turn, start.rotation), velocity.angular);
            mean_spin = spin.mean;
            let change = node::Motion(vec3f(), spin.change);
            node::store(index, node::VELOCITY, node::add(velocity, change));
            node::store(index, node::UNPUSHED, node::add(node::load(index, node::UNPUSHED), change));
        }
    }
    let moved = node::Motion(velocity.linear * settings::substep, mean_spin * settings::substep);
    node::store(index, node::STRIDE, moved);
    node::store(index, node::TRAVEL, node::add(travel, moved));
    arena::store(node::row(index) + node::TURN, math::compose(math::exponential(moved.angular), turn));
}
