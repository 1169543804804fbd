//! What the bodies that start on top of each other need.
//!
//! A stack buckles when the moment of its leaning weight exceeds that of its contacts' springs. Dunkerley's formula adds up
//! the levels: each counts by the weight above it, times that weight's height, times the level's compliance to tilting.

use super::grids::Grids;
use super::parts::{Change, Part, Parts, rank};
use super::supports::{self, DROPPING_GAP, Footprint, TRAY_AREA, area};
use super::{Cause, Demand};
use glam::Vec3Swizzles;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// Substeps a second, for the square root of that sum. Columns of cubes begin to fall at about half of it.
pub const BUCKLING_PACE: f32 = 2.2;
/// The same for the square root of a load over the mass and the thickness that bear it. The dent is then about a fifth
/// of that thickness, until the contact has taken up its sag.
const DENTING_PACE: f32 = 5.0;
/// The same for a load over the weight of what bears it, times the square root of gravity over that body's thickness. When the
/// load is taken away at once, one substep's sweeps cannot take back all the impulses under it, and the rest throws the
/// body up. It then rises by under 0.5% of its thickness. What lies on the ground has only one contact to take back.
const RELIEVING_PACE: f32 = 3.0;
/// Only so many of the widest parts count as trays.
const MOST_TRAYS: usize = 64;

/// What presses on a part, with its own weight.
#[derive(Clone, Copy, Default)]
struct Burden {
    weight: f32,
    /// That weight times the height of its centre above the part's base.
    moment: f32,
    /// Dunkerley's sum, for the worst way up from here.
    slenderness: f32,
}

/// A part's place in its stack.
#[derive(Clone, Default)]
struct Level {
    /// Its supports, or else the tray that it will land on.
    bearers: Vec<usize>,
    has_supports: bool,
    /// The stiffness against tilting of the contacts under it, over the square of the substep rate.
    stiffness: f32,
    /// The parts that it bears, in rising order. One that rests on it has the share of its burden that comes here.
    riders: Vec<(usize, Option<f32>)>,
    burden: Burden,
}

#[derive(Default)]
pub struct Stacks {
    grids: Grids,
    levels: Vec<Level>,
    /// The solid parts, the widest first.
    by_area: BTreeSet<Width>,
}

/// The bits of a part's base area, which sort as it does; the rank of its base's height; and its index.
type Width = (Reverse<u32>, Reverse<i32>, usize);

/// Half of a footprint's narrower side.
fn half_width([low, high]: Footprint, planar: bool) -> f32 {
    0.5 * if planar { high.x - low.x } else { (high - low).min_element() }
}

pub fn denting(weight: f32, mass: f32, thickness: f32) -> f32 {
    DENTING_PACE * (weight / (mass * thickness)).sqrt()
}

fn tilting_stiffness(part: &Part, supports: &[(usize, Footprint)], parts: &Parts) -> f32 {
    let own = half_width([part.low.xz(), part.high.xz()], parts.planar);
    let Some(whole) = supports.iter().map(|&(_, own)| own).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]) else {
        // A contact with what cannot move has twice the frequency.
        return 4.0 * part.mass * own * own;
    };
    // A body that overhangs its supports that far falls at any stiffness.
    let width = half_width(whole, parts.planar).max(0.25 * own);
    let mass: f32 = supports.iter().map(|&(lower, _)| 1.0 / (1.0 / part.mass + 1.0 / parts[lower].mass)).sum();
    mass * width * width
}

impl Stacks {
    /// Takes up the changes, and returns the demands of the parts whose burdens they reach.
    pub fn follow(&mut self, parts: &Parts, changes: &[Change]) -> Vec<Demand> {
        let (had_parts, old_trays) = (!self.by_area.is_empty(), self.trays());
        let key = |part: &Part| (Reverse(part.base_area().to_bits()), Reverse(rank(part.low.y)), part.handle.index());
        // The parts that have come, gone or changed, or have joined or left a crowd.
        let mut unsure = Vec::from_iter(changes.iter().map(|own| own.index));
        self.levels.resize(parts.slot_count(), Level::default());
        let olds = || changes.iter().filter_map(|own| own.old.as_ref()).filter(|own| own.is_solid());
        for old in olds() {
            self.by_area.remove(&key(old));
            unsure.extend(self.grids.remove(old.handle.index()));
        }
        for new in changes.iter().filter_map(|own| parts.solid(own.index)) {
            self.by_area.insert(key(new));
            unsure.extend(self.grids.insert(new.handle.index(), new.bounds()));
        }
        let trays = self.trays();
        if had_parts {
            unsure.sort_unstable();
            unsure.dedup();
            let moved = olds().chain(unsure.iter().filter_map(|&own| parts.solid(own)));
            let above = Vec::from_iter(moved.flat_map(|own| self.grids.above(own.bounds(), DROPPING_GAP)));
            unsure.extend(above);
            let differs =
                |tray: usize, others: &[usize]| !others.contains(&tray) || changes.iter().any(|own| own.index == tray);
            for &gone in old_trays.iter().filter(|&&own| differs(own, &trays)) {
                unsure.extend(self.levels[gone].riders.iter().map(|own| own.0));
            }
            for &new in trays.iter().filter(|&&own| differs(own, &old_trays)) {
                let over = parts.iter().filter(|own| supports::is_over(own, &parts[new]));
                unsure.extend(over.map(|own| own.handle.index()));
            }
        }
        unsure.sort_unstable();
        unsure.dedup();
        let former = Vec::from_iter(unsure.iter().flat_map(|&own| self.place(own, parts, &trays)));
        self.settle(parts, unsure.into_iter().chain(former))
    }

    fn trays(&self) -> Vec<usize> {
        let area = |own: &Width| f32::from_bits(own.0.0);
        let least = self.by_area.last().map_or(0.0, area);
        self.by_area.iter().take(MOST_TRAYS).take_while(|own| area(own) > TRAY_AREA * least).map(|own| own.2).collect()
    }

    /// Finds what bears a part, and returns what did before.
    fn place(&mut self, index: usize, parts: &Parts, trays: &[usize]) -> Vec<usize> {
        let former = std::mem::take(&mut self.levels[index].bearers);
        former.iter().for_each(|&lower| self.levels[lower].riders.retain(|own| own.0 != index));
        let Some(part) = parts.solid(index) else { return former };
        let supports = supports::of(part, parts, &self.grids);
        let total: f32 = supports.iter().map(|&(_, own)| area(own)).sum();
        let under = trays.iter().copied().filter(|&own| supports.is_empty() && supports::is_over(part, &parts[own]));
        let tray = under.max_by(|&a, &b| parts[a].high.y.total_cmp(&parts[b].high.y));
        let shares = supports.iter().map(|&(lower, own)| (lower, Some(area(own) / total)));
        for (lower, share) in shares.chain(tray.map(|own| (own, None))) {
            let riders = &mut self.levels[lower].riders;
            riders.insert(riders.partition_point(|own| own.0 < index), (index, share));
            self.levels[index].bearers.push(lower);
        }
        let level = &mut self.levels[index];
        (level.has_supports, level.stiffness) = (!supports.is_empty(), tilting_stiffness(part, &supports, parts));
        former
    }

    /// Works out the burdens of some parts and of all that is under them, from the top down.
    fn settle(&mut self, parts: &Parts, from: impl Iterator<Item = usize>) -> Vec<Demand> {
        let turn = |index| Some((rank(-parts.solid(index)?.low.y), index));
        let (mut waiting, mut demands) = (BTreeSet::from_iter(from.filter_map(turn)), Vec::new());
        while let Some((_, index)) = waiting.pop_first() {
            let (part, level, mut burden) = (&parts[index], &self.levels[index], self.carried(index, parts));
            let carried = burden.weight;
            burden.weight += part.mass * part.gravity;
            burden.moment += part.mass * part.gravity * (part.center.y - part.low.y);
            if part.is_flat && part.is_upright {
                burden.slenderness += burden.moment / level.stiffness;
            } else {
                (burden.moment, burden.slenderness) = (0.0, 0.0);
            }
            if carried > 0.0 {
                let (load, height) = (carried / level.bearers.len().max(1) as f32, part.height());
                let is_raised = level.has_supports && part.gravity > 0.0;
                let relieving = if is_raised { load / part.mass / (part.gravity * height).sqrt() } else { 0.0 };
                let rate = denting(load, part.mass, height).max(RELIEVING_PACE * relieving);
                demands.extend([
                    Demand { rate: BUCKLING_PACE * burden.slenderness.sqrt(), cause: Cause::Stack(part.handle) },
                    Demand { rate, cause: Cause::Load(part.handle) },
                ]);
            }
            waiting.extend(level.bearers.iter().copied().filter_map(turn));
            self.levels[index].burden = burden;
        }
        demands
    }

    /// What its riders put on a part.
    fn carried(&self, index: usize, parts: &Parts) -> Burden {
        let (part, mut sum) = (&parts[index], Burden::default());
        for &(rider, share) in &self.levels[index].riders {
            let above = self.levels[rider].burden;
            sum.weight += share.unwrap_or(1.0) * above.weight;
            if let Some(share) = share {
                let rise = (parts[rider].low.y - part.low.y).min(part.height());
                sum.moment += share * (above.moment + above.weight * rise);
                sum.slenderness = sum.slenderness.max(above.slenderness);
            }
        }
        sum
    }
}
