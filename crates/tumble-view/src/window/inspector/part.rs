//! The fields of a part.

use super::fields::{amount, choose_primitive, field, flag, grid, in_degrees, magnitude, menu, name, optional};
use super::fields::{rotation, row, section, vector};
use super::geometry::{error_of, material};
use super::{Request, drag_speed, parents};
use crate::window::edit::{BodyEdit, Edit};
use crate::window::overlays::rest_color;
use crate::window::plots::{OF_PART, Quantity};
use crate::window::selection::Selection;
use crate::window::session::Session;
use crate::window::sizes::bounds_of;
use crate::window::structure::Change;
use crate::window::viewport::Escort;
use eframe::egui::{Checkbox, CollapsingHeader, DragValue, Grid, Sense, Ui};
use tumble::internal::DEEPEST_WAKE;
use tumble::{AddedMass, Body, BodyHandle, BodyKind, BodyState, Collider, Damping, Error, MassProperties, Merge};
use tumble::{SceneError, SelectiveWake, Settings, Sleep};

pub fn show(
    ui: &mut Ui,
    session: &mut Session,
    handle: BodyHandle,
    escort: Option<Escort>,
) -> Result<Vec<Request>, Error> {
    let (state, own, mut edits) = (session.state(Some(handle)), session.mass(handle)?, Vec::new());
    let (scene, before) = (&session.scene, session.scene.body(handle)?);
    let (mut body, mut requests, speed) = (before.clone(), Vec::new(), drag_speed(scene));
    let [low, high] = bounds_of(scene, handle);
    let reach = 0.25 * (high - low).max_element();
    ui.horizontal(|ui| {
        edits.extend(rest(ui, &state));
        for (label, own, hint) in [
            ("Follow", Escort::Follow(handle), "The camera goes with it"),
            ("Alone", Escort::Alone(handle), "See only this part, in its own frame"),
        ] {
            let mut is_on = escort == Some(own);
            if ui.checkbox(&mut is_on, label).on_hover_text(hint).changed() {
                requests.push(Request::Escort(is_on.then_some(own)));
            }
        }
    });
    ui.horizontal(|ui| {
        let shape = choose_primitive(ui, "Add a geometry", reach, &scene.settings);
        requests.extend(shape.map(|own| Change::AddGeometry(handle, own).into()));
        let parent = menu(ui, "Join to", parents(scene, Some(handle)));
        requests.extend(parent.map(|own| Change::AddJoint(own, handle).into()));
        let plotted = menu(ui, "Plot", OF_PART.iter().map(|own| own.0.into()).zip(0..));
        requests.extend(plotted.map(|which| Request::Plot(Quantity::Part(handle, which))));
    });
    // Text that is being typed must not go to the next part that is selected.
    ui.push_id(handle, |ui| grid(ui, "Name", |ui| name(ui, &mut body.name)));
    section(ui, "Motion", true, |ui| motion(ui, before, &state, speed, &mut edits));
    section(ui, "Mass", true, |ui| mass(ui, &own, speed, &mut edits));
    geometries(ui, session, handle, &mut requests)?;
    let added =
        CollapsingHeader::new("Added mass").show_unindented(ui, |ui| added_mass(ui, &mut body.added_mass, &own));
    added.body_returned.transpose()?;
    section(ui, "Factors and damping", false, |ui| restraint(ui, &mut body, &scene.settings));
    section(ui, "Continuous collision", false, |ui| sweep(ui, &mut body, 0.25 * (high - low).min_element()));
    section(ui, "Sleep", false, |ui| {
        edits.extend(sleep(ui, before.effective_sleep(&scene.settings)).map(BodyEdit::Sleep));
        waking(ui, &mut body, &scene.settings);
    });
    let merging = section(ui, "Merge", false, |ui| merge(ui, before.effective_merge(&scene.settings)));
    edits.extend(merging.flatten().map(BodyEdit::Merge));
    requests.extend((body != *before).then(|| Edit::Part(handle, Box::new(body)).into()));
    requests.extend(edits.into_iter().map(|edit| Edit::Body(handle, edit).into()));
    Ok(requests)
}

fn rest(ui: &mut Ui, state: &BodyState) -> Option<BodyEdit> {
    let (spot, _) = ui.allocate_exact_size([10.0; 2].into(), Sense::hover());
    ui.painter().rect_filled(spot, 5.0, rest_color(state));
    let (mut is_awake, label) = (!state.is_asleep(), if state.is_merged() { "Awake (merged)" } else { "Awake" });
    let check = Checkbox::new(&mut is_awake, label);
    ui.add_enabled(state.kind() == BodyKind::Dynamic, check).changed().then_some(BodyEdit::Awake(is_awake))
}

fn motion(ui: &mut Ui, body: &Body, state: &BodyState, speed: f32, edits: &mut Vec<BodyEdit>) {
    row(ui, "Kind", |ui| {
        let kinds = [BodyKind::Dynamic, BodyKind::Kinematic, BodyKind::Fixed].into_iter();
        edits.extend(
            kinds.filter(|&kind| ui.selectable_label(kind == body.kind, kind.name()).clicked()).map(BodyEdit::Kind),
        );
    });
    edits.extend(vector(ui, "Position", state.position, speed).map(|at| BodyEdit::Pose(at, state.rotation)));
    edits.extend(rotation(ui, "Rotation, °", state.rotation).map(|turn| BodyEdit::Pose(state.position, turn)));
    edits.extend(vector(ui, "Velocity", state.linear_velocity, 4.0 * speed).map(BodyEdit::LinearVelocity));
    edits.extend(in_degrees(ui, "Spin, °/s", state.angular_velocity).map(BodyEdit::AngularVelocity));
}

fn mass(ui: &mut Ui, own: &MassProperties, speed: f32, edits: &mut Vec<BodyEdit>) {
    let (mut mass, mut inertia) = (own.mass, own.inertia);
    edits.extend(amount(ui, "Mass", &mut mass).then_some(BodyEdit::Mass(mass)));
    edits.extend(vector(ui, "Centre", own.center_of_mass, 0.4 * speed).map(BodyEdit::CenterOfMass));
    for (index, label) in ["Inertia", "", ""].into_iter().enumerate() {
        let Some(line) = vector(ui, label, inertia.col(index), 0.002 * inertia.diagonal().max_element()) else {
            continue;
        };
        *inertia.col_mut(index) = line;
        (0..3).for_each(|other| inertia.col_mut(other)[index] = line[other]);
        edits.push(BodyEdit::Inertia(inertia));
    }
    row(ui, "", |ui| {
        edits.extend(
            ui.button("Compute").on_hover_text("From its geometries").clicked().then_some(BodyEdit::ComputeMass),
        );
        edits.extend(
            ui.button("Reset").on_hover_text("To 1 kg and unit inertia").clicked().then_some(BodyEdit::ResetMass),
        );
    });
}

/// What is changed in the material is changed in all of them.
fn geometries(ui: &mut Ui, session: &Session, part: BodyHandle, requests: &mut Vec<Request>) -> Result<(), Error> {
    const MOST_LISTED: usize = 8;
    let (scene, all) = (&session.scene, session.scene.colliders_of(part)?);
    let Some(&first) = all.first() else { return Ok(()) };
    let (before, mut after) = (scene.collider(first)?, scene.collider(first)?.clone());
    if section(ui, "Material", true, |ui| material(ui, &scene.settings, &mut after)) == Some(true) {
        for &geometry in all {
            let own = with_changes(scene.collider(geometry)?.clone(), before, &after);
            requests.push(Edit::Collider(geometry, Box::new(own)).into());
        }
    }
    section(ui, "Geometries", true, |ui| {
        for &geometry in all.iter().take(MOST_LISTED) {
            let item = Selection::Collider(geometry);
            requests.extend(ui.link(item.label(scene)).clicked().then_some(Request::Select(item)));
            ui.label(error_of(session, geometry).map_or(String::new(), |own| format!("error {own}")));
            ui.end_row();
        }
    });
    Ok(())
}

fn with_changes(mut own: Collider, before: &Collider, after: &Collider) -> Collider {
    macro_rules! take {
        ($($field:ident),*) => {$(if before.$field != after.$field {
            own.$field = after.$field;
        })*};
    }
    take!(friction, restitution, rolling_resistance, density);
    own
}

/// Each entry takes its mirror image along.
fn added_mass(ui: &mut Ui, added: &mut Option<AddedMass>, own: &MassProperties) -> Result<(), SceneError> {
    const AXES: [&str; 6] = ["x", "y", "z", "rx", "ry", "rz"];
    let (mut rows, mut has_changed) = (added.map_or([[0.0; 6]; 6], |own| own.rows()), false);
    let sizes = [own.mass, own.inertia.diagonal().max_element()];
    Grid::new("added mass").min_col_width(0.0).spacing([2.0; 2]).show(ui, |ui| {
        for label in [""].into_iter().chain(AXES) {
            ui.weak(label);
        }
        ui.end_row();
        for (i, label) in AXES.into_iter().enumerate() {
            ui.label(label);
            for j in 0..6 {
                let entry = DragValue::new(&mut rows[i][j]).speed(0.005 * (sizes[i / 3] * sizes[j / 3]).sqrt());
                // With no padding of zeros, six fit side by side.
                has_changed |= ui
                    .add(entry.custom_formatter(|own, _| (own as f32).to_string()).update_while_editing(false))
                    .changed();
                rows[j][i] = rows[i][j];
            }
            ui.end_row();
        }
    });
    if has_changed {
        *added = (rows != [[0.0; 6]; 6]).then(|| AddedMass::new(rows)).transpose()?;
    }
    Ok(())
}

fn restraint(ui: &mut Ui, body: &mut Body, settings: &Settings) {
    for (label, factor) in [("Linear factor", &mut body.linear_factor), ("Angular factor", &mut body.angular_factor)] {
        *factor = vector(ui, label, *factor, 0.005).map_or(*factor, |own| own.max(Default::default()));
    }
    for (label, damping) in
        [("Linear damping", &mut body.linear_damping), ("Angular damping", &mut body.angular_damping)]
    {
        let (mut value, mut is_fraction) = match *damping {
            Damping::Fraction(fraction) => (fraction, true),
            other => (other.rate(), settings.like_bullet && other.rate() == 0.0),
        };
        let has_changed = row(ui, label, |ui| {
            let rate = "Unticked, it is a rate in 1/s";
            magnitude(ui, &mut value)
                | ui.checkbox(&mut is_fraction, "a fraction a second").on_hover_text(rate).changed()
        });
        if has_changed {
            *damping = if is_fraction { Damping::Fraction(value.min(1.0)) } else { Damping::Rate(value) };
        }
    }
    row(ui, "Gravity scale", |ui| field(ui, &mut body.gravity_scale, 0.005));
}

fn sweep(ui: &mut Ui, body: &mut Body, usual: f32) {
    if flag(ui, "CCD", &mut body.ccd) {
        (body.ccd_radius, body.ccd_threshold) = (None, None);
    }
    if body.ccd {
        optional(ui, "Own radius", &mut body.ccd_radius, usual);
        optional(ui, "Own threshold", &mut body.ccd_threshold, usual);
    }
}

fn waking(ui: &mut Ui, body: &mut Body, settings: &Settings) {
    let before = body.effective_wake(settings).unwrap_or(SelectiveWake::off());
    let mut rule = before;
    flag(ui, "Selective wake", &mut rule.enabled);
    if rule.enabled {
        amount(ui, "Wake scale", &mut rule.scale);
        row(ui, "Wake depth", |ui| ui.add(DragValue::new(&mut rule.depth).range(0..=DEEPEST_WAKE)));
    }
    if rule != before {
        body.selective_wake = Some(rule);
    }
}

fn sleep(ui: &mut Ui, before: Sleep) -> Option<Sleep> {
    let mut rule = before;
    flag(ui, "May sleep", &mut rule.enabled);
    amount(ui, "Speed", &mut rule.linear_speed);
    amount(ui, "Acceleration", &mut rule.linear_acceleration);
    amount(ui, "Spin, rad/s", &mut rule.angular_speed);
    amount(ui, "Spin-up, rad/s²", &mut rule.angular_acceleration);
    row(ui, "For steps", |ui| ui.add(DragValue::new(&mut rule.steps).range(1..=65_535)));
    (rule != before).then_some(rule)
}

fn merge(ui: &mut Ui, before: Merge) -> Option<Merge> {
    let mut rule = before;
    row(ui, "May merge", |ui| (ui.checkbox(&mut rule.enabled, ""), ui.checkbox(&mut rule.unmerge, "and leave")));
    amount(ui, "Acceleration", &mut rule.linear_acceleration);
    amount(ui, "Spin-up, rad/s²", &mut rule.angular_acceleration);
    amount(ui, "Contact scale", &mut rule.contact_scale);
    (rule != before).then_some(rule)
}
