use crate::{ActuatorKind, AxisHandle, BodyHandle, BodyState, ParticleSetHandle};
use glam::Vec3;
use std::collections::BTreeMap;

/// A named state that environments can be reset to. What it does not list goes back to its start.
///
/// ```
/// use tumble_scene::{Body, BodyState, Keyframe, Scene, glam::Vec3};
///
/// let mut scene = Scene::new();
/// let ball = scene.add_body(Body::dynamic());
/// scene.set_keyframe("thrown", Keyframe::new().body(ball, BodyState::default().linear_velocity(Vec3::X)));
/// assert!(scene.keyframes().map(|(name, _)| name).eq(["thrown"]));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Keyframe {
    pub(crate) states: BTreeMap<BodyHandle, BodyState>,
    pub(crate) axes: BTreeMap<AxisHandle, [f32; 2]>,
    pub(crate) commands: BTreeMap<(AxisHandle, ActuatorKind), f32>,
    /// Points, and velocities.
    pub(crate) particles: BTreeMap<ParticleSetHandle, [Vec<Vec3>; 2]>,
}

impl Keyframe {
    /// A keyframe that lists nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives one body its pose and velocity.
    #[must_use]
    pub fn body(mut self, body: BodyHandle, state: BodyState) -> Self {
        self.states.insert(body, BodyState::default().moved_to(&state));
        self
    }

    /// Gives one axis of an articulated joint its position and velocity.
    #[must_use]
    pub fn axis(mut self, axis: impl Into<AxisHandle>, position: f32, velocity: f32) -> Self {
        self.axes.insert(axis.into(), [position, velocity]);
        self
    }

    /// Gives one axis's motor its effort, its target velocity or its target position.
    #[must_use]
    pub fn command(mut self, axis: impl Into<AxisHandle>, kind: ActuatorKind, value: f32) -> Self {
        self.commands.insert((axis.into(), kind), value);
        self
    }

    /// Puts a set's first particles at these points, and switches the rest off. Cloth and soft bodies need a point for
    /// every particle, and keep their rest shape. There are no velocities, one for all, or one for each point.
    #[must_use]
    pub fn particles(mut self, set: ParticleSetHandle, points: Vec<Vec3>, velocities: Vec<Vec3>) -> Self {
        self.particles.insert(set, [points, velocities]);
        self
    }

    /// The listed particle sets in slot order, each with its points and velocities.
    pub fn particle_sets(&self) -> impl Iterator<Item = (ParticleSetHandle, &[Vec3], &[Vec3])> {
        self.particles.iter().map(|(&set, [points, velocities])| (set, &points[..], &velocities[..]))
    }

    /// The listed commands, in slot order.
    pub fn commands(&self) -> impl Iterator<Item = (AxisHandle, ActuatorKind, f32)> {
        self.commands.iter().map(|(&(axis, kind), &value)| (axis, kind, value))
    }

    /// The listed axes in slot order, each with its position and velocity.
    pub fn axes(&self) -> impl Iterator<Item = (AxisHandle, [f32; 2])> {
        self.axes.iter().map(|(&axis, &state)| (axis, state))
    }

    /// The listed bodies, in slot order.
    pub fn bodies(&self) -> impl Iterator<Item = (BodyHandle, BodyState)> {
        self.states.iter().map(|(&body, &state)| (body, state))
    }
}
