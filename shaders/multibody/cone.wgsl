// Solves one block of rows by itself, touching no memory: a contact in its pyramidal or elliptic friction cone, or
// three rows of an equality. The first row is the normal. Each other row has been scaled by its coefficient of
// friction, so that the cone is |x| <= n.
import package::variant;
import package::state::manifold::reciprocal;
import package::trees::model::unrolled;

const ROWS = variant::BLOCK_DIMENSIONS;
const PRODUCTS = ROWS * (ROWS + 1u) / 2u;
// A pyramid has an impulse along each edge, (1, 1) and (1, -1) for each row after the first.
const IMPULSES = select(2u * (ROWS - 1u), ROWS, variant::ELLIPTIC);

// Special values of `Block::frictions`: the impulses have no bounds; or only the first row acts, between two bounds.
const EQUALITY = -1.0f;
const BOUNDED = -2.0f;

// Rounding leaves a pivot no less than this share of its diagonal.
const LEAST_PIVOT_SHARE = 1e-6f;
const EDGE_PASSES = 2u;
// Newton's method ends after this many steps, or with a step whose square is this share of the normal impulse's square.
const SLIDING_PASSES = 5u;
const SLIDING_TOLERANCE = 1e-2f;

alias Vector = array<f32, ROWS>;
// The lower triangle of a symmetric matrix.
alias Matrix = array<f32, PRODUCTS>;
alias Impulses = array<f32, IMPULSES>;

struct Block {
    // The inverse effective mass, J M^-1 J'.
    response: Matrix,
    goal: Vector,
    // The regulariser (MuJoCo's R) of the normal, and of every other row. A BOUNDED block has its upper bound in
    // `give.y`, and its lower bound in `goal[1]`.
    give: vec2f,
    // How many rows of friction are in use, at least 1; or EQUALITY or BOUNDED.
    frictions: f32,
}

fn at(row: u32, column: u32) -> u32 {
    return select(column * (column + 1u) / 2u + row, row * (row + 1u) / 2u + column, row >= column);
}

fn times(m: Matrix, v: Vector) -> Vector {
    var product = Vector();
    for (var row = 0u; unrolled(row < ROWS); row++) {
        for (var column = 0u; unrolled(column < ROWS); column++) {
            product[row] += m[at(row, column)] * v[column];
        }
    }
    return product;
}

fn plus(a: Vector, b: Vector, factor: f32) -> Vector {
    var sum = a;
    for (var row = 0u; unrolled(row < ROWS); row++) {
        sum[row] += factor * b[row];
    }
    return sum;
}

// The dot product over the rows from `first` on.
fn inner(a: Vector, b: Vector, first: u32) -> f32 {
    var sum = 0.0;
    for (var row = first; unrolled(row < ROWS); row++) {
        sum += a[row] * b[row];
    }
    return sum;
}

fn either(a: Vector, b: Vector, second: bool) -> Vector {
    var chosen = a;
    for (var row = 0u; unrolled(row < ROWS); row++) {
        chosen[row] = select(a[row], b[row], second);
    }
    return chosen;
}

// Adds to the normal's diagonal, and to every other.
fn widened(m: Matrix, added: vec2f) -> Matrix {
    var sum = m;
    for (var row = 0u; unrolled(row < ROWS); row++) {
        sum[at(row, row)] += select(added.y, added.x, row == 0u);
    }
    return sum;
}

// Solves `matrix` x = `right` by an LDL' factorisation.
fn solved(matrix: Matrix, right: Vector) -> Vector {
    var m = matrix;
    var x = right;
    var pivots = Vector();
    for (var left = ROWS; unrolled(left > 0u); left--) {
        let row = left - 1u;
        pivots[row] = reciprocal(max(m[at(row, row)], LEAST_PIVOT_SHARE * matrix[at(row, row)]));
        for (var a = 0u; unrolled(a < row); a++) {
            let share = m[at(row, a)] * pivots[row];
            x[a] -= share * x[row];
            for (var b = 0u; unrolled(b <= a); b++) {
                m[at(a, b)] -= share * m[at(row, b)];
            }
        }
    }
    for (var row = 0u; unrolled(row < ROWS); row++) {
        for (var a = 0u; unrolled(a < row); a++) {
            x[row] -= m[at(row, a)] * x[a];
        }
        x[row] *= pivots[row];
    }
    return x;
}

// The impulse along each row.
fn net(impulses: Impulses) -> Vector {
    var sum = Vector();
    for (var row = 0u; unrolled(row < ROWS); row++) {
        if variant::ELLIPTIC {
            sum[row] = impulses[row];
        } else if row > 0u {
            sum[0] += impulses[2u * row - 2u] + impulses[2u * row - 1u];
            sum[row] = impulses[2u * row - 2u] - impulses[2u * row - 1u];
        }
    }
    return sum;
}

// If every edge bears load, one linear solve is exact. Otherwise the edges take turns, by projected Gauss-Seidel.
fn in_pyramid(block: Block, old: Impulses, error: Vector) -> Impulses {
    let before = net(old);
    var residual = plus(error, before, -block.give.y);
    residual[0] = error[0] - block.give.x * before[0];
    let stuck = plus(before, solved(widened(block.response, block.give), residual), 1.0);
    let is_equality = block.frictions == EQUALITY;
    let count = select(block.frictions, 2.0, is_equality);
    let share = stuck[0] / count;
    var next = old;
    var fits = true;
    for (var row = 1u; unrolled(row < ROWS); row++) {
        let half = select(0.0, 0.5, f32(row) <= count);
        next[2u * row - 2u] = half * (share + stuck[row]);
        next[2u * row - 1u] = half * (share - stuck[row]);
        fits &= abs(stuck[row]) <= share;
    }
    if !fits && !is_equality {
        next = old;
        var left = error;
        let give = 2.0 * block.give.y;
        for (var turn = 0u; unrolled(turn < EDGE_PASSES * IMPULSES); turn++) {
            let edge = turn % IMPULSES;
            let row = 1u + edge / 2u;
            var direction = Vector();
            direction[0] = 1.0;
            direction[row] = select(1.0, -1.0, edge % 2u == 1u);
            let answer = times(block.response, direction);
            let mass = select(0.0, reciprocal(inner(direction, answer, 0u) + give), f32(row) <= count);
            let change = max((inner(direction, left, 0u) - give * next[edge]) * mass, -next[edge]);
            next[edge] += change;
            left = plus(left, answer, -change);
        }
    }
    return next;
}

// The best impulse on the ray of the cone's surface that has the direction of friction of `toward`.
fn along_line(whole: Matrix, unpushed: Vector, toward: Vector) -> Vector {
    var line = plus(Vector(), toward, inverseSqrt(max(inner(toward, toward, 1u), 1e-36)));
    line[0] = 1.0;
    return plus(Vector(), line, max(inner(line, unpushed, 0u), 0.0) * reciprocal(inner(line, times(whole, line), 0u)));
}

// One step of Newton's method over the surface of the cone, from a point on it.
fn slid(whole: Matrix, unpushed: Vector, impulse: Vector) -> Vector {
    let residual = plus(unpushed, times(whole, impulse), -1.0);
    var outward = plus(Vector(), impulse, reciprocal(impulse[0]));
    outward[0] = -1.0;
    // The surface curves round the cone's axis, and the slip presses the impulse against it.
    let curvature = sqrt(inner(residual, residual, 1u)) * reciprocal(impulse[0]);
    var hessian = whole;
    for (var row = 1u; unrolled(row < ROWS); row++) {
        for (var column = 1u; unrolled(column <= row); column++) {
            hessian[at(row, column)] += curvature * (f32(row == column) - outward[row] * outward[column]);
        }
    }
    let free = solved(hessian, residual);
    let across = solved(hessian, outward);
    return plus(plus(impulse, free, 1.0), across, -inner(outward, free, 0u) * reciprocal(inner(outward, across, 0u)));
}

// If the contact sticks, one linear solve is exact. Otherwise it parts, or its impulse is on the surface of the cone.
fn in_ellipse(block: Block, old: Impulses, error: Vector) -> Impulses {
    let whole = widened(block.response, block.give);
    let before = net(old);
    // The error if there were no impulse at all.
    let unpushed = plus(error, times(block.response, before), 1.0);
    var impulse = plus(before, solved(whole, plus(unpushed, times(whole, before), -1.0)), 1.0);
    let sticks = sqrt(inner(impulse, impulse, 1u)) <= impulse[0] || block.frictions == EQUALITY;
    let parts = unpushed[0] + sqrt(inner(unpushed, unpushed, 1u)) <= 0.0;
    if !sticks && !parts {
        var toward = either(impulse, before, before[0] > 0.0 && inner(before, before, 1u) > 0.8 * before[0] * before[0]);
        var passes = 0u;
        var is_done = false;
        loop {
            // If the ray of `toward` takes no load, use the ray against the slip, which always takes some.
            let takes_load = unpushed[0] * sqrt(inner(toward, toward, 1u)) + inner(toward, unpushed, 1u) > 0.0;
            let last = impulse;
            impulse = along_line(whole, unpushed, either(unpushed, toward, takes_load));
            let change = plus(impulse, last, -1.0);
            is_done = passes == SLIDING_PASSES || (passes != 0u && inner(change, change, 0u) <= SLIDING_TOLERANCE * impulse[0] * impulse[0]);
            if !is_done {
                toward = slid(whole, unpushed, impulse);
            }
            passes++;
            continuing {
                break if is_done;
            }
        }
    }
    var next = old;
    for (var row = 0u; unrolled(row < ROWS); row++) {
        next[row] = select(impulse[row], 0.0, parts && !sticks);
    }
    return next;
}

fn within_bound(block: Block, old: Impulses, error: Vector) -> Impulses {
    let before = net(old)[0];
    let impulse = clamp(before + (error[0] - block.give.x * before) * reciprocal(block.response[0] + block.give.x), block.goal[1], block.give.y);
    var next = Impulses();
    next[0] = select(0.5, 1.0, variant::ELLIPTIC) * impulse;
    next[1] = impulse - next[0];
    return next;
}

// `error` is the goal less the change of rate so far.
fn solve(block: Block, old: Impulses, error: Vector) -> Impulses {
    if variant::GENERAL_JOINTS && block.frictions == BOUNDED {
        return within_bound(block, old, error);
    }
    if variant::ELLIPTIC {
        return in_ellipse(block, old, error);
    }
    return in_pyramid(block, old, error);
}
