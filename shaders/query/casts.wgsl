// Casts a convex shape at one collider, and finds a collider's nearest point. `placement` is relative to where the probe
// starts.
import package::variant;
import package::common::{math, tables};
import package::common::constants::{FAR, NONE};
import package::narrowphase::geometry::Tolerances;
import package::query::probes;
import package::shapes::{convex, leaves, parts, triangle};
import package::shapes::convex::Shape;
import package::state::body::Placement;

const ITERATIONS = 24u;
// Of the probe's speed. A slower approach would magnify the last gap.
const LEAST_CLOSING = 0.02f;

struct Meeting {
    // Out of the collider.
    normal: vec3f,
    // FAR if they do not meet.
    distance: f32,
    // On the collider.
    point: vec3f,
}

const MISS = Meeting(vec3f(0.0), FAR, vec3f(0.0));

// The normal of the part's face that looks most towards the probe, or else `normal`. `bias` decides between two.
fn face_towards(part: Shape, probe: Shape, normal: vec3f, bias: vec3f) -> vec3f {
    if convex::is_triangle(part) {
        let own = triangle::normal_of(part.axes);
        return own * math::side_of(dot(probe.center - part.center, own));
    }
    let gaps = abs((probe.center + bias - part.center) * part.axes) - part.size - probes::half_size(probe, part.axes);
    let own = part.axes * math::unit_axis(math::largest_axis(gaps));
    return select(normal, own * math::side_of(dot(probe.center - part.center, own)), part.kind == tables::CUBOID);
}

// Its distance is the gap. In a scene whose shapes all have closed forms, the probe must be a ball.
fn nearest_of_part(part: Shape, probe: Shape, direction: vec3f, tie: f32) -> Meeting {
    if !variant::CONVEX {
        let axis = probes::separation_from(part, probe.center, Tolerances());
        return Meeting(axis.normal, axis.gap - probe.radius, probe.center - axis.normal * axis.gap);
    }
    var near = part;
    if !convex::is_plane(part) {
        near = convex::cropped(part, probe.center, 2.0 * (length(probe.size) + probe.radius) + 100.0 * tie);
    }
    let axis = probes::separation(near, probe, 0.0, Tolerances(1e18, tie));
    // Where edges meet edges, as on a flat grid, many axes part the two equally well. A face's is then the one to tell.
    let face = face_towards(near, probe, axis.normal, direction * (-tie / max(length(direction), 1e-20)));
    let is_as_good = !convex::is_plane(part) && axis.gap < 10.0 * tie && convex::gap_along(near, probe, face) > axis.gap - tie;
    return Meeting(select(axis.normal, face, is_as_good), axis.gap, axis.point - axis.normal * axis.gap);
}

// Conservative advancement: the probe goes up to the plane that parts the two, again and again.
fn at_part(part: Shape, probe: Shape, direction: vec3f, limit: f32, tie: f32) -> Meeting {
    var moved = probe;
    var found = MISS;
    var travel = 0.0;
    var iteration = 0u;
    var is_done = false;
    loop {
        moved.center = probe.center + direction * travel;
        found = nearest_of_part(part, moved, direction, tie);
        let gap = found.distance;
        let closing = -dot(direction, found.normal);
        let touches = gap <= select(tie + 1e-6 * length(moved.center), 0.0, iteration == 0u);
        let advances = select(closing > 0.0, iteration > 0u && closing > LEAST_CLOSING * length(direction), touches);
        travel = max(travel + select(0.0, gap / max(closing, 1e-30), advances), 0.0);
        let misses = travel > limit || !(touches || advances);
        found.distance = select(travel, FAR, misses);
        iteration++;
        is_done = touches || misses || iteration == ITERATIONS;
        continuing {
            break if is_done;
        }
    }
    return found;
}

// The probe starts at the origin.
fn at_collider(collider: tables::Collider, placement: Placement, probe: Shape, direction: vec3f, limit: f32, slop: f32) -> Meeting {
    var best = MISS;
    var walk = probes::begin(collider, placement, probes::half_size(probe, placement.axes), direction, limit);
    walk.limit = limit;
    loop {
        let leaf = leaves::next(&walk);
        if leaf == NONE {
            break;
        }
        let part = parts::walked(collider, placement, leaf);
        let found = at_part(part.shape, probe, direction, walk.limit, probes::tie_for(part, slop));
        if found.distance < best.distance {
            best = found;
            walk.limit = found.distance;
        }
    }
    return best;
}

// The collider's nearest point to the origin, within `range`. A solid that holds the origin is at the distance 0.
fn nearest_of_collider(collider: tables::Collider, placement: Placement, range: f32, slop: f32) -> Meeting {
    var best = MISS;
    var walk = probes::begin(collider, placement, vec3f(range), vec3f(), 1.0);
    loop {
        let leaf = leaves::next(&walk);
        if leaf == NONE {
            break;
        }
        let part = parts::walked(collider, placement, leaf);
        let found = nearest_of_part(part.shape, probes::ball(vec3f(), 0.0), vec3f(), probes::tie_for(part, slop));
        if found.distance <= range && found.distance < best.distance {
            best = found;
            let narrower = probes::begin(collider, placement, vec3f(max(found.distance, 0.0)), vec3f(), 1.0);
            walk.low = narrower.low;
            walk.high = narrower.high;
        }
    }
    if best.distance < 0.0 || probes::encloses(collider, placement) {
        best = Meeting(select(best.normal, placement.axes[1], best.distance == FAR), 0.0, vec3f());
    }
    return best;
}
