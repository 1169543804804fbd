//! Scenes from files of any format.

use crate::error::{Result, choose, invalid};
use crate::scene::Scene;
use pyo3::prelude::*;
use std::path::PathBuf;
use tumble::{ContactModel, Fit};
use tumble_import::{Base, Drive, Importer};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Choices {
    strict: bool,
    visuals: bool,
    gravity: Option<[f32; 3]>,
    contact_model: Option<String>,
    base: Option<String>,
    drive: Option<String>,
    stiffness: f32,
    damping: f32,
    keep_fixed_links: Option<bool>,
    self_collision: Option<bool>,
    mesh_fit: Option<String>,
    package_paths: Vec<PathBuf>,
}

#[derive(IntoPyObject)]
pub struct Loaded {
    scene: Scene,
    warnings: Vec<String>,
    output_times: Vec<f64>,
}

impl Choices {
    fn drive(&self) -> Result<Option<Drive>> {
        let Self { stiffness, damping, .. } = *self;
        let drives = [
            ("none", Drive::None),
            ("effort", Drive::Effort),
            ("velocity", Drive::Velocity { damping }),
            ("position", Drive::Position { stiffness, damping }),
        ];
        self.drive.as_ref().map(|drive| choose("drive", drive, &drives)).transpose()
    }

    fn importer(self) -> Result<Importer> {
        let importer = Importer::new().strict(self.strict).visuals(self.visuals);
        let importer = self.drive()?.into_iter().fold(importer, Importer::drive);
        let base = self.base.map(|base| choose("base", &base, &[("fixed", Base::Fixed), ("floating", Base::Floating)]));
        let importer = base.transpose()?.into_iter().fold(importer, Importer::base);
        let importer = self.keep_fixed_links.into_iter().fold(importer, Importer::keep_fixed_links);
        let importer = self.self_collision.into_iter().fold(importer, Importer::self_collision);
        let fits = Vec::from_iter(Fit::all().into_iter().map(|fit| (fit.name(), fit)));
        let fit = self.mesh_fit.map(|fit| choose("mesh_fit", &fit, &fits)).transpose()?;
        let importer = fit.into_iter().fold(importer, Importer::mesh_fit);
        let importer = self.gravity.into_iter().map(Into::into).fold(importer, Importer::gravity);
        let models = ContactModel::ALL.map(|model| (model.name(), model));
        let model = self.contact_model.map(|model| choose("contact_model", &model, &models)).transpose()?;
        let importer = model.into_iter().fold(importer, Importer::contact_model);
        Ok(self.package_paths.into_iter().fold(importer, Importer::package_path))
    }
}

#[pyfunction]
pub fn load(py: Python, path: PathBuf, text: Option<&str>, choices: Choices) -> Result<Loaded> {
    let importer = choices.importer()?;
    let imported = py.detach(|| {
        text.map_or_else(|| importer.load(&path), |text| importer.load_text(text, &path)).map_err(invalid)
    })?;
    Ok(Loaded {
        warnings: imported.warnings.iter().map(ToString::to_string).collect(),
        output_times: imported.output_times,
        scene: Scene(imported.scene),
    })
}
