//! The application's command encoder, while calls go into it.

use crate::layout::config::Config;
use crate::runtime::mirror::Mirror;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub const ADVICE: &str = "it is in a recording; make it before Simulation::record or after the submit, or declare \
    what it needs with tumble::Needs";

pub const NO_ROOM_FOR_COLLIDERS: &str = "it is in a recording, with no collider slot free; give Needs::room more \
    colliders. A removed collider's slot is free in the first recording after one that takes a step";
pub const NO_ROOM_FOR_SHAPES: &str = "it is in a recording, with no room for another hull, compound, mesh or height \
    field; add a clone of a declared one, or declare one as large and give Needs::room more colliders";

/// Why a recording cannot go from one configuration to another.
pub fn advice(old: &Config, new: &Config) -> &'static str {
    if new.body_slots != old.body_slots {
        "it is in a recording, with no body slot free; give Needs::room more bodies"
    } else if new.collider_slots != old.collider_slots {
        NO_ROOM_FOR_COLLIDERS
    } else if new.joint_slots != old.joint_slots {
        "it is in a recording, with no joint slot free; give Needs::room more joints"
    } else if new.features != old.features {
        "it is in a recording, and needs code that the step lacks; declare a prefab that has the same shapes, joints and \
        options with tumble::Needs, or Needs::setters"
    } else {
        ADVICE
    }
}

/// What a group goes back to if the application drops the encoder of a recording.
pub struct Checkpoint {
    pub steps: u64,
    pub stamps: u32,
    pub mirror: Mirror,
}

/// The application's encoder, which every group can reach.
#[derive(Clone)]
pub struct Lent(Arc<Mutex<wgpu::CommandEncoder>>);

impl Lent {
    pub fn new(encoder: wgpu::CommandEncoder) -> Self {
        Self(Arc::new(Mutex::new(encoder)))
    }

    pub fn encoder(&self) -> MutexGuard<'_, wgpu::CommandEncoder> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
