//! What cameras and pictures read: the records that their jobs upload, and the parameters of looks.

use glam::Vec3;

structs! {
    /// The lists are positions in `io`.
    pub struct StageRecord in "jobs::drawn" from Job {
        /// [`ShapeRecord`]s. Planes come first.
        shapes: u32,
        shape_count: u32,
        plane_count: u32,
        lights: u32,
        light_count: u32,
        materials: u32,
        /// The quad of the atlas at which each texture starts, and their number.
        textures: u32,
        texture_count: u32,
        /// Whether the placed lights and shapes are the results, or start a row of workspace; and the words of that row.
        is_result: u32,
        stride: u32,
    }

    pub struct ShapeRecord in "jobs::drawn" from Job {
        /// A kind of shape. All that have triangles are a MESH.
        kind: u32,
        body: u32,
        /// The collider that it stands for, or NONE; and whether it has that one's size.
        collider: u32,
        is_sized: u32,
        /// For a collider with variants: where the record for each, or NONE, is listed. Otherwise 0.
        choices: u32,
        /// Its number in a segmentation, and among the shapes that a picture has meshes for.
        id: u32,
        source: u32,
        /// A place among the materials, or NONE; and whether its own colour takes the place of that one's.
        material: u32,
        has_color: u32,
        color: [f32; 4],
        position: Vec3,
        rotation: [f32; 4],
        /// As a collider has them. A mesh has the half extents of its box about `center`.
        size: Vec3,
        radius: f32,
        center: Vec3,
        extent: [f32; 2],
        /// Of its triangles in the atlas.
        record: u32,
        /// See [`super::look`].
        flags: u32,
        /// The slot of the rope that it is a piece of, or NONE; and which piece.
        rope: u32,
        piece: u32,
    }

    pub struct MaterialRecord in "jobs::drawn" from Job {
        color: [f32; 4],
        texture: u32,
        repeat: [f32; 2],
        flags: u32,
        specular: f32,
        shininess: f32,
        emission: f32,
    }

    pub struct LightRecord in "jobs::drawn" from Job {
        /// A place among the scene's lights, or NONE.
        number: u32,
        body: u32,
        turns: u32,
        position: Vec3,
        is_sun: u32,
        direction: Vec3,
        /// Of its cone, or -1.
        cosine: f32,
        color: Vec3,
        shadows: u32,
    }

    /// A set of particles. Its leaves are its faces, or else its particles as balls.
    pub struct SwarmRecord in "jobs::camera_bvh" from Job {
        first_leaf: u32,
        first_particle: u32,
        /// Where its faces' corners are listed, or 0.
        faces: u32,
        radius: f32,
        id: u32,
        color: [f32; 4],
        specular: f32,
    }

    /// It follows the [`StageRecord`]. Its offsets are from the start of a row of workspace.
    pub struct CameraBvhRecord in "jobs::camera_bvh" from Job {
        leaf_count: u32,
        swarms: u32,
        swarm_count: u32,
        /// The leaves that are sorted, which are a power of two; and the side of a cell of the curve that they are sorted along.
        padded: u32,
        cell: f32,
        /// The root's level.
        top: u32,
        order: u32,
        passes: u32,
        nodes: u32,
    }

    /// It follows the [`CameraBvhRecord`].
    pub struct ViewRecord in "jobs::images" from Job {
        /// A place among the scene's cameras.
        number: u32,
        body: u32,
        turns: u32,
        looks_at: u32,
        position: Vec3,
        rotation: [f32; 4],
        /// A pixel's place times `slope` plus `corner` is where its ray is at a depth of 1; or where it starts, if rays are parallel.
        slope: [f32; 2],
        corner: [f32; 2],
        is_parallel: u32,
        near: f32,
        far: f32,
        size: [u32; 2],
        /// Where each image starts in a row of results, or NONE.
        colors: u32,
        depths: u32,
        ids: u32,
        shadows: u32,
        up: Vec3,
        zenith: Vec3,
        nadir: Vec3,
        ambient: f32,
    }

    /// A value that a call has given in place of the scene's, if `is_set`.
    pub struct LookVector in "looks::parameters" {
        value: Vec3,
        is_set: f32,
    }

    pub struct MaterialLook in "looks::parameters" {
        color: LookVector,
        texture: f32,
        has_texture: f32,
        padding: [f32; 2],
    }

    pub struct LightLook in "looks::parameters" {
        color: LookVector,
        position: LookVector,
        direction: LookVector,
    }

    pub struct CameraLook in "looks::parameters" {
        position: LookVector,
        rotation: [f32; 4],
        has_rotation: f32,
        field_of_view: f32,
        has_field_of_view: f32,
        padding: f32,
    }
}
