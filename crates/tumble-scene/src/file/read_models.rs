//! From TOML to what is fitted to 3D models.

use super::table::{Fault, Field, Table};
use crate::shape::Copies;
use crate::{Body, Collider, Fit, Model, ModelLook, Scene, SceneError, TextWarning, Visual};
use glam::Vec3;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// Loads each model of one scene file once, and makes each fit of it once.
pub struct Models {
    /// What paths are relative to. With none, no file may be read.
    folder: Option<PathBuf>,
    loaded: HashMap<PathBuf, Model>,
    /// By the request's debugging text, since floats have no hash.
    fitted: HashMap<String, Vec<Body>>,
    drawn: HashMap<(PathBuf, [u32; 3]), Vec<ModelLook>>,
    drawn_copies: Copies<PathBuf, [u32; 3]>,
    pub warnings: Vec<TextWarning>,
}

#[derive(Debug)]
struct Request {
    fit: Fit,
    scale: Vec3,
    two_sided: bool,
    by_node: bool,
}

impl Models {
    pub fn new(folder: Option<&Path>) -> Self {
        let (loaded, fitted, drawn, drawn_copies, warnings) = Default::default();
        Self { folder: folder.map(Into::into), loaded, fitted, drawn, drawn_copies, warnings }
    }

    /// The value of a key `file`.
    pub fn path(&self, field: Field) -> Result<PathBuf, Fault> {
        let path = self.image_path(field)?;
        if field.planar.0 {
            return Err(field.expected("left out of a planar scene, since models are 3D"));
        }
        Ok(path)
    }

    /// The same for a file that a planar scene may have too.
    pub fn image_path(&self, field: Field) -> Result<PathBuf, Fault> {
        let folder =
            self.folder.as_ref().ok_or_else(|| field.expected("left out, since this scene must stand alone"))?;
        Ok(folder.join(field.string()?))
    }

    /// The visuals of the key `model`, if the table has it. `scene` gets their materials.
    pub fn visuals(&mut self, table: &mut Table, scene: &mut Scene) -> Result<Option<Vec<Visual>>, Fault> {
        let Some(path) = table.get("model", |field| self.path(field))? else { return Ok(None) };
        let scale = table.get("scale", scale)?.unwrap_or(Vec3::ONE);
        let fault = |cause: String| Fault {
            offset: table.offset_of("model", None),
            message: format!("{}: {cause}", table.item),
        };
        let key = (identity(&path), scale.to_array().map(f32::to_bits));
        if !self.drawn.contains_key(&key) {
            let parts = draw(&path, scale, &mut self.warnings).map_err(|cause| fault(cause.to_string()))?;
            let size = parts.iter().map(|part| part.mesh.triangles().len()).sum();
            self.drawn_copies.count(key.0.clone(), key.1, size).map_err(fault)?;
            self.drawn.insert(key.clone(), parts);
        }
        Ok(Some(self.drawn[&key].iter().map(|part| part.add_to(scene)).collect()))
    }

    /// Refuses a file that asks for too many scaled copies, before any is made.
    pub fn count_copies(&mut self, root: &Table) -> Result<(), Fault> {
        let (mut copies, mut tables) = (Copies::default(), root.holders_of("file"));
        tables.sort_by_key(|table| table.offset_of("file", None));
        for mut table in tables {
            // Any other fault is met again when the table is read, and then has its item's name.
            let Ok(path) = table.require("file", |field| self.path(field)) else { break };
            let (Ok(scale), Ok(model)) = (table.get("scale", scale), self.load(&path)) else { break };
            let scale = scale.unwrap_or(Vec3::ONE).to_array().map(f32::to_bits);
            copies.count(identity(&path), scale, model.size()).map_err(|cause| Fault {
                offset: table.offset_of("file", None),
                message: format!("{}: {cause}", path.display()),
            })?;
        }
        Ok(())
    }

    #[cfg(not(feature = "models"))]
    fn load(&mut self, path: &Path) -> Result<&Model, SceneError> {
        self.loaded.get(&identity(path)).ok_or_else(|| lacking(path))
    }

    #[cfg(feature = "models")]
    fn load(&mut self, path: &Path) -> Result<&Model, SceneError> {
        use std::collections::hash_map::Entry;
        Ok(match self.loaded.entry(identity(path)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                let model = slot.insert(Model::load(path)?);
                self.warnings.extend_from_slice(model.warnings());
                model
            }
        })
    }

    /// One for the whole model.
    pub fn collider(&mut self, table: &mut Table) -> Result<Collider, Fault> {
        let path = table.require("file", |field| self.path(field))?;
        Ok(self.read(table, &path, false)?[0].colliders[0].clone())
    }

    /// One for each node, with one collider.
    pub fn bodies(&mut self, table: &mut Table, path: &Path) -> Result<&[Body], Fault> {
        self.read(table, path, true)
    }

    fn read(&mut self, table: &mut Table, path: &Path, by_node: bool) -> Result<&[Body], Fault> {
        let request = request(table, by_node)?;
        let key = format!("{:?} {request:?}", identity(path));
        if !self.fitted.contains_key(&key) {
            let bodies = self.make(path, request).map_err(|cause| Fault {
                offset: table.offset_of("file", None),
                message: format!("{}: {cause}", table.item),
            })?;
            self.fitted.insert(key.clone(), bodies);
        }
        Ok(&self.fitted[&key])
    }

    fn make(&mut self, path: &Path, request: Request) -> Result<Vec<Body>, SceneError> {
        let model = self.load(path)?.scaled(request.scale)?.two_sided(request.two_sided);
        if request.by_node { model.bodies(&request.fit) } else { Ok(vec![model.body(&request.fit)?]) }
    }
}

#[cfg(not(feature = "models"))]
fn lacking(path: &Path) -> SceneError {
    let message = "this program cannot read 3D models; build it with Tumble's feature `models`".into();
    SceneError::Model { path: Some(path.into()), message }
}

#[cfg(not(feature = "models"))]
fn draw(path: &Path, _: Vec3, _: &mut Vec<TextWarning>) -> Result<Vec<ModelLook>, SceneError> {
    Err(lacking(path))
}

#[cfg(feature = "models")]
fn draw(path: &Path, scale: Vec3, warnings: &mut Vec<TextWarning>) -> Result<Vec<ModelLook>, SceneError> {
    let model = Model::load_with_looks(path)?;
    warnings.extend_from_slice(model.warnings());
    model.scaled(scale)?.looks()
}

/// One file may go by several paths.
fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

fn request(table: &mut Table, by_node: bool) -> Result<Request, Fault> {
    let mut fit = table.get("fit", |field| field.choice(&Fit::all(), |fit| fit.name()))?.unwrap_or_default();
    let scale = table.get("scale", scale)?.unwrap_or(Vec3::ONE);
    let two_sided = table.get("two_sided", |field| match fit {
        Fit::Mesh => field.boolean(),
        _ => Err(field.expected("left out unless fit = \"mesh\"")),
    })?;
    if let Fit::Decomposition(parameters) = &mut fit {
        table.set("resolution", &mut parameters.resolution, |field| field.integer::<u32>("from 8 to 256"))?;
        table.set("concavity", &mut parameters.concavity, |field| field.number())?;
        table.set("max_hulls", &mut parameters.max_hulls, |field| field.integer::<u32>("from 1 to 512"))?;
        table.check(parameters.check())?;
    } else {
        for key in ["resolution", "concavity", "max_hulls"] {
            table.get(key, |field| Err::<(), _>(field.expected("left out unless fit = \"decomposition\"")))?;
        }
    }
    Ok(Request { fit, scale, two_sided: two_sided.unwrap_or(false), by_node })
}

fn scale(field: Field) -> Result<Vec3, Fault> {
    let scale = field.number().ok().map(|all| [all; 3]).or_else(|| field.numbers());
    let scale = scale.filter(|factors| factors.iter().all(|factor| factor.is_normal()));
    scale.map(Vec3::from_array).ok_or_else(|| field.expected("one number or three, finite and not zero"))
}
