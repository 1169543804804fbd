//! The substeps that keep a run within its tolerances.
//!
//! Leapfrog follows a constant force exactly. On a spring its only error is one of phase, which grows with the run.

use crate::report::{Place, Report};
use glam::DVec3;

/// The phase that is lost in a radian of swing, over the square of a substep's own angle.
const LAG: f64 = 0.125;
/// What 32-bit floats take from a position or a velocity, and from each radian of phase, as a share.
const ROUNDING: f64 = 3e-7;
/// Of a file that gives none.
const USUAL_TOLERANCE: f64 = 1e-3;
const MOST_SUBSTEPS: f64 = 256.0;

/// A motion must go through this angle in a substep. With less, what the force changes by in each is lost to rounding.
const FINEST_ANGLE: f64 = 1.5e-3;

/// One oscillation of a spring: along itself, or sideways as a pendulum.
pub struct Swing {
    /// In rad/s.
    rate: f64,
    amplitude: f64,
    /// Of all that spring's motion, in position or in velocity.
    size: f64,
    is_sideways: bool,
}

impl Swing {
    /// `line`, `velocity` and `acceleration` are of one end relative to the other. The last leaves out the spring's own.
    pub fn of(rate: f64, relaxed_length: f64, line: DVec3, velocity: DVec3, acceleration: DVec3) -> Vec<Self> {
        let (length, along) = (line.length(), line.normalize_or_zero());
        let is_sideways = |own: DVec3| own.reject_from_normalized(along).length() > 1e-6 * own.length();
        let stretch = length - relaxed_length - acceleration.dot(along) / (rate * rate);
        let mut all = vec![(rate, stretch.hypot(velocity.length() / rate))];
        if length > 0.0 && (is_sideways(velocity) || is_sideways(acceleration)) {
            let turning = ((velocity.length_squared() / length + acceleration.length()) / length).sqrt();
            // A swing stirs the spring the less, the slower it is.
            let stirred = (length * (turning / rate).min(1.0).powi(3))
                .max(velocity.reject_from_normalized(along).length_squared() / (length * rate * rate));
            all = vec![(rate, stretch.hypot(velocity.dot(along) / rate) + stirred), (turning, length)];
        }
        let size = all.iter().map(|(rate, amplitude)| amplitude * rate.max(1.0)).sum();
        let swing = |((rate, amplitude), place)| Self { rate, amplitude, size, is_sideways: place > 0 };
        all.into_iter().zip(0..).filter(|_| rate > 0.0).map(swing).collect()
    }
}

/// The error of a position or a velocity may be the absolute tolerance, plus the relative one times the size of its motion.
pub struct Tolerances {
    pub absolute: Option<f64>,
    pub relative: Option<f64>,
}

/// What a run must follow.
pub struct Motions {
    pub swings: Vec<Swing>,
    /// Each body's position, velocity and steady acceleration as it starts.
    pub flights: Vec<[DVec3; 3]>,
}

impl Tolerances {
    /// As a share of a motion's size.
    fn allowed(&self, size: f64) -> f64 {
        match (self.absolute, self.relative) {
            (None, None) => USUAL_TOLERANCE,
            (absolute, relative) => absolute.unwrap_or(0.0) / size.max(1e-30) + relative.unwrap_or(0.0),
        }
    }

    /// Warns if no number of them is enough.
    pub fn substeps(&self, motions: &Motions, step: f64, seconds: f64, place: &Place, report: &Report) -> u32 {
        let furthest = |[position, velocity, acceleration]: &[DVec3; 3]| {
            position.length() + (velocity.length() + acceleration.length() * (0.5 * seconds).max(1.0)) * seconds
        };
        let mut is_too_fine = motions.flights.iter().any(|own| self.allowed(furthest(own)) < ROUNDING);
        let (mut substeps, mut finest) = (1f64, f64::INFINITY);
        for &Swing { rate, amplitude, size, .. } in motions.swings.iter().filter(|own| own.amplitude > 0.0) {
            let (radians, allowed) =
                ((rate * seconds).max(1.0), self.allowed(size) * size / (amplitude * rate.max(1.0)));
            finest = finest.min((rate * step / FINEST_ANGLE).ceil());
            // Half is for the method, and half for rounding.
            let rounded = ROUNDING * radians;
            is_too_fine |= 0.5 * allowed < rounded;
            let angle = ((0.5 * allowed).max(rounded).min(1.0) / (LAG * radians)).sqrt();
            substeps = substeps.max((rate * step / angle).ceil());
        }
        if substeps > MOST_SUBSTEPS {
            let enough = step * MOST_SUBSTEPS / substeps;
            let message =
                format!("a spring swings too fast to follow within the tolerances; set HMax below {enough:.1e}");
            report.warn(place.clone(), message);
        } else if is_too_fine || substeps > finest {
            let message = format!("32-bit floats may not keep within AbsTol and RelTol for {seconds} s");
            report.warn(place.clone(), message);
        } else if self.absolute.or(self.relative).is_some() && motions.swings.iter().any(|own| own.is_sideways) {
            let message =
                "a spring also swings sideways, which can be chaotic, so the error may exceed AbsTol and RelTol";
            report.warn(place.clone(), message);
        }
        substeps.min(finest).min(MOST_SUBSTEPS) as u32
    }
}
