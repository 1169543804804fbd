//! Which stages of sleeping and merging a step runs.

use crate::pack::params::Params;
use std::ops::Range;
use tumble_shaders::Features;

/// The stages of `shaders/rest/stages.wgsl` that come before the broadphase.
pub const EARLY_STAGES: Range<u32> = 0..1;

/// The stages that come between the narrowphase and the solver.
pub fn late_stages(features: Features, params: &Params) -> Range<u32> {
    let waking = if features.sleeping { params.wake_stages } else { 0 };
    EARLY_STAGES.end..waking + if features.merging { 7 } else { 5 }
}
