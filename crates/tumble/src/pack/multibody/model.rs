//! Packs the table of the step in joint space, as `shaders/trees/model.wgsl` reads it.

use super::segments::{Trees, is_attached, is_free_joint};
use super::table::{self, IS_TERM, Numbers, Quad, REACHED, append, singly};
use super::unrolling::{self, Candidates};
use crate::layout::constants::NONE;
use crate::layout::plan;
use crate::pack::joints::rows::{Rows, axis_id};
use crate::pack::slot_map::body_index;
use crate::pack::topology::SlottedScene;
use crate::{Gpu, Joint, JointKind, Plan};
use std::collections::BTreeSet;
use std::sync::Arc;
use tumble_shaders::contract::attachment::{CONE_ROW, FIRST_OF_ROWS, FRICTION, PASSIVE, SLIDES};
use tumble_shaders::contract::multibody::{CABLE, CONE, COUPLING, SINGLE, THRUSTER};
use tumble_shaders::contract::{Attachment, AxisRecord, AxisTerm, LinkThrust, Words};
use tumble_shaders::{AXIS_WORK_QUADS, BlockLayout, Features, SEGMENT_WORK_QUADS, Unrolled};

/// The packed quads, and what the host needs to know about them. A rigid scene has none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    pub quads: Arc<[Quad]>,
    pub unrolled: Option<Unrolled>,
    pub segment_count: u32,
    pub axis_count: u32,
    pub attachment_count: u32,
    pub depth: u32,
    pub evaluations: u32,
    pub room: Space,
}

/// What a group sets aside for its model, which is enough however its body and collider slots are filled.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Space {
    pub quads: u32,
    /// Quads of scratch: before the blocks, and for each of them.
    pub work_quads: u32,
    pub block_quads: u32,
}

struct Axis {
    kind: u32,
    id: u32,
    /// Segments and their weights.
    terms: Vec<(u32, f32)>,
    thrust: Vec<Quad>,
}

/// The parts of a free-form joint, as `shaders/multibody/attachments.wgsl` numbers them. They come in twos, and only
/// the first of each two is listed.
fn attachments_of(joint: &Joint, features: Features) -> Vec<u32> {
    if !is_attached(joint) {
        return Vec::new();
    }
    let rows = Rows::of(joint).axes;
    let driven = (0..6).filter(|&row| features.general_joints && rows[row as usize].is_some());
    let part = |row: u32, role: u32| FIRST_OF_ROWS + 4 * row + role;
    let cone = (features.general_joints && joint.kind.turns_freely()).then_some(part(CONE_ROW, FRICTION));
    [SLIDES].into_iter().chain(driven.flat_map(|row| [part(row, PASSIVE), part(row, FRICTION)])).chain(cone).collect()
}

/// The model's axes. Those of single freedoms come first, in the order of their segments; then couplings, cables,
/// thrusters and cones.
fn axes(slotted: SlottedScene, trees: &Trees) -> Vec<Axis> {
    let single =
        |(&axis, &segment)| Axis { kind: SINGLE, id: axis_id(axis), terms: vec![(segment, 1.0)], thrust: vec![] };
    let mut axes = Vec::from_iter(trees.of_axes.iter().map(single));
    axes.sort_by_key(|axis| axis.terms[0].0);
    for (handle, joint) in slotted.scene.joints().filter(|(_, joint)| !is_free_joint(joint)) {
        let term = |(axis, weight)| Some((*trees.of_axes.get(&axis)?, weight));
        let (id, link) = (axis_id(handle.axis(0)), trees.link(joint.child.map_or(0, body_index)));
        match joint.kind {
            JointKind::Coupling { ref terms } => axes.push(Axis {
                kind: COUPLING,
                id,
                terms: terms.iter().copied().filter_map(term).collect(),
                thrust: vec![],
            }),
            JointKind::Cable { .. } => {
                let above =
                    |&index: &usize| (!trees.segments[index].is_base()).then(|| trees.segments[index].parent as usize);
                let paths =
                    joint.bodies().flat_map(|body| std::iter::successors(Some(trees.link(body_index(body))), above));
                let freedoms = BTreeSet::from_iter(paths.filter(|&index| trees.segments[index].has_freedom()));
                // Their weights change as it moves. The world's segment stands in if there are none.
                let all = freedoms.iter().copied().chain(freedoms.is_empty().then_some(0));
                axes.push(Axis {
                    kind: CABLE,
                    id,
                    terms: all.map(|index| (index as u32, 0.0)).collect(),
                    thrust: vec![],
                });
            }
            JointKind::Thruster { force, torque } => {
                let arm = joint.child_anchor.unwrap_or_default() - trees.segments[link].anchor;
                let (force_in_world, torque_in_world) = (joint.world_force.into(), joint.world_torque.into());
                let thrust =
                    LinkThrust { force, force_in_world, torque, torque_in_world, arm, padding: 0 }.quads().into();
                axes.push(Axis { kind: THRUSTER, id, terms: vec![(link as u32, 0.0)], thrust });
            }
            JointKind::Spherical if joint.articulated && joint.cone.is_some() => {
                let terms = (0..3).filter_map(|index| term((handle.axis(index), 1.0))).collect();
                axes.push(Axis { kind: CONE, id, terms, thrust: vec![] });
            }
            _ => {}
        }
    }
    axes
}

impl Model {
    pub fn of(gpu: &Gpu, slotted: SlottedScene) -> Self {
        if !slotted.config.features.mujoco {
            return Self::default();
        }
        let general = Self::pack(gpu, slotted, true, None);
        if !slotted.slot_map.is_full() {
            return general;
        }
        Self::pack(gpu, slotted, false, Some(general.room))
    }

    fn pack(gpu: &Gpu, slotted: SlottedScene, all_float: bool, room: Option<Space>) -> Self {
        let (scene, features) = (slotted.scene, slotted.config.features);
        let mut trees = Trees::of(slotted, all_float);
        let axes = axes(slotted, &trees);
        for &(segment, _) in
            axes.iter().filter(|axis| matches!(axis.kind, COUPLING | CONE | CABLE)).flat_map(|axis| &axis.terms)
        {
            trees.segments[segment as usize].form |= IS_TERM;
        }
        let attachments = Vec::from_iter(scene.joints().flat_map(|(handle, joint)| {
            let record = move |part| bytemuck::cast(Attachment { joint: handle.index() as u32, part, padding: [0; 2] });
            attachments_of(joint, features).into_iter().map(record)
        }));
        for (_, joint) in scene.joints().filter(|(_, joint)| is_attached(joint)) {
            [joint.parent, joint.child].into_iter().flatten().for_each(|body| trees.include(body_index(body)));
        }
        let candidates = Candidates::of(gpu, slotted, &mut trees).filter(|_| !all_float);

        let singles = axes.iter().take_while(|axis| axis.kind == SINGLE).count();
        let (mut paths, mut numbers, mut entries) = (Vec::new(), Vec::<Numbers>::new(), 0);
        for (index, own) in (0..).zip(&trees.segments) {
            let mut path = if own.is_base() { 0 } else { numbers[own.parent as usize].path };
            if own.has_freedom() {
                let start = paths.len() as u32;
                paths.extend_from_within(path as usize..(path + own.depth - 1) as usize);
                paths.push(index);
                path = start;
            }
            let axis = axes[..singles].binary_search_by_key(&index, |axis| axis.terms[0].0);
            numbers.push(Numbers { axis: axis.map_or(NONE, |number| number as u32), path, entry: entries });
            entries += u32::from(own.has_freedom() && own.form & REACHED != 0);
        }
        let depth = trees.segments.iter().map(|own| own.depth).max().unwrap_or(0);
        let (mut header, mut quads) =
            table::pack(&trees.segments, &numbers, plan::of(slotted.config.mapping) == Plan::Gpu);
        let heads = Vec::from_iter(axes.iter().map(|axis| {
            let terms = axis
                .terms
                .iter()
                .map(|&(segment, weight)| bytemuck::cast(AxisTerm { segment, weight, padding: [0; 2] }));
            let term_count = if axis.kind == THRUSTER { 0 } else { axis.terms.len() as u32 };
            let terms = append(&mut quads, terms.chain(axis.thrust.iter().copied()));
            bytemuck::cast(AxisRecord { kind: axis.kind, id: axis.id, terms, term_count })
        }));
        let [segment_count, axis_count, path_count, attachment_count] =
            [trees.segments.len(), axes.len(), paths.len(), attachments.len()].map(|count| count as u32);
        (header.axis_count, header.single_count, header.attachment_count) =
            (axis_count, singles as u32, attachment_count);
        header.axes = append(&mut quads, heads);
        header.bodies = append(&mut quads, singly(trees.of_bodies.iter().copied()));
        header.paths = append(&mut quads, singly(paths));
        header.attachments = append(&mut quads, attachments);

        let axis_work = 2 + SEGMENT_WORK_QUADS * segment_count;
        let path_work = axis_work + AXIS_WORK_QUADS * axis_count;
        let room = room.unwrap_or_else(|| {
            let (colliders, most_entries) = unrolling::most_needed(gpu, slotted.config);
            let block_quads = BlockLayout::of(features).quads(most_entries.min(segment_count), depth);
            Space { quads: quads.len() as u32 + colliders, work_quads: path_work + path_count, block_quads }
        });
        let evaluations = slotted.config.substeps * if features.runge_kutta { 4 } else { 1 };
        let sizes = [segment_count, axis_count, path_count, entries];
        let unrolled = candidates.as_ref().and_then(|own| own.unrolled(features, sizes, attachment_count));
        let (collider_count, pairs, colliders) = (candidates.zip(unrolled))
            .map_or_else(Default::default, |(own, sizes)| {
                (slotted.config.collider_slots, own.pairs, own.into_quads(sizes))
            });
        (header.colliders, header.collider_count, header.pair_count) =
            (append(&mut quads, colliders), collider_count, pairs);
        (header.evaluations, header.impratio, header.depth) = (evaluations, scene.settings.impratio, depth);
        (header.axis_work, header.path_work) = (axis_work, path_work);
        (header.block_work, header.block_quads) = (room.work_quads, room.block_quads);
        let quads = table::with_header(header, quads);
        Self { quads: quads.into(), unrolled, segment_count, axis_count, attachment_count, depth, evaluations, room }
    }
}
