// Keeps the momentum and the energy that a tree's own motion must not change.
//
// Velocity-dependent forces are explicit, which by itself lets a floating tree drift and a whipping one blow up. So
// each walk adds up the tree's totals. A floating tree's root then takes whatever rigid motion keeps the momentum, and
// before the joints move, the velocities are scaled to take out the energy that integration has added.
import package::articulation::{segments, work};
import package::common::{math, settings};
import package::solver::{node, spatial};

// An excess below this share of the energy is rounding.
const ENERGY_ROUNDING = 2e-6f;
// The most that one substep makes up of energy that was lost, as a factor.
const MOST_ENERGY_GAIN = 1.1f;

// About the root's origin, and with velocities relative to that point's.
struct Totals {
    mass: f32,
    moment: vec3f,
    inertia: mat3x3f,
    momentum: node::Motion,
    energy: f32,
    // The velocity-dependent impulses, and their product with the velocities.
    bias: node::Motion,
    work: f32,
    // For a tree that does not float: the potential of its loads, that sum's size, and their work in half a substep.
    loads: vec3f,
}

// About the tree's centre of mass. The energy leaves out that of the centre's own motion.
struct Whole {
    center: vec3f,
    momentum: node::Motion,
    energy: f32,
}

var<private> totals: Totals;

fn floats(segment: segments::Segment) -> bool {
    return segments::has(segment, segments::FLOATS);
}

fn center_velocity(root: u32) -> vec3f {
    return work::vector(root, work::MOMENTUM) / work::load(root, work::WHOLE).w;
}

// Adds a segment's present motion to the totals.
fn weigh(segment: segments::Segment) {
    let index = segment.index;
    if segments::has_axis(segment) {
        let rate = work::load(index, work::STATE).z;
        totals.energy += 0.5 * work::load(index, work::AXIS_PARAMETERS).w * rate * rate;
    }
    if !segments::has(segment, segments::HAS_BODY) {
        return;
    }
    let arm = work::load(index, work::ARM);
    let inertia = work::tensor(index, work::MOMENTS);
    var velocity = node::velocity_at(work::motion(index, work::VELOCITY), arm.xyz);
    velocity.linear -= work::vector(segment.root, work::VELOCITY);
    let momentum = node::Motion(arm.w * velocity.linear, inertia * velocity.angular);
    totals.energy += 0.5 * spatial::inner(momentum, velocity);
    let place = work::vector(index, work::ORIGIN) + arm.xyz;
    if floats(segment) {
        totals.mass += arm.w;
        totals.moment += arm.w * place;
        totals.inertia = spatial::plus_point(totals.inertia + inertia, arm.w, place);
        totals.momentum = node::add(totals.momentum, spatial::impulse_about(momentum, place));
    } else {
        let load = work::vector(index, work::LOAD);
        let potential = -dot(load, place) * settings::substep_rate;
        totals.loads += vec3f(potential, abs(potential), 0.5 * dot(load, velocity.linear));
    }
}

// Adds the product of a link's velocity-dependent impulse with its present velocity.
fn note_work(segment: segments::Segment) {
    if segments::has(segment, segments::HAS_BODY) {
        var velocity = node::velocity_at(work::motion(segment.index, work::VELOCITY), work::vector(segment.index, work::ARM));
        if floats(segment) {
            velocity.linear -= center_velocity(segment.root);
        }
        totals.work += spatial::inner(work::motion(segment.index, work::BIAS), velocity);
    }
}

fn whole(root: segments::Segment) -> Whole {
    if !floats(root) {
        return Whole(vec3f(), node::Motion(), totals.energy);
    }
    let center = totals.moment / totals.mass;
    var momentum = spatial::impulse_about(totals.momentum, -center);
    let energy = totals.energy - 0.5 * dot(momentum.linear, momentum.linear) / totals.mass;
    momentum.linear += totals.mass * work::vector(root.index, work::VELOCITY);
    return Whole(center, momentum, energy);
}

// Has the next walk give the tree an impulse about its centre of mass, as if it were rigid. Returns the energy that
// this adds to its turning, given its angular momentum.
fn nudge(root: u32, impulse: node::Motion, angular_momentum: vec3f) -> f32 {
    let center = work::load(root, work::WHOLE);
    let spin = work::tensor(root, work::WHOLE_MOBILITY) * impulse.angular;
    work::store_motion(root, work::CORRECTION, node::velocity_at(node::Motion(impulse.linear / center.w, spin), -center.xyz));
    return dot(spin, angular_momentum + 0.5 * impulse.angular);
}

fn take_nudge(segment: segments::Segment) {
    if floats(segment) {
        let correction = work::motion(segment.root, work::CORRECTION);
        work::add_motion(segment.index, work::VELOCITY, node::velocity_at(correction, work::vector(segment.index, work::ORIGIN)));
    }
}

// Once the segments have been placed. At the start of a step the tree's own totals are the ones to keep.
fn settle(root: segments::Segment, starts_step: bool) {
    let index = root.index;
    let found = whole(root);
    // A move should change the potential by the loads' work at its two ends. A floating tree's centre moves exactly.
    var energy = found.energy + totals.loads.x + totals.loads.z;
    if floats(root) {
        if starts_step {
            work::store_vector(index, work::DESTINATION, found.center);
            work::store_motion(index, work::MOMENTUM, found.momentum);
        }
        work::store(index, work::WHOLE, vec4f(found.center, totals.mass));
        work::store_tensor(index, work::WHOLE_MOBILITY, math::inverse(spatial::plus_point(totals.inertia, -totals.mass, found.center)));
        energy += nudge(index, node::subtract(work::motion(index, work::MOMENTUM), found.momentum), found.momentum.angular);
    }
    work::store_vector(index, work::TRAVEL, work::vector(index, work::DESTINATION) - found.center);
    let ledger = work::load(index, work::LEDGER);
    work::store(index, work::LEDGER, select(vec4f(energy - ledger.z, 1.0, energy, 1.0), ledger, starts_step));
    totals = Totals();
}

// Once the velocity-dependent impulses are known: they must add up to nothing.
fn cancel_bias(root: segments::Segment) {
    if floats(root) {
        let center = work::load(root.index, work::WHOLE);
        let opposite = spatial::scale(spatial::impulse_about(totals.bias, -center.xyz), -1.0);
        let turning = nudge(root.index, opposite, work::motion(root.index, work::MOMENTUM).angular);
        let added = turning + 0.5 * dot(opposite.linear, opposite.linear) / center.w;
        work::store(root.index, work::LEDGER, work::load(root.index, work::LEDGER) + vec4f(added, vec3f()));
    }
    totals = Totals();
}

// Those impulses work at the mean of the velocities before and after the solve; this is the half from before. It should
// undo what the last move added, and is taken to if that is not known.
fn open_ledger(root: segments::Segment) {
    let ledger = work::load(root.index, work::LEDGER);
    work::store(root.index, work::LEDGER, vec4f(select(-0.5 * totals.work, ledger.x + 0.5 * totals.work, ledger.y != 0.0), ledger.yzw));
    totals = Totals();
}

// After a sweep. If the joints are about to move, it finds the scale for the velocities, and keeps in CORRECTION the
// angular momentum that this takes, to be given back.
fn close_ledger(root: segments::Segment, before_move: bool) {
    let index = root.index;
    let found = whole(root);
    var ledger = work::load(index, work::LEDGER);
    var momentum = found.momentum;
    if before_move {
        let excess = ledger.x + 0.5 * totals.work;
        let base = work::motion(index, work::VELOCITY);
        // A base that is moved does work that the ledger does not know of.
        let applies = (floats(root) || spatial::inner(base, base) == 0.0) && abs(excess) > ENERGY_ROUNDING * (found.energy + totals.loads.y) && found.energy > 0.0;
        ledger.w = select(1.0, sqrt(clamp(1.0 - excess / found.energy, 0.0, MOST_ENERGY_GAIN)), applies);
        work::store_vector(index, work::CORRECTION, (1.0 - ledger.w) * momentum.angular);
    } else {
        momentum.angular += work::vector(index, work::CORRECTION);
    }
    work::store_motion(index, work::MOMENTUM, momentum);
    work::store(index, work::LEDGER, vec4f(ledger.xy, found.energy + totals.loads.x - totals.loads.z, ledger.w));
    totals = Totals();
}
