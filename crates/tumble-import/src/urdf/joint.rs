//! `<joint>`

use super::Drive;
use super::notes::Notes;
use super::values::{bound, not_negative, number, numbers, read_pose, required};
use crate::report::Error;
use crate::xml::Element;
use glam::{DVec3, Vec3};
use tumble_scene::internal::Pose;
use tumble_scene::{Actuator, BodyHandle, Joint, JointAxis, JointHandle, Motor};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Fixed,
    Revolute,
    Continuous,
    Prismatic,
    Planar,
    Floating,
    /// Bullet's addition.
    Spherical,
}

impl Kind {
    pub fn has_one_axis(self) -> bool {
        matches!(self, Self::Revolute | Self::Continuous | Self::Prismatic)
    }
}

pub struct Mimic<'a> {
    pub element: Element<'a>,
    pub leader: &'a str,
    pub multiplier: f32,
    pub offset: f32,
}

pub struct UrdfJoint<'a> {
    pub element: Element<'a>,
    pub name: &'a str,
    pub kind: Kind,
    /// The `<parent>` and the `<child>`.
    pub ends: [Element<'a>; 2],
    /// The child's pose in the parent's frame at position 0.
    pub origin: Pose,
    pub mimic: Option<Mimic<'a>>,
    direction: Vec3,
    pub axis: JointAxis,
}

impl<'a> UrdfJoint<'a> {
    pub fn read(element: Element<'a>, notes: &mut Notes) -> Result<Self, Error> {
        let kind = match required(element, "type")?.trim() {
            "fixed" => Kind::Fixed,
            "revolute" => Kind::Revolute,
            "continuous" => Kind::Continuous,
            "prismatic" => Kind::Prismatic,
            "planar" => Kind::Planar,
            "floating" => Kind::Floating,
            "spherical" => Kind::Spherical,
            other => {
                let kinds = "revolute, continuous, prismatic, fixed, floating, planar or spherical";
                return Err(element.error(format!("type is {other:?}; it must be {kinds}")));
            }
        };
        notes.expect(element, &["type", "dont_collapse"]);
        let tags = ["parent", "child", "origin", "axis", "limit", "dynamics", "mimic"];
        let [parent, child, origin, axis, limit, dynamics, mimic] = notes.children(element, tags, &["calibration"]);
        let (Some(parent), Some(child)) = (parent, child) else {
            return Err(element.error("it needs a <parent> and a <child>"));
        };
        let mut joint = Self {
            element,
            name: required(element, "name")?,
            kind,
            ends: [parent, child],
            origin: read_pose(origin, notes)?,
            mimic: None,
            direction: Vec3::X,
            axis: JointAxis::new(),
        };
        // Exporters give fixed joints an axis of zero, limits and all the rest.
        if kind == Kind::Fixed {
            return Ok(joint);
        }
        if let Some(axis) = axis.filter(|_| kind.has_one_axis() || kind == Kind::Planar) {
            notes.expect(axis, &["xyz"]);
            let direction = numbers(axis, "xyz")?.map_or(DVec3::X, DVec3::from).try_normalize();
            joint.direction = direction.ok_or_else(|| element.error("its axis must not be zero"))?.as_vec3();
        }
        match limit {
            Some(limit) => joint.read_limit(limit, notes)?,
            None if matches!(kind, Kind::Revolute | Kind::Prismatic) => {
                notes.warn_once(element, "it has no <limit>, so it moves freely");
            }
            None => {}
        }
        dynamics.map_or(Ok(()), |dynamics| joint.read_dynamics(dynamics, notes))?;
        if let Some(element) = mimic {
            notes.expect(element, &["joint", "multiplier", "offset"]);
            let multiplier = number(element, "multiplier")?.unwrap_or(1.0) as f32;
            let offset = number(element, "offset")?.unwrap_or(0.0) as f32;
            joint.mimic = Some(Mimic { element, leader: required(element, "joint")?, multiplier, offset });
        }
        Ok(joint)
    }

    fn read_limit(&mut self, limit: Element, notes: &mut Notes) -> Result<(), Error> {
        notes.expect(limit, &["lower", "upper", "effort", "velocity"]);
        let (lower, upper) = (bound(limit, "lower")?.unwrap_or(0.0), bound(limit, "upper")?.unwrap_or(0.0));
        match self.kind {
            Kind::Continuous => {}
            Kind::Revolute | Kind::Prismatic if lower > upper => {
                notes.warn_once(self.element, "its lower limit is above its upper one, so it moves freely");
            }
            Kind::Revolute | Kind::Prismatic if lower == upper && lower.is_infinite() => {
                return Err(limit.error("lower and upper are both beyond 1e9"));
            }
            Kind::Revolute | Kind::Prismatic => {
                if lower == upper {
                    notes.warn_once(self.element, "its lower and upper limits are equal, so it is locked");
                }
                self.axis.limits = [lower, upper];
            }
            _ if lower != upper => notes.warn_once(self.element, "it has several axes, so its limits are ignored"),
            _ => {}
        }
        match bound(limit, "effort")? {
            Some(effort) if effort > 0.0 => self.axis.motor.max_effort = effort,
            Some(_) if self.kind.has_one_axis() => {
                notes.warn_once(self.element, "its effort limit is not positive, so its effort is not limited");
            }
            _ => {}
        }
        match bound(limit, "velocity")?.filter(|&velocity| velocity != 0.0 && velocity <= 1e9) {
            Some(..0.0) => notes.warn_once(self.element, "its velocity limit is negative, so its speed is not limited"),
            Some(velocity) if self.kind.has_one_axis() => self.axis.max_speed = velocity.max(1e-9),
            Some(_) => notes.warn_once(self.element, "it has several axes, so its velocity limit is ignored"),
            None => {}
        }
        Ok(())
    }

    fn read_dynamics(&mut self, dynamics: Element, notes: &mut Notes) -> Result<(), Error> {
        notes.expect(dynamics, &["damping", "friction"]);
        self.axis.damping = not_negative(dynamics, "damping")?.unwrap_or(0.0) as f32;
        self.axis.friction = not_negative(dynamics, "friction")?.unwrap_or(0.0) as f32;
        if self.kind == Kind::Floating && self.axis.damping + self.axis.friction > 0.0 {
            notes.warn_once(dynamics, "a floating joint leaves its child free, so this is ignored");
        }
        Ok(())
    }

    /// `origin` is the child's pose in the frame of the body `parent`. A floating joint is no joint in a scene.
    pub fn between(&self, parent: Option<BodyHandle>, child: BodyHandle, origin: Pose) -> Joint {
        let mut joint = match self.kind {
            Kind::Revolute | Kind::Continuous => Joint::revolute(parent, child, self.direction),
            Kind::Prismatic => Joint::prismatic(parent, child, self.direction),
            Kind::Spherical => Joint::spherical(parent, child),
            Kind::Planar => {
                // About Z, it then slides along X and Y.
                let next = Vec3::AXES[(self.direction.abs().max_position() + 1) % 3];
                let joint = Joint::six_axis(parent, child, [false, true, true, true, false, false]);
                joint.direction(self.direction).second_direction(next.reject_from(self.direction).normalize())
            }
            Kind::Fixed | Kind::Floating => Joint::fixed(parent, child),
        };
        joint.axes.fill(self.axis);
        let joint = joint.parent_anchor(origin.position.as_vec3()).rest_rotation(origin.rotation.as_quat());
        joint.child_anchor(Vec3::ZERO).name(self.name).articulated(true)
    }

    /// The motor and the actuator of a joint with one axis.
    pub fn driven(&self, handle: JointHandle, drive: Drive) -> Option<(Motor, Actuator)> {
        let ([lower, upper], effort) = (self.axis.limits, self.axis.motor.max_effort);
        let (motor, actuator) = match drive {
            Drive::None => return None,
            Drive::Effort => (Motor::default(), Actuator::effort(handle).range(-effort, effort)),
            Drive::Velocity { damping } => (
                Motor::velocity(0.0, damping),
                Actuator::velocity(handle).range(-self.axis.max_speed, self.axis.max_speed),
            ),
            Drive::Position { stiffness, damping } => {
                let motor = Motor::position(self.axis.start_position.clamp(lower, upper), stiffness, damping);
                (motor, Actuator::position(handle).range(lower, upper))
            }
        };
        Some((motor.max_effort(effort), actuator.name(self.name)))
    }
}
