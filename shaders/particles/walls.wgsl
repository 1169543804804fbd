// Walls: the planes that stand in for the colliders near a particle through a round, and move with their carriers. A
// convex part lies wholly behind its plane, so however thin it is, a particle that keeps to its walls cannot cross it.
import package::variant;
import package::common::{arena, math, tables};
import package::common::bindings::params;
import package::particles::{state, systems};
import package::state::{body, carriers, node};

const SLOT_BITS = 0x3fffffu;

struct Wall {
    normal: vec3f,
    // The particle's separation from the wall, less both rest offsets.
    gap: f32,
    // The share of the space behind the wall that no nearer wall covers.
    weight: f32,
    // The inverse mass that the particle meets.
    mobility: f32,
    body: u32,
    // The particle's offset from the body's centre of mass.
    arm: vec3f,
    // The velocity of the wall's surface at the particle.
    velocity: vec3f,
    friction: f32,
    // The gap at which the contact starts.
    margin: f32,
    // Whether the particle's impulses are added up for the wall's body.
    feels: bool,
}

fn count(tag: u32) -> u32 {
    return tag >> state::WALLS_SHIFT;
}

// A wall's quad: its packed normal; its offset along the normal; its collider and weight; and its body's inverse mass
// at the particle. The faces of cloth have walls too, at the indices after the particles'.
fn quad(index: u32, number: u32) -> u32 {
    return arena::start(variant::WALLS) + number * (params.particle_count + params.face_count) + index;
}

// The fold of the octahedral encoding of normals, which keeps the axes exact.
fn folded(flat: vec2f) -> vec2f {
    return (1.0 - abs(flat.yx)) * math::sides_of(flat.xyx).xy;
}

fn packed(normal: vec3f) -> u32 {
    let flat = normal.xy / dot(abs(normal), vec3f(1.0));
    return pack2x16snorm(select(flat, folded(flat), normal.z < 0.0));
}

fn unpacked(bits: u32) -> vec3f {
    let flat = unpack2x16snorm(bits);
    let z = 1.0 - abs(flat.x) - abs(flat.y);
    return normalize(vec3f(select(flat, folded(flat), z < 0.0), select(z, 0.0, variant::PLANAR)));
}

fn store(index: u32, number: u32, own: state::Particle, normal: vec3f, gap: f32, slot: u32, weight: f32, system: systems::System) {
    let bits = packed(normal);
    let owner = tables::collider(slot).body;
    var mobility = 0.0;
    if owner != body::WORLD {
        let arm = own.position - carriers::vector(owner, carriers::CENTER);
        let closing = max(dot(node::velocity_at(carriers::motion(owner, carriers::VELOCITY), arm).linear - own.velocity, normal), 0.0);
        // A particle of the second layer will not push the body in this round.
        let share = saturate(2.0 - 1.5 * (gap - 1.5 * closing * state::round_time()) / systems::radius(system, own.is_solid));
        mobility = carriers::join(owner, arm, normal, share);
    }
    let offset = dot(unpacked(bits), own.position) - gap;
    arena::store_bits(quad(index, number), vec4u(bits, bitcast<u32>(offset), slot | (u32(weight * 1023.0 + 0.5) << 22u), bitcast<u32>(mobility)));
}

// A pinned particle has no walls, and keeps its holder's mobility in the first quad.
fn store_mobility(index: u32, mobility: f32) {
    arena::store(quad(index, 0u), vec4f(mobility));
}

fn open(index: u32, number: u32, position: vec3f, system: systems::System) -> Wall {
    let bits = arena::load_bits(quad(index, number));
    let collider = tables::collider(bits.z & SLOT_BITS);
    var wall = Wall();
    wall.normal = unpacked(bits.x);
    wall.gap = dot(wall.normal, position) - bitcast<f32>(bits.y);
    wall.weight = f32(bits.z >> 22u) / 1023.0;
    wall.body = collider.body;
    wall.friction = tables::combine(system.friction, collider.friction, 0u, collider.friction_rule);
    wall.margin = (system.contact_offset - system.rest_offset) + (collider.contact_offset - collider.rest_offset);
    if collider.body != body::WORLD {
        let moved = carriers::motion(wall.body, carriers::MOVED);
        wall.arm = position - carriers::vector(wall.body, carriers::CENTER) - moved.linear;
        wall.velocity = node::velocity_at(carriers::motion(wall.body, carriers::VELOCITY), wall.arm).linear;
        wall.gap -= dot(wall.normal, node::velocity_at(moved, wall.arm).linear + wall.velocity * (state::LOOK_AHEAD * state::substep()));
        if bits.w != 0u {
            wall.mobility = bitcast<f32>(bits.w) * carriers::sharers(wall.body, wall.normal);
        }
        wall.feels = bits.w != 0u || carriers::listens(wall.body);
    }
    if variant::SURFACE_VELOCITY {
        let running = math::rotate(math::compose(carriers::posed(wall.body).rotation, collider.rotation), collider.surface_velocity);
        wall.velocity += running - wall.normal * dot(running, wall.normal);
    }
    return wall;
}
