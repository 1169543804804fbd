// The signed distance of a point from a convex part of a collider, with its gradient.
import package::variant;
import package::common::{math, tables};
import package::common::constants::FAR;
import package::narrowphase::geometry::Tolerances;
import package::query::probes;
import package::shapes::{convex, triangle};
import package::shapes::convex::Shape;

// This and the `from_` functions give a wall's normal, and its distance from the particle, which is at the origin.
// `offset` leads from the shape's nearest point to the particle.
fn away(offset: vec3f, fallback: vec3f) -> vec4f {
    let square = dot(offset, offset);
    return vec4f(select(fallback, offset * inverseSqrt(max(square, 1e-30)), square > 1e-30), sqrt(square));
}

fn from_cuboid(shape: Shape) -> vec4f {
    let local = -shape.center * shape.axes;
    let beyond = abs(local) - shape.size;
    let found = away(max(beyond, vec3f()), math::unit_axis(math::largest_axis(beyond)));
    return vec4f(shape.axes * (found.xyz * math::sides_of(local)), found.w + min(math::max3(beyond), 0.0));
}

fn from_triangle(shape: Shape, collider: tables::Collider, up: vec3f) -> vec4f {
    let point = -shape.center;
    let front = triangle::normal_of(shape.axes);
    let height = dot(point, front);
    let is_under = tables::is_height_field(collider) && height < 0.0;
    let out = triangle::outward(shape.axes, select(front, up, is_under));
    let beyond = point * out - vec3f(0.0, dot(shape.axes[1], out[1]), 0.0);
    if is_under {
        return vec4f(front, select(FAR, height, math::max3(beyond) <= 1e-6 * length(shape.axes[1])));
    }
    // Beyond a concave edge, the triangle's face is the wall. A wall at the edge would hide behind the face that the
    // particle is over.
    let bends = triangle::bends(shape.detail, height < 0.0);
    let is_valley = (bends < vec3f(-0.002)) & (triangle::bend_of(beyond, vec3f(abs(height))) > -bends);
    let face = vec4f(front * math::side_of(height), abs(height));
    let found = away(point - triangle::nearest(shape.axes, front, point), face.xyz);
    return select(found, face, all((beyond <= vec3f()) | is_valley));
}

fn from_part(shape: Shape, collider: tables::Collider, up: vec3f, tolerances: Tolerances) -> vec4f {
    var found = vec4f(FAR);
    if convex::is_plane(shape) {
        found = vec4f(shape.axes * shape.size, -dot(shape.center, shape.axes * shape.size));
    } else if variant::CUBOIDS && shape.kind == tables::CUBOID {
        found = from_cuboid(shape);
    } else if variant::ROUNDED_SHAPES && shape.kind == tables::ROUNDED {
        found = away(-shape.center - shape.axes[1] * clamp(-dot(shape.center, shape.axes[1]), -shape.size.y, shape.size.y), shape.axes[0]);
        found.w -= shape.radius;
    } else if convex::is_triangle(shape) {
        found = from_triangle(shape, collider, up);
    } else if variant::CURVES || variant::HULLS {
        let axis = probes::separation(shape, Shape(tables::ROUNDED, vec3f(), math::diagonal(vec3f(1.0)), vec3f(), 0.0, vec3u()), 0.0, tolerances);
        found = vec4f(axis.normal, axis.gap);
    }
    if variant::PLANAR {
        found = vec4f(away(vec3f(found.xy, 0.0), vec3f(0.0, 1.0, 0.0)).xyz, found.w);
    }
    return found;
}
