// Derives what follows from a body's state and parameters: its centre of mass, and its solver node's velocity, inverse
// mass and inverse inertia.
import package::variant;
import package::common::{arena, math, tables};
import package::common::bindings::{states, BodyState};
import package::common::constants::{FAR, LIGHTENED_SHARE, PLACED};
import package::state::{added_mass, body, cluster, loads, node};

// A body takes the same formula whatever else the scene has, since each rounds in its own way.
fn inverse_inertia(parameters: tables::BodyParameters, rotation: vec4f) -> mat3x3f {
    let is_scaled = variant::FACTORS && any(parameters.angular_factor != vec3f(1.0));
    if !is_scaled && !tables::has_full_inertia(parameters) {
        return math::diagonal(vec3f(1.0 / parameters.moments.x));
    }
    let axes = math::axes_of(rotation);
    let local = math::symmetric(parameters.moments, parameters.products);
    if !is_scaled {
        return axes * math::inverse(local) * transpose(axes);
    }
    // Cutting a locked axis out of the tensor leaves the true inertia about the free ones. Half of each factor goes
    // on either side, which keeps the matrix symmetric, as the solver needs.
    let world = axes * local * transpose(axes);
    let free = vec3f(parameters.angular_factor > vec3f());
    let products = vec3f(world[0].y, world[0].z, world[1].z) * free.xxy * free.yzz;
    let root = math::diagonal(sqrt(parameters.angular_factor));
    return root * math::inverse(math::symmetric(vec3f(world[0].x, world[1].y, world[2].z), products)) * root;
}

fn store_mobility(index: u32, kind: u32, rotation: vec4f, velocity: node::Motion) {
    store_mobility_of(index, tables::body(index), kind, rotation, velocity);
}

fn store_mobility_of(index: u32, parameters: tables::BodyParameters, kind: u32, rotation: vec4f, velocity: node::Motion) {
    var inverse_mass = 0.0;
    var angular = mat3x3f();
    if kind == body::DYNAMIC {
        inverse_mass = 1.0 / parameters.mass;
        angular = inverse_inertia(parameters, rotation);
    }
    node::store_mobility(index, velocity, inverse_mass, parameters.linear_factor, angular);
    if variant::ADDED_MASS {
        var response = node::Response(math::diagonal(inverse_mass * parameters.linear_factor), angular, mat3x3f());
        if kind == body::DYNAMIC && added_mass::applies_to(index) {
            response = added_mass::mobility(added_mass::inertia(index, parameters, rotation), parameters);
        }
        node::store_coupled_mobility(index, velocity, inverse_mass, response);
    }
}

// Readies a node for the next step.
fn prepare_node(owner: body::Body, rotation: vec4f, velocity: node::Motion, travel: node::Motion, motion_bound: f32) {
    let index = owner.node;
    store_mobility(index, owner.kind, rotation, velocity);
    node::store(index, node::UNPUSHED, velocity);
    // The arms of a member's contacts turn about its cluster's centre.
    let reach = tables::body(index).reach + select(0.0, length(cluster::arm(owner)), variant::MERGING);
    node::store_with_spare(index, node::TRAVEL, travel, vec2f(motion_bound, reach));
}

fn public_state(index: u32) -> BodyState {
    if index == body::WORLD {
        return BodyState(vec3f(), body::FIXED | body::ENABLED, math::NO_ROTATION, vec3f(), vec3f());
    }
    return states[body::state_index(index)];
}

// Takes a body's public state as the truth. The body wakes, and its contacts will be collided anew. If it `stays`, only
// its velocity has changed, and its centre keeps the precision that the public state lacks.
fn from_state(index: u32, stays: bool) {
    let state = public_state(index);
    let arm = math::rotate(state.rotation, tables::body(index).center_of_mass);
    let old_inverse_mass = node::spare(index, node::VELOCITY).x;
    let lightened = (state.flags & body::PUBLIC_FLAGS) == (body::DYNAMIC | body::ENABLED) && old_inverse_mass > 0.0
        && old_inverse_mass * tables::body(index).mass < LIGHTENED_SHARE;
    let kept = body::load(index).flags & body::PRIVATE_FLAGS & ~body::ASLEEP;
    let flags = (state.flags & body::PUBLIC_FLAGS) | kept | select(0u, body::LIGHTENED, lightened);
    body::store(index, select(state.position + arm, body::load(index).center, stays), state.rotation, flags);
    node::set_residual(index, select(vec3f(), node::residual(index), stays));
    if variant::RESTING && index != body::WORLD {
        states[body::state_index(index)].flags = body::shown(flags);
    }
    let owner = body::load(index);
    var velocity = node::Motion();
    if owner.kind != body::FIXED && !loads::has_arrived(index) {
        velocity = node::velocity_at(node::Motion(state.linear_velocity, state.angular_velocity), arm);
    }
    prepare_node(owner, state.rotation, velocity, node::Motion(), select(PLACED, max(FAR, node::motion_bound(index)), stays));
    node::store(index, node::DELTA, node::Motion());
    if variant::ARTICULATIONS {
        node::set_swing_margin(index, 0.0);
    }
}
