//! Packs an environment's structure as `shaders/multibody/model.wgsl` reads it.

use super::segments::{IS_TERM, REACHED, Trees, is_free_joint};
use super::unrolling::{self, Candidates};
use crate::job::NONE;
use crate::joints::rows::axis_id;
use crate::roster::body_index;
use crate::topology::Seated;
use crate::{Gpu, Joint, JointKind, Plan, plan};
use glam::Vec3;
use std::sync::Arc;
use tumble_shaders::{AXIS_WORK_ROWS, BlockLayout, SEGMENT_WORK_ROWS, Unrolled};

const HEADER_ROWS: usize = 5;
const SEGMENT_ROWS: usize = 6;

const SINGLE: u32 = 0;
const COUPLING: u32 = 1;
const CONE: u32 = 2;
const THRUSTER: u32 = 3;

type Row = [u32; 4];

/// The packed rows, and what the host needs to know about them. A rigid scene has none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    pub rows: Arc<[Row]>,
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
    pub rows: u32,
    /// Rows of scratch: before the blocks, and for each of them.
    pub work_rows: u32,
    pub block_rows: u32,
}

struct Axis {
    kind: u32,
    id: u32,
    /// Segments and their weights.
    terms: Vec<(u32, f32)>,
    thrust: Vec<Row>,
}

fn with(vector: Vec3, word: u32) -> Row {
    [vector.x.to_bits(), vector.y.to_bits(), vector.z.to_bits(), word]
}

fn is_attachment(joint: &Joint) -> bool {
    !joint.articulated && matches!(joint.kind, JointKind::Fixed | JointKind::Spherical)
}

/// Those of single freedoms come first, in the order of their segments.
fn axes(seated: Seated, trees: &Trees) -> Vec<Axis> {
    let single =
        |(&axis, &segment)| Axis { kind: SINGLE, id: axis_id(axis), terms: vec![(segment, 1.0)], thrust: vec![] };
    let mut axes = Vec::from_iter(trees.of_axes.iter().map(single));
    axes.sort_by_key(|axis| axis.terms[0].0);
    for (handle, joint) in seated.scene.joints().filter(|(_, joint)| !is_free_joint(joint)) {
        let term = |(axis, weight)| Some((*trees.of_axes.get(&axis)?, weight));
        let (id, link) = (axis_id(handle.axis(0)), trees.link(joint.child.map_or(0, body_index)));
        match joint.kind {
            JointKind::Coupling { ref terms } => axes.push(Axis {
                kind: COUPLING,
                id,
                terms: terms.iter().copied().filter_map(term).collect(),
                thrust: vec![],
            }),
            JointKind::Thruster { force, torque } => {
                let arm = joint.child_anchor.unwrap_or_default() - trees.segments[link].anchor;
                let thrust = vec![with(force, 0), with(torque + arm.cross(force), 0)];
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

/// Segments that do not depend on each other; or for a single lane, all in their order.
fn levels(trees: &Trees, has_lanes: bool) -> Vec<Vec<u32>> {
    let (mut levels, mut heights) = (Vec::<Vec<u32>>::new(), Vec::new());
    for (index, segment) in (0..).zip(&trees.segments) {
        let height = if segment.is_base() || !has_lanes { 0 } else { heights[segment.parent as usize] + 1 };
        heights.push(height);
        levels.resize(levels.len().max(height + 1), Vec::new());
        levels[height].push(index);
    }
    levels
}

/// Returns the row at which they start.
fn append(rows: &mut Vec<Row>, more: impl IntoIterator<Item = Row>) -> u32 {
    let start = rows.len() as u32;
    rows.extend(more);
    start
}

fn singly(words: impl IntoIterator<Item = u32>) -> impl Iterator<Item = Row> {
    words.into_iter().map(|word| [word, 0, 0, 0])
}

impl Model {
    pub fn of(gpu: &Gpu, seated: Seated) -> Self {
        if !seated.config.features.mujoco {
            return Self::default();
        }
        let general = Self::pack(gpu, seated, true, None);
        if !seated.roster.is_full() {
            return general;
        }
        Self::pack(gpu, seated, false, Some(general.room))
    }

    fn pack(gpu: &Gpu, seated: Seated, all_float: bool, room: Option<Space>) -> Self {
        let (scene, features) = (seated.scene, seated.config.features);
        let mut trees = Trees::of(seated, all_float);
        let axes = axes(seated, &trees);
        for &(segment, _) in
            axes.iter().filter(|axis| matches!(axis.kind, COUPLING | CONE)).flat_map(|axis| &axis.terms)
        {
            trees.segments[segment as usize].form |= IS_TERM;
        }
        let attachments = Vec::from_iter(scene.joints().filter(|(_, joint)| is_attachment(joint)));
        let attached = attachments.iter().flat_map(|(_, joint)| [joint.parent, joint.child]).flatten();
        attached.for_each(|body| trees.reach(body_index(body)));
        let candidates = Candidates::of(gpu, seated, &mut trees).filter(|_| !all_float);

        let mut rows = vec![[0; 4]; HEADER_ROWS + SEGMENT_ROWS * trees.segments.len()];
        let singles = axes.iter().take_while(|axis| axis.kind == SINGLE).count();
        let (mut paths, mut places, mut entries, mut depth) = (Vec::new(), Vec::<[u32; 2]>::new(), 0, 0);
        for (index, own) in trees.segments.iter().enumerate() {
            let [mut path, mut length] = if own.is_base() { [0; 2] } else { places[own.parent as usize] };
            if own.has_freedom() {
                let start = paths.len() as u32;
                paths.extend_from_within(path as usize..(path + length) as usize);
                paths.push(index as u32);
                (path, length) = (start, length + 1);
            }
            places.push([path, length]);
            let axis = axes[..singles].binary_search_by_key(&(index as u32), |axis| axis.terms[0].0);
            rows[HEADER_ROWS + SEGMENT_ROWS * index..][..SEGMENT_ROWS].copy_from_slice(&[
                [own.parent, own.end, own.form, length],
                with(own.offset, own.body),
                own.rotation.to_array().map(f32::to_bits),
                with(own.direction, axis.map_or(NONE, |number| number as u32)),
                with(own.anchor, own.base),
                [path, entries, own.joint, 0],
            ]);
            entries += u32::from(own.has_freedom() && own.form & REACHED != 0);
            depth = depth.max(length);
        }
        let levels = levels(&trees, plan::of(seated.config.mapping) == Plan::Gpu);
        let spans = Vec::from_iter(levels.iter().map(|level| {
            let start = append(&mut rows, singly(level.iter().copied()));
            [start, rows.len() as u32, 0, 0]
        }));
        let heads = Vec::from_iter(axes.iter().map(|axis| {
            let terms = axis.terms.iter().map(|&(segment, weight)| [segment, weight.to_bits(), 0, 0]);
            let count = if axis.kind == THRUSTER { 0 } else { axis.terms.len() as u32 };
            [axis.kind, axis.id, append(&mut rows, terms.chain(axis.thrust.iter().copied())), count]
        }));
        let [segment_count, axis_count, path_count, attachment_count] =
            [trees.segments.len(), axes.len(), paths.len(), attachments.len()].map(|count| count as u32);
        rows[0] = [segment_count, levels.len() as u32, axis_count, singles as u32];
        rows[1] = [
            append(&mut rows, spans),
            append(&mut rows, heads),
            append(&mut rows, singly(trees.of_bodies.iter().copied())),
            append(&mut rows, singly(paths)),
        ];
        let first_attachment = append(&mut rows, singly(attachments.iter().map(|(joint, _)| joint.index() as u32)));

        let axis_work = 2 + SEGMENT_WORK_ROWS * segment_count;
        let path_work = axis_work + AXIS_WORK_ROWS * axis_count;
        let room = room.unwrap_or_else(|| {
            let (colliders, most_entries) = unrolling::most_needed(gpu, seated.config);
            let block_rows = BlockLayout::of(features).rows(most_entries.min(segment_count), depth);
            Space { rows: rows.len() as u32 + colliders, work_rows: path_work + path_count, block_rows }
        });
        let evaluations = scene.settings.substeps * if features.runge_kutta { 4 } else { 1 };
        let sizes = [segment_count, axis_count, path_count, entries];
        let unrolled = candidates.as_ref().and_then(|own| own.unrolled(features, sizes, attachment_count));
        let (colliders, pairs) =
            candidates.filter(|_| unrolled.is_some()).map_or((Vec::new(), 0), |own| (own.rows, own.pairs));
        let collider_count = colliders.len() as u32;
        rows[2] = [first_attachment, attachment_count, append(&mut rows, colliders), collider_count];
        rows[3] = [evaluations, scene.settings.impratio.to_bits(), depth, pairs];
        rows[4] = [axis_work, path_work, room.work_rows, room.block_rows];
        Self { rows: rows.into(), unrolled, segment_count, axis_count, attachment_count, depth, evaluations, room }
    }
}
