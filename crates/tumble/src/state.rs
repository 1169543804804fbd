//! What readback returns.

use crate::Error;
use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};
use std::collections::HashMap;
use std::sync::Arc;
use tumble_scene::{Body, BodyHandle, BodyKind, ColliderHandle, Scene};

/// The pose and velocity of a body's own frame, in world axes.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub struct BodyState {
    /// Where the frame's origin is.
    pub position: Vec3,
    pub(crate) flags: u32,
    /// How the frame is turned.
    pub rotation: Quat,
    /// The velocity of the frame's origin.
    pub linear_velocity: Vec3,
    padding: u32,
    /// The spin in rad/s.
    pub angular_velocity: Vec3,
    end_padding: u32,
}

impl BodyState {
    const ENABLED: u32 = 4;

    /// The state of an empty slot: disabled, at rest at the origin.
    pub(crate) fn vacant() -> Self {
        Self { rotation: Quat::IDENTITY, ..Self::zeroed() }
    }

    pub(crate) fn at_start(body: &Body) -> Self {
        let kind = match body.kind {
            BodyKind::Dynamic => 2,
            BodyKind::Kinematic => 1,
            _ => 0,
        };
        let Body { position, rotation, linear_velocity, angular_velocity, .. } = *body;
        let flags = kind | if body.enabled { Self::ENABLED } else { 0 };
        Self { position, flags, rotation: rotation.normalize(), linear_velocity, angular_velocity, ..Self::zeroed() }
    }
}

impl std::fmt::Debug for BodyState {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("BodyState")
            .field("position", &self.position)
            .field("rotation", &self.rotation)
            .field("linear_velocity", &self.linear_velocity)
            .field("angular_velocity", &self.angular_velocity)
            .finish()
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct RawStatus {
    pub steps: u32,
    pub faults: u32,
    pub contacts: u32,
}

/// Why an environment is frozen. It keeps the state of its last good step, and the others go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// A position or velocity became NaN or infinite.
    #[error("a position or velocity is no longer finite; try a shorter time step or less extreme masses")]
    NotFinite,
    /// A body passed 1e6 m/s, 1e6 rad/s or 1e10 m.
    #[error("a body passed 1e6 m/s, 1e6 rad/s or 1e10 m; try a shorter time step or less extreme values")]
    Runaway,
    /// The driver ended a loop early, as Mesa 22 does after 65,535 iterations.
    #[error("the driver cut a long loop short; use the wide schedule, or Mesa 26 or later")]
    LoopCutShort,
}

/// How one environment is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Status {
    /// The steps that it has completed, modulo 2³².
    pub steps: u32,
    /// Why it is frozen, if it is.
    pub fault: Option<Fault>,
    /// The contact slots that it used in its last step: one for each pair of colliders whose fattened boxes overlap.
    pub contact_slots: u32,
}

impl From<RawStatus> for Status {
    fn from(raw: RawStatus) -> Self {
        // A loop cut short can cause the other two, so it goes first.
        let bits = [(4, Fault::LoopCutShort), (1, Fault::NotFinite), (2, Fault::Runaway)];
        let fault = bits.into_iter().find(|(bit, _)| raw.faults & bit != 0).map(|(_, fault)| fault);
        Self { steps: raw.steps, fault, contact_slots: raw.contacts }
    }
}

/// A choice of environments. It converts from `..`, an index, a range, or a slice, array or vector of indices.
#[derive(Clone, Debug)]
pub struct Envs(Choice);

#[derive(Clone, Debug)]
enum Choice {
    All,
    Range(std::ops::Range<usize>),
    List(Vec<usize>),
}

macro_rules! envs_from {
    ($($(const $length:ident:)? |$value:ident: $type:ty| $choice:expr;)*) => {$(
        impl$(<const $length: usize>)? From<$type> for Envs {
            fn from($value: $type) -> Self {
                Self($choice)
            }
        }
    )*};
}

envs_from! {
    |_all: std::ops::RangeFull| Choice::All;
    |range: std::ops::Range<usize>| Choice::Range(range);
    |env: usize| Choice::List(vec![env]);
    |list: Vec<usize>| Choice::List(list);
    |list: &[usize]| Choice::List(list.into());
    const N: |list: [usize; N]| Choice::List(list.into());
}

/// Chosen environments, checked, in rising order and without repeats.
#[derive(Clone, Debug)]
pub(crate) struct Selection {
    pub envs: Vec<usize>,
    env_count: usize,
}

fn out_of_range(env: usize, env_count: usize) -> Error {
    Error::invalid("environment", "the index", env, format!("it must be below {env_count}, the size of the batch"))
}

impl Selection {
    pub fn new(Envs(choice): Envs, env_count: usize) -> Result<Self, Error> {
        let mut envs: Vec<usize> = match choice {
            Choice::All => (0..env_count).collect(),
            Choice::Range(range) if !range.is_empty() && range.end > env_count => vec![range.end - 1],
            Choice::Range(range) => range.collect(),
            Choice::List(list) => list,
        };
        envs.sort_unstable();
        envs.dedup();
        match envs.last() {
            Some(&last) if last >= env_count => Err(out_of_range(last, env_count)),
            _ => Ok(Self { envs, env_count }),
        }
    }

    fn row(&self, env: usize) -> Result<usize, Error> {
        if env >= self.env_count {
            return Err(out_of_range(env, self.env_count));
        }
        if self.envs.len() == self.env_count {
            return Ok(env);
        }
        self.envs
            .binary_search(&env)
            .map_err(|_| Error::invalid("environment", "the index", env, "it was not among those read"))
    }
}

/// Poses, velocities and statuses, copied to the host. Environments go by their index in the batch.
#[derive(Clone, Debug)]
pub struct State {
    pub(crate) scene: Arc<Scene>,
    pub(crate) selection: Selection,
    pub(crate) bodies: Vec<BodyState>,
    pub(crate) statuses: Vec<RawStatus>,
}

impl State {
    /// The environments that were read, in rising order.
    pub fn envs(&self) -> &[usize] {
        &self.selection.envs
    }

    /// One body in one environment.
    pub fn body(&self, env: usize, body: BodyHandle) -> Result<BodyState, Error> {
        self.scene.body(body)?;
        Ok(self.bodies(env)?[body.index()])
    }

    /// Every body slot of one environment, by [`BodyHandle::index`].
    pub fn bodies(&self, env: usize) -> Result<&[BodyState], Error> {
        let row = self.selection.row(env)?;
        let slots = self.bodies.len() / self.statuses.len();
        Ok(&self.bodies[row * slots..][..slots])
    }

    /// How one environment is doing.
    pub fn status(&self, env: usize) -> Result<Status, Error> {
        Ok(self.statuses[self.selection.row(env)?].into())
    }

    /// The frozen environments among those read, each with its reason.
    pub fn faults(&self) -> impl Iterator<Item = (usize, Fault)> {
        self.envs().iter().zip(&self.statuses).filter_map(|(&env, &raw)| Some((env, Status::from(raw).fault?)))
    }
}

/// A box along the world's axes. An endless side, as of a plane, is infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

/// The tight bounding box of every collider, copied to the host.
#[derive(Clone, Debug)]
pub struct Bounds {
    pub(crate) scene: Arc<Scene>,
    pub(crate) selection: Selection,
    pub(crate) columns: Arc<HashMap<ColliderHandle, usize>>,
    pub(crate) boxes: Vec<Aabb>,
}

impl Bounds {
    /// The box around one collider in one environment.
    pub fn collider(&self, env: usize, collider: ColliderHandle) -> Result<Aabb, Error> {
        self.scene.collider(collider)?;
        Ok(self.boxes[self.selection.row(env)? * self.columns.len() + self.columns[&collider]])
    }

    /// The box around all of a body's colliders, if it has any.
    pub fn body(&self, env: usize, body: BodyHandle) -> Result<Option<Aabb>, Error> {
        self.selection.row(env)?;
        self.scene.colliders_of(body)?.iter().try_fold(None, |joined: Option<Aabb>, &collider| {
            let next = self.collider(env, collider)?;
            Ok(Some(
                joined.map_or(next, |joined| Aabb { min: joined.min.min(next.min), max: joined.max.max(next.max) }),
            ))
        })
    }
}
