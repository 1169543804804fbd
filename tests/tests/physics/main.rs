//! Physics as users see it, through the public API. It is one binary, so that the tests share a device.

mod bad_input;
mod bouncing;
mod collisions;
mod faults;
mod free_motion;
mod friction;
mod growth;
mod readback;
mod repeatability;
mod rolling;
mod stacking;

mod prelude {
    pub use tumble::glam::{Mat3, Quat, Vec3, vec3};
    pub use tumble::*;
    pub use tumble_tests::*;
}
