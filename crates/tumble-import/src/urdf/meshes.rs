//! Makes colliders of each mesh once.

use super::geometry::posed;
use super::search::Search;
use super::values::required;
use crate::report::{Error, Report};
use crate::xml::Element;
use glam::{DQuat, Vec3, Vec3Swizzles};
use std::collections::HashMap;
use std::f64::consts::FRAC_PI_2;
use std::path::{Path, PathBuf};
use tumble_scene::internal::Pose;
use tumble_scene::{Collider, Fit, Model, SceneError};

/// An OBJ file with more objects than this is a drawing rather than a convex decomposition.
const MOST_HULLS: usize = 256;

pub struct Meshes<'a> {
    search: Search<'a>,
    fit: &'a Fit,
    report: &'a Report,
    models: HashMap<PathBuf, Model>,
    /// By the file, the bits of the scale, and whether it is concave.
    fitted: HashMap<(PathBuf, [u32; 3], bool), Vec<Collider>>,
}

impl<'a> Meshes<'a> {
    pub fn new(search: Search<'a>, fit: &'a Fit, report: &'a Report) -> Self {
        Self { search, fit, report, models: HashMap::new(), fitted: HashMap::new() }
    }

    pub fn colliders(
        &mut self,
        mesh: Element,
        role: &str,
        scale: Vec3,
        is_concave: bool,
    ) -> Result<Vec<Collider>, Error> {
        let path = self.search.find(required(mesh, "filename")?, role).map_err(|cause| mesh.error(cause))?;
        // One file may go by several paths.
        let identity = path.canonicalize().unwrap_or_else(|_| path.clone());
        let key = (identity.clone(), scale.to_array().map(f32::to_bits), is_concave);
        if !self.fitted.contains_key(&key) {
            // glTF has Y up. RViz and Drake turn it to Z up, and the scale is along the turned axes.
            let is_y_up = has_extension(&path, "gltf") || has_extension(&path, "glb");
            let own_scale = if is_y_up { scale.xzy() } else { scale };
            let mut colliders = self.fit(&path, identity, own_scale, is_concave).map_err(|cause| mesh.error(cause))?;
            if is_y_up {
                let upright = Pose { rotation: DQuat::from_rotation_x(FRAC_PI_2), ..Pose::default() };
                colliders = colliders.into_iter().map(|collider| posed(collider, upright)).collect();
            }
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
