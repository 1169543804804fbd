use crate::{AddedMass, Collider, Merge, Sleep, Visual};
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
    pub name: Option<String>,
    /// What moves the body.
    pub kind: BodyKind,
    /// A disabled body keeps its slot and its state, but neither moves nor collides.
    pub enabled: bool,
    /// Where the body's frame starts.
    pub position: Vec3,
    /// How the body's frame is turned at the start; of any length but zero.
    pub rotation: Quat,
    /// The starting velocity of the frame's origin, in world axes.
    pub linear_velocity: Vec3,
    /// The starting spin in rad/s, in world axes.
    pub angular_velocity: Vec3,
    /// Replaces the colliders' total mass; their inertia is scaled to match.
    pub mass: Option<f32>,
    /// Replaces the colliders' centre of mass; in the body's frame.
    pub center_of_mass: Option<Vec3>,
    /// Replaces the colliders' inertia; about the centre of mass, in the body's axes.
    pub inertia: Option<Mat3>,
    /// The inertia of the fluid around it. Only for bodies outside articulations.
    pub added_mass: Option<AddedMass>,
    /// The force on the centre of mass at the start and after a reset, in world axes. It acts until it is changed.
    pub force: Vec3,
    /// Slows the centre of mass.
    pub linear_damping: Damping,
    /// Slows the spin.
    pub angular_damping: Damping,
    /// Multiplies every force and impulse along each world axis. 0 locks the axis.
    pub linear_factor: Vec3,
    /// Multiplies every torque and angular impulse about each world axis. 0 locks the axis.
    pub angular_factor: Vec3,
    /// Multiplies gravity for this body.
    pub gravity_scale: f32,
    /// In a contact between dynamic bodies, the one with the higher dominance is not pushed.
    pub dominance: i8,
    /// Continuous collision detection: a sphere is swept along each fast step, so that the body cannot pass through
    /// others. Only for dynamic bodies outside articulations.
    pub ccd: bool,
    /// The radius of that sphere. Unset, it is half the inner radius of the body's thickest collider.
    pub ccd_radius: Option<f32>,
    /// The distance a step above which the sweep runs. Unset, it is half that inner radius too.
    pub ccd_threshold: Option<f32>,
    /// How it and particles act on each other.
    pub particle_coupling: ParticleCoupling,
    /// When it sleeps. Unset, the scene's rule applies.
    pub sleep: Option<Sleep>,
    /// When it merges. Unset, the scene's rule applies.
    pub merge: Option<Merge>,
    /// What is drawn besides its colliders.
    pub visuals: Vec<Visual>,
    /// Held here only until the body joins a scene, which gives each a slot.
    pub(crate) colliders: Vec<Collider>,
}

impl Body {
    /// A body of the given kind, at rest at the origin.
    pub fn new(kind: BodyKind) -> Self {
        Self {
            name: None,
            kind,
            enabled: true,
            position: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            linear_velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
            mass: None,
            center_of_mass: None,
            inertia: None,
            added_mass: None,
            force: Vec3::ZERO,
            linear_damping: Damping::Rate(0.0),
            angular_damping: Damping::Rate(0.0),
            linear_factor: Vec3::ONE,
            angular_factor: Vec3::ONE,
            gravity_scale: 1.0,
            dominance: 0,
            ccd: false,
            ccd_radius: None,
            ccd_threshold: None,
            particle_coupling: ParticleCoupling::TwoWay,
            sleep: None,
            merge: None,
            visuals: Vec::new(),
            colliders: Vec::new(),
        }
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

    setters! {
        /// Sets whether the body takes part.
        enabled: bool,
        /// Sets the starting position.
        position: Vec3,
        /// Sets the starting rotation.
        rotation: Quat,
        /// Sets the starting velocity of the frame's origin.
        linear_velocity: Vec3,
        /// Sets the starting spin.
        angular_velocity: Vec3,
        /// Gives the mass outright.
        mass: f32,
        /// Gives the centre of mass outright.
        center_of_mass: Vec3,
        /// Gives the inertia outright.
        inertia: Mat3,
        /// Sets the added mass.
        added_mass: AddedMass,
        /// Sets the starting force.
        force: Vec3,
        /// Sets the linear damping.
        linear_damping: Damping,
        /// Sets the angular damping.
        angular_damping: Damping,
        /// Scales forces along each world axis.
        linear_factor: Vec3,
        /// Scales torques about each world axis.
        angular_factor: Vec3,
        /// Scales gravity.
        gravity_scale: f32,
        /// Sets the dominance.
        dominance: i8,
        /// Sets whether fast steps are swept.
        ccd: bool,
        /// Sets the radius of the swept sphere.
        ccd_radius: f32,
        /// Sets the distance a step above which the sweep runs.
        ccd_threshold: f32,
        /// Sets how it and particles act on each other.
        particle_coupling: ParticleCoupling,
        /// Sets when it sleeps.
        sleep: Sleep,
        /// Sets when it merges.
        merge: Merge,
    }
}
