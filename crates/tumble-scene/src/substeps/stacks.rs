//! What the bodies that start on top of each other need.
//!
//! A stack buckles when the moment of its leaning weight exceeds that of its contacts' springs. Dunkerley's formula adds up
//! the levels: each counts by the weight above it, times that weight's height, times the level's compliance to tilting.

use super::parts::{Part, Parts};
use super::{Cause, Demand};
use glam::{Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

/// Substeps a second, for the square root of that sum. Columns of cubes begin to fall at about half of it.
const BUCKLING_PACE: f32 = 2.2;
/// The same for the square root of a load over the mass and the thickness that bear it. The dent is then about a fifth
/// of that thickness, until the contact has taken up its sag.
const DENTING_PACE: f32 = 5.0;
/// The same for a load over the weight of what bears it, times the square root of gravity over that body's thickness. When the
/// load is taken away at once, one substep's sweeps cannot take back all the impulses under it, and the rest throws the
/// body up. It then rises by under 0.5% of its thickness. What lies on the ground has only one contact to take back.
const RELIEVING_PACE: f32 = 3.0;
/// Any scene's bodies may be stacked later: so many levels, each with the pace for buckling. The higher column is rarer,
/// and gets less to spare.
const LIKELY_COLUMN: (usize, f32) = (4, BUCKLING_PACE);
const HIGHEST_COLUMN: (usize, f32) = (10, 1.45);
/// Of a body's height: how far above its support it may start, or how deep in it.
const RESTING_GAP: f32 = 0.25;
/// A body that starts up to this many of its heights above another, and covers this share of it, will land on it squarely.
const DROPPING_GAP: f32 = 3.0;
const SQUARE_SHARE: f32 = 0.7;
/// The search for what a body rests on stops after this many others, since thousands may start at one place.
const MOST_LOOKED_AT: usize = 64;
/// A tray has room for at least this many of its parts.
const TRAY_AREA: f32 = 4.0;

/// What presses on a part, with its own weight.
#[derive(Clone, Copy, Default)]
struct Burden {
    weight: f32,
    /// That weight times the height of its centre above the part's base.
    moment: f32,
    /// Dunkerley's sum, for the worst way up from here.
    slenderness: f32,
}

fn height(part: &Part) -> f32 {
    part.high.y - part.low.y
}

/// The corners of the rectangle in which one part rests on another, if it does.
fn footprint(upper: &Part, lower: &Part, reach: f32) -> Option<[Vec2; 2]> {
    let (low, high) = (upper.low.xz().max(lower.low.xz()), upper.high.xz().min(lower.high.xz()));
    let gap = RESTING_GAP * height(upper).min(height(lower));
    let floor = if lower.is_hollow { lower.low.y } else { lower.high.y - gap };
    let rests = upper.low.y > floor && upper.low.y <= lower.high.y + reach;
    // Flush neighbours overlap by a rounding.
    let least = 0.02 * (upper.high - upper.low).xz().min((lower.high - lower.low).xz());
    (rests && (high - low).cmpgt(least).all()).then_some([low, high])
}

/// Finds the parts near a place. Each lies in a grid whose cells are at least as large as it, a power of two along each axis.
struct Grids<'a> {
    parts: &'a [&'a Part],
    /// Each grid's powers, and the corners of the box around its parts.
    levels: Vec<([i32; 3], [Vec3; 2])>,
    cells: FxHashMap<([i32; 3], [i32; 3]), Vec<usize>>,
}

impl<'a> Grids<'a> {
    fn cells(level: [i32; 3], low: Vec3, high: Vec3) -> impl Iterator<Item = [i32; 3]> {
        let side = Vec3::from(level.map(|power| 2f32.powi(power)));
        let [low, high] = [low, high].map(|corner| (corner / side).floor().as_ivec3());
        (low.y..=high.y).flat_map(move |y| (low.x..=high.x).flat_map(move |x| (low.z..=high.z).map(move |z| [x, y, z])))
    }

    fn new(parts: &'a [&'a Part]) -> Self {
        let mut grids = Self { parts, levels: Vec::new(), cells: FxHashMap::default() };
        for (index, part) in parts.iter().enumerate() {
            let size = part.high - part.low;
            let width = size.x.max(size.z);
            let level = [width, size.y, width].map(|side| side.log2().ceil() as i32);
            match grids.levels.iter_mut().find(|own| own.0 == level) {
                Some((_, [low, high])) => (*low, *high) = (low.min(part.low), high.max(part.high)),
                None => grids.levels.push((level, [part.low, part.high])),
            }
            Self::cells(level, part.low, part.high)
                .for_each(|cell| grids.cells.entry((level, cell)).or_default().push(index));
        }
        grids
    }

    fn supports(&self, upper: &Part) -> Vec<(usize, [Vec2; 2])> {
        let resting = self.below(upper, RESTING_GAP * height(upper));
        if !resting.is_empty() || !upper.joined.is_empty() || !upper.is_flat || !upper.is_upright {
            return resting;
        }
        let top = |&(lower, _): &(usize, [Vec2; 2])| self.parts[lower].high.y;
        let first =
            self.below(upper, DROPPING_GAP * height(upper)).into_iter().max_by(|a, b| top(a).total_cmp(&top(b)));
        let is_square = |&(lower, own): &(usize, [Vec2; 2])| {
            let lower: &Part = self.parts[lower];
            lower.is_flat && lower.is_upright && area(own) > SQUARE_SHARE * base_area(upper).max(base_area(lower))
        };
        Vec::from_iter(first.filter(is_square))
    }

    /// The parts whose tops are at most so far under it, and that it collides with.
    fn below(&self, upper: &Part, reach: f32) -> Vec<(usize, [Vec2; 2])> {
        let (low, high) = (upper.low.with_y(upper.low.y - reach), upper.high.with_y(upper.low.y));
        let mut near = Vec::new();
        for &(level, _) in self.levels.iter().filter(|(_, all)| all[0].cmple(high).all() && all[1].cmpge(low).all()) {
            let lists = Self::cells(level, low, high)
                .take(4 * MOST_LOOKED_AT)
                .filter_map(|cell| self.cells.get(&(level, cell)));
            near.extend(lists.flatten().take(MOST_LOOKED_AT));
        }
        near.sort_unstable();
        near.dedup();
        near.retain(|&lower: &usize| !upper.joined.contains(&self.parts[lower].handle));
        near.into_iter().filter_map(|lower| Some((lower, footprint(upper, self.parts[lower], reach)?))).collect()
    }
}

/// Half of a footprint's narrower side.
fn half_width([low, high]: [Vec2; 2], planar: bool) -> f32 {
    0.5 * if planar { high.x - low.x } else { (high - low).min_element() }
}

fn denting(weight: f32, mass: f32, thickness: f32) -> f32 {
    DENTING_PACE * (weight / (mass * thickness)).sqrt()
}

fn area([low, high]: [Vec2; 2]) -> f32 {
    (high - low).element_product()
}

fn base_area(part: &Part) -> f32 {
    (part.high - part.low).xz().element_product()
}

/// The tray on which a part that starts in the air will land. `widest` is in falling order of area.
fn landing(part: &Part, widest: &[usize], parts: &[&Part]) -> Option<usize> {
    let is_under = |tray: &Part| {
        let is_inside = part.center.xz().cmpgt(tray.low.xz()).all() && part.center.xz().cmplt(tray.high.xz()).all();
        is_inside && tray.high.y < part.low.y
    };
    widest
        .iter()
        .copied()
        .take_while(|&own| base_area(parts[own]) > TRAY_AREA * base_area(part))
        .filter(|&own| is_under(parts[own]))
        .max_by(|&a, &b| parts[a].high.y.total_cmp(&parts[b].high.y))
}

fn as_they_start(parts: &[&Part], planar: bool, demands: &mut Vec<Demand>) {
    let (grids, mut burdens) = (Grids::new(parts), vec![Burden::default(); parts.len()]);
    let mut downward = Vec::from_iter(0..parts.len());
    downward.sort_by(|&a, &b| parts[b].low.y.total_cmp(&parts[a].low.y));
    let mut widest = downward.clone();
    widest.sort_by(|&a, &b| base_area(parts[b]).total_cmp(&base_area(parts[a])));
    widest.truncate(MOST_LOOKED_AT);
    for index in downward {
        let (part, mut burden) = (parts[index], burdens[index]);
        let carried = burden.weight;
        burden.weight += part.mass * part.gravity;
        burden.moment += part.mass * part.gravity * (part.center.y - part.low.y);
        let supports = grids.supports(part);
        let whole = supports.iter().map(|&(_, own)| own).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let stiffness: f32 = supports.iter().map(|&(lower, _)| 1.0 / (1.0 / part.mass + 1.0 / parts[lower].mass)).sum();
        if part.is_flat && part.is_upright {
            // A contact with what cannot move has twice the frequency.
            let stiffness = if supports.is_empty() { 4.0 * part.mass } else { stiffness };
            // A body that overhangs its supports that far falls at any stiffness.
            let own = half_width([part.low.xz(), part.high.xz()], planar);
            let width = whole.map_or(own, |whole| half_width(whole, planar).max(0.25 * own));
            burden.slenderness += burden.moment / (stiffness * width * width);
        } else {
            (burden.moment, burden.slenderness) = (0.0, 0.0);
        }
        if carried > 0.0 {
            demands.push(Demand { rate: BUCKLING_PACE * burden.slenderness.sqrt(), cause: Cause::Stack(part.handle) });
            let load = carried / supports.len().max(1) as f32;
            let is_raised = !supports.is_empty() && part.gravity > 0.0;
            let relieving = if is_raised { load / part.mass / (part.gravity * height(part)).sqrt() } else { 0.0 };
            let rate = denting(load, part.mass, height(part)).max(RELIEVING_PACE * relieving);
            demands.push(Demand { rate, cause: Cause::Load(part.handle) });
        }
        if supports.is_empty()
            && let Some(tray) = landing(part, &widest, parts)
        {
            burdens[tray].weight += burden.weight;
        }
        let total: f32 = supports.iter().map(|&(_, own)| area(own)).sum();
        for &(lower, own) in &supports {
            let (share, below) = (area(own) / total, &mut burdens[lower]);
            below.weight += share * burden.weight;
            let rise = (part.low.y - parts[lower].low.y).min(height(parts[lower]));
            below.moment += share * (burden.moment + burden.weight * rise);
            below.slenderness = below.slenderness.max(burden.slenderness);
        }
    }
}

/// A column of a part's like, lying on their widest faces. It is as high as there are parts of about that size.
fn as_they_may_be(parts: &[&Part], planar: bool, demands: &mut Vec<Demand>) {
    let mut flat = Vec::from_iter(parts.iter().filter(|part| part.is_flat).map(|part| {
        let mut sides = if planar { [part.half.x, part.half.y, f32::MAX] } else { part.half.to_array() };
        sides.sort_by(f32::total_cmp);
        (part, 2.0 * sides[0], sides[1])
    }));
    flat.sort_by(|a, b| a.1.total_cmp(&b.1));
    for (index, &(part, thickness, width)) in flat.iter().enumerate() {
        let alike = |most| flat[index..].iter().take(most).filter(|other| other.1 <= 2.0 * thickness).count() as f32;
        let buckling = |(most, pace): (usize, f32)| {
            pace * (alike(most).powi(3) / 3.0 * part.gravity * thickness / (width * width)).sqrt()
        };
        let levels = alike(LIKELY_COLUMN.0);
        let denting = denting((levels - 1.0) * part.gravity, 1.0, thickness);
        let rate = buckling(LIKELY_COLUMN).max(buckling(HIGHEST_COLUMN)).max(denting);
        demands.extend((levels > 1.0).then_some(Demand { rate, cause: Cause::Size(part.handle) }));
    }
}

pub fn demands(parts: &Parts) -> Vec<Demand> {
    let (solid, mut demands) = (Vec::from_iter(parts.all.iter().filter(|part| part.is_solid())), Vec::new());
    as_they_start(&solid, parts.planar, &mut demands);
    as_they_may_be(&solid, parts.planar, &mut demands);
    demands
}
