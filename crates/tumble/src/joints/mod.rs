//! Joints and articulations on the host: how they are packed, and the calls that add, drive and randomise them.

pub mod control;
mod edit;
pub mod linkage;
mod rounds;
pub mod rows;
pub mod segments;
