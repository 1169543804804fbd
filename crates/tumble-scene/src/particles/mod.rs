//! Particle systems and their sets: fluid, sand, cloth and soft bodies.

mod assembly;
mod deformable;
mod fill;
mod set;
mod surface;
mod system;

pub use deformable::{Cloth, LONGEST_EDGE, SoftBody};
pub(crate) use fill::Interior;
pub use set::{Emitter, ParticleKind, ParticleSet, Pin};
pub use surface::FluidSurface;
pub use system::{Drain, ParticleMaterial, ParticleOffsets, ParticleSystem};

use crate::slots::Key;
use crate::validate::{self, Planar, Problem, label};
use crate::{Scene, SceneError};

pub(crate) const MOST_PARTICLES: usize = 4_000_000;
pub(crate) const TOO_MANY: &str = "an environment holds 4,000,000 particles";
pub(crate) const MOST_SYSTEMS: usize = 32;

/// Names a particle system in the scene that issued it, in that scene's clones and in their simulations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ParticleSystemHandle(Key);

/// Names a particle set in the scene that issued it, in that scene's clones and in their simulations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ParticleSetHandle(Key);

macro_rules! items {
    ($($handle:ident in $slots:ident: $item:ty, $noun:literal,
        $add:ident, $get:ident, $get_mut:ident, $find:ident, $label:ident;)*) => {$(
        impl $handle {
            /// The slot of what the handle names, numbered like the bodies'.
            pub fn index(self) -> usize {
                self.0.index
            }

            fn unknown(self) -> SceneError {
                SceneError::UnknownHandle { kind: $noun, index: self.index() }
            }
        }

        impl Scene {
            #[doc = concat!("Adds a ", $noun, ".")]
            pub fn $add(&mut self, item: $item) -> $handle {
                $handle(self.$slots.insert(item))
            }

            #[doc = concat!("The ", $noun, " behind a handle.")]
            pub fn $get(&self, handle: $handle) -> Result<&$item, SceneError> {
                self.$slots.get(handle.0).ok_or(handle.unknown())
            }

            #[doc = concat!("The ", $noun, " behind a handle, to change its fields.")]
            pub fn $get_mut(&mut self, handle: $handle) -> Result<&mut $item, SceneError> {
                self.$slots.get_mut(handle.0).ok_or(handle.unknown())
            }

            #[doc = concat!("Every ", $noun, ", in slot order.")]
            pub fn $slots(&self) -> impl Iterator<Item = ($handle, &$item)> {
                self.$slots.iter().map(|(key, item)| ($handle(key), item))
            }

            #[doc = concat!("The ", $noun, " with this name.")]
            pub fn $find(&self, name: &str) -> Option<$handle> {
                self.$slots().find(|(_, item)| item.name.as_deref() == Some(name)).map(|(handle, _)| handle)
            }

            #[doc(hidden)]
            pub fn $label(&self, handle: $handle) -> String {
                label($noun, self.$slots.get(handle.0).and_then(|item| item.name.as_deref()), handle.index())
            }
        }
    )*};
}

items! {
    ParticleSystemHandle in particle_systems: ParticleSystem, "particle system",
        add_particle_system, particle_system, particle_system_mut, find_particle_system, system_label;
    ParticleSetHandle in particle_sets: ParticleSet, "particle set",
        add_particle_set, particle_set, particle_set_mut, find_particle_set, set_label;
}

impl ParticleSet {
    /// Half its spacing.
    #[doc(hidden)]
    pub fn radius(&self, offsets: ParticleOffsets) -> f32 {
        if self.kind == ParticleKind::Fluid { offsets.fluid_rest } else { offsets.solid_rest }
    }

    /// The volume of one of its tetrahedra, with a sign.
    #[doc(hidden)]
    pub fn volume_of(&self, corners: [u32; 4]) -> f64 {
        let [a, b, c, d] = corners.map(|corner| self.points[corner as usize].as_dvec3());
        (b - a).cross(c - a).dot(d - a) / 6.0
    }

    /// The mean mass of a particle. It needs valid tetrahedra.
    pub(crate) fn particle_mass(&self, system: &ParticleSystem, settings: &crate::Settings) -> f32 {
        let (count, dimensions) = (self.count().max(1) as f64, if settings.planar { 2 } else { 3 });
        let given = self.density.or(system.density).or(settings.particle_density);
        let density = given.map_or(settings.default_density(), f64::from);
        let volume = match &self.kind {
            ParticleKind::Soft(soft) => {
                soft.tetrahedra.iter().map(|&corners| self.volume_of(corners).abs()).sum::<f64>() / count
            }
            _ => f64::from(2.0 * self.radius(system.offsets(settings.length_unit))).powi(dimensions),
        };
        self.mass.map_or(density * volume, |mass| f64::from(mass) / count) as f32
    }
}

/// Adds to a set, given the radius of its particles and the number of all others.
trait Grow: FnOnce(&mut ParticleSet, f32, Planar, usize) -> Result<(), Problem> {}

impl<F: FnOnce(&mut ParticleSet, f32, Planar, usize) -> Result<(), Problem>> Grow for F {}

impl Scene {
    /// Removes a particle set, also from keyframes. Other handles stay valid.
    pub fn remove_particle_set(&mut self, set: ParticleSetHandle) -> Result<(), SceneError> {
        self.keyframes.values_mut().for_each(|keyframe| drop(keyframe.particles.remove(&set)));
        self.particle_sets.remove(set.0).map(drop).ok_or(set.unknown())
    }

    /// Removes a particle system with its sets.
    pub fn remove_particle_system(&mut self, system: ParticleSystemHandle) -> Result<(), SceneError> {
        self.particle_systems.remove(system.0).ok_or(system.unknown())?;
        let sets = Vec::from_iter(self.particle_sets().filter(|(_, set)| set.system == system).map(|(set, _)| set));
        sets.into_iter().try_for_each(|set| self.remove_particle_set(set))
    }

    /// The mass of each of a set's particles; for a soft body, their mean. Checks the set and its system.
    pub fn particle_mass(&self, handle: ParticleSetHandle) -> Result<f32, SceneError> {
        let set = self.particle_set(handle)?;
        let system = self.checked_system(set.system)?;
        set.bodies().try_for_each(|body| self.body(body).map(drop))?;
        validate::particle_set(set, system, &self.settings).map_err(|problem| problem.of(self.set_label(handle)))
    }

    fn checked_system(&self, handle: ParticleSystemHandle) -> Result<&ParticleSystem, SceneError> {
        let system = self.particle_system(handle)?;
        validate::particle_system(system, &self.settings).map_err(|problem| problem.of(self.system_label(handle)))?;
        Ok(system)
    }

    /// The radius of a set's particles, and the number of particles in the scene's sets other than `own`.
    fn room_for(&self, set: &ParticleSet, own: Option<ParticleSetHandle>) -> Result<(f32, usize), SceneError> {
        let offsets = self.checked_system(set.system)?.offsets(self.settings.length_unit);
        let others = self.particle_sets().filter(|(handle, _)| Some(*handle) != own);
        Ok((set.radius(offsets), others.map(|(_, set)| set.count()).fold(0, usize::saturating_add)))
    }

    fn grow_set(&mut self, handle: ParticleSetHandle, grow: impl Grow) -> Result<(), SceneError> {
        let (radius, others) = self.room_for(self.particle_set(handle)?, Some(handle))?;
        let (planar, item) = (Planar(self.settings.planar), self.set_label(handle));
        grow(self.particle_set_mut(handle)?, radius, planar, others).map_err(|problem| problem.of(item))
    }

    fn grown(&self, mut set: ParticleSet, grow: impl Grow) -> Result<ParticleSet, SceneError> {
        let (radius, others) = self.room_for(&set, None)?;
        grow(&mut set, radius, Planar(self.settings.planar), others)
            .map_err(|problem| problem.of("the particle set".into()))?;
        Ok(set)
    }

    /// Drops the pins and emitters on bodies that are gone.
    pub(crate) fn release_particles(&mut self, is_gone: impl Fn(crate::BodyHandle) -> bool) {
        for set in self.particle_sets.values_mut() {
            set.pins.retain(|pin| !pin.body.is_some_and(&is_gone));
            set.emitter.take_if(|emitter| emitter.body.is_some_and(&is_gone));
        }
    }
}
