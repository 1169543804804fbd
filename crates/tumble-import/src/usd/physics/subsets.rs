//! Meshes whose faces have different materials. A collider has one, so such a mesh becomes several.

use super::meshes::{Faces, Meshes};
use super::{Builder, Rigid};
use crate::report::Error;
use crate::usd::prim::Prim;
use std::collections::HashSet;
use tumble_scene::{BodyKind, Shape};

/// What one collider is made of.
pub struct Piece<'a> {
    /// The prim that gives its name.
    pub prim: Prim<'a>,
    pub shape: Shape,
    pub material: Option<Prim<'a>>,
}

impl<'a> Builder<'a> {
    /// The subsets of a mesh's faces whose physics material is not the mesh's own, each with it.
    fn odd_subsets(&self, mesh: Prim<'a>, own: Option<Prim>) -> Result<Vec<(Prim<'a>, Prim<'a>)>, Error> {
        let mut subsets = Vec::new();
        for subset in mesh.children().filter(|child| mesh.type_name() == "Mesh" && child.type_name() == "GeomSubset") {
            let material = self.bound(subset, "PhysicsMaterialAPI")?.filter(|&material| Some(material) != own);
            if let Some(material) = material
                && subset.words("elementType")?.iter().all(|kind| kind == "face")
                && subset.numbers("indices")?.is_some_and(|faces| !faces.is_empty())
            {
                subsets.push((subset, material));
            }
        }
        Ok(subsets)
    }

    /// `shape` is that of the whole prim.
    pub fn pieces(
        &self,
        prim: Prim<'a>,
        shape: Shape,
        body: Option<Rigid>,
        meshes: &mut Meshes,
    ) -> Result<Vec<Piece<'a>>, Error> {
        let whole = Piece { prim, shape, material: self.material_of(prim)? };
        let subsets = self.odd_subsets(prim, whole.material)?;
        let Some(&(first, material)) = subsets.first() else { return Ok(vec![whole]) };
        let (count, mut covered) = (prim.numbers("faceVertexCounts")?.unwrap_or_default().len(), HashSet::new());
        for (subset, _) in &subsets {
            for &face in subset.numbers("indices")?.unwrap_or_default() {
                if !(0.0..count as f64).contains(&face) {
                    return Err(subset.error("indices", format!("has {face}; the mesh has {count} faces")));
                }
                covered.insert(face as usize);
            }
        }
        if covered.len() == count && subsets.iter().all(|&(_, own)| own == material) {
            return Ok(vec![Piece { material: Some(material), ..whole }]);
        }
        // As in PhysX. A hull has faces of its own, and a dynamic mesh must stay closed.
        if !matches!(whole.shape, Shape::Mesh(_)) || body.is_some_and(|body| body.kind == BodyKind::Dynamic) {
            let reason = "only a mesh that keeps its triangles and is not dynamic can have several materials";
            first.warn("", format!("its material is ignored, and the mesh's acts: {reason}"));
            return Ok(vec![whole]);
        }
        let rest = (prim, Faces::Except(subsets.iter().map(|own| own.0).collect()), whole.material);
        let named = subsets.iter().map(|&(subset, material)| (subset, Faces::Only(subset), Some(material)));
        let mut pieces = Vec::new();
        for (named, faces, material) in [rest].into_iter().chain(named) {
            pieces.extend(meshes.part(prim, &faces)?.map(|shape| Piece { prim: named, shape, material }));
        }
        Ok(pieces)
    }
}
