// Jobs that write, restart and read particles.
import package::variant;
import package::common::{arena, settings};
import package::common::bindings::params;
import package::common::constants::NONE;
import package::jobs::values;
import package::jobs::job::{enter, enter_item, job, put, put_vector, value_start, Invocation};
import package::particles::state;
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
            }
        }
        default { values::refuse(); }
    }
    state::keep(id, kept);
}

@compute @workgroup_size(variant::WORKGROUP)
fn restart_particles(at: Invocation) {
    let id = enter(at, params.particle_count);
    if id == NONE {
        return;
    }
    let own = state::described(id);
    state::keep(id, state::fresh(own.position, own.velocity, (own.tag & state::SPARE) == 0u));
    if variant::PARTICLE_LOADS {
        arena::store(state::force_quad(id), vec4f());
    }
    for (var quad = 0u; variant::GRAINS && quad < variant::SHEARS_QUADS; quad++) {
        arena::store(arena::start(variant::SHEARS) + id * variant::SHEARS_QUADS + quad, vec4f());
    }
}

// Reads the states of a run of particles, from `job.first_particle`.
@compute @workgroup_size(variant::WORKGROUP)
fn export_particles(at: Invocation) {
    let place = enter(at, job.item_count);
    if place == NONE {
        return;
    }
    let kept = state::kept(job.first_particle + place);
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
