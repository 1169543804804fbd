//! The buttons above the picture, and their keys.

use super::history::Way;
use super::inspector::{Request, choose_primitive};
use super::structure::Change;
use super::studio::Studio;
use eframe::egui::{Button, DragValue, Key, KeyboardShortcut, Modifiers, Ui};

const SLOWEST: f32 = 0.01;
/// A new part's reach, in distances from the camera to its target.
const NEW_PART: f32 = 0.08;

/// A field that is being typed in keeps all keys but that for saving.
fn is_pressed(ui: &Ui, (modifiers, key): (Modifiers, Key)) -> bool {
    let listens = ui.is_enabled() && (key == Key::S || !ui.ctx().text_edit_focused());
    listens && ui.input_mut(|input| input.consume_key(modifiers, key))
}

/// A button and its key.
fn action(ui: &mut Ui, label: &str, is_possible: bool, keys: (Modifiers, Key)) -> bool {
    let hint = ui.ctx().format_shortcut(&KeyboardShortcut::new(keys.0, keys.1));
    ui.add_enabled(is_possible, Button::new(label)).on_hover_text(hint).clicked()
        || (is_possible && is_pressed(ui, keys))
}

impl Studio {
    pub fn toolbar(&mut self, ui: &mut Ui, requests: &mut Vec<Request>) {
        ui.horizontal_wrapped(|ui| self.running(ui, requests));
        ui.horizontal_wrapped(|ui| self.authoring(ui, requests));
    }

    fn running(&mut self, ui: &mut Ui, requests: &mut Vec<Request>) {
        let plain = |ui: &mut Ui, label, key| action(ui, label, true, (Modifiers::NONE, key));
        self.session.paused ^= plain(ui, if self.session.paused { "Run" } else { "Pause" }, Key::Space);
        if plain(ui, "Step", Key::Period) {
            let outcome = self.session.step();
            self.note(outcome);
        }
        requests.extend(plain(ui, "Reset", Key::R).then_some(Request::Reset));
        requests.extend(plain(ui, "Frame", Key::F).then_some(Request::Frame));
        let pace = DragValue::new(&mut self.session.pace).range(SLOWEST..=1.0).speed(0.005).update_while_editing(false);
        ui.add(pace.prefix("Pace ")).on_hover_text("Under 1, it runs in slow motion");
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
    }

    fn authoring(&mut self, ui: &mut Ui, requests: &mut Vec<Request>) {
        if action(ui, "Open a model", true, (Modifiers::COMMAND, Key::O)) {
            self.browser = Some(Default::default());
        }
        let (settings, shot) = (&self.session.scene.settings, self.lens.map(|lens| lens.shot));
        let (middle, distance) = shot.map_or((Default::default(), 1.0), |own| (own.target, own.distance));
        if let Some(shape) = choose_primitive(ui, "Add a part", NEW_PART * distance, settings) {
            requests.push(Change::AddPart(shape, middle.with_z(if settings.planar { 0.0 } else { middle.z })).into());
        }
        let removable = self.selection.clone().filter(|own| own.is_removable());
        if action(ui, "Delete", removable.is_some(), (Modifiers::NONE, Key::Delete)) {
            requests.extend(removable.map(|own| Change::Remove(own).into()));
        }
        // First, or undo would take these keys too.
        requests
            .extend(is_pressed(ui, (Modifiers::COMMAND | Modifiers::SHIFT, Key::Z)).then_some(Request::Go(Way::Forth)));
        for (label, way, key) in [("Undo", Way::Back, Key::Z), ("Redo", Way::Forth, Key::Y)] {
            let is_possible = self.session.history.nearest(way).is_some();
            requests.extend(action(ui, label, is_possible, (Modifiers::COMMAND, key)).then_some(Request::Go(way)));
        }
        ui.separator();
        let label = if self.session.history.is_saved() { "Save" } else { "Save*" };
        requests.extend(action(ui, label, true, (Modifiers::COMMAND, Key::S)).then_some(Request::Save));
        ui.text_edit_singleline(&mut self.save_path);
    }
}
