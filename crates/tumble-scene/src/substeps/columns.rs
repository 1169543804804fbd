//! What bodies need so that they can be stacked later: a column of a part's like, lying on their widest faces. It is as high
//! as there are parts of about that size.

use super::parts::{Change, Part, Parts, rank};
use super::stacks::{BUCKLING_PACE, denting};
use super::{Cause, Demand};
use std::collections::BTreeSet;

/// So many levels, each with the pace for buckling. The higher column is rarer, and gets less to spare.
const LIKELY_COLUMN: (usize, f32) = (4, BUCKLING_PACE);
const HIGHEST_COLUMN: (usize, f32) = (10, 1.45);

/// The rank of a part's thickness, and its index.
type Key = (i32, usize);

/// The solid parts that have a flat face, the thinnest first.
#[derive(Default)]
pub struct Columns(BTreeSet<Key>);

/// Its thickness, and half of the next larger side.
fn sides(part: &Part, planar: bool) -> (f32, f32) {
    let mut halves = if planar { [part.half.x, part.half.y, f32::MAX] } else { part.half.to_array() };
    halves.sort_by(f32::total_cmp);
    (2.0 * halves[0], halves[1])
}

impl Columns {
    /// Takes up the changes, and returns the demands of the columns that the new parts may be in.
    pub fn follow(&mut self, parts: &Parts, changes: &[Change]) -> Vec<Demand> {
        let key = |part: Option<&Part>| {
            let flat = part.filter(|own| own.is_solid() && own.is_flat)?;
            Some((rank(sides(flat, parts.planar).0), flat.handle.index()))
        };
        changes.iter().filter_map(|own| key(own.old.as_ref())).for_each(|old| _ = self.0.remove(&old));
        let mut bases = BTreeSet::from_iter(changes.iter().filter_map(|own| key(parts.get(own.index))));
        let had_others = !self.0.is_empty();
        self.0.extend(&bases);
        for new in if had_others { bases.clone() } else { BTreeSet::new() } {
            bases.extend(self.0.range(..new).rev().take(HIGHEST_COLUMN.0 - 1));
        }
        bases.into_iter().filter_map(|base| self.demand(parts, base)).collect()
    }

    fn demand(&self, parts: &Parts, base: Key) -> Option<Demand> {
        let part = &parts[base.1];
        let (thickness, width) = sides(part, parts.planar);
        let alike =
            self.0.range(base..).take(HIGHEST_COLUMN.0).take_while(|own| own.0 <= rank(2.0 * thickness)).count();
        let buckling = |(most, pace): (usize, f32)| {
            pace * ((alike.min(most) as f32).powi(3) / 3.0 * part.gravity * thickness / (width * width)).sqrt()
        };
        let denting = denting((alike.min(LIKELY_COLUMN.0) as f32 - 1.0) * part.gravity, 1.0, thickness);
        let rate = buckling(LIKELY_COLUMN).max(buckling(HIGHEST_COLUMN)).max(denting);
        (alike > 1).then_some(Demand { rate, cause: Cause::Size(part.handle) })
    }
}
