//! Cuts a scene's articulations into the segments of `shaders/trees/model.wgsl`.

use super::rows::{Rows, axis_id};
use crate::pack::multibody::table::{self, Quad, Segment};
use crate::pack::slot_map::body_index;
use crate::{AxisHandle, BodyHandle, JointHandle, Scene};
use glam::{Quat, Vec3, Vec4};
use std::collections::{HashMap, HashSet};
use tumble_scene::internal::{Link, Tree};

/// What a body is to the articulations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    #[default]
    Free,
    /// The body that one or more trees start from, whether it floats or not.
    Base,
    Link,
}

#[derive(Default)]
pub struct Segments {
    pub all: Vec<Segment>,
    pub of_axes: HashMap<AxisHandle, u32>,
    /// The bodies that trees move, by their index on the GPU.
    pub of_bodies: HashMap<u32, u32>,
    pub roles: HashMap<u32, Role>,
    /// For a link with no axis, the first body of those that it is welded to. The world does not count.
    welds: HashMap<u32, u32>,
    /// The joints that are the only one of their link.
    pub alone: HashSet<JointHandle>,
}

fn index_of(body: Option<BodyHandle>) -> u32 {
    body.map_or(0, body_index)
}

/// Takes off the rounding that keeps a component from being exactly 0 or 1, which an unrolled kernel folds away.
fn snapped(unit: Vec4) -> Vec4 {
    unit.map(|value| if (value - value.round()).abs() < 2e-7 { value.round() + 0.0 } else { value })
}

impl Segments {
    pub fn of(scene: &Scene) -> Self {
        let mut segments = Self::default();
        scene.trees().iter().for_each(|tree| segments.add_tree(scene, tree));
        table::find_ends(&mut segments.all);
        segments
    }

    pub fn weld(&self, body: u32) -> u32 {
        *self.welds.get(&body).unwrap_or(&body)
    }

    pub fn bases(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.all).filter(|(_, segment)| segment.is_base()).map(|(index, _)| index)
    }

    /// The articulations' table.
    pub fn pack(&self, has_lanes: bool) -> Vec<Quad> {
        let (mut header, mut quads) = table::pack(&self.all, &[], has_lanes);
        (header.tree_count, header.trees) =
            (self.bases().count() as u32, table::append(&mut quads, table::singly(self.bases())));
        table::with_header(header, quads)
    }

    /// The flags that a segment has from its parent.
    fn inherited(&self, parent: u32) -> u32 {
        let above = &self.all[parent as usize];
        let turns = above.kind() >= table::HINGE || above.form & table::IN_FLOATING_TREE != 0;
        let flag = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
        above.form & (table::IN_FLOATING_TREE | table::BELOW_TURNING)
            | flag(turns, table::BELOW_TURNING)
            | flag(above.is_base(), table::ON_BASE)
    }

    fn add_tree(&mut self, scene: &Scene, tree: &Tree) {
        let (parent, body) = (self.all.len() as u32, index_of(tree.base));
        let form = table::BASE | if tree.floats { table::IN_FLOATING_TREE | table::HAS_BODY } else { 0 };
        let axis_id = axis_id(tree.links[0].joints[0].axis(0));
        let base = Segment { parent, form, body, axis_id, ..Segment::default() }.push_onto(&mut self.all);
        self.roles.insert(body, Role::Base);
        self.of_bodies.extend(tree.floats.then_some((body, base)));
        let mut lasts = Vec::new();
        for link in &tree.links {
            lasts.push(self.add_link(scene, link, link.parent.map_or(base, |parent| lasts[parent])));
        }
    }

    /// Adds a segment for each of a link's axes and welds, and returns the last.
    fn add_link(&mut self, scene: &Scene, link: &Link, parent: u32) -> u32 {
        let (body, first, mut last) = (body_index(link.body), self.all.len(), parent);
        for (handle, joint) in link.joints.iter().filter_map(|&handle| Some((handle, scene.joint(handle).ok()?))) {
            let (mounting, rows) = (scene.mounting(joint), Rows::of(joint));
            let kind = |row: usize| match row {
                0..3 => table::SLIDE,
                _ if rows.hinges() == 3 => table::BALL + row as u32 - 3,
                _ => table::HINGE,
            };
            let moving = (0..6).filter_map(|row| Some((kind(row), Vec3::AXES[row % 3], rows.axes[row]?)));
            for (kind, direction, axis) in moving.chain(joint.axes.is_empty().then_some((table::WELD, Vec3::X, 0))) {
                let (place, rotation) = if last == parent {
                    (mounting.parent_anchor, mounting.rest_rotation)
                } else {
                    (mounting.child_anchor, Quat::IDENTITY)
                };
                let segment = Segment {
                    parent: last,
                    form: kind | self.inherited(last),
                    body,
                    axis_id: axis_id(handle.axis(axis)),
                    offset: place - self.all[last as usize].anchor,
                    rotation: snapped(rotation.into()),
                    direction: snapped((rows.frame * direction).extend(0.0)).truncate(),
                    anchor: mounting.child_anchor,
                    ..Segment::default()
                };
                last = segment.push_onto(&mut self.all);
                self.of_axes.insert(handle.axis(axis), last);
            }
            self.all[last as usize].form |= table::ENDS_JOINT;
        }
        self.all[last as usize].form |= table::HAS_BODY;
        self.of_bodies.insert(body, last);
        self.roles.insert(body, Role::Link);
        self.alone.extend((link.joints.len() == 1).then_some(link.joints[0]));
        let above = self.all[parent as usize].body;
        if above != 0 && !self.all[first..].iter().any(Segment::has_freedom) {
            self.welds.insert(body, self.weld(above));
        }
        last
    }
}
