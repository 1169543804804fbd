//! What Tumble's other crates and its tests need beyond the public API. None of it is covered by the promise of
//! stability, and nor is any method that the documentation hides. They may change in any release.
#![allow(missing_docs)]

pub use crate::draft::{Draft, foreign_extension, real_path, write_whole};
pub use crate::inputs::{note_inputs, with_inputs};
pub use crate::joining::Mounting;
pub use crate::looks::triangles::{Triangles, Vertex, box_corners, dimensions};
pub use crate::mass::principal_axes;
pub use crate::model::check_count as check_triangle_count;
pub use crate::particles::LONGEST_EDGE;
pub use crate::pose::Pose;
pub use crate::property::{Property, property};
pub use crate::rest::DEEPEST_WAKE;
pub use crate::shape::{Copies, Solid, inertia_of, outer, turned};
pub use crate::substeps::survey::Survey;
pub use crate::substeps::vessels::Vessels;
pub use crate::text::{comma_advice, decode, is_control_code, printable, read_file};
#[cfg(feature = "models")]
pub use crate::text::{decode_xml, xml};
pub use crate::tree::{Link, Tree};
pub use crate::validate::{Range, label};

/// The public catalogue, with what only the benchmarks and the tests need.
pub mod catalogue {
    pub use crate::catalogue::fixtures::*;
    pub use crate::catalogue::*;
}

pub mod library {
    pub use crate::file::library::*;
}
