// The passes that a step gains, in either schedule, when something is observed. They change nothing that it reads.
import package::plan;
import package::bodies::body;
import package::broadphase::pairs;
import package::common::{arena, progress, settings};
import package::common::bindings::{params, states, statuses};
import package::common::constants::NONE;
import package::narrowphase::contact;
import package::observe::{accelerations, events, totals, touches};
import package::solver::manifold;

fn is_tracked(index: u32) -> bool {
    return params.observes_accelerations != 0u && index != body::WORLD && index < params.body_slots;
}

fn has_stepped() -> bool {
    return arena::env < params.env_count
        && statuses[progress::status_index()].steps == arena::load_word(arena::start(plan::AWAITED));
}

@compute @workgroup_size(plan::WORKGROUP)
fn before_step(@builtin(global_invocation_id) id: vec3u) {
    let index = arena::enter_item(id);
    if arena::env >= params.env_count {
        return;
    }
    if index == 0u {
        arena::store_word(arena::start(plan::AWAITED), statuses[progress::status_index()].steps + 1u);
        if params.observes_events != 0u && progress::running() {
            progress::request_room(progress::EVENT_REPORT, events::count(events::HELD), params.event_room);
        }
    }
    if params.observes_contacts != 0u && index < params.contact_capacity {
        totals::store(index, manifold::Split());
    }
    if is_tracked(index) {
        let state = states[body::state_index(index)];
        arena::store(accelerations::row(index) + 2u, vec4f(state.linear_velocity, 0.0));
        arena::store(accelerations::row(index) + 3u, vec4f(state.angular_velocity, 0.0));
    }
}

fn compare_touches(slot: u32) {
    if slot < progress::contact_count() {
        let before = touches::was_touching(arena::load_bits(contact::row(slot) + contact::KEY).xyz, slot);
        let touch = touches::measure(slot, before);
        touches::stage(slot, touch);
        if touches::is_touching(touch.key) != before {
            events::push(touch.key, !before);
        }
    }
    if params.observes_events != 0u && slot < touches::count() {
        let old = arena::load_bits(touches::row(slot));
        if touches::is_touching(old) && pairs::old_slot(old.xyz, slot) == NONE {
            events::push(old, false);
        }
    }
}

@compute @workgroup_size(plan::WORKGROUP)
fn after_step(@builtin(global_invocation_id) id: vec3u) {
    let index = arena::enter_item(id);
    if !has_stepped() {
        return;
    }
    if params.observes_contacts != 0u {
        compare_touches(index);
    }
    if is_tracked(index) {
        let state = states[body::state_index(index)];
        let at = accelerations::row(index);
        arena::store(at, (vec4f(state.linear_velocity, 0.0) - arena::load(at + 2u)) / settings::time_step);
        arena::store(at + 1u, (vec4f(state.angular_velocity, 0.0) - arena::load(at + 3u)) / settings::time_step);
    }
}

@compute @workgroup_size(plan::WORKGROUP)
fn publish_touches(@builtin(global_invocation_id) id: vec3u) {
    let slot = arena::enter_item(id);
    if !has_stepped() {
        return;
    }
    if slot < progress::contact_count() {
        touches::publish(slot);
    }
    if slot == 0u {
        arena::store_word(arena::start(plan::TOUCH_COUNT), progress::contact_count());
    }
}
