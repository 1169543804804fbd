//! Text files, and the files that they name.

use crate::report::{Error, Place, Report};
use std::path::{Path, PathBuf};
use tumble_scene::internal::{decode, decode_xml, read_file};

/// A file's text, however it was encoded.
pub struct Source {
    pub path: PathBuf,
    pub text: String,
    line_starts: Vec<usize>,
}

impl Source {
    pub fn read_xml(path: &Path, report: &Report) -> Result<Self, Error> {
        let bytes = read_file(path).map_err(|cause| Place::file(path.into()).error(cause))?;
        Ok(Self::new(path, report.about_text(|warnings| decode_xml(path, &bytes, warnings))))
    }

    pub fn decode(path: &Path, bytes: &[u8], report: &Report) -> Self {
        Self::new(path, report.about_text(|warnings| decode(path, bytes, warnings)))
    }

    pub fn new(path: &Path, text: String) -> Self {
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { path: path.into(), text, line_starts }
    }

    /// Counted from 1.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    pub fn place_at(&self, offset: usize) -> Place {
        Place { line: Some(self.line_at(offset)), ..Place::file(self.path.clone()) }
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }
}

/// One file may go by several paths.
pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

/// A path as a file spells it, which may be with backslashes.
pub fn resolve(folder: &Path, written: &str) -> PathBuf {
    folder.join(written.trim().replace('\\', "/"))
}
