// A fluid's surface, in screen space (van der Laan, Green and Sainz 2009): the distance to its nearest ball in each
// pixel, smoothed, and then shaded by its slope. A distance of 0 is no fluid. The fluid is as opaque as it is thick.

@group(1) @binding(2) var distances: texture_2d<f32>;
// In radii of a ball, and only of the fluid that is in front of every solid.
@group(1) @binding(3) var thicknesses: texture_2d<f32>;

// As in `camera.rs`.
const NEAR = 0.01;
// Thin fluid has the first colour, and thick fluid the second. This thickness lets a third of the light through.
const SHALLOWS = vec3f(0.1, 0.55, 0.75);
const DEPTHS = vec3f(0.01, 0.17, 0.42);
const MURK = 4.0;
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

@fragment
fn no_thickness() -> @location(0) vec4f {
    return vec4f();
}

@fragment
fn ball_thickness(surface: Surface) -> @location(0) vec4f {
    return vec4f(pow(max(bulge(surface), 1e-3), 3.0));
}

@vertex
fn screen(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 2.0 - 1.0, 0.0, 1.0);
}

fn distance_at(pixel: vec2f) -> f32 {
    return textureLoad(distances, clamp(vec2i(pixel), vec2i(), vec2i(textureDimensions(distances)) - 1), 0).r;
}

fn pixels_in_a_radius(away: f32) -> f32 {
    return view.fluid_radius * 0.5 * f32(textureDimensions(distances).y) / (away * length(view.top_edge));
}

fn smoothed(pixel: vec2f, way: vec2f) -> vec4f {
    let own = distance_at(pixel);
    if own == 0.0 {
        return vec4f();
    }
    var sum = vec2f(own, 1.0);
    let taps = clamp(REACH * pixels_in_a_radius(own), 1.0, MOST_TAPS);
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

// The mean over a spiral of taps, which hides the single balls.
fn thickness(pixel: vec2f, away: f32) -> f32 {
    var sum = 0.0;
    for (var tap = 0.5; tap < 16.0; tap += 1.0) {
        let at = pixel + vec2f(cos(2.4 * tap), sin(2.4 * tap)) * sqrt(tap / 16.0) * 1.3 * pixels_in_a_radius(away);
        sum += textureLoad(thicknesses, clamp(vec2i(at), vec2i(), vec2i(textureDimensions(thicknesses)) - 1), 0).r;
    }
    return sum / 16.0;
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
    let murk = 1.0 - exp(-thickness(pixel.xy, away) / MURK);
    var own = Placed();
    own.specular = 2.0;
    own.shininess = 1.0;
    let depths = vec4f(shade(own, mix(SHALLOWS, DEPTHS, murk), point, normal, 0u), mix(0.35, 0.95, murk));
    let light = under_water(depths, sky_along(reflect(-back, normal)), normal, back);
    return Layered(for_target(light.rgb, light.a), NEAR * view.distance / away);
}
