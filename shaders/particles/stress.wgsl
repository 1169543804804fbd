// A first-order correction of the kernel's gradient (Bonet and Lok 1999), which makes each fluid particle's stress a pure
// pressure.
//
// Neighbours that only repel each other jam like sand, and bear a shear in proportion to the pressure. A neighbourhood's
// *moment* says in which directions it is crowded. Each particle pushes less in those and more in the others.
import package::variant;
import package::common::{arena, math};
import package::particles::state;
import package::particles::systems::System;

// The share of the shear that is taken away. With all of it, the particles' tremor would drive currents that never die.
const GAIN = 0.9f;
// The largest correction, by its Frobenius norm. A surface would ask for far more, but it is under little pressure.
const MOST_CORRECTION = 0.25f;
// A stored correction has six bits for each element.
const LEVEL = MOST_CORRECTION / 31.0;
// A stored position has 20 bits for each axis, and wraps after this many ranges of the kernel. Only the offsets between
// neighbours are needed, and one quad then holds all that they read of each other.
const PERIOD = 64.0f;

// A symmetric matrix. Its other elements are xy, xz and yz.
struct Tensor {
    diagonal: vec3f,
    others: vec3f,
}

struct Stress {
    // Its lowest bits hold the correction, which moves it by no more than its rounding does.
    place: vec3u,
    // Mass times the distance moved for a unit of the kernel's slope. It is negative for a solid.
    pressure: f32,
    // In units of which a level has 2^26.
    correction: Tensor,
}

fn plus_outer(sum: Tensor, direction: vec3f, factor: f32) -> Tensor {
    let scaled = direction * factor;
    return Tensor(sum.diagonal + scaled * direction, sum.others + scaled.xxy * direction.yzz);
}

fn corrected(stress: Stress, gradient: vec3f) -> vec3f {
    let change = math::symmetric(stress.correction.diagonal, stress.correction.others) * gradient;
    return (gradient + change * (LEVEL / 67108864.0)) * stress.pressure;
}

fn correction_for(moment: Tensor, system: System) -> Tensor {
    let free = vec3f(1.0, 1.0, f32(!variant::PLANAR));
    let diagonal = moment.diagonal - free * (dot(moment.diagonal, free) / dot(free, free));
    let square = dot(diagonal, diagonal) + 2.0 * dot(moment.others, moment.others);
    let scale = -min(GAIN / system.lattice.sensitivity, MOST_CORRECTION * inverseSqrt(max(square, 1e-30)));
    return Tensor(diagonal * scale, moment.others * scale);
}

fn six_bits(levels: vec3f) -> vec3u {
    return bitcast<vec3u>(vec3i(round(levels))) & vec3u(63u);
}

fn store(index: u32, position: vec3f, pressure: f32, correction: Tensor, system: System) {
    let place = vec3u(round(fract(position * (1.0 / (PERIOD * system.range))) * 1048576.0)) << vec3u(12u);
    let others = six_bits(correction.others * (1.0 / LEVEL));
    // The diagonal is read with the bits below it as its fraction.
    let diagonal = six_bits(correction.diagonal * (1.0 / LEVEL) - vec3f(others) / 64.0);
    arena::store_scratch(state::stress_quad(index), vec4u(place | (diagonal << vec3u(6u)) | others, bitcast<u32>(pressure)));
}

fn load(index: u32) -> Stress {
    let quad = arena::load_scratch(state::stress_quad(index));
    let correction = Tensor(vec3f(bitcast<vec3i>(quad.xyz << vec3u(20u))), vec3f(bitcast<vec3i>(quad.xyz << vec3u(26u))));
    return Stress(quad.xyz, bitcast<f32>(quad.w), correction);
}

// From `other` to `own`, in ranges of the kernel.
fn offset(own: Stress, other: Stress) -> vec3f {
    return vec3f(bitcast<vec3i>(own.place - other.place)) * (PERIOD / 4294967296.0);
}
