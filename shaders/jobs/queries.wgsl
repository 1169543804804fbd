// Jobs that only read. docs/gpu-buffers.md has the layout of each result; `io` starts out zeroed there.
import package::plan;
import package::bodies::body;
import package::broadphase::boxes;
import package::common::{arena, math, progress, tables};
import package::common::bindings::statuses;
import package::common::constants::NONE;
import package::jobs::job::{enter, enter_item, job, put, put_row, put_vector, row_start, value_start, Invocation};
import package::observe::{accelerations, events, touches};

// A list starts with a row that holds its full length.
const LIST_HEADER = 4u;

@compute @workgroup_size(plan::WORKGROUP)
fn export_bounds(at: Invocation) {
    let index = enter_item(at);
    if index != NONE {
        let collider = tables::collider(index);
        let owner = body::load(collider.body);
        let bounds = boxes::around(collider, owner.center, body::place(owner, collider));
        put_vector(value_start, bounds.low);
        put_vector(value_start + 3u, bounds.high);
    }
}

@compute @workgroup_size(plan::WORKGROUP)
fn export_masses(at: Invocation) {
    let index = enter_item(at);
    if index != NONE {
        let parameters = tables::body(index);
        let inertia = math::symmetric(parameters.moments, parameters.products);
        put(value_start, bitcast<u32>(parameters.mass));
        put_vector(value_start + 1u, parameters.center_of_mass);
        put_vector(value_start + 4u, inertia[0]);
        put_vector(value_start + 7u, inertia[1]);
        put_vector(value_start + 10u, inertia[2]);
    }
}

@compute @workgroup_size(plan::WORKGROUP)
fn export_accelerations(at: Invocation) {
    let index = enter_item(at);
    if index != NONE {
        put_vector(value_start, arena::load(accelerations::row(index)).xyz);
        put_vector(value_start + 3u, arena::load(accelerations::row(index) + 1u).xyz);
    }
}

@compute @workgroup_size(plan::WORKGROUP)
fn export_contacts(at: Invocation) {
    let slot = enter(at, job.item_count);
    if slot == 0u {
        put(row_start, touches::count());
    }
    if slot != NONE && slot < touches::count() {
        for (var row = 0u; row < plan::TOUCHES_ROWS; row++) {
            put_row(LIST_HEADER + value_start + 4u * row, arena::load_bits(touches::row(slot) + row));
        }
    }
}

@compute @workgroup_size(plan::WORKGROUP)
fn export_events(at: Invocation) {
    let index = enter(at, job.item_count);
    if index == 0u {
        put(row_start, events::waiting());
    }
    if index != NONE && index < events::waiting() {
        put_row(LIST_HEADER + value_start, arena::load_bits(events::row(events::count(events::TAKEN) + index)));
    }
}

// How many of the simulation's latest steps an unread event may be from.
@compute @workgroup_size(plan::WORKGROUP)
fn export_event_age(at: Invocation) {
    if enter(at, 1u) != NONE && events::waiting() != 0u {
        let status = statuses[progress::status_index()];
        let oldest = arena::load_bits(events::row(events::count(events::TAKEN))).z;
        put(row_start, (job.time - status.clock) + (status.steps - oldest) + 1u);
    }
}

// Drops the events that `export_events` had room for.
@compute @workgroup_size(plan::WORKGROUP)
fn take_events(at: Invocation) {
    if enter(at, 1u) != NONE {
        events::take(job.item_count);
    }
}
