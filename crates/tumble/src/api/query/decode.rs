//! Reads results from the words of `shaders/jobs/queries.wgsl`.

use super::answer::*;
use crate::pack::slot_map::SlotMap;
use crate::{BodyHandle, ColliderHandle, MassProperties};
use glam::{Mat3, Quat, Vec3};
use tumble_shaders::contract;
use tumble_shaders::contract::touch::{SENSOR, TOUCHING};

pub const LIST_HEADER: usize = contract::list::LIST_HEADER as usize;

/// A type that queries return. It cannot be implemented outside this crate.
pub trait Decode: FromWords {}

impl<T: FromWords> Decode for T {}

pub trait FromWords: Sized {
    const WIDTH: usize;

    fn decode(entries: &[u32], slot_map: &SlotMap, into: &mut Vec<Self>);
}

pub(super) fn vector(words: &[u32]) -> Vec3 {
    Vec3::from_slice(bytemuck::cast_slice(words))
}

fn pair(words: &[u32], slot_map: &SlotMap) -> Option<([ColliderHandle; 2], [Option<BodyHandle>; 2])> {
    let colliders = [slot_map.colliders.get(words[0] as usize)?, slot_map.colliders.get(words[1] as usize)?];
    Some((colliders.map(|entry| entry.collider), colliders.map(|entry| entry.parent)))
}

macro_rules! decode_each {
    ($($type:ty: $width:literal, |$words:ident, $slot_map:pat_param| $value:expr;)*) => {$(
        impl FromWords for $type {
            const WIDTH: usize = $width;

            fn decode(entries: &[u32], $slot_map: &SlotMap, into: &mut Vec<Self>) {
                into.extend(entries.chunks_exact($width).filter_map(|$words| $value));
            }
        }
    )*};
}

impl FromWords for f32 {
    const WIDTH: usize = 1;

    fn decode(entries: &[u32], _: &SlotMap, into: &mut Vec<Self>) {
        into.extend_from_slice(bytemuck::cast_slice(entries));
    }
}

impl FromWords for u32 {
    const WIDTH: usize = 1;

    fn decode(entries: &[u32], _: &SlotMap, into: &mut Vec<Self>) {
        into.extend_from_slice(entries);
    }
}

decode_each! {
    Vec3: 3, |words, _| Some(vector(words));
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
    Option<MergedGroup>: 5, |words, slot_map| {
        let leader = slot_map.bodies.get((words[4] as usize).wrapping_sub(1)).copied().flatten();
        Some(leader.map(|leader| MergedGroup { leader, mass: f32::from_bits(words[3]), center_of_mass: vector(words) }))
    };
    Option<RayHit>: 8, |words, slot_map| Some(slot_map.colliders.get(words[1] as usize).map(|entry| {
        let (distance, normal, point) = (f32::from_bits(words[0]), vector(&words[2..]), vector(&words[5..]));
        RayHit { distance, point, normal, collider: entry.collider, body: entry.parent }
    }));
    Contact: 16, |words, slot_map| {
        let (colliders, bodies) = pair(words, slot_map).filter(|_| words[3] & TOUCHING != 0)?;
        let [point, normal, force] = [4, 8, 12].map(|start| vector(&words[start..]));
        let (distance, is_sensor) = (f32::from_bits(words[7]), words[3] & SENSOR != 0);
        Some(Self { colliders, bodies, point, normal, distance, force, is_sensor })
    };
}

impl FromWords for Overlap {
    const WIDTH: usize = 2;

    fn decode(entries: &[u32], slot_map: &SlotMap, into: &mut Vec<Self>) {
        // Each probe's colliders come in the order of a BVH.
        let mut entries = entries.as_chunks::<2>().0.to_vec();
        entries.sort_unstable();
        into.extend(entries.into_iter().filter_map(|[probe, slot]| {
            let entry = slot_map.colliders.get(slot as usize)?;
            Some(Self { probe: probe as usize, collider: entry.collider, body: entry.parent })
        }));
    }
}
