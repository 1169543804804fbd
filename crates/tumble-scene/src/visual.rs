//! Shapes that are only drawn.

use crate::{Collider, Shape};
use glam::{Quat, Vec3};

/// A shape that is drawn, and neither collides nor weighs anything. It may be 3D in a planar scene too. Each field but
/// the shape has a method of the same name that sets it.
///
/// ```
/// use tumble_scene::{Body, Collider, Shape, Visual, glam::Vec3};
///
/// let lamp = Visual::new(Shape::Ball { radius: 0.1 }).position(Vec3::Y).color([1., 0.9, 0., 1.]);
/// let buoy = Body::dynamic().collider(Collider::ball(0.5)).visual(lamp);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Visual {
    /// The geometry.
    pub shape: Shape,
    /// The position in the body's frame, or in the world's.
    pub position: Vec3,
    /// The rotation in the same frame; of any length but zero.
    pub rotation: Quat,
    /// The colour, given like [a collider's](Collider::color).
    pub color: Option<[f32; 4]>,
}

impl Visual {
    /// A visual at its frame's origin.
    pub fn new(shape: impl Into<Shape>) -> Self {
        Self { shape: shape.into(), position: Vec3::ZERO, rotation: Quat::IDENTITY, color: None }
    }

    setters! {
        /// Sets the position.
        position: Vec3,
        /// Sets the rotation.
        rotation: Quat,
        /// Sets the colour.
        color: [f32; 4],
    }
}

impl From<Collider> for Visual {
    fn from(Collider { shape, position, rotation, color, .. }: Collider) -> Self {
        Self { shape, position, rotation, color }
    }
}
