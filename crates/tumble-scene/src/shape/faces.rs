//! From a hull's triangles to its polygons and their true corners.

use super::quickhull::Facet;
use glam::DVec3;
use std::collections::BTreeMap;

/// Joins triangles that lie within `noise` of one plane, where they make a convex polygon.
pub fn merge(points: &[DVec3], facets: &[Facet], noise: f64) -> Vec<Vec<usize>> {
    let area = |facet: &Facet| {
        let [a, b, c] = facet.corners.map(|corner| points[corner]);
        (b - a).cross(c - a)
    };
    let areas = Vec::from_iter(facets.iter().map(area));
    // Large triangles know their planes best.
    let mut seeds = Vec::from_iter(0..facets.len());
    seeds.sort_by(|&a, &b| areas[b].length_squared().total_cmp(&areas[a].length_squared()));
    let (mut owners, mut faces) = (vec![None; facets.len()], Vec::new());
    for seed in seeds {
        if owners[seed].is_some() {
            continue;
        }
        owners[seed] = Some(seed);
        let origin = facets[seed].corners.iter().map(|&corner| points[corner]).sum::<DVec3>() / 3.0;
        let (mut members, mut sum, mut next) = (vec![seed], areas[seed], 0);
        while let Some(&member) = members.get(next) {
            for neighbor in facets[member].neighbors {
                let normal = sum.normalize_or_zero();
                let is_near = |&corner: &usize| normal.dot(points[corner] - origin).abs() <= noise;
                let is_level = normal.dot(areas[neighbor]) > 0.0 && facets[neighbor].corners.iter().all(is_near);
                if owners[neighbor].is_none() && is_level {
                    owners[neighbor] = Some(seed);
                    members.push(neighbor);
                    sum += areas[neighbor];
                }
            }
            next += 1;
        }
        let edges = members.iter().flat_map(|&member| {
            let (Facet { corners, neighbors }, owners) = (facets[member], &owners);
            let outer = (0..3).filter(move |&edge| owners[neighbors[edge]] != Some(seed));
            outer.map(move |edge| (corners[edge], corners[(edge + 1) % 3]))
        });
        let is_convex = |[a, b, c]: [usize; 3]| {
            let [a, b, c] = [points[a], points[b], points[c]];
            (b - a).cross(c - b).dot(sum) > 0.0 || is_straight([a, b, c], noise)
        };
        match rim(edges.collect()).filter(|rim| bends(rim).all(is_convex)) {
            Some(rim) => faces.push(rim),
            None => faces.extend(members.iter().map(|&member| facets[member].corners.to_vec())),
        }
    }
    faces
}

/// The edges as one loop, if they make one.
fn rim(edges: Vec<(usize, usize)>) -> Option<Vec<usize>> {
    let mut next = BTreeMap::from_iter(edges.iter().copied());
    let (mut corner, mut rim) = (*next.keys().next()?, Vec::new());
    while let Some(following) = next.remove(&corner) {
        rim.push(corner);
        corner = following;
    }
    (rim.len() == edges.len()).then_some(rim)
}

/// Each corner between its neighbours.
fn bends(face: &[usize]) -> impl Iterator<Item = [usize; 3]> {
    (0..face.len()).map(|first| [0, 1, 2].map(|step| face[(first + step) % face.len()]))
}

fn is_straight([a, b, c]: [DVec3; 3], noise: f64) -> bool {
    let along = ((b - a).dot(c - a) / a.distance_squared(c)).clamp(0.0, 1.0);
    b.distance(a.lerp(c, along)) <= noise
}

/// Which points to keep: not those that no face has, nor some of those that lie on a straight edge.
pub fn corners(points: &[DVec3], faces: &[Vec<usize>], noise: f64) -> Vec<bool> {
    let (mut kept, mut pinned) = (vec![false; points.len()], vec![false; points.len()]);
    faces.iter().flatten().for_each(|&corner| kept[corner] = true);
    for [a, b, c] in faces.iter().flat_map(|face| bends(face)) {
        // A point's neighbours must outlast it, or a finely divided arc would vanish whole.
        if kept[a] && kept[c] && !pinned[b] && is_straight([points[a], points[b], points[c]], noise) {
            (kept[b], pinned[a], pinned[c]) = (false, true, true);
        }
    }
    kept
}
