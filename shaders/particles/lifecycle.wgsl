// The two ends of the particles' step. It starts by making a working copy of them, and ends by committing that copy and
// running the drains and the emitters.
import package::variant;
import package::bodies::derive;
import package::common::{arena, math, settings};
import package::common::bindings::{params, statuses};
import package::common::constants::NONE;
import package::particles::{cells, elastic, lists, sets, state, systems};
import package::state::progress;

// An emitter spreads its points by this factor. A stream that was exactly at rest density would magnify any tremor from
// one layer to the next.
const LOOSENESS = 1.02f;

@compute @workgroup_size(variant::WORKGROUP)
fn take_up_particles(@builtin(global_invocation_id) id: vec3u) {
    if !state::enter(id) {
        return;
    }
    cells::clear(id.x);
    if id.x == 0u {
        arena::store_word(lists::crowded_word(), 0u);
    }
    var own = state::described(id.x);
    let kept = state::kept(id.x);
    own.position = kept.position;
    own.velocity = kept.velocity;
    own.tag = id.x | (own.tag & (state::JOINED | (31u << state::SYSTEM_SHIFT))) | select(0u, state::FRESH, kept.flags != 0u);
    own.tag = select(NONE, own.tag, (kept.flags & state::OFF) == 0u && systems::load(own.tag).enabled);
    state::store(id.x, own);
}

fn is_sound(id: vec3u) -> bool {
    return state::enter(id) && progress::counter(progress::FAULTS) == 0u;
}

fn is_drained(own: state::Particle) -> bool {
    let system = systems::load(own.tag);
    var is_inside = false;
    for (var number = 0u; number < system.drain_count; number++) {
        let drain = load_drain_record(system.first_drain + DRAIN_RECORD_QUADS * number);
        is_inside |= all(abs(math::rotate(math::conjugate(drain.rotation), own.position - drain.position)) <= drain.half_extents);
    }
    return is_inside && !state::is_joined(own.tag);
}

// Takes a step from a particle's lifetime, and returns whether that has ended, to the nearest step.
fn age(id: u32) -> bool {
    let left = state::lifetime(id);
    let goes_on = left > 1.5 * settings::time_step;
    state::set_lifetime(id, select(0.0, left - settings::time_step, goes_on));
    return left > 0.0 && !goes_on;
}

@compute @workgroup_size(variant::WORKGROUP)
fn commit_particles(@builtin(global_invocation_id) id: vec3u) {
    if !is_sound(id) {
        return;
    }
    if id.x == 0u {
        let lasting = statuses[progress::status_index()].notices & ~progress::NEIGHBOURS_CAPPED;
        statuses[progress::status_index()].notices = lasting | (progress::NEIGHBOURS_CAPPED * arena::load_word(lists::crowded_word()));
    }
    let own = state::load(id.x);
    if own.tag == NONE {
        return;
    }
    var kept = state::Kept(own.position, 0u, own.velocity, arena::load(state::push_quad(id.x)).w);
    if (own.tag & state::FRESH) != 0u {
        let old = state::kept(state::id_of(own.tag));
        let is_capped = arena::load_word(lists::crowded_word()) != 0u;
        let is_pinched = arena::load(state::push_quad(id.x)).y != 0.0;
        let is_swollen = (old.flags & state::SWOLLEN) != 0u && (is_capped || (old.compression > 0.0 && (!own.is_solid || is_pinched)));
        kept.flags = (old.flags & state::SHRINK_BITS) | select(0u, state::SWOLLEN, is_swollen);
        kept.flags |= select(0u, state::EMBEDDED, arena::load(state::push_quad(id.x)).x > 0.02);
        kept.compression = select(kept.compression, old.compression, is_swollen);
    }
    let has_expired = variant::LIFETIMES_RUN && age(state::id_of(own.tag));
    kept.flags |= select(0u, state::OFF, has_expired || is_drained(own));
    state::keep(state::id_of(own.tag), kept);
}

// An emitter's quad. In particle spacings: how far the stream must go before the next layer is due; that distance
// before this step; and how far the stream has gone in this step. Then the number of layers sent before this step.
fn flow_quad(of_particle: state::Particle) -> u32 {
    return arena::start(variant::FLOWS) + state::id_of(of_particle.tag);
}

fn speed_of(of_particle: state::Particle) -> f32 {
    let own = sets::parameters(state::id_of(of_particle.tag));
    return select(0.0, own.speed, own.is_absent == 0.0 && systems::load(of_particle.tag).enabled);
}

fn layers_due(flow: vec4f) -> f32 {
    return max(ceil(flow.z - flow.y), 0.0);
}

// A 1 for each particle that is off. A prefix sum then gives those particles their turns at an emitter.
fn vacancy_word(index: u32) -> u32 {
    return arena::start(variant::CELL_MEMBERS) + index;
}

@compute @workgroup_size(variant::WORKGROUP)
fn open_emitters(@builtin(global_invocation_id) id: vec3u) {
    if !is_sound(id) {
        return;
    }
    arena::store_word(vacancy_word(id.x), u32(!state::is_on(id.x)));
    let own = state::described(id.x);
    if sets::record(state::id_of(own.tag)).first_particle == id.x {
        let old = arena::load(flow_quad(own));
        let flow = vec4f(0.0, old.x, speed_of(own) * settings::time_step / sets::record(state::id_of(own.tag)).spacing, (old.w + layers_due(old)) % 1024.0);
        arena::store(flow_quad(own), vec4f(flow.y + layers_due(flow) - flow.z, flow.yzw));
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn emit_particles(@builtin(global_invocation_id) id: vec3u) {
    if !is_sound(id) || state::is_on(id.x) {
        return;
    }
    let own = state::described(id.x);
    let emitter = sets::record(state::id_of(own.tag));
    let turn = arena::load_word(vacancy_word(id.x)) - arena::load_word(vacancy_word(emitter.first_particle));
    let layer = f32(turn / max(emitter.point_count, 1u));
    let flow = arena::load(flow_quad(own));
    let holder = derive::public_state(emitter.body);
    if emitter.point_count == 0u || layer >= layers_due(flow) {
        return;
    }
    let aim = emitter.direction;
    var across = math::frame_around(aim);
    if variant::PLANAR {
        across = mat3x3f(vec3f(-aim.y, aim.x, 0.0), vec3f(), aim);
    }
    // Grains that fell exactly on each other would build a tower.
    let sway = select(vec2f(), 0.5 * fract((flow.w + layer) * vec2f(0.755, 0.57)) - 0.25, own.is_solid);
    let point = vec3f(LOOSENESS * elastic::floats(emitter.points + turn % emitter.point_count).xy + sway, flow.z - flow.y - layer);
    let arm = math::rotate(holder.rotation, emitter.position + across * point * emitter.spacing);
    let velocity = holder.linear_velocity + cross(holder.angular_velocity, arm) + math::rotate(holder.rotation, aim) * speed_of(own);
    state::keep(id.x, state::fresh(holder.position + arm, velocity, true));
    state::set_lifetime(id.x, sets::parameters(state::id_of(own.tag)).lifetime);
}
