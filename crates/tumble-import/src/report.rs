//! Errors and warnings, and the places in files that they point to.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fmt::{self, Display};
use std::path::PathBuf;
use std::rc::Rc;
use tumble_scene::internal::printable;
use tumble_scene::{SceneError, TextWarning};

/// Why a file was refused. Its message ends with the [warnings so far](Error::warnings), a line each.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file has a fault, or cannot be read.
    #[error("{}{}{}", Spot(path, *line, element), printable(message), lines_of(warnings))]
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
        /// Those that came before the fault, and may explain it.
        warnings: Vec<Warning>,
    },
    /// There were warnings, and the importer is strict.
    #[error("{}", Vec::from_iter(.0.iter().map(Warning::to_string)).join("\n"))]
    Strict(Vec<Warning>),
    /// A Tumble scene file has a fault, and drew no warning.
    #[error(transparent)]
    Scene(#[from] SceneError),
}

impl Error {
    /// The warnings that were drawn before the file was refused.
    pub fn warnings(&self) -> &[Warning] {
        match self {
            Self::File { warnings, .. } | Self::Strict(warnings) => warnings,
            Self::Scene(_) => &[],
        }
    }
}

fn lines_of(warnings: &[Warning]) -> String {
    warnings.iter().map(|warning| format!("\nwarning: {warning}")).collect()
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
        write!(f, "{}{}", Spot(&self.path, self.line, &self.element), printable(&self.message))
    }
}

struct Spot<'a>(&'a PathBuf, Option<usize>, &'a str);

impl Display for Spot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let line = self.1.map_or(String::new(), |line| format!(":{line}"));
        let (path, element) = (printable(&self.0.to_string_lossy()), printable(self.2));
        write!(f, "{path}{line}: {element}{}", if element.is_empty() { "" } else { ": " })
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
        Error::File { path, line, element, message: message.to_string(), warnings: Vec::new() }
    }
}

/// The warnings so far. Clones share them.
#[derive(Clone, Default)]
pub(crate) struct Report {
    warnings: Rc<RefCell<Vec<Warning>>>,
    of_text: Rc<RefCell<HashSet<TextWarning>>>,
}

impl Report {
    pub fn warn(&self, Place { path, line, element }: Place, message: impl Display) {
        self.warnings.borrow_mut().push(Warning { path, line, element, message: message.to_string() });
    }

    /// A file that is read again is not warned of again.
    pub fn warn_of_text(&self, warnings: &[TextWarning]) {
        for warning in warnings.iter().filter(|&warning| self.of_text.borrow_mut().insert(warning.clone())) {
            self.warn(Place { line: Some(warning.line), ..Place::file(warning.path.clone()) }, &warning.message);
        }
    }

    /// Takes the warnings that `read` lists.
    pub fn about_text<T>(&self, read: impl FnOnce(&mut Vec<TextWarning>) -> T) -> T {
        let mut warnings = Vec::new();
        let outcome = read(&mut warnings);
        self.warn_of_text(&warnings);
        outcome
    }

    /// Adds the warnings so far to an error.
    pub fn explain(&self, error: Error) -> Error {
        let warnings = self.warnings.take();
        match error {
            Error::File { path, line, element, message, .. } => Error::File { path, line, element, message, warnings },
            Error::Scene(SceneError::File { path: Some(path), line, message, .. }) if !warnings.is_empty() => {
                Error::File { path, line: Some(line), element: String::new(), message, warnings }
            }
            error => error,
        }
    }

    pub fn finish(self, strict: bool) -> Result<Vec<Warning>, Error> {
        let warnings = self.warnings.take();
        if strict && !warnings.is_empty() { Err(Error::Strict(warnings)) } else { Ok(warnings) }
    }
}
