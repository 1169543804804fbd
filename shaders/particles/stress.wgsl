// A first-order correction of the kernel's gradient (Bonet and Lok 1999), which makes each fluid particle's stress a pure
// pressure.
//
// Neighbours that only repel each other jam like sand, and bear a shear in proportion to the pressure. A neighbourhood's
// *moment* says in which directions it is crowded. Each particle pushes less in those and more in the others.
import package::variant;
import package::common::{arena, math};
import package::particles::state;
import package::particles::systems::System;

// The largest correction, by its Frobenius norm. A surface would ask for far more, but it is under little pressure.
const MOST_CORRECTION = 0.2f;
// A stored correction has six bits for each element.
const LEVEL = MOST_CORRECTION / 31.0;
// A stored position has 20 bits for each axis, and wraps after this many ranges of the kernel. Only the offsets between
// neighbours are needed, and one quad then holds all that they read of each other.
const PERIOD = 64.0f;
const POSITION_BITS = 0xfffff000u;

// A symmetric matrix. Its other elements are xy, xz and yz.
struct Tensor {
    diagonal: vec3f,
    others: vec3f,
}

struct Stress {
    place: vec3u,
    // Mass times the distance moved for a unit of the kernel's slope. It is negative for a solid.
    pressure: f32,
    correction: Tensor,
}

fn plus_outer(sum: Tensor, direction: vec3f, factor: f32) -> Tensor {
    let scaled = direction * factor;
    return Tensor(sum.diagonal + scaled * direction, sum.others + scaled.xxy * direction.yzz);
}

fn corrected(stress: Stress, gradient: vec3f) -> vec3f {
    return (gradient + math::symmetric(stress.correction.diagonal, stress.correction.others) * gradient) * stress.pressure;
}

fn correction_for(moment: Tensor, system: System) -> Tensor {
    let free = vec3f(1.0, 1.0, f32(!variant::PLANAR));
    let diagonal = moment.diagonal - free * (dot(moment.diagonal, free) / dot(free, free));
    let square = dot(diagonal, diagonal) + 2.0 * dot(moment.others, moment.others);
    let scale = -min(1.0 / system.lattice.sensitivity, MOST_CORRECTION * inverseSqrt(max(square, 1e-30)));
    return Tensor(diagonal * scale, moment.others * scale);
}

fn levels(elements: vec3f) -> vec3u {
    return bitcast<vec3u>(vec3i(round(elements * (1.0 / LEVEL)))) & vec3u(63u);
}

fn store(index: u32, position: vec3f, pressure: f32, correction: Tensor, system: System) {
    let place = vec3u(round(fract(position * (1.0 / (PERIOD * system.range))) * 1048576.0)) << vec3u(12u);
    let words = place | (levels(correction.diagonal) << vec3u(6u)) | levels(correction.others);
    arena::store_scratch(state::stress_quad(index), vec4u(words, bitcast<u32>(pressure)));
}

fn elements_of(words: vec3u, shift: u32) -> vec3f {
    return vec3f(bitcast<vec3i>(words << vec3u(shift)) >> vec3u(26u)) * LEVEL;
}

fn load(index: u32) -> Stress {
    let quad = arena::load_scratch(state::stress_quad(index));
    let correction = Tensor(elements_of(quad.xyz, 20u), elements_of(quad.xyz, 26u));
    return Stress(quad.xyz & vec3u(POSITION_BITS), bitcast<f32>(quad.w), correction);
}

// From `other` to `own`, in ranges of the kernel.
fn offset(own: Stress, other: Stress) -> vec3f {
    return vec3f(bitcast<vec3i>(own.place - other.place)) * (PERIOD / 4294967296.0);
}
