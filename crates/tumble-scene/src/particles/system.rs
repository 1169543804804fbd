use crate::CollisionGroups;
use glam::{Quat, Vec3};

/// How particles behave. Each field has a method of the same name that sets it. Lengths are in the scene's units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParticleMaterial {
    /// The Coulomb coefficient, which combines with a collider's by that collider's rule.
    pub friction: f32,
    /// Multiplies it between solid particles.
    pub particle_friction_scale: f32,
    /// Speed falls as `exp(-damping * t)`; in 1/s.
    pub damping: f32,
    /// A fluid's kinematic viscosity, in square units a second.
    pub viscosity: f32,
    /// Feeds a fluid's eddies back, against what the solver damps. Up to about 1 looks lively.
    pub vorticity_confinement: f32,
    /// A fluid's, in N/m. Water has 0.072.
    pub surface_tension: f32,
    /// The acceleration with which a particle draws each near one of its own phase.
    pub cohesion: f32,
    /// The acceleration with which a collider draws the particles that touch it.
    pub adhesion: f32,
    /// Multiplies gravity.
    pub gravity_scale: f32,
}

impl Default for ParticleMaterial {
    fn default() -> Self {
        Self {
            friction: 0.2,
            particle_friction_scale: 1.0,
            damping: 0.0,
            viscosity: 0.0,
            vorticity_confinement: 0.0,
            surface_tension: 0.0,
            cohesion: 0.0,
            adhesion: 0.0,
            gravity_scale: 1.0,
        }
    }
}

impl ParticleMaterial {
    setters! {
        /// Sets the friction coefficient.
        friction: f32,
        /// Sets its scale between particles.
        particle_friction_scale: f32,
        /// Sets the damping.
        damping: f32,
        /// Sets the viscosity.
        viscosity: f32,
        /// Sets the vorticity confinement.
        vorticity_confinement: f32,
        /// Sets the surface tension.
        surface_tension: f32,
        /// Sets the cohesion.
        cohesion: f32,
        /// Sets the adhesion.
        adhesion: f32,
        /// Sets the gravity scale.
        gravity_scale: f32,
    }

    /// The fields with their names, in their order.
    pub(crate) fn named(&self) -> [(&'static str, f32); 9] {
        [
            ("friction", self.friction),
            ("particle_friction_scale", self.particle_friction_scale),
            ("damping", self.damping),
            ("viscosity", self.viscosity),
            ("vorticity_confinement", self.vorticity_confinement),
            ("surface_tension", self.surface_tension),
            ("cohesion", self.cohesion),
            ("adhesion", self.adhesion),
            ("gravity_scale", self.gravity_scale),
        ]
    }
}

/// A box in the world that switches off the fluid and grains that end a step in it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Drain {
    /// Its centre.
    pub position: Vec3,
    /// Of any length but zero.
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
        /// Turns it.
        rotation: Quat,
    }
}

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
    pub name: Option<String>,
    /// The particles of a system that is off neither move nor collide.
    pub enabled: bool,
    /// The resolution, p: particles are neighbours within twice this. Unset, it is 0.05 m.
    pub particle_contact_offset: Option<f32>,
    /// Contacts with a collider start at this plus the collider's own. Unset, it is p.
    pub contact_offset: Option<f32>,
    /// Particles rest on a collider at this plus the collider's own. Unset, it is 0.99 p.
    pub rest_offset: Option<f32>,
    /// The radius of solid particles. Unset, it is 0.99 p.
    pub solid_rest_offset: Option<f32>,
    /// Half the spacing of a fluid at rest. Unset, it is 0.99 x 0.6 p.
    pub fluid_rest_offset: Option<f32>,
    /// The most neighbours that a particle has.
    pub max_neighborhood: u32,
    /// How its particles behave.
    pub material: ParticleMaterial,
    /// For sets that have no density or mass of their own. Unset, [`crate::Settings::particle_density`] applies.
    pub density: Option<f32>,
    /// If set, air with this velocity drags on each particle.
    pub wind: Option<Vec3>,
    /// If set, no particle goes faster.
    pub max_velocity: Option<f32>,
    /// The depth of material that must be carried with little compression. Unset, it follows from the sets.
    pub depth: Option<f32>,
    /// The least substeps a step. Unset, they follow from the spacing, gravity, the depth and any stiffness.
    pub substeps: Option<u32>,
    /// The colliders that it meets.
    pub collision_groups: CollisionGroups,
    /// Where its particles vanish.
    pub drains: Vec<Drain>,
}

impl Default for ParticleSystem {
    fn default() -> Self {
        Self {
            name: None,
            enabled: true,
            particle_contact_offset: None,
            contact_offset: None,
            rest_offset: None,
            solid_rest_offset: None,
            fluid_rest_offset: None,
            max_neighborhood: 96,
            material: ParticleMaterial::default(),
            density: None,
            wind: None,
            max_velocity: None,
            depth: None,
            substeps: None,
            collision_groups: CollisionGroups::ALL,
            drains: Vec::new(),
        }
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

    /// Its lengths in a scene with so many units to the metre.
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

    setters! {
        /// Sets whether the system is on.
        enabled: bool,
        /// Sets the resolution.
        particle_contact_offset: f32,
        /// Sets the contact offset against colliders.
        contact_offset: f32,
        /// Sets the rest offset against colliders.
        rest_offset: f32,
        /// Sets the radius of solid particles.
        solid_rest_offset: f32,
        /// Sets half the spacing of a fluid.
        fluid_rest_offset: f32,
        /// Sets the most neighbours.
        max_neighborhood: u32,
        /// Sets the material.
        material: ParticleMaterial,
        /// Sets the density.
        density: f32,
        /// Sets the wind.
        wind: Vec3,
        /// Sets the speed cap.
        max_velocity: f32,
        /// Sets the depth to be carried.
        depth: f32,
        /// Sets the least substeps a step.
        substeps: u32,
        /// Sets the collision groups.
        collision_groups: CollisionGroups,
    }
}
