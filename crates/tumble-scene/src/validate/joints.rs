//! What a scene's joints and actuators must satisfy, and how they may refer to each other.

use super::{Check, Planar, Problem, Range, label, new_name, properties, quaternion, require};
use crate::tree::Link;
use crate::{Actuator, ActuatorKind, AxisHandle, Body, BodyHandle, BodyKind, Joint, JointAxis, JointHandle, JointKind};
use crate::{Motor, MotorDynamics, Settings};
use crate::{Scene, SceneError};
use glam::Vec3;
use std::collections::HashSet;
use std::f32::consts::PI;

/// How far from square two directions may be, as a cosine, and how far apart two descriptions of one pose.
const TOLERANCE: f32 = 1e-3;

/// The item that a problem is in.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Culprit {
    Joint(JointHandle),
    Axis(AxisHandle),
    Actuator(usize),
}

fn dynamics(motor: &Motor, time_step: f32) -> Check {
    let (own, steps) = (motor.dynamics, MotorDynamics::LONGEST_DELAY);
    let is_short = own.delay <= MotorDynamics::longest_delay(time_step);
    require(
        is_short,
        "motor.dynamics.delay",
        own.delay,
        &format!("it must be at most {steps} steps of {time_step} s"),
    )?;
    let has_curve = own.no_load_speed.is_infinite() || own.stall_effort.min(motor.max_effort).is_finite();
    require(has_curve, "motor.dynamics.no_load_speed", own.no_load_speed, "it needs a stall_effort or a max_effort")?;
    let integrates = own.integration > 0.0;
    require(
        !integrates || motor.stiffness > 0.0,
        "motor.dynamics.integration",
        own.integration,
        "it needs a stiffness",
    )?;
    let is_unlimited = own.target_limits == MotorDynamics::default().target_limits;
    require(integrates || is_unlimited, "motor.dynamics.target_limits", own.target_limits, "they need an integration")
}

fn axis(axis: &JointAxis, articulated: bool, settings: &Settings) -> Check {
    properties(axis, Planar(settings.planar))?;
    if axis.motor.dynamics != MotorDynamics::default() {
        dynamics(&axis.motor, settings.time_step)?;
    }
    let least = axis.motor.min_effort.unwrap_or(0.0);
    require(least <= axis.motor.max_effort, "motor.min_effort", least, "it must not be above max_effort")?;
    for (field, value) in [("start_position", axis.start_position), ("start_velocity", axis.start_velocity)] {
        require(articulated || value == 0.0, field, value, "a joint that is not articulated starts as its bodies do")?;
    }
    Ok(())
}

/// A keyframe's entry for an axis.
pub(crate) fn axis_state(scene: &Scene, axis: AxisHandle, [position, velocity]: [f32; 2]) -> Check {
    let joint = scene.joint_with("joint", axis)?;
    require(joint.articulated, "joint", format_args!("not articulated"), "list its bodies instead")?;
    Range::Any.number("position", position)?;
    Range::Any.number("velocity", velocity)
}

/// A keyframe's command.
pub(crate) fn command(scene: &Scene, axis: AxisHandle, value: f32) -> Check {
    scene.joint_with("joint", axis)?;
    Range::Any.number("value", value)
}

/// A keyframe's entry for a body.
pub(crate) fn posable(body: BodyHandle, links: &HashSet<BodyHandle>) -> Check {
    require(!links.contains(&body), "body", format_args!("a link"), "list its joints, or its base, instead")
}

/// Refuses a field that would have no effect.
fn unused(is_set: bool, field: &'static str, reason: &str) -> Check {
    require(!is_set, field, format_args!("set"), reason)
}

fn frames(joint: &Joint, planar: Planar) -> Check {
    properties(joint, planar)?;
    for (field, anchor) in [("parent_anchor", joint.parent_anchor), ("child_anchor", joint.child_anchor)] {
        unused(
            anchor.is_some() && matches!(joint.kind, JointKind::Coupling { .. }),
            field,
            "a coupling has no anchors",
        )?;
    }
    if let Some(second) = joint.second_direction {
        let is_square = joint.direction.normalize().dot(second.normalize()).abs() <= TOLERANCE;
        require(is_square, "second_direction", second.to_array(), "it must be square to the direction")?;
    }
    quaternion("rest_rotation", joint.rest_rotation.unwrap_or_default())?;
    if joint.kind.free().is_none() {
        let reason = format!("a {} joint has no axes to turn", joint.kind.name());
        unused(joint.direction != Vec3::X, "direction", &reason)?;
        unused(joint.second_direction.is_some(), "second_direction", &reason)?;
        unused(joint.rest_rotation.is_some(), "rest_rotation", &reason)?;
        require(
            !joint.articulated,
            "articulated",
            true,
            "a distance, a cable, a coupling or a thruster cannot be part of a tree",
        )?;
    }
    Ok(())
}

fn thruster(joint: &Joint, planar: Planar) -> Check {
    let JointKind::Thruster { force, torque } = joint.kind else {
        unused(joint.world_force, "world_force", "only a thruster has a force")?;
        return unused(joint.world_torque, "world_torque", "only a thruster has a torque");
    };
    Range::Any.vector("force", force).and(planar.vector("force", force))?;
    Range::Any.vector("torque", torque).and(planar.spin("torque", torque))?;
    let acts = force.length().max(torque.length()) >= super::SMALLEST;
    require(acts, "force", force.to_array(), "it must not be zero, unless there is a torque")?;
    unused(joint.parent.is_some(), "parent", "a thruster has only a child")?;
    unused(joint.parent_anchor.is_some(), "parent_anchor", "a thruster has only a child")?;
    joint.axes.iter().try_for_each(|axis| {
        unused(axis.is_limited(), "limits", "a thruster has no position")?;
        unused(axis.max_speed.is_finite(), "max_speed", "a thruster has no speed of its own")?;
        unused(axis.stiffness != 0.0, "stiffness", "a thruster has no position")?;
        unused(axis.motor.stiffness != 0.0, "motor.stiffness", "a thruster has no position")
    })
}

fn bounds(joint: &Joint) -> Check {
    let (kind, count) = (&joint.kind, joint.kind.axis_count());
    let reason = format!("a {} joint has {count}", kind.name());
    require(joint.axes.len() == count, "the number of axes", joint.axes.len(), &reason)?;
    if let Some(cone) = joint.cone {
        require(kind.turns_freely(), "cone", cone, "only a joint that turns about all three axes has one")?;
        require(cone > 0.0 && cone < PI, "cone", cone, "it must be between 0 and pi")?;
    }
    if let (JointKind::Distance | JointKind::Rope, [only]) = (kind, &joint.axes[..]) {
        let [lower, upper] = only.limits;
        let is_bounded = upper > 0.0 && upper.is_finite() && (*kind == JointKind::Rope || lower.is_finite());
        require(is_bounded, "limits", only.limits, "its length must be positive and finite")?;
    }
    for (field, strength) in [("break_force", joint.break_force), ("break_torque", joint.break_torque)] {
        unused(strength.is_some() && joint.articulated, field, "an articulated joint cannot break")?;
    }
    let has_only_force = joint.child.is_none() || kind.is_cable();
    unused(
        joint.break_torque.is_some() && has_only_force,
        "break_torque",
        &format!("a {} has only a force", kind.name()),
    )?;
    unused(joint.contacts && joint.articulated && count == 0, "contacts", "links that are welded cannot collide")?;
    require(joint.enabled || !joint.articulated, "enabled", false, "an articulated joint is always on")
}

/// What a body must be like to be moved by a tree. `blame` names it.
fn member(body: &Body, field: &'static str, blame: &str) -> Check {
    let check = |holds, reason| require(holds, field, format_args!("{blame}"), reason);
    check(body.kind == BodyKind::Dynamic, "the child of an articulated joint must be dynamic")?;
    let has_factors = body.linear_factor != Vec3::ONE || body.angular_factor != Vec3::ONE;
    check(!has_factors, "a body in an articulation cannot have factors; hold it with joints instead")?;
    check(body.character.is_none(), "a body in an articulation cannot be a character")?;
    check(body.merge.is_none_or(|merge| !merge.enabled), "a body in an articulation cannot merge")?;
    check(body.dominance == 0, "a body in an articulation cannot have a dominance")
}

impl Scene {
    pub(crate) fn body_label(&self, body: BodyHandle) -> String {
        label("body", self.body(body).ok().and_then(|body| body.name.as_deref()), body.index())
    }

    #[doc(hidden)]
    pub fn joint_label(&self, joint: JointHandle) -> String {
        label("joint", self.joint(joint).ok().and_then(|joint| joint.name.as_deref()), joint.index())
    }

    #[doc(hidden)]
    pub fn axis_label(&self, axis: AxisHandle) -> String {
        match self.joint(axis.joint) {
            Ok(joint) if joint.axes.len() == 1 => self.joint_label(axis.joint),
            _ => format!("{}: axis {}", self.joint_label(axis.joint), axis.index),
        }
    }

    pub(crate) fn culprit_label(&self, culprit: Culprit) -> String {
        match culprit {
            Culprit::Joint(joint) => self.joint_label(joint),
            Culprit::Axis(axis) => self.axis_label(axis),
            Culprit::Actuator(index) => label("actuator", self.actuators[index].name.as_deref(), index),
        }
    }

    /// The joint of an axis that a field refers to.
    pub(super) fn joint_with(&self, field: &'static str, axis: AxisHandle) -> Result<&Joint, Problem> {
        let missing = "it is from another scene, or it was removed";
        let joint = self.joint(axis.joint);
        let joint = joint.map_err(|_| Problem::new(field, format_args!("joint {}", axis.joint.index()), missing))?;
        let reason = format!("{} has {} axes, counted from 0", self.joint_label(axis.joint), joint.axes.len());
        require(axis.index < joint.axes.len(), "axis", axis.index, &reason).map(|()| joint)
    }

    fn check_ends(&self, joint: &Joint) -> Check {
        for (field, body) in [("parent", joint.parent), ("child", joint.child)] {
            body.into_iter().try_for_each(|body| self.check_body_handle(field, body))?;
        }
        self.check_cable(joint)?;
        if joint.kind.is_cable() {
            return Ok(());
        }
        let JointKind::Coupling { terms } = &joint.kind else {
            let child = joint.child.ok_or_else(|| Problem::new("child", format_args!("unset"), "it must be a body"))?;
            let label = self.body_label(child);
            return require(joint.parent != joint.child, "child", format_args!("{label}"), "it is also the parent");
        };
        unused(joint.parent.or(joint.child).is_some(), "child", "a coupling joins axes, and no bodies")?;
        unused(joint.contacts, "contacts", "a coupling joins axes, and no bodies")?;
        require(!terms.is_empty(), "terms", format_args!("empty"), "a coupling needs at least one")?;
        terms.iter().try_for_each(|&(axis, weight)| {
            let kind = &self.joint_with("terms", axis)?.kind;
            let (is_plain, reason) =
                (kind.free().is_some() || kind.is_distance(), format!("a term cannot be a {}", kind.name()));
            require(is_plain, "terms", format_args!("{}", self.axis_label(axis)), &reason)?;
            Range::Any.number("terms", weight)
        })
    }

    fn check_link(&self, link: &Link, base: Option<&Body>) -> Result<(), (Culprit, Problem)> {
        let Ok(body) = self.body(link.body) else { return Ok(()) };
        let (blame, first) = (self.body_label(link.body), Culprit::Joint(link.joints[0]));
        let check =
            |holds, reason| require(holds, "child", format_args!("{blame}"), reason).map_err(|why| (first, why));
        member(body, "child", &blame).map_err(|why| (first, why))?;
        let is_still = [body.linear_velocity, body.angular_velocity] == [Vec3::ZERO; 2];
        check(is_still, "a link moves as its joints do, so give those a start_velocity instead of it a velocity")?;
        check(body.enabled == base.is_none_or(|base| base.enabled), "a link is enabled exactly when its base is")?;

        let mut rest = None;
        for (handle, joint) in link.joints.iter().filter_map(|&handle| Some((handle, self.joint(handle).ok()?))) {
            let blame = |why| (Culprit::Joint(handle), why);
            let reason = "a joint that turns freely can have limits only if it is alone on its link";
            unused(link.joints.len() > 1 && joint.has_ball_limits(), "limits", reason).map_err(blame)?;
            let mounting = self.mounting(joint);
            let position = mounting.parent_anchor - mounting.rest_rotation * mounting.child_anchor;
            let (origin, rotation) = *rest.get_or_insert((position, mounting.rest_rotation));
            let reason = "it disagrees with the link's first joint about where the link is at position 0";
            let anchor = origin + rotation * mounting.child_anchor;
            let near = TOLERANCE * (anchor.length() + TOLERANCE * self.settings.length_unit);
            let strays = joint.parent_anchor.is_some_and(|given| given.distance(anchor) > near);
            unused(strays, "parent_anchor", reason).map_err(blame)?;
            let turned = (rotation.inverse() * mounting.rest_rotation).xyz().length() > TOLERANCE;
            unused(joint.rest_rotation.is_some() && turned, "rest_rotation", reason).map_err(blame)?;
        }
        Ok(())
    }

    fn check_actuator(&self, actuator: &Actuator) -> Check {
        properties(actuator, Planar(self.settings.planar))?;
        let Some(axis) = actuator.driven_axis() else { return Ok(()) };
        let motor = self.joint_with("joint", axis)?.axes[axis.index].motor;
        let check = |holds, reason| require(holds, "kind", actuator.kind.name(), reason);
        check(actuator.kind != ActuatorKind::Position || motor.stiffness > 0.0, "its axis's motor needs a stiffness")?;
        let follows_velocity = motor.damping > 0.0 || motor.dynamics.integration > 0.0;
        check(actuator.kind != ActuatorKind::Velocity || follows_velocity, "its axis's motor needs a damping")?;
        require(actuator.gear.abs() >= super::SMALLEST, "gear", actuator.gear, "it must not be zero")
    }

    pub(crate) fn check_joints(&self) -> Result<(), (Culprit, Problem)> {
        let (mut joints, mut actuators, planar) = (HashSet::new(), HashSet::new(), Planar(self.settings.planar));
        for (handle, joint) in self.joints() {
            let whole =
                new_name("joint", &joint.name, &mut joints).and(self.check_ends(joint)).and(frames(joint, planar));
            let whole = whole.and(thruster(joint, planar));
            whole.and_then(|()| planar.joint(joint)).map_err(|why| (Culprit::Joint(handle), why))?;
            for (index, each) in joint.axes.iter().enumerate() {
                axis(each, joint.articulated, &self.settings)
                    .map_err(|why| (Culprit::Axis(handle.axis(index)), why))?;
            }
            bounds(joint).map_err(|why| (Culprit::Joint(handle), why))?;
        }
        for tree in self.grow_trees().map_err(|(joint, why)| (Culprit::Joint(joint), why))? {
            let base = tree.base.and_then(|base| Some((base, self.body(base).ok()?)));
            if let Some((handle, body)) = base.filter(|_| tree.floats) {
                let first = Culprit::Joint(tree.links[0].joints[0]);
                let blame = self.body_label(handle);
                let reason = "in a planar scene the base of an articulation cannot float; root it with \
                              Joint2d::free(body), an articulated six_axis joint to the world that is free in x, y \
                              and about_z";
                let rooted = require(!self.settings.planar, "parent", format_args!("{blame}"), reason);
                rooted.and(member(body, "parent", &blame)).map_err(|why| (first, why))?;
            }
            tree.links.iter().try_for_each(|link| self.check_link(link, base.map(|(_, body)| body)))?;
        }
        for (index, actuator) in self.actuators.iter().enumerate() {
            let checks = new_name("actuator", &actuator.name, &mut actuators).and(self.check_actuator(actuator));
            checks.map_err(|why| (Culprit::Actuator(index), why))?;
        }
        Ok(())
    }

    /// The part of [`Scene::validate`] that a change of joints can affect.
    #[doc(hidden)]
    pub fn validate_joints(&self) -> Result<(), SceneError> {
        self.check_joints().map_err(|(culprit, problem)| problem.of(self.culprit_label(culprit)))?;
        let links = self.links();
        for (name, keyframe) in self.keyframes() {
            for (body, _) in keyframe.bodies() {
                let item = || format!("keyframe {name:?}: {}", self.body_label(body));
                posable(body, &links).map_err(|problem| problem.of(item()))?;
            }
            for (axis, state) in keyframe.axes() {
                let item = || format!("keyframe {name:?}: {}", self.axis_label(axis));
                axis_state(self, axis, state).map_err(|problem| problem.of(item()))?;
            }
            for (axis, kind, value) in keyframe.commands() {
                let item = || format!("keyframe {name:?}: {}", self.axis_label(axis));
                let is_command =
                    require(kind != ActuatorKind::Idle, "kind", kind.name(), "a motor has no such command");
                is_command.and(command(self, axis, value)).map_err(|problem| problem.of(item()))?;
            }
        }
        Ok(())
    }

    /// The bodies that articulated joints move.
    #[doc(hidden)]
    pub fn links(&self) -> HashSet<BodyHandle> {
        self.joints().filter(|(_, joint)| joint.articulated).filter_map(|(_, joint)| joint.child).collect()
    }
}
