//! The viewer in its window.

use super::studio::Studio;
use eframe::egui::{self, TextureId, Ui};
use eframe::egui_wgpu::RenderState;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use tumble::wgpu;

pub struct App {
    studio: Studio,
    render: RenderState,
    texture: Option<TextureId>,
    /// The first error of the device, which would otherwise be a panic.
    failure: Arc<OnceLock<String>>,
    /// Whether the window was asked to close with edits unsaved, and whether they may be lost.
    asks_to_save: bool,
    discards: bool,
}

impl App {
    pub fn new(studio: Studio, render: RenderState, failure: Arc<OnceLock<String>>) -> Self {
        Self { studio, render, texture: None, failure, asks_to_save: false, discards: false }
    }

    fn guard_edits(&mut self, context: &egui::Context) {
        let Studio { session, save_path, problem, .. } = &mut self.studio;
        if context.input(|input| input.viewport().close_requested()) && !session.history.is_saved() && !self.discards {
            context.send_viewport_cmd(egui::ViewportCommand::CancelClose);
            self.asks_to_save = true;
        }
        if !self.asks_to_save {
            return;
        }
        egui::Modal::new(egui::Id::unique("unsaved")).show(context, |ui| {
            ui.label(format!("Save the edits to {save_path}?"));
            let [save, discard, cancel] =
                ui.horizontal(|ui| ["Save", "Discard", "Cancel"].map(|label| ui.button(label).clicked())).inner;
            if save {
                *problem = session.save(Path::new(save_path)).err();
            }
            (self.discards, self.asks_to_save) = (discard, !(save || discard || cancel));
            if discard || session.history.is_saved() {
                context.send_viewport_cmd(egui::ViewportCommand::Close);
            }
        });
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let Self { studio, render, texture, .. } = self;
        studio.frame(ui, &mut |view, is_new| {
            let (mut renderer, filter) = (render.renderer.write(), wgpu::FilterMode::Nearest);
            let id = *texture.get_or_insert_with(|| renderer.register_native_texture(&render.device, view, filter));
            if is_new {
                renderer.update_egui_texture_from_wgpu_texture(&render.device, view, filter, id);
            }
            id
        });
        studio.problem =
            self.failure.get().map(|cause| format!("the device failed: {cause}")).or(studio.problem.take());
        self.guard_edits(&ui.ctx().clone());
    }
}
