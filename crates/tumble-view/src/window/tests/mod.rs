//! The viewer's frames under made-up input, with no window.

mod authoring;
mod editing;

use super::Viewer;
use super::handles::ARM;
use super::studio::Studio;
use eframe::egui::{self, Color32, Event, Key, Modifiers, PointerButton, Pos2, Rect, Shape, vec2};
use std::sync::LazyLock;
use std::time::Duration;
use tumble::Gpu;
use tumble::glam::Vec3;

struct User {
    studio: Studio,
    context: egui::Context,
    time: f64,
    shapes: Vec<Shape>,
}

impl User {
    fn new(viewer: Viewer) -> Self {
        static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::new().unwrap());
        let mut studio =
            Studio::new(tumble::Simulation::new(&GPU, &viewer.scene, viewer.envs).unwrap(), viewer).unwrap();
        // Or a busy machine would drop steps.
        (studio.session.longest_work, studio.session.patience) = (Duration::MAX, Duration::MAX);
        let mut user = Self { studio, context: egui::Context::default(), time: 0.0, shapes: Vec::new() };
        user.context.all_styles_mut(|style| style.animation_time = 0.0);
        user.wait(2, 0.0);
        user
    }

    fn frame(&mut self, seconds: f64, events: Vec<Event>) {
        self.time += seconds;
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(1600.0, 1000.0)));
        let mut input = egui::RawInput { screen_rect, time: Some(self.time), events, ..Default::default() };
        // Few pixels are soon drawn.
        input.viewports.values_mut().for_each(|own| own.native_pixels_per_point = Some(0.25));
        let mut output = self.context.run_ui(input, |ui| self.studio.frame(ui, &mut |_, _| egui::TextureId::User(0)));
        output.textures_delta.clear();
        self.shapes = output.shapes.into_iter().map(|clipped| clipped.shape).collect();
    }

    fn wait(&mut self, frames: usize, seconds: f64) {
        (0..frames).for_each(|_| self.frame(seconds, Vec::new()));
    }

    fn press(&mut self, key: Key, modifiers: Modifiers) {
        let event = |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
        self.frame(0.0, vec![event(true), event(false)]);
        self.wait(1, 0.0);
    }

    fn button(&mut self, pos: Pos2, pressed: bool) {
        self.frame(0.0, vec![Event::PointerMoved(pos)]);
        self.frame(
            0.0,
            vec![Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE }],
        );
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        self.button(from, true);
        self.button(to, false);
        self.wait(2, 0.0);
    }

    /// Each place at which exactly this is written, in the order in which they are drawn.
    fn places(&self, wanted: &str) -> Vec<Rect> {
        let found = self.shapes.iter().filter_map(|shape| match shape {
            Shape::Text(text) if text.galley.text() == wanted => Some(text.galley.rect.translate(text.pos.to_vec2())),
            _ => None,
        });
        found.collect()
    }

    fn text(&self, wanted: &str, nth: usize) -> Pos2 {
        self.places(wanted).get(nth).unwrap_or_else(|| panic!("{wanted:?} is not shown")).center()
    }

    fn tap(&mut self, at: Pos2) {
        self.drag(at, at);
    }

    fn click(&mut self, wanted: &str) {
        self.tap(self.text(wanted, 0));
    }

    /// Clicks where it is drawn last, which is in an open menu if it is there.
    fn choose(&mut self, wanted: &str) {
        self.tap(self.text(wanted, self.places(wanted).len().saturating_sub(1)));
    }

    /// The first field or box in the inspector's last row that has this label.
    fn beside(&self, label: &str) -> Pos2 {
        self.places(label).last().unwrap_or_else(|| panic!("{label:?} is not shown")).left_center() + vec2(120.0, 0.0)
    }

    fn set(&mut self, label: &str, text: &str) {
        self.enter(self.beside(label), text);
    }

    fn tick(&mut self, label: &str) {
        self.tap(self.beside(label));
    }

    /// Types into the field that shows a text.
    fn enter(&mut self, at: Pos2, text: &str) {
        self.tap(at);
        self.frame(0.0, vec![Event::Text(text.into())]);
        self.press(Key::Enter, Modifiers::NONE);
        self.wait(1, 0.0);
    }

    fn seen(&self, point: Vec3) -> Pos2 {
        self.studio.lens.unwrap().project(point).unwrap()
    }

    /// Drags the knob at the end of an arm from a centre.
    fn slide(&mut self, center: Vec3, way: Vec3, length: f32) {
        let knob = center + way * ARM * self.studio.lens.unwrap().scale_at(center);
        self.drag(self.seen(knob), self.seen(knob + length * way));
    }

    fn dots(&self, color: Color32) -> usize {
        self.shapes.iter().filter(|shape| matches!(shape, Shape::Circle(dot) if dot.fill == color)).count()
    }
}
