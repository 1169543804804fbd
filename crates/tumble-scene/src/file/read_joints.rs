//! From TOML to joints, actuators and IMUs.

use super::directory::Directory;
use super::table::{Fault, Table};
use super::write_joints::FREE_NAMES;
use crate::property::PlanarForm;
use crate::validate::{self, Culprit, label};
use crate::{Actuator, ActuatorKind, Imu, Joint, JointAxis, JointKind, Scene, Sheave};
use glam::Vec3;

/// Adds the tables' joints and actuators to a scene that has its bodies, and checks them.
pub fn joints(
    scene: &mut Scene,
    directory: &mut Directory,
    first_number: usize,
    mut joints: Vec<Table>,
    mut actuators: Vec<Table>,
) -> Result<(), Fault> {
    let mut handles = Vec::new();
    for (index, table) in joints.iter_mut().enumerate() {
        let joint = joint(table, first_number + index, directory)?;
        let name = joint.name.clone();
        handles.push(scene.add_joint(joint));
        directory.joints.push(handles[index], &name);
    }
    // A coupling may come before its joints.
    for (table, &handle) in joints.iter_mut().zip(&handles) {
        if let Ok(JointKind::Coupling { terms }) = scene.joint_mut(handle).map(|joint| &mut joint.kind) {
            for mut term in table.tables("terms")? {
                term.item = format!("{}: terms", table.item);
                terms.push((directory.axis(&mut term)?, term.require("weight", |field| field.number())?));
                term.finish()?;
            }
        }
        table.finish()?;
    }
    let first_actuator = scene.actuators.len();
    for (index, table) in actuators.iter_mut().enumerate() {
        scene.actuators.push(actuator(table, index, directory)?);
    }
    scene.check_joints().map_err(|(culprit, problem)| {
        let of_joint = |joint| handles.binary_search(&joint).ok().map(|index| &joints[index]);
        let offset = match culprit {
            Culprit::Joint(joint) => of_joint(joint).map(|table| table.offset_of(problem.field, None)),
            Culprit::Axis(axis) => of_joint(axis.joint).map(|table| table.offset_of(problem.field, Some(axis.index))),
            Culprit::Actuator(index) => {
                index.checked_sub(first_actuator).map(|index| actuators[index].offset_of(problem.field, None))
            }
        };
        // A joint of an assembly is at fault only because of one that was added here.
        let offset = offset.or(joints.first().map(|table| table.offset_of("", None))).unwrap_or(0);
        Fault { offset, message: problem.of(scene.culprit_label(culprit)).to_string() }
    })
}

/// Reads the name, and has errors use it.
pub fn name(table: &mut Table, kind: &str, index: usize) -> Result<Option<String>, Fault> {
    table.item = label(kind, None, index);
    let name = table.get("name", |field| field.string())?;
    table.item = label(kind, name.as_deref(), index);
    Ok(name)
}

fn kind(table: &mut Table) -> Result<JointKind, Fault> {
    use JointKind::*;
    let (six_axis, coupling) = (SixAxis { free: [false; 6] }, Coupling { terms: Vec::new() });
    let thruster = Thruster { force: Vec3::ZERO, torque: Vec3::ZERO };
    let plain = [Fixed, Revolute, Prismatic, Spherical, Universal, Cylindrical, Distance, Rope, Spring];
    let all = [&plain[..], &[Cable { sheaves: Vec::new() }, six_axis, coupling, thruster]].concat();
    let mut kind = table.require("kind", |field| field.choice(&all, |kind| kind.name()))?;
    if let SixAxis { free } = &mut kind {
        let names = table.require("free", |field| {
            let items = field.items().ok_or_else(|| field.expected(&format!("a list of some of {FREE_NAMES:?}")))?;
            items.into_iter().map(|item| item.choice(&FREE_NAMES, |name| name)).collect::<Result<Vec<_>, _>>()
        })?;
        *free = FREE_NAMES.map(|name| names.contains(&name));
    }
    if let Thruster { force, torque } = &mut kind {
        table.set("force", force, |field| field.vector())?;
        table.set("torque", torque, |field| field.vector_as(PlanarForm::Angular))?;
    }
    Ok(kind)
}

fn joint(table: &mut Table, index: usize, directory: &Directory) -> Result<Joint, Fault> {
    let name = name(table, "joint", index)?;
    let mut joint = Joint { name, ..super::default_joint(kind(table)?, table.planar.0) };
    if !matches!(joint.kind, JointKind::Coupling { .. }) {
        joint.parent = table.get("parent", |field| directory.bodies.find(field))?;
        joint.child = match joint.kind.is_cable() {
            true => table.get("child", |field| directory.bodies.find(field))?,
            false => Some(table.require("child", |field| directory.bodies.find(field))?),
        };
    }
    if let JointKind::Cable { sheaves } = &mut joint.kind {
        for (number, mut own) in table.tables("sheaves")?.into_iter().enumerate() {
            own.item = format!("{}: sheave {number}", table.item);
            let mut sheave = Sheave::on(own.get("body", |field| directory.bodies.find(field))?);
            own.set("position", &mut sheave.position, |field| field.vector())?;
            own.set("radius", &mut sheave.radius, |field| field.number())?;
            sheave.axis = own.get("axis", |field| field.vector_as(PlanarForm::Angular))?;
            own.finish().map(|()| sheaves.push(sheave))?;
        }
    }
    joint.rest_rotation = table.rotation_as("rest_rotation", "rest_angle")?;
    table.properties(&mut joint)?;
    if (joint.kind.is_distance() || joint.kind.is_cable())
        && let Some(length) = table.get("length", |field| field.number())?
    {
        joint = match joint.kind {
            JointKind::Distance => joint.limits(length, length),
            JointKind::Rope | JointKind::Cable { .. } => joint.limits(f32::NEG_INFINITY, length),
            _ => joint.rest_position(length),
        };
    }
    if let Some(&first) = joint.axes.first() {
        let common = axis(table, first)?;
        joint.axes.fill(common);
        for (index, mut own) in table.tables("axis")?.into_iter().enumerate() {
            own.item = format!("{}: axis {index}", table.item);
            joint = joint.axis(index, axis(&mut own, common)?);
            own.finish()?;
        }
    }
    Ok(joint)
}

fn axis(table: &mut Table, mut axis: JointAxis) -> Result<JointAxis, Fault> {
    table.properties(&mut axis).map(|()| axis)
}

fn actuator(table: &mut Table, index: usize, directory: &Directory) -> Result<Actuator, Fault> {
    let name = name(table, "actuator", index)?;
    let kinds = [&ActuatorKind::ALL[..], &[ActuatorKind::Idle]].concat();
    let kind = table.get("kind", |field| field.choice(&kinds, ActuatorKind::name))?.unwrap_or(ActuatorKind::Effort);
    let plain = if kind == ActuatorKind::Idle { Actuator::idle() } else { Actuator::new(kind, directory.axis(table)?) };
    let mut actuator = Actuator { name, ..plain };
    table.properties(&mut actuator)?;
    table.finish().map(|()| actuator)
}

pub fn imus(scene: &mut Scene, directory: &Directory, tables: Vec<Table>) -> Result<(), Fault> {
    let mut names =
        std::collections::HashSet::<String>::from_iter(scene.imus.iter().filter_map(|imu| imu.name.clone()));
    for (index, mut table) in tables.into_iter().enumerate() {
        let name = name(&mut table, "IMU", index)?;
        table.check(validate::new_name("IMU", &name, &mut names))?;
        let mut imu = Imu { name, ..Imu::on(table.require("body", |field| directory.bodies.find(field))?) };
        table.set("position", &mut imu.position, |field| field.vector())?;
        imu.rotation = table.rotation()?.unwrap_or(imu.rotation);
        table.finish()?;
        table.check(table.planar.pose(imu.position, imu.rotation))?;
        scene.imus.push(imu);
    }
    Ok(())
}
