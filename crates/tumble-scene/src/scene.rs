use crate::slots::{Key, Slots};
use crate::validate::{self, Planar, label};
use crate::{Actuator, Body, Collider, Imu, Joint, Keyframe, MassProperties, SceneError, Settings, file, mass};
use crate::{CameraSensor, Light, Material, Shape, Sky, Texture};
use crate::{ContactPair, EndEffector, Exclusion, ParticleSet, ParticleSystem, Party, Sensor, Site, Visual};
use std::collections::{BTreeMap, HashSet};

/// Names a body in the scene that issued it, in that scene's clones and in their simulations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyHandle(Key);

/// Names a collider in the scene that issued it, in that scene's clones and in their simulations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ColliderHandle(Key);

impl BodyHandle {
    /// The body's slot. Bodies are numbered from 0 as they are added; a removed body's slot is used again.
    pub fn index(self) -> usize {
        self.0.index
    }

    #[doc(hidden)]
    pub fn unknown(self) -> SceneError {
        SceneError::UnknownHandle { kind: "body", index: self.index() }
    }
}

impl ColliderHandle {
    /// The collider's slot, numbered like the bodies'.
    pub fn index(self) -> usize {
        self.0.index
    }

    #[doc(hidden)]
    pub fn unknown(self) -> SceneError {
        SceneError::UnknownHandle { kind: "collider", index: self.index() }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct BodySlot {
    body: Body,
    colliders: Vec<ColliderHandle>,
}

#[derive(Clone, Debug)]
struct ColliderSlot {
    collider: Collider,
    parent: Option<BodyHandle>,
}

/// The description of one world. Building never fails; [`Scene::validate`] checks the values, and so does
/// everything that uses a scene.
///
/// Two scenes are equal if they describe the same world, whatever their handles.
///
/// ```
/// use tumble_scene::{Body, Collider, Scene};
///
/// let mut scene = Scene::new();
/// let ball = scene.add_body(Body::dynamic().name("ball").collider(Collider::ball(0.5)));
/// assert_eq!(scene.find_body("ball"), Some(ball));
/// scene.body_mut(ball)?.mass = Some(-1.);
/// assert!(scene.validate().is_err());
/// # Ok::<(), tumble_scene::SceneError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// What applies to the whole scene.
    pub settings: Settings,
    /// An environment's actions are one number for each, in this order.
    pub actuators: Vec<Actuator>,
    /// Controllers that take sites to target poses. Calls name one by its place here.
    pub effectors: Vec<EndEffector>,
    /// IMUs that come with the scene, for queries to use.
    pub imus: Vec<Imu>,
    /// Frames that have been marked, for sensors to use.
    pub sites: Vec<Site>,
    /// Sensors that come with the scene, for queries to use.
    pub sensors: Vec<Sensor>,
    /// Bodies that never collide, whatever their groups.
    pub exclusions: Vec<Exclusion>,
    /// Colliders that always do.
    pub contact_pairs: Vec<ContactPair>,
    /// What is drawn in the world, on no body. They belong to no assembly once they are in a scene.
    pub visuals: Vec<Visual>,
    /// Cameras that see its environments. Calls name one by its place here, and likewise lights, materials and textures.
    pub cameras: Vec<CameraSensor>,
    /// What lights it. Cameras and pictures take the first eight; with none, it has a sun.
    pub lights: Vec<Light>,
    /// How its surfaces are drawn.
    pub materials: Vec<Material>,
    /// The images of those.
    pub textures: Vec<Texture>,
    /// What is seen where nothing is.
    pub sky: Sky,
    pub(crate) bodies: Slots<BodySlot>,
    colliders: Slots<ColliderSlot>,
    pub(crate) joints: Slots<Joint>,
    pub(crate) particle_systems: Slots<ParticleSystem>,
    pub(crate) particle_sets: Slots<ParticleSet>,
    pub(crate) keyframes: BTreeMap<String, Keyframe>,
}

impl Scene {
    /// An empty scene with default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty 2D scene, for the builders in [`crate::planar`].
    pub fn planar() -> Self {
        Self::with_settings(Settings::default().planar(true))
    }

    /// An empty scene with these settings.
    pub fn with_settings(settings: Settings) -> Self {
        Self { settings, ..Self::default() }
    }

    /// Adds a body with its colliders.
    pub fn add_body(&mut self, body: impl Into<Body>) -> BodyHandle {
        let mut body = body.into();
        let colliders = std::mem::take(&mut body.colliders);
        let handle = BodyHandle(self.bodies.insert(BodySlot { body, colliders: Vec::new() }));
        for collider in colliders {
            self.insert_collider(Some(handle), collider);
        }
        handle
    }

    /// Adds a collider with no body: fixed, and posed in the world.
    pub fn add_collider(&mut self, collider: impl Into<Collider>) -> ColliderHandle {
        self.insert_collider(None, collider.into())
    }

    /// Adds a collider to a body that is already in the scene.
    pub fn attach_collider(
        &mut self,
        body: BodyHandle,
        collider: impl Into<Collider>,
    ) -> Result<ColliderHandle, SceneError> {
        self.body(body)?;
        Ok(self.insert_collider(Some(body), collider.into()))
    }

    fn insert_collider(&mut self, parent: Option<BodyHandle>, collider: Collider) -> ColliderHandle {
        let handle = ColliderHandle(self.colliders.insert(ColliderSlot { collider, parent }));
        if let Some(slot) = parent.and_then(|body| self.bodies.get_mut(body.0)) {
            slot.colliders.push(handle);
        }
        handle
    }

    /// Puts a collider that has no body on one. Its handle stays good.
    pub(crate) fn move_collider(&mut self, collider: ColliderHandle, body: BodyHandle) {
        self.colliders.get_mut(collider.0).into_iter().for_each(|slot| slot.parent = Some(body));
        self.bodies.get_mut(body.0).into_iter().for_each(|slot| slot.colliders.push(collider));
    }

    /// Removes a body with its colliders, joints, IMUs, sites, sensors, cameras, lights, pins and emitters. Other handles stay valid.
    pub fn remove_body(&mut self, body: BodyHandle) -> Result<(), SceneError> {
        self.remove_bodies(&[body])
    }

    /// They must be in slot order.
    pub(crate) fn remove_bodies(&mut self, bodies: &[BodyHandle]) -> Result<(), SceneError> {
        for body in bodies {
            for collider in self.bodies.remove(body.0).ok_or(body.unknown())?.colliders {
                self.colliders.remove(collider.0);
            }
            for keyframe in self.keyframes.values_mut() {
                keyframe.states.remove(body);
            }
        }
        let is_gone = |body: BodyHandle| bodies.binary_search(&body).is_ok();
        self.remove_joints(|_, joint| joint.bodies().any(is_gone));
        self.imus.retain(|imu| !is_gone(imu.body));
        self.sites.retain(|site| !site.body.is_some_and(is_gone));
        self.effectors.retain(|effector| !effector.site.body.is_some_and(is_gone));
        self.cameras.retain(|camera| !camera.site.body.is_some_and(is_gone) && !camera.looks_at.is_some_and(is_gone));
        self.lights.retain(|light| !light.body.is_some_and(is_gone));
        self.prune_sensors();
        self.exclusions.retain_mut(|exclusion| {
            exclusion.bodies.retain(|&body| !is_gone(body));
            exclusion.has_a_pair()
        });
        self.contact_pairs.retain(|pair| pair.colliders.iter().all(|held| self.colliders.get(held.0).is_some()));
        self.release_particles(is_gone);
        Ok(())
    }

    /// Has the sensors let go of removed bodies and colliders, and drops those that cannot do without them.
    fn prune_sensors(&mut self) {
        let Self { sensors, bodies, colliders, .. } = self;
        let is_gone = |party| match party {
            Party::Body(body) => bodies.get(body.0).is_none(),
            Party::Collider(collider) => colliders.get(collider.0).is_none(),
        };
        sensors.retain_mut(|sensor| sensor.outlasts(is_gone));
    }

    /// Removes a collider with its contact pairs, and the contact sensors that need it. Other handles stay valid.
    pub fn remove_collider(&mut self, collider: ColliderHandle) -> Result<(), SceneError> {
        let parent = self.colliders.remove(collider.0).ok_or(collider.unknown())?.parent;
        if let Some(slot) = parent.and_then(|body| self.bodies.get_mut(body.0)) {
            slot.colliders.retain(|held| *held != collider);
        }
        self.contact_pairs.retain(|pair| !pair.colliders.contains(&collider));
        self.prune_sensors();
        Ok(())
    }

    /// The body behind a handle.
    pub fn body(&self, body: BodyHandle) -> Result<&Body, SceneError> {
        self.bodies.get(body.0).map(|slot| &slot.body).ok_or(body.unknown())
    }

    /// The body behind a handle, to change its fields.
    pub fn body_mut(&mut self, body: BodyHandle) -> Result<&mut Body, SceneError> {
        self.bodies.get_mut(body.0).map(|slot| &mut slot.body).ok_or(body.unknown())
    }

    /// The collider behind a handle.
    pub fn collider(&self, collider: ColliderHandle) -> Result<&Collider, SceneError> {
        self.colliders.get(collider.0).map(|slot| &slot.collider).ok_or(collider.unknown())
    }

    /// The collider behind a handle, to change its fields.
    pub fn collider_mut(&mut self, collider: ColliderHandle) -> Result<&mut Collider, SceneError> {
        self.colliders.get_mut(collider.0).map(|slot| &mut slot.collider).ok_or(collider.unknown())
    }

    /// The body with this name.
    pub fn find_body(&self, name: &str) -> Option<BodyHandle> {
        self.bodies().find(|(_, body)| body.name.as_deref() == Some(name)).map(|(handle, _)| handle)
    }

    /// The first collider with this name, in the order of [`Scene::colliders`].
    pub fn find_collider(&self, name: &str) -> Option<ColliderHandle> {
        self.colliders().find(|(.., collider)| collider.name.as_deref() == Some(name)).map(|(handle, ..)| handle)
    }

    /// The body that a collider is on, if any.
    pub fn parent(&self, collider: ColliderHandle) -> Result<Option<BodyHandle>, SceneError> {
        self.colliders.get(collider.0).map(|slot| slot.parent).ok_or(collider.unknown())
    }

    /// Adds a keyframe, or replaces the one with this name.
    pub fn set_keyframe(&mut self, name: impl Into<String>, keyframe: Keyframe) {
        self.keyframes.insert(name.into(), keyframe);
    }

    /// Every keyframe, in the order of their names.
    pub fn keyframes(&self) -> impl Iterator<Item = (&str, &Keyframe)> {
        self.keyframes.iter().map(|(name, keyframe)| (name.as_str(), keyframe))
    }

    /// Every body, in slot order.
    pub fn bodies(&self) -> impl Iterator<Item = (BodyHandle, &Body)> {
        self.bodies.iter().map(|(key, slot)| (BodyHandle(key), &slot.body))
    }

    /// Every collider with its body: first those that have none, then body by body.
    pub fn colliders(&self) -> impl Iterator<Item = (ColliderHandle, Option<BodyHandle>, &Collider)> {
        let attached = self
            .bodies()
            .flat_map(|(body, _)| self.attached(body).map(move |(handle, collider)| (handle, Some(body), collider)));
        self.loose().map(|(handle, collider)| (handle, None, collider)).chain(attached)
    }

    /// Every visual with its body: first those that have none, then body by body.
    pub fn all_visuals(&self) -> impl Iterator<Item = (Option<BodyHandle>, &Visual)> {
        let attached = self.bodies().flat_map(|(handle, body)| body.visuals.iter().map(move |own| (Some(handle), own)));
        self.visuals.iter().map(|loose| (None, loose)).chain(attached)
    }

    /// The shapes of all colliders, variants and visuals.
    #[doc(hidden)]
    pub fn shapes(&self) -> impl Iterator<Item = &Shape> {
        let of_colliders = self.colliders().flat_map(|(.., collider)| {
            let variants = collider.variants().iter();
            let theirs =
                variants.flat_map(|own| [&own.shape].into_iter().chain(own.visuals.iter().map(|own| &own.shape)));
            collider.variants.is_none().then_some(&collider.shape).into_iter().chain(theirs)
        });
        of_colliders.chain(self.all_visuals().map(|(_, visual)| &visual.shape))
    }

    /// The colliders of one body, in the order in which they were added.
    pub fn colliders_of(&self, body: BodyHandle) -> Result<&[ColliderHandle], SceneError> {
        self.bodies.get(body.0).map(|slot| slot.colliders.as_slice()).ok_or(body.unknown())
    }

    pub(crate) fn loose(&self) -> impl Iterator<Item = (ColliderHandle, &Collider)> {
        let loose = self.colliders.iter().filter(|(_, slot)| slot.parent.is_none());
        loose.map(|(key, slot)| (ColliderHandle(key), &slot.collider))
    }

    pub(crate) fn attached(&self, body: BodyHandle) -> impl Iterator<Item = (ColliderHandle, &Collider)> {
        let handles = self.colliders_of(body).unwrap_or_default();
        handles.iter().filter_map(|&handle| Some((handle, self.collider(handle).ok()?)))
    }

    /// The mass, centre of mass and inertia that a body has in a simulation. Checks the body and its colliders.
    pub fn mass_properties(&self, handle: BodyHandle) -> Result<MassProperties, SceneError> {
        let body = self.body(handle)?;
        let item = || label("body", body.name.as_deref(), handle.index());
        let planar = Planar(self.settings.planar);
        validate::body(body, planar).map_err(|problem| problem.of(item()))?;
        for (number, (_, collider)) in self.attached(handle).enumerate() {
            validate::collider(collider, Some(body.kind), planar).map_err(|problem| {
                problem.of(format!("{}: {}", item(), label("collider", collider.name.as_deref(), number)))
            })?;
        }
        let colliders: Vec<_> = self.attached(handle).map(|(_, collider)| collider).collect();
        crate::character::check(body, &colliders).map_err(|problem| problem.of(item()))?;
        validate::varied_body(body, &colliders).map_err(|problem| problem.of(item()))?;
        mass::of_body(body, &colliders, &self.settings).map_err(|problem| problem.of(item()))
    }

    /// Checks every value, and reports the first that is out of range.
    pub fn validate(&self) -> Result<(), SceneError> {
        validate::settings(&self.settings).map_err(|problem| problem.of("settings".into()))?;
        let planar = Planar(self.settings.planar);
        for (handle, collider) in self.loose() {
            validate::collider(collider, None, planar)
                .map_err(|problem| problem.of(label("collider", collider.name.as_deref(), handle.index())))?;
        }
        for (number, visual) in self.visuals.iter().enumerate() {
            validate::visual(visual).map_err(|problem| problem.of(label("visual", None, number)))?;
        }
        let mut names = HashSet::new();
        for (handle, body) in self.bodies() {
            validate::unique_name(body, &mut names)
                .map_err(|problem| problem.of(label("body", None, handle.index())))?;
            self.mass_properties(handle)?;
        }
        let mut names = HashSet::new();
        for (number, imu) in self.imus.iter().enumerate() {
            self.body(imu.body)?;
            imu.validate(number)?;
            let mounted = planar.pose(imu.position, imu.rotation);
            mounted.map_err(|problem| problem.of(label("IMU", imu.name.as_deref(), number)))?;
            validate::new_name("IMU", &imu.name, &mut names)
                .map_err(|problem| problem.of(label("IMU", None, number)))?;
        }
        for (name, keyframe) in self.keyframes() {
            for (handle, state) in keyframe.bodies() {
                let body = self.body(handle)?;
                validate::state(&state, body.kind, planar).map_err(|problem| {
                    problem.of(format!("keyframe {name:?}: {}", label("body", body.name.as_deref(), handle.index())))
                })?;
            }
        }
        self.validate_joints()?;
        self.validate_exceptions()?;
        self.validate_sensors()?;
        self.validate_effectors()?;
        self.validate_looks()?;
        self.validate_particles()
    }
}

impl PartialEq for Scene {
    fn eq(&self, other: &Self) -> bool {
        fn bodies(scene: &Scene) -> impl Iterator<Item = (&Body, usize)> {
            scene.bodies.iter().map(|(_, slot)| (&slot.body, slot.colliders.len()))
        }
        fn colliders(scene: &Scene) -> impl Iterator<Item = &Collider> {
            scene.colliders().map(|(_, _, collider)| collider)
        }
        self.settings == other.settings
            && (&self.visuals, &self.materials, &self.textures) == (&other.visuals, &other.materials, &other.textures)
            && bodies(self).eq(bodies(other))
            && colliders(self).eq(colliders(other))
            && file::references(self) == file::references(other)
    }
}
