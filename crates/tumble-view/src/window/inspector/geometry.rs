//! The fields of a geometry.

use super::fields::{amount, choice, flag, grid, magnitude, rotation, row, section, vector};
use super::{Request, drag_speed};
use crate::window::edit::Edit;
use crate::window::session::Session;
use crate::window::sizes::{reach, resized};
use crate::window::structure::Change;
use eframe::egui::{DragValue, Ui};
use tumble::glam::Vec3;
use tumble::{Collider, ColliderHandle, Error, Fit, Fitted, Settings, Shape};

pub fn material(ui: &mut Ui, settings: &Settings, collider: &mut Collider) -> bool {
    let usual = if collider.sensor { 0.0 } else { settings.default_density() as f32 };
    let mut density = collider.density.unwrap_or(usual);
    let changes = [
        amount(ui, "Friction", &mut collider.friction),
        amount(ui, "Restitution", &mut collider.restitution),
        amount(ui, "Rolling", &mut collider.rolling_resistance),
        amount(ui, "Density", &mut density),
    ];
    collider.restitution = collider.restitution.min(1.0);
    collider.density = changes[3].then_some(density).or(collider.density);
    changes.contains(&true)
}

pub fn choose_fit(ui: &mut Ui, fit: &mut Fit) {
    let all = Fit::all().into_iter().map(|own| (own.name().into(), own));
    if let Some(chosen) = row(ui, "Geometry", |ui| choice(ui, "fit", fit.name(), all)) {
        *fit = chosen;
    }
    if let Fit::Decomposition(own) = fit {
        row(ui, "Resolution", |ui| ui.add(DragValue::new(&mut own.resolution).range(8..=256)));
        row(ui, "Concavity", |ui| ui.add(DragValue::new(&mut own.concavity).range(0.0..=1.0).speed(0.001)));
        row(ui, "Most hulls", |ui| ui.add(DragValue::new(&mut own.max_hulls).range(1..=512)));
    }
}

fn percent(fitted: &Fitted) -> String {
    format!("{:.1}%", 100.0 * fitted.error)
}

/// Of its fit, while it is as that left it.
pub fn error_of(session: &Session, geometry: ColliderHandle) -> Option<String> {
    session.made.fit_of(session.scene.collider(geometry).ok()?).map(percent)
}

/// Returns whether it is to be fitted.
fn fitting(ui: &mut Ui, session: &Session, geometry: &Collider, fit: &mut Fit) -> bool {
    choose_fit(ui, fit);
    let is_asked = row(ui, "", |ui| ui.button("Fit to the model").clicked());
    if let Some(fitted) = session.made.fit_of(geometry) {
        let hint = "Of the volume that is in the geometry or the model, the share that is not in both";
        row(ui, "Error", |ui| ui.strong(percent(fitted)).on_hover_text(hint));
        for other in fitted.runners_up.iter().take(2) {
            row(ui, "", |ui| ui.weak(format!("{} as {}", percent(other), other.collider.shape.name())));
        }
    }
    if let Shape::Compound(compound) = &geometry.shape {
        row(ui, "Pieces", |ui| ui.label(compound.parts().len().to_string()));
    }
    is_asked
}

fn roles(ui: &mut Ui, own: &mut Collider) {
    flag(ui, "Collision", &mut own.collision);
    flag(ui, "Buoyancy", &mut own.buoyancy);
    for (label, coefficient) in [("Drag", &mut own.drag), ("Lift", &mut own.lift)] {
        row(ui, label, |ui| {
            let mut acts = *coefficient > 0.0;
            if ui.checkbox(&mut acts, "").changed() {
                *coefficient = acts.into();
            }
            magnitude(ui, coefficient);
        });
    }
    amount(ui, "Skin drag", &mut own.skin_drag);
    flag(ui, "Sensor", &mut own.sensor);
}

pub fn show(ui: &mut Ui, session: &Session, handle: ColliderHandle, fit: &mut Fit) -> Result<Vec<Request>, Error> {
    let (scene, before) = (&session.scene, session.scene.collider(handle)?);
    let (mut own, speed, mut requests) = (before.clone(), drag_speed(scene), Vec::new());
    let (size, color) =
        (reach(&own.shape), before.color.unwrap_or(scene.usual_color(scene.parent(handle)?, before.sensor)));
    let wanted = grid(ui, "Pose", |ui| {
        own.position = vector(ui, "Position", own.position, speed).unwrap_or(own.position);
        own.rotation = rotation(ui, "Rotation, °", own.rotation).unwrap_or(own.rotation);
        vector(ui, "Half size", size?, 0.005 * size?.max_element())
    });
    own.shape = wanted.map_or(Ok(own.shape), |wanted| resized(&before.shape, wanted.max(Vec3::ZERO)))?;
    if size.is_some()
        && !scene.settings.planar
        && section(ui, "Fit", true, |ui| fitting(ui, session, before, fit)) == Some(true)
    {
        requests.push(Change::Fit(handle, fit.clone()).into());
    }
    section(ui, "Roles", true, |ui| roles(ui, &mut own));
    section(ui, "Material", true, |ui| {
        material(ui, &scene.settings, &mut own);
        let mut bytes = color.map(|part| (255.0 * part).round() as u8);
        if row(ui, "Colour", |ui| ui.color_edit_button_srgba_unmultiplied(&mut bytes).changed()) {
            own.color = Some(bytes.map(|part| f32::from(part) / 255.0));
        }
    });
    requests.extend((own != *before).then(|| Edit::Collider(handle, Box::new(own)).into()));
    Ok(requests)
}
