// Small vector, matrix and quaternion helpers. Quaternions are x, y, z, w.
import package::common::bindings::params;

const PI = 3.14159265f;
const TAU = 6.2831853f;
const NO_ROTATION = vec4f(0.0, 0.0, 0.0, 1.0);

// What rotating by `q` adds to `v`. The result keeps its precision when the rotation is small.
fn rotation_change(q: vec4f, v: vec3f) -> vec3f {
    let twice = 2.0 * cross(q.xyz, v);
    return q.w * twice + cross(q.xyz, twice);
}

fn rotate(q: vec4f, v: vec3f) -> vec3f {
    return v + rotation_change(q, v);
}

fn conjugate(q: vec4f) -> vec4f {
    return vec4f(-q.xyz, q.w);
}

// The rotation `b`, then `a`.
fn compose(a: vec4f, b: vec4f) -> vec4f {
    return vec4f(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

fn axes_of(q: vec4f) -> mat3x3f {
    let twice = 2.0 * q.xyz;
    let square = twice * q.xyz;
    let mixed = twice * q.yzx;
    let spin = twice * q.w;
    return mat3x3f(
        1.0 - square.y - square.z, mixed.x + spin.z, mixed.z - spin.y,
        mixed.x - spin.z, 1.0 - square.z - square.x, mixed.y + spin.x,
        mixed.z + spin.y, mixed.y - spin.x, 1.0 - square.x - square.y,
    );
}

// The quaternion of a rotation vector. Built-in sin and cos may be off by 2^-11, so up to 3 rad it sums their series.
fn exponential(turn: vec3f) -> vec4f {
    let half = 0.5 * turn;
    let s = dot(half, half);
    if s > 2.25 {
        let angle = sqrt(s);
        return normalize(vec4f(half * (sin(angle) / angle), cos(angle)));
    }
    return sine_and_cosine(half);
}

// Like `exponential`, for up to a whole turn, but with no built-in sin or cos: it squares half the rotation.
fn exact_exponential(turn: vec3f) -> vec4f {
    let q = sine_and_cosine(0.25 * turn);
    return vec4f(2.0 * q.w * q.xyz, q.w * q.w - dot(q.xyz, q.xyz));
}

fn sine_and_cosine(half: vec3f) -> vec4f {
    let s = dot(half, half);
    let sinc = 1.0 + s * (-1.0 / 6.0 + s * (1.0 / 120.0 + s * (-1.0 / 5040.0 + s * (1.0 / 362880.0))));
    let cosine = 1.0 + s * (-0.5 + s * (1.0 / 24.0 + s * (-1.0 / 720.0 + s * (1.0 / 40320.0 - s * (1.0 / 3628800.0)))));
    return vec4f(half * sinc, cosine);
}

// The rotation vector of a unit quaternion, the short way round. Built-in atan2 is as loose as sin, so the tangent's
// angle is halved until its series is short.
fn logarithm(rotation: vec4f) -> vec3f {
    let q = rotation * side_of(rotation.w);
    let quarter = q.xyz / (1.0 + q.w);
    let eighth = quarter / (1.0 + sqrt(1.0 + dot(quarter, quarter)));
    let sixteenth = eighth / (1.0 + sqrt(1.0 + dot(eighth, eighth)));
    let s = dot(sixteenth, sixteenth);
    return sixteenth * 16.0 * (1.0 + s * (-1.0 / 3.0 + s * (0.2 + s * (-1.0 / 7.0 + s * (1.0 / 9.0)))));
}

// Like atan2, but as exact as `logarithm`.
fn angle_of(y: f32, x: f32) -> f32 {
    let unit = vec2f(y, x) * inverseSqrt(max(x * x + y * y, 1e-30));
    return 0.5 * logarithm(vec4f(unit.x, 0.0, 0.0, unit.y)).x + select(0.0, side_of(y) * PI, x < 0.0);
}

// The matrix of `a * dot(b, ...)`.
fn outer(a: vec3f, b: vec3f) -> mat3x3f {
    return mat3x3f(a * b.x, a * b.y, a * b.z);
}

fn trace(m: mat3x3f) -> f32 {
    return m[0].x + m[1].y + m[2].z;
}

// `mixed` is xy, xz, yz.
fn symmetric(main: vec3f, mixed: vec3f) -> mat3x3f {
    return mat3x3f(main.x, mixed.x, mixed.y, mixed.x, main.y, mixed.z, mixed.y, mixed.z, main.z);
}

fn diagonal(main: vec3f) -> mat3x3f {
    return symmetric(main, vec3f());
}

// The matrix of `cross(v, ...)`.
fn skew(v: vec3f) -> mat3x3f {
    return mat3x3f(0.0, v.z, -v.y, -v.z, 0.0, v.x, v.y, -v.x, 0.0);
}

// The matrix must have a positive trace. That is divided out first, since a small part's determinant would underflow.
fn inverse(matrix: mat3x3f) -> mat3x3f {
    let scale = 1.0 / trace(matrix);
    let m = matrix * scale;
    let rows = mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return transpose(rows) * (scale / dot(m[0], rows[0]));
}

// Solves a positive definite system by Cholesky's method. Unlike `inverse`, it stays precise if one direction is far
// stiffer.
fn solve(m: mat3x3f, given: vec3f) -> vec3f {
    let first = m[0].yz / m[0].x;
    let rest = m[1].yz - first * m[0].y;
    let second = rest.y / rest.x;
    let left = given.yz - first * given.x;
    let z = (left.y - second * left.x) / (m[2].z - first.y * m[0].z - second * rest.y);
    let y = left.x / rest.x - second * z;
    return vec3f(given.x / m[0].x - dot(first, vec2f(y, z)), y, z);
}

fn absolute(m: mat3x3f) -> mat3x3f {
    return mat3x3f(abs(m[0]), abs(m[1]), abs(m[2]));
}

// Two tangents and the unit normal, right-handed (Duff et al. 2017).
fn frame_around(n: vec3f) -> mat3x3f {
    let side = side_of(n.z);
    let a = -1.0 / (side + n.z);
    let b = n.x * n.y * a;
    return mat3x3f(vec3f(1.0 + side * n.x * n.x * a, side * b, -side * n.x), vec3f(b, side + n.y * n.y * a, -n.y), n);
}

// Like `sign`, but never zero.
fn side_of(x: f32) -> f32 {
    return select(1.0, -1.0, x < 0.0);
}

fn sides_of(v: vec3f) -> vec3f {
    return select(vec3f(1.0), vec3f(-1.0), v < vec3f());
}

fn max3(v: vec3f) -> f32 {
    return max(max(v.x, v.y), v.z);
}

fn min3(v: vec3f) -> f32 {
    return min(min(v.x, v.y), v.z);
}

fn min4(v: vec4f) -> f32 {
    return min(min(v.x, v.y), min(v.z, v.w));
}

fn sum4(v: vec4f) -> f32 {
    return (v.x + v.y) + (v.z + v.w);
}

fn largest_axis(v: vec3f) -> u32 {
    return select(select(0u, 1u, v.y > v.x), 2u, v.z > max(v.x, v.y));
}

fn unit_axis(axis: u32) -> vec3f {
    return vec3f(vec3u(axis) == vec3u(0u, 1u, 2u));
}

// Indexing by a run-time value sends a vector through memory. Selecting keeps it in registers.
fn choose(axis: u32, x: vec3f, y: vec3f, z: vec3f) -> vec3f {
    return select(select(x, y, axis == 1u), z, axis == 2u);
}

fn either(first: mat3x3f, second: mat3x3f, use_second: bool) -> mat3x3f {
    return mat3x3f(select(first[0], second[0], use_second), select(first[1], second[1], use_second), select(first[2], second[2], use_second));
}

// Cycles the components so that `axis` comes last.
fn axis_last(axis: u32, v: vec3f) -> vec3f {
    return choose(axis, v.yzx, v.zxy, v);
}

fn column_last(axis: u32, m: mat3x3f) -> mat3x3f {
    return mat3x3f(choose(axis, m[1], m[2], m[0]), choose(axis, m[2], m[0], m[1]), choose(axis, m[0], m[1], m[2]));
}

// Goes by the exponent bits, because fast-math compilers remove `x != x`. They also take the result of any arithmetic to be
// finite. So values are tested as they were loaded where that is possible, and the mask has a zero that no compiler knows.
fn is_finite(v: vec3f) -> bool {
    let exponent = vec3u(0x7f800000u | (params.substeps >> 31u));
    return all((bitcast<vec3u>(v) & exponent) != exponent);
}

fn is_positive_definite(m: mat3x3f) -> bool {
    let main = vec3f(m[0].x, m[1].y, m[2].z);
    let cosines = vec3f(m[0].y, m[0].z, m[1].z) * inverseSqrt(main.xxy) * inverseSqrt(main.yzz);
    return min3(main) >= 1e-24 && abs(cosines.x) < 1.0 && dot(cosines, cosines) < 1.0 + 2.0 * cosines.x * cosines.y * cosines.z;
}
