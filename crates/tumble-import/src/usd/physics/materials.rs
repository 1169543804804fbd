//! Material bindings, and the materials of colliders.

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

/// The nearest binding wins, unless one above it is stronger than its descendants.
pub fn binding<'a>(prim: Prim<'a>, name: &str) -> Option<(Prim<'a>, String)> {
    let mut found = None;
    for owner in prim.lineage() {
        let Some(path) = owner.targets(name).into_iter().next() else { continue };
        if found.is_none() || owner.properties(name).any(|(_, property)| property.binds_strongly) {
            found = Some((owner, path));
        }
    }
    found
}

/// The material that is bound to a prim, if it has this schema.
pub fn bound<'a>(prim: Prim<'a>, schema: &str) -> Option<Prim<'a>> {
    const FOR_PHYSICS: &str = "material:binding:physics";
    let material = match binding(prim, FOR_PHYSICS) {
        Some((owner, path)) => prim.stage.find(&path).or_else(|| {
            owner.warn(FOR_PHYSICS, format!("the material {path} does not exist; the default is used"));
            None
        }),
        None => prim.stage.find(&binding(prim, "material:binding")?.1),
    };
    material.filter(|material| material.has(schema))
}

impl<'a> Builder<'a> {
    /// The one that is bound to the physics scene is the default.
    pub fn material_of(&self, prim: Prim<'a>) -> Option<Prim<'a>> {
        [Some(prim), self.physics_scene].into_iter().flatten().find_map(|owner| bound(owner, "PhysicsMaterialAPI"))
    }

    pub fn with_material(&self, prim: Prim<'a>, mut collider: Collider) -> Result<Collider, Error> {
        const STATIC: &str = "physics:staticFriction";
        let Some(material) = self.material_of(prim) else { return Ok(collider) };
        let friction = material.positive("physics:dynamicFriction")?.unwrap_or(0.0) as f32;
        // PhysX raises a static coefficient that is the lower to the dynamic one.
        if let Some(at_rest) = material.positive(STATIC)?.map(|given| given as f32).filter(|&given| given > friction) {
            material.warn(STATIC, format!("{STATIC} is {at_rest}; the dynamic friction, {friction}, acts at rest too"));
        }
        collider.friction_combine = material.choice("physxMaterial:frictionCombineMode", &RULES)?;
        collider.restitution_combine = material.choice("physxMaterial:restitutionCombineMode", &RULES)?;
        match material.number_or("physics:restitution", 0.0)? {
            restitution @ 0.0..=1.0 => Ok(collider.friction(friction).restitution(restitution as f32)),
            other => Err(material.error("physics:restitution", format!("is {other}; it must be from 0 to 1"))),
        }
    }
}
