//! The sizes that the host and `multibody/` agree on.

use crate::Features;

/// Lanes for each environment in the GPU plan.
pub const GPU_LANES: u32 = 16;
/// An evaluation of the forces ends after a sweep for each block, within these bounds, converged or not. The next goes on
/// from there.
pub const SWEEPS_FOR_FEW: u32 = 100;
pub const MOST_SWEEPS: u32 = 400;
/// Quads of scratch, as `trees/work.wgsl` lays them out.
pub const SEGMENT_WORK_QUADS: u32 = 40;
pub const AXIS_WORK_QUADS: u32 = 14;
/// The quads of a block's record that describe it.
const DESCRIPTION_QUADS: u32 = 7;

/// The sizes of what an unrolled kernel holds in private memory, and the pairs of shapes that it may meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Unrolled {
    pub segments: u32,
    pub axes: u32,
    pub paths: u32,
    /// The freedoms that a block can reach.
    pub entries: u32,
    pub colliders: u32,
    pub cached_blocks: u32,
    /// Each point that could touch has one of those blocks to itself.
    pub dedicated: bool,
    /// By how many of the two are cuboids, when the others are balls or capsules.
    pub meets: [bool; 3],
}

impl Unrolled {
    pub(crate) const SAMPLE: Self = Self {
        segments: 2,
        axes: 1,
        paths: 1,
        entries: 1,
        colliders: 2,
        cached_blocks: 1,
        dedicated: false,
        meets: [true; 3],
    };

    /// For the rigid step, which holds only its segments there.
    pub fn of_trees(segments: u32) -> Self {
        Self { segments, ..Self::SAMPLE }
    }
}

/// The layout of `multibody/records.wgsl`.
#[derive(Clone, Copy)]
pub struct BlockLayout {
    /// The most rows that a contact has.
    pub dimensions: u32,
    pub impulse_quads: u32,
}

impl BlockLayout {
    pub fn of(features: Features) -> Self {
        let dimensions: u32 = if features.rolling_friction { 6 } else { 3 + u32::from(features.spinning_friction) };
        let impulses = if features.elliptic { dimensions } else { 2 * (dimensions - 1) };
        Self { dimensions, impulse_quads: impulses.div_ceil(4) }
    }

    /// All before the entries.
    pub fn head_quads(self) -> u32 {
        DESCRIPTION_QUADS + 2 * self.impulse_quads + (self.dimensions * (self.dimensions + 3) / 2 + 3).div_ceil(4)
    }

    /// What the sweeps of an unrolled kernel read of a block.
    pub fn unrolled_quads(self, entries: u32) -> u32 {
        self.head_quads() - DESCRIPTION_QUADS + (self.dimensions * entries).div_ceil(4)
    }

    /// A whole record, for an unrolled kernel with so many entries or a looped one with paths of this depth.
    pub fn quads(self, entries: u32, depth: u32) -> u32 {
        (DESCRIPTION_QUADS + self.unrolled_quads(entries))
            .max(self.head_quads() + 2 * depth * self.dimensions.div_ceil(4))
    }
}
