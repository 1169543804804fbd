//! Knobs in the picture that move, turn and resize the selection, or its centre of mass, or its inertia.

use super::edit::{BodyEdit, Edit};
use super::inspector::{Request, with_anchor};
use super::lens::{AXIS_COLORS, Lens};
use super::outlines::SELECTED;
use super::overlays::{draw_ellipsoid, ellipsoid};
use super::selection::Selection;
use super::session::Session;
use super::sizes::{reach, resized};
use super::structure::Change;
use eframe::egui::{Color32, CursorIcon, Rect, Sense, Ui, vec2};
use tumble::glam::{Mat3, Quat, Vec3};
use tumble::{BodyHandle, ColliderHandle, Error, JointHandle};

/// In points of the window.
pub const ARM: f32 = 80.0;
const KNOB: f32 = 14.0;
const RING_SHARE: f32 = 0.65;
/// No radius of the ellipsoid gets shorter than this share of the longest.
const FLATTEST: f32 = 0.01;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tool {
    #[default]
    Pose,
    Size,
    CenterOfMass,
    Inertia,
}

#[derive(Default)]
pub struct Handles {
    pub tool: Tool,
    /// The last inertia that they made, and its ellipsoid. Found anew, its axes could swap under the pointer.
    made: Option<(Mat3, (Vec3, Quat))>,
}

/// Three axes about a centre.
struct Frame<'a> {
    ui: &'a Ui,
    lens: &'a Lens,
    center: Vec3,
    axes: Quat,
    planar: bool,
}

impl Frame<'_> {
    fn axis(&self, index: usize) -> Vec3 {
        self.axes * Vec3::AXES[index % 3]
    }

    fn arm(&self) -> f32 {
        ARM * self.lens.scale_at(self.center)
    }

    /// Returns how many times `way` the pointer has just dragged it.
    fn knob(&self, kind: &str, index: usize, at: Vec3, way: Vec3) -> Option<f32> {
        const NUDGE: f32 = 0.01;
        let (here, there) = (self.lens.project(at)?, self.lens.project(at + NUDGE * way)?);
        let (rect, seen) = (Rect::from_center_size(here, vec2(KNOB, KNOB)), (there - here) / NUDGE);
        let response = self.ui.interact(rect, self.ui.scope_id().with((kind, index)), Sense::drag());
        let rounding = if kind == "turn" { KNOB / 2.0 } else { 0.0 };
        let color = if response.hovered() || response.dragged() { Color32::YELLOW } else { AXIS_COLORS[index] };
        self.ui.painter().rect_filled(rect, rounding, color);
        // Seen end on, an axis would fly off at the least motion.
        let amount = response.on_hover_cursor(CursorIcon::Grab).drag_delta().dot(seen) / seen.length_sq().max(100.0);
        (amount != 0.0).then_some(amount)
    }

    /// Knobs at so many lengths along the axes. Returns how far they were dragged along each.
    fn slide(&self, lengths: Vec3) -> Option<Vec3> {
        let dragged = |index| {
            let (tip, way) = (self.center + lengths[index] * self.axis(index), self.arm() * self.axis(index));
            self.lens.line(self.ui.painter(), [self.center, tip], (2.0, AXIS_COLORS[index]));
            Some(self.knob("slide", index, tip, way)? * self.arm() * Vec3::AXES[index])
        };
        (0..3).filter(|&index| !self.planar || self.axis(index).z.abs() < 0.5).filter_map(dragged).reduce(|a, b| a + b)
    }

    /// Knobs on rings. Returns the turn about its own axes.
    fn turn(&self) -> Option<Quat> {
        let dragged = |index| {
            let [first, second] = [1, 2].map(|next| RING_SHARE * self.arm() * self.axis(index + next));
            self.lens.ring(self.ui.painter(), self.center, [first, second], (1.0, AXIS_COLORS[index]));
            let (at, way) = ((first + second) / 2f32.sqrt(), (second - first) / 2f32.sqrt());
            Some(Quat::from_axis_angle(Vec3::AXES[index], self.knob("turn", index, self.center + at, way)?))
        };
        (0..3).filter(|&index| !self.planar || self.axis(index).z.abs() > 0.5).filter_map(dragged).reduce(|a, b| a * b)
    }

    fn shift_and_turn(&self) -> Option<(Vec3, Quat)> {
        let (shift, turn) = (self.slide(Vec3::splat(self.arm())), self.turn());
        (shift.is_some() || turn.is_some()).then(|| (shift.unwrap_or_default(), turn.unwrap_or_default()))
    }
}

/// The middle of an assembly's bodies, or else of its colliders.
pub fn middle_of(session: &Session, assembly: &str) -> Result<Vec3, Error> {
    let members = session.scene.assembly(assembly)?;
    let mut points = Vec::from_iter(members.bodies.iter().map(|&body| session.state(Some(body)).position));
    if points.is_empty() {
        points.extend(members.colliders.iter().filter_map(|&own| Some(session.scene.collider(own).ok()?.position)));
    }
    Ok(points.iter().sum::<Vec3>() / points.len().max(1) as f32)
}

pub fn about(assembly: &str, middle: Vec3, (shift, turn): (Vec3, Quat)) -> Edit {
    Edit::Assembly(assembly.into(), middle + shift - turn * middle, turn)
}

/// They move its anchor and turn its direction, in its child's axes.
fn of_joint(frame: Frame, session: &Session, handle: JointHandle) -> Result<Option<Request>, Error> {
    let joint = session.scene.joint(handle)?;
    if joint.child.is_none() {
        return Ok(None);
    }
    let (child, anchor) = (session.state(joint.child), session.scene.mounting(joint).child_anchor);
    let frame = Frame { center: child.position + child.rotation * anchor, axes: child.rotation, ..frame };
    if joint.kind.free().is_some() {
        let way = 1.5 * frame.arm() * (child.rotation * joint.direction.normalize());
        frame.lens.line(frame.ui.painter(), [frame.center - way, frame.center + way], (4.0, SELECTED));
    }
    let Some((shift, turn)) = frame.shift_and_turn() else { return Ok(None) };
    let mut own = with_anchor(&session.scene, joint, anchor + shift);
    (own.direction, own.second_direction) = (turn * own.direction, own.second_direction.map(|second| turn * second));
    Ok(Some(Change::Rejoin(handle, Box::new(own)).into()))
}

impl Handles {
    pub fn choose(&mut self, ui: &mut Ui) {
        ui.selectable_value(&mut self.tool, Tool::Pose, "Pose");
        ui.selectable_value(&mut self.tool, Tool::Size, "Size").on_hover_text("Of a geometry, or of a part's first");
        ui.selectable_value(&mut self.tool, Tool::CenterOfMass, "Centre of mass");
        ui.selectable_value(&mut self.tool, Tool::Inertia, "Inertia");
    }

    pub fn moves_a_part(&self, selection: &Selection) -> bool {
        matches!((selection, self.tool), (Selection::Assembly(_), _) | (Selection::Body(_), Tool::Pose))
    }

    pub fn show(
        &mut self,
        ui: &Ui,
        lens: &Lens,
        session: &mut Session,
        selection: &Selection,
    ) -> Result<Option<Request>, Error> {
        let frame = Frame { ui, lens, center: Vec3::ZERO, axes: Quat::IDENTITY, planar: session.scene.settings.planar };
        match *selection {
            Selection::Assembly(ref name) => {
                let center = middle_of(session, name)?;
                Ok(Frame { center, ..frame }.shift_and_turn().map(|motion| about(name, center, motion).into()))
            }
            Selection::Body(body) => match *session.scene.colliders_of(body)? {
                [first, ..] if self.tool == Tool::Size => self.of_geometry(frame, session, first),
                _ => Ok(self.of_body(frame, session, body)?.map(|edit| Edit::Body(body, edit).into())),
            },
            Selection::Collider(geometry) => self.of_geometry(frame, session, geometry),
            Selection::Joint(joint) => of_joint(frame, session, joint),
            Selection::Scene | Selection::Model(_) | Selection::Node(..) => Ok(None),
        }
    }

    fn of_geometry(&self, frame: Frame, session: &Session, handle: ColliderHandle) -> Result<Option<Request>, Error> {
        let (mut own, part) = (session.scene.collider(handle)?.clone(), session.state(session.scene.parent(handle)?));
        let axes = own.rotation.normalize();
        let frame = Frame { center: part.position + part.rotation * own.position, axes: part.rotation * axes, ..frame };
        if let Some(now) = (self.tool == Tool::Size).then(|| reach(&own.shape)).flatten() {
            let Some(growth) = frame.slide(now) else { return Ok(None) };
            // A knob that is dragged past the middle must not turn the shape inside out.
            own.shape = resized(&own.shape, (now + growth).max(now.min(Vec3::splat(FLATTEST * now.max_element()))))?;
        } else {
            let Some((shift, turn)) = frame.shift_and_turn() else { return Ok(None) };
            (own.position, own.rotation) = (own.position + axes * shift, (axes * turn).normalize());
        }
        Ok(Some(Edit::Collider(handle, Box::new(own)).into()))
    }

    fn of_body(&mut self, frame: Frame, session: &mut Session, body: BodyHandle) -> Result<Option<BodyEdit>, Error> {
        let state = session.state(Some(body));
        if matches!(self.tool, Tool::Pose | Tool::Size) {
            let moved = |(shift, turn): (Vec3, Quat)| BodyEdit::Pose(state.position + shift, turn * state.rotation);
            return Ok(Frame { center: state.position, ..frame }.shift_and_turn().map(moved));
        }
        let own = session.mass(body)?;
        let frame =
            Frame { center: state.position + state.rotation * own.center_of_mass, axes: state.rotation, ..frame };
        if self.tool == Tool::CenterOfMass {
            frame.lens.dot(frame.ui.painter(), frame.center, 5.0, Color32::WHITE);
            return Ok(frame
                .slide(Vec3::splat(frame.arm()))
                .map(|shift| BodyEdit::CenterOfMass(own.center_of_mass + shift)));
        }
        if own.mass <= 0.0 {
            return Ok(None);
        }
        let is_current =
            |(made, _): &(Mat3, _)| made.abs_diff_eq(own.inertia, 1e-4 * own.inertia.diagonal().max_element());
        let (radii, axes) = self.made.filter(is_current).map_or_else(|| ellipsoid(&own), |(_, shape)| shape);
        let frame = Frame { axes: state.rotation * axes, ..frame };
        draw_ellipsoid(frame.ui.painter(), frame.lens, frame.center, (radii, frame.axes));
        // In a plane, only the moment about Z counts.
        let (growth, turn) = (frame.slide(radii), if frame.planar { None } else { frame.turn() });
        if growth.is_none() && turn.is_none() {
            return Ok(None);
        }
        let radii = (radii + growth.unwrap_or_default()).max(Vec3::splat(FLATTEST * radii.max_element()));
        let axes = (axes * turn.unwrap_or_default()).normalize();
        let (moments, basis) = (0.2 * own.mass * (radii.length_squared() - radii * radii), Mat3::from_quat(axes));
        let inertia = basis * Mat3::from_diagonal(moments) * basis.transpose();
        let inertia =
            if frame.planar { Mat3::from_diagonal(inertia.diagonal()) } else { 0.5 * (inertia + inertia.transpose()) };
        self.made = Some((inertia, (radii, axes)));
        Ok(Some(BodyEdit::Inertia(inertia)))
    }
}
