use crate::{BodyHandle, Scene};
use glam::{Quat, Vec3};

/// A frame on a body, or in the world, at which [sensors](crate::Sensor) measure; and its own builder. A
/// [`BodyHandle`] converts to one at its origin, and the default is the world's origin.
///
/// ```
/// use tumble_scene::{Body, Scene, Site, glam::Vec3};
///
/// let mut scene = Scene::new();
/// let hand = scene.add_body(Body::dynamic());
/// scene.sites.push(Site::on(hand).name("grip").position(0.1 * Vec3::X));
/// assert_eq!(scene.find_site("grip").and_then(|site| site.body), Some(hand));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Site {
    /// Unique among the scene's sites.
    pub name: Option<String>,
    /// `None` is the world.
    pub body: Option<BodyHandle>,
    /// The position in the body's frame.
    pub position: Vec3,
    /// The rotation in the body's frame; of any length but zero.
    pub rotation: Quat,
}

impl Site {
    /// A site at a body's origin, with the body's axes.
    pub fn on(body: impl Into<Option<BodyHandle>>) -> Self {
        Self { body: body.into(), ..Self::default() }
    }

    /// Names the site.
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
}

impl From<BodyHandle> for Site {
    fn from(body: BodyHandle) -> Self {
        Self::on(body)
    }
}

impl From<&Site> for Site {
    fn from(site: &Site) -> Self {
        site.clone()
    }
}

impl Scene {
    /// The site with this name.
    pub fn find_site(&self, name: &str) -> Option<&Site> {
        self.sites.iter().find(|site| site.name.as_deref() == Some(name))
    }
}
