// Each body's rules for sleeping and merging, and its motion as they measure it.
import package::variant;
import package::common::{arena, math, settings, tables};
import package::common::bindings::{params, states};
import package::common::constants::NONE;
import package::state::{added_mass, body, joint_graph, node};

// A *motion* here is four magnitudes, with lengths in metres: speed, acceleration, spin and angular acceleration.
struct Rules {
    thresholds: vec4f,
    steps: u32,
    sleeps: bool,
    merges: bool,
    unmerges: bool,
    // The linear and the angular acceleration at which the body leaves its cluster.
    accelerations: vec2f,
    contact_scale: f32,
    // The scale is 0 unless the body wakes selectively.
    wake_scale: f32,
    wake_depth: u32,
}

const MOST_STEPS = 65535u;

// Beyond those that keep it in a planar scene's plane.
fn has_factors(index: u32) -> bool {
    let free = f32(!variant::PLANAR);
    let own = tables::body(index);
    return variant::FACTORS && any((own.linear_factor != vec3f(1.0, 1.0, free)) | (own.angular_factor != vec3f(free, free, 1.0)));
}

fn of_body(owner: body::Body) -> Rules {
    let own = load_rest_parameters(arena::start(variant::REST_TABLE) + owner.node * variant::REST_TABLE_QUADS);
    let merges = variant::MERGING && own.merge.enabled != 0.0 && owner.kind != body::FIXED && joint_graph::segment_of(owner.node) == NONE
        && !added_mass::applies_to(owner.node) && !has_factors(owner.node);
    let steps = clamp(u32(own.sleep.steps), 1u, MOST_STEPS);
    let sleeps = variant::SLEEPING && own.sleep.enabled != 0.0;
    return Rules(own.sleep.thresholds, steps, sleeps, merges, own.merge.unmerges != 0.0, own.merge.accelerations, own.merge.contact_scale, own.wake_scale, own.wake_depth);
}

// A body's history. Two quads have its velocity at the start of the last step, its consecutive still steps, and the
// acceleration that water and air gave it. The third has the fewest still steps of any contact that still contacts lead
// to.
fn history_quad(index: u32) -> u32 {
    return arena::start(variant::HISTORIES) + index * variant::HISTORIES_QUADS;
}

fn earlier_velocity(index: u32) -> node::Motion {
    return node::Motion(arena::load(history_quad(index)).xyz, arena::load(history_quad(index) + 1u).xyz);
}

fn still_steps(index: u32) -> u32 {
    return u32(arena::load(history_quad(index)).w);
}

fn fluid_acceleration(index: u32) -> f32 {
    return arena::load(history_quad(index) + 1u).w;
}

fn least_still_steps(index: u32) -> u32 {
    return arena::load_bits(history_quad(index) + 2u).x;
}

fn set_least_still_steps(index: u32, steps: u32) {
    arena::store_bits(history_quad(index) + 2u, vec4u(min(steps, MOST_STEPS)));
}

fn remember(index: u32, velocity: node::Motion, steps: u32) {
    arena::store(history_quad(index), vec4f(velocity.linear, f32(min(steps, MOST_STEPS))));
    arena::store(history_quad(index) + 1u, vec4f(velocity.angular, 0.0));
}

fn note_fluid(index: u32, acceleration: f32) {
    arena::store(history_quad(index) + 1u, vec4f(earlier_velocity(index).angular, acceleration / params.length_unit));
}

// The velocity of a point of a body, now and a step ago.
struct History {
    now: node::Motion,
    earlier: node::Motion,
}

fn history(index: u32, arm: vec3f) -> History {
    let then = math::rotate(math::exponential(-node::load(index, node::TRAVEL).angular), arm);
    return History(node::velocity_at(node::load(index, node::VELOCITY), arm), node::velocity_at(earlier_velocity(index), then));
}

fn relative(a: History, b: History) -> History {
    return History(node::subtract(a.now, b.now), node::subtract(a.earlier, b.earlier));
}

fn motion(of_point: History) -> vec4f {
    let change = node::subtract(of_point.now, of_point.earlier);
    let sizes = vec4f(length(of_point.now.linear), length(change.linear), length(of_point.now.angular), length(change.angular));
    return sizes / vec4f(params.length_unit, params.length_unit * settings::time_step, 1.0, settings::time_step);
}

// Whether the body is kinematic and moving, however slowly.
fn is_driven(owner: body::Body) -> bool {
    let velocity = node::load(owner.node, node::VELOCITY);
    return owner.kind == body::KINEMATIC && any((velocity.linear != vec3f()) | (velocity.angular != vec3f()));
}

// Whether the body stays where it is until it is woken or a call moves it.
fn stands_still(owner: body::Body) -> bool {
    return select(!is_driven(owner), owner.asleep, owner.kind == body::DYNAMIC);
}

fn bring_to_rest(index: u32) {
    node::store(index, node::VELOCITY, node::Motion());
    node::store(index, node::UNPUSHED, node::Motion());
    node::store(index, node::TRAVEL, node::Motion());
    node::store(index, node::DELTA, node::Motion());
    states[body::state_index(index)].linear_velocity = vec3f();
    states[body::state_index(index)].angular_velocity = vec3f();
}
