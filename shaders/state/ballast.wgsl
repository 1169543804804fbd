// Added-mass relaxation, for a light body that a floor or a joint holds under a heavy load of particles.
//
// Particles and constraints both see only the body's own mass, so under some ten times that they would swing against each
// other for ever. Such a body gets *ballast*: weightless mass that both see. The momentum that the ballast takes up is soon
// handed back, so over a few steps the body moves by its true mass.
import package::variant;
import package::common::{settings, tables};
import package::common::bindings::params;
import package::state::{carriers, node, spatial};

// With its ballast, a body bears at most this many times its mass.
const MOST_LOAD = 2.0f;
// The share of the ballast that stays for another step once the load has gone, and the least that is kept.
const PERSISTENCE = 0.85f;
const LEAST = 0.05f;
// The share of its momentum that the ballast hands back in a substep.
const REPAYMENT = 0.1f;

// In the body's own masses.
fn amount(index: u32) -> f32 {
    return carriers::vector(index, carriers::BALLAST).x;
}

// The factor for the body's mobility.
fn lightness(index: u32) -> f32 {
    if !variant::PARTICLES {
        return 1.0;
    }
    return 1.0 / (1.0 + amount(index));
}

// Returns the velocity for which the ballast hands back its momentum in this substep.
fn repay(index: u32, velocity: node::Motion) -> node::Motion {
    let repaid = carriers::motion(index, carriers::REPAID);
    let share = spatial::scale(node::subtract(velocity, repaid), REPAYMENT);
    carriers::store(index, carriers::REPAID, node::add(repaid, share));
    return share;
}

// Takes what forces would add to the bare body's velocity in a substep, and returns what they and the repayment do add.
fn slowed(index: u32, velocity: node::Motion, forced: node::Motion) -> node::Motion {
    let own = amount(index);
    if own == 0.0 {
        return forced;
    }
    return spatial::scale(spatial::plus_scaled(forced, repay(index, velocity), own), 1.0 / (1.0 + own));
}

// A link's tree gets the repayment as a load, in its next substep.
fn owe(index: u32, velocity: node::Motion) {
    carriers::store(index, carriers::PAYMENT, repay(index, velocity));
}

// What that adds to the bare link's velocity.
fn payment(index: u32) -> node::Motion {
    return spatial::scale(carriers::motion(index, carriers::PAYMENT), amount(index));
}

// For a finger that pinches in this step. It must be light again as soon as it lets go.
fn rule_out(index: u32) {
    carriers::store_vector(index, carriers::BALLAST, vec3f(amount(index), 1.0, 0.0));
}

// For a body that a call has given a velocity, which the ballast owes nothing for.
fn forgive(index: u32, velocity: node::Motion) {
    if variant::PARTICLES {
        carriers::store(index, carriers::REPAID, velocity);
    }
}

// Sets the ballast for the next step. `borne` is the acceleration that the load would have given the bare body, if nothing
// had held it.
fn renew(index: u32, borne: f32, velocity: node::Motion) {
    let old = carriers::vector(index, carriers::BALLAST);
    let weights = select(0.0, borne, old.y == 0.0) / max(length(settings::gravity), 9.81 * params.length_unit);
    var own = max(weights / MOST_LOAD - 1.0, PERSISTENCE * old.x);
    own = select(0.0, own, own >= LEAST && carriers::gives_way(index));
    // The debt stays the same.
    let lead = node::subtract(velocity, carriers::motion(index, carriers::REPAID));
    carriers::store(index, carriers::REPAID, spatial::plus_scaled(velocity, lead, -old.x / max(own, LEAST)));
    carriers::store_vector(index, carriers::BALLAST, vec3f(own, 0.0, 0.0));
}

// For a free body of the rigid model, whose node tells what its constraints have just done.
fn renew_free(index: u32) {
    let velocity = node::load(index, node::VELOCITY);
    let held = distance(velocity.linear, node::load(index, node::UNPUSHED).linear) * (1.0 + amount(index)) * settings::substep_rate;
    let load = length(node::mobility(index, 1.0).linear * carriers::motion(index, carriers::TOTAL).linear) / settings::time_step;
    renew(index, min(held, load), velocity);
}

// Only a weight that a link carries counts. A foot on sand or a fin in water must keep its inertia from one stroke to the next.
fn renew_link(index: u32) {
    let down = settings::gravity * inverseSqrt(max(dot(settings::gravity, settings::gravity), 1e-30));
    let load = dot(carriers::motion(index, carriers::TOTAL).linear, down) / (max(tables::body(index).mass, 1e-30) * settings::time_step);
    let velocity = carriers::motion(index, carriers::COURSE);
    let before = carriers::vector(index, carriers::BALLAST).z;
    let gained = max(dot(velocity.linear, down) - before, 0.0) * (1.0 + amount(index)) / settings::time_step;
    renew(index, load - gained, velocity);
    carriers::store_vector(index, carriers::BALLAST, vec3f(amount(index), 0.0, dot(velocity.linear, down)));
}
