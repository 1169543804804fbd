// Shapes and particles, lit by the scene's lights or else a sun, and by the sky. Points count from the camera's target.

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
    // In an environment's row of `placements`.
    places: u32,
    top_edge: vec3f,
    light_count: u32,
    // From an environment to the next in its row, and in its column.
    across: vec3f,
    columns: u32,
    down: vec3f,
    env_count: u32,
    // Of an environment.
    middle: vec3f,
    encodes_srgb: u32,
    zenith: vec3f,
    ambient: f32,
    nadir: vec3f,
    // The light whose shadows are in the map.
    caster: u32,
}

struct Item {
    place: u32,
    source: u32,
    sizing: u32,
}

struct Swarm {
    color: vec4f,
    radius: f32,
    count: u32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage> items: array<Item>;
@group(0) @binding(2) var<storage> placements: array<Placed>;
// The same buffer, for the lights at the start of each row.
@group(0) @binding(3) var<storage> quads: array<vec4f>;
@group(0) @binding(4) var<storage> textures: array<u32>;
@group(1) @binding(0) var<uniform> swarm: Swarm;
@group(1) @binding(1) var<storage> particles: array<TumbleParticle>;
@group(2) @binding(0) var shadows: texture_depth_2d;
@group(2) @binding(1) var nearer: sampler_comparison;

// As in `stage.rs`.
const PRIMITIVE = 0u;
const TERRAIN = 2u;
const ENDLESS = 3u;
const WATER = 4u;
const DEEP_WATER = 5u;
const ABSENT = 0xffffffffu;
// In distances to the target.
const HORIZON = 40.0;
const SKY_DEPTH = 1e-9;
// Outside every view.
const HIDDEN = vec4f(2.0, 2.0, 2.0, 1.0);

// It lies at `core * size + normal * radius`.
struct Corner {
    @builtin(instance_index) instance: u32,
    @location(0) core: vec3f,
    @location(1) normal: vec3f,
    @location(2) coordinates: vec2f,
}

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) point: vec3f,
    // Zero asks for the triangle's own. For a ball it is the way from its centre across its disc, in radii.
    @location(1) normal: vec3f,
    @location(2) @interpolate(flat) color: vec4f,
    @location(3) @interpolate(flat) radius: f32,
    // The environment, the place in `placements` or ABSENT, and the sizing.
    @location(4) @interpolate(flat) owner: vec3u,
    @location(5) coordinates: vec2f,
}

fn from_target(position: vec3f, env: u32) -> vec3f {
    return (position - view.anchor.xyz) - view.aim + view.across * f32(env % view.columns) + view.down * f32(env / view.columns);
}

fn word(first_quad: u32, index: u32) -> u32 {
    return textures[4u * first_quad + index];
}

fn shape(corner: Corner, projection: mat4x4f) -> Surface {
    let item = items[corner.instance / view.env_count];
    let env = corner.instance % view.env_count;
    let place = env * view.places + item.place;
    let placed = placements[place];
    var center = from_target(placed.position, env);
    var size = select(vec4f(vec3f(placed.scale), 0.0), vec4f(placed.size, placed.radius), item.sizing == PRIMITIVE);
    var is_shown = placed.kind != ABSENT && placed.source == item.source;
    let is_flat = view.depth_share != 1.0;
    if item.sizing >= ENDLESS {
        // Alone it reaches the horizon from under the target, and in a grid it is a tile under its environment.
        let normal = tumble_rotate(placed.rotation, placed.size);
        let over = select(from_target(view.middle, env), vec3f(), view.env_count == 1u);
        center = over - normal * dot(normal, over - center);
        size = vec4f(vec3f(select(0.48 * length(view.across), HORIZON * view.distance, view.env_count == 1u)), 0.0);
        // From behind, a wall would hide all that it holds in.
        is_shown &= is_flat || placed.color.a < 1.0 || dot(normal, view.eye - center) > 0.0;
    }
    var own = tumble_rotate(placed.rotation, corner.core * size.xyz + corner.normal * size.w);
    if item.sizing >= WATER {
        // The surface is square to its own environment's gravity.
        own -= select(placed.size * dot(placed.size, own), vec3f(), is_flat);
        let cells_in_a_wave = 6.2831853 / (length(placed.center) * size.x * corner.coordinates.x + 1e-9);
        own += placed.size * waves(placed, center + own - from_target(placed.position, env)).w * saturate(0.5 * cells_in_a_wave - 1.5);
    }
    own.z *= view.depth_share;
    let stretch = select(size.xyz / max(max(size.x, size.y), size.z), vec3f(1.0), size.w > 0.0);
    let normal = tumble_rotate(placed.rotation, corner.normal / stretch);
    var clip = projection * vec4f(center + own, 1.0);
    // Behind all but the sky, which would otherwise shine up through the water.
    clip.z = select(clip.z, 2.0 * SKY_DEPTH * clip.w, item.sizing == DEEP_WATER);
    is_shown &= item.sizing != DEEP_WATER || is_flat || dot(placed.size, view.eye - center) > 0.0;
    return Surface(select(HIDDEN, clip, is_shown), center + own, normal, placed.color, 0.0, vec3u(env, place, item.sizing), corner.coordinates);
}

fn of_swarm(clip: vec4f, point: vec3f, normal: vec3f, env: u32) -> Surface {
    return Surface(clip, point, normal, vec4f(from_srgb(swarm.color.rgb), 1.0), swarm.radius, vec3u(env, ABSENT, PRIMITIVE), vec2f());
}

// A square that faces the viewer.
fn ball(vertex: u32, instance: u32, projection: mat4x4f) -> Surface {
    let rows = transpose(projection);
    let corner = vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 2.0 - 1.0;
    let across = corner.x * normalize(rows[0].xyz) + corner.y * normalize(rows[1].xyz);
    let point = from_target(particles[instance].position, instance / swarm.count) + swarm.radius * across;
    let clip = select(HIDDEN, projection * vec4f(point, 1.0), particles[instance].enabled != 0u);
    return of_swarm(clip, point, across, instance / swarm.count);
}

fn skin(vertex: u32, env: u32, projection: mat4x4f) -> Surface {
    let point = from_target(particles[env * swarm.count + vertex].position, env);
    return of_swarm(projection * vec4f(point, 1.0), point, vec3f(), env);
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

// Nine taps, each of which blends four texels, make a shadow's edge smooth.
fn sunshine(point: vec3f, normal: vec3f) -> f32 {
    let side = f32(textureDimensions(shadows).x);
    // Lifted by more than the taps reach, a surface does not shade itself.
    let lift = 7.0 / (side * length(transpose(view.shadow_projection)[0].xyz));
    let at = (view.shadow_projection * vec4f(point + lift * normal, 1.0)).xyz;
    var lit = 0.0;
    for (var tap = 0u; tap < 9u; tap++) {
        let aside = vec2f(vec2u(tap % 3u, tap / 3u)) - 1.0;
        lit += textureSampleCompareLevel(shadows, nearer, vec2f(0.5, -0.5) * at.xy + 0.5 + 1.2 * aside / side, at.z) / 9.0;
    }
    return select(1.0, lit, all(abs(at.xy) < vec2f(1.0)) && at.z > 0.0 && view.depth_share == 1.0);
}

fn light_of(env: u32, number: u32) -> Light {
    let at = (env * view.places * PLACED_WORDS + number * LIGHT_WORDS) / 4u;
    let position = from_target(quads[at].xyz, env);
    return Light(position, bitcast<u32>(quads[at].w), quads[at + 1u].xyz, quads[at + 1u].w, quads[at + 2u].xyz, 0u);
}

fn sky_along(way: vec3f) -> vec3f {
    return sky(view.zenith, view.nadir, dot(normalize(way), view.up));
}

fn shade(own: Placed, color: vec3f, point: vec3f, normal: vec3f, env: u32) -> vec3f {
    let back = normalize(view.eye - point);
    let lit = sunshine(point, normal);
    var light = indirect(view.ambient, own, color, normal, back, view.up);
    if view.light_count == 0u {
        light += lit * direct(Light(vec3f(), 1u, -view.sun, -1.0, vec3f(0.7), 1u), own, color, point, normal, back);
    }
    for (var number = 0u; number < view.light_count; number++) {
        light += select(1.0, lit, number == view.caster) * direct(light_of(env, number), own, color, point, normal, back);
    }
    return mix(light, sky_along(-back), smoothstep(0.1 * HORIZON, 0.9 * HORIZON, length(point) / view.distance));
}

fn for_target(light: vec3f, opacity: f32) -> vec4f {
    return vec4f(select(light, to_srgb(light), view.encodes_srgb != 0u), opacity);
}

// It lies behind everything else.
@vertex
fn sky_seen(@builtin(vertex_index) vertex: u32) -> Surface {
    let corner = vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 2.0 - 1.0;
    let way = corner.x * view.right_edge + corner.y * view.top_edge - normalize(view.eye);
    return Surface(vec4f(corner, SKY_DEPTH, 1.0), way, vec3f(), vec4f(), 0.0, vec3u(), vec2f());
}

@fragment
fn sky_color(surface: Surface) -> @location(0) vec4f {
    return for_target(sky_along(surface.point), 1.0);
}

// From -1 to 1, and 0 where the squares are finer than the pixels.
fn squares(point: vec3f, normal: vec3f) -> f32 {
    let at = (point + view.anchor.xyz + view.aim) / view.tile;
    let wave = clamp((abs(fract(0.5 * at + 0.25) - 0.5) * 4.0 - 1.0) / (fwidth(at) + 1e-6), vec3f(-1.0), vec3f(1.0));
    let along = select(wave * saturate(1.0 - fwidth(at)), vec3f(1.0), abs(normal) > vec3f(0.7));
    return along.x * along.y * along.z;
}

// The slope of ripples, which are only drawn. Those that are finer than the pixels would flicker.
fn ripples(point: vec3f, phase: f32, footprint: f32) -> vec3f {
    var slope = vec3f();
    for (var number = 0.0; number < 7.0; number += 1.0) {
        let way = normalize(vec3f(cos(2.4 * number), sin(2.4 * number), cos(1.3 + 3.9 * number)));
        let wave_number = 9.0 * pow(1.45, number) / view.tile;
        slope += 0.035 * way * sin(wave_number * dot(way, point) - (1.0 + floor(0.5 * number)) * phase) * saturate(1.0 - wave_number * footprint);
    }
    return slope;
}

// What a pixel shows of a shape or a skin.
struct Patch {
    own: Placed,
    // In the shape's frame.
    spot: Spot,
    facet: vec3f,
    normal: vec3f,
    is_textured: bool,
    // White if there is none.
    texture: vec4f,
}

fn patch_of(surface: Surface) -> Patch {
    // This one faces the viewer, whichever way the triangle is wound.
    let facet = normalize(cross(dpdy(surface.point / view.distance), dpdx(surface.point / view.distance)));
    let is_flat = dot(surface.normal, surface.normal) == 0.0;
    let normal = select(normalize(surface.normal) * sign(dot(surface.normal, facet)), facet, is_flat);
    var own = Placed();
    if surface.owner.y != ABSENT {
        own = placements[surface.owner.y];
    }
    let inverse = vec4f(-own.rotation.xyz, own.rotation.w);
    let point = tumble_rotate(inverse, surface.point - from_target(own.position, surface.owner.x));
    let footprint = vec2f(0.5 * length(fwidth(surface.point)), 0.5 * length(fwidth(surface.coordinates)));
    let spot = Spot(point, tumble_rotate(inverse, normal), surface.coordinates, footprint);
    let is_textured = surface.owner.y != ABSENT && own.texture != ABSENT;
    var texture = vec4f(1.0);
    if is_textured {
        texture = texture_color(textures[own.texture], own, spot);
    }
    return Patch(own, spot, facet, normal, is_textured, texture);
}

@fragment
fn shape_outline(surface: Surface) {
    if patch_of(surface).texture.a <= 0.5 {
        discard;
    }
}

struct Covering {
    @location(0) color: vec4f,
    @builtin(sample_mask) samples: u32,
}

@fragment
fn shape_color(surface: Surface) -> Covering {
    let seen = patch_of(surface);
    let own = seen.own;
    let pattern = squares(surface.point, seen.facet);
    let height = dot(surface.point - from_target(own.position, surface.owner.x), view.up) / (0.025 * view.tile);
    let contour = saturate(1.0 - abs(fract(height + 0.25) - 0.5) / (fwidth(height) + 1e-6)) * saturate(1.0 - 4.0 * fwidth(height));
    if surface.owner.z == ENDLESS && any((abs(seen.spot.point.xy) > own.extent) & (own.extent > vec2f())) {
        discard;
    }
    var color = surface.color.rgb * seen.texture.rgb * select(1.0, DEEP_SHARE, surface.owner.z == DEEP_WATER);
    if !seen.is_textured && (own.flags & HAS_MATERIAL) == 0u && surface.color.a == 1.0 {
        // Plain ground gets squares, and plain terrain contours and darker slopes.
        color *= select(1.0, 1.0 + 0.1 * pattern, surface.owner.z == ENDLESS);
        color *= select(1.0, (1.0 - 0.25 * contour) * (0.5 + 0.5 * pow(abs(dot(seen.normal, view.up)), 6.0)), surface.owner.z == TERRAIN);
    }
    let is_sea = surface.owner.z == WATER && view.depth_share == 1.0;
    var normal = select(seen.normal, own.size, surface.owner.z == DEEP_WATER);
    if is_sea {
        let slope = waves(own, seen.spot.point).xyz * saturate(1.0 - length(own.center) * seen.spot.footprint.x);
        let level = ripples(seen.spot.point, own.scale, seen.spot.footprint.x);
        normal = normalize(own.size - slope - (level - own.size * dot(level, own.size))) * sign(dot(own.size, view.eye - surface.point));
    }
    var light = vec4f(shade(own, color, surface.point, normal, surface.owner.x), select(surface.color.a, 1.0, surface.owner.z == DEEP_WATER));
    if is_sea {
        let back = normalize(view.eye - surface.point);
        light = under_water(light, sky_along(reflect(-back, normal)), normal, back);
    }
    // A texture's opacity is a share of the pixel's four samples, dithered, so that it needs no sorting.
    let corner = vec2u(surface.clip.xy) & vec2u(1u);
    let count = u32(4.0 * seen.texture.a + (f32((2u * corner.x + 3u * corner.y) & 3u) + 0.5) / 4.0);
    return Covering(for_target(light.rgb, light.a), (1u << count) - 1u);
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
    return for_target(shade(Placed(), surface.color.rgb, surface.point + surface.radius * out, surface.normal + out, surface.owner.x), 1.0);
}

@fragment
fn ball_outline(surface: Surface) {
    _ = bulge(surface);
}
