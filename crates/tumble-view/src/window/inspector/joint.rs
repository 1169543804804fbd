//! The fields of a joint.

use super::fields::{amount, choice, field, flag, grid, menu, name, optional, row, section, vector};
use super::{Request, WORLD, drag_speed, parents, parts};
use crate::window::edit::Edit;
use crate::window::plots::{OF_AXIS, Quantity};
use crate::window::selection::Selection;
use crate::window::sliders::is_angle;
use crate::window::structure::Change;
use eframe::egui::Ui;
use tumble::glam::{Quat, Vec3};
use tumble::{BodyHandle, Error, Joint, JointAxis, JointHandle, Scene};

/// With its anchor elsewhere on its child. Where its two anchors coincide, the parent's goes along.
pub fn with_anchor(scene: &Scene, joint: &Joint, anchor: Vec3) -> Joint {
    let (mounting, mut own) = (scene.mounting(joint), joint.clone());
    own.child_anchor = Some(anchor);
    if joint.kind.free().is_some() {
        own.parent_anchor = own.parent_anchor.map(|at| at + mounting.rest_rotation * (anchor - mounting.child_anchor));
    }
    own
}

/// So that it is at 0 where its parts now start.
fn as_placed(scene: &Scene, joint: &Joint) -> Joint {
    let mut own = joint.clone();
    (own.child_anchor, own.parent_anchor, own.rest_rotation) = (Some(scene.mounting(joint).child_anchor), None, None);
    own
}

/// Each kind that it could become, at the same anchor. A rod, a rope or a spring is as long as its ends are apart.
fn kinds(scene: &Scene, joint: &Joint, child: BodyHandle) -> Result<Vec<Joint>, Error> {
    let (parent, anchor, body) = (joint.parent, scene.mounting(joint).child_anchor, scene.body(child)?);
    let (direction, unit) = (joint.direction, scene.settings.length_unit);
    let start = body.position + body.rotation.normalize() * anchor;
    let (far_anchor, end) = match parent.map(|own| scene.body(own)).transpose()? {
        Some(own) => (Vec3::ZERO, own.position),
        None => [start + unit * scene.settings.up(); 2].into(),
    };
    let (length, mass) = (start.distance(end).max(0.01 * unit), scene.mass_properties(child)?.mass);
    let mut all = vec![
        Joint::fixed(parent, child),
        Joint::revolute(parent, child, direction),
        Joint::prismatic(parent, child, direction),
    ];
    if scene.settings.planar {
        [all[1].direction, all[2].direction] = [Vec3::Z, Vec3::X];
    } else {
        let universal = Joint::universal(parent, child, direction, direction.normalize().any_orthonormal_vector());
        all.extend([Joint::spherical(parent, child), universal, Joint::cylindrical(parent, child, direction)]);
    }
    all.iter_mut().for_each(|own| own.articulated = joint.articulated);
    // It swings at 10 rad/s, and soon stops.
    let spring = Joint::spring(parent, child, length, 100.0 * mass, 4.0 * mass);
    all.extend(
        [Joint::distance(parent, child, length), Joint::rope(parent, child, length), spring]
            .map(|own| own.parent_anchor(far_anchor)),
    );
    for own in &mut all {
        (own.name, own.child_anchor, own.contacts) = (joint.name.clone(), Some(anchor), joint.contacts);
    }
    Ok(all)
}

/// Returns it as it is to join its parts.
fn mounting(ui: &mut Ui, scene: &Scene, joint: &Joint, child: BodyHandle) -> Result<Joint, Error> {
    let (mut own, at, speed) = (joint.clone(), scene.mounting(joint), drag_speed(scene));
    let label = |part: Option<BodyHandle>| part.map_or(WORLD.into(), |own| Selection::Body(own).label(scene));
    let all = kinds(scene, joint, child)?.into_iter().map(|own| (own.kind.name().into(), own));
    if let Some(chosen) =
        row(ui, "Kind", |ui| choice(ui, "kind", joint.kind.name(), all)).filter(|own| own.kind != joint.kind)
    {
        own = chosen;
    }
    if let Some(parent) =
        row(ui, "Parent", |ui| choice(ui, "parent", &label(joint.parent), parents(scene, joint.child)))
    {
        own = as_placed(scene, joint);
        own.parent = parent;
    }
    let children = parts(scene).filter(|(_, part)| Some(*part) != joint.parent);
    if let Some(other) =
        row(ui, "Child", |ui| choice(ui, "child", &label(joint.child), children)).filter(|&own| own != child)
    {
        own = as_placed(scene, joint);
        (own.child, own.child_anchor) = (Some(other), None);
    }
    if let Some(anchor) = vector(ui, "Anchor on child", at.child_anchor, speed) {
        own = with_anchor(scene, joint, anchor);
    }
    if joint.kind.free().is_none() {
        own.parent_anchor = vector(ui, "Anchor on parent", at.parent_anchor, speed).or(own.parent_anchor);
        return Ok(own);
    }
    // Its fields cannot go from one axis to another without passing through zero, or through a slant.
    let axes = ["X", "Y", "Z"].map(String::from).into_iter().zip(Vec3::AXES);
    let typed = vector(ui, "Direction", joint.direction, 0.005);
    if let Some(direction) =
        row(ui, "", |ui| axes.filter(|(label, _)| ui.button(label).clicked()).last()).map(|own| own.1).or(typed)
    {
        let turn = Quat::from_rotation_arc(joint.direction.normalize(), direction.normalize_or(Vec3::X));
        (own.direction, own.second_direction) = (direction, own.second_direction.map(|second| turn * second));
    }
    flag(ui, "Articulated", &mut own.articulated);
    let placed = scene.mounting(&as_placed(scene, joint));
    let is_near = at.parent_anchor.distance(placed.parent_anchor) < 1e-4 * scene.settings.length_unit;
    let is_at_zero = is_near && at.rest_rotation.angle_between(placed.rest_rotation) < 2e-3;
    ui.colored_label(ui.visuals().warn_fg_color, if is_at_zero { "" } else { "Parts are not at 0" });
    if ui.button("Join as placed").on_hover_text("Puts the joint at 0 where its parts now start").clicked() {
        own = as_placed(scene, joint);
    }
    ui.end_row();
    Ok(own)
}

/// Angles are shown in degrees, but gains are for radians.
fn axis(ui: &mut Ui, own: &mut JointAxis, is_angle: bool, speed: f32) {
    let (scale, unit, speed) = if is_angle { (1f32.to_degrees(), ", °", 0.5) } else { (1.0, "", speed) };
    let scaled = |ui: &mut Ui, value: &mut f32| {
        let mut shown = scale * *value;
        if field(ui, &mut shown, speed) {
            *value = shown / scale;
        }
    };
    for (end, (label, side)) in [("Lowest", -1.0), ("Highest", 1.0)].into_iter().enumerate() {
        row(ui, &format!("{label}{unit}"), |ui| {
            let mut is_limited = own.limits[end].is_finite();
            if ui.checkbox(&mut is_limited, "").changed() {
                own.limits[end] = side * if is_limited { 90.0 * speed / scale } else { f32::INFINITY };
            }
            if is_limited {
                scaled(ui, &mut own.limits[end]);
            }
        });
    }
    amount(ui, "Friction", &mut own.friction);
    amount(ui, "Damping", &mut own.damping);
    amount(ui, "Spring", &mut own.stiffness);
    row(ui, &format!("Spring's rest{unit}"), |ui| scaled(ui, &mut own.rest_position));
    amount(ui, "Motor's stiffness", &mut own.motor.stiffness);
    amount(ui, "Motor's damping", &mut own.motor.damping);
    row(ui, &format!("Target{unit}"), |ui| scaled(ui, &mut own.motor.target_position));
    row(ui, if is_angle { "Target speed, °/s" } else { "Target speed" }, |ui| {
        scaled(ui, &mut own.motor.target_velocity)
    });
    let mut most = Some(own.motor.max_effort).filter(|effort| effort.is_finite());
    optional(ui, "Most effort", &mut most, 100.0);
    own.motor.max_effort = most.unwrap_or(f32::INFINITY);
}

pub fn show(ui: &mut Ui, scene: &Scene, handle: JointHandle) -> Result<Vec<Request>, Error> {
    let (before, mut requests) = (scene.joint(handle)?, Vec::new());
    let (mut own, count) = (before.clone(), before.axes.len());
    let values = (0..count).flat_map(|index| {
        OF_AXIS.iter().zip(0..).map(move |((name, _), which)| {
            (
                if count > 1 { format!("{name} of axis {index}") } else { (*name).into() },
                Quantity::Axis(handle.axis(index), which),
            )
        })
    });
    requests.extend(ui.add_enabled_ui(count > 0, |ui| menu(ui, "Plot", values)).inner.map(Request::Plot));
    ui.push_id(handle, |ui| grid(ui, "Name", |ui| name(ui, &mut own.name)));
    let rejoined = grid(ui, "joint", |ui| {
        let is_plain = before.kind.free().is_some() || before.kind.is_distance();
        let rejoined = before.child.filter(|_| is_plain).map(|child| mounting(ui, scene, before, child));
        flag(ui, "Parts collide", &mut own.contacts);
        rejoined.transpose()
    })?;
    for (index, each) in own.axes.iter_mut().enumerate() {
        section(ui, &format!("Axis {index}"), index == 0, |ui| {
            axis(ui, each, is_angle(before, index), drag_speed(scene))
        });
    }
    requests.extend(rejoined.filter(|own| own != before).map(|own| Change::Rejoin(handle, Box::new(own)).into()));
    requests.extend((own != *before).then(|| Edit::Joint(handle, Box::new(own)).into()));
    Ok(requests)
}
