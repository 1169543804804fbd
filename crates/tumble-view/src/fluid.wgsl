// A fluid's surface, in screen space (van der Laan, Green and Sainz 2009): the distance to its nearest ball in each
// pixel, smoothed, and then shaded by its slope. A distance of 0 is no fluid.

@group(1) @binding(2) var distances: texture_2d<f32>;

// As in `camera.rs`.
const NEAR = 0.01;
const FLUID = vec3f(0.03, 0.25, 0.6);
// To each side of a pixel. Skipping pixels instead would leave a comb in the slopes.
const MOST_TAPS = 40.0;
// In radii of a ball: how far smoothing reaches, and the largest step in distance that it crosses.
const REACH = 2.5;
const CLIFF = 4.0;

struct Layered {
    @location(0) value: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn ball_distance(surface: Surface) -> Layered {
    let away = max(view.distance - dot(surface.point, normalize(view.eye)) - surface.radius * bulge(surface), NEAR * view.distance);
    return Layered(vec4f(away), NEAR * view.distance / away);
}

@vertex
fn screen(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 2.0 - 1.0, 0.0, 1.0);
}

fn distance_at(pixel: vec2f) -> f32 {
    return textureLoad(distances, clamp(vec2i(pixel), vec2i(), vec2i(textureDimensions(distances)) - 1), 0).r;
}

fn smoothed(pixel: vec2f, way: vec2f) -> vec4f {
    let own = distance_at(pixel);
    if own == 0.0 {
        return vec4f();
    }
    let pixels = REACH * view.fluid_radius * 0.5 * f32(textureDimensions(distances).y) / (own * length(view.top_edge));
    var sum = vec2f(own, 1.0);
    let taps = clamp(pixels, 1.0, MOST_TAPS);
    for (var tap = 1.0; tap <= taps; tap += 1.0) {
        let share = tap / taps;
        // Taps count in pairs, or a slope would bend at its edges.
        let pair = vec2f(distance_at(pixel + way * tap), distance_at(pixel - way * tap));
        let step = max(abs(pair.x - own), abs(pair.y - own)) / (CLIFF * view.fluid_radius);
        let weight = (1.0 - share * share) * saturate(1.0 - step * step) * f32(all(pair != vec2f()));
        sum += vec2f(pair.x + pair.y, 2.0) * weight * weight;
    }
    return vec4f(sum.x / sum.y);
}

@fragment
fn smooth_rows(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return smoothed(pixel.xy, vec2f(1.0, 0.0));
}

@fragment
fn smooth_columns(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return smoothed(pixel.xy, vec2f(0.0, 1.0));
}

fn point_at(pixel: vec2f) -> vec3f {
    let at = 2.0 * pixel / vec2f(textureDimensions(distances)) - 1.0;
    return view.eye + distance_at(pixel) * (at.x * view.right_edge - at.y * view.top_edge - normalize(view.eye));
}

// To the neighbour that is on the same surface.
fn tangent(pixel: vec2f, way: vec2f) -> vec3f {
    let ahead = point_at(pixel + way) - point_at(pixel);
    let behind = point_at(pixel) - point_at(pixel - way);
    return select(behind, ahead, dot(ahead, ahead) < dot(behind, behind)) / view.distance;
}

@fragment
fn fluid_color(@builtin(position) pixel: vec4f) -> Layered {
    let away = distance_at(pixel.xy);
    if away == 0.0 {
        discard;
    }
    let point = point_at(pixel.xy);
    let back = normalize(view.eye - point);
    let normal = normalize(cross(tangent(pixel.xy, vec2f(0.0, 1.0)), tangent(pixel.xy, vec2f(1.0, 0.0))) + 1e-12 * back);
    let mirrored = 0.03 + 0.6 * pow(saturate(1.0 - dot(normal, back)), 4.0);
    let glint = 0.6 * pow(saturate(dot(normal, normalize(back + view.sun))), 80.0);
    // Its own balls cast its shadow, so it is shaded from above them.
    let light = mix(shade(Placed(), FLUID, point + 2.0 * view.fluid_radius * normal, normal, 0u), sky_along(reflect(-back, normal)), mirrored) + glint;
    return Layered(for_target(light, 0.88), NEAR * view.distance / away);
}
