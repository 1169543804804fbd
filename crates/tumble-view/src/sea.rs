//! The mesh that waves are drawn on.

use tumble::glam::{Vec2, vec2};
use tumble::internal::{Triangles, Vertex};

/// The cells along a side, for one environment and for each of several.
const CELLS: [u32; 2] = [160, 32];
/// One environment's water reaches the horizon. Its middle cells have this share of their even width.
const FINEST: f32 = 0.04;

/// Cuts a plane's square into cells. A vertex has the width of its cell as its coordinates, so that waves can fade where cells
/// are too wide for them.
pub fn divided(plane: &Triangles, planar: bool, envs: u32) -> Triangles {
    let (cells, finest) = if envs == 1 { (CELLS[0], FINEST) } else { (CELLS[1], 1.0) };
    let cells = if planar { 8 * cells } else { cells };
    let graded = |line: u32| {
        let even = 2.0 * line as f32 / cells as f32 - 1.0;
        let width = (finest + 9.0 * (1.0 - finest) * even.powi(8)) * 2.0 / cells as f32;
        vec2(0.5 + 0.5 * even * (finest + (1.0 - finest) * even.powi(8)), width)
    };
    // A planar scene's water is seen edge on, so it needs only one row of cells.
    let rows = if planar { vec![Vec2::ZERO, Vec2::X] } else { (0..=cells).map(graded).collect() };
    let [a, b, c, d] = [0, 1, 2, 3].map(|corner| plane.vertices[corner].core);
    let vertex = |row: Vec2, column: Vec2| Vertex {
        core: a.lerp(b, row.x).lerp(d.lerp(c, row.x), column.x),
        coordinates: Vec2::splat(row.y.max(column.y)),
        ..plane.vertices[0]
    };
    Triangles::grid(
        rows.iter().flat_map(|&row| (0..=cells).map(move |own| vertex(row, graded(own)))).collect(),
        cells + 1,
    )
}
