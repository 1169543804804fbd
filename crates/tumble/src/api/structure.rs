//! Adds and removes bodies and colliders while running.

use crate::layout::config::{Capacity, Config, Kinds};
use crate::layout::constants::{MAX_ITEMS, NONE};
use crate::layout::plan::{self, FUSED_AT_MOST, FUSED_BY_DEFAULT};
use crate::pack::atlas::Atlas;
use crate::pack::exceptions::Exceptions;
use crate::pack::joints::joint_graph::Role;
use crate::pack::slot_map::{Class, ColliderSlot, body_index};
use crate::pack::{features, geometry, tracks};
use crate::runtime::group::Group;
use crate::runtime::job::Task;
use crate::runtime::lent;
use crate::runtime::selection::Selection;
use crate::{Body, BodyHandle, BodyState, Collider, ColliderHandle, Envs, Error, Party, Scene, Schedule, Simulation};
use std::sync::Arc;
use tumble_scene::internal::label;
use tumble_shaders::Mapping;

/// # Adding and removing
///
/// In a group with one environment, or one whose environments have parameters of their own, these calls are queued like
/// writes. In any other they wait for the queued steps. Their cost follows the change, and other handles, states and
/// contacts are kept. When the slots run out they grow by half, which rebuilds the group's buffers, and past 80 slots
/// moves the group to the wide schedule; [`crate::SimulationBuilder::spare_slots`] makes room ahead.
///
/// What is added joins the [scene](Group::scene) of the chosen environments, which must all be in one group. In the
/// group's other environments it is switched off. A reset keeps it so: on in the chosen environments, and off in the
/// others.
///
/// ```
/// use tumble::{Body, Collider, Gpu, Simulation, catalogue, glam::Vec3};
///
/// let mut sim = Simulation::new(&Gpu::new()?, &catalogue::pyramid(3), 2)?;
/// let ball = sim.add_body(1, Body::dynamic().position(5. * Vec3::Y).collider(Collider::ball(0.3)))?;
/// assert!(!sim.read()?.body(0, ball)?.is_enabled());
/// sim.remove_body(ball)?;
/// assert!(sim.read()?.body(1, ball).is_err());
/// # Ok::<(), tumble::Error>(())
/// ```
impl Simulation {
    /// Adds a body with its colliders to the chosen environments, which must all be in one group.
    pub fn add_body(&mut self, envs: impl Into<Envs>, body: impl Into<Body>) -> Result<BodyHandle, Error> {
        let body = body.into();
        let (index, envs) = self.only_group(envs.into())?;
        let group = &mut self.groups[index];
        if let Some(name) = body.name.as_ref().filter(|name| group.scene.find_body(name).is_some()) {
            return Err(Error::invalid("body", "name", format!("{name:?}"), "another body has that name"));
        }
        group.try_mask(&envs)?;
        let mut trial = group.empty_trial();
        trial.add_body(body.clone());
        let class = Class::on(Some(body.kind));
        let mut config = group.config_for(&trial)?;
        config.features.mixed |= config.features.articulations && class == Class::Moving;
        group.admit_shapes(&[&trial])?;
        group.reserve(config, 1, (class, trial.colliders().count()))?;

        let switched_off = BodyState::of(&body.clone().enabled(false));
        let handle = Arc::make_mut(&mut group.scene).add_body(body);
        let substeps = group.survey_body(Some(handle));
        Arc::make_mut(&mut group.slot_map).add_body(handle);
        let colliders = group.scene.colliders_of(handle)?.to_vec();
        let slots = group.give_slots(&colliders, Some(handle), class)?;
        let bodies = [group.slot_map.body_index(handle)?];
        group.describe_bodies(&bodies)?;
        if !envs.covers(group.envs().len()) {
            group.start(&group.everyone(), &bodies, &[switched_off])?;
        }
        group.start(&envs, &bodies, &[group.described_state(bodies[0])])?;
        group.announce(Some(handle), &slots)?;
        group.start_asleep(&bodies)?;
        group.raise_substeps(&envs, substeps)?;
        Ok(handle)
    }

    /// Adds a collider with no body to the chosen environments. It is fixed, and posed in the world.
    pub fn add_collider(
        &mut self,
        envs: impl Into<Envs>,
        collider: impl Into<Collider>,
    ) -> Result<ColliderHandle, Error> {
        self.insert_collider(envs.into(), None, collider.into())
    }

    /// Adds a collider to a body, whose mass properties follow.
    pub fn attach_collider(
        &mut self,
        envs: impl Into<Envs>,
        body: BodyHandle,
        collider: impl Into<Collider>,
    ) -> Result<ColliderHandle, Error> {
        self.insert_collider(envs.into(), Some(body), collider.into())
    }

    fn insert_collider(
        &mut self,
        envs: Envs,
        parent: Option<BodyHandle>,
        collider: Collider,
    ) -> Result<ColliderHandle, Error> {
        let (index, chosen) = self.only_group(envs)?;
        let group = &mut self.groups[index];
        group.try_mask(&chosen)?;
        let is_everywhere = chosen.covers(group.envs().len());
        let kind = geometry::kind_of(&group.scene, parent);
        if group.buffers.config.kinds != Kinds::AsDescribed
            && kind.is_some_and(|kind| geometry::bars_dynamic(&collider, kind).is_some())
        {
            let reason = "kinds have been changed, so its body may be dynamic";
            return Err(Error::invalid("collider", "shape", collider.shape.name(), reason));
        }
        let trial = group.trial_with(parent, None, Some(&collider))?;
        let mut config = group.config_for_change(&trial)?;
        config.varied |= !is_everywhere;
        config.features.self_contacts |= parent.is_some_and(|body| group.role(body_index(body)) != Role::Free);
        let class = Class::on(kind);
        group.admit_shapes(&[&trial])?;
        group.reserve(config, 0, (class, 1))?;

        let scene = Arc::make_mut(&mut group.scene);
        let handle = match parent {
            Some(body) => scene.attach_collider(body, collider)?,
            None => scene.add_collider(collider),
        };
        let substeps = group.survey_body(parent);
        let slots = group.give_slots(&[handle], parent, class)?;
        group.publish_slots(parent, &slots)?;
        if !is_everywhere {
            // In the other environments the body is not derived again, so they go on as they would have.
            group.write_colliders(&group.everyone(), &slots, false)?;
            group.write_colliders(&chosen, &slots, true)?;
        }
        group.derive(&chosen, &Vec::from_iter(parent.map(body_index)), &slots)?;
        group.raise_substeps(&chosen, substeps)?;
        Ok(handle)
    }

    /// Removes a body with its colliders and joints from every environment. To remove it from some, switch it off.
    pub fn remove_body(&mut self, body: BodyHandle) -> Result<(), Error> {
        let mut holders = Vec::from_iter(self.groups.iter_mut().filter(|group| group.scene.body(body).is_ok()));
        holders.first().ok_or(body.unknown())?;
        for group in &holders {
            group.check_holds_no_particles(body)?;
            group.check_carries_nothing(body)?;
            let colliders = group.scene.colliders_of(body)?.iter().map(|&own| Party::from(own));
            group.check_untracked(&Vec::from_iter(colliders.chain([body.into()])), || {
                group.body_label(body_index(body))
            })?;
        }
        for group in &mut holders {
            let held = group.scene.joints().filter(|(_, joint)| joint.bodies().any(|own| own == body));
            match Vec::from_iter(held.map(|(handle, _)| handle))[..] {
                [] => group.begin_edit()?,
                ref joints => group.drop_joints(joints)?,
            }
            let colliders = group.scene.colliders_of(body)?.to_vec();
            group.drop_pairs(&colliders)?;
        }
        for group in holders {
            let (index, slots) = (group.slot_map.body_index(body)?, Vec::from_iter(group.slotted().slots_of(body)));
            group.release_from(body)?;
            Arc::make_mut(&mut group.scene).remove_body(body)?;
            group.survey_body(Some(body));
            Arc::make_mut(&mut group.slot_map).remove_body(body);
            group.vacate(&slots);
            group.start_as_described(&[index])?;
            group.announce(Some(body), &slots)?;
        }
        Ok(())
    }

    /// Removes a collider from every environment. Its body's mass properties follow.
    pub fn remove_collider(&mut self, collider: ColliderHandle) -> Result<(), Error> {
        let mut holders = Vec::from_iter(self.groups.iter_mut().filter(|group| group.scene.collider(collider).is_ok()));
        holders.first().ok_or(collider.unknown())?;
        for group in &holders {
            let name = group.scene.collider(collider)?.name.as_deref();
            group.check_untracked(&[collider.into()], || label("collider", name, collider.index()))?;
        }
        for group in &mut holders {
            let config =
                group.config_for_change(&group.trial_with(group.scene.parent(collider)?, Some(collider), None)?)?;
            group.reserve(config, 0, (Class::Moving, 0))?;
            group.drop_pairs(&[collider])?;
        }
        for group in holders {
            let (parent, slots) = (group.scene.parent(collider)?, [group.slot_map.collider_slot(collider)?]);
            Arc::make_mut(&mut group.scene).remove_collider(collider)?;
            group.survey_body(parent);
            group.vacate(&slots);
            group.announce(parent, &slots)?;
        }
        Ok(())
    }
}

impl Group {
    /// Refuses to remove what a contact sensor with timers or a history names, since those have fixed places.
    fn check_untracked(&self, parties: &[Party], label: impl Fn() -> String) -> Result<(), Error> {
        let mut named = tracks::of(&self.scene).flat_map(|(contacts, _)| contacts.own.iter().chain(&contacts.against));
        match named.any(|party| parties.contains(party)) {
            true => Err(Error::invalid(label(), "it", "tracked by a contact sensor", "switch it off instead")),
            false => Ok(()),
        }
    }

    /// Checks a scene that holds only what changes, and returns the configuration that can run that too.
    fn config_for(&self, trial: &Scene) -> Result<Config, Error> {
        trial.validate()?;
        let mut config = self.buffers.config;
        config.features = config.features.union(features::of(trial)?);
        // Only the fused CPU plan needs to be told of hubs, and its scenes are small enough to search.
        if !config.features.hubs && config.mapping == (Mapping::Fused { lanes: 1 }) {
            features::note_hubs(&mut config.features, &[&self.scene, trial]);
        }
        Ok(config)
    }

    /// Like `config_for`, for a body or the world that loses or gains a collider.
    fn config_for_change(&self, trial: &Scene) -> Result<Config, Error> {
        let mut config = self.config_for(trial)?;
        // Where environments differ, the scene's own moments do not tell whether they are equal everywhere.
        config.features.full_inertia |= config.varied && trial.bodies().next().is_some();
        Ok(config)
    }

    /// Adds valid scenes' shapes to the atlas, which is replaced if it is full.
    pub(super) fn admit_shapes(&mut self, trials: &[&Scene]) -> Result<(), Error> {
        let (gpu, steps) = (self.buffers.gpu.clone(), self.run_state.steps);
        if self.buffers.atlas.admit(&gpu, trials, self.journal.first_step().unwrap_or(steps)..steps)? {
            return Ok(());
        }
        self.journal.check_not_recording(lent::NO_ROOM_FOR_SHAPES)?;
        let roomier = self.atlas_with(trials, self.buffers.atlas.spare.unwrap_or(0))?;
        self.rebuild_with(roomier, self.buffers.config, Capacity::default())
    }

    /// A new atlas with these scenes' shapes too, and without those that are gone.
    pub(super) fn atlas_with(&self, trials: &[&Scene], spare: usize) -> Result<Atlas, Error> {
        Atlas::new(&self.buffers.gpu, &[&[&*self.scene], trials].concat(), Some(spare))
    }

    /// A scene with the group's settings and materials.
    fn empty_trial(&self) -> Scene {
        let mut trial = Scene::with_settings(self.scene.settings.clone());
        (trial.materials, trial.textures) = (self.scene.materials.clone(), self.scene.textures.clone());
        trial
    }

    /// Refuses to remove a body that a camera, a light or an end effector names, since those have fixed places.
    fn check_carries_nothing(&self, body: BodyHandle) -> Result<(), Error> {
        let cameras = self.scene.cameras.iter().flat_map(|own| [own.site.body, own.looks_at]);
        let effectors = self.scene.effectors.iter().map(|own| own.site.body);
        let named = "named by a camera, a light or an end effector";
        match cameras.chain(self.scene.lights.iter().map(|own| own.body)).chain(effectors).any(|own| own == Some(body))
        {
            true => Err(Error::invalid(self.body_label(body_index(body)), "it", named, "switch it off instead")),
            false => Ok(()),
        }
    }

    /// A scene to validate a change with: only `parent` with its colliders after the change, or only the world's new
    /// collider.
    fn trial_with(
        &self,
        parent: Option<BodyHandle>,
        lost: Option<ColliderHandle>,
        gained: Option<&Collider>,
    ) -> Result<Scene, Error> {
        let mut trial = self.empty_trial();
        let Some(parent) = parent else {
            gained.map(|collider| trial.add_collider(collider.clone()));
            return Ok(trial);
        };
        let held = self.scene.colliders_of(parent)?;
        let kept = held
            .iter()
            .filter(|&&collider| Some(collider) != lost)
            .filter_map(|&collider| self.scene.collider(collider).ok());
        trial.add_body(kept.chain(gained).cloned().fold(self.scene.body(parent)?.clone(), Body::collider));
        Ok(trial)
    }

    /// Frees the vacated collider slots that no contact can name any more. The steps of a recording do not count yet,
    /// since its encoder may be dropped.
    pub(super) fn release_slots(&mut self) {
        let steps = self.journal.lent.as_ref().map_or(self.run_state.steps, |(_, checkpoint)| checkpoint.steps);
        if self.slot_map.quarantined().next().is_some() {
            Arc::make_mut(&mut self.slot_map).release(steps);
        }
    }

    /// Finds out whether a mask on the GPU can be used, before anything depends on it.
    pub(super) fn try_mask(&mut self, envs: &Selection) -> Result<(), Error> {
        if envs.mask.is_some() { self.deliver(&Task::reading(&self.buffers), envs, None) } else { Ok(()) }
    }

    /// Moves to a configuration with free slots for some more bodies and colliders.
    fn reserve(&mut self, mut config: Config, bodies: usize, (class, colliders): (Class, usize)) -> Result<(), Error> {
        self.begin_edit()?;
        self.release_slots();
        let lacking = colliders - self.slot_map.free_slots(class).take(colliders).count();
        let needed = [self.slot_map.body_count + bodies, config.collider_slots as usize + lacking];
        let most = needed[0].max(needed[1]);
        Error::check_limit("the scene", most as u64, "limit of bodies or colliders", MAX_ITEMS - 1)?;
        let mut limit = MAX_ITEMS as usize - 1;
        if config.is_fused() {
            let given = self.run_state.schedule_is_given.then_some(Schedule::Fused);
            match plan::choose_schedule(given, most)? {
                Schedule::Fused => limit = if given.is_some() { FUSED_AT_MOST } else { FUSED_BY_DEFAULT },
                wide => config.mapping = plan::mapping(wide, self.plan(), most),
            }
        }
        for (slots, needed) in [&mut config.body_slots, &mut config.collider_slots].into_iter().zip(needed) {
            if needed > *slots as usize {
                *slots = (needed + needed / 2 + 2).min(limit) as u32;
            }
        }
        self.reconfigure(config, Capacity::default())?;
        // The wide schedule cannot follow a moving collider in its fixed BVH. A rebuild takes all free slots out of that.
        let is_fixed = |slot| self.buffers.topology.fixed_slots.binary_search(&slot).is_ok();
        if class.may_move(config.kinds) && self.slot_map.free_slots(class).take(colliders).any(is_fixed) {
            self.journal.check_not_recording(lent::NO_ROOM_FOR_COLLIDERS)?;
            self.rebuild(self.scene.clone(), config, Capacity::default())?;
        }
        Ok(())
    }

    fn give_slots(
        &mut self,
        colliders: &[ColliderHandle],
        parent: Option<BodyHandle>,
        class: Class,
    ) -> Result<Vec<u32>, Error> {
        let slots = Vec::from_iter(self.slot_map.free_slots(class).take(colliders.len()));
        self.retire_colliders(&slots)?;
        for (&slot, &collider) in slots.iter().zip(colliders) {
            Arc::make_mut(&mut self.slot_map).fill(slot, ColliderSlot::of(&self.scene, collider, parent));
        }
        self.run_state.dirty.resort = true;
        Ok(slots)
    }

    fn vacate(&mut self, slots: &[u32]) {
        let slot_map = Arc::make_mut(&mut self.slot_map);
        slots.iter().for_each(|&slot| slot_map.vacate(slot, self.run_state.steps));
    }

    /// Tells the GPU that some collider slots of a body, or of the world, have been filled or emptied.
    fn announce(&mut self, parent: Option<BodyHandle>, slots: &[u32]) -> Result<(), Error> {
        self.publish_slots(parent, slots)?;
        self.derive(&self.everyone(), &Vec::from_iter(parent.map(body_index)), slots)
    }

    /// Writes some collider slots' records and parameters to the GPU, without deriving what follows from them.
    fn publish_slots(&mut self, parent: Option<BodyHandle>, slots: &[u32]) -> Result<(), Error> {
        let slotted = self.slotted();
        let mut patches = Vec::from_iter(slots.iter().map(|&slot| slotted.collider_patch(slot, NONE)));
        patches.extend(parent.into_iter().flat_map(|body| slotted.body_patches(body)));
        if self.buffers.config.features.exceptions {
            let quad = self.buffers.topology.exception_quad;
            patches.push((4 * quad, Exceptions::of(slotted).pack(quad)));
        }
        patches.extend(slots.iter().filter_map(|&slot| slotted.threshold_patch(slot, &self.buffers.topology)));
        self.buffers.patch_topology(patches);
        self.buffers.list_candidates(&self.scene, &self.slot_map)?;
        self.describe_colliders(slots)
    }
}
