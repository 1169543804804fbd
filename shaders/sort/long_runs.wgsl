// Sorts the long runs of a list in place, by Batcher's bitonic network, with a workgroup for each. In a short run each
// item finds its rank by looking at all the others, which in a long one would take quadratic time.
//
// A long run holds some multiple of LONG_RUN, and belongs to the workgroup of the first.
//
// Arguments: the offset of the words that say where each run starts, and how many runs there are.
import package::variant;
import package::common::arena;
import package::common::bindings::arguments;
import package::common::constants::LONG_RUN;
import package::state::progress;

const LANES = select(4u, 1u, variant::CPU_PLAN) * variant::WORKGROUP;

var<workgroup> own_run: vec2u;

fn start_of(run: u32) -> u32 {
    return arena::load_word(arguments.x + run);
}

// The first item and the length of the long run that belongs to a workgroup, or else a length of 0.
fn long_run_of(workgroup_index: u32) -> vec2u {
    let item = workgroup_index * LONG_RUN;
    var run = 0u;
    for (var size = arguments.y; size > 1u; size -= size / 2u) {
        run += select(0u, size / 2u, start_of(run + size / 2u) <= item);
    }
    let first = start_of(run);
    let end = start_of(run + 1u);
    return vec2u(first, select(0u, end - first, item < end && item - first < LONG_RUN && end - first > LONG_RUN));
}

// The broadphase's pairs of one owner, by the rest of their keys.
fn order_pairs(low: u32, high: u32) {
    let quads = arena::start(variant::UNSORTED) + vec2u(low, high);
    let a = arena::load_scratch(quads.x);
    let b = arena::load_scratch(quads.y);
    if select(a.z > b.z, a.y > b.y, a.y != b.y) {
        arena::store_scratch(quads.x, b);
        arena::store_scratch(quads.y, a);
    }
}

// The particles of one cell, by id.
fn order_members(low: u32, high: u32) {
    let at = arena::start(variant::CELL_MEMBERS) + vec2u(low, high);
    let ids = vec2u(arena::load_word(at.x), arena::load_word(at.y));
    if ids.x > ids.y {
        arena::store_word(at.x, ids.y);
        arena::store_word(at.y, ids.x);
    }
}

// Every comparison puts the lesser item first, so the network serves any length: those that reach past the end are
// left out.
fn sort(workgroup_index: u32, lane: u32, is_wanted: bool, of_pairs: bool) {
    if lane == 0u {
        own_run = vec2u();
        if is_wanted {
            own_run = long_run_of(workgroup_index);
        }
    }
    let run = workgroupUniformLoad(&own_run);
    for (var half = 1u; half < run.y; half *= 2u) {
        for (var gap = half; gap > 0u; gap /= 2u) {
            for (var pair = lane; pair < min(run.y, (run.y + gap) / 2u + 1u); pair += LANES) {
                let low = 2u * pair - (pair & (gap - 1u));
                let high = low ^ select(gap, 2u * half - 1u, gap == half);
                if high < run.y && of_pairs {
                    order_pairs(run.x + low, run.x + high);
                } else if high < run.y {
                    order_members(run.x + low, run.x + high);
                }
            }
            storageBarrier();
        }
    }
    if run.y != 0u {
        progress::check_loops_ran();
    }
}

@compute @workgroup_size(LANES)
fn sort_pairs(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    arena::enter(id.y);
    sort(id.x, lane, progress::finding_pairs(), true);
}

@compute @workgroup_size(LANES)
fn sort_members(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    arena::enter(id.y);
    sort(id.x, lane, progress::running(), false);
}
