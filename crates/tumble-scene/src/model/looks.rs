//! A model as it is drawn: a mesh for each of its materials.

use super::{Model, Piece};
use crate::{Material, Mesh, Scene, SceneError, Texture, Visual};
use glam::Vec2;
use std::collections::BTreeMap;

/// A material of a model's file.
#[derive(Clone, Debug)]
pub(super) struct Finish {
    pub material: Material,
    pub texture: Option<Texture>,
    pub is_two_sided: bool,
}

/// How one triangle is drawn.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Paint {
    /// A place among the model's finishes.
    pub finish: Option<usize>,
    pub coordinates: Option<[Vec2; 3]>,
}

/// The triangles of a [`Model`] that have one material.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelLook {
    /// In the model's frame.
    pub mesh: Mesh,
    /// Their material, if the file gives them one.
    pub material: Option<Material>,
    /// That material's texture, if it has one.
    pub texture: Option<Texture>,
}

impl ModelLook {
    /// Gives a scene its material and texture, and returns the visual that has them.
    pub fn add_to(&self, scene: &mut Scene) -> Visual {
        let material = self.material.clone().map(|own| scene.add_material(own, self.texture.clone()));
        Visual { material, ..Visual::new(self.mesh.clone()) }
    }
}

impl Model {
    /// Its triangles by their materials. Only a model from `Model::load_with_looks` has any of those.
    pub fn looks(&self) -> Result<Vec<ModelLook>, SceneError> {
        let (Piece { vertices, triangles, paints, .. }, mut groups) = (self.merged(), BTreeMap::<_, Vec<_>>::new());
        for (place, &corners) in triangles.iter().enumerate() {
            let paint = paints.get(place).copied().unwrap_or_default();
            groups.entry((paint.finish, paint.coordinates.is_some())).or_default().push((corners, paint.coordinates));
        }
        let look = |((finish, _), own): ((Option<usize>, bool), Vec<_>)| {
            let (triangles, coordinates): (Vec<_>, Vec<Option<_>>) = own.into_iter().unzip();
            let mesh = Mesh::textured(&vertices, &triangles, &Vec::from_iter(coordinates.into_iter().flatten()))?;
            let finish = finish.and_then(|place| self.finishes.get(place));
            let is_two_sided = mesh.is_two_sided() || finish.is_some_and(|own| own.is_two_sided);
            let (material, texture) =
                (finish.map(|own| own.material.clone()), finish.and_then(|own| own.texture.clone()));
            Ok(ModelLook { mesh: mesh.two_sided(is_two_sided), material, texture })
        };
        // A material may have only triangles with no area.
        let (looks, faults): (Vec<_>, Vec<_>) = groups.into_iter().map(look).partition(Result::is_ok);
        let chosen = if looks.is_empty() { faults } else { looks };
        chosen.into_iter().collect::<Result<_, SceneError>>().map_err(|cause| self.refusal(cause))
    }
}
