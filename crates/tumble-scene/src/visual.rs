//! Shapes that are only drawn.

use crate::{Collider, Shape};
use glam::{Quat, Vec2, Vec3};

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
    /// A label for reports, and for what a camera has seen.
    pub name: Option<String>,
    /// The geometry.
    pub shape: Shape,
    /// The position in the body's frame, or in the world's.
    pub position: Vec3,
    /// The rotation in the same frame; of any length but zero.
    pub rotation: Quat,
    /// The colour, given like [a collider's](Collider::color).
    pub color: Option<[f32; 4]>,
    /// The name of one of the scene's [materials](crate::Scene::materials).
    pub material: Option<String>,
    /// For a plane that faces along its Z: how far cameras see it along its X and Y. 0 is endless.
    pub extent: Vec2,
}

impl Visual {
    /// A visual at its frame's origin.
    pub fn new(shape: impl Into<Shape>) -> Self {
        Collider::new(shape).into()
    }

    /// Names the visual.
    #[must_use]
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Sets the material, by its name.
    #[must_use]
    pub fn material(mut self, material: impl Into<String>) -> Self {
        self.material = Some(material.into());
        self
    }

    setters! {
        /// Sets the position.
        position: Vec3,
        /// Sets the rotation.
        rotation: Quat,
        /// Sets the colour.
        color: [f32; 4],
        /// Sets how far cameras see a plane.
        extent: Vec2,
    }
}

impl From<Collider> for Visual {
    fn from(Collider { name, shape, position, rotation, color, material, .. }: Collider) -> Self {
        Self { name, shape, position, rotation, color, material, extent: Vec2::ZERO }
    }
}
