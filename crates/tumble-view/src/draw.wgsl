// Colliders and particles, lit by a sun with shadows and by the sky. Positions count from the camera's target.

struct View {
    anchor: vec4f,
    aim: vec3f,
    depth_share: f32,
    projection: mat4x4f,
    shadow_projection: mat4x4f,
    eye: vec3f,
    distance: f32,
    sun: vec3f,
    // The side of the ground's squares.
    tile: f32,
    up: vec4f,
}

@group(0) @binding(0) var<uniform> view: View;
@group(1) @binding(0) var shadows: texture_depth_2d;
@group(1) @binding(1) var nearer: sampler_comparison;

// How a collider's mesh gets its size: it has it; from the simulation; or out to the horizon.
const SIZED = 1u;
const ENDLESS = 2u;
// In distances to the target.
const HORIZON = 40.0;
// As in `canvas.rs`.
const SKY = vec3f(0.72, 0.8, 0.9);
// Outside every view.
const HIDDEN = vec4f(2.0, 2.0, 2.0, 1.0);

struct ColliderVertex {
    @location(0) core: vec3f,
    @location(1) normal: vec3f,
    // Its w is 1 if the collider is on.
    @location(2) position: vec4f,
    @location(3) rotation: vec4f,
    // Its w is the radius.
    @location(4) size: vec4f,
    @location(5) color: vec4f,
    @location(6) form: u32,
}

struct ParticleVertex {
    @builtin(vertex_index) corner: u32,
    @location(0) position: vec3f,
    @location(1) enabled: u32,
    @location(5) color: vec4f,
    @location(6) radius_bits: u32,
}

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) point: vec3f,
    // Zero asks for the triangle's own. For a particle it is the way from its centre across its disc, in radii.
    @location(1) normal: vec3f,
    @location(2) @interpolate(flat) color: vec4f,
    // Whether it is endless, or a particle's radius.
    @location(3) @interpolate(flat) extra: f32,
}

fn rotate(q: vec4f, v: vec3f) -> vec3f {
    let twice = 2.0 * cross(q.xyz, v);
    return v + q.w * twice + cross(q.xyz, twice);
}

fn from_target(position: vec3f) -> vec3f {
    return (position - view.anchor.xyz) - view.aim;
}

fn from_srgb(color: vec4f) -> vec4f {
    return vec4f(select(pow((color.rgb + 0.055) / 1.055, vec3f(2.4)), color.rgb / 12.92, color.rgb < vec3f(0.04045)), color.a);
}

fn collider(vertex: ColliderVertex, projection: mat4x4f) -> Surface {
    let center = from_target(vertex.position.xyz);
    var size = select(vec4f(1.0, 1.0, 1.0, 0.0), vertex.size, vertex.form == SIZED);
    if vertex.form == ENDLESS {
        size = vec4f(vec3f(HORIZON * view.distance + length(center)), 0.0);
    }
    let own = rotate(vertex.rotation, vertex.core * size.xyz + vertex.normal * size.w);
    let point = center + own * vec3f(1.0, 1.0, view.depth_share);
    let stretch = select(size.xyz / max(max(size.x, size.y), size.z), vec3f(1.0), size.w > 0.0);
    let normal = rotate(vertex.rotation, vertex.normal / stretch);
    let clip = select(HIDDEN, projection * vec4f(point, 1.0), vertex.position.w != 0.0);
    return Surface(clip, point, normal, from_srgb(vertex.color), f32(vertex.form == ENDLESS));
}

// A square that faces the viewer.
fn particle(vertex: ParticleVertex, projection: mat4x4f) -> Surface {
    let rows = transpose(projection);
    let corner = vec2f(vec2u(vertex.corner & 1u, vertex.corner >> 1u)) * 2.0 - 1.0;
    let across = corner.x * normalize(rows[0].xyz) + corner.y * normalize(rows[1].xyz);
    let radius = bitcast<f32>(vertex.radius_bits);
    let point = from_target(vertex.position) + radius * across;
    let clip = select(HIDDEN, projection * vec4f(point, 1.0), vertex.enabled != 0u);
    return Surface(clip, point, across, from_srgb(vertex.color), radius);
}

@vertex
fn collider_seen(vertex: ColliderVertex) -> Surface {
    return collider(vertex, view.projection);
}

@vertex
fn collider_in_sun(vertex: ColliderVertex) -> Surface {
    return collider(vertex, view.shadow_projection);
}

@vertex
fn particle_seen(vertex: ParticleVertex) -> Surface {
    return particle(vertex, view.projection);
}

@vertex
fn particle_in_sun(vertex: ParticleVertex) -> Surface {
    return particle(vertex, view.shadow_projection);
}

fn sunshine(point: vec3f, normal: vec3f) -> f32 {
    // Lifted by two texels, a surface does not shade itself.
    let texel = 2.0 / (f32(textureDimensions(shadows).x) * length(transpose(view.shadow_projection)[0].xyz));
    let at = (view.shadow_projection * vec4f(point + 2.0 * texel * normal, 1.0)).xyz;
    let lit = textureSampleCompareLevel(shadows, nearer, vec2f(0.5, -0.5) * at.xy + 0.5, at.z);
    return select(1.0, lit, all(abs(at.xy) < vec2f(1.0)) && at.z > 0.0 && view.depth_share == 1.0);
}

fn shade(color: vec4f, point: vec3f, normal: vec3f) -> vec4f {
    let light = 0.3 + 0.12 * dot(normal, view.up.xyz) + 0.65 * max(dot(normal, view.sun), 0.0) * sunshine(point, normal);
    let haze = smoothstep(0.1 * HORIZON, 0.9 * HORIZON, length(point) / view.distance);
    return vec4f(mix(color.rgb * light, SKY, haze), color.a);
}

// From -1 to 1, and 0 where the squares are finer than the pixels.
fn squares(point: vec3f, normal: vec3f) -> f32 {
    let at = (point + view.anchor.xyz + view.aim) / view.tile;
    let wave = clamp((abs(fract(0.5 * at + 0.25) - 0.5) * 4.0 - 1.0) / (fwidth(at) + 1e-6), vec3f(-1.0), vec3f(1.0));
    let along = select(wave * saturate(1.0 - fwidth(at)), vec3f(1.0), abs(normal) > vec3f(0.7));
    return along.x * along.y * along.z;
}

@fragment
fn collider_color(surface: Surface) -> @location(0) vec4f {
    let facet = normalize(cross(dpdy(surface.point / view.distance), dpdx(surface.point / view.distance)));
    let is_flat = dot(surface.normal, surface.normal) == 0.0;
    let normal = select(normalize(surface.normal), facet, is_flat);
    let tone = 1.0 + 0.1 * surface.extra * squares(surface.point, facet);
    return shade(vec4f(surface.color.rgb * tone, surface.color.a), surface.point, normal);
}

@fragment
fn particle_color(surface: Surface) -> @location(0) vec4f {
    let rest = 1.0 - dot(surface.normal, surface.normal);
    if rest < 0.0 {
        discard;
    }
    let bulge = normalize(view.eye) * sqrt(rest);
    return shade(surface.color, surface.point + surface.extra * bulge, surface.normal + bulge);
}

@fragment
fn particle_outline(surface: Surface) {
    if dot(surface.normal, surface.normal) > 1.0 {
        discard;
    }
}
