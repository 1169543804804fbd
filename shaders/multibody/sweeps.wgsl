// Projected Gauss-Seidel over an evaluation's axes and blocks, with Nesterov's momentum and the adaptive restart of
// O'Donoghue and Candès. Each environment stops on its own residual, which keeps it independent of the others.
import package::variant;
import package::multibody::{axes, blocks, dedicated};
import package::trees::{lanes, model, work};
import package::trees::model::unrolled;

// Sweeps end when each visit changes its own impulse by less than the first share, apart from changes that together
// are less than the second share of all impulses. Both are in the norm of energy.
const OWN_TOLERANCE = 3e-3f;
const SHARED_TOLERANCE = 1e-3f;
// With more blocks than this, both tolerances shrink in proportion: in a long chain of contacts, a sweep changes little
// of the error.
const FEW_BLOCKS = 32.0f;
// With a stack of free bodies, the tolerances shrink to this share or less.
const STACK_STRICTNESS = 0.125f;
// In a tall stack the impulses cancel, and their errors are all that sets it swaying. So with many blocks or a stack, a
// sweep's change must also be under this share of the change of velocity, or down to the impulses' rounding.
const BALANCE_TOLERANCE = 1e-3f;
const ROUNDING = 1e-6f;
// Up to this many blocks form no chain in which momentum could feed waves. The momentum then builds up faster, to
// MOST_EAGER_MOMENTUM, and is kept until a sweep's change is MOST_EAGER_GROWTH times the least so far.
const MOST_EAGER_BLOCKS = 16u;
const MOST_EAGER_MOMENTUM = 0.95f;
const MOST_EAGER_GROWTH = 2.0f;

// What the sweeps of one evaluation run over.
struct Counts {
    blocks: u32,
    axes: u32,
    // The blocks that the evaluation has found, whether or not they fit.
    needed: u32,
    has_stacks: bool,
}

struct Pace {
    // Sweeps since the momentum was last dropped.
    run: f32,
    // The energy of the last sweep's change; its ratio to that of the sweep before; and the least in this run.
    change: f32,
    ratio: f32,
    least: f32,
    has_converged: bool,
}

fn is_solved(segment: model::Segment) -> bool {
    return model::has_freedom(segment) && (!variant::UNROLLED || model::has(segment, model::REACHED) || variant::DRIVES || variant::BALL_LIMITS);
}

// Carries the whitened rates on by a share of what the last sweep changed. Each visit does the same for its impulses.
fn extrapolate(momentum: f32, is_first: bool) {
    for (var index = lanes::first(); unrolled(index < model::segment_count()); index += variant::LANES) {
        if is_solved(model::segment(index)) {
            let now = work::whitened(index);
            let ahead = now + momentum * (now - select(work::load(index, work::EARLIER).x, now, is_first));
            work::store(index, work::EARLIER, vec4f(now, ahead, 0.0, 0.0));
            work::store_whitened(index, ahead);
        }
    }
    lanes::sync();
}

// How far the sweep has pushed along the way that the rates are going, which calls for a restart if it is negative; and
// the energy of the rates' whole change.
fn progress() -> vec2f {
    var sum = vec2f();
    for (var index = lanes::first(); unrolled(index < model::segment_count()); index += variant::LANES) {
        if is_solved(model::segment(index)) {
            let changes = work::whitened(index) - work::load(index, work::EARLIER).xy;
            sum += vec2f(changes.x * changes.y, work::whitened(index) * work::whitened(index));
        }
    }
    return lanes::sum(sum.xyxy).xy;
}

// Three energies of a visit: its change beyond its own tolerance, its impulse, and its whole change.
fn excess(energies: vec2f, strictness: f32) -> vec3f {
    let tolerance = OWN_TOLERANCE * strictness;
    return vec3f(max(energies.x - tolerance * tolerance * energies.y, 0.0), energies.yx);
}

// Takes the sums of `excess`, and the energy of the change of velocity.
fn is_close(sums: vec3f, motion: f32, strictness: f32) -> bool {
    let tolerance = SHARED_TOLERANCE * strictness;
    let is_balanced = strictness == 1.0 || !(sums.z > max(BALANCE_TOLERANCE * BALANCE_TOLERANCE * motion, ROUNDING * ROUNDING * sums.y));
    return is_balanced && !(sums.x > tolerance * tolerance * sums.y);
}

// Sweep 0 is the warm start: it only applies the impulses that the rows start with.
fn sweep(all: Counts, number: u32, pace: Pace) -> Pace {
    let warming = number == 0u;
    // An environment that has converged may share its barriers with one that has not.
    let counts = select(vec2u(all.axes, all.blocks), vec2u(), variant::LANES > 1u && pace.has_converged);
    let is_eager = all.blocks <= MOST_EAGER_BLOCKS;
    let of_nesterov = (pace.run - 1.0) / (pace.run + 2.0);
    let wanted = select(of_nesterov, min(max(of_nesterov, pace.ratio), MOST_EAGER_MOMENTUM), is_eager);
    let momentum = select(0.0, wanted, pace.run > 1.0 && !pace.has_converged);
    extrapolate(momentum, warming);
    let of_count = select(FEW_BLOCKS / f32(all.blocks), 1.0, f32(all.blocks) <= FEW_BLOCKS);
    let strictness = select(of_count, min(of_count, STACK_STRICTNESS), all.has_stacks);
    var sums = vec3f();
    @if(unrolled) {
        for (var axis = 0u; unrolled(axis < model::header().axis_count && (variant::DRIVES || variant::BALL_LIMITS)); axis++) {
            if variant::DRY_FRICTION || axes::has_row(axis) {
                sums += excess(axes::visit(model::axis(axis), warming, momentum), strictness);
            }
        }
    }
    @if(!unrolled) {
        let axis_end = lanes::most(counts.x);
        for (var place = 0u; place < axis_end; place++) {
            var axis = model::Axis();
            if place < counts.x {
                axis = model::axis(u32(work::of_axis(place, work::LISTED).x));
            }
            sums += excess(axes::visit(axis, warming, momentum), strictness);
        }
    }
    @if(dedicated) {
        for (var block = 0u; unrolled(block < variant::CACHED_BLOCKS); block++) {
            if dedicated::touches(block) {
                sums += excess(blocks::visit(block, true, warming, momentum), strictness);
            }
        }
    }
    @if(!dedicated) {
        let end = lanes::most(counts.y);
        for (var block = 0u; block < end; block++) {
            sums += excess(blocks::visit(block, block < counts.y, warming, momentum), strictness);
        }
    }
    lanes::sync();
    // Sweeps go one way, so in a tall stack the error travels in waves. Momentum feeds those without ever overshooting.
    let grows = pace.run > 1.0 && sums.z > select(pace.change, MOST_EAGER_GROWTH * pace.least, is_eager);
    let made = progress();
    let run = select(pace.run + 1.0, 0.0, made.x < 0.0 || warming || grows);
    let has_converged = (!warming && is_close(sums, made.y, strictness)) || number >= clamp(all.blocks, variant::SWEEPS_FOR_FEW, variant::MOST_SWEEPS);
    return Pace(run, sums.z, sums.z / max(pace.change, 1e-30), select(sums.z, min(pace.least, sums.z), pace.run > 0.0), has_converged);
}
