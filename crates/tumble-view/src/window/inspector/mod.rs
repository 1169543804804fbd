//! The fields of what is selected.

mod fields;
mod geometry;
mod joint;
mod model;
mod part;
mod settings;

pub use fields::choose_primitive;
pub use joint::with_anchor;

use super::edit::Edit;
use super::handles::{about, middle_of};
use super::history::Way;
use super::models::Opened;
use super::plots::Quantity;
use super::selection::Selection;
use super::session::Session;
use super::structure::Change;
use super::viewport::Escort;
use eframe::egui::Ui;
use fields::{grid, rotation, vector};
use std::path::PathBuf;
use tumble::glam::{Quat, Vec3};
use tumble::{BodyHandle, Error, Fit, Scene};

const WORLD: &str = "the world";

/// What a panel asks for. It is done once the frame is laid out.
pub enum Request {
    Edit(Edit),
    Change(Change),
    Go(Way),
    Reset,
    Save,
    Open(PathBuf),
    Select(Selection),
    Plot(Quantity),
    Escort(Option<Escort>),
    Frame,
}

impl From<Edit> for Request {
    fn from(edit: Edit) -> Self {
        Self::Edit(edit)
    }
}

impl From<Change> for Request {
    fn from(change: Change) -> Self {
        Self::Change(change)
    }
}

#[derive(Default)]
pub struct Inspector {
    /// For the next geometry.
    fit: Fit,
}

/// The change of a length for each point that its field is dragged.
fn drag_speed(scene: &Scene) -> f32 {
    0.005 * scene.settings.length_unit
}

fn parts(scene: &Scene) -> impl Iterator<Item = (String, BodyHandle)> {
    scene.bodies().map(|(part, _)| (Selection::Body(part).label(scene), part))
}

/// The world, and every part but one.
fn parents(scene: &Scene, child: Option<BodyHandle>) -> impl Iterator<Item = (String, Option<BodyHandle>)> {
    let others = parts(scene).map(|(label, part)| (label, Some(part))).filter(move |(_, part)| *part != child);
    [(WORLD.to_owned(), None)].into_iter().chain(others)
}

impl Inspector {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        (models, escort): (&mut [Opened], Option<Escort>),
        selection: &Selection,
    ) -> Result<Vec<Request>, Error> {
        if selection.in_model().is_none() {
            ui.heading(selection.label(&session.scene));
        }
        match *selection {
            Selection::Scene => Ok(settings::show(ui, &session.scene)),
            Selection::Assembly(ref name) => {
                let (middle, speed) = (middle_of(session, name)?, drag_speed(&session.scene));
                let motions = grid(ui, "Pose", |ui| {
                    let shift = vector(ui, "Middle", middle, speed).map(|moved| (moved - middle, Quat::IDENTITY));
                    [shift, rotation(ui, "Turn by, °", Quat::IDENTITY).map(|turn| (Vec3::ZERO, turn))]
                });
                Ok(motions.into_iter().flatten().map(|motion| about(name, middle, motion).into()).collect())
            }
            Selection::Body(handle) => part::show(ui, session, handle, escort),
            Selection::Collider(handle) => geometry::show(ui, session, handle, &mut self.fit),
            Selection::Joint(handle) => joint::show(ui, &session.scene, handle),
            Selection::Model(place) => model::show(ui, &session.scene, (&mut models[place], None), &mut self.fit),
            Selection::Node(place, node) => {
                model::show(ui, &session.scene, (&mut models[place], Some(node)), &mut self.fit)
            }
        }
    }
}
