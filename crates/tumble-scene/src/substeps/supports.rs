//! What a part rests on as it starts, or will land on.

use super::grids::Grids;
use super::parts::{Part, Parts};
use glam::{Vec2, Vec3Swizzles};

/// Of a body's height: how far above its support it may start, or how deep in it.
const RESTING_GAP: f32 = 0.25;
/// A body that starts up to this many of its heights above another, and covers this share of it, will land on it squarely.
pub const DROPPING_GAP: f32 = 3.0;
const SQUARE_SHARE: f32 = 0.7;
/// A tray has room for at least this many of its parts.
pub const TRAY_AREA: f32 = 4.0;

/// The corners of the rectangle in which one part rests on another.
pub type Footprint = [Vec2; 2];

pub fn area([low, high]: Footprint) -> f32 {
    (high - low).element_product()
}

fn footprint(upper: &Part, lower: &Part, reach: f32) -> Option<Footprint> {
    let (low, high) = (upper.low.xz().max(lower.low.xz()), upper.high.xz().min(lower.high.xz()));
    let gap = RESTING_GAP * upper.height().min(lower.height());
    let floor = if lower.is_hollow { lower.low.y } else { lower.high.y - gap };
    let rests = upper.low.y > floor && upper.low.y <= lower.high.y + reach;
    // Flush neighbours overlap by a rounding.
    let least = 0.02 * (upper.high - upper.low).xz().min((lower.high - lower.low).xz());
    (rests && (high - low).cmpgt(least).all()).then_some([low, high])
}

/// The parts whose tops are at most so far under it, and that it collides with.
fn below(upper: &Part, reach: f32, parts: &Parts, grids: &Grids) -> Vec<(usize, Footprint)> {
    let near = grids.below(upper.bounds(), reach).into_iter().filter(|&own| !upper.joined.contains(&parts[own].handle));
    near.filter_map(|lower| Some((lower, footprint(upper, &parts[lower], reach)?))).collect()
}

/// Each support's base is lower than the part's own.
pub fn of(upper: &Part, parts: &Parts, grids: &Grids) -> Vec<(usize, Footprint)> {
    if grids.is_in_crowd(upper.handle.index()) {
        return Vec::new();
    }
    let resting = below(upper, RESTING_GAP * upper.height(), parts, grids);
    if !resting.is_empty() || !upper.joined.is_empty() || !upper.is_flat || !upper.is_upright {
        return resting;
    }
    let top = |&(lower, _): &(usize, Footprint)| parts[lower].high.y;
    let beneath = below(upper, DROPPING_GAP * upper.height(), parts, grids);
    let is_square = |&(lower, own): &(usize, Footprint)| {
        let lower = &parts[lower];
        lower.is_flat && lower.is_upright && area(own) > SQUARE_SHARE * upper.base_area().max(lower.base_area())
    };
    Vec::from_iter(beneath.into_iter().max_by(|a, b| top(a).total_cmp(&top(b))).filter(is_square))
}

/// Whether a part that starts in the air could land on another, as on a tray.
pub fn is_over(part: &Part, tray: &Part) -> bool {
    let is_inside = part.center.xz().cmpgt(tray.low.xz()).all() && part.center.xz().cmplt(tray.high.xz()).all();
    is_inside && tray.high.y < part.low.y && tray.base_area() > TRAY_AREA * part.base_area()
}
