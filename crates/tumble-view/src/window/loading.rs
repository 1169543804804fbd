//! What the window shows while another thread builds its simulation.

use super::Viewer;
use super::app::App;
use super::studio::Studio;
use super::task::{POLL, Task};
use crate::Error;
use eframe::egui::{CentralPanel, Ui, ViewportCommand};
use eframe::egui_wgpu::RenderState;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use tumble::{Gpu, Simulation, wgpu};

pub struct Loading<'a> {
    task: Option<Task<Studio>>,
    render: RenderState,
    /// The first error of the device, which would otherwise be a panic.
    failure: Arc<OnceLock<String>>,
    app: Option<App>,
    /// Why the window has closed itself.
    refusal: &'a mut Option<Error>,
}

impl<'a> Loading<'a> {
    pub fn new(
        viewer: Viewer,
        context: &eframe::CreationContext,
        refusal: &'a mut Option<Error>,
    ) -> Result<Self, Error> {
        let render = context.wgpu_render_state.clone().ok_or(Error::Window("it has no device".into()))?;
        let failure = Arc::<OnceLock<String>>::default();
        let noted = failure.clone();
        render.device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| drop(noted.set(error.to_string()))));
        let gpu = Gpu::from_device(render.device.clone(), render.queue.clone())?;
        let task = Task::start("Building", move |report| {
            Studio::new(Simulation::builder(&viewer.scene, viewer.envs).on_progress(report).build(&gpu)?, viewer)
        })?;
        Ok(Self { task: Some(task), render, failure, app: None, refusal })
    }
}

impl eframe::App for Loading<'_> {
    fn ui(&mut self, ui: &mut Ui, frame: &mut eframe::Frame) {
        match Task::finish(&mut self.task, Duration::ZERO) {
            Ok(Some(studio)) => self.app = Some(App::new(studio, self.render.clone(), self.failure.clone())),
            Ok(None) => {}
            Err(error) => {
                *self.refusal = Some(error);
                ui.ctx().send_viewport_cmd(ViewportCommand::Close);
            }
        }
        if let Some(app) = &mut self.app {
            return app.ui(ui, frame);
        }
        CentralPanel::default().show(ui, |ui| {
            ui.add_space(0.5 * ui.available_height());
            self.task.iter().for_each(|task| drop(ui.add(task.bar())));
        });
        ui.ctx().request_repaint_after(POLL);
    }
}
