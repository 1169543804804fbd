//! USD stages, as scenes.

mod actuators;
mod binary;
mod bodies;
mod composition;
mod deformables;
mod filters;
mod input;
mod joints;
mod materials;
mod particles;
mod schemas;
mod velocities;

use glam::Vec3;
use std::path::{Path, PathBuf};
use tumble_import::{Error, Imported, Importer};
use tumble_scene::{Body, Collider, Joint, MassProperties, Scene};

/// It takes two lines, so that a test's prims start on line 3.
const IN_METRES: &str = "#usda 1.0\n(metersPerUnit = 1; upAxis = \"Z\")\n";
const SOLID: &str = r#"(apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI", "PhysicsMassAPI"])"#;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/usd").join(name)
}

/// The stage of USD's finer rules, as text and in binary.
fn rules() -> [Scene; 2] {
    ["rules.usda", "rules.usdc"].map(|name| tumble_import::load(fixture(name)).unwrap().scene)
}

/// Loads the first of some files.
fn load_files(files: &[(&str, &[u8])]) -> Result<Imported, Error> {
    load_files_with(Importer::new(), files)
}

fn load_files_with(importer: Importer, files: &[(&str, &[u8])]) -> Result<Imported, Error> {
    let folder = tempfile::tempdir().unwrap();
    for (name, contents) in files {
        std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(name), contents).unwrap();
    }
    importer.load(folder.path().join(files[0].0))
}

/// `SOLID` stands for the schemas of a body that is its own collider.
fn load(prims: &str) -> Result<Imported, Error> {
    load_with(Importer::new(), prims)
}

fn load_with(importer: Importer, prims: &str) -> Result<Imported, Error> {
    let header = if prims.starts_with("#usda") { "" } else { IN_METRES };
    load_files_with(importer, &[("stage.usda", [header, &prims.replace("SOLID", SOLID)].concat().as_bytes())])
}

#[track_caller]
fn clean(prims: &str) -> Scene {
    let imported = load(prims).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(imported.warnings, []);
    imported.scene
}

fn strictly(path: &Path) -> Scene {
    Importer::new().strict(true).load(path).unwrap_or_else(|error| panic!("{error}")).scene
}

/// The stage must draw exactly these warnings, each given by a part of its text.
#[track_caller]
fn warned(prims: &str, expected: &[&str]) -> Scene {
    let imported = load(prims).unwrap_or_else(|error| panic!("{error}"));
    let warnings = Vec::from_iter(imported.warnings.iter().map(ToString::to_string));
    let is_as_expected = warnings.iter().zip(expected).all(|(warning, part)| warning.contains(part));
    assert!(warnings.len() == expected.len() && is_as_expected, "{warnings:#?}");
    imported.scene
}

#[track_caller]
fn assert_refused(outcome: Result<Imported, Error>, expected: &str) {
    let message = outcome.map(|imported| imported.warnings).unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}

#[track_caller]
fn assert_near(value: f32, expected: f32) {
    assert!((value - expected).abs() <= 1e-4 * expected.abs().max(1e-2), "{value} is not {expected}");
}

#[track_caller]
fn assert_near_vector(value: Vec3, expected: impl Into<Vec3>) {
    let expected = expected.into();
    assert!(value.distance(expected) <= 1e-5 * expected.length().max(1.0), "{value} is not {expected}");
}

#[track_caller]
fn body<'a>(scene: &'a Scene, path: &str) -> &'a Body {
    scene.body(scene.find_body(path).unwrap()).unwrap()
}

#[track_caller]
fn weight(scene: &Scene, path: &str) -> MassProperties {
    scene.mass_properties(scene.find_body(path).unwrap()).unwrap()
}

#[track_caller]
fn collider<'a>(scene: &'a Scene, path: &str) -> &'a Collider {
    scene.collider(scene.find_collider(path).unwrap()).unwrap()
}

#[track_caller]
fn joint<'a>(scene: &'a Scene, path: &str) -> &'a Joint {
    scene.joint(scene.find_joint(path).unwrap()).unwrap()
}
