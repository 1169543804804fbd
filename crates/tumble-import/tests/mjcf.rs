//! MJCF files as scenes. Their agreement with MuJoCo is tested with the physics.

mod mjcf {
    mod actuators;
    mod assets;
    mod choices;
    mod contacts;
    mod copies;
    mod faults;
    mod joints;
    mod softness;
}

use tempfile::TempDir;
use tumble_import::{Error, Imported, Importer};
use tumble_scene::ContactModel;

/// A body that can have joints.
const WEIGHT: &str = r#"<geom size=".1"/>"#;

/// Writes files, and loads the first for the rigid model.
fn load_files(files: &[(&str, &[u8])]) -> Result<Imported, Error> {
    load_files_with(Importer::new().contact_model(ContactModel::Rigid), files)
}

fn load_files_with(importer: Importer, files: &[(&str, &[u8])]) -> Result<Imported, Error> {
    let folder = TempDir::new().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    importer.load(folder.path().join(files[0].0))
}

fn try_load(contents: &str) -> Result<Imported, Error> {
    load_files(&[("model.xml", format!("<mujoco>{contents}</mujoco>").as_bytes())])
}

/// It must draw no warning, and come back equal from a scene file.
#[track_caller]
fn load(contents: &str) -> Imported {
    let imported = try_load(contents).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(imported.warnings, []);
    assert_eq!(tumble_scene::Scene::from_toml(&imported.scene.to_toml().unwrap()).unwrap(), imported.scene);
    imported
}

#[track_caller]
fn assert_has(text: impl ToString, expected: &str) {
    assert!(text.to_string().contains(expected), "{:?} lacks {expected:?}", text.to_string());
}

fn names<'a>(items: impl IntoIterator<Item = &'a Option<String>>) -> String {
    Vec::from_iter(items.into_iter().map(|name| name.as_deref().unwrap_or("-"))).join(" ")
}

fn actuator_names(scene: &tumble_scene::Scene) -> String {
    names(scene.actuators.iter().map(|actuator| &actuator.name))
}
