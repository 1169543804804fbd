//! The range of every value in a shape. Those that share their data are checked when they are made.

use super::{Check, Problem, Range, SMALLEST, require};
use crate::Shape;
use std::fmt::Debug;

pub(crate) fn shape(shape: &Shape) -> Check {
    match *shape {
        Shape::Ball { radius } => Range::Positive.number("radius", radius),
        Shape::Cuboid { half_extents } => Range::Positive.vector("half_extents", half_extents),
        Shape::Rectangle { half_extents } => Range::Positive.numbers("half_extents", half_extents.to_array()),
        Shape::Ellipsoid { radii } => Range::Positive.vector("radii", radii),
        Shape::Capsule { half_height, radius } => {
            Range::NotNegative.number("half_height", half_height).and(Range::Positive.number("radius", radius))
        }
        Shape::Cylinder { half_height, radius } | Shape::Cone { half_height, radius } => {
            Range::Positive.number("half_height", half_height).and(Range::Positive.number("radius", radius))
        }
        Shape::Plane { normal } => Range::Direction.vector("normal", normal),
        Shape::Hull(_) | Shape::Mesh(_) | Shape::HeightField(_) | Shape::Compound(_) => Ok(()),
        Shape::Polygon(_) | Shape::Polyline(_) => Ok(()),
    }
}

/// Whether a dynamic body can have it.
pub(super) fn movable(shape: &Shape) -> Check {
    let reason = match shape {
        Shape::Plane { .. } => "a plane is endless, so its body must be fixed or kinematic",
        Shape::HeightField(_) | Shape::Polyline(_) => "terrain has no mass, so its body must be fixed or kinematic",
        _ => return Ok(()),
    };
    Err(Problem::new("shape", shape.name(), reason))
}

/// Refuses the first entry of a list that draws an objection.
pub(crate) fn each<T: Debug>(
    field: &'static str,
    list: impl Iterator<Item = T>,
    objection: impl Fn(&T) -> Option<&'static str>,
) -> Check {
    list.enumerate().try_for_each(|(index, entry)| match objection(&entry) {
        Some(reason) => Err(Problem::new(field, format_args!("{entry:?} at index {index}"), reason)),
        None => Ok(()),
    })
}

pub(crate) fn points<const N: usize>(field: &'static str, points: impl Iterator<Item = [f32; N]> + Clone) -> Check {
    each(field, points.clone(), |point| point.iter().find_map(|&coordinate| Range::Any.objection(coordinate)))?;
    // Points that are all zero are refused for their shape.
    let reach = points.flatten().map(f32::abs).fold(0.0, f32::max);
    require(reach == 0.0 || reach >= SMALLEST, field, format_args!("tiny"), "a shape's size must be at least 1e-9")
}
