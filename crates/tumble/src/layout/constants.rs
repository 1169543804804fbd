//! Numbers that every layer above shares with the shaders or with WebGPU.

use tumble_shaders::WORKGROUP;
pub use tumble_shaders::contract::numbers::NONE;

/// WebGPU's default limit on the workgroups along one axis of a dispatch.
pub const MAX_WORKGROUPS: u64 = 65_535;
/// The most items of one environment that a dispatch can cover.
pub const MAX_ITEMS: u64 = MAX_WORKGROUPS * WORKGROUP as u64;
