//! Cuts a scene's trees into the segments of `shaders/articulation/segments.wgsl`.

use super::rows::{Rows, axis_id};
use crate::roster::body_index;
use crate::{AxisHandle, BodyHandle, JointHandle, Scene};
use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};
use std::collections::{HashMap, HashSet};
use tumble_scene::internal::{Link, SceneExt, Tree};
use tumble_shaders::Segment;

/// What a body is to the articulations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    #[default]
    Free,
    /// It carries trees, and floats or not.
    Base,
    Link,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Mount {
    pub offset: Vec3,
    pub body: u32,
    pub rotation: [f32; 4],
    pub direction: Vec3,
    pub axis: u32,
    pub anchor: Vec3,
    padding: u32,
}

#[derive(Default)]
pub struct Segments {
    pub shapes: Vec<Segment>,
    pub mounts: Vec<Mount>,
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

impl Segments {
    pub fn of(scene: &Scene) -> Self {
        let mut segments = Self::default();
        scene.trees().iter().for_each(|tree| segments.add_tree(scene, tree));
        segments
    }

    pub fn weld(&self, body: u32) -> u32 {
        *self.welds.get(&body).unwrap_or(&body)
    }

    pub fn roots(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.shapes).filter(|&(index, shape)| shape.root == index).map(|(index, _)| index)
    }

    fn push(&mut self, parent: u32, form: u32, mount: Mount) -> u32 {
        let index = self.shapes.len() as u32;
        let (root, floats) = self.shapes.get(parent as usize).map_or((index, 0), |up| (up.root, up.form));
        self.shapes.push(Segment { parent, root, end: index + 1, form: form | floats & Segment::FLOATS });
        self.mounts.push(mount);
        index
    }

    fn add_tree(&mut self, scene: &Scene, tree: &Tree) {
        let (root, base) = (self.shapes.len() as u32, index_of(tree.base));
        let form = if tree.floats { Segment::ROOT | Segment::FLOATS | Segment::HAS_BODY } else { Segment::ROOT };
        self.push(root, form, Mount { body: base, axis: axis_id(tree.links[0].joints[0].axis(0)), ..Mount::zeroed() });
        self.roles.insert(base, Role::Base);
        self.of_bodies.extend(tree.floats.then_some((base, root)));
        let mut lasts = Vec::new();
        for link in &tree.links {
            lasts.push(self.add_link(scene, link, link.parent.map_or(root, |parent| lasts[parent])));
        }
        for index in (root as usize + 1..self.shapes.len()).rev() {
            let Segment { parent, end, .. } = self.shapes[index];
            if self.shapes[parent as usize].end > end {
                self.shapes[index].form |= Segment::HAS_SIBLING;
            } else {
                self.shapes[parent as usize].end = end;
            }
        }
    }

    /// Returns its last segment.
    fn add_link(&mut self, scene: &Scene, link: &Link, parent: u32) -> u32 {
        let (body, first, mut last) = (body_index(link.body), self.shapes.len(), parent);
        for (handle, joint) in link.joints.iter().filter_map(|&handle| Some((handle, scene.joint(handle).ok()?))) {
            let (mounting, rows) = (scene.mounting(joint), Rows::of(joint));
            let kind = |row: usize| match row {
                0..3 => Segment::SLIDE,
                _ if rows.hinges() == 3 => Segment::BALL + row as u32 - 3,
                _ => Segment::HINGE,
            };
            let moving = (0..6).filter_map(|row| Some((kind(row), Vec3::AXES[row % 3], rows.axes[row]?)));
            for (kind, direction, axis) in moving.chain(joint.axes.is_empty().then_some((Segment::WELD, Vec3::X, 0))) {
                let (place, rotation) = if last == parent {
                    (mounting.parent_anchor, mounting.rest_rotation)
                } else {
                    (mounting.child_anchor, Quat::IDENTITY)
                };
                let mount = Mount {
                    offset: place - self.mounts[last as usize].anchor,
                    body,
                    rotation: rotation.to_array(),
                    direction: rows.frame * direction,
                    axis: axis_id(handle.axis(axis)),
                    anchor: mounting.child_anchor,
                    padding: 0,
                };
                last = self.push(last, kind, mount);
                self.of_axes.insert(handle.axis(axis), last);
            }
            self.shapes[last as usize].form |= Segment::ENDS_JOINT;
        }
        self.shapes[last as usize].form |= Segment::HAS_BODY;
        self.of_bodies.insert(body, last);
        self.roles.insert(body, Role::Link);
        self.alone.extend((link.joints.len() == 1).then_some(link.joints[0]));
        let above = self.mounts[parent as usize].body;
        if above != 0 && self.shapes[first..].iter().all(|shape| shape.form & Segment::KIND_BITS == Segment::WELD) {
            self.welds.insert(body, self.weld(above));
        }
        last
    }
}
