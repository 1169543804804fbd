//! Finds where a piece's hull reaches too far into empty space.

use super::envelope::Envelope;
use super::plane::Triangle;
use super::samples::{Sample, scatter, share_of};
use super::space::{Reach, Space};
use glam::DVec3;

/// How many places are sampled at first, and then at most, with one for so many triangles.
const FIRST_PICKS: usize = 48;
const MOST_PICKS: usize = 512;
const TRIANGLES_A_PICK: usize = 16;
/// How many pairs of samples are tried as chords.
const PAIRS: usize = 128;

/// A line between two points of a piece's surface, whose middle is in empty space.
pub struct Chord {
    /// Their normals point into that space.
    pub ends: [Sample; 2],
    /// Of its middle.
    pub depth: f64,
}

pub struct Intrusion {
    /// How far the worst point is beyond what is allowed.
    pub excess: f64,
    pub worst: DVec3,
    pub chords: Vec<Chord>,
}

impl Intrusion {
    pub fn find(triangles: &[Triangle], envelope: &Envelope, space: &Space) -> Option<Self> {
        let look = |picks: usize| Self::among(Sample::spread(triangles, picks), envelope, space);
        // A detailed solid may hide a small cavity from the first look.
        let closer = Some((triangles.len() / TRIANGLES_A_PICK).min(MOST_PICKS))
            .filter(|&picks| space.is_solid && picks > FIRST_PICKS);
        look(FIRST_PICKS).or_else(|| closer.and_then(look))
    }

    fn among(samples: Vec<Sample>, envelope: &Envelope, space: &Space) -> Option<Self> {
        let mut found = Self { excess: 0.0, worst: DVec3::ZERO, chords: Vec::new() };
        let mut covered = Vec::new();
        for sample in samples {
            let back = Sample { normal: -sample.normal, ..sample };
            let is_covered = found.look_out(sample, envelope, space);
            // A flat sheet's hull covers no sample, and can still span a hole.
            if !space.is_solid && found.look_out(back, envelope, space) {
                covered.push(back);
            } else if is_covered || !space.is_solid {
                covered.push(sample);
            }
        }
        if !space.is_solid {
            // No sample lies on a sheet's rim.
            (0..PAIRS).for_each(|pair| _ = found.probe(envelope.between(envelope, pair), space));
        }
        if found.excess > 0.0 || !space.is_solid {
            for pair in 0..PAIRS.min(covered.len().pow(2)) {
                found.span(scatter(pair).map(|share| share_of(&covered, share)), space);
            }
        }
        if found.excess == 0.0 {
            // A splinter that no sample is on can stretch the hull. The chords know nothing of it.
            found.chords.clear();
            envelope.bridges.iter().for_each(|&middle| _ = found.probe(middle, space));
        }
        (found.excess > 0.0).then_some(found)
    }

    /// Follows a sample's normal for as long as it is in the hull. Returns whether the hull covers the sample.
    fn look_out(&mut self, sample: Sample, envelope: &Envelope, space: &Space) -> bool {
        let along = |distance: f64| sample.point + sample.normal * distance;
        let clearance = space.rounding.max(0.05 * space.least_depth);
        let exit = envelope.exit(sample.point, sample.normal, 2.0 * clearance);
        if exit > space.least_depth {
            match space.cast(along(clearance), sample.normal, exit) {
                // The sample is buried in another part of the mesh.
                Some(hit) if space.is_solid && hit.normal.dot(sample.normal) > 0.0 => return false,
                Some(hit) if clearance + hit.distance <= exit => {
                    let normal = -hit.normal * hit.normal.dot(sample.normal).signum();
                    self.span([sample, Sample { point: along(clearance + hit.distance), normal }], space);
                }
                _ => {
                    for distance in [exit, 0.5 * exit] {
                        // A point is no deeper than it is far from the sample.
                        if distance > space.least_depth + self.excess {
                            self.probe(along(distance), space);
                        }
                    }
                }
            }
        }
        exit > 0.0
    }

    fn span(&mut self, ends: [Sample; 2], space: &Space) {
        let Reach { depth, .. } = self.probe(ends[0].point.midpoint(ends[1].point), space);
        if depth > 0.0 {
            self.chords.push(Chord { ends, depth });
        }
    }

    fn probe(&mut self, point: DVec3, space: &Space) -> Reach {
        let reach = space.reach(point);
        if reach.excess > self.excess {
            if space.is_inside(point) {
                return Reach::default();
            }
            (self.excess, self.worst) = (reach.excess, point);
        }
        reach
    }
}
