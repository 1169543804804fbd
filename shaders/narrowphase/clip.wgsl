// Clips an incident rectangular face against a reference face (Liang-Barsky), and reduces the overlap to four points.
//
// The usual polygon clipper indexes an array at run time, which sends it through memory. Here the overlap's twelve
// possible corners are all worked out, four to a vector: where each incident edge enters the reference face, where it
// leaves, and the reference face's own corners.
import package::variant;
import package::common::math;
import package::common::constants::FAR;
import package::narrowphase::geometry::{REDUCED, Tolerances};

// Four points in the frame of the reference face, whose surface is z = 0. One that is not in the overlap has z = FAR.
struct Four {
    x: vec4f,
    y: vec4f,
    z: vec4f,
}

struct Candidates {
    entries: Four,
    exits: Four,
    corners: Four,
}

struct Pick {
    point: vec3f,
    id: u32,
    score: f32,
}

struct Overlap {
    points: mat4x3f,
    ids: u32,
}

// In MuJoCo's model, the ids have from this bit on how many corners of the overlap were left out.
const SURPLUS_SHIFT = 28u;

const CORNER_X = vec4f(1.0, -1.0, -1.0, 1.0);
const CORNER_Y = vec4f(1.0, 1.0, -1.0, -1.0);

fn four(x: vec4f, y: vec4f, z: vec4f, valid: vec4<bool>, reach: f32) -> Four {
    return Four(x, y, select(vec4f(FAR), z, valid & (z <= vec4f(reach))));
}

// The incident face has centre `c` and half edges `p` and `q`.
fn candidates(half: vec2f, c: vec3f, p: vec3f, q: vec3f, reach: f32) -> Candidates {
    let x = c.x + CORNER_X * p.x + CORNER_Y * q.x;
    let y = c.y + CORNER_X * p.y + CORNER_Y * q.y;
    let z = c.z + CORNER_X * p.z + CORNER_Y * q.z;
    let dx = x.yzwx - x;
    let dy = y.yzwx - y;
    let dz = z.yzwx - z;
    let per_x = 1.0 / select(dx, vec4f(1e-15), abs(dx) < vec4f(1e-15));
    let per_y = 1.0 / select(dy, vec4f(1e-15), abs(dy) < vec4f(1e-15));
    let x0 = (-half.x - x) * per_x;
    let x1 = (half.x - x) * per_x;
    let y0 = (-half.y - y) * per_y;
    let y1 = (half.y - y) * per_y;
    let enter = max(max(min(x0, x1), min(y0, y1)), vec4f());
    let leave = min(min(max(x0, x1), max(y0, y1)), vec4f(1.0));
    let crosses = enter <= leave;
    let t0 = saturate(enter);
    let t1 = saturate(leave);

    let cx = CORNER_X * half.x;
    let cy = CORNER_Y * half.y;
    let per_area = 1.0 / (p.x * q.y - p.y * q.x);
    let along_p = ((cx - c.x) * q.y - (cy - c.y) * q.x) * per_area;
    let along_q = ((cy - c.y) * p.x - (cx - c.x) * p.y) * per_area;
    return Candidates(
        four(x + dx * t0, y + dy * t0, z + dz * t0, crosses, reach),
        four(x + dx * t1, y + dy * t1, z + dz * t1, crosses & (leave < vec4f(1.0)), reach),
        four(cx, cy, c.z + along_p * p.z + along_q * q.z, max(abs(along_p), abs(along_q)) <= vec4f(1.0), reach),
    );
}

fn better(a: Pick, b: Pick) -> Pick {
    let wins = b.score > a.score;
    return Pick(select(a.point, b.point, wins), select(a.id, b.id, wins), max(a.score, b.score));
}

fn best_of_four(f: Four, scores: vec4f, first_id: u32) -> Pick {
    let s = select(vec4f(-FAR), scores, f.z < vec4f(FAR));
    return better(
        better(Pick(vec3f(f.x.x, f.y.x, f.z.x), first_id, s.x), Pick(vec3f(f.x.y, f.y.y, f.z.y), first_id + 1u, s.y)),
        better(Pick(vec3f(f.x.z, f.y.z, f.z.z), first_id + 2u, s.z), Pick(vec3f(f.x.w, f.y.w, f.z.w), first_id + 3u, s.w)),
    );
}

// The candidate with the highest score. If that is no more than `least`, its z is FAR.
fn best(c: Candidates, entries: vec4f, exits: vec4f, corners: vec4f, least: f32) -> Pick {
    let edges = better(best_of_four(c.entries, entries, 0u), best_of_four(c.exits, exits, 4u));
    var pick = better(edges, best_of_four(c.corners, corners, 8u));
    pick.point.z = select(FAR, pick.point.z, pick.score > least);
    return pick;
}

// Depth, on a slight slope that settles ties the same way at every step.
fn depth(f: Four, slope: f32) -> vec4f {
    return slope * (0.8 * f.x + 0.6 * f.y) - f.z;
}

fn distance2(f: Four, point: vec3f) -> vec4f {
    return (f.x - point.x) * (f.x - point.x) + (f.y - point.y) * (f.y - point.y);
}

// Twice the signed area of the triangle that each point makes with a and b.
fn area(f: Four, a: vec3f, b: vec3f) -> vec4f {
    return (b.x - a.x) * (f.y - a.y) - (b.y - a.y) * (f.x - a.x);
}

fn added_area(f: Four, a: vec3f, b: vec3f, c: vec3f, outward: f32) -> vec4f {
    return max(max(outward * area(f, a, b), outward * area(f, b, c)), outward * area(f, c, a));
}

fn overlap(half: vec2f, center: vec3f, p: vec3f, q: vec3f, tolerances: Tolerances) -> Overlap {
    let tie = tolerances.tie;
    // The face is widened a little, so that corners which line up with its edge are always inside.
    let all = candidates(half + tie, center, p, q, tolerances.reach);
    var found = reduce(all, 0.2 * tie / min(half.x + half.y, length(p) + length(q)), tie);
    if variant::MUJOCO {
        found.ids |= u32(clamp(count(all) - 4.0, 0.0, 4.0)) << SURPLUS_SHIFT;
    } else {
        found.ids |= select(0u, REDUCED, count(all) > 4.0);
    }
    return found;
}

fn count(all: Candidates) -> f32 {
    let far = vec4f(FAR);
    return math::sum4(vec4f(all.entries.z < far) + vec4f(all.exits.z < far) + vec4f(all.corners.z < far));
}

// Manifold reduction: takes the deepest point, the one furthest from it, and the two that add most area.
fn reduce(all: Candidates, slope: f32, tie: f32) -> Overlap {
    let first = best(all, depth(all.entries, slope), depth(all.exits, slope), depth(all.corners, slope), -FAR);
    let a = first.point;
    let second = best(all, distance2(all.entries, a), distance2(all.exits, a), distance2(all.corners, a), tie * tie);
    let b = second.point;
    let sliver = tie * max(distance(a.xy, b.xy), tie);
    let third = best(all, abs(area(all.entries, a, b)), abs(area(all.exits, a, b)), abs(area(all.corners, a, b)), sliver);
    let c = third.point;
    let outward = select(1.0, -1.0, (b.x - a.x) * (c.y - a.y) > (b.y - a.y) * (c.x - a.x));
    let fourth = best(
        all,
        added_area(all.entries, a, b, c, outward),
        added_area(all.exits, a, b, c, outward),
        added_area(all.corners, a, b, c, outward),
        2.0 * sliver,
    );
    return Overlap(mat4x3f(a, b, c, fourth.point), first.id | (second.id << 4u) | (third.id << 8u) | (fourth.id << 12u));
}
