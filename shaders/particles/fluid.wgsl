// Position-based fluids: the density constraint of Macklin and Mueller (2013), solved once in each of many small
// substeps (Macklin et al. 2019).
//
// With q the distance over the range, the SPH kernel is (1 - q)^3 for both the density and its gradient, so pressure
// does no work of its own. Lattices and jumbles of one density have nearly the same sum of it, so a fluid keeps its
// volume as it mixes.
import package::variant;
import package::common::{arena, settings};
import package::particles::{lists, state, systems, walls};
import package::particles::systems::System;

// Of each constraint, the share that a substep corrects. Above about 0.7, neighbours' corrections overshoot.
const RELAXATION = 0.62f;
// How fast a fluid that was put in too little room may swell, in 1/s.
const SWELLING_RATE = 4.0f;

struct Density {
    sum: f32,
    // The constraint's gradient for the particle itself; and the squares of its gradients for the neighbours, times
    // their inverse masses. Lengths are in units of the kernel's range.
    gradient: vec3f,
    squares: f32,
}

// 1 - q, or 0 beyond the kernel's range.
fn nearness(distance: f32, system: System) -> f32 {
    return max(1.0 - distance * (1.0 / system.range), 0.0);
}

fn add_neighbour(density: ptr<function, Density>, offset: vec3f, inverse_mass: f32, system: System) {
    let square = max(dot(offset, offset), 1e-30);
    let per_distance = inverseSqrt(square);
    let near = nearness(square * per_distance, system);
    let slope = 3.0 * near * near;
    (*density).sum += near * near * near;
    (*density).gradient += offset * (slope * per_distance);
    (*density).squares += slope * slope * inverse_mass;
}

// What the fluid's mirror image behind a wall adds to the sum, and the slope of that.
fn behind(wall: walls::Wall, system: System) -> vec2f {
    let near = saturate(1.0 - wall.gap / system.lattice.wall_range);
    return wall.weight * system.lattice.wall_sum * near * near * vec2f(near, 3.0 * system.range / system.lattice.wall_range);
}

// The most that a wall takes from a particle's slide along it in a substep. `load` is the wall's push on a particle that
// is under no pressure.
//
// Viscosity acts on the mirror image, which slides the other way, so the fluid does not slip at the wall. A lone drop
// also rubs by its weight, so that it comes to rest. That fades with its speed, and so holds none on a slope. A wall
// with no friction does neither.
fn rubbing(wall: walls::Wall, slide: f32, load: f32, is_first: bool, system: System) -> f32 {
    let h = state::substep();
    let pull = length(settings::gravity) + system.adhesion;
    let fading = saturate(slide * inverseSqrt(max(2.0 * system.fluid_radius * pull * h * h, 1e-30)));
    let viscous = 2.0 * system.viscosity * system.lattice.laplacian * behind(wall, system).x * h;
    let most = wall.friction * min(load, pull * h * h) * fading + slide * viscous / (1.0 + viscous);
    return select(0.0, most, is_first && wall.friction > 0.0);
}

// The pressure, as mass times the distance moved for a unit of slope; and the compression.
fn pressure(index: u32, own: state::Particle, among_neighbours: Density, system: System) -> vec2f {
    var density = among_neighbours;
    for (var number = 0u; number < walls::count(own.tag); number++) {
        let wall = walls::open(index, number, own.position, system);
        let added = behind(wall, system);
        density = Density(density.sum + added.x, density.gradient + wall.normal * added.y, density.squares + added.y * added.y * wall.mobility);
    }
    let compression = (density.sum - system.lattice.rest_sum) / system.lattice.sensitivity;
    var excess = compression;
    if (own.tag & state::FRESH) != 0u {
        let kept = state::kept(state::id_of(own.tag));
        if (kept.flags & state::SWOLLEN) != 0u {
            let let_off = min(kept.compression - (1.0 + kept.compression) * min(SWELLING_RATE * state::substep(), 0.5), compression);
            arena::store(state::kept_quad(state::id_of(own.tag)) + 1u, vec4f(kept.velocity, let_off));
            excess -= max(let_off, 0.0);
        }
    }
    let response = max(density.squares + dot(density.gradient, density.gradient) * own.inverse_mass, system.lattice.rest_slopes * own.inverse_mass);
    return vec2f(RELAXATION * system.range * system.lattice.sensitivity * max(excess, 0.0) / response, compression);
}

// How far its own and its neighbours' pressures move a particle.
fn push(index: u32, own: state::Particle, own_pressure: f32, system: System) -> vec3f {
    var sum = vec3f();
    var cursor = lists::begin(index);
    if cursor.bits != 0u {
        loop {
            let other = state::pressure(lists::next(&cursor));
            let offset = own.position - other.xyz;
            let square = max(dot(offset, offset), 1e-30);
            let per_distance = inverseSqrt(square);
            let near = select(nearness(square * per_distance, system), 0.0, state::is_solid(other.w));
            sum += offset * ((own_pressure + other.w) * near * near * per_distance);
            continuing {
                break if cursor.bits == 0u;
            }
        }
    }
    return sum * (3.0 * own.inverse_mass);
}
