//! Physics as users see it, through the public API. It is one binary, so that the tests share a device.

mod articulations;
mod bad_input;
mod bouncing;
mod collisions;
mod driving;
mod events;
mod faults;
mod free_motion;
mod friction;
mod gpu_buffers;
mod growth;
mod joining;
mod joint_kinds;
mod joints;
mod observing;
mod randomising;
mod readback;
mod repeatability;
mod resetting;
mod robots;
mod rolling;
mod snapshots;
mod stacking;
mod structure;

mod prelude {
    pub use tumble::glam::{Mat3, Quat, Vec3, vec3};
    pub use tumble::*;
    pub use tumble_tests::*;
}
