//! Physics as users see it, through the public API. It is one binary, so that the tests share a device.

mod added_mass;
mod articulations;
mod bad_input;
mod bouncing;
mod collisions;
mod continuous;
mod coupling;
mod deformables;
mod driving;
mod embedding;
mod events;
mod exceptions;
mod extremes;
mod faults;
mod fhsim;
mod floating;
mod fluids;
mod free_motion;
mod friction;
mod gpu_buffers;
mod grains;
mod growth;
mod joining;
mod joint_kinds;
mod joints;
mod merging;
mod mjcf;
mod observing;
mod particle_control;
mod planar;
mod probing;
mod random;
mod randomising;
mod readback;
mod repeatability;
mod resetting;
mod robots;
mod rolling;
mod sensors;
mod shapes;
mod sleeping;
mod snapshot_files;
mod snapshots;
mod stacking;
mod structure;
mod terrain;
mod thrusters;
mod urdf;
mod usd;

mod prelude {
    pub use tumble::glam::{Mat3, Quat, Vec2, Vec3, vec2, vec3};
    pub use tumble::internal::catalogue;
    pub use tumble::*;
    pub use tumble_tests::*;
}
