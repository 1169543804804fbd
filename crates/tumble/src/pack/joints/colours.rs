//! Greedy graph colouring: sorts free-form joints into the colours of `shaders/joints/colours.wgsl`.

use std::collections::HashMap;

/// Each colour costs the wide schedule a dispatch a sweep. Beyond this many, one last colour takes all the other
/// joints.
pub const MOST_COLOURS: usize = 12;

/// Something that only one run of a colour may move: a body, or a whole tree by its base if that floats, and otherwise
/// by its first link.
pub type Key = u32;

/// Joint slots that one invocation solves in turn, with their keys.
pub struct Run {
    pub slots: Vec<u32>,
    keys: Vec<Key>,
}

/// Sorts joints into runs, and the runs into colours. Each joint's slot comes with the keys of what it moves.
pub fn arrange(joints: impl Iterator<Item = (u32, Vec<Key>)>) -> Vec<Vec<Run>> {
    let (mut runs, mut known) = (Vec::<Run>::new(), HashMap::new());
    for (slot, mut keys) in joints {
        keys.sort_unstable();
        keys.dedup();
        // Joints between the same things could never be in one colour, so they lose nothing by sharing a run.
        let place = if keys.is_empty() { runs.len() } else { *known.entry(keys.clone()).or_insert(runs.len()) };
        match runs.get_mut(place) {
            Some(run) => run.slots.push(slot),
            None => runs.push(Run { slots: vec![slot], keys }),
        }
    }
    let mut colours = Vec::from_iter((0..=MOST_COLOURS).map(|_| Vec::new()));
    let mut taken = HashMap::<Key, u32>::new();
    for run in runs {
        let busy = run.keys.iter().fold(0, |busy, key| busy | taken.get(key).unwrap_or(&0));
        let colour = (busy.trailing_ones() as usize).min(MOST_COLOURS);
        run.keys.iter().for_each(|&key| *taken.entry(key).or_default() |= 1 << colour);
        colours[colour].push(run);
    }
    colours[MOST_COLOURS] = merge_connected(std::mem::take(&mut colours[MOST_COLOURS]));
    colours.retain(|colour| !colour.is_empty());
    colours
}

/// Joins the runs that share a key, directly or through others.
fn merge_connected(runs: Vec<Run>) -> Vec<Run> {
    let mut holders = HashMap::<Key, Vec<usize>>::new();
    for (place, run) in runs.iter().enumerate() {
        run.keys.iter().for_each(|&key| holders.entry(key).or_default().push(place));
    }
    let mut rest = Vec::from_iter(runs.into_iter().map(Some));
    let mut merged = Vec::new();
    for first in 0..rest.len() {
        let (mut whole, mut waiting) = (Run { slots: Vec::new(), keys: Vec::new() }, vec![first]);
        while let Some(place) = waiting.pop() {
            let Some(run) = rest[place].take() else { continue };
            waiting.extend(run.keys.iter().filter_map(|key| holders.remove(key)).flatten());
            whole.slots.extend(run.slots);
        }
        whole.slots.sort_unstable();
        merged.extend((!whole.slots.is_empty()).then_some(whole));
    }
    merged
}
