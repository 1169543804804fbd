//! Storage whose indices survive removals, with keys that notice when they have gone stale.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering};

/// Generations are unique in the process, so one comparison catches a stale key and a key from another scene.
static NEXT_GENERATION: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key {
    pub index: usize,
    generation: u64,
}

impl Key {
    /// Never issued.
    pub const NONE: Self = Self { index: usize::MAX, generation: u64::MAX };
}

#[derive(Clone, Debug)]
pub(crate) struct Slots<T> {
    slots: Vec<Option<(Key, T)>>,
    free: BTreeSet<usize>,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), free: BTreeSet::new() }
    }
}

impl<T> Slots<T> {
    /// Fills the lowest free slot.
    pub fn insert(&mut self, value: T) -> Key {
        let index = self.free.pop_first().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() - 1
        });
        let key = Key { index, generation: NEXT_GENERATION.fetch_add(1, Ordering::Relaxed) };
        self.slots[index] = Some((key, value));
        key
    }

    /// For storage that is empty: has the next insertions go to these rising slots.
    pub fn open_only(&mut self, slots: &[u32]) {
        self.slots.resize_with(slots.last().map_or(0, |&last| last as usize + 1), || None);
        self.free = slots.iter().map(|&slot| slot as usize).collect();
    }

    pub fn open_all(&mut self) {
        self.free = (0..self.slots.len()).filter(|&slot| self.slots[slot].is_none()).collect();
    }

    pub fn remove(&mut self, key: Key) -> Option<T> {
        let (_, value) = self.slots.get_mut(key.index)?.take_if(|(held, _)| *held == key)?;
        self.free.insert(key.index);
        Some(value)
    }

    pub fn get(&self, key: Key) -> Option<&T> {
        let (held, value) = self.slots.get(key.index)?.as_ref()?;
        (*held == key).then_some(value)
    }

    pub fn at(&self, index: usize) -> Option<(Key, &T)> {
        self.slots.get(index)?.as_ref().map(|(key, value)| (*key, value))
    }

    pub fn get_mut(&mut self, key: Key) -> Option<&mut T> {
        let (held, value) = self.slots.get_mut(key.index)?.as_mut()?;
        (*held == key).then_some(value)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.slots.iter_mut().flatten().map(|(_, value)| value)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Key, &T)> {
        self.slots.iter().flatten().map(|(key, value)| (*key, value))
    }
}
