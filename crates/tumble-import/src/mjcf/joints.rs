//! Joints, and the order of MuJoCo's `qpos` and `qvel`.

use super::Reader;
use super::bodies::WORLD;
use super::item::{Item, UNLIMITED};
use super::layout::joint_type;
use super::mass_matrix::{DEEPEST, Degree};
use super::pose::direction;
use crate::report::Error;
use glam::{DVec3, Vec3};
use std::f32::consts::PI;
use tumble_scene::internal::{Pose, Solid};
use tumble_scene::{AxisHandle, BodyHandle, Joint, JointAxis, JointHandle};

/// One joint of an MJCF file, as a run of MuJoCo's `qpos` and `qvel`. Quaternions there have w first.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Coordinate {
    /// A body's position and rotation; and its velocity in the world's axes, then its spin in its own.
    Free(BodyHandle),
    /// The quaternion of a spherical joint's rotation vector; and the velocities of its three axes.
    Ball(JointHandle),
    /// A hinge's or a slide's position plus its [`reference`](JointAxis#structfield.reference); and its velocity.
    Axis(AxisHandle),
}

impl Coordinate {
    /// How many entries of `qpos` it has.
    pub fn positions(&self) -> usize {
        self.velocities() + usize::from(!matches!(self, Self::Axis(_)))
    }

    /// How many entries of `qvel` it has.
    pub fn velocities(&self) -> usize {
        match self {
            Self::Free(_) => 6,
            Self::Ball(_) => 3,
            Self::Axis(_) => 1,
        }
    }
}

/// A hinge, a slide or a tendon. MuJoCo's value for it is the axis's position plus `reference`.
#[derive(Clone, Copy)]
pub struct Shaft {
    pub axis: AxisHandle,
    pub reference: f64,
    /// MuJoCo's value where the joints' springs are slack.
    pub slack: f64,
    /// In MuJoCo's values, before the margin.
    pub range: Option<[f64; 2]>,
    /// The bounds on the sum of its actuators' efforts.
    pub efforts: [f64; 2],
}

impl Shaft {
    /// An axis that only an actuator gives a meaning to.
    pub fn bare(axis: AxisHandle) -> Self {
        Self { axis, reference: 0.0, slack: 0.0, range: None, efforts: UNLIMITED }
    }
}

#[derive(Clone, Copy)]
pub enum Freedom {
    /// That of a base that has been fixed.
    Locked,
    Free(BodyHandle),
    Ball(JointHandle),
    Shaft(Shaft),
}

impl Reader<'_> {
    pub fn add_joints(&mut self) -> Result<(), Error> {
        for (index, subtree) in self.subtrees().into_iter().enumerate() {
            let body = &self.bodies[index];
            self.mass_matrix.add_body(index, body.parent);
            let (Some(child), parent) = (body.handle, self.bodies[body.parent].handle) else { continue };
            if body.weld != WORLD && body.weld != index {
                self.scene.add_joint(Joint::fixed(parent, child).articulated(true));
            }
            for (item, frame) in body.joints.clone() {
                let freedom = match joint_type(item)? {
                    "free" => self.add_free(item, index, child)?,
                    "ball" => self.add_ball(item, frame, index, child)?,
                    kind => self.add_shaft(item, frame, index, child, kind == "slide")?,
                };
                self.add_degrees(item, frame, (index, subtree), freedom)?;
                self.joint_names.add(item, item.name(), freedom)?;
                self.freedoms.insert(item.index, freedom);
            }
        }
        let joints = Vec::from_iter(self.bodies.iter().flat_map(|body| &body.joints).map(|&(item, _)| item));
        joints.into_iter().filter(|item| item.has("springdamper")).try_for_each(|item| self.tune_spring(item))
    }

    /// `springdamper` gives the time constant and the damping ratio of the joint's spring, in the reference pose.
    fn tune_spring(&mut self, item: Item) -> Result<(), Error> {
        let [time, ratio] = item.up_to("springdamper", [0.0; 2])?;
        if time <= 0.0 || ratio <= 0.0 {
            return Ok(());
        }
        let shaft = if let Freedom::Shaft(shaft) = self.freedoms[&item.index] { Some(shaft) } else { None };
        let Some((shaft, inertia)) = shaft.and_then(|own| Some((own, self.mass_matrix.inertia(&[(own.axis, 1.0)])?)))
        else {
            item.warn(format!("springdamper needs a hinge or a slide, and no chain of over {DEEPEST} axes"));
            return Ok(());
        };
        let axis = &mut self.scene.joint_mut(shaft.axis.joint).map_err(|cause| item.error(cause))?.axes[0];
        axis.stiffness = self.flags.gate("spring", inertia / (time * ratio).powi(2));
        axis.damping = self.flags.gate("damper", 2.0 * inertia / time);
        axis.rest_position = (shaft.slack - shaft.reference) as f32;
        Ok(())
    }

    fn add_degrees(
        &mut self,
        item: Item,
        frame: Pose,
        (body, moved): (usize, Solid),
        freedom: Freedom,
    ) -> Result<(), Error> {
        let (pose, armature) = (self.bodies[body].pose * frame, item.amount("armature", 0.0)?);
        let anchor = pose.point(item.vector("pos", DVec3::ZERO)?);
        let (about, along) = (|axis: DVec3| [axis, anchor.cross(axis)], |axis| [DVec3::ZERO, axis]);
        let (motions, axis) = match freedom {
            Freedom::Locked => return Ok(()),
            Freedom::Free(_) => ([DVec3::AXES.map(along), DVec3::AXES.map(about)].concat(), None),
            Freedom::Ball(_) => (DVec3::AXES.map(about).into(), None),
            Freedom::Shaft(shaft) => {
                let axis = pose.rotation * direction(item, "axis", item.vector("axis", DVec3::Z)?)?;
                let slides = item.text("type").is_some_and(|kind| kind.trim() == "slide");
                (vec![if slides { along(axis) } else { about(axis) }], Some(shaft.axis))
            }
        };
        motions.into_iter().for_each(|motion| self.mass_matrix.add(body, axis, Degree { motion, moved, armature }));
        Ok(())
    }

    /// What acts on a joint or a tendon by itself.
    pub fn passive_axis(&self, item: Item) -> Result<JointAxis, Error> {
        Ok(JointAxis::new()
            .stiffness(self.flags.gate("spring", item.coefficient("stiffness")?))
            .damping(self.flags.gate("damper", item.coefficient("damping")?))
            .friction(self.flags.gate("frictionloss", item.amount("frictionloss", 0.0)?))
            .armature(item.amount("armature", 0.0)? as f32))
    }

    /// A limit acts from its margin on.
    pub fn limits(&self, item: Item, range: Option<[f64; 2]>, reference: f64) -> Result<[f32; 2], Error> {
        let [lower, upper] = range.filter(|_| self.flags.allow("limit")).unwrap_or(UNLIMITED);
        let margin = item.number("margin", 0.0)?;
        if margin > 0.5 * (upper - lower) {
            item.warn(
                "its margin is over half its range, so it is held in the middle, a little less firmly than in MuJoCo",
            );
        }
        let margin = margin.min(0.5 * (upper - lower));
        Ok([lower + margin, upper - margin].map(|limit| (limit - reference) as f32))
    }

    pub fn effort_range(&self, item: Item) -> Result<[f64; 2], Error> {
        Ok(item.range("actuatorfrcrange", "actuatorfrclimited")?.unwrap_or(UNLIMITED))
    }

    fn add_link_joint(&mut self, item: Item, body: usize, mut joint: Joint, anchor: DVec3) -> JointHandle {
        let parent = &self.bodies[self.bodies[body].parent];
        (joint.name, joint.parent) = (item.name(), parent.handle);
        // What is welded to the world collides with its children, as the world does.
        let contacts = parent.weld == WORLD || !self.flags.allow("filterparent");
        self.scene.add_joint(joint.child_anchor(anchor.as_vec3()).contacts(contacts).articulated(true))
    }

    fn add_free(&mut self, item: Item, body: usize, handle: BodyHandle) -> Result<Freedom, Error> {
        if self.bodies[body].parent != WORLD || self.bodies[body].joints.len() > 1 {
            return Err(item.error("a free joint must be the only joint of a child of the world"));
        }
        let mut axis = self.passive_axis(item)?;
        if self.is_soft() && axis.stiffness > 0.0 {
            item.warn("a free joint's stiffness is not supported, so it is left out");
            axis.stiffness = 0.0;
        }
        if axis != JointAxis::new() {
            // It locks nothing, and only carries the damper, spring, friction and armature.
            let mut joint = Joint::six_axis(None, handle, [true; 6]).child_anchor(Vec3::ZERO);
            (joint.name, joint.axes) = (item.name(), vec![self.softened(item, axis)?; 6]);
            self.scene.add_joint(joint);
        }
        self.coordinates.push(Coordinate::Free(handle));
        Ok(Freedom::Free(handle))
    }

    fn add_ball(&mut self, item: Item, frame: Pose, body: usize, child: BodyHandle) -> Result<Freedom, Error> {
        let mut joint = Joint::spherical(None, child);
        joint.axes = vec![self.softened(item, self.passive_axis(item)?)?; 3];
        // Only its upper end counts, and that may be 0.
        let is_held = item.text("limited").is_some_and(|word| word.trim() == "true")
            && item.up_to("range", [0.0; 2])? == [0.0; 2];
        let range = if is_held { Some([0.0; 2]) } else { item.range("range", "limited")? };
        let upper = range.map(|[_, upper]| [f64::NEG_INFINITY, upper * item.compiler().angle]);
        let [_, widest] = self.limits(item, upper, 0.0)?;
        if widest < PI && self.bodies[body].joints.len() > 1 {
            item.warn("a ball joint that shares its body with other joints cannot have a range, so it has none");
        } else if widest < PI {
            // MuJoCo's contact model reads a cone with equal twist limits as one bound on the whole angle.
            if !self.is_soft() {
                item.warn(
                    "a ball joint's range is approximated: it bounds the swing and the twist each, not their sum",
                );
            }
            let widest = widest.max(1e-6);
            joint = joint.cone(widest).twist_limits(-widest, widest);
        }
        let handle = self.add_link_joint(item, body, joint, frame.point(item.vector("pos", DVec3::ZERO)?));
        self.coordinates.push(Coordinate::Ball(handle));
        Ok(Freedom::Ball(handle))
    }

    fn add_shaft(
        &mut self,
        item: Item,
        frame: Pose,
        body: usize,
        child: BodyHandle,
        slides: bool,
    ) -> Result<Freedom, Error> {
        let unit = if slides { 1.0 } else { item.compiler().angle };
        let (reference, slack) = (unit * item.number("ref", 0.0)?, unit * item.number("springref", 0.0)?);
        let range = item.range("range", "limited")?.map(|ends| ends.map(|end| end * unit));
        let mut axis = self.softened(item, self.passive_axis(item)?)?.reference(reference as f32);
        axis.limits = self.limits(item, range, reference)?;
        axis.rest_position = if axis.stiffness > 0.0 { (slack - reference) as f32 } else { 0.0 };

        let along = frame.rotation * direction(item, "axis", item.vector("axis", DVec3::Z)?)?;
        let (anchor, efforts) = (frame.point(item.vector("pos", DVec3::ZERO)?), self.effort_range(item)?);
        let joint = if slides {
            Joint::prismatic(None, child, along.as_vec3())
        } else {
            Joint::revolute(None, child, along.as_vec3())
        };
        let axis = self.add_link_joint(item, body, joint.axis(0, axis), anchor).axis(0);
        self.coordinates.push(Coordinate::Axis(axis));
        Ok(Freedom::Shaft(Shaft { axis, reference, slack, range, efforts }))
    }

    /// The hinge or slide that an attribute names.
    pub fn shaft(&self, item: Item, attribute: &str) -> Result<Shaft, Error> {
        match self.joint_names.find(item, attribute)? {
            Freedom::Shaft(shaft) => Ok(shaft),
            Freedom::Locked => {
                let name = item.required(attribute)?;
                Err(item.error(format!("{attribute} is {name:?}, which the option base (--fixed-base) takes away, but a tendon or an equality needs it")))
            }
            _ => Err(item.error(format!("{attribute} must name a hinge or a slide"))),
        }
    }
}
