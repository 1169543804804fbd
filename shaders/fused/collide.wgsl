// The first half of a fused step: a broadphase over the host's lists of candidate pairs, the narrowphase and the graph
// colouring. A scene that sleeps or merges runs it twice: first up to the narrowphase, and then, with an `arguments.x`
// of 1, from the narrowphase on.
import package::variant;
import package::articulation::chains;
import package::broadphase::{boxes, candidates, pairs};
import package::colouring::colours;
import package::common::{arena, team};
import package::common::bindings::{arguments, params};
import package::fused::prefetch;
import package::narrowphase::update;
import package::state::{contact, progress};

fn find_pairs_alone() {
    var total = 0u;
    for (var owner = 0u; owner < params.collider_count; owner++) {
        total = candidates::scan(owner, total, true);
    }
    progress::request_contacts(total);
}

fn sum_counts() {
    var total = 0u;
    for (var owner = 0u; owner < params.collider_count; owner++) {
        let count = arena::load_word(pairs::start_word(owner));
        arena::store_word(pairs::start_word(owner), total);
        total += count;
    }
    progress::request_contacts(total);
}

// Lists the pairs with several lanes: count, prefix sum, fill. Counting and filling are the same code, so that they
// round alike and find the same pairs.
fn find_pairs_together(stale: bool) {
    for (var phase = 0u; phase < 1u + min(params.substeps, 1u); phase++) {
        for (var owner = team::lane; owner < select(0u, params.collider_count, stale); owner += variant::LANES) {
            let fill = phase != 0u;
            let end = candidates::scan(owner, select(0u, arena::load_word(pairs::start_word(owner)), fill), fill);
            arena::store_word(pairs::start_word(owner), end);
        }
        team::sync();
        if stale && team::lane == 0u && phase == 0u {
            sum_counts();
        }
        team::sync();
    }
}

fn clear_colours() {
    for (var index = team::lane; index < params.body_slots; index += variant::LANES) {
        colours::clear_node(index);
    }
    for (var list = team::lane; list <= colours::PENDING; list += variant::LANES) {
        colours::clear_list(list);
    }
}

fn colour() {
    let pending = colours::count(colours::PENDING);
    if team::largest(pending) == 0u {
        return;
    }
    for (var attempt = 0u; attempt < variant::COLOUR_ATTEMPTS; attempt++) {
        for (var index = team::lane; index < pending; index += variant::LANES) {
            colours::contend(index, attempt);
        }
        team::sync();
    }
}

// The broadphase alone, for the step in joint space.
@if(mujoco) @compute @workgroup_size(variant::TILE * variant::LANES)
fn list_pairs(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) invocation: u32) {
    team::enter(tile.x, invocation);
    let running = progress::running();
    for (var index = team::lane; index < select(0u, params.collider_count, running); index += variant::LANES) {
        boxes::refresh(index);
    }
    team::sync();
    if variant::LANES > 1u {
        find_pairs_together(running);
    } else if running {
        find_pairs_alone();
    }
    if running {
        progress::check_loops_ran();
    }
}

@if(!mujoco) @compute @workgroup_size(variant::TILE * variant::LANES)
fn collide(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) invocation: u32) {
    team::enter(tile.x, invocation);
    let again = variant::RESTING && arguments.x != 0u;
    if variant::LANES == 1u && progress::running() && !again {
        prefetch::tile(false);
    }
    let enlists = again || !variant::RESTING;
    let colliders = select(0u, params.collider_count, progress::running() && !again);
    for (var index = team::lane; index < colliders; index += variant::LANES) {
        boxes::refresh(index);
    }
    if variant::OVERFLOWS {
        clear_colours();
    }
    @if(articulations) {
        for (var index = team::lane; index < select(params.body_slots, 2u, variant::UNROLLED); index += variant::LANES) {
            chains::clear(index);
        }
    }
    team::sync();

    let stale = progress::finding_pairs() && !again;
    if variant::LANES > 1u {
        find_pairs_together(stale);
    } else if stale {
        find_pairs_alone();
    }
    let running = progress::running();
    let slots = select(0u, progress::contact_count(), running);
    if stale {
        for (var slot = team::lane; slot < slots; slot += variant::LANES) {
            pairs::link(slot, arena::load_scratch(pairs::found_quad(slot)));
        }
    }
    team::sync();

    var touching = 0u;
    var first_late = slots;
    for (var slot = team::lane; slot < slots; slot += variant::LANES) {
        if stale {
            pairs::adopt(slot);
        }
        let head = update::update(slot, again);
        if !enlists {
            continue;
        }
        if !variant::COLOURED && colours::is_on_hub(head) {
            colours::leave_over(slot);
        }
        if chains::takes(head) {
            chains::enlist(slot, head);
        } else if variant::COLOURED {
            colours::enlist(slot, head);
        } else if colours::is_late(head) {
            first_late = min(first_late, slot);
        } else if (head.w & contact::TOUCHING) != 0u && !colours::is_on_hub(head) {
            arena::store_word(colours::entry_word(0u, touching), slot);
            touching++;
        }
    }
    team::sync();
    if variant::COLOURED {
        colour();
    } else {
        for (var slot = first_late; slot < slots; slot++) {
            let head = contact::head(slot);
            if colours::is_late(head) && update::is_solved(head) {
                arena::store_word(colours::entry_word(0u, touching), slot);
                touching++;
            }
        }
        arena::store_word(colours::count_word(0u), touching);
    }
    if running {
        progress::check_loops_ran();
    }
}
