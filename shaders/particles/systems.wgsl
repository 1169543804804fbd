// Particle systems, as `pack/particles/tables.rs` in the host packs them.
// What it shares with the host is declared in `src/contract`.
import package::variant;
import package::common::{arena, settings, tables};
import package::common::bindings::params;
import package::particles::state;

struct System {
    // The topology. The radius of a neighbourhood and of each phase, and the side of a cell.
    range: f32,
    fluid_radius: f32,
    solid_radius: f32,
    cell: f32,
    rest_offset: f32,
    contact_offset: f32,
    collision_groups: vec2u,
    // Of a fluid's lattice at rest: the sums of the kernel and of its squared slopes; what the layer behind a wall
    // adds to the first, and the gap at which that ends.
    rest_sum: f32,
    rest_slopes: f32,
    wall_sum: f32,
    wall_range: f32,
    // What makes a kernel's sum a Laplacian; what that sum gains for a unit of compression; the force between
    // neighbours for a unit of surface tension; and the share of the range within which they repel.
    laplacian: f32,
    sensitivity: f32,
    tension_force: f32,
    tension_core: f32,
    most_neighbours: u32,
    first_drain: u32,
    drain_count: u32,
    // The drag on a particle of unit radius at unit speed.
    air_drag: f32,
    // The parameters.
    friction: f32,
    friction_scale: f32,
    damping: f32,
    viscosity: f32,
    vorticity: f32,
    surface_tension: f32,
    cohesion: f32,
    adhesion: f32,
    gravity_scale: f32,
    enabled: bool,
    max_speed: f32,
    wind: vec3f,
    has_wind: bool,
}

fn load(tag: u32) -> System {
    let at = params.particle_systems + 5u * state::system_of(tag);
    let a = bitcast<vec4f>(tables::topology_row(at));
    let b = tables::topology_row(at + 1u);
    let c = bitcast<vec4f>(tables::topology_row(at + 2u));
    let d = bitcast<vec4f>(tables::topology_row(at + 3u));
    let e = tables::topology_row(at + 4u);
    let own = load_system_parameters(arena::start(variant::SYSTEM_TABLE) + state::system_of(tag) * variant::SYSTEM_TABLE_ROWS);
    let material = own.material;
    return System(
        a.x, a.y, a.z, a.w, bitcast<f32>(b.x), bitcast<f32>(b.y), b.zw, c.x, c.y, c.z, c.w, d.x, d.y, d.z, d.w,
        e.x, e.y, e.z, bitcast<f32>(e.w),
        material.friction, material.friction_scale, material.damping, material.viscosity, material.vorticity,
        material.surface_tension, material.cohesion, material.adhesion, material.gravity_scale,
        own.enabled != 0.0, own.max_velocity, own.wind, own.has_wind != 0.0,
    );
}

fn radius(system: System, is_solid: bool) -> f32 {
    return select(system.fluid_radius, system.solid_radius, is_solid);
}

fn capped(system: System, velocity: vec3f) -> vec3f {
    return velocity * min(system.max_speed * inverseSqrt(max(dot(velocity, velocity), 1e-30)), 1.0);
}

// Applies the forces of a substep, and moves the particle to where constraints look at it.
fn predicted(system: System, particle: state::Particle) -> state::Particle {
    let h = state::substep();
    var velocity = particle.velocity + settings::gravity * (system.gravity_scale * h);
    if variant::PARTICLE_LOADS {
        velocity += arena::load(state::force_row(state::id_of(particle.tag))).xyz * (particle.inverse_mass * h);
    }
    if system.has_wind {
        let size = radius(system, particle.is_solid);
        let drag = system.air_drag * select(size * size, size, variant::PLANAR) * distance(system.wind, velocity) * particle.inverse_mass * h;
        velocity = mix(velocity, system.wind, drag / (1.0 + drag));
    }
    velocity = capped(system, velocity / (1.0 + system.damping * h));
    return state::Particle(particle.position + velocity * (state::LOOK_AHEAD * h), particle.inverse_mass, particle.is_solid, velocity, particle.tag);
}
