//! Actuators. Each of MuJoCo's has the force `gain * control + bias`, whose bias is linear in its length and velocity.
//! Those on one axis share its motor, whose gains are the sums of theirs.

use super::Reader;
use super::actuator_dynamics::Dynamics;
use super::actuator_law::{Law, pid_input};
use super::item::{Item, UNLIMITED};
use super::joints::{Freedom, Shaft};
use super::mass_matrix::DEEPEST;
use super::transmissions::Outcome;
use crate::report::Error;
use std::collections::{HashMap, HashSet};
use tumble_scene::{Actuator, ActuatorKind, AxisHandle, JointKind};

/// One entry of MuJoCo's `ctrl`, which adds `gain * control + constant` to its actuator's force.
pub struct Input {
    pub name: Option<String>,
    pub kind: ActuatorKind,
    pub gain: f64,
    pub constant: f64,
    pub range: [f64; 2],
}

/// An actuator on its way into the scene.
pub struct Drive<'a> {
    pub item: Item<'a>,
    /// An idle one has none.
    pub shaft: Option<Shaft>,
    pub gear: f64,
    pub stiffness: f64,
    pub damping: f64,
    pub forces: [f64; 2],
    pub inputs: Vec<Input>,
    pub dynamics: Dynamics,
}

/// What the actuators of one axis add up to.
#[derive(Clone, Copy, Default)]
struct Sums {
    count: usize,
    stiffness: f64,
    damping: f64,
}

/// The controls that keep `gain * control + constant` within the forces too.
fn narrowed(input: &Input, forces: [f64; 2]) -> [f64; 2] {
    let [a, b] = forces.map(|force| (force - input.constant) / input.gain);
    if input.gain == 0.0 { input.range } else { input.range.map(|control| control.clamp(a.min(b), a.max(b))) }
}

impl Drive<'_> {
    /// Whether its force follows from its one control alone, so that the control's range can limit it.
    pub fn is_plain(&self) -> bool {
        self.stiffness == 0.0 && self.damping == 0.0 && self.inputs.len() == 1 && !self.has_dynamics()
    }

    fn has_dynamics(&self) -> bool {
        self.dynamics != Dynamics::default()
    }
}

impl<'a> Reader<'a> {
    /// `replacement` is the importer's choice of actuators.
    pub fn add_actuators(&mut self, replacement: Option<crate::Drive>) -> Result<(), Error> {
        let mut drives = Vec::new();
        for item in self.tree.section("actuator") {
            drives.push(self.drive(item.with_defaults()?, replacement.is_some())?);
        }
        if let Some(replacement) = replacement {
            drives = self.replace_drives(drives, replacement)?;
        }
        self.part_motors(&mut drives);
        let mut sums = HashMap::<AxisHandle, Sums>::new();
        for (drive, shaft) in drives.iter().filter_map(|drive| Some((drive, drive.shaft?))) {
            let (own, square) = (sums.entry(shaft.axis).or_default(), drive.gear * drive.gear);
            own.count += 1;
            (own.stiffness, own.damping) =
                (own.stiffness + square * drive.stiffness, own.damping + square * drive.damping);
        }
        self.note_tendon_drives(&drives);
        for drive in &drives {
            let first = self.scene.actuators.len();
            match drive.shaft {
                Some(shaft) => self.add_drive(drive, shaft, sums[&shaft.axis])?,
                None => self
                    .scene
                    .actuators
                    .extend(drive.inputs.iter().map(|input| named(Actuator::idle(), input, input.range))),
            }
            if replacement.is_none() {
                self.controls.insert(drive.item.index, first);
            }
            let is_shared = drive.shaft.is_some_and(|shaft| sums[&shaft.axis].count > 1);
            let output =
                Output { shaft: drive.shaft.map(|shaft| (shaft, drive.gear)), is_shared, item: drive.item.index };
            if drive.item.family == "general" {
                self.actuator_names.add(drive.item, drive.item.name(), output)?;
            }
        }
        Ok(())
    }

    /// A joint's motor knows nothing of the actuators that reach it through a tendon.
    fn note_tendon_drives(&mut self, drives: &[Drive]) {
        let limited = self.freedoms.values().filter_map(|freedom| match freedom {
            Freedom::Shaft(shaft) if shaft.efforts != UNLIMITED => Some(shaft.axis),
            _ => None,
        });
        let limited = HashSet::<_>::from_iter(limited);
        for (drive, shaft) in drives.iter().filter_map(|drive| Some((drive, drive.shaft?))) {
            let terms = self.scene.joint(shaft.axis.joint).map_or(&[][..], |joint| joint.kind.terms());
            self.driven_by_tendons.extend(terms.iter().map(|&(axis, _)| axis));
            if terms.iter().any(|(axis, _)| limited.contains(axis)) {
                drive.item.warn("the actuatorfrcrange of its tendon's joints does not limit it");
            }
        }
    }

    /// On a shared axis, an actuator with dynamics, or whose own force is limited or read, gets a motor to itself. That is left undone
    /// where the sum of the forces is limited or read.
    fn part_motors(&mut self, drives: &mut [Drive]) {
        let read = |tag: &'static str, attribute| {
            let sensors = self.tree.section("sensor").filter(move |sensor| sensor.tag() == tag);
            sensors.filter_map(move |sensor| sensor.text(attribute))
        };
        let own_is_read = HashSet::<_>::from_iter(read("actuatorfrc", "actuator"));
        let sum_is_read =
            HashSet::<_>::from_iter(read("jointactuatorfrc", "joint").chain(read("tendonactuatorfrc", "tendon")));
        let mut counts = HashMap::<AxisHandle, usize>::new();
        drives.iter().flat_map(|drive| drive.shaft).for_each(|shaft| *counts.entry(shaft.axis).or_default() += 1);
        for drive in drives {
            let Some(shaft) = drive.shaft.filter(|shaft| counts[&shaft.axis] > 1 && shaft.efforts == UNLIMITED) else {
                continue;
            };
            let names =
                |set: &HashSet<&str>, attribute| drive.item.text(attribute).is_some_and(|name| set.contains(name));
            let needs_own =
                drive.has_dynamics() || (drive.forces != UNLIMITED && !drive.is_plain()) || names(&own_is_read, "name");
            if needs_own && !names(&sum_is_read, "joint") && !names(&sum_is_read, "tendon") {
                counts.entry(shaft.axis).and_modify(|count| *count -= 1);
                drive.shaft = Some(self.own_shaft(drive.item, shaft));
            }
        }
    }

    /// If it `is_replaced`, only what it moves matters.
    fn drive(&mut self, item: Item<'a>, is_replaced: bool) -> Result<Drive<'a>, Error> {
        let law = Law::read(item)?;
        let mut inputs = Vec::new();
        for (number, word) in law.inputs().into_iter().enumerate() {
            let own = pid_input(word).filter(|&(_, range)| item.has(range) || number > 0);
            let range = item.range(own.map_or("ctrlrange", |(_, range)| range), "ctrllimited")?;
            let name = item.name().map(|name| if number == 0 { name } else { format!("{name}:{word}") });
            let range = range.filter(|_| self.flags.allow("clampctrl")).unwrap_or(UNLIMITED);
            inputs.push(Input { name, kind: ActuatorKind::Idle, gain: 0.0, constant: 0.0, range });
        }
        let forces = item.range("forcerange", "forcelimited")?.unwrap_or(UNLIMITED);
        let mut drive = Drive {
            item,
            shaft: None,
            gear: 1.0,
            stiffness: 0.0,
            damping: 0.0,
            forces,
            inputs,
            dynamics: Dynamics::default(),
        };
        let outcome = match law.objection() {
            Some(_) if is_replaced => {
                self.transmission(item)?.map(|(shaft, gear)| (drive.shaft, drive.gear) = (Some(shaft), gear))
            }
            Some(reason) => Err(reason),
            None => self.follow(&mut drive, law)?,
        };
        if is_replaced {
            return Ok(drive);
        }
        if let Err(reason) = outcome {
            item.warn(format!("{reason}, so it takes its action and does nothing"));
        }
        Ok(drive)
    }

    /// Gives an idle drive its shaft and its gains.
    fn follow(&mut self, drive: &mut Drive, law: Law) -> Outcome<()> {
        let item = drive.item;
        let (shaft, gear) = match self.transmission(item)? {
            Ok(found) => found,
            Err(reason) => return Ok(Err(reason)),
        };
        let is_on = f64::from(self.flags.allow("actuation") && !self.flags.disables_group(item.integer("group", 0)?));
        let [constant, stiffness, damping] = if law.bias_type == "affine" { law.bias } else { [0.0; 3] };
        let is_servo = law.gain_type == "pid" || law.gain == -stiffness;
        let kind = self.scene.joint(shaft.axis.joint).map_err(|cause| item.error(cause))?.kind.clone();
        let (mut stiffness, mut damping) = (-stiffness, -damping);
        if damping < 0.0 && is_servo {
            let own = [(shaft.axis, 1.0)];
            let Some(inertia) = self.mass_matrix.inertia(if kind.terms().is_empty() { &own } else { kind.terms() })
            else {
                return Ok(Err(format!(
                    "dampratio needs a hinge, a slide or a fixed tendon, and no chain of over {DEEPEST} axes"
                )));
            };
            let inertia = inertia / (gear * gear) + item.amount("armature", 0.0)?;
            damping *= -2.0 * (stiffness * inertia).max(0.0).sqrt();
        }
        if stiffness < 0.0 || damping < 0.0 {
            return Ok(Err("its bias pushes away from rest".into()));
        }
        // A thruster has no length, so a stiffness does nothing there.
        let acting = stiffness * is_on * f64::from(!matches!(kind, JointKind::Thruster { .. }));
        drive.dynamics = match Dynamics::read(item, law, acting, self.scene.settings.time_step)? {
            Ok(dynamics) => dynamics,
            Err(reason) => return Ok(Err(reason)),
        };
        for (input, word) in drive.inputs.iter_mut().zip(law.inputs()) {
            input.gain = is_on
                * match pid_input(word) {
                    Some((ActuatorKind::Position, _)) => stiffness,
                    Some((ActuatorKind::Velocity, _)) => damping,
                    Some(_) => 1.0,
                    None => law.gain,
                };
        }
        (stiffness, damping) = (acting, damping * is_on);
        for (input, word) in drive.inputs.iter_mut().zip(law.inputs()) {
            input.kind = match pid_input(word).map(|(kind, _)| kind) {
                Some(ActuatorKind::Position) | None if stiffness > 0.0 => ActuatorKind::Position,
                Some(ActuatorKind::Velocity) | None if damping > 0.0 => ActuatorKind::Velocity,
                _ => ActuatorKind::Effort,
            };
        }
        if let Some(first) = drive.inputs.first_mut() {
            first.constant = is_on * constant;
            if law.inherited_range > 0.0 && is_servo && self.flags.allow("clampctrl") {
                let [lower, upper] =
                    shaft.range.ok_or_else(|| item.error("inheritrange needs a joint with a range"))?;
                *drive.dynamics.integral.as_mut().unwrap_or(&mut first.range) =
                    [-1.0, 1.0].map(|side| 0.5 * (lower + upper + side * law.inherited_range * (upper - lower)));
            }
        }
        (drive.shaft, drive.gear, drive.stiffness, drive.damping) = (Some(shaft), gear, stiffness, damping);
        Ok(Ok(()))
    }

    fn add_drive(&mut self, drive: &Drive, shaft: Shaft, sums: Sums) -> Result<(), Error> {
        let &Drive { item, gear, stiffness, mut forces, .. } = drive;
        let (mut efforts, square) = (shaft.efforts, gear * gear);
        if sums.count == 1 {
            let [a, b] = efforts.map(|effort| effort / gear);
            forces = forces.map(|force| force.clamp(a.min(b), a.max(b)));
            let [a, b] = forces.map(|force| force * gear);
            efforts = if drive.is_plain() { UNLIMITED } else { [a.min(b), a.max(b)] };
        } else if forces != UNLIMITED && !drive.is_plain() {
            item.warn("forcerange has no effect on a servo whose joint limits or reads the sum of several actuators");
        }
        if efforts[1] < 0.0 {
            item.warn("a motor can always rest, so forcerange or actuatorfrcrange reaches up to 0");
        }
        let joint = self.scene.joint_mut(shaft.axis.joint).map_err(|cause| item.error(cause))?;
        let axis = &mut joint.axes[shaft.axis.index];
        if item.family == "general" {
            axis.armature += (square * item.amount("armature", 0.0)?) as f32;
            axis.damping += self.flags.gate("damper", square * item.coefficient("damping")?);
        }
        let motor = &mut axis.motor;
        (motor.stiffness, motor.damping) = (sums.stiffness as f32, sums.damping as f32);
        motor.max_effort = efforts[1].max(0.0) as f32;
        motor.min_effort = (efforts[0] != -efforts[1]).then_some(efforts[0].max(-1e18) as f32);
        // MuJoCo's length counts from 0, and the axis's position from its reference.
        let mut at_reference = -stiffness * gear * shaft.reference;
        let mut made = Vec::new();
        for input in &drive.inputs {
            let (divisor, command) = match input.kind {
                ActuatorKind::Position => (sums.stiffness / square, &mut motor.target_position),
                ActuatorKind::Velocity => (sums.damping / square, &mut motor.target_velocity),
                _ => (1.0, &mut motor.effort),
            };
            let offset = (input.constant + std::mem::take(&mut at_reference)) / divisor;
            let actuator = Actuator::new(input.kind, shaft.axis).gear(gear as f32).gain((input.gain / divisor) as f32);
            let range = if drive.is_plain() { narrowed(input, forces) } else { input.range };
            let actuator = named(actuator.offset(offset as f32), input, range);
            *command += actuator.command(0.0);
            made.push(actuator);
        }
        match made.first_mut().filter(|_| drive.has_dynamics()) {
            Some(actuator) if sums.count == 1 => drive.dynamics.apply(motor, actuator),
            Some(_) => item.warn("its joint limits or reads the sum of several actuators, so it responds at once"),
            None => {}
        }
        self.scene.actuators.extend(made);
        Ok(())
    }
}

/// What the sensors of an actuator read.
#[derive(Clone, Copy)]
pub struct Output {
    /// With the gear.
    pub shaft: Option<(Shaft, f64)>,
    pub is_shared: bool,
    pub item: usize,
}

fn named(mut actuator: Actuator, input: &Input, range: [f64; 2]) -> Actuator {
    (actuator.name, actuator.range) = (input.name.clone(), range.map(|control| control as f32));
    actuator
}
