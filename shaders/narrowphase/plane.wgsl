// A plane against rounded shapes and cuboids, in closed form.
import package::common::math;
import package::common::constants::FAR;
import package::narrowphase::geometry::{IDS_IN_ORDER, Manifold};
import package::shapes::convex::Shape;

fn against_rounded(plane: Shape, rounded: Shape) -> Manifold {
    let normal = plane.axes * plane.size;
    let middle = rounded.center - normal * rounded.radius;
    let half = rounded.axes[1] * rounded.size.y;
    let gap = dot(middle - plane.center, normal);
    let rise = dot(half, normal);
    let gaps = vec4f(gap - rise, select(FAR, gap + rise, rounded.size.y > 0.0), FAR, FAR);
    return Manifold(normal, gap - abs(rise), mat4x3f(middle - half, middle + half, middle, middle), gaps, IDS_IN_ORDER);
}

// The points are the corners of the cuboid's face that is turned most towards the plane.
fn against_cuboid(plane: Shape, cuboid: Shape) -> Manifold {
    let normal = plane.axes * plane.size;
    let axis = math::largest_axis(abs(normal * cuboid.axes));
    let axes = math::column_last(axis, cuboid.axes);
    let half = math::axis_last(axis, cuboid.size);
    let side = math::side_of(dot(normal, axes[2]));
    let face = cuboid.center - axes[2] * (side * half.z);
    let p = axes[0] * half.x;
    let q = axes[1] * half.y;
    // Opposite corners follow each other, so that the solver's second impulse undoes the tilt of its first.
    let offsets = mat4x3f(p + q, -p - q, p - q, q - p);
    let gaps = dot(face - plane.center, normal) + normal * offsets;
    let ids = IDS_IN_ORDER | (axis << 16u) | (u32(side > 0.0) << 18u);
    return Manifold(normal, math::min4(gaps), mat4x3f(face, face, face, face) + offsets, gaps, ids);
}
