// Position-based contacts with Coulomb friction, between particles of which one or both are solid. Each side works out
// the same push, so momentum is kept.
//
// One pass of position corrections only slows a slide, and a heap would creep. So two grains also remember how far they
// have sheared, as in Cundall and Strack (1979). A grain finds that memory by the direction of the contact, in one of
// 24 patches of its surface, each too small for two other grains to touch at once.
import package::variant;
import package::common::{arena, math};
import package::common::bindings::{arguments, params, statuses};
import package::particles::{state, systems};
import package::particles::state::Particle;
import package::state::progress;

// Shares of the overlap, of the shear and of the relative motion that a substep corrects. They are stable for twelve
// contacts a grain.
const STIFFNESS = 0.18f;
const DAMPING = 0.12f;
const SHEAR_STIFFNESS = 0.07f;
const SHEAR_DAMPING = 0.05f;
// As shares of the distance at which two grains touch: the most shear that is remembered, and the gap at which cohesion
// ends.
const MOST_SHEAR = 0.1f;
const COHESION_GAP = 0.2f;
// This rotation turns the patches away from the world's axes. Otherwise a lattice's contacts would lie on their
// borders.
const PATCH_AXES = mat3x3f(0.8529, 0.4924, -0.1736, -0.3966, 0.8273, 0.3978, 0.3395, -0.2704, 0.9009);

fn patch_at(normal: vec3f) -> u32 {
    let turned = normal * PATCH_AXES;
    return 8u * math::largest_axis(abs(turned)) + dot(vec3u(turned < vec3f()), vec3u(1u, 2u, 4u));
}

// The substep's number, which tells a memory from a stale one. It starts above 1, since memory starts as zeros.
fn clock() -> u32 {
    return statuses[progress::status_index()].steps * params.substeps * params.particle_rounds * params.round_substeps + arguments.y + 2u;
}

fn stamp(partner: u32, time: u32) -> u32 {
    return (partner << 24u) | ((time & 255u) << 16u);
}

fn shrink_of(tag: u32) -> f32 {
    if (tag & state::FRESH) == 0u {
        return 0.0;
    }
    return f32(state::kept(state::id_of(tag)).flags & state::SHRINK_BITS) / f32(state::SHRINK_BITS);
}

fn limited(vector: vec3f, most: f32) -> vec3f {
    return vector * min(most * inverseSqrt(max(dot(vector, vector), 1e-36)), 1.0);
}

// The coefficient at a contact that gives sand this friction in bulk. Grains interlock and do not roll, so it is much
// less. The line is fitted to poured heaps, whose slopes are 21, 30 and 40 degrees at coefficients of 0.1, 0.18 and 0.28.
fn between_grains(bulk: f32) -> f32 {
    return max(0.39 * (bulk - 0.135), 0.15 * bulk);
}

// What static friction does to the pair's relative position.
fn remembered_shear(own: u32, other: u32, normal: vec3f, slide: vec3f, most: f32, touching: f32) -> vec3f {
    let at = patch_at(normal);
    let quad = arena::start(variant::SHEARS) + state::id_of(own) * variant::SHEARS_QUADS + at / 2u;
    let old = arena::load_half(quad, at & 1u);
    let scale = MOST_SHEAR * touching;
    var shear = vec3f(unpack2x16snorm(old.x), unpack2x16snorm(old.y).x) * scale;
    shear = select(vec3f(), shear - normal * dot(shear, normal), (old.y & 0xffff0000u) == stamp(other, clock() - 1u));
    shear = limited(shear + slide, min(most / SHEAR_STIFFNESS, scale));
    let stored = shear / scale;
    arena::store_half(quad, at & 1u, vec2u(pack2x16snorm(stored.xy), pack2x16snorm(vec2f(stored.z, 0.0)) | stamp(other, clock())));
    return SHEAR_STIFFNESS * shear;
}

// How far a contact with `other` moves `own` in this substep.
fn push(own: Particle, other: Particle, system: systems::System) -> vec3f {
    let h = state::substep();
    let offset = own.position - other.position;
    let apart = max(length(offset), 1e-18);
    let normal = offset / apart;
    let touching = systems::radius(system, own.is_solid) + systems::radius(system, other.is_solid);
    let overlap = touching * (1.0 - max(shrink_of(own.tag), shrink_of(other.tag))) - apart;
    let are_solid = own.is_solid && other.is_solid;
    let pull = select(0.0, 2.0 * system.cohesion * h * h, are_solid) * saturate(1.0 + overlap / (COHESION_GAP * touching));
    var correction = -pull * normal;
    if overlap > 0.0 {
        let motion = (own.velocity - other.velocity) * h;
        let parting = dot(motion, normal);
        let load = max(STIFFNESS * overlap - DAMPING * parting, 0.0);
        correction += normal * load;
        if are_solid {
            var most = system.friction * system.friction_scale * load;
            let slide = motion - normal * parting;
            var friction = slide * (SHEAR_STIFFNESS + SHEAR_DAMPING);
            // Particles of cloth and soft bodies lie closer than grains do, and would share patches.
            if variant::GRAINS && !state::is_joined(own.tag | other.tag) {
                most = between_grains(system.friction * system.friction_scale) * load;
                friction = slide * SHEAR_DAMPING + remembered_shear(own.tag, other.tag, normal, slide, most, touching);
            }
            correction -= limited(friction, most);
        }
    }
    return correction * (own.inverse_mass / (own.inverse_mass + other.inverse_mass));
}
