//! A piece's hull as bare planes, which is quicker to make than a [`crate::Hull`].

use super::plane::{Plane, area_of};
use super::samples::{scatter, share_of};
use crate::shape::bounds::{Bounds, ROUNDING};
use crate::shape::hull::sorted;
use crate::shape::quickhull::{self, Facet, Simplex};
use glam::DVec3;

/// How many of the longest edges are kept.
const BRIDGES: usize = 32;

pub struct Envelope {
    /// None, if it is flat.
    planes: Vec<Plane>,
    pub corners: Vec<DVec3>,
    /// The middles of its longest edges.
    pub bridges: Vec<DVec3>,
    pub bounds: Bounds,
    pub volume: f64,
    pub area: f64,
}

impl Envelope {
    /// There must be at least one point.
    pub fn of(points: impl Iterator<Item = DVec3>) -> Self {
        let points = Vec::from_iter(sorted(points.map(|point| point.as_vec3())).iter().map(|point| point.as_dvec3()));
        let (bounds, simplex) = (points.iter().copied().fold(Bounds::EMPTY, Bounds::with), Simplex::of(&points));
        let facets =
            (simplex.height > bounds.noise()).then(|| quickhull::facets(&points, &simplex, bounds, usize::MAX));
        let Some(facets) = facets.flatten() else {
            return Self { planes: Vec::new(), corners: points, bridges: Vec::new(), bounds, volume: 0.0, area: 0.0 };
        };
        let (mut planes, mut volume, mut surface, mut is_corner) = (Vec::new(), 0.0, 0.0, vec![false; points.len()]);
        let bridges = bridges(&points, &facets);
        for facet in facets {
            facet.corners.iter().for_each(|&corner| is_corner[corner] = true);
            let triangle = facet.corners.map(|corner| points[corner]);
            let area = area_of(&triangle);
            volume += area.dot(triangle[0] - points[0]) / 6.0;
            surface += area.length() / 2.0;
            // A sliver has no reliable normal.
            if area.length() > ROUNDING * ROUNDING {
                planes.push(Plane::through(triangle[0], area.normalize()));
            }
        }
        let corners = points.into_iter().zip(is_corner).filter_map(|(point, is_corner)| is_corner.then_some(point));
        Self { planes, corners: corners.collect(), bridges, bounds, volume, area: surface }
    }

    /// The middle of a line from one of its corners to one of the other's. Each `index` gives another.
    pub fn between(&self, other: &Self, index: usize) -> DVec3 {
        let [u, v] = scatter(index);
        share_of(&self.corners, u).midpoint(share_of(&other.corners, v))
    }

    /// How far a ray from within runs before it leaves. It is 0 if that is less than `least`.
    pub fn exit(&self, from: DVec3, direction: DVec3, least: f64) -> f64 {
        let mut nearest = None;
        for plane in &self.planes {
            let rate = plane.normal.dot(direction);
            // A ray that runs along a face is not ended by it.
            if rate > 0.01 {
                let distance = -plane.height(from) / rate;
                if distance < least {
                    return 0.0;
                }
                nearest = Some(distance.min(nearest.unwrap_or(distance)));
            }
        }
        nearest.unwrap_or(0.0)
    }
}

fn bridges(points: &[DVec3], facets: &[Facet]) -> Vec<DVec3> {
    let edges = facets.iter().flat_map(|&Facet { corners: [a, b, c], .. }| [(a, b), (b, c), (c, a)]);
    let measured = |(a, b): (usize, usize)| (points[a].distance_squared(points[b]), points[a].midpoint(points[b]));
    let mut edges = Vec::from_iter(edges.filter(|(a, b)| a < b).map(measured));
    edges.sort_by(|a, b| b.0.total_cmp(&a.0));
    edges.into_iter().take(BRIDGES).map(|(_, middle)| middle).collect()
}
