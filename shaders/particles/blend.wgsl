// What neighbours do to each other only once a round: XSPH viscosity, cohesion, surface tension and vorticity
// confinement. It also copies the sorted particles into the step's working arrays.
//
// Arguments: the rounds for which this one gives a fluid its least viscosity, which calms the tremor of its particles.
import package::variant;
import package::common::{arena, settings};
import package::common::bindings::arguments;
import package::particles::{cells, fluid, lists, state, systems, walls};
import package::particles::state::Particle;

// How fast solids that were put in too little room grow to their full size, in 1/s.
const GROWTH_RATE = 2.0f;

// The quad with the curl of the velocity, and how far the particle is at the surface, from 0 to 1. It borrows the first
// quad of the particle's walls, which have yet to be found.
fn fields_quad(index: u32) -> u32 {
    return walls::quad(index, 0u);
}

fn kernel(own: Particle, other: Particle, system: systems::System) -> f32 {
    let near = select(fluid::nearness(distance(own.position, other.position), system), 0.0, own.is_solid || other.is_solid);
    return near * near * near;
}

@compute @workgroup_size(variant::WORKGROUP)
fn find_fields(@builtin(global_invocation_id) id: vec3u) {
    if !state::enter(id) || id.x >= cells::total() {
        return;
    }
    let own = state::sorted(id.x);
    let system = systems::load(own.tag);
    var curl = vec3f();
    var density = fluid::Density();
    var cursor = lists::begin(id.x);
    while cursor.bits != 0u {
        let other = state::sorted(lists::next(&cursor));
        curl += cross(other.position - own.position, other.velocity - own.velocity) * kernel(own, other, system);
        fluid::add_neighbour(&density, other.position - own.position, 0.0, system);
    }
    // At a flat surface, the gradient is half of what a wall's mirror image would take away.
    let exposure = length(density.gradient) * system.lattice.wall_range / (1.5 * system.lattice.wall_sum * system.range);
    arena::store(fields_quad(id.x), vec4f(curl * (0.5 * system.lattice.laplacian), saturate(2.0 * exposure - 0.6)));
}

struct Sums {
    kernel: f32,
    differences: vec3f,
    // Each neighbour's direction, times the speed at which it slides past.
    slides: vec3f,
    pull: vec3f,
    towards_eddy: vec3f,
    // The distance to the nearest neighbour, and to the nearest where either particle is solid. Both are shares of the
    // distance at which the two touch.
    nearest: vec2f,
}

fn add_neighbour(sums: ptr<function, Sums>, index: u32, own: Particle, own_fields: vec4f, system: systems::System) {
    let other = state::sorted(index);
    let offset = other.position - own.position;
    let apart = length(offset);
    let weight = kernel(own, other, system);
    let share = 2.0 * own.inverse_mass / (own.inverse_mass + other.inverse_mass);
    (*sums).kernel += weight;
    let difference = (other.velocity - own.velocity) * (weight * share);
    let direction = offset / max(apart, 1e-18);
    (*sums).differences += difference;
    (*sums).slides += direction * length(cross(direction, difference));
    let q = apart / system.range;
    let bell = 4.0 * (q - system.lattice.tension_core) * (1.0 - q) / ((1.0 - system.lattice.tension_core) * (1.0 - system.lattice.tension_core));
    var strength = system.cohesion * share;
    if variant::FLUID_FIELDS {
        // Pulling on the whole fluid would jam it, so tension acts only within its skin.
        let fields = arena::load(fields_quad(index));
        strength += system.surface_tension * system.lattice.tension_force * own.inverse_mass * own_fields.w * fields.w;
        (*sums).towards_eddy += offset * (weight * (length(fields.xyz) - length(own_fields.xyz)));
    }
    (*sums).pull += direction * select(0.0, strength * max(bell, -1.0), weight > 0.0);
    let closeness = apart / (systems::radius(system, own.is_solid) + systems::radius(system, other.is_solid));
    (*sums).nearest = min((*sums).nearest, vec2f(closeness, select(1.0, closeness, own.is_solid || other.is_solid)));
}

// Particles at one point have no direction to part in until they are given one.
fn nudge(tag: u32) -> vec3f {
    var bits = vec3u(0x9e3779b1u, 0x85ebca6bu, 0xc2b2ae35u) * (state::id_of(tag) + 1u);
    bits = (bits ^ (bits >> vec3u(15u))) * 0x2c1b3c6du;
    return (vec3f(bits >> vec3u(8u)) / 8388608.0 - 1.0) * vec3f(1.0, 1.0, f32(!variant::PLANAR));
}

fn grow(tag: u32, needed: f32) {
    var kept = state::kept(state::id_of(tag));
    if lists::were_capped() {
        // The lists were cut short, so the particle may overlap neighbours that it knew nothing of.
        kept = state::fresh(kept.position, kept.velocity, true);
    }
    let grown = f32(kept.flags & state::SHRINK_BITS) - f32(state::SHRINK_BITS) * GROWTH_RATE * state::round_time();
    kept.flags = (kept.flags & ~state::SHRINK_BITS) | u32(max(min(grown, needed * f32(state::SHRINK_BITS)), 0.0));
    state::keep(state::id_of(tag), kept);
}

@compute @workgroup_size(variant::WORKGROUP)
fn blend_neighbours(@builtin(global_invocation_id) id: vec3u) {
    if !state::enter(id) {
        return;
    }
    if id.x >= cells::total() {
        state::vacate(id.x);
        return;
    }
    var own = state::sorted(id.x);
    let system = systems::load(own.tag);
    let time = state::round_time();
    let is_fresh = (own.tag & state::FRESH) != 0u;
    let fields = select(vec4f(), arena::load(fields_quad(id.x)), variant::FLUID_FIELDS);
    let least = system.calming * sqrt(length(settings::gravity) * abs(system.gravity_scale));
    let viscosity = system.viscosity + max(least - system.viscosity, 0.0) * f32(arguments.x);
    let blends = !own.is_solid && viscosity + system.cohesion + system.surface_tension + system.vorticity > 0.0;
    var sums = Sums(0.0, vec3f(), vec3f(), vec3f(), vec3f(), vec2f(1.0));
    var cursor = lists::begin(id.x);
    if cursor.bits != 0u && (blends || is_fresh) {
        loop {
            add_neighbour(&sums, lists::next(&cursor), own, fields, system);
            continuing {
                break if cursor.bits == 0u;
            }
        }
    }
    own.position -= own.velocity * (0.5 * time);
    if sums.nearest.x < 1e-3 {
        own.position += nudge(own.tag) * (0.02 * systems::radius(system, own.is_solid));
    }
    if is_fresh {
        grow(own.tag, 1.0 - sums.nearest.y);
    }
    if blends {
        let wanted = viscosity * system.lattice.laplacian * time;
        let blending = min(min(wanted, systems::MOST_BLENDING / system.lattice.rest_sum), 1.0 / max(sums.kernel, 1e-18));
        let toward = sums.towards_eddy * inverseSqrt(max(dot(sums.towards_eddy, sums.towards_eddy), 1e-30));
        let tension = sums.slides * (fluid::VISCOUS_TENSION * system.viscosity / max(viscosity, 1e-30));
        own.velocity += (sums.differences + tension) * blending + (sums.pull + cross(toward, fields.xyz) * (2.0 * system.fluid_radius * system.vorticity)) * time;
    }
    state::store(id.x, own);
}
