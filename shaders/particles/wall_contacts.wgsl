// Position-based contacts of a particle with its walls, with Coulomb friction for solids and viscous friction for fluids.
import package::particles::{contacts, fluid, pinch, seepage, state, stress, systems, walls};
import package::particles::state::Particle;
import package::state::carriers;

// In radii a second: how fast a particle that was put too near a collider leaves it, or one that was put inside.
const EASING_OUT = 4.0f;
const DIGGING_OUT = 40.0f;
// The share of the rest offset over which a wall that gives way acts as a spring.
const SPRING_TRAVEL = 0.5f;
// The share that a face sinks in before that begins. Faces take over from each other, and must not be kicked when they do.
const FACE_SLACK = 0.1f;
// In radii: adhesion reaches at least this far.
const ADHESION_GAP = 0.6f;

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
    let drag = select(0.0, fluid::wall_drag(wall, length(slide), system) * length(slide), is_first && !own.is_solid);
    var push = before;
    if is_first {
        let pressure = dot(wall.normal, stress::corrected(own_stress, wall.normal));
        let support = select(pressure * own.inverse_mass * fluid::behind(wall, system).y, 0.0, own.is_solid);
        let adhesion = system.adhesion * h * h * saturate(1.0 - wall.gap / max(wall.margin, ADHESION_GAP * radius));
        push += wall.normal * (support - adhesion - share * fluid::VISCOUS_TENSION * drag);
    }
    let depth = max(-wall.gap - dot(wall.normal, coasting * (1.0 - state::LOOK_AHEAD) + push + (*correction).shift), 0.0);
    let approach = -dot(coasting + push, wall.normal);
    var sprung = select(0.0, SPRING_TRAVEL * system.rest_offset, wall.mobility > 0.0 && (own.tag & state::FRESH) == 0u);
    if state::is_face(own.tag) {
        sprung = clamp(depth - FACE_SLACK * system.rest_offset, 0.0, sprung);
    }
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
        let impulse = (before - push) / (own.inverse_mass * h);
        carriers::receive(wall.body, wall.arm, impulse);
        if !own.is_solid && is_first {
            seepage::correct(own, wall, impulse + wall.normal * (seepage::felt_share(wall, system) * stopped / (own.inverse_mass * h)), system);
        }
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
