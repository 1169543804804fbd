//! The fields of an open model or of one of its nodes, which make parts.

use super::fields::{field, flag, grid, menu, row};
use super::geometry::choose_fit;
use super::{Request, parts};
use crate::window::models::Opened;
use crate::window::structure::Change;
use eframe::egui::Ui;
use tumble::{Error, Fit, Scene};

pub fn show(
    ui: &mut Ui,
    scene: &Scene,
    (model, node): (&mut Opened, Option<usize>),
    fit: &mut Fit,
) -> Result<Vec<Request>, Error> {
    let (settings, mut requests) = (&scene.settings, Vec::new());
    ui.heading(node.map_or(&model.name, |at| &model.nodes[at].0));
    if settings.planar {
        ui.label("A planar scene takes no parts from a 3D model.");
        return Ok(requests);
    }
    grid(ui, "model", |ui| {
        let mut scale = model.scale;
        let is_scaled =
            row(ui, "Scale", |ui| field(ui, &mut scale, 0.01 * model.scale)) && (1e-9..=1e9).contains(&scale);
        model.scale = if is_scaled { scale } else { model.scale };
        requests.extend((flag(ui, "Z is up", &mut model.is_z_up) || is_scaled).then_some(Request::Frame));
        let [low, high] = model.bounds(node, settings);
        row(ui, "Size", |ui| ui.label((high - low).to_array().map(|side| format!("{side:.3}")).join(" × ")));
        choose_fit(ui, fit);
    });
    if let Some(at) = node {
        let chosen = || model.placed_nodes(settings).map(|mut all| all.swap_remove(at));
        if ui.button("Make a part").clicked() {
            requests.push(Change::AddParts(vec![chosen()?], fit.clone()).into());
        }
        if let Some(part) =
            ui.add_enabled_ui(parts(scene).next().is_some(), |ui| menu(ui, "Add to a part", parts(scene))).inner
        {
            requests.push(Change::AddNode(part, Box::new(chosen()?), fit.clone()).into());
        }
    } else {
        if ui.button("Make a part of each node").clicked() {
            requests.push(Change::AddParts(model.placed_nodes(settings)?, fit.clone()).into());
        }
        if ui.button("Make one part").clicked() {
            requests.push(Change::AddParts(vec![model.whole(settings)?], fit.clone()).into());
        }
    }
    for warning in model.model.warnings() {
        ui.colored_label(ui.visuals().warn_fg_color, warning.to_string());
    }
    Ok(requests)
}
