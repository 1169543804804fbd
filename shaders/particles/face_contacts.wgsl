// Contacts of a cloth's triangles with colliders, for the edges, corners and thin parts that would get between its particles.
//
// Once a round, each face finds its point of least signed distance (after Macklin et al. 2020). That point then meets its
// walls as a particle does. The faces are solved side by side, by warm-started Jacobi iteration with mass splitting.
import package::variant;
import package::broadphase::boxes;
import package::common::{arena, math, pool, tables};
import package::common::bindings::{arguments, params};
import package::common::constants::{FAR, NONE};
import package::narrowphase::geometry::Tolerances;
import package::particles::{clearance, faces, pinch, pins, state, stress, surroundings, systems, wall_contacts, walls};
import package::particles::state::Particle;
import package::query::bvh;
import package::shapes::{convex, leaves, parts};
import package::shapes::convex::Shape;
import package::state::progress;

// In rest offsets: a part that bulges less than this between the corners is left to their own contacts. A face rests that
// much nearer, so that it does not overlap the part when it takes over.
const LEAST_BULGE = 0.05f;
// In rest offsets: the gap within which a face gets a point, beyond its predicted path.
const MARGIN = 0.5f;
const BISECTIONS = 8u;

// The nearest point so far.
struct Candidate {
    weights: vec3f,
    distance: f32,
}

fn enter(id: vec3u) -> bool {
    arena::enter(id.y);
    return id.x < params.face_count && progress::running();
}

fn rank(id: u32) -> u32 {
    return arena::load_word(state::rank_word(id));
}

fn clearance_at(point: vec3f, shape: Shape, near: surroundings::Vicinity, tolerances: Tolerances) -> vec4f {
    var moved = shape;
    moved.center -= point;
    return clearance::from_part(moved, near.collider, near.placement.axes[1], tolerances);
}

// The share of the way along an edge at which it is nearest to the shape, and the distance there. The distance is
// convex, so its slope changes sign once.
fn along_edge(start: vec3f, edge: vec3f, shape: Shape, near: surroundings::Vicinity, tolerances: Tolerances) -> vec2f {
    var bracket = vec2f(0.0, 1.0);
    var found = vec2f();
    for (var turn = 0u; turn < BISECTIONS; turn++) {
        let middle = 0.5 * (bracket.x + bracket.y);
        let plane = clearance_at(start + edge * middle, shape, near, tolerances);
        let slope = dot(plane.xyz, edge);
        bracket = select(vec2f(bracket.x, middle), vec2f(middle, bracket.y), slope < 0.0);
        // The foot of the shape's nearest point is better than the bracket's middle, if that point is a corner.
        found = vec2f(clamp(middle - plane.w * slope / dot(edge, edge), bracket.x, bracket.y), plane.w);
    }
    return found;
}

// The point within a face that lies over the shape's tip, if the whole shape is on one side. `away` leads to that side.
fn over_tip(corners: mat3x3f, shape: Shape, away: vec3f) -> Candidate {
    let across = cross(corners[1] - corners[0], corners[2] - corners[0]);
    let square = max(dot(across, across), 1e-36);
    let normal = across * (inverseSqrt(square) * math::side_of(dot(across, away)));
    let tip = convex::support(shape, normal);
    let arms = mat3x3f(corners[0] - tip, corners[1] - tip, corners[2] - tip);
    let weights = across * mat3x3f(cross(arms[1], arms[2]), cross(arms[2], arms[0]), cross(arms[0], arms[1])) / square;
    let height = dot(arms[0], normal);
    return Candidate(weights, select(FAR, height - shape.radius, math::min3(weights) >= 0.0 && height > 0.0));
}

fn better(best: Candidate, other: Candidate, at_corners: vec3f, least_bulge: f32) -> Candidate {
    let wins = other.distance < best.distance && dot(other.weights, at_corners) - other.distance > least_bulge;
    return Candidate(select(best.weights, other.weights, wins), select(best.distance, other.distance, wins));
}

// The face's nearest point to a part, if it is within `reach` and the corners' contacts would not do.
fn nearest_to_part(face: mat3x3f, shape: Shape, near: surroundings::Vicinity, spread: f32, system: systems::System) -> Candidate {
    let tolerances = Tolerances(near.reach + 2.0 * spread, 5.0 * surroundings::TIE * system.solid_radius);
    let least_bulge = LEAST_BULGE * system.rest_offset;
    // Each loop turns these by one place a turn, so that no index is needed.
    var corners = face;
    var normals = mat3x3f();
    var distances = vec3f();
    // The distance is convex, so each corner's tangent plane bounds it from below.
    var least = -FAR;
    for (var turn = 0u; turn < 3u; turn++) {
        let plane = clearance_at(corners[0], shape, near, tolerances);
        least = max(least, plane.w + math::min3(plane.xyz * corners) - dot(plane.xyz, corners[0]));
        corners = mat3x3f(corners[1], corners[2], corners[0]);
        normals = mat3x3f(normals[1], normals[2], plane.xyz);
        distances = vec3f(distances.yz, plane.w);
    }
    var best = Candidate(vec3f(), near.reach);
    if least >= near.reach {
        return best;
    }
    best = better(best, over_tip(face, shape, normals * vec3f(1.0)), distances, least_bulge);
    var ends = math::diagonal(vec3f(1.0));
    for (var turn = 0u; turn < 3u; turn++) {
        let edge = corners[1] - corners[0];
        let slopes = vec2f(dot(normals[0], edge), dot(normals[1], edge));
        // The tangents at the two ends leave room for a bulge of at most a quarter of the change in slope.
        if slopes.x < 0.0 && slopes.y > 0.0 && slopes.y - slopes.x > 4.0 * least_bulge {
            let found = along_edge(corners[0], edge, shape, near, tolerances);
            best = better(best, Candidate(mix(ends[0], ends[1], found.x), found.y), distances, least_bulge);
        }
        corners = mat3x3f(corners[1], corners[2], corners[0]);
        normals = mat3x3f(normals[1], normals[2], normals[0]);
        ends = mat3x3f(ends[1], ends[2], ends[0]);
    }
    return best;
}

// The weights of a face's point, or zeros. `middle` is its centroid, from which `corners` are measured.
fn nearest_point(middle: Particle, corners: mat3x3f, system: systems::System) -> vec3f {
    let spread = sqrt(math::max3(vec3f(dot(corners[0], corners[0]), dot(corners[1], corners[1]), dot(corners[2], corners[2]))));
    let reach = (1.0 + MARGIN) * system.rest_offset;
    let travel = 1.5 * length(middle.velocity) * state::round_time();
    var search = bvh::begin(boxes::widen(boxes::Box(middle.position, middle.position), reach + spread + travel), vec3f(), 1.0);
    var weights = vec3f();
    var gap = FAR;
    var owner = NONE;
    while !bvh::is_over(search) {
        let slot = bvh::visit(&search);
        if slot == NONE || !tables::groups_meet(system.collision_groups, tables::collider(slot).collision_groups) {
            continue;
        }
        let near = surroundings::vicinity(slot, middle, reach, spread);
        var walk = near.walk;
        for (var leaf = leaves::next(&walk); leaf != NONE; leaf = leaves::next(&walk)) {
            let shape = parts::walked(near.collider, near.placement, leaf).shape;
            if convex::is_plane(shape) {
                continue;
            }
            let found = nearest_to_part(corners, shape, near, spread, system);
            let own_gap = found.distance - near.collider.rest_offset;
            // Ties go by slot, since the BVH's order must not matter.
            if found.distance < near.reach && (own_gap < gap || (own_gap == gap && slot < owner)) {
                weights = found.weights;
                gap = own_gap;
                owner = slot;
            }
        }
    }
    return weights;
}

struct Corners {
    positions: mat3x3f,
    velocities: mat3x3f,
    inverse_masses: vec3f,
    // What their tags have in any of them.
    tag: u32,
}

fn load_corners(ranks: vec3u) -> Corners {
    let a = state::load(ranks.x);
    let b = state::load(ranks.y);
    let c = state::load(ranks.z);
    return Corners(
        mat3x3f(a.position, b.position, c.position), mat3x3f(a.velocity, b.velocity, c.velocity),
        vec3f(a.inverse_mass, b.inverse_mass, c.inverse_mass), a.tag | b.tag | c.tag,
    );
}

fn particle_at(corners: Corners, weights: vec3f, inverse_mass: f32, tag: u32) -> Particle {
    // Offsets from one corner keep the precision that a weighted sum of far positions would lose.
    let first = corners.positions[0];
    let position = first + (corners.positions[1] - first) * weights.y + (corners.positions[2] - first) * weights.z;
    return Particle(position, inverse_mass, true, corners.velocities * weights, tag);
}

// A particle that is pinned may well lie inside its holder. One that is pinched does not move as its faces would expect, and
// they would work it loose.
fn is_held(id: u32, system: systems::System) -> bool {
    let index = rank(id);
    let own = state::load(index);
    if walls::count(own.tag) < 2u {
        return pins::load(own.tag).body != NONE;
    }
    var nearest = walls::open(index, 0u, own.position, system);
    nearest.gap -= LEAST_BULGE * system.rest_offset;
    return pinch::is_caught(nearest, walls::open(index, 1u, own.position, system));
}

fn is_free(face: vec3u, system: systems::System) -> bool {
    var ids = face;
    for (var turn = 0u; turn < 3u; turn++) {
        if is_held(ids.x, system) {
            return false;
        }
        ids = ids.yzx;
    }
    return true;
}

fn find_face_point(id: vec3u) {
    if !enter(id) {
        return;
    }
    let ids = faces::corners(id.x);
    let system = systems::load(state::described(ids.x).tag);
    var point = faces::Point();
    if system.enabled && state::is_on(ids.x) {
        let corners = load_corners(vec3u(rank(ids.x), rank(ids.y), rank(ids.z)));
        let tag = (corners.tag | state::ID_BITS) & ((1u << state::WALLS_SHIFT) - 1u);
        let middle = particle_at(corners, vec3f(1.0 / 3.0), 0.0, tag);
        let weights = nearest_point(middle, corners.positions - mat3x3f(middle.position, middle.position, middle.position), system);
        if any(weights != vec3f()) && is_free(ids, system) {
            var thinner = system;
            thinner.rest_offset *= 1.0 - LEAST_BULGE;
            let count = surroundings::choose_walls(params.particle_count + id.x, particle_at(corners, weights, 0.0, tag), thinner);
            point = faces::Point(weights, tag | (count << state::WALLS_SHIFT));
        }
    }
    faces::store_point(id.x, point);
    faces::store_load(id.x, faces::Load(select(vec3f(), arena::load(faces::push_quad(id.x)).xyz, point.tag != 0u), vec3f()));
    progress::check_loops_ran();
}

// The last argument is the first face, here and for `meet_face_walls`.
@compute @workgroup_size(variant::WORKGROUP)
fn find_face_points(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    pool::open(lane);
    find_face_point(id + vec3u(arguments.z, 0u, 0u));
    pool::close(lane);
}

@compute @workgroup_size(variant::WORKGROUP)
fn sum_corner_loads(@builtin(global_invocation_id) id: vec3u) {
    if state::enter(id) && state::is_joined(state::described(id.x).tag) {
        _ = faces::sum_at_corner(id.x);
    }
}

// Runs between the two kernels of `substep.wgsl`.
fn meet_walls_of_face(id: vec3u) {
    if !enter(id) {
        return;
    }
    let point = faces::point(id.x);
    if walls::count(point.tag) == 0u {
        return;
    }
    let ids = faces::corners(id.x);
    let ranks = vec3u(rank(ids.x), rank(ids.y), rank(ids.z));
    let corners = load_corners(ranks);
    let loads = mat3x4f(faces::corner_load(ids.x), faces::corner_load(ids.y), faces::corner_load(ids.z));
    let pushes = mat3x4f(arena::load(state::push_quad(ranks.x)), arena::load(state::push_quad(ranks.y)), arena::load(state::push_quad(ranks.z)));
    // The last element is the inverse mass that the point has when all of its corners' faces push at once.
    let loaded = loads * (point.weights * corners.inverse_masses);
    let others = (pushes * point.weights).xyz + loaded.xyz - faces::load(id.x).push * loaded.w;
    var correction = wall_contacts::Correction(others, vec3f(), 0.0, false);
    let own = particle_at(corners, point.weights, loaded.w, point.tag);
    wall_contacts::meet_walls(&correction, params.particle_count + id.x, own, stress::Stress(), systems::load(point.tag));
    faces::store_load(id.x, faces::Load((correction.push - others) / loaded.w, correction.shift / loaded.w));
}

@compute @workgroup_size(variant::WORKGROUP)
fn meet_face_walls(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    pool::open(lane);
    meet_walls_of_face(id + vec3u(arguments.z, 0u, 0u));
    pool::close(lane);
}
