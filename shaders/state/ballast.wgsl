// Mass scaling, for a light body that a floor or a joint holds under a heavy load of particles.
//
// Particles and constraints both see only the body's own mass, so under some ten times that they would swing against each
// other for ever. Such a body gets *ballast*: weightless mass that both see, and that is small beside its load. Handing
// its momentum back would hide even that, but any such payment comes late, and feeds a swing.
import package::variant;
import package::common::{settings, tables};
import package::common::bindings::params;
import package::state::{carriers, node};

// With its ballast, a body bears at most this many times its mass: while it bounces on the spot, at rest, and in motion. Only
// then does its inertia show.
const MOST_LOADS = vec3f(2.0, 3.2, 13.0);
// It is in motion from the first times sqrt(gravity x its size), and the second times what gravity adds in a substep. It
// bounces at a share of that speed.
const MOVING_SPEED = vec2f(0.02, 0.9);
const BOUNCING_SHARE = 0.02f;
// Its velocity is smoothed by this share a step. A body that only shakes would else lose the ballast that stills it.
const DRIFT_GAIN = 0.1f;
// The share of the ballast that stays for another step: once the load has halved, and until then. Ballast that followed a
// ringing load would pump it.
const PERSISTENCE = vec2f(0.85, 0.98);
// The least that is kept.
const LEAST = 0.05f;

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

// For a finger that pinches in this step. It must be light as soon as it lets go.
fn rule_out(index: u32) {
    let old = carriers::vector(index, carriers::BALLAST);
    carriers::store_vector(index, carriers::BALLAST, vec3f(old.x, 1.0, old.z));
}

// Sets the ballast for the next step. `borne` is the acceleration that the load would have given the bare body, if nothing
// had held it.
fn renew(index: u32, borne: f32, sinking: f32) {
    let old = carriers::vector(index, carriers::BALLAST);
    let gravity = max(length(settings::gravity), 9.81 * params.length_unit);
    let velocity = carriers::motion(index, carriers::COURSE).linear;
    let drift = mix(carriers::vector(index, carriers::DRIFT), velocity, DRIFT_GAIN);
    carriers::store_vector(index, carriers::DRIFT, drift);
    let speeds = MOVING_SPEED * vec2f(sqrt(gravity * tables::body(index).reach), gravity * settings::substep);
    let moving = max(speeds.x, speeds.y);
    let bounce = abs(dot(velocity - drift, settings::gravity)) / gravity;
    let on_the_spot = mix(MOST_LOADS.y, MOST_LOADS.x, saturate(bounce / (BOUNCING_SHARE * moving)));
    let most = mix(on_the_spot, MOST_LOADS.z, saturate(length(drift) / moving - 1.0));
    let wanted = select(0.0, borne, old.y == 0.0) / (gravity * most) - 1.0;
    let own = max(wanted, old.x * select(PERSISTENCE.x, PERSISTENCE.y, wanted > 0.5 * old.x));
    carriers::store_vector(index, carriers::BALLAST, vec3f(select(0.0, own, own >= LEAST && carriers::gives_way(index)), 0.0, sinking));
}

// For a free body of the rigid model, whose node tells what its constraints have just done.
fn renew_free(index: u32) {
    let pushed = distance(node::load(index, node::VELOCITY).linear, node::load(index, node::UNPUSHED).linear);
    let load = length(node::mobility(index, 1.0).linear * carriers::motion(index, carriers::TOTAL).linear) / settings::time_step;
    renew(index, min(pushed * (1.0 + amount(index)) * settings::substep_rate, load), 0.0);
}

// Only a weight that a link carries counts. A foot on sand or a fin in water must keep its inertia from one stroke to the next.
fn renew_link(index: u32) {
    let down = -settings::upward();
    let load = dot(carriers::motion(index, carriers::TOTAL).linear, down) / max(tables::body(index).mass, 1e-30);
    let sinking = dot(carriers::motion(index, carriers::COURSE).linear, down);
    let gained = max(sinking - carriers::vector(index, carriers::BALLAST).z, 0.0) * (1.0 + amount(index));
    renew(index, (load - gained) / settings::time_step, sinking);
}
