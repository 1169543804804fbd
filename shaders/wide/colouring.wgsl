// The wide schedule's parallel graph colouring of the contacts (`colouring/colours.wgsl`), and their counting sort by
// colour and domain (`colouring/buckets.wgsl`). An environment that is not running is left with empty lists.
import package::variant;
import package::colouring::{buckets, colours, domains};
import package::common::arena;
import package::common::bindings::arguments;
import package::state::progress;
import package::wide::spread;

fn slots_in_use() -> u32 {
    return select(0u, progress::contact_count(), progress::running());
}

// Arguments: the attempt.
@compute @workgroup_size(variant::LIST_LANES)
fn colour_contacts(at: spread::Invocation) {
    arena::enter(at.workgroup_index.y);
    let items = spread::items(select(colours::count(colours::PENDING), slots_in_use(), variant::PACKED), at);
    for (var attempt = arguments.x; attempt <= spread::last_part(); attempt++) {
        for (var index = items.first; index < items.end; index += variant::LIST_LANES) {
            colours::contend(index, attempt);
        }
        spread::finish_part();
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn count_contacts(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    arena::enter(id.y);
    buckets::count(lane, id.x, id.x < slots_in_use());
}

@compute @workgroup_size(variant::WORKGROUP)
fn allocate_buckets(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    arena::enter(id.y);
    buckets::allocate(lane, id.x, id.x < buckets::total());
    if id.x == 0u {
        domains::clear_census();
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn fill_buckets(@builtin(global_invocation_id) id: vec3u) {
    arena::enter(id.y);
    if variant::PACKED && id.x < buckets::LISTS {
        arena::store_word(colours::second_word(id.x), buckets::items_before(id.x));
    }
    if id.x < slots_in_use() {
        buckets::fill(id.x);
    }
}
