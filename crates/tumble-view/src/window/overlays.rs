//! What is drawn over the inspected environment.

use super::lens::{AXIS_COLORS, Lens};
use super::outlines::box_edges;
use super::session::Session;
use eframe::egui::{Color32, Painter, Ui};
use tumble::glam::{Quat, Vec3};
use tumble::{Aabb, BodyKind, BodyState, Error, MassProperties, Observation, Query};

/// The most of each kind. More would hide each other, and slow the frame.
const MOST: usize = 2000;
/// In points of the window.
const ARROW: f32 = 24.0;

#[derive(Default)]
pub struct Overlays {
    pub boxes: bool,
    pub contacts: bool,
    pub joints: bool,
    pub inertia: bool,
    pub centers: bool,
}

pub fn rest_color(state: &BodyState) -> Color32 {
    match (state.is_merged(), state.is_asleep()) {
        (false, false) => Color32::RED,
        (false, true) => Color32::DARK_RED,
        (true, false) => Color32::ORANGE,
        (true, true) => Color32::GREEN,
    }
}

/// The radii and the axes of the solid ellipsoid that has the same mass and inertia.
pub fn ellipsoid(own: &MassProperties) -> (Vec3, Quat) {
    let (moments, axes) = tumble::internal::principal_axes(own.inertia.as_dmat3());
    let squares = 2.5 * (moments.element_sum() - 2.0 * moments).as_vec3() / own.mass;
    (squares.max(Vec3::ZERO).map(f32::sqrt), axes.as_quat())
}

pub fn draw_ellipsoid(painter: &Painter, lens: &Lens, center: Vec3, (radii, axes): (Vec3, Quat)) {
    let radius = |axis: usize| axes * Vec3::AXES[axis % 3] * radii[axis % 3];
    (0..3).for_each(|axis| lens.ring(painter, center, [radius(axis), radius(axis + 1)], (1.5, Color32::PURPLE)));
}

fn draw_boxes(painter: &Painter, lens: &Lens, session: &mut Session) -> Result<(), Error> {
    let bounds = session.sim.read_bounds(session.env)?;
    for (collider, ..) in session.scene.colliders().take(MOST) {
        let Aabb { min, max } = bounds.collider(session.env, collider)?;
        let edges = box_edges(min, max).filter(|_| (max - min).is_finite());
        edges.for_each(|edge| lens.line(painter, edge, (1.0, Color32::DARK_BLUE)));
    }
    Ok(())
}

/// The axes of a frame, at one size wherever it is.
pub fn draw_axes(painter: &Painter, lens: &Lens, (origin, turn): (Vec3, Quat), width: f32) {
    for (axis, color) in Vec3::AXES.into_iter().zip(AXIS_COLORS) {
        lens.line(painter, [origin, origin + turn * axis * ARROW * lens.scale_at(origin)], (width, color));
    }
}

impl Overlays {
    pub fn choose(&mut self, ui: &mut Ui) {
        ui.checkbox(&mut self.boxes, "Bounding boxes");
        ui.checkbox(&mut self.contacts, "Contacts");
        ui.checkbox(&mut self.joints, "Joint frames");
        ui.checkbox(&mut self.inertia, "Inertia ellipsoids");
        let legend = "Red: awake. Dark red: asleep. Orange: merged. Green: merged and asleep.";
        ui.checkbox(&mut self.centers, "Centres of mass").on_hover_text(legend);
    }

    pub fn draw(&self, painter: &Painter, lens: &Lens, session: &mut Session) -> Result<(), Error> {
        if self.boxes {
            draw_boxes(painter, lens, session)?;
        }
        if self.contacts {
            session.sim.observe(Observation::Contacts)?;
        }
        if self.contacts && session.sim.has_readings(session.env.into(), Observation::Contacts)? {
            for contact in session.sim.query(session.env, &Query::contacts())?.values().iter().take(MOST) {
                let tip = contact.point + ARROW * lens.scale_at(contact.point) * contact.normal;
                lens.line(painter, [contact.point, tip], (1.5, Color32::MAGENTA));
                lens.dot(painter, contact.point, 3.0, Color32::MAGENTA);
            }
        }
        let joints = session.scene.joints().filter(|(_, joint)| self.joints && joint.child.is_some());
        for (_, joint) in joints.take(MOST) {
            let (mounting, basis) = (session.scene.mounting(joint), joint.basis());
            let [parent, child] = [joint.parent, joint.child].map(|body| session.state(body));
            let ends = [
                (parent.position + parent.rotation * mounting.parent_anchor, parent.rotation * mounting.rest_rotation),
                (child.position + child.rotation * mounting.child_anchor, child.rotation),
            ];
            lens.line(painter, ends.map(|(origin, _)| origin), (1.0, Color32::BLACK));
            for ((origin, turn), width) in ends.into_iter().zip([1.0, 2.5]) {
                draw_axes(painter, lens, (origin, turn * basis), width);
            }
        }
        let movers =
            session.scene.bodies().filter(|(_, body)| body.kind == BodyKind::Dynamic).map(|(handle, _)| handle);
        let movers = Vec::from_iter(movers.take(if self.inertia || self.centers { MOST } else { 0 }));
        if movers.is_empty() {
            return Ok(());
        }
        for (&body, own) in
            movers.iter().zip(session.sim.query(session.env, &Query::mass_properties(&movers))?.values())
        {
            let state = session.state(Some(body));
            let center = state.position + state.rotation * own.center_of_mass;
            if self.inertia && state.is_enabled() {
                let (radii, axes) = ellipsoid(own);
                draw_ellipsoid(painter, lens, center, (radii, state.rotation * axes));
            }
            if self.centers && state.is_enabled() {
                lens.dot(painter, center, 4.5, rest_color(&state));
            }
        }
        Ok(())
    }
}
