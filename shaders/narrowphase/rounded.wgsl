// Balls and capsules, against each other and against cuboids, by the closest points of their *cores*: the shapes less
// their radii.
//
// The closest approach gives the normal. A capsule that lies along the other shape also touches at both ends of the
// stretch that they share, and those ends join the manifold if their own normals agree.
import package::variant;
import package::common::math;
import package::common::constants::{FAR, SHARED_ROUNDED_NORMAL};
import package::narrowphase::geometry::{closest_on_segments, single_point, IDS_IN_ORDER, Manifold, Tolerances};
import package::shapes::convex::Shape;

// `span` holds the two ends and the closest point, as distances along B's segment, and `cores` how far each is from
// A's core, or FAR.
fn along_capsule(b: Shape, normal: vec3f, span: vec3f, cores: vec3f, radii: f32, tie: f32) -> Manifold {
    var gaps = select(cores - radii, vec3f(FAR), cores >= vec3f(FAR));
    if span.y - span.x < tie {
        gaps = vec3f(FAR, FAR, gaps.z);
    }
    // Where the capsule lies flat, the closest point is anywhere between the ends and adds nothing.
    let repeats = any((abs(span.xy - span.z) < vec2f(tie)) & (gaps.xy < vec2f(FAR)));
    let flat = max(gaps.x, gaps.y) < FAR && min(gaps.x, gaps.y) < gaps.z + 0.1 * tie;
    let base = b.center - normal * b.radius;
    let points = mat4x3f(base + b.axes[1] * span.x, base + b.axes[1] * span.y, base + b.axes[1] * span.z, base);
    return Manifold(normal, gaps.z, points, vec4f(gaps.xy, select(gaps.z, FAR, repeats || flat), FAR), IDS_IN_ORDER);
}

// The length of `offset`, if it points roughly along the normal.
fn agreeing(offset: vec3f, normal: vec3f) -> f32 {
    let size = length(offset);
    return select(FAR, size, dot(offset, normal) >= SHARED_ROUNDED_NORMAL * size);
}

fn from_segment(a: Shape, point: vec3f) -> vec3f {
    let offset = point - a.center;
    return offset - a.axes[1] * clamp(dot(offset, a.axes[1]), -a.size.y, a.size.y);
}

fn against_rounded(a: Shape, b: Shape, tolerances: Tolerances) -> Manifold {
    let radii = a.radius + b.radius;
    let a_to_b = b.center - a.center;
    var offset = a_to_b;
    var at = vec2f();
    // When the cores meet, any direction square to both will do.
    var fallback = vec3f(0.0, 1.0, 0.0);
    if variant::CAPSULES {
        at = closest_on_segments(a_to_b, a.axes[1], a.size.y, b.axes[1], b.size.y);
        offset += b.axes[1] * at.y - a.axes[1] * at.x;
        let square = cross(a.axes[1], b.axes[1]);
        fallback = select(a.axes[0], square * inverseSqrt(max(dot(square, square), 1e-12)), dot(square, square) > 1e-8);
    }
    let core = length(offset);
    let normal = select(fallback, offset / max(core, 1e-20), core > 1e-5 * radii);
    if !variant::CAPSULES {
        return single_point(normal, b.center - normal * b.radius, core - radii);
    }
    let middle = -dot(a_to_b, b.axes[1]);
    let half = abs(dot(a.axes[1], b.axes[1])) * a.size.y;
    let ends = clamp(vec2f(middle - half, middle + half), vec2f(-b.size.y), vec2f(b.size.y));
    let first = agreeing(from_segment(a, b.center + b.axes[1] * ends.x), normal);
    let second = agreeing(from_segment(a, b.center + b.axes[1] * ends.y), normal);
    return along_capsule(b, normal, vec3f(ends, at.y), vec3f(first, second, core), radii, tolerances.tie);
}

// A segment in the frame of a cuboid.
struct Segment {
    center: vec3f,
    along: vec3f,
    half: f32,
    // One over `along`, kept finite.
    slowness: vec3f,
    box: vec3f,
}

fn outside(s: Segment, t: f32) -> vec3f {
    let point = s.center + s.along * t;
    return point - clamp(point, -s.box, s.box);
}

// Narrows a bracket round the closest point. `bracket` is two places along the segment, and the slope of the squared
// distance at each.
fn narrow(bracket: vec4f, s: Segment, place: f32) -> vec4f {
    let t = clamp(place, bracket.x, bracket.y);
    let slope = dot(outside(s, t), s.along);
    return select(vec4f(bracket.x, t, bracket.z, slope), vec4f(t, bracket.y, slope, bracket.w), slope < 0.0);
}

// The place on the segment that is closest to the box. The slope of the squared distance is piecewise linear, with
// kinks where the segment crosses the plane of a face.
fn closest_to_box(s: Segment) -> f32 {
    let low = (-s.box - s.center) * s.slowness;
    let high = (s.box - s.center) * s.slowness;
    var bracket = vec4f(-s.half, s.half, dot(outside(s, -s.half), s.along), dot(outside(s, s.half), s.along));
    bracket = narrow(narrow(narrow(bracket, s, low.x), s, low.y), s, low.z);
    bracket = narrow(narrow(narrow(bracket, s, high.x), s, high.y), s, high.z);
    return mix(bracket.x, bracket.y, saturate(-bracket.z / max(bracket.w - bracket.z, 1e-30)));
}

// The stretch of the segment that is over the face or edge that the normal leaves.
fn shared_stretch(s: Segment, normal: vec3f) -> vec2f {
    let bounded = abs(normal) < vec3f(0.5);
    let middle = -s.center * s.slowness;
    let half = s.box * abs(s.slowness);
    let enter = math::max3(select(vec3f(-FAR), middle - half, bounded));
    let leave = math::min3(select(vec3f(FAR), middle + half, bounded));
    return clamp(vec2f(enter, leave), vec2f(-s.half), vec2f(s.half));
}

fn against_cuboid(a: Shape, b: Shape, tolerances: Tolerances) -> Manifold {
    let along = b.axes[1] * a.axes;
    let slowness = math::sides_of(along) / max(abs(along), vec3f(1e-12));
    let s = Segment((b.center - a.center) * a.axes, along, select(0.0, b.size.y, variant::CAPSULES), slowness, a.size);
    var closest = 0.0;
    if variant::CAPSULES {
        closest = closest_to_box(s);
    }
    let offset = outside(s, closest);
    var core = length(offset);
    var normal = offset / max(core, 1e-20);
    // Rounding in the cuboid's frame grows with its size.
    let sunk = core < 1e-4 * b.radius + 1e-6 * math::max3(abs(s.center));
    if sunk {
        // The core is inside, so the way out is through a face, or past an edge.
        let faces = abs(s.center) - s.box - abs(along) * s.half;
        let axis = math::unit_axis(math::largest_axis(faces));
        core = math::max3(faces);
        normal = axis * math::sides_of(s.center);
        closest = -math::side_of(dot(normal, along)) * s.half;
        if variant::CAPSULES {
            let sine2 = along.yzx * along.yzx + along.zxy * along.zxy;
            let widths = s.box.yzx * abs(along.zxy) + s.box.zxy * abs(along.yzx);
            let apart = (abs(cross(along, s.center)) - widths) * inverseSqrt(max(sine2, vec3f(1e-6)));
            let edges = select(vec3f(-FAR), apart, sine2 > vec3f(1e-6));
            if math::max3(edges) > core + tolerances.tie {
                let edge = math::unit_axis(math::largest_axis(edges));
                let square = normalize(cross(edge, along));
                core = math::max3(edges);
                normal = square * math::side_of(dot(square, s.center));
                let corner = math::sides_of(normal) * s.box * (1.0 - edge);
                closest = closest_on_segments(s.center - corner, edge, dot(edge, s.box), along, s.half).y;
            }
        }
    }
    let world_normal = a.axes * normal;
    // MuJoCo's model matches warm starts by id alone, so a ball's must not change when a capsule joins the scene.
    if !variant::CAPSULES || (variant::MUJOCO && b.size.y == 0.0) {
        return single_point(world_normal, b.center - world_normal * b.radius, core - b.radius);
    }
    let ends = shared_stretch(s, normal);
    var cores = vec2f(agreeing(outside(s, ends.x), normal), agreeing(outside(s, ends.y), normal));
    if sunk {
        cores = core + (ends - closest) * dot(along, normal);
    }
    return along_capsule(b, world_normal, vec3f(ends, closest), vec3f(cores, core), b.radius, tolerances.tie);
}
