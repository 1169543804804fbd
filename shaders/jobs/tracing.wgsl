// Finds what a camera's ray meets. As with a rasteriser, the inside of a shape and the back of a triangle are not seen,
// unless a solid's texture lets the ray in.
//
// A drawn mesh's record has a header like a collider's, with its first leaf and its first coordinates in the layout. A leaf is
// three quads, each a corner and its normal in thirty bits. Two more quads for each leaf have its texture coordinates.
import package::variant;
import package::common::{math, tables};
import package::common::constants::{FAR, NONE};
import package::jobs::{camera_bvh, drawn};
import package::jobs::job::{quaternion, word};
import package::looks::shading;
import package::shapes::{atlas, leaves, nearest, rays};
import package::shapes::convex::Shape;

// Enough for a ray that grazes one crest and meets the next.
const WAVE_ROUNDS = 16u;

struct Ray {
    origin: vec3f,
    direction: vec3f,
    // A shadow's ray ends at anything opaque, from either side.
    is_shadow: bool,
}

struct Hit {
    distance: f32,
    // A placed shape; or from their number on, a leaf of particles. It is NONE for a miss.
    shape: u32,
    triangle: u32,
}

// The distance, and the weights of the second and the third corner (Möller-Trumbore). Edges overlap a little, so that no ray
// slips between two triangles.
fn at_triangle(points: mat3x3f, origin: vec3f, direction: vec3f, is_two_sided: bool) -> vec3f {
    let first = points[1] - points[0];
    let second = points[2] - points[0];
    let normal = cross(first, second);
    let facing = -dot(direction, normal);
    let offset = origin - points[0];
    let turning = cross(offset, direction);
    let found = vec3f(dot(offset, normal), dot(second, turning), -dot(first, turning)) / facing;
    let spare = 2e-4;
    let is_met = min(found.y, found.z) >= -spare && found.y + found.z <= 1.0 + spare && found.x > 0.0 && (facing > 0.0 || (is_two_sided && facing < 0.0));
    return vec3f(select(FAR, found.x, is_met), found.yz);
}

fn triangle_quad(record: u32, triangle: u32) -> u32 {
    return record + atlas::bits(record).x + 3u * triangle;
}

fn triangle_at(quad: u32) -> mat3x3f {
    return mat3x3f(atlas::floats(quad).xyz, atlas::floats(quad + 1u).xyz, atlas::floats(quad + 2u).xyz);
}

fn narrowed(times: nearest::Times, quad: vec4u, origin: f32, slowness: f32) -> nearest::Times {
    return nearest::narrowed(times, vec4f(bitcast<vec4i>(quad & vec4u(0xffffu))), vec4f(bitcast<vec4i>(quad >> vec4u(16u))), origin, slowness);
}

// A triangle's texture coordinates.
fn coordinates_of(record: u32, triangle: u32) -> mat3x2f {
    let at = record + atlas::bits(record).y + 2u * triangle;
    return mat3x2f(atlas::floats(at).xy, atlas::floats(at).zw, atlas::floats(at + 1u).xy);
}

fn texture_color(own: shading::Placed, spot: shading::Spot) -> vec4f {
    return shading::texture_color(word(drawn::stage().textures + own.texture), own, spot);
}

fn is_see_through(own: shading::Placed) -> bool {
    if !variant::CUTOUTS || own.texture == NONE {
        return false;
    }
    let is_ignored = (own.flags & (shading::HAS_CUTOFF | (255u << shading::CUTOFF_SHIFT))) == shading::HAS_CUTOFF;
    return atlas::word(word(drawn::stage().textures + own.texture), 2u) != 0u && !is_ignored;
}

// A shadow's ray also passes where the texture is mostly clear.
fn is_hole(own: shading::Placed, spot: shading::Spot, ray: Ray) -> bool {
    return texture_color(own, spot).a <= select(0.0, 0.5, ray.is_shadow);
}

// The ray is in the shape's frame.
fn at_mesh(own: shading::Placed, local: Ray, number: u32, so_far: Hit) -> Hit {
    var hit = so_far;
    let record = own.record;
    let ray = about_mesh(own, local);
    let has_holes = is_see_through(own);
    let is_two_sided = ray.is_shadow || (own.flags & select(shading::TWO_SIDED, shading::TWO_SIDED | shading::IS_SOLID, has_holes)) != 0u;
    let bounds = atlas::bounds(record);
    let first_leaf = triangle_quad(record, 0u);
    let scale = 32767.5 / bounds.half_extents;
    let origin = ray.origin * scale + 32767.5;
    let slowness = leaves::slowness_of(ray.direction * scale);
    var walk = nearest::begin(bounds.height + 1u);
    while walk.level != NONE {
        while nearest::is_at_node(walk) {
            let at = record + atlas::HEADER + 3u * nearest::node(walk, bounds.height + 1u);
            let x = atlas::bits(at);
            var times = narrowed(nearest::Times(vec4f(), vec4f(hit.distance)), x, origin.x, slowness.x);
            times = narrowed(narrowed(times, atlas::bits(at + 1u), origin.y, slowness.y), atlas::bits(at + 2u), origin.z, slowness.z);
            walk = nearest::opened(walk, times.enters, nearest::are_met(times) & (x != vec4u()));
        }
        if walk.level == 0u {
            let points = triangle_at(first_leaf + 3u * walk.index);
            let found = at_triangle(points, ray.origin, ray.direction, is_two_sided);
            var distance = found.x;
            if variant::CUTOUTS && has_holes && distance < hit.distance {
                var spot = shading::Spot(local.origin + local.direction * distance, cross(points[1] - points[0], points[2] - points[0]), vec2f(), vec2f());
                if (own.flags & shading::HAS_COORDINATES) != 0u {
                    spot.coordinates = coordinates_of(record, walk.index) * vec3f(1.0 - found.y - found.z, found.yz);
                }
                distance = select(distance, FAR, is_hole(own, spot, ray));
            }
            let is_nearer = distance < hit.distance;
            hit = Hit(min(distance, hit.distance), select(hit.shape, number, is_nearer), select(hit.triangle, walk.index, is_nearer));
            walk = nearest::past(walk);
            walk.level = select(walk.level, NONE, is_nearer && ray.is_shadow);
        }
    }
    return hit;
}

// A ray in a shape's frame.
fn within(own: shading::Placed, ray: Ray) -> Ray {
    let back = math::conjugate(own.rotation);
    return Ray(math::rotate(back, ray.origin - own.position), math::rotate(back, ray.direction), ray.is_shadow);
}

// About the middle of the mesh's box, at a scale of 1.
fn about_mesh(own: shading::Placed, local: Ray) -> Ray {
    return Ray((local.origin - own.center) / own.scale, local.direction / own.scale, local.is_shadow);
}

// The normal and the distance, in the shape's frame.
fn at_primitive(kind: u32, size: vec3f, radius: f32, local: Ray) -> vec4f {
    let found = rays::at_convex(Shape(kind, vec3f(), math::diagonal(vec3f(1.0)), size, radius, vec3u()), local.origin, local.direction);
    return vec4f(found.xyz, select(FAR, found.w, found.w > 0.0));
}

// The same for where the ray leaves it.
fn at_far_side(own: shading::Placed, local: Ray) -> vec4f {
    let beyond = 1.1 * (length(local.origin) + length(own.size) + own.radius) / length(local.direction);
    let found = at_primitive(own.kind, own.size, own.radius, Ray(local.origin + local.direction * beyond, -local.direction, false));
    return vec4f(found.xyz, select(FAR, beyond - found.w, found.w < beyond));
}

// The normal and the distance, in the world.
fn at_particles(leaf: u32, ray: Ray) -> vec4f {
    let swarm = camera_bvh::swarm_of(leaf);
    let points = camera_bvh::corners(swarm, leaf).points;
    let offset = ray.origin - points[0];
    let skipped = -dot(offset, ray.direction) / dot(ray.direction, ray.direction);
    let span = rays::within_quadric(vec3f(1.0), swarm.radius * swarm.radius, offset + ray.direction * skipped, ray.direction);
    let of_ball = vec4f(span.normal, select(FAR, span.enter + skipped, span.enter <= span.leave && span.enter + skipped > 0.0));
    let of_face = vec4f(cross(points[1] - points[0], points[2] - points[0]), at_triangle(points, ray.origin, ray.direction, true).x);
    return select(of_ball, of_face, swarm.faces != 0u);
}

fn nearer(hit: Hit, distance: f32, number: u32) -> Hit {
    return Hit(min(distance, hit.distance), select(hit.shape, number, distance < hit.distance), hit.triangle);
}

// The same for a shape that is no mesh. `found` is its normal and the distance.
fn nearer_solid(hit: Hit, own: shading::Placed, local: Ray, found: vec4f, number: u32) -> Hit {
    if variant::CUTOUTS && is_see_through(own) && found.w < hit.distance {
        if is_hole(own, shading::Spot(local.origin + local.direction * found.w, found.xyz, vec2f(), vec2f()), local) {
            return hit;
        }
    }
    return nearer(hit, found.w, number);
}

fn at_leaf(leaf: u32, ray: Ray, hit: Hit) -> Hit {
    let number = drawn::stage().plane_count + leaf;
    if !camera_bvh::is_shape(leaf) {
        return nearer(hit, at_particles(leaf, ray).w, number);
    }
    let own = drawn::shape(number);
    if ray.is_shadow && own.color.a < 1.0 {
        return hit;
    }
    let local = within(own, ray);
    if own.kind == tables::MESH {
        return at_mesh(own, local, number, hit);
    }
    let entered = nearer_solid(hit, own, local, at_primitive(own.kind, own.size, own.radius, local), number);
    if variant::CUTOUTS && is_see_through(own) && entered.shape != number {
        return nearer_solid(hit, own, local, at_far_side(own, local), number);
    }
    return entered;
}

// The distance to the waves, from above or below. Their curvature is bounded, so each advance goes as far as a parabola allows.
fn at_waves(own: shading::Placed, local: Ray) -> f32 {
    let start = dot(local.origin, own.size);
    let rise = dot(local.direction, own.size);
    let side = math::side_of(start - shading::waves(own, local.origin).w);
    let bend = own.radius * dot(own.center, local.direction) * dot(own.center, local.direction);
    var distance = max((side * start - own.radius) / max(-side * rise, 1e-20), 0.0);
    for (var round = 0u; round < WAVE_ROUNDS && distance < 1e18; round++) {
        let wave = shading::waves(own, local.origin + local.direction * distance);
        let gap = max(side * (start + rise * distance - wave.w), 0.0);
        let closing = side * (dot(wave.xyz, local.direction) - rise);
        let root = sqrt(closing * closing + 2.0 * bend * gap);
        distance += select(2.0 * gap / (closing + root), (root - closing) / max(bend, 1e-20), closing <= 0.0);
    }
    return select(FAR, distance, distance > 0.0 && abs(start + rise * distance) <= 1.001 * own.radius + 1e-4 * abs(start));
}

fn at_plane(number: u32, ray: Ray, hit: Hit) -> Hit {
    let own = drawn::shape(number);
    let local = within(own, ray);
    if variant::WATER && (own.flags & shading::IS_WATER) != 0u {
        return nearer(hit, at_waves(own, local), number);
    }
    let facing = -dot(local.direction, own.size);
    let distance = dot(local.origin, own.size) / max(facing, 1e-20);
    let is_within = (abs(local.origin.xy + local.direction.xy * distance) <= own.extent) | (own.extent == vec2f());
    let is_met = own.kind != NONE && facing > 0.0 && distance > 0.0 && all(is_within);
    return nearer_solid(hit, own, local, vec4f(own.size, select(FAR, distance, is_met)), number);
}

// Planes cast no shadows, since they would have no end.
fn trace(ray: Ray, range: f32) -> Hit {
    var hit = Hit(range, NONE, 0u);
    for (var number = 0u; number < drawn::stage().plane_count && !ray.is_shadow; number++) {
        hit = at_plane(number, ray, hit);
    }
    let slowness = leaves::slowness_of(ray.direction);
    var walk = nearest::begin(camera_bvh::bvh().top);
    while walk.level != NONE {
        while nearest::is_at_node(walk) {
            let at = camera_bvh::node_at(walk.level, walk.index);
            let low = quaternion(at);
            let high = quaternion(at + 12u);
            var times = nearest::narrowed(nearest::Times(vec4f(), vec4f(hit.distance)), low, high, ray.origin.x, slowness.x);
            times = nearest::narrowed(times, quaternion(at + 4u), quaternion(at + 16u), ray.origin.y, slowness.y);
            times = nearest::narrowed(times, quaternion(at + 8u), quaternion(at + 20u), ray.origin.z, slowness.z);
            walk = nearest::opened(walk, times.enters, nearest::are_met(times) & (high > low));
        }
        if walk.level == 0u {
            hit = at_leaf(camera_bvh::leaf_at(walk.index), ray, hit);
            walk = nearest::past(walk);
            walk.level = select(walk.level, NONE, ray.is_shadow && hit.shape != NONE);
        }
    }
    return hit;
}
