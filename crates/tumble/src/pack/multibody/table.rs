//! Segments, and the part of `shaders/trees/model.wgsl` that both of its tables have.

use crate::layout::constants::NONE;
use glam::{Vec3, Vec4};
pub use tumble_shaders::contract::segment::{
    BALL, BASE, BELOW_TURNING, DRIVEN, ENDS_JOINT, FLOATS, HAS_BODY, HINGE, IN_FLOATING_TREE, IS_TERM, KIND_BITS, LONE,
    ON_BASE, REACHED, SLIDE, SLIDER, SPIN, STEERABLE, WELD,
};
use tumble_shaders::contract::{Level, SegmentRecord, TreeHeader, Words};

pub type Quad = [u32; 4];

#[derive(Clone, Copy, Default)]
pub struct Segment {
    /// A base is its own parent.
    pub parent: u32,
    pub end: u32,
    pub form: u32,
    pub base: u32,
    pub depth: u32,
    pub body: u32,
    pub axis_id: u32,
    pub offset: Vec3,
    pub rotation: Vec4,
    pub direction: Vec3,
    pub anchor: Vec3,
}

impl Segment {
    pub fn kind(&self) -> u32 {
        self.form & KIND_BITS
    }

    pub fn is_base(&self) -> bool {
        self.kind() == BASE
    }

    pub fn has_freedom(&self) -> bool {
        self.kind() >= SLIDE
    }

    /// Appends the segment with its base and its depth filled in, and returns its index.
    pub fn push_onto(self, segments: &mut Vec<Self>) -> u32 {
        let index = segments.len() as u32;
        let (base, depth) = segments.get(self.parent as usize).map_or((index, 0), |parent| (parent.base, parent.depth));
        segments.push(Self { end: index + 1, base, depth: depth + u32::from(self.has_freedom()), ..self });
        index
    }
}

/// Sets each segment's `end` to one past its last descendant. All segments must have been pushed.
pub fn find_ends(segments: &mut [Segment]) {
    for index in (0..segments.len()).rev() {
        let Segment { parent, end, .. } = segments[index];
        segments[parent as usize].end = segments[parent as usize].end.max(end);
    }
}

/// Appends quads, and returns the index of the first.
pub fn append(quads: &mut Vec<Quad>, more: impl IntoIterator<Item = Quad>) -> u32 {
    let start = quads.len() as u32;
    quads.extend(more);
    start
}

pub fn singly(words: impl IntoIterator<Item = u32>) -> impl Iterator<Item = Quad> {
    words.into_iter().map(|word| [word, 0, 0, 0])
}

/// Sorts the segments into levels, within which none depends on another. A single lane gets one level with all of them
/// in order.
fn levels(segments: &[Segment], has_lanes: bool) -> Vec<Vec<u32>> {
    let (mut levels, mut heights) = (Vec::<Vec<u32>>::new(), Vec::new());
    for (index, segment) in (0..).zip(segments) {
        let height = if segment.is_base() || !has_lanes { 0 } else { heights[segment.parent as usize] + 1 };
        heights.push(height);
        levels.resize(levels.len().max(height + 1), Vec::new());
        levels[height].push(index);
    }
    levels
}

/// What only the step in joint space knows of a segment.
#[derive(Clone, Copy)]
pub struct Numbers {
    pub axis: u32,
    pub path: u32,
    pub entry: u32,
}

/// The segments and their levels, after the quads that the header will take. The header has nothing else yet.
pub fn pack(segments: &[Segment], numbers: &[Numbers], has_lanes: bool) -> (TreeHeader, Vec<Quad>) {
    let mut quads = TreeHeader::default().quads().to_vec();
    for (index, own) in segments.iter().enumerate() {
        let Numbers { axis, path, entry } = *numbers.get(index).unwrap_or(&Numbers { axis: NONE, path: 0, entry: 0 });
        let Segment { parent, end, form, base, depth, body, axis_id, offset, rotation, direction, anchor } = *own;
        let rotation = rotation.to_array();
        let record = SegmentRecord {
            parent,
            end,
            form,
            depth,
            offset,
            body,
            rotation,
            direction,
            axis,
            anchor,
            base,
            path,
            entry,
            axis_id,
            padding: 0,
        };
        quads.extend(record.quads());
    }
    let spans = Vec::from_iter(levels(segments, has_lanes).into_iter().map(|level| {
        let first = append(&mut quads, singly(level));
        bytemuck::cast(Level { first, end: quads.len() as u32, padding: [0; 2] })
    }));
    let (segment_count, level_count) = (segments.len() as u32, spans.len() as u32);
    let lone_count = segments.iter().filter(|own| own.form & LONE != 0).count() as u32;
    let levels = append(&mut quads, spans);
    (TreeHeader { segment_count, level_count, lone_count, levels, ..TreeHeader::default() }, quads)
}

pub fn with_header(header: TreeHeader, mut quads: Vec<Quad>) -> Vec<Quad> {
    quads[..TreeHeader::QUADS as usize].copy_from_slice(header.quads());
    quads
}
