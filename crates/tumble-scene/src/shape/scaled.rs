//! Shapes at another size.

use super::{Compound, HeightField, Hull, Mesh, Polygon, Polyline, Shape, Weight};
use crate::validate::Problem;
use std::collections::HashMap;

/// Scales shapes about their origins. Those that share their data go on sharing it.
pub(crate) struct Scaler {
    pub factor: f32,
    pub planar: bool,
    pub known: HashMap<usize, Shape>,
}

impl Scaler {
    /// The shape must outlast the scaler, which knows it by its address.
    pub fn shape(&mut self, shape: &Shape) -> Result<Shape, Problem> {
        if let Some(known) = shape.identity().and_then(|identity| self.known.get(&identity)) {
            return Ok(known.clone());
        }
        fn times<T: Copy + std::ops::Mul<f32, Output = T>>(all: &[T], by: f32) -> Vec<T> {
            all.iter().map(|&own| own * by).collect()
        }
        let by = self.factor;
        let scaled = match *shape {
            Shape::Ball { radius } => Shape::Ball { radius: radius * by },
            Shape::Cuboid { half_extents } => Shape::Cuboid { half_extents: half_extents * by },
            Shape::Rectangle { half_extents } => Shape::Rectangle { half_extents: half_extents * by },
            Shape::Ellipsoid { radii } => Shape::Ellipsoid { radii: radii * by },
            Shape::Capsule { half_height, radius } => {
                Shape::Capsule { half_height: half_height * by, radius: radius * by }
            }
            Shape::Cylinder { half_height, radius } => {
                Shape::Cylinder { half_height: half_height * by, radius: radius * by }
            }
            Shape::Cone { half_height, radius } => Shape::Cone { half_height: half_height * by, radius: radius * by },
            Shape::Plane { normal } => Shape::Plane { normal },
            Shape::Hull(ref hull) => Hull::checked(&times(hull.vertices(), by))?.into(),
            Shape::Polygon(ref polygon) => Polygon::checked(&times(polygon.points(), by))?.into(),
            Shape::Polyline(ref line) => Polyline::checked(&times(line.points(), by))?.into(),
            Shape::HeightField(ref field) => {
                HeightField::checked(field.columns(), &times(field.heights(), by), field.size() * by)?.into()
            }
            Shape::Mesh(ref mesh) => {
                let own =
                    Mesh::checked_with(&times(mesh.vertices(), by), mesh.triangles(), mesh.texture_coordinates())?;
                own.two_sided(mesh.is_two_sided()).into()
            }
            Shape::Compound(ref compound) => {
                let parts = compound.parts().iter().map(|(part, at, turn)| Ok((self.shape(part)?, *at * by, *turn)));
                let parts = parts.collect::<Result<_, Problem>>()?;
                let weight = compound.weight().map(|own| Weight {
                    volume: own.volume * by.powi(if self.planar { 2 } else { 3 }),
                    center: own.center * by,
                    inertia_per_mass: own.inertia_per_mass * by * by,
                });
                Compound::of(parts, weight).into()
            }
        };
        self.known.extend(shape.identity().map(|identity| (identity, scaled.clone())));
        Ok(scaled)
    }
}

impl Shape {
    /// Larger by a factor, about its origin. A compound weighs as in three dimensions.
    #[doc(hidden)]
    pub fn scaled(&self, factor: f32) -> Result<Self, crate::SceneError> {
        Scaler { factor, planar: false, known: HashMap::new() }
            .shape(self)
            .map_err(|problem| problem.of(self.name().into()))
    }
}
