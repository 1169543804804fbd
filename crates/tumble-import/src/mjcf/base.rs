//! Fixes or frees the bases of a file's robots.

use super::item::Item;
use super::layout::{Outline, joint_type};
use super::references::kind_of;
use super::tree::{MAIN_MODEL, Tree};
use crate::Base;
use crate::report::Error;
use std::collections::HashSet;

/// The tag of a joint that has been taken away. What names it then draws a warning, and not an error.
pub const LOCKED_JOINT: &str = "locked joint";

/// Whether its joints let it roam: a free joint, or the two slides of a robot in a plane.
fn roams(body: &Outline) -> Result<bool, Error> {
    let types = body.joints.iter().map(|&joint| joint_type(joint)).collect::<Result<Vec<_>, _>>()?;
    Ok(types.contains(&"free") || types.iter().filter(|&&own| own == "slide").count() > 1)
}

/// The joints and sites that actuators are on.
fn driven(tree: &Tree) -> HashSet<(&str, &str)> {
    let targets = [("joint", "joint"), ("joint", "jointinparent"), ("site", "site")];
    let named = tree.section("actuator").flat_map(|item| targets.map(|(kind, key)| Some((kind, item.text(key)?))));
    named.flatten().collect()
}

fn is_driven(body: Item, driven: &HashSet<(&str, &str)>) -> bool {
    let mut waiting = vec![body];
    std::iter::from_fn(|| waiting.pop().inspect(|item| waiting.extend(item.children())))
        .any(|item| kind_of(item.tag()).zip(item.text("name")).is_some_and(|named| driven.contains(&named)))
}

/// The roots of the robots. The other children of the world are loose objects and scenery.
fn bases<'a, 'b>(tree: &Tree, bodies: &'b [Outline<'a>]) -> Vec<&'b Outline<'a>> {
    let mut carries_joints = vec![false; bodies.len()];
    for (index, body) in bodies.iter().enumerate().rev() {
        if let Some(parent) = body.parent {
            carries_joints[parent] |= carries_joints[index] || !body.joints.is_empty();
        }
    }
    let roots = || bodies.iter().zip(&carries_joints).filter(|(body, _)| body.parent.is_none());
    let chosen = |is_robot: &dyn Fn(&Outline, bool) -> bool| {
        Vec::from_iter(roots().filter(|&(body, &carries)| is_robot(body, carries)).map(|(body, _)| body))
    };
    let (driven, movers) = (driven(tree), chosen(&|body, _| !body.joints.is_empty()));
    let alone = if movers.is_empty() { chosen(&|_, _| true) } else { movers };
    let choices = [chosen(&|_, carries| carries), chosen(&|body, _| is_driven(body.item, &driven))];
    choices.into_iter().find(|own| !own.is_empty()).or((alone.len() == 1).then_some(alone)).unwrap_or_default()
}

pub fn apply(tree: &mut Tree, base: Base) -> Result<(), Error> {
    if base == Base::FromFile {
        return Ok(());
    }
    let (bodies, mut locked, mut freed) = (tree.outline(MAIN_MODEL)?, Vec::new(), Vec::new());
    let mut floats = false;
    let bases = bases(tree, &bodies);
    for body in &bases {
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
    if base == Base::Fixed && bases.is_empty() {
        return Err(tree.root().error("no robot has a base to fix: no child of the world has links or an actuator"));
    }
    locked.into_iter().for_each(|joint| tree.nodes[joint].tag = LOCKED_JOINT.into());
    for body in freed {
        tree.add(body, body, "freejoint", Vec::new());
    }
    Ok(())
}
