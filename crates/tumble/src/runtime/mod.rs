//! A group's buffers on the device, and the steps and jobs that are submitted for it.

pub mod buffers;
pub mod chain;
pub mod chunk;
pub mod data;
pub mod describe;
pub mod describe_joints;
pub mod group;
pub mod growth;
pub mod job;
pub mod lent;
pub mod mirror;
pub mod noise;
pub mod patches;
pub mod program;
mod renumbering;
pub mod selection;
pub mod staging;
pub mod submits;
pub mod transfer;
