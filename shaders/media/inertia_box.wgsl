// MuJoCo's inertia-based fluid model: drag on the box that has a body's mass and inertia, by the formulas in its
// documentation.
import package::common::{math, settings, tables};
import package::state::water;
import package::state::node::Motion;

const JACOBI_ROTATIONS = 9u;

struct Principal {
    moments: vec3f,
    axes: mat3x3f,
}

// Jacobi's eigenvalue algorithm. Each turn clears the product of the first two axes, and then the axes move round by
// one.
fn principal(parameters: tables::BodyParameters) -> Principal {
    var m = math::symmetric(parameters.moments, parameters.products);
    var axes = math::diagonal(vec3f(1.0));
    let least = 1e-6 * math::trace(m);
    for (var turn = 0u; turn < select(0u, JACOBI_ROTATIONS, math::max3(abs(parameters.products)) > least); turn++) {
        let gap = 0.5 * (m[1].y - m[0].x) / least;
        let product = m[0].y / least;
        let tangent = select(0.0, product * math::side_of(gap) / (abs(gap) + length(vec2f(gap, product))), abs(product) > 1.0);
        let c = inverseSqrt(1.0 + tangent * tangent);
        let rotation = mat3x3f(c * tangent, c, 0.0, 0.0, 0.0, 1.0, c, -c * tangent, 0.0);
        m = transpose(rotation) * m * rotation;
        axes *= rotation;
    }
    return Principal(vec3f(m[0].x, m[1].y, m[2].z), axes);
}

fn drag(parameters: tables::BodyParameters, rotation: vec4f, velocity: Motion) -> Motion {
    let own = principal(parameters);
    let axes = math::axes_of(rotation) * own.axes;
    let air = water::parameters();
    let viscosity = air.viscosity;
    let squares = 6.0 * max(own.moments.yzx + own.moments.zxy - own.moments, vec3f()) / parameters.mass;
    let sides = sqrt(squares);
    let diameter = (sides.x + sides.y + sides.z) / 3.0;
    let linear = (velocity.linear - air.wind) * axes;
    let angular = velocity.angular * axes;
    let sliding = 3.0 * math::PI * diameter * viscosity + 0.5 * air.air_density * sides.yzx * sides.zxy * abs(linear);
    let turning = math::PI * diameter * diameter * diameter * viscosity
        + air.air_density / 64.0 * sides * (squares.yzx * squares.yzx + squares.zxy * squares.zxy) * abs(angular);
    // The drag is limited to what would stop the body within the substep.
    return Motion(
        axes * (-linear * min(sliding, vec3f(parameters.mass * settings::substep_rate))),
        axes * (-angular * min(turning, own.moments * settings::substep_rate)),
    );
}
