// Projected Gauss-Seidel over an evaluation's axes and blocks, with Nesterov's momentum and the adaptive restart of
// O'Donoghue and Candès. Each environment stops on its own residual, which keeps it independent of the others.
import package::plan;
import package::multibody::{axes, blocks, lanes, model, work};
import package::multibody::model::unrolled;

// Sweeps end when each visit changes its own impulse by less than the first share, apart from changes that together
// are less than the second share of all impulses. Both are in the norm of energy.
const OWN_TOLERANCE = 3e-3f;
const SHARED_TOLERANCE = 1e-3f;
// With more blocks than this, both shrink in proportion: in a long chain of contacts, a sweep changes little of the error.
const FEW_BLOCKS = 32.0f;

// What the sweeps of one evaluation run over.
struct Counts {
    blocks: u32,
    axes: u32,
    // The blocks that it has found, whether or not they fit.
    needed: u32,
}

struct Pace {
    // Sweeps since the momentum was last dropped.
    run: f32,
    // The energy of what the last one changed.
    change: f32,
    has_converged: bool,
}

fn is_solved(segment: model::Segment) -> bool {
    return model::has_freedom(segment) && (!plan::UNROLLED || model::has(segment, model::REACHED) || plan::DRIVES || plan::BALL_LIMITS);
}

// Carries the whitened rates on by a share of what the last sweep changed. Each visit does the same for its impulses.
fn extrapolate(momentum: f32, is_first: bool) {
    for (var index = lanes::first(); unrolled(index < model::segment_count()); index += plan::LANES) {
        if is_solved(model::segment(index)) {
            let now = work::whitened(index);
            let ahead = now + momentum * (now - select(work::load(index, work::EARLIER).x, now, is_first));
            work::store(index, work::EARLIER, vec4f(now, ahead, 0.0, 0.0));
            work::store_whitened(index, ahead);
        }
    }
    lanes::sync();
}

// Whether the sweep has pushed against the way that the rates are going.
fn has_overshot() -> bool {
    var sum = 0.0;
    for (var index = lanes::first(); unrolled(index < model::segment_count()); index += plan::LANES) {
        if is_solved(model::segment(index)) {
            let changes = work::whitened(index) - work::load(index, work::EARLIER).xy;
            sum += changes.x * changes.y;
        }
    }
    return lanes::sum(vec4f(sum)).x < 0.0;
}

// A visit's change beyond its own tolerance, its impulse, and its whole change.
fn excess(energies: vec2f, strictness: f32) -> vec3f {
    let impulse = energies.y * strictness * strictness;
    return vec3f(max(energies.x - OWN_TOLERANCE * OWN_TOLERANCE * impulse, 0.0), impulse, energies.x);
}

// Sweep 0 only applies the impulses that the rows start with.
fn sweep(all: Counts, number: u32, pace: Pace) -> Pace {
    let warming = number == 0u;
    // An environment that has converged may share its barriers with one that has not.
    let counts = select(vec2u(all.axes, all.blocks), vec2u(), plan::LANES > 1u && pace.has_converged);
    let momentum = select(max(pace.run - 1.0, 0.0) / (pace.run + 2.0), 0.0, pace.has_converged);
    extrapolate(momentum, warming);
    let strictness = FEW_BLOCKS / max(f32(all.blocks), FEW_BLOCKS);
    var sums = vec3f();
    @if(unrolled) {
        for (var axis = 0u; unrolled(axis < model::header().axis_count && (plan::DRIVES || plan::BALL_LIMITS)); axis++) {
            if plan::DRY_FRICTION || axes::has_row(axis) {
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
    let end = lanes::most(counts.y);
    for (var block = 0u; block < end; block++) {
        sums += excess(blocks::visit(block, block < counts.y, warming, momentum), strictness);
    }
    lanes::sync();
    // Sweeps go one way, so in a tall stack the error travels in waves. Momentum feeds those without ever overshooting.
    let grows = pace.run > 1.0 && sums.z > pace.change;
    let run = select(pace.run + 1.0, 0.0, has_overshot() || warming || grows);
    return Pace(run, sums.z, !warming && !(sums.x > SHARED_TOLERANCE * SHARED_TOLERANCE * sums.y));
}
