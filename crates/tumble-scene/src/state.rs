use crate::{Body, BodyKind};
use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

const ENABLED: u32 = 4;
const KIND_BITS: u32 = 3;
const ASLEEP: u32 = 8;
const MERGED: u32 = 16;

/// The pose and velocity of a body's own frame, in world axes. Its 64 bytes are laid out as on the GPU.
///
/// The default is at rest at the origin. To write a state is to write these four fields; the kind, and whether the
/// body is enabled, asleep or merged, are only reported.
///
/// ```
/// use tumble_scene::{BodyState, glam::Vec3};
///
/// let later = BodyState::default().position(2. * Vec3::X);
/// assert_eq!(BodyState::default().interpolate(&later, 0.5).position, Vec3::X);
/// ```
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub struct BodyState {
    /// Where the frame's origin is.
    pub position: Vec3,
    flags: u32,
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
    /// The state that a body starts in.
    pub fn of(body: &Body) -> Self {
        let Body { position, rotation, linear_velocity, angular_velocity, .. } = *body;
        let flags = body.kind as u32 | if body.enabled { ENABLED } else { 0 };
        Self { position, flags, rotation, linear_velocity, angular_velocity, ..Self::zeroed() }
    }

    /// What moves the body.
    pub fn kind(&self) -> BodyKind {
        match self.flags & KIND_BITS {
            0 => BodyKind::Fixed,
            1 => BodyKind::Kinematic,
            _ => BodyKind::Dynamic,
        }
    }

    /// Whether the body takes part. An empty slot does not.
    pub fn is_enabled(&self) -> bool {
        self.flags & ENABLED != 0
    }

    /// Whether the body sleeps, alone or with its group.
    pub fn is_asleep(&self) -> bool {
        self.flags & ASLEEP != 0
    }

    /// Whether it is one rigid body with others, or carries some.
    pub fn is_merged(&self) -> bool {
        self.flags & MERGED != 0
    }

    setters! {
        /// Sets the position.
        position: Vec3,
        /// Sets the rotation.
        rotation: Quat,
        /// Sets the velocity of the frame's origin.
        linear_velocity: Vec3,
        /// Sets the spin.
        angular_velocity: Vec3,
    }

    /// A share of the way from this state to a later one, turning the shorter way. The flags are the later one's.
    #[must_use]
    pub fn interpolate(self, later: &Self, share: f32) -> Self {
        Self {
            position: self.position.lerp(later.position, share),
            rotation: self.rotation.lerp(later.rotation, share),
            linear_velocity: self.linear_velocity.lerp(later.linear_velocity, share),
            angular_velocity: self.angular_velocity.lerp(later.angular_velocity, share),
            ..*later
        }
    }

    /// This state with the pose and velocity of another.
    #[doc(hidden)]
    pub fn moved_to(&self, other: &Self) -> Self {
        Self { flags: self.flags, ..*other }
    }
}

impl Default for BodyState {
    fn default() -> Self {
        Self { rotation: Quat::IDENTITY, ..Self::zeroed() }
    }
}

impl std::fmt::Debug for BodyState {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("BodyState")
            .field("position", &self.position)
            .field("rotation", &self.rotation)
            .field("linear_velocity", &self.linear_velocity)
            .field("angular_velocity", &self.angular_velocity)
            .finish_non_exhaustive()
    }
}
