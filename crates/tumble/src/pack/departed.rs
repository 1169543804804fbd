//! The colliders and joints whose slots have gone to others. Unread events name them by a number that no slot has.

use crate::pack::slot_map::{ColliderSlot, JointSlot};
use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

/// An event that stays unread through more removals than this has lost its handles.
const MOST_KEPT: usize = 1 << 16;
const FIRST_NUMBER: u32 = 1 << 31;
/// Numbers are unique in the process, since a snapshot takes events from one simulation to another.
static COUNT: AtomicU32 = AtomicU32::new(0);

#[derive(Clone, Copy, Debug)]
pub enum Tenant {
    Collider(ColliderSlot),
    Joint(JointSlot),
}

#[derive(Debug, Default)]
pub struct Departed(Mutex<VecDeque<(u32, Tenant)>>);

impl Departed {
    /// Returns the number that now stands for it.
    pub fn add(&self, tenant: Tenant) -> u32 {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let number = FIRST_NUMBER + COUNT.fetch_add(1, Ordering::Relaxed) % (FIRST_NUMBER - 1);
        if all.len() == MOST_KEPT {
            all.pop_front();
        }
        all.push_back((number, tenant));
        number
    }

    pub fn all(&self) -> Vec<(u32, Tenant)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).iter().copied().collect()
    }

    /// Takes up one that a snapshot file names. No later one gets its number.
    pub fn restore(&self, number: u32, tenant: Tenant) {
        COUNT.fetch_max(number.saturating_sub(FIRST_NUMBER) + 1, Ordering::Relaxed);
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push_back((number, tenant));
    }

    pub fn get(&self, number: u32) -> Option<Tenant> {
        let all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.iter().rev().find(|own| own.0 == number).map(|own| own.1)
    }
}
