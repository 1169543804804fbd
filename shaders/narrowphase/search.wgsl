// Finds the axis along which two convex shapes are furthest apart, or overlap least.
//
// This is GJK on the Minkowski difference A - B. It aims not at the origin, but at a point on the best axis so far that
// always lies a little outside the difference. So it works for shapes that overlap too, where it finds a local minimum
// of depth, and it needs no arrays. Ross Nordby's depth refiner in BEPUphysics aims in a like way.
import package::common::math;
import package::common::constants::FAR;
import package::narrowphase::geometry::Tolerances;
import package::shapes::convex;
import package::shapes::convex::Shape;

const ITERATIONS = 32u;
// In ties: how far outside the aim stays, and the error at which the search ends.
const STAND_OFF = 10.0f;
const PRECISION = 0.02f;

struct Axis {
    // From A to B.
    normal: vec3f,
    gap: f32,
    // The nearest point of B's surface.
    point: vec3f,
}

// A point of the simplex: the offset from there to the aim, and the barycentric weights of the three older corners.
struct Nearest {
    offset: vec3f,
    weights: vec3f,
    square: f32,
}

fn nearer(a: Nearest, b: Nearest) -> Nearest {
    let wins = b.square < a.square;
    return Nearest(select(a.offset, b.offset, wins), select(a.weights, b.weights, wins), min(a.square, b.square));
}

// Vectors start at the newest corner.
fn on_edge(aim: vec3f, edge: vec3f, which: vec3f) -> Nearest {
    let share = saturate(dot(aim, edge) / max(dot(edge, edge), 1e-30));
    let offset = aim - edge * share;
    return Nearest(offset, which * share, dot(offset, offset));
}

fn on_face(aim: vec3f, first: vec3f, second: vec3f, which_first: vec3f, which_second: vec3f) -> Nearest {
    let normal = cross(first, second);
    let size = dot(normal, normal);
    let scaled = normal / max(size, 1e-36);
    let across = cross(scaled, aim);
    let shares = vec2f(dot(across, second), -dot(across, first));
    let offset = scaled * dot(normal, aim);
    let inside = min(shares.x, shares.y) >= 0.0 && shares.x + shares.y <= 1.0 && size > 1e-10 * dot(first, first) * dot(second, second);
    return Nearest(offset, which_first * shares.x + which_second * shares.y, select(FAR, dot(offset, offset), inside));
}

fn on_simplex(aim: vec3f, edges: mat3x3f) -> Nearest {
    let unit = math::diagonal(vec3f(1.0));
    var best = nearer(on_face(aim, edges[0], edges[1], unit[0], unit[1]), on_face(aim, edges[0], edges[2], unit[0], unit[2]));
    best = nearer(nearer(best, on_face(aim, edges[1], edges[2], unit[1], unit[2])), on_edge(aim, edges[0], unit[0]));
    return nearer(nearer(best, on_edge(aim, edges[1], unit[1])), on_edge(aim, edges[2], unit[2]));
}

fn thrice(point: vec3f) -> mat3x3f {
    return mat3x3f(point, point, point);
}

// Drops the oldest corner that has no weight.
fn renewed(corners: mat3x3f, newest: vec3f, weights: vec3f) -> mat3x3f {
    let keeps_last = weights.z > 0.0;
    return mat3x3f(newest, select(corners[0], corners[1], keeps_last && weights.y > 0.0), select(corners[1], corners[2], keeps_last));
}

// Beyond the tolerances' reach, the gap is only a lower bound.
fn descend(a: Shape, b: Shape, guess: vec3f, tolerances: Tolerances) -> Axis {
    let radii = a.radius + b.radius;
    var best = Axis(guess, -FAR, vec3f());
    var direction = guess;
    var corners = mat3x3f();
    var on_b = mat3x3f();
    var reached = -FAR;
    var iteration = 0u;
    var is_done = false;
    loop {
        let point = convex::support(b, -direction);
        let corner = convex::support(a, direction) - point;
        let gap = -dot(corner, direction);
        let error = PRECISION * tolerances.tie + 4e-7 * math::max3(abs(corner));
        let stalled = -gap - reached < 0.1 * error && gap < best.gap + 0.1 * error;
        best.normal = select(best.normal, direction, gap > best.gap);
        best.gap = max(best.gap, gap);
        if iteration == 0u {
            corners = thrice(corner);
            on_b = thrice(point);
        }
        let clearance = max(best.gap, STAND_OFF * tolerances.tie);
        let aim = best.normal * (clearance - best.gap);
        let nearest = on_simplex(aim - corner, corners - thrice(corner));
        best.point = point + (on_b - thrice(point)) * nearest.weights;
        corners = renewed(corners, corner, nearest.weights);
        on_b = renewed(on_b, point, nearest.weights);
        let away = sqrt(nearest.square);
        direction = nearest.offset / max(away, 1e-20);
        reached = dot(aim, direction) - away;
        iteration++;
        is_done = !(away - clearance > error) || stalled || best.gap - radii > tolerances.reach || iteration == ITERATIONS;
        continuing {
            break if is_done;
        }
    }
    return Axis(best.normal, best.gap - radii, best.point - best.normal * b.radius);
}
