// Makes the gyroscopic torques of fast joints follow the implicit midpoint rule.
//
// A substep's velocity-dependent forces are taken at its starting velocities, which makes any nutation grow. What they
// lack is half of their change over the substep. That is linear in the link's change of spin, so it is solved for like
// a constraint, against the link's true response.
//
// A *rotor* is a link on a hinge. Its torque is across its axle, and so acts as if on the segment that carries it. One
// row there takes all of that segment's rotors and its own turning together. Solved in turn, they would feed a wobble.
import package::articulation::balance;
import package::common::{math, settings};
import package::trees::{fields, model, work};
import package::trees::model::unrolled;

// The square of half a substep's turn is capped at this, since `of_free_turn`'s tan(x) / x has a pole at pi / 2.
const MOST_SQUARED_HALF_TURN = 2.1f;
// A spin about the intermediate axis of inertia is unstable, and there the midpoint rule can be singular.
const LEAST_DETERMINANT = 0.5f;
// This share of a response's trace is added to its diagonal, so that rounding cannot make the inverse negative.
const ROUNDING_SHARE = 1e-5f;

// An angular impulse that falls by `slope` for each unit of spin that is gained.
struct Row {
    impulse: vec3f,
    slope: mat3x3f,
}

fn turns_freely(segment: model::Segment) -> bool {
    return model::has(segment, model::HAS_BODY) && (model::is_base(segment) || model::kind(segment) == model::LAST_OF_BALL);
}

fn is_rotor(segment: model::Segment) -> bool {
    return model::has(segment, model::HAS_BODY) && model::kind(segment) == model::HINGE && model::has(segment, model::BELOW_TURNING);
}

fn applies_to(segment: model::Segment) -> bool {
    var applies = turns_freely(segment);
    for (var child = segment.index + 1u; unrolled(child < segment.end); child = model::segment(child).end) {
        applies |= is_rotor(model::segment(child));
    }
    return applies;
}

// Inverts by an LDL' factorisation. A thin link's response is too ill-conditioned for cofactors.
fn inverse(m: mat3x3f) -> mat3x3f {
    let first = vec2f(m[0].y, m[0].z) / m[0].x;
    let pivot = m[1].y - first.x * m[0].y;
    let second = (m[1].z - first.y * m[0].y) / pivot;
    let last = m[2].z - first.y * m[0].z - second * second * pivot;
    let middle_row = vec3f(-first.x, 1.0, 0.0);
    let last_row = vec3f(first.x * second - first.y, -second, 1.0);
    return math::diagonal(vec3f(1.0 / m[0].x, 0.0, 0.0)) + math::outer(middle_row, middle_row / pivot) + math::outer(last_row, last_row / last);
}

// A rotor resists a change of its axle by its angular momentum about it.
fn rotor_momentum(index: u32, carrier: model::Segment) -> vec3f {
    let direction = work::vector(index, work::DIRECTION);
    let inertia = dot(direction, work::motion(index, work::GAIN).angular) / work::load(index, work::GAIN).w;
    // The inertia of a free turn leaves out the rotor's about its axle, so the rotor's whole spin counts here.
    let spin = select(work::load(index, work::STATE).z, dot(direction, work::motion(index, work::VELOCITY).angular), turns_freely(carrier));
    return direction * (inertia * spin);
}

// Euler's equations, for the inertia that the link's response implies. The midpoint rule turns by 2 atan(x) where the
// joint turns by 2 x, so its step is stretched by tan(x) / x.
fn of_free_turn(segment: model::Segment, response: mat3x3f, correction: vec3f, of_rotors: vec3f) -> Row {
    var spin = work::motion(segment.index, work::VELOCITY).angular;
    var gained_by_parent = vec3f();
    if model::is_base(segment) {
        spin -= correction;
    } else {
        let parent = model::segment(segment.index - 2u).parent;
        spin -= work::motion(parent, work::VELOCITY).angular;
        gained_by_parent = work::motion(parent, fields::DOWNWARD).angular + correction;
    }
    let h = settings::substep;
    let inertia = inverse(response + math::diagonal(vec3f(ROUNDING_SHARE * math::trace(response))));
    let square = min(0.25 * h * h * dot(spin, spin), MOST_SQUARED_HALF_TURN);
    let step = h * (15.0 - square) / (15.0 - 6.0 * square);
    let momentum = inertia * spin + of_rotors;
    let carried = inertia * cross(spin, gained_by_parent) * (0.5 * step);
    // A base starts from the tree's true momentum, which is half a substep ahead of a joint's velocity.
    let stretch = select(1.0, 0.5, model::is_base(segment)) * (step - h);
    return Row(carried - stretch * cross(spin, momentum), (math::skew(spin) * inertia - math::skew(momentum)) * (0.5 * step));
}

// Counts an angular impulse among a link's velocity-dependent ones.
fn book(index: u32, impulse: vec3f) {
    work::store_vector(index, fields::BIAS + 1u, work::vector(index, fields::BIAS + 1u) + impulse);
    work::store_vector(index, work::IMPULSE + 1u, work::vector(index, work::IMPULSE + 1u) + impulse);
}

// Returns the angular impulse that the segment and its rotors lack, given the spin that it has gained from impulses in
// this substep.
fn solve(segment: model::Segment, gained_so_far: vec3f) -> vec3f {
    let response = fields::response(segment.index).angular;
    var correction = vec3f();
    if balance::keeps_momentum(segment) {
        correction = work::vector(segment.base, fields::CORRECTION + 1u);
    }
    var of_rotors = vec3f();
    for (var child = segment.index + 1u; unrolled(child < segment.end); child = model::segment(child).end) {
        if is_rotor(model::segment(child)) {
            of_rotors += rotor_momentum(child, segment);
        }
    }
    let half = 0.5 * settings::substep;
    var row = Row(vec3f(), math::skew(-half * of_rotors));
    if turns_freely(segment) {
        row = of_free_turn(segment, response, correction, of_rotors);
    }
    let gained = gained_so_far + correction;
    let whole = row.slope * response + math::diagonal(vec3f(1.0));
    let cofactors = mat3x3f(cross(whole[1], whole[2]), cross(whole[2], whole[0]), cross(whole[0], whole[1]));
    let determinant = dot(whole[0], cofactors[0]);
    let is_regular = determinant > LEAST_DETERMINANT;
    let total = select(vec3f(), (row.impulse - row.slope * gained) * cofactors / determinant, is_regular);
    let change = select(vec3f(), gained + response * total, is_regular);
    var own = total;
    for (var child = segment.index + 1u; unrolled(child < segment.end); child = model::segment(child).end) {
        if is_rotor(model::segment(child)) {
            let share = cross(half * rotor_momentum(child, segment), change);
            book(child, share);
            own -= share;
        }
    }
    if turns_freely(segment) {
        book(segment.index, own);
    }
    return total;
}
