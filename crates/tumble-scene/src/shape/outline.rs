//! The shapes of planar scenes that are made of points, and the 3D shapes that stand for them on the GPU.

use super::bounds::Bounds;
use super::hull::{LEAST_THICKNESS, MOST_VERTICES, sorted};
use super::mesh::MOST_TRIANGLES;
use super::{Hull, Mesh, Solid, faces};
use crate::SceneError;
use crate::validate::{self, Problem, require};
use glam::{DVec3, Vec2};
use std::sync::Arc;

#[derive(PartialEq)]
pub(super) struct PolygonData {
    points: Vec<Vec2>,
    prism: Hull,
    pub solid: Solid,
}

shared_shape! {
    /// A solid convex polygon.
    ///
    /// ```
    /// use tumble_scene::{Polygon, glam::Vec2};
    ///
    /// let ramp = Polygon::new(&[Vec2::ZERO, Vec2::Y, 3. * Vec2::X])?;
    /// assert_eq!(ramp.points().len(), 3);
    /// # Ok::<(), tumble_scene::SceneError>(())
    /// ```
    Polygon(PolygonData), |polygon| "{} points", polygon.points().len()
}

impl Polygon {
    /// The convex hull of the points, which may repeat or lie inside it. They must be finite and not all on one line,
    /// and at most 32,767 may be its corners.
    pub fn new(points: &[Vec2]) -> Result<Self, SceneError> {
        Self::checked(points).map_err(|problem| problem.of("polygon".into()))
    }

    pub(crate) fn checked(points: &[Vec2]) -> Result<Self, Problem> {
        require(points.len() >= 3, "points", format_args!("a list of {}", points.len()), "a polygon needs at least 3")?;
        validate::points("points", points.iter().map(Vec2::to_array))?;
        let mut points = points.to_vec();
        // As for a hull, the last pass changes nothing.
        let (solid, bounds) = loop {
            let spatial = sorted(points.iter().map(|point| point.extend(0.0)));
            let exact = Vec::from_iter(spatial.iter().map(|point| point.as_dvec3()));
            let (bounds, mut rim) = (Bounds::of(spatial.iter().copied()), rim(&exact));
            let kept = faces::corners(&exact, std::slice::from_ref(&rim), bounds.noise());
            rim.retain(|&corner| kept[corner]);
            let corners = Vec::from_iter(rim.iter().map(|&corner| spatial[corner].truncate()));
            let solid = Solid::polygon(&corners);
            let is_wide = 2.0 * solid.mass > LEAST_THICKNESS * bounds.noise() * bounds.diagonal();
            require(is_wide, "points", format_args!("flat"), "they must not all lie on one line")?;
            if std::mem::replace(&mut points, corners).len() == points.len() {
                break (solid, bounds);
            }
        };
        let reason = "a polygon can have at most 32,767 corners";
        require(2 * points.len() <= MOST_VERTICES, "points", format_args!("too detailed"), reason)?;
        let center = bounds.center().truncate();
        let radius = points.iter().map(|point| point.as_dvec2().distance(center) as f32).fold(0.0, f32::max);
        Ok(Self(Arc::new(PolygonData { prism: Hull::prism(&points, [-radius, radius]), points, solid })))
    }

    /// The corners, counter-clockwise.
    pub fn points(&self) -> &[Vec2] {
        &self.0.points
    }

    /// Extruded either way along Z by the polygon's radius about the centre of its bounding box.
    #[doc(hidden)]
    pub fn prism(&self) -> &Hull {
        &self.0.prism
    }
}

/// The convex hull of sorted points, by Andrew's monotone chain.
fn rim(points: &[DVec3]) -> Vec<usize> {
    let half = |order: &mut dyn Iterator<Item = usize>| {
        let mut chain = Vec::<usize>::new();
        for next in order {
            while let [.., a, b] = chain[..]
                && (points[b] - points[a]).cross(points[next] - points[b]).z <= 0.0
            {
                chain.pop();
            }
            chain.push(next);
        }
        chain.pop();
        chain
    };
    [half(&mut (0..points.len())), half(&mut (0..points.len()).rev())].concat()
}

#[derive(PartialEq)]
pub(super) struct PolylineData {
    points: Vec<Vec2>,
    wall: Mesh,
}

shared_shape! {
    /// A chain of segments that bodies meet from either side: terrain, or a container. Not for dynamic bodies.
    ///
    /// ```
    /// use tumble_scene::{Polyline, glam::vec2};
    ///
    /// let valley = Polyline::new(&[vec2(-5., 2.), vec2(0., 0.), vec2(5., 2.)])?;
    /// # Ok::<(), tumble_scene::SceneError>(())
    /// ```
    Polyline(PolylineData), |polyline| "{} points", polyline.points().len()
}

impl Polyline {
    /// Joins each point to the next, and drops those that repeat the one before. To close the chain, end it with its
    /// first point. It can have 1 to 2,000,000 segments.
    pub fn new(points: &[Vec2]) -> Result<Self, SceneError> {
        Self::checked(points).map_err(|problem| problem.of("polyline".into()))
    }

    pub(crate) fn checked(points: &[Vec2]) -> Result<Self, Problem> {
        let mut points = points.to_vec();
        validate::points("points", points.iter().map(Vec2::to_array))?;
        points.dedup();
        let (count, reason) = (points.len(), "a polyline needs 2 to 2,000,001, not counting repeats");
        require((2..=MOST_TRIANGLES / 2 + 1).contains(&count), "points", format_args!("a list of {count}"), reason)?;
        let depth = points.windows(2).map(|ends| ends[0].distance(ends[1])).fold(0.0, f32::max);
        let vertices = Vec::from_iter(points.iter().flat_map(|point| [point.extend(-depth), point.extend(depth)]));
        let quads = (0..count as u32 - 1).map(|segment| 2 * segment);
        let triangles = Vec::from_iter(quads.flat_map(|i| [[i, i + 1, i + 3], [i, i + 3, i + 2]]));
        let too_fine = || Problem::new("points", format_args!("too dense"), "no segment is longer than their rounding");
        let wall = Mesh::repaired(&vertices, &triangles).ok_or_else(too_fine)?.two_sided(true);
        Ok(Self(Arc::new(PolylineData { points, wall })))
    }

    /// The points, in order. A closed chain ends with its first.
    pub fn points(&self) -> &[Vec2] {
        &self.0.points
    }

    /// Two-sided, and extruded either way along Z by the length of the longest segment.
    #[doc(hidden)]
    pub fn wall(&self) -> &Mesh {
        &self.0.wall
    }
}
