//! Bullet's `<contact>` and Gazebo's `<gazebo>`.

use super::link::{Link, is_yes};
use super::notes::Notes;
use super::values::LARGEST;
use super::{Base, Choices};
use crate::report::Error;
use crate::xml::Element;
use tumble_scene::{Collider, CombineRule};

/// For drawing, for sensors, and for what is always so here.
const WITHOUT_DYNAMICS: [&str; 9] = [
    "material",
    "visual",
    "sensor",
    "laserRetro",
    "provideFeedback",
    "implicitSpringDamper",
    "canonicalBody",
    "preserveFixedJoint",
    "disableFixedJointLumping",
];
/// Parts of the file names of plugins that only report, or that pass on a controller's commands.
const PASSIVE_PLUGINS: [&str; 13] = [
    "ros_control",
    "ros2_control",
    "joint_state",
    "sensor",
    "camera",
    "kinect",
    "realsense",
    "laser",
    "bumper",
    "_imu",
    "_p3d",
    "odometry",
    "power_monitor",
];

/// A link's material. Each coefficient comes with the rule of the engine that it was written for.
#[derive(Default)]
pub struct Surface {
    friction: Option<(f32, CombineRule)>,
    restitution: Option<f32>,
}

impl Surface {
    pub fn apply(&self, mut collider: Collider) -> Collider {
        if let Some((friction, rule)) = self.friction {
            collider = collider.friction(friction).friction_combine(rule);
        }
        if let Some(restitution) = self.restitution {
            collider = collider.restitution(restitution).restitution_combine(CombineRule::Multiply);
        }
        collider
    }
}

/// Both `<mu1>0.2</mu1>` and `<mu1 value="0.2"/>` are in use.
fn value(element: Element<'_>) -> &str {
    element.attribute("value").unwrap_or(element.text())
}

fn coefficient(element: Element) -> Result<f32, Error> {
    match element.numbers_in("its value", value(element))?[..] {
        [only] if only >= 0.0 => Ok(only.min(LARGEST) as f32),
        _ => Err(element.misread("its value", value(element), "one number, 0 or more")),
    }
}

pub fn contact(contact: Element, notes: &mut Notes) -> Result<Surface, Error> {
    let mut surface = Surface::default();
    for child in contact.children() {
        match child.tag() {
            "lateral_friction" => surface.friction = Some((coefficient(child)?, CombineRule::Multiply)),
            "restitution" => {
                if coefficient(child)? > 1.0 {
                    notes.warn_once(child, "it is above 1, and is taken as 1");
                }
                surface.restitution = Some(coefficient(child)?.min(1.0));
            }
            "rolling_friction" | "spinning_friction" | "contact_cfm" if coefficient(child)? == 0.0 => {}
            _ => notes.ignore(child),
        }
    }
    Ok(surface)
}

/// `link` is the one that it refers to, if any.
pub fn gazebo(
    gazebo: Element,
    mut link: Option<&mut Link>,
    choices: &mut Choices,
    notes: &mut Notes,
) -> Result<(), Error> {
    let first_friction = gazebo.children().find(|child| ["mu", "mu1"].contains(&child.tag()));
    let first_friction = first_friction.map(coefficient).transpose()?;
    for child in gazebo.children() {
        let is_on = is_yes(value(child));
        match (child.tag(), &mut link) {
            (tag, _) if WITHOUT_DYNAMICS.contains(&tag) || tag.starts_with("sensor:") => {}
            ("mu" | "mu1", Some(link)) => link.surface.friction = Some((coefficient(child)?, CombineRule::Min)),
            ("mu2", Some(_)) if Some(coefficient(child)?) == first_friction => {}
            ("mu2", Some(_)) => notes.warn_once(child, "friction is the same in every direction, so only mu1 counts"),
            ("static", None) if is_on && choices.base == Base::FromFile => choices.base = Base::Fixed,
            ("static", None) => {}
            ("selfCollide" | "self_collide", _) if is_on == choices.self_collision => {}
            ("selfCollide" | "self_collide", _) => {
                notes.warn_once(child, "it is ignored; self-collision is chosen for the whole robot (--self-collision)")
            }
            ("gravity", _) if is_on => {}
            ("turnGravityOff" | "kinematic" | "enable_wind", _) if !is_on => {}
            ("plugin", _) => {
                let file = child.attribute("filename").unwrap_or_default();
                if !PASSIVE_PLUGINS.iter().any(|part| file.contains(part)) {
                    notes.warn_once(child, &format!("{file} is not run, so any force that it applies is missing"));
                }
            }
            _ => notes.ignore(child),
        }
    }
    Ok(())
}
