// Support features, here called *outlines*: the face, segment or point that a convex shape turns towards another.
import package::variant;
import package::common::math;
import package::common::constants::NONE;
import package::common::tables::{CONE, CUBOID, ROUNDED};
import package::shapes::{atlas, convex, hull, triangle};
import package::shapes::convex::Shape;

// A disc that clips another outline has this many corners.
const DISC_CORNERS = 12u;
const DISC = NONE;
// A triangle that is turned less than this towards the other shape shows its edge.
const LEAST_FACING = 0.7f;

// The normal is zero if the shape shows no face.
struct Face {
    normal: vec3f,
    id: u32,
}

struct Outline {
    // The corners in order, with repeats if there are fewer than four. If there are more, these four are well spread.
    corners: mat4x3f,
    // A face's normal, or a direction square to a segment.
    normal: vec3f,
    count: u32,
    // Where to find more than four corners: the quad of a hull face's first corner, or DISC.
    ring: u32,
    id: u32,
}

fn face_towards(shape: Shape, direction: vec3f) -> Face {
    let d = direction * shape.axes;
    var local = vec3f();
    var id = 0u;
    if variant::CUBOIDS && shape.kind == CUBOID {
        id = math::largest_axis(abs(d));
        local = math::unit_axis(id) * math::sides_of(d);
    } else if convex::has_rim(shape) {
        let slant = select(vec2f(1.0, 0.0), normalize(vec2f(2.0 * shape.size.y, shape.size.x)), shape.kind == CONE);
        let cap = select(math::side_of(d.y), -1.0, shape.kind == CONE);
        local.y = select(0.0, cap, cap * d.y > dot(slant, vec2f(length(d.xz), d.y)));
    } else if convex::is_hull(shape) {
        let found = hull::face(shape.detail.x, shape.detail.y, d);
        local = found.vector;
        id = found.link;
    }
    var normal = shape.axes * select(local, shape.size, convex::is_plane(shape));
    if convex::is_triangle(shape) {
        let own = triangle::normal_of(shape.axes);
        normal = own * select(0.0, math::side_of(dot(own, direction)), abs(dot(own, direction)) > LEAST_FACING);
    }
    return Face(normal, id);
}

// This and the other `of_` functions give corners in the shape's frame.
fn of_cuboid(shape: Shape, face: Face) -> Outline {
    let middle = math::unit_axis(face.id) * math::sides_of(face.normal * shape.axes) * shape.size;
    let p = math::unit_axis(face.id).zxy * shape.size;
    let q = math::unit_axis(face.id).yzx * shape.size;
    let id = 2u * face.id + u32(dot(middle, vec3f(1.0)) > 0.0);
    return Outline(mat4x3f(middle + p + q, middle - p + q, middle - p - q, middle + p - q), face.normal, 4u, 0u, id);
}

fn segment(first: vec3f, second: vec3f, id: u32) -> Outline {
    return Outline(mat4x3f(first, second, second, first), vec3f(), select(2u, 1u, all(first == second)), 0u, id);
}

fn of_rim(shape: Shape, face: Face, d: vec3f, tie: f32) -> Outline {
    let half = vec3f(0.0, shape.size.y, 0.0);
    let rim = convex::outward(d) * shape.size.x;
    if all(face.normal == vec3f()) {
        return segment(rim - half, select(rim + half, half, shape.kind == CONE), 2u);
    }
    // A level disc keeps the same corners, so that they keep their warm start.
    let p = select(vec3f(shape.size.x, 0.0, 0.0), rim, dot(rim, d) > 0.1 * tie);
    let q = vec3f(-p.z, 0.0, p.x);
    let middle = half * math::side_of(d.y);
    return Outline(mat4x3f(middle + p, middle + q, middle - p, middle - q), face.normal, DISC_CORNERS, DISC, u32(d.y > 0.0));
}

fn of_hull(shape: Shape, face: Face, direction: vec3f, tie: f32) -> Outline {
    let place = hull::place_in_ring(face.id);
    let ring = face.id - place.x;
    let count = place.y;
    let is_tilted = length(cross(face.normal, direction)) * math::max3(shape.size) > 0.1 * tie;
    let start = select(0u, place.x, count > 4u && is_tilted);
    let steps = start + select(vec4u(0u, 1u, 2u, 3u), (vec4u(0u, 1u, 2u, 3u) * count + 1u) / 4u, count > 4u);
    let quads = ring + select(steps, steps - count, steps >= vec4u(count));
    let corners = mat4x3f(atlas::floats(quads.x).xyz, atlas::floats(quads.y).xyz, atlas::floats(quads.z).xyz, atlas::floats(quads.w).xyz);
    return Outline(corners * convex::scale(shape), face.normal, count, ring, ring - shape.detail.x + start);
}

fn of_triangle(face: Face, d: vec3f) -> Outline {
    let unit = math::diagonal(vec3f(1.0));
    if any(face.normal != vec3f()) {
        return Outline(mat4x3f(unit[0], unit[1], unit[2], unit[0]), face.normal, 3u, 0u, 3u);
    }
    let lowest = math::largest_axis(-d);
    return segment(math::unit_axis(lowest).zxy, math::unit_axis(lowest).yzx, lowest);
}

fn towards(shape: Shape, face: Face, direction: vec3f, tie: f32) -> Outline {
    let d = direction * shape.axes;
    var result = segment(-shape.size, shape.size, 0u);
    if variant::CUBOIDS && shape.kind == CUBOID {
        result = of_cuboid(shape, face);
    } else if convex::has_rim(shape) {
        result = of_rim(shape, face, d, tie);
    } else if convex::is_hull(shape) {
        result = of_hull(shape, face, direction, tie);
    } else if convex::is_triangle(shape) {
        result = of_triangle(face, d);
    } else if convex::is_plane(shape) {
        result = Outline(mat4x3f(), face.normal, 0u, 0u, 0u);
    } else if variant::CURVES && shape.kind != ROUNDED {
        let tip = shape.size * normalize(d * shape.size);
        result = segment(tip, tip, 0u);
    }
    let origin = shape.center + direction * shape.radius;
    result.corners = mat4x3f(origin, origin, origin, origin) + shape.axes * result.corners;
    if result.count == 2u {
        let along = result.corners[1] - result.corners[0];
        let square = cross(cross(along, direction), along);
        result.normal = square * inverseSqrt(max(dot(square, square), 1e-36));
    }
    return result;
}
