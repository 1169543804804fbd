use crate::{BodyHandle, SceneError, validate};
use glam::{Quat, Vec3};

/// Where an inertial measurement unit sits; and its own builder. A [`BodyHandle`] converts to one at its origin.
///
/// ```
/// use tumble_scene::{Body, Imu, Scene, glam::Vec3};
///
/// let mut scene = Scene::new();
/// let torso = scene.add_body(Body::dynamic());
/// scene.imus.push(Imu::on(torso).name("chest").position(0.2 * Vec3::Y));
/// scene.validate()?;
/// # Ok::<(), tumble_scene::SceneError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Imu {
    /// Unique among the scene's IMUs.
    pub name: Option<String>,
    /// The body that carries it.
    pub body: BodyHandle,
    /// The position in the body's frame.
    pub position: Vec3,
    /// The rotation in the body's frame; of any length but zero.
    pub rotation: Quat,
}

impl Imu {
    /// An IMU at a body's origin, with the body's axes.
    pub fn on(body: BodyHandle) -> Self {
        Self { name: None, body, position: Vec3::ZERO, rotation: Quat::IDENTITY }
    }

    /// Names the IMU.
    #[must_use]
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    setters! {
        /// Sets the local position.
        position: Vec3,
        /// Sets the local rotation.
        rotation: Quat,
    }

    /// Checks the pose. An error calls an IMU without a name by `number`.
    #[doc(hidden)]
    pub fn validate(&self, number: usize) -> Result<(), SceneError> {
        let item = || validate::label("IMU", self.name.as_deref(), number);
        validate::pose(self.position, self.rotation).map_err(|problem| problem.of(item()))
    }
}

impl From<BodyHandle> for Imu {
    fn from(body: BodyHandle) -> Self {
        Self::on(body)
    }
}

impl From<&Imu> for Imu {
    fn from(imu: &Imu) -> Self {
        imu.clone()
    }
}
