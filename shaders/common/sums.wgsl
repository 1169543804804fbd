// Atomic sums of vectors. Three numbers take six words of fixed point, so the total is the same in any order.
import package::common::{arena, fixed_point};
import package::common::bindings::words;

const WORDS = 6u;

fn add_one(at: u32, value: f32) {
    let term = fixed_point::from_float(value);
    let low = atomicAdd(&words[arena::word(at)], term.x);
    atomicAdd(&words[arena::word(at + 1u)], fixed_point::with_carry(term, low));
}

fn add(at: u32, value: vec3f) {
    add_one(at, value.x);
    add_one(at + 2u, value.y);
    add_one(at + 4u, value.z);
}

fn read_one(at: u32) -> f32 {
    return fixed_point::to_float(vec2u(arena::load_word(at), arena::load_word(at + 1u)));
}

fn read(at: u32) -> vec3f {
    return vec3f(read_one(at), read_one(at + 2u), read_one(at + 4u));
}

fn clear_one(at: u32) {
    arena::store_word(at, 0u);
    arena::store_word(at + 1u, 0u);
}

fn clear(at: u32) {
    clear_one(at);
    clear_one(at + 2u);
    clear_one(at + 4u);
}

fn take(at: u32) -> vec3f {
    let sum = read(at);
    clear(at);
    return sum;
}
