//! Saved environments.

use crate::error::Result;
use pyo3::prelude::*;
use std::path::PathBuf;

#[pyclass(frozen, module = "tumble._native")]
pub struct Snapshot(pub tumble::Snapshot);

#[pymethods]
impl Snapshot {
    #[new]
    fn new(py: Python, bytes: &[u8]) -> Result<Self> {
        Ok(Self(py.detach(|| tumble::Snapshot::from_bytes(bytes))?))
    }

    fn to_bytes(&self, py: Python) -> Result<Vec<u8>> {
        Ok(py.detach(|| self.0.to_bytes())?)
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(|cause| std::io::Error::other(cause.to_string()).into())
    }

    fn envs(&self) -> Vec<usize> {
        self.0.envs().to_vec()
    }
}
