//! The headers of the atlas's records, at the quads that [`super::atlas`] gives them. Arrays of geometry follow.

use glam::Vec3;

structs! {
    pub struct HullLayout in "shapes::atlas" from Atlas {
        /// Of the cube map of directions.
        side: u32,
        face_count: u32,
        first_plane: u32,
        /// The corners of all faces together.
        corner_count: u32,
    }

    pub struct CompoundLayout in "shapes::atlas" from Atlas {
        first_piece: u32,
        piece_count: u32,
        /// The piece with the most volume.
        bulkiest: u32,
        /// Its volume over the sum of its pieces'. Those of a decomposition overlap, and reach into its cavities.
        solid_share: f32,
    }

    /// Of a mesh or a height field.
    pub struct SurfaceLayout in "shapes::atlas" from Atlas {
        first_leaf: u32,
        /// See [`super::triangle`].
        flags: u32,
        /// A height field's lines of samples.
        lines: u32,
        /// A mesh's.
        triangle_count: u32,
    }

    pub struct ShapeMass in "shapes::atlas" from Atlas {
        center: Vec3,
        volume: f32,
        /// For a unit of mass.
        moments: Vec3,
        /// Of a ball about that centre, inside a hull.
        inner_radius: f32,
        products: Vec3,
        padding: u32,
    }

    /// Of the BVH of a compound or a surface.
    pub struct BvhBounds in "shapes::atlas" from Atlas {
        half_extents: Vec3,
        height: u32,
    }

    pub struct HeightGrid in "shapes::atlas" from Atlas {
        cell: [f32; 2],
        columns: u32,
        first_height: u32,
    }

    /// A collider's variant at a scale of 1. Its first four fields stand for those of the collider's record.
    pub struct VariantRecord in "common::tables" from Atlas {
        shape: u32,
        record: u32,
        pieces: u32,
        extent: f32,
        size: Vec3,
        radius: f32,
        position: Vec3,
        /// It is negative if the variant has its collider's.
        density: f32,
        rotation: [f32; 4],
    }

    /// A convex piece of a compound.
    pub struct Piece in "shapes::atlas" from Atlas {
        shape: u32,
        record: u32,
        extent: f32,
        first_padding: u32,
        size: Vec3,
        radius: f32,
        position: Vec3,
        last_padding: u32,
        rotation: [f32; 4],
    }
}
