//! Fixes or frees the bases of a file's robots.

use super::layout::{Outline, joint_type};
use super::tree::{MAIN_MODEL, Tree};
use crate::Base;
use crate::report::Error;

/// The tag of a joint that has been taken away. What names it then draws a warning, and not an error.
pub const LOCKED_JOINT: &str = "locked joint";

/// Whether its joints let it roam: a free joint, or the two slides of a robot in a plane.
fn roams(body: &Outline) -> Result<bool, Error> {
    let types = body.joints.iter().map(|&joint| joint_type(joint)).collect::<Result<Vec<_>, _>>()?;
    Ok(types.contains(&"free") || types.iter().filter(|&&own| own == "slide").count() > 1)
}

/// The children of the world that have joints further down. Without any, every child is taken for a robot, as a drone
/// is; otherwise the rest are loose objects and scenery.
fn bases<'a, 'b>(bodies: &'b [Outline<'a>]) -> Vec<&'b Outline<'a>> {
    let mut carries_joints = vec![false; bodies.len()];
    for (index, body) in bodies.iter().enumerate().rev() {
        if let Some(parent) = body.parent {
            carries_joints[parent] |= carries_joints[index] || !body.joints.is_empty();
        }
    }
    let has_robots = carries_joints.contains(&true);
    let chosen =
        bodies.iter().zip(carries_joints).filter(|(body, carries)| body.parent.is_none() && (*carries || !has_robots));
    chosen.map(|(body, _)| body).collect()
}

pub fn apply(tree: &mut Tree, base: Base) -> Result<(), Error> {
    if base == Base::FromFile {
        return Ok(());
    }
    let (bodies, mut locked, mut freed) = (tree.outline(MAIN_MODEL)?, Vec::new(), Vec::new());
    let mut floats = false;
    for body in bases(&bodies) {
        let is_roaming = roams(body)?;
        floats |= is_roaming;
        if base == Base::Fixed && is_roaming {
            locked.extend(body.joints.iter().map(|joint| joint.index));
        } else if base == Base::Floating && body.joints.is_empty() && !body.item.flag("mocap", false)? {
            freed.push(body.item.index);
        }
    }
    if base == Base::Floating && !floats && freed.is_empty() {
        return Err(tree
            .root()
            .error("no robot has a base to float: that is a child of the world with no joint of its own"));
    }
    locked.into_iter().for_each(|joint| tree.nodes[joint].tag = LOCKED_JOINT.into());
    for body in freed {
        tree.add(body, body, "freejoint", Vec::new());
    }
    Ok(())
}
