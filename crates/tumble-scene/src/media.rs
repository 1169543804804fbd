//! The water and the air that rigid bodies move through.

use glam::Vec3;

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
pub struct Water {
    /// The height of the surface at rest, against gravity. With no gravity it is along Y.
    pub level: f32,
    /// Mass per cubic unit of length. Unset, it is 1000 kg/m³. In a planar scene, per square unit: 1000 kg/m².
    pub density: Option<f32>,
    /// The water's velocity.
    pub current: Vec3,
    /// What moves the surface, and the water below it.
    pub waves: Option<Waves>,
}

impl Water {
    /// Still, fresh water up to a level.
    pub fn new(level: f32) -> Self {
        Self { level, density: None, current: Vec3::ZERO, waves: None }
    }

    setters! {
        /// Sets the level.
        level: f32,
        /// Sets the density.
        density: f32,
        /// Sets the current.
        current: Vec3,
        /// Sets the waves.
        waves: Waves,
    }
}

/// Regular waves on deep water. Their period follows from their length and gravity. A crest is at the origin at the
/// start, and after a reset.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Waves {
    /// From the level to a crest.
    pub amplitude: f32,
    /// From crest to crest.
    pub wavelength: f32,
    /// Which way they run; only the level part counts.
    pub direction: Vec3,
}

impl Waves {
    /// Waves from their three fields.
    pub fn new(amplitude: f32, wavelength: f32, direction: Vec3) -> Self {
        Self { amplitude, wavelength, direction }
    }
}

/// What fills the space above the water, or all space. Each field has a method of the same name that sets it.
///
/// ```
/// use tumble_scene::{Air, Settings, glam::Vec3};
///
/// let breeze = Settings::default().air(Air::new(1.225).wind(5. * Vec3::X));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Air {
    /// Mass per cubic unit of length, or per square unit in a planar scene.
    pub density: f32,
    /// The air's velocity.
    pub wind: Vec3,
    /// Whether it drags each body as the box with the same inertia, as in MuJoCo. It then ignores the colliders and
    /// the water, and lifts nothing.
    pub by_inertia: bool,
    /// The dynamic viscosity. It needs `by_inertia`.
    pub viscosity: f32,
}

impl Air {
    /// Still air of a density.
    pub fn new(density: f32) -> Self {
        Self { density, wind: Vec3::ZERO, by_inertia: false, viscosity: 0.0 }
    }

    setters! {
        /// Sets the density.
        density: f32,
        /// Sets the wind.
        wind: Vec3,
        /// Sets whether bodies are dragged as boxes.
        by_inertia: bool,
        /// Sets the viscosity.
        viscosity: f32,
    }
}
