use crate::slots::Key;
use crate::{BodyHandle, JointAxis, Motor, SceneError, Sheave, Softness};
use glam::{Mat3, Quat, Vec3};

/// Names a joint in the scene that issued it, in that scene's clones and in their simulations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JointHandle(pub(crate) Key);

/// Names one axis of a joint. A [`JointHandle`] converts to its first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct AxisHandle {
    /// The joint.
    pub joint: JointHandle,
    /// The place among [`Joint::axes`].
    pub index: usize,
}

impl AxisHandle {
    /// No scene has this axis.
    pub(crate) const NONE: Self = Self { joint: JointHandle(Key::NONE), index: 0 };
}

impl JointHandle {
    /// The joint's slot, numbered like the bodies'.
    pub fn index(self) -> usize {
        self.0.index
    }

    /// One of the joint's axes, counted from 0.
    pub fn axis(self, index: usize) -> AxisHandle {
        AxisHandle { joint: self, index }
    }

    #[doc(hidden)]
    pub fn unknown(self) -> SceneError {
        SceneError::UnknownHandle { kind: "joint", index: self.index() }
    }
}

impl From<JointHandle> for AxisHandle {
    fn from(joint: JointHandle) -> Self {
        joint.axis(0)
    }
}

/// What a joint lets move. X is [`Joint::direction`], and Y is [`Joint::second_direction`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum JointKind {
    /// Nothing.
    Fixed,
    /// The angle about X, which counts whole turns.
    Revolute,
    /// The distance along X.
    Prismatic,
    /// Any rotation. Its three positions are a rotation vector, and its velocities the relative spin, both along the
    /// child's X, Y and Z. The limits of the first axis bound the twist about X; the others bound the swing of X.
    Spherical,
    /// The angle about the parent's X, then the angle about the child's Y.
    Universal,
    /// The distance along X, then the angle about it.
    Cylindrical,
    /// Anything, with one axis: the distance between the anchors, which has both limits.
    Distance,
    /// Like a distance joint, with only an upper limit. It only pulls, whatever its motor, spring or damper would do.
    Rope,
    /// Like a distance joint, with a stiffness in place of limits.
    Spring,
    /// Like a rope that runs from the parent's anchor over sheaves to the child's. Either end may be on the world. Its one
    /// axis is the length of that way, and the force on its child is its tension.
    Cable {
        /// From the parent to the child.
        sheaves: Vec<Sheave>,
    },
    /// A choice of six axes, in this order. One or two angles are as for a revolute or universal joint, taken in the
    /// cyclic order of X, Y and Z; three are as for a spherical one.
    SixAxis {
        /// Whether it slides along the parent's X, Y and Z, and whether it turns about them.
        free: [bool; 6],
    },
    /// It joins no bodies. Its one axis is a weighted sum of other joints' positions.
    Coupling {
        /// Each axis with its weight.
        terms: Vec<(AxisHandle, f32)>,
    },
    /// It has no parent, and pushes its child at the anchor like a rotor or a jet. The effort of its one axis scales a
    /// force and a torque that turn with the child. The axis's velocity is the power of a unit effort, and its position
    /// is always 0.
    Thruster {
        /// The force for a unit effort, in the child's axes unless [`Joint::world_force`] is set.
        force: Vec3,
        /// The torque for a unit effort, in the child's axes unless [`Joint::world_torque`] is set.
        torque: Vec3,
    },
}

impl JointKind {
    /// The word for this kind in scene files and reports.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Fixed => "fixed",
            Self::Revolute => "revolute",
            Self::Prismatic => "prismatic",
            Self::Spherical => "spherical",
            Self::Universal => "universal",
            Self::Cylindrical => "cylindrical",
            Self::Distance => "distance",
            Self::Rope => "rope",
            Self::Spring => "spring",
            Self::Cable { .. } => "cable",
            Self::SixAxis { .. } => "six_axis",
            Self::Coupling { .. } => "coupling",
            Self::Thruster { .. } => "thruster",
        }
    }

    /// The six-axis joint that moves in the same way, if there is one.
    pub fn free(&self) -> Option<[bool; 6]> {
        let listed = |free: &[usize]| Some(std::array::from_fn(|axis| free.contains(&axis)));
        match self {
            Self::Fixed => listed(&[]),
            Self::Revolute => listed(&[3]),
            Self::Prismatic => listed(&[0]),
            Self::Spherical => listed(&[3, 4, 5]),
            Self::Universal => listed(&[3, 4]),
            Self::Cylindrical => listed(&[0, 3]),
            Self::SixAxis { free } => Some(*free),
            Self::Distance | Self::Rope | Self::Spring | Self::Cable { .. } => None,
            Self::Coupling { .. } | Self::Thruster { .. } => None,
        }
    }

    /// How many axes a joint of this kind has.
    pub fn axis_count(&self) -> usize {
        self.free().map_or(1, |free| free.iter().filter(|&&is_free| is_free).count())
    }

    /// Whether its last three axes are a rotation vector.
    pub fn turns_freely(&self) -> bool {
        self.free().is_some_and(|free| free[3..] == [true; 3])
    }

    /// Whether its one axis is the distance between the anchors.
    pub fn is_distance(&self) -> bool {
        matches!(self, Self::Distance | Self::Rope | Self::Spring)
    }

    /// Whether it is a cable.
    pub fn is_cable(&self) -> bool {
        matches!(self, Self::Cable { .. })
    }

    /// A cable's sheaves. Other kinds have none.
    pub fn sheaves(&self) -> &[Sheave] {
        if let Self::Cable { sheaves } = self { sheaves } else { &[] }
    }

    /// A coupling's terms. Other kinds have none.
    pub fn terms(&self) -> &[(AxisHandle, f32)] {
        if let Self::Coupling { terms } = self { terms } else { &[] }
    }
}

properties! {
    /// A joint between a parent, which may be the world, and a child; and its own builder.
    ///
    /// What is left unset follows from where the bodies start, and its position there is 0. A free-form joint is solved
    /// along with the contacts, and gives a little under load. [Articulated](Joint::articulated) joints form trees in
    /// which links never drift apart.
    ///
    /// ```
    /// use tumble_scene::{Body, Collider, Joint, Motor, Scene, glam::Vec3};
    ///
    /// let mut scene = Scene::new();
    /// let arm = scene.add_body(Body::dynamic().position(0.5 * Vec3::X).collider(Collider::cuboid(0.5, 0.05, 0.05)));
    /// let shoulder = Joint::revolute(None, arm, Vec3::Z).parent_anchor(Vec3::ZERO).limits(-1., 1.);
    /// scene.add_joint(shoulder.motor(Motor::position(0.3, 400., 40.)).articulated(true));
    /// scene.validate()?;
    /// # Ok::<(), tumble_scene::SceneError>(())
    /// ```
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct Joint {
        /// Unique among the scene's joints.
        pub name: Option<String> = None,
        /// What it lets move.
        pub kind: JointKind = kind,
        /// `None` is the world.
        pub parent: Option<BodyHandle> = parent,
        /// A coupling has none, and a cable's may be the world.
        pub child: Option<BodyHandle> = child,
        /// The child's rotation in the parent's frame when the joint is at 0.
        pub rest_rotation: Option<Quat> = None,
        /// The joint's axes, as many as its kind has.
        pub axes: Vec<JointAxis> = axes,
    }
    fn with_defaults(kind: JointKind, parent: Option<BodyHandle>, child: Option<BodyHandle>, axes: Vec<JointAxis>);
    table joint_properties, prefix "" {
        /// The anchor in the parent's frame. Unset, it is where the child's starts; for a distance, the parent's origin.
        parent_anchor: Option<Vec3> = None, Any;
        /// The anchor in the child's frame. Unset, it is where a given parent's anchor starts; otherwise, and for a distance, the
        /// child's origin.
        child_anchor: Option<Vec3> = None, Any;
        /// The joint's X axis in the child's frame; of any length but zero.
        direction: Vec3 = Vec3::X, Direction, planar Absent;
        /// The joint's Y axis, square to X. Unset, it is where the shortest turn from the child's X takes the child's Y.
        second_direction: Option<Vec3> = None, Direction, planar Absent;
        /// For a joint that turns freely: the largest angle between the parent's X and the child's.
        cone: Option<f32> = None, Any, planar Absent;
        /// Whether it is part of a tree in reduced coordinates. Several such joints from one parent to one child act in
        /// turn, in the order of their slots.
        articulated: bool = false, Any;
        /// Whether the two bodies collide with each other. The world's colliders always do, and so by default do a cable's ends.
        contacts: bool = false, Any;
        /// A joint that is off holds nothing. Articulated joints are always on.
        enabled: bool = true, Any;
        /// The joint switches off after a step in which its mean force was larger. Not for articulated joints.
        break_force: Option<f32> = None, Effort;
        /// The joint switches off after a step in which its mean torque about the child's anchor was larger.
        break_torque: Option<f32> = None, Effort;
        /// In MuJoCo's model, how a free-form joint gives way in the directions that it holds.
        softness: Softness = Softness::default(), Any, planar Absent, keys ["solref", "solimp"];
        /// In MuJoCo's model, the length by which a free-form weld's error in angle is weighed against that in position.
        torque_scale: f32 = 1.0, NotNegative, planar Absent;
        /// Whether a cable's spring, damper and motor can also push, as those of MuJoCo's tendons do.
        bilateral: bool = false, Any;
        /// Whether a thruster's force is in the world's axes, and so does not turn with the child.
        world_force: bool = false, Any, planar Absent;
        /// Whether a thruster's torque is in the world's axes, and so does not turn with the child.
        world_torque: bool = false, Any, planar Absent;
    }
}

/// The builder method that sets a line of [`JointAxis`]'s table for every axis.
macro_rules! every_axis {
    ($doc:tt $field:ident: [Interval] $form:tt $setter:tt) => {
        every_axis! { $doc $field(lower: f32, upper: f32) }
    };
    ($doc:tt $field:ident: [$type:tt] $form:tt $setter:tt) => {
        every_axis! { $doc $field($field: $type) }
    };
    ([$($doc:tt)*] $field:ident($($argument:ident: $type:ty),*)) => {
        #[doc = concat!("Sets `", stringify!($field), "` of every axis.")]
        $($doc)*
        #[must_use]
        pub fn $field(mut self, $($argument: $type),*) -> Self {
            self.axes.iter_mut().for_each(|axis| *axis = axis.$field($($argument),*));
            self
        }
    };
}

/// Defines constructors that take the two bodies.
macro_rules! constructors {
    ($($(#[$doc:meta])* $name:ident($($argument:ident: $type:ty),*) => $kind:expr $(, $method:ident($($value:expr),*))*;)*) => {$(
        $(#[$doc])*
        pub fn $name(parent: impl Into<Option<BodyHandle>>, child: BodyHandle $(, $argument: $type)*) -> Self {
            Self::new($kind, parent.into(), Some(child))$(.$method($($value),*))*
        }
    )*};
}

impl Joint {
    pub(crate) fn new(kind: JointKind, parent: Option<BodyHandle>, child: Option<BodyHandle>) -> Self {
        let axes = vec![JointAxis::default(); kind.axis_count()];
        // A load can strike the crane that it hangs from.
        Self { contacts: kind.is_cable(), ..Self::with_defaults(kind, parent, child, axes) }
    }

    constructors! {
        /// A weld.
        fixed() => JointKind::Fixed;
        /// A hinge about a direction in the child's frame.
        revolute(direction: Vec3) => JointKind::Revolute, direction(direction);
        /// A slider along a direction in the child's frame.
        prismatic(direction: Vec3) => JointKind::Prismatic, direction(direction);
        /// A ball and socket.
        spherical() => JointKind::Spherical;
        /// Two hinges at right angles.
        universal(first: Vec3, second: Vec3) => JointKind::Universal, direction(first), second_direction(second);
        /// A slider that also turns about its direction.
        cylindrical(direction: Vec3) => JointKind::Cylindrical, direction(direction);
        /// A rod that keeps the anchors a length apart.
        distance(length: f32) => JointKind::Distance, limits(length, length);
        /// A rope that keeps them within a length.
        rope(length: f32) => JointKind::Rope, limits(f32::NEG_INFINITY, length);
        /// A spring between them.
        spring(length: f32, stiffness: f32, damping: f32) =>
            JointKind::Spring, rest_position(length), stiffness(stiffness), damping(damping);
        /// A joint with a choice of [free axes](JointKind::SixAxis).
        six_axis(free: [bool; 6]) => JointKind::SixAxis { free };
    }

    /// A fixed tendon: a weighted sum of joint positions, to be given limits, a spring or a motor like any axis.
    pub fn coupling<A: Into<AxisHandle>>(terms: impl IntoIterator<Item = (A, f32)>) -> Self {
        let terms = terms.into_iter().map(|(axis, weight)| (axis.into(), weight)).collect();
        Self::new(JointKind::Coupling { terms }, None, None)
    }

    /// A [thruster](JointKind::Thruster) at a body's origin, unless it is given a child's anchor.
    pub fn thruster(body: BodyHandle, force: Vec3, torque: Vec3) -> Self {
        Self::new(JointKind::Thruster { force, torque }, None, Some(body))
    }

    /// A gear or a mimic joint: the coupling that holds `follower` at `ratio * leader + offset`.
    pub fn gear(leader: impl Into<AxisHandle>, follower: impl Into<AxisHandle>, ratio: f32, offset: f32) -> Self {
        Self::coupling([(follower.into(), 1.0), (leader.into(), -ratio)]).limits(offset, offset)
    }

    /// Names the joint.
    #[must_use]
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Replaces one axis.
    #[must_use]
    pub fn axis(mut self, index: usize, axis: JointAxis) -> Self {
        match self.axes.get_mut(index) {
            Some(held) => *held = axis,
            // Validation reports the surplus.
            None => self.axes.push(axis),
        }
        self
    }

    /// Sets the limits of a spherical joint's twist, which are those of its first axis.
    #[must_use]
    pub fn twist_limits(self, lower: f32, upper: f32) -> Self {
        let index = if self.kind.turns_freely() { self.kind.axis_count() - 3 } else { 0 };
        let axis = self.axes.get(index).copied().unwrap_or_default();
        self.axis(index, axis.limits(lower, upper))
    }

    axis_properties!(every_axis);
    joint_properties!(builder_method);

    setters! {
        /// Sets the child's rotation in the parent's frame at position 0.
        rest_rotation: Quat,
    }

    /// The rotation from the joint's axes to the child's. The directions must be valid.
    pub fn basis(&self) -> Quat {
        let x = self.direction.normalize();
        let Some(second) = self.second_direction else { return Quat::from_rotation_arc(Vec3::X, x).normalize() };
        let z = x.cross(second).normalize();
        Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z)).normalize()
    }

    /// Whether a joint that turns freely has a cone, or limits on those axes.
    #[doc(hidden)]
    pub fn has_ball_limits(&self) -> bool {
        self.kind.turns_freely() && (self.cone.is_some() || self.axes.iter().rev().take(3).any(JointAxis::is_limited))
    }
}
