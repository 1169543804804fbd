// The passes around a step that record contacts, events and accelerations, in either schedule. Continuous collision
// needs `before_step` too. Events come from comparing the sorted touches of this step and the last. Observing does not
// change the motion.
import package::variant;
import package::common::{arena, math, settings, tables};
import package::common::constants::NONE;
import package::common::bindings::{arguments, params, states, statuses};
import package::observe::{accelerations, block_touches, events, touches};
import package::rest::sides;
import package::solver::totals;
import package::state::{body, contact, joint_graph, joint_state, manifold, marks, node, progress};

fn is_tracked(index: u32) -> bool {
    return (params.observes_accelerations | params.observes_events) != 0u && index != body::WORLD && index < params.body_slots;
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

// The velocity that a point of a body had at the start of the step.
fn velocity_before(index: u32, point: vec3f) -> vec3f {
    if index == body::WORLD {
        return vec3f();
    }
    let at = accelerations::quad(index);
    let linear = arena::load(at + 2u).xyz;
    let origin = states[body::state_index(index)].position - linear * settings::time_step;
    return linear + cross(arena::load(at + 3u).xyz, point - origin);
}

// Where a body's centre of mass would have been some time into the step, had nothing struck it.
fn center_at(index: u32, travel: node::Motion, time: f32) -> vec3f {
    let start = body::load(index).center - travel.linear;
    return start + velocity_before(index, start) * time;
}

// A touch's point has moved on with its bodies until the step's end. This takes it back to where they met: along the path of
// the one that moved further, and onto the surface of the other.
@if(!mujoco)
fn meeting_point(slot: u32, point: vec3f, speed: f32) -> vec3f {
    let head = contact::head(slot);
    let pair = sides::bodies(slot, head);
    if variant::RESTING && (head.w & contact::IDLE) != 0u {
        return point;
    }
    let geometry = sides::geometry(slot, head, body::load(pair.x), body::load(pair.y));
    let travel_a = node::load(pair.x, node::TRAVEL);
    let travel_b = node::load(pair.y, node::TRAVEL);
    let moved = node::subtract(node::velocity_at(travel_b, geometry.arm_b), node::velocity_at(travel_a, geometry.arm_a));
    let opened = manifold::at_points(geometry, manifold::to_split(moved, math::frame_around(geometry.normal)).pressing);
    // A passive slot still has the gaps of the step's start.
    let gap = max(math::min4(contact::gaps(slot) - opened * f32((head.w & contact::PASSIVE) == 0u)), 0.0);
    let time = min(gap / max(speed, 1e-20), settings::time_step);

    let on_a = center_at(pair.x, travel_a, time) + geometry.arm_a;
    let on_b = center_at(pair.y, travel_b, time) + geometry.arm_b;
    let is_b = dot(travel_b.linear, travel_b.linear) >= dot(travel_a.linear, travel_a.linear);
    let carried = select(on_a, on_b, is_b) + point - body::load(pair.y).center - geometry.arm_b;
    return carried + geometry.normal * dot(select(on_b, on_a, is_b) - carried, geometry.normal);
}

// The second and third quad of the event with which a pair begins. Its point and normal are those of the part that bears most.
fn impact(first: u32) -> mat2x4f {
    let pair = touches::key_at(first, touches::STAGED).xy;
    var hardest = first;
    var most = -1.0;
    var total = 0.0;
    for (var slot = first; slot < progress::contact_count() && all(touches::key_at(slot, touches::STAGED).xy == pair); slot++) {
        let load = dot(touches::load_staged(slot, touches::FORCE).xyz, touches::load_staged(slot, touches::NORMAL).xyz);
        hardest = select(hardest, slot, load > most && touches::is_touching(touches::key_at(slot, touches::STAGED)));
        most = select(most, load, hardest == slot);
        total += load;
    }
    var point = touches::load_staged(hardest, touches::POINT).xyz;
    let normal = touches::load_staged(hardest, touches::NORMAL).xyz;
    let speed = max(dot(velocity_before(tables::collider(pair.x).body, point) - velocity_before(tables::collider(pair.y).body, point), normal), 0.0);
    @if(!mujoco) point = meeting_point(hardest, point, speed);
    return mat2x4f(vec4f(point, speed), vec4f(normal, total * settings::time_step));
}

// A pair has one event, however many of its parts touch. It has none at its end if it had none at its beginning.
@compute @workgroup_size(variant::WORKGROUP)
fn find_events(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slot = arena::enter_item(id);
    let has_stepped = progress::has_stepped();
    var begins = false;
    var hit = mat2x4f();
    if has_stepped && slot < progress::contact_count() && touches::leads_pair(slot, touches::STAGED) {
        let pair = touches::key_at(slot, touches::STAGED).xy;
        let before = touches::leader(pair, slot, touches::PUBLISHED);
        if before == NONE {
            hit = impact(slot);
            begins = hit[0].w >= events::threshold(pair);
        }
        if !begins && (before == NONE || touches::is_silent(before)) {
            touches::stage_as_silent(slot);
        }
    }
    let ends = has_stepped && slot < touches::count() && touches::leads_pair(slot, touches::PUBLISHED) && !touches::is_silent(slot)
        && touches::leader(touches::key_at(slot, touches::PUBLISHED).xy, slot, touches::STAGED) == NONE;
    let breaks = variant::BREAKABLE && has_stepped && slot < params.joint_slots && joint_state::take_break(slot);
    let index = events::reserve(lane, u32(begins) + u32(ends) + u32(breaks));
    if begins {
        let key = touches::key_at(slot, touches::STAGED);
        events::store(index, key.xy, key.w, hit[0], hit[1]);
    }
    if ends {
        let key = touches::key_at(slot, touches::PUBLISHED);
        let last = touches::quad(slot);
        events::store(index + u32(begins), key.xy, key.w & touches::SENSOR, vec4f(arena::load(last + touches::POINT).xyz, 0.0), vec4f(arena::load(last + touches::NORMAL).xyz, 0.0));
    }
    if breaks {
        let force = joint_state::motion(slot, joint_state::REACTION).linear;
        let anchor = states[body::state_index(joint_graph::bodies(joint_graph::joint(slot)).y)];
        let point = anchor.position + math::rotate(anchor.rotation, joint_state::parameters(slot).child.anchor);
        let normal = force * inverseSqrt(max(dot(force, force), 1e-30));
        events::store(index + u32(begins) + u32(ends), vec2u(NONE, slot), events::BREAK, vec4f(point, 0.0), vec4f(normal, length(force) * settings::time_step));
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
