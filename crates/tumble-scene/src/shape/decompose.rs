//! Approximate convex decomposition: voxels decide where to cut, and the pieces are hulls of the triangles.

use super::bounds::Bounds;
use super::compound::MOST_PARTS;
use super::{Compound, Hull, Mesh, Weight, cutting};
use crate::SceneError;
use crate::validate::{Check, Range, require};
use glam::{BVec3, IVec3, Quat, Vec3};
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::transformation::voxelization::{FillMode, VoxelSet};
use std::collections::HashSet;

/// Given to a flat piece, over the diagonal of the mesh's bounding box.
const THICKNESS: f64 = 1e-3;
/// A solid mesh is convex if its volume is within this share of its hull's.
const CONVEX: f64 = 1e-4;

/// How finely [`Mesh::decompose`] cuts. Each field has a method of the same name that sets it.
///
/// ```
/// use tumble_scene::Decomposition;
///
/// let coarse = Decomposition::default().resolution(32).max_hulls(8);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decomposition {
    /// Voxels along the mesh's longest side, from 8 to 256; 64 by default.
    pub resolution: u32,
    /// A piece is cut while its hull adds more than this share of the whole mesh's hull, from 0 to 1; 0.01 by default.
    pub concavity: f32,
    /// The most pieces, from 1 to 512; 64 by default.
    pub max_hulls: u32,
}

impl Default for Decomposition {
    fn default() -> Self {
        Self { resolution: 64, concavity: 0.01, max_hulls: 64 }
    }
}

impl Decomposition {
    setters! {
        /// Sets the voxels along the longest side.
        resolution: u32,
        /// Sets the concavity that a piece may keep.
        concavity: f32,
        /// Sets the most pieces.
        max_hulls: u32,
    }

    pub(crate) fn check(&self) -> Check {
        require((8..=256).contains(&self.resolution), "resolution", self.resolution, "it must be 8 to 256")?;
        Range::Fraction.number("concavity", self.concavity)?;
        require((1..=MOST_PARTS as u32).contains(&self.max_hulls), "max_hulls", self.max_hulls, "it must be 1 to 512")
    }
}

impl Mesh {
    /// Hulls that together approximate the mesh: one, if it is convex. Flat pieces are given a slight thickness. Only
    /// parameters out of range are an error.
    pub fn decompose(&self, parameters: &Decomposition) -> Result<Compound, SceneError> {
        parameters.check().map_err(|problem| problem.of("decomposition".into()))?;
        Ok(pieces(self, parameters))
    }
}

pub(super) fn pieces(mesh: &Mesh, parameters: &Decomposition) -> Compound {
    let thickness = THICKNESS * Bounds::of(mesh.vertices().iter().copied()).diagonal();
    let whole = Hull::around(mesh.vertices(), thickness);
    let is_convex = mesh.0.is_filled && (mesh.0.solid.mass / whole.0.solid.mass - 1.0).abs() <= CONVEX;
    let clouds = if is_convex { Vec::new() } else { clouds(mesh, parameters) };
    let mut hulls = Vec::from_iter(clouds.iter().map(|cloud| Hull::around(cloud, thickness)));
    if hulls.len() < 2 {
        hulls = vec![whole];
    }
    let parts = hulls.into_iter().map(|hull| (hull.into(), Vec3::ZERO, Quat::IDENTITY));
    Compound::of(parts.collect(), mesh.0.is_solid.then_some(mesh.0.solid).and_then(Weight::of))
}

/// The points of each piece: the triangles clipped to its block, and those corners of the block that are inside.
fn clouds(mesh: &Mesh, parameters: &Decomposition) -> Vec<Vec<Vec3>> {
    // parry's tolerances are absolute, so it gets a mesh of unit size.
    let bounds = Bounds::of(mesh.vertices().iter().copied());
    let (center, scale) = (bounds.center(), bounds.size().max_element());
    let vertices = Vec::from_iter(mesh.vertices().iter().map(|at| ((at.as_dvec3() - center) / scale).as_vec3()));
    let fill = if mesh.0.is_filled { FillMode::FloodFill { detect_cavities: false } } else { FillMode::SurfaceOnly };
    let grid = VoxelSet::voxelize(&vertices, mesh.triangles(), parameters.resolution, fill, false);
    let inside = HashSet::<IVec3>::from_iter(grid.voxels().iter().filter(|v| !v.is_on_surface).map(|v| v.coords));
    let place = |node: IVec3| grid.origin + grid.scale * (node.as_vec3() - 0.5);
    let cloud = |block: &cutting::Block| {
        let select =
            |bits: u8, low, high| IVec3::select(BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), high, low);
        let touches_inside = |&node: &IVec3| (0..8).any(|bits| inside.contains(&select(bits, node - 1, node)));
        let corners = (0..8).map(|bits| select(bits, block.min, block.max));
        let mut points = Vec::from_iter(corners.filter(touches_inside).map(place));
        let (region, mut polygon, mut scratch) = (Aabb::new(place(block.min), place(block.max)), vec![], vec![]);
        for triangle in mesh.triangles() {
            let [a, b, c] = triangle.map(|corner| vertices[corner as usize]);
            if region.intersects(&Aabb::new(a.min(b).min(c), a.max(b).max(c))) {
                polygon.extend([a, b, c]);
                region.clip_polygon_with_workspace(&mut polygon, &mut scratch);
                points.append(&mut polygon);
            }
        }
        Vec::from_iter(points.iter().map(|point| (center + scale * point.as_dvec3()).as_vec3()))
    };
    let voxels = grid.voxels().iter().map(|voxel| voxel.coords).collect();
    let blocks = cutting::blocks(voxels, parameters.concavity.into(), parameters.max_hulls as usize);
    blocks.iter().map(cloud).filter(|cloud| !cloud.is_empty()).collect()
}
