// Makes the gyroscopic torques of fast joints follow the midpoint rule.
//
// A substep's velocity-dependent forces are taken at its starting velocities, which makes any nutation grow. What they
// lack is half of their change over the substep. That is linear in the link's change of spin, so it is solved for like a
// constraint, against the link's true response.
import package::articulation::{fields, trees};
import package::common::{math, settings};
import package::multibody::{model, work};

// The square of half the turn in a substep, beyond which the stretch below stays as it is. At pi / 2 it has a pole.
const MOST_SQUARED_HALF_TURN = 2.1f;
// A spin about a middle axis is unstable, and there the rule can be singular.
const LEAST_DETERMINANT = 0.5f;
// Of a response's trace. It keeps rounding from making the inverse negative.
const ROUNDING_SHARE = 1e-5f;

fn applies_to(segment: model::Segment) -> bool {
    let turns = model::kind(segment) == model::HINGE && model::has(segment, model::BELOW_TURNING);
    return model::has(segment, model::HAS_BODY) && (turns || model::is_base(segment) || model::kind(segment) == model::LAST_OF_BALL);
}

// Solves (1 + m) x = b. It gives 0 where that is nearly singular.
fn implicit(m: mat3x3f, b: vec3f) -> vec3f {
    let whole = m + math::diagonal(vec3f(1.0));
    let rows = mat3x3f(cross(whole[1], whole[2]), cross(whole[2], whole[0]), cross(whole[0], whole[1]));
    let determinant = dot(whole[0], rows[0]);
    return select(vec3f(), b * rows / determinant, determinant > LEAST_DETERMINANT);
}

// By an LDL' factorisation. A thin link's response is too ill-conditioned for cofactors.
fn inverse(m: mat3x3f) -> mat3x3f {
    let first = vec2f(m[0].y, m[0].z) / m[0].x;
    let pivot = m[1].y - first.x * m[0].y;
    let second = (m[1].z - first.y * m[0].y) / pivot;
    let last = m[2].z - first.y * m[0].z - second * second * pivot;
    let middle_row = vec3f(-first.x, 1.0, 0.0);
    let last_row = vec3f(first.x * second - first.y, -second, 1.0);
    return math::diagonal(vec3f(1.0 / m[0].x, 0.0, 0.0)) + math::outer(middle_row, middle_row / pivot) + math::outer(last_row, last_row / last);
}

// A rotor resists a change of its axis by its angular momentum about that axis.
fn of_hinge(index: u32, response: mat3x3f, gained: vec3f) -> vec3f {
    let direction = work::vector(index, work::DIRECTION);
    let inertia = dot(direction, work::motion(index, work::GAIN).angular) / work::load(index, work::GAIN).w;
    let half = direction * (0.5 * settings::substep * inertia * work::load(index, work::STATE).z);
    return implicit(math::skew(-half) * response, cross(half, gained));
}

// Euler's equations, for the inertia that the link's response implies. The midpoint rule turns by 2 atan(x) where the
// joint turns by 2 x, so its step is stretched by tan(x) / x.
fn of_free_turn(spin: vec3f, response: mat3x3f, gained: vec3f, gained_by_parent: vec3f, stretched_share: f32) -> vec3f {
    let h = settings::substep;
    let inertia = inverse(response + math::diagonal(vec3f(ROUNDING_SHARE * math::trace(response))));
    let square = min(0.25 * h * h * dot(spin, spin), MOST_SQUARED_HALF_TURN);
    let step = h * (15.0 - square) / (15.0 - 6.0 * square);
    let momentum = inertia * spin;
    let slope = (math::skew(spin) * inertia - math::skew(momentum)) * (0.5 * step);
    let carried = inertia * cross(spin, gained_by_parent) * (0.5 * step);
    return implicit(slope * response, carried - slope * gained - stretched_share * (step - h) * cross(spin, momentum));
}

// The angular impulse that the link lacks, given the spin that it has gained from impulses in this substep.
fn impulse(segment: model::Segment, gained: vec3f) -> vec3f {
    let index = segment.index;
    let response = fields::response(index).angular;
    var correction = vec3f();
    if trees::floats(segment) {
        correction = work::vector(segment.base, fields::CORRECTION + 1u);
    }
    if model::kind(segment) == model::HINGE {
        return of_hinge(index, response, gained + correction);
    }
    var spin = work::motion(index, work::VELOCITY).angular;
    var gained_by_parent = vec3f();
    if model::is_base(segment) {
        spin -= correction;
    } else {
        let parent = model::segment(index - 2u).parent;
        spin -= work::motion(parent, work::VELOCITY).angular;
        gained_by_parent = work::motion(parent, fields::DOWNWARD).angular + correction;
    }
    // A base starts from the tree's true momentum, which is half a substep ahead of a joint's velocity.
    return of_free_turn(spin, response, gained + correction, gained_by_parent, select(1.0, 0.5, model::is_base(segment)));
}
