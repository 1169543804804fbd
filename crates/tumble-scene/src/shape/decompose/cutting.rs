//! Chooses where to cut: by the plane that best severs a piece's chords through empty space.
//!
//! The planes come from the surface and not from the axes, so a turned mesh is cut as well as an upright one.

use super::envelope::Envelope;
use super::intrusion::{Chord, Intrusion};
use super::piece::Piece;
use super::plane::{Plane, Triangle, area_of};
use super::samples;
use super::space::{self, Space};
use crate::shape::mesh::MOST_TRIANGLES;
use glam::DVec3;

/// How many chords propose planes.
const PROPOSERS: usize = 32;
/// A cut along a face counts this much more, since it leaves that face exact: a mug's floor stays flat.
const FACE_BONUS: f64 = 1.25;
/// Triangles may be of one face if the cosine between their normals is more: about two degrees.
const PARALLEL: f64 = 0.9994;
/// The most cuts whose hulls are measured. Each must have this share of the best gain.
const FINALISTS: usize = 3;
const RIVAL_GAIN: f64 = 0.7;
/// Cuts face the same way if the cosine between their normals is more.
const ALIKE: f64 = 0.95;
/// Cuts multiply the triangles of a tangle, and must end before they exhaust the memory.
const MOST_FRAGMENTS: usize = 2 * MOST_TRIANGLES;

/// Cuts the worst piece until none intrudes, or there are `most`.
pub fn cut(pieces: &mut Vec<Piece>, most: usize, space: &Space) {
    while pieces.len() < most && pieces.iter().map(|piece| piece.triangles.len()).sum::<usize>() < MOST_FRAGMENTS {
        let excesses = pieces.iter().enumerate().filter_map(|(at, piece)| Some((at, piece.intrusion.as_ref()?.excess)));
        let Some((worst, _)) = excesses.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        let piece = &mut pieces[worst];
        let Some(intrusion) = piece.intrusion.take() else { break };
        let split = |plane: Plane| piece.split(plane, space);
        let across = || Plane::through(intrusion.worst, space::span(&piece.envelope.corners).normalize_or(DVec3::X));
        if let Some([behind, ahead]) = best(piece, &intrusion, space).and_then(split).or_else(|| split(across())) {
            *piece = behind;
            pieces.push(ahead);
        }
    }
}

#[derive(Clone, Copy)]
struct Cut {
    plane: Plane,
    is_face: bool,
}

impl Cut {
    /// The planes of the faces at a chord's ends, the mitre between those. Parallel faces have none, so the
    /// chord is halved instead.
    fn proposed_by(chord: &Chord) -> impl Iterator<Item = Self> {
        let [a, b] = chord.ends.map(|end| Plane::through(end.point, end.normal));
        let (turn, [from, to]) = ((a.normal - b.normal).length(), chord.ends.map(|end| end.point));
        let mitre =
            (turn > 0.01).then(|| Plane { normal: (a.normal - b.normal) / turn, offset: (a.offset - b.offset) / turn });
        let halving = (to - from).try_normalize().map(|normal| Plane::through(from.midpoint(to), normal));
        let faces = [a, b].map(|plane| Self { plane, is_face: true });
        faces.into_iter().chain(mitre.or(halving).map(|plane| Self { plane, is_face: false }))
    }

    /// Deep chords count most. One that is severed near an end counts little, since most of it remains.
    fn gain(&self, chords: &[Chord], flatness: f64) -> f64 {
        let mut gain = 0.0;
        for Chord { ends: [from, to], depth } in chords {
            let (start, end) = (self.plane.height(from.point), self.plane.height(to.point));
            let (low, high, lower) = if start < end { (start, end, from) } else { (end, start, to) };
            let is_on_face = self.is_face && low.abs() < flatness && lower.normal.dot(self.plane.normal) > PARALLEL;
            if is_on_face && high > flatness {
                gain += depth * FACE_BONUS;
            } else if low < 0.0 && high > 0.0 {
                gain += depth * -4.0 * low * high / ((high - low) * (high - low));
            }
        }
        gain
    }
}

/// Of a few cuts that gain much, and face different ways, the one that leaves the smallest hulls.
fn best(piece: &Piece, Intrusion { chords, .. }: &Intrusion, space: &Space) -> Option<Plane> {
    let flatness = 0.25 * space.least_depth;
    let cuts = chords.iter().step_by(chords.len().div_ceil(PROPOSERS).max(1)).flat_map(Cut::proposed_by);
    let mut cuts = Vec::from_iter(cuts.map(|cut| (cut, cut.gain(chords, flatness))));
    cuts.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut finalists = Vec::<Plane>::new();
    for (cut, _) in cuts.iter().take_while(|(_, gain)| *gain >= RIVAL_GAIN * cuts[0].1) {
        let is_new = finalists.iter().all(|other| other.normal.dot(cut.plane.normal).abs() < ALIKE);
        if is_new && finalists.len() < FINALISTS {
            finalists.push(if cut.is_face { fitted(cut.plane, &piece.triangles, flatness) } else { cut.plane });
        }
    }
    if finalists.len() < 2 {
        return finalists.pop();
    }
    let triangles = samples::thinned(&piece.triangles);
    let volume = |side: Vec<Triangle>| match side.is_empty() {
        true => f64::INFINITY,
        false => Envelope::of(side.into_iter().flatten()).volume,
    };
    let left = |plane: Plane| plane.split(&triangles, space.rounding, space.is_solid).map(volume).iter().sum::<f64>();
    finalists.into_iter().map(|plane| (plane, left(plane))).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(plane, _)| plane)
}

/// The plane of one triangle, adjusted so that its whole face is behind it. A sliver of that face in front would
/// stretch the hull there over all of it.
fn fitted(plane: Plane, triangles: &[Triangle], flatness: f64) -> Plane {
    let is_of_face = |triangle: &&Triangle| {
        triangle.iter().all(|&corner| plane.height(corner).abs() < flatness)
            && area_of(triangle).normalize_or_zero().dot(plane.normal).abs() > PARALLEL
    };
    let face = Vec::from_iter(triangles.iter().filter(is_of_face));
    let area: DVec3 =
        face.iter().map(|triangle| area_of(triangle)).map(|area| area * area.dot(plane.normal).signum()).sum();
    let Some(normal) = area.try_normalize() else { return plane };
    Plane { normal, offset: face.into_iter().flatten().map(|&corner| normal.dot(corner)).fold(f64::MIN, f64::max) }
}
