//! The picture in the window, and what the pointer does in it.

use super::edit::{BodyEdit, Edit};
use super::lens::Lens;
use super::selection::Selection;
use super::session::Session;
use super::sizes::bounds_of;
use crate::{Camera, Error, Renderer};
use eframe::egui::{PointerButton, Pos2, Rect, Response, Ui};
use std::f32::consts::FRAC_PI_2;
use tumble::glam::{Quat, Vec3};
use tumble::{BodyHandle, BodyKind, Probes, Query, Ray, RayHit, Scene, wgpu};

/// For each point that the pointer or the wheel moves.
const ORBIT_RATE: f32 = 0.006;
const ZOOM_RATE: f32 = 0.002;

/// A body that the pointer holds.
#[derive(Clone, Copy)]
struct Grip {
    body: BodyHandle,
    /// In the body's frame.
    point: Vec3,
    depth: f32,
}

/// How the camera goes with a part.
#[derive(Clone, Copy, PartialEq)]
pub enum Escort {
    /// It keeps its distance and its bearing in the world.
    Follow(BodyHandle),
    /// It sits in the part's frame, and sees nothing else.
    Alone(BodyHandle),
}

pub struct Viewport {
    pub renderer: Renderer,
    pub camera: Camera,
    /// Whether every environment is drawn. Nothing can then be picked.
    pub shows_all: bool,
    pub escort: Option<Escort>,
    /// As it was before the escort.
    free_camera: Camera,
    grip: Option<Grip>,
}

fn pick(session: &mut Session, lens: &Lens, at: Pos2) -> Result<Option<RayHit>, Error> {
    let mut ray = Ray::new(lens.eye(), lens.ray(at), f32::INFINITY);
    if session.scene.settings.planar {
        // Rays stay in the plane, so a short one starts under the pointer.
        ray.origin = (ray.origin - ray.direction * ray.origin.z / ray.direction.z).with_z(0.0);
        ray = Ray::new(ray.origin, Vec3::X, 4.0 * lens.scale_at(ray.origin));
    }
    // A wall that the eye is behind is not drawn, and must not be hit.
    for (_, body, plane) in session.scene.colliders().filter(|_| !session.scene.settings.planar) {
        let (tumble::Shape::Plane { normal }, owner) = (&plane.shape, session.state(body)) else { continue };
        let normal = owner.rotation * plane.rotation.normalize() * *normal;
        let depth = normal.dot(owner.position + owner.rotation * plane.position - ray.origin);
        if depth > 0.0 && normal.dot(ray.direction) > 0.0 {
            ray.origin += 1.001 * depth / normal.dot(ray.direction) * ray.direction;
        }
    }
    Ok(session.sim.query(session.env, &Query::ray_hits(Probes::new([ray])))?.values().first().copied().flatten())
}

impl Viewport {
    pub fn new() -> Self {
        let camera = Camera::new(1, 1);
        Self { renderer: Renderer::new(), camera, shows_all: false, escort: None, free_camera: camera, grip: None }
    }

    pub fn frame_scene(&mut self) {
        (self.camera, self.escort) = (Camera::new(1, 1), None);
    }

    /// Looks at a box from where all of it is seen.
    pub fn frame_box(&mut self, [low, high]: [Vec3; 2]) {
        self.camera = self.camera.target(low.midpoint(high)).distance((2.0 * low.distance(high)).clamp(1e-6, 1e8));
    }

    pub fn set_escort(&mut self, escort: Option<Escort>, scene: &Scene) {
        match std::mem::replace(&mut self.escort, escort) {
            None => self.free_camera = self.camera,
            Some(_) => self.camera = self.free_camera,
        }
        match escort {
            Some(Escort::Follow(_)) => self.camera = self.camera.target(Vec3::ZERO),
            Some(Escort::Alone(part)) => self.frame_box(bounds_of(scene, part)),
            None => {}
        }
    }

    /// Brings the camera to where its part now is.
    pub fn keep_up(&mut self, session: &Session, is_dragging: bool) {
        if let Some(Escort::Follow(part) | Escort::Alone(part)) = self.escort
            && session.scene.body(part).is_err()
        {
            self.set_escort(None, &session.scene);
        }
        let pose = |part| (session.state(Some(part)).position, session.state(Some(part)).rotation);
        (self.renderer.carrier, self.renderer.cast.only) = match self.escort {
            // A part that is being dragged would run away from a camera that follows it.
            Some(Escort::Follow(_)) if self.grip.is_some() || (is_dragging && session.paused) => {
                (self.renderer.carrier, None)
            }
            Some(Escort::Follow(part)) => ((pose(part).0, Quat::IDENTITY), None),
            Some(Escort::Alone(part)) => (pose(part), Some(part)),
            None => Default::default(),
        };
    }

    /// Whether the pointer can reach the bodies.
    fn picks(&self) -> bool {
        !self.shows_all && self.renderer.cast.only.is_none()
    }

    /// Draws into a texture that fills the rectangle.
    pub fn draw(
        &mut self,
        session: &mut Session,
        target: &wgpu::TextureView,
        rect: Rect,
    ) -> Result<Option<Lens>, Error> {
        (self.camera.width, self.camera.height) = (target.texture().width(), target.texture().height());
        let envs = if self.shows_all { 0..session.sim.env_count() } else { session.env..session.env + 1 };
        self.renderer.draw(&mut session.sim, envs, &self.camera, target)?;
        let Some(stage) = &self.renderer.stage else { return Ok(None) };
        let shot = self.camera.shot(&session.scene.settings, &stage.grid);
        // From here on it stays where it is, whatever is edited.
        self.camera =
            self.camera.target(shot.target).distance(shot.distance).azimuth(shot.azimuth).elevation(shot.elevation);
        Ok(Some(Lens { shot: shot.carried(self.renderer.carrier), rect }))
    }

    /// Selects, drags or moves the camera. A body that is dragged while nothing runs is put there, which is an edit.
    pub fn respond(
        &mut self,
        (ui, response, lens): (&Ui, &Response, &Lens),
        session: &mut Session,
        selection: &mut Option<Selection>,
    ) -> Result<Option<Edit>, Error> {
        let (pressed_at, frame) = ui.input(|input| (input.pointer.press_origin(), input.unstable_dt));
        if let Some(at) = response.interact_pointer_pos().filter(|_| response.clicked() && self.picks()) {
            *selection = pick(session, lens, at)?.and_then(|hit| hit.body).map(Selection::Body);
        }
        if let Some(at) = pressed_at.filter(|_| response.drag_started_by(PointerButton::Primary) && self.picks()) {
            self.grip = pick(session, lens, at)?.and_then(|hit| {
                let (body, state) = (hit.body?, session.state(hit.body));
                let point = state.rotation.inverse() * (hit.point - state.position);
                (state.kind() == BodyKind::Dynamic).then_some(Grip { body, point, depth: lens.depth(hit.point) })
            });
        }
        self.grip = self.grip.filter(|_| response.dragged_by(PointerButton::Primary));
        let Some((Grip { body, point, depth }, at)) = self.grip.zip(response.interact_pointer_pos()) else {
            self.move_camera(ui, response, lens, session.scene.settings.planar);
            return Ok(None);
        };
        let (state, mut goal) = (session.state(Some(body)), lens.eye() + depth * lens.ray(at));
        goal.z *= f32::from(!session.scene.settings.planar);
        *selection = Some(Selection::Body(body));
        if session.paused {
            return Ok(Some(Edit::Body(body, BodyEdit::Pose(goal - state.rotation * point, state.rotation))));
        }
        lens.line(ui.painter(), [state.position + state.rotation * point, goal], (2.0, eframe::egui::Color32::BLACK));
        session.pull(body, point, goal, frame)?;
        Ok(None)
    }

    fn move_camera(&mut self, ui: &Ui, response: &Response, lens: &Lens, planar: bool) {
        let (shot, motion) = (lens.shot, response.drag_delta());
        let (wheel, pinch, shift) =
            ui.input(|input| (input.smooth_scroll_delta.y, input.zoom_delta(), input.modifiers.shift));
        if response.dragged_by(PointerButton::Primary) && !shift && !planar {
            let elevation = (shot.elevation + ORBIT_RATE * motion.y).clamp(-FRAC_PI_2, FRAC_PI_2);
            self.camera = self.camera.azimuth(shot.azimuth - ORBIT_RATE * motion.x).elevation(elevation);
        } else if response.dragged() {
            let shift = lens.scale_at(shot.target) * (motion.y * shot.axes[1] - motion.x * shot.axes[0]);
            self.camera = self.camera.target(self.camera.target.unwrap_or_default() + shot.turn.inverse() * shift);
        }
        if response.hovered() {
            self.camera = self.camera.distance((shot.distance * (-ZOOM_RATE * wheel).exp() / pinch).clamp(1e-6, 1e8));
        }
    }
}
