// The passes around a step that record contacts, events and accelerations, in either schedule. Continuous collision
// needs `before_step` too. Events come from comparing the sorted touches of this step and the last. Observing does not
// change the motion.
import package::variant;
import package::common::{arena, settings};
import package::common::bindings::{arguments, params, states, statuses};
import package::observe::{accelerations, block_touches, events, touches};
import package::solver::totals;
import package::state::{body, contact, manifold, marks, progress};

fn is_tracked(index: u32) -> bool {
    return params.observes_accelerations != 0u && index != body::WORLD && index < params.body_slots;
}

@compute @workgroup_size(variant::WORKGROUP)
fn before_step(@builtin(global_invocation_id) id: vec3u) {
    let index = arena::enter_item(id);
    if arena::env >= params.env_count {
        return;
    }
    // A dormant step in joint space makes no blocks, so the last touches stand. An environment that became dormant
    // before its contacts were observed has none, and takes one more whole step, in which all its bodies stay asleep.
    let lacks_touches = variant::MUJOCO && variant::SLEEPING && params.observes_contacts != 0u && touches::count() != progress::contact_count();
    let is_skipped = variant::MUJOCO && variant::SLEEPING && marks::is_dormant() && !lacks_touches;
    if index == 0u && lacks_touches && marks::is_dormant() {
        marks::raise(marks::UNSEEN);
    }
    if is_skipped && is_tracked(index) {
        arena::store(accelerations::quad(index), vec4f());
        arena::store(accelerations::quad(index) + 1u, vec4f());
    }
    if index == 0u {
        progress::await_step(!is_skipped);
        if params.observes_events != 0u && progress::running() {
            progress::request_capacity(progress::EVENT_REPORT, events::count(events::HELD), params.event_capacity);
        }
    }
    if !variant::MUJOCO && params.observes_contacts != 0u && index < params.contact_capacity {
        totals::store(index, manifold::Split());
    }
    if is_tracked(index) {
        let state = states[body::state_index(index)];
        arena::store(accelerations::quad(index) + 2u, vec4f(state.linear_velocity, 0.0));
        arena::store(accelerations::quad(index) + 3u, vec4f(state.angular_velocity, 0.0));
    }
}

fn measure_touch(slot: u32) {
    if slot < progress::contact_count() {
        @if(mujoco) touches::stage(slot, block_touches::measure(slot));
        @if(!mujoco) touches::stage(slot, touches::measure(slot, touches::was_touching(arena::load_bits(contact::quad(slot) + contact::KEY).xyz, slot)));
    }
}

// Whether a touch of this step, or of the last, is missing from the other. A pair has one event, however many of its parts
// touch.
fn has_changed(slot: u32, staged: bool) -> bool {
    return slot < select(touches::count(), progress::contact_count(), staged) && touches::leads_pair(slot, staged)
        && !touches::pair_touches(touches::key_at(slot, staged).xy, slot, !staged);
}

@compute @workgroup_size(variant::WORKGROUP)
fn find_events(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slot = arena::enter_item(id);
    let begins = progress::has_stepped() && has_changed(slot, touches::STAGED);
    let ends = progress::has_stepped() && has_changed(slot, touches::PUBLISHED);
    let index = events::reserve(lane, u32(begins) + u32(ends));
    if begins {
        events::store(index, touches::key_at(slot, touches::STAGED), true);
    }
    if ends {
        events::store(index + u32(begins), touches::key_at(slot, touches::PUBLISHED), false);
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn after_step(@builtin(global_invocation_id) id: vec3u) {
    let index = arena::enter_item(id);
    if !progress::has_stepped() {
        return;
    }
    if params.observes_contacts != 0u {
        measure_touch(index);
    }
    if is_tracked(index) {
        let state = states[body::state_index(index)];
        let at = accelerations::quad(index);
        arena::store(at, (vec4f(state.linear_velocity, 0.0) - arena::load(at + 2u)) / settings::time_step);
        arena::store(at + 1u, (vec4f(state.angular_velocity, 0.0) - arena::load(at + 3u)) / settings::time_step);
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn publish_touches(@builtin(global_invocation_id) id: vec3u) {
    let slot = arena::enter_item(id);
    if !progress::has_stepped() {
        return;
    }
    if slot < progress::contact_count() {
        touches::publish(slot);
    }
    if slot == 0u {
        arena::store_word(arena::start(variant::TOUCH_COUNT), progress::contact_count());
    }
}

// Stands for all those passes after a run of unrolled steps, if contacts alone are observed.
// Arguments: the invocations that share an environment's slots.
@compute @workgroup_size(variant::WORKGROUP)
fn publish_blocks(@builtin(global_invocation_id) id: vec3u) {
    let first = arena::enter_item(id);
    if arena::env >= params.env_count || first >= arguments.x {
        return;
    }
    let status = statuses[progress::status_index()];
    // Growth has dropped the blocks of an environment that the replay has not stepped.
    let has_blocks = params.replaying == 0u || (status.resumed != 0u && progress::is_later(status.clock, status.resumed_at));
    if status.faults != 0u || status.stalled != 0u || !has_blocks {
        return;
    }
    for (var slot = first; slot < status.contacts; slot += arguments.x) {
        @if(mujoco) touches::store(slot, block_touches::measure(slot));
    }
    if first == 0u {
        arena::store_word(arena::start(variant::TOUCH_COUNT), status.contacts);
    }
}
