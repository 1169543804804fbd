//! One frame of the viewer: the bars and panels around the picture.

use super::edit::Edit;
use super::handles::Handles;
use super::overlays::{self, Overlays};
use super::session::Session;
use super::tree::{Selection, Tree};
use super::viewport::Viewport;
use super::{Viewer, inspector, joints};
use crate::Error;
use crate::canvas::texture;
use eframe::egui::{self, CentralPanel, Color32, DragValue, Key, Modifiers, Panel, Rect, Sense, TextureId, Ui};
use eframe::egui_wgpu::RenderState;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use tumble::{PassTime, Simulation, wgpu};

/// In seconds: how often the speed and the passes' times are renewed.
const REPORT_INTERVAL: f64 = 0.5;

/// All of the viewer but its window.
pub struct Studio {
    pub session: Session,
    pub viewport: Viewport,
    pub overlays: Overlays,
    pub handles: Handles,
    pub selection: Option<Selection>,
    pub save_path: String,
    /// What went wrong last.
    pub problem: Option<String>,
    pub lens: Option<super::lens::Lens>,
    tree: Tree,
    picture: Option<wgpu::TextureView>,
    passes: Option<Vec<PassTime>>,
    /// The last frame's time, and time that is being saved up for a timed step.
    last_frame: Option<f64>,
    saved_up: Duration,
    /// When the speed was last measured, in real and in simulated time; and that speed.
    measured: (f64, f64),
    speed: f64,
}

impl Studio {
    pub fn new(sim: Simulation, viewer: Viewer) -> Result<Self, Error> {
        let tree = Tree::of(&viewer.scene);
        let mut session = Session::new(sim, viewer.scene, viewer.keyframe)?;
        session.paused = viewer.paused;
        Ok(Self {
            session,
            viewport: Viewport::new(),
            overlays: Overlays::default(),
            handles: Handles::default(),
            selection: None,
            save_path: viewer.save_path.display().to_string(),
            problem: None,
            lens: None,
            tree,
            picture: None,
            passes: None,
            last_frame: None,
            saved_up: Duration::ZERO,
            measured: (0.0, 0.0),
            speed: 1.0,
        })
    }

    /// `share` makes a new texture known to egui.
    pub fn frame(&mut self, ui: &mut Ui, share: &mut dyn FnMut(&wgpu::TextureView, bool) -> TextureId) {
        let outcome = self.advance(ui.input(|input| input.time));
        self.note(outcome);
        Panel::top("controls").show(ui, |ui| ui.horizontal_wrapped(|ui| self.controls(ui)));
        Panel::bottom("status").show(ui, |ui| ui.horizontal(|ui| self.status(ui)));
        Panel::left("scene").default_size(300.0).show(ui, |ui| self.sidebar(ui));
        Panel::right("inspector").default_size(320.0).show(ui, |ui| {
            egui::ScrollArea::both().auto_shrink(false).show(ui, |ui| match self.selection.clone() {
                Some(selection) => {
                    let edits = inspector::show(ui, &mut self.session, &selection);
                    self.apply(edits);
                }
                None => drop(ui.label("Click a body, or choose from the list.")),
            })
        });
        CentralPanel::no_frame().show(ui, |ui| {
            let edits = self.picture(ui, share);
            self.apply(edits);
        });
        if !self.session.paused {
            ui.ctx().request_repaint();
        }
    }

    fn note<T>(&mut self, outcome: Result<T, impl ToString>) -> Option<T> {
        outcome.map_err(|cause| self.problem = Some(cause.to_string())).ok()
    }

    fn apply(&mut self, edits: Result<Vec<Edit>, impl ToString>) {
        for edit in self.note(edits).unwrap_or_default() {
            self.problem = self.session.apply(&edit).err().map(|cause| cause.to_string());
        }
    }

    fn advance(&mut self, now: f64) -> Result<(), Error> {
        let mut elapsed = Duration::from_secs_f64((now - self.last_frame.unwrap_or(now)).max(0.0));
        // A paused window draws no frames, and that time is not owed.
        self.last_frame = (!self.session.paused).then_some(now);
        if self.session.paused {
            self.measured = (now, self.session.seconds());
        } else if now - self.measured.0 >= REPORT_INTERVAL {
            elapsed += std::mem::take(&mut self.saved_up);
            if self.passes.is_some() {
                let Some(passes) = self.session.profile(&mut elapsed).inspect_err(|_| self.passes = None)? else {
                    self.saved_up = elapsed;
                    return Ok(());
                };
                self.passes = Some(passes);
            }
            self.speed = (self.session.seconds() - self.measured.1).max(0.0) / (now - self.measured.0);
            self.measured = (now, self.session.seconds());
        }
        Ok(self.session.advance(elapsed).inspect_err(|_| self.session.paused = true)?)
    }

    fn controls(&mut self, ui: &mut Ui) {
        let is_typing = ui.ctx().text_edit_focused();
        let action = |ui: &mut Ui, label: &str, modifiers, key: Key| {
            let keys = ui.ctx().format_shortcut(&egui::KeyboardShortcut::new(modifiers, key));
            let is_pressed =
                (!is_typing || modifiers != Modifiers::NONE) && ui.input_mut(|input| input.consume_key(modifiers, key));
            ui.button(label).on_hover_text(keys).clicked() || is_pressed
        };
        self.session.paused ^=
            action(ui, if self.session.paused { "Run" } else { "Pause" }, Modifiers::NONE, Key::Space);
        if action(ui, "Step", Modifiers::NONE, Key::Period) {
            let outcome = self.session.step();
            self.note(outcome);
        }
        if action(ui, "Reset", Modifiers::NONE, Key::R) {
            self.problem = self.session.reset().err().map(|cause| cause.to_string());
        }
        if action(ui, "Frame", Modifiers::NONE, Key::F) {
            self.viewport.frame_scene();
        }
        if let last @ 1.. = self.session.sim.env_count() - 1 {
            ui.separator();
            ui.add(DragValue::new(&mut self.session.env).range(0..=last).speed(0.1).prefix("Environment "));
            if ui.checkbox(&mut self.viewport.shows_all, "Show all").changed() {
                self.viewport.frame_scene();
            }
        }
        ui.separator();
        ui.label("Handles:");
        self.handles.choose(ui);
        ui.separator();
        if action(ui, if self.session.has_unsaved_edits { "Save*" } else { "Save" }, Modifiers::COMMAND, Key::S) {
            self.problem = self.session.save(Path::new(&self.save_path)).err();
        }
        ui.text_edit_singleline(&mut self.save_path);
    }

    fn status(&mut self, ui: &mut Ui) {
        let pace = if self.session.paused { "paused".into() } else { format!("{:.2} × real time", self.speed) };
        ui.monospace(format!("{:9.3} s  {pace}", self.session.seconds()));
        if let Some(fault) = self.session.status.and_then(|status| status.fault) {
            ui.colored_label(Color32::LIGHT_RED, format!("Frozen: {fault}"));
        }
        self.problem.iter().for_each(|problem| drop(ui.colored_label(Color32::LIGHT_RED, problem)));
    }

    fn sidebar(&mut self, ui: &mut Ui) {
        egui::CollapsingHeader::new("Overlays").default_open(true).show(ui, |ui| {
            self.overlays.choose(ui);
            ui.checkbox(&mut self.viewport.renderer.bare, "Colliders only");
        });
        let timing = ui.collapsing("Time of each pass", |ui| {
            for pass in self.passes.get_or_insert_default() {
                ui.monospace(format!("{:8.3} ms  {}", 1e3 * pass.time.as_secs_f64(), pass.label));
            }
        });
        self.passes = self.passes.take().filter(|_| timing.body_returned.is_some());
        let sliders = egui::CollapsingHeader::new("Joints").default_open(!self.session.scene.actuators.is_empty());
        if let Some(edits) = sliders.show(ui, |ui| joints::show(ui, &mut self.session)).body_returned {
            self.apply(edits);
        }
        ui.separator();
        self.tree.show(ui, &self.session.scene, &mut self.selection);
    }

    fn picture(
        &mut self,
        ui: &mut Ui,
        share: &mut dyn FnMut(&wgpu::TextureView, bool) -> TextureId,
    ) -> Result<Vec<Edit>, Error> {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        let gpu = self.session.sim.gpu().clone();
        let longest = gpu.device().limits().max_texture_dimension_2d;
        let size = [rect.width(), rect.height()].map(|side| ((side * ui.pixels_per_point()) as u32).clamp(1, longest));
        let kept = self.picture.take().filter(|own| [own.texture().width(), own.texture().height()] == size);
        let (format, usage) = (wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::TEXTURE_BINDING);
        let is_new = kept.is_none();
        let target = self
            .picture
            .insert(kept.map_or_else(|| gpu.catching(|| texture(gpu.device(), size, format, 1, usage)), Ok)?);
        let id = share(target, is_new);
        self.lens = self.viewport.draw(&mut self.session, target, rect)?;
        let Some(lens) = &self.lens else { return Ok(Vec::new()) };
        ui.painter().image(id, rect, Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0)), Color32::WHITE);

        let mut edits =
            Vec::from_iter(self.viewport.respond((ui, &response, lens), &mut self.session, &mut self.selection)?);
        if !self.viewport.shows_all {
            self.overlays.draw(ui.painter(), lens, &mut self.session)?;
            if let Some(selection) = &self.selection {
                let colliders = selection.colliders(&self.session.scene);
                overlays::draw_boxes(ui.painter(), lens, &mut self.session, &colliders, Color32::YELLOW)?;
                edits.extend(self.handles.show(ui, lens, &mut self.session, selection)?);
            }
        }
        Ok(edits)
    }
}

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
        if context.input(|input| input.viewport().close_requested()) && session.has_unsaved_edits && !self.discards {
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
            if discard || !session.has_unsaved_edits {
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
