//! A checked scene. It crosses to and from Python as the text or the tables of a scene file.

use crate::error::Result;
use crate::outline::{Outline, named};
use crate::readouts::{Item, site};
use crate::tables::{self, Shapes};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use tumble::glam::Quat;
use tumble::internal::library;

#[pyclass(frozen, module = "tumble._native")]
pub struct Scene(pub tumble::Scene);

#[pymethods]
impl Scene {
    #[new]
    fn new(py: Python, text: &str) -> Result<Self> {
        Ok(Self(py.detach(|| tumble::Scene::from_toml(text))?))
    }

    #[staticmethod]
    fn from_tables(tables: &Bound<PyDict>, shapes: Shapes) -> Result<Self> {
        tables::to_scene(tables, shapes).map(Self)
    }

    /// All its bodies, colliders and joints have names there.
    fn tables(&self, py: Python) -> Result<(Py<PyAny>, Shapes)> {
        tables::to_python(py, py.detach(|| library::write(&named(&self.0))))
    }

    fn text(&self, py: Python) -> Result<String> {
        Ok(py.detach(|| self.0.to_toml())?)
    }

    fn save(&self, py: Python, path: std::path::PathBuf) -> Result<()> {
        Ok(py.detach(|| self.0.save(path))?)
    }

    fn outline(&self) -> Outline {
        Outline::of(&self.0)
    }

    /// Each body's pose and velocity, as the scene has them.
    fn starts(&self) -> Vec<f32> {
        let numbers = |body: &tumble::Body| {
            let (pose, motion) = (body.rotation.to_array(), [body.linear_velocity, body.angular_velocity]);
            [&body.position.to_array()[..], &pose, bytemuck::cast_slice(&motion)].concat()
        };
        self.0.bodies().flat_map(|(_, body)| numbers(body)).collect()
    }

    fn equals(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    fn scaled(&self, py: Python, factor: f32) -> Result<Self> {
        Ok(Self(py.detach(|| self.0.scaled(factor))?))
    }

    /// A copy with another scene attached, and the warnings.
    fn with_attached(&self, name: &str, contents: &Self, frame: Item) -> Result<(Self, Vec<String>)> {
        let mut scene = self.0.clone();
        let placed = scene.attach(name, &named(&contents.0), &site(&self.0, Some(frame))?)?;
        Ok((Self(scene), placed.warnings))
    }

    /// Places it in a scene that has only settings and floors, and stands in for one that may have other items too.
    /// Returns what was placed, with the settings that it adopted, and the warnings.
    fn placed_in(
        &self,
        host: &Self,
        has_items: bool,
        name: &str,
        position: [f32; 3],
        rotation: [f32; 4],
    ) -> Result<(Self, Vec<String>)> {
        let mut scene = host.0.clone();
        let floors = Vec::from_iter(scene.colliders().map(|(handle, ..)| handle));
        let stand_in = has_items.then(|| scene.add_body(tumble::Body::fixed()));
        let placed = scene.add_assembly(name, &named(&self.0), position.into(), Quat::from_array(rotation))?;
        stand_in.map_or(Ok(()), |body| scene.remove_body(body))?;
        floors.into_iter().try_for_each(|floor| scene.remove_collider(floor))?;
        scene.validate()?;
        Ok((Self(scene), placed.warnings))
    }
}
