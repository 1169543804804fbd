//! The materials of colliders.

use super::Builder;
use crate::report::Error;
use crate::usd::prim::Prim;
use tumble_scene::{Collider, CombineRule};

const RULES: [(&str, CombineRule); 4] = [
    ("average", CombineRule::Average),
    ("min", CombineRule::Min),
    ("multiply", CombineRule::Multiply),
    ("max", CombineRule::Max),
];

pub fn apply(material: Option<Prim>, mut collider: Collider) -> Result<Collider, Error> {
    const STATIC: &str = "physics:staticFriction";
    const RESTITUTION: &str = "physics:restitution";
    let Some(material) = material else { return Ok(collider) };
    let friction = material.positive("physics:dynamicFriction")?.unwrap_or(0.0) as f32;
    // PhysX raises a static coefficient that is the lower to the dynamic one.
    if let Some(at_rest) = material.positive(STATIC)?.map(|given| given as f32).filter(|&given| given > friction) {
        material.warn(STATIC, format!("{STATIC} is {at_rest}; the dynamic friction, {friction}, acts at rest too"));
    }
    collider.friction_combine = material.choice("physxMaterial:frictionCombineMode", &RULES)?;
    collider.restitution_combine = material.choice("physxMaterial:restitutionCombineMode", &RULES)?;
    let restitution = material.positive(RESTITUTION)?.unwrap_or(0.0) as f32;
    if restitution > 1.0 {
        material.warn(RESTITUTION, format!("{RESTITUTION} is {restitution}; it is lowered to 1"));
    }
    Ok(collider.friction(friction).restitution(restitution.min(1.0)))
}

impl<'a> Builder<'a> {
    /// The one that is bound to the physics scene is the default.
    pub fn material_of(&self, prim: Prim<'a>) -> Result<Option<Prim<'a>>, Error> {
        match (self.bound(prim, "PhysicsMaterialAPI")?, self.physics_scene) {
            (None, Some(scene)) => self.bound(scene, "PhysicsMaterialAPI"),
            (own, _) => Ok(own),
        }
    }
}
