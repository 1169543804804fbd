// A particle system's constants, and the explicit prediction with which each substep of position-based dynamics begins.
import package::variant;
import package::common::{arena, math, settings};
import package::common::bindings::params;
import package::particles::state;

// The drag coefficient of a ball. Air acts on a cloth's faces instead (`elastic.wgsl`).
const BALL_DRAG = 0.47f;

struct System {
    // The constants, from the system's `SystemRecord`.
    range: f32,
    fluid_radius: f32,
    solid_radius: f32,
    cell: f32,
    rest_offset: f32,
    contact_offset: f32,
    collision_groups: vec2u,
    lattice: Lattice,
    most_neighbours: u32,
    first_drain: u32,
    drain_count: u32,
    air_density: f32,
    calming: f32,
    // The parameters, which calls can set for each environment.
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
    let fixed = load_system_record(params.particle_systems + SYSTEM_RECORD_QUADS * state::system_of(tag));
    let own = load_system_parameters(arena::start(variant::SYSTEM_TABLE) + state::system_of(tag) * variant::SYSTEM_TABLE_QUADS);
    let material = own.material;
    return System(
        fixed.range, fixed.fluid_radius, fixed.solid_radius, fixed.cell, fixed.rest_offset, fixed.contact_offset,
        fixed.collision_groups, fixed.lattice, fixed.most_neighbours, fixed.first_drain, fixed.drain_count, fixed.air_density,
        fixed.calming,
        material.friction, material.particle_friction_scale, material.damping, material.viscosity,
        material.vorticity_confinement,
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
        velocity += arena::load(state::force_quad(state::id_of(particle.tag))).xyz * (particle.inverse_mass * h);
    }
    if system.has_wind && !state::is_cloth(particle.tag) {
        let size = radius(system, particle.is_solid);
        let area = select(math::PI * size * size, 2.0 * size, variant::PLANAR);
        let drag = 0.5 * system.air_density * BALL_DRAG * area * distance(system.wind, velocity) * particle.inverse_mass * h;
        velocity = mix(velocity, system.wind, drag / (1.0 + drag));
    }
    velocity = capped(system, velocity / (1.0 + system.damping * h));
    return state::Particle(particle.position + velocity * (state::LOOK_AHEAD * h), particle.inverse_mass, particle.is_solid, velocity, particle.tag);
}
