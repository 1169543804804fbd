use crate::{BodyHandle, BodyState};
use std::collections::BTreeMap;

/// A named state that environments can be reset to. Bodies that it does not list go back to their start.
///
/// ```
/// use tumble_scene::{Body, BodyState, Keyframe, Scene, glam::Vec3};
///
/// let mut scene = Scene::new();
/// let ball = scene.add_body(Body::dynamic());
/// scene.set_keyframe("thrown", Keyframe::new().body(ball, BodyState::default().linear_velocity(Vec3::X)));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Keyframe {
    pub(crate) states: BTreeMap<BodyHandle, BodyState>,
}

impl Keyframe {
    /// A keyframe that lists no body.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives one body its pose and velocity.
    #[must_use]
    pub fn body(mut self, body: BodyHandle, state: BodyState) -> Self {
        self.states.insert(body, BodyState::default().moved_to(&state));
        self
    }

    /// The listed bodies, in slot order.
    pub fn bodies(&self) -> impl Iterator<Item = (BodyHandle, BodyState)> {
        self.states.iter().map(|(&body, &state)| (body, state))
    }
}
