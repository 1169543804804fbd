// Spatial (6D) vector algebra in world axes. A `Response` here is any symmetric 6 x 6 matrix: an inertia or its
// inverse.
//
// Products are fused with their sums by hand. A software driver does not do that, and a tree's time goes by its
// instruction count.
import package::common::math;
import package::state::node::{Motion, Response};

fn scale(motion: Motion, factor: f32) -> Motion {
    return Motion(motion.linear * factor, motion.angular * factor);
}

fn plus_scaled(base: Motion, motion: Motion, factor: f32) -> Motion {
    return Motion(fma(motion.linear, vec3f(factor), base.linear), fma(motion.angular, vec3f(factor), base.angular));
}

fn plus_cross(base: vec3f, a: vec3f, b: vec3f) -> vec3f {
    return fma(a.yzx, b.zxy, fma(-a.zxy, b.yzx, base));
}

fn plus_product(base: vec3f, m: mat3x3f, v: vec3f) -> vec3f {
    return fma(m[2], v.zzz, fma(m[1], v.yyy, fma(m[0], v.xxx, base)));
}

fn product(m: mat3x3f, v: vec3f) -> vec3f {
    return fma(m[2], v.zzz, fma(m[1], v.yyy, m[0] * v.x));
}

fn inner(a: Motion, b: Motion) -> f32 {
    let first = fma(a.linear.z, b.linear.z, fma(a.linear.y, b.linear.y, a.linear.x * b.linear.x));
    return fma(a.angular.z, b.angular.z, fma(a.angular.y, b.angular.y, fma(a.angular.x, b.angular.x, first)));
}

fn either(a: Motion, b: Motion, second: bool) -> Motion {
    return Motion(select(a.linear, b.linear, second), select(a.angular, b.angular, second));
}

fn either_block(a: mat3x3f, b: mat3x3f, second: bool) -> mat3x3f {
    return mat3x3f(select(a[0], b[0], second), select(a[1], b[1], second), select(a[2], b[2], second));
}

fn either_matrix(a: Response, b: Response, second: bool) -> Response {
    return Response(either_block(a.linear, b.linear, second), either_block(a.angular, b.angular, second), either_block(a.coupling, b.coupling, second));
}

// The linear components are 0 to 2, and the angular ones 3 to 5.
fn unit(index: u32) -> Motion {
    return Motion(math::unit_axis(index), math::unit_axis(index - 3u));
}

fn component(motion: Motion, index: u32) -> f32 {
    let half = select(motion.linear, motion.angular, index >= 3u);
    return select(select(half.x, half.y, index % 3u == 1u), half.z, index % 3u == 2u);
}

fn column(m: Response, index: u32) -> Motion {
    let axis = index % 3u;
    let rows = transpose(m.coupling);
    return either(
        Motion(math::choose(axis, m.linear[0], m.linear[1], m.linear[2]), math::choose(axis, m.coupling[0], m.coupling[1], m.coupling[2])),
        Motion(math::choose(axis, rows[0], rows[1], rows[2]), math::choose(axis, m.angular[0], m.angular[1], m.angular[2])),
        index >= 3u,
    );
}

// Moves an impulse from the end of `arm` to its start.
fn impulse_about(impulse: Motion, arm: vec3f) -> Motion {
    return Motion(impulse.linear, plus_cross(impulse.angular, arm, impulse.linear));
}

fn apply(m: Response, x: Motion) -> Motion {
    return Motion(
        plus_product(product(transpose(m.coupling), x.angular), m.linear, x.linear),
        plus_product(product(m.angular, x.angular), m.coupling, x.linear),
    );
}

fn sum(a: Response, b: Response) -> Response {
    return Response(a.linear + b.linear, a.angular + b.angular, a.coupling + b.coupling);
}

fn plus_dyad(m: mat3x3f, a: vec3f, b: vec3f) -> mat3x3f {
    return mat3x3f(fma(a, b.xxx, m[0]), fma(a, b.yyy, m[1]), fma(a, b.zzz, m[2]));
}

// Adds the matrix of `a * inner(b, ...)`. The caller sees to it that the result is symmetric.
fn plus_outer(m: Response, a: Motion, b: Motion) -> Response {
    return Response(plus_dyad(m.linear, a.linear, b.linear), plus_dyad(m.angular, a.angular, b.angular), plus_dyad(m.coupling, a.angular, b.linear));
}

// Adds the matrix of `cross(arm, m * ...)`.
fn plus_crossed(base: mat3x3f, arm: vec3f, m: mat3x3f) -> mat3x3f {
    return mat3x3f(plus_cross(base[0], arm, m[0]), plus_cross(base[1], arm, m[1]), plus_cross(base[2], arm, m[2]));
}

// Adds the inertia of a point mass.
fn plus_point(inertia: mat3x3f, mass: f32, place: vec3f) -> mat3x3f {
    let moment = mass * place;
    let main = fma(moment.yzx, place.yzx, fma(moment.zxy, place.zxy, vec3f(inertia[0].x, inertia[1].y, inertia[2].z)));
    return math::symmetric(main, fma(-moment.xxy, place.yzz, vec3f(inertia[0].y, inertia[0].z, inertia[1].z)));
}

// Moves an inertia from the end of `arm` to its start.
fn inertia_about(m: Response, arm: vec3f) -> Response {
    let coupling = plus_crossed(m.coupling, arm, m.linear);
    let half = plus_crossed(m.angular, arm, transpose(coupling));
    return Response(m.linear, plus_crossed(transpose(half), arm, transpose(m.coupling)), coupling);
}

// Moves an inverse inertia from the start of `arm` to its end.
fn response_at(m: Response, arm: vec3f) -> Response {
    let coupling = transpose(plus_crossed(transpose(m.coupling), -arm, m.angular));
    let half = plus_crossed(m.linear, -arm, m.coupling);
    return Response(plus_crossed(transpose(half), -arm, coupling), m.angular, coupling);
}

// Projects a matrix onto some linear and some angular directions, which are the columns of the two arguments.
fn along(m: Response, linear: mat3x3f, angular: mat3x3f) -> Response {
    let rows = transpose(angular);
    return Response(transpose(linear) * (m.linear * linear), rows * (m.angular * angular), rows * (m.coupling * linear));
}

fn inverse(m: Response) -> Response {
    let linear = math::inverse(m.linear);
    let lever = m.coupling * linear;
    let angular = math::inverse(m.angular - lever * transpose(m.coupling));
    let coupling = angular * lever;
    return Response(linear + transpose(lever) * coupling, angular, coupling * -1.0);
}

// The scale of the linear and of the angular part. On a hinge's axis the linear part is only rounding, so it borrows
// from the angular part over `arm`.
fn sizes(m: Response, arm: vec3f) -> vec2f {
    let angular = math::trace(m.angular);
    return vec2f(math::trace(m.linear) + 0.01 * dot(arm, arm) * angular, angular);
}
