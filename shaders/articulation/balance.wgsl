// Projects a tree's velocities so that its own motion conserves momentum and energy.
//
// Velocity-dependent forces are mostly explicit, which by itself lets a floating tree drift and a whipping one blow up.
// So a floating tree's momentum is the sum of its outside impulses, and the tree takes whatever rigid motion keeps to
// that. And before the joints move, the velocities are scaled to take out the energy that integration has added.
//
// A floating tree with added mass shares its momentum with the fluid. Only its energy is kept, as a fixed tree's is.
import package::variant;
import package::common::{math, settings};
import package::state::{node, spatial, water};
import package::trees::{fields, fluid_inertia, model, stepped, work};

// An excess below this share of the energy is rounding.
const ENERGY_ROUNDING = 2e-6f;
// The most that one substep makes up of energy that was lost, as a factor.
const MOST_ENERGY_GAIN = 1.1f;
// The share of a tree's kinetic energy that the last move of a step may add before `closing_scale` takes it out.
const MOST_SHOWN_EXCESS = 0.03f;

// Velocities are relative to that of the base's origin.
struct Energy {
    kinetic: f32,
    momentum: vec3f,
    // For a tree that does not float: the potential of its loads, that sum's size, and their work in half a substep.
    loads: vec3f,
}

// Sums over a floating tree's links, where they have been placed.
struct Whole {
    mass: f32,
    moment: vec3f,
    inertia: mat3x3f,
    angular_momentum: vec3f,
    // The impulses of the velocity-dependent forces, and of all forces.
    bias: node::Motion,
    impulse: node::Motion,
}

// Sums over a tree's links after a sweep.
struct Gains {
    energy: Energy,
    push: node::Motion,
    // The work of the velocity-dependent impulses and of added inertia, at the mean of the velocities before and after.
    work: f32,
    bias: vec3f,
    gained_momentum: vec3f,
}

fn swims(segment: model::Segment) -> bool {
    return stepped::floats(segment) && fluid_inertia::is_in_tree(segment.base);
}

fn keeps_momentum(segment: model::Segment) -> bool {
    return stepped::floats(segment) && !fluid_inertia::is_in_tree(segment.base);
}

// The velocity from which a tree's others are measured.
fn carried(segment: model::Segment) -> vec3f {
    return select(work::vector(segment.base, work::VELOCITY), vec3f(), swims(segment));
}

fn relative_velocity(segment: model::Segment) -> node::Motion {
    let own = fields::at_center(segment.index, work::motion(segment.index, work::VELOCITY));
    return node::Motion(own.linear - carried(segment), own.angular);
}

fn momentum_of(index: u32, velocity: node::Motion) -> node::Motion {
    let own = node::Motion(work::load(index, work::ARM).w * velocity.linear, work::tensor(index, work::MOMENTS) * velocity.angular);
    @if(added_to_links) return node::add(own, spatial::apply(fluid_inertia::turned(index), velocity));
    @if(!added_to_links) return own;
}

fn with_segment(before: Energy, segment: model::Segment) -> Energy {
    let index = segment.index;
    var energy = before;
    if model::has_freedom(segment) {
        let rate = work::load(index, work::STATE).z;
        energy.kinetic += 0.5 * fields::axis_parameters(index).armature * rate * rate;
    }
    if model::has(segment, model::HAS_BODY) {
        let velocity = relative_velocity(segment);
        let momentum = momentum_of(index, velocity);
        energy.kinetic += 0.5 * spatial::inner(momentum, velocity);
        if keeps_momentum(segment) {
            energy.momentum += momentum.linear;
        } else {
            let load = work::vector(index, work::LOAD);
            var potential = -dot(load, fields::center(index));
            // What turns a link across a current has this potential (Jacobi's integral).
            @if(added_to_links) { potential -= 0.5 * dot(water::current(), fluid_inertia::turned(index).linear * water::current()); }
            energy.loads += vec3f(potential, abs(potential), 0.5 * settings::substep * dot(load, velocity.linear));
        }
    }
    return energy;
}

// A tree's kinetic energy. A floating tree's leaves out that of its centre of mass.
fn inner_energy(base: model::Segment, energy: Energy) -> f32 {
    if !keeps_momentum(base) {
        return energy.kinetic;
    }
    return energy.kinetic - 0.5 * dot(energy.momentum, energy.momentum) / work::load(base.index, fields::WHOLE).w;
}

fn weigh(whole: ptr<function, Whole>, segment: model::Segment) {
    let index = segment.index;
    let mass = work::load(index, work::ARM).w;
    let place = fields::center(index);
    (*whole).mass += mass;
    (*whole).moment += mass * place;
    (*whole).inertia = spatial::plus_point((*whole).inertia + work::tensor(index, work::MOMENTS), mass, place);
    (*whole).angular_momentum += spatial::impulse_about(momentum_of(index, relative_velocity(segment)), place).angular;
    (*whole).bias = node::add((*whole).bias, spatial::impulse_about(work::motion(index, fields::BIAS), place));
    (*whole).impulse = node::add((*whole).impulse, spatial::impulse_about(work::motion(index, work::IMPULSE), work::vector(index, work::ORIGIN)));
}

// Finds the rigid motion that gives a floating tree its true momentum. Returns the energy that this adds to its
// turning.
//
// Between steps the velocities have that momentum themselves. Within one they are those of a move, half a substep
// later, and so differ from it by half of the velocity-dependent impulses.
fn restore_momentum(base: u32, whole: Whole, relative_momentum: vec3f, shown: f32, starts_step: bool, ends_step: bool) -> f32 {
    let center = whole.moment / whole.mass;
    var found = spatial::impulse_about(node::Motion(relative_momentum, whole.angular_momentum), -center);
    var before = spatial::scale(found, shown);
    found.linear += whole.mass * work::vector(base, work::VELOCITY);
    before.linear += whole.mass * work::vector(base, work::VELOCITY);
    let truth = spatial::either(node::add(work::motion(base, fields::MOMENTUM), work::motion(base, fields::WHOLE_PUSH)), before, starts_step);
    let destination = select(work::vector(base, fields::DESTINATION), center, starts_step);
    let bias = spatial::impulse_about(whole.bias, -center);
    let lacking = spatial::plus_scaled(node::subtract(truth, found), bias, select(-0.5, 0.0, ends_step));
    let spin = math::inverse(spatial::plus_point(whole.inertia, -whole.mass, center)) * lacking.angular;
    work::store_motion(base, fields::CORRECTION, node::velocity_at(node::Motion(lacking.linear / whole.mass, spin), -center));
    work::store_motion(base, fields::MOMENTUM, node::add(truth, spatial::impulse_about(node::subtract(whole.impulse, whole.bias), -center)));
    work::store(base, fields::WHOLE, vec4f(center, whole.mass));
    work::store_vector(base, fields::DESTINATION, destination);
    work::store_vector(base, fields::SHIFT, destination - center);
    return dot(spin, found.angular + 0.5 * lacking.angular);
}

// The energy that the last move of the positions has added. A move should change the potential by the loads' work at
// its two ends. A floating tree's centre moves exactly.
fn added_by_move(base: model::Segment, energy: Energy, before: f32) -> f32 {
    return inner_energy(base, energy) + energy.loads.x + energy.loads.z - before;
}

// Whether the tree's energy can be accounted for. A kinematic base that moves does work that LEDGER does not know of.
fn is_closed(base: model::Segment) -> bool {
    let velocity = work::motion(base.index, work::VELOCITY);
    return stepped::floats(base) || spatial::inner(velocity, velocity) == 0.0;
}

// The joints keep their rates through a move, and the next substep undoes the energy which that adds. In the crack of a
// whip it is most of the energy, and a step's last move has no substep after it before the velocities are read. So a
// step ends by scaling them down, and the next begins by undoing that.
fn closing_scale(base: model::Segment, energy: Energy, before: f32) -> f32 {
    let kinetic = inner_energy(base, energy);
    let excess = added_by_move(base, energy, before) - MOST_SHOWN_EXCESS * kinetic - ENERGY_ROUNDING * energy.loads.y;
    return select(1.0, sqrt(clamp(1.0 - excess / kinetic, 1e-4, 1.0)), excess > 0.0 && kinetic > 0.0 && is_closed(base));
}

// The scale with which the last step ended, given the y of LEDGER. A job works on the velocities as they are.
fn shown_scale(noted: f32) -> f32 {
    return select(noted, 1.0, noted == 0.0 || variant::IN_JOB);
}

// Scales all motion but the `carried`.
fn slow_down(base: model::Segment, scale: f32) {
    let kept = carried(base);
    for (var index = base.index; model::unrolled(index < base.end); index++) {
        var velocity = spatial::scale(work::motion(index, work::VELOCITY), scale);
        velocity.linear += (1.0 - scale) * kept;
        work::store_motion(index, work::VELOCITY, velocity);
        if model::has_freedom(model::segment(index)) {
            work::store(index, work::STATE, work::load(index, work::STATE) * vec4f(1.0, 1.0, scale, 1.0));
        }
    }
}

// Updates a tree's momentum and energy accounts, once it has been placed and its loads gathered.
fn settle(base: model::Segment, starts_step: bool, ends_step: bool) {
    var energy = Energy();
    var whole = Whole();
    for (var index = base.index; model::unrolled(index < base.end); index++) {
        let segment = model::segment(index);
        energy = with_segment(energy, segment);
        if keeps_momentum(base) && model::has(segment, model::HAS_BODY) {
            weigh(&whole, segment);
        }
    }
    let ledger = work::load(base.index, fields::LEDGER);
    // Between steps, the velocities are those of the move times this.
    var shown = select(1.0, shown_scale(ledger.y), starts_step);
    if ends_step {
        shown = closing_scale(base, energy, ledger.z);
        slow_down(base, shown);
        energy = Energy(energy.kinetic * shown * shown, energy.momentum * shown, energy.loads * vec3f(1.0, 1.0, shown));
        whole.angular_momentum *= shown;
    }
    var added = 0.0;
    if keeps_momentum(base) {
        added = restore_momentum(base.index, whole, energy.momentum, shown, starts_step, ends_step);
    }
    let resumed = ledger.xy + vec2f(inner_energy(base, energy) * (1.0 - shown * shown), 0.0);
    let entry = select(vec2f(added_by_move(base, energy, ledger.z), shown), resumed, starts_step);
    work::store(base.index, fields::LEDGER, vec4f(entry + vec2f(added, 0.0), 0.0, 1.0));
}

fn take_correction(segment: model::Segment) {
    if keeps_momentum(segment) {
        let correction = work::motion(segment.base, fields::CORRECTION);
        work::add_motion(segment.index, work::VELOCITY, node::velocity_at(correction, work::vector(segment.index, work::ORIGIN)));
    }
}

// `gain` is the segment's change of velocity in a sweep. Its velocity and its base's must already include theirs.
fn note_gain(totals: ptr<function, Gains>, segment: model::Segment, gain: node::Motion) {
    let index = segment.index;
    (*totals).energy = with_segment((*totals).energy, segment);
    // Inertia that is added for tension comes and goes, so the work of its torque would pump a whipping chain.
    let mean_spin = work::motion(index, work::VELOCITY).angular - 0.5 * gain.angular;
    (*totals).work -= work::load(index, fields::ADDED).y * dot(gain.angular, mean_spin);
    if model::has(segment, model::HAS_BODY) {
        let bias = work::motion(index, fields::BIAS);
        let at_center = fields::at_center(index, gain);
        (*totals).work += spatial::inner(bias, spatial::plus_scaled(relative_velocity(segment), at_center, -0.5));
        if keeps_momentum(segment) {
            (*totals).push = node::add((*totals).push, spatial::impulse_about(work::motion(index, fields::PUSH), fields::center(index)));
            (*totals).bias += bias.linear;
            (*totals).gained_momentum += work::load(index, work::ARM).w * at_center.linear;
        }
    }
}

// Updates LEDGER after a sweep. If the joints are about to move, it finds the scale for the velocities.
fn close_ledger(base: model::Segment, totals: Gains, before_move: bool) {
    let index = base.index;
    var ledger = work::load(index, fields::LEDGER);
    // The velocity-dependent impulses should undo what the last move added.
    var excess = ledger.x + totals.work;
    if keeps_momentum(base) {
        let whole = work::load(index, fields::WHOLE);
        work::store_motion(index, fields::WHOLE_PUSH, spatial::impulse_about(totals.push, -whole.xyz));
        excess -= dot(totals.bias, totals.energy.momentum - 0.5 * totals.gained_momentum) / whole.w;
    }
    let energy = inner_energy(base, totals.energy);
    let loads = totals.energy.loads;
    let is_known = ledger.y != 0.0 && is_closed(base);
    let applies = before_move && is_known && abs(excess) > ENERGY_ROUNDING * (energy + loads.y) && energy > 0.0;
    let scale = select(1.0, sqrt(clamp(1.0 - excess / energy, 0.0, MOST_ENERGY_GAIN)), applies);
    work::store(index, fields::LEDGER, vec4f(ledger.xy, energy + loads.x - loads.z, scale));
}

// The velocity of a floating tree's centre of mass, after a sweep.
fn center_velocity(base: u32) -> vec3f {
    return (work::vector(base, fields::MOMENTUM) + work::vector(base, fields::WHOLE_PUSH)) / work::load(base, fields::WHOLE).w;
}
