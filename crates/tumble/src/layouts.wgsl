// The layouts of Tumble's buffers. Every name starts with Tumble, tumble_ or TUMBLE_.

// A body's state, at env * body_slots + index in a group's state buffer. The pose and the velocity are those of the
// body's own frame.
struct TumbleBody {
    position: vec3f,
    flags: u32,
    // x, y, z, w
    rotation: vec4f,
    linear_velocity: vec3f,
    angular_velocity: vec3f,
}

// A body's flags. The bits under TUMBLE_KIND hold one of the three kinds.
const TUMBLE_KIND = 3u;
const TUMBLE_FIXED = 0u;
const TUMBLE_KINEMATIC = 1u;
const TUMBLE_DYNAMIC = 2u;
const TUMBLE_ENABLED = 4u;
const TUMBLE_ASLEEP = 8u;
const TUMBLE_MERGED = 16u;

// One for each environment, in a group's status buffer.
struct TumbleStatus {
    // The steps since the environment's last reset.
    steps: u32,
    // The environment is frozen unless this is 0.
    faults: u32,
    contact_slots: u32,
    // Unless this is 0, the environment is behind until the buffers have grown.
    stalled: u32,
    reserved: array<u32, 3>,
    notices: u32,
}

// A vector in an input or a result, which has no padding.
alias TumbleVector = array<f32, 3>;

struct TumbleContact {
    colliders: vec2u,
    part: u32,
    // 1 touching, 2 a sensor
    flags: u32,
    point: vec3f,
    distance: f32,
    // From the first collider to the second.
    normal: vec3f,
    // The force on the second collider.
    force: vec3f,
}

struct TumbleEvent {
    colliders: vec2u,
    step: u32,
    // 1 begins, otherwise ends; 2 a sensor; 4 the joint in colliders.y has broken
    flags: u32,
}

struct TumbleDetailedEvent {
    event: TumbleEvent,
    point: vec3f,
    speed: f32,
    normal: vec3f,
    impulse: f32,
}

struct TumbleParticle {
    position: vec3f,
    enabled: u32,
    velocity: vec3f,
    compression: f32,
}

struct TumbleRayHit {
    distance: f32,
    // 0xffffffff for a miss.
    collider: u32,
    normal: TumbleVector,
    point: TumbleVector,
}

struct TumbleAxis {
    position: f32,
    velocity: f32,
    effort: f32,
}

fn tumble_pack(vector: vec3f) -> TumbleVector {
    return TumbleVector(vector.x, vector.y, vector.z);
}

fn tumble_unpack(vector: TumbleVector) -> vec3f {
    return vec3f(vector[0], vector[1], vector[2]);
}

fn tumble_rotate(rotation: vec4f, vector: vec3f) -> vec3f {
    let twice = 2.0 * cross(rotation.xyz, vector);
    return vector + rotation.w * twice + cross(rotation.xyz, twice);
}

// From a body's frame to the world.
fn tumble_transform(body: TumbleBody, point: vec3f) -> vec3f {
    return body.position + tumble_rotate(body.rotation, point);
}

// A share of the way from one state to a later one, turning the shorter way.
fn tumble_interpolate(earlier: TumbleBody, later: TumbleBody, share: f32) -> TumbleBody {
    let rotation = select(later.rotation, -later.rotation, dot(earlier.rotation, later.rotation) < 0.0);
    return TumbleBody(
        mix(earlier.position, later.position, share),
        later.flags,
        normalize(mix(earlier.rotation, rotation, share)),
        mix(earlier.linear_velocity, later.linear_velocity, share),
        mix(earlier.angular_velocity, later.angular_velocity, share),
    );
}
