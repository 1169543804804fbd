// Position-based fluids: the density constraint of Macklin and Mueller (2013), solved once in each of many small
// substeps (Macklin et al. 2019).
//
// With q the distance over the range, the SPH kernel is (1 - q)^3 for both the density and its gradient. Lattices and
// jumbles of one density have nearly the same sum of it, so a fluid keeps its volume as it mixes. `stress.wgsl` takes
// away the strength in shear that so short a kernel would give.
import package::variant;
import package::common::{arena, settings};
import package::particles::{lists, state, stress, systems, walls};
import package::particles::systems::System;

// Of each constraint, the share that a substep corrects. Above about 0.7, neighbours' corrections overshoot.
const RELAXATION = 0.62f;
// How fast a fluid that was put in too little room may swell, in 1/s.
const SWELLING_RATE = 4.0f;
// Shear loosens a packing, and only the air's pressure keeps a real fluid together and on its walls. In its place,
// neighbours that slide past each other attract, by this many times their viscous force. Above 2 it could add energy.
const VISCOUS_TENSION = 1.5f;
// A boundary layer that is thinner than a particle drags by this times the density and the squared speed, as on a smooth plate.
// While it is laminar, that is the second over the root of the Reynolds number, here of one spacing.
const SKIN_FRICTION = 0.004f;
const BLASIUS = 0.332f;

struct Density {
    sum: f32,
    // The constraint's gradient for the particle itself; and the squares of its gradients for the neighbours, times
    // their inverse masses. Lengths are in units of the kernel's range.
    gradient: vec3f,
    squares: f32,
    // The sum of each neighbour's gradient times its offset.
    moment: stress::Tensor,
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
    (*density).moment = stress::plus_outer((*density).moment, offset, slope * per_distance * (1.0 / system.range));
}

// What the fluid's mirror image behind a wall adds to the sum, and the slope of that.
fn behind(wall: walls::Wall, system: System) -> vec2f {
    let near = saturate(1.0 - wall.gap / system.lattice.wall_range);
    return wall.weight * system.lattice.wall_sum * near * near * vec2f(near, 3.0 * system.range / system.lattice.wall_range);
}

// How far the particle is of the layer next to the wall, each of which stands for a square of its own size.
fn cover(wall: walls::Wall, system: System) -> f32 {
    return wall.weight * saturate(1.5 - wall.gap / system.fluid_radius);
}

fn with_wall(density: Density, wall: walls::Wall, system: System) -> Density {
    let added = behind(wall, system);
    // The image is twice the gap away. What it adds to the moment in all directions alike does not matter.
    let lever = system.lattice.wall_lever_across * (1.0 + wall.gap / system.fluid_radius) - system.lattice.wall_lever_along;
    return Density(
        density.sum + added.x, density.gradient + wall.normal * added.y, density.squares + added.y * added.y * wall.mobility,
        stress::plus_outer(density.moment, wall.normal, added.y * lever),
    );
}

// The share of its slide along a wall that viscosity takes from a particle in a substep. It acts on the mirror image, which
// slides the other way, so the fluid does not slip at the wall. A wall with no friction takes none.
fn wall_drag(wall: walls::Wall, slide: f32, system: System) -> f32 {
    let resolved = 2.0 * system.viscosity * system.lattice.laplacian * behind(wall, system).x * state::substep();
    let per_spacing = 0.5 / system.fluid_radius;
    let laminar = BLASIUS * sqrt(system.viscosity * state::substep() * slide * per_spacing);
    let viscous = max(resolved, max(laminar, SKIN_FRICTION * slide) * cover(wall, system) * per_spacing);
    return select(0.0, viscous / (1.0 + viscous), wall.friction > 0.0);
}

// How far a wall rubs a lone drop back in a substep, so that it comes to rest. `load` is the wall's push on it. The
// rubbing fades with the drop's speed, and so holds none on a slope.
fn rubbing(wall: walls::Wall, slide: f32, load: f32, system: System) -> f32 {
    let h = state::substep();
    let pull = length(settings::gravity) + system.adhesion;
    let fading = saturate(slide * inverseSqrt(max(2.0 * system.fluid_radius * pull * h * h, 1e-30)));
    return wall.friction * min(load, pull * h * h) * fading;
}

// Stores a particle's stress, and returns its compression.
fn find_stress(index: u32, own: state::Particle, among_neighbours: Density, system: System) -> f32 {
    var density = among_neighbours;
    for (var number = 0u; number < walls::count(own.tag); number++) {
        density = with_wall(density, walls::open(index, number, own.position, system), system);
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
    let pressure = RELAXATION * system.range * system.lattice.sensitivity * max(excess, 0.0) / response;
    stress::store(index, own.position, pressure, stress::correction_for(density.moment, system), system);
    return compression;
}

// How far its own and its neighbours' stresses move a particle.
fn push(index: u32, own: stress::Stress, inverse_mass: f32) -> vec3f {
    var gradients = vec3f();
    var sum = vec3f();
    var cursor = lists::begin(index);
    if cursor.bits != 0u {
        loop {
            let other = stress::load(lists::next(&cursor));
            let offset = stress::offset(own, other);
            let square = max(dot(offset, offset), 1e-30);
            let per_distance = inverseSqrt(square);
            let near = select(max(1.0 - square * per_distance, 0.0), 0.0, state::is_solid(other.pressure));
            let gradient = offset * (near * near * per_distance);
            gradients += gradient;
            sum += stress::corrected(other, gradient);
            continuing {
                break if cursor.bits == 0u;
            }
        }
    }
    return (sum + stress::corrected(own, gradients)) * (3.0 * inverse_mass);
}
