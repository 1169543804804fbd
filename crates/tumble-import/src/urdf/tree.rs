//! The tree of links, and the *clusters* of them that fixed joints make move as one.

use super::Base;
use super::inertia::LEAST_MASS;
use super::joint::{Kind, UrdfJoint};
use super::link::Link;
use super::values::required;
use crate::report::Error;
use crate::xml::Element;
use std::collections::HashMap;
use tumble_scene::internal::Pose;

/// Finds a link or a joint by its name.
pub struct Names<'a> {
    noun: &'static str,
    indices: HashMap<&'a str, usize>,
}

impl<'a> Names<'a> {
    pub fn of(noun: &'static str, items: impl Iterator<Item = (&'a str, Element<'a>)>) -> Result<Self, Error> {
        let mut indices = HashMap::new();
        for (index, (name, element)) in items.enumerate() {
            if indices.insert(name, index).is_some() {
                return Err(element.error(format!("another {noun} has that name")));
            }
        }
        Ok(Self { noun, indices })
    }

    pub fn get(&self, name: &str) -> Option<usize> {
        self.indices.get(name).copied()
    }

    /// The one in the element's attribute `link` or `joint`.
    pub fn named_by(&self, element: Element) -> Result<usize, Error> {
        self.find(required(element, self.noun)?, element)
    }

    /// `element` is what names it.
    pub fn find(&self, name: &str, element: Element) -> Result<usize, Error> {
        self.get(name).ok_or_else(|| element.error(format!("there is no {} named {name:?}", self.noun)))
    }
}

pub struct Node {
    pub link: usize,
    /// The joint above it, and the node above that.
    pub parent: Option<(usize, usize)>,
    /// That joint's kind, after the choice of base. The root's is floating, or fixed.
    pub kind: Kind,
    pub cluster: usize,
    pub in_cluster: Pose,
    pub in_world: Pose,
}

pub struct Tree {
    /// Depth first, with the root first.
    pub nodes: Vec<Node>,
    /// The nodes of each. It has the frame of the first.
    pub clusters: Vec<Vec<usize>>,
    /// Whether the root link stands for the world. Then each link on it starts a cluster.
    pub has_world: bool,
}

impl Tree {
    pub fn grow(
        robot: Element,
        links: &[Link],
        names: &Names,
        joints: &[UrdfJoint],
        base: Base,
    ) -> Result<Self, Error> {
        let (mut above, mut below) = (vec![None::<usize>; links.len()], vec![Vec::new(); links.len()]);
        for (index, joint) in joints.iter().enumerate() {
            let (parent, child) = (names.named_by(joint.ends[0])?, names.named_by(joint.ends[1])?);
            if let Some(other) = above[child].replace(index) {
                let (child, other) = (links[child].name, joints[other].name);
                let message = format!("link {child:?} is already the child of joint {other:?}; links must form a tree");
                return Err(joint.element.error(message));
            }
            below[parent].push((index, child));
        }
        let root = only_root(robot, links, &above)?;
        let has_world = links[root].name == "world";
        let can_float = |&(joint, _): &(usize, usize)| matches!(joints[joint].kind, Kind::Fixed | Kind::Floating);
        if has_world && base == Base::Floating && !below[root].iter().any(can_float) {
            let cause = "no link has a fixed or floating joint to world";
            return Err(robot.error(format!("the option base (--floating-base) has nothing to free: {cause}")));
        }
        // A root with no mass is only a frame, so the base is what floats in it.
        let is_frame = has_world || links[root].inertial.mass < LEAST_MASS;
        let mut tree = Self { nodes: Vec::new(), clusters: Vec::new(), has_world };
        let mut waiting = vec![(root, None::<(usize, usize)>)];
        while let Some((link, parent)) = waiting.pop() {
            waiting.extend(below[link].iter().rev().map(|&(joint, child)| (child, Some((joint, tree.nodes.len())))));
            let kind = if has_world || base == Base::Fixed { Kind::Fixed } else { Kind::Floating };
            let (cluster, at_rest) = (tree.clusters.len(), Pose::default());
            let mut node = Node { link, parent, kind, cluster, in_cluster: at_rest, in_world: at_rest };
            if let Some((joint, parent)) = parent {
                let (is_on_world, is_in_frame) = (has_world && parent == 0, is_frame && parent == 0);
                let (joint, parent) = (&joints[joint], &tree.nodes[parent]);
                node.in_world = parent.in_world * joint.origin;
                node.kind = match (joint.kind, base) {
                    (Kind::Fixed, Base::Floating) if is_on_world => Kind::Floating,
                    (Kind::Floating, Base::Fixed) if is_in_frame => Kind::Fixed,
                    (kind, _) => kind,
                };
                if node.kind == Kind::Fixed && !is_on_world {
                    (node.cluster, node.in_cluster) = (parent.cluster, parent.in_cluster * joint.origin);
                }
            }
            tree.clusters.resize_with(tree.clusters.len().max(node.cluster + 1), Vec::new);
            tree.clusters[node.cluster].push(tree.nodes.len());
            tree.nodes.push(node);
            above[link] = None;
        }
        match above.into_iter().flatten().next() {
            Some(joint) => {
                Err(joints[joint].element.error("it is in a cycle, or hangs from one; links must form a tree"))
            }
            None => Ok(tree),
        }
    }

    /// The cluster that this one is joined to.
    pub fn cluster_above(&self, cluster: usize) -> Option<usize> {
        let head = &self.nodes[self.clusters[cluster][0]];
        head.parent.filter(|_| head.kind != Kind::Floating).map(|(_, parent)| self.nodes[parent].cluster)
    }
}

fn only_root(robot: Element, links: &[Link], above: &[Option<usize>]) -> Result<usize, Error> {
    let mut roots = (0..links.len()).filter(|&link| above[link].is_none());
    match (roots.next(), roots.next()) {
        (Some(root), None) => Ok(root),
        (Some(first), Some(second)) => {
            let message = format!("no joint leads to it, nor to link {:?}; a robot has one root", links[first].name);
            Err(links[second].element.error(message))
        }
        (None, _) if links.is_empty() => Err(robot.error("it has no <link>")),
        (None, _) => Err(robot.error("its joints form a cycle, so no link is the root")),
    }
}
