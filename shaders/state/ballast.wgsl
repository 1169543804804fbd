// Added-mass relaxation, for a light body that a floor or a joint holds under a heavy load of particles.
//
// Particles and constraints both see only the body's own mass, so under some ten times that they would swing against each
// other for ever. Such a body gets *ballast*: weightless mass that both see. The momentum that the ballast takes up is soon
// handed back, so over a few steps the body moves by its true mass.
import package::variant;
import package::common::{arena, settings};
import package::common::bindings::params;
import package::state::{carriers, node, spatial};

// With its ballast, a body bears at most this many times its mass.
const MOST_LOAD = 2.0f;
// The share of the ballast that stays for another step once the load has gone, and the least that is kept.
const PERSISTENCE = 0.95f;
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

// Takes what forces would add to the bare body's velocity in a substep, and returns what they and the repayment do add.
fn slowed(index: u32, velocity: node::Motion, forced: node::Motion) -> node::Motion {
    let own = amount(index);
    if own == 0.0 {
        return forced;
    }
    let repaid = carriers::motion(index, carriers::REPAID);
    let payment = spatial::scale(node::subtract(velocity, repaid), REPAYMENT);
    carriers::store(index, carriers::REPAID, node::add(repaid, payment));
    return spatial::scale(spatial::plus_scaled(forced, payment, own), 1.0 / (1.0 + own));
}

// For a body that a call has given a velocity, which the ballast owes nothing for.
fn forgive(index: u32, velocity: node::Motion) {
    if variant::PARTICLES {
        carriers::store(index, carriers::REPAID, velocity);
    }
}

// Sets the ballast for the next step, from the load that the body's constraints have borne at the end of this one.
fn renew(index: u32) {
    let old = amount(index);
    let velocity = node::load(index, node::VELOCITY);
    let borne = distance(velocity.linear, node::load(index, node::UNPUSHED).linear) * (1.0 + old) * settings::substep_rate;
    let load = length(node::mobility(index, 1.0).linear * carriers::motion(index, carriers::TOTAL).linear) / settings::time_step;
    let weights = min(borne, load) / max(length(settings::gravity), 9.81 * params.length_unit);
    var own = max(weights / MOST_LOAD - 1.0, PERSISTENCE * old);
    own = select(0.0, own, own >= LEAST && carriers::gives_way(index));
    // The debt stays the same.
    let lead = node::subtract(velocity, carriers::motion(index, carriers::REPAID));
    carriers::store(index, carriers::REPAID, spatial::plus_scaled(velocity, lead, -old / max(own, LEAST)));
    carriers::store_vector(index, carriers::BALLAST, vec3f(own, 0.0, 0.0));
}
