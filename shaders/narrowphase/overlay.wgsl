// Clips two support features against each other along the normal (Cyrus-Beck), for a manifold of up to four points.
//
// The *stencil*, or reference outline, clips with all of its edges, one at a time. The incident outline has four
// corners, whose edges are clipped side by side. As in `clip.wgsl`, no array is indexed at run time.
import package::variant;
import package::common::math;
import package::common::constants::FAR;
import package::narrowphase::{clip, outline};
import package::narrowphase::geometry::{Manifold, REDUCED, Tolerances};
import package::narrowphase::outline::Outline;
import package::shapes::{atlas, convex};
import package::shapes::convex::Shape;

// A stencil gives no points if its normal has less than this along the contact normal.
const LEAST_FACING = 0.3f;
// A segment that is the stencil is this many ties wide.
const SEGMENT_WIDTH = 2.0f;

// How well an outline would do as the stencil.
fn merit(of_outline: Outline, direction: vec3f) -> f32 {
    let facing = min(dot(of_outline.normal, direction), 0.98);
    return select(select(facing, 0.6 * facing, of_outline.count == 2u), 2.0, of_outline.count == 0u);
}

fn span(of_outline: Outline) -> f32 {
    return distance(of_outline.corners[0], of_outline.corners[2]) + distance(of_outline.corners[1], of_outline.corners[3]);
}

// Whether the middle of a face with many corners lies past an edge of one with few. Their overlap may then miss the four
// corners that stand for the first.
fn overhangs(many: Outline, few: Outline) -> bool {
    let middle = many.corners * vec4f(0.25);
    let c = transpose(few.corners - mat4x3f(middle, middle, middle, middle));
    let n = few.normal;
    let areas = (c[1] * c[2].yzwx - c[2] * c[1].yzwx) * n.x + (c[2] * c[0].yzwx - c[0] * c[2].yzwx) * n.y + (c[0] * c[1].yzwx - c[1] * c[0].yzwx) * n.z;
    // A triangle repeats a corner, which spans no area but for rounding.
    let least = 1e-4 * math::sum4(abs(areas));
    return any(areas > vec4f(least)) && any(areas < vec4f(-least));
}

// Which of two outlines that face each other equally well should be the stencil.
fn prefers_second(first: Outline, second: Outline) -> bool {
    let has_many = vec2u(first.count, second.count) > vec2u(4u);
    if (variant::CURVES || variant::HULLS) && has_many.x != has_many.y {
        if overhangs(either(first, second, has_many.y), either(second, first, has_many.y)) {
            return has_many.y;
        }
    }
    return span(second) > 1.01 * span(first);
}

fn either(first: Outline, second: Outline, use_second: bool) -> Outline {
    let corners = mat4x3f(
        select(first.corners[0], second.corners[0], use_second),
        select(first.corners[1], second.corners[1], use_second),
        select(first.corners[2], second.corners[2], use_second),
        select(first.corners[3], second.corners[3], use_second),
    );
    let ids = select(vec3u(first.count, first.ring, first.id), vec3u(second.count, second.ring, second.id), use_second);
    return Outline(corners, select(first.normal, second.normal, use_second), ids.x, ids.y, ids.z);
}

// Iterates over the stencil's corners, projected along the normal.
struct Walk {
    ahead: mat4x2f,
    // How far each edge is moved outward.
    outsets: vec4f,
    // The map to that projection from a hull's frame, or from the unit circle.
    axes: mat3x2f,
    origin: vec2f,
    turn: vec2f,
}

fn flattened(m: mat3x3f) -> mat3x2f {
    return mat3x2f(m[0].xy, m[1].xy, m[2].xy);
}

fn corner_of(walk: ptr<function, Walk>, stencil: Outline, index: u32) -> vec2f {
    let ahead = (*walk).ahead;
    (*walk).ahead = mat4x2f(ahead[1], ahead[2], ahead[3], ahead[0]);
    var corner = ahead[0];
    if variant::CURVES && stencil.ring == outline::DISC {
        let turn = (*walk).turn;
        corner = (*walk).origin + (*walk).axes * vec3f(turn, 0.0);
        // A twelfth of a turn.
        (*walk).turn = 0.8660254 * turn + 0.5 * vec2f(-turn.y, turn.x);
    } else if variant::HULLS && stencil.count > 4u {
        corner = (*walk).origin + (*walk).axes * atlas::floats(stencil.ring + select(index, 0u, index == stencil.count)).xyz;
    }
    return corner;
}

// Where each incident edge enters and leaves a disc, as shares of its length. A polygon would miss a thin overlap at the rim.
fn within_disc(disc: Walk, incident: clip::Four) -> mat2x4f {
    let p = disc.axes[0];
    let q = disc.axes[1];
    let area = p.x * q.y - p.y * q.x;
    let per_area = math::side_of(area) / max(abs(area), 1e-3 * dot(p, p) + 1e-30);
    let x = ((incident.x - disc.origin.x) * q.y - (incident.y - disc.origin.y) * q.x) * per_area;
    let y = ((incident.y - disc.origin.y) * p.x - (incident.x - disc.origin.x) * p.y) * per_area;
    let radius = 1.0 + disc.outsets.w * inverseSqrt(max(dot(p, p), dot(q, q)) + 1e-30);
    let dx = x.yzwx - x;
    let dy = y.yzwx - y;
    let squares = max(dx * dx + dy * dy, vec4f(1e-20));
    let nearest = -(x * dx + y * dy) / squares;
    let room = radius * radius - (x + dx * nearest) * (x + dx * nearest) - (y + dy * nearest) * (y + dy * nearest);
    let half = sqrt(max(room, vec4f()) / squares);
    return mat2x4f(select(vec4f(2.0), max(nearest - half, vec4f()), room >= vec4f()), min(nearest + half, vec4f(1.0)));
}

// `incident` is the other outline, with gaps for z.
fn candidates(stencil: Outline, start: Walk, incident: clip::Four, slope: vec2f, is_face: bool, reach: f32) -> clip::Candidates {
    var walk = start;
    let first = walk.ahead[1] - walk.ahead[0];
    let second = walk.ahead[2] - walk.ahead[0];
    let outward = math::side_of(first.x * second.y - first.y * second.x);
    let d = clip::Four(incident.x.yzwx - incident.x, incident.y.yzwx - incident.y, incident.z.yzwx - incident.z);
    let inward = math::side_of(d.x.x * d.y.y - d.y.x * d.x.y);
    var enter = vec4f();
    var leave = vec4f(1.0);
    var inside = clip::Four(vec4f(), vec4f(), vec4f(FAR));
    var last = vec2f();
    var index = 0u;
    loop {
        let corner = corner_of(&walk, stencil, index);
        if index > 0u {
            let edge = corner - last;
            let out = vec2f(edge.y, -edge.x) * (outward * inverseSqrt(max(dot(edge, edge), 1e-30)));
            let beyond = (incident.x - corner.x) * out.x + (incident.y - corner.y) * out.y - walk.outsets.x;
            let rise = beyond.yzwx - beyond;
            let crossing = -beyond / select(rise, vec4f(1e-20), abs(rise) < vec4f(1e-20));
            enter = select(enter, max(enter, crossing), rise <= vec4f(-1e-20));
            leave = select(min(leave, crossing), leave, rise <= vec4f(-1e-20));
            walk.outsets = walk.outsets.yzwx;
            let gap = incident.z.x + dot(slope, corner - vec2f(incident.x.x, incident.y.x));
            if is_face && gap <= reach && all((d.x * (corner.y - incident.y) - d.y * (corner.x - incident.x)) * inward >= vec4f()) {
                inside = clip::Four(vec4f(corner.x, inside.x.xyz), vec4f(corner.y, inside.y.xyz), vec4f(gap, inside.z.xyz));
            }
        }
        last = corner;
        index++;
        continuing {
            break if index > stencil.count;
        }
    }
    if variant::CURVES && stencil.ring == outline::DISC {
        let shares = within_disc(start, incident);
        enter = shares[0];
        leave = shares[1];
    }
    let t0 = saturate(enter);
    let t1 = saturate(leave);
    return clip::Candidates(
        clip::four(incident.x + d.x * t0, incident.y + d.y * t0, incident.z + d.z * t0, enter <= leave, reach),
        clip::four(incident.x + d.x * t1, incident.y + d.y * t1, incident.z + d.z * t1, (enter <= leave) & (leave < vec4f(1.0)), reach),
        inside,
    );
}

// If `within_a`, A is the stencil, and `outsets` move its edges outward. The distance is left for the caller.
fn manifold(a: Shape, b: Shape, of_a: Outline, of_b: Outline, normal: vec3f, within_a: bool, outsets: vec3f, tolerances: Tolerances) -> Manifold {
    let tie = tolerances.tie;
    let flipped = !within_a && merit(of_b, -normal) > merit(of_a, normal) + select(0.001, -0.001, prefers_second(of_a, of_b));
    var stencil = either(of_a, of_b, flipped);
    let other = either(of_b, of_a, flipped);
    let frame = math::frame_around(select(normal, -normal, flipped));
    let facing = stencil.normal * frame;
    let tilt = -facing.xy / max(facing.z, LEAST_FACING);

    let own = transpose(frame) * stencil.corners;
    var walk = Walk(mat4x2f(own[0].xy, own[1].xy, own[2].xy, own[3].xy), vec4f(outsets, 0.0) + tie, mat3x2f(), vec2f(), vec2f(1.0, 0.0));
    if stencil.count == 2u {
        let along = own[1].xy - own[0].xy;
        let aside = vec2f(-along.y, along.x) * (0.5 * SEGMENT_WIDTH * tie * inverseSqrt(max(dot(along, along), 1e-30)));
        walk.ahead += mat4x2f(-aside, -aside, aside, aside);
        walk.outsets = vec4f(0.0, tie, 0.0, tie);
        stencil.count = 4u;
    } else if variant::CURVES && stencil.ring == outline::DISC {
        walk.origin = 0.5 * (own[0].xy + own[2].xy);
        walk.axes = mat3x2f(own[0].xy - walk.origin, own[1].xy - walk.origin, vec2f());
    } else if variant::HULLS {
        walk.origin = (select(a.center, b.center, flipped) * frame).xy;
        walk.axes = flattened(transpose(frame) * math::either(a.axes, b.axes, flipped)) * select(convex::scale(a), convex::scale(b), flipped);
    }

    let local = transpose(other.corners) * frame;
    let level = own[0].z - dot(tilt, own[0].xy);
    let incident = clip::Four(local[0], local[1], local[2] - level - tilt.x * local[0] - tilt.y * local[1]);
    let theirs = other.normal * frame;
    let slope = -theirs.xy / min(theirs.z, -LEAST_FACING) - tilt;
    let all = candidates(stencil, walk, incident, slope, other.count > 2u && theirs.z < -LEAST_FACING, tolerances.reach);
    let found = clip::reduce(all, 0.2 * tie / max(span(other), tie), tie);

    let points = transpose(found.points);
    let gaps = select(vec4f(FAR), points[2], facing.z >= LEAST_FACING);
    let heights = level + tilt.x * points[0] + tilt.y * points[1] + select(gaps, vec4f(), (gaps >= vec4f(FAR)) | vec4<bool>(flipped));
    let features = (of_a.id * 251u + of_b.id) * 2u + u32(flipped);
    var ids = found.ids | (features << 16u);
    if !variant::MUJOCO {
        let is_reduced = of_a.count != 2u && of_b.count != 2u && (max(of_a.count, of_b.count) > 4u || clip::count(all) > 4.0);
        ids = (ids & ~REDUCED) | select(0u, REDUCED, is_reduced);
    }
    return Manifold(normal, 0.0, frame * transpose(mat3x4f(points[0], points[1], heights)), gaps, ids);
}
