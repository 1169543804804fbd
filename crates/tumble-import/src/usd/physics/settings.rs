//! Units, gravity and the time step, and which prims the physics scene simulates.

use super::{Builder, deformables};
use crate::options::Options;
use crate::report::Error;
use crate::usd::layer::{Spec, Value};
use crate::usd::prim::Prim;
use crate::usd::stage::Stage;
use glam::DVec3;
use std::collections::BTreeMap;
use tumble_scene::{Scene, Settings};

/// In m/s².
const EARTH_GRAVITY: f64 = 9.81;
/// Of a stage that does not say.
const METERS_PER_UNIT: f64 = 0.01;
const UPDATE: &str = "physxScene:updateType";

fn unit(root: &Spec, key: &str, fallback: f64) -> Result<f64, Error> {
    match root.metadata.get(key) {
        None => Ok(fallback),
        Some(Value::Numbers(numbers)) if numbers.len() == 1 && (1e-9..=1e9).contains(&numbers[0]) => Ok(numbers[0]),
        Some(_) => Err(root.place("").error(format!("{key} must be a number from 1e-9 to 1e9"))),
    }
}

fn up(root: &Spec) -> Result<DVec3, Error> {
    match root.metadata.get("upAxis").map(Value::word) {
        None | Some(Some("Y")) => Ok(DVec3::Y),
        Some(Some("X")) => Ok(DVec3::X),
        Some(Some("Z")) => Ok(DVec3::Z),
        Some(_) => Err(root.place("").error("upAxis must be \"X\", \"Y\" or \"Z\"")),
    }
}

fn settings(root: &Spec, physics_scene: Option<Prim>) -> Result<Settings, Error> {
    let (meters, down) = (unit(root, "metersPerUnit", METERS_PER_UNIT)?, DVec3::ZERO - up(root)?);
    let mut settings = Settings::default().length_unit(meters.recip() as f32);
    let (mut direction, mut magnitude) = (down, EARTH_GRAVITY / meters);
    if let Some(prim) = physics_scene {
        direction = prim.vector("physics:gravityDirection")?.and_then(DVec3::try_normalize).unwrap_or(down);
        magnitude = prim.number("physics:gravityMagnitude")?.filter(|&given| given >= 0.0).unwrap_or(magnitude);
        if prim.words(UPDATE)? == ["Disabled"] {
            prim.warn(UPDATE, format!("{UPDATE} is Disabled, so PhysX steps it only on request; here it is simulated"));
        }
        if let Some(rate) = prim.positive("physxScene:timeStepsPerSecond")? {
            settings.time_step = rate.recip() as f32;
        }
        if let Some(speed) = prim.positive("physxScene:bounceThreshold")? {
            settings.restitution_threshold = (speed * meters) as f32;
        }
    }
    Ok(settings.gravity((direction * magnitude).as_vec3()))
}

/// Whether a prim names the scenes that simulate it, and this is not one of them.
fn belongs_elsewhere(prim: Prim, physics_scene: Option<Prim>) -> bool {
    let name = match prim.type_name() {
        "PhysxParticleSystem" => "simulationOwner",
        _ if prim.has("OmniPhysicsDeformableBodyAPI") => "omniphysics:simulationOwner",
        _ if deformables::is_root(prim) => "physxDeformable:simulationOwner",
        _ => "physics:simulationOwner",
    };
    // A collider goes with its body.
    let steps_to_body = || prim.lineage().position(|own| own.has("PhysicsRigidBodyAPI"));
    if !prim.targets(name).is_empty()
        && prim.has("PhysicsCollisionAPI")
        && steps_to_body().is_some_and(|steps| steps > 0)
    {
        return false;
    }
    let is_scene = |path: &String| prim.stage.find(path).is_some_and(|own| own.type_name() == "PhysicsScene");
    let (owners, missing): (Vec<_>, Vec<_>) = prim.targets(name).into_iter().partition(is_scene);
    if let Some(path) = missing.first().filter(|_| owners.is_empty()) {
        prim.warn(name, format!("{name} is {path}, which is no physics scene of the stage; the default scene runs it"));
    }
    let is_foreign = !owners.is_empty() && physics_scene.is_none_or(|own| owners.iter().all(|path| path != own.path()));
    if is_foreign {
        prim.warn(name, format!("{name} is {}, which is not the scene that is simulated; it is left out", owners[0]));
    }
    is_foreign
}

fn simulated<'a>(stage: &'a Stage, physics_scene: Option<Prim>) -> Vec<Prim<'a>> {
    let (mut prims, mut resume) = (Vec::new(), 0);
    for prim in stage.prims() {
        if prim.index < resume {
            continue;
        }
        if prim.type_name() == "PhysicsScene" && Some(prim) != physics_scene {
            prim.warn("", "only the first physics scene is simulated");
        } else if belongs_elsewhere(prim, physics_scene) {
            resume = if prim.has("PhysicsRigidBodyAPI") || deformables::is_root(prim) { prim.composed.end } else { 0 };
        } else {
            prims.push(prim);
        }
        // An instancer's descendants are its prototypes, and stand nowhere themselves.
        if prim.type_name() == "PointInstancer" {
            resume = prim.composed.end;
        }
    }
    prims
}

impl<'a> Builder<'a> {
    pub fn new(stage: &'a Stage, options: &'a Options) -> Result<Self, Error> {
        let physics_scene = stage.prims().find(|prim| prim.type_name() == "PhysicsScene");
        Ok(Self {
            stage,
            options,
            scene: Scene::with_settings(settings(&stage.root, physics_scene)?),
            kilograms: unit(&stage.root, "kilogramsPerUnit", 1.0)?,
            physics_scene,
            prims: simulated(stage, physics_scene),
            bodies: BTreeMap::new(),
            colliders: Vec::new(),
            split_meshes: Default::default(),
            filters: Default::default(),
            collections: Default::default(),
            bindings: Default::default(),
        })
    }
}
