//! Actuators. Each of MuJoCo's has the force `gain * control + bias`, whose bias is linear in its length and velocity.

use super::Reader;
use super::defaults::MAIN;
use super::item::{Item, UNLIMITED};
use super::joints::{Freedom, Shaft};
use super::mass_matrix::DEEPEST;
use crate::report::Error;
use glam::DVec3;
use std::collections::HashMap;
use tumble_scene::{Actuator, ActuatorKind, AxisHandle, Joint};

#[derive(Clone, Copy)]
struct Law {
    gain: f64,
    /// The constant, and the factors of the length and the velocity. The last is a damping ratio if it is positive.
    bias: [f64; 3],
    is_biased: bool,
}

impl Law {
    /// A shortcut such as `position` takes its gains from defaults of its own kind, and from `general` ones.
    fn read(item: Item) -> Result<Self, Error> {
        let applies = |layer: &Item| layer.tag() == item.tag() || layer.tag() == "general" || item.tag() == "general";
        let layers = Vec::from_iter(item.layers().filter(applies));
        layers.into_iter().rev().try_fold(Self { gain: 1.0, bias: [0.0; 3], is_biased: false }, Self::overridden_by)
    }

    fn overridden_by(mut self, layer: Item) -> Result<Self, Error> {
        match layer.tag() {
            "motor" => (self.gain, self.is_biased) = (1.0, false),
            "position" => {
                let (gain, ratio) = (layer.amount("kp", self.gain)?, layer.amount("dampratio", 0.0)?);
                let damping = if layer.has("kv") { -layer.amount("kv", 0.0)? } else { self.bias[2] };
                let damping = if layer.has("dampratio") { ratio } else { damping };
                self = Self { gain, bias: [self.bias[0], -gain, damping], is_biased: true };
            }
            "velocity" => {
                let gain = layer.amount("kv", self.gain)?;
                self = Self { gain, bias: [0.0, 0.0, -gain], is_biased: true };
            }
            _ => {
                self.gain = layer.list("gainprm")?.first().copied().unwrap_or(self.gain);
                self.bias.iter_mut().zip(layer.list("biasprm")?).for_each(|(held, given)| *held = given);
                self.is_biased = layer.text("biastype").map_or(self.is_biased, |kind| kind.trim() == "affine");
            }
        }
        Ok(self)
    }
}

/// An actuator on its way into the scene.
struct Drive<'a> {
    item: Item<'a>,
    shaft: Shaft,
    kind: ActuatorKind,
    gear: f64,
    gain: f64,
    constant: f64,
    stiffness: f64,
    damping: f64,
    controls: [f64; 2],
    forces: [f64; 2],
}

/// Why the scene has no such actuator, if it has none.
fn objection(item: Item) -> Option<String> {
    let unusual = |name, usual: &[&str]| {
        let word = item.text(name).map(str::trim).filter(|word| item.tag() == "general" && !usual.contains(word));
        word.map(|word| format!("the {name} {word} is not supported"))
    };
    let transmission = ["refsite", "body", "cranksite"].into_iter().find(|name| item.has(name));
    unusual("gaintype", &["fixed"])
        .or(unusual("biastype", &["none", "affine"]))
        .or(unusual("dyntype", &["none", "filter", "filterexact"]))
        .or(transmission.map(|name| format!("a transmission by {name} is not supported")))
}

/// The controls that keep `gain * control + constant` within the forces too.
fn narrowed(controls: [f64; 2], gain: f64, constant: f64, forces: [f64; 2]) -> [f64; 2] {
    if gain == 0.0 {
        return controls;
    }
    let [a, b] = forces.map(|force| (force - constant) / gain);
    controls.map(|control| control.clamp(a.min(b), a.max(b)))
}

impl<'a> Reader<'a> {
    pub fn add_actuators(&mut self) -> Result<(), Error> {
        let (mut drives, mut on_axes) = (Vec::new(), HashMap::<AxisHandle, Vec<(ActuatorKind, f64)>>::new());
        for item in self.tree.section("actuator") {
            let mut slot = None;
            if matches!(item.tag(), "general" | "motor" | "position" | "velocity") {
                let drive = self.drive(item.with_defaults(MAIN)?)?.and_then(|drive| {
                    let others = on_axes.entry(drive.shaft.axis).or_default();
                    if others.iter().any(|&(kind, _)| kind == drive.kind) {
                        return Err(format!("its joint already has an actuator of {}", drive.kind.name()));
                    }
                    others.push((drive.kind, drive.damping * drive.gear * drive.gear));
                    Ok(drive)
                });
                match drive {
                    Ok(drive) => {
                        slot = Some(drives.len());
                        drives.push(drive);
                    }
                    Err(reason) => item.warn(format!("{reason}, so it is left out, and later actions move up by one")),
                }
            }
            self.actuator_names.add(item, item.name(), slot)?;
            self.controls.push(slot);
        }
        drives.iter().try_for_each(|drive| self.add_drive(drive, &on_axes[&drive.shaft.axis]))
    }

    /// The axis that an actuator moves, and its gear.
    fn transmission(&mut self, item: Item) -> Result<Result<(Shaft, f64), String>, Error> {
        let gear = item.up_to("gear", [1.0, 0.0, 0.0, 0.0, 0.0, 0.0])?;
        if item.has("site") {
            let site = self.sites[self.site_names.find(item, "site")?];
            let [force, torque] =
                [0, 3].map(|first| (site.pose.rotation * DVec3::from_slice(&gear[first..])).as_vec3());
            let Some(body) = self.bodies[site.body].handle else { return Ok(Err("its site is on the world".into())) };
            if force.length().max(torque.length()) < 1e-9 {
                return Ok(Err("its gear is 0".into()));
            }
            let thruster = Joint::thruster(body, force, torque).child_anchor(site.pose.position.as_vec3());
            return Ok(Ok((Shaft::bare(self.add_named(item, thruster).axis(0)), 1.0)));
        }
        if item.has("tendon") {
            return Ok(self.tendon_of(item)?.map(|shaft| (shaft, gear[0])).ok_or("its tendon is spatial".into()));
        }
        let attribute = if item.has("jointinparent") { "jointinparent" } else { "joint" };
        Ok(match (self.joint_names.find(item, attribute)?, &Vec::from_iter((0..3).filter(|&i| gear[i] != 0.0))[..]) {
            (Freedom::Shaft(shaft), _) => Ok((shaft, gear[0])),
            (Freedom::Ball(joint), &[index]) if attribute == "joint" => {
                Ok((Shaft::bare(joint.axis(index)), gear[index]))
            }
            (Freedom::Ball(_), _) => Err("a ball joint can be driven only about one of its body's axes".into()),
            (Freedom::Free, _) => Err("a free joint can be driven only through a site".into()),
        })
    }

    /// The inner error tells why it is left out.
    fn drive(&mut self, item: Item<'a>) -> Result<Result<Drive<'a>, String>, Error> {
        let (shaft, gear) = match objection(item).map_or_else(|| self.transmission(item), |reason| Ok(Err(reason)))? {
            Ok((_, gear)) if gear.abs() < 1e-9 => return Ok(Err("its gear is 0".into())),
            Ok(found) => found,
            Err(reason) => return Ok(Err(reason)),
        };
        if item.amount("timeconst", 0.0)? > 0.0 || item.text("dyntype").is_some_and(|kind| kind.contains("filter")) {
            item.warn("the filter on its control is not supported, so it responds at once");
        }
        let (law, automatic) = (Law::read(item)?, self.compiler.auto_limits);
        let is_on = f64::from(self.flags.allow("actuation"));
        let [constant, stiffness, damping] = if law.is_biased { law.bias.map(|term| is_on * term) } else { [0.0; 3] };
        // A site has no length, so a stiffness does nothing there.
        let stiffness = if item.has("site") { 0.0 } else { -stiffness };
        let (gain, mut damping) = (is_on * law.gain, -damping);
        if damping < 0.0 && gain == stiffness {
            let own = [(shaft.axis, 1.0)];
            let terms = self.scene.joint(shaft.axis.joint).map_or(&[][..], |joint| joint.kind.terms());
            let Some(inertia) = self.mass_matrix.inertia(if terms.is_empty() { &own } else { terms }) else {
                return Ok(Err(format!(
                    "dampratio needs a hinge, a slide or a tendon, and no chain of over {DEEPEST} axes"
                )));
            };
            let inertia = inertia / (gear * gear) + item.amount("armature", 0.0)?;
            damping *= -2.0 * (stiffness * inertia).max(0.0).sqrt();
        }
        let kind = match (stiffness, damping) {
            _ if stiffness < 0.0 || damping < 0.0 => return Ok(Err("its bias pushes away from rest".into())),
            (0.0, 0.0) => ActuatorKind::Effort,
            (0.0, _) => ActuatorKind::Velocity,
            _ => ActuatorKind::Position,
        };
        let mut controls = item.range("ctrlrange", "ctrllimited", automatic || item.has("inheritrange"));
        let share = item.amount("inheritrange", 0.0)?;
        if share > 0.0 && gain == stiffness {
            let [lower, upper] = shaft.range.ok_or_else(|| item.error("inheritrange needs a joint with a range"))?;
            controls = Ok(Some([-share, share].map(|side| 0.5 * (lower + upper + side * (upper - lower)))));
        }
        let controls = controls?.filter(|_| self.flags.allow("clampctrl")).unwrap_or(UNLIMITED);
        let forces = item.range("forcerange", "forcelimited", automatic)?.unwrap_or(UNLIMITED);
        Ok(Ok(Drive { item, shaft, kind, gear, gain, constant, stiffness, damping, controls, forces }))
    }

    /// `on_axis` has the kind and the damping of every actuator on its axis, which all share one motor.
    fn add_drive(&mut self, drive: &Drive, on_axis: &[(ActuatorKind, f64)]) -> Result<(), Error> {
        let &Drive { item, shaft, kind, gear, gain, constant, stiffness, mut controls, mut forces, .. } = drive;
        let damping: f64 = on_axis.iter().map(|&(_, damping)| damping).sum();
        let mut efforts = shaft.efforts;
        if on_axis.len() == 1 {
            let [a, b] = efforts.map(|effort| effort / gear);
            (forces, efforts) = (forces.map(|force| force.clamp(a.min(b), a.max(b))), UNLIMITED);
        }
        if kind == ActuatorKind::Effort {
            controls = narrowed(controls, gain, constant, forces);
        } else if on_axis.len() == 1 {
            efforts = forces.map(|force| force * gear.abs());
        } else if forces != UNLIMITED {
            item.warn("forcerange has no effect on a servo that shares its joint; give the joint an actuatorfrcrange");
        }
        let most = efforts[1].max(-efforts[0]);
        if efforts[0] != -efforts[1] {
            item.warn("a servo's force has one limit for both directions, so the larger applies");
        }

        let (divisor, shift) = match kind {
            ActuatorKind::Position => (stiffness, gear * shaft.reference),
            ActuatorKind::Velocity => (damping / (gear * gear), 0.0),
            _ => (1.0, 0.0),
        };
        let (gain, offset) = (gain / divisor, constant / divisor - shift);
        let idle = gain * 0f64.clamp(controls[0], controls[1]) + offset;
        let joint = self.scene.joint_mut(shaft.axis.joint).map_err(|cause| item.error(cause))?;
        let axis = &mut joint.axes[shaft.axis.index];
        axis.armature += (gear * gear * item.amount("armature", 0.0)?) as f32;
        axis.damping += self.flags.gate("damper", gear * gear * item.coefficient("damping")?);
        axis.motor.stiffness += (gear * gear * stiffness) as f32;
        (axis.motor.damping, axis.motor.max_effort) = (damping as f32, most as f32);
        match kind {
            ActuatorKind::Position => axis.motor.target_position = (idle / gear) as f32,
            ActuatorKind::Velocity => axis.motor.target_velocity = (idle / gear) as f32,
            _ => axis.motor.effort = (idle * gear) as f32,
        }
        let mut actuator = Actuator::new(kind, shaft.axis).gear(gear as f32).gain(gain as f32).offset(offset as f32);
        (actuator.name, actuator.range) = (item.name(), controls.map(|control| control as f32));
        self.scene.actuators.push(actuator);
        self.shafts.push(shaft);
        Ok(())
    }
}
