//! The UsdPhysics and PhysX schemas of a stage, as a scene.

mod articulations;
mod audit;
mod axes;
mod bodies;
mod colliders;
mod filters;
mod joints;
mod links;
mod looks;
mod mass;
mod materials;
mod meshes;
mod particles;
mod primitives;
mod settings;

use super::prim::Prim;
use super::stage::Stage;
use crate::report::Error;
use std::collections::BTreeMap;
use tumble_scene::internal::Pose;
use tumble_scene::{BodyHandle, BodyKind, ColliderHandle, Scene, SceneError};

#[derive(Clone, Copy)]
struct Rigid<'a> {
    prim: Prim<'a>,
    handle: BodyHandle,
    kind: BodyKind,
    pose: Pose,
}

/// The scene so far, and the prims that its items came from.
struct Builder<'a> {
    stage: &'a Stage,
    scene: Scene,
    /// Lengths stay as they are, but a scene's masses are in kilograms.
    kilograms: f64,
    physics_scene: Option<Prim<'a>>,
    /// Those that are simulated, in the order of the file.
    prims: Vec<Prim<'a>>,
    /// By the index of the prim.
    bodies: BTreeMap<usize, Rigid<'a>>,
    colliders: Vec<(Prim<'a>, ColliderHandle)>,
    filters: filters::Filters,
}

impl<'a> Builder<'a> {
    fn prims_where(&self, is_wanted: impl Fn(Prim) -> bool) -> Vec<Prim<'a>> {
        self.prims.iter().copied().filter(|&prim| is_wanted(prim)).collect()
    }

    fn is_simulated(&self, prim: Prim) -> bool {
        self.prims.binary_search_by_key(&prim.index, |held| held.index).is_ok()
    }

    /// The body that a prim is, or is a part of.
    fn body_of(&self, prim: Prim) -> Option<Rigid<'a>> {
        prim.lineage().find_map(|prim| self.bodies.get(&prim.index).copied())
    }
}

/// Leads a refusal back to its prim: every item is named by its path.
fn blame(stage: &Stage, cause: SceneError) -> Error {
    let SceneError::Invalid { item, field, value, reason, .. } = &cause else { return cause.into() };
    match item.rsplit('"').find_map(|name| stage.find(name.split(':').next()?)) {
        Some(prim) => prim.place().error(format!("{field} is {value}; {reason}")),
        None => stage.root.place("").error(cause),
    }
}

pub fn scene(stage: &Stage, has_visuals: bool) -> Result<Scene, Error> {
    let mut builder = Builder::new(stage)?;
    builder.add_bodies()?;
    builder.add_joints()?;
    builder.add_particles()?;
    builder.apply_filters()?;
    if has_visuals {
        builder.add_looks()?;
    }
    builder.prims.iter().copied().for_each(audit::audit);
    builder.scene.validate().map_err(|cause| blame(stage, cause))?;
    Ok(builder.scene)
}
