//! The TOML scene file. docs/scene-file.md describes the format.

mod directory;
mod read;
mod read_joints;
mod table;
mod write;
mod write_joints;

pub(crate) use write_joints::references;

use crate::{Scene, SceneError};
use std::path::Path;

/// The newest version of the format. Every older one stays readable.
const VERSION: i64 = 1;

impl Scene {
    /// Reads and checks the text of a scene file.
    pub fn from_toml(text: &str) -> Result<Self, SceneError> {
        parse(text, None)
    }

    /// Reads and checks a scene file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|cause| SceneError::Io { path: path.into(), cause })?;
        let text = std::str::from_utf8(&bytes).map_err(|error| SceneError::File {
            path: Some(path.into()),
            line: line_at(&bytes, error.valid_up_to()),
            message: "this is not UTF-8 text; save the file as UTF-8".into(),
        })?;
        parse(text, Some(path))
    }

    /// Checks the scene and writes it as the text of a scene file, which reads back equal.
    pub fn to_toml(&self) -> Result<String, SceneError> {
        self.validate()?;
        Ok(write::scene(self))
    }
}

fn parse(text: &str, path: Option<&Path>) -> Result<Scene, SceneError> {
    read::scene(text).map_err(|fault| SceneError::File {
        path: path.map(Into::into),
        line: line_at(text.as_bytes(), fault.offset),
        message: fault.message,
    })
}

fn line_at(text: &[u8], offset: usize) -> usize {
    1 + text.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}
