// Fixed-radius neighbour search, over the 27 cells of the hashed grid around each particle.
import package::variant;
import package::common::arena;
import package::common::bindings::params;
import package::particles::{cells, lists, state, systems};
import package::state::progress;

// In a run of three cells. Two clumps just out of each other's range would otherwise take quadratic time.
const MOST_CANDIDATES = 2048u;

// Parts of one cloth or soft body that touch at rest never collide. `a` is as the scene describes it.
fn are_kept_apart(a: state::Particle, other: u32, reach: f32) -> bool {
    let b = state::described(state::id_of(other));
    return a.tag == b.tag && ((a.tag & state::SELF_COLLIDES) == 0u || distance(a.position, b.position) < reach);
}

// A mask of which of `count` sorted particles, from `first`, are neighbours of `own`. `count` is 1 to 32.
fn near_among(own: state::Particle, described: state::Particle, system: systems::System, first: u32, count: u32) -> u32 {
    var bits = 0u;
    var index = 0u;
    loop {
        let other = state::sorted(first + index);
        let touching = systems::radius(system, own.is_solid) + systems::radius(system, other.is_solid);
        let reach = select(system.range, max(system.range, systems::SOLID_REACH * touching), own.is_solid || other.is_solid);
        let offset = other.position - own.position;
        var is_near = dot(offset, offset) < reach * reach && state::system_of(other.tag) == state::system_of(own.tag);
        if is_near && state::is_joined(own.tag & other.tag) {
            is_near = !are_kept_apart(described, other.tag, reach);
        }
        bits |= u32(is_near) << index;
        index++;
        continuing {
            break if index >= count;
        }
    }
    return bits;
}

@compute @workgroup_size(variant::WORKGROUP)
fn find_neighbours(@builtin(global_invocation_id) id: vec3u) {
    if !state::enter(id) || id.x >= cells::total() {
        return;
    }
    let own = state::sorted(id.x);
    let system = systems::load(own.tag);
    if variant::DEFORMABLES && system.most_neighbours == 0u {
        return;
    }
    let described = state::described(state::id_of(own.tag));
    let total = cells::total();
    let key = lists::load(id.x, 0u).x;
    var entry = 0u;
    var room = system.most_neighbours;
    var is_crowded = false;
    var is_cut_short = false;
    for (var run = select(0u, 3u, variant::PLANAR); run < select(9u, 6u, variant::PLANAR) && !is_crowded; run++) {
        let low = (key + (run % 3u - 1u) * params.cell_step_y + (run / 3u - 1u) * params.cell_step_z - 1u) & params.cell_mask;
        let high = (low + 3u) & params.cell_mask;
        var at = cells::start(low);
        // A run may wrap past the end of the table.
        let whole_end = cells::start(high) + select(0u, total, high < low);
        let end = min(whole_end, at + MOST_CANDIDATES);
        is_cut_short |= end < whole_end;
        while at < end && !is_crowded {
            let first = select(at, at - total, at >= total);
            let count = min(min(end - at, total - first), 32u);
            var bits = near_among(own, described, system, first, count) & ~select(0u, 1u << ((id.x - first) & 31u), id.x - first < 32u);
            room = select(room, 0u, entry + 1u == params.list_entries);
            is_crowded = countOneBits(bits) > room;
            while countOneBits(bits) > room {
                bits ^= 1u << firstLeadingBit(bits);
            }
            room -= countOneBits(bits);
            lists::store(id.x, entry, vec2u(first, bits));
            entry += u32(bits != 0u);
            at += count;
        }
    }
    lists::store(id.x, entry, vec2u());
    if is_crowded || is_cut_short {
        arena::store_word(lists::crowded_word(), 1u);
    }
    progress::check_loops_ran();
}

fn has_listed(owner: u32, other: u32) -> bool {
    for (var index = 0u; index < params.list_entries; index++) {
        let entry = lists::load(owner, index);
        if entry.y == 0u || (other - entry.x < 32u && ((entry.y >> (other - entry.x)) & 1u) != 0u) {
            return entry.y != 0u;
        }
    }
    return false;
}

fn is_crowded(id: vec3u) -> bool {
    return state::enter(id) && arena::load_word(lists::crowded_word()) != 0u && id.x < cells::total();
}

// The bits that an entry will keep. They wait here while other particles still read the lists.
fn mutual_word(index: u32, entry: u32) -> u32 {
    return arena::start(variant::MUTUAL) + index * params.list_entries + entry;
}

// Finds the neighbours that list each other. A pair that one of the two had no room for must act on neither.
@compute @workgroup_size(variant::WORKGROUP)
fn find_mutual(@builtin(global_invocation_id) id: vec3u) {
    if !is_crowded(id) {
        return;
    }
    for (var index = 0u; lists::load(id.x, index).y != 0u && index + 1u < params.list_entries; index++) {
        let entry = lists::load(id.x, index);
        var kept = 0u;
        for (var rest = entry.y; rest != 0u; rest &= rest - 1u) {
            kept |= u32(has_listed(entry.x + countTrailingZeros(rest), id.x)) << countTrailingZeros(rest);
        }
        arena::store_word(mutual_word(id.x, index), kept);
    }
    progress::check_loops_ran();
}

@compute @workgroup_size(variant::WORKGROUP)
fn keep_mutual(@builtin(global_invocation_id) id: vec3u) {
    if !is_crowded(id) {
        return;
    }
    var end = 0u;
    for (var index = 0u; lists::load(id.x, index).y != 0u && index + 1u < params.list_entries; index++) {
        let kept = arena::load_word(mutual_word(id.x, index));
        if kept != 0u {
            lists::store(id.x, end, vec2u(lists::load(id.x, index).x, kept));
            end++;
        }
    }
    lists::store(id.x, end, vec2u());
}
