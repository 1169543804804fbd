// Buoyancy for a body that lies on a floor. Water would seep under it, but no particle fits there, and the pressure on its
// top alone would hold it down for good.
//
// Particles in the corner or the thin gap between a body and its floor are the body's *rim*. From when it has one until a few layers have got
// under it, it is *sealed*. The upward part of each fluid particle's push is then replaced by that particle's share of
// Archimedes' force. By the divergence theorem, the volume that is displaced is a sum over the wetted sides, so the hidden
// face is not needed. The floor bears the difference.
import package::variant;
import package::common::{arena, settings, tables};
import package::common::bindings::words;
import package::common::constants::NONE;
import package::particles::{fluid, state, systems, walls};
import package::state::{body, carriers};

// In radii: the gap within which a particle touches a wall, and the one that leaves room for another layer between them.
const TOUCHING = 0.5f;
const ONE_LAYER = 2.1f;
// A floor is no steeper than the first cosine. A side leans back by at most the second, and an underside overhangs by the third.
const FLOOR_COSINE = 0.7f;
const SIDE_COSINE = 0.3f;
const UNDERSIDE_COSINE = -0.7f;
// A few spilt drops are no rim.
const LEAST_RIM = select(3u, 1u, variant::PLANAR);
// A seal ends when the body has risen or sunk by so many spacings since it had a rim, or after so many times
// sqrt(spacing / gravity). In a thinner gap the particles lie in layers, which resist any change of their number.
const CLEARANCE = 2.0f;
const PATIENCE = 40.0f;
// Water must be drawn in under a body that rises. That drag is this x sqrt(gravity / spacing), for the mass of the layer of
// particles on its top and bottom. Those on its sides give a share of it.
const SUCTION = 3.0f;
const SIDE_SUCTION = 0.3f;
// The shell between a body and the particles' centres is narrower than their layer, where the body is convex.
const SHELL_SHARE = 0.88f;
// The most bodies in a pile through which the difference is handed down.
const MOST_FLOORS = 4u;

// Takes a fluid particle's walls, as `surroundings.wgsl` lists them. Only the two nearest count.
fn note_rim(position: vec3f, planes: mat4x4f, gaps: vec4f, slots: vec4u, system: systems::System) {
    let cosine = dot(planes[0].xyz, planes[1].xyz);
    let rises = vec2f(dot(planes[0].xyz, settings::upward()), dot(planes[1].xyz, settings::upward()));
    let is_near = gaps.x < TOUCHING * system.fluid_radius && gaps.y < select(TOUCHING, ONE_LAYER, cosine < UNDERSIDE_COSINE) * system.fluid_radius;
    if is_near && max(rises.x, rises.y) > FLOOR_COSINE && cosine < SIDE_COSINE {
        let pair = select(slots.yx, slots.xy, rises.x < rises.y);
        let resting = tables::collider(pair.x).body;
        let ground = tables::collider(pair.y).body;
        // A cup that is pressed into its floor brings that near to the water inside, whose wall faces the cup's centre.
        let side = select(planes[1].xyz, planes[0].xyz, rises.x < rises.y);
        let is_outside = dot(side, position - carriers::vector(resting, carriers::CENTER)) > 0.0;
        if resting != ground && is_outside && carriers::gives_way(resting) {
            atomicAdd(&words[arena::word(carriers::rim_word(resting))], 1u);
            atomicMax(&words[arena::word(carriers::rim_word(resting) + 1u)], ground);
            atomicMax(&words[arena::word(carriers::rim_word(resting) + 2u)], bitcast<u32>(2.0 * system.fluid_radius));
        }
    }
}

struct Seal {
    ground: u32,
    // The body's height above that one's centre when it last had a rim.
    height: f32,
    spacing: f32,
    // The seconds left. It is 0 if the body is not sealed.
    time: f32,
}

fn seal(index: u32) -> Seal {
    let quad = arena::load(carriers::quad(index, carriers::SEAL));
    return Seal(u32(quad.x), quad.y, quad.z, quad.w);
}

fn floor_of(index: u32) -> u32 {
    return select(NONE, seal(index).ground, seal(index).time > 0.0);
}

fn height_above(index: u32, ground: u32) -> f32 {
    return dot(carriers::vector(index, carriers::CENTER) - carriers::vector(ground, carriers::CENTER), settings::upward());
}

fn take_rim_word(index: u32, word: u32) -> u32 {
    return atomicExchange(&words[arena::word(carriers::rim_word(index) + word)], 0u);
}

// Brings a body's seal up to date with the rim that this round has found. No carrier may be moving meanwhile.
fn review(index: u32) {
    let count = take_rim_word(index, 0u);
    let ground = take_rim_word(index, 1u);
    let spacing = bitcast<f32>(take_rim_word(index, 2u));
    var own = seal(index);
    let is_near = abs(height_above(index, own.ground) - own.height) < CLEARANCE * own.spacing;
    own.time = select(0.0, max(own.time - state::round_time(), 0.0), is_near);
    if count >= LEAST_RIM {
        own = Seal(ground, height_above(index, ground), spacing, PATIENCE * sqrt(spacing / length(settings::gravity)));
    }
    arena::store(carriers::quad(index, carriers::SEAL), vec4f(f32(own.ground), own.height, own.spacing, own.time));
}

// The share of its hard contact with a particle that a sealed body still feels. Without it, one that is caught under the
// body would be pressed through.
fn felt_share(wall: walls::Wall, system: systems::System) -> f32 {
    return select(0.0, saturate(-4.0 * wall.gap / system.rest_offset - 1.0), dot(wall.normal, settings::upward()) < 0.0);
}

// `given` is the impulse that the wall's body has had from the particle, less what it must keep.
fn correct(own: state::Particle, wall: walls::Wall, given: vec3f, system: systems::System) {
    var ground = floor_of(wall.body);
    if ground == NONE {
        return;
    }
    let up = settings::upward();
    let gravity = length(settings::gravity) * system.gravity_scale;
    let spacing = 2.0 * system.fluid_radius;
    let rise = dot(wall.normal, up);
    let mass_time = fluid::cover(wall, system) * state::substep() / own.inverse_mass;
    let outward = wall.arm - up * dot(wall.arm, up);
    // The sides and the centre span wedges, or in two dimensions rectangles.
    let lift = up * (mass_time * gravity * dot(wall.normal, outward) / spacing * select(0.5, 1.0, variant::PLANAR));
    let centroid = outward * select(2.0 / 3.0, 0.5, variant::PLANAR);
    // Those reach to the particles' centres, so they include a shell of fluid.
    let shell = mass_time * gravity * SHELL_SHARE * (wall.gap + system.rest_offset) / spacing;

    let climb = dot(wall.velocity - carriers::motion(ground, carriers::VELOCITY).linear, up);
    let rate = min(SUCTION * sqrt(abs(gravity) / spacing), 0.5 / state::substep());
    let drag = mass_time * rate * climb * max(abs(rise), SIDE_SUCTION) * own.inverse_mass / (own.inverse_mass + wall.mobility);
    let taken = up * (dot(given, up) + drag + shell);
    carriers::receive(wall.body, centroid, lift);
    carriers::receive(wall.body, wall.arm, -taken);

    for (var depth = 1u; depth < MOST_FLOORS && floor_of(ground) != NONE; depth++) {
        ground = floor_of(ground);
    }
    if ground != body::WORLD {
        let between = carriers::vector(wall.body, carriers::CENTER) - carriers::vector(ground, carriers::CENTER);
        carriers::receive(ground, between + centroid, -lift);
        carriers::receive(ground, between + wall.arm, taken);
    }
}
