// Where particles are kept. Between steps they lie in the user's order, by their id. A step works on a copy, which it
// sorts by cell again and again, and writes back only if all is sound.
import package::variant;
import package::common::{arena, settings, tables};
import package::common::bindings::params;
import package::common::constants::{FAR, NONE};
import package::state::progress;

// The word beside a particle's kept position. A newly placed particle may overlap others: SHRINK_BITS hold the share by
// which its contact distance is shrunk, and if it is SWOLLEN, its kept compression is how much it is allowed.
const SHRINK_BITS = 0xffffu;
const SWOLLEN = 0x10000u;
const OFF = 0x20000u;
// The particle is still being eased out of a body.
const EMBEDDED = 0x40000u;

// Constraints see particles this share of a substep ahead. Plain PBD has 1, which damps most and allows the least
// stiffness. Under about 0.6, particles that barely touch gain energy.
const LOOK_AHEAD = 0.8f;

struct Particle {
    position: vec3f,
    inverse_mass: f32,
    is_solid: bool,
    velocity: vec3f,
    tag: u32,
}

struct Kept {
    position: vec3f,
    flags: u32,
    velocity: vec3f,
    // Density over rest density, less 1.
    compression: f32,
}

fn enter(id: vec3u) -> bool {
    arena::enter(id.y);
    return id.x < params.particle_count && progress::running();
}

// The particles' substep, in seconds. Each of the bodies' substeps has some rounds, and each round has one neighbour
// search and some substeps of particles.
fn substep() -> f32 {
    return settings::substep / f32(params.particle_rounds * params.round_substeps);
}

fn round_time() -> f32 {
    return settings::substep / f32(params.particle_rounds);
}

fn id_of(tag: u32) -> u32 {
    return tag & ID_BITS;
}

fn system_of(tag: u32) -> u32 {
    return select(0u, (tag >> SYSTEM_SHIFT) & 31u, variant::SYSTEMS);
}

fn is_joined(tag: u32) -> bool {
    return variant::DEFORMABLES && (tag & JOINED) != 0u;
}

// The point at which a face of cloth meets a collider acts as a particle with no id.
fn is_face(tag: u32) -> bool {
    return variant::FACE_CONTACTS && id_of(tag) == ID_BITS;
}

fn joins(tag: u32) -> Joins {
    return load_joins(params.particle_joins + JOINS_QUADS * id_of(tag));
}

fn is_cloth(tag: u32) -> bool {
    return is_joined(tag) && joins(tag).faces != 0u;
}

// A solid's inverse mass is stored negated.
fn is_solid(signed_inverse_mass: f32) -> bool {
    return variant::SOLIDS && (!variant::FLUIDS || signed_inverse_mass < 0.0);
}

fn from_quads(place: vec4f, motion: vec4u) -> Particle {
    return Particle(place.xyz, abs(place.w), is_solid(place.w), bitcast<vec3f>(motion.xyz), motion.w);
}

fn place_quad(particle: Particle) -> vec4u {
    return bitcast<vec4u>(vec4f(particle.position, select(particle.inverse_mass, -particle.inverse_mass, particle.is_solid)));
}

fn place(index: u32) -> vec4f {
    return bitcast<vec4f>(arena::load_scratch(arena::start(variant::PLACES) + index));
}

// A particle of the working copy. Within a round, its position is predicted LOOK_AHEAD into the substep.
fn load(index: u32) -> Particle {
    return from_quads(place(index), arena::load_bits(arena::start(variant::MOTIONS) + index));
}

fn store(index: u32, particle: Particle) {
    arena::store_scratch(arena::start(variant::PLACES) + index, place_quad(particle));
    arena::store_bits(arena::start(variant::MOTIONS) + index, vec4u(bitcast<vec3u>(particle.velocity), particle.tag));
}

fn vacate(index: u32) {
    arena::store_bits(arena::start(variant::MOTIONS) + index, vec4u(NONE));
}

// Each particle has two more quads, with two uses. In a substep they hold its stress (`stress.wgsl`), and the push of
// contacts with the compression. In a neighbour search they hold the sorted particle, where it will be in the middle of
// the round.
fn stress_quad(index: u32) -> u32 {
    return arena::start(variant::STRESSES) + index;
}

fn push_quad(index: u32) -> u32 {
    return arena::start(variant::PUSHES) + index;
}

fn sorted(index: u32) -> Particle {
    return from_quads(bitcast<vec4f>(arena::load_scratch(stress_quad(index))), arena::load_bits(push_quad(index)));
}

fn store_sorted(index: u32, particle: Particle) {
    arena::store_scratch(stress_quad(index), place_quad(particle));
    arena::store_bits(push_quad(index), vec4u(bitcast<vec3u>(particle.velocity), particle.tag));
}

// The place in the sorted order of a joined particle: one of a cloth or a soft body.
fn rank_word(id: u32) -> u32 {
    return arena::start(variant::RANKS) + id;
}

fn kept_quad(id: u32) -> u32 {
    return arena::start(variant::PARTICLE_STATES) + 2u * id;
}

fn kept(id: u32) -> Kept {
    let first = arena::load_bits(kept_quad(id));
    let second = arena::load(kept_quad(id) + 1u);
    return Kept(bitcast<vec3f>(first.xyz), first.w, second.xyz, second.w);
}

fn keep(id: u32, value: Kept) {
    arena::store_bits(kept_quad(id), vec4u(bitcast<vec3u>(value.position), value.flags));
    arena::store(kept_quad(id) + 1u, vec4f(value.velocity, value.compression));
}

// The kept state of a particle that has just been placed, and so may overlap others.
fn fresh(position: vec3f, velocity: vec3f, starts_on: bool) -> Kept {
    return Kept(position, select(0u, SHRINK_BITS, variant::SOLIDS) | SWOLLEN | select(OFF, 0u, starts_on), velocity, FAR);
}

fn force_quad(id: u32) -> u32 {
    return arena::start(variant::PARTICLE_FORCES) + id;
}

// The seconds that a particle has left, or 0 if they have no end.
fn lifetime(id: u32) -> f32 {
    return bitcast<f32>(arena::load_word(arena::start(variant::LIFETIMES) + id));
}

fn set_lifetime(id: u32, seconds: f32) {
    if variant::LIFETIMES_RUN {
        arena::store_word(arena::start(variant::LIFETIMES) + id, bitcast<u32>(seconds));
    }
}

fn is_on(id: u32) -> bool {
    return (kept(id).flags & OFF) == 0u;
}

// A particle as the scene describes it. Its tag has its set's index in place of an id.
fn described(id: u32) -> Particle {
    let at = params.particle_starts + 2u * id;
    return from_quads(bitcast<vec4f>(tables::topology_quad(at)), tables::topology_quad(at + 1u));
}
