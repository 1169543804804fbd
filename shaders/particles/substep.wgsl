// A substep of position-based dynamics (PBD), as one Jacobi pass: one kernel gathers what neighbours and elements do to
// each particle, and the next moves it.
//
// Arguments: flags for whether the substep ends a round, a substep of the bodies and the step; and its number within
// the step.
import package::variant;
import package::common::{arena, math, settings, tables};
import package::common::bindings::{arguments, params};
import package::common::constants::NONE;
import package::particles::{contacts, elastic, fluid, lists, pinch, state, stress, systems, walls};
import package::particles::state::Particle;
import package::solver::commit;
import package::state::{body, carriers, node, progress};

// In radii a second: how fast a particle that was put too near a collider leaves it, or one that was put inside.
const EASING_OUT = 4.0f;
const DIGGING_OUT = 40.0f;
// The share of the rest offset over which a wall that gives way acts as a spring.
const SPRING_TRAVEL = 0.5f;
// In radii: adhesion reaches at least this far.
const ADHESION_GAP = 0.6f;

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

// What a substep adds to a particle's position: with a change of velocity, and without.
struct Correction {
    push: vec3f,
    shift: vec3f,
    // The overlap with walls that give way, which is left after both.
    left: f32,
    is_pinched: bool,
}

// Solves a particle's contact with one wall. Only motion into the wall is turned into an impulse. Any other overlap is
// eased out, and so gains no energy. But a wall that gives way stops only a share of that motion, so it also acts as a
// spring over a part of the rest offset.
fn meet(correction: ptr<function, Correction>, own: Particle, wall: walls::Wall, own_stress: stress::Stress, is_first: bool, system: systems::System) {
    let h = state::substep();
    let radius = systems::radius(system, own.is_solid);
    let before = (*correction).push;
    let share = own.inverse_mass / (own.inverse_mass + wall.mobility);
    let coasting = (own.velocity - wall.velocity) * h;
    let slide = (coasting + before) - wall.normal * dot(coasting + before, wall.normal);
    let drag = select(0.0, fluid::wall_drag(wall, system) * length(slide), is_first && !own.is_solid);
    var push = before;
    if is_first {
        let pressure = dot(wall.normal, stress::corrected(own_stress, wall.normal));
        let support = select(pressure * own.inverse_mass * fluid::behind(wall, system).y, 0.0, own.is_solid);
        let adhesion = system.adhesion * h * h * saturate(1.0 - wall.gap / max(wall.margin, ADHESION_GAP * radius));
        push += wall.normal * (support - adhesion - share * fluid::VISCOUS_TENSION * drag);
    }
    let depth = max(-wall.gap - dot(wall.normal, coasting * (1.0 - state::LOOK_AHEAD) + push + (*correction).shift), 0.0);
    let approach = -dot(coasting + push, wall.normal);
    let sprung = select(0.0, SPRING_TRAVEL * system.rest_offset, wall.mobility > 0.0 && (own.tag & state::FRESH) == 0u);
    let stopped = share * clamp(sprung + approach, 0.0, depth);
    var rubbing = wall.friction * stopped;
    if !own.is_solid {
        rubbing = drag + fluid::rubbing(wall, length(slide), select(0.0, stopped, is_first && own_stress.pressure == 0.0), system);
    }
    push += wall.normal * stopped - contacts::limited(slide * share, rubbing);
    let easing = select(EASING_OUT, DIGGING_OUT, depth > system.rest_offset) * radius * h;
    let allowed = max(approach, 0.0) + max(-dot(wall.normal, (*correction).shift), 0.0) + select(0.0, easing, is_first);
    let shift = max(min(depth - sprung, allowed) - stopped, 0.0);
    let left = max((*correction).left, select(0.0, depth - stopped - shift, wall.mobility > 0.0));
    *correction = Correction(push, (*correction).shift + wall.normal * shift, left, (*correction).is_pinched);
    if wall.feels && any(push != before) {
        carriers::receive(wall.body, wall.arm, (before - push) / (own.inverse_mass * h));
    }
}

// In a corner one wall may push the particle into another, so the walls that do not give way have a second turn.
fn meet_walls(correction: ptr<function, Correction>, index: u32, own: Particle, own_stress: stress::Stress, system: systems::System) {
    let count = walls::count(own.tag);
    // A bit for each of two walls that have caught the particle.
    var caught = 0u;
    if own.is_solid && count > 1u {
        let nearest = walls::open(index, 0u, own.position, system);
        for (var number = 1u; number < count && caught == 0u; number++) {
            let wall = walls::open(index, number, own.position, system);
            if pinch::is_caught(nearest, wall) {
                let hold = pinch::hold(own, (*correction).push, nearest, wall, system);
                *correction = Correction(hold.push, hold.shift, 0.0, true);
                caught = 1u | (1u << number);
            }
        }
    }
    for (var turn = 0u; turn < select(2u * count, count, count == 1u); turn++) {
        let number = select(turn - count, turn, turn < count);
        let wall = walls::open(index, number, own.position, system);
        if (turn < count || wall.mobility == 0.0) && ((caught >> number) & 1u) == 0u {
            meet(correction, own, wall, own_stress, turn < count, system);
        }
    }
}

fn held(index: u32, own: Particle, push: vec3f, pin: elastic::PinRecord) -> vec3f {
    let h = state::substep();
    let holder = carriers::posed(pin.body);
    let arm = math::rotate(holder.rotation, pin.point - tables::body(pin.body).center_of_mass);
    let moved = node::velocity_at(carriers::motion(pin.body, carriers::MOVED), arm).linear + node::velocity_at(carriers::motion(pin.body, carriers::VELOCITY), arm).linear * h;
    let mobility = arena::load(walls::quad(index, 0u)).x * carriers::sharers(pin.body, vec3f());
    let pull = ((holder.center - own.position) + arm + moved - push - own.velocity * ((1.0 - state::LOOK_AHEAD) * h)) * (own.inverse_mass / (own.inverse_mass + mobility));
    if mobility != 0.0 || (carriers::listens(pin.body) && pin.body != body::WORLD) {
        carriers::receive(pin.body, arm, -pull / (own.inverse_mass * h));
    }
    return push + pull;
}

@compute @workgroup_size(variant::WORKGROUP)
fn move_particles(@builtin(global_invocation_id) id: vec3u) {
    if !state::enter(id) {
        return;
    }
    var own = state::load(id.x);
    if own.tag == NONE {
        return;
    }
    let system = systems::load(own.tag);
    var correction = Correction(select(vec3f(), arena::load(state::push_quad(id.x)).xyz, variant::SOLIDS), vec3f(), 0.0, false);
    var own_stress = stress::Stress();
    if !own.is_solid {
        own_stress = stress::load(id.x);
        correction.push += fluid::push(id.x, own_stress, own.inverse_mass);
    }
    meet_walls(&correction, id.x, own, own_stress, system);
    if state::is_joined(own.tag) && state::joins(own.tag).pin != NONE {
        correction.push = held(id.x, own, correction.push, elastic::load_pin_record(state::joins(own.tag).pin));
    }
    let free = vec3f(1.0, 1.0, f32(!variant::PLANAR));
    own.position += own.velocity * ((1.0 - state::LOOK_AHEAD) * state::substep()) + (correction.push + correction.shift) * free;
    own.velocity = systems::capped(system, own.velocity + correction.push * free / state::substep());
    if (arguments.x & state::ENDS_ROUND) == 0u {
        own = systems::predicted(system, own);
    } else if (arguments.x & state::ENDS_STEP) != 0u {
        arena::store_front(state::push_quad(id.x), vec2f(correction.left / system.rest_offset, f32(correction.is_pinched)));
        commit::check_sizes(abs(own.velocity) / params.length_unit, abs(own.position) / params.length_unit, vec3f());
    }
    state::store(id.x, own);
}
