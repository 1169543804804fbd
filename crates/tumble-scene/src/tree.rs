//! The trees that a scene's articulated joints form.

use crate::validate::Problem;
use crate::{BodyHandle, BodyKind, JointHandle, Scene};
use std::collections::BTreeMap;

/// One articulation. Each branch from a base that is not dynamic is a tree of its own.
#[derive(Clone, Debug)]
pub struct Tree {
    /// `None` is the world.
    pub base: Option<BodyHandle>,
    /// Whether the base is dynamic.
    pub floats: bool,
    /// Depth first.
    pub links: Vec<Link>,
}

/// A body of a tree, with the joints that lead to it.
#[derive(Clone, Debug)]
pub struct Link {
    /// The body.
    pub body: BodyHandle,
    /// A place among the tree's links, or `None` for its base.
    pub parent: Option<usize>,
    /// They act in turn.
    pub joints: Vec<JointHandle>,
}

const NOT_A_TREE: &str = "articulated joints must form a tree, so close the loop with a joint that is not articulated";

impl Scene {
    /// Empty if the scene is not valid.
    #[doc(hidden)]
    pub fn trees(&self) -> Vec<Tree> {
        self.grow_trees().unwrap_or_default()
    }

    /// An error comes with the joint that is to blame.
    pub(crate) fn grow_trees(&self) -> Result<Vec<Tree>, (JointHandle, Problem)> {
        let refuse = |joint, reason: String| Err((joint, Problem::new("articulated", true, &reason)));
        let mut links = BTreeMap::<BodyHandle, (Option<BodyHandle>, Vec<JointHandle>)>::new();
        for (handle, joint) in self.joints().filter(|(_, joint)| joint.articulated) {
            let Some(child) = joint.child else { continue };
            let (parent, joints) = links.entry(child).or_insert((joint.parent, Vec::new()));
            if *parent != joint.parent {
                return refuse(
                    handle,
                    format!("{} already has another parent, and {NOT_A_TREE}", self.body_label(child)),
                );
            }
            joints.push(handle);
        }
        let mut children = BTreeMap::<Option<BodyHandle>, Vec<BodyHandle>>::new();
        links.iter().for_each(|(&child, (parent, _))| children.entry(*parent).or_default().push(child));

        let bases = Vec::from_iter(children.keys().filter(|base| base.is_none_or(|base| !links.contains_key(&base))));
        let mut trees = Vec::new();
        for &base in bases {
            let floats = base.is_some_and(|base| self.body(base).is_ok_and(|body| body.kind == BodyKind::Dynamic));
            for branches in children[&base].chunks(if floats { usize::MAX } else { 1 }) {
                let mut tree = Tree { base, floats, links: Vec::new() };
                let mut waiting = Vec::from_iter(branches.iter().rev().map(|&body| (body, None)));
                while let Some((body, parent)) = waiting.pop() {
                    let below = children.get(&Some(body)).into_iter().flatten().rev();
                    waiting.extend(below.map(|&child| (child, Some(tree.links.len()))));
                    let joints = links.remove(&body).map(|(_, joints)| joints).unwrap_or_default();
                    tree.links.push(Link { body, parent, joints });
                }
                trees.push(tree);
            }
        }
        // What no base leads to hangs from a cycle, which going up for long enough must reach.
        if let Some(&start) = links.keys().next() {
            let body = (0..links.len()).fold(start, |body, _| links[&body].0.unwrap_or(body));
            return refuse(
                links[&body].1[0],
                format!("{} is its own ancestor, and {NOT_A_TREE}", self.body_label(body)),
            );
        }
        Ok(trees)
    }
}
