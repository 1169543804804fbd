//! The smallest primitive of a kind that holds a model.
//!
//! A model's vertices lie on the surface that it stands for, so this gives the true sizes however coarse the mesh.
//! Matching the inertia would shrink a twelve-sided wheel by over 2%, and be misled by its spokes.

use super::outline::Outline;
use super::primitive::{Kind, Primitive, Step};
use glam::{DMat3, DQuat, DVec3, dvec3};

/// How many of the smallest first guesses are refined. The volume has many local minima among rotations.
const STARTS: usize = 3;
/// The cost of leaving points outside, in stages. A soft start slides over the facets of the mesh.
const STIFFNESSES: [f64; 5] = [1e1, 3e2, 1e4, 3e5, 1e7];
const MOST_STEPS: usize = 25;
/// The search works on a sample, which the points that it left out join in up to this many rounds.
const MOST_ROUNDS: usize = 16;
const ADDED_EACH_ROUND: usize = 24;
/// An excess or a share of volume that is not worth more work.
const NEGLIGIBLE: f64 = 1e-4;

pub fn smallest(kind: Kind, outline: &Outline) -> Primitive {
    let mut sample = outline.sample.clone();
    let mut starts = Vec::from_iter(frames(kind, outline).into_iter().map(|frame| guess(kind, frame, &sample)));
    starts.sort_by(|a, b| a.volume().total_cmp(&b.volume()));
    starts.dedup_by(|later, kept| later.volume() < kept.volume() * (1.0 + NEGLIGIBLE));
    let first = starts[0];
    let refined = starts.iter().take(STARTS).map(|&start| shrink(start, &sample, &STIFFNESSES).around(&sample));
    let mut current = refined.fold(first, smaller);
    let mut best = smaller(first.around(&outline.points), current.around(&outline.points));
    for _ in 0..MOST_ROUNDS {
        let excess = current.excess();
        let outside = outline.points.iter().map(|point| (excess(point).into_iter().fold(0.0, f64::max), *point));
        let mut outside = Vec::from_iter(outside.filter(|(excess, _)| *excess > NEGLIGIBLE));
        if outside.is_empty() {
            break;
        }
        // The worst ones crowd together, so take a spread from the worst down.
        outside.sort_by(|a, b| b.0.total_cmp(&a.0));
        sample.extend(outside.iter().step_by(outside.len().div_ceil(ADDED_EACH_ROUND)).map(|(_, point)| point));
        current = shrink(current, &sample, &STIFFNESSES[1..]);
        best = smaller(best, current.around(&outline.points));
    }
    best
}

/// The first, unless the second is clearly smaller: a guess that is exact should stay so.
fn smaller(first: Primitive, second: Primitive) -> Primitive {
    if second.volume() < first.volume() * (1.0 - NEGLIGIBLE) { second } else { first }
}

fn frames(kind: Kind, outline: &Outline) -> Vec<DQuat> {
    let axes = &outline.axes;
    let frame = |up: DVec3, side: DVec3| {
        let side = side.reject_from_normalized(up).normalize();
        DQuat::from_mat3(&DMat3::from_cols(side, up, side.cross(up))).normalize()
    };
    let along = |up: DVec3| frame(up, up.any_orthonormal_vector());
    match kind {
        Kind::Ball => vec![DQuat::IDENTITY],
        Kind::Ellipsoid => vec![DQuat::IDENTITY, DQuat::from_mat3(&outline.principal).normalize()],
        Kind::Capsule | Kind::Cylinder => axes.iter().map(|&up| along(up)).collect(),
        Kind::Cone => axes.iter().flat_map(|&up| [along(up), along(-up)]).collect(),
        Kind::Cuboid => {
            let pairs = axes.iter().enumerate().flat_map(|(at, &up)| axes[..at].iter().map(move |&side| (up, side)));
            pairs.filter(|(up, side)| up.dot(*side).abs() < 0.9).map(|(up, side)| frame(up, side)).collect()
        }
    }
}

/// From the points' bounds in a frame. The origin is the hull's centroid, which lies on the axis of a round shape.
fn guess(kind: Kind, rotation: DQuat, points: &[DVec3]) -> Primitive {
    let to_frame = DMat3::from_quat(rotation.inverse());
    let (mut low, mut high, mut radius) = (DVec3::MAX, DVec3::MIN, 0.0_f64);
    for point in points.iter().map(|&point| to_frame * point) {
        (low, high, radius) = (low.min(point), high.max(point), radius.max(point.x.hypot(point.z)));
    }
    let (middle, half) = ((high + low) / 2.0, (high - low) / 2.0);
    let (center, size) = match kind {
        Kind::Ball => (DVec3::ZERO, DVec3::splat(radius)),
        Kind::Cuboid | Kind::Ellipsoid => (middle, half),
        Kind::Capsule => (middle * DVec3::Y, dvec3(radius, (half.y - radius).max(0.01 * radius), radius)),
        Kind::Cylinder | Kind::Cone => (middle * DVec3::Y, dvec3(radius, half.y, radius)),
    };
    Primitive { kind, center: rotation * center, rotation, size }.around(points)
}

/// Levenberg-Marquardt on the logarithm of the volume plus a quadratic penalty for the points outside.
fn shrink(mut current: Primitive, points: &[DVec3], stiffnesses: &[f64]) -> Primitive {
    for &stiffness in stiffnesses {
        let cost = |primitive: &Primitive| {
            let (excess, mut sum) = (primitive.excess(), 0.0);
            for [a, b, c] in points.iter().map(excess) {
                sum += a.max(0.0).powi(2) + b.max(0.0).powi(2) + c.max(0.0).powi(2);
            }
            primitive.volume().ln() + stiffness / 2.0 * sum
        };
        let (mut least, mut damping) = (cost(&current), 1.0);
        for _ in 0..MOST_STEPS {
            let (curvature, slope) = linearise(current, points, stiffness);
            let better = (0..12).find_map(|_| {
                let next = current.stepped(&descent(curvature, slope, damping));
                let cost = cost(&next);
                let is_better = cost.is_finite() && cost < least;
                damping *= if is_better { 0.25 } else { 6.0 };
                is_better.then_some((next, cost))
            });
            let Some((next, cost)) = better else { break };
            let gain = least - cost;
            (current, least) = (next, cost);
            if gain < 1e-3 / stiffness.min(1e4) {
                break;
            }
        }
    }
    current
}

/// The cost's Gauss-Newton matrix and its gradient, by differences.
fn linearise(primitive: Primitive, points: &[DVec3], stiffness: f64) -> ([Step; 9], Step) {
    const NUDGE: f64 = 1e-7;
    let (mut curvature, mut slope) = ([[0.0; 9]; 9], [0.0; 9]);
    let freedoms = primitive.kind.freedoms();
    let nudged = Vec::from_iter(freedoms.iter().map(|&freedom| {
        let nudged = primitive.stepped(&std::array::from_fn(|at| if at == freedom { NUDGE } else { 0.0 }));
        slope[freedom] = (nudged.volume() / primitive.volume()).ln() / NUDGE;
        (freedom, nudged.excess())
    }));
    let own = primitive.excess();
    for point in points {
        for (part, &excess) in own(point).iter().enumerate().filter(|(_, excess)| **excess > 0.0) {
            let mut row = [0.0; 9];
            for (freedom, nudged) in &nudged {
                row[*freedom] = (nudged(point)[part] - excess) / NUDGE;
            }
            for &i in freedoms {
                slope[i] += stiffness * excess * row[i];
                for &j in freedoms {
                    curvature[i][j] += stiffness * row[i] * row[j];
                }
            }
        }
    }
    (curvature, slope)
}

/// Solves `(matrix + damping) step = -slope`. The sum is positive definite, so elimination needs no pivoting.
fn descent(mut matrix: [Step; 9], slope: Step, damping: f64) -> Step {
    let mut step = slope.map(|part| -part);
    (0..9).for_each(|at| matrix[at][at] += damping);
    for pivot in 0..9 {
        let pivot_row = matrix[pivot];
        for (at, row) in matrix.iter_mut().enumerate().filter(|(at, _)| *at != pivot) {
            let factor = row[pivot] / pivot_row[pivot];
            (pivot..9).for_each(|column| row[column] -= factor * pivot_row[column]);
            step[at] -= factor * step[pivot];
        }
    }
    std::array::from_fn(|at| step[at] / matrix[at][at])
}
