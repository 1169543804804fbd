//! Quickhull (Barber, Dobkin and Huhdanpaa 1996) in exact arithmetic.
//!
//! parry's works in `f32`, where nearly coplanar points can make it panic or lose faces.

use super::bounds::Bounds;
use glam::{DVec3, I64Vec3};
use std::collections::HashMap;

/// Points are snapped to a grid with this many cells across: far finer than an `f32`, and a triple product still fits
/// an `i128`.
const GRID: f64 = (1u64 << 39) as f64;

/// Counter-clockwise from outside. Neighbour `i` lies across the edge from corner `i` to the next.
#[derive(Clone, Copy)]
pub struct Facet {
    pub corners: [usize; 3],
    pub neighbors: [usize; 3],
}

/// Four points that span the cloud about as well as any.
pub struct Simplex {
    /// The first three are clockwise, seen from the fourth.
    corners: [usize; 4],
    /// Of the first three.
    pub normal: DVec3,
    /// Of the fourth above them.
    pub height: f64,
}

impl Simplex {
    /// There must be at least one point.
    pub fn of(points: &[DVec3]) -> Self {
        let farthest = |measure: &dyn Fn(DVec3) -> f64| {
            let measured = points.iter().map(|&point| measure(point)).enumerate();
            measured.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)
        };
        let a = farthest(&|point| point.distance_squared(points[0]));
        let b = farthest(&|point| point.distance_squared(points[a]));
        let across = |point: DVec3| (points[b] - points[a]).cross(point - points[a]);
        let c = farthest(&|point| across(point).length_squared());
        let normal = across(points[c]).normalize_or_zero();
        let d = farthest(&|point| normal.dot(point - points[a]).abs());
        let height = normal.dot(points[d] - points[a]);
        Self { corners: if height > 0.0 { [a, c, b, d] } else { [a, b, c, d] }, normal, height: height.abs() }
    }
}

struct Growing {
    facet: Facet,
    normal: [i128; 3],
    outside: Vec<usize>,
    is_buried: bool,
}

struct Builder {
    points: Vec<I64Vec3>,
    facets: Vec<Growing>,
}

impl Builder {
    fn push(&mut self, corners: [usize; 3], neighbors: [usize; 3]) {
        let [u, v] = [1, 2].map(|i| (self.points[corners[i]] - self.points[corners[0]]).to_array().map(i128::from));
        let normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
        let facet = Facet { corners, neighbors };
        self.facets.push(Growing { facet, normal, outside: Vec::new(), is_buried: false });
    }

    /// Times twice the facet's area.
    fn height(&self, facet: usize, point: usize) -> i128 {
        let Growing { facet, normal, .. } = &self.facets[facet];
        let arm = self.points[point] - self.points[facet.corners[0]];
        normal[0] * i128::from(arm.x) + normal[1] * i128::from(arm.y) + normal[2] * i128::from(arm.z)
    }

    /// Gives each point to a facet from `first` on that it is outside of, if there is one.
    fn assign(&mut self, points: impl IntoIterator<Item = usize>, first: usize) {
        for point in points {
            if let Some(facet) = (first..self.facets.len()).find(|&facet| self.height(facet, point) > 0) {
                self.facets[facet].outside.push(point);
            }
        }
    }

    /// Replaces the facets that `eye` sees, of which `seen` is one, with a cone from their rim.
    fn add(&mut self, eye: usize, seen: usize) {
        let first = self.facets.len();
        let (mut waiting, mut orphans, mut starting_at) = (vec![seen], Vec::new(), HashMap::new());
        self.facets[seen].is_buried = true;
        while let Some(buried) = waiting.pop() {
            orphans.extend(std::mem::take(&mut self.facets[buried].outside));
            let Facet { corners, neighbors } = self.facets[buried].facet;
            for (edge, neighbor) in neighbors.into_iter().enumerate() {
                if self.facets[neighbor].is_buried {
                    continue;
                }
                if self.height(neighbor, eye) > 0 {
                    self.facets[neighbor].is_buried = true;
                    waiting.push(neighbor);
                    continue;
                }
                let (from, to, new) = (corners[edge], corners[(edge + 1) % 3], self.facets.len());
                let kept = &mut self.facets[neighbor].facet;
                (0..3).filter(|&i| kept.corners[i] == to).for_each(|i| kept.neighbors[i] = new);
                starting_at.insert(from, new);
                self.push([from, to, eye], [neighbor; 3]);
            }
        }
        for new in first..self.facets.len() {
            let next = starting_at[&self.facets[new].facet.corners[1]];
            self.facets[new].facet.neighbors[1] = next;
            self.facets[next].facet.neighbors[2] = new;
        }
        self.assign(orphans, first);
    }
}

/// The hull's triangles, or `None` if it takes more than `most` points. The simplex must not be flat.
pub fn facets(points: &[DVec3], simplex: &Simplex, bounds: Bounds, most: usize) -> Option<Vec<Facet>> {
    // A power of two moves hardly any `f32`, so what is exactly coplanar stays so.
    let scale = f64::from_bits((GRID / bounds.diagonal()).to_bits() >> 52 << 52);
    let snapped = points.iter().map(|&point| ((point - bounds.min) * scale).round().as_i64vec3());
    let mut hull = Builder { points: snapped.collect(), facets: Vec::new() };
    let [a, b, c, d] = simplex.corners;
    hull.push([a, b, c], [1, 2, 3]);
    hull.push([b, a, d], [0, 3, 2]);
    hull.push([c, b, d], [0, 1, 3]);
    hull.push([a, c, d], [0, 2, 1]);
    hull.assign(0..points.len(), 0);
    let (mut facet, mut room) = (0, most);
    while facet < hull.facets.len() {
        if let Some(&eye) = hull.facets[facet].outside.iter().max_by_key(|&&point| hull.height(facet, point)) {
            room = room.checked_sub(1)?;
            hull.add(eye, facet);
        }
        facet += 1;
    }
    let mut places = vec![0; hull.facets.len()];
    let kept = Vec::from_iter((0..hull.facets.len()).filter(|&facet| !hull.facets[facet].is_buried));
    kept.iter().enumerate().for_each(|(place, &facet)| places[facet] = place);
    let renumbered = |facet: Facet| Facet { neighbors: facet.neighbors.map(|neighbor| places[neighbor]), ..facet };
    Some(kept.iter().map(|&facet| renumbered(hull.facets[facet].facet)).collect())
}
