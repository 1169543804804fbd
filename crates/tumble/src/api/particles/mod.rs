//! The calls for particles. This file has those that write their state.

mod choice;
mod emission;
mod parameters;
mod pins;
mod sets;

pub use choice::{Ids, Particles};
pub use emission::Emission;

use crate::api::write::{Field, Targets, Write};
use crate::layout::config::Config;
use crate::runtime::group::Group;
use crate::runtime::job::Effect;
use crate::{Envs, Error, ParticleSetHandle, Simulation, Value, Values};
use glam::Vec3;
use tumble_shaders::Operation;

pub const POSITION: Field = Field::new("the position", Operation::Position, Effect::Nothing);
pub const VELOCITY: Field = Field::new("the velocity", Operation::LinearVelocity, Effect::Nothing);
pub const ENABLED: Field = Field::new("enabled", Operation::Enabled, Effect::Nothing);
const FORCE: Field = Field::new("the force", Operation::Force, Effect::Nothing);

impl Group {
    /// Refuses a set unless it is cloth or a soft body, or unless it is neither.
    fn check_joined(&self, set: ParticleSetHandle, is_joined: bool, reason: &str) -> Result<(), Error> {
        let kind = &self.scene.particle_set(set)?.kind;
        if kind.is_deformable() == is_joined {
            return Ok(());
        }
        Err(Error::invalid(self.scene.set_label(set), "kind", kind.name(), reason))
    }
}

macro_rules! of_particles {
    ($($(#[$doc:meta])* $name:ident($type:ty) => $field:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name(
            &mut self,
            envs: impl Into<Envs>,
            particles: impl Into<Particles>,
            values: impl Into<Values<$type>>,
        ) -> Result<(), Error> {
            self.write_particles(envs.into(), particles.into(), values.into(), $field)
        }
    )*};
}

/// # Particles
///
/// These calls are made like those that [drive bodies](Simulation::set_force). What they set for a system or a set
/// outlasts resets. [`crate::Query::particles`] reads them.
///
/// ```
/// use tumble::{Gpu, Query, Simulation, catalogue, glam::Vec3};
///
/// let (scene, water) = catalogue::dam(8)?;
/// let mut sim = Simulation::new(&Gpu::new()?, &scene, 2)?;
/// sim.set_particle_velocities(1, (water, 0..10), Vec3::X)?;
/// assert_eq!(sim.query(1, &Query::particles(water))?.values()[9].velocity, Vec3::X);
/// # Ok::<(), tumble::Error>(())
/// ```
impl Simulation {
    of_particles! {
        /// Teleports particles to positions in the world. Where they overlap, they make room gently.
        set_particle_positions(Vec3) => POSITION;
        /// Sets particles' velocities.
        set_particle_velocities(Vec3) => VELOCITY;
        /// Sets a force on each particle, which acts until it is changed or reset.
        set_particle_forces(Vec3) => FORCE;
        /// Switches particles of fluid or grains on or off. One that is off stays where it is, until an emitter reuses
        /// it.
        set_particles_enabled(bool) => ENABLED;
    }

    fn write_particles<T: Value>(
        &mut self,
        envs: Envs,
        particles: Particles,
        values: Values<T>,
        field: Field,
    ) -> Result<(), Error> {
        let set = particles.set;
        let needs = |group: &Group, items: &[u32], config: &mut Config| {
            config.features.particle_loads |= field.operation == Operation::Force && !items.is_empty();
            if field.operation != Operation::Enabled {
                return Ok(());
            }
            group.check_joined(set, false, "only fluid and grains can be switched off one by one")
        };
        let (targets, field) = (Targets::Particles(particles), field.for_form(T::FORM));
        self.write(envs, Write { targets, data: values.0, form: T::FORM, field, needs: &needs })
    }
}
