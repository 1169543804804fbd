//! Drives: the motors of axes, and the actuators that command them. Each drive of the file takes one action.

use super::Builder;
use super::axes::{Freedom, ROWS};
use super::joints::{Added, Draft, ENDLESS, End, Kind};
use crate::Drive;
use crate::report::Error;
use crate::usd::prim::Prim;
use glam::DVec3;
use std::collections::HashMap;
use tumble_scene::{Actuator, ActuatorKind, JointAxis, Motor};

const DRIVE: &str = "PhysicsDriveAPI";

/// MuJoCo's and Newton's schemas give an actuator a prim of its own.
pub fn is_actuator(prim: Prim) -> bool {
    ["MjcActuator", "NewtonActuator"].contains(&prim.type_name())
}

/// The names under which a joint's drives are applied, in the order of the axes.
fn drives(joint: Prim<'_>) -> Vec<&str> {
    let mut names = Vec::from_iter(joint.instances(DRIVE));
    names.sort_by_key(|name| {
        ["linear", "angular"].iter().chain(&ROWS).position(|own| own == name).unwrap_or(usize::MAX)
    });
    names
}

fn has_drive(joint: Prim, freedom: &Freedom) -> bool {
    joint.instances(DRIVE).any(|name| name == freedom.name)
}

/// Whether the importer's `drive` is for this axis. A floating joint and an undriven ball joint stay passive.
fn takes_chosen_drive(draft: &Draft, freedom: &Freedom, count: usize) -> bool {
    let is_mimic = draft.prim.instances("PhysxMimicJointAPI").any(|instance| count == 1 || instance == freedom.name);
    !is_mimic && (has_drive(draft.prim, freedom) || (draft.kind != Kind::Spherical && count < 6))
}

/// An action sets the target that a drive cares most about, within what the axis can reach.
fn actuator(joint: &Added, index: usize, axis: &JointAxis, cone: Option<f32>) -> Actuator {
    let sign = joint.freedoms[index].sign as f32;
    let limits = cone.filter(|_| index > 0).map_or(axis.limits, |cone| [-cone, cone]).map(|limit| sign * limit + 0.0);
    let (kind, [a, b]) = match axis.motor {
        motor if motor.stiffness > 0.0 => (ActuatorKind::Position, limits),
        motor if motor.damping > 0.0 => (ActuatorKind::Velocity, [-axis.max_speed, axis.max_speed]),
        // A range ends at 1e9 or not at all.
        motor if motor.max_effort > 1e9 => (ActuatorKind::Effort, [f32::NEG_INFINITY, f32::INFINITY]),
        motor => (ActuatorKind::Effort, [-motor.max_effort, motor.max_effort]),
    };
    Actuator::new(kind, joint.handle.axis(index)).gear(sign).range(a.min(b), a.max(b))
}

impl Builder<'_> {
    /// `None` for an axis that has no actuator. The joint has `count` axes.
    pub fn motor(&self, draft: &Draft, freedom: &Freedom, count: usize) -> Result<Option<Motor>, Error> {
        let (prim, name) = (draft.prim, |field| format!("drive:{}:physics:{field}", freedom.name));
        let target = |field| Ok::<_, Error>((prim.number_or(&name(field), 0.0)? * freedom.unit()) as f32);
        let (position, velocity) = (target("targetPosition")?, target("targetVelocity")?);
        let most = prim.amount(&name("maxForce"))?.filter(|&most| most < ENDLESS).unwrap_or(f64::INFINITY);
        let gains = [prim.positive(&name("stiffness"))?, prim.positive(&name("damping"))?];
        let accelerates = prim.choice(&name("type"), &[("force", false), ("acceleration", true)])? == Some(true);
        let motor = match self.options.drive {
            None if has_drive(prim, freedom) => {
                let mut mass = self.kilograms;
                if accelerates && gains != [None; 2] {
                    let message = "it drives by acceleration; its gains are scaled by its two bodies' inertia alone";
                    prim.warn(&name("type"), message);
                    mass = self.inertia_along(freedom, draft.ends)?;
                }
                let [stiffness, damping] =
                    gains.map(|given| (given.unwrap_or(0.0) * mass / freedom.unit().abs()).min(0.5 * ENDLESS) as f32);
                let mut motor = Motor::position(position, stiffness, damping);
                motor.target_velocity = velocity;
                motor
            }
            None | Some(Drive::None) => return Ok(None),
            Some(_) if !takes_chosen_drive(draft, freedom, count) => return Ok(None),
            Some(Drive::Effort) => Motor::default(),
            Some(Drive::Velocity { damping }) => Motor::velocity(0.0, damping),
            Some(Drive::Position { stiffness, damping }) => {
                let [low, high] = freedom.scene_limits();
                Motor::position(position.clamp(low, high), stiffness, damping)
            }
        };
        Ok(Some(motor.max_effort((most * self.kilograms) as f32)))
    }

    /// The reduced mass of the ends, or their reduced moment about the joint's axis.
    fn inertia_along(&self, freedom: &Freedom, ends: [End; 2]) -> Result<f64, Error> {
        let mut inverse = 0.0;
        for (body, frame) in ends.iter().filter_map(|end| Some((end.moving()?, end.frame))) {
            let (own, axis) = (self.scene.mass_properties(body.handle)?, frame.rotation * DVec3::AXES[freedom.row % 3]);
            let (mass, arm) = (f64::from(own.mass), (own.center_of_mass.as_dvec3() - frame.position).cross(axis));
            let moment = axis.dot(own.inertia.as_dmat3() * axis) + mass * arm.length_squared();
            inverse += (if freedom.is_angle() { moment } else { mass }).recip();
        }
        Ok(if inverse > 0.0 { inverse.recip() } else { self.kilograms })
    }

    /// `added` holds the joints of the scene, by the indices of their prims.
    pub fn add_actuators(&mut self, added: &HashMap<usize, Added>) -> Result<(), Error> {
        const IDLE: &str = "it keeps its place among the actions, and does nothing";
        let is_from_file = self.options.drive.is_none();
        for prim in self.stage.prims() {
            if is_actuator(prim) && is_from_file {
                prim.warn("", format!("{} is not supported; {IDLE}", prim.type_name()));
                self.scene.actuators.push(Actuator::idle().name(prim.path()));
            }
            let joint = added.get(&prim.index);
            let names = match joint {
                _ if is_from_file => drives(prim),
                Some(joint) => joint.driven.iter().map(|&index| joint.freedoms[index].name).collect(),
                None => continue,
            };
            for name in &names {
                let index = joint.and_then(|joint| joint.freedoms.iter().position(|own| own.name == *name));
                let (actuator, is_alone) = if let Some((joint, index)) = joint.zip(index) {
                    let held = self.scene.joint(joint.handle)?;
                    (actuator(joint, index, &held.axes[index], held.cone), joint.freedoms.len() == 1)
                } else {
                    prim.warn("", format!("{DRIVE}:{name} has no free axis to drive; {IDLE}"));
                    let prefix = format!("drive:{name}:");
                    prim.property_names(&prefix).into_iter().for_each(|property| prim.pass(property));
                    (Actuator::idle(), names.len() == 1 && !ROWS.contains(name))
                };
                let name = if is_alone { prim.path().into() } else { format!("{}:{name}", prim.path()) };
                self.scene.actuators.push(actuator.name(name));
            }
        }
        if self.options.drive.is_some_and(|drive| drive != Drive::None) && self.scene.actuators.is_empty() {
            return Err(self.refusal("drive (--drive)", "the stage has no joint to drive"));
        }
        Ok(())
    }
}
