//! The fields of the scene itself.

use super::fields::{amount, field, flag, grid, row, section, vector};
use super::{Request, drag_speed};
use crate::window::edit::Edit;
use crate::window::structure::Change;
use eframe::egui::Ui;
use tumble::glam::Vec3;
use tumble::{Air, Scene, Settings, Water, Waves};

/// As a share of that of water.
const AIR_DENSITY: f32 = 1.2e-3;

/// A box that says whether there is one.
fn present<'a, T>(ui: &mut Ui, label: &str, value: &'a mut Option<T>, usual: T) -> Option<&'a mut T> {
    let mut is_there = value.is_some();
    if flag(ui, label, &mut is_there) {
        *value = is_there.then_some(usual);
    }
    value.as_mut()
}

fn water(ui: &mut Ui, settings: &mut Settings, speed: f32) {
    let (unit, usual) = (settings.length_unit, settings.default_density() as f32);
    let Some(water) = present(ui, "Water", &mut settings.water, Water::new(0.0)) else { return };
    row(ui, "Level", |ui| field(ui, &mut water.level, speed));
    let mut density = water.density.unwrap_or(usual);
    water.density = amount(ui, "Density", &mut density).then_some(density).or(water.density);
    water.current = vector(ui, "Current", water.current, speed).unwrap_or(water.current);
    let Some(waves) = present(ui, "Waves", &mut water.waves, Waves::new(0.1 * unit, 10.0 * unit, Vec3::X)) else {
        return;
    };
    amount(ui, "Amplitude", &mut waves.amplitude);
    amount(ui, "Wavelength", &mut waves.wavelength);
    waves.direction = vector(ui, "Direction", waves.direction, 0.005).unwrap_or(waves.direction);
}

pub fn show(ui: &mut Ui, scene: &Scene) -> Vec<Request> {
    let (mut own, speed, mut requests) = (scene.settings.clone(), drag_speed(scene), Vec::new());
    if ui.button("Add a ground").clicked() {
        requests.push(Change::AddGround.into());
    }
    grid(ui, "settings", |ui| {
        own.gravity = vector(ui, "Gravity", own.effective_gravity(), 4.0 * speed).or(own.gravity);
        let mut rate = own.time_step.recip();
        if amount(ui, "Steps a second", &mut rate) {
            own.time_step = rate.recip();
        }
        flag(ui, "Like Bullet", &mut own.like_bullet);
    });
    section(ui, "Water and air", true, |ui| {
        water(ui, &mut own, speed);
        let usual = Air::new(AIR_DENSITY * own.default_density() as f32);
        if let Some(air) = present(ui, "Air", &mut own.air, usual) {
            amount(ui, "Density", &mut air.density);
            air.wind = vector(ui, "Wind", air.wind, 4.0 * speed).unwrap_or(air.wind);
        }
    });
    requests.extend((own != scene.settings).then(|| Edit::Settings(Box::new(own)).into()));
    requests
}
