//! Emits particles at given points.

use crate::api::values::Encode;
use crate::api::write::{Field, LARGEST, Targets, Write};
use crate::layout::config::Config;
use crate::runtime::data::Data;
use crate::runtime::group::Group;
use crate::runtime::job::Effect;
use crate::{Envs, Error, ParticleSetHandle, Simulation, Values};
use glam::Vec3;
use tumble_shaders::Operation;

/// A new particle for [`Simulation::emit_particles`]. In a GPU buffer it is seven `f32` in this order, and a lifetime of
/// 1e9 has no end.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Emission {
    /// Where it starts, in the world.
    pub position: Vec3,
    /// How fast it starts.
    pub velocity: Vec3,
    /// The seconds until it is switched off again. With 0 it is not made, which pads a row that has fewer than the others.
    pub lifetime: f32,
}

impl Emission {
    /// A particle whose lifetime has no end.
    pub fn new(position: Vec3, velocity: Vec3) -> Self {
        Self { position, velocity, lifetime: f32::INFINITY }
    }

    /// Sets the lifetime.
    #[must_use]
    pub fn lifetime(self, lifetime: f32) -> Self {
        Self { lifetime, ..self }
    }

    pub(crate) fn finite_lifetime(self) -> f32 {
        if self.lifetime > LARGEST { LARGEST } else { self.lifetime }
    }
}

fn lifetime_of(numbers: &[f32]) -> f32 {
    numbers[numbers.len() - 1]
}

impl Group {
    /// The items of a call that emits so many particles.
    pub(in crate::api) fn emissions(&self, set: ParticleSetHandle, count: usize) -> Result<Vec<u32>, Error> {
        self.check_joined(set, false, "only fluid and grains can be emitted")?;
        let room = self.ids_of(set).len();
        if count > room {
            let reason = format!("the set has only {room} particles; give it more spare ones");
            return Err(Error::invalid(self.scene.set_label(set), "the number to emit", count, reason));
        }
        Ok(Vec::from_iter(0..count as u32))
    }
}

impl Simulation {
    /// Makes `count` particles of fluid or grains in each chosen environment, from the first of the set's that are off.
    /// The [values](Values) are for that many items. Where too few are off, [`crate::Status::out_of_particles`] says so.
    ///
    /// ```
    /// use tumble::{Emission, Gpu, ParticleSet, ParticleSystem, Query, Scene, Simulation, glam::Vec3};
    ///
    /// let mut scene = Scene::new();
    /// let system = scene.add_particle_system(ParticleSystem::with_spacing(0.02));
    /// let spray = scene.add_particle_set(ParticleSet::fluid(system).spare(100));
    /// let mut sim = Simulation::new(&Gpu::new()?, &scene, 1)?;
    /// let drops = [Vec3::X, Vec3::Z].map(|point| Emission::new(point, Vec3::Y).lifetime(0.5));
    /// sim.emit_particles(.., spray, drops.len(), drops)?;
    /// assert_eq!(sim.query(0, &Query::particles(spray))?.values()[1].position, Vec3::Z);
    /// # Ok::<(), tumble::Error>(())
    /// ```
    pub fn emit_particles(
        &mut self,
        envs: impl Into<Envs>,
        set: ParticleSetHandle,
        count: usize,
        emissions: impl Into<Values<Emission>>,
    ) -> Result<(), Error> {
        let (data, form) = (emissions.into().0, Emission::FORM);
        let is_endless = |numbers: &[f32]| [0.0, LARGEST].contains(&lifetime_of(numbers));
        let all_last = matches!(&data, Data::Host(words) if bytemuck::cast_slice(words).chunks(form.width as usize).all(is_endless));
        let needs = |_: &Group, items: &[u32], config: &mut Config| {
            config.features.lifetimes_run |= !all_last && !items.is_empty();
            Ok(())
        };
        let objects = |numbers: &[f32]| (lifetime_of(numbers) < 0.0).then_some("its lifetime must not be negative");
        let field = Field {
            objects: Some(objects),
            ..Field::new("[position, velocity, lifetime]", Operation::Emit, Effect::Nothing)
        };
        self.write(envs.into(), Write { targets: Targets::Emissions(set, count), data, form, field, needs: &needs })
    }
}
