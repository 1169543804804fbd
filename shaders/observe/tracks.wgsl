// The pass after a step that keeps contact sensors' timers and histories.
import package::variant;
import package::common::{arena, settings, tables};
import package::common::bindings::params;
import package::observe::{contact_sums, touches};
import package::state::progress;

fn sides_among(first: u32, count: u32, of_touch: vec4u) -> vec2<bool> {
    var sides = vec2(count == 0u);
    for (var at = first; at < first + count; at++) {
        sides |= contact_sums::sides_that_are(tables::topology_word(at), of_touch);
    }
    return sides;
}

@compute @workgroup_size(variant::WORKGROUP)
fn track_contacts(@builtin(global_invocation_id) id: vec3u) {
    let number = arena::enter_item(id);
    if arena::env >= params.env_count || number >= params.track_count {
        return;
    }
    let own = load_track_record(params.tracks + TRACK_RECORD_QUADS * number);
    let steps = progress::steps();
    // A stalled or frozen environment has not stepped.
    if steps == arena::load_bits(contact_sums::track_quad(own.track, contact_sums::STEPS)).x {
        return;
    }
    var sum = contact_sums::nothing();
    for (var slot = 0u; slot < touches::count(); slot++) {
        let parties = contact_sums::parties(slot);
        sum = contact_sums::add(sum, slot, sides_among(own.parties, own.own_count, parties), sides_among(own.parties + own.own_count, own.against_count, parties));
    }
    progress::check_loops_ran();
    let old = arena::load(contact_sums::track_quad(own.track, contact_sums::TIMERS));
    let goes_on = vec2(sum.points == 0.0, sum.points > 0.0);
    let ended = select(old.zw, old.xy, !goes_on & (old.xy > vec2f()));
    arena::store(contact_sums::track_quad(own.track, contact_sums::TIMERS), vec4f(select(vec2f(), old.xy + settings::time_step, goes_on), ended));
    arena::store_bits(contact_sums::track_quad(own.track, contact_sums::STEPS), vec4u(steps, 0u, 0u, 0u));
    if own.history != 0u {
        arena::store(contact_sums::track_quad(own.track, contact_sums::HISTORY + steps % own.history), vec4f(sum.force, 0.0));
    }
}
