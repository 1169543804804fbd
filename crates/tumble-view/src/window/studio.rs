//! One frame of the viewer: the panels around the picture, and what they ask for.

use super::browser::{Answer, Browser};
use super::handles::Handles;
use super::inspector::{Inspector, Request};
use super::lens::Lens;
use super::models::Opened;
use super::overlays::{Overlays, draw_axes};
use super::plots::Plots;
use super::selection::Selection;
use super::session::Session;
use super::task::{POLL, Task};
use super::tree::Tree;
use super::viewport::Viewport;
use super::{Viewer, outlines, sliders};
use crate::Error;
use crate::canvas::texture;
use eframe::egui::{self, CentralPanel, Color32, Panel, Rect, Sense, TextureId, Ui};
use std::path::{Path, PathBuf};
use std::time::Duration;
use tumble::{Model, PassTime, Simulation, wgpu};

/// In seconds: how often the speed and the passes' times are renewed.
const REPORT_INTERVAL: f64 = 0.5;

/// Makes a texture known to egui, and is told whether it is new.
type Share<'a> = &'a mut dyn FnMut(&wgpu::TextureView, bool) -> TextureId;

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
    pub lens: Option<Lens>,
    pub tree: Tree,
    pub plots: Plots,
    pub browser: Option<Browser>,
    models: Vec<Opened>,
    reading: Option<Task<Opened>>,
    inspector: Inspector,
    /// Whether the inspector has room. That waits for a drag to end, or the picture would move under the pointer.
    inspects: bool,
    /// The number in the history of the scene that the tree lists.
    listed: Option<u64>,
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
        let mut session = Session::new(sim, viewer.scene, viewer.keyframe)?;
        session.paused = viewer.paused;
        let mut studio = Self {
            session,
            viewport: Viewport::new(),
            overlays: Overlays::default(),
            handles: Handles::default(),
            selection: None,
            save_path: viewer.save_path.display().to_string(),
            problem: None,
            lens: None,
            tree: Tree::default(),
            plots: Plots::default(),
            browser: None,
            models: Vec::new(),
            reading: None,
            inspector: Inspector::default(),
            inspects: false,
            listed: None,
            picture: None,
            passes: None,
            last_frame: None,
            saved_up: Duration::ZERO,
            measured: (0.0, 0.0),
            speed: 1.0,
        };
        for (name, model) in viewer.models {
            studio.list_model(Opened::new(name, model, &studio.session.scene.settings));
        }
        Ok(studio)
    }

    /// While it is, nothing runs and nothing can be edited.
    pub fn is_busy(&self) -> bool {
        self.session.rebuild.is_some() || self.reading.is_some()
    }

    pub fn frame(&mut self, ui: &mut Ui, share: Share) {
        let outcome = self.session.finish_rebuild(Duration::ZERO).and_then(|()| self.finish_reading(Duration::ZERO));
        self.note(outcome);
        let outcome = self.advance(ui.input(|input| input.time));
        self.note(outcome);
        self.catch_up();
        let (is_dragging, selected) = (ui.ctx().dragged_id().is_some(), self.selection.clone());
        self.inspects = if is_dragging { self.inspects } else { selected.is_some() };
        Panel::bottom("status").show(ui, |ui| ui.horizontal_wrapped(|ui| self.status(ui)));
        let mut requests = Vec::new();
        ui.add_enabled_ui(!self.is_busy(), |ui| {
            Panel::top("controls").show(ui, |ui| self.toolbar(ui, &mut requests));
            Panel::left("scene").default_size(240.0).show(ui, |ui| self.sidebar(ui, &mut requests));
            if self.inspects {
                Panel::right("inspector")
                    .default_size(340.0)
                    .show(ui, |ui| self.inspect(ui, selected.as_ref(), &mut requests));
            }
            if !self.plots.traces.is_empty() {
                Panel::bottom("plots")
                    .resizable(true)
                    .default_size(170.0)
                    .show(ui, |ui| self.plots.show(ui, &self.session));
            }
            let outcome = CentralPanel::no_frame().show(ui, |ui| self.picture(ui, share, &mut requests)).inner;
            self.note(outcome);
        });
        self.ask_for_model(ui.ctx(), &mut requests);
        let has_requests = !requests.is_empty();
        if has_requests && !self.is_busy() {
            self.problem = None;
            let outcome = self.grant(requests);
            self.note(outcome);
            self.catch_up();
        }
        self.session.history.is_open &= is_dragging;
        if self.is_busy() {
            ui.ctx().request_repaint_after(POLL);
        } else if !self.session.paused || has_requests || selected != self.selection {
            ui.ctx().request_repaint();
        }
    }

    pub fn note<T>(&mut self, outcome: Result<T, impl ToString>) -> Option<T> {
        outcome.map_err(|cause| self.problem = Some(cause.to_string())).ok()
    }

    /// Edits come first, since a field takes its text in the frame in which a button is pressed.
    fn grant(&mut self, requests: Vec<Request>) -> Result<(), Error> {
        let edit = |own: &Request| if let Request::Edit(edit) = own { Some(edit.clone()) } else { None };
        let edits = Vec::from_iter(requests.iter().filter_map(edit));
        if !edits.is_empty() {
            self.session.apply(&edits)?;
        }
        for request in requests {
            match request {
                Request::Plot(quantity) => self.plots.add(quantity),
                Request::Select(item) => self.session.made.item = Some(item),
                Request::Escort(escort) => self.viewport.set_escort(escort, &self.session.scene),
                Request::Frame => self.frame_selection(),
                _ if self.is_busy() => {}
                Request::Edit(_) => {}
                Request::Change(change) => self.session.change(change)?,
                Request::Go(way) => self.session.go(way)?,
                Request::Reset => self.session.reset()?,
                Request::Save => self.problem = self.session.save(Path::new(&self.save_path)).err(),
                Request::Open(path) => self.read_model(path)?,
            }
        }
        Ok(())
    }

    /// Brings the list and the selection up to date with the scene.
    fn catch_up(&mut self) {
        let Session { scene, history, made, .. } = &mut self.session;
        if self.listed.replace(history.number) != Some(history.number) {
            self.tree.renew(scene, &self.models);
            self.selection.take_if(|own| !own.exists(scene));
        }
        if let Some(item) = made.item.take() {
            self.tree.reveal(scene, &item);
            self.selection = Some(item);
        }
    }

    fn frame_selection(&mut self) {
        self.viewport.frame_scene();
        if let Some((model, node)) = self.selection.as_ref().and_then(Selection::in_model) {
            self.viewport.frame_box(self.models[model].bounds(node, &self.session.scene.settings));
        }
    }

    fn ask_for_model(&mut self, context: &egui::Context, requests: &mut Vec<Request>) {
        let dropped = context.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()));
        requests.extend(dropped.map(Request::Open));
        if let Some(answer) = self.browser.as_mut().and_then(|own| own.show(context)) {
            self.browser = None;
            if let Answer::Open(path) = answer {
                requests.push(Request::Open(path));
            }
        }
    }

    fn read_model(&mut self, path: PathBuf) -> Result<(), Error> {
        let (name, settings) =
            (path.file_stem().unwrap_or_default().to_string_lossy().into_owned(), self.session.scene.settings.clone());
        self.reading =
            Some(Task::start("Reading", move |_| Ok(Opened::new(name, Model::load_with_looks(path)?, &settings)))?);
        self.finish_reading(self.session.patience)
    }

    fn finish_reading(&mut self, patience: Duration) -> Result<(), Error> {
        Task::finish(&mut self.reading, patience).map(|opened| opened.into_iter().for_each(|own| self.list_model(own)))
    }

    fn list_model(&mut self, opened: Opened) {
        (self.selection, self.listed) = (Some(Selection::Model(self.models.len())), None);
        self.models.push(opened);
        self.frame_selection();
    }

    fn advance(&mut self, now: f64) -> Result<(), Error> {
        let mut elapsed = Duration::from_secs_f64((now - self.last_frame.unwrap_or(now)).max(0.0));
        // A paused window draws no frames, and that time is not owed.
        self.last_frame = (!self.session.paused).then_some(now);
        if self.is_busy() {
            self.last_frame = None;
            return Ok(());
        } else if self.session.paused {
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
        self.session.advance(elapsed).inspect_err(|_| self.session.paused = true)?;
        Ok(self.plots.sample(&mut self.session)?)
    }

    fn status(&mut self, ui: &mut Ui) {
        let pace = if self.session.paused { "paused".into() } else { format!("{:.2} × real time", self.speed) };
        ui.monospace(format!("{:9.3} s  {pace}", self.session.seconds()));
        let bar = self.session.rebuild.as_ref().map(Task::bar).or(self.reading.as_ref().map(Task::bar));
        bar.into_iter().for_each(|own| drop(ui.add(own.desired_width(320.0))));
        if let Some(fault) = self.session.status.and_then(|status| status.fault) {
            ui.colored_label(Color32::LIGHT_RED, format!("Frozen: {fault}"));
        }
        self.problem.iter().for_each(|problem| drop(ui.colored_label(Color32::LIGHT_RED, problem)));
    }

    fn sidebar(&mut self, ui: &mut Ui, requests: &mut Vec<Request>) {
        egui::CollapsingHeader::new("Overlays").default_open(true).show(ui, |ui| {
            self.overlays.choose(ui);
            ui.checkbox(&mut self.viewport.renderer.cast.bare, "Colliders only");
        });
        let timing = ui.collapsing("Time of each pass", |ui| {
            for pass in self.passes.get_or_insert_default() {
                ui.monospace(format!("{:8.3} ms  {}", 1e3 * pass.time.as_secs_f64(), pass.label));
            }
        });
        self.passes = self.passes.take().filter(|_| timing.body_returned.is_some());
        if sliders::axes(&self.session.scene).next().is_some() {
            let header = egui::CollapsingHeader::new("Joints").default_open(!self.session.scene.actuators.is_empty());
            let edits = header.show(ui, |ui| sliders::show(ui, &mut self.session)).body_returned.transpose();
            requests.extend(self.note(edits).into_iter().flatten().flatten().map(Request::Edit));
        }
        ui.separator();
        self.tree.show(ui, &mut self.selection);
    }

    /// It shows what was selected as the frame began, since a field that is left may still hold text for that.
    fn inspect(&mut self, ui: &mut Ui, selection: Option<&Selection>, requests: &mut Vec<Request>) {
        let shown = egui::ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            let Self { inspector, session, models, viewport, .. } = self;
            selection.map(|own| inspector.show(ui, session, (models, viewport.escort), own)).transpose()
        });
        requests.extend(self.note(shown.inner).into_iter().flatten().flatten());
    }

    fn picture(&mut self, ui: &mut Ui, share: Share, requests: &mut Vec<Request>) -> Result<(), Error> {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        let gpu = self.session.sim.gpu().clone();
        let longest = gpu.device().limits().max_texture_dimension_2d;
        let size = [rect.width(), rect.height()].map(|side| ((side * ui.pixels_per_point()) as u32).clamp(1, longest));
        let kept = self.picture.take().filter(|own| [own.texture().width(), own.texture().height()] == size);
        let (format, usage) = (wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::TEXTURE_BINDING);
        let (is_new, is_busy) = (kept.is_none(), self.is_busy());
        let target = self
            .picture
            .insert(kept.map_or_else(|| gpu.catching(|| texture(gpu.device(), size, format, 1, usage)), Ok)?);
        let id = share(target, is_new);
        // Drawing the same picture again would slow the task on a software adapter.
        if is_new || !is_busy {
            self.viewport.keep_up(&self.session, ui.ctx().dragged_id().is_some());
            self.lens = self.viewport.draw(&mut self.session, target, rect)?;
        }
        let Some(lens) = &self.lens else { return Ok(()) };
        let painter = ui.painter();
        painter.image(id, rect, Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0)), Color32::WHITE);
        if self.tree.rows.len() == 1 && self.session.scene.particle_sets().next().is_none() {
            let (hint, font) = ("Open a model, drop one here, or add a part.", egui::FontId::proportional(18.0));
            painter.text(rect.center(), egui::Align2::CENTER_CENTER, hint, font, Color32::DARK_GRAY);
        }

        let edit = self.viewport.respond((ui, &response, lens), &mut self.session, &mut self.selection)?;
        requests.extend(edit.map(Request::Edit));
        if self.viewport.shows_all {
            return Ok(());
        }
        match self.viewport.renderer.cast.only {
            Some(_) => draw_axes(painter, lens, self.viewport.renderer.carrier, 2.5),
            None => self.overlays.draw(painter, lens, &mut self.session)?,
        }
        let Some(selection) = &self.selection else { return Ok(()) };
        if let Some((model, node)) = selection.in_model() {
            for (node, color) in
                [(None, Color32::GRAY), (node, Color32::DARK_BLUE)].into_iter().skip(node.is_none().into())
            {
                for corners in self.models[model].outline(node, &self.session.scene.settings) {
                    outlines::closed(&corners).for_each(|line| lens.line(painter, line, (1.0, color)));
                }
            }
        }
        outlines::draw(painter, lens, &self.session, &selection.colliders(&self.session.scene))?;
        // Alone, a part cannot be seen to move.
        if self.viewport.renderer.cast.only.is_none() || !self.handles.moves_a_part(selection) {
            requests.extend(self.handles.show(ui, lens, &mut self.session, selection)?);
        }
        Ok(())
    }
}
