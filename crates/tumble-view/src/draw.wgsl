// Shapes and particles, lit by a sun with shadows and by the sky. Points count from the camera's target.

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
    up: vec3f,
    fluid_radius: f32,
    // From the middle of the picture to its edges, at a distance of 1.
    right_edge: vec3f,
    body_slots: u32,
    top_edge: vec3f,
    collider_count: u32,
    // From an environment to the next in its row, and in its column.
    across: vec3f,
    columns: u32,
    down: vec3f,
    env_count: u32,
    // Of an environment.
    middle: vec3f,
    encodes_srgb: u32,
}

struct Item {
    rotation: vec4f,
    // Its w is the radius. A plane has its normal here.
    size: vec4f,
    color: vec4f,
    position: vec3f,
    posing: u32,
    sizing: u32,
    source: u32,
}

struct Placement {
    position: vec3f,
    is_on: f32,
    rotation: vec4f,
    size: vec4f,
}

struct Swarm {
    color: vec4f,
    radius: f32,
    count: u32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage> items: array<Item>;
@group(0) @binding(2) var<storage> placements: array<Placement>;
@group(0) @binding(3) var<storage> bodies: array<TumbleBody>;
@group(1) @binding(0) var<uniform> swarm: Swarm;
@group(1) @binding(1) var<storage> particles: array<TumbleParticle>;
@group(2) @binding(0) var shadows: texture_depth_2d;
@group(2) @binding(1) var nearer: sampler_comparison;

// As in `stage.rs`.
const ON_BODY = 1u;
const AS_COLLIDER = 2u;
const AS_SIMULATED = 1u;
const ENDLESS = 2u;
// In distances to the target.
const HORIZON = 40.0;
// As in `canvas.rs`.
const SKY = vec3f(0.72, 0.8, 0.9);
// Outside every view.
const HIDDEN = vec4f(2.0, 2.0, 2.0, 1.0);

// It lies at `core * size + normal * radius`.
struct Corner {
    @builtin(instance_index) instance: u32,
    @location(0) core: vec3f,
    @location(1) normal: vec3f,
}

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) point: vec3f,
    // Zero asks for the triangle's own. For a ball it is the way from its centre across its disc, in radii.
    @location(1) normal: vec3f,
    @location(2) @interpolate(flat) color: vec4f,
    // Whether it has squares, or a ball's radius.
    @location(3) @interpolate(flat) extra: f32,
}

fn from_target(position: vec3f, env: u32) -> vec3f {
    return (position - view.anchor.xyz) - view.aim + view.across * f32(env % view.columns) + view.down * f32(env / view.columns);
}

fn from_srgb(color: vec4f) -> vec4f {
    return vec4f(select(pow((color.rgb + 0.055) / 1.055, vec3f(2.4)), color.rgb / 12.92, color.rgb < vec3f(0.04045)), color.a);
}

fn compose(a: vec4f, b: vec4f) -> vec4f {
    return vec4f(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

fn place(item: Item, env: u32) -> Placement {
    if item.posing == AS_COLLIDER {
        return placements[env * view.collider_count + item.source];
    }
    if item.posing == ON_BODY {
        let body = bodies[env * view.body_slots + item.source];
        let is_on = f32((body.flags & TUMBLE_ENABLED) != 0u);
        return Placement(tumble_transform(body, item.position), is_on, compose(body.rotation, item.rotation), item.size);
    }
    return Placement(item.position, 1.0, item.rotation, item.size);
}

fn shape(corner: Corner, projection: mat4x4f) -> Surface {
    let item = items[corner.instance / view.env_count];
    let env = corner.instance % view.env_count;
    let placed = place(item, env);
    var center = from_target(placed.position, env);
    var size = select(item.size, placed.size, item.sizing == AS_SIMULATED);
    var is_shown = placed.is_on != 0.0;
    let is_flat = view.depth_share != 1.0;
    if item.sizing == ENDLESS {
        // Alone it reaches the horizon from under the target, and in a grid it is a tile under its environment.
        let normal = tumble_rotate(placed.rotation, item.size.xyz);
        let over = select(from_target(view.middle, env), vec3f(), view.env_count == 1u);
        center = over - normal * dot(normal, over - center);
        size = vec4f(vec3f(select(0.48 * length(view.across), HORIZON * view.distance, view.env_count == 1u)), 0.0);
        // From behind, a wall would hide all that it holds in.
        is_shown &= is_flat || item.color.a < 1.0 || dot(normal, view.eye - center) > 0.0;
    }
    var own = tumble_rotate(placed.rotation, corner.core * size.xyz + corner.normal * size.w);
    own.z *= view.depth_share;
    let stretch = select(size.xyz / max(max(size.x, size.y), size.z), vec3f(1.0), size.w > 0.0);
    let normal = tumble_rotate(placed.rotation, corner.normal / stretch);
    let clip = select(HIDDEN, projection * vec4f(center + own, 1.0), is_shown);
    return Surface(clip, center + own, normal, from_srgb(item.color), f32(item.sizing == ENDLESS && item.color.a == 1.0));
}

// A square that faces the viewer.
fn ball(vertex: u32, instance: u32, projection: mat4x4f) -> Surface {
    let rows = transpose(projection);
    let corner = vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 2.0 - 1.0;
    let across = corner.x * normalize(rows[0].xyz) + corner.y * normalize(rows[1].xyz);
    let point = from_target(particles[instance].position, instance / swarm.count) + swarm.radius * across;
    let clip = select(HIDDEN, projection * vec4f(point, 1.0), particles[instance].enabled != 0u);
    return Surface(clip, point, across, from_srgb(swarm.color), swarm.radius);
}

fn skin(vertex: u32, env: u32, projection: mat4x4f) -> Surface {
    let point = from_target(particles[env * swarm.count + vertex].position, env);
    return Surface(projection * vec4f(point, 1.0), point, vec3f(), from_srgb(swarm.color), 0.0);
}

@vertex
fn shape_seen(corner: Corner) -> Surface {
    return shape(corner, view.projection);
}

@vertex
fn shape_in_sun(corner: Corner) -> Surface {
    return shape(corner, view.shadow_projection);
}

@vertex
fn ball_seen(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Surface {
    return ball(vertex, instance, view.projection);
}

@vertex
fn ball_in_sun(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Surface {
    return ball(vertex, instance, view.shadow_projection);
}

@vertex
fn skin_seen(@builtin(vertex_index) vertex: u32, @builtin(instance_index) env: u32) -> Surface {
    return skin(vertex, env, view.projection);
}

@vertex
fn skin_in_sun(@builtin(vertex_index) vertex: u32, @builtin(instance_index) env: u32) -> Surface {
    return skin(vertex, env, view.shadow_projection);
}

fn sunshine(point: vec3f, normal: vec3f) -> f32 {
    // Lifted by two texels, a surface does not shade itself.
    let texel = 2.0 / (f32(textureDimensions(shadows).x) * length(transpose(view.shadow_projection)[0].xyz));
    let at = (view.shadow_projection * vec4f(point + 2.0 * texel * normal, 1.0)).xyz;
    let lit = textureSampleCompareLevel(shadows, nearer, vec2f(0.5, -0.5) * at.xy + 0.5, at.z);
    return select(1.0, lit, all(abs(at.xy) < vec2f(1.0)) && at.z > 0.0 && view.depth_share == 1.0);
}

fn shade(color: vec3f, point: vec3f, normal: vec3f) -> vec3f {
    let light = 0.32 + 0.12 * dot(normal, view.up) + 0.65 * max(dot(normal, view.sun), 0.0) * sunshine(point, normal);
    return mix(color * light, SKY, smoothstep(0.1 * HORIZON, 0.9 * HORIZON, length(point) / view.distance));
}

fn for_target(light: vec3f, opacity: f32) -> vec4f {
    let encoded = select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, 12.92 * light, light < vec3f(0.0031308));
    return vec4f(select(light, encoded, view.encodes_srgb != 0u), opacity);
}

// From -1 to 1, and 0 where the squares are finer than the pixels.
fn squares(point: vec3f, normal: vec3f) -> f32 {
    let at = (point + view.anchor.xyz + view.aim) / view.tile;
    let wave = clamp((abs(fract(0.5 * at + 0.25) - 0.5) * 4.0 - 1.0) / (fwidth(at) + 1e-6), vec3f(-1.0), vec3f(1.0));
    let along = select(wave * saturate(1.0 - fwidth(at)), vec3f(1.0), abs(normal) > vec3f(0.7));
    return along.x * along.y * along.z;
}

@fragment
fn shape_color(surface: Surface) -> @location(0) vec4f {
    // This one faces the viewer, whichever way the triangle is wound.
    let facet = normalize(cross(dpdy(surface.point / view.distance), dpdx(surface.point / view.distance)));
    let is_flat = dot(surface.normal, surface.normal) == 0.0;
    let normal = select(normalize(surface.normal) * sign(dot(surface.normal, facet)), facet, is_flat);
    let tone = 1.0 + 0.1 * surface.extra * squares(surface.point, facet);
    return for_target(shade(surface.color.rgb * tone, surface.point, normal), surface.color.a);
}

// How far a ball's near side stands out of its disc, in radii.
fn bulge(surface: Surface) -> f32 {
    let rest = 1.0 - dot(surface.normal, surface.normal);
    if rest < 0.0 {
        discard;
    }
    return sqrt(max(rest, 0.0));
}

@fragment
fn ball_color(surface: Surface) -> @location(0) vec4f {
    let out = normalize(view.eye) * bulge(surface);
    return for_target(shade(surface.color.rgb, surface.point + surface.extra * out, surface.normal + out), 1.0);
}

@fragment
fn ball_outline(surface: Surface) {
    _ = bulge(surface);
}
