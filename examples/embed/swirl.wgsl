// It follows `tumble::WGSL`.

struct Frame {
    blend: f32,
    aspect: f32,
}

@group(0) @binding(0) var<storage> bodies: array<TumbleBody>;
@group(0) @binding(1) var<storage, read_write> forces: array<TumbleVector>;
@group(0) @binding(2) var<storage> previous: array<TumbleBody>;
@group(0) @binding(3) var<uniform> frame: Frame;

const RADIUS = 0.25;
// Metres from the middle of the window to its top.
const REACH = 8.0;

// The drag of a wind that circles, and blows inwards.
@compute @workgroup_size(64)
fn wind(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&forces) {
        let body = bodies[id.x];
        let out = body.position * vec3f(1.0, 0.0, 1.0);
        let air = 4.0 * (cross(vec3f(0.0, 1.0, 0.0), out) - 0.6 * out) / (length(out) + 0.5);
        forces[id.x] = tumble_pack(air - body.linear_velocity);
    }
}

struct Disc {
    @builtin(position) clip: vec4f,
    // From the ball's centre, in radii.
    @location(0) across: vec2f,
    @location(1) @interpolate(flat) rotation: vec4f,
}

@vertex
fn disc(@builtin(vertex_index) corner: u32, @builtin(instance_index) ball: u32) -> Disc {
    let body = tumble_interpolate(previous[ball], bodies[ball], frame.blend);
    let across = vec2f(vec2u(corner & 1u, corner >> 1u)) * 2.0 - 1.0;
    let at = (body.position.xz + RADIUS * across) / REACH;
    return Disc(vec4f(at.x / frame.aspect, -at.y, 0.0, 1.0), across, body.rotation);
}

// A ball in eight patches, which show how it rolls.
@fragment
fn patches(disc: Disc) -> @location(0) vec4f {
    let rest = 1.0 - dot(disc.across, disc.across);
    if rest < 0.0 {
        discard;
    }
    let own = tumble_rotate(disc.rotation * vec4f(-1.0, -1.0, -1.0, 1.0), vec3f(disc.across.x, sqrt(rest), disc.across.y));
    return vec4f(select(vec3f(0.9), vec3f(0.9, 0.3, 0.05), own.x * own.y * own.z > 0.0) * (0.3 + 0.7 * sqrt(rest)), 1.0);
}
