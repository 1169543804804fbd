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
    }

    /// The [`Mount`]s of its site and its reference follow, and then its list: the axis, or the joint that holds the site's body, or the bodies.
    pub struct SensorRecord in "jobs::sensors" from Job {
        /// See [`super::sensor`].
        kind: u32,
        /// Where its numbers go, and how many they are.
        place: u32,
        width: u32,
        gain: f32,
        offset: f32,
        cutoff: f32,
        /// Half extents and radius.
        zone: [f32; 4],
        list_length: u32,
    }

    /// A region to fill, as a reset fills some with zeros.
    pub struct ClearedRegion in "jobs::transfer" from Job {
        region: u32,
        space: u32,
        quads: u32,
        word: u32,
    }
}
