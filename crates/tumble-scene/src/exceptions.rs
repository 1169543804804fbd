//! Exceptions to the collision groups: bodies that never collide, and colliders that always do.

use crate::{BodyHandle, ColliderHandle};

/// Bodies of which no two collide. A scene may have any number of these, and a body may be in several.
///
/// ```
/// use tumble_scene::{Exclusion, catalogue};
///
/// let mut scene = catalogue::ant();
/// scene.exclusions.push(Exclusion::among(scene.bodies().map(|(body, _)| body)));
/// scene.validate()?;
/// # Ok::<(), tumble_scene::SceneError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Exclusion {
    /// At least two, or one and the world.
    pub bodies: Vec<BodyHandle>,
    /// Whether they also pass through the colliders that have no body.
    pub world: bool,
}

impl Exclusion {
    /// One among these bodies. `None` is the world.
    pub fn among(bodies: impl IntoIterator<Item: Into<Option<BodyHandle>>>) -> Self {
        let members = Vec::<Option<BodyHandle>>::from_iter(bodies.into_iter().map(Into::into));
        Self { world: members.contains(&None), bodies: members.into_iter().flatten().collect() }
    }

    pub(crate) fn has_a_pair(&self) -> bool {
        self.bodies.len() + usize::from(self.world) >= 2
    }
}

/// Two colliders that collide whatever their groups, the exclusions and the joints between them say, with a material
/// that replaces theirs; and its own builder. Links that are welded to each other still do not collide.
///
/// ```
/// use tumble_scene::{Body, Collider, ContactPair, Scene};
///
/// let mut scene = Scene::new();
/// let (ice, sledge) = (scene.add_collider(Collider::plane()), scene.add_body(Body::dynamic()));
/// let runner = scene.attach_collider(sledge, Collider::cuboid(0.5, 0.02, 0.2))?;
/// scene.contact_pairs.push(ContactPair::new(ice, runner).friction(0.02));
/// scene.validate()?;
/// # Ok::<(), tumble_scene::SceneError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactPair {
    /// Not both on one body.
    pub colliders: [ColliderHandle; 2],
    /// 0.5 by default.
    pub friction: f32,
    /// 0 by default.
    pub restitution: f32,
    /// Like [a collider's](crate::Collider#structfield.rolling_resistance); 0 by default.
    pub rolling_resistance: f32,
}

impl ContactPair {
    /// A pair with the material that a new collider has.
    pub fn new(first: ColliderHandle, second: ColliderHandle) -> Self {
        Self { colliders: [first, second], friction: 0.5, restitution: 0.0, rolling_resistance: 0.0 }
    }

    setters! {
        /// Sets the friction coefficient.
        friction: f32,
        /// Sets the restitution.
        restitution: f32,
        /// Sets the rolling resistance.
        rolling_resistance: f32,
    }
}
