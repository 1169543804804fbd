// MuJoCo's soft constraints, by the "Computation" chapter of its documentation: how `solref` and `solimp` give a row its
// goal and its give, and how two colliders' values make a contact's.
import package::plan;
import package::common::{arena, exceptions, settings, tables};
import package::common::constants::NONE;

// MuJoCo's bounds on an impedance, and on a coefficient of friction.
const LEAST_IMPEDANCE = 1e-4f;
const MOST_IMPEDANCE = 0.9999f;
const LEAST_FRICTION = 1e-5f;

// As the tables have it, in two rows: `solref`, `solimp`, and a number that belongs to the owner.
struct Softness {
    first: vec4f,
    second: vec4f,
}

struct Spring {
    // Stiffness and damping for a unit of mass; then the impedance at no violation and at a full one.
    gains: vec4f,
    // One over the width; the midpoint and the power of the spline between those impedances.
    spline: vec3f,
}

struct Material {
    softness: Softness,
    // Along the two tangents, about the normal, and about the two tangents.
    sliding: vec2f,
    turning: vec3f,
    dimensions: f32,
}

fn at_row(row: u32) -> Softness {
    return Softness(arena::load_table(row), arena::load_table(row + 1u));
}

// A collider's rows: its softness with `solmix`; then its margin, `condim`, and spinning and rolling friction.
fn collider_row(slot: u32) -> u32 {
    return arena::start(plan::SOFT_COLLIDERS) + slot * plan::SOFT_COLLIDERS_ROWS;
}

// A joint's rows: its softness with the torque scale; then for each axis, that of its limits and of its friction.
fn joint_row(slot: u32) -> u32 {
    return arena::start(plan::SOFT_JOINTS) + slot * plan::SOFT_JOINTS_ROWS;
}

fn axis_row(axis: u32) -> u32 {
    return joint_row(axis / 8u) + 2u + 4u * (axis % 8u);
}

// A contact pair's rows: its softness with its margin; then MuJoCo's five frictions, and `condim`.
fn pair_row(number: u32) -> u32 {
    return arena::start(plan::SOFT_PAIRS) + number * plan::SOFT_PAIRS_ROWS;
}

// Takes an entry of a collider's list of pairs.
fn row_of_entry(entry: u32) -> u32 {
    return pair_row(tables::topology_row(entry).y);
}

fn margin_of(slot: u32) -> f32 {
    return arena::load_table(collider_row(slot) + 2u).x;
}

// How far beyond its surface a collider's contacts may begin, on its side.
fn reach_of(slot: u32) -> f32 {
    var reach = max(margin_of(slot), 0.0);
    let pairs = select(vec2u(), exceptions::list_of_collider(slot), plan::EXCEPTIONS);
    for (var pair = pairs.x; pair < pairs.y; pair++) {
        reach = max(reach, 0.5 * at_row(row_of_entry(pair)).second.w);
    }
    return reach;
}

fn margin_between(a: u32, b: u32) -> f32 {
    let pair = exceptions::pair_of(a, b);
    if pair != NONE {
        return at_row(row_of_entry(pair)).second.w;
    }
    return margin_of(a) + margin_of(b);
}

fn mixed(a: tables::Collider, b: tables::Collider) -> Material {
    let of_a = at_row(collider_row(a.slot));
    let of_b = at_row(collider_row(b.slot));
    let weights = vec2f(of_a.second.w, of_b.second.w) + 1e-15;
    let is_even = !plan::PRIORITIES || a.priority == b.priority;
    let share = select(f32(b.priority > a.priority), weights.y / (weights.x + weights.y), is_even);
    var first = of_a.first * (1.0 - share) + of_b.first * share;
    let is_direct = is_even && min(of_a.first.x, of_b.first.x) <= 0.0;
    first = vec4f(select(first.xy, min(of_a.first.xy, of_b.first.xy), is_direct), first.zw);
    let rest_a = vec4f(a.friction, arena::load_table(collider_row(a.slot) + 2u).yzw);
    let rest_b = vec4f(b.friction, arena::load_table(collider_row(b.slot) + 2u).yzw);
    let rules = vec2u(a.friction_rule, b.friction_rule);
    let both = vec4f(
        tables::combine(rest_a.x, rest_b.x, rules.x, rules.y), max(rest_a.y, rest_b.y),
        tables::combine(rest_a.z, rest_b.z, rules.x, rules.y), tables::combine(rest_a.w, rest_b.w, rules.x, rules.y),
    );
    let rest = select(select(rest_a, rest_b, b.priority > a.priority), both, is_even);
    return Material(Softness(first, of_a.second * (1.0 - share) + of_b.second * share), rest.xx, rest.zww, rest.y);
}

// The frictions that its dimensions leave out are 0.
fn between(a: tables::Collider, b: tables::Collider) -> Material {
    var material = Material();
    let pair = exceptions::pair_of(a.slot, b.slot);
    if pair == NONE {
        material = mixed(a, b);
    } else {
        let row = row_of_entry(pair);
        let frictions = arena::load_table(row + 2u);
        let rest = arena::load_table(row + 3u);
        material = Material(at_row(row), frictions.xy, vec3f(frictions.zw, rest.x), rest.y);
    }
    material.sliding = select(vec2f(), max(material.sliding, vec2f(LEAST_FRICTION)), material.dimensions >= 3.0);
    material.turning = select(vec3f(), max(material.turning, vec3f(LEAST_FRICTION)), vec3f(material.dimensions) >= vec3f(4.0, 6.0, 6.0));
    return material;
}

fn spring(given: Softness) -> Spring {
    let ends = clamp(given.first.zw, vec2f(LEAST_IMPEDANCE), vec2f(MOST_IMPEDANCE));
    // A faster spring would be unstable. The bound goes by the step, so that substeps do not change the model.
    let rate = 1.0 / (ends.y * max(given.first.x, 2.0 * settings::time_step));
    let frequency = rate / given.first.y;
    let gains = select(-given.first.xy / vec2f(ends.y * ends.y, ends.y), vec2f(frequency * frequency, 2.0 * rate), given.first.x > 0.0);
    let is_flat = given.second.x <= 1e-15;
    let spline = vec3f(1.0 / max(given.second.x, 1e-15), clamp(given.second.y, LEAST_IMPEDANCE, MOST_IMPEDANCE), max(given.second.z, 1.0));
    return Spring(vec4f(gains, select(ends, vec2f(0.5 * (ends.x + ends.y)), is_flat)), spline);
}

fn impedance(own: Spring, violation: f32) -> f32 {
    let x = min(abs(violation) * own.spline.x, 1.0);
    let is_low = x <= own.spline.y;
    let span = select(1.0 - own.spline.y, own.spline.y, is_low);
    let share = select(1.0 - x, x, is_low) / span;
    var curve = share * share;
    if plan::IMPEDANCE_POWERS {
        curve = select(pow(max(share, 1e-20), own.spline.z), curve, own.spline.z == 2.0);
    }
    return own.gains.z + (own.gains.w - own.gains.z) * select(1.0 - span * curve, span * curve, is_low);
}

// The change of rate that a row aims at in a substep.
fn goal(own: Spring, of_row: f32, violation: f32, rate: f32) -> f32 {
    return -settings::substep * (own.gains.y * rate + own.gains.x * of_row * violation);
}

// How far a row falls short of its goal for each unit of impulse, over its inverse weight.
fn give(of_row: f32) -> f32 {
    return (1.0 - of_row) / of_row;
}
