/// What lies past a texture's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    /// The texture again.
    Repeat,
    /// The colours of that edge.
    Clamp,
    /// Its mirror image.
    Mirror,
}

impl Wrap {
    pub(crate) const ALL: [Self; 3] = [Self::Repeat, Self::Clamp, Self::Mirror];

    /// The word for it in scene files.
    pub fn name(self) -> &'static str {
        ["repeat", "clamp", "mirror"][self as usize]
    }
}

properties! {
    /// How a surface is drawn; and its own builder. Colliders and visuals name one as their `material`.
    ///
    /// ```
    /// use tumble_scene::{Collider, Material, Scene, Texture};
    ///
    /// let mut scene = Scene::new();
    /// let squares = Texture::from_pixels("squares", [2, 2], &[[255; 3], [60; 3], [60; 3], [255; 3]])?;
    /// let tiles = scene.add_material(Material::new("tiles").per_unit(true), Some(squares));
    /// scene.add_collider(Collider::plane().material(tiles));
    /// scene.validate()?;
    /// # Ok::<(), tumble_scene::SceneError>(())
    /// ```
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct Material {
        /// Unique among the scene's materials.
        pub name: String = name,
        /// The name of one of the scene's textures, which the colour multiplies.
        pub texture: Option<String> = None,
        /// How often the texture repeats along its width and its height.
        pub repeat: [f32; 2] = [1.0; 2],
        /// What lies past its sides, and past its top and its bottom.
        pub wrap: [Wrap; 2] = [Wrap::Repeat; 2],
    }
    fn with_defaults(name: String);
    table material_properties, prefix "" {
        /// Red, green and blue in sRGB, and opacity. A shape's own colour takes its place.
        color: [f32; 4] = [1.0; 4], Fraction;
        /// On a shape with no texture coordinates, whether the texture repeats in each unit of length, as it always does on a
        /// plane. Otherwise it repeats across each side of the shape's box.
        per_unit: bool = false, Any;
        /// The surface has a hole where the texture's opacity is under this, and the rest of the texture is opaque. Without
        /// it, the texture's opacity multiplies the colour's.
        cutoff: Option<f32> = None, Fraction;
        /// The strength of highlights.
        specular: f32 = 0.3, Fraction;
        /// How small they are.
        shininess: f32 = 0.4, Fraction;
        /// The share of its colour that it shows with no light.
        emission: f32 = 0.0, NotNegative;
    }
}

impl Material {
    /// A white material with no texture.
    pub fn new(name: impl Into<String>) -> Self {
        Self::with_defaults(name.into())
    }

    material_properties!(builder_method);

    setters! {
        /// Sets how often the texture repeats.
        repeat: [f32; 2],
        /// Sets what lies past its edges.
        wrap: [Wrap; 2],
    }
}
