//! The readers of model files.

mod accessors;
mod collada;
mod gltf;
mod obj;
mod stl;
mod textures;

use super::Model;
use crate::SceneError;
use crate::text::{decode, read_file, with_slashes};
use std::path::Path;

/// Each copy of a mesh that a file shows has the name too.
const LONGEST_NAME: usize = 1024;

impl Model {
    /// Reads an `.stl`, `.obj`, `.dae`, `.gltf` or `.glb` file. Its axes are kept as they are, and so are its
    /// lengths, except that a `.dae` file's become metres. It needs the feature `models`, which is on by default.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        let path = &*with_slashes(path.as_ref());
        let bytes = read_file(path).map_err(|cause| SceneError::Io { path: path.into(), cause })?;
        let mut warnings = Vec::new();
        let pieces = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            _ if bytes.is_empty() => Err("it is empty".into()),
            _ if bytes.starts_with(b"version https://git-lfs") => {
                Err("it is a Git LFS pointer; run git lfs pull".into())
            }
            Some("stl") => stl::read(path, &bytes, &mut warnings),
            Some("obj") => {
                let text = decode(path, &bytes, &mut warnings);
                textures::note_material_libraries(path, &text);
                obj::read(&text)
            }
            Some("dae") => collada::read(path, &bytes, &mut warnings),
            Some("gltf" | "glb") => gltf::read(path, &bytes, &mut warnings),
            _ => Err("a model's name must end in .stl, .obj, .dae, .gltf or .glb".into()),
        };
        Self::new(Some(path.into()), pieces, warnings)
    }
}

fn check_name(name: &str) -> Result<(), String> {
    match name.len() {
        0..=LONGEST_NAME => Ok(()),
        length => Err(format!("its name has {length} bytes; it may have up to {LONGEST_NAME}")),
    }
}
