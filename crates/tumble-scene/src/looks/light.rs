use crate::BodyHandle;
use glam::Vec3;

properties! {
    /// A sun, a bulb or a spot; and its own builder. A scene with no lights has a sun.
    ///
    /// ```
    /// use tumble_scene::{Light, Scene, glam::Vec3};
    ///
    /// let mut scene = Scene::new();
    /// scene.lights.push(Light::new(Vec3::NEG_Y).position(3. * Vec3::Y).cone(0.6).color(Vec3::new(1., 0.9, 0.7)));
    /// scene.validate()?;
    /// # Ok::<(), tumble_scene::SceneError>(())
    /// ```
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct Light {
        /// Unique among the scene's lights.
        pub name: Option<String> = None,
        /// What carries it. `None` is the world.
        pub body: Option<BodyHandle> = None,
    }
    fn with_defaults(direction: Vec3);
    table light_properties, prefix "" {
        /// The way that it shines, in its body's frame.
        direction: Vec3 = direction, Direction, planar Absent;
        /// Where it is in that frame. Unset, it is a sun. It does not fade with distance.
        position: Option<Vec3> = None, Any, planar Absent;
        /// For a spot, the angle from its direction to its edge. Unset, it shines all round.
        cone: Option<f32> = None, Positive;
        /// Its linear red, green and blue. At 1, a surface that faces it shows its own colour in full.
        color: Vec3 = Vec3::splat(0.7), NotNegative, planar Absent;
        /// Whether it casts shadows.
        shadows: bool = true, Any;
        /// Whether it turns with its body. If not, it only follows the body's origin, and its vectors are in world axes.
        turns: bool = true, Any;
    }
}

impl Light {
    /// A sun that shines this way.
    pub fn new(direction: Vec3) -> Self {
        Self::with_defaults(direction)
    }

    /// Names the light.
    #[must_use]
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    light_properties!(builder_method);

    setters! {
        /// Sets the body that carries it.
        body: BodyHandle,
    }
}

properties! {
    /// What is seen where nothing is, and the light that comes from all round; and its own builder.
    ///
    /// ```
    /// let night = tumble_scene::Sky::default().zenith([0., 0., 0.1, 1.]).ambient(0.1);
    /// ```
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct Sky {}
    fn with_defaults();
    table sky_properties, prefix "" {
        /// The colour straight up, in sRGB. Its opacity has no effect.
        zenith: [f32; 4] = [0.62, 0.76, 0.94, 1.0], Fraction;
        /// The colour straight down.
        nadir: [f32; 4] = [1.0; 4], Fraction;
        /// The strength of the light that reaches every surface, in shadow too.
        ambient: f32 = 0.4, NotNegative;
    }
}

impl Default for Sky {
    fn default() -> Self {
        Self::with_defaults()
    }
}

impl Sky {
    sky_properties!(builder_method);
}
