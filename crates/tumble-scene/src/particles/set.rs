use super::{Cloth, ParticleSystemHandle, SoftBody};
use crate::BodyHandle;
use glam::Vec3;

/// What the particles of a set make up.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ParticleKind {
    /// A liquid, which keeps its density.
    Fluid,
    /// Loose solid grains with friction.
    Granular,
    /// Solid particles that triangles join.
    Cloth(Cloth),
    /// Solid particles that tetrahedra join.
    Soft(SoftBody),
}

impl ParticleKind {
    /// The word for this kind in scene files and reports.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Fluid => "fluid",
            Self::Granular => "granular",
            Self::Cloth(_) => "cloth",
            Self::Soft(_) => "soft",
        }
    }

    /// Whether its particles are joined to each other.
    pub fn is_deformable(&self) -> bool {
        matches!(self, Self::Cloth(_) | Self::Soft(_))
    }
}

properties! {
    /// A round nozzle that sends out its set's switched-off particles, a layer at a time, for as long as there are any.
    ///
    /// ```
    /// use tumble_scene::{Emitter, ParticleSet, ParticleSystem, Scene, glam::Vec3};
    ///
    /// let mut scene = Scene::new();
    /// let system = scene.add_particle_system(ParticleSystem::with_spacing(0.02));
    /// let tap = Emitter::new(Vec3::Y, Vec3::NEG_Y, 0.05, 1.5);
    /// scene.add_particle_set(ParticleSet::fluid(system).spare(5000).emitter(tap));
    /// scene.validate()?;
    /// # Ok::<(), tumble_scene::SceneError>(())
    /// ```
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct Emitter {
        /// What carries it, if anything. The position and the direction are then in that body's frame.
        pub body: Option<BodyHandle> = None,
    }
    fn with_defaults();
    table emitter_properties, prefix "emitter." {
        /// The emitter's centre.
        position: Vec3 = Vec3::ZERO, Any;
        /// Which way the stream flows; of any length but zero.
        direction: Vec3 = Vec3::NEG_Y, Direction;
        /// The stream's radius. One under the particles' spacing gives a single file.
        radius: f32 = 0.0, NotNegative;
        /// The stream's speed, which sets the flow. 0 shuts it.
        speed: f32 = 0.0, NotNegative => set_emitter_speed(f32, Force);
        /// If set, each particle is switched off so many seconds after it was sent, and can be sent again.
        lifetime: Option<f32> = None, Positive => set_emitter_lifetime(f32, Force);
    }
}

impl Emitter {
    /// A nozzle that is fixed in the world.
    pub fn new(position: Vec3, direction: Vec3, radius: f32, speed: f32) -> Self {
        Self::with_defaults().position(position).direction(direction).radius(radius).speed(speed)
    }

    setters! {
        /// Puts it on a body.
        body: BodyHandle,
    }

    emitter_properties!(builder_method);
}

/// Particles that keep the place on a body, or in the world, at which the scene has them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pin {
    /// Places among the set's points.
    pub points: Vec<u32>,
    /// What holds them, and feels their pull. `None` is the world.
    pub body: Option<BodyHandle>,
}

properties! {
    /// Particles of one kind in one system, and their own builder.
    ///
    /// ```
    /// use tumble_scene::{Collider, ParticleSet, ParticleSystem, Scene, glam::Vec3};
    ///
    /// let mut scene = Scene::new();
    /// let system = scene.add_particle_system(ParticleSystem::with_spacing(0.02));
    /// let water = scene.add_particle_set(ParticleSet::fluid(system));
    /// scene.fill(water, Collider::cuboid(0.1, 0.1, 0.1).position(Vec3::Y))?;
    /// assert_eq!(scene.particle_set(water)?.count(), 1000);
    /// # Ok::<(), tumble_scene::SceneError>(())
    /// ```
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct ParticleSet {
        /// Unique among the scene's sets.
        pub name: Option<String> = None,
        /// The system that it belongs to.
        pub system: ParticleSystemHandle = system,
        /// What it is.
        pub kind: ParticleKind = kind,
        /// Where its particles start, in the world. Every call has them in this order.
        pub points: Vec<Vec3> = Vec::new(),
        /// How fast they start: none, one for all, or one for each point.
        pub velocities: Vec<Vec3> = Vec::new(),
        /// So many more particles, after those, that start switched off. Only for fluid and grains.
        pub spare: usize = 0,
        /// What sends out its spare particles. Only for fluid and grains.
        pub emitter: Option<Emitter> = None,
        /// What holds some of its particles. Only for cloth and soft bodies.
        pub pins: Vec<Pin> = Vec::new(),
    }
    fn with_defaults(system: ParticleSystemHandle, kind: ParticleKind);
    table particle_set_properties, prefix "" {
        /// The density of its particles, in place of the system's.
        density: Option<f32> = None, Positive;
        /// The mass of all the set's particles, spare ones included. It replaces any density.
        mass: Option<f32> = None, Positive;
    }
}

impl ParticleSet {
    /// A set with no points yet.
    pub fn new(system: ParticleSystemHandle, kind: ParticleKind) -> Self {
        Self::with_defaults(system, kind)
    }

    /// A liquid.
    pub fn fluid(system: ParticleSystemHandle) -> Self {
        Self::new(system, ParticleKind::Fluid)
    }

    /// Sand.
    pub fn granular(system: ParticleSystemHandle) -> Self {
        Self::new(system, ParticleKind::Granular)
    }

    /// How many particles the set has, spare ones included.
    pub fn count(&self) -> usize {
        self.points.len().saturating_add(self.spare)
    }

    /// Whether its particles meet each other. Only cloth and soft bodies can be told not to.
    pub fn self_collides(&self) -> bool {
        match &self.kind {
            ParticleKind::Cloth(cloth) => cloth.self_collision,
            ParticleKind::Soft(soft) => soft.self_collision,
            ParticleKind::Fluid | ParticleKind::Granular => true,
        }
    }

    /// A cloth's triangles. Other kinds have none.
    pub fn triangles(&self) -> &[[u32; 3]] {
        if let ParticleKind::Cloth(cloth) = &self.kind { &cloth.triangles } else { &[] }
    }

    /// Names the set.
    #[must_use]
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Adds points.
    #[must_use]
    pub fn points(mut self, points: impl IntoIterator<Item = Vec3>) -> Self {
        self.points.extend(points);
        self
    }

    /// Gives all its particles one starting velocity.
    #[must_use]
    pub fn velocity(self, velocity: Vec3) -> Self {
        Self { velocities: vec![velocity], ..self }
    }

    /// Pins those of its present points that a test picks to a body, or to the world with `None`.
    #[must_use]
    pub fn pin(mut self, body: impl Into<Option<BodyHandle>>, picks: impl Fn(Vec3) -> bool) -> Self {
        let picked = (0..).zip(&self.points).filter(|(_, point)| picks(**point));
        self.pins.push(Pin { points: picked.map(|(place, _)| place).collect(), body: body.into() });
        self
    }

    /// The bodies that it is pinned to, or that carry its emitter.
    pub fn bodies(&self) -> impl Iterator<Item = BodyHandle> {
        self.pins.iter().map(|pin| pin.body).chain(self.emitter.map(|emitter| emitter.body)).flatten()
    }

    setters! {
        /// Sets the starting velocities.
        velocities: Vec<Vec3>,
        /// Sets the number of spare particles.
        spare: usize,
        /// Sets the emitter.
        emitter: Emitter,
    }

    particle_set_properties!(builder_method);
}
