//! What Tumble's other crates and its tests need beyond the public API. None of it is covered by the promise of
//! stability: it may change in any release.
#![allow(missing_docs)]

pub use crate::draft::{Draft, foreign_extension, real_path, write_whole};
pub use crate::inputs::{note_inputs, with_inputs};
pub use crate::joining::Mounting;
pub use crate::mass::principal_axes;
pub use crate::model::check_count as check_triangle_count;
pub use crate::pose::Pose;
pub use crate::shape::{Copies, Solid, inertia_of, outer, turned};
pub use crate::text::{comma_advice, decode, decode_xml, is_control_code, printable, read_file, xml};
pub use crate::tree::{Link, Tree};
pub use crate::validate::label;

use crate::*;
use glam::{Vec2, Vec3};
use std::collections::HashSet;

/// The public catalogue, with what only the benchmarks and the tests need.
pub mod catalogue {
    pub use crate::catalogue::fixtures::*;
    pub use crate::catalogue::*;
}

pub mod library {
    pub use crate::file::library::*;
}

/// Defines a trait through which other crates reach some of a type's `pub(crate)` methods.
macro_rules! expose {
    ($($trait:ident for $type:ty { $(fn $name:ident(&self $(, $argument:ident: $kind:ty)*) -> $output:ty;)* })*) => {$(
        pub trait $trait {
            $(fn $name(&self $(, $argument: $kind)*) -> $output;)*
        }

        impl $trait for $type {
            $(fn $name(&self $(, $argument: $kind)*) -> $output {
                <$type>::$name(self $(, $argument)*)
            })*
        }
    )*};
}

expose! {
    SceneExt for Scene {
        fn trees(&self) -> Vec<Tree>;
        fn links(&self) -> HashSet<BodyHandle>;
        fn mounting(&self, joint: &Joint) -> Mounting;
        fn joint_in_slot(&self, slot: usize) -> Option<(JointHandle, &Joint)>;
        fn spread(&self, bodies: &[u32], joints: &[u32]) -> Scene;
        fn validate_joints(&self) -> Result<(), SceneError>;
        fn validate_sensor(&self, sensor: &Sensor, number: usize) -> Result<(), SceneError>;
        fn joint_label(&self, joint: JointHandle) -> String;
        fn axis_label(&self, axis: AxisHandle) -> String;
        fn system_label(&self, system: ParticleSystemHandle) -> String;
        fn set_label(&self, set: ParticleSetHandle) -> String;
    }
    BodyExt for Body {
        fn bars_merging(&self) -> Option<&'static str>;
    }
    BodyStateExt for BodyState {
        fn moved_to(&self, other: &BodyState) -> BodyState;
    }
    AddedMassExt for AddedMass {
        fn objection(&self, own: &MassProperties) -> Option<&'static str>;
    }
    ModelExt for Model {
        fn size(&self) -> usize;
        fn as_written(&self) -> (Vec<Vec3>, Vec<[u32; 3]>);
    }
    SettingsExt for Settings {
        fn is_set(&self, key: &str) -> bool;
    }
    JointExt for Joint {
        fn has_ball_limits(&self) -> bool;
    }
    ImuExt for Imu {
        fn validate(&self, number: usize) -> Result<(), SceneError>;
    }
    ShapeExt for Shape {
        fn identity(&self) -> Option<usize>;
    }
    MeshExt for Mesh {
        fn pieces(&self) -> &Compound;
    }
    HeightFieldExt for HeightField {
        fn cell_size(&self) -> Vec2;
        fn vertices(&self) -> Vec<Vec3>;
        fn cells(&self) -> Vec<[u32; 4]>;
        fn triangles(&self) -> Vec<[u32; 3]>;
    }
    PolygonExt for Polygon {
        fn prism(&self) -> &Hull;
    }
    PolylineExt for Polyline {
        fn wall(&self) -> &Mesh;
    }
    ParticleSetExt for ParticleSet {
        fn radius(&self, offsets: ParticleOffsets) -> f32;
        fn volume_of(&self, corners: [u32; 4]) -> f64;
    }
    ParticleMaterialExt for ParticleMaterial {
        fn named(&self) -> [(&'static str, f32); 9];
    }
}

/// The error for a handle that names nothing.
pub trait HandleExt {
    fn unknown(self) -> SceneError;
}

macro_rules! handles {
    ($($handle:ty),*) => {$(
        impl HandleExt for $handle {
            fn unknown(self) -> SceneError {
                <$handle>::unknown(self)
            }
        }
    )*};
}

handles!(BodyHandle, ColliderHandle, JointHandle);
