use crate::{BodyHandle, Site};

properties! {
    /// A camera that is part of the scene; and its own builder. It looks along its frame's -Z, with Y up in the picture.
    ///
    /// ```
    /// use tumble_scene::{Body, CameraSensor, Scene, Site, glam::Vec3};
    ///
    /// let mut scene = Scene::new();
    /// let hand = scene.add_body(Body::dynamic());
    /// scene.cameras.push(CameraSensor::new(Site::on(hand).position(0.05 * Vec3::Y)).name("wrist").field_of_view(1.2));
    /// assert_eq!(scene.find_camera("wrist"), Some(0));
    /// ```
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct CameraSensor {
        /// Unique among the scene's cameras.
        pub name: Option<String> = None,
        /// Its frame, on a body or in the world.
        pub site: Site = site,
        /// A body at whose origin it keeps looking, with the scene's up upright. Its own rotation then has no effect.
        pub looks_at: Option<BodyHandle> = None,
        /// The width and height in pixels that its intrinsics are for, and that it has unless a call gives others.
        pub resolution: Option<[u32; 2]> = None,
        /// In place of a field of view, OpenCV's fx, fy, cx and cy: in pixels, from the middle of the top left one.
        pub intrinsics: Option<[f32; 4]> = None,
    }
    fn with_defaults(site: Site);
    table camera_properties, prefix "" {
        /// The vertical one, in radians. Unset, it is 45 degrees.
        field_of_view: Option<f32> = None, Positive;
        /// In place of a field of view: its rays are parallel, and this is the height of what it sees.
        orthographic_height: Option<f32> = None, Positive;
        /// It sees nothing at a lesser depth. Unset, it is 1 cm.
        near: Option<f32> = None, Positive;
        /// It sees nothing at a greater depth. Unset, it is 1 km.
        far: Option<f32> = None, Positive;
        /// Whether it turns with its body. If not, it only follows the body's origin, and its frame is in world axes.
        turns: bool = true, Any;
    }
}

impl CameraSensor {
    /// A camera in this frame.
    pub fn new(site: impl Into<Site>) -> Self {
        Self::with_defaults(site.into())
    }

    /// Names the camera.
    #[must_use]
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    camera_properties!(builder_method);

    setters! {
        /// Sets the body that it keeps looking at.
        looks_at: BodyHandle,
        /// Sets its own width and height in pixels.
        resolution: [u32; 2],
        /// Sets fx, fy, cx and cy. They need a resolution.
        intrinsics: [f32; 4],
    }

    /// Its near and far planes, in a scene with this unit of length.
    pub fn depths(&self, length_unit: f32) -> [f32; 2] {
        [self.near.unwrap_or(0.01 * length_unit), self.far.unwrap_or(1000.0 * length_unit)]
    }
}
