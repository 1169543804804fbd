//! Boxes that fall into a tank of water.

use std::time::Duration;
use tumble::glam::{Quat, Vec3, vec3};
use tumble::{Body, Collider, FixedStep, ParticleSet, ParticleSystem, Scene, SceneError, Simulation, catalogue, wgpu};
use tumble_view::{Camera, Renderer};
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

const TANK: Vec3 = vec3(1.2, 0.0, 0.6);

pub fn scene(spacing: f32) -> Result<Scene, SceneError> {
    let mut scene = Scene::new();
    for wall in catalogue::tank(TANK) {
        scene.add_collider(wall);
    }
    for (number, density) in [(0.0, 300.0), (1.0, 500.0), (2.0, 2000.0), (3.0, 400.0)] {
        let body = Body::dynamic().position(vec3(0.55 + 0.13 * number, 0.2 + 0.25 * number, 0.3));
        let cube = Collider::cuboid(0.08, 0.08, 0.08).density(density);
        scene.add_body(body.rotation(Quat::from_rotation_z(0.4 * number)).collider(cube));
    }
    let system = scene.add_particle_system(ParticleSystem::with_spacing(spacing));
    let (water, half) = (scene.add_particle_set(ParticleSet::fluid(system)), vec3(0.2, 0.3, 0.5 * TANK.z));
    scene.fill(water, Collider::cuboid(half.x, half.y, half.z).position(half))?;
    Ok(scene)
}

#[wasm_bindgen]
pub struct Demo {
    sim: Simulation,
    clock: FixedStep,
    renderer: Renderer,
    camera: Camera,
    surface: wgpu::Surface<'static>,
}

#[wasm_bindgen]
impl Demo {
    /// `spacing` is that of the water's particles, in metres.
    pub async fn start(canvas: HtmlCanvasElement, spacing: f32) -> Result<Demo, JsError> {
        let camera = Camera::new(canvas.width(), canvas.height()).target(0.5 * TANK + 0.25 * Vec3::Y).distance(1.9);
        let (gpu, surface) = crate::open_on(canvas).await?;
        let mut clock = FixedStep::new();
        clock.max_steps = 3;
        Ok(Self { sim: Simulation::new(&gpu, &scene(spacing)?, 1)?, clock, renderer: Renderer::new(), camera, surface })
    }

    /// Queues the steps that so many seconds hold, and a picture.
    pub fn frame(&mut self, seconds: f64, azimuth: f32) -> Result<(), JsError> {
        self.clock.advance(&mut self.sim, Duration::try_from_secs_f64(seconds)?)?;
        if let wgpu::CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() {
            let target = frame.texture.create_view(&Default::default());
            self.renderer.draw(&mut self.sim, 0..1, &self.camera.azimuth(azimuth), &target)?;
            self.sim.gpu().queue().present(frame);
        }
        Ok(())
    }

    /// Resolves when the GPU has caught up, so that a slow one is not given more and more frames.
    pub async fn finished(&mut self) -> Result<(), JsError> {
        Ok(self.sim.wait_async().await?)
    }

    pub fn reset(&mut self) -> Result<(), JsError> {
        Ok(self.sim.reset(..)?)
    }
}
