use crate::CollisionGroups;
use glam::{Quat, Vec3};

properties! {
    /// How particles behave. Each field has a method of the same name that sets it. Lengths are in the scene's units.
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct ParticleMaterial {}
    fn with_defaults();
    table particle_material_properties, prefix "" {
        /// The Coulomb coefficient, which combines with a collider's by that collider's rule. Sand stands at its angle.
        friction: f32 = 0.2, NotNegative;
        /// Multiplies the friction between solid particles.
        particle_friction_scale: f32 = 1.0, NotNegative;
        /// Speed falls as `exp(-damping * t)`; in 1/s.
        damping: f32 = 0.0, NotNegative;
        /// A fluid's kinematic viscosity, in square units a second.
        viscosity: f32 = 0.0, NotNegative;
        /// Feeds a fluid's eddies back, against what the solver damps. Up to about 1 looks lively.
        vorticity_confinement: f32 = 0.0, NotNegative;
        /// A fluid's surface tension, in N/m. Water has 0.072.
        surface_tension: f32 = 0.0, NotNegative;
        /// The acceleration with which a particle draws each near one of its own phase.
        cohesion: f32 = 0.0, NotNegative;
        /// The acceleration with which a collider draws the particles that touch it.
        adhesion: f32 = 0.0, NotNegative;
        /// Multiplies gravity.
        gravity_scale: f32 = 1.0, Any;
    }
}

impl Default for ParticleMaterial {
    fn default() -> Self {
        Self::with_defaults()
    }
}

impl ParticleMaterial {
    particle_material_properties!(builder_method);
}

/// A box in the world that switches off the fluid and grains that end a step in it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Drain {
    /// The box's centre.
    pub position: Vec3,
    /// The box's rotation; of any length but zero.
    pub rotation: Quat,
    /// Half its size along each of its axes.
    pub half_extents: Vec3,
}

impl Drain {
    /// A box along the world's axes.
    pub fn new(position: Vec3, half_extents: Vec3) -> Self {
        Self { position, rotation: Quat::IDENTITY, half_extents }
    }

    setters! {
        /// Turns the box.
        rotation: Quat,
    }
}

properties! {
    /// What some sets of particles share, as in PhysX. Particles of different systems do not meet. Each field but the
    /// drains has a method of the same name that sets it. Lengths are in the scene's units.
    ///
    /// ```
    /// use tumble_scene::{ParticleMaterial, ParticleSystem};
    ///
    /// let honey = ParticleSystem::with_spacing(0.02).density(1400.).material(ParticleMaterial::default().viscosity(0.007));
    /// assert_eq!(honey.offsets(1.).fluid_rest, 0.01);
    /// ```
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct ParticleSystem {
        /// Unique among the scene's systems.
        pub name: Option<String> = None,
        /// Where its particles vanish.
        pub drains: Vec<Drain> = Vec::new(),
    }
    fn with_defaults();
    table particle_system_properties, prefix "" {
        /// The particles of a system that is off neither move nor collide.
        enabled: bool = true, Any => set_particle_system_enabled(bool, Force);
        /// The resolution, p: particles are neighbours within twice this. Unset, it is 0.05 m.
        particle_contact_offset: Option<f32> = None, Positive;
        /// Contacts with a collider start at this plus the collider's own. Unset, it is p.
        contact_offset: Option<f32> = None, Positive;
        /// Particles rest on a collider at this plus the collider's own. Unset, it is 0.99 p.
        rest_offset: Option<f32> = None, Positive;
        /// The radius of solid particles. Unset, it is 0.99 p.
        solid_rest_offset: Option<f32> = None, Positive;
        /// Half the spacing of a fluid at rest. Unset, it is 0.99 x 0.6 p.
        fluid_rest_offset: Option<f32> = None, Positive;
        /// The most neighbours that a particle has.
        max_neighborhood: u32 = 96, Count(1, 512);
        /// How its particles behave.
        material: ParticleMaterial = ParticleMaterial::default(), Any;
        /// The density of sets that have no density or mass. Unset, [`crate::Settings::particle_density`] applies.
        density: Option<f32> = None, Positive;
        /// If set, air with this velocity drags on each particle, and presses on the faces of cloth.
        wind: Option<Vec3> = None, Any;
        /// If set, no particle goes faster.
        max_velocity: Option<f32> = None, Positive => set_particle_max_velocity(f32, Force);
        /// The depth of material that must be carried with little compression. Unset, it follows from the sets.
        depth: Option<f32> = None, Positive;
        /// The least substeps a step. Unset, they follow from the spacing, gravity, the depth and any stiffness.
        substeps: Option<u32> = None, Count(1, 1024);
        /// The colliders that it meets.
        collision_groups: CollisionGroups = CollisionGroups::ALL, Any, keys ["groups", "collides_with"];
    }
}

impl Default for ParticleSystem {
    fn default() -> Self {
        Self::with_defaults()
    }
}

/// A [`ParticleSystem`]'s lengths, with the defaults filled in.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParticleOffsets {
    /// Half the distance within which particles are neighbours.
    pub particle_contact: f32,
    /// Against colliders: where contacts start.
    pub contact: f32,
    /// Against colliders: where particles rest.
    pub rest: f32,
    /// The radius of solid particles.
    pub solid_rest: f32,
    /// Half the spacing of a fluid.
    pub fluid_rest: f32,
}

const REST_SHARE: f32 = 0.99;
const FLUID_SHARE: f32 = REST_SHARE * 0.6;

impl ParticleSystem {
    /// A system with PhysX's defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// A system whose fluid and solid particles both lie this far apart, and half as far from colliders.
    pub fn with_spacing(spacing: f32) -> Self {
        let radius = 0.5 * spacing;
        let system = Self::new().particle_contact_offset(radius / FLUID_SHARE);
        system.rest_offset(radius).solid_rest_offset(radius).fluid_rest_offset(radius)
    }

    /// The system's lengths, in a scene with so many units to the metre.
    pub fn offsets(&self, length_unit: f32) -> ParticleOffsets {
        let p = self.particle_contact_offset.unwrap_or(0.05 * length_unit);
        ParticleOffsets {
            particle_contact: p,
            contact: self.contact_offset.unwrap_or(p),
            rest: self.rest_offset.unwrap_or(REST_SHARE * p),
            solid_rest: self.solid_rest_offset.unwrap_or(REST_SHARE * p),
            fluid_rest: self.fluid_rest_offset.unwrap_or(FLUID_SHARE * p),
        }
    }

    /// Names the system.
    #[must_use]
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Adds a drain.
    #[must_use]
    pub fn drain(mut self, drain: Drain) -> Self {
        self.drains.push(drain);
        self
    }

    particle_system_properties!(builder_method);
}
