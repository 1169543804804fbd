// The narrowphase of MuJoCo's model. Each point is a spring of its own there, so the number of points sets the
// stiffness. Wherever MuJoCo has a closed form, these functions give the same points as it does.
import package::variant;
import package::common::constants::FAR;
import package::common::{math, tables};
import package::narrowphase::{collide, cuboids, general, plane, rounded};
import package::narrowphase::geometry::{closest_on_segments, single_point, Approach, IDS_IN_ORDER, Manifold, Tolerances};
import package::shapes::{convex, parts, triangle};
import package::shapes::convex::Shape;

// Lengths are a tie if they differ by less than this share of the thinner part. The rigid model's slop would be too
// coarse, since soft contacts are far shallower.
const TIE_SHARE = 2e-3f;
// Gaps that differ by less than this share of a tie differ only by rounding.
const ROUNDING_SHARE = 0.02f;
// Capsules touch at two points if the square of the sine between them is less than this.
const PARALLEL = 1e-10f;
// Two polyhedra touch at more than one point only along faces or edges whose slope to each other is less than this.
const ALIGNED = 0.0888f;

fn rounded_against_rounded(a: Shape, b: Shape) -> Manifold {
    let a_to_b = b.center - a.center;
    var on_b = vec2f();
    var offset = a_to_b;
    var is_parallel = false;
    if variant::CAPSULES {
        let at = closest_on_segments(a_to_b, a.axes[1], a.size.y, b.axes[1], b.size.y);
        offset += b.axes[1] * at.y - a.axes[1] * at.x;
        let square = cross(a.axes[1], b.axes[1]);
        let ends = clamp(vec2f(-a.size.y, a.size.y) - dot(a_to_b, b.axes[1]), vec2f(-b.size.y), vec2f(b.size.y));
        is_parallel = dot(square, square) < PARALLEL && ends.x < ends.y;
        on_b = select(at.yy, ends, is_parallel);
    }
    let core = length(offset);
    let normal = select(a.axes[0], offset / max(core, 1e-20), core > 1e-5 * (a.radius + b.radius));
    let base = b.center - normal * b.radius;
    var found = single_point(normal, base + b.axes[1] * on_b.x, core - a.radius - b.radius);
    found.points[1] = base + b.axes[1] * on_b.y;
    found.gaps.y = select(FAR, found.gaps.x, is_parallel);
    return found;
}

// The separating axis test: one point if two edges give the axis, and otherwise those of a face. MuJoCo prefers a face
// that is within 8 degrees of the edges' axis and at most 5% deeper.
fn cuboid_against_cuboid(a: Shape, b: Shape, tolerances: Tolerances) -> Manifold {
    let gaps = cuboids::gaps_between(a, b);
    let rounding = ROUNDING_SHARE * tolerances.tie;
    let flipped = math::max3(gaps.faces_b) > math::max3(gaps.faces_a) + rounding;
    let faces = select(gaps.faces_a, gaps.faces_b, flipped);
    let face_gap = math::max3(faces);
    let edge_gap = math::max3(gaps.edges);
    var found = Manifold(vec3f(), FAR, mat4x3f(), vec4f(FAR), 0u);
    if max(face_gap, edge_gap) < tolerances.reach {
        let reference = convex::either(a, b, flipped);
        found = cuboids::best_edge_contact(a, b, gaps, tolerances.tie);
        let is_alike = abs(dot(found.normal, reference.axes * math::unit_axis(math::largest_axis(faces)))) > 0.99;
        if edge_gap <= face_gap + rounding + select(0.0, 0.05 * abs(face_gap), is_alike) {
            found = cuboids::face_contact(reference, convex::either(b, a, flipped), math::largest_axis(faces), flipped, tolerances);
        }
    }
    return found;
}

// The lowest point of each rim, and two more that make a triangle of the lower one.
fn plane_against_cylinder(flat: Shape, cylinder: Shape) -> Manifold {
    let normal = flat.axes * flat.size;
    let down = -math::side_of(dot(normal, cylinder.axes[1])) * cylinder.axes[1];
    let outward = cylinder.axes * convex::outward(-normal * cylinder.axes) * cylinder.size.x;
    let across = cross(outward, down) * sqrt(0.75);
    let end = down * cylinder.size.y;
    let offsets = mat4x3f(end + outward, outward - end, end - 0.5 * outward + across, end - 0.5 * outward - across);
    let gaps = dot(cylinder.center - flat.center, normal) + normal * offsets;
    return Manifold(normal, gaps.x, mat4x3f(cylinder.center, cylinder.center, cylinder.center, cylinder.center) + offsets, gaps, IDS_IN_ORDER);
}

fn is_polyhedron(shape: Shape) -> bool {
    return shape.kind == tables::CUBOID || shape.kind == tables::HULL;
}

// The gaps of the deepest point, and of those towards which the two surfaces are nearly parallel.
fn where_aligned(found: Manifold) -> vec4f {
    let least = math::min4(found.gaps);
    let deepest = select(math::choose(math::largest_axis(-found.gaps.xyz), found.points[0], found.points[1], found.points[2]), found.points[3], found.gaps.w == least);
    let apart = vec4f(distance(found.points[0], deepest), distance(found.points[1], deepest), distance(found.points[2], deepest), distance(found.points[3], deepest));
    return select(vec4f(FAR), found.gaps, found.gaps - least <= ALIGNED * apart);
}

@if(convex)
fn searched(a: Shape, b: parts::Part, up: vec3f, tolerances: Tolerances) -> Manifold {
    var guess = -a.center;
    var is_buried = false;
    if convex::is_triangle(a) {
        let normal = triangle::normal_of(a.axes);
        guess = normal * math::side_of(dot(guess, normal));
        is_buried = any(up != vec3f()) && triangle::covers_origin(a.center, a.axes, up);
    }
    guess = select(vec3f(0.0, 1.0, 0.0), guess * inverseSqrt(max(dot(guess, guess), 1e-30)), dot(guess, guess) > 1e-30);
    var found = general::collide(a, b.shape, b.extent, Approach(vec3f(), vec3f(), FAR, guess, 0.25 * b.thickness, is_buried, false), tolerances).manifold;
    if variant::HULLS && is_polyhedron(a) && is_polyhedron(b.shape) {
        found.gaps = where_aligned(found);
    }
    return found;
}

// A is the one that `collide::goes_first`, and B is at the origin. `up` is 0 unless A is a part of a height field.
fn between(a: parts::Part, b: parts::Part, up: vec3f, margin: f32) -> Manifold {
    let tolerances = Tolerances(margin, TIE_SHARE * min(a.thickness, b.thickness));
    let is_rounded = variant::ROUNDED_SHAPES && ((!variant::CUBOIDS && !variant::CONVEX) || b.shape.kind == tables::ROUNDED);
    var found = Manifold(vec3f(), FAR, mat4x3f(), vec4f(FAR), 0u);
    if variant::CURVES && convex::is_plane(a.shape) && b.shape.kind == tables::CYLINDER {
        found = plane_against_cylinder(a.shape, b.shape);
    } else if !collide::has_closed_form(a.shape.kind, b.shape.kind) {
        @if(convex) {
            found = searched(a.shape, b, up, tolerances);
        }
    } else if variant::PLANES && a.shape.kind == tables::PLANE {
        if is_rounded {
            found = plane::against_rounded(a.shape, b.shape);
        } else if variant::CUBOIDS {
            found = plane::against_cuboid(a.shape, b.shape);
        }
    } else if !is_rounded {
        if variant::CUBOIDS && variant::MEETS_CUBOIDS {
            found = cuboid_against_cuboid(a.shape, b.shape, tolerances);
        }
    } else if variant::CUBOIDS && a.shape.kind == tables::CUBOID {
        if variant::MEETS_MIXED {
            found = rounded::against_cuboid(a.shape, b.shape, tolerances);
        }
    } else if variant::MEETS_ROUNDED {
        found = rounded_against_rounded(a.shape, b.shape);
    }
    return found;
}

// A friction pyramid's edges follow the tangents, so this picks MuJoCo's first tangent: along a capsule on a plane, and
// otherwise nearest Y or Z.
fn tangent(a: Shape, b: Shape, normal: vec3f) -> vec3f {
    var along = select(vec3f(0.0, 0.0, 1.0), vec3f(0.0, 1.0, 0.0), abs(normal.y) < 0.5);
    if variant::CAPSULES && variant::PLANES {
        let leans = abs(dot(b.axes[1], normal)) < 0.999999;
        along = select(along, b.axes[1], a.kind == tables::PLANE && b.kind == tables::ROUNDED && b.size.y > 0.0 && leans);
    }
    return normalize(cross(cross(normal, along), normal));
}
