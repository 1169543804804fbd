//! Puts every body slot in a tree of the segments of `shaders/trees/model.wgsl`.

use super::table::{self, BASE, DRIVEN, FLOATS, HAS_BODY, LONE, REACHED, SLIDE, SLIDER, SPIN, STEERABLE, Segment};
use crate::layout::config::Kinds;
use crate::layout::constants::NONE;
use crate::pack::joints::segments::Segments;
use crate::pack::slot_map::body_index;
use crate::pack::topology::SlottedScene;
use crate::{AxisHandle, BodyKind, Joint, JointAxis, JointKind};
use glam::{Vec3, Vec4};
use std::collections::HashMap;

pub struct Trees {
    pub segments: Vec<Segment>,
    /// The segment of each body slot, the world's included.
    pub of_bodies: Vec<u32>,
    pub of_axes: HashMap<AxisHandle, u32>,
}

/// Whether a joint only carries the damping, armature and friction of a free body's six freedoms.
pub fn is_free_joint(joint: &Joint) -> bool {
    let is_still = |axis: &JointAxis| axis.stiffness == 0.0 && axis.motor.stiffness == 0.0 && !axis.is_limited();
    let frees_all =
        !joint.articulated && joint.parent.is_none() && joint.kind == JointKind::SixAxis { free: [true; 6] };
    frees_all && joint.cone.is_none() && joint.axes.iter().all(is_still)
}

/// Whether a joint is a free-form one that acts through blocks of constraint rows.
pub fn is_attached(joint: &Joint) -> bool {
    let has_own_axis =
        matches!(joint.kind, JointKind::Coupling { .. } | JointKind::Cable { .. } | JointKind::Thruster { .. });
    !joint.articulated && !has_own_axis && !is_free_joint(joint)
}

impl Trees {
    /// With `all_float`, every body that is in no articulation has six freedoms, whatever its slot may come to hold.
    pub fn of(slotted: SlottedScene, all_float: bool) -> Self {
        let (scene, joined) = (slotted.scene, Segments::of(slotted.scene));
        let mut roots = HashMap::<u32, Vec<u32>>::new();
        joined.bases().for_each(|root| roots.entry(joined.all[root as usize].body).or_default().push(root));
        let of_bodies = vec![NONE; slotted.config.body_slots as usize + 1];
        let (mut trees, mut places) =
            (Self { segments: Vec::new(), of_bodies, of_axes: HashMap::new() }, HashMap::new());
        let is_link = |body| joined.of_bodies.contains_key(&body) && !roots.contains_key(&body);
        for body in (0..=slotted.config.body_slots).filter(|&body| !is_link(body)) {
            let handle = body.checked_sub(1).and_then(|slot| slotted.slot_map.bodies[slot as usize]);
            let kind = handle.and_then(|handle| scene.body(handle).ok()).map_or(BodyKind::Fixed, |own| own.kind);
            let roots = roots.get(&body).map_or(&[][..], Vec::as_slice);
            let least = if kind == BodyKind::Fixed { Kinds::AllVary } else { Kinds::MoversVary };
            let may_change = body != 0 && roots.is_empty() && (all_float || slotted.config.kinds >= least);
            let link = trees.add_base(body, Some(kind).filter(|_| !may_change), roots.is_empty());
            for &root in roots {
                places.insert(root, link);
                for index in root + 1..joined.all[root as usize].end {
                    let own = joined.all[index as usize];
                    let form = own.form & (table::KIND_BITS | HAS_BODY | table::ENDS_JOINT);
                    places.insert(index, trees.push(Segment { parent: places[&own.parent], form, ..own }));
                }
            }
        }
        // `of_axes` lists welds too, but they have no freedom.
        let axes = joined.of_axes.iter().map(|(&axis, segment)| (axis, places[segment]));
        trees.of_axes.extend(axes.filter(|&(_, segment)| trees.segments[segment as usize].has_freedom()));
        for (handle, joint) in scene.joints().filter(|(_, joint)| is_free_joint(joint)) {
            let base = joint.child.map_or(0, |child| trees.segments[trees.link(body_index(child))].base);
            if trees.segments[base as usize].form & FLOATS != 0 {
                trees.of_axes.extend((0..6).map(|index| (handle.axis(index), base + 1 + index as u32)));
            }
        }
        table::find_ends(&mut trees.segments);
        trees.mark_sliders(slotted);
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
    pub fn include(&mut self, body: u32) {
        for index in Vec::from_iter(self.ancestry(self.link(body))) {
            let form = &mut self.segments[index].form;
            *form |= if *form & DRIVEN == 0 { REACHED } else { 0 };
        }
    }

    fn push(&mut self, segment: Segment) -> u32 {
        let index = segment.push_onto(&mut self.segments);
        if segment.form & HAS_BODY != 0 || segment.is_base() {
            self.of_bodies[segment.body as usize] = index;
        }
        index
    }

    /// Adds a base, with six freedoms unless the body is fixed, and returns the body's segment. A `kind` of `None`
    /// means that the body may come to have any kind.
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

    /// Marks MuJoCo's "simple" bodies that do not turn: with no children, centred, and sliding along their own axes.
    fn mark_sliders(&mut self, slotted: SlottedScene) {
        for (handle, _) in slotted.scene.bodies() {
            let (body, link) = (body_index(handle), self.link(body_index(handle)));
            let slides = |&index: &usize| {
                let own = &self.segments[index];
                own.body == body && own.kind() == SLIDE && own.direction.abs().max_element() == 1.0
            };
            let path = Vec::from_iter(self.ancestry(link));
            let is_centred = || slotted.scene.mass_properties(handle).is_ok_and(|own| own.center_of_mass == Vec3::ZERO);
            if self.segments[link].end as usize == link + 1 && path.iter().all(slides) && is_centred() {
                path.into_iter().for_each(|index| self.segments[index].form |= SLIDER);
            }
        }
    }
}
