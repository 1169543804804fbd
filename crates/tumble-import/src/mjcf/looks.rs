//! Colours, and the geoms that are only drawn.

use super::Reader;
use super::item::{Assets, Item};
use crate::looks;
use crate::report::Error;
use tumble_scene::ColliderHandle;

/// MuJoCo starts with the later groups switched off.
const SHOWN_GROUPS: i64 = 3;

fn color(geom: Item, materials: &Assets<Item>) -> Result<Option<[f32; 4]>, Error> {
    if geom.has("rgba") {
        return Ok(Some(looks::color(geom.up_to("rgba", [0.5, 0.5, 0.5, 1.0])?)));
    }
    // A textured material's colour only tints its texture, which is not drawn.
    let material =
        geom.text("material").and_then(|name| materials.get(geom, name)).filter(|found| !found.has("texture"));
    material.map(|material| material.with_defaults()?.up_to("rgba", [1.0; 4]).map(looks::color)).transpose()
}

impl Reader<'_> {
    /// `colliders` has each geom's, if it collides.
    pub fn add_looks(&mut self, colliders: &[Option<ColliderHandle>]) -> Result<(), Error> {
        let mut materials = Assets::of("material");
        self.tree.assets("material").try_for_each(|item| materials.add(item, item.name(), item))?;
        let mut replaced = Vec::new();
        for (geom, &collider) in self.geoms.iter().zip(colliders) {
            let (color, is_shown) = (color(geom.item, &materials)?, geom.item.integer("group", 0)? < SHOWN_GROUPS);
            let is_shown = is_shown && color.is_none_or(|color| color[3] > 0.0);
            // A mesh collides as its hull, and is drawn as it is.
            let visual = if is_shown && (collider.is_none() || geom.is_mesh()) { geom.visual(self)? } else { None };
            if let Some(collider) = collider {
                looks::paint(&mut self.scene, collider, color.filter(|_| is_shown));
                replaced.extend((!is_shown || visual.is_some()).then_some(collider));
            }
            if let Some(mut visual) = visual {
                visual.color = color;
                looks::add(&mut self.scene, self.bodies[geom.body].handle, visual);
            }
        }
        looks::hide(&mut self.scene, &replaced);
        Ok(())
    }
}
