//! Finds meshes, and makes colliders of each once.

use super::Choices;
use super::values::required;
use crate::report::{Error, Report};
use crate::source::resolve;
use crate::xml::Element;
use glam::Vec3;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use tumble_scene::{Collider, Fit, Model, SceneError};

/// An OBJ file with more objects than this is a drawing rather than a convex decomposition.
const MOST_HULLS: usize = 256;
/// How far above a robot's file the folder of its package may be, if that has been renamed.
const RENAMED_PACKAGE_DEPTH: usize = 3;

pub struct Meshes<'a> {
    folder: &'a Path,
    choices: &'a Choices,
    report: &'a Report,
    models: HashMap<PathBuf, Model>,
    /// By the file, the bits of the scale, and whether it is concave.
    fitted: HashMap<(PathBuf, [u32; 3], bool), Vec<Collider>>,
}

impl<'a> Meshes<'a> {
    pub fn new(folder: &'a Path, choices: &'a Choices, report: &'a Report) -> Self {
        Self { folder, choices, report, models: HashMap::new(), fitted: HashMap::new() }
    }

    pub fn colliders(
        &mut self,
        mesh: Element,
        role: &str,
        scale: Vec3,
        is_concave: bool,
    ) -> Result<Vec<Collider>, Error> {
        let path = self.find(required(mesh, "filename")?, role).map_err(|cause| mesh.error(cause))?;
        // One file may go by several paths.
        let identity = path.canonicalize().unwrap_or_else(|_| path.clone());
        let key = (identity.clone(), scale.to_array().map(f32::to_bits), is_concave);
        if !self.fitted.contains_key(&key) {
            let colliders = self.fit(&path, identity, scale, is_concave).map_err(|cause| mesh.error(cause))?;
            self.fitted.insert(key.clone(), colliders);
        }
        Ok(self.fitted[&key].clone())
    }

    fn fit(
        &mut self,
        path: &Path,
        identity: PathBuf,
        scale: Vec3,
        is_concave: bool,
    ) -> Result<Vec<Collider>, SceneError> {
        let model = self.models.get(&identity).cloned().map_or_else(|| Model::load(path), Ok)?;
        self.report.warn_of_text(model.warnings());
        self.models.insert(identity, model.clone());
        let model = model.scaled(scale)?;
        let fit = if is_concave { &Fit::Mesh } else { &self.choices.mesh_fit };
        if *fit == Fit::Mesh {
            return Ok(vec![model.fit(fit)?.collider]);
        }
        // Convex decompositions are saved as OBJ files, with an object for each hull.
        let is_obj = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("obj"));
        if *fit == Fit::Hull && is_obj && (2..=MOST_HULLS).contains(&model.nodes().len()) {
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

    fn find(&self, written: &str, role: &str) -> Result<PathBuf, String> {
        let written = written.trim().replace('\\', "/");
        let (candidates, advice) = match written.split_once("://") {
            None => (spellings(self.folder, &written), String::new()),
            Some(("file", path)) => (spellings(self.folder, path), String::new()),
            Some(("package" | "model", path)) => {
                let path = path.trim_start_matches('/');
                let (package, inner) = path.split_once('/').unwrap_or(("", path));
                let advice = format!("; give the folder of the package {package:?} as a package path (--package-path)");
                (self.in_package(package, inner), advice)
            }
            Some(_) => {
                return Err(format!("filename is {written:?}; it must be a local path, or start with package://"));
            }
        };
        let found = candidates.into_iter().find(|path| path.is_file());
        found.ok_or_else(|| format!("the {role} mesh {written:?} was not found{advice}"))
    }

    fn in_package(&self, package: &str, inner: &str) -> Vec<PathBuf> {
        let here = self.folder.join(".").canonicalize().unwrap_or_else(|_| self.folder.into());
        let given = self.choices.package_paths.iter();
        let is_package = |folder: &&PathBuf| folder.canonicalize().is_ok_and(|folder| folder.ends_with(package));
        // A folder of the package's name comes first, since packages have files of the same names.
        let named = given.clone().map(|folder| folder.join(package)).chain(given.clone().filter(is_package).cloned());
        let named = named.chain(here.ancestors().map(|folder| folder.join(package)));
        let renamed = given.cloned().chain(here.ancestors().take(RENAMED_PACKAGE_DEPTH).map(Into::into));
        named.chain(renamed).flat_map(|folder| spellings(&folder, inner)).collect()
    }
}

/// A URI spells a space as `%20`.
fn spellings(folder: &Path, path: &str) -> Vec<PathBuf> {
    vec![resolve(folder, path), resolve(folder, &path.replace("%20", " "))]
}
