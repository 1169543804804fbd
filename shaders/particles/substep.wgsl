// A substep of position-based dynamics (PBD), as one Jacobi pass: one kernel gathers what neighbours and elements do to
// each particle, and the next moves it.
//
// Arguments: flags for whether the substep ends a round, a substep of the bodies and the step; and its number within
// the step.
import package::variant;
import package::common::{arena, math, pool};
import package::common::bindings::{arguments, params};
import package::common::constants::NONE;
import package::particles::{contacts, elastic, faces, fluid, lists, pins, state, stress, systems, wall_contacts};
import package::solver::commit;

@compute @workgroup_size(variant::WORKGROUP)
fn gather_pushes(@builtin(global_invocation_id) id: vec3u) {
    if !state::enter(id) {
        return;
    }
    let own = state::load(id.x);
    if own.tag == NONE {
        return;
    }
    let system = systems::load(own.tag);
    var density = fluid::Density();
    var push = vec3f();
    var cursor = lists::begin(id.x);
    if cursor.bits != 0u {
        loop {
            let index = lists::next(&cursor);
            let place = state::place(index);
            if own.is_solid || state::is_solid(place.w) {
                push += contacts::push(own, state::load(index), system);
            } else {
                fluid::add_neighbour(&density, own.position - place.xyz, place.w, system);
            }
            continuing {
                break if cursor.bits == 0u;
            }
        }
    }
    var compression = 0.0;
    if !own.is_solid {
        compression = fluid::find_stress(id.x, own, density, system);
    } else if variant::FLUIDS {
        stress::store(id.x, own.position, -1.0, stress::Tensor(), system);
    }
    if state::is_joined(own.tag) {
        push += elastic::push(own, system);
    }
    if variant::SOLIDS || (arguments.x & state::ENDS_STEP) != 0u {
        arena::store(state::push_quad(id.x), vec4f(push, compression));
    }
}

fn move_particle(id: vec3u) {
    if !state::enter(id) {
        return;
    }
    var own = state::load(id.x);
    if own.tag == NONE {
        return;
    }
    let system = systems::load(own.tag);
    var correction = wall_contacts::Correction(select(vec3f(), arena::load(state::push_quad(id.x)).xyz, variant::SOLIDS), vec3f(), 0.0, false);
    var own_stress = stress::Stress();
    if !own.is_solid {
        own_stress = stress::load(id.x);
        correction.push += fluid::push(id.x, own_stress, own.inverse_mass);
    }
    if variant::FACE_CONTACTS && state::is_joined(own.tag) && faces::corner_load(state::id_of(own.tag)).w > 0.0 {
        let sums = faces::sum_at_corner(own.tag);
        correction.push += sums.push * own.inverse_mass;
        correction.shift = sums.shift * own.inverse_mass;
    }
    wall_contacts::meet_walls(&correction, id.x, own, own_stress, system);
    let pin = pins::load(own.tag);
    if pin.body != NONE {
        correction.push = pins::held(id.x, own, correction.push, pin);
    }
    let free = vec3f(1.0, 1.0, f32(!variant::PLANAR));
    own.position += own.velocity * ((1.0 - state::LOOK_AHEAD) * state::substep()) + (correction.push + correction.shift) * free;
    own.velocity = systems::capped(system, own.velocity + correction.push * free / state::substep());
    if (arguments.x & state::ENDS_ROUND) == 0u {
        own = systems::predicted(system, own);
    } else if (arguments.x & state::ENDS_STEP) != 0u {
        arena::store_front(state::push_quad(id.x), vec2f(correction.left / system.rest_offset, f32(correction.is_pinched)));
        let is_finite = math::is_finite(own.velocity) & math::is_finite(own.position);
        commit::check_sizes(is_finite, abs(own.velocity) / params.length_unit, abs(own.position) / params.length_unit);
    }
    state::store(id.x, own);
}

@compute @workgroup_size(variant::WORKGROUP)
fn move_particles(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    pool::open(lane);
    move_particle(id);
    pool::close(lane);
}
