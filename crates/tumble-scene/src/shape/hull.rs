use super::bounds::Bounds;
use super::quickhull::{self, Simplex};
use super::{Solid, faces};
use crate::SceneError;
use crate::validate::{self, Problem, require};
use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};
use std::collections::HashSet;
use std::sync::Arc;

/// The GPU numbers them in 16 bits.
pub const MOST_VERTICES: usize = 65_535;
/// Points are flat unless they stand out of their plane by this many times their noise.
pub const LEAST_THICKNESS: f64 = 4.0;

#[derive(PartialEq)]
pub(super) struct Data {
    vertices: Vec<Vec3>,
    corners: Vec<u32>,
    /// Where each face starts among the corners, and where the last ends.
    starts: Vec<usize>,
    pub solid: Solid,
}

shared_shape! {
    /// A solid convex polyhedron.
    ///
    /// ```
    /// use tumble_scene::{Collider, Hull, glam::Vec3};
    ///
    /// let wedge = Hull::new(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z, Vec3::splat(0.1)])?;
    /// assert_eq!(wedge.vertices().len(), 4);
    /// let collider = Collider::new(wedge);
    /// # Ok::<(), tumble_scene::SceneError>(())
    /// ```
    Hull(Data), |hull| "{} vertices", hull.vertices().len()
}

impl Hull {
    /// The convex hull of the points, which may repeat or lie inside it. They must be finite and not all in one plane,
    /// and at most 65,535 may be its vertices.
    pub fn new(points: &[Vec3]) -> Result<Self, SceneError> {
        Self::checked(points).map_err(|problem| problem.of("hull".into()))
    }

    pub(crate) fn checked(points: &[Vec3]) -> Result<Self, Problem> {
        require(points.len() >= 4, "points", format_args!("a list of {}", points.len()), "a hull needs at least 4")?;
        validate::points("points", points.iter().map(Vec3::to_array))?;
        Self::wrap(points)
    }

    fn wrap(points: &[Vec3]) -> Result<Self, Problem> {
        let too_many =
            || Problem::new("points", format_args!("too detailed"), "a hull can have at most 65,535 vertices");
        let mut vertices = sorted(points.iter().copied());
        // The result is that of a pass which drops nothing, so a hull's own vertices give the same hull.
        loop {
            let points = Vec::from_iter(vertices.iter().map(|vertex| vertex.as_dvec3()));
            let (bounds, simplex) = (Bounds::of(vertices.iter().copied()), Simplex::of(&points));
            let is_thick = simplex.height > LEAST_THICKNESS * bounds.noise();
            require(is_thick, "points", format_args!("flat"), "they must not all lie in one plane")?;
            let facets = quickhull::facets(&points, &simplex, bounds, 3 * MOST_VERTICES / 2).ok_or_else(too_many)?;
            let faces = faces::merge(&points, &facets, bounds.noise());
            let mut kept = faces::corners(&points, &faces, bounds.noise()).into_iter();
            vertices.retain(|_| kept.next() == Some(true));
            if vertices.len() == points.len() {
                return (vertices.len() <= MOST_VERTICES)
                    .then(|| Self::from_faces(vertices, faces))
                    .ok_or_else(too_many);
            }
        }
    }

    /// A hull for any finite points, of which there must be one: thickened if they are thinner than `thickness`, and
    /// of a sample if they are too many.
    pub(super) fn around(points: &[Vec3], thickness: f64) -> Self {
        let (bounds, exact) = (Bounds::of(points.iter().copied()), Vec::from_iter(points.iter().map(|p| p.as_dvec3())));
        let (simplex, half) = (Simplex::of(&exact), (0.5 * thickness).max(LEAST_THICKNESS * bounds.noise()));
        let mut points = points.to_vec();
        if simplex.height < half {
            let sides = |&point: &DVec3| [-half, half].map(|side| (point + side * simplex.normal).as_vec3());
            points = exact.iter().flat_map(sides).collect();
        }
        let sample = |_| {
            let (mut taken, cell) = (HashSet::new(), bounds.diagonal() / 100.0);
            let is_first = |point: &&Vec3| taken.insert(((point.as_dvec3() - bounds.min) / cell).as_ivec3());
            Self::wrap(&Vec::from_iter(points.iter().filter(is_first).copied()))
        };
        Self::wrap(&points).or_else(sample).unwrap_or_else(|_| {
            let (min, max) = ((bounds.min - half).as_vec3(), (bounds.max + half).as_vec3());
            Self::prism(&[min.xy(), Vec2::new(max.x, min.y), max.xy(), Vec2::new(min.x, max.y)], [min.z, max.z])
        })
    }

    /// A counter-clockwise convex outline, extruded along Z from the lower level to the upper.
    pub(super) fn prism(outline: &[Vec2], levels: [f32; 2]) -> Self {
        let count = outline.len();
        let vertices = levels.iter().flat_map(|&z| outline.iter().map(move |point| point.extend(z)));
        let sides = (0..count).map(|i| vec![i, (i + 1) % count, count + (i + 1) % count, count + i]);
        let ends = [(0..count).rev().collect(), (count..2 * count).collect()];
        Self::from_faces(vertices.collect(), sides.chain(ends).collect())
    }

    fn from_faces(vertices: Vec<Vec3>, faces: Vec<Vec<usize>>) -> Self {
        let (mut corners, mut starts, mut triangles) = (Vec::new(), vec![0], Vec::new());
        for face in faces {
            triangles.extend(face[1..].windows(2).map(|edge| [face[0], edge[0], edge[1]].map(|i| i as u32)));
            corners.extend(face.iter().map(|&corner| corner as u32));
            starts.push(corners.len());
        }
        let solid = Solid::enclosed(&vertices, &triangles);
        Self(Arc::new(Data { vertices, corners, starts, solid }))
    }

    /// The corners. None lies inside a face or along an edge.
    pub fn vertices(&self) -> &[Vec3] {
        &self.0.vertices
    }

    /// Convex polygons, as places among the vertices, counter-clockwise from outside. What is coplanar but for
    /// rounding is one face.
    pub fn faces(&self) -> impl Iterator<Item = &[u32]> {
        self.0.starts.windows(2).map(|ends| &self.0.corners[ends[0]..ends[1]])
    }
}

/// By X, then Y, then Z, without repeats.
pub fn sorted(points: impl Iterator<Item = Vec3>) -> Vec<Vec3> {
    // Adding zero turns -0 into 0.
    let mut points = Vec::from_iter(points.map(|point| point + Vec3::ZERO));
    points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)).then(a.z.total_cmp(&b.z)));
    points.dedup();
    points
}
