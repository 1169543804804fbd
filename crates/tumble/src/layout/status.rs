//! An environment's row of the public status buffer, as `shaders/common/bindings.wgsl` has it.

use bytemuck::{Pod, Zeroable};

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct RawStatus {
    pub steps: u32,
    pub faults: u32,
    pub contacts: u32,
    pub stalled: u32,
    pub clock: u32,
    pub resumed: u32,
    pub resumed_at: u32,
    pub notices: u32,
}
