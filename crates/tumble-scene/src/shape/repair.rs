//! Welds a mesh's vertices and drops the triangles that add nothing.
//!
//! What stays keeps its order and its bits, and the tolerance can only shrink, so a second pass finds nothing to do.

use super::bounds::{Bounds, ROUNDING};
use glam::{DVec3, Vec3};
use std::collections::HashMap;

/// The width of a cell of the welding grid, in tolerances. Most vertices then look in one cell only.
const CELL: f64 = 16.0;
const NONE: u32 = u32::MAX;

pub struct Cleaned {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// The place that each triangle had.
    pub sources: Vec<u32>,
    pub is_two_sided: bool,
}

/// The distance within which two points of a mesh are one.
pub fn tolerance(bounds: Bounds) -> f64 {
    4.0 * ROUNDING * bounds.size().max_element()
}

/// `None` if no triangle is left. The indices must be in range.
pub fn clean(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Option<Cleaned> {
    let used = used(vertices.len(), triangles);
    let bounds = Bounds::of(used.iter().map(|&vertex| vertices[vertex]));
    let tolerance = Some(tolerance(bounds)).filter(|&tolerance| tolerance > 0.0)?;
    let welded = weld(vertices, &used, bounds.min, tolerance);
    let has_area = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| vertices[corner as usize].as_dvec3());
        let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
        // Half the tolerance, so that the smallest triangles that welding spares stay.
        (b - a).cross(c - a).length_squared() > 0.25 * tolerance * tolerance * longest
    };
    let triangles = triangles.iter().map(|corners| corners.map(|corner| welded[corner as usize]));
    let (mut triangles, mut sources): (Vec<_>, Vec<u32>) = triangles.zip(0..).filter(|own| has_area(&own.0)).unzip();
    let is_two_sided = drop_repeats(&mut triangles, &mut sources);

    let (used, mut places) = (self::used(vertices.len(), &triangles), welded);
    used.iter().enumerate().for_each(|(place, &vertex)| places[vertex] = place as u32);
    triangles.as_flattened_mut().iter_mut().for_each(|corner| *corner = places[*corner as usize]);
    let vertices = used.iter().map(|&vertex| vertices[vertex]).collect();
    (!triangles.is_empty()).then_some(Cleaned { vertices, triangles, sources, is_two_sided })
}

fn used(count: usize, triangles: &[[u32; 3]]) -> Vec<usize> {
    let mut is_used = vec![false; count];
    triangles.as_flattened().iter().for_each(|&corner| is_used[corner as usize] = true);
    (0..count).filter(|&vertex| is_used[vertex]).collect()
}

/// For each used vertex, an earlier one that is near it and stays, or else itself.
fn weld(vertices: &[Vec3], used: &[usize], origin: DVec3, tolerance: f64) -> Vec<u32> {
    let cell = |point: DVec3| ((point - origin) / (CELL * tolerance) + 0.5).as_u64vec3();
    let key = |x: u64, y: u64, z: u64| x << 42 | y << 21 | z;
    // The vertices that stay are chained, cell by cell.
    let (mut last_in, mut earlier) = (HashMap::<u64, u32>::new(), vec![NONE; vertices.len()]);
    let mut welded = vec![NONE; vertices.len()];
    for &vertex in used {
        let point = vertices[vertex].as_dvec3();
        let (low, high) = (cell(point - tolerance), cell(point + tolerance));
        let near_in = |key: u64| {
            let before = |&other: &u32| Some(earlier[other as usize]).filter(|&before| before != NONE);
            std::iter::successors(last_in.get(&key).copied(), before)
                .find(|&other| vertices[other as usize].as_dvec3().distance_squared(point) <= tolerance * tolerance)
        };
        let near = (low.x..=high.x)
            .find_map(|x| (low.y..=high.y).find_map(|y| (low.z..=high.z).find_map(|z| near_in(key(x, y, z)))));
        welded[vertex] = near.unwrap_or_else(|| {
            let own = cell(point);
            earlier[vertex] = last_in.insert(key(own.x, own.y, own.z), vertex as u32).unwrap_or(NONE);
            vertex as u32
        });
    }
    welded
}

/// Keeps the first triangle on each three vertices. Returns whether any came with both windings.
fn drop_repeats(triangles: &mut Vec<[u32; 3]>, sources: &mut Vec<u32>) -> bool {
    let keyed = triangles.iter().zip(0u32..).map(|(&(mut corners), index)| {
        corners.sort_unstable();
        (corners, index)
    });
    let mut keyed = Vec::from_iter(keyed);
    keyed.sort_unstable();
    let rises = |index: u32| {
        let [a, b, c] = triangles[index as usize];
        (a < b) ^ (b < c) ^ (c < a)
    };
    let (mut is_repeat, mut has_both) = (vec![false; triangles.len()], false);
    for pair in keyed.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
        is_repeat[pair[1].1 as usize] = true;
        has_both |= rises(pair[0].1) != rises(pair[1].1);
    }
    let kept = triangles.iter().zip(&*sources).zip(is_repeat).filter(|(_, is_repeat)| !is_repeat);
    (*triangles, *sources) = kept.map(|((&corners, &source), _)| (corners, source)).unzip();
    has_both
}
