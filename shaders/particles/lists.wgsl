// Neighbour lists. An entry is a place in the sorted order and a bit for each of the 32 particles from there, so nine
// entries hold a usual neighbourhood. The first entry with no bits ends the list.
import package::variant;
import package::common::arena;
import package::common::bindings::{params, statuses};
import package::state::progress;

fn quad(index: u32, entry: u32) -> u32 {
    return arena::start(variant::NEIGHBOURS) + (entry / 2u) * params.particle_count + index;
}

fn load(index: u32, entry: u32) -> vec2u {
    return arena::load_scratch_half(quad(index, entry), entry & 1u);
}

fn store(index: u32, entry: u32, value: vec2u) {
    arena::store_scratch_half(quad(index, entry), entry & 1u, value);
}

struct Cursor {
    owner: u32,
    entry: u32,
    first: u32,
    bits: u32,
}

fn begin(index: u32) -> Cursor {
    let entry = load(index, 0u);
    return Cursor(index, 0u, entry.x, entry.y);
}

// Returns the next neighbour's place in the sorted order. The cursor must have bits left.
fn next(cursor: ptr<function, Cursor>) -> u32 {
    let found = (*cursor).first + countTrailingZeros((*cursor).bits);
    (*cursor).bits &= (*cursor).bits - 1u;
    if (*cursor).bits == 0u {
        (*cursor).entry++;
        let entry = load((*cursor).owner, (*cursor).entry);
        (*cursor).first = entry.x;
        (*cursor).bits = select(0u, entry.y, (*cursor).entry < params.list_entries);
    }
    return found;
}

// Whether some particle has had to leave a neighbour out in this step.
fn crowded_word() -> u32 {
    return arena::start(variant::CAPPED);
}

// Whether some particle has had to leave a neighbour out, in this step or the last.
fn were_capped() -> bool {
    return (arena::load_word(crowded_word()) | (statuses[progress::status_index()].notices & progress::NEIGHBOURS_CAPPED)) != 0u;
}
