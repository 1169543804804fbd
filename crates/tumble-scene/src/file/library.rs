//! Scene files whose hulls, meshes and other large shapes stay in memory. Python edits a scene as such a file's
//! tables, so an edit costs the same whatever the size of the meshes, and copies of a shape go on sharing its data.

use super::node::Entries;
use super::output::Output;
use super::table::Fault;
use super::write_shapes::{Shapes, parts};
use crate::{Scene, SceneError, Shape};
use std::collections::HashMap;
use std::path::Path;

/// Shapes by the names that a file gives under the key `shared`.
pub type Library = HashMap<String, Shape>;

/// Like [`Scene::to_toml`], for a scene that is known to be valid.
pub fn write(scene: &Scene) -> (String, Library) {
    let mut library = Library::new();
    (super::write::scene(scene, Some(&mut library)), library)
}

/// Like [`Scene::from_toml`], from tables in place of text.
pub fn read(tables: &toml::Table, library: &Library) -> Result<Scene, SceneError> {
    super::read::scene(Entries::Given(tables), Some(Path::new("")), library, &mut Vec::new()).map_err(with_no_line)
}

/// Adds the items of some tables to a valid scene. They may refer to those that it has, whose handles stay good.
pub fn extend(scene: Scene, tables: &toml::Table) -> Result<Scene, SceneError> {
    super::read::more(scene, Entries::Given(tables)).map_err(with_no_line)
}

/// Lines count from 1, so 0 stands for none.
fn with_no_line(fault: Fault) -> SceneError {
    SceneError::File { path: None, line: 0, message: fault.message }
}

/// The keys of one shape, as the only `[[shape]]` table of a text. A compound's parts are in the library.
pub fn spell_out(shape: &Shape, planar: bool) -> (String, Library) {
    let (mut out, mut library) = (Output { planar, ..Output::default() }, Library::new());
    out.table("shape");
    Shapes::lend(parts(shape).iter().map(|(part, ..)| part), &mut library).write(&mut out, "shape", shape, &|_| {});
    (out.text, library)
}
