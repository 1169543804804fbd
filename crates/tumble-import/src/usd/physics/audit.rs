//! Warns of the physics on a prim that nothing has dealt with.
//!
//! The lists are names between spaces, in which `*` stands for any text.

use super::actuators::is_actuator;
use super::axes::UNCAPPED;
use super::joints::{ENDLESS, is_joint};
use crate::usd::layer::Value;
use crate::usd::prim::Prim;
use std::collections::BTreeMap;

const PHYSICAL_SCHEMAS: &str = "Physics* Physx* OmniPhysics* Newton* Mjc*";
const KNOWN_TYPES: &str = "PhysicsScene PhysicsCollisionGroup PhysxParticleSystem";
/// Each of their properties is honoured, or else named by itself.
const KNOWN_SCHEMAS: &str = "PhysicsRigidBodyAPI PhysicsCollisionAPI PhysicsMeshCollisionAPI PhysicsMassAPI \
    PhysicsMaterialAPI PhysicsFilteredPairsAPI PhysicsArticulationRootAPI PhysicsLimitAPI:* PhysicsDriveAPI:* \
    PhysicsJointStateAPI:* PhysxSceneAPI PhysxRigidBodyAPI PhysxCollisionAPI PhysxMaterialAPI PhysxArticulationAPI \
    PhysxJointAPI PhysxJointAxisAPI:* PhysxLimitAPI:* PhysxMimicJointAPI:* PhysxPhysicsDistanceJointAPI \
    PhysxConvex*CollisionAPI PhysxTriangleMesh*CollisionAPI PhysxSDFMeshCollisionAPI PhysxSphereFillCollisionAPI \
    PhysxCookedDataAPI:* PhysxContactReportAPI PhysxTrigger*API PhysxSurfaceVelocityAPI PhysxPBDMaterialAPI \
    PhysxParticleAPI PhysxParticleSetAPI PhysxParticleIsosurfaceAPI PhysxParticleSmoothingAPI \
    PhysxParticleAnisotropyAPI PhysxDiffuseParticlesAPI PhysxParticleSamplingAPI PhysxCamera*API \
    PhysxResidualReportingAPI PhysxParticleClothAPI PhysxAutoParticleClothAPI PhysxDeformableAPI \
    Physx*DeformableBodyAPI PhysxDeformableSurfaceAPI Physx*Deformable*MaterialAPI PhysxAutoDeformable* \
    OmniPhysicsBodyAPI OmniPhysicsBaseMaterialAPI OmniPhysicsDeformable* OmniPhysicsVolumeDeformableSimAPI \
    OmniPhysicsSurfaceDeformable*";

const PHYSICAL: &str =
    "physics:* physx* omniphysics:* drive:* limit:* state:* newton:* mjc:* warpSim:* collection:colliders:*";
/// What concerns only PhysX's back end, its reports, its tools or drawing.
const BACK_END: &str = "physxScene:gpu* physxScene:enable* physxScene:broad* physxScene:solverType \
    physxScene:collisionSystem physxScene:friction* physxScene:report* \
    physxScene:disableSleeping physxScene:maxBiasCoefficient physxScene:solveArticulationContactLast \
    *IterationCount *:sleepThreshold *:stabilizationThreshold *axDepenetrationVelocity physxRigidBody:cfmScale \
    physxRigidBody:contactSlopCoefficient physxRigidBody:retainAccelerations physxRigidBody:enableSpeculativeCCD \
    physxConvex* physxTriangleMesh* physxSDFMesh* physxSphereFill* physxCookedData:* physxContactReport:* \
    physxTrigger:* physxResidualReporting:* physx*Camera:* physxParticleIsosurface:* physxParticleSmoothing:* \
    physxParticleAnisotropy:* physxDiffuseParticles:* physxParticleSampling:* physxPBDMaterial:cflCoefficient \
    physxLimit:*:contactDistance physxLimit:*:bounceThreshold physxMaterial:improvePatchFriction \
    physxMaterial:dampingCombineMode physxJoint:enableProjection state:*:physics:appliedForce \
    physxDeformable*:sleep* physxDeformable*:settling* physxDeformable*:selfCollisionFilter* physxDeformable*:enable*CCD \
    physxDeformable*:collision* physxDeformable*Crc physxDeformable*:*implification* \
    physxDeformable*:*emeshing* physxDeformable*:*esolution physxDeformable*:numberOfTetsPerHex \
    physxDeformableBody:cookingSourceMesh physxDeformableBody:autoDeformable* physxDeformableBody:*TriangleCount \
    physxDeformableBody:forceConforming physxParticle:weld* physxParticle:*Crc physxParticle:selfCollisionFilter";
/// A particle system's own properties have no prefix. These change nothing.
const IDLE_ON_SYSTEMS: &str = "enableCCD neighborhoodScale visibility purpose extent doubleSided orientation \
    proxyPrim xformOp* *:*";

/// Settings that are not supported, and the values at which they ask for nothing.
const IDLE_AT_ZERO: &str = "physxLimit:* physxJoint:jointFriction physxCollision:*orsionalPatchRadius \
    physxMaterial:compliant* physxMimicJoint:* physxPBDMaterial:adhesionOffsetScale physxPBDMaterial:drag \
    physxPBDMaterial:lift physxParticle:particleGroup physxPhysicsDistanceJoint:springEnabled \
    physxSurfaceVelocity:* state:* physics:linearVelocity physxParticle:pressure physxAutoParticleCloth:* \
    physx*Deformable*amping physxDeformable*:disableGravity omniphysics:startsAsleep omniphysics:surfaceShearStiffness";
const IDLE_AT_ONE: &str = "physxRigidBody:enableGyroscopicForces physxRigidBody:solveContact \
    physxPBDMaterial:particleAdhesionScale physxParticle:selfCollision globalSelfCollisionEnabled";
const UNSUPPORTED_PBD: &str = "*:adhesionOffsetScale *:particleAdhesionScale *:drag *:lift";
/// What the material of a cloth or a soft body is asked for, if it is bound to one.
const OF_DEFORMABLES: &str = "*:youngsModulus *:poissonsRatio omniphysics:density physxDeformable*:density \
    omniphysics:*Friction physxDeformable*:dynamicFriction *:thickness *:surfaceThickness *:surfaceStretchStiffness \
    *:surfaceBendStiffness";
/// In m/s. Nothing that a step can follow is as fast.
const UNREACHED_SPEED: f64 = 5000.0;
/// PhysX's own cap on spin, in degrees a second, is just above this.
const USUAL_SPIN_CAP: f64 = 5729.0;

fn is_listed(list: &str, name: &str) -> bool {
    list.split(' ').any(|pattern| match pattern.split_once('*') {
        None => pattern == name,
        Some((start, rest)) => name.strip_prefix(start).is_some_and(|tail| {
            tail.char_indices().map(|(at, _)| &tail[at..]).chain([""]).any(|tail| is_listed(rest, tail))
        }),
    })
}

/// Whether the schema of a property is there, and has nothing to act on.
fn is_moot(prim: Prim, name: &str) -> bool {
    let is_mass = is_listed("physics:mass physics:density physics:centerOfMass *Inertia *:principalAxes", name);
    let is_material = is_listed("*Friction physics:restitution physics:density physxMaterial:*CombineMode", name);
    (is_mass && prim.has("PhysicsMassAPI"))
        || (is_material && prim.has("PhysicsMaterialAPI"))
        || (name.starts_with("physxPBDMaterial:") && !is_listed(UNSUPPORTED_PBD, name))
        || (prim.type_name() == "Material" && is_listed(OF_DEFORMABLES, name))
        || (name == "physics:approximation" && prim.type_name() != "Mesh")
        || (is_listed("physics:axis physxJoint:*", name) && prim.type_name() == "PhysicsFixedJoint")
}

/// For a cap that is not supported: the least value, in the file's units, that asks for nothing.
fn idle_cap(name: &str, length_unit: f64) -> Option<f64> {
    match name.rsplit(':').next()? {
        "maxLinearVelocity" => Some(UNREACHED_SPEED * length_unit),
        "maxAngularVelocity" => Some(USUAL_SPIN_CAP),
        "maxContactImpulse" => Some(ENDLESS),
        "maxJointVelocity" => Some(UNCAPPED),
        _ => None,
    }
}

fn is_idle(prim: Prim, name: &str, length_unit: f64) -> bool {
    let all = |numbers: &[f64], holds: fn(f64) -> bool| numbers.iter().copied().all(holds);
    match prim.peek(name) {
        Some((Value::Numbers(numbers), false)) => {
            (is_listed(IDLE_AT_ZERO, name) && all(numbers, |number| number == 0.0))
                || (is_listed(IDLE_AT_ONE, name) && all(numbers, |number| number == 1.0))
                || idle_cap(name, length_unit).is_some_and(|least| numbers.iter().all(|&number| number >= least))
        }
        Some(_) => false,
        None if prim.missing_schema(name).is_none() => prim.targets(name).is_empty(),
        None => prim.properties(name).all(|(_, property)| property.targets.added().next().is_none()),
    }
}

fn audit_instancer(prim: Prim) {
    let prototypes = prim.targets("prototypes");
    let parts = prototypes.iter().filter_map(|path| prim.stage.find(path)).chain([prim]).flat_map(Prim::subtree);
    if parts.into_iter().any(|part| part.has("PhysicsRigidBodyAPI") || part.has("PhysicsCollisionAPI")) {
        prim.warn("prototypes", "the bodies and colliders of a PointInstancer are not supported; they are left out");
    }
}

/// `length_unit` is a metre in the file's units.
pub fn audit(prim: Prim, length_unit: f64) {
    let type_name = prim.type_name();
    if is_actuator(prim) {
        return;
    }
    if is_listed(PHYSICAL_SCHEMAS, type_name) && !is_listed(KNOWN_TYPES, type_name) && !is_joint(prim) {
        return prim.warn("", format!("{type_name} is not supported; it is left out"));
    }
    if type_name == "PointInstancer" {
        audit_instancer(prim);
    }
    if prim.has("PhysxParticleSamplingAPI") && prim.targets("physxParticleSampling:particles").is_empty() {
        prim.warn("", "meshes are not sampled, and this one names no particles that were made from it");
    }
    if let Some(schema) = ["PhysicsMaterialAPI", "PhysxPBDMaterialAPI"].into_iter().find(|own| prim.has(own))
        && type_name != "Material"
    {
        prim.warn("", format!("{schema} acts only on a prim of type Material that is bound; it is ignored"));
    }
    let schemas = prim.composed.schemas.iter().map(String::as_str);
    let schemas = schemas.filter(|name| is_listed(PHYSICAL_SCHEMAS, name) && !is_listed(KNOWN_SCHEMAS, name));
    let is_system = type_name == "PhysxParticleSystem";
    let properties = prim.unasked().into_iter().filter(|name| {
        let is_physical = is_listed(PHYSICAL, name) || (is_system && !is_listed(IDLE_ON_SYSTEMS, name));
        is_physical && !is_listed(BACK_END, name) && !is_idle(prim, name, length_unit)
    });
    let (mut ignored, mut unapplied) = (Vec::from_iter(schemas), BTreeMap::<_, Vec<_>>::new());
    for name in properties {
        match prim.missing_schema(name) {
            Some(schema) => unapplied.entry(schema).or_default().push(name),
            None if is_moot(prim, name) => {}
            None => ignored.push(name),
        }
    }
    for (schema, names) in unapplied {
        prim.warn(names[0], format!("{schema} is not applied, so these are ignored: {}", names.join(", ")));
    }
    if let Some(first) = ignored.first() {
        prim.warn(first, format!("not supported on this prim, and ignored: {}", ignored.join(", ")));
    }
}
