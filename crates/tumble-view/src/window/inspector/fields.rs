//! The rows that the inspector is made of.

use crate::window::sizes::primitives;
use eframe::egui::{CollapsingHeader, ComboBox, DragValue, Grid, ScrollArea, TextEdit, Ui};
use tumble::glam::{EulerRot, Quat, Vec3};
use tumble::{Settings, Shape};

/// A row with a label. Returns what its contents do.
pub fn row<T>(ui: &mut Ui, label: &str, contents: impl FnOnce(&mut Ui) -> T) -> T {
    ui.label(label);
    let outcome = ui.horizontal(contents).inner;
    ui.end_row();
    outcome
}

/// `speed` is the change for each point that it is dragged.
pub fn field(ui: &mut Ui, value: &mut f32, speed: f32) -> bool {
    ui.add(DragValue::new(value).speed(speed).update_while_editing(false)).changed()
}

/// One that is not negative, and is dragged in proportion to its size.
pub fn magnitude(ui: &mut Ui, value: &mut f32) -> bool {
    field(ui, value, if *value > 0.0 { 0.01 * *value } else { 0.002 }) && {
        *value = value.max(0.0);
        true
    }
}

pub fn amount(ui: &mut Ui, label: &str, value: &mut f32) -> bool {
    row(ui, label, |ui| magnitude(ui, value))
}

pub fn vector(ui: &mut Ui, label: &str, value: Vec3, speed: f32) -> Option<Vec3> {
    // Adding zero rids a zero of its sign.
    let mut parts = (value + 0.0).to_array();
    let changes = row(ui, label, |ui| parts.each_mut().map(|part| field(ui, part, speed)));
    changes.contains(&true).then_some(parts.into())
}

pub fn in_degrees(ui: &mut Ui, label: &str, radians: Vec3) -> Option<Vec3> {
    vector(ui, label, radians.map(f32::to_degrees), 0.5).map(|degrees| degrees.map(f32::to_radians))
}

/// About X, then Y, then Z of the outer frame.
pub fn rotation(ui: &mut Ui, label: &str, value: Quat) -> Option<Quat> {
    let angles = in_degrees(ui, label, value.normalize().to_euler(EulerRot::XYZEx).into())?;
    Some(Quat::from_euler(EulerRot::XYZEx, angles.x, angles.y, angles.z))
}

pub fn flag(ui: &mut Ui, label: &str, value: &mut bool) -> bool {
    row(ui, label, |ui| ui.checkbox(value, "").changed())
}

/// An amount that may be left unset. It starts from `usual` when it is set.
pub fn optional(ui: &mut Ui, label: &str, value: &mut Option<f32>, usual: f32) {
    row(ui, label, |ui| {
        let mut is_set = value.is_some();
        ui.checkbox(&mut is_set, "");
        *value = is_set.then_some(value.unwrap_or(usual));
        value.as_mut().map(|own| magnitude(ui, own))
    });
}

/// It takes the text when the typing ends. An empty one is no name.
pub fn name(ui: &mut Ui, value: &mut Option<String>) {
    row(ui, "Name", |ui| {
        let id = ui.scope_id().with("name");
        let mut text = ui.data_mut(|data| data.remove_temp::<String>(id)).or(value.clone()).unwrap_or_default();
        let response = ui.add(TextEdit::singleline(&mut text).desired_width(170.0));
        if response.lost_focus() {
            *value = Some(text).filter(|own| !own.is_empty());
        } else if response.has_focus() {
            ui.data_mut(|data| data.insert_temp(id, text));
        }
    });
}

/// A list that drops down. Returns what is chosen from it.
pub fn choice<T>(ui: &mut Ui, id: &str, shown: &str, all: impl IntoIterator<Item = (String, T)>) -> Option<T> {
    let list = ComboBox::from_id_salt(id).selected_text(shown).height(400.0).show_ui(ui, |ui| {
        all.into_iter().filter(|(label, _)| ui.selectable_label(label == shown, label).clicked()).last()
    });
    list.inner.flatten().map(|(_, own)| own)
}

/// A button with a menu. Returns what is chosen from it.
pub fn menu<T>(ui: &mut Ui, label: &str, all: impl IntoIterator<Item = (String, T)>) -> Option<T> {
    let list = ui.menu_button(label, |ui| {
        let area = ScrollArea::vertical().max_height(400.0);
        area.show(ui, |ui| all.into_iter().filter(|(label, _)| ui.button(label).clicked()).last()).inner
    });
    list.inner.flatten().map(|(_, own)| own)
}

pub fn choose_primitive(ui: &mut Ui, label: &str, reach: f32, settings: &Settings) -> Option<Shape> {
    // To one figure, so that its sizes read well.
    let unit = 10f32.powf(reach.log10().floor());
    menu(
        ui,
        label,
        primitives((reach / unit).round() * unit, settings.planar).into_iter().map(|own| (own.name().into(), own)),
    )
}

pub fn grid<T>(ui: &mut Ui, id: &str, contents: impl FnOnce(&mut Ui) -> T) -> T {
    Grid::new(id).num_columns(2).min_col_width(105.0).show(ui, contents).inner
}

/// Rows under a title, which folds them away.
pub fn section<T>(ui: &mut Ui, title: &str, starts_open: bool, contents: impl FnOnce(&mut Ui) -> T) -> Option<T> {
    CollapsingHeader::new(title)
        .default_open(starts_open)
        .show_unindented(ui, |ui| grid(ui, title, contents))
        .body_returned
}
