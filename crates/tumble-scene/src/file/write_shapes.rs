//! From shapes to TOML. One whose data is used more than once is written once, as a `[[shape]]`.

use super::Library;
use super::output::Output;
use crate::{Scene, Shape};
use glam::{Quat, Vec2, Vec3};
use std::collections::HashMap;

/// The name of each shared shape, by its identity.
pub struct Shapes(HashMap<usize, String>);

impl Shapes {
    /// Writes the `[[shape]]` tables.
    pub fn declare(out: &mut Output, scene: &Scene) -> Self {
        let (mut uses, mut order) = (HashMap::new(), Vec::new());
        scene.shapes().for_each(|shape| count(shape, &mut uses, &mut order));
        let mut shapes = Self(HashMap::new());
        for (identity, shape) in order.into_iter().filter(|(identity, _)| uses[identity] > 1) {
            let name = format!("{}_{}", shape.name(), shapes.0.len());
            out.table("shape");
            out.put("name", &name);
            shapes.write(out, "shape", shape, &|_| {});
            shapes.0.insert(identity, name);
        }
        shapes
    }

    /// Writes nothing: every one of these shapes that has data goes by its name in the library instead.
    pub fn lend<'a>(shapes: impl Iterator<Item = &'a Shape>, library: &mut Library) -> Self {
        let lend = |shape: &Shape| {
            // The library keeps the shape alive, so no other can come to have its identity.
            let (identity, name) = shape.identity().map(|own| (own, format!("{} at {own:x}", shape.name())))?;
            library.insert(name.clone(), shape.clone());
            Some((identity, name))
        };
        Self(shapes.filter_map(lend).collect())
    }

    /// Fills the table that was just opened under `header`. `rest` writes its other keys, which must precede any parts.
    pub fn write(&self, out: &mut Output, header: &str, shape: &Shape, rest: &dyn Fn(&mut Output)) {
        if let Some(name) = shape.identity().and_then(|identity| self.0.get(&identity)) {
            out.put("shared", name);
            return rest(out);
        }
        out.put("shape", &shape.name().to_string());
        keys(out, shape);
        rest(out);
        for (shape, position, rotation) in parts(shape) {
            out.table(&format!("{header}.part"));
            self.write(out, header, shape, &|_| {});
            if *position != Vec3::ZERO {
                out.put("position", position);
            }
            if *rotation != Quat::IDENTITY {
                out.put("rotation", rotation);
            }
        }
    }
}

pub fn parts(shape: &Shape) -> &[(Shape, Vec3, Quat)] {
    if let Shape::Compound(compound) = shape { compound.parts() } else { &[] }
}

/// `order` gets each shape once, after its parts.
fn count<'a>(shape: &'a Shape, uses: &mut HashMap<usize, usize>, order: &mut Vec<(usize, &'a Shape)>) {
    let Some(identity) = shape.identity() else { return };
    if *uses.entry(identity).and_modify(|uses| *uses += 1).or_insert(1) == 1 {
        parts(shape).iter().for_each(|(part, ..)| count(part, uses, order));
        order.push((identity, shape));
    }
}

fn keys(out: &mut Output, shape: &Shape) {
    match shape {
        Shape::Ball { radius } => out.put("radius", radius),
        Shape::Cuboid { half_extents } => out.put("half_extents", half_extents),
        Shape::Rectangle { half_extents } => out.put("half_extents", &half_extents.to_array()),
        Shape::Ellipsoid { radii } => out.put("radii", radii),
        Shape::Capsule { half_height, radius }
        | Shape::Cylinder { half_height, radius }
        | Shape::Cone { half_height, radius } => {
            out.put("half_height", half_height);
            out.put("radius", radius);
        }
        Shape::Plane { normal } => out.put("normal", normal),
        Shape::Hull(hull) => out.list("points", hull.vertices().iter().map(Vec3::to_array)),
        Shape::Polygon(polygon) => out.list("points", polygon.points().iter().map(Vec2::to_array)),
        Shape::Polyline(polyline) => out.list("points", polyline.points().iter().map(Vec2::to_array)),
        Shape::Mesh(mesh) => {
            if mesh.is_two_sided() {
                out.put("two_sided", &true);
            }
            out.list("vertices", mesh.vertices().iter().map(Vec3::to_array));
            out.list("triangles", mesh.triangles());
            if !mesh.texture_coordinates().is_empty() {
                out.list("texture_coordinates", bytemuck::cast_slice::<_, [f32; 6]>(mesh.texture_coordinates()));
            }
        }
        Shape::HeightField(field) => {
            out.put("size", &field.size().to_array());
            out.list("heights", field.heights().chunks(field.columns()));
        }
        Shape::Compound(compound) => {
            if let Some(weight) = compound.weight() {
                let mut solid = Output::default();
                solid.put("volume", &weight.volume);
                solid.put("center", &weight.center);
                solid.put("inertia_per_mass", &weight.inertia_per_mass);
                out.entry("solid", &solid.inline());
            }
        }
    }
}
