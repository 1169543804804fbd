//! The scenes that undo and redo go back and forth between.

use std::collections::VecDeque;
use tumble::Scene;

const MOST_UNDONE: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Back,
    Forth,
}

/// Scenes share their meshes and textures, so keeping whole ones costs little. Each has a number of its own.
#[derive(Default)]
pub struct History {
    /// Back and forth, each with the nearest scene last.
    scenes: [VecDeque<(u64, Scene)>; 2],
    /// The present scene's.
    pub number: u64,
    highest: u64,
    saved: u64,
    /// Whether further edits are undone along with the last, as those of one drag are.
    pub is_open: bool,
}

impl History {
    /// Notes that a scene has been edited.
    pub fn record(&mut self, before: Scene) {
        let [back, forth] = &mut self.scenes;
        back.extend((!self.is_open).then_some((self.number, before)));
        back.drain(..back.len().saturating_sub(MOST_UNDONE));
        forth.clear();
        self.highest += 1;
        (self.number, self.is_open) = (self.highest, true);
    }

    pub fn nearest(&self, way: Way) -> Option<&Scene> {
        self.scenes[way as usize].back().map(|(_, scene)| scene)
    }

    /// Notes that the nearest scene has taken the place of this one.
    pub fn go(&mut self, way: Way, left: Scene) {
        let Some((number, _)) = self.scenes[way as usize].pop_back() else { return };
        self.scenes[1 - way as usize].push_back((self.number, left));
        (self.number, self.is_open) = (number, false);
    }

    pub fn mark_saved(&mut self) {
        self.saved = self.number;
    }

    pub fn is_saved(&self) -> bool {
        self.saved == self.number
    }
}
