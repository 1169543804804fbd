//! Joins pieces that are nearly convex together. A cut runs through all of a piece, even where it need not.

use super::envelope::Envelope;
use super::piece::Piece;
use super::space::Space;

/// The hull of two pieces may exceed their own by a skin this thick, as a share of the least depth. More would raise
/// flat floors, and overlap other pieces.
const SKIN: f64 = 0.2;
/// How many lines between two pieces are tried, before the dearer test of their hull.
const LINES: usize = 8;
/// The pairs that may be tried for each piece. In a tangle all pieces touch, and trying every pair would take minutes.
const TRIES: usize = 32;
/// A search for an intrusion counts as this many tries.
const SEARCH: usize = 16;

pub fn merge(pieces: &mut Vec<Piece>, space: &Space) {
    // No two of the pieces before `next` can be joined.
    let (mut next, mut tries) = (1, TRIES * pieces.len());
    while next < pieces.len() {
        let partner = |other: usize| Some((other, joined(&pieces[other], &pieces[next], &mut tries, space)?));
        match (0..next).rev().find_map(partner) {
            Some((other, both)) => {
                pieces[next] = both;
                pieces.remove(other);
                next -= 1;
            }
            None => next += 1,
        }
    }
}

fn joined(a: &Piece, b: &Piece, tries: &mut usize, space: &Space) -> Option<Piece> {
    let (first, second) = (&a.envelope, &b.envelope);
    let gap = (first.bounds.min - second.bounds.max).max(second.bounds.min - first.bounds.max).max_element();
    if a.intrusion.is_some() || b.intrusion.is_some() || gap > space.least_depth {
        return None;
    }
    *tries = tries.checked_sub(1)?;
    let is_clear = |line: usize| {
        let middle = first.between(second, line);
        space.reach(middle).excess == 0.0 || space.is_inside(middle)
    };
    if !(0..LINES).all(is_clear) {
        return None;
    }
    let both = Envelope::of(first.corners.iter().chain(&second.corners).copied());
    let is_tight = both.volume - first.volume - second.volume <= SKIN * space.least_depth * both.area;
    *tries = tries.saturating_sub(if is_tight { SEARCH } else { 0 });
    is_tight.then(|| a.joined(b, both, space)).filter(|piece| piece.intrusion.is_none())
}
