//! The UsdPhysics and PhysX schemas of a stage, as a scene.

mod actuators;
mod articulations;
mod audit;
mod axes;
mod bases;
mod bindings;
mod bodies;
mod cameras;
mod collections;
mod colliders;
mod deformables;
mod elements;
mod filters;
mod joints;
mod links;
mod looks;
mod mass;
mod materials;
mod meshes;
mod offsets;
mod particles;
mod primitives;
mod settings;
mod subsets;
mod velocities;

use super::prim::Prim;
use super::stage::Stage;
use crate::Importer;
use crate::options::Options;
use crate::report::{Error, Place};
use bindings::{Binding, Purpose};
use collections::Collection;
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use tumble_scene::internal::Pose;
use tumble_scene::{BodyHandle, BodyKind, ColliderHandle, Scene, SceneError, Shape};

#[derive(Clone, Copy)]
struct Rigid<'a> {
    prim: Prim<'a>,
    handle: BodyHandle,
    kind: BodyKind,
    pose: Pose,
}

/// What has been worked out for a prim, by its index and a key.
type Cache<K, V> = RefCell<HashMap<(usize, K), Rc<V>>>;

/// The scene so far, and the prims that its items came from.
struct Builder<'a> {
    stage: &'a Stage,
    options: &'a Options,
    scene: Scene,
    /// Lengths stay as they are, but a scene's masses are in kilograms.
    kilograms: f64,
    physics_scene: Option<Prim<'a>>,
    /// Those that are simulated, in the order of the file.
    prims: Vec<Prim<'a>>,
    /// By the index of the prim.
    bodies: BTreeMap<usize, Rigid<'a>>,
    colliders: Vec<(Prim<'a>, ColliderHandle)>,
    /// The whole shape of each mesh that has become several colliders, by the index of its prim.
    split_meshes: HashMap<usize, Shape>,
    filters: filters::Filters,
    collections: Cache<String, Collection>,
    bindings: Cache<Purpose, [Binding<'a>]>,
}

impl<'a> Builder<'a> {
    fn prims_where(&self, is_wanted: impl Fn(Prim) -> bool) -> Vec<Prim<'a>> {
        self.prims.iter().copied().filter(|&prim| is_wanted(prim)).collect()
    }

    fn is_simulated(&self, prim: Prim) -> bool {
        self.prims.binary_search_by_key(&prim.index, |held| held.index).is_ok()
    }

    /// For an option of the importer that has nothing to act on.
    fn refusal(&self, option: &str, reason: &str) -> Error {
        Place::file(self.stage.root.file.to_path_buf()).error(format!("the option {option} cannot act: {reason}"))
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

pub fn scene(stage: &Stage, importer: &Importer) -> Result<Scene, Error> {
    let mut builder = Builder::new(stage, &importer.options)?;
    builder.add_bodies()?;
    builder.add_joints()?;
    builder.add_particles()?;
    builder.apply_filters()?;
    builder.add_cameras();
    if importer.visuals {
        builder.add_looks()?;
    }
    builder.prims.iter().for_each(|&prim| audit::audit(prim, builder.scene.settings.length_unit.into()));
    builder.scene.validate().map_err(|cause| blame(stage, cause))?;
    Ok(builder.scene)
}
