//! Exceptions to the collision groups: bodies that never collide, and colliders that always do.

use crate::{BodyHandle, ColliderHandle, Softness};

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
    /// At least two bodies, or one and the world.
    pub bodies: Vec<BodyHandle>,
    /// Whether they also pass through the colliders that have no body.
    pub world: bool,
}

impl Exclusion {
    /// An exclusion among these bodies. `None` is the world.
    pub fn among(bodies: impl IntoIterator<Item: Into<Option<BodyHandle>>>) -> Self {
        let members = Vec::<Option<BodyHandle>>::from_iter(bodies.into_iter().map(Into::into));
        Self { world: members.contains(&None), bodies: members.into_iter().flatten().collect() }
    }

    pub(crate) fn has_a_pair(&self) -> bool {
        self.bodies.len() + usize::from(self.world) >= 2
    }
}

properties! {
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
        /// The two colliders, which must not be on the same body.
        pub colliders: [ColliderHandle; 2] = colliders,
    }
    fn with_defaults(colliders: [ColliderHandle; 2]);
    table contact_pair_properties, prefix "" {
        /// The Coulomb friction coefficient; 0.5 by default.
        friction: f32 = 0.5, NotNegative;
        /// Rebound speed over approach speed; 0 by default.
        restitution: f32 = 0.0, Fraction;
        /// Like [a collider's](crate::Collider#structfield.rolling_resistance); 0 by default.
        rolling_resistance: f32 = 0.0, NotNegative;
        /// In MuJoCo's model, how its contacts give way.
        softness: Softness = Softness::default(), Any, keys ["solref", "solimp"];
        /// Like [a collider's](crate::Collider#structfield.condim); 3 by default.
        condim: u8 = 3, Condim;
        /// In MuJoCo's model, a contact pushes once the gap is below this. It replaces both colliders' margins.
        margin: f32 = 0.0, Any;
        /// Like [a collider's](crate::Collider#structfield.spinning_friction); 0.005 by default.
        spinning_friction: f32 = 0.005, NotNegative;
        /// Like [a collider's](crate::Collider#structfield.rolling_friction); 0.0001 by default.
        rolling_friction: f32 = 0.0001, NotNegative;
        /// In MuJoCo's model, the sliding friction along the second tangent. Unset, it is the same as along the first.
        second_friction: Option<f32> = None, NotNegative;
        /// In MuJoCo's model, the rolling friction about the second tangent. Unset, it is the same as about the first.
        second_rolling_friction: Option<f32> = None, NotNegative;
    }
}

impl ContactPair {
    /// A pair with the material that a new collider has.
    pub fn new(first: ColliderHandle, second: ColliderHandle) -> Self {
        Self::with_defaults([first, second])
    }

    contact_pair_properties!(builder_method);
}
