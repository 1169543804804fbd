//! Pins and releases particles while running.

use super::Particles;
use crate::api::values::Encode;
use crate::api::write::{Field, Targets, Write};
use crate::layout::config::Config;
use crate::pack::slot_map::body_index;
use crate::runtime::group::Group;
use crate::runtime::job::{Effect, Input, Task};
use crate::{BodyHandle, Envs, Error, Simulation, Values};
use tumble_shaders::{Operation, kernels};

/// # Pinning particles
///
/// These calls are for cloth and soft bodies. A holder is a body, which feels the pull, or `None` for the world. A reset
/// goes back to the scene's own pins.
///
/// ```
/// use tumble::{Body, Cloth, Gpu, ParticleSet, ParticleSystem, Scene, Simulation, glam::Vec3};
///
/// let mut scene = Scene::new();
/// let hand = scene.add_body(Body::kinematic());
/// let system = scene.add_particle_system(ParticleSystem::with_spacing(0.1));
/// let towel = scene.add_particle_set(ParticleSet::new(system, Cloth::default().into()));
/// scene.add_sheet(towel, Vec3::ZERO, [Vec3::X, Vec3::Z])?;
/// let mut sim = Simulation::builder(&scene, 2).build(&Gpu::new()?)?;
/// sim.pin_particles(1, (towel, [0, 14]), hand)?;
/// sim.release_particles(.., towel)?;
/// # Ok::<(), tumble::Error>(())
/// ```
impl Simulation {
    /// Has particles keep the place on a holder at which they are now. It takes them from any other holder.
    pub fn pin_particles(
        &mut self,
        envs: impl Into<Envs>,
        particles: impl Into<Particles>,
        holder: impl Into<Option<BodyHandle>>,
    ) -> Result<(), Error> {
        self.set_particles_pinned(envs, particles, holder, true)
    }

    /// Says for each particle whether a holder has it, so that one call can grasp other particles in each environment.
    /// One that the holder has already keeps its place there. `false` leaves other holders' pins alone.
    pub fn set_particles_pinned(
        &mut self,
        envs: impl Into<Envs>,
        particles: impl Into<Particles>,
        holder: impl Into<Option<BodyHandle>>,
        values: impl Into<Values<bool>>,
    ) -> Result<(), Error> {
        self.write_pins(envs.into(), particles.into(), holder.into(), values.into(), Operation::Pin)
    }

    /// Frees particles from whatever holds them, the scene's own pins included.
    pub fn release_particles(&mut self, envs: impl Into<Envs>, particles: impl Into<Particles>) -> Result<(), Error> {
        self.write_pins(envs.into(), particles.into(), None, false.into(), Operation::Release)
    }

    fn write_pins(
        &mut self,
        envs: Envs,
        particles: Particles,
        holder: Option<BodyHandle>,
        values: Values<bool>,
        operation: Operation,
    ) -> Result<(), Error> {
        let set = particles.set;
        let needs = |group: &Group, items: &[u32], config: &mut Config| {
            holder.map(|body| group.scene.body(body)).transpose()?;
            config.features.pins_vary |= !items.is_empty();
            group.check_joined(set, true, "only cloth and soft bodies can be pinned")
        };
        let field = Field { holder: holder.map_or(0, body_index), ..Field::new("the pin", operation, Effect::Nothing) };
        let (targets, form) = (Targets::Particles(particles), bool::FORM);
        self.write(envs, Write { targets, data: values.0, form, field: field.for_form(form), needs: &needs })
    }
}

impl Group {
    /// Refuses to remove a body that holds the scene's pins or an emitter, since the particles' tables name it.
    pub(in crate::api) fn check_holds_no_particles(&self, body: BodyHandle) -> Result<(), Error> {
        match self.scene.particle_sets().find(|(_, set)| set.bodies().any(|holder| holder == body)) {
            Some((set, _)) => {
                let item = self.body_label(body_index(body));
                Err(Error::invalid(
                    item,
                    "its role",
                    format!("holding {}", self.scene.set_label(set)),
                    "switch it off instead",
                ))
            }
            None => Ok(()),
        }
    }

    /// Releases what calls have pinned to a body, in every environment.
    pub(in crate::api) fn release_from(&mut self, body: BodyHandle) -> Result<(), Error> {
        if !self.buffers.config.features.pins_vary {
            return Ok(());
        }
        let mut task = Task::new(&self.buffers);
        let header = &mut task.header;
        (header.operation, header.holder) = (Operation::Pin as u32, body_index(body));
        header.item_count = self.buffers.config.particles.count;
        task.run_over_items(kernels::jobs::particles::PIN_PARTICLES);
        self.run(&task, &self.everyone(), Input::shared(&[false.into()]))
    }
}
