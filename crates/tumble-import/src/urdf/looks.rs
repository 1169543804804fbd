//! `<visual>` and `<material>`

use super::geometry;
use super::link::Link;
use super::meshes::Meshes;
use super::notes::Notes;
use super::values::numbers;
use crate::looks;
use crate::report::Error;
use crate::xml::Element;
use std::collections::HashMap;
use tumble_scene::Material;

fn child<'a>(element: Element<'a>, tag: &str) -> Option<Element<'a>> {
    element.children().find(|child| child.tag() == tag)
}

fn is_described(material: &Element) -> bool {
    material.children().any(|own| ["color", "texture"].contains(&own.tag()))
}

/// Adds a material that has a name or a texture to the palette. Returns its name there.
fn keep(element: Element, color: Option<[f32; 4]>, meshes: &mut Meshes, notes: &mut Notes) -> Option<String> {
    let mut load =
        |own| meshes.texture(own).inspect_err(|cause| notes.warn(own, format!("it is not drawn: {cause}"))).ok();
    let named = child(element, "texture").filter(|own| own.attribute("filename").is_some_and(|name| !name.is_empty()));
    let texture = named.and_then(&mut load);
    let name = element.attribute("name").filter(|name| !name.is_empty()).or(texture.as_ref().map(|own| &*own.name))?;
    let material = Material::new(name).color(color.unwrap_or([1.0; 4]));
    (color.is_some() || texture.is_some()).then(|| meshes.palette.add_material(material, texture))
}

/// Gives links their visuals, and hides the colliders of those that have any. One that cannot be read draws a warning.
pub fn add(root: Element, links: &mut [Link], meshes: &mut Meshes, notes: &mut Notes) {
    // A name means the robot's own material, or else the first link's that has it.
    let mut shared = HashMap::new();
    for own in root.children().chain(root.descendants()).filter(|own| own.tag() == "material" && is_described(own)) {
        shared.entry(own.attribute("name")).or_insert(own);
    }
    for link in links {
        for visual in link.element.children().filter(|child| child.tag() == "visual") {
            let named = |own: Element| shared.get(&Some(own.attribute("name")?)).copied();
            let material = child(visual, "material").and_then(|own| Some(own).filter(is_described).or(named(own)));
            let mut read = || {
                let color = material.and_then(|own| child(own, "color")).map(|color| numbers(color, "rgba"));
                let color = color.transpose()?.flatten().map(looks::color);
                let mut shapes = geometry::colliders(visual, true, meshes, notes)?;
                for shape in shapes.iter_mut().filter(|shape| shape.material.is_none()) {
                    (shape.color, shape.material) = (color, material.and_then(|own| keep(own, color, meshes, notes)));
                }
                Ok::<_, Error>(shapes)
            };
            match read() {
                Ok(shapes) => link.visuals.extend(shapes),
                Err(cause) => notes.warn(visual, format!("it is not drawn: {cause}")),
            }
        }
        if !link.visuals.is_empty() {
            link.colliders.iter_mut().for_each(|collider| collider.color = Some(looks::HIDDEN));
        }
    }
}
