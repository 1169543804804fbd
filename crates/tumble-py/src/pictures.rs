//! Environments as pixels.

use crate::error::{Result, choose, invalid};
use crate::items::one;
use crate::queries::ask;
use crate::waiting::Signals;
use crate::writes::Address;
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use tumble::{Output, Query, Shot, Simulation};
use tumble_view::{Error, Renderer};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Camera {
    width: u32,
    height: u32,
    follow: Option<usize>,
    target: Option<[f32; 3]>,
    distance: Option<f32>,
    azimuth: Option<f32>,
    elevation: Option<f32>,
    field_of_view: Option<f32>,
}

/// One picture after another.
pub fn render(renderer: &mut Renderer, sim: &mut Simulation, at: &Address, given: &Camera) -> Result<Vec<u8>> {
    let (scene, mut camera) = (at.group(sim)?.scene(), tumble_view::Camera::new(given.width, given.height));
    camera.follow = given.follow.map(|place| one(scene, place)).transpose()?;
    (camera.target, camera.distance) = (given.target.map(Into::into), given.distance);
    (camera.azimuth, camera.elevation, camera.field_of_view) = (given.azimuth, given.elevation, given.field_of_view);
    // The renderer makes submits of its own.
    sim.hold_submits(false)?;
    let (mut pixels, mut signals) = (Vec::new(), Signals::new());
    for env in at.envs.clone().unwrap_or_else(|| (0..sim.env_count()).collect()) {
        signals.check()?;
        let picture = renderer.render(sim, env..env + 1, &camera).map_err(|error| match error {
            Error::Simulation(cause) => cause.into(),
            other => invalid(other),
        })?;
        pixels.try_reserve(picture.len()).map_err(|cause| PyMemoryError::new_err(cause.to_string()))?;
        pixels.extend(picture);
    }
    Ok(pixels)
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Wanted {
    camera: usize,
    size: [u32; 2],
    outputs: Vec<String>,
    shadows: bool,
}

impl Wanted {
    /// The bytes of each output, for all the environments. Colours lose their fourth byte.
    pub fn arrays<'py>(&self, py: Python<'py>, pixels: &[u32]) -> Result<Vec<Bound<'py, PyByteArray>>> {
        let (area, count) = ((self.size[0] * self.size[1]) as usize, self.outputs.len());
        let array = |(place, output): (usize, &String)| {
            let width = if output == "rgb" { 3 } else { 4 };
            PyByteArray::new_with(py, pixels.len() / count * width, |bytes| {
                for (image, to) in pixels.chunks(area).skip(place).step_by(count).zip(bytes.chunks_mut(area * width)) {
                    if width == 4 {
                        to.copy_from_slice(bytemuck::cast_slice(image));
                        continue;
                    }
                    for (to, pixel) in to.as_chunks_mut().0.iter_mut().zip(image) {
                        let [red, green, blue, _] = pixel.to_le_bytes();
                        *to = [red, green, blue];
                    }
                }
                Ok(())
            })
        };
        Ok(self.outputs.iter().enumerate().map(array).collect::<PyResult<_>>()?)
    }
}

/// What one of the scene's cameras sees.
pub fn images(sim: &mut Simulation, at: &Address, wanted: &Wanted) -> Result<tumble::Answer<u32>> {
    let known = [("rgb", Output::Rgb), ("depth", Output::Depth), ("segmentation", Output::Segmentation)];
    let outputs = wanted.outputs.iter().map(|own| choose("outputs", own, &known)).collect::<Result<Vec<_>>>()?;
    ask(sim, at, &Query::images(Shot::new(wanted.camera, wanted.size).outputs(outputs).shadows(wanted.shadows)))
}
