//! Makes colliders of each mesh once.

use super::geometry::{posed, scale};
use super::search::Search;
use super::values::required;
use crate::report::{Error, Report};
use crate::source::identity;
use crate::xml::Element;
use glam::{DQuat, Vec3, Vec3Swizzles};
use std::collections::hash_map::{Entry, HashMap};
use std::f64::consts::FRAC_PI_2;
use std::path::{Path, PathBuf};
use tumble_scene::internal::{Copies, Pose};
use tumble_scene::{Collider, Fit, Model, Scene, SceneError, Texture};

/// An OBJ file with more objects than this is a drawing rather than a convex decomposition.
const MOST_HULLS: usize = 256;

pub struct Meshes<'a> {
    search: Search<'a>,
    fit: &'a Fit,
    report: &'a Report,
    models: HashMap<PathBuf, Result<Model, String>>,
    textures: HashMap<PathBuf, Result<Texture, String>>,
    /// By the file, the bits of the scale, whether it is concave, and whether it has its own materials.
    fitted: HashMap<(PathBuf, [u32; 3], [bool; 2]), Vec<Collider>>,
    /// It holds only the materials and textures of the visuals so far.
    pub palette: Scene,
}

impl<'a> Meshes<'a> {
    pub fn new(search: Search<'a>, fit: &'a Fit, report: &'a Report) -> Self {
        let (models, textures, fitted) = Default::default();
        Self { search, fit, report, models, textures, fitted, palette: Scene::new() }
    }

    /// Refuses a robot that asks for too many scaled copies, before any is made.
    pub fn count_copies(&mut self, robot: Element, has_visuals: bool) -> Result<(), Error> {
        let mut copies = Copies::default();
        let parts = robot.children().filter(|child| child.tag() == "link").flat_map(Element::children);
        let parts = parts.filter(|part| part.tag() == "collision" || (has_visuals && part.tag() == "visual"));
        for mesh in parts.flat_map(Element::descendants).filter(|inner| inner.tag() == "mesh") {
            // Any other fault is met again when the link is read.
            let path = mesh.attribute("filename").and_then(|written| self.search.find(written, "").ok());
            let (Some(path), Ok(scale)) = (path, scale(mesh)) else { continue };
            let Ok(model) = self.load(&path) else { continue };
            let scale = scale.to_array().map(f32::to_bits);
            copies
                .count(identity(&path), scale, model.size())
                .map_err(|cause| mesh.error(format!("{}: {cause}", path.display())))?;
        }
        Ok(())
    }

    fn load(&mut self, path: &Path) -> Result<&Model, String> {
        let loaded = match self.models.entry(identity(path)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                let model = Model::load(path).inspect(|model| self.report.warn_of_text(model.warnings()));
                slot.insert(model.map_err(|cause| cause.to_string()))
            }
        };
        loaded.as_ref().map_err(Clone::clone)
    }

    pub fn colliders(
        &mut self,
        mesh: Element,
        role: &str,
        scale: Vec3,
        is_concave: bool,
    ) -> Result<Vec<Collider>, Error> {
        let path = self.search.find(required(mesh, "filename")?, role).map_err(|cause| mesh.error(cause))?;
        let has_looks = role == "visual" && ["obj", "gltf", "glb"].iter().any(|own| has_extension(&path, own));
        let key = (identity(&path), scale.to_array().map(f32::to_bits), [is_concave, has_looks]);
        if !self.fitted.contains_key(&key) {
            // glTF has Y up. RViz and Drake turn it to Z up, and the scale is along the turned axes.
            let is_y_up = has_extension(&path, "gltf") || has_extension(&path, "glb");
            let own_scale = if is_y_up { scale.xzy() } else { scale };
            let model = self.load(&path).map_err(|cause| mesh.error(cause))?.scaled(own_scale);
            let made = model.and_then(|model| {
                if has_looks { self.drawn(&path, own_scale) } else { self.fit(&path, model, is_concave) }
            });
            let mut colliders = made.map_err(|cause| mesh.error(cause))?;
            if is_y_up {
                let upright = Pose { rotation: DQuat::from_rotation_x(FRAC_PI_2), ..Pose::default() };
                colliders = colliders.into_iter().map(|collider| posed(collider, upright)).collect();
            }
            self.fitted.insert(key.clone(), colliders);
        }
        Ok(self.fitted[&key].clone())
    }

    pub fn texture(&mut self, element: Element) -> Result<Texture, Error> {
        let path = self.search.find(required(element, "filename")?, "visual").map_err(|cause| element.error(cause))?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let load = || Texture::load(name, &path).map_err(|cause| cause.to_string());
        self.textures.entry(identity(&path)).or_insert_with(load).clone().map_err(|cause| element.error(cause))
    }

    /// A mesh for each of a model's materials.
    fn drawn(&mut self, path: &Path, scale: Vec3) -> Result<Vec<Collider>, SceneError> {
        let model = Model::load_with_looks(path)?;
        self.report.warn_of_text(model.warnings());
        let collider = |look: &tumble_scene::ModelLook| {
            let visual = look.add_to(&mut self.palette);
            visual.material.into_iter().fold(Collider::new(visual.shape), Collider::material)
        };
        Ok(model.scaled(scale)?.looks()?.iter().map(collider).collect())
    }

    fn fit(&self, path: &Path, model: Model, is_concave: bool) -> Result<Vec<Collider>, SceneError> {
        let fit = if is_concave { &Fit::Mesh } else { self.fit };
        if *fit == Fit::Mesh {
            return Ok(vec![model.fit(fit)?.collider]);
        }
        // Convex decompositions are saved as OBJ files, with an object for each hull.
        if *fit == Fit::Hull && has_extension(path, "obj") && (2..=MOST_HULLS).contains(&model.nodes().len()) {
            let hulls = model.nodes().map(|node| node.model.hull().map(Collider::new)).collect();
            if let Ok(hulls) = hulls {
                return Ok(hulls);
            }
        }
        let collider = match model.hull() {
            Ok(hull) if *fit == Fit::Hull => Collider::new(hull),
            Ok(_) => model.fit(fit)?.collider,
            // A flat mesh has no hull.
            Err(_) => model.two_sided(true).fit(&Fit::Mesh)?.collider,
        };
        Ok(vec![collider])
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}
