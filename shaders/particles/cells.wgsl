// The spatial hash grid of the neighbour search. A cell's key is linear in its coordinates, so the 27 cells around it
// are nine runs of three keys, and in the sorted order nine runs of particles.
import package::variant;
import package::common::arena;
import package::common::bindings::params;

fn key_of(position: vec3f, cell: f32, system: u32) -> u32 {
    let place = bitcast<vec3u>(vec3i(floor(clamp(position / cell, vec3f(-2e9), vec3f(2e9)))));
    return (place.x + place.y * params.cell_step_y + place.z * params.cell_step_z + system * 0x9e3779b1u) & params.cell_mask;
}

// A cell's word: its count of particles, and after the prefix sum where it starts. The word after the last cell is then
// the total.
fn word(key: u32) -> u32 {
    return arena::start(variant::CELLS) + key;
}

fn start(key: u32) -> u32 {
    return arena::load_word(word(key));
}

fn total() -> u32 {
    return start(params.cell_mask + 1u);
}

// Zeroes the cells' counts. Every particle's invocation does a share.
fn clear(index: u32) {
    for (var key = index; key <= params.cell_mask + 1u; key += params.particle_count) {
        arena::store_word(word(key), 0u);
    }
}
