//! The readers of model files.

mod accessors;
mod collada;
mod gltf;
mod gltf_materials;
mod obj;
mod obj_materials;
mod stl;
mod textures;

use super::Model;
use crate::text::{decode, read_file, with_slashes};
use crate::{SceneError, TextWarning};
use std::path::Path;

/// Each copy of a mesh that a file shows has the name too.
const LONGEST_NAME: usize = 1024;

impl Model {
    /// Reads an `.stl`, `.obj`, `.dae`, `.gltf` or `.glb` file. Its axes are kept as they are, and so are its
    /// lengths, except that a `.dae` file's become metres. It needs the feature `models`, which is on by default.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        Self::read(&with_slashes(path.as_ref()), false)
    }

    /// Like [`Model::load`], with the materials, textures and texture coordinates of an OBJ or glTF file, for
    /// [`Model::looks`]. A library of materials or a texture that cannot be read is left out, with a [warning](Model::warnings).
    pub fn load_with_looks(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        Self::read(&with_slashes(path.as_ref()), true)
    }

    /// Whether a file's name ends as that of a model does.
    pub fn can_load(path: impl AsRef<Path>) -> bool {
        let ending = path.as_ref().extension().unwrap_or_default();
        ["stl", "obj", "dae", "gltf", "glb"].iter().any(|own| ending.eq_ignore_ascii_case(own))
    }

    fn read(path: &Path, has_looks: bool) -> Result<Self, SceneError> {
        let bytes = read_file(path).map_err(|cause| SceneError::Io { path: path.into(), cause })?;
        let (mut warnings, mut finishes) = (Vec::new(), Vec::new());
        let pieces = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            _ if bytes.is_empty() => Err("it is empty".into()),
            _ if bytes.starts_with(b"version https://git-lfs") => {
                Err("it is a Git LFS pointer; run git lfs pull".into())
            }
            Some("stl") => stl::read(path, &bytes, &mut warnings),
            Some("obj") => {
                let text = decode(path, &bytes, &mut warnings);
                textures::note_material_libraries(path, &text);
                match obj::read(&text) {
                    Ok(_) if has_looks => obj_materials::read(path, &text, &mut finishes, &mut warnings),
                    plain => plain,
                }
            }
            Some("dae") => collada::read(path, &bytes, &mut warnings),
            Some("gltf" | "glb") => gltf::read(path, &bytes, has_looks.then_some(&mut finishes), &mut warnings),
            _ => Err("a model's name must end in .stl, .obj, .dae, .gltf or .glb".into()),
        };
        Self::new(Some(path.into()), pieces, warnings).map(|model| Self { finishes: finishes.into(), ..model })
    }
}

/// For what is only drawn, and so does not fail its model.
fn left_out(path: &Path, cause: impl std::fmt::Display) -> TextWarning {
    TextWarning { path: path.into(), line: 1, message: format!("it is drawn without what cannot be read: {cause}") }
}

fn check_name(name: &str) -> Result<(), String> {
    match name.len() {
        0..=LONGEST_NAME => Ok(()),
        length => Err(format!("its name has {length} bytes; it may have up to {LONGEST_NAME}")),
    }
}
