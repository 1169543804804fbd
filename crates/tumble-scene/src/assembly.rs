//! Assemblies: groups of items whose names start with the group's name and a slash.

use crate::validate::{Planar, Problem};
use crate::{
    BodyHandle, BodyState, ColliderHandle, JointHandle, JointKind, ParticleSetHandle, ParticleSystemHandle, Scene,
    SceneError, Visual,
};
use crate::{Collider, Sky, Variant};
use glam::{Quat, Vec3};
use std::borrow::Cow;
use std::collections::HashMap;

/// The members of an assembly, those of nested ones included, in slot order.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Assembly {
    /// The assembly's bodies.
    pub bodies: Vec<BodyHandle>,
    /// The assembly's joints.
    pub joints: Vec<JointHandle>,
    /// The assembly's colliders that have no body.
    pub colliders: Vec<ColliderHandle>,
    /// The assembly's particle systems.
    pub particle_systems: Vec<ParticleSystemHandle>,
    /// The assembly's particle sets.
    pub particle_sets: Vec<ParticleSetHandle>,
    /// From [`Scene::add_assembly`]: one for each of its settings that the scene's own has overruled.
    pub warnings: Vec<String>,
}

/// The rest of a name that lies within an assembly.
pub(crate) fn within<'a>(name: &'a Option<String>, assembly: &str) -> Option<&'a str> {
    name.as_deref()?.strip_prefix(assembly)?.strip_prefix('/')
}

/// Gives an item's kind, number and name the name of its copy, or `None` to leave it out.
pub(crate) type Rename<'a> = &'a dyn Fn(&str, usize, &Option<String>) -> Option<Option<String>>;

fn refusal(name: &str, reason: &str) -> SceneError {
    Problem::new("the name", name, reason).of("assembly".into())
}

/// # Assemblies
///
/// An assembly is a named group of bodies, joints, actuators, IMUs, sites, sensors, colliders and particles: all those
/// whose names start with its own and a slash. So `"rover/arm/wrist"` is in `"rover"` and in `"rover/arm"`. Exclusions
/// and contact pairs go with their bodies. Sites that have no body stay where they are when an assembly is moved.
///
/// ```
/// use tumble_scene::{Scene, catalogue, glam::{Quat, Vec3}};
///
/// let mut scene = Scene::new();
/// scene.add_assembly("first", &catalogue::ant(), Vec3::ZERO, Quat::IDENTITY)?;
/// scene.copy_assembly("first", "second", 3. * Vec3::X, Quat::from_rotation_y(1.))?;
/// assert!(scene.find_joint("second/hip_1").is_some());
/// # Ok::<(), tumble_scene::SceneError>(())
/// ```
impl Scene {
    /// Adds a copy of all that another scene holds, turned about its origin and then moved. Each item gets `name` and
    /// a slash before its own name, or before its kind and number. Keyframes merge by name.
    ///
    /// The scene adopts the [settings](crate::Settings) that it has not set itself. Where both have set one, the scene's
    /// stays, and [`Assembly::warnings`] says so. Gravity, wind and currents are turned only if the rotation takes the
    /// assembly's down to the scene's, as when a robot with Z up is stood in a scene with Y up. `length_unit` and
    /// `planar` must agree, unless the scene is still empty.
    pub fn add_assembly(
        &mut self,
        name: &str,
        contents: &Scene,
        position: Vec3,
        rotation: Quat,
    ) -> Result<Assembly, SceneError> {
        let item = format!("assembly {name:?}");
        let (settings, warnings) = self.settings_with(&item, &contents.settings, rotation.normalize())?;
        contents.validate()?;
        self.check_vacant(name)?;
        Planar(settings.planar).pose(position, rotation).map_err(|problem| problem.of(item))?;
        self.settings = settings;
        Ok(Assembly { warnings, ..self.place(name, contents, (position, rotation.normalize())) })
    }

    /// Like [`Scene::add_assembly`], with no checks and no settings.
    pub(crate) fn place(&mut self, name: &str, contents: &Scene, pose: (Vec3, Quat)) -> Assembly {
        let rename = |kind: &str, number: usize, own: &Option<String>| {
            Some(Some(own.as_ref().map_or_else(|| format!("{name}/{kind}#{number}"), |own| format!("{name}/{own}"))))
        };
        let contents = &*self.take_materials(name, contents);
        let placed = |own: &Visual| {
            let name = own.name.as_ref().map(|own| format!("{name}/{own}"));
            Visual { name, ..own.clone() }.position(pose.0 + pose.1 * own.position).rotation(pose.1 * own.rotation)
        };
        self.visuals.extend(contents.visuals.iter().map(placed));
        let members = self.absorb(contents, &rename, Some(pose));
        self.transform_mounted(name, pose);
        members
    }

    /// Adds another scene's materials and textures under an assembly's name, and takes its sky if this has none. Returns that
    /// scene with its shapes naming them so.
    fn take_materials<'a>(&mut self, name: &str, contents: &'a Scene) -> Cow<'a, Scene> {
        self.sky = if self.sky == Sky::default() { contents.sky } else { self.sky };
        let prefix = |own: &mut String| *own = format!("{name}/{own}");
        let mut textures = contents.textures.clone();
        textures.iter_mut().for_each(|own| prefix(&mut own.name));
        self.textures.extend(textures);
        if contents.materials.is_empty() {
            return Cow::Borrowed(contents);
        }
        let mut renamed = contents.clone();
        for mut material in std::mem::take(&mut renamed.materials) {
            [&mut material.name].into_iter().chain(&mut material.texture).for_each(prefix);
            self.materials.push(material);
        }
        let mut of_visual = |own: &mut Visual| own.material.iter_mut().for_each(prefix);
        renamed.change_shapes(&mut |own| own.material.iter_mut().for_each(prefix), &mut |_| {}, &mut of_visual);
        Cow::Owned(renamed)
    }

    /// Changes every collider, variant and visual. A collider's shape and pose then follow its first variant's.
    pub(crate) fn change_shapes(
        &mut self,
        of_collider: &mut dyn FnMut(&mut Collider),
        of_variant: &mut dyn FnMut(&mut Variant),
        of_visual: &mut dyn FnMut(&mut Visual),
    ) {
        self.visuals.iter_mut().for_each(&mut *of_visual);
        for handle in Vec::from_iter(self.bodies().map(|(handle, _)| handle)) {
            self.body_mut(handle).into_iter().flat_map(|body| &mut body.visuals).for_each(&mut *of_visual);
        }
        for handle in Vec::from_iter(self.colliders().map(|(handle, ..)| handle)) {
            let Ok(collider) = self.collider_mut(handle) else { continue };
            of_collider(collider);
            if collider.variants.is_some() {
                *collider = collider.with_variants(|own| {
                    let mut own = own.clone();
                    of_variant(&mut own);
                    own.visuals.iter_mut().for_each(&mut *of_visual);
                    own
                });
            }
        }
    }

    /// Moves an assembly's cameras and lights that no body turns.
    fn transform_mounted(&mut self, name: &str, (shift, turn): (Vec3, Quat)) {
        let moved = |body: Option<BodyHandle>, at: Vec3| if body.is_some() { turn * at } else { shift + turn * at };
        for own in self.cameras.iter_mut().filter(|own| within(&own.name, name).is_some()) {
            if own.site.body.is_none() || !own.turns {
                (own.site.position, own.site.rotation) =
                    (moved(own.site.body, own.site.position), turn * own.site.rotation);
            }
        }
        for own in self.lights.iter_mut().filter(|own| within(&own.name, name).is_some()) {
            if own.body.is_none() || !own.turns {
                (own.position, own.direction) = (own.position.map(|at| moved(own.body, at)), turn * own.direction);
            }
        }
    }

    /// Adds a copy of an assembly under another name, turned about the world's origin and then moved. Its joints to
    /// bodies outside it lead to those same bodies.
    pub fn copy_assembly(
        &mut self,
        original: &str,
        name: &str,
        position: Vec3,
        rotation: Quat,
    ) -> Result<Assembly, SceneError> {
        self.assembly(original)?;
        self.check_vacant(name)?;
        let rename = |_: &str, _, own: &Option<String>| Some(Some(format!("{name}/{}", within(own, original)?)));
        let pose = self.checked_pose(name, position, rotation)?;
        let members = self.absorb(&self.clone(), &rename, Some(pose));
        self.transform_mounted(name, pose);
        Ok(members)
    }

    /// Turns an assembly about the world's origin and then moves it, with its velocities, its keyframes and its
    /// joints' anchors on parents outside it.
    pub fn transform_assembly(&mut self, name: &str, position: Vec3, rotation: Quat) -> Result<(), SceneError> {
        let (members, pose) = (self.assembly(name)?, self.checked_pose(name, position, rotation)?);
        self.transform(&members, pose);
        self.transform_mounted(name, pose);
        Ok(())
    }

    /// Removes an assembly, and the joints that lead to it.
    pub fn remove_assembly(&mut self, name: &str) -> Result<(), SceneError> {
        let members = self.assembly(name)?;
        self.remove_joints(|joint, _| members.joints.binary_search(&joint).is_ok());
        self.actuators.retain(|actuator| within(&actuator.name, name).is_none());
        self.effectors.retain(|effector| within(&effector.name, name).is_none());
        self.cameras.retain(|camera| within(&camera.name, name).is_none());
        self.lights.retain(|light| within(&light.name, name).is_none());
        self.imus.retain(|imu| within(&imu.name, name).is_none());
        self.sites.retain(|site| within(&site.name, name).is_none());
        self.sensors.retain(|sensor| within(&sensor.name, name).is_none());
        members.particle_sets.iter().try_for_each(|&set| self.remove_particle_set(set))?;
        members.particle_systems.iter().try_for_each(|&system| self.remove_particle_system(system))?;
        members.colliders.iter().try_for_each(|&collider| self.remove_collider(collider))?;
        self.remove_bodies(&members.bodies)
    }

    /// The members of the assembly with this name.
    pub fn assembly(&self, name: &str) -> Result<Assembly, SceneError> {
        let has = |own| within(own, name).is_some();
        let members = Assembly {
            bodies: self.bodies().filter(|(_, body)| has(&body.name)).map(|(handle, _)| handle).collect(),
            joints: self.joints().filter(|(_, joint)| has(&joint.name)).map(|(handle, _)| handle).collect(),
            colliders: self.loose().filter(|(_, collider)| has(&collider.name)).map(|(handle, _)| handle).collect(),
            particle_systems: self
                .particle_systems()
                .filter(|(_, own)| has(&own.name))
                .map(|(handle, _)| handle)
                .collect(),
            particle_sets: self.particle_sets().filter(|(_, set)| has(&set.name)).map(|(handle, _)| handle).collect(),
            warnings: Vec::new(),
        };
        if members == Assembly::default() { Err(refusal(name, "nothing in the scene is in it")) } else { Ok(members) }
    }

    fn checked_pose(&self, name: &str, position: Vec3, rotation: Quat) -> Result<(Vec3, Quat), SceneError> {
        let checked = Planar(self.settings.planar).pose(position, rotation);
        checked.map(|()| (position, rotation.normalize())).map_err(|problem| problem.of(format!("assembly {name:?}")))
    }

    fn check_vacant(&self, name: &str) -> Result<(), SceneError> {
        match self.assembly(name) {
            _ if name.is_empty() => Err(refusal(name, "it must not be empty")),
            Ok(_) => Err(refusal(name, "another assembly has that name")),
            Err(_) => Ok(()),
        }
    }

    /// The same scene, with its bodies and joints in these rising slots.
    #[doc(hidden)]
    pub fn spread(&self, bodies: &[u32], joints: &[u32]) -> Self {
        let mut scene = Self::with_settings(self.settings.clone());
        (scene.visuals, scene.sky) = (self.visuals.clone(), self.sky);
        (scene.materials, scene.textures) = (self.materials.clone(), self.textures.clone());
        scene.bodies.open_only(bodies);
        scene.joints.open_only(joints);
        scene.absorb(self, &|_, _, name| Some(name.clone()), None);
        scene.bodies.open_all();
        scene.joints.open_all();
        scene
    }

    fn absorb(&mut self, source: &Scene, rename: Rename, pose: Option<(Vec3, Quat)>) -> Assembly {
        let (mut members, mut bodies, mut joints) = (Assembly::default(), HashMap::new(), HashMap::new());
        let mut copied_colliders = HashMap::new();
        for (handle, collider) in source.loose() {
            if let Some(name) = rename("collider", handle.index(), &collider.name) {
                let copy = self.add_collider(crate::Collider { name, ..collider.clone() });
                copied_colliders.insert(handle, copy);
                members.colliders.push(copy);
            }
        }
        for (handle, body) in source.bodies() {
            let Some(name) = rename("body", handle.index(), &body.name) else { continue };
            let colliders = source.attached(handle).map(|(_, collider)| {
                let name = collider.name.as_ref().and_then(|_| rename("collider", 0, &collider.name));
                crate::Collider { name: name.unwrap_or_else(|| collider.name.clone()), ..collider.clone() }
            });
            let visuals = body.visuals.iter().map(|own| {
                let name = own.name.as_ref().and_then(|_| rename("visual", 0, &own.name));
                Visual { name: name.unwrap_or_else(|| own.name.clone()), ..own.clone() }
            });
            let (colliders, visuals) = (colliders.collect(), visuals.collect());
            let copy = self.add_body(crate::Body { name, colliders, visuals, ..body.clone() });
            bodies.insert(handle, copy);
            copied_colliders.extend(source.attached(handle).zip(self.attached(copy)).map(|(old, new)| (old.0, new.0)));
            members.bodies.push(copy);
        }
        let body = |handle: BodyHandle| *bodies.get(&handle).unwrap_or(&handle);
        for (handle, joint) in source.joints() {
            let Some(name) = rename("joint", handle.index(), &joint.name) else { continue };
            let (parent, child) = (joint.parent.map(body), joint.child.map(body));
            let mut own = crate::Joint { name, parent, child, ..joint.clone() };
            own.change_route(|stop| stop.body = stop.body.map(body));
            let copy = self.add_joint(own);
            joints.insert(handle, copy);
            members.joints.push(copy);
        }
        let axis = |axis: crate::AxisHandle| joints.get(&axis.joint).unwrap_or(&axis.joint).axis(axis.index);
        for &copy in &members.joints {
            if let Ok(JointKind::Coupling { terms }) = self.joint_mut(copy).map(|joint| &mut joint.kind) {
                terms.iter_mut().for_each(|term| term.0 = axis(term.0));
            }
        }
        self.actuators.extend(source.actuators.iter().enumerate().filter_map(|(number, actuator)| {
            let name = rename("actuator", number, &actuator.name)?;
            Some(crate::Actuator { name, axis: axis(actuator.axis), ..actuator.clone() })
        }));
        self.imus.extend(source.imus.iter().enumerate().filter_map(|(number, imu)| {
            Some(crate::Imu { name: rename("imu", number, &imu.name)?, body: body(imu.body), ..imu.clone() })
        }));
        self.sites.extend(source.sites.iter().enumerate().filter_map(|(number, site)| {
            Some(crate::Site { name: rename("site", number, &site.name)?, body: site.body.map(body), ..site.clone() })
        }));
        self.effectors.extend(source.effectors.iter().enumerate().filter_map(|(number, own)| {
            let site = crate::Site { body: own.site.body.map(body), ..own.site.clone() };
            let joints = own.joints.iter().map(|joint| axis(joint.axis(0)).joint).collect();
            Some(crate::EndEffector { name: rename("effector", number, &own.name)?, site, joints, ..own.clone() })
        }));
        self.cameras.extend(source.cameras.iter().enumerate().filter_map(|(number, own)| {
            let (site, looks_at) =
                (crate::Site { body: own.site.body.map(body), ..own.site.clone() }, own.looks_at.map(body));
            Some(crate::CameraSensor { name: rename("camera", number, &own.name)?, site, looks_at, ..own.clone() })
        }));
        self.lights.extend(source.lights.iter().enumerate().filter_map(|(number, own)| {
            Some(crate::Light { name: rename("light", number, &own.name)?, body: own.body.map(body), ..own.clone() })
        }));
        let collider = |old| *copied_colliders.get(&old).unwrap_or(&old);
        self.sensors.extend(source.sensors.iter().enumerate().filter_map(|(number, sensor)| {
            Some(crate::Sensor { name: rename("sensor", number, &sensor.name)?, ..sensor.moved(body, collider, axis) })
        }));
        for exclusion in source.exclusions.iter().filter(|own| own.bodies.iter().any(|old| bodies.contains_key(old))) {
            let bodies = exclusion.bodies.iter().copied().map(body).collect();
            self.exclusions.push(crate::Exclusion { bodies, world: exclusion.world });
        }
        for pair in &source.contact_pairs {
            let colliders = pair.colliders.map(collider);
            self.contact_pairs
                .extend((colliders != pair.colliders).then_some(crate::ContactPair { colliders, ..*pair }));
        }
        self.absorb_particles(source, rename, &body, &mut members);
        for (name, keyframe) in source.keyframes() {
            let merged = self.keyframes.entry(name.into()).or_default();
            merged.states.extend(keyframe.bodies().filter_map(|(old, state)| Some((*bodies.get(&old)?, state))));
            let copied = keyframe.axes().filter(|(old, _)| joints.contains_key(&old.joint));
            merged.axes.extend(copied.map(|(old, state)| (axis(old), state)));
            let copied = keyframe.commands().filter(|(old, ..)| joints.contains_key(&old.joint));
            merged.commands.extend(copied.map(|(old, kind, value)| ((axis(old), kind), value)));
        }
        if let Some(pose) = pose {
            self.transform(&members, pose);
        }
        members
    }

    fn transform(&mut self, members: &Assembly, (shift, turn): (Vec3, Quat)) {
        let moved = |state: BodyState| {
            let state = state.position(shift + turn * state.position).rotation(turn * state.rotation);
            state.linear_velocity(turn * state.linear_velocity).angular_velocity(turn * state.angular_velocity)
        };
        let is_member = |body: Option<BodyHandle>| body.is_some_and(|body| members.bodies.binary_search(&body).is_ok());
        for &handle in &members.joints {
            let Ok(joint) = self.joint_mut(handle) else { continue };
            joint.change_route(|stop| {
                if stop.body.is_none() {
                    (stop.position, stop.axis) = (shift + turn * stop.position, stop.axis.map(|axis| turn * axis));
                }
            });
            let anchored = self.joint(handle).ok().filter(|joint| !matches!(joint.kind, JointKind::Thruster { .. }));
            let outside =
                anchored.filter(|joint| !is_member(joint.parent) && joint.bodies().any(|own| is_member(Some(own))));
            let Some((origin, axes)) = outside.map(|joint| self.pose_of(joint.parent)) else { continue };
            let Ok(joint) = self.joint_mut(handle) else { continue };
            let anchor = joint.parent_anchor.or(joint.kind.free().is_none().then_some(Vec3::ZERO));
            joint.parent_anchor = anchor.map(|at| axes.inverse() * (shift + turn * (origin + axes * at) - origin));
            joint.rest_rotation = joint.rest_rotation.map(|rest| axes.inverse() * turn * axes * rest);
        }
        for &handle in &members.bodies {
            let Ok(body) = self.body_mut(handle) else { continue };
            let state = moved(BodyState::of(body));
            (body.position, body.rotation) = (state.position, state.rotation);
            (body.linear_velocity, body.angular_velocity) = (state.linear_velocity, state.angular_velocity);
            body.force = turn * body.force;
            for keyframe in self.keyframes.values_mut() {
                keyframe.states.entry(handle).and_modify(|state| *state = moved(*state));
            }
        }
        self.transform_particles(members, shift, turn);
        for &handle in &members.colliders {
            let Ok(collider) = self.collider_mut(handle) else { continue };
            (collider.position, collider.rotation) = (shift + turn * collider.position, turn * collider.rotation);
        }
    }
}
