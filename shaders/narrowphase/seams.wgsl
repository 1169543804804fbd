// Suppresses ghost collisions, where a shape would catch on a surface that is really continuous: at a mesh's internal
// edges, and between flush colliders.
import package::common::math;
import package::common::constants::{FAR, GRAZE_TIES};
import package::common::tables::CUBOID;
import package::narrowphase::outline;
import package::narrowphase::search::Axis;
import package::shapes::{atlas, convex, hull, triangle};
import package::shapes::convex::Shape;
import package::shapes::triangle::BEND_ROUNDING;

// An axis with less than this along a triangle's normal does not tell which side it is on.
const EDGEWAYS = 0.02f;
// A hull with more faces than this is not taken for a floor tile, and is not searched for a face that a shape skims.
const MOST_TILE_FACES = 24u;

// What to make of the axis that the search found.
struct Verdict {
    normal: vec3f,
    // The normal is that of a face of A, and only what lies over that face counts.
    within_face: bool,
    // How far beyond each edge of a triangle a point still counts as over its face.
    outsets: vec3f,
    // If any point is deeper, the contact is false.
    deepest: f32,
}

// Whether a normal leaves a shape with flat faces by an edge or a corner.
fn is_off_face(shape: Shape, normal: vec3f) -> bool {
    let has_faces = shape.kind == CUBOID || convex::is_hull(shape) || convex::is_triangle(shape) || convex::has_rim(shape);
    return has_faces && dot(outline::face_towards(shape, normal).normal, normal) < 0.99999;
}

// The same for a triangle, by more than about 14 degrees. The edges of smooth ground are met at less.
fn is_off_triangle(shape: Shape, normal: vec3f) -> bool {
    return abs(dot(triangle::normal_of(shape.axes), normal)) < 0.97;
}

// Whether B, with this gap above a face of A, only brushes that face's edge. A flush neighbour that carries B lets it
// sink a little. A shape that rests in a groove between two edges must keep both contacts.
fn skims(face: vec3f, gap: f32, normal: vec3f, travel: vec3f, tie: f32) -> bool {
    let facing = dot(normal, face);
    let approaches = facing < 0.7 || dot(travel, normal - face * facing) < -0.02 * tie;
    return min(gap, gap + dot(travel, face)) >= -GRAZE_TIES * tie && approaches && any(face != vec3f());
}

// Among a cuboid's faces along which a point travels, the normal of the one that it is furthest above, or zero. All is
// in the cuboid's frame.
fn skimmed_face(half: vec3f, point: vec3f, travel: vec3f, tie: f32) -> vec3f {
    let heights = select(vec3f(-FAR), abs(point) - half, abs(travel) <= vec3f(GRAZE_TIES * tie));
    return math::unit_axis(math::largest_axis(heights)) * math::sides_of(point) * f32(math::max3(heights) > 0.0);
}

fn skimmed_hull_face(record: u32, point: vec3f, travel: vec3f, tie: f32) -> vec3f {
    var best = vec4f();
    let first = hull::first_plane(record);
    let count = hull::face_count(record);
    for (var quad = first; quad < first + select(0u, count, count <= MOST_TILE_FACES); quad++) {
        let plane = atlas::floats(quad);
        let height = dot(plane.xyz, point) - plane.w;
        best = select(best, vec4f(plane.xyz, height), height > best.w && abs(dot(plane.xyz, travel)) <= GRAZE_TIES * tie);
    }
    return best.xyz;
}

// The normal of the face of A that B may be skimming, or zero. `up` opposes B's acceleration, square to its travel, and
// serves for a triangle that is the side of a tile.
fn face_to_skim(a: Shape, b: Shape, travel: vec3f, up: vec3f, tie: f32) -> vec3f {
    let point = (b.center - a.center) * a.axes;
    var local = vec3f();
    if convex::is_triangle(a) {
        let own = triangle::normal_of(a.axes);
        let is_along = abs(dot(own, travel)) <= GRAZE_TIES * tie && (abs(dot(own, up)) > 0.1 || abs(dot(own, travel)) < 0.1 * length(travel));
        return select(up, own * math::side_of(dot(own, b.center - a.center)), is_along);
    } else if convex::is_hull(a) {
        local = skimmed_hull_face(a.detail.x, point / convex::scale(a), travel * a.axes, tie);
    } else if a.kind == CUBOID || convex::has_rim(a) {
        local = skimmed_face(select(vec3f(FAR, a.size.y, FAR), a.size, a.kind == CUBOID), point, travel * a.axes, tie);
    }
    return a.axes * local;
}

// An axis that leans over an edge further than the surface bends there belongs to the neighbour. The triangle then
// offers its own normal, for what lies over it or will within the step.
fn judge_triangle(a: Shape, b: Shape, found: Axis, travel: vec3f, tie: f32) -> Verdict {
    let graze = GRAZE_TIES * tie;
    let front = triangle::normal_of(a.axes);
    let center_height = dot(b.center - a.center, front);
    let along_front = dot(found.normal, front);
    let from_back = convex::is_two_sided(a) && select(center_height, along_front, abs(along_front) > EDGEWAYS) < 0.0;
    let normal = select(front, -front, from_back);
    let facing = dot(found.normal, normal);
    let out = triangle::outward(a.axes, front);
    let leans = found.normal * out;
    let heights = found.normal * a.axes;
    let on_top = heights >= vec3f(math::max3(heights) - 0.1 * tie);
    let touched = select(on_top | on_top.yzx, on_top & on_top.yzx, any(on_top & on_top.yzx));
    let bends = triangle::bends(a.detail, from_back);
    let overhangs = touched & (leans > vec3f(BEND_ROUNDING)) & (triangle::bend_of(vec3f(facing), leans) > bends + BEND_ROUNDING);
    if facing >= -EDGEWAYS && !any(overhangs) {
        return Verdict(found.normal, false, vec3f(), -FAR);
    }
    let is_clear = convex::gap_along(a, b, normal) > -graze;
    let outsets = select(vec3f(), max(-(travel * out), vec3f()), (bends <= vec3f(BEND_ROUNDING)) & vec3<bool>(is_clear));
    // What is deep below the face, but barely in the triangle, is beside a cliff.
    let deepest = select(4.0 * min(found.gap, 0.0) - graze, -FAR, found.gap < 0.0 && triangle::is_blunt(a.detail, from_back));
    return Verdict(normal, true, outsets, select(deepest, FAR, (center_height < 0.0) != from_back));
}

// `travel` is B's in this step, and `pull` its acceleration, both relative to A.
fn judge(a: Shape, b: Shape, found: Axis, travel: vec3f, pull: vec3f, tie: f32) -> Verdict {
    var verdict = Verdict(found.normal, false, vec3f(), -FAR);
    if convex::is_triangle(a) {
        verdict = judge_triangle(a, b, found, travel, tie);
    }
    let across = travel * (dot(pull, travel) / max(dot(travel, travel), tie * tie)) - pull;
    let face = face_to_skim(a, b, travel, across * inverseSqrt(max(dot(across, across), 1e-30)), tie);
    if !verdict.within_face && dot(face, found.normal) < 0.99999 && any(face != vec3f()) {
        if skims(face, convex::gap_along(a, b, face), found.normal, travel, tie) {
            verdict = Verdict(face, true, vec3f(), -FAR);
        }
    }
    return verdict;
}
