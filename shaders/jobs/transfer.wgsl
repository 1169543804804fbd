// Jobs that move or clear whole regions, for snapshots, copies and resets.
//
// A section is one region, or one of the two public buffers. Its items have `job.item_quads` quads here and
// `job.width` in `io`, where a quad is always four words. A region's items are moved from `job.first_item` on.
import package::variant;
import package::common::arena;
import package::common::bindings::{params, states, statuses, BodyState};
import package::common::constants::NONE;
import package::jobs::job::{enter, job, put_quad, value_start, word, Invocation};
import package::state::progress;

fn state_index(item: u32) -> u32 {
    return params.first_state + arena::env * (params.body_slots - 1u) + item;
}

fn quad_in(index: u32) -> vec4u {
    let at = value_start + 4u * index;
    return vec4u(word(at), word(at + 1u), word(at + 2u), word(at + 3u));
}

fn store_quad(space: u32, quad: u32, value: vec4u) {
    switch space {
        case TABLES { arena::store_table_bits(quad, value); }
        case SCRATCH { arena::store_scratch(quad, value); }
        case WORDS { arena::store_word(quad, value.x); }
        default { arena::store_bits(quad, value); }
    }
}

fn load_quad(space: u32, quad: u32) -> vec4u {
    switch space {
        case TABLES { return arena::load_table_bits(quad); }
        case WORDS { return vec4u(arena::load_word(quad), 0u, 0u, 0u); }
        default { return arena::load_bits(quad); }
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn export_section(at: Invocation) {
    let item = enter(at, job.item_count);
    if item == NONE {
        return;
    }
    if job.space == STATUSES {
        let status = statuses[progress::status_index()];
        put_quad(value_start, vec4u(status.steps, status.faults, status.contacts, status.notices));
    } else if job.space == STATES {
        let state = states[state_index(item)];
        put_quad(value_start, vec4u(bitcast<vec3u>(state.position), state.flags));
        put_quad(value_start + 4u, bitcast<vec4u>(state.rotation));
        put_quad(value_start + 8u, vec4u(bitcast<vec3u>(state.linear_velocity), 0u));
        put_quad(value_start + 12u, vec4u(bitcast<vec3u>(state.angular_velocity), 0u));
    } else {
        for (var quad = 0u; quad < job.item_quads; quad++) {
            put_quad(value_start + 4u * quad, load_quad(job.space, arena::start(job.region) + (job.first_item + item) * job.item_quads + quad));
        }
    }
}

// Writes a section from `io`. Where an item has fewer quads in `io` than here, the rest become zeros.
@compute @workgroup_size(variant::WORKGROUP)
fn import_section(at: Invocation) {
    let item = enter(at, job.item_count);
    if item == NONE {
        return;
    }
    if job.space == STATUSES {
        let index = progress::status_index();
        let status = quad_in(0u);
        statuses[index].steps = status.x;
        statuses[index].faults = status.y;
        statuses[index].contacts = min(status.z, params.contact_capacity);
        statuses[index].notices = status.w;
    } else if job.space == STATES {
        let first = quad_in(0u);
        states[state_index(item)] =
            BodyState(bitcast<vec3f>(first.xyz), first.w, bitcast<vec4f>(quad_in(1u)), bitcast<vec3f>(quad_in(2u).xyz), bitcast<vec3f>(quad_in(3u).xyz));
    } else {
        for (var quad = 0u; quad < job.item_quads; quad++) {
            var value = vec4u();
            if quad < job.width {
                value = quad_in(quad);
            }
            store_quad(job.space, arena::start(job.region) + (job.first_item + item) * job.item_quads + quad, value);
        }
    }
}

// Fills one lane's share of some regions with one word each. `job.records` leads to a count, and then the regions.
fn clear_share(lane: u32, lanes: u32) {
    for (var number = 0u; number < word(job.records); number++) {
        let own = load_cleared_region(job.records + 1u + CLEARED_REGION_WORDS * number);
        for (var quad = lane; quad < own.quads; quad += lanes) {
            store_quad(own.space, arena::start(own.region) + quad, vec4u(own.word));
        }
    }
}

// It has an invocation for each body slot.
@compute @workgroup_size(variant::WORKGROUP)
fn clear_regions(at: Invocation) {
    let lane = enter(at, job.body_count);
    if lane != NONE {
        clear_share(lane, job.body_count);
    }
}
