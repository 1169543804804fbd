//! What end effectors, and the problems of inverse kinematics, must satisfy.

use super::{Check, Planar, label, new_name, properties, require};
use crate::property::Properties;
use crate::{AxisHandle, EffectorControl, EndEffector, JointHandle, Scene, SceneError, Site};
use std::collections::HashSet;

/// A kernel walks them some thousand times, and Mesa 22 ends an invocation's loops after 65,535 iterations.
const LONGEST_CHAIN: usize = 100;

impl Scene {
    fn check_chain(&self, site: &Site, joints: &[JointHandle]) -> Check {
        self.check_site("site", site)?;
        let (leading, mut listed) = (site.body.map_or(Vec::new(), |body| self.joints_to(body)), HashSet::new());
        for &joint in joints {
            require(self.joint(joint).is_ok(), "joints", joint.index(), "the scene has no such joint")?;
            let own = self.joint_label(joint);
            let reason = "each must be an articulated joint between the site and its base";
            require(leading.contains(&joint), "joints", format_args!("a list with {own}"), reason)?;
            require(listed.insert(joint), "joints", format_args!("a list with {own} twice"), "list it once")?;
        }
        let holder = site.body.map_or("the world".into(), |body| self.body_label(body));
        let moves = !self.axes_moving(site, joints).is_empty();
        require(moves, "site", format_args!("on {holder}"), "an articulated joint with an axis must move it")?;
        let length = leading.iter().filter_map(|&joint| self.joint(joint).ok()).map(|own| own.axes.len().max(1)).sum();
        let reason = format!("at most {LONGEST_CHAIN} may lead to it");
        require(LONGEST_CHAIN >= length, "site", format_args!("behind {length} axes and welds"), &reason)
    }

    /// Checks that some joints, or with none all that lead to a site, can move it.
    #[doc(hidden)]
    pub fn validate_chain(&self, item: &str, site: &Site, joints: &[JointHandle]) -> Result<(), SceneError> {
        self.check_chain(site, joints).map_err(|problem| problem.of(item.into()))
    }

    /// `driven` has the axes of the effectors before it.
    pub(crate) fn check_effector(&self, effector: &EndEffector, driven: &mut HashSet<AxisHandle>) -> Check {
        self.check_chain(&effector.site, &effector.joints)?;
        properties(effector, Planar(self.settings.planar))?;
        let is_ik = effector.control == EffectorControl::DifferentialIk;
        let usual = EndEffector::new(effector.control, Site::default()).tracks_rotation(effector.tracks_rotation);
        for ((property, own), (_, usual)) in effector.values().zip(usual.values()).filter(|_| is_ik) {
            let reason = "differential IK acts through the motors' own gains";
            require(own.equals(usual), property.label, format_args!("set"), reason)?;
        }
        for axis in self.axes_moving(&effector.site, &effector.joints) {
            let own = self.axis_label(axis);
            let reason = "another end effector drives it, so list the joints of each";
            require(driven.insert(axis), "joints", format_args!("a list with {own}"), reason)?;
            let has_servo = self.joint_with("joints", axis)?.axes[axis.index].motor.stiffness > 0.0;
            let reason = format!("the motor of {own} has no stiffness; give it one, or use \"operational_space\"");
            require(has_servo || !is_ik, "control", effector.control.name(), &reason)?;
        }
        Ok(())
    }

    #[doc(hidden)]
    pub fn validate_effectors(&self) -> Result<(), SceneError> {
        let (mut names, mut driven) = Default::default();
        self.effectors.iter().enumerate().try_for_each(|(number, own)| {
            let checks = new_name("effector", &own.name, &mut names).and(self.check_effector(own, &mut driven));
            checks.map_err(|problem| problem.of(label("effector", own.name.as_deref(), number)))
        })
    }
}
