//! Which API schema a property belongs to. USD gives a property no meaning on a prim that lacks its schema.

use super::prim::Prim;

/// By the namespace of their properties.
const APPLIED_ONCE: [(&str, &str); 12] = [
    ("physxScene", "PhysxSceneAPI"),
    ("physxRigidBody", "PhysxRigidBodyAPI"),
    ("physxCollision", "PhysxCollisionAPI"),
    ("physxConvexDecompositionCollision", "PhysxConvexDecompositionCollisionAPI"),
    ("physxSurfaceVelocity", "PhysxSurfaceVelocityAPI"),
    ("physxMaterial", "PhysxMaterialAPI"),
    ("physxPBDMaterial", "PhysxPBDMaterialAPI"),
    ("physxArticulation", "PhysxArticulationAPI"),
    ("physxJoint", "PhysxJointAPI"),
    ("physxPhysicsDistanceJoint", "PhysxPhysicsDistanceJointAPI"),
    ("physxParticle", "PhysxParticleSetAPI"),
    ("physxParticleSampling", "PhysxParticleSamplingAPI"),
];

/// The name of the axis follows the namespace, and the schema's name too.
const APPLIED_BY_AXIS: [(&str, &str); 5] = [
    ("drive", "PhysicsDriveAPI"),
    ("limit", "PhysicsLimitAPI"),
    ("state", "PhysicsJointStateAPI"),
    ("physxJointAxis", "PhysxJointAxisAPI"),
    ("physxMimicJoint", "PhysxMimicJointAPI"),
];

/// UsdPhysics has one namespace for all its schemas. Any of those listed will do.
fn in_physics(name: &str) -> &'static [&'static str] {
    match name {
        "rigidBodyEnabled" | "kinematicEnabled" | "startsAsleep" | "velocity" | "angularVelocity" => {
            &["PhysicsRigidBodyAPI"]
        }
        "mass" | "centerOfMass" | "diagonalInertia" | "principalAxes" => &["PhysicsMassAPI"],
        "density" => &["PhysicsMassAPI", "PhysicsMaterialAPI"],
        "dynamicFriction" | "staticFriction" | "restitution" => &["PhysicsMaterialAPI"],
        "approximation" => &["PhysicsMeshCollisionAPI"],
        "filteredPairs" => &["PhysicsFilteredPairsAPI"],
        "simulationOwner" => &["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"],
        _ => &[],
    }
}

impl Prim<'_> {
    /// The schema that a property needs, if it is not applied.
    pub fn missing_schema(self, property: &str) -> Option<String> {
        let (namespace, rest) = property.split_once(':')?;
        if namespace == "physics" {
            let schemas = in_physics(rest);
            return schemas
                .first()
                .filter(|_| !schemas.iter().any(|schema| self.has(schema)))
                .map(|&first| first.into());
        }
        let find = |table: &[(&str, &'static str)]| table.iter().find(|(own, _)| *own == namespace).map(|own| own.1);
        let schema = match find(&APPLIED_ONCE) {
            Some(schema) => schema.into(),
            None => format!("{}:{}", find(&APPLIED_BY_AXIS)?, rest.split_once(':')?.0),
        };
        let is_cloth = namespace == "physxParticle" && self.has("PhysxParticleClothAPI");
        (!self.has(&schema) && !is_cloth).then_some(schema)
    }
}
