//! Tumble's errors as Python's exceptions.

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use tumble::SceneError;

pyo3::create_exception!(
    tumble,
    DeviceError,
    PyRuntimeError,
    "There is no adapter, something does not fit the device, or the device failed."
);

pub struct Failure(PyErr);

pub type Result<T> = std::result::Result<T, Failure>;

pub fn invalid(message: impl ToString) -> Failure {
    Failure(PyValueError::new_err(message.to_string()))
}

/// The value that goes with a word.
pub fn choose<T: Clone>(what: &str, word: &str, choices: &[(&str, T)]) -> Result<T> {
    let refusal = || {
        let words = Vec::from_iter(choices.iter().map(|(known, _)| known));
        invalid(format!("{what} is {word:?}; it must be one of {words:?}"))
    };
    choices.iter().find(|(known, _)| *known == word).map(|(_, value)| value.clone()).ok_or_else(refusal)
}

/// Advice to call `observe` must name its argument as Python does.
fn with_python_observations(error: &tumble::Error) -> String {
    let respell = |text: String, (word, own)| text.replace(&format!("Observation::{own:?}"), &format!("{word:?}"));
    crate::simulation::OBSERVATIONS.into_iter().fold(error.to_string(), respell)
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<SceneError> for Failure {
    fn from(error: SceneError) -> Self {
        match &error {
            SceneError::Io { cause, .. } => Self(std::io::Error::new(cause.kind(), error.to_string()).into()),
            // Tables have no lines.
            SceneError::File { path: None, line: 0, message, .. } => invalid(message),
            _ => invalid(error),
        }
    }
}

impl From<tumble::Error> for Failure {
    fn from(error: tumble::Error) -> Self {
        use tumble::Error::*;
        match error {
            Scene(cause) => cause.into(),
            Invalid { field: "its subject" | "its last step", .. } => invalid(with_python_observations(&error)),
            NoAdapter | Limit { .. } | Device(_) => Self(DeviceError::new_err(error.to_string())),
            _ => invalid(error),
        }
    }
}
