// Semi-implicit Euler: the two stages of a substep that advance velocities and positions. Trees move their own links.
//
// Leapfrog is the same, but for half a move before the step's first change of velocity, and only half after its last.
import package::variant;
import package::colouring::overflow;
import package::common::{arena, math, settings, tables};
import package::common::constants::NONE;
import package::media::forces;
import package::solver::gyroscopic;
import package::state::{added_mass, ballast, body, carriers, cluster, joint_graph, loads, node, rules, spatial, strikes, water};

fn kept_by_damping(rate: f32) -> f32 {
    return select(1.0, exp(-min(rate * settings::substep, 200.0)), rate > 0.0);
}

// What the water and the air do to a body whose leader's node has this velocity.
fn fluid_load(start: body::Body, velocity: node::Motion, first: bool) -> node::Motion {
    let posed = cluster::posed(start, !first);
    let load = forces::on_body(posed, node::velocity_at(velocity, cluster::shift(posed)), cluster::parameters(body::load(start.leader)));
    if variant::MERGING {
        rules::note_fluid(start.node, length(load.linear) / tables::body(start.node).mass);
    }
    return load;
}

// In a scene that merges, this comes before `velocities`, for every body.
fn gather_fluid(index: u32, first: bool) {
    let start = body::load(index);
    if start.kind != body::DYNAMIC || start.asleep || joint_graph::segment_of(index) != NONE {
        return;
    }
    // In the first substep, VELOCITY already includes the warm start, and UNPUSHED does not.
    let load = fluid_load(start, node::load(start.leader, select(node::VELOCITY, node::UNPUSHED, first)), first);
    if !body::is_carried(start) && any((load.linear != vec3f()) | (load.angular != vec3f())) {
        cluster::add_load(cluster::posed(start, !first), cluster::PASSING, load);
    }
}

// What gravity and all loads add to a node's velocity in a substep.
fn forced(start: body::Body, velocity: node::Motion, first: bool) -> node::Motion {
    let index = start.node;
    var load = node::Motion();
    if variant::MEDIA && variant::MERGING {
        load = cluster::load(index, cluster::PASSING);
        cluster::clear_load(index, cluster::PASSING);
    } else if variant::MEDIA {
        load = fluid_load(start, velocity, first);
    }
    var acceleration = node::Motion();
    if added_mass::applies_to(index) {
        let parameters = tables::body(index);
        let weight = settings::gravity * (parameters.mass * parameters.gravity_scale);
        let whole = added_mass::inertia(index, parameters, cluster::posed(start, !first).rotation);
        acceleration = spatial::apply(added_mass::mobility(whole, parameters), node::add(load, node::Motion(weight + loads::force(index), loads::torque(index))));
        load = node::Motion();
    } else if cluster::is_whole(start) {
        acceleration.linear = settings::gravity;
        load = node::add(load, cluster::load(index, cluster::STEADY));
    } else {
        acceleration = node::Motion(loads::acceleration(index, start), loads::twist(index, start));
    }
    if variant::MEDIA || variant::MERGING {
        acceleration = node::add(acceleration, node::change_from(node::mobility(index, 1.0), vec3f(), load));
    }
    return spatial::scale(acceleration, settings::substep);
}

fn set_travel(index: u32, travel: node::Motion, turn: vec4f) {
    node::store(index, node::TRAVEL, travel);
    arena::store(node::quad(index) + node::TURN, turn);
}

// Adds what rounding took from the last change of velocity to this one (Kahan's summation). In a long fall it takes the
// same from each, up to a thousandth.
fn compensated(index: u32, velocity: vec3f, change: vec3f) -> vec3f {
    let quad = arena::start(variant::VELOCITY_RESIDUALS) + index;
    let whole = change + arena::load(quad).xyz;
    arena::store(quad, vec4f(node::residual_of(velocity, whole), 0.0));
    return whole;
}

// Applies forces, then the warm start.
//
// Applying every impulse again would change the velocity by just what the last substep's did, since a constraint that
// turns makes up for that itself. That change is VELOCITY less UNPUSHED, so only the first substep needs a warm-start
// sweep.
fn velocities(index: u32, first: bool) {
    if joint_graph::segment_of(index) != NONE {
        return;
    }
    let start = body::load(index);
    if variant::LEAPFROG && first && body::is_stepped(start) {
        let ahead = spatial::scale(node::load(index, node::UNPUSHED), 0.5 * settings::substep);
        set_travel(index, ahead, math::exponential(ahead.angular));
    }
    if start.kind != body::DYNAMIC || !body::is_stepped(start) {
        return;
    }
    overflow::absorb(index);
    var velocity = node::load(index, node::VELOCITY);
    let unpushed = node::load(index, node::UNPUSHED);
    let push = node::subtract(velocity, unpushed);
    if first {
        velocity = unpushed;
    }
    var change = forced(start, velocity, first);
    if variant::PARTICLES {
        change = node::add(change, node::change_from(node::mobility(index, 1.0), vec3f(), carriers::motion(index, carriers::LOAD)));
        change = spatial::scale(change, ballast::lightness(index));
    }
    if variant::LEAPFROG {
        change.linear = compensated(index, velocity.linear, change.linear);
    }
    velocity = node::add(velocity, change);
    if variant::DAMPING {
        let parameters = cluster::parameters(start);
        velocity.linear *= kept_by_damping(parameters.linear_damping);
        velocity.angular *= kept_by_damping(parameters.angular_damping);
    }
    node::store(index, node::UNPUSHED, velocity);
    node::store(index, node::VELOCITY, node::add(velocity, push));
}

// A change that no constraint has made, and that the next warm start must not repeat.
fn change_unforced(index: u32, velocity: node::Motion, change: node::Motion) {
    node::store(index, node::VELOCITY, node::add(velocity, change));
    node::store(index, node::UNPUSHED, node::add(node::load(index, node::UNPUSHED), change));
}

fn positions(index: u32, first: bool, last: bool) {
    if joint_graph::segment_of(index) != NONE {
        return;
    }
    let start = body::load(index);
    if !body::is_stepped(start) {
        return;
    }
    overflow::absorb(index);
    let velocity = node::load(index, node::VELOCITY);
    var travel = node::Motion();
    var turn = math::NO_ROTATION;
    if !first || variant::LEAPFROG {
        travel = node::load(index, node::TRAVEL);
        turn = arena::load(node::quad(index) + node::TURN);
    }
    var mean = velocity;
    if added_mass::applies_to(index) && start.kind == body::DYNAMIC {
        let flow = node::Motion(water::current(), vec3f());
        let advance = added_mass::advance(index, tables::body(index), math::compose(turn, start.rotation), node::subtract(velocity, flow));
        mean = node::add(advance.mean, flow);
        change_unforced(index, velocity, advance.change);
    } else if variant::FULL_INERTIA && start.kind == body::DYNAMIC {
        let parameters = cluster::parameters(start);
        if tables::has_full_inertia(parameters) {
            let unpushed = node::load(index, node::UNPUSHED);
            let spin = gyroscopic::advance(index, parameters, math::compose(turn, start.rotation), velocity.angular, velocity.angular - unpushed.angular);
            mean.angular = spin.mean;
            node::store(index, node::VELOCITY, node::Motion(velocity.linear, velocity.angular + spin.change));
            node::store(index, node::UNPUSHED, node::Motion(unpushed.linear, unpushed.angular + spin.change - spin.push_change));
        }
    }
    var moved = spatial::scale(mean, settings::substep * select(1.0, 0.5, variant::LEAPFROG && last));
    if variant::RESTITUTION && strikes::time(index) != 0.0 {
        moved = node::add(moved, node::load(index, node::DELTA));
        strikes::clear(strikes::TIMES + index);
    }
    // Contacts have yet to hear of the half move.
    node::store(index, node::DELTA, spatial::either(moved, node::add(moved, travel), variant::LEAPFROG && first));
    set_travel(index, node::add(travel, moved), math::compose(math::exponential(moved.angular), turn));
}
