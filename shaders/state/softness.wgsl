// MuJoCo's soft constraints, by the "Computation" chapter of its documentation: how `solref` and `solimp` give a
// constraint row its *goal* (reference acceleration) and *give* (regulariser), and how two colliders' values make a
// contact's.
import package::variant;
import package::common::{arena, exceptions, settings, tables};
import package::common::constants::NONE;

// MuJoCo's bounds on an impedance, and on a coefficient of friction.
const LEAST_IMPEDANCE = 1e-4f;
const MOST_IMPEDANCE = 0.9999f;
const LEAST_FRICTION = 1e-5f;

struct Spring {
    // Stiffness and damping for a unit of mass; then the impedance at no violation and at a full one.
    gains: vec4f,
    // One over the width; the midpoint and the power of the spline between those impedances.
    spline: vec3f,
}

struct Material {
    softness: SoftnessParameters,
    // Coefficients of friction: sliding along the two tangents, then turning about the normal and about the two
    // tangents.
    sliding: vec2f,
    turning: vec3f,
    dimensions: f32,
}

fn of_collider(slot: u32) -> SoftColliderParameters {
    return load_soft_collider_parameters(arena::start(variant::SOFT_COLLIDERS) + slot * variant::SOFT_COLLIDERS_QUADS);
}

fn joint_quad(slot: u32) -> u32 {
    return arena::start(variant::SOFT_JOINTS) + slot * variant::SOFT_JOINTS_QUADS;
}

fn of_joint(slot: u32) -> SoftnessParameters {
    return load_softness_parameters(joint_quad(slot));
}

fn axis_quad(axis: u32) -> u32 {
    return joint_quad(axis / 8u) + SOFTNESS_PARAMETERS_QUADS + SOFT_AXIS_PARAMETERS_QUADS * (axis % 8u);
}

fn of_axis(axis: u32) -> SoftAxisParameters {
    return load_soft_axis_parameters(axis_quad(axis));
}

// The softness of an axis's limits or of its friction. Only the one that is wanted is loaded.
fn of_limits_or_friction(axis: u32, is_friction: bool) -> SoftnessParameters {
    return load_softness_parameters(axis_quad(axis) + select(SOFT_AXIS_PARAMETERS_LIMITS, SOFT_AXIS_PARAMETERS_FRICTION, is_friction) / 4u);
}

// The parameters of a contact pair, given its entry in a collider's list of pairs.
fn of_pair(entry: u32) -> SoftPairParameters {
    return load_soft_pair_parameters(arena::start(variant::SOFT_PAIRS) + exceptions::load_soft_exception(entry).pair * variant::SOFT_PAIRS_QUADS);
}

// How far beyond its surface a collider's contacts may begin, on its side.
fn reach_of(slot: u32) -> f32 {
    var reach = max(of_collider(slot).margin, 0.0);
    let pairs = select(vec2u(), exceptions::list_of_collider(slot), variant::EXCEPTIONS);
    for (var pair = pairs.x; pair < pairs.y; pair++) {
        reach = max(reach, 0.5 * of_pair(pair).softness.own);
    }
    return reach;
}

fn margin_between(a: u32, b: u32) -> f32 {
    let pair = exceptions::pair_of(a, b);
    if pair != NONE {
        return of_pair(pair).softness.own;
    }
    return of_collider(a).margin + of_collider(b).margin;
}

fn blended(a: SoftnessParameters, b: SoftnessParameters, share: f32) -> SoftnessParameters {
    let spline = vec3f(a.width, a.midpoint, a.power) * (1.0 - share) + vec3f(b.width, b.midpoint, b.power) * share;
    let impedances = a.impedances * (1.0 - share) + b.impedances * share;
    return SoftnessParameters(a.solref * (1.0 - share) + b.solref * share, impedances, spline.x, spline.y, spline.z, 0.0);
}

fn mixed(a: tables::Collider, b: tables::Collider) -> Material {
    let of_a = of_collider(a.slot);
    let of_b = of_collider(b.slot);
    let weights = vec2f(of_a.softness.own, of_b.softness.own) + 1e-15;
    let is_even = !variant::PRIORITIES || a.priority == b.priority;
    let share = select(f32(b.priority > a.priority), weights.y / (weights.x + weights.y), is_even);
    var softness = blended(of_a.softness, of_b.softness, share);
    let is_direct = is_even && min(of_a.softness.solref.x, of_b.softness.solref.x) <= 0.0;
    softness.solref = select(softness.solref, min(of_a.softness.solref, of_b.softness.solref), is_direct);
    let rest_a = vec4f(a.friction, of_a.condim, of_a.spinning_friction, of_a.rolling_friction);
    let rest_b = vec4f(b.friction, of_b.condim, of_b.spinning_friction, of_b.rolling_friction);
    let rules = vec2u(a.friction_rule, b.friction_rule);
    let both = vec4f(
        tables::combine(rest_a.x, rest_b.x, rules.x, rules.y), max(rest_a.y, rest_b.y),
        tables::combine(rest_a.z, rest_b.z, rules.x, rules.y), tables::combine(rest_a.w, rest_b.w, rules.x, rules.y),
    );
    let rest = select(select(rest_a, rest_b, b.priority > a.priority), both, is_even);
    return Material(softness, rest.xx, rest.zww, rest.y);
}

// The material of a contact. The frictions that its `condim` leaves out are 0.
fn between(a: tables::Collider, b: tables::Collider) -> Material {
    var material = Material();
    let pair = exceptions::pair_of(a.slot, b.slot);
    if pair == NONE {
        material = mixed(a, b);
    } else {
        let own = of_pair(pair);
        material = Material(own.softness, own.sliding, own.turning, own.condim);
    }
    material.sliding = select(vec2f(), max(material.sliding, vec2f(LEAST_FRICTION)), material.dimensions >= 3.0);
    material.turning = select(vec3f(), max(material.turning, vec3f(LEAST_FRICTION)), vec3f(material.dimensions) >= vec3f(4.0, 6.0, 6.0));
    return material;
}

fn spring(given: SoftnessParameters) -> Spring {
    let ends = clamp(given.impedances, vec2f(LEAST_IMPEDANCE), vec2f(MOST_IMPEDANCE));
    // A faster spring would be unstable. The bound goes by the step, so that substeps do not change the model.
    let rate = 1.0 / (ends.y * max(given.solref.x, 2.0 * settings::time_step));
    let frequency = rate / given.solref.y;
    let gains = select(-given.solref / vec2f(ends.y * ends.y, ends.y), vec2f(frequency * frequency, 2.0 * rate), given.solref.x > 0.0);
    let is_flat = given.width <= 1e-15;
    let spline = vec3f(1.0 / max(given.width, 1e-15), clamp(given.midpoint, LEAST_IMPEDANCE, MOST_IMPEDANCE), max(given.power, 1.0));
    return Spring(vec4f(gains, select(ends, vec2f(0.5 * (ends.x + ends.y)), is_flat)), spline);
}

fn impedance(own: Spring, violation: f32) -> f32 {
    let x = min(abs(violation) * own.spline.x, 1.0);
    let is_low = x <= own.spline.y;
    let span = select(1.0 - own.spline.y, own.spline.y, is_low);
    let share = select(1.0 - x, x, is_low) / span;
    var curve = share * share;
    if variant::IMPEDANCE_POWERS {
        curve = select(pow(max(share, 1e-20), own.spline.z), curve, own.spline.z == 2.0);
    }
    return own.gains.z + (own.gains.w - own.gains.z) * select(1.0 - span * curve, span * curve, is_low);
}

// The change of rate that a constraint row aims at in a substep.
fn goal(own: Spring, row_impedance: f32, violation: f32, rate: f32) -> f32 {
    return -settings::substep * (own.gains.y * rate + own.gains.x * row_impedance * violation);
}

// How far a row falls short of its goal for each unit of impulse, over its inverse weight.
fn give(row_impedance: f32) -> f32 {
    return (1.0 - row_impedance) / row_impedance;
}
