//! Approximate convex decomposition. Planes cut the triangles apart until no piece's hull reaches far into empty space.
//!
//! As in CoACD (Wei et al. 2022), the error is a distance and not a volume, since a thin wall has hardly any volume.

mod cutting;
mod envelope;
mod intrusion;
mod merging;
mod piece;
mod plane;
mod samples;
mod space;

use super::bounds::Bounds;
use super::compound::MOST_PARTS;
use super::hull::sorted;
use super::{Compound, Hull, Mesh, Weight};
use crate::SceneError;
use crate::validate::{Check, Range, require};
use glam::{Quat, Vec3};
use piece::Piece;
use space::Space;

/// Given to a flat piece, over the diagonal of the mesh's bounding box.
const THICKNESS: f64 = 1e-3;
/// A solid mesh is convex if its volume is within this share of its hull's.
const CONVEX: f64 = 1e-4;

/// How finely [`Mesh::decompose`] cuts. Each field has a method of the same name that sets it.
///
/// A mesh's *breadth* is its greatest width across its longest direction.
///
/// ```
/// use tumble_scene::Decomposition;
///
/// let coarse = Decomposition::default().resolution(32).max_hulls(8);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decomposition {
    /// A gap narrower than the mesh's breadth over this may be filled. From 8 to 256; 64 by default.
    pub resolution: u32,
    /// A piece is cut while its hull reaches into a cavity by more than this share of the cavity's width, which is at
    /// most the mesh's breadth. From 0 to 1; 0.02 by default.
    pub concavity: f32,
    /// The most pieces, from 1 to 512; 256 by default.
    pub max_hulls: u32,
}

impl Default for Decomposition {
    fn default() -> Self {
        Self { resolution: 64, concavity: 0.02, max_hulls: 256 }
    }
}

impl Decomposition {
    setters! {
        /// Sets how fine a gap is kept.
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
    /// Hulls that together approximate the mesh and keep its cavities: one, if it is convex. Flat pieces are given a
    /// slight thickness. If the mesh encloses a solid, the compound weighs as that solid. Only parameters out of range
    /// are an error.
    pub fn decompose(&self, parameters: &Decomposition) -> Result<Compound, SceneError> {
        parameters.check().map_err(|problem| problem.of("decomposition".into()))?;
        Ok(pieces(self, parameters))
    }
}

pub(super) fn pieces(mesh: &Mesh, parameters: &Decomposition) -> Compound {
    let thickness = THICKNESS * Bounds::of(mesh.vertices().iter().copied()).diagonal();
    let whole = Hull::around(mesh.vertices(), thickness);
    let is_convex = mesh.0.is_solid && (mesh.0.solid.mass / whole.0.solid.mass - 1.0).abs() <= CONVEX;
    let clouds = if is_convex || parameters.max_hulls == 1 { Vec::new() } else { clouds(mesh, parameters) };
    let hull = |cloud: &Vec<Vec3>| Hull::around(cloud, thickness);
    let hulls = if clouds.len() < 2 { vec![whole] } else { clouds.iter().map(hull).collect() };
    let parts = hulls.into_iter().map(|hull| (hull.into(), Vec3::ZERO, Quat::IDENTITY));
    Compound::of(parts.collect(), mesh.0.is_solid.then_some(mesh.0.solid).and_then(Weight::of))
}

/// The points of each piece.
fn clouds(mesh: &Mesh, parameters: &Decomposition) -> Vec<Vec<Vec3>> {
    let (space, most) = (Space::new(mesh, parameters), parameters.max_hulls as usize);
    let mut pieces = vec![Piece::whole(mesh, &space)];
    cutting::cut(&mut pieces, most, &space);
    merging::merge(&mut pieces, &space);
    // If the limit ended the cutting, merging may have made room for more.
    cutting::cut(&mut pieces, most, &space);
    pieces.iter().map(|piece| sorted(piece.points().map(|point| space.to_vertex(point)))).collect()
}
