//! The water and the air that rigid bodies move through.

use glam::Vec3;

properties! {
    /// Water below a level surface, which has no edges. Each field has a method of the same name that sets it.
    ///
    /// It lifts and drags the colliders of dynamic bodies, and they do not disturb it. Water that splashes is made of
    /// [particles](crate::ParticleSet).
    ///
    /// ```
    /// use tumble_scene::{Settings, Water, Waves, glam::Vec3};
    ///
    /// let sea = Water::new(0.).density(1025.).current(0.5 * Vec3::X).waves(Waves::new(0.3, 20., Vec3::Z));
    /// let settings = Settings::default().water(sea);
    /// ```
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct Water {}
    fn with_defaults();
    table water_properties, prefix "water." {
        /// The height of the surface at rest, against gravity. With no gravity it is along Y.
        level: f32 = 0.0, Any => set_water_level(f32, Motion, water_level);
        /// Mass per cubic unit of length. Unset, it is 1000 kg/m³. In a planar scene, per square unit: 1000 kg/m².
        density: Option<f32> = None, NotNegative => set_water_density(f32, Motion, water_density);
        /// The water's velocity.
        current: Vec3 = Vec3::ZERO, Any => set_current(Vec3, Motion);
        /// What moves the surface, and the water below it.
        waves: Option<Waves> = None, Any;
    }
}

impl Water {
    /// Still, fresh water up to a level.
    pub fn new(level: f32) -> Self {
        Self::with_defaults().level(level)
    }

    water_properties!(builder_method);
}

properties! {
    /// Regular waves on deep water. Their period follows from their length and gravity. A crest is at the origin at the
    /// start, and after a reset.
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct Waves {}
    fn with_defaults();
    table waves_properties, prefix "water.waves." {
        /// The height from the level to a crest.
        amplitude: f32 = 0.0, NotNegative => set_wave_amplitude(f32, Motion, wave_amplitude);
        /// The distance from crest to crest.
        wavelength: f32 = 1.0, Positive => set_wavelength(f32, Motion);
        /// Which way they run; only the level part counts.
        direction: Vec3 = Vec3::X, Any => set_wave_direction(Vec3, Motion, wave_direction);
    }
}

impl Waves {
    /// Waves from their three fields.
    pub fn new(amplitude: f32, wavelength: f32, direction: Vec3) -> Self {
        Self::with_defaults().amplitude(amplitude).wavelength(wavelength).direction(direction)
    }

    waves_properties!(builder_method);
}

properties! {
    /// What fills the space above the water, or all space. Each field has a method of the same name that sets it.
    ///
    /// ```
    /// use tumble_scene::{Air, Settings, glam::Vec3};
    ///
    /// let breeze = Settings::default().air(Air::new(1.225).wind(5. * Vec3::X));
    /// ```
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct Air {}
    fn with_defaults();
    table air_properties, prefix "air." {
        /// Mass per cubic unit of length, or per square unit in a planar scene.
        density: f32 = 0.0, NotNegative => set_air_density(f32, Motion, air_density);
        /// The air's velocity.
        wind: Vec3 = Vec3::ZERO, Any => set_air_wind(Vec3, Motion);
        /// Whether it drags each body as the box with the same inertia, as in MuJoCo. It then ignores the colliders and
        /// the water, and lifts nothing.
        by_inertia: bool = false, Any;
        /// The dynamic viscosity. It needs `by_inertia`.
        viscosity: f32 = 0.0, NotNegative;
    }
}

impl Air {
    /// Still air of a density.
    pub fn new(density: f32) -> Self {
        Self::with_defaults().density(density)
    }

    air_properties!(builder_method);
}
