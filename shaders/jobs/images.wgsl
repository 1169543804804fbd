// The kernel that gives each pixel of a camera its colour, its depth and what it sees, all from one ray. A workgroup takes a
// square of pixels in one environment.
import package::variant;
import package::common::{math, tables};
import package::common::constants::NONE;
import package::jobs::{camera_bvh, drawn, tracing};
import package::jobs::job::{enter_row, job, put, row_start};
import package::jobs::records::Team;
import package::jobs::tracing::{Hit, Ray};
import package::looks::{parameters, shading};
import package::looks::shading::{Placed, Spot};
import package::shapes::atlas;
import package::state::progress;

// The surfaces that a ray passes through, if they are translucent.
const LAYERS = 4u;

fn view() -> ViewRecord {
    return load_view_record(job.records + drawn::STAGE_RECORD_WORDS + camera_bvh::CAMERA_BVH_RECORD_WORDS);
}

// A pixel's ray, from the near plane. A unit of it is a unit of depth.
struct Beam {
    ray: Ray,
    // Its width at a depth of 0, and what a unit of depth adds.
    widths: vec2f,
}

fn beam(pixel: vec2u) -> Beam {
    let own = view();
    let given = parameters::camera(own.number);
    let frame = drawn::carrier(own.body, own.turns);
    let eye = frame.position + math::rotate(frame.rotation, parameters::or_else(given.position, own.position));
    var axes = math::axes_of(normalize(math::compose(frame.rotation, select(own.rotation, given.rotation, given.has_rotation != 0.0))));
    if own.looks_at != NONE {
        let apart = eye - drawn::carrier(own.looks_at, 0u).position;
        let back = normalize(select(apart, axes[2], all(apart == vec3f())));
        let level = cross(own.up, back);
        let right = normalize(select(level, math::frame_around(back)[0], dot(level, level) < 1e-12));
        axes = mat3x3f(right, cross(back, right), back);
    }
    let turn = math::exact_exponential(vec3f(given.field_of_view, 0.0, 0.0));
    let zoom = select(1.0, turn.x / turn.w / (-0.5 * own.slope.y * f32(own.size.y)), given.has_field_of_view != 0.0);
    let aside = axes * vec3f((vec2f(pixel) * own.slope + own.corner) * zoom, 0.0);
    let is_parallel = own.is_parallel != 0u;
    let direction = select(aside, vec3f(), is_parallel) - axes[2];
    let origin = eye + select(vec3f(), aside, is_parallel) + direction * own.near;
    return Beam(Ray(origin, direction, false), -own.slope.y * zoom * select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), is_parallel));
}

// What a ray has met. Its normals are in the world, and on the ray's side.
struct Surface {
    look: Placed,
    facet: vec3f,
    normal: vec3f,
    color: vec3f,
    opacity: f32,
}

fn normal_of(quad: u32) -> vec3f {
    return vec3f(bitcast<vec3i>(vec3u(atlas::bits(quad).w) << vec3u(22u, 12u, 2u)) >> vec3u(22u));
}

fn surface(hit: Hit, ray: Ray, width: f32) -> Surface {
    var own = Placed();
    var facet = vec3f();
    var spot = Spot();
    let leaf = hit.shape - drawn::stage().plane_count;
    if variant::PARTICLES && hit.shape >= drawn::stage().shape_count {
        let swarm = camera_bvh::swarm_of(leaf);
        facet = tracing::at_particles(leaf, ray).xyz;
        own.rotation = math::NO_ROTATION;
        own.color = vec4f(shading::from_srgb(swarm.color.rgb), swarm.color.a);
        own.texture = NONE;
        own.specular = swarm.specular;
        own.shininess = 0.6;
    } else {
        own = drawn::shape(hit.shape);
        let local = tracing::within(own, ray);
        spot.point = local.origin + local.direction * hit.distance;
        if own.kind == tables::MESH {
            let quad = tracing::triangle_quad(own.record, hit.triangle);
            let points = tracing::triangle_at(quad);
            let inner = tracing::about_mesh(own, local);
            let found = tracing::at_triangle(points, inner.origin, inner.direction, true);
            let weights = vec3f(1.0 - found.y - found.z, found.yz);
            facet = cross(points[1] - points[0], points[2] - points[0]);
            spot.normal = mat3x3f(normal_of(quad), normal_of(quad + 1u), normal_of(quad + 2u)) * weights;
            if (own.flags & shading::HAS_COORDINATES) != 0u {
                let places = tracing::coordinates_of(own.record, hit.triangle);
                let sides = vec4f(places[1] - places[0], places[2] - places[0]);
                spot.coordinates = places * weights;
                spot.footprint.y = sqrt(abs(sides.x * sides.w - sides.y * sides.z) / length(facet)) / own.scale;
            }
        } else {
            var found = tracing::at_primitive(own.kind, own.size, own.radius, local);
            if variant::CUTOUTS && tracing::is_see_through(own) {
                let far = tracing::at_far_side(own, local);
                found = select(found, far, abs(far.w - hit.distance) < abs(found.w - hit.distance));
            }
            facet = select(found.xyz, own.size, own.kind == tables::PLANE);
            if variant::WATER && (own.flags & shading::IS_WATER) != 0u {
                facet -= shading::waves(own, spot.point).xyz;
            }
        }
    }
    facet = normalize(facet / max(math::max3(abs(facet)), 1e-36));
    spot.normal = select(normalize(spot.normal), facet, dot(spot.normal, facet) <= 0.0);
    let turned = math::rotate(own.rotation, facet);
    let facing = -dot(turned, normalize(ray.direction));
    var color = own.color;
    if own.texture != NONE {
        spot.footprint = vec2f(1.0, spot.footprint.y) * width * inverseSqrt(max(abs(facing), 1e-3));
        let found = tracing::texture_color(own, spot);
        // The ray has passed through any hole already, at the texture's finest level.
        color *= vec4f(found.rgb, select(1.0, found.a, variant::CUTOUTS && (own.flags & shading::HAS_CUTOFF) == 0u));
    }
    return Surface(own, turned * math::side_of(facing), math::rotate(own.rotation, spot.normal) * math::side_of(facing), color.rgb, color.a);
}

// Enough to get clear of a surface, whatever the rounding.
fn clearance(point: vec3f, distance: f32) -> f32 {
    return 4e-6 * math::max3(abs(point)) + 2e-4 * distance;
}

fn shade(own: Surface, point: vec3f, back: vec3f, depth: f32) -> vec3f {
    var sum = shading::indirect(view().ambient, own.look, own.color, own.normal, back, view().up);
    for (var number = 0u; number < drawn::stage().light_count; number++) {
        let light = drawn::light(number);
        var lit = shading::direct(light, own.look, own.color, point, own.normal, back);
        if view().shadows != 0u && light.shadows != 0u && math::max3(lit) > 1e-4 {
            let way = shading::towards(light, point);
            lit *= f32(tracing::trace(Ray(point + own.facet * clearance(point, depth), way.xyz, true), 0.999 * way.w).shape == NONE);
        }
        sum += lit;
    }
    return sum;
}

fn id_of(hit: Hit) -> u32 {
    if hit.shape == NONE {
        return NONE;
    }
    if variant::PARTICLES && hit.shape >= drawn::stage().shape_count {
        return camera_bvh::swarm_of(hit.shape - drawn::stage().plane_count).id;
    }
    return drawn::shape(hit.shape).id;
}

@compute @workgroup_size(variant::WORKGROUP)
fn trace_pixels(at: Team) {
    let own = view();
    let tiles = (own.size + shading::TILE_SIDE - 1u) / shading::TILE_SIDE;
    let group = at.id.x + at.id.y * at.workgroups.x;
    let tile = group % (tiles.x * tiles.y);
    // Each eight lanes are a block of four by two.
    let pixel = vec2u(tile % tiles.x, tile / tiles.x) * shading::TILE_SIDE + vec2u((at.lane & 3u) | ((at.lane >> 1u) & 4u), ((at.lane >> 2u) & 1u) | ((at.lane >> 3u) & 6u));
    if enter_row(group / (tiles.x * tiles.y), 0u) == NONE || any(pixel >= own.size) {
        return;
    }
    let place = row_start + pixel.y * own.size.x + pixel.x;
    var seeing = beam(pixel);
    let back = -normalize(seeing.ray.direction);
    var depth = own.near;
    var sum = vec3f();
    var left = 1.0;
    var behind = shading::sky(own.zenith, own.nadir, -dot(back, own.up));
    for (var layer = 0u; layer < LAYERS && left > 0.0; layer++) {
        let ray = seeing.ray;
        let hit = tracing::trace(ray, own.far - depth);
        depth = select(depth + hit.distance, own.far, hit.shape == NONE);
        if layer == 0u && own.depths != NONE {
            put(place + own.depths, bitcast<u32>(depth));
        }
        if layer == 0u && own.ids != NONE {
            put(place + own.ids, id_of(hit));
        }
        if hit.shape == NONE || own.colors == NONE {
            break;
        }
        let seen = surface(hit, ray, seeing.widths.x + seeing.widths.y * depth);
        let point = ray.origin + ray.direction * hit.distance;
        var light = vec4f(shade(seen, point, back, depth), seen.opacity);
        if variant::WATER && (seen.look.flags & shading::IS_WATER) != 0u {
            behind = select(behind, shading::DEEP_SHARE * light.rgb, dot(seen.normal, seen.look.size) > 0.0);
            light = shading::under_water(light, shading::sky(own.zenith, own.nadir, dot(2.0 * dot(back, seen.normal) * seen.normal - back, own.up)), seen.normal, back);
        }
        sum += left * light.a * light.rgb;
        left *= 1.0 - light.a;
        seeing.ray.origin = point - seen.facet * clearance(point, depth);
    }
    if own.colors != NONE {
        let bytes = vec3u(saturate(shading::to_srgb(sum + left * behind)) * 255.0 + 0.5);
        put(place + own.colors, bytes.r | (bytes.g << 8u) | (bytes.b << 16u) | 0xff000000u);
    }
    progress::check_loops_ran();
}
