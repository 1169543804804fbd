// Euler's equations by the implicit midpoint rule: how the spin of a body with unequal moments changes as it turns.
import package::variant;
import package::common::{math, settings, tables};
import package::state::node;

// A substep that gains more than this share of energy has turned too far for the rule.
const MOST_ENERGY_GAIN = 0.01f;

// In world axes.
struct Spin {
    // What the body turns by in this substep.
    mean: vec3f,
    change: vec3f,
    // What the node's warm start must gain, to be the same angular impulse once the body has turned.
    push_change: vec3f,
}

// One Newton iteration towards the mean spin m of the implicit midpoint rule: I (m - spin) + half_step m x I m = 0.
fn refine(inertia: mat3x3f, spin: vec3f, mean: vec3f, half_step: f32) -> vec3f {
    let momentum = inertia * mean;
    let residual = inertia * (mean - spin) + half_step * cross(mean, momentum);
    let slope = inertia + (math::skew(mean) * inertia - math::skew(momentum)) * half_step;
    return mean - math::inverse(slope) * residual;
}

// The midpoint rule keeps the energy. The new spin is then whatever keeps the angular momentum after that turn.
//
// The node's inverse inertia is turned too. With a stale one, an impulse that spins a needle about its length would set
// it tumbling with a thousand times the energy.
fn advance(index: u32, parameters: tables::BodyParameters, rotation: vec4f, world_spin: vec3f, push: vec3f) -> Spin {
    let inertia = math::symmetric(parameters.moments, parameters.products);
    let axes = math::axes_of(rotation);
    let spin = world_spin * axes;
    if variant::FACTORS && any(parameters.angular_factor != vec3f(1.0)) {
        return with_factors(index, axes * inertia * transpose(axes), world_spin);
    }
    // The rule turns by 2 atan(x) where the body turns by 2 x, so its step is stretched by tan(x) / x.
    let x2 = min(0.25 * settings::substep * settings::substep * dot(spin, spin), 1.0);
    let half_step = 0.5 * settings::substep * (15.0 - x2) / (15.0 - 6.0 * x2);
    let mean = refine(inertia, spin, refine(inertia, spin, spin, half_step), half_step);
    let turn = math::exponential(mean * settings::substep);
    let inverse = math::inverse(inertia);
    let kept = inverse * math::rotation_change(math::conjugate(turn), inertia * spin);
    let gain = dot(kept, inertia * (2.0 * spin + kept));
    let change = select(kept, vec3f(), gain > MOST_ENERGY_GAIN * dot(spin, inertia * spin));
    let turned = axes * math::axes_of(turn);
    let mobility = turned * inverse * transpose(turned);
    node::set_angular_mobility(index, mobility);
    let push_change = mobility * (axes * (inertia * (push * axes))) - push;
    return Spin(axes * mean, axes * (change + math::rotation_change(turn, spin + change)), push_change);
}

// For a body with angular factors (axis locks). They scale this torque like any other, so momentum is not kept. The
// midpoint rule is linearised with the momentum held fixed. The torque is normal to the mean spin, so it does no work.
fn with_factors(index: u32, inertia: mat3x3f, spin: vec3f) -> Spin {
    let coupling = node::mobility(index, 0.5 * settings::substep).angular * math::skew(inertia * spin);
    let mean = math::inverse(math::diagonal(vec3f(1.0)) - coupling) * spin;
    return Spin(mean, 2.0 * (mean - spin), vec3f());
}
