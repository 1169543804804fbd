//! Adds and removes particle sets and systems while running.

use crate::layout::config::{Capacity, Config};
use crate::layout::plan;
use crate::pack::features;
use crate::pack::particles::{sizes, tables};
use crate::runtime::group::Group;
use crate::runtime::job::{Input, Task};
use crate::runtime::selection::Selection;
use crate::{Envs, Error, ParticleSet, ParticleSetHandle, ParticleSystem, ParticleSystemHandle, Scene, SceneError};
use crate::{Schedule, Simulation};
use std::sync::Arc;
use tumble_shaders::contract::SetParameters;
use tumble_shaders::{Features, Operation, kernels};

/// # Adding and removing particles
///
/// These calls wait for the queued steps and rebuild the group's buffers, so [emit](Simulation::emit_particles) what comes
/// and goes in every frame. Other particles keep their states and parameters. The particles' substeps follow the new
/// scene, in all the group's environments.
///
/// ```
/// use tumble::{Collider, Gpu, ParticleSet, ParticleSystem, Simulation, catalogue, glam::Vec3};
///
/// let mut sim = Simulation::new(&Gpu::new()?, &catalogue::pyramid(2), 2)?;
/// let system = sim.add_particle_system(.., ParticleSystem::with_spacing(0.1))?;
/// let region = Collider::ball(0.3).position(5. * Vec3::Y);
/// let water = sim.groups()[0].scene().filled(ParticleSet::fluid(system), region)?;
/// let water = sim.add_particle_set(1, water)?;
/// sim.remove_particle_set(water)?;
/// # Ok::<(), tumble::Error>(())
/// ```
impl Simulation {
    /// Adds a particle system to the group of the chosen environments, which must all be in one.
    pub fn add_particle_system(
        &mut self,
        envs: impl Into<Envs>,
        system: ParticleSystem,
    ) -> Result<ParticleSystemHandle, Error> {
        let (index, _) = self.only_group(envs.into())?;
        let mut scene = Scene::clone(&self.groups[index].scene);
        let handle = scene.add_particle_system(system);
        self.groups[index].take_up_particles(scene, false).map(|()| handle)
    }

    /// Adds a set to the scene of the chosen environments, which must all be in one group. In the group's other
    /// environments its particles are off and its emitter is shut, also after a reset. Its pins hold the places that its
    /// points have on their bodies as the scene describes those.
    pub fn add_particle_set(&mut self, envs: impl Into<Envs>, set: ParticleSet) -> Result<ParticleSetHandle, Error> {
        let (index, envs) = self.only_group(envs.into())?;
        let group = &mut self.groups[index];
        group.try_mask(&envs)?;
        let (mut scene, is_everywhere) = (Scene::clone(&group.scene), envs.covers(group.envs().len()));
        let handle = scene.add_particle_set(set);
        group.take_up_particles(scene, !is_everywhere)?;
        if !is_everywhere {
            group.confine(handle, &envs)?;
        }
        Ok(handle)
    }

    /// Removes a set from every environment. Sleeping bodies wake, since it may have carried them.
    pub fn remove_particle_set(&mut self, set: ParticleSetHandle) -> Result<(), Error> {
        self.remove_particles(|scene| scene.remove_particle_set(set))
    }

    /// Removes a particle system with its sets from every environment.
    pub fn remove_particle_system(&mut self, system: ParticleSystemHandle) -> Result<(), Error> {
        self.remove_particles(|scene| scene.remove_particle_system(system))
    }

    fn remove_particles(&mut self, remove: impl Fn(&mut Scene) -> Result<(), SceneError>) -> Result<(), Error> {
        let without = |group: &Group| {
            let mut scene = Scene::clone(&group.scene);
            remove(&mut scene).map(|()| scene)
        };
        let scenes = Vec::from_iter(self.groups.iter().map(without));
        if scenes.iter().all(Result::is_err) {
            return scenes.into_iter().try_for_each(|scene| scene.map(drop)).map_err(Error::from);
        }
        for (group, scene) in self.groups.iter_mut().zip(scenes) {
            let Ok(scene) = scene else { continue };
            group.take_up_particles(scene, false)?;
            if group.buffers.config.features.has_rest() {
                let mut task = Task::new(&group.buffers);
                task.set_items(&Vec::from_iter(1..=group.buffers.config.body_slots));
                task.run_over_items(kernels::jobs::drive::WAKE_BODIES);
                group.run(&task, &group.everyone(), Input::NONE)?;
            }
        }
        Ok(())
    }
}

/// The features for a scene's particles, with those that calls have switched on and that still apply.
fn with_particles_of(old: Features, scene: &Scene) -> Features {
    let mut own = Features { fluids: false, grains: false, deformables: false, cloth: false, systems: false, ..old };
    features::note_particles(&mut own, scene);
    own.fluid_fields &= own.fluids;
    own.particle_loads &= own.has_particles();
    own.pins_vary &= own.deformables;
    own.lifetimes_run &= own.fluids || own.grains;
    own
}

impl Group {
    /// Checks a scene that differs from the group's only in its particles, and moves the environments to it.
    fn take_up_particles(&mut self, scene: Scene, varies: bool) -> Result<(), Error> {
        tables::check_size(&self.buffers.gpu, &scene)?;
        scene.validate()?;
        let old = self.buffers.config;
        let (features, particles) = (with_particles_of(old.features, &scene), sizes::of(&scene, old.substeps));
        let mut config = Config { features, particles, varied: old.varied || varies, ..old };
        if features.has_particles() && old.is_fused() {
            let given = self.run_state.schedule_is_given.then_some(Schedule::Fused);
            config.mapping = plan::mapping(plan::schedule_for_particles(given)?, self.plan(), 0);
        }
        self.rebuild(Arc::new(scene), config, Capacity::default())
    }

    /// Leaves a new set in the chosen environments alone.
    fn confine(&mut self, set: ParticleSetHandle, envs: &Selection) -> Result<(), Error> {
        let (ids, present) = (self.ids_of(set), tables::of_set(self.scene.particle_set(set)?));
        if ids.is_empty() {
            return Ok(());
        }
        let numbers = self.set_numbers(&set.into())?;
        self.describe(Operation::SetParameter, &numbers, &[SetParameters { is_absent: 1.0, ..present }])?;
        let task = self.writing(Operation::SetParameter, &numbers, size_of::<SetParameters>());
        self.run(&task, envs, Input::shared(bytemuck::cast_slice(&[present])))?;
        let mut task = Task::new(&self.buffers);
        task.restart_particles(ids);
        self.run(&task, &self.everyone(), Input::NONE)
    }
}
