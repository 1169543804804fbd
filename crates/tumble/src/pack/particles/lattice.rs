//! Sums of the fluid's SPH kernel on a cubic lattice at rest. They calibrate density, walls, viscosity and tension.

use glam::{IVec3, Vec3};
use tumble_shaders::contract::Lattice;

/// Neighbours that are nearer than this share of the spacing repel, so that surface tension does not crush a drop's
/// skin.
const TENSION_CORE: f32 = 0.75;

pub fn constants(spacing: f32, range: f32, planar: bool) -> Lattice {
    let (step, dimensions) = (spacing / range, if planar { 2.0 } else { 3.0 });
    let span = step.recip() as i32;
    let side = 2 * span + 1;
    let nodes = (0..side.pow(3)).map(|at| IVec3::new(at % side, at / side % side, at / (side * side)) - span);
    // The offsets of the neighbours, in units of the kernel's range.
    let neighbours: Vec<Vec3> = nodes
        .filter(|node| *node != IVec3::ZERO && (!planar || node.z == 0))
        .map(|node| node.as_vec3() * step)
        .filter(|offset| offset.length() < 1.0)
        .collect();
    let sum = |term: &dyn Fn(Vec3, f32) -> f32| neighbours.iter().map(|&at| term(at, at.length())).sum::<f32>();
    let (kernel, slope) = (|q: f32| (1.0 - q).powi(3), |q: f32| 3.0 * (1.0 - q).powi(2));

    let wall_sum = sum(&|at, q| if at.y > 0.0 { kernel(q) } else { 0.0 });
    // A mirror image recedes twice as fast as the gap grows.
    let wall_slope = 2.0 * sum(&|at, q| slope(q) * at.y.max(0.0) / q);
    let wall_lever =
        |axis: Vec3| sum(&|at, q| if at.y > 0.0 { slope(q) * at.dot(axis).powi(2) / q } else { 0.0 }) / wall_slope;

    // Surface tension pulls neighbours in the outermost layer together. This is its pull across a line in that layer.
    let core = TENSION_CORE * step;
    let bell = |q: f32| 4.0 * (q - core) * (1.0 - q) / (1.0 - core).powi(2);
    let across = sum(&|at, q| if at.y == 0.0 && at.x > 0.0 { bell(q) * at.x * at.x / (q * step) } else { 0.0 });
    Lattice {
        rest_sum: sum(&|_, q| kernel(q)),
        rest_slopes: sum(&|_, q| slope(q).powi(2)),
        wall_sum,
        wall_range: 3.0 * wall_sum / wall_slope * range,
        wall_lever_across: wall_lever(Vec3::Y),
        wall_lever_along: wall_lever(Vec3::X),
        laplacian: 2.0 * dimensions / (range * range * sum(&|_, q| kernel(q) * q * q)),
        sensitivity: sum(&|_, q| slope(q) * q) / dimensions,
        tension_force: spacing.powf(dimensions - 2.0) / across,
        tension_core: core,
    }
}
