// Textures, lights and the sky, in linear colours. Pictures use this file too, as plain WGSL, so it imports only `word`.
import package::shapes::atlas::word;

// Water with nothing behind it has this share of its colour.
const DEEP_SHARE = 0.4f;

// In the world. Both have the layout in which `jobs/drawn.wgsl` writes them.
struct Light {
    position: vec3f,
    is_sun: u32,
    direction: vec3f,
    // Of its cone, or -1.
    cosine: f32,
    color: vec3f,
    shadows: u32,
}

// The water has its waves' amplitude as its radius, their wave vector as its centre, and their phase as its scale.
struct Placed {
    position: vec3f,
    // NONE if it is not drawn.
    kind: u32,
    rotation: vec4f,
    size: vec3f,
    radius: f32,
    center: vec3f,
    scale: f32,
    color: vec4f,
    repeat: vec2f,
    // A place among the textures, or NONE.
    texture: u32,
    flags: u32,
    specular: f32,
    shininess: f32,
    emission: f32,
    id: u32,
    extent: vec2f,
    record: u32,
    source: u32,
}

// A point of a shape, in the shape's frame.
struct Spot {
    point: vec3f,
    normal: vec3f,
    coordinates: vec2f,
    // How wide a pixel is there, as a length and in those coordinates.
    footprint: vec2f,
}

fn from_srgb(color: vec3f) -> vec3f {
    return select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color < vec3f(0.04045));
}

fn to_srgb(light: vec3f) -> vec3f {
    return select(1.055 * pow(max(light, vec3f(1e-6)), vec3f(1.0 / 2.4)) - 0.055, 12.92 * light, light < vec3f(0.0031308));
}

fn texel(texture: u32, first: u32, side: u32, place: vec2u) -> vec4f {
    let bits = word(texture + 1u, first + place.y * side + place.x);
    return vec4f((vec4u(bits) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u));
}

// A texture starts with the side of its largest level; its number of squares, which is 0 unless it is a cube's; and whether
// it is anywhere clear. Its levels follow, each half as wide. This blends four pixels of the level that suits a footprint. The opacity is a byte.
fn sampled(texture: u32, face: u32, place: vec2f, footprint: f32, is_clamped: vec2<bool>) -> vec4f {
    let largest = word(texture, 0u);
    let faces = max(word(texture, 1u), 1u);
    let side = max(largest >> u32(clamp(log2(max(footprint * f32(largest), 1.0)) + 0.5, 0.0, 15.0)), 1u);
    let first = faces * ((largest * largest - side * side) / 3u * 4u) + min(face, faces - 1u) * side * side;
    let at = select(fract(place) * f32(side) - 0.5 + f32(side), clamp(place * f32(side) - 0.5, vec2f(), vec2f(f32(side - 1u))), is_clamped);
    let low = vec2u(at) & vec2u(side - 1u);
    let high = (low + 1u) & vec2u(side - 1u);
    let upper = mix(texel(texture, first, side, low), texel(texture, first, side, vec2u(high.x, low.y)), fract(at.x));
    let lower = mix(texel(texture, first, side, vec2u(low.x, high.y)), texel(texture, first, side, high), fract(at.x));
    let bytes = mix(upper, lower, fract(at.y));
    return vec4f(from_srgb(bytes.rgb / 255.0), round(bytes.a));
}

// The colour and the opacity of a shape's texture. Without coordinates, a flat texture is laid on from the side of the shape's box that the
// surface faces most.
fn texture_color(texture: u32, own: Placed, spot: Spot) -> vec4f {
    let is_cube = word(texture, 1u) > 0u;
    let span = select(2.0 * max(own.size + own.radius, vec3f(1e-12)), vec3f(1.0), (own.flags & PER_UNIT) != 0u);
    let p = (spot.point - select(own.center, vec3f(), (own.flags & PER_UNIT) != 0u)) / span;
    let facing = select(spot.normal, p, is_cube);
    let size = abs(facing);
    let axis = select(select(0u, 1u, size.y > size.x), 2u, size.z >= max(size.x, size.y));
    let along = select(select(facing.x, facing.y, axis == 1u), facing.z, axis == 2u);
    let side = select(1.0, -1.0, along < 0.0);
    var place = select(select(vec2f(-side * p.z, -p.y), vec2f(p.x, side * p.z), axis == 1u), vec2f(side * p.x, -p.y), axis == 2u);
    let across = select(select(span.zy, span.xz, axis == 1u), span.xy, axis == 2u);
    let stretch = select(own.repeat, vec2f(0.5 / max(abs(along), 1e-12)), is_cube);
    var footprint = spot.footprint.x * stretch / across;
    place = 0.5 + place * stretch;
    if (own.flags & HAS_COORDINATES) != 0u && !is_cube {
        place = spot.coordinates * own.repeat;
        footprint = spot.footprint.y * own.repeat;
    }
    let wraps = select(own.flags >> WRAP_SHIFT, 3u, is_cube);
    place = select(place, 1.0 - abs(2.0 * fract(0.5 * place) - 1.0), (vec2u(wraps) & vec2u(4u, 8u)) != vec2u());
    let found = sampled(texture, select(0u, 2u * axis + u32(side < 0.0), is_cube), place, max(footprint.x, footprint.y), (vec2u(wraps) & vec2u(5u, 10u)) != vec2u());
    let is_kept = found.a >= f32((own.flags >> CUTOFF_SHIFT) & 255u);
    return vec4f(found.rgb, select(select(found.a / 255.0, 1.0, found.a == 255.0), f32(is_kept), (own.flags & HAS_CUTOFF) != 0u));
}

// The water's slope, and its height over its mean, at a point that counts from its position.
fn waves(own: Placed, point: vec3f) -> vec4f {
    let turns = (dot(own.center, point) - own.scale) / 6.2831853;
    let angle = 6.2831853 * (turns - round(turns));
    return own.radius * vec4f(-sin(angle) * own.center, cos(angle));
}

// Water mirrors the sky, and more at a glance (Schlick's approximation). This adds that to the light and the opacity of its depths.
fn under_water(depths: vec4f, mirrored: vec3f, normal: vec3f, back: vec3f) -> vec4f {
    let share = 0.04 + 0.96 * pow(max(1.0 - abs(dot(normal, back)), 1e-6), 5.0);
    let opacity = mix(depths.a, 1.0, share);
    return vec4f(mix(depths.rgb * depths.a, mirrored, share) / opacity, opacity);
}

// The way to a light, and its distance.
fn towards(light: Light, point: vec3f) -> vec4f {
    let apart = light.position - point;
    let away = max(length(apart), 1e-18);
    return select(vec4f(apart / away, away), vec4f(-light.direction, 1e30), light.is_sun != 0u);
}

// What a light gives a surface that is seen from `back`, unless it is in shadow (Blinn-Phong).
fn direct(light: Light, own: Placed, color: vec3f, point: vec3f, normal: vec3f, back: vec3f) -> vec3f {
    let way = towards(light, point).xyz;
    let facing = dot(normal, way);
    let within = saturate((dot(-way, light.direction) - light.cosine) / (0.3 * (1.0 - light.cosine) + 1e-9));
    let glint = 0.4 * own.specular * pow(max(dot(normal, normalize(way + back + 1e-6 * normal)), 1e-6), 4.0 + 124.0 * own.shininess);
    return light.color * select(within, 1.0, light.cosine <= -1.0) * (color * max(facing, 0.0) + glint * saturate(8.0 * facing));
}

// The light from all round. It is stronger from above and from the viewer, so that shapes in shadow keep their relief.
fn indirect(ambient: f32, own: Placed, color: vec3f, normal: vec3f, back: vec3f, up: vec3f) -> vec3f {
    return color * (own.emission + ambient * (0.5 + 0.2 * dot(normal, up) + 0.5 * max(dot(normal, back), 0.0)));
}

// The sky's colours are in sRGB.
fn sky(zenith: vec3f, nadir: vec3f, elevation_sine: f32) -> vec3f {
    let share = saturate(0.5 + elevation_sine / 1.8);
    return from_srgb(mix(nadir, zenith, share * share * (3.0 - 2.0 * share)));
}
