//! The records that jobs upload beside their values.

use glam::Vec3;

structs! {
    pub struct ActuatorRecord in "jobs::joints" from Job {
        axis: u32,
        /// Which of the axis's commands it sets.
        command: u32,
        /// Of the action.
        range: [f32; 2],
        /// These make the command from the action.
        factor: f32,
        offset: f32,
    }

    /// A frame on a body.
    pub struct Mount in "jobs::job" from Job {
        body: u32,
        position: Vec3,
        rotation: [f32; 4],
    }

    /// What all probes of a query share. A bit follows for each body that they do not see.
    pub struct ProbeRecord in "jobs::probes" from Job {
        /// The body that carries them, or NONE.
        carrier: u32,
        collision_groups: [u32; 2],
        sees_sensors: u32,
        only_fixed: u32,
        /// The axis about which alone they turn with that body, or zeros.
        upright: Vec3,
        position: Vec3,
        rotation: [f32; 4],
        /// If they are on several bodies: how many each has, and the words from this record to the list of those.
        probes_each: u32,
        carriers: u32,
        /// The convex shape that each is, as a collider has it; and its centre in the probe's frame.
        shape: u32,
        shape_record: u32,
        size: Vec3,
        radius: f32,
        center: Vec3,
        /// How far the nearest point may be.
        range: f32,
    }

    /// The head of a record. Its list follows, and then the other words of its kind.
    pub struct ReadingRecord in "jobs::records" from Job {
        /// See [`super::reading`].
        kind: u32,
        /// Where in a row its numbers go.
        place: u32,
        /// The words of its list, and of the whole record.
        count: u32,
        size: u32,
    }

    pub struct ContactRecord in "jobs::contact_sensors" from Job {
        /// How many of the listed parties are the sensor's own side.
        own_count: u32,
        /// The first quad of its track, or NONE; and the steps of history to read.
        track: u32,
        history: u32,
        /// Where each reading goes among the sensor's numbers, or NONE.
        found: u32,
        force: u32,
        distance: u32,
        point: u32,
        normal: u32,
        air_time: u32,
        contact_time: u32,
        last_air_time: u32,
        last_contact_time: u32,
        force_history: u32,
    }

    pub struct DynamicsRecord in "jobs::dynamics" from Job {
        /// The number of freedoms.
        width: u32,
        /// Where each segment's first column is listed, and how many segments there are.
        columns: u32,
        segment_count: u32,
        /// For a Jacobian: its point on a body; and that body's first column if it is free and in no tree, or else NONE.
        body: u32,
        position: Vec3,
        free_column: u32,
    }

    pub struct IkRecord in "jobs::inverse_kinematics" from Job {
        /// The site.
        body: u32,
        position: Vec3,
        rotation: [f32; 4],
        /// As in the `Chain` of `kinematics/reaching.wgsl`.
        reach: f32,
        turns: f32,
        /// Of the distance and of the angle.
        tolerances: [f32; 2],
    }

    /// What is done to some numbers, in this order.
    pub struct Adjustment in "jobs::gather" from Job {
        width: u32,
        gain: f32,
        offset: f32,
        cutoff: f32,
        /// Of uniform and of normal noise.
        reach: f32,
        deviation: f32,
        scale: f32,
        bounds: [f32; 2],
    }

    /// A region to fill, as a reset fills some with zeros.
    pub struct ClearedRegion in "jobs::transfer" from Job {
        region: u32,
        space: u32,
        quads: u32,
        word: u32,
    }
}
