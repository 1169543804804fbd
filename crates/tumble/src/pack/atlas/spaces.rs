//! The quads of shapes that were added while running and are gone again. Later shapes take them, so that a game can
//! spawn new hulls for ever without replacing the atlas.

use super::Entry;
use std::collections::HashMap;
use std::ops::Range;

#[derive(Clone, Default)]
pub struct Spaces {
    /// What was added at once, with those of its entries that are left.
    blocks: Vec<(Range<usize>, Vec<usize>)>,
    /// Blocks that queued steps may still read, each with the step count at which it was given up.
    given_up: Vec<(Range<usize>, u64)>,
    /// In rising order, and with no two adjacent.
    free: Vec<Range<usize>>,
}

impl Spaces {
    pub fn note(&mut self, quads: Range<usize>, entries: &HashMap<usize, Entry>) {
        self.blocks.push((quads, entries.keys().copied().collect()));
    }

    /// Forgets the shapes that only the atlas holds. `unsettled` has the steps that have been queued, and may yet be run or
    /// replayed.
    pub fn reclaim(&mut self, entries: &mut HashMap<usize, Entry>, unsettled: Range<u64>) {
        // A compound lets go of its parts only when it is forgotten itself.
        let mut goes_on = true;
        while std::mem::take(&mut goes_on) {
            for (_, identities) in &mut self.blocks {
                identities.retain(|own| {
                    if entries.get(own).is_some_and(|entry| entry.source.is_unshared()) {
                        goes_on |= entries.remove(own).is_some();
                    }
                    entries.contains_key(own)
                });
            }
        }
        self.given_up.extend(self.blocks.extract_if(.., |own| own.1.is_empty()).map(|own| (own.0, unsettled.end)));
        self.free.extend(self.given_up.extract_if(.., |own| own.1 < unsettled.start).map(|own| own.0));
        self.free.sort_by_key(|own| own.start);
        self.free.dedup_by(|next, last| (last.end == next.start).then(|| last.end = next.end).is_some());
    }

    /// Returns the first of so many free quads in a row, which are then taken.
    pub fn take(&mut self, quads: usize) -> Option<usize> {
        let space = self.free.iter_mut().find(|own| own.len() >= quads)?;
        space.start += quads;
        let first = space.start - quads;
        self.free.retain(|own| !own.is_empty());
        Some(first)
    }
}
