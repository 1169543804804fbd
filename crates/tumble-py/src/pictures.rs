//! Environments as pixels.

use crate::error::{Result, invalid};
use crate::items::one;
use crate::waiting::Signals;
use crate::writes::Address;
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use tumble::Simulation;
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
