//! Between points of the world and points of the window, and lines drawn over the picture.

use crate::camera::Shot;
use eframe::egui::{Color32, Painter, Pos2, Rect, Stroke, vec2};
use std::f32::consts::TAU;
use tumble::glam::Vec3;

pub const AXIS_COLORS: [Color32; 3] =
    [Color32::from_rgb(225, 60, 60), Color32::from_rgb(60, 180, 70), Color32::from_rgb(60, 100, 235)];
const RING_SEGMENTS: usize = 48;
/// In distances to the target. Nothing nearer is drawn.
const NEAREST: f32 = 0.01;

#[derive(Clone, Copy)]
pub struct Lens {
    pub shot: Shot,
    pub rect: Rect,
}

impl Lens {
    pub fn eye(&self) -> Vec3 {
        self.shot.target + self.shot.distance * self.shot.axes[2]
    }

    pub fn depth(&self, point: Vec3) -> f32 {
        (self.eye() - point).dot(self.shot.axes[2])
    }

    /// The length in the world of one point of the window, as far away as this.
    pub fn scale_at(&self, point: Vec3) -> f32 {
        2.0 * self.shot.spread.y * self.depth(point) / self.rect.height()
    }

    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let ([right, top, _], offset) = (self.shot.axes, (point - self.eye()) / self.scale_at(point));
        let is_ahead = self.depth(point) > NEAREST * self.shot.distance;
        is_ahead.then(|| self.rect.center() + vec2(offset.dot(right), -offset.dot(top)))
    }

    /// The way from the eye through a point of the window, to a depth of 1.
    pub fn ray(&self, at: Pos2) -> Vec3 {
        let ([right, top, back], offset) = (self.shot.axes, (at - self.rect.center()) / self.rect.height());
        2.0 * self.shot.spread.y * (offset.x * right - offset.y * top) - back
    }

    pub fn line(&self, painter: &Painter, ends: [Vec3; 2], stroke: impl Into<Stroke>) {
        if let [Some(from), Some(to)] = ends.map(|end| self.project(end)) {
            painter.line_segment([from, to], stroke.into());
        }
    }

    /// An ellipse, by its centre and two of its radii.
    pub fn ring(&self, painter: &Painter, center: Vec3, [first, second]: [Vec3; 2], stroke: impl Into<Stroke> + Copy) {
        let point = |segment: usize| {
            let (sin, cos) = (TAU * segment as f32 / RING_SEGMENTS as f32).sin_cos();
            center + cos * first + sin * second
        };
        (0..RING_SEGMENTS).for_each(|segment| self.line(painter, [point(segment), point(segment + 1)], stroke));
    }

    pub fn dot(&self, painter: &Painter, point: Vec3, radius: f32, color: Color32) {
        if let Some(at) = self.project(point) {
            painter.circle(at, radius, color, (1.0, Color32::BLACK));
        }
    }
}
