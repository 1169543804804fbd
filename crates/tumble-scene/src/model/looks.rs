//! A model as it is drawn: a mesh for each of its materials.

use super::{Model, Piece, palette};
use crate::{Material, Mesh, Scene, SceneError, Texture, Visual};
use glam::Vec2;
use std::collections::{BTreeMap, HashSet};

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
    /// Of its corners, in sRGB. They are drawn unless its finish has a texture.
    pub colors: Option<[[u8; 3]; 3]>,
}

#[cfg(feature = "models")]
impl Paint {
    pub fn bytes(color: glam::Vec3) -> [u8; 3] {
        (255.0 * color).round().to_array().map(|part| part as u8)
    }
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
        let (finish_of, mut seen) = (|paint: Paint| self.finishes.get(paint.finish?), HashSet::new());
        for (place, &corners) in triangles.iter().enumerate() {
            let mut paint = paints.get(place).copied().unwrap_or_default();
            let is_textured = finish_of(paint).is_some_and(|own| own.texture.is_some());
            paint.colors.take_if(|_| is_textured);
            // A mesh keeps one of two triangles that stand back to back, so the second goes in another.
            let is_second = (is_textured || paint.colors.is_some()) && {
                let mut points = corners.map(|corner| vertices[corner as usize].to_array().map(f32::to_bits));
                points.sort_unstable();
                !seen.insert((paint.finish, points))
            };
            let palette = paint.colors.map(|_| place / palette::MOST_TRIANGLES);
            let key = (paint.finish, paint.coordinates.is_some(), palette, is_second);
            groups.entry(key).or_default().push((corners, paint));
        }
        let look = |own: Vec<([u32; 3], Paint)>| {
            let (triangles, paints): (Vec<_>, Vec<_>) = own.into_iter().unzip();
            let finish = finish_of(paints[0]);
            let (mut material, mut texture) =
                (finish.map(|own| own.material.clone()), finish.and_then(|own| own.texture.clone()));
            let mut coordinates = Vec::from_iter(paints.iter().filter_map(|own| own.coordinates));
            if paints[0].colors.is_some() {
                let made = palette::of(paints.iter().filter_map(|own| own.colors))?;
                material.get_or_insert_with(|| Material::new(&made.0.name));
                (texture, coordinates) = (Some(made.0), made.1);
            }
            let mesh = Mesh::textured(&vertices, &triangles, &coordinates)?;
            let is_two_sided = mesh.is_two_sided() || finish.is_some_and(|own| own.is_two_sided);
            Ok(ModelLook { mesh: mesh.two_sided(is_two_sided), material, texture })
        };
        // A material may have only triangles with no area.
        let (looks, faults): (Vec<_>, Vec<_>) = groups.into_values().map(look).partition(Result::is_ok);
        let chosen = if looks.is_empty() { faults } else { looks };
        chosen.into_iter().collect::<Result<_, SceneError>>().map_err(|cause| self.refusal(cause))
    }
}
