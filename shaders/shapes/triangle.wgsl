// The triangles of meshes and height fields, and the *bend* at each edge: a measure of the angle to the neighbour.
//
// A mesh's leaf is three quads. Each has a corner, and the bends of the edge that starts there. A height field's leaf
// is a word, the index of a cell's first sample.
import package::common::math;
import package::shapes::atlas;

// Bends that differ by less are equal: a quarter of a degree.
const BEND_ROUNDING = 0.002f;

struct Triangle {
    first: vec3f,
    // The three corners, relative to `first`.
    corners: mat3x3f,
    edges: vec3u,
}

// A pseudo-angle. It rises with the angle of (x, y), from -1 to 1, and near 0 is half of that angle.
fn bend_of(x: vec3f, y: vec3f) -> vec3f {
    return math::sides_of(y) * 0.5 * (1.0 - x / max(abs(x) + abs(y), vec3f(1e-30)));
}

fn normal_of(corners: mat3x3f) -> vec3f {
    return normalize(cross(normalize(corners[1]), normalize(corners[2])));
}

// The unit vectors in the triangle's plane that point out of each edge.
fn outward(corners: mat3x3f, normal: vec3f) -> mat3x3f {
    return mat3x3f(
        normalize(cross(corners[1], normal)),
        normalize(cross(corners[2] - corners[1], normal)),
        normalize(cross(-corners[2], normal)),
    );
}

fn on_edge(start: vec3f, end: vec3f, point: vec3f) -> vec3f {
    let edge = end - start;
    return start + edge * saturate(dot(point - start, edge) / dot(edge, edge));
}

fn nearer(a: vec3f, b: vec3f, point: vec3f) -> vec3f {
    return select(a, b, dot(b - point, b - point) < dot(a - point, a - point));
}

// The closest point on the triangle to `point`. Both are relative to the first corner.
fn nearest(corners: mat3x3f, normal: vec3f, point: vec3f) -> vec3f {
    let on_sides = nearer(on_edge(vec3f(), corners[1], point), on_edge(vec3f(), corners[2], point), point);
    let turning = cross(point, normal);
    let inside = dot(corners[1], turning) >= 0.0 && dot(corners[2], turning) <= 0.0
        && dot(corners[2] - corners[1], cross(point - corners[1], normal)) >= 0.0;
    return select(nearer(on_sides, on_edge(corners[1], corners[2], point), point), point - normal * dot(point, normal), inside);
}

fn bends(edges: vec3u, from_back: bool) -> vec3f {
    let halves = select(edges << vec3u(16u), edges, from_back);
    return vec3f(bitcast<vec3i>(halves) >> vec3u(16u)) / 32766.0;
}

fn is_blunt(edges: vec3u, from_back: bool) -> bool {
    return ((edges.x >> select(0u, 16u, from_back)) & BLUNT) != 0u;
}

fn flags(record: u32) -> u32 {
    return atlas::surface(record).flags;
}

fn of_mesh(record: u32, leaf: u32) -> Triangle {
    let at = atlas::surface(record).first_leaf + 3u * leaf;
    let a = atlas::bits(at);
    let b = atlas::bits(at + 1u);
    let c = atlas::bits(at + 2u);
    let first = bitcast<vec3f>(a.xyz);
    return Triangle(first, mat3x3f(vec3f(), bitcast<vec3f>(b.xyz) - first, bitcast<vec3f>(c.xyz) - first), vec3u(a.w, b.w, c.w));
}

struct Grid {
    cell: vec2f,
    last: vec2i,
    heights: u32,
    base: vec2i,
    side: i32,
}

fn height(grid: Grid, offset: vec2i) -> f32 {
    let at = clamp(grid.base + grid.side * offset, vec2i(), grid.last);
    return bitcast<f32>(atlas::word(grid.heights, u32(at.y * (grid.last.x + 1) + at.x)));
}

fn sample(grid: Grid, offset: vec2i, base_height: f32) -> vec3f {
    let across = vec2f(grid.side * offset) * grid.cell;
    return vec3f(across.x, height(grid, offset) - base_height, across.y);
}

// A cell has two leaves. The second is the first, turned half round.
fn of_height_field(record: u32, leaf: u32) -> Triangle {
    let header = atlas::surface(record);
    let own = atlas::grid(record);
    let cell = atlas::word(header.first_leaf, leaf / 2u);
    let second = i32(leaf & 1u);
    let base = vec2i(vec2u(cell % own.columns, cell / own.columns)) + second;
    let grid = Grid(own.cell, vec2i(vec2u(own.columns, header.lines)) - 1, own.first_height, base, 1 - 2 * second);
    let y = height(grid, vec2i());
    let place = (vec2f(base) - 0.5 * vec2f(grid.last)) * grid.cell;
    let corners = mat3x3f(vec3f(), sample(grid, vec2i(0, 1), y), sample(grid, vec2i(1, 0), y));

    let normal = normal_of(corners);
    let out = outward(corners, normal);
    let beyond = mat3x3f(sample(grid, vec2i(-1, 1), y), sample(grid, vec2i(1, 1), y) - corners[1], sample(grid, vec2i(1, -1), y));
    let behind = base - grid.side;
    let at_rim = (behind < vec2i()) | (behind > grid.last);
    let across = vec3f(dot(beyond[0], out[0]), dot(beyond[1], out[1]), dot(beyond[2], out[2]));
    let front = select(bend_of(across, -(normal * beyond)), vec3f(RIM), vec3<bool>(at_rim.x, false, at_rim.y));
    let edges = (bitcast<vec3u>(vec3i(round(front * 32766.0))) & vec3u(0xfffeu)) | vec3u(u32(math::max3(front) < SHARP));
    return Triangle(vec3f(place.x, y, place.y), corners, edges);
}

// Whether the origin is under a triangle of a height field with this Y axis. The corners are from `first`.
fn covers_origin(first: vec3f, corners: mat3x3f, up: vec3f) -> bool {
    let out = outward(corners, up);
    let inside = vec3f(dot(first, out[0]), dot(first + corners[1], out[1]), dot(first, out[2]));
    return math::min3(inside) >= -1e-6 * length(corners[1]) && dot(first, normal_of(corners)) > 0.0;
}
