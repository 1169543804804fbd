//! Puts every body slot in a tree of the segments of `shaders/multibody/model.wgsl`.

use crate::config::Kinds;
use crate::job::NONE;
use crate::joints::segments::Segments;
use crate::roster::body_index;
use crate::topology::Seated;
use crate::{AxisHandle, BodyKind, Joint, JointKind};
use glam::{Vec3, Vec4};
use std::collections::HashMap;
use tumble_shaders::Segment as Joined;

const BASE: u32 = 0;
const WELD: u32 = 1;
const SLIDE: u32 = 2;
const SPIN: u32 = 3;
const HINGE: u32 = 4;
const BALL: u32 = 5;
const KIND_BITS: u32 = 7;
const HAS_BODY: u32 = 8;
const ENDS_JOINT: u32 = 16;
const FLOATS: u32 = 32;
const DRIVEN: u32 = 64;
const STEERABLE: u32 = 128;
pub const REACHED: u32 = 256;
pub const IS_TERM: u32 = 512;
const LONE: u32 = 1024;
const SLIDER: u32 = 2048;

#[derive(Clone, Copy, Default)]
pub struct Segment {
    pub parent: u32,
    pub end: u32,
    pub form: u32,
    pub base: u32,
    pub body: u32,
    pub joint: u32,
    pub offset: Vec3,
    pub rotation: Vec4,
    pub direction: Vec3,
    pub anchor: Vec3,
}

impl Segment {
    pub fn is_base(&self) -> bool {
        self.form & KIND_BITS == BASE
    }

    pub fn has_freedom(&self) -> bool {
        self.form & KIND_BITS >= SLIDE
    }
}

pub struct Trees {
    pub segments: Vec<Segment>,
    /// For each body slot, with the world's.
    pub of_bodies: Vec<u32>,
    pub of_axes: HashMap<AxisHandle, u32>,
}

/// Whether it only carries the damping, armature and friction of a free body's six freedoms.
pub fn is_free_joint(joint: &Joint) -> bool {
    !joint.articulated && joint.parent.is_none() && joint.kind == JointKind::SixAxis { free: [true; 6] }
}

/// Takes off the rounding that keeps a component from being exactly 0 or 1, which an unrolled kernel folds away.
fn snapped(unit: Vec4) -> Vec4 {
    unit.map(|value| if (value - value.round()).abs() < 2e-7 { value.round() + 0.0 } else { value })
}

impl Trees {
    /// With `all_float`, every body that is in no articulation has six freedoms, whatever its slot may come to hold.
    pub fn of(seated: Seated, all_float: bool) -> Self {
        let (scene, joined) = (seated.scene, Segments::of(seated.scene));
        let mut roots = HashMap::<u32, Vec<u32>>::new();
        joined.roots().for_each(|root| roots.entry(joined.mounts[root as usize].body).or_default().push(root));
        let of_bodies = vec![NONE; seated.config.body_slots as usize + 1];
        let (mut trees, mut places) =
            (Self { segments: Vec::new(), of_bodies, of_axes: HashMap::new() }, HashMap::new());
        let is_link = |body| joined.of_bodies.contains_key(&body) && !roots.contains_key(&body);
        for body in (0..=seated.config.body_slots).filter(|&body| !is_link(body)) {
            let handle = body.checked_sub(1).and_then(|slot| seated.roster.bodies[slot as usize]);
            let kind = handle.and_then(|handle| scene.body(handle).ok()).map_or(BodyKind::Fixed, |own| own.kind);
            let roots = roots.get(&body).map_or(&[][..], Vec::as_slice);
            let least = if kind == BodyKind::Fixed { Kinds::AllVary } else { Kinds::MoversVary };
            let may_change = body != 0 && roots.is_empty() && (all_float || seated.config.kinds >= least);
            let link = trees.add_base(body, Some(kind).filter(|_| !may_change), roots.is_empty());
            for &root in roots {
                places.insert(root, link);
                for index in root + 1..joined.shapes[root as usize].end {
                    places
                        .insert(index, trees.add_joined(&joined, index, places[&joined.shapes[index as usize].parent]));
                }
            }
        }
        // A weld is listed there too, but has no freedom.
        let axes = joined.of_axes.iter().map(|(&axis, segment)| (axis, places[segment]));
        trees.of_axes.extend(axes.filter(|&(_, segment)| trees.segments[segment as usize].has_freedom()));
        for (handle, joint) in scene.joints().filter(|(_, joint)| is_free_joint(joint)) {
            let base = joint.child.map_or(0, |child| trees.segments[trees.link(body_index(child))].base);
            if trees.segments[base as usize].form & FLOATS != 0 {
                trees.of_axes.extend((0..6).map(|index| (handle.axis(index), base + 1 + index as u32)));
            }
        }
        for index in (0..trees.segments.len()).rev() {
            let Segment { parent, end, .. } = trees.segments[index];
            trees.segments[parent as usize].end = trees.segments[parent as usize].end.max(end);
        }
        trees.mark_sliders(seated);
        trees
    }

    pub fn link(&self, body: u32) -> usize {
        self.of_bodies[body as usize] as usize
    }

    /// The segment, and those above it as far as its base, which is left out.
    pub fn ancestry(&self, index: usize) -> impl Iterator<Item = usize> {
        let all = std::iter::successors(Some(index), |&own| Some(self.segments[own].parent as usize));
        all.take_while(|&own| !self.segments[own].is_base())
    }

    /// Notes that a block may act on a body.
    pub fn reach(&mut self, body: u32) {
        for index in Vec::from_iter(self.ancestry(self.link(body))) {
            let form = &mut self.segments[index].form;
            *form |= if *form & DRIVEN == 0 { REACHED } else { 0 };
        }
    }

    fn push(&mut self, segment: Segment) -> u32 {
        let index = self.segments.len() as u32;
        let base = self.segments.get(segment.parent as usize).map_or(index, |parent| parent.base);
        self.segments.push(Segment { end: index + 1, base, ..segment });
        if segment.form & HAS_BODY != 0 || segment.is_base() {
            self.of_bodies[segment.body as usize] = index;
        }
        index
    }

    /// A body of no kind may have any. Returns its link.
    fn add_base(&mut self, body: u32, kind: Option<BodyKind>, is_lone: bool) -> u32 {
        let flags = match kind {
            Some(BodyKind::Fixed) => 0,
            Some(BodyKind::Dynamic) => FLOATS,
            Some(_) => FLOATS | DRIVEN | STEERABLE,
            None => FLOATS | STEERABLE,
        };
        let plain = Segment { parent: self.segments.len() as u32, body, rotation: Vec4::W, ..Segment::default() };
        let mut last = self.push(Segment { form: BASE | flags, ..plain });
        for freedom in (0..6).filter(|_| flags != 0) {
            let link = if freedom < 5 { 0 } else { HAS_BODY | if is_lone { LONE } else { 0 } };
            let form = [SLIDE, SPIN][freedom / 3] | flags | link;
            last = self.push(Segment { parent: last, form, direction: Vec3::AXES[freedom % 3], ..plain });
        }
        last
    }

    fn add_joined(&mut self, joined: &Segments, index: u32, parent: u32) -> u32 {
        let (shape, mount) = (joined.shapes[index as usize], joined.mounts[index as usize]);
        let kind = match shape.form & Joined::KIND_BITS {
            Joined::WELD => WELD,
            Joined::SLIDE => SLIDE,
            Joined::HINGE => HINGE,
            ball => BALL + ball - Joined::BALL,
        };
        let flag = |theirs: u32, own: u32| if shape.form & theirs != 0 { own } else { 0 };
        self.push(Segment {
            parent,
            form: kind | flag(Joined::HAS_BODY, HAS_BODY) | flag(Joined::ENDS_JOINT, ENDS_JOINT),
            body: mount.body,
            joint: mount.axis / 8,
            offset: mount.offset,
            rotation: snapped(mount.rotation.into()),
            direction: snapped(mount.direction.extend(0.0)).truncate(),
            anchor: mount.anchor,
            ..Segment::default()
        })
    }

    /// MuJoCo's "simple" bodies that do not turn: with no children, centred, and sliding along their own axes.
    fn mark_sliders(&mut self, seated: Seated) {
        for (handle, _) in seated.scene.bodies() {
            let (body, link) = (body_index(handle), self.link(body_index(handle)));
            let slides = |&index: &usize| {
                let own = &self.segments[index];
                own.body == body && own.form & KIND_BITS == SLIDE && own.direction.abs().max_element() == 1.0
            };
            let path = Vec::from_iter(self.ancestry(link));
            let is_centred = || seated.scene.mass_properties(handle).is_ok_and(|own| own.center_of_mass == Vec3::ZERO);
            if self.segments[link].end as usize == link + 1 && path.iter().all(slides) && is_centred() {
                path.into_iter().for_each(|index| self.segments[index].form |= SLIDER);
            }
        }
    }
}
