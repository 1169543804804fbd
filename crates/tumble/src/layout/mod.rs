//! What a group's memory holds, and where. It needs no scene and no device.

pub mod config;
pub mod constants;
pub mod hierarchies;
pub mod observed;
pub mod plan;
pub mod registry;
