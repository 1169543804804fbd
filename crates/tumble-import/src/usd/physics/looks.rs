//! Colours, and the shapes that are only drawn.

use super::colliders::SHAPES;
use super::meshes::Meshes;
use super::{Builder, materials};
use crate::looks;
use crate::report::Error;
use crate::usd::layer::Value;
use crate::usd::prim::Prim;
use std::collections::HashMap;
use tumble_scene::Visual;

fn first_numbers<const N: usize>(prim: Prim, name: &str) -> Option<[f64; N]> {
    if let (Value::Numbers(numbers), _) = prim.peek(name)? { numbers.first_chunk().copied() } else { None }
}

/// That of its material's surface shader, or else its display colour. USD's colours are linear.
fn color(prim: Prim) -> Option<[f32; 4]> {
    const INPUTS: [&str; 2] = ["inputs:diffuseColor", "inputs:diffuse_color_constant"];
    let material = materials::binding(prim, "material:binding").and_then(|(_, path)| prim.stage.find(&path));
    let mut shaders = material.into_iter().flat_map(Prim::subtree);
    let shaded = shaders.find_map(|shader| INPUTS.iter().find_map(|input| first_numbers::<3>(shader, input)));
    let linear = shaded.or_else(|| prim.lineage().find_map(|own| first_numbers(own, "primvars:displayColor")))?;
    let [red, green, blue] = linear.map(|part| (1.055 * part.powf(1.0 / 2.4) - 0.055).max(12.92 * part.min(0.0031)));
    let [opacity] = prim.lineage().find_map(|own| first_numbers(own, "primvars:displayOpacity")).unwrap_or([1.0]);
    Some(looks::color([red, green, blue, opacity]))
}

fn is_shown(prim: Prim) -> bool {
    let says = |own: Prim, name, word| own.peek(name).is_some_and(|(value, _)| value.word() == Some(word));
    // An instancer's prototypes are not drawn where they stand.
    let is_hidden = |own: Prim| {
        says(own, "visibility", "invisible") || says(own, "purpose", "guide") || own.type_name() == "PointInstancer"
    };
    !prim.lineage().any(is_hidden)
}

impl Builder<'_> {
    pub fn add_looks(&mut self) -> Result<(), Error> {
        let colliders = HashMap::<_, _>::from_iter(self.colliders.iter().map(|(prim, handle)| (prim.index, *handle)));
        let (mut meshes, mut replaced) = (Meshes::as_drawn(), Vec::new());
        for prim in self.prims_where(|prim| SHAPES.contains(&prim.type_name())) {
            let (collider, color, body) = (colliders.get(&prim.index).copied(), color(prim), self.body_of(prim));
            collider.into_iter().for_each(|collider| looks::paint(&mut self.scene, collider, color));
            let is_as_drawn = collider.is_some() && prim.type_name() != "Mesh";
            if !is_shown(prim) {
                replaced.extend(collider);
            } else if !is_as_drawn && let Some((shape, _, pose)) = Self::placed(prim, prim, body, &mut meshes)? {
                let mut visual = Visual::new(shape).position(pose.position.as_vec3()).rotation(pose.rotation.as_quat());
                visual.color = color;
                looks::add(&mut self.scene, body.map(|body| body.handle), visual);
                replaced.extend(collider);
            }
        }
        looks::hide(&mut self.scene, &replaced);
        Ok(())
    }
}
