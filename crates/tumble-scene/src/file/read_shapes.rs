//! From TOML to shapes.

use super::Library;
use super::read_models::Models;
use super::table::{Fault, Field, Table};
use super::values;
use crate::shape::{Parts, Weight};
use crate::validate::{self, Range, label};
use crate::{HeightField, Hull, Mesh, Polygon, Polyline, Shape};
use glam::{Quat, Vec2, Vec3};
use std::collections::HashMap;
use std::path::Path;

const KINDS: [&str; 15] = [
    "ball",
    "cuboid",
    "capsule",
    "plane",
    "cylinder",
    "cone",
    "ellipsoid",
    "hull",
    "mesh",
    "height_field",
    "compound",
    "model",
    "rectangle",
    "polygon",
    "polyline",
];

/// A shape with a position and a rotation.
type Posed = (Shape, Vec3, Quat);

/// Reads the shapes of one file, and holds what they have in common.
pub struct Shapes {
    shared: HashMap<String, Posed>,
    pub models: Models,
}

impl Shapes {
    pub fn new(folder: Option<&Path>, library: &Library) -> Self {
        let shared = library.iter().map(|(name, shape)| (name.clone(), (shape.clone(), Vec3::ZERO, Quat::IDENTITY)));
        Self { shared: shared.collect(), models: Models::new(folder) }
    }

    /// Reads the `[[shape]]` tables.
    pub fn declare(&mut self, tables: Vec<Table>) -> Result<(), Fault> {
        for (index, mut table) in tables.into_iter().enumerate() {
            table.item = label("shape", None, index);
            let name = table.require("name", |field| field.string())?;
            let is_new = !self.shared.contains_key(&name);
            table.check(validate::require(is_new, "name", &name, "another shape has that name"))?;
            table.item = label("shape", Some(&name), index);
            let shape = self.unplaced(&mut table)?;
            table.finish()?;
            table.check(validate::shape(&shape.0))?;
            self.shared.insert(name, shape);
        }
        Ok(())
    }

    /// The shape and pose of a collider or a part. The caller reads the table's other keys.
    pub fn read(&mut self, table: &mut Table) -> Result<Posed, Fault> {
        let (shape, offset, turn) = self.unplaced(table)?;
        let position = table.get("position", |field| field.vector())?.unwrap_or_default();
        let rotation = table.rotation()?.unwrap_or_default();
        if (offset, turn) == (Vec3::ZERO, Quat::IDENTITY) {
            return Ok((shape, position, rotation));
        }
        table.check(validate::pose(position, rotation))?;
        Ok((shape, position + rotation.normalize() * offset, rotation.normalize() * turn))
    }

    /// Only a primitive that is fitted to a model has a pose of its own.
    fn unplaced(&mut self, table: &mut Table) -> Result<Posed, Fault> {
        let find = |field: Field| {
            let found = self.shared.get(&field.string()?).cloned();
            found.ok_or_else(|| field.expected("the name of a [[shape]]; one of those can use only earlier ones"))
        };
        if let Some(shape) = table.get("shared", find)? {
            table.get("shape", |field| Err::<(), _>(field.expected("left out, since \"shared\" gives the shape")))?;
            return Ok(shape);
        }
        let kind = table.require("shape", |field| field.choice(&KINDS, |name| name))?;
        table.check(table.planar.shape(kind))?;
        if kind == "model" {
            return self.models.collider(table).map(|fitted| (fitted.shape, fitted.position, fitted.rotation));
        }
        Ok((self.of_kind(kind, table)?, Vec3::ZERO, Quat::IDENTITY))
    }

    fn of_kind(&mut self, kind: &str, table: &mut Table) -> Result<Shape, Fault> {
        let mut number = |key| table.require(key, |field| field.number());
        let made = match kind {
            "ball" => Ok(Shape::Ball { radius: number("radius")? }),
            "capsule" => Ok(Shape::Capsule { half_height: number("half_height")?, radius: number("radius")? }),
            "cylinder" => Ok(Shape::Cylinder { half_height: number("half_height")?, radius: number("radius")? }),
            "cone" => Ok(Shape::Cone { half_height: number("half_height")?, radius: number("radius")? }),
            "cuboid" => Ok(Shape::Cuboid { half_extents: table.require("half_extents", |field| field.vector())? }),
            "ellipsoid" => Ok(Shape::Ellipsoid { radii: table.require("radii", |field| field.vector())? }),
            "rectangle" => Ok(Shape::Rectangle { half_extents: table.require("half_extents", pair)? }),
            "hull" => Hull::checked(&table.require("points", points)?).map(Into::into),
            "polygon" => Polygon::checked(&table.require("points", points)?).map(Into::into),
            "polyline" => Polyline::checked(&table.require("points", points)?).map(Into::into),
            "mesh" => {
                let vertices = table.require("vertices", points)?;
                let triangles = table.require("triangles", |field| triangles(field, vertices.len()))?;
                let two_sided = table.get("two_sided", |field| field.boolean())?;
                let corners = |entry: Field| entry.numbers::<6>().map(bytemuck::cast::<_, [Vec2; 3]>);
                let coordinates =
                    table.get("texture_coordinates", |field| list(field, "a list of 6 numbers", corners))?;
                Mesh::checked_with(&vertices, &triangles, &coordinates.unwrap_or_default()).map(|mesh| {
                    let two_sided = two_sided.unwrap_or(mesh.is_two_sided());
                    mesh.two_sided(two_sided).into()
                })
            }
            "height_field" => {
                let (columns, heights) = table.require("heights", heights)?;
                HeightField::checked(columns, &heights, table.require("size", pair)?).map(Into::into)
            }
            "compound" => self.parts(table)?.finish(table.get("solid", weight)?).map(Into::into),
            _ => Ok(Shape::Plane { normal: table.get("normal", |field| field.vector())?.unwrap_or(Vec3::Y) }),
        };
        table.check(made)
    }

    fn parts(&mut self, table: &mut Table) -> Result<Parts, Fault> {
        let (mut parts, tables) = (Parts::default(), table.tables("part")?);
        if tables.is_empty() {
            table.require("part", |_| Ok(()))?;
        }
        for (index, mut part) in tables.into_iter().enumerate() {
            part.item = format!("{}: part {index}", table.item);
            let posed = self.read(&mut part)?;
            part.finish()?;
            part.check(parts.push(posed))?;
        }
        Ok(parts)
    }
}

fn weight(field: Field) -> Result<Weight, Fault> {
    let mut table = field.table().ok_or_else(|| field.expected("a table of volume, center and inertia_per_mass"))?;
    let weight = Weight {
        volume: table.require("volume", |field| field.number())?,
        center: table.require("center", |field| field.vector())?,
        inertia_per_mass: table.require("inertia_per_mass", values::inertia)?,
    };
    table.finish()?;
    table.check(weight.check()).map(|()| weight)
}

pub fn pair(field: Field) -> Result<Vec2, Fault> {
    field.numbers().map(Vec2::from_array).ok_or_else(|| field.expected("two numbers"))
}

/// Converts each entry of a list of lists, so that a fault is placed on the entry's own line.
pub fn list<T>(field: Field, what: &str, mut convert: impl FnMut(Field) -> Option<T>) -> Result<Vec<T>, Fault> {
    let entries = field.items().ok_or_else(|| field.expected(&format!("a list, with each entry {what}")))?;
    entries.into_iter().map(|entry| convert(entry).ok_or_else(|| entry.expected_entry(what))).collect()
}

fn in_range(numbers: &[f32]) -> bool {
    numbers.iter().all(|&number| Range::Any.objection(number).is_none())
}

fn points<const N: usize, T: From<[f32; N]>>(field: Field) -> Result<Vec<T>, Fault> {
    let what = format!("a list of {N} finite numbers, of size at most 1e9");
    list(field, &what, |entry| entry.numbers().filter(|point| in_range(point)).map(T::from))
}

fn triangles(field: Field, vertices: usize) -> Result<Vec<[u32; 3]>, Fault> {
    list(field, &format!("a list of 3 places among the {vertices} vertices, counted from 0"), |entry| {
        let corner = |corner: Field| corner.integer("").ok().filter(|&corner: &u32| (corner as usize) < vertices);
        let [a, b, c] = <[Field; 3]>::try_from(entry.items()?).ok()?.map(corner);
        Some([a?, b?, c?])
    })
}

/// The number of columns, and the rows joined.
fn heights(field: Field) -> Result<(usize, Vec<f32>), Fault> {
    let mut columns = None;
    let rows =
        list(field, "a row of 2 or more finite numbers, of size at most 1e9, and as long as the first", |row| {
            let row: Vec<f32> = row.items()?.into_iter().map(|height| height.number().ok()).collect::<Option<_>>()?;
            (row.len() >= 2 && row.len() == *columns.get_or_insert(row.len()) && in_range(&row)).then_some(row)
        })?;
    Ok((columns.unwrap_or(2), rows.concat()))
}
