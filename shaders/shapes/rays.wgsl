// Ray casts against convex shapes and triangles, in closed form. Distances are in lengths of the ray's direction.
import package::variant;
import package::common::math;
import package::common::constants::FAR;
import package::common::tables::{CONE, CUBOID, ELLIPSOID, ROUNDED};
import package::shapes::{atlas, convex, hull, leaves};
import package::shapes::convex::Shape;

// The stretch of the line that is inside a shape. It is empty if `enter` is after `leave`.
struct Span {
    enter: f32,
    leave: f32,
    // The normal where the line enters, of any length.
    normal: vec3f,
}

const WHOLE_LINE = Span(-FAR, FAR, vec3f());

fn shared_by(a: Span, b: Span) -> Span {
    return Span(max(a.enter, b.enter), min(a.leave, b.leave), select(a.normal, b.normal, b.enter > a.enter));
}

fn behind_plane(plane: vec4f, origin: vec3f, direction: vec3f) -> Span {
    let slowness = leaves::slowness_of(vec3f(dot(plane.xyz, direction))).x;
    let crossing = (plane.w - dot(plane.xyz, origin)) * slowness;
    return Span(select(-FAR, crossing, slowness < 0.0), select(crossing, FAR, slowness < 0.0), plane.xyz);
}

fn within_slab(axis: vec3f, half: f32, origin: vec3f, direction: vec3f) -> Span {
    return shared_by(behind_plane(vec4f(axis, half), origin, direction), behind_plane(vec4f(-axis, half), origin, direction));
}

// Where the squared coordinates, times `weights`, add up to at most `level`. A negative weight along Y makes a cone,
// of which the half below the origin counts.
fn within_quadric(weights: vec3f, level: f32, origin: vec3f, direction: vec3f) -> Span {
    let least = 1e-12 * dot(abs(weights), vec3f(dot(direction, direction)));
    let exact = dot(weights * direction, direction);
    let a = select(exact, least, abs(exact) < least);
    let b = dot(weights * origin, direction);
    let c = dot(weights * origin, origin) - level;
    let square = b * b - a * c;
    let q = -(b + math::side_of(b) * sqrt(max(square, 0.0)));
    let roots = vec2f(q / a, select(c / q, 0.0, q == 0.0));
    var ends = vec2f(min(roots.x, roots.y), max(roots.x, roots.y));
    ends = select(ends, select(vec2f(-FAR, ends.x), vec2f(ends.y, FAR), direction.y < 0.0), a < 0.0);
    ends = select(ends, vec2f(FAR, -FAR), square < 0.0 && a > 0.0);
    return Span(ends.x, ends.y, weights * (origin + direction * clamp(ends.x, -1e18, 1e18)));
}

fn within_rounded(shape: Shape, origin: vec3f, direction: vec3f) -> Span {
    let level = shape.radius * shape.radius;
    if !variant::CAPSULES {
        return within_quadric(vec3f(1.0), level, origin, direction);
    }
    // The line enters and leaves the balls that are level with where it enters and leaves the endless shaft.
    let shaft = within_quadric(vec3f(1.0, 0.0, 1.0), level, origin, direction);
    let levels = clamp(origin.y + direction.y * vec2f(shaft.enter, shaft.leave), -shape.size.yy, shape.size.yy);
    var span = within_quadric(vec3f(1.0), level, origin - vec3f(0.0, levels.x, 0.0), direction);
    span.leave = max(span.leave, within_quadric(vec3f(1.0), level, origin - vec3f(0.0, levels.y, 0.0), direction).leave);
    return span;
}

fn within_curved(shape: Shape, origin: vec3f, direction: vec3f) -> Span {
    let per_size = 1.0 / shape.size;
    let o = origin * per_size;
    let d = direction * per_size;
    let is_cone = shape.kind == CONE;
    let along = select(f32(shape.kind == ELLIPSOID), -0.25, is_cone);
    var span = within_quadric(vec3f(1.0, along, 1.0), f32(!is_cone), o - vec3f(0.0, f32(is_cone), 0.0), d);
    span.normal *= per_size;
    return shared_by(within_slab(vec3f(0.0, 1.0, 0.0), 1.0, o, d), span);
}

fn within_hull(record: u32, origin: vec3f, direction: vec3f) -> Span {
    var span = WHOLE_LINE;
    let first = hull::first_plane(record);
    for (var quad = first; quad < first + hull::face_count(record) && span.enter <= span.leave; quad++) {
        span = shared_by(span, behind_plane(atlas::floats(quad), origin, direction));
    }
    return span;
}

// The normal and the distance, which is FAR for a miss. A ray that starts inside hits at once, against its direction.
fn at_convex(shape: Shape, start: vec3f, world_direction: vec3f) -> vec4f {
    let direction = world_direction * shape.axes;
    var origin = (start - shape.center) * shape.axes;
    var span = WHOLE_LINE;
    var skipped = 0.0;
    if convex::is_plane(shape) {
        span = behind_plane(vec4f(shape.size, 0.0), origin, direction);
    } else if variant::CUBOIDS && shape.kind == CUBOID {
        span = within_slab(vec3f(1.0, 0.0, 0.0), shape.size.x, origin, direction);
        span = shared_by(span, within_slab(vec3f(0.0, 1.0, 0.0), shape.size.y, origin, direction));
        span = shared_by(span, within_slab(vec3f(0.0, 0.0, 1.0), shape.size.z, origin, direction));
    } else if convex::is_hull(shape) {
        span = within_hull(shape.detail.x, origin / convex::scale(shape), direction / convex::scale(shape));
    } else {
        // From far away, the roots would be lost to rounding.
        skipped = -dot(origin, direction) / dot(direction, direction);
        origin += direction * skipped;
        if variant::ROUNDED_SHAPES && shape.kind == ROUNDED {
            span = within_rounded(shape, origin, direction);
        } else if variant::CURVES {
            span = within_curved(shape, origin, direction);
        }
    }
    let enter = span.enter + skipped;
    let normal = select(-world_direction, shape.axes * span.normal, enter >= 0.0 && any(span.normal != vec3f()));
    return vec4f(normal, select(FAR, max(enter, 0.0), span.enter <= span.leave && span.leave + skipped >= 0.0));
}

// The front's normal and the distance, for a hit from either side (Möller-Trumbore). Edges overlap a little, so that no
// ray slips between two triangles.
fn at_triangle(shape: Shape, start: vec3f, direction: vec3f) -> vec4f {
    let normal = cross(shape.axes[1], shape.axes[2]);
    let offset = start - shape.center;
    let rate = -1.0 / dot(direction, normal);
    let turning = cross(offset, direction) * rate;
    let shares = vec2f(dot(shape.axes[2], turning), -dot(shape.axes[1], turning));
    let distance = dot(offset, normal) * rate;
    let rounding = 4e-7 * math::max3(abs(offset) + abs(shape.center)) * length(direction) * abs(rate);
    let spare = min(1e-6 + rounding * math::max3(abs(shape.axes[1]) + abs(shape.axes[2])), 0.01);
    let inside = min(shares.x, shares.y) >= -spare && shares.x + shares.y <= 1.0 + spare;
    return vec4f(normal, select(FAR, distance, inside && distance >= 0.0 && abs(rate) < FAR));
}

fn at_part(shape: Shape, start: vec3f, direction: vec3f) -> vec4f {
    if convex::is_triangle(shape) {
        return at_triangle(shape, start, direction);
    }
    return at_convex(shape, start, direction);
}
