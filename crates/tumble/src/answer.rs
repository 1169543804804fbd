//! What queries return, and how it is read from the words of `shaders/jobs/queries.wgsl`.

use crate::roster::Roster;
use crate::selection::Index;
use crate::{BodyHandle, ColliderHandle, Error, MassProperties};
use glam::{Mat3, Quat, Vec3};

/// The words before a list's entries. The first is its length.
pub const LIST_HEADER: usize = 4;
const TOUCHING: u32 = 1;
const SENSOR: u32 = 2;

/// Two colliders that touched in the last step. A pair always comes in the same order.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The pair.
    pub colliders: [ColliderHandle; 2],
    /// Their bodies.
    pub bodies: [Option<BodyHandle>; 2],
    /// The centre of pressure in the world; with no force, the middle of the contact.
    pub point: Vec3,
    /// From the first collider to the second.
    pub normal: Vec3,
    /// The least gap, which is negative where they overlap.
    pub distance: f32,
    /// The mean force on the second from the first, friction included. It is zero if they do not push each other.
    pub force: Vec3,
    /// Whether either is a sensor.
    pub is_sensor: bool,
}

/// What an [`Event`] says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EventKind {
    /// The pair has begun to touch.
    Begin,
    /// It has parted, or one of the two was switched off or removed.
    End,
}

/// A change in which colliders touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    pub kind: EventKind,
    /// The pair, in the order of its [`Contact`]. The handle of one that has been removed is stale.
    pub colliders: [ColliderHandle; 2],
    /// Their bodies.
    pub bodies: [Option<BodyHandle>; 2],
    /// The environment's [step count](crate::Status::steps) when the step in which it happened was done.
    pub step: u32,
    /// Whether either is a sensor.
    pub is_sensor: bool,
}

/// The change of a body's velocities over the last step, divided by the time step. Gravity is part of it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Acceleration {
    /// Of the frame's origin, in world axes.
    pub linear: Vec3,
    /// In rad/s², in world axes.
    pub angular: Vec3,
}

/// One axis of a joint.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointState {
    /// In radians, with whole turns, or in the scene's unit of length.
    pub position: f32,
    /// A second.
    pub velocity: f32,
    /// The motor's mean effort in the last step.
    pub effort: f32,
}

/// What a joint did to its child in the last step, on average and in world axes: through its locked axes, and through
/// its limits, springs and motors too. A coupling's effort is the x of its force.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointForce {
    /// The force.
    pub force: Vec3,
    /// The torque about the child's anchor.
    pub torque: Vec3,
}

/// What an [`crate::Imu`] measures.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ImuReading {
    /// In its own axes: the mean acceleration of the last step, less gravity. At rest it points up.
    pub acceleration: Vec3,
    /// In its own axes, in rad/s.
    pub angular_velocity: Vec3,
    /// From its own axes to the world's.
    pub rotation: Quat,
}

/// Where a [`crate::Ray`] first meets a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// In lengths of the ray's direction.
    pub distance: f32,
    /// In the world.
    pub point: Vec3,
    /// Of the surface, in world axes, on the side that the ray comes from.
    pub normal: Vec3,
    /// What was hit.
    pub collider: ColliderHandle,
    /// Its body.
    pub body: Option<BodyHandle>,
}

/// A collider that a point or a box overlaps. They come in the order of the probes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overlap {
    /// The probe's place among its environment's.
    pub probe: usize,
    /// What it overlaps.
    pub collider: ColliderHandle,
    /// Its body.
    pub body: Option<BodyHandle>,
}

/// One particle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Particle {
    /// In the world.
    pub position: Vec3,
    /// In world axes.
    pub velocity: Vec3,
    /// False for a spare one, and for one that has been drained or switched off.
    pub enabled: bool,
    /// A fluid's density over its rest density, less 1, in the last substep. It is negative at a free surface, and 0
    /// for solids and before a step.
    pub compression: f32,
}

/// What particles did to a body in the last step, on average and in world axes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParticleForce {
    /// The force.
    pub force: Vec3,
    /// The torque about its centre of mass.
    pub torque: Vec3,
}

/// Bodies that have merged into one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MergedGroup {
    /// The same for all its members: the kinematic body that carries it, or else one of them.
    pub leader: BodyHandle,
    /// Of its dynamic members.
    pub mass: f32,
    /// Of those too, in the world.
    pub center_of_mass: Vec3,
}

/// A collider's position in the world; 1 if it and its body are on; its rotation; the half extents of its core; and its
/// radius.
#[derive(Clone, Copy, Debug)]
pub struct Placement(pub [f32; 12]);

/// A type that queries return. It cannot be implemented outside this crate.
pub trait Decode: FromWords {}

impl<T: FromWords> Decode for T {}

pub trait FromWords: Sized {
    const WIDTH: usize;

    fn decode(entries: &[u32], roster: &Roster, into: &mut Vec<Self>);
}

fn vector(words: &[u32]) -> Vec3 {
    Vec3::from_slice(bytemuck::cast_slice(words))
}

fn pair(words: &[u32], roster: &Roster) -> Option<([ColliderHandle; 2], [Option<BodyHandle>; 2])> {
    let seats = [roster.seats.get(words[0] as usize)?, roster.seats.get(words[1] as usize)?];
    Some((seats.map(|seat| seat.collider), seats.map(|seat| seat.parent)))
}

macro_rules! decode_each {
    ($($type:ty: $width:literal, |$words:ident, $roster:pat_param| $value:expr;)*) => {$(
        impl FromWords for $type {
            const WIDTH: usize = $width;

            fn decode(entries: &[u32], $roster: &Roster, into: &mut Vec<Self>) {
                into.extend(entries.chunks_exact($width).filter_map(|$words| $value));
            }
        }
    )*};
}

decode_each! {
    f32: 1, |words, _| Some(f32::from_bits(words[0]));
    Vec3: 3, |words, _| Some(vector(words));
    Placement: 12, |words, _| bytemuck::try_pod_read_unaligned(bytemuck::cast_slice(words)).ok().map(Self);
    bool: 1, |words, _| Some(words[0] != 0);
    JointState: 3, |words, _| {
        let [position, velocity, effort] = vector(words).to_array();
        Some(Self { position, velocity, effort })
    };
    JointForce: 6, |words, _| Some(Self { force: vector(words), torque: vector(&words[3..]) });
    ParticleForce: 6, |words, _| Some(Self { force: vector(words), torque: vector(&words[3..]) });
    Particle: 8, |words, _| {
        let (position, velocity) = (vector(words), vector(&words[4..]));
        Some(Self { position, velocity, enabled: words[3] != 0, compression: f32::from_bits(words[7]) })
    };
    ImuReading: 10, |words, _| {
        let rotation = Quat::from_slice(bytemuck::cast_slice(&words[6..]));
        Some(Self { acceleration: vector(words), angular_velocity: vector(&words[3..]), rotation })
    };
    Acceleration: 6, |words, _| Some(Self { linear: vector(words), angular: vector(&words[3..]) });
    MassProperties: 13, |words, _| {
        let inertia = Mat3::from_cols_slice(bytemuck::cast_slice(&words[4..]));
        Some(Self::new(f32::from_bits(words[0]), vector(&words[1..]), inertia))
    };
    Option<MergedGroup>: 5, |words, roster| {
        let leader = roster.bodies.get((words[4] as usize).wrapping_sub(1)).copied().flatten();
        Some(leader.map(|leader| MergedGroup { leader, mass: f32::from_bits(words[3]), center_of_mass: vector(words) }))
    };
    Option<RayHit>: 8, |words, roster| Some(roster.seats.get(words[1] as usize).map(|seat| {
        let (distance, normal, point) = (f32::from_bits(words[0]), vector(&words[2..]), vector(&words[5..]));
        RayHit { distance, point, normal, collider: seat.collider, body: seat.parent }
    }));
    Contact: 16, |words, roster| {
        let (colliders, bodies) = pair(words, roster).filter(|_| words[3] & TOUCHING != 0)?;
        let [point, normal, force] = [4, 8, 12].map(|start| vector(&words[start..]));
        let (distance, is_sensor) = (f32::from_bits(words[7]), words[3] & SENSOR != 0);
        Some(Self { colliders, bodies, point, normal, distance, force, is_sensor })
    };
}

impl FromWords for Event {
    const WIDTH: usize = 4;

    fn decode(entries: &[u32], roster: &Roster, into: &mut Vec<Self>) {
        // The steps come in order, but within each the order is that of the GPU's threads.
        let mut entries = Vec::from_iter(entries.chunks_exact(Self::WIDTH));
        entries.chunk_by_mut(|a, b| a[2] == b[2]).for_each(<[_]>::sort_unstable);
        into.extend(entries.into_iter().filter_map(|words| {
            let (colliders, bodies) = pair(words, roster)?;
            let kind = if words[3] & TOUCHING != 0 { EventKind::Begin } else { EventKind::End };
            Some(Self { kind, colliders, bodies, step: words[2], is_sensor: words[3] & SENSOR != 0 })
        }));
    }
}

impl FromWords for Overlap {
    const WIDTH: usize = 2;

    fn decode(entries: &[u32], roster: &Roster, into: &mut Vec<Self>) {
        // Each probe's colliders come in the order of a tree.
        let mut entries = entries.as_chunks::<2>().0.to_vec();
        entries.sort_unstable();
        into.extend(entries.into_iter().filter_map(|[probe, slot]| {
            let seat = roster.seats.get(slot as usize)?;
            Some(Self { probe: probe as usize, collider: seat.collider, body: seat.parent })
        }));
    }
}

/// The answer to a [`crate::Query`]: a list for each environment that was asked about.
#[derive(Clone, Debug)]
pub struct Answer<T> {
    index: Index,
    values: Vec<T>,
    /// Where each environment's values start, and where the last end.
    starts: Vec<usize>,
}

impl<T> Answer<T> {
    pub(crate) fn new(index: Index) -> Self {
        Self { index, values: Vec::new(), starts: vec![0] }
    }

    pub(crate) fn push(&mut self, row: &[u32], is_list: bool, roster: &Roster)
    where
        T: Decode,
    {
        let entries =
            if is_list { &row[LIST_HEADER..row.len().min(LIST_HEADER + row[0] as usize * T::WIDTH)] } else { row };
        T::decode(entries, roster, &mut self.values);
        self.starts.push(self.values.len());
    }

    /// The environments that were asked about, in rising order.
    pub fn envs(&self) -> &[usize] {
        &self.index.envs
    }

    /// One environment's list: a value for each item of the query, or its contacts, events or overlaps.
    pub fn env(&self, env: usize) -> Result<&[T], Error> {
        let row = self.index.row(env)?;
        Ok(&self.values[self.starts[row]..self.starts[row + 1]])
    }

    /// Every environment's list, one after another.
    pub fn values(&self) -> &[T] {
        &self.values
    }
}
