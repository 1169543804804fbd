use crate::{Collider, Shape, Visual};
use glam::{Quat, Vec3};

/// One of the shapes that a collider can have, of which each environment chooses its own; and its own builder.
///
/// ```
/// use tumble_scene::{Body, Collider, Scene, Variant};
///
/// let (ball, can) = (Collider::ball(0.03).shape, Collider::cylinder(0.05, 0.03).shape);
/// let object = Collider::of_variants([Variant::new(ball), Variant::new(can).mass(0.35)]).friction(1.);
/// let mut scene = Scene::new();
/// scene.add_body(Body::dynamic().collider(object));
/// scene.validate()?;
/// # Ok::<(), tumble_scene::SceneError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Variant {
    /// A label for reports.
    pub name: Option<String>,
    /// The geometry: anything that a dynamic body can have.
    pub shape: Shape,
    /// The position in the body's frame.
    pub position: Vec3,
    /// The rotation in the body's frame; of any length but zero.
    pub rotation: Quat,
    /// Its mass at a scale of 1. Unset, it has its collider's density.
    pub mass: Option<f32>,
    /// Its colour. Unset, it has its collider's.
    pub color: Option<[f32; 4]>,
    /// What is drawn in its place, posed in the body's frame.
    pub visuals: Vec<Visual>,
}

impl Variant {
    /// A variant at its body's origin.
    pub fn new(shape: impl Into<Shape>) -> Self {
        let (name, position, rotation, mass, color, visuals) = Default::default();
        Self { name, shape: shape.into(), position, rotation, mass, color, visuals }
    }

    /// Names the variant.
    #[must_use]
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Adds a visual.
    #[must_use]
    pub fn visual(mut self, visual: Visual) -> Self {
        self.visuals.push(visual);
        self
    }

    setters! {
        /// Sets the position.
        position: Vec3,
        /// Sets the rotation.
        rotation: Quat,
        /// Sets the mass.
        mass: f32,
        /// Sets the colour.
        color: [f32; 4],
    }
}

impl Collider {
    /// A collider whose shape each environment chooses, and which starts as the first. Its own shape and pose are that one's,
    /// and cannot be set. With no variants it is not valid.
    pub fn of_variants(variants: impl IntoIterator<Item = Variant>) -> Self {
        let variants: std::sync::Arc<[Variant]> = variants.into_iter().collect();
        let first = variants.first().cloned().unwrap_or(Variant::new(Shape::Ball { radius: 0.0 }));
        Self { variants: Some(variants), position: first.position, rotation: first.rotation, ..Self::new(first.shape) }
    }

    /// Its variants, if it has any.
    pub fn variants(&self) -> &[Variant] {
        self.variants.as_deref().unwrap_or_default()
    }

    /// Whether nothing else holds its variants, or if it has none, its shape's data.
    #[doc(hidden)]
    pub fn is_unshared(&self) -> bool {
        self.variants.as_ref().map_or_else(|| self.shape.holders(), std::sync::Arc::strong_count) == 1
    }

    /// The plain collider that it is as one of its variants.
    #[doc(hidden)]
    pub fn as_variant(&self, variant: &Variant, planar: bool) -> Self {
        let Variant { position, rotation, .. } = *variant;
        let volume = || crate::shape::Solid::of(&variant.shape, planar).mass;
        let density = variant.mass.map(|mass| (f64::from(mass) / volume()) as f32).or(self.density);
        let (shape, color) = (variant.shape.clone(), variant.color.or(self.color));
        Self { variants: None, shape, position, rotation, density, color, ..self.clone() }
    }

    /// The same collider with other variants.
    pub(crate) fn with_variants(&self, change: impl FnMut(&Variant) -> Variant) -> Self {
        let Self { variants, shape, position, rotation, .. } = Self::of_variants(self.variants().iter().map(change));
        Self { variants, shape, position, rotation, ..self.clone() }
    }
}
