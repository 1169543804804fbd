//! What the window shows while another thread builds its simulation.

use super::Viewer;
use super::app::{App, Studio};
use crate::Error;
use eframe::egui::{CentralPanel, ProgressBar, Ui, ViewportCommand};
use eframe::egui_wgpu::RenderState;
use std::sync::{Arc, OnceLock, mpsc};
use tumble::{Gpu, Progress, Simulation, wgpu};

enum News {
    Progress(Progress),
    Built(Result<Simulation, tumble::Error>, Box<Viewer>),
}

pub struct Loading<'a> {
    news: mpsc::Receiver<News>,
    progress: Option<Progress>,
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
        let (gpu, window) = (Gpu::from_device(render.device.clone(), render.queue.clone())?, context.egui_ctx.clone());
        let (sender, news) = mpsc::channel();
        let build = move || {
            let tell = |news| {
                drop(sender.send(news));
                window.request_repaint();
            };
            let builder = Simulation::builder(&viewer.scene, viewer.envs);
            let sim = builder.on_progress(|progress| tell(News::Progress(progress))).build(&gpu);
            tell(News::Built(sim, Box::new(viewer)));
        };
        std::thread::Builder::new().spawn(build).map_err(|cause| Error::Window(cause.to_string()))?;
        Ok(Self { news, progress: None, render, failure, app: None, refusal })
    }
}

impl eframe::App for Loading<'_> {
    fn ui(&mut self, ui: &mut Ui, frame: &mut eframe::Frame) {
        for news in self.news.try_iter() {
            match news {
                News::Progress(progress) => self.progress = Some(progress),
                News::Built(sim, viewer) => match sim.map_err(Error::from).and_then(|sim| Studio::new(sim, *viewer)) {
                    Ok(studio) => self.app = Some(App::new(studio, self.render.clone(), self.failure.clone())),
                    Err(error) => {
                        *self.refusal = Some(error);
                        ui.ctx().send_viewport_cmd(ViewportCommand::Close);
                    }
                },
            }
        }
        if let Some(app) = &mut self.app {
            return app.ui(ui, frame);
        }
        CentralPanel::default().show(ui, |ui| {
            let text = self.progress.map(|own| format!("Compiling kernels: {} of {}", own.done, own.total));
            ui.add_space(0.5 * ui.available_height());
            ui.add(ProgressBar::new(self.progress.map_or(0.0, Progress::fraction)).text(text.unwrap_or_default()));
        });
    }
}
