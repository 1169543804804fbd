//! A checked scene. It crosses to and from Python as the text of a scene file.

use crate::error::Result;
use crate::items::one;
use crate::outline::{Outline, named};
use pyo3::prelude::*;
use tumble::glam::Quat;

#[pyclass(frozen, module = "tumble._native")]
pub struct Scene(pub tumble::Scene);

#[pymethods]
impl Scene {
    #[new]
    fn new(py: Python, text: &str) -> Result<Self> {
        Ok(Self(py.detach(|| tumble::Scene::from_toml(text))?))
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

    fn named(&self) -> Self {
        Self(named(&self.0))
    }

    fn equals(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    fn without(&self, kind: &str, place: usize) -> Result<Self> {
        let mut scene = named(&self.0);
        match kind {
            "body" => scene.remove_body(one(&scene, place)?)?,
            "collider" => scene.remove_collider(one(&scene, place)?)?,
            _ => scene.remove_joint(one(&scene, place)?)?,
        }
        Ok(Self(scene))
    }

    fn with_assembly(&self, name: &str, contents: &Self, position: [f32; 3], rotation: [f32; 4]) -> Result<Self> {
        let mut scene = self.0.clone();
        scene.add_assembly(name, &named(&contents.0), position.into(), Quat::from_array(rotation))?;
        scene.validate()?;
        Ok(Self(scene))
    }
}
