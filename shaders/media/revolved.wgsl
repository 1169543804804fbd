// Buoyancy and drag on solids of revolution: balls, capsules, cylinders, cones and ellipsoids. The submerged volume
// comes from Gauss-Legendre quadrature over slices. Each shape is a profile of three stretches, turned about Y: a
// bottom, a side and a top. An ellipsoid is a stretched ball. In 2D the profile is mirrored instead.
import package::variant;
import package::common::{math, tables};
import package::media::wetted::{add_patch, is_dragged, Bath, Wetted};
import package::shapes::convex::Shape;

// Gauss-Legendre quadrature with eight points, of which these are the positive half.
const NODES = vec4f(0.18343464, 0.52553241, 0.79666648, 0.96028986);
const WEIGHTS = vec4f(0.36268378, 0.31370665, 0.22238103, 0.10122854);

// The patches of the surface: rings in each stretch, and sides. A silhouette comes out within about 1%.
const RINGS = 4u;
const SIDES = 16u;
// The factor that makes up what the rings' chords lack of a half circle's area.
const BULGE = 1.02617f;

struct Profile {
    radius: f32,
    half_height: f32,
    has_caps: bool,
    // The side's radius at its top, as a share of that at its bottom.
    taper: f32,
    scale: vec3f,
}

fn profile_of(shape: Shape) -> Profile {
    if variant::CURVES && shape.kind == tables::ELLIPSOID {
        return Profile(1.0, 0.0, true, 1.0, shape.size);
    }
    let is_rounded = !variant::CURVES || shape.kind == tables::ROUNDED;
    return Profile(select(shape.size.x, shape.radius, is_rounded), shape.size.y, is_rounded, f32(shape.kind != tables::CONE), vec3f(1.0));
}

// The first moment along x, and the area, of the part of a circular slice where `lean * x` is under `depth`.
fn slice(radius: f32, lean: f32, depth: f32) -> vec2f {
    let edge = clamp(depth / max(lean * radius, 1e-20), -1.0, 1.0);
    let rest = max(1.0 - edge * edge, 0.0);
    if variant::PLANAR {
        return radius * vec2f(-0.5 * radius * rest, 1.0 + edge);
    }
    return radius * radius * vec2f(-2.0 / 3.0 * radius * rest * sqrt(rest), math::angle_of(sqrt(rest), -edge) + edge * sqrt(rest));
}

// A stretch runs from t = -1 to 1. `heights` is its middle and half its length, and `square` its squared radius as a
// polynomial in t. `cut` is the plane's normal along x and along Y, and its depth. Returns the submerged part's first
// moments along those two axes, and its volume.
//
// The slices change smoothly between the places where the plane meets the rim, and like a square root at them. A cubic
// substitution for t takes that singularity away, so the sum is exact to rounding.
fn stretch_below(heights: vec2f, square: vec3f, cut: vec3f) -> vec3f {
    let depths = vec2f(cut.z - cut.y * heights.x, -cut.y * heights.y);
    let rim = vec3f(depths.x * depths.x, 2.0 * depths.x * depths.y, depths.y * depths.y) - cut.x * cut.x * square;
    let q = -0.5 * (rim.y + math::side_of(rim.y) * sqrt(max(rim.y * rim.y - 4.0 * rim.x * rim.z, 0.0)));
    let divisors = vec2f(rim.z, q);
    let roots = clamp(vec2f(q, rim.x) / select(divisors, vec2f(1e-30), abs(divisors) < vec2f(1e-30)), vec2f(-1.0), vec2f(1.0));
    let ends = vec4f(-1.0, min(roots.x, roots.y), max(roots.x, roots.y), 1.0);
    var sum = vec3f();
    for (var index = 0u; index < 24u; index++) {
        let part = math::unit_axis(index / 8u);
        let half = 0.5 * dot(part, ends.yzw - ends.xyz);
        let chosen = vec4f(vec4u(index % 4u) == vec4u(0u, 1u, 2u, 3u));
        let x = dot(chosen, NODES) * select(1.0, -1.0, (index & 4u) != 0u);
        let t = dot(part, ends.xyz) + half * (1.0 + 0.5 * x * (3.0 - x * x));
        let found = slice(sqrt(max(square.x + t * (square.y + t * square.z), 0.0)), cut.x, depths.x + t * depths.y);
        sum += vec3f(found.x, found.y * (heights.x + t * heights.y), found.y) * (dot(chosen, WEIGHTS) * 1.5 * (1.0 - x * x) * half);
    }
    return sum * heights.y;
}

fn displaced(profile: Profile, bath: Bath) -> vec4f {
    // In units of the radius, so that the fourth powers of a small part do not underflow.
    let scale = profile.scale * profile.radius;
    let stretched = bath.normal * scale;
    let normal = normalize(stretched);
    let lean = length(normal.xz);
    let cut = vec3f(lean, normal.y, bath.depth / length(stretched));
    let half = profile.half_height / profile.radius;
    let side = 0.5 * vec2f(profile.taper + 1.0, profile.taper - 1.0);
    var sum = vec3f();
    for (var stretch = -1.0; stretch <= 1.0; stretch += 1.0) {
        let heights = select(vec2f(stretch * (half + 0.5), 0.5 * f32(profile.has_caps)), vec2f(0.0, half), stretch == 0.0);
        if heights.y > 0.0 {
            sum += stretch_below(heights, select(vec3f(0.75, -0.5 * stretch, -0.25), side.xxy * side.xyy * vec3f(1.0, 2.0, 1.0), stretch == 0.0), cut);
        }
    }
    let across = normal.xz * (sum.x / max(lean, 1e-20));
    return vec4f(vec3f(across.x, sum.y, across.y) * scale, sum.z) * (scale.x * scale.y * select(scale.z, 1.0, variant::PLANAR));
}

// The radius and the height of a ring's edge, from the bottom up.
fn edge_of(profile: Profile, index: u32) -> vec2f {
    let along = f32(index) / f32(RINGS);
    let side = saturate(along - 1.0);
    let outward = min(min(along, 3.0 - along), 1.0);
    let arc = math::exponential(vec3f(math::PI * outward, 0.0, 0.0)).xw;
    let cap = select(vec2f(outward, 0.0), arc * vec2f(1.0, 2.0 * side - 1.0), profile.has_caps);
    return cap * profile.radius * mix(1.0, profile.taper, side) + vec2f(0.0, (2.0 * side - 1.0) * profile.half_height);
}

fn add_ring(sum: ptr<function, Wetted>, profile: Profile, bath: Bath, ring: u32) {
    let low = edge_of(profile, ring);
    let rise = edge_of(profile, ring + 1u) - low;
    let middle = low + 0.5 * rise;
    let sides = select(SIDES, 2u, variant::PLANAR);
    let width = select(math::TAU * middle.x / f32(SIDES), 1.0, variant::PLANAR);
    let bulge = select(1.0, BULGE, profile.has_caps && ring / RINGS != 1u && !variant::PLANAR);
    let step = math::exact_exponential(vec3f(2.0 * math::TAU / f32(sides), 0.0, 0.0)).wx;
    var out = vec2f(1.0, 0.0);
    for (var side = 0u; side < select(0u, sides, length(rise) > 1e-5 * profile.radius); side++) {
        let point = vec3f(out.x * middle.x, middle.y, out.y * middle.x) * profile.scale;
        let area = vec3f(out.x * rise.y * bulge, -rise.x, out.y * rise.y * bulge) * (profile.scale.yzx * profile.scale.zxy * width);
        let normal = bath.normal * profile.scale;
        let span = abs(dot(normal, vec3f(out.x * rise.x, rise.y, out.y * rise.x))) + abs(dot(normal.zx, out * vec2f(1.0, -1.0))) * width;
        add_patch(sum, bath, point, area * saturate(0.5 + (bath.depth - dot(bath.normal, point)) / max(span, 1e-20)), false);
        out = vec2f(out.x * step.x - out.y * step.y, (out.x * step.y + out.y * step.x) * f32(!variant::PLANAR));
    }
}

fn wetted_part(shape: Shape, bath: Bath, is_buoyant: bool) -> Wetted {
    let profile = profile_of(shape);
    var sum = Wetted();
    if is_buoyant {
        sum.displaced = displaced(profile, bath);
    }
    for (var ring = 0u; ring < select(0u, 3u * RINGS, is_dragged(bath)); ring++) {
        add_ring(&sum, profile, bath, ring);
    }
    return sum;
}
