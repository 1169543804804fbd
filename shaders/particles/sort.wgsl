// A counting sort of the particles by cell. Atomics fill each cell in any order, and its particles are then ordered by
// id, so that the result repeats.
import package::variant;
import package::common::{arena, math};
import package::common::bindings::words;
import package::common::constants::{LONG_RUN, NONE};
import package::particles::{cells, lists, state, systems};
import package::state::progress;

// Two words for each particle: its cell's key, or NONE; and its place among the particles of that cell.
fn key_word(index: u32) -> u32 {
    return arena::start(variant::CELL_KEYS) + 2u * index;
}

fn member_word(place: u32) -> u32 {
    return arena::start(variant::CELL_MEMBERS) + place;
}

fn at_mid_round(index: u32) -> state::Particle {
    var particle = state::load(index);
    particle.position += particle.velocity * (0.5 * state::round_time());
    return particle;
}

@compute @workgroup_size(variant::WORKGROUP)
fn count_particles(@builtin(global_invocation_id) id: vec3u) {
    if !state::enter(id) {
        return;
    }
    let own = at_mid_round(id.x);
    var key = NONE;
    if own.tag != NONE && !math::is_finite(own.position) {
        progress::raise(progress::NOT_FINITE);
    } else if own.tag != NONE {
        key = cells::key_of(own.position, systems::load(own.tag).cell, state::system_of(own.tag));
        arena::store_word(key_word(id.x) + 1u, atomicAdd(&words[arena::word(cells::word(key))], 1u));
    }
    arena::store_word(key_word(id.x), key);
}

@compute @workgroup_size(variant::WORKGROUP)
fn fill_cells(@builtin(global_invocation_id) id: vec3u) {
    if state::enter(id) {
        let key = arena::load_word(key_word(id.x));
        if key != NONE {
            arena::store_word(member_word(cells::start(key) + arena::load_word(key_word(id.x) + 1u)), state::id_of(state::load(id.x).tag));
        }
    }
}

// Where an id belongs among a cell's members. A long run of them is in order already (`sort/long_runs.wgsl`).
fn place_among(first: u32, end: u32, id: u32) -> u32 {
    var place = first;
    if end - first > LONG_RUN {
        for (var size = end - first; size > 1u; size -= size / 2u) {
            place += select(0u, size / 2u, arena::load_word(member_word(place + size / 2u)) <= id);
        }
        return place;
    }
    var member = first;
    loop {
        place += u32(arena::load_word(member_word(member)) < id);
        member++;
        continuing {
            break if member >= end;
        }
    }
    return place;
}

@compute @workgroup_size(variant::WORKGROUP)
fn order_particles(@builtin(global_invocation_id) id: vec3u) {
    if !state::enter(id) {
        return;
    }
    let key = arena::load_word(key_word(id.x));
    if key == NONE {
        return;
    }
    let own = at_mid_round(id.x);
    let place = place_among(cells::start(key), cells::start(key + 1u), state::id_of(own.tag));
    state::store_sorted(place, own);
    // The search starts from the key that the sort went by, so that no rounding can part the two.
    lists::store(place, 0u, vec2u(key, 0u));
    if state::is_joined(own.tag) {
        arena::store_word(state::rank_word(state::id_of(own.tag)), place);
    }
    progress::check_loops_ran();
}
