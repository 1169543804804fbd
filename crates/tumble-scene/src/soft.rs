//! The choice of contact model, and the parameters that only MuJoCo's reads. docs/contact-models.md explains both.

/// How contacts, joint limits, dry friction and constraints are turned into forces.
///
/// ```
/// use tumble_scene::{ContactModel, FrictionCone, Scene, Settings};
///
/// let settings = Settings::default().contact_model(ContactModel::Mujoco).cone(FrictionCone::Elliptic);
/// assert!(Scene::with_settings(settings).to_toml()?.contains("contact_model = \"mujoco\""));
/// # Ok::<(), tumble_scene::SceneError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ContactModel {
    /// Nearly rigid, with Coulomb friction and restitution.
    #[default]
    Rigid,
    /// MuJoCo's soft constraints, each tuned by a [`Softness`].
    Mujoco,
}

impl ContactModel {
    /// Every model.
    pub const ALL: [Self; 2] = [Self::Rigid, Self::Mujoco];

    /// The word for this model in scene files and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rigid => "rigid",
            Self::Mujoco => "mujoco",
        }
    }
}

/// The shape of the set of forces that a contact can give in MuJoCo's model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FrictionCone {
    /// A pyramid, with two edges for each direction of friction.
    #[default]
    Pyramidal,
    /// A cone, which holds equally well in every direction between two of equal friction.
    Elliptic,
}

impl FrictionCone {
    /// Every cone.
    pub const ALL: [Self; 2] = [Self::Pyramidal, Self::Elliptic];

    /// The word for this cone in scene files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pyramidal => "pyramidal",
            Self::Elliptic => "elliptic",
        }
    }
}

/// How MuJoCo's model advances a substep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Integrator {
    /// Semi-implicit Euler with implicit joint damping: MuJoCo's default.
    #[default]
    Euler,
    /// Semi-implicit Euler with explicit joint damping, as when MuJoCo's flag `eulerdamp` is disabled.
    ExplicitEuler,
    /// The damping of both joints and motors is implicit: MuJoCo's `implicitfast`.
    Implicit,
    /// The fourth-order Runge-Kutta method.
    Rk4,
}

impl Integrator {
    /// Every integrator.
    pub const ALL: [Self; 4] = [Self::Euler, Self::ExplicitEuler, Self::Implicit, Self::Rk4];

    /// The word for this integrator in scene files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Euler => "euler",
            Self::ExplicitEuler => "explicit_euler",
            Self::Implicit => "implicit",
            Self::Rk4 => "rk4",
        }
    }
}

/// How a contact, a limit, dry friction or a constraint gives way in MuJoCo's model. The rigid model ignores it.
///
/// ```
/// use tumble_scene::{Collider, Softness};
///
/// let foot = Collider::ball(0.02).softness(Softness::default().solref([0.01, 1.]));
/// assert_eq!(foot.softness.solimp, [0.9, 0.95, 0.001, 0.5, 2.]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Softness {
    /// If both are positive, a time constant in seconds and a damping ratio. If neither is, they are minus a stiffness
    /// and minus a damping, for a unit mass.
    pub solref: [f32; 2],
    /// The impedance at no violation and at full width, that width, and the midpoint and power of the curve between.
    /// The solver clamps them as MuJoCo does.
    pub solimp: [f32; 5],
}

/// MuJoCo's defaults.
impl Default for Softness {
    fn default() -> Self {
        Self { solref: [0.02, 1.0], solimp: [0.9, 0.95, 0.001, 0.5, 2.0] }
    }
}

impl Softness {
    setters! {
        /// Sets the spring and damper that undo a violation.
        solref: [f32; 2],
        /// Sets the impedance curve.
        solimp: [f32; 5],
    }
}
