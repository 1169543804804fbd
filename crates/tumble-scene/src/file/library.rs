//! Scene files whose hulls, meshes and other large shapes stay in memory. Python edits a scene as such a file's
//! tables, so an edit costs the same whatever the size of the meshes, and copies of a shape go on sharing its data.

use super::output::Output;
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

/// Like [`Scene::from_toml`].
pub fn read(text: &str, library: &Library) -> Result<Scene, SceneError> {
    super::parse(text, None, Some(Path::new("")), library, &mut Vec::new())
}

/// The keys of one shape, as the only `[[shape]]` table of a text. A compound's parts are in the library.
pub fn spell_out(shape: &Shape, planar: bool) -> (String, Library) {
    let (mut out, mut library) = (Output { planar, ..Output::default() }, Library::new());
    out.table("shape");
    Shapes::lend(parts(shape).iter().map(|(part, ..)| part), &mut library).write(&mut out, "shape", shape, &|_| {});
    (out.text, library)
}
