//! The fields of the selected assembly, body or geometry.

use super::edit::{BodyEdit, Edit};
use super::handles::{about, middle_of};
use super::overlays::rest_color;
use super::session::Session;
use super::tree::Selection;
use eframe::egui::{DragValue, Grid, Sense, Ui};
use tumble::glam::{EulerRot, Quat, Vec3};
use tumble::{BodyHandle, BodyKind, Collider, ColliderHandle, Error, Merge, Sleep};

/// A row with a label. Returns what its contents do.
fn row<T>(ui: &mut Ui, label: &str, contents: impl FnOnce(&mut Ui) -> T) -> T {
    ui.label(label);
    let outcome = ui.horizontal(contents).inner;
    ui.end_row();
    outcome
}

/// `speed` is the change for each point that it is dragged.
fn field(ui: &mut Ui, value: &mut f32, speed: f32) -> bool {
    ui.add(DragValue::new(value).speed(speed).update_while_editing(false)).changed()
}

/// One that is not negative, and is dragged in proportion to its size.
fn amount(ui: &mut Ui, label: &str, value: &mut f32) -> bool {
    let speed = if *value > 0.0 { 0.01 * *value } else { 0.002 };
    row(ui, label, |ui| field(ui, value, speed)) && {
        *value = value.max(0.0);
        true
    }
}

fn vector(ui: &mut Ui, label: &str, value: Vec3, speed: f32) -> Option<Vec3> {
    // Adding zero rids a zero of its sign.
    let mut parts = (value + 0.0).to_array();
    let changes = row(ui, label, |ui| parts.each_mut().map(|part| field(ui, part, speed)));
    changes.contains(&true).then_some(parts.into())
}

fn in_degrees(ui: &mut Ui, label: &str, radians: Vec3) -> Option<Vec3> {
    vector(ui, label, radians.map(f32::to_degrees), 0.5).map(|degrees| degrees.map(f32::to_radians))
}

/// About X, then Y, then Z of the outer frame.
fn rotation(ui: &mut Ui, label: &str, value: Quat) -> Option<Quat> {
    let angles = in_degrees(ui, label, value.normalize().to_euler(EulerRot::XYZEx).into())?;
    Some(Quat::from_euler(EulerRot::XYZEx, angles.x, angles.y, angles.z))
}

fn section<T>(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui) -> T) -> T {
    ui.separator();
    ui.strong(title);
    Grid::new(title).num_columns(2).show(ui, contents).inner
}

pub fn show(ui: &mut Ui, session: &mut Session, selection: &Selection) -> Result<Vec<Edit>, Error> {
    ui.heading(selection.label(&session.scene));
    let speed = 0.005 * session.scene.settings.length_unit;
    match *selection {
        Selection::Assembly(ref name) => {
            let middle = middle_of(session, name)?;
            let motions = section(ui, "Pose", |ui| {
                let shift = vector(ui, "Middle", middle, speed).map(|moved| (moved - middle, Quat::IDENTITY));
                [shift, rotation(ui, "Turn by, °", Quat::IDENTITY).map(|turn| (Vec3::ZERO, turn))]
            });
            Ok(motions.into_iter().flatten().map(|motion| about(name, middle, motion)).collect())
        }
        Selection::Body(handle) => {
            let mut edits =
                Vec::from_iter(body(ui, session, handle, speed)?.into_iter().map(|edit| Edit::Body(handle, edit)));
            let colliders = session.scene.colliders_of(handle)?;
            let Some(&first) = colliders.first() else { return Ok(edits) };
            // What is changed here is changed in all the body's geometries.
            let (before, mut after) = (session.scene.collider(first)?, session.scene.collider(first)?.clone());
            if section(ui, "Material", |ui| material(ui, session, &mut after)) {
                for &collider in colliders {
                    let own = with_changes(session.scene.collider(collider)?.clone(), before, &after);
                    edits.push(Edit::Collider(collider, Box::new(own)));
                }
            }
            Ok(edits)
        }
        Selection::Collider(handle) => Ok(Vec::from_iter(geometry(ui, session, handle, speed)?)),
    }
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

fn body(ui: &mut Ui, session: &mut Session, handle: BodyHandle, speed: f32) -> Result<Vec<BodyEdit>, Error> {
    let (state, own, mut edits) = (session.state(Some(handle)), session.mass(handle)?, Vec::new());
    let (body, settings) = (session.scene.body(handle)?, &session.scene.settings);
    let rest = [["awake", "asleep"], ["merged", "merged and asleep"]];
    ui.horizontal(|ui| {
        let (spot, _) = ui.allocate_exact_size([10.0; 2].into(), Sense::hover());
        ui.painter().rect_filled(spot, 5.0, rest_color(&state));
        ui.label(rest[usize::from(state.is_merged())][usize::from(state.is_asleep())]);
    });
    section(ui, "Motion", |ui| {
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
    });
    section(ui, "Mass", |ui| {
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
    });
    edits.extend(section(ui, "Sleep", |ui| sleep(ui, body.effective_sleep(settings))).map(BodyEdit::Sleep));
    edits.extend(section(ui, "Merge", |ui| merge(ui, body.effective_merge(settings))).map(BodyEdit::Merge));
    Ok(edits)
}

fn sleep(ui: &mut Ui, before: Sleep) -> Option<Sleep> {
    let mut rule = before;
    row(ui, "May sleep", |ui| ui.checkbox(&mut rule.enabled, ""));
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

fn material(ui: &mut Ui, session: &Session, collider: &mut Collider) -> bool {
    let usual = if collider.sensor { 0.0 } else { session.scene.settings.default_density() as f32 };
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

fn geometry(ui: &mut Ui, session: &Session, handle: ColliderHandle, speed: f32) -> Result<Option<Edit>, Error> {
    let (scene, before) = (&session.scene, session.scene.collider(handle)?);
    let (mut own, mut color) =
        (before.clone(), before.color.unwrap_or(scene.usual_color(scene.parent(handle)?, before.sensor)));
    section(ui, "Pose", |ui| {
        own.position = vector(ui, "Position", own.position, speed).unwrap_or(own.position);
        own.rotation = rotation(ui, "Rotation, °", own.rotation).unwrap_or(own.rotation);
    });
    section(ui, "Material", |ui| {
        material(ui, session, &mut own);
        let mut bytes = color.map(|part| (255.0 * part).round() as u8);
        if row(ui, "Colour", |ui| ui.color_edit_button_srgba_unmultiplied(&mut bytes).changed()) {
            color = bytes.map(|part| f32::from(part) / 255.0);
            own.color = Some(color);
        }
    });
    Ok((own != *before).then(|| Edit::Collider(handle, Box::new(own))))
}
