//! What queries return.

use super::decode::{Decode, LIST_HEADER};
use crate::pack::slot_map::SlotMap;
use crate::runtime::selection::Index;
use crate::{BodyHandle, ColliderHandle, Error};
use glam::{Quat, Vec3};
use std::ops::Range;

/// Two colliders that touched in the last step. A pair always comes in the same order.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The two colliders that touched.
    pub colliders: [ColliderHandle; 2],
    /// The bodies of the two colliders.
    pub bodies: [Option<BodyHandle>; 2],
    /// The centre of pressure in the world; with no force, the middle of the contact.
    pub point: Vec3,
    /// The normal, from the first collider to the second.
    pub normal: Vec3,
    /// The least separation of the two colliders, which is negative where they overlap.
    pub distance: f32,
    /// The mean force of the last step on the second collider from the first, friction included. It is zero if they do
    /// not push each other.
    pub force: Vec3,
    /// Whether either collider is a sensor.
    pub is_sensor: bool,
}

/// The change of a body's velocities over the last step, divided by the time step. Gravity is part of it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Acceleration {
    /// The acceleration of the body's origin, in world axes.
    pub linear: Vec3,
    /// The angular acceleration in rad/s², in world axes.
    pub angular: Vec3,
}

/// The state of one axis of a joint.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointState {
    /// The position in radians, with whole turns, or in the scene's unit of length.
    pub position: f32,
    /// The velocity in rad/s, or in the scene's unit of length a second.
    pub velocity: f32,
    /// The mean force or torque of the axis's motor in the last step.
    pub effort: f32,
}

/// The force and torque of a joint on its child in the last step, on average and in world axes: through its locked
/// axes, and through its limits, springs and motors too. A coupling's effort is the x of its force.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointForce {
    /// The mean force on the joint's child, in world axes.
    pub force: Vec3,
    /// The torque about the child's anchor.
    pub torque: Vec3,
}

/// What an [`crate::Imu`] measures.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ImuReading {
    /// The mean acceleration of the last step less gravity, in the IMU's axes. At rest it points up.
    pub acceleration: Vec3,
    /// The angular velocity in the IMU's axes, in rad/s.
    pub angular_velocity: Vec3,
    /// The rotation from the IMU's axes to the world's.
    pub rotation: Quat,
}

/// Where a [`crate::Ray`] or a [`crate::Cast`] first meets a collider; or a nearest point, or a character's ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The distance to the hit, in lengths of the ray's direction.
    pub distance: f32,
    /// The point of the collider, in the world.
    pub point: Vec3,
    /// The surface's normal in world axes, on the side that the ray comes from.
    pub normal: Vec3,
    /// The collider that the ray hits.
    pub collider: ColliderHandle,
    /// The collider's body.
    pub body: Option<BodyHandle>,
}

/// A collider that a probe overlaps. Overlaps come in the order of the probes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overlap {
    /// The index of the point or box among its environment's probes.
    pub probe: usize,
    /// The collider that the probe overlaps.
    pub collider: ColliderHandle,
    /// The collider's body.
    pub body: Option<BodyHandle>,
}

/// The state of one particle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Particle {
    /// The position in the world.
    pub position: Vec3,
    /// The velocity in world axes.
    pub velocity: Vec3,
    /// Whether the particle is on. It is false for a spare particle, and for one that has been drained or switched off.
    pub enabled: bool,
    /// A fluid's density over its rest density, less 1, in the last substep. It is negative at a free surface, and 0
    /// for solids and before a step.
    pub compression: f32,
}

/// The force and torque of particles on a body in the last step, on average and in world axes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParticleForce {
    /// The mean force on the body, in world axes.
    pub force: Vec3,
    /// The mean torque about the body's centre of mass, in world axes.
    pub torque: Vec3,
}

/// Bodies that have merged into one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MergedGroup {
    /// The body that stands for the group: the kinematic body that carries it, or else one of its members.
    pub leader: BodyHandle,
    /// The mass of the group's dynamic members.
    pub mass: f32,
    /// The centre of mass of the group's dynamic members, in the world.
    pub center_of_mass: Vec3,
}

/// The answer to a [`crate::Query`]: a list for each environment that was asked about.
///
/// ```no_run
/// # let scene = tumble::catalogue::pyramid(2);
/// # let mut sim = tumble::Simulation::new(&tumble::Gpu::new()?, &scene, 4)?;
/// let masses = sim.query(2..4, &tumble::Query::mass_properties(..))?;
/// assert_eq!(masses.envs(), [2, 3]);
/// assert_eq!(masses.values().len(), 2 * masses.env(3)?.len());
/// # Ok::<(), tumble::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Answer<T> {
    index: Index,
    values: Vec<T>,
    /// For each environment that the index holds, where its list lies in `values`.
    spans: Vec<Range<usize>>,
    pub(in crate::api) behind: Vec<usize>,
}

impl<T> Answer<T> {
    /// `fetched` has the words of each environment that the index holds, with the slot map of its group.
    pub(crate) fn new(index: Index, fetched: &[(&[u32], &SlotMap)], is_list: bool) -> Self
    where
        T: Decode,
    {
        let (mut values, mut spans) = (Vec::new(), vec![0..0; fetched.len()]);
        values.reserve(if is_list { 0 } else { fetched.iter().map(|own| own.0.len() / T::WIDTH).sum() });
        for row in index.rows() {
            let ((words, slot_map), start) = (fetched[row], values.len());
            let listed = || &words[LIST_HEADER..words.len().min(LIST_HEADER + words[0] as usize * T::WIDTH)];
            T::decode(if is_list { listed() } else { words }, slot_map, &mut values);
            spans[row] = start..values.len();
        }
        Self { index, values, spans, behind: Vec::new() }
    }

    /// The environments that were asked about, in the order in which they were chosen.
    pub fn envs(&self) -> &[usize] {
        &self.index.envs
    }

    /// One environment's list: a value for each item of the query, or its contacts, events or overlaps.
    pub fn env(&self, env: usize) -> Result<&[T], Error> {
        Ok(&self.values[self.spans[self.index.row(env)?].clone()])
    }

    /// The environments that had [stalled](crate::Status::is_behind), and so answered for an earlier step. Only a
    /// [`crate::Ticket`] can find any.
    pub fn behind(&self) -> &[usize] {
        &self.behind
    }

    /// Every environment's list, in the order of [`Answer::envs`].
    pub fn values(&self) -> &[T] {
        &self.values
    }
}
