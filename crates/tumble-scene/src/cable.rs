//! Cables: ropes that run over sheaves.

use crate::validate::{Check, Planar, Range, require};
use crate::{BodyHandle, Joint, JointKind, Scene};
use glam::Vec3;

const MOST_SHEAVES: usize = 254;

/// A wheel that a [cable](Joint::cable) runs over without friction, on a body or in the world; and its own builder. The
/// cable never leaves its groove.
///
/// ```
/// use tumble_scene::{Body, Collider, Joint, Scene, Sheave, glam::vec3};
///
/// let mut scene = Scene::new();
/// let block = scene.add_body(Body::dynamic().mass(2000.).position(vec3(0., 2., 0.)).collider(Collider::ball(0.3)));
/// let two_falls = Joint::cable(None, None, 17.).over(Sheave::on(block).radius(0.3));
/// scene.add_joint(two_falls.parent_anchor(vec3(-0.3, 10., 0.)).child_anchor(vec3(0.3, 10., 0.)));
/// scene.validate()?;
/// # Ok::<(), tumble_scene::SceneError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sheave {
    /// `None` is the world.
    pub body: Option<BodyHandle>,
    /// The centre, in the body's frame.
    pub position: Vec3,
    /// With 0, the cable passes through the centre, as through an eye.
    pub radius: f32,
    /// Unset, it swivels into the cable's plane, and is wrapped by about half a turn at most. Otherwise it is fixed in the body's
    /// frame, and the cable goes round it anticlockwise on its way to the child, by up to three quarters of a turn.
    pub axis: Option<Vec3>,
}

impl Sheave {
    /// One of no radius at a body's origin.
    pub fn on(body: impl Into<Option<BodyHandle>>) -> Self {
        Self { body: body.into(), ..Self::default() }
    }

    setters! {
        /// Sets the centre.
        position: Vec3,
        /// Sets the radius.
        radius: f32,
        /// Sets the axis.
        axis: Vec3,
    }
}

impl Joint {
    /// A [cable](JointKind::Cable) of which so much is paid out, and which does not stretch. Its upper limit is its winch.
    pub fn cable(parent: impl Into<Option<BodyHandle>>, child: impl Into<Option<BodyHandle>>, length: f32) -> Self {
        let bare = Self::new(JointKind::Cable { sheaves: Vec::new() }, parent.into(), child.into());
        bare.limits(f32::NEG_INFINITY, length)
    }

    /// A cable that is slack up to a length, and a spring beyond. Its rest position is its winch.
    pub fn elastic_cable(
        parent: impl Into<Option<BodyHandle>>,
        child: impl Into<Option<BodyHandle>>,
        length: f32,
        stiffness: f32,
        damping: f32,
    ) -> Self {
        Self::cable(parent, child, f32::INFINITY).rest_position(length).stiffness(stiffness).damping(damping)
    }

    /// Leads a cable over one more sheave, after its others. A rope becomes a cable by this.
    #[must_use]
    pub fn over(mut self, sheave: Sheave) -> Self {
        self.kind = JointKind::Cable { sheaves: [self.kind.sheaves(), &[sheave]].concat() };
        self
    }

    /// The parent, the bodies of a cable's sheaves and the child, without the world.
    pub fn bodies(&self) -> impl Iterator<Item = BodyHandle> {
        let sheaves = self.kind.sheaves().iter().map(|own| own.body);
        [self.parent].into_iter().chain(sheaves).chain([self.child]).flatten()
    }

    /// Calls `change` with each body and point of a cable that the joint's other kinds lack: its sheaves, and a child that is
    /// the world.
    pub(crate) fn change_route(&mut self, mut change: impl FnMut(&mut Sheave)) {
        let JointKind::Cable { sheaves } = &mut self.kind else { return };
        sheaves.iter_mut().for_each(&mut change);
        if self.child.is_none() {
            let mut end = Sheave::on(None).position(self.child_anchor.unwrap_or_default());
            change(&mut end);
            (self.child, self.child_anchor) = (end.body, Some(end.position).filter(|&at| at != Vec3::ZERO));
        }
    }
}

impl Scene {
    /// A cable's two ends, with its sheaves between them. Each comes with
    /// how the cable's length follows its position at the start, in its body's axes.
    #[doc(hidden)]
    pub fn route(&self, joint: &Joint) -> Vec<(Sheave, Vec3)> {
        let end = |body, anchor: Option<Vec3>| Sheave::on(body).position(anchor.unwrap_or_default());
        let (first, last) = (end(joint.parent, joint.parent_anchor), end(joint.child, joint.child_anchor));
        let stops = [&[first], joint.kind.sheaves(), &[last]].concat();
        let poses = Vec::from_iter(stops.iter().map(|own| self.pose_of(own.body)));
        let place = |at: usize| poses[at].0 + poses[at].1 * stops[at].position;
        let way = |from: usize, to: usize| (place(to) - place(from)).normalize_or_zero();
        let described = |(at, &own): (usize, &Sheave)| {
            let (arriving, leaving) = (way(at.saturating_sub(1), at), way(at, (at + 1).min(stops.len() - 1)));
            (Sheave { axis: own.axis.map(Vec3::normalize), ..own }, poses[at].1.inverse() * (arriving - leaving))
        };
        stops.iter().enumerate().map(described).collect()
    }

    pub(crate) fn check_cable(&self, joint: &Joint) -> Check {
        let JointKind::Cable { sheaves } = &joint.kind else {
            return require(!joint.bilateral, "bilateral", true, "it is only for a cable");
        };
        let planar = Planar(self.settings.planar);
        let most = format!("it must be at most {MOST_SHEAVES}");
        require(sheaves.len() <= MOST_SHEAVES, "the number of sheaves", sheaves.len(), &most)?;
        for own in sheaves {
            own.body.into_iter().try_for_each(|body| self.check_body_handle("sheaves", body))?;
            Range::Any.vector("sheaves.position", own.position).and(planar.vector("sheaves.position", own.position))?;
            Range::NotNegative.number("sheaves.radius", own.radius)?;
            let Some(axis) = own.axis else { continue };
            Range::Direction.vector("sheaves.axis", axis).and(planar.spin("sheaves.axis", axis))?;
        }
        let route = self.route(joint);
        let moves = route.windows(2).any(|pair| pair[0].0.body != pair[1].0.body);
        require(moves, "child", format_args!("the parent"), "a cable must run between at least two bodies")?;
        let is_paid_out = joint.axes.iter().all(|own| own.limits[1] > 0.0);
        require(is_paid_out, "length", format_args!("not positive"), "a cable's upper limit must be above 0")
    }
}
