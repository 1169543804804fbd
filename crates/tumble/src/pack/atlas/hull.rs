//! Packs a convex hull's record, with its cube map of support vertices, as `shaders/shapes/hull.wgsl` reads it.

use super::bvh::Bounds;
use super::{HEADER, LAYOUT, Quad, extend_with_words, quad};
use crate::Hull;
use crate::pack::geometry::{self, Geometry};
use glam::{DVec3, Vec3, Vec3Swizzles};
use tumble_shaders::contract::HullLayout;
use tumble_shaders::contract::hull::LAST;

const MOST_CELLS_A_SIDE: usize = 48;

/// The directions at the corners of a cell of the cube map, a little enlarged.
fn corners_of(cell: usize, side: usize) -> [DVec3; 4] {
    let (face, y, x) = (cell / (side * side), cell / side % side, cell % side);
    let edges = |at: usize| [at as f64 - 1e-3, at as f64 + 1.001].map(|edge| 2.0 * edge / side as f64 - 1.0);
    [0, 1, 2, 3].map(|corner| {
        let local = DVec3::new(edges(x)[corner % 2], edges(y)[corner / 2], if face % 2 == 0 { 1.0 } else { -1.0 });
        [local.zxy(), local.yzx(), local][face / 2]
    })
}

/// For each cell of the cube map, the vertices that may be the support point in one of its directions. A vertex is left
/// out if one neighbour lies further in all of them.
fn candidates(points: &[DVec3], neighbours: &[Vec<usize>], side: usize) -> Vec<Vec<usize>> {
    let (mut summit, mut seen_in) = (0, vec![usize::MAX; points.len()]);
    let of_cell = |cell| {
        let corners = corners_of(cell, side);
        let rise = |from: usize, to: usize, direction: DVec3| (points[to] - points[from]).dot(direction);
        let height = |vertex: usize| points[vertex].dot(corners[0] + corners[3]);
        while let Some(&higher) = neighbours[summit].iter().find(|&&next| height(next) > height(summit)) {
            summit = higher;
        }
        let is_outreached = |own: usize| {
            neighbours[own].iter().any(|&next| corners.iter().all(|&corner| rise(own, next, corner) > 0.0))
        };
        let (mut found, mut expanded) = (vec![summit], 0);
        seen_in[summit] = cell;
        while let Some(&vertex) = found.get(expanded) {
            for &next in &neighbours[vertex] {
                if std::mem::replace(&mut seen_in[next], cell) != cell && !is_outreached(next) {
                    found.push(next);
                }
            }
            expanded += 1;
        }
        found
    };
    (0..6 * side * side).map(of_cell).collect()
}

/// Appends a list whose last entry is marked.
fn extend_with_list(quads: &mut Vec<Quad>, entries: impl Iterator<Item = Quad>) {
    quads.extend(entries);
    quads.last_mut().into_iter().for_each(|last| last[3] |= LAST);
}

/// The planes come straight after the cube map, then the rings, the fans and the cells' lists.
pub fn pack(hull: &Hull, first_quad: u32) -> (Vec<Quad>, Geometry) {
    let bounds = Bounds::around(hull.vertices().iter().copied());
    let points = Vec::from_iter(hull.vertices().iter().map(|&vertex| (vertex - bounds.center()).as_dvec3()));
    let side = ((points.len() as f32 / 2.0).sqrt().ceil() as usize).min(MOST_CELLS_A_SIDE);
    let (mut fans, mut neighbours) = (vec![Vec::new(); points.len()], vec![Vec::new(); points.len()]);
    let (mut planes, mut rings) = (Vec::new(), Vec::new());
    let first_plane = first_quad + (HEADER + (6 * side * side).div_ceil(4)) as u32;
    let first_ring = first_plane + hull.faces().count() as u32;
    for face in hull.faces() {
        let edges = face.iter().zip(face.iter().cycle().skip(1)).map(|(&own, &next)| (own as usize, next as usize));
        let normal =
            edges.clone().map(|(own, next)| points[own].cross(points[next])).sum::<DVec3>().normalize_or_zero();
        let offset = edges.clone().map(|(own, _)| points[own].dot(normal)).fold(f64::MIN, f64::max);
        planes.push(quad(normal.as_vec3(), (offset as f32).to_bits()));
        for (place, (own, next)) in (0..).zip(edges) {
            neighbours[own].push(next);
            fans[own].push(quad(normal.as_vec3(), first_ring + rings.len() as u32));
            rings.push(quad(points[own].as_vec3(), place | (face.len() as u32) << 16));
        }
    }
    let layout = HullLayout {
        side: side as u32,
        face_count: planes.len() as u32,
        first_plane,
        corner_count: rings.len() as u32,
    };
    let mut lists = [planes, rings].concat();
    let mut start = |entries: &mut dyn Iterator<Item = Quad>| {
        let start = first_plane + lists.len() as u32;
        extend_with_list(&mut lists, entries);
        start
    };
    let fans = Vec::from_iter(fans.into_iter().map(|fan| start(&mut fan.into_iter())));
    let entry = |vertex: usize| quad(points[vertex].as_vec3(), fans[vertex]);
    let mut quads = vec![[0; 4]; HEADER];
    quads[LAYOUT] = bytemuck::cast(layout);
    let cells = candidates(&points, &neighbours, side).into_iter().map(|cell| start(&mut cell.into_iter().map(entry)));
    extend_with_words(&mut quads, cells);
    quads.extend(lists);
    let extent = points.iter().map(|point| point.length() as f32).fold(0.0, f32::max);
    (quads, Geometry::of_record(geometry::HULL, bounds.center(), bounds.half(), extent))
}

/// The radius of the largest ball about `center` that lies inside a packed hull. Other records have 0.
pub fn inner_radius(quads: &[Quad], geometry: &Geometry, center: Vec3) -> f32 {
    if geometry.shape != geometry::HULL {
        return 0.0;
    }
    let layout: HullLayout = bytemuck::cast(quads[LAYOUT]);
    let (side, faces) = (layout.side as usize, layout.face_count as usize);
    let planes = quads[HEADER + (6 * side * side).div_ceil(4)..][..faces].iter().map(|plane| plane.map(f32::from_bits));
    planes.map(|plane| plane[3] - Vec3::from_slice(&plane).dot(center)).fold(f32::INFINITY, f32::min)
}
