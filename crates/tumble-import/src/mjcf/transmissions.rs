//! What an actuator moves.

use super::Reader;
use super::item::Item;
use super::joints::{Freedom, Shaft};
use crate::report::Error;
use glam::DVec3;
use tumble_scene::{Joint, JointAxis};

/// The inner error tells why the scene cannot have it.
pub type Outcome<T> = Result<Result<T, String>, Error>;

const SMALLEST_GEAR: f64 = 1e-9;

impl Reader<'_> {
    /// The axis that an actuator moves, and its gear. An actuator that is not along a joint's axis gets a joint for it.
    pub fn transmission(&mut self, item: Item) -> Outcome<(Shaft, f64)> {
        if let Some(name) = ["refsite", "body", "cranksite"].into_iter().find(|name| item.has(name)) {
            return Ok(Err(format!("a transmission by {name} is not supported")));
        }
        let gear = item.up_to("gear", [1.0, 0.0, 0.0, 0.0, 0.0, 0.0])?;
        let [force, torque] = [0, 3].map(|first| DVec3::from_slice(&gear[first..]));
        let in_parent = item.has("jointinparent");
        let (joint, size) = if item.has("site") {
            let site = self.sites[self.site_names.find(item, "site")?];
            let Some(body) = self.bodies[site.body].handle else { return Ok(Err("its site is on the world".into())) };
            let [along, about] = [force, torque].map(|part| (site.pose.rotation * part).as_vec3());
            (
                Joint::thruster(body, along, about).child_anchor(site.pose.position.as_vec3()),
                force.length().max(torque.length()),
            )
        } else if item.has("tendon") {
            let Some(shaft) = self.tendon_of(item)? else { return Ok(Err("its tendon is left out".into())) };
            let only_pulls = self.scene.joint(shaft.axis.joint).is_ok_and(|own| own.kind.is_cable() && !own.bilateral);
            let shaft = if only_pulls { self.own_shaft(item, shaft) } else { shaft };
            // MuJoCo bounds a tendon's actuators before their gears, and a joint's after.
            let [a, b] = shaft.efforts.map(|effort| effort * gear[0]);
            return Ok(geared(Shaft { efforts: [a.min(b), a.max(b)], ..shaft }, gear[0]));
        } else {
            match self.joint_names.find(item, if in_parent { "jointinparent" } else { "joint" })? {
                Freedom::Shaft(shaft) => return Ok(geared(shaft, gear[0])),
                Freedom::Locked => return Ok(Err("its joint is that of a base that has been fixed".into())),
                Freedom::Ball(_) if in_parent => {
                    return Ok(Err("a ball joint can be driven only in its own axes".into()));
                }
                Freedom::Ball(joint) => {
                    let terms = Vec::from_iter((0..3).filter(|&index| gear[index] != 0.0));
                    if let [index] = terms[..] {
                        return Ok(geared(Shaft::bare(joint.axis(index)), gear[index]));
                    }
                    (
                        Joint::coupling(terms.into_iter().map(|index| (joint.axis(index), gear[index] as f32))),
                        force.length(),
                    )
                }
                Freedom::Free(body) => {
                    let thruster = Joint::thruster(body, force.as_vec3(), torque.as_vec3());
                    (thruster.world_force(true).world_torque(in_parent), force.length().max(torque.length()))
                }
            }
        };
        Ok(require_gear(size).map(|()| (Shaft::bare(self.add_named(item, joint).axis(0)), 1.0)))
    }

    /// An axis that follows a shaft, so that an actuator can have a motor to itself.
    pub fn own_shaft(&mut self, item: Item, shaft: Shaft) -> Shaft {
        if let Some(cable) = self.scene.joint(shaft.axis.joint).ok().filter(|joint| joint.kind.is_cable()) {
            let twin = cable.clone().axis(0, JointAxis::new()).bilateral(true);
            return Shaft { axis: self.add_named(item, twin).axis(0), ..shaft };
        }
        let shared = self.scene.joint(shaft.axis.joint).map_or(&[][..], |joint| joint.kind.terms());
        let terms = if shared.is_empty() { vec![(shaft.axis, 1.0)] } else { shared.to_vec() };
        Shaft { axis: self.add_named(item, Joint::coupling(terms)).axis(0), ..shaft }
    }
}

fn require_gear(gear: f64) -> Result<(), String> {
    if gear.abs() < SMALLEST_GEAR { Err("its gear is 0".into()) } else { Ok(()) }
}

fn geared(shaft: Shaft, gear: f64) -> Result<(Shaft, f64), String> {
    require_gear(gear).map(|()| (shaft, gear))
}
