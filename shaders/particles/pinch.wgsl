// Two-sided contact: a solid particle that is caught between two walls, as cloth is in a gripper.
//
// Met one at a time, the walls would be held apart only by the particle's own small mass. So here they act on each other
// through it, with their bodies' masses, and its friction follows from that load.
import package::common::arena;
import package::particles::{contacts, state, systems, walls};
import package::state::carriers;

// The share of their overlap by which the walls part in a substep.
const PARTING = 0.3f;
// In radii a second: how fast a particle that was put in too little room swells to its size.
const SWELLING_SPEED = 4.0f;
// Walls with no friction still count as parallel up to this slope.
const LEAST_SLOPE = 0.05f;

// A wedge that is too blunt for its friction squeezes the particle out.
fn is_caught(a: walls::Wall, b: walls::Wall) -> bool {
    let slope = max(min(a.friction, b.friction), LEAST_SLOPE);
    return a.gap + b.gap < 0.0 && dot(a.normal, b.normal) < 0.0 && length(a.normal + b.normal) <= slope * length(a.normal - b.normal);
}

// The part of an overlap that a newly placed particle was born with. Pressing that out at once would throw the walls' bodies.
fn allowance(tag: u32, overlap: f32, system: systems::System) -> f32 {
    if (tag & state::FRESH) == 0u {
        return 0.0;
    }
    if state::is_face(tag) {
        return overlap;
    }
    let kept = state::kept(state::id_of(tag));
    if (kept.flags & state::SWOLLEN) == 0u {
        return 0.0;
    }
    let share = clamp(kept.compression - SWELLING_SPEED * state::substep(), 0.0, overlap / system.solid_radius);
    arena::store(state::kept_quad(state::id_of(tag)) + 1u, vec4f(kept.velocity, share));
    return share * system.solid_radius;
}

fn press(wall: walls::Wall, impulse: vec3f) {
    if wall.feels {
        carriers::receive(wall.body, wall.arm, impulse);
        carriers::note_pinch(wall.body);
    }
}

// What is added to the particle's position: with a change of velocity, and without.
struct Hold {
    push: vec3f,
    shift: vec3f,
}

// `pushed` is how far all else would move the particle in this substep. Loads are a mass times a distance.
fn hold(own: state::Particle, pushed: vec3f, a: walls::Wall, b: walls::Wall, system: systems::System) -> Hold {
    let h = state::substep();
    let axis = normalize(a.normal - b.normal);
    let overlap = -(a.gap + b.gap);
    let relative = (a.velocity - b.velocity) * h;
    let closing = dot(relative, axis);
    let friction = min(a.friction, b.friction);
    let mobility = a.mobility + b.mobility;
    // Walls that do not give way press without limit, so the particle's own spring stands in for their load.
    var load = overlap / own.inverse_mass;
    var between = vec3f();
    if mobility > 0.0 {
        load = max(closing + PARTING * (overlap - allowance(own.tag, overlap, system)), 0.0) / mobility;
        between = axis * load + contacts::limited((relative - axis * closing) / mobility, friction * load);
    }
    let motion = (own.velocity - 0.5 * (a.velocity + b.velocity)) * h + pushed;
    let across = axis * dot(motion, axis);
    // The share is rounded up, since a body that a joint holds does not give as its mass says, and the cloth would creep.
    let share = saturate(1.5 * own.inverse_mass / (own.inverse_mass + 0.25 * mobility));
    let stopped = share * across + contacts::limited(share * (motion - across), 2.0 * friction * load * own.inverse_mass);
    let carried = 0.5 * stopped / own.inverse_mass;
    press(a, (carried - between) / h);
    press(b, (carried + between) / h);
    // The gaps were measured where the particle's own motion had taken it.
    let ahead = dot(own.velocity - 0.5 * (a.velocity + b.velocity), axis) * (state::LOOK_AHEAD * h);
    return Hold(pushed - stopped, axis * (PARTING * (0.5 * (b.gap - a.gap) + ahead)));
}
