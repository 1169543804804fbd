//! How masses are drawn. FhSim's meshes and materials are files of its own renderer, so they go by their names.

use super::objects::Objects;
use super::{amount, attribute};
use crate::report::{Error, Report};
use crate::xml::Element;
use glam::Vec3;
use std::path::Path;
use tumble_scene::{Model, Scene, Shape, Visual};

const COLORS: [(&str, [f32; 3]); 14] = [
    ("red", [0.85, 0.1, 0.1]),
    ("green", [0.1, 0.65, 0.15]),
    ("blue", [0.1, 0.2, 0.85]),
    ("yellow", [0.9, 0.85, 0.1]),
    ("orange", [0.95, 0.5, 0.1]),
    ("purple", [0.5, 0.15, 0.65]),
    ("magenta", [0.85, 0.1, 0.85]),
    ("cyan", [0.1, 0.8, 0.85]),
    ("pink", [0.95, 0.6, 0.7]),
    ("brown", [0.45, 0.28, 0.12]),
    ("black", [0.05; 3]),
    ("white", [0.95; 3]),
    ("grey", [0.5; 3]),
    ("gray", [0.5; 3]),
];
const MODEL_ENDINGS: [&str; 5] = ["glb", "gltf", "obj", "stl", "dae"];

fn color(element: Element, report: &Report) -> Option<[f32; 4]> {
    let name = attribute(element, "Material")?;
    let found = COLORS.iter().find(|(word, _)| name.to_lowercase().ends_with(word));
    if found.is_none() {
        report.warn(element.place(), format!("Material is {name:?}, which does not end in a colour that is known"));
    }
    found.map(|&(_, [red, green, blue])| [red, green, blue, 1.0])
}

/// A model beside the scenario that has the mesh's name.
fn model(element: Element, mesh: &str, size: f32, scene: &mut Scene, report: &Report) -> Option<Vec<Visual>> {
    let (folder, named) = (element.place().path.parent().map(Path::to_owned)?, mesh.replace('\\', "/"));
    let path =
        MODEL_ENDINGS.iter().map(|ending| folder.join(&named).with_extension(ending)).find(|own| own.is_file())?;
    let looks = Model::load_with_looks(&path).and_then(|own| {
        report.warn_of_text(own.warnings());
        own.scaled(Vec3::splat(size))?.looks()
    });
    let looks = looks.inspect_err(|cause| report.warn(element.place(), cause)).ok()?;
    Some(looks.iter().map(|own| own.add_to(scene)).collect())
}

fn primitive(element: Element, mesh: &str, size: f32, report: &Report) -> Shape {
    let (name, half) = (mesh.to_lowercase(), 0.5 * size);
    match ["sphere", "ball", "cube", "box", "cylinder", "cone"].into_iter().find(|word| name.contains(word)) {
        Some("cube" | "box") => Shape::Cuboid { half_extents: Vec3::splat(half) },
        Some("cylinder") => Shape::Cylinder { half_height: half, radius: half },
        Some("cone") => Shape::Cone { half_height: half, radius: half },
        Some(_) => Shape::Ball { radius: half },
        None => {
            let advice = "put a glTF, OBJ, STL or COLLADA file of that name beside the scenario";
            report.warn(element.place(), format!("Mesh is {mesh:?}, and is drawn as a ball; {advice}"));
            Shape::Ball { radius: half }
        }
    }
}

pub fn add(objects: &Objects, scene: &mut Scene, report: &Report) -> Result<(), Error> {
    let bodies =
        std::collections::HashMap::<_, _>::from_iter(scene.bodies().map(|(own, body)| (body.name.clone(), own)));
    for object in &objects.all {
        let (element, Some(&body)) = (object.element, bodies.get(&Some(object.name.into()))) else { continue };
        let size = amount(element, "Scale")?.unwrap_or(1.0).min(1e9) as f32;
        if size < 1e-9 {
            continue;
        }
        let (mesh, color) = (attribute(element, "Mesh").unwrap_or("fhSphere.mesh"), color(element, report));
        let plain = || vec![Visual::new(primitive(element, mesh, size, report))];
        let mut visuals = model(element, mesh, size, scene, report).unwrap_or_else(plain);
        visuals.iter_mut().filter(|_| color.is_some()).for_each(|own| (own.color, own.material) = (color, None));
        scene.body_mut(body)?.visuals = visuals;
    }
    Ok(())
}
