//! Environments by their indices, and items by their places in the scene's order.

use crate::error::{Result, invalid};
use std::collections::HashMap;
use std::hash::Hash;
use tumble::{AxisHandle, BodyHandle, ColliderHandle, JointHandle, ParticleSetHandle, ParticleSystemHandle};
use tumble::{Envs, Items, Particles, Scene};

/// `None` is all of them.
pub type Choice = Option<Vec<usize>>;

pub fn envs(choice: Choice) -> Envs {
    choice.map_or((..).into(), Into::into)
}

pub trait Handle: Copy + Eq + Hash {
    fn all(scene: &Scene) -> Vec<Self>;
}

macro_rules! handles {
    ($($handle:ty: $list:ident, $pick:expr;)*) => {$(
        impl Handle for $handle {
            fn all(scene: &Scene) -> Vec<Self> {
                scene.$list().map($pick).collect()
            }
        }
    )*};
}

handles! {
    BodyHandle: bodies, |entry| entry.0;
    ColliderHandle: colliders, |entry| entry.0;
    JointHandle: joints, |entry| entry.0;
    AxisHandle: axes, |axis| axis;
    ParticleSystemHandle: particle_systems, |entry| entry.0;
    ParticleSetHandle: particle_sets, |entry| entry.0;
}

/// A contact pair.
pub type Pair = (ColliderHandle, ColliderHandle);

impl Handle for Pair {
    fn all(scene: &Scene) -> Vec<Self> {
        scene.contact_pairs.iter().map(|pair| pair.colliders.into()).collect()
    }
}

/// For items that Rust too names by their places.
pub fn places(choice: &Choice) -> Items<usize> {
    choice.clone().map_or((..).into(), Into::into)
}

pub fn at<T: Clone>(all: &[T], place: usize) -> Result<T> {
    all.get(place).cloned().ok_or_else(|| invalid(format!("there is no item {place}; there are {}", all.len())))
}

pub fn one<H: Handle>(scene: &Scene, place: usize) -> Result<H> {
    at(&H::all(scene), place)
}

pub fn chosen<T: Clone>(all: &[T], choice: &Choice) -> Result<Vec<T>> {
    match choice {
        Some(places) => places.iter().map(|&place| at(all, place)).collect(),
        None => Ok(all.to_vec()),
    }
}

pub fn listed<H: Handle>(scene: &Scene, choice: &Choice) -> Result<Vec<H>> {
    chosen(&H::all(scene), choice)
}

/// Unlike a list of all items, `..` skips those that a call does not suit.
pub fn skipping<H: Handle>(scene: &Scene, choice: &Choice) -> Result<Items<H>>
where
    Items<H>: From<Vec<H>> + From<std::ops::RangeFull>,
{
    Ok(if choice.is_some() { listed::<H>(scene, choice)?.into() } else { (..).into() })
}

/// The choice is a set's place; then 0 and the two ends of a range in it, or 1 and a list of indices.
pub fn particles(scene: &Scene, choice: &Choice) -> Result<Particles> {
    match choice.as_deref() {
        Some(&[set, 0, start, end]) => Ok((one::<ParticleSetHandle>(scene, set)?, start..end).into()),
        Some(&[set, 1, ref indices @ ..]) => Ok((one::<ParticleSetHandle>(scene, set)?, indices).into()),
        _ => Err(invalid("particles must be a set, with a range or a list")),
    }
}

/// From handles back to places.
pub struct Places<H>(HashMap<H, usize>);

impl<H: Handle> Places<H> {
    pub fn of(scene: &Scene) -> Self {
        Self(H::all(scene).into_iter().zip(0..).collect())
    }

    /// -1 for none, and for one that has been removed.
    pub fn get(&self, handle: impl Into<Option<H>>) -> i64 {
        handle.into().and_then(|handle| self.0.get(&handle)).map_or(-1, |&place| place as i64)
    }
}
