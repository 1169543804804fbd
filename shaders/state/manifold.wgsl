// Solves one contact manifold by sequential impulses (projected Gauss-Seidel), touching no memory. *Loads* are normal
// impulses, and a *compliance* is an inverse effective mass. The manifold's own six coordinates split in two triples:
//   pressing: along the normal, about the first tangent, about the second
//   sliding:  along the first tangent, along the second, about the normal
// A point at (u, v) presses along (1, v, -u), and slides along (1, 0, -v) and (0, 1, u).
import package::variant;
import package::common::math;
import package::common::constants::{BEARING_SHARE, FAR};
import package::state::contact::{Geometry, Impulses};
import package::state::node::{Motion, Response};

// Friction above this share of its limit counts as sliding, since the normal impulses change once more after it is
// solved.
const SLIDING_SHARE = 0.95f;

// A relative velocity or an impulse.
struct Split {
    pressing: vec3f,
    sliding: vec3f,
}

struct Compliance {
    pressing: mat3x3f,
    sliding: mat3x3f,
    // Sliding velocity for a pressing impulse; its transpose is the converse.
    coupling: mat3x3f,
}

// Each point aims for the velocity `-bias`. A scale under 1 makes it soft.
struct Goals {
    bias: vec4f,
    mass_scale: vec4f,
}

struct Solve {
    velocity: Split,
    impulses: Impulses,
}

fn to_split(motion: Motion, frame: mat3x3f) -> Split {
    let linear = motion.linear * frame;
    let angular = motion.angular * frame;
    return Split(vec3f(linear.z, angular.xy), vec3f(linear.xy, angular.z));
}

fn from_split(split: Split, frame: mat3x3f) -> Motion {
    return Motion(frame * vec3f(split.sliding.xy, split.pressing.x), frame * vec3f(split.pressing.yz, split.sliding.z));
}

fn compliance_of(a: Response, b: Response) -> Compliance {
    let l = a.linear + b.linear;
    let w = a.angular + b.angular;
    let c = a.coupling + b.coupling;
    return Compliance(
        math::symmetric(vec3f(l[2].z, w[0].x, w[1].y), vec3f(c[2].x, c[2].y, w[0].y)),
        math::symmetric(vec3f(l[0].x, l[1].y, w[2].z), vec3f(l[0].y, c[0].z, c[1].z)),
        mat3x3f(l[0].z, l[1].z, c[2].z, c[0].x, c[1].x, w[0].z, c[0].y, c[1].y, w[1].z),
    );
}

// How fast, or how far, each point opens.
fn at_points(geometry: Geometry, pressing: vec3f) -> vec4f {
    return pressing.x + geometry.v * pressing.y - geometry.u * pressing.z;
}

fn pressing_total(geometry: Geometry, loads: vec4f) -> vec3f {
    return vec3f(math::sum4(loads), dot(loads, geometry.v), -dot(loads, geometry.u));
}

fn sliding_total(geometry: Geometry, first: vec4f, second: vec4f) -> vec3f {
    if variant::SIMPLIFIED_FRICTION {
        return first.xyz;
    }
    return vec3f(math::sum4(first), math::sum4(second), dot(second, geometry.u) - dot(first, geometry.v));
}

fn total(geometry: Geometry, impulses: Impulses) -> Split {
    return Split(
        pressing_total(geometry, impulses.loads) + vec3f(0.0, impulses.rolling.xy),
        sliding_total(geometry, impulses.first, impulses.second) + vec3f(0.0, 0.0, impulses.rolling.z),
    );
}

fn difference(a: Impulses, b: Impulses) -> Impulses {
    return Impulses(a.loads - b.loads, a.first - b.first, a.second - b.second, a.rolling - b.rolling);
}

// Locked axes can leave a direction with no compliance at all, and then it takes no impulse.
fn reciprocal(compliance: f32) -> f32 {
    return select(0.0, 1.0 / compliance, compliance > 1e-30);
}

fn press_point(velocity: ptr<function, vec3f>, k: mat3x3f, u: f32, v: f32, bias: f32, scale: f32, load: f32) -> f32 {
    let direction = vec3f(1.0, v, -u);
    let answer = k * direction;
    let mass = reciprocal(dot(direction, answer));
    let next = max(scale * (load - mass * (dot(direction, *velocity) + bias)), 0.0);
    *velocity += answer * (next - load);
    return next;
}

fn press(velocity: ptr<function, vec3f>, k: mat3x3f, g: Geometry, goals: Goals, loads: vec4f) -> vec4f {
    return vec4f(
        press_point(velocity, k, g.u.x, g.v.x, goals.bias.x, goals.mass_scale.x, loads.x),
        press_point(velocity, k, g.u.y, g.v.y, goals.bias.y, goals.mass_scale.y, loads.y),
        press_point(velocity, k, g.u.z, g.v.z, goals.bias.z, goals.mass_scale.z, loads.z),
        press_point(velocity, k, g.u.w, g.v.w, goals.bias.w, goals.mass_scale.w, loads.w),
    );
}

// The impulse within `limit` that best stops a two-dimensional slip. `k` is the compliance: xx, yy, xy.
//
// That is the exact stop, if it is within the limit. Otherwise this takes an equal step in both directions and clamps
// it. Clamping the exact stop would leave friction askew to the slip, and sliding distance would depend on heading.
fn resist(impulse: vec2f, slip: vec2f, k: vec3f, limit: f32) -> vec2f {
    let rate = reciprocal(max(k.x, k.y) + abs(k.z));
    let n = k * rate;
    let determinant = n.x * n.y - n.z * n.z;
    let stop = impulse - vec2f(n.y * slip.x - n.z * slip.y, n.x * slip.y - n.z * slip.x) * (rate / max(determinant, 1e-3));
    let stepped = impulse - slip * rate;
    let clamped = stepped * min(1.0, limit * inverseSqrt(max(dot(stepped, stepped), 1e-36)));
    return select(clamped, stop, determinant > 1e-3 && dot(stop, stop) <= limit * limit);
}

fn slide_point(velocity: ptr<function, vec3f>, k: mat3x3f, u: f32, v: f32, limit: f32, impulse: vec2f) -> vec2f {
    let first = k[0] - v * k[2];
    let second = k[1] + u * k[2];
    let slip = (*velocity).xy + vec2f(-v, u) * (*velocity).z;
    let compliance = vec3f(first.x - v * first.z, second.y + u * second.z, first.y + u * first.z);
    let next = resist(impulse, slip, compliance, limit);
    *velocity += first * (next.x - impulse.x) + second * (next.y - impulse.y);
    return next;
}

fn slide_coulomb(solve: ptr<function, Solve>, k: mat3x3f, g: Geometry) {
    let old = (*solve).impulses;
    let limits = g.friction * old.loads;
    var velocity = (*solve).velocity.sliding;
    let a = slide_point(&velocity, k, g.u.x, g.v.x, limits.x, vec2f(old.first.x, old.second.x));
    let b = slide_point(&velocity, k, g.u.y, g.v.y, limits.y, vec2f(old.first.y, old.second.y));
    let c = slide_point(&velocity, k, g.u.z, g.v.z, limits.z, vec2f(old.first.z, old.second.z));
    let d = slide_point(&velocity, k, g.u.w, g.v.w, limits.w, vec2f(old.first.w, old.second.w));
    (*solve).velocity.sliding = velocity;
    (*solve).impulses.first = vec4f(a.x, b.x, c.x, d.x);
    (*solve).impulses.second = vec4f(a.y, b.y, c.y, d.y);
}

// The middle of the points that bear load. The centre of pressure would not do: under a spinning box, friction applied
// there moves that centre further, and the box wobbles.
fn center_of_friction(u: vec4f, v: vec4f, loads: vec4f) -> vec2f {
    let weights = min(loads, vec4f(BEARING_SHARE * math::sum4(loads)));
    return vec2f(dot(weights, u), dot(weights, v)) * reciprocal(math::sum4(weights));
}

fn moment(at: vec2f, force: vec2f) -> f32 {
    return at.x * force.y - at.y * force.x;
}

fn slide_simplified(solve: ptr<function, Solve>, k: mat3x3f, g: Geometry) {
    let old = (*solve).impulses;
    let center = center_of_friction(g.u, g.v, old.loads);
    let du = g.u - center.x;
    let dv = g.v - center.y;
    let twist_limit = g.friction * dot(old.loads, sqrt(du * du + dv * dv));
    var velocity = (*solve).velocity.sliding;
    let old_twist = old.first.z - moment(center, old.first.xy);
    let twist = clamp(old_twist - velocity.z * reciprocal(k[2].z), -twist_limit, twist_limit);
    velocity += k[2] * (twist - old_twist);
    let force = slide_point(&velocity, k, center.x, center.y, g.friction * math::sum4(old.loads), old.first.xy);
    (*solve).velocity.sliding = velocity;
    (*solve).impulses.first = vec4f(force, twist + moment(center, force), twist);
}

// Whether friction is at its limit throughout, as it is with no load.
fn slides(g: Geometry, impulses: Impulses) -> bool {
    let limits = SLIDING_SHARE * g.friction * impulses.loads;
    if variant::SIMPLIFIED_FRICTION {
        let center = center_of_friction(g.u, g.v, impulses.loads);
        let arms = sqrt((g.u - center.x) * (g.u - center.x) + (g.v - center.y) * (g.v - center.y));
        return length(impulses.first.xy) >= math::sum4(limits) || abs(impulses.first.w) > dot(limits, arms);
    }
    return all(impulses.first * impulses.first + impulses.second * impulses.second >= limits * limits);
}

fn roll(solve: ptr<function, Solve>, k: Compliance, g: Geometry) {
    let old = (*solve).impulses.rolling;
    let velocity = (*solve).velocity;
    let limit = g.rolling * math::sum4((*solve).impulses.loads);
    let rate = reciprocal(max(max(k.pressing[1].y, k.pressing[2].z), k.sliding[2].z)
        + abs(k.pressing[1].z) + abs(k.coupling[1].z) + abs(k.coupling[2].z));
    let stepped = old - vec3f(velocity.pressing.yz, velocity.sliding.z) * rate;
    let next = stepped * min(1.0, limit * inverseSqrt(max(dot(stepped, stepped), 1e-36)));
    let pressing = vec3f(0.0, next.xy - old.xy);
    let sliding = vec3f(0.0, 0.0, next.z - old.z);
    (*solve).velocity.pressing += k.pressing * pressing + sliding * k.coupling;
    (*solve).velocity.sliding += k.coupling * pressing + k.sliding * sliding;
    (*solve).impulses.rolling = next;
}

// Each point's inverse effective mass along the normal.
fn own_compliances(k: Compliance, g: Geometry) -> vec4f {
    return at_points(g, k.pressing[0]) + g.v * at_points(g, k.pressing[1]) - g.u * at_points(g, k.pressing[2]);
}

// Adds one impulse to all the points that bear load or need to. Going point by point alone would tip a box that lands
// flat, and leave it spinning.
fn press_together(solve: ptr<function, Solve>, k: Compliance, g: Geometry, goals: Goals) {
    let loads = (*solve).impulses.loads;
    let errors = at_points(g, (*solve).velocity.pressing) + goals.bias;
    let taking_part = (loads > vec4f()) | (errors < vec4f());
    let each = vec4f(taking_part);
    let give = each * own_compliances(k, g) * (1.0 / goals.mass_scale - 1.0);
    let direction = pressing_total(g, each);
    let answer = k.pressing * direction;
    let wanted = -(dot(each, errors) + dot(give, loads)) * reciprocal(dot(direction, answer) + math::sum4(give));
    let change = max(wanted, -math::min4(select(vec4f(FAR), loads, taking_part)));
    (*solve).impulses.loads = loads + each * change;
    (*solve).velocity.pressing += answer * change;
    (*solve).velocity.sliding += k.coupling * direction * change;
}

fn press_all(solve: ptr<function, Solve>, k: Compliance, g: Geometry, goals: Goals) {
    let old = (*solve).impulses.loads;
    var velocity = (*solve).velocity.pressing;
    let loads = press(&velocity, k.pressing, g, goals, old);
    (*solve).impulses.loads = loads;
    (*solve).velocity.pressing = velocity;
    (*solve).velocity.sliding += k.coupling * pressing_total(g, loads - old);
}

// The normals go first, to give friction its limit, and again last. Ending on friction makes a heavy box on a light
// one rock more and more.
fn iterate(solve: ptr<function, Solve>, k: Compliance, g: Geometry, goals: Goals) {
    press_together(solve, k, g, goals);
    press_all(solve, k, g, goals);
    if variant::ROLLING {
        roll(solve, k, g);
    }
    let old = (*solve).impulses;
    if variant::SIMPLIFIED_FRICTION {
        slide_simplified(solve, k.sliding, g);
    } else {
        slide_coulomb(solve, k.sliding, g);
    }
    let change = difference((*solve).impulses, old);
    (*solve).velocity.pressing += sliding_total(g, change.first, change.second) * k.coupling;
    press_all(solve, k, g, goals);
}
