// Jobs that write, pin, restart and read particles.
import package::variant;
import package::bodies::derive;
import package::common::{arena, math, settings};
import package::common::constants::NONE;
import package::jobs::values;
import package::jobs::job::{enter, enter_item, job, put, put_vector, value_start, Invocation};
import package::particles::{pins, sets, state};
import package::state::carriers;

@compute @workgroup_size(variant::WORKGROUP)
fn write_particles(at: Invocation) {
    let id = enter_item(at);
    if id == NONE || !values::is_sound() {
        return;
    }
    var kept = state::kept(id);
    let is_on = (kept.flags & state::OFF) == 0u;
    switch job.operation {
        case variant::SET_POSITION { kept = state::fresh(values::vector(0u), kept.velocity, is_on); }
        case variant::SET_LINEAR_VELOCITY { kept.velocity = values::vector(0u); }
        case variant::SET_FORCE { arena::store(state::force_quad(id), vec4f(values::vector(0u), 0.0)); }
        case variant::SET_ENABLED {
            if is_on != (values::bits(0u) != 0u) {
                kept = state::fresh(kept.position, kept.velocity, !is_on);
                state::set_lifetime(id, 0.0);
            }
        }
        default { values::refuse(); }
    }
    state::keep(id, kept);
}

// Pins particles to `job.holder` where they are now, or releases them. A value of 0 for a pin releases only from that holder.
@compute @workgroup_size(variant::WORKGROUP)
fn pin_particles(at: Invocation) {
    let id = enter_item(at);
    if id == NONE {
        return;
    }
    let is_held = pins::load(id | (state::described(id).tag & state::JOINED)).body == job.holder;
    let is_wanted = job.operation == variant::PIN && values::bits(0u) != 0u;
    if is_wanted && !is_held {
        let holder = derive::public_state(job.holder);
        pins::store(id, pins::PinRecord(math::rotate(math::conjugate(holder.rotation), state::kept(id).position - holder.position), job.holder));
    } else if !is_wanted && (is_held || job.operation == variant::RELEASE) {
        pins::store(id, pins::PinRecord(vec3f(), NONE));
    }
}

// Puts `job.particle_count` particles, from `job.first_item`, as the scene has them.
@compute @workgroup_size(variant::WORKGROUP)
fn restart_particles(at: Invocation) {
    let place = enter(at, job.particle_count);
    if place == NONE {
        return;
    }
    let id = job.first_item + place;
    let own = state::described(id);
    let is_present = sets::parameters(state::id_of(own.tag)).is_absent == 0.0;
    state::keep(id, state::fresh(own.position, own.velocity, is_present && (own.tag & state::SPARE) == 0u));
    if variant::PARTICLE_LOADS {
        arena::store(state::force_quad(id), vec4f());
    }
    for (var quad = 0u; variant::GRAINS && quad < variant::SHEARS_QUADS; quad++) {
        arena::store(arena::start(variant::SHEARS) + id * variant::SHEARS_QUADS + quad, vec4f());
    }
}

// Reads the states of the listed particles, or of a run from `job.first_item`.
@compute @workgroup_size(variant::WORKGROUP)
fn export_particles(at: Invocation) {
    let place = enter_item(at);
    if place == NONE {
        return;
    }
    let kept = state::kept(job.first_item + place);
    put_vector(value_start, kept.position);
    put(value_start + 3u, u32((kept.flags & state::OFF) == 0u));
    put_vector(value_start + 4u, kept.velocity);
    put(value_start + 7u, bitcast<u32>(select(kept.compression, 0.0, kept.compression > 1e20)));
}

// Reads the particles' mean force and torque on each body in the last step. The job's items are bodies.
@compute @workgroup_size(variant::WORKGROUP)
fn export_particle_forces(at: Invocation) {
    let index = enter_item(at);
    if index != NONE {
        let total = carriers::motion(index, carriers::TOTAL);
        put_vector(value_start, total.linear / settings::time_step);
        put_vector(value_start + 3u, total.angular / settings::time_step);
    }
}
