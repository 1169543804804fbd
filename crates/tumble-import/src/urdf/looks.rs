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

fn child<'a>(element: Element<'a>, tag: &str) -> Option<Element<'a>> {
    element.children().find(|child| child.tag() == tag)
}

/// Gives links their visuals, and hides the colliders of those that have any. One that cannot be read draws a warning.
pub fn add(root: Element, links: &mut [Link], meshes: &mut Meshes, notes: &mut Notes) {
    let materials = root.descendants().filter(|element| element.tag() == "material");
    let colors = HashMap::<_, _>::from_iter(materials.filter_map(|own| own.attribute("name").zip(child(own, "color"))));
    for link in links {
        for visual in link.element.children().filter(|child| child.tag() == "visual") {
            let named = |material: Element| colors.get(material.attribute("name")?).copied();
            let color = child(visual, "material").and_then(|material| child(material, "color").or(named(material)));
            let mut read = || {
                let color = color.map(|color| numbers(color, "rgba")).transpose()?.flatten().map(looks::color);
                let mut shapes = geometry::colliders(visual, true, meshes, notes)?;
                shapes.iter_mut().filter(|shape| shape.material.is_none()).for_each(|shape| shape.color = color);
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
