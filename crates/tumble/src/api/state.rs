//! What readback returns.

use crate::pack::slot_map::SlotMap;
use crate::runtime::selection::Index;
use crate::{BodyHandle, BodyState, ColliderHandle, Error, Scene};
use glam::Vec3;
use std::sync::Arc;
use tumble_shaders::contract::{Status as RawStatus, notice};

/// Why an environment is frozen. It keeps the state of its last good step, and the other environments go on. A reset
/// cures it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// A position or velocity became NaN or infinite.
    #[error("a position or velocity is no longer finite; try a shorter time step or less extreme masses")]
    NotFinite,
    /// A body or a particle passed 1e6 m/s, 1e6 rad/s or 1e10 m.
    #[error("something passed 1e6 m/s, 1e6 rad/s or 1e10 m; try a shorter time step or less extreme values")]
    Runaway,
    /// The driver ended a loop early, as Mesa 22 does after 65,535 iterations.
    #[error("the driver cut a long loop short; use the wide schedule, or Mesa 26 or later")]
    LoopCutShort,
    /// A value that only the device could check was not finite, or was out of its range. It was not applied.
    #[error(
        "a value from a GPU buffer or a draw was not finite or in its range, or a new time step made a motor's delay over 30 steps"
    )]
    InvalidInput,
    /// The environment needed more room for contacts or unread events than the device has. The next call that waits
    /// also returns an error that names the limit.
    #[error("it needs more room for contacts or unread events than the device has")]
    NoRoom,
    /// A free-form joint has been open by more than the size of its bodies for half a second.
    #[error("a joint has come apart; give more substeps, make it articulated, or see what keeps its bodies apart")]
    JointApart,
}

/// An environment's status: its step count, any fault, and the contact slots that it uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Status {
    /// The steps that the environment has completed since its last reset, modulo 2³².
    pub steps: u32,
    /// Why the environment is frozen, if it is.
    pub fault: Option<Fault>,
    /// The contact slots that the environment used in its last step: one for each pair of colliders whose fattened
    /// boxes overlap, or for each pair of their parts that are near.
    pub contact_slots: u32,
    /// Whether a particle had more neighbours than its system's `max_neighborhood` in the last step. That is no fault:
    /// the pairs that were left out acted on neither particle.
    pub neighborhood_capped: bool,
    /// Whether [`crate::Simulation::emit_particles`] has found too few of a set's particles switched off, since the last
    /// reset. The last emissions of that call were not made.
    pub out_of_particles: bool,
    /// Whether the environment had stalled, and so was behind. Only a [`crate::Ticket`] can find it so.
    pub is_behind: bool,
}

impl From<RawStatus> for Status {
    fn from(raw: RawStatus) -> Self {
        // A loop cut short can cause `NotFinite` or `Runaway`, so it is reported before them.
        let bits = [
            (4, Fault::LoopCutShort),
            (1, Fault::NotFinite),
            (2, Fault::Runaway),
            (8, Fault::InvalidInput),
            (16, Fault::NoRoom),
            (32, Fault::JointApart),
        ];
        let fault = bits.into_iter().find(|(bit, _)| raw.faults & bit != 0).map(|(_, fault)| fault);
        let [neighborhood_capped, out_of_particles] =
            [notice::NEIGHBOURS_CAPPED, notice::OUT_OF_PARTICLES].map(|bit| raw.notices & bit != 0);
        Self {
            steps: raw.steps,
            fault,
            contact_slots: raw.contacts,
            neighborhood_capped,
            out_of_particles,
            is_behind: raw.stalled != 0,
        }
    }
}

/// One group's part of a [`State`].
#[derive(Clone, Debug)]
pub struct GroupState {
    pub slot_map: Arc<SlotMap>,
    pub bodies: Vec<BodyState>,
    pub statuses: Vec<RawStatus>,
}

/// Poses, velocities and statuses, copied to the host. Environments go by their index in the batch.
///
/// ```no_run
/// # let scene = tumble::catalogue::pyramid(2);
/// # let mut sim = tumble::Simulation::new(&tumble::Gpu::new()?, &scene, 8)?;
/// let state = sim.read_envs([5, 2])?;
/// assert_eq!(state.envs(), [5, 2]);
/// assert!(state.bodies(5)?.iter().all(|body| body.position.y > 0.));
/// assert!(state.status(3).is_err());
/// # Ok::<(), tumble::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct State {
    pub(crate) index: Index,
    pub(crate) parts: Vec<(usize, GroupState)>,
}

impl State {
    /// The environments that were read, in the order in which they were chosen.
    pub fn envs(&self) -> &[usize] {
        &self.index.envs
    }

    /// The state of one body in one environment.
    pub fn body(&self, env: usize, body: BodyHandle) -> Result<BodyState, Error> {
        self.index.find(&self.parts, env)?.0.slot_map.body_index(body)?;
        Ok(self.bodies(env)?[body.index()])
    }

    /// The state of every body slot of one environment, by [`BodyHandle::index`]. An empty slot is not enabled.
    pub fn bodies(&self, env: usize) -> Result<&[BodyState], Error> {
        let (part, row) = self.index.find(&self.parts, env)?;
        let slots = part.slot_map.bodies.len();
        Ok(&part.bodies[row * slots..][..slots])
    }

    /// An environment's status: its step count, any fault, and the contact slots that it uses.
    pub fn status(&self, env: usize) -> Result<Status, Error> {
        let (part, row) = self.index.find(&self.parts, env)?;
        Ok(part.statuses[row].into())
    }

    /// The frozen environments among those read, each with its reason.
    pub fn faults(&self) -> impl Iterator<Item = (usize, Fault)> {
        self.envs().iter().filter_map(|&env| Some((env, self.status(env).ok()?.fault?)))
    }
}

/// An axis-aligned bounding box in the world. An endless side, as of a plane, is infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

/// One group's part of [`Bounds`].
#[derive(Clone, Debug)]
pub struct GroupBounds {
    pub scene: Arc<Scene>,
    pub slot_map: Arc<SlotMap>,
    pub boxes: Vec<Aabb>,
}

/// The bounding box of every collider, copied to the host. A box is tight, unless a mesh, a height field or a compound
/// is turned.
#[derive(Clone, Debug)]
pub struct Bounds {
    pub(crate) index: Index,
    pub(crate) parts: Vec<(usize, GroupBounds)>,
}

impl Bounds {
    /// The box around one collider in one environment.
    pub fn collider(&self, env: usize, collider: ColliderHandle) -> Result<Aabb, Error> {
        let (part, row) = self.index.find(&self.parts, env)?;
        Ok(part.boxes[row * part.slot_map.colliders.len() + part.slot_map.collider_slot(collider)? as usize])
    }

    /// The box around all of a body's colliders, if it has any.
    pub fn body(&self, env: usize, body: BodyHandle) -> Result<Option<Aabb>, Error> {
        let (part, _) = self.index.find(&self.parts, env)?;
        part.scene.colliders_of(body)?.iter().try_fold(None, |joined: Option<Aabb>, &collider| {
            let next = self.collider(env, collider)?;
            Ok(Some(
                joined.map_or(next, |joined| Aabb { min: joined.min.min(next.min), max: joined.max.max(next.max) }),
            ))
        })
    }
}
