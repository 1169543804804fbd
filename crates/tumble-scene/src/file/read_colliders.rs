//! From TOML to colliders, their variants, and visuals.

use super::read_shapes::{Shapes, pair};
use super::table::{Fault, Table};
use super::values;
use crate::validate::{self, Planar, label};
use crate::{BodyKind, Collider, Scene, Variant, Visual};

fn material(table: &mut Table, scene: &Scene) -> Result<Option<String>, Fault> {
    table.get("material", |field| {
        let name = field.string()?;
        scene.find_material(&name).map(|_| name).ok_or_else(|| field.expected("the name of a [[material]]"))
    })
}

/// `scene` gets the materials of any models.
pub fn collider(
    mut table: Table,
    index: usize,
    parent: Option<(&str, BodyKind)>,
    (scene, shapes): (&mut Scene, &mut Shapes),
) -> Result<Collider, Fault> {
    let owner = parent.map_or(String::new(), |(body, _)| format!("{body}: "));
    table.item = owner.clone() + &label("collider", None, index);
    let name = table.get("name", |field| field.string())?;
    table.item = owner + &label("collider", name.as_deref(), index);
    let mut variants = Vec::new();
    for (index, own) in table.tables("variant")?.into_iter().enumerate() {
        variants.push(variant(own, &table.item, index, scene, shapes)?);
    }
    let mut collider = if variants.is_empty() {
        let (shape, position, rotation) = shapes.read(&mut table)?;
        Collider { position, rotation, ..Collider::new(shape) }
    } else {
        Collider::of_variants(variants)
    };
    (collider.name, collider.material) = (name, material(&mut table, scene)?);
    table.properties(&mut collider)?;
    table.finish()?;
    table.check(validate::collider(&collider, parent.map(|(_, kind)| kind), table.planar))?;
    Ok(collider)
}

fn variant(
    mut table: Table,
    owner: &str,
    index: usize,
    scene: &mut Scene,
    shapes: &mut Shapes,
) -> Result<Variant, Fault> {
    table.item = format!("{owner}: {}", label("variant", None, index));
    let name = table.get("name", |field| field.string())?;
    let (shape, position, rotation) = shapes.read(&mut table)?;
    let (mass, color) = (table.get("mass", |field| field.number())?, table.get("color", values::color)?);
    let visuals = visuals(table.tables("visual")?, &format!("{}: ", table.item), scene, shapes)?;
    table.finish().map(|()| Variant { name, shape, position, rotation, mass, color, visuals })
}

/// `owner` starts the label of each. A `model` gives a visual for each of its materials, which `scene` gets.
pub fn visuals(tables: Vec<Table>, owner: &str, scene: &mut Scene, shapes: &mut Shapes) -> Result<Vec<Visual>, Fault> {
    let mut all = Vec::new();
    for (index, mut table) in tables.into_iter().enumerate() {
        (table.item, table.planar) = (format!("{owner}{}", label("visual", None, index)), Planar(false));
        let parts = match shapes.models.visuals(&mut table, scene)? {
            Some(parts) => {
                let position = table.get("position", |field| field.vector())?.unwrap_or_default();
                let rotation = table.rotation()?.unwrap_or_default();
                parts.into_iter().map(|part| part.position(position).rotation(rotation)).collect()
            }
            None => {
                shapes.read(&mut table).map(|(shape, at, turn)| vec![Visual::new(shape).position(at).rotation(turn)])?
            }
        };
        let (name, color) = (table.get("name", |field| field.string())?, table.get("color", values::color)?);
        let (material, extent) = (material(&mut table, scene)?, table.get("extent", pair)?.unwrap_or_default());
        table.finish()?;
        for part in parts {
            let visual =
                Visual { name: name.clone(), color, extent, material: material.clone().or(part.material), ..part };
            table.check(validate::visual(&visual))?;
            all.push(visual);
        }
    }
    Ok(all)
}
