use crate::{AddedMass, Character, Collider, Merge, SelectiveWake, Sleep, Visual};
use glam::{Mat3, Quat, Vec3};

/// What moves a body. The numbers are those that GPU buffers hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BodyKind {
    /// Moved by gravity, forces and contacts.
    Dynamic = 2,
    /// Animated: keeps its velocity, pushes dynamic bodies and is never pushed back.
    Kinematic = 1,
    /// Never moves.
    Fixed = 0,
}

impl BodyKind {
    /// The word for this kind in scene files and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dynamic => "dynamic",
            Self::Kinematic => "kinematic",
            Self::Fixed => "fixed",
        }
    }
}

/// How a body and particles act on each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParticleCoupling {
    /// Particles pass through it.
    None,
    /// It pushes particles, and does not feel them.
    OneWay,
    /// Each pushes the other.
    #[default]
    TwoWay,
}

impl ParticleCoupling {
    /// The word for this coupling in scene files.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::OneWay => "one_way",
            Self::TwoWay => "two_way",
        }
    }
}

/// How fast a body loses speed by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Damping {
    /// Speed falls as `exp(-rate * t)`; in 1/s.
    Rate(f32),
    /// The share of its speed that a body loses each second, from 0 to 1, as in Bullet. 1 stops it at once.
    Fraction(f32),
}

impl Damping {
    /// The equivalent rate in 1/s; infinite for a fraction of 1.
    pub fn rate(self) -> f32 {
        match self {
            Self::Rate(rate) => rate,
            Self::Fraction(fraction) => -(-fraction).ln_1p(),
        }
    }
}

properties! {
    /// A rigid body, and its own builder. Each field has a method of the same name that sets it.
    ///
    /// ```
    /// use tumble_scene::{Body, Collider, Scene, glam::vec3};
    ///
    /// let hammer = Body::dynamic()
    ///     .position(vec3(0., 1., 0.))
    ///     .collider(Collider::capsule(0.15, 0.015).density(700.))
    ///     .collider(Collider::cuboid(0.05, 0.02, 0.02).position(vec3(0., 0.15, 0.)).density(7800.));
    /// let mut scene = Scene::new();
    /// let hammer = scene.add_body(hammer);
    /// assert!(scene.mass_properties(hammer)?.center_of_mass.y > 0.1);
    /// # Ok::<(), tumble_scene::SceneError>(())
    /// ```
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct Body {
        /// Unique among the scene's bodies.
        pub name: Option<String> = None,
        /// What moves the body.
        pub kind: BodyKind = kind,
        /// How the body's frame is turned at the start; of any length but zero.
        pub rotation: Quat = Quat::IDENTITY,
        /// When it sleeps. Unset, the scene's rule applies.
        pub sleep: Option<Sleep> = None,
        /// When it merges. Unset, the scene's rule applies.
        pub merge: Option<Merge> = None,
        /// What is drawn besides its colliders.
        pub visuals: Vec<Visual> = Vec::new(),
        /// Held here only until the body joins a scene, which gives each a slot.
        pub(crate) colliders: Vec<Collider> = Vec::new(),
    }
    fn with_defaults(kind: BodyKind);
    table body_properties, prefix "" {
        /// A disabled body keeps its slot and its state, but neither moves nor collides.
        enabled: bool = true, Any;
        /// Whether it starts asleep, whatever its rule for sleeping. A link takes its articulation along.
        asleep: bool = false, Any;
        /// Where the body's frame starts.
        position: Vec3 = Vec3::ZERO, Any;
        /// The starting velocity of the frame's origin, in world axes.
        linear_velocity: Vec3 = Vec3::ZERO, Any;
        /// The starting spin in rad/s, in world axes.
        angular_velocity: Vec3 = Vec3::ZERO, Any, planar Angular;
        /// Replaces the colliders' total mass; their inertia is scaled to match.
        mass: Option<f32> = None, Mass;
        /// Replaces the colliders' centre of mass; in the body's frame.
        center_of_mass: Option<Vec3> = None, Any;
        /// Replaces the colliders' inertia; about the centre of mass, in the body's axes.
        inertia: Option<Mat3> = None, Any;
        /// The inertia of the fluid around the body.
        added_mass: Option<AddedMass> = None, Any;
        /// The force on the centre of mass at the start and after a reset, in world axes. It acts until it is changed.
        force: Vec3 = Vec3::ZERO, SignedEffort;
        /// Slows the centre of mass. A running simulation takes it as a rate in 1/s, unless its scene is `like_bullet`.
        linear_damping: Damping = Damping::Rate(0.0), Rate => set_linear_damping(f32, Force);
        /// Slows the spin. A running simulation takes it as a rate in 1/s, unless its scene is `like_bullet`.
        angular_damping: Damping = Damping::Rate(0.0), Rate => set_angular_damping(f32, Force);
        /// Multiplies every force and impulse along each world axis. 0 locks the axis.
        linear_factor: Vec3 = Vec3::ONE, NotNegative, planar LinearFactor;
        /// Multiplies every torque and angular impulse about each world axis. 0 locks the axis.
        angular_factor: Vec3 = Vec3::ONE, NotNegative, planar AngularFactor;
        /// Multiplies gravity for this body.
        gravity_scale: f32 = 1.0, Any => set_gravity_scale(f32, Motion);
        /// In a contact between dynamic bodies, the one with the higher dominance is not pushed.
        dominance: i8 = 0, Any;
        /// Continuous collision detection: a sphere is swept along each fast step, so that the body cannot pass through
        /// others. Only for dynamic bodies.
        ccd: bool = false, Any;
        /// The radius of the sphere that `ccd` sweeps. Unset, it is half the inner radius of the body's thickest collider.
        ccd_radius: Option<f32> = None, NotNegative;
        /// The distance a step above which `ccd` sweeps. Unset, it is half the inner radius of the thickest collider.
        ccd_threshold: Option<f32> = None, NotNegative;
        /// How hard it is to wake, and how far its wake spreads. Unset, the scene's rule applies.
        selective_wake: Option<SelectiveWake> = None, Any;
        /// How the body and particles act on each other.
        particle_coupling: ParticleCoupling = ParticleCoupling::TwoWay, Any;
        /// How it walks, if it is a character.
        character: Option<Character> = None, Any;
        /// The application's own number. Events carry it, and Tumble does nothing else with it.
        user_data: u64 = 0, Any;
    }
}

impl Body {
    /// A body of the given kind, at rest at the origin.
    pub fn new(kind: BodyKind) -> Self {
        Self::with_defaults(kind)
    }

    /// A body moved by gravity and contacts.
    pub fn dynamic() -> Self {
        Self::new(BodyKind::Dynamic)
    }

    /// A dynamic body with three degrees of freedom: it moves, and never turns.
    pub fn point_mass(mass: f32) -> Self {
        Self::dynamic().mass(mass).angular_factor(Vec3::ZERO)
    }

    /// A body that keeps its velocity whatever it meets.
    pub fn kinematic() -> Self {
        Self::new(BodyKind::Kinematic)
    }

    /// A body that never moves.
    pub fn fixed() -> Self {
        Self::new(BodyKind::Fixed)
    }

    /// Names the body.
    #[must_use]
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Adds a collider, posed in the body's frame.
    #[must_use]
    pub fn collider(mut self, collider: Collider) -> Self {
        self.colliders.push(collider);
        self
    }

    /// Adds a visual, posed in the body's frame.
    #[must_use]
    pub fn visual(mut self, visual: Visual) -> Self {
        self.visuals.push(visual);
        self
    }

    body_properties!(builder_method);

    /// Sets the starting spin in degrees a second, in world axes.
    #[must_use]
    pub fn angular_velocity_in_degrees(self, degrees: Vec3) -> Self {
        self.angular_velocity(degrees.map(f32::to_radians))
    }

    setters! {
        /// Sets the starting rotation.
        rotation: Quat,
        /// Sets when the body sleeps.
        sleep: Sleep,
        /// Sets when the body merges.
        merge: Merge,
    }
}
