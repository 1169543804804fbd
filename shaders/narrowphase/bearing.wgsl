// Chooses the points of a *reduced* manifold: one whose faces overlap in a disc or a polygon that four points span only in part.
//
// A body whose weight falls outside those points would tip, though its face bears it. So one point moves to where the
// overlap ends beyond the last step's centre of pressure. And a resting manifold keeps its points. A corner that is left
// out sinks freely; if it were then chosen for its depth, it would push back, and the bodies would rock without end.
import package::common::{math, settings};
import package::common::constants::FAR;
import package::common::tables::CUBOID;
import package::narrowphase::carry::Past;
import package::narrowphase::geometry::Manifold;
import package::narrowphase::outline;
import package::shapes::{atlas, convex, hull, triangle};
import package::shapes::convex::Shape;

// Faces that are turned further from the normal than this, about 6 degrees, do not lie on each other.
const FLUSH_COSINE = 0.995f;
// A centre of pressure within this share of the way to the points' edge is safe.
const SAFE_SHARE = 0.75f;
// A point moves only if that takes the edge out by this share.
const LEAST_GAIN = 0.01f;
// Old points are kept while they span this share of the new ones' area, and lie within this share of the overlap's edge.
const LEAST_AREA = 0.5f;
const MOST_STRAY = 0.25f;

// Two faces that lie on each other.
struct Faces {
    a: Shape,
    b: Shape,
    of_a: outline::Face,
    of_b: outline::Face,
    // A is a triangle that stands for its plane.
    is_plane: bool,
    on_a: vec3f,
    on_b: vec3f,
}

// How far a ray in the plane may go before it crosses a line that has this outward normal and this clearance.
fn until_edge(clearance: f32, out: vec3f, direction: vec3f) -> f32 {
    let rate = dot(out, direction);
    return select(FAR, clearance / rate, rate > 1e-6 * length(out));
}

fn across_hull(shape: Shape, face: outline::Face, origin: vec3f, direction: vec3f) -> f32 {
    let place = hull::place_in_ring(face.id);
    let ring = face.id - place.x;
    let normal = face.normal * shape.axes;
    var last = atlas::floats(ring + place.y - 1u).xyz * convex::scale(shape);
    var nearest = FAR;
    for (var corner = 0u; corner < place.y; corner++) {
        let next = atlas::floats(ring + corner).xyz * convex::scale(shape);
        let out = cross(next - last, normal);
        nearest = min(nearest, until_edge(dot(next - origin, out), out, direction));
        last = next;
    }
    return nearest;
}

// How far a ray from a point on a face goes before it leaves that face.
fn across(shape: Shape, face: outline::Face, start: vec3f, world_direction: vec3f) -> f32 {
    if convex::is_triangle(shape) {
        let out = triangle::outward(shape.axes, triangle::normal_of(shape.axes));
        let point = start - shape.center;
        let first = until_edge(-dot(point, out[0]), out[0], world_direction);
        return min(first, min(until_edge(dot(shape.axes[1] - point, out[1]), out[1], world_direction), until_edge(-dot(point, out[2]), out[2], world_direction)));
    }
    let origin = (start - shape.center) * shape.axes;
    let direction = world_direction * shape.axes;
    if convex::is_hull(shape) {
        return across_hull(shape, face, origin, direction);
    }
    if convex::has_rim(shape) {
        let along = dot(origin.xz, direction.xz);
        return sqrt(max(along * along + shape.size.x * shape.size.x - dot(origin.xz, origin.xz), 0.0)) - along;
    }
    let ways = (shape.size - origin * math::sides_of(direction)) / max(abs(direction), vec3f(1e-6));
    return select(FAR, math::min3(select(ways, vec3f(FAR), math::unit_axis(face.id) > vec3f())), shape.kind == CUBOID);
}

// Where the X axis crosses the lines between pairs of points, at the furthest.
fn crossing(x: vec4f, y: vec4f, other_x: vec4f, other_y: vec4f, valid: vec4<bool>) -> f32 {
    let crosses = valid & (y * other_y <= vec4f()) & (y != other_y);
    return -math::min4(-select(vec4f(), (x * other_y - other_x * y) / select(vec4f(1.0), other_y - y, crosses), crosses));
}

// The point that is nearest in direction to the X axis, among those that are not alone on their side of it. An unused one
// comes first.
fn spare_point(x: vec4f, y: vec4f, used: vec4<bool>) -> vec4<bool> {
    let is_left = y > vec4f();
    let company = select(vec4f(math::sum4(vec4f(used & !is_left))), vec4f(math::sum4(vec4f(used & is_left))), is_left);
    let cosines = x * inverseSqrt(x * x + y * y + 1e-30);
    let scores = select(vec4f(2.0), select(vec4f(-2.0), cosines, company > vec4f(1.0)), used) + vec4f(3e-6, 2e-6, 1e-6, 0.0);
    let best = -math::min4(-scores);
    let first = select(select(select(3u, 2u, scores.z == best), 1u, scores.y == best), 0u, scores.x == best);
    return vec4u(first) == vec4u(0u, 1u, 2u, 3u);
}

// A guess at the centre of pressure of a manifold that has borne no load yet: the point below a centre of mass.
fn under_weight(found: Manifold, center: vec3f) -> vec3f {
    let up = settings::upward();
    let level = dot(up, found.normal);
    return center - select(vec3f(), up * (dot(center - found.points[0], found.normal) / level), abs(level) > 0.5);
}

fn middle_of(points: mat4x3f, used: vec4<bool>) -> vec3f {
    return points * (vec4f(used) / max(math::sum4(vec4f(used)), 1.0));
}

// Twice the area that the points span, in any order. One that is not used counts as the first.
fn area_of(points: mat4x3f, used: vec4<bool>) -> f32 {
    let p = select(vec3f(), points[1] - points[0], used.y);
    let q = select(vec3f(), points[2] - points[0], used.z);
    let r = select(vec3f(), points[3] - points[0], used.w);
    return max(length(cross(p, q - r)), max(length(cross(q, p - r)), length(cross(r, p - q))));
}

// Where the overlap ends, on the way from `middle` past `aim`.
struct End {
    // On B.
    point: vec3f,
    gap: f32,
    way: f32,
    // The way to the aim.
    aimed: f32,
}

fn end_towards(faces: Faces, normal: vec3f, middle: vec3f, aim: vec3f) -> End {
    let offset = aim - middle - normal * dot(aim - middle, normal);
    let direction = offset * inverseSqrt(max(dot(offset, offset), 1e-30));
    let way = min(select(across(faces.a, faces.of_a, middle, direction), FAR, faces.is_plane), across(faces.b, faces.of_b, middle, direction));
    let level = middle + direction * min(way, 1e12);
    let to_a = dot(faces.on_a - level, faces.of_a.normal) / dot(normal, faces.of_a.normal);
    let to_b = dot(faces.on_b - level, faces.of_b.normal) / dot(normal, faces.of_b.normal);
    return End(level + normal * to_b, to_b - to_a, way, length(offset));
}

// The old points, where the faces now are; or `found`, if they no longer fit the overlap.
fn kept(found: Manifold, faces: Faces, past: Past) -> Manifold {
    let normal = select(faces.of_a.normal, -faces.of_b.normal, dot(faces.of_a.normal + faces.of_b.normal, past.normal) < 0.0);
    let middle = middle_of(past.points, past.used);
    var result = Manifold(normal, found.distance, past.points, select(vec4f(FAR), vec4f(), past.used), past.ids);
    var fits = true;
    for (var point = 0u; point < 4u; point++) {
        let end = end_towards(faces, normal, middle, result.points[0]);
        let is_used = result.gaps.x < FAR;
        fits = fits && (!is_used || abs(end.way - end.aimed) <= MOST_STRAY * end.aimed);
        result.points = mat4x3f(result.points[1], result.points[2], result.points[3], select(middle, end.point, is_used));
        result.gaps = vec4f(result.gaps.yzw, select(FAR, end.gap, is_used));
    }
    if fits {
        return result;
    }
    return found;
}

// The points as seen from their middle, with the X axis towards the centre of pressure.
struct View {
    middle: vec3f,
    x: vec4f,
    y: vec4f,
    // Where that axis leaves the points' outline.
    edge: f32,
    is_safe: bool,
}

fn view_of(found: Manifold, pressed: vec3f) -> View {
    let used = found.gaps < vec4f(FAR);
    let middle = middle_of(found.points, used);
    let offset = pressed - middle - found.normal * dot(pressed - middle, found.normal);
    let direction = offset * inverseSqrt(max(dot(offset, offset), 1e-30));
    let offsets = found.points - mat4x3f(middle, middle, middle, middle);
    let x = direction * offsets;
    let y = cross(found.normal, direction) * offsets;
    let edge = max(crossing(x, y, x.yzwx, y.yzwx, used & used.yzwx), crossing(x, y, x.zwxy, y.zwxy, used & used.zwxy));
    return View(middle, x, y, edge, math::sum4(vec4f(used)) < 3.0 || length(offset) <= SAFE_SHARE * edge);
}

fn under_load(found: Manifold, faces: Faces, pressed: vec3f, slop: f32) -> Manifold {
    let view = view_of(found, pressed);
    if view.is_safe {
        return found;
    }
    let end = end_towards(faces, found.normal, view.middle, pressed);
    // A face that lands at a tilt needs its deepest point.
    let gains = end.way > (1.0 + LEAST_GAIN) * view.edge && end.way < FAR;
    let moves = spare_point(view.x, view.y, found.gaps < vec4f(FAR)) & (found.gaps >= vec4f(end.gap - slop)) & vec4<bool>(gains);
    var result = found;
    result.points = mat4x3f(
        select(found.points[0], end.point, moves.x), select(found.points[1], end.point, moves.y),
        select(found.points[2], end.point, moves.z), select(found.points[3], end.point, moves.w),
    );
    result.gaps = select(found.gaps, vec4f(end.gap), moves);
    return result;
}

fn choose(found: Manifold, a: Shape, b: Shape, is_plane: bool, past: Past, slop: f32) -> Manifold {
    let keeps = past.rests && area_of(past.points, past.used) >= LEAST_AREA * area_of(found.points, found.gaps < vec4f(FAR));
    if found.gaps.x >= FAR || (!keeps && view_of(found, past.pressed).is_safe) {
        return found;
    }
    let of_a = outline::face_towards(a, found.normal);
    let of_b = outline::face_towards(b, -found.normal);
    if min(dot(of_a.normal, found.normal), -dot(of_b.normal, found.normal)) < FLUSH_COSINE {
        return found;
    }
    let faces = Faces(a, b, of_a, of_b, is_plane, found.points[0] - found.normal * found.gaps.x, found.points[0]);
    var result = found;
    if keeps {
        result = kept(found, faces, past);
    }
    return under_load(result, faces, past.pressed, slop);
}
