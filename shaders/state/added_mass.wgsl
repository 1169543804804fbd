// Added mass, by Kirchhoff's equations. The fluid around a body moves too, so its inertia is a full 6 x 6 tensor.
import package::variant;
import package::common::{arena, math, settings, tables};
import package::state::{node, spatial};

// Each iteration shrinks the error in a substep's mean velocity by a factor of about the angle turned.
const MIDPOINT_ITERATIONS = 3u;

// A body's added mass is six quads, in its own axes. The first four have the diagonal and the products of the mass,
// then of the inertia. The coupling's first column is in the w of the first three, and its other columns are the last
// two.
fn table_quad(index: u32) -> u32 {
    return arena::start(variant::ADDED_MASSES) + index * variant::ADDED_MASSES_QUADS;
}

fn added(index: u32) -> node::Response {
    let at = table_quad(index);
    let first = mat3x4f(arena::load_table(at), arena::load_table(at + 1u), arena::load_table(at + 2u));
    let coupling = mat3x3f(vec3f(first[0].w, first[1].w, first[2].w), arena::load_table(at + 4u).xyz, arena::load_table(at + 5u).xyz);
    return node::Response(math::symmetric(first[0].xyz, first[1].xyz), math::symmetric(first[2].xyz, arena::load_table(at + 3u).xyz), coupling);
}

fn is_zero(m: mat3x3f) -> bool {
    return all((m[0] == vec3f()) & (m[1] == vec3f()) & (m[2] == vec3f()));
}

fn applies_to(index: u32) -> bool {
    if !variant::ADDED_MASS {
        return false;
    }
    let own = added(index);
    return !(is_zero(own.linear) && is_zero(own.angular) && is_zero(own.coupling));
}

// The added mass plus the body's own inertia, in world axes.
fn inertia(index: u32, parameters: tables::BodyParameters, rotation: vec4f) -> node::Response {
    let own = node::Response(math::diagonal(vec3f(parameters.mass)), math::symmetric(parameters.moments, parameters.products), mat3x3f());
    let back = transpose(math::axes_of(rotation));
    return spatial::along(spatial::sum(own, added(index)), back, back);
}

fn is_positive_definite(m: node::Response) -> bool {
    return math::is_positive_definite(m.linear)
        && math::is_positive_definite(m.angular - m.coupling * math::inverse(m.linear) * transpose(m.coupling));
}

// Inverts the tensor. As for any body, locked axes are cut out first, and each factor's square root goes on either
// side.
fn mobility(whole: node::Response, parameters: tables::BodyParameters) -> node::Response {
    if !variant::FACTORS {
        return spatial::inverse(whole);
    }
    let slides = vec3f(parameters.linear_factor > vec3f());
    let turns = vec3f(parameters.angular_factor > vec3f());
    var cut = spatial::along(whole, math::diagonal(slides), math::diagonal(turns));
    cut.linear += math::diagonal((1.0 - slides) * math::trace(whole.linear));
    cut.angular += math::diagonal((1.0 - turns) * math::trace(whole.angular));
    return spatial::along(spatial::inverse(cut), math::diagonal(sqrt(parameters.linear_factor)), math::diagonal(sqrt(parameters.angular_factor)));
}

struct Advance {
    // The mean velocity, at which the body moves in this substep.
    mean: node::Motion,
    change: node::Motion,
}

// Kirchhoff's equations: the impulse of body and fluid together stays as it is, while the tensor turns and the centre
// moves. That is what turns a long body broadside. `velocity` is relative to the fluid.
fn advance(index: u32, parameters: tables::BodyParameters, rotation: vec4f, velocity: node::Motion) -> Advance {
    let impulse = spatial::apply(inertia(index, parameters, rotation), velocity);
    var result = Advance(velocity, node::Motion());
    for (var iteration = 0u; iteration < MIDPOINT_ITERATIONS; iteration++) {
        result.mean = spatial::plus_scaled(velocity, result.change, 0.5);
        let turned = inertia(index, parameters, math::compose(math::exponential(result.mean.angular * settings::substep), rotation));
        let kept = spatial::impulse_about(impulse, -result.mean.linear * settings::substep);
        result.change = spatial::apply(mobility(turned, parameters), node::subtract(kept, spatial::apply(turned, velocity)));
    }
    return result;
}
