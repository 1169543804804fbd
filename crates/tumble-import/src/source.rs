//! Text files, and the files that they name.

use crate::report::{Error, Place};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// A file's text, however it was encoded.
pub struct Source {
    pub path: PathBuf,
    pub text: String,
    line_starts: Vec<usize>,
    /// What an XML document borrows from.
    plain_xml: OnceLock<String>,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let whole = Place::file(path.into());
        let bytes = tumble_scene::internal::read_file(path).map_err(|cause| whole.error(cause))?;
        Ok(Self::new(path, tumble_scene::internal::decode(&bytes).into_owned()))
    }

    pub fn new(path: &Path, text: String) -> Self {
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { path: path.into(), text, line_starts, plain_xml: OnceLock::new() }
    }

    /// Counted from 1.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    /// The text as the XML parser needs it, with the same offsets.
    pub fn plain_xml(&self) -> Result<&str, Error> {
        let plain = tumble_scene::internal::plain_xml(&self.text).map_err(|(offset, cause)| {
            Place { line: Some(self.line_at(offset)), ..Place::file(self.path.clone()) }.error(cause)
        })?;
        Ok(self.plain_xml.get_or_init(|| plain))
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }
}

/// A path as a file spells it, which may be with backslashes.
pub fn resolve(folder: &Path, written: &str) -> PathBuf {
    folder.join(written.trim().replace('\\', "/"))
}
