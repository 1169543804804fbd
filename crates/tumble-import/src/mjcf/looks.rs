//! Colours, materials, and the geoms that are only drawn.

use super::Reader;
use super::geoms::Geom;
use super::item::{Assets, Item};
use super::textures::{self, Textures};
use crate::looks;
use crate::report::Error;
use glam::DVec2;
use tumble_scene::{ColliderHandle, Material, Texture, Visual};

/// MuJoCo starts with the later groups switched off.
const SHOWN_GROUPS: i64 = 3;

fn material(item: Item, textures: &Textures) -> Result<(Material, Option<Texture>), Error> {
    let share = |name, default| Ok::<_, Error>(item.number(name, default)?.clamp(0.0, 1.0) as f32);
    let mut material = Material::new(item.name().unwrap_or_default())
        .color(looks::color(item.up_to("rgba", [1.0; 4])?))
        .repeat(item.up_to("texrepeat", [1.0; 2])?.map(|times| times.abs().max(1e-6) as f32))
        .per_unit(item.flag("texuniform", false)?);
    (material.specular, material.shininess) = (share("specular", 0.5)?, share("shininess", 0.5)?);
    material.emission = share("emission", 0.0)?;
    let is_colour = |layer: &Item| layer.text("role").is_some_and(|role| role.starts_with("rgb"));
    let named = item.children_called("layer").find(is_colour).unwrap_or(item);
    let texture = named.text("texture").and_then(|name| textures.get(named, name));
    let drops_opacity = texture.as_ref().is_some_and(|own| !own.is_opaque()) && named.text("role") != Some("rgba");
    material.cutoff = drops_opacity.then_some(0.0);
    Ok((material, texture))
}

/// MuJoCo repeats a texture in every two units, or across a plane's whole size.
fn fitted(mut material: Material, geom: &Geom, has_coordinates: bool) -> Material {
    let size = geom
        .plane_extent()
        .filter(|_| !material.per_unit)
        .map(|size| DVec2::select(size.cmpgt(DVec2::ZERO), size, DVec2::ONE));
    if let Some(size) = size.or(material.per_unit.then_some(DVec2::ONE)).filter(|_| !has_coordinates) {
        material.repeat = (glam::Vec2::from(material.repeat) / (2.0 * size.as_vec2())).into();
    }
    material
}

impl Reader<'_> {
    /// `colliders` has each geom's, if it collides.
    pub fn add_looks(&mut self, colliders: &[Option<ColliderHandle>]) -> Result<(), Error> {
        let (mut materials, textures) = (Assets::of("material"), Textures::read(self.tree)?);
        self.tree.assets("material").try_for_each(|item| materials.add(item, item.name(), item))?;
        self.scene.sky = textures::sky(self.tree)?;
        let mut replaced = Vec::new();
        for (geom, &collider) in self.geoms.iter().zip(colliders) {
            let item = geom.item;
            let color =
                item.has("rgba").then(|| item.up_to("rgba", [0.5, 0.5, 0.5, 1.0])).transpose()?.map(looks::color);
            let named = item.text("material").and_then(|name| materials.get(item, name));
            let own = named.map(|named| material(named.with_defaults()?, &textures)).transpose()?;
            let opacity = color.or(own.as_ref().map(|own| own.0.color)).map_or(1.0, |color| color[3]);
            if item.integer("group", 0)? >= SHOWN_GROUPS || opacity == 0.0 {
                replaced.extend(collider);
                continue;
            }
            // A mesh collides as its hull, and a plane without end.
            let extent = geom.plane_extent().filter(|&size| size != DVec2::ZERO);
            let is_textured = own.as_ref().is_some_and(|own| own.1.is_some());
            let differs = collider.is_none() || geom.is_mesh() || extent.is_some();
            let visual = if differs { geom.visual(self, is_textured)? } else { None };
            let has_coordinates = |own: &Visual| matches!(&own.shape, tumble_scene::Shape::Mesh(mesh) if !mesh.texture_coordinates().is_empty());
            let material = own.map(|(own, texture)| {
                let own =
                    if is_textured { fitted(own, geom, visual.as_ref().is_some_and(has_coordinates)) } else { own };
                self.scene.add_material(own, texture)
            });
            match (visual, collider) {
                (Some(mut visual), _) => {
                    (visual.name, visual.color, visual.material) = (item.name(), color, material);
                    looks::add(
                        &mut self.scene,
                        self.bodies[geom.body].handle,
                        visual.extent(extent.unwrap_or_default().as_vec2()),
                    );
                    replaced.extend(collider);
                }
                (None, Some(collider)) => {
                    let own = self.scene.collider_mut(collider)?;
                    (own.color, own.material) = (color, material);
                }
                (None, None) => {}
            }
        }
        looks::hide(&mut self.scene, &replaced);
        self.add_lights()
    }
}
