// Ray casts, overlaps and sphere casts against one collider. `placement` is relative to where the probe starts.
import package::variant;
import package::common::{math, tables};
import package::common::constants::{FAR, NONE};
import package::narrowphase::search;
import package::narrowphase::geometry::Tolerances;
import package::shapes::{convex, leaves, parts, rays, triangle};
import package::shapes::convex::Shape;
import package::state::body::Placement;

const SWEEP_ITERATIONS = 12u;

// `half` is along the collider's axes.
fn begin(collider: tables::Collider, placement: Placement, half: vec3f, travel: vec3f, limit: f32) -> leaves::Walk {
    let start = -placement.offset * placement.axes;
    return parts::begin(collider, start - half, start + half, travel * placement.axes, limit);
}

// Returns the outward normal, of any length, and the distance. The distance is FAR if nothing is hit within `limit`.
fn ray(collider: tables::Collider, placement: Placement, direction: vec3f, limit: f32) -> vec4f {
    var best = vec4f(FAR);
    var walk = begin(collider, placement, vec3f(), direction, limit);
    loop {
        let leaf = leaves::next(&walk);
        if leaf == NONE {
            break;
        }
        let hit = rays::at_part(parts::walked(collider, placement, leaf).shape, vec3f(), direction);
        if hit.w <= limit && hit.w < best.w {
            best = hit;
            walk.limit = hit.w;
        }
    }
    return best;
}

// Whether the origin is inside a closed one-sided mesh, or under a height field. If so, the first triangle overhead is
// seen from behind.
fn encloses(collider: tables::Collider, placement: Placement) -> bool {
    if !tables::is_surface(collider) || (!tables::is_height_field(collider) && triangle::flags(collider.record) != triangle::CLOSED) {
        return false;
    }
    let hit = ray(collider, placement, placement.axes[1], 1e18);
    return hit.w < FAR && dot(hit.xyz, placement.axes[1]) > 0.0;
}

// The separating axis from a part to a probe shape. Beyond the tolerances' reach, the gap is only a lower bound.
fn separation(part: Shape, probe: Shape, extent: f32, tolerances: Tolerances) -> search::Axis {
    if convex::is_plane(part) {
        let normal = part.axes * part.size;
        let lowest = convex::support(probe, -normal) - normal * probe.radius;
        return search::Axis(normal, dot(lowest - part.center, normal), lowest);
    }
    return descend(convex::cropped(part, probe.center, 2.0 * extent + tolerances.reach + 100.0 * tolerances.tie), probe, tolerances);
}

fn descend(near: Shape, probe: Shape, tolerances: Tolerances) -> search::Axis {
    let offset = probe.center - near.center;
    let guess = select(vec3f(0.0, 1.0, 0.0), offset * inverseSqrt(max(dot(offset, offset), 1e-30)), dot(offset, offset) > 1e-30);
    return search::descend(near, probe, guess, tolerances);
}

fn ball(center: vec3f, radius: f32) -> Shape {
    return Shape(tables::ROUNDED, center, math::diagonal(vec3f(1.0)), vec3f(), radius, vec3u());
}

// Half the size of a probe's box along some axes.
fn half_size(probe: Shape, axes: mat3x3f) -> vec3f {
    return math::absolute(transpose(axes) * probe.axes) * probe.size + probe.radius;
}

fn tie_for(part: parts::Part, slop: f32) -> f32 {
    return 0.002 * min(slop, 0.05 * part.thickness);
}

// Like `separation`, for a point. A scene whose shapes all have closed forms then compiles no GJK.
fn separation_from(part: Shape, point: vec3f, tolerances: Tolerances) -> search::Axis {
    if variant::CONVEX {
        return separation(part, ball(point, 0.0), 0.0, tolerances);
    }
    if convex::is_plane(part) {
        return search::Axis(part.axes * part.size, dot(point - part.center, part.axes * part.size), vec3f());
    }
    let local = (point - part.center) * part.axes;
    let offset = part.axes * (local - clamp(local, -part.size, part.size));
    return search::Axis(offset / max(length(offset), 1e-30), length(offset) - part.radius, vec3f());
}

// The probe is at the origin.
fn overlaps(collider: tables::Collider, placement: Placement, probe: Shape, slop: f32) -> bool {
    var walk = begin(collider, placement, half_size(probe, placement.axes), vec3f(), 1.0);
    var found = false;
    loop {
        let leaf = leaves::next(&walk);
        if leaf == NONE || found {
            break;
        }
        let part = parts::walked(collider, placement, leaf);
        found = separation(part.shape, probe, length(probe.size) + probe.radius, Tolerances(0.0, tie_for(part, slop))).gap <= 0.0;
    }
    return found || encloses(collider, placement);
}

// The share of its travel at which a ball meets a part, or 1, by conservative advancement. A ball that starts too near
// may halve its distance, so it can always leave or slide, but its centre never crosses the surface.
fn sweep_part(part: Shape, radius: f32, travel: vec3f, tie: f32) -> f32 {
    if convex::is_triangle(part) {
        let normal = triangle::normal_of(part.axes);
        let heights = vec2f(0.0, dot(travel, normal)) - dot(part.center, normal);
        let side = select(1.0, math::side_of(heights.x), convex::is_two_sided(part));
        if side * heights.x < 0.0 || min(side * heights.x, side * heights.y) > radius + tie {
            return 1.0;
        }
    }
    var share = 0.0;
    var kept = 0.0;
    for (var iteration = 0u; iteration < SWEEP_ITERATIONS && share < 1.0; iteration++) {
        let axis = separation_from(part, travel * share, Tolerances(length(travel) + radius, tie));
        kept = select(kept, min(max(radius, tie), 0.5 * axis.gap), iteration == 0u);
        let closing = -dot(travel, axis.normal);
        if closing <= 0.0 || kept <= 0.0 {
            return 1.0;
        }
        if axis.gap < 1.02 * kept {
            break;
        }
        share += (axis.gap - kept) / closing;
    }
    return min(share, 1.0);
}

fn sweep(collider: tables::Collider, placement: Placement, radius: f32, travel: vec3f, tie: f32) -> f32 {
    var walk = begin(collider, placement, vec3f(radius + tie), travel, 1.0);
    walk.limit = 1.0;
    loop {
        let leaf = leaves::next(&walk);
        if leaf == NONE {
            break;
        }
        walk.limit = min(walk.limit, sweep_part(parts::walked(collider, placement, leaf).shape, radius, travel, tie));
    }
    return walk.limit;
}
