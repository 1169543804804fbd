// The wide schedule's broadphase. Like every wide kernel, these run over an item in x and an environment in y.
import package::plan;
import package::articulation::chains;
import package::broadphase::{boxes, pairs, tree};
import package::colouring::colours;
import package::common::{arena, tables};
import package::common::bindings::{arguments, params};
import package::sort::radix;
import package::state::progress;
import package::wide::spread;

@compute @workgroup_size(plan::WORKGROUP)
fn begin_step(@builtin(global_invocation_id) id: vec3u) {
    arena::enter(id.y);
    if id.x < params.moving_colliders && progress::running() {
        boxes::refresh(tables::candidate(id.x));
    }
    if plan::MUJOCO {
        return;
    }
    if id.x < params.body_slots {
        colours::clear_node(id.x);
        @if(articulations) chains::clear(id.x);
    }
    if id.x <= colours::PENDING {
        colours::clear_list(id.x);
    }
}

// Arguments: the tree.
@compute @workgroup_size(plan::WORKGROUP)
fn tree_keys(@builtin(global_invocation_id) id: vec3u) {
    arena::enter(id.y);
    if id.x < tree::leaf_count(arguments.x) {
        let collider = tables::candidate(tree::member(arguments.x, id.x));
        radix::store(0u, id.x, vec2u(tree::sort_key(collider), collider));
    }
}

// Arguments: the tree.
@compute @workgroup_size(plan::WORKGROUP)
fn tree_order(@builtin(global_invocation_id) id: vec3u) {
    arena::enter(id.y);
    if id.x < tree::leaf_count(arguments.x) {
        arena::store_word(arena::start(plan::TREE_ORDER) + tree::member(arguments.x, id.x), radix::load(0u, id.x).y);
    }
}

// Arguments: the tree and the level.
@compute @workgroup_size(plan::WORKGROUP)
fn tree_level(@builtin(global_invocation_id) id: vec3u) {
    arena::enter(id.y);
    if select(progress::finding_pairs(), progress::counter(progress::FIXED_TREE_STALE) != 0u, arguments.x == tree::FIXED) {
        tree::build_node(arguments.x, arguments.y, id.x);
    }
}

// Arguments: 0 to count each collider's pairs, then 1 to list them.
@compute @workgroup_size(plan::WORKGROUP)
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
        owner = tree::sorted_collider(tree::MOVING, id.x);
    }
    // Counting notes the keys in a share of the stash, which is not yet in use. Only a collider with more walks again.
    let share = params.contact_capacity * plan::STASH_ROWS / max(params.moving_colliders, 1u);
    let notes = pairs::stash_row(0u) + id.x * share;
    var slot = select(0u, arena::load_word(pairs::start_word(owner)), fill);
    if id.x < params.moving_colliders && (!fill || total <= params.contact_capacity) {
        let count = arena::load_word(pairs::start_word(select(params.collider_count, owner + 1u, fill))) - slot;
        if fill && count <= share {
            for (var index = 0u; index < count; index++) {
                arena::store_scratch(tree::unsorted_row(slot + index), arena::load_scratch(notes + index));
            }
        } else {
            for (var which = tree::MOVING; which <= tree::FIXED; which++) {
                slot = tree::walk(which, owner, slot, select(notes, tree::unsorted_row(0u), fill), select(share, params.contact_capacity, fill));
            }
        }
    }
    if !fill {
        arena::store_word(pairs::start_word(owner), slot);
    }
    if plan::PARTS {
        progress::check_loops_ran();
    }
}

@compute @workgroup_size(plan::LIST_LANES)
fn link_pairs(at: spread::Invocation) {
    arena::enter(at.group.y);
    if progress::finding_pairs() {
        let items = spread::items(progress::contact_count(), at);
        for (var place = items.first; place < items.end; place += plan::LIST_LANES) {
            tree::sort_and_link(place);
        }
        progress::check_loops_ran();
    }
}
