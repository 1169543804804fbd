use crate::{AxisHandle, BodyHandle, JointHandle, Scene, Site};

/// How an [`EndEffector`] drives its joints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EffectorControl {
    /// Damped least squares give each motor its target position, and inverse dynamics its effort against gravity. Each
    /// motor needs a stiffness.
    DifferentialIk,
    /// Khatib's operational-space control gives each motor its effort, in place of what its own gains would.
    OperationalSpace,
}

impl EffectorControl {
    pub(crate) const ALL: [Self; 2] = [Self::DifferentialIk, Self::OperationalSpace];

    /// The word for this control in scene files.
    pub fn name(self) -> &'static str {
        match self {
            Self::DifferentialIk => "differential_ik",
            Self::OperationalSpace => "operational_space",
        }
    }
}

properties! {
    /// A controller that takes a site on an articulation to a target pose; and its own builder. It acts before every step
    /// from when it is given a target, in place of its motors' own commands. Joints that the pose leaves free keep near
    /// where they were then.
    ///
    /// ```
    /// use tumble_scene::{Body, Collider, EndEffector, Joint, Scene, Site, glam::Vec3};
    ///
    /// let mut scene = Scene::new();
    /// let arm = scene.add_body(Body::dynamic().collider(Collider::ball(0.1)));
    /// scene.add_joint(Joint::revolute(None, arm, Vec3::Z).articulated(true));
    /// scene.effectors.push(EndEffector::operational_space(Site::on(arm).position(Vec3::X)).tracks_rotation(false));
    /// scene.validate()?;
    /// # Ok::<(), tumble_scene::SceneError>(())
    /// ```
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct EndEffector {
        /// Unique among the scene's end effectors.
        pub name: Option<String> = None,
        /// How it drives its joints.
        pub control: EffectorControl = control,
        /// The frame that it moves.
        pub site: Site = site,
        /// The joints that it drives. With none, those are [all that lead to the site](Scene::joints_to).
        pub joints: Vec<JointHandle> = Vec::new(),
    }
    fn with_defaults(control: EffectorControl, site: Site);
    table effector_properties, prefix "" {
        /// Whether the target's rotation counts, and not only its position.
        tracks_rotation: bool = true, Any;
        /// In operational space, the acceleration for a unit of distance from the target, in 1/s².
        stiffness: f32 = 400.0, Positive;
        /// The same for an angle.
        angular_stiffness: f32 = 400.0, Positive;
        /// The same for the joints that the pose leaves free.
        posture_stiffness: f32 = 25.0, Positive;
        /// In operational space, that of all three springs. At 1 they do not overshoot.
        damping_ratio: f32 = 1.0, NotNegative;
    }
}

impl EndEffector {
    /// An end effector with the usual gains.
    pub fn new(control: EffectorControl, site: impl Into<Site>) -> Self {
        Self::with_defaults(control, site.into())
    }

    /// One that is driven by [`EffectorControl::DifferentialIk`].
    pub fn differential_ik(site: impl Into<Site>) -> Self {
        Self::new(EffectorControl::DifferentialIk, site)
    }

    /// One that is driven by [`EffectorControl::OperationalSpace`].
    pub fn operational_space(site: impl Into<Site>) -> Self {
        Self::new(EffectorControl::OperationalSpace, site)
    }

    /// Names the end effector.
    #[must_use]
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Sets the joints that it drives.
    #[must_use]
    pub fn joints(mut self, joints: impl IntoIterator<Item = JointHandle>) -> Self {
        self.joints = joints.into_iter().collect();
        self
    }

    effector_properties!(builder_method);
}

impl Scene {
    /// The place among [`Scene::effectors`] of the one with this name.
    pub fn find_effector(&self, name: &str) -> Option<usize> {
        self.effectors.iter().position(|own| own.name.as_deref() == Some(name))
    }

    /// The articulated joints that lead to a body, from its base down.
    pub fn joints_to(&self, body: BodyHandle) -> Vec<JointHandle> {
        let mut joints = Vec::new();
        for tree in self.trees() {
            let own = tree.links.iter().find(|link| link.body == body);
            let path = std::iter::successors(own, |link| tree.links.get(link.parent?));
            joints.extend(path.flat_map(|link| link.joints.iter().rev()));
        }
        joints.reverse();
        joints
    }

    /// The axes of some joints; or with none, of those that lead to the site.
    #[doc(hidden)]
    pub fn axes_moving(&self, site: &Site, joints: &[JointHandle]) -> Vec<AxisHandle> {
        let all = site.body.filter(|_| joints.is_empty()).map(|body| self.joints_to(body));
        let count = |joint| self.joint(joint).map_or(0, |joint| joint.axes.len());
        let axes = |&joint: &JointHandle| (0..count(joint)).map(move |index| joint.axis(index));
        all.as_deref().unwrap_or(joints).iter().flat_map(axes).collect()
    }
}
