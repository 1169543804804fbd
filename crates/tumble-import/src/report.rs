//! Errors and warnings, and the places in files that they point to.

use std::fmt::{self, Display};
use std::path::PathBuf;
use tumble_scene::SceneError;

/// Why a file was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file has a fault, or cannot be read.
    #[error("{}{message}", Spot(path, *line, element))]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// Counted from 1. A binary file has none.
        line: Option<usize>,
        /// What is at fault, such as `link "forearm"`; empty for the whole file.
        element: String,
        /// The cause.
        message: String,
    },
    /// There were warnings, and the importer is strict.
    #[error("{}", Vec::from_iter(.0.iter().map(Warning::to_string)).join("\n"))]
    Strict(Vec<Warning>),
    /// A Tumble scene file has a fault.
    #[error(transparent)]
    Scene(#[from] SceneError),
}

/// Something in a file that was not honoured, or had to be repaired.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// The file.
    pub path: PathBuf,
    /// Counted from 1. A binary file has none.
    pub line: Option<usize>,
    /// What it is about, such as `link "forearm"`; empty for the whole file.
    pub element: String,
    /// What was done instead.
    pub message: String,
}

impl Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", Spot(&self.path, self.line, &self.element), self.message)
    }
}

struct Spot<'a>(&'a PathBuf, Option<usize>, &'a str);

impl Display for Spot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let line = self.1.map_or(String::new(), |line| format!(":{line}"));
        write!(f, "{}{line}: {}{}", self.0.display(), self.2, if self.2.is_empty() { "" } else { ": " })
    }
}

/// What an error or a warning is about.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub path: PathBuf,
    pub line: Option<usize>,
    pub element: String,
}

impl Place {
    pub fn file(path: PathBuf) -> Self {
        Self { path, line: None, element: String::new() }
    }

    pub fn error(&self, message: impl Display) -> Error {
        let Self { path, line, element } = self.clone();
        Error::File { path, line, element, message: message.to_string() }
    }
}

/// The warnings so far.
#[derive(Default)]
pub(crate) struct Report {
    warnings: Vec<Warning>,
}

impl Report {
    pub fn warn(&mut self, Place { path, line, element }: Place, message: impl Display) {
        self.warnings.push(Warning { path, line, element, message: message.to_string() });
    }

    pub fn finish(self, strict: bool) -> Result<Vec<Warning>, Error> {
        if strict && !self.warnings.is_empty() { Err(Error::Strict(self.warnings)) } else { Ok(self.warnings) }
    }
}
