//! Adds, changes and removes joints while running.

use crate::layout::config::{Capacity, Config, Kinds};
use crate::layout::constants::MAX_ITEMS;
use crate::pack::joints::rows::JointQuads;
use crate::pack::slot_map::body_index;
use crate::pack::{effectors, features};
use crate::runtime::describe_joints::EVERYTHING;
use crate::runtime::group::Group;
use crate::runtime::job::{Input, Task};
use crate::{Envs, Error, Joint, JointHandle, Scene, Simulation};
use std::collections::BTreeSet;
use std::mem::offset_of;
use std::ops::Range;
use std::sync::Arc;
use tumble_shaders::contract::unset_frames::{CHILD_ANCHOR, PARENT_ANCHOR, REST_ROTATION};
use tumble_shaders::kernels;

const fn word(offset: usize) -> Range<usize> {
    offset / 4..offset / 4 + 1
}

const ENABLED: Range<usize> = word(offset_of!(JointQuads, own.starts_enabled));
/// The words of a joint's parameters, other than its two frames and whether it starts switched on.
const SETTINGS: [Range<usize>; 4] = [
    word(offset_of!(JointQuads, own.parent.strength)),
    word(offset_of!(JointQuads, own.child.strength)),
    word(offset_of!(JointQuads, own.cone)),
    offset_of!(JointQuads, axes) / 4..usize::MAX,
];

/// A bit for each anchor or rotation that a free-form joint leaves unset, to be taken from its bodies' poses.
fn unset(joint: &Joint) -> u32 {
    let anchor = match (joint.parent_anchor, joint.child_anchor) {
        (None, _) => PARENT_ANCHOR,
        (Some(_), None) => CHILD_ANCHOR,
        _ => 0,
    };
    let rotation = if joint.rest_rotation.is_none() { REST_ROTATION } else { 0 };
    if joint.articulated || joint.kind.free().is_none() { 0 } else { anchor | rotation }
}

/// Whether two joints hold the same bodies in the same way.
fn is_mounted_alike(a: &Joint, b: &Joint) -> bool {
    let mounting = |joint: &Joint| {
        let directions = (joint.direction, joint.second_direction, joint.rest_rotation);
        (joint.parent, joint.child, joint.parent_anchor, joint.child_anchor, directions, joint.articulated)
    };
    a.kind == b.kind && mounting(a) == mounting(b)
}

/// # Adding, changing and removing joints
///
/// These calls [wait like additions of bodies](Simulation::add_body), and their cost follows the size of the scene. They change the order in which
/// a group's joints are solved, and so the rounding in all its environments. [`Simulation::set_joint_enabled`] does
/// neither.
///
/// ```
/// use tumble::{Gpu, Joint, Simulation, catalogue};
///
/// let scene = catalogue::pyramid(2);
/// let cubes = Vec::from_iter(scene.bodies().map(|(handle, _)| handle));
/// let mut sim = Simulation::new(&Gpu::new()?, &scene, 2)?;
/// let weld = sim.add_joint(1, Joint::fixed(cubes[0], cubes[1]))?;
/// sim.remove_joint(weld)?;
/// # Ok::<(), tumble::Error>(())
/// ```
impl Simulation {
    /// Adds a joint to the scene of the chosen environments, which must all be in one group. In the group's other
    /// environments the joint is switched off. What a free-form joint leaves unset follows from where its bodies are
    /// now, in each environment.
    ///
    /// An articulated joint must be added to the whole group. What it leaves unset follows from the scene, and its
    /// child goes there at once.
    pub fn add_joint(&mut self, envs: impl Into<Envs>, joint: impl Into<Joint>) -> Result<JointHandle, Error> {
        let joint = joint.into();
        let (index, envs) = self.only_group(envs.into())?;
        let group = &mut self.groups[index];
        group.try_mask(&envs)?;
        let (is_everywhere, unset) = (envs.covers(group.envs().len()), unset(&joint));
        if joint.articulated && !is_everywhere {
            let reason = "a tree is the same in all the environments of a scene, so add the joint to all of them";
            return Err(Error::invalid("joint", "articulated", true, reason));
        }
        let mut scene = Scene::clone(&group.scene);
        let (enabled, handle) = (f32::from(joint.enabled), scene.add_joint(joint));
        let (config, slot) = (group.config_for_joints(&scene, unset != 0 || !is_everywhere)?, handle.index() as u32);
        let substeps = group.rejoin(scene, config, |group| {
            group.describe_joints(&[slot], EVERYTHING)?;
            if !is_everywhere {
                group.write_joints(&group.everyone(), &[slot], ENABLED, &[0])?;
                group.write_joints(&envs, &[slot], ENABLED, &[enabled.to_bits()])?;
            }
            group.restart_joints(&[slot], unset, false)
        })?;
        group.raise_substeps(&envs, substeps)?;
        Ok(handle)
    }

    /// Gives a joint a new description in every environment, in place of values that were set for some. If it holds
    /// the same bodies in the same way, it stays where it is. Otherwise it starts as if it had just been added. Either
    /// way its motors take the new commands, and if it had broken it is whole again.
    pub fn replace_joint(&mut self, handle: JointHandle, joint: impl Into<Joint>) -> Result<(), Error> {
        let joint = joint.into();
        let mut changes = Vec::new();
        for group in self.groups.iter_mut().filter(|group| group.scene.joint(handle).is_ok()) {
            let mut scene = Scene::clone(&group.scene);
            let old = std::mem::replace(scene.joint_mut(handle)?, joint.clone());
            let stays = is_mounted_alike(&old, &joint);
            let config = group.config_for_joints(&scene, !stays && unset(&joint) != 0)?;
            changes.push((group, scene, config, stays, old.enabled != joint.enabled));
        }
        changes.first().ok_or(handle.unknown())?;
        let slots = [handle.index() as u32];
        changes.into_iter().try_for_each(|(group, scene, config, stays, is_switched)| {
            let substeps = group.rejoin(scene, config, |group| {
                let mut words = if stays { SETTINGS.to_vec() } else { vec![EVERYTHING] };
                words.extend(is_switched.then_some(ENABLED));
                words.into_iter().try_for_each(|words| group.describe_joints(&slots, words))?;
                group.restart_joints(&slots, if stays { 0 } else { unset(&joint) }, stays)?;
                group.mirror.forget_gains(handle);
                Ok(())
            })?;
            group.raise_substeps(&group.everyone(), substeps)
        })
    }

    /// Removes a joint from every environment, with the couplings and actuators that use it. Its bodies keep their
    /// poses and velocities, except that a link with other joints left goes where those alone put it.
    pub fn remove_joint(&mut self, joint: JointHandle) -> Result<(), Error> {
        let mut holders = Vec::from_iter(self.groups.iter_mut().filter(|group| group.scene.joint(joint).is_ok()));
        holders.first().ok_or(joint.unknown())?;
        holders.iter_mut().try_for_each(|group| group.drop_joints(&[joint]))
    }
}

impl Group {
    /// Checks a scene that differs from the group's only in its joints, and returns the configuration that can run it.
    fn config_for_joints(&self, scene: &Scene, varies: bool) -> Result<Config, Error> {
        scene.validate_joints()?;
        scene.validate_effectors()?;
        if effectors::pack(scene, 0) != effectors::pack(&self.scene, 0) {
            let reason = "a running simulation keeps its end effectors as they are, so make the change in the scene";
            return Err(Error::invalid("joint", "its articulation", "one with an end effector", reason));
        }
        let mut config = self.buffers.config;
        let is_new_link = |(handle, joint): (JointHandle, &Joint)| {
            joint.articulated && !self.scene.joint(handle).is_ok_and(|old| is_mounted_alike(old, joint))
        };
        if config.kinds != Kinds::AsDescribed && scene.joints().any(is_new_link) {
            let reason = "kinds have been changed, so its bodies may not be what the scene says";
            return Err(Error::invalid("joint", "articulated", true, reason));
        }
        // Limits that a call has set on a ball joint are not in the scene, so the scene's own checks miss them.
        let may_be_limited = |handle| {
            let turns_freely = scene.joint(handle).is_ok_and(|joint| joint.kind.turns_freely());
            turns_freely && config.features.ball_limits && config.varied
        };
        let shared = |scene: &Scene| {
            let links = scene.trees().into_iter().flat_map(|tree| tree.links).filter(|link| link.joints.len() > 1);
            BTreeSet::from_iter(links.flat_map(|link| link.joints))
        };
        let was_alone = |&&handle: &&JointHandle| self.scene.joint(handle).is_ok() && may_be_limited(handle);
        if let Some(&ball) = shared(scene).difference(&shared(&self.scene)).find(was_alone) {
            let reason = "a joint that turns freely can have limits only if it is alone on its link";
            return Err(Error::invalid(scene.joint_label(ball), "limits", "perhaps set", reason));
        }
        features::joints::note(&mut config.features, scene);
        // A call may have given added mass to a body that now becomes a link.
        config.features.added_to_links |=
            config.features.added_mass && config.varied && scene.joints().any(is_new_link);
        features::mujoco::note(&mut config.features, scene);
        features::mujoco::check(scene, config.features)?;
        config.varied |= varies;
        let needed = scene.joints().last().map_or(0, |(last, _)| last.index() as u64 + 1);
        Error::check_limit("the scene", needed, "limit of joints", MAX_ITEMS)?;
        if needed > config.joint_slots.into() {
            config.joint_slots = (needed + needed / 2 + 2).min(MAX_ITEMS) as u32;
        }
        Ok(config)
    }

    pub(super) fn drop_joints(&mut self, joints: &[JointHandle]) -> Result<(), Error> {
        let mut scene = Scene::clone(&self.scene);
        // Removing a coupling fails harmlessly if it has already gone with one of its joints.
        joints.iter().for_each(|&joint| drop(scene.remove_joint(joint)));
        let gone = self.scene.joints().filter(|&(handle, _)| scene.joint(handle).is_err());
        let slots = Vec::from_iter(gone.map(|(handle, _)| handle.index() as u32));
        let config = self.config_for_joints(&scene, false)?;
        self.rejoin(scene, config, |group| {
            group.describe_joints(&slots, EVERYTHING)?;
            group.restart_joints(&slots, 0, false)
        })?;
        Ok(())
    }

    /// Moves to a scene with other joints, has `describe` fill their slots, and brings the bodies up to date. Returns the
    /// substeps that the change needs.
    fn rejoin(
        &mut self,
        scene: Scene,
        config: Config,
        describe: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<u32, Error> {
        self.begin_edit()?;
        let articulated = |scene: &'_ Scene| {
            Vec::from_iter(scene.joints().map(|(_, joint)| joint.clone()).filter(|joint| joint.articulated))
        };
        let trees_change = articulated(&scene) != articulated(&self.scene);
        let mut members = BTreeSet::from_iter(self.buffers.topology.joint_graph.members());
        let rejoined = config.features.has_rest().then(|| rejoined_bodies(&self.scene, &scene));
        let scene = Arc::new(scene);
        if config == self.buffers.config && self.buffers.relink(&scene, &self.slot_map)? {
            self.scene = scene;
        } else {
            self.rebuild(scene, config, Capacity::default())?;
        }
        let substeps = self.survey_joints();
        self.renew_joint_slots()?;
        describe(self)?;
        rejoined.map_or(Ok(()), |bodies| self.announce_joints(&bodies))?;
        if trees_change {
            members.extend(self.buffers.topology.joint_graph.members());
            return self.derive(&self.everyone(), &Vec::from_iter(members), &[]).map(|()| substeps);
        }
        let mut task = Task::new(&self.buffers);
        task.weigh();
        task.measure_joints();
        self.run(&task, &self.everyone(), Input::NONE).map(|()| substeps)
    }

    /// Wakes bodies on which a joint has changed, and has them leave their clusters.
    fn announce_joints(&mut self, bodies: &[u32]) -> Result<(), Error> {
        let mut task = Task::new(&self.buffers);
        task.set_items(bodies);
        task.header.joint_changed = 1;
        task.run_over_items(kernels::jobs::drive::WAKE_BODIES);
        self.run(&task, &self.everyone(), Input::NONE)
    }
}

/// The bodies of the joints that one scene has and the other lacks, or has in another form.
fn rejoined_bodies(old: &Scene, new: &Scene) -> Vec<u32> {
    fn differing<'a>(one: &'a Scene, other: &'a Scene) -> impl Iterator<Item = &'a Joint> {
        let changed = one.joints().filter(|&(handle, joint)| other.joint(handle).ok() != Some(joint));
        changed.flat_map(|(_, joint)| {
            joint.kind.terms().iter().filter_map(|(axis, _)| one.joint(axis.joint).ok()).chain([joint])
        })
    }
    let ends = differing(old, new).chain(differing(new, old)).flat_map(Joint::bodies);
    Vec::from_iter(BTreeSet::from_iter(ends.map(body_index)))
}
