// The wide schedule's broadphase: it sorts and builds the two packed Hilbert R-trees of `broadphase/bvh.wgsl`, and
// lists pairs by count, prefix sum and fill. Like every wide kernel, these run over an item in x and an environment in
// y.
import package::variant;
import package::articulation::chains;
import package::broadphase::{boxes, pairs, bvh};
import package::colouring::{buckets, colours, domains};
import package::common::{arena, pool, tables};
import package::common::bindings::{arguments, params};
import package::sort::radix;
import package::state::{contact, progress};
import package::wide::spread;

@compute @workgroup_size(variant::WORKGROUP)
fn begin_step(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    arena::enter(id.y);
    if variant::RESTING && id.x == 0u && progress::running() {
        progress::report_awake();
    }
    if id.x < params.moving_colliders && progress::running() {
        boxes::refresh(tables::candidate(id.x));
    }
    if variant::MUJOCO {
        return;
    }
    if id.x < params.body_slots {
        colours::clear_node(id.x);
        @if(articulations) chains::clear(id.x);
    }
    if id.x <= colours::PENDING {
        colours::clear_list(id.x);
    }
    if colours::are_sorted() && id.x < buckets::total() {
        buckets::clear(id.x);
    }
    if params.domain_count != 0u {
        pool::open(lane);
        if id.x < params.body_slots {
            domains::count_body(id.x);
        }
        pool::close(lane);
    }
}

// Gives each leaf its key on the Hilbert curve, for the radix sort. Arguments: the BVH.
@compute @workgroup_size(variant::WORKGROUP)
fn bvh_keys(@builtin(global_invocation_id) id: vec3u) {
    arena::enter(id.y);
    if id.x < bvh::leaf_count(arguments.x) {
        let collider = tables::candidate(bvh::member(arguments.x, id.x));
        radix::store(0u, id.x, vec2u(bvh::sort_key(collider), collider));
    }
}

// Keeps the sorted order of the leaves. Arguments: the BVH.
@compute @workgroup_size(variant::WORKGROUP)
fn bvh_order(@builtin(global_invocation_id) id: vec3u) {
    arena::enter(id.y);
    if id.x < bvh::leaf_count(arguments.x) {
        arena::store_word(arena::start(variant::BVH_ORDER) + bvh::member(arguments.x, id.x), radix::load(0u, id.x).y);
    }
}

var<workgroup> built: array<boxes::Box, variant::WORKGROUP>;

// Builds a level of a BVH, and in the GPU plan those above it that lie within one workgroup. Motion clamping needs the
// moving BVH even if the pairs do not. Arguments: the BVH, the level, and how many more follow.
@compute @workgroup_size(variant::WORKGROUP)
fn bvh_levels(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    arena::enter(id.y);
    let is_wanted = select(progress::running(), progress::counter(progress::FIXED_BVH_STALE) != 0u, arguments.x == bvh::FIXED);
    var box = boxes::EMPTY;
    if is_wanted {
        box = bvh::build_node(arguments.x, arguments.y, id.x);
    }
    for (var height = 1u; !variant::CPU_PLAN && height <= arguments.z; height++) {
        built[lane] = box;
        workgroupBarrier();
        let stride = 1u << (2u * height - 2u);
        if is_wanted && lane % (4u * stride) == 0u {
            box = boxes::join(boxes::join(box, built[lane + stride]), boxes::join(built[lane + 2u * stride], built[lane + 3u * stride]));
            bvh::store_node(arguments.x, arguments.y - height, id.x >> (2u * height), box, vec2u());
        }
        workgroupBarrier();
    }
}

// Arguments: 0 to count each collider's pairs, then 1 to list them.
@compute @workgroup_size(variant::WORKGROUP)
fn find_pairs(@builtin(global_invocation_id) id: vec3u) {
    arena::enter(id.y);
    if id.x > params.collider_count || !progress::finding_pairs() {
        return;
    }
    let fill = arguments.x != 0u;
    let total = arena::load_word(pairs::start_word(params.collider_count));
    if fill && id.x == params.collider_count {
        progress::request_contacts(total);
    }
    // Neighbours in the sorted order walk much the same nodes.
    var owner = params.collider_count;
    if id.x < params.collider_count {
        owner = bvh::sorted_collider(bvh::MOVING, id.x);
    }
    // The counting pass notes each collider's keys in its share of the stash, which is not yet in use. The filling pass
    // copies them, and walks the BVHs again only for a collider whose keys did not fit.
    let share = params.contact_capacity * variant::STASH_QUADS / max(params.moving_colliders, 1u);
    let notes = contact::stash_quad(0u, 0u) + id.x * share;
    var slot = select(0u, arena::load_word(pairs::start_word(owner)), fill);
    if id.x < params.moving_colliders && (!fill || total <= params.contact_capacity) {
        let count = arena::load_word(pairs::start_word(select(params.collider_count, owner + 1u, fill))) - slot;
        if fill && count <= share {
            for (var index = 0u; index < count; index++) {
                arena::store_scratch(bvh::unsorted_quad(slot + index), arena::load_scratch(notes + index));
            }
        } else {
            for (var which = bvh::MOVING; which <= bvh::FIXED; which++) {
                slot = bvh::walk(which, owner, slot, select(notes, bvh::unsorted_quad(0u), fill), select(share, params.contact_capacity, fill));
            }
        }
    }
    if !fill {
        arena::store_word(pairs::start_word(owner), slot);
    }
    if variant::PARTS {
        progress::check_loops_ran();
    }
}

@compute @workgroup_size(variant::LIST_LANES)
fn link_pairs(at: spread::Invocation) {
    arena::enter(at.workgroup_index.y);
    if progress::finding_pairs() {
        let items = spread::items(progress::contact_count(), at);
        for (var place = items.first; place < items.end; place += variant::LIST_LANES) {
            bvh::sort_and_link(place);
        }
        progress::check_loops_ran();
    }
}
