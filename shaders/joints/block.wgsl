// The block solver of a joint's six constraint rows, by Gaussian elimination. The locked rows are eliminated first, so
// that each free row sees the inertia that it really moves. Solved one at a time, they would leave a motor sagging.
import package::state::spatial;
import package::state::node::{add, Motion, Response};

struct Block {
    response: Response,
    // For a free row, its rate. For a locked one, the velocity error that is left.
    rates: Motion,
    // The impulses that the rows have been given in this visit.
    impulses: Motion,
}

// What back-substitution needs to find a locked row's impulse, once those of all rows eliminated later are known.
struct Pivot {
    column: Motion,
    impulse: f32,
}

alias Pivots = array<Pivot, 6>;

// A row whose inverse effective mass is not above `least` is redundant, and lets go of its impulse in `held`.
fn eliminate(block: ptr<function, Block>, form: u32, row: u32, least: f32, held: Motion) -> Pivot {
    if (form & (1u << row)) == 0u {
        return Pivot();
    }
    let column = spatial::column((*block).response, row);
    let compliance = spatial::component(column, row);
    let mass = select(0.0, 1.0 / compliance, compliance > least);
    let impulse = select(-spatial::component(held, row), -spatial::component((*block).rates, row) * mass, compliance > least);
    (*block).rates = add((*block).rates, spatial::scale(column, impulse));
    (*block).response = spatial::plus_outer((*block).response, column, spatial::scale(column, -mass));
    return Pivot(spatial::scale(column, mass), impulse);
}

fn substitute(block: ptr<function, Block>, row: u32, pivot: Pivot) {
    let impulse = pivot.impulse - spatial::inner(pivot.column, (*block).impulses);
    (*block).impulses = add((*block).impulses, spatial::scale(spatial::unit(row), impulse));
}

// `least.x` is for the linear rows, and `least.y` for the angular ones. The angular rows go first: with them held, a
// small body on a long arm is no longer ill-conditioned.
fn eliminate_all(block: ptr<function, Block>, form: u32, least: vec2f, held: Motion) -> Pivots {
    let p5 = eliminate(block, form, 5u, least.y, held);
    let p4 = eliminate(block, form, 4u, least.y, held);
    let p3 = eliminate(block, form, 3u, least.y, held);
    let p2 = eliminate(block, form, 2u, least.x, held);
    let p1 = eliminate(block, form, 1u, least.x, held);
    return Pivots(eliminate(block, form, 0u, least.x, held), p1, p2, p3, p4, p5);
}

fn substitute_all(block: ptr<function, Block>, pivots: Pivots) {
    substitute(block, 0u, pivots[0]);
    substitute(block, 1u, pivots[1]);
    substitute(block, 2u, pivots[2]);
    substitute(block, 3u, pivots[3]);
    substitute(block, 4u, pivots[4]);
    substitute(block, 5u, pivots[5]);
}

// Gives the free rows an impulse, with the locked ones following.
fn push(block: ptr<function, Block>, impulse: Motion) {
    (*block).rates = add((*block).rates, spatial::apply((*block).response, impulse));
    (*block).impulses = add((*block).impulses, impulse);
}
