// Placed convex shapes, and their support functions.
import package::variant;
import package::common::math;
import package::common::tables::{CONE, CUBOID, CYLINDER, ELLIPSOID, HULL, PLANE, TRIANGLE};
import package::shapes::hull;

struct Shape {
    kind: u32,
    center: vec3f,
    // A triangle has its corners here, from `center`.
    axes: mat3x3f,
    // Half extents, a plane's normal, or whether a triangle is two-sided.
    size: vec3f,
    radius: f32,
    // A hull's record, the side of its cube map and its scale; or what `triangle.wgsl` knows of each edge.
    detail: vec3u,
}

fn is_plane(shape: Shape) -> bool {
    // A mesh or a height field acts as a plane where it is flat. So does a height field to a shape that is buried in
    // it.
    return (variant::PLANES || variant::SURFACES) && shape.kind == PLANE;
}

fn is_hull(shape: Shape) -> bool {
    return variant::HULLS && shape.kind == HULL;
}

// Of the record of a hull or a whole mesh.
fn scale(shape: Shape) -> f32 {
    return select(1.0, bitcast<f32>(shape.detail.z), variant::VARIANTS);
}

fn is_triangle(shape: Shape) -> bool {
    return variant::SURFACES && shape.kind == TRIANGLE;
}

fn is_two_sided(shape: Shape) -> bool {
    return shape.size.x != 0.0;
}

// A cylinder or a cone.
fn has_rim(shape: Shape) -> bool {
    return variant::CURVES && (shape.kind == CYLINDER || shape.kind == CONE);
}

// The unit vector square to Y that is nearest a direction.
fn outward(direction: vec3f) -> vec3f {
    let square = dot(direction.xz, direction.xz);
    return select(vec3f(1.0, 0.0, 0.0), vec3f(direction.x, 0.0, direction.z) * inverseSqrt(max(square, 1e-24)), square > 1e-24);
}

// The furthest point in a direction, leaving out the radius. Not for planes.
fn support(shape: Shape, direction: vec3f) -> vec3f {
    let d = direction * shape.axes;
    var point = math::sides_of(d) * shape.size;
    if variant::CURVES {
        let rim = outward(d) * shape.size.x;
        let base = rim - vec3f(0.0, shape.size.y, 0.0);
        let stretched = d * shape.size;
        point = select(point, vec3f(rim.x, point.y, rim.z), shape.kind == CYLINDER);
        point = select(point, select(vec3f(0.0, shape.size.y, 0.0), base, dot(base, d) > stretched.y), shape.kind == CONE);
        point = select(point, shape.size * stretched * inverseSqrt(max(dot(stretched, stretched), 1e-36)), shape.kind == ELLIPSOID);
    }
    point = select(point, math::unit_axis(math::largest_axis(d)), is_triangle(shape));
    if is_hull(shape) {
        point = hull::vertex(shape.detail.x, shape.detail.y, d).vector * scale(shape);
    }
    return shape.center + shape.axes * point;
}

// The separation of B from A along a unit vector.
fn gap_along(a: Shape, b: Shape, axis: vec3f) -> f32 {
    return dot(support(b, -axis) - support(a, axis), axis) - a.radius - b.radius;
}

// Crops a cuboid to about `range` around a point. The far corners of a floor would cost GJK its precision.
fn cropped(shape: Shape, near: vec3f, range: f32) -> Shape {
    var result = shape;
    if variant::CUBOIDS && shape.kind == CUBOID {
        let local = (near - shape.center) * shape.axes;
        let nearest = clamp(local, -shape.size, shape.size);
        let kept = range + math::min3(shape.size - abs(nearest));
        let low = max(nearest - kept, -shape.size);
        let high = min(nearest + kept, shape.size);
        result.center += shape.axes * (0.5 * (low + high));
        result.size = 0.5 * (high - low);
    }
    return result;
}

fn either(first: Shape, second: Shape, use_second: bool) -> Shape {
    return Shape(
        select(first.kind, second.kind, use_second),
        select(first.center, second.center, use_second),
        math::either(first.axes, second.axes, use_second),
        select(first.size, second.size, use_second),
        select(first.radius, second.radius, use_second),
        select(first.detail, second.detail, use_second),
    );
}
